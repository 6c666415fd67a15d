//! Runs CMake, reports progress, and stops when interrupted.

use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, thread};

use crate::{Error, Step};

const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// How programs are run.
#[derive(Clone)]
pub struct Runner {
    /// The CMake to use. Default: the `CMAKE` environment variable, or the one on the path.
    pub cmake: PathBuf,
    /// Called before each step, with what the step is about.
    pub progress: fn(Step, &str),
    /// Set it to stop the running step.
    pub interrupted: Arc<AtomicBool>,
}

impl Default for Runner {
    fn default() -> Self {
        Self {
            cmake: env::var_os("CMAKE").map_or_else(|| "cmake".into(), PathBuf::from),
            progress: |_, _| {},
            interrupted: Arc::default(),
        }
    }
}

impl Runner {
    pub(crate) fn configure(&self, source: &Path, build: &Path) -> Command {
        let mut command = Command::new(&self.cmake);
        command.arg("-S").arg(source).arg("-B").arg(build);
        if env::var_os("CMAKE_GENERATOR").is_none() && is_on_path("ninja") {
            command.env("CMAKE_GENERATOR", "Ninja");
        }
        command
    }

    pub(crate) fn build(&self, build: &Path, configuration: &[String]) -> Command {
        let mut command = Command::new(&self.cmake);
        command.arg("--build").arg(build).args(configuration);
        if env::var_os("CMAKE_BUILD_PARALLEL_LEVEL").is_none() {
            let jobs = thread::available_parallelism().map_or(1, usize::from);
            command.arg("--parallel").arg(jobs.to_string());
        }
        command
    }

    pub(crate) fn check_interrupt(&self) -> Result<(), Error> {
        if self.interrupted.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    pub(crate) fn run(&self, step: Step, about: &str, command: &mut Command) -> Result<(), Error> {
        self.check_interrupt()?;
        (self.progress)(step, about);
        let outcome = self.capture(command);
        self.check_interrupt()?;
        let program = Path::new(command.get_program());
        match outcome {
            Ok((status, _)) if status.success() => Ok(()),
            Ok((status, output)) => {
                Err(Error::Failed { step, output: format!("{output}({status})") })
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound && program == self.cmake => {
                Err(Error::NoCmake(self.cmake.clone()))
            }
            Err(error) => Err(Error::at(program)(error)),
        }
    }

    fn capture(&self, command: &mut Command) -> io::Result<(ExitStatus, String)> {
        let mut log = tempfile::tempfile()?;
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mut child = command.spawn()?;
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if self.check_interrupt().is_err() {
                break stop(&mut child)?;
            }
            thread::sleep(POLL_INTERVAL);
        };
        let mut output = Vec::new();
        log.rewind()?;
        log.read_to_end(&mut output)?;
        Ok((status, String::from_utf8_lossy(&output).into_owned()))
    }
}

/// Stops the compilers too, which would otherwise write into the directory being removed.
#[cfg(unix)]
fn stop(child: &mut Child) -> io::Result<ExitStatus> {
    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
    const PATIENCE: usize = 400;

    let group = Pid::from_child(child);
    kill_process_group(group, Signal::TERM)?;
    for _ in 0..PATIENCE {
        if let Some(status) = child.try_wait()?
            && test_kill_process_group(group).is_err()
        {
            return Ok(status);
        }
        thread::sleep(POLL_INTERVAL);
    }
    kill_process_group(group, Signal::KILL)?;
    child.wait()
}

#[cfg(not(unix))]
fn stop(child: &mut Child) -> io::Result<ExitStatus> {
    child.kill()?;
    child.wait()
}

pub(crate) fn is_on_path(program: &str) -> bool {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|directory| directory.join(&file).is_file())
}
