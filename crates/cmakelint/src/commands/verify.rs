//! `cmakelint verify`: proves the package with real CMake.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use cmakelint_lint::{Finding, Severity};
use cmakelint_model::{Change, Subject};
use cmakelint_verify::{Error, Runner, Shipment};
use cmakelint_workspace::{Flags, Job, Lines, Settings, analyze, discover, paths};
use signal_hook::consts::TERM_SIGNALS;

use crate::input_args::InputArgs;
use crate::terminal;

/// What shells report for a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
#[command(
    after_help = "This runs the project's code: it configures, builds and installs a copy of \
    it, in a temporary directory. Use it only on a project that you trust."
)]
pub struct Args {
    /// The project's directory
    #[arg(default_value = ".")]
    path: PathBuf,

    /// Also run under each setting that a finding names, to confirm or refute it
    #[arg(long)]
    findings: bool,

    /// Where dependencies are installed
    #[arg(long, value_name = "DIR")]
    prefix_path: Vec<PathBuf>,

    /// The CMake to run [default: $CMAKE, or else cmake]
    #[arg(long, value_name = "PROGRAM")]
    cmake: Option<PathBuf>,

    #[command(flatten)]
    inputs: InputArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let cwd = paths::absolute(Path::new("."))?;
    let scope = discover::project(&paths::absolute(&args.path)?, &cwd)?;
    let (root, directory) = (discover::root(&scope), discover::subject(&scope));
    let settings =
        Settings::find(directory, &Flags { inputs: args.inputs.into(), ..Flags::default() })?;

    let progress = |step, about: &str| terminal::note(format!("  {step} {about}").trim_end());
    let mut runner = Runner { progress, ..Runner::default() };
    runner.cmake = args.cmake.unwrap_or(runner.cmake);
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register(signal, runner.interrupted.clone())?;
    }
    // Outside a repository the root may be any directory above the project, however large.
    let source = if discover::repository(directory).is_some() { root } else { directory };
    let mut shipment = Shipment {
        source: source.into(),
        subdirectory: paths::relative(directory, source),
        prefix_path: args
            .prefix_path
            .iter()
            .map(|path| paths::absolute(path))
            .collect::<Result<_, _>>()?,
        runner,
        ..Shipment::default()
    };
    for (name, value) in settings.inputs.resolve(directory, root)?.defines {
        match name.as_str() {
            "CMAKE_PREFIX_PATH" => {
                shipment.prefix_path.extend(value.split(';').map(|path| cwd.join(path)))
            }
            // It belongs to the generator of the build directory that it came from.
            "CMAKE_MAKE_PROGRAM" => {}
            _ => shipment.options.push(format!("-D{name}={value}")),
        }
    }

    let findings = if args.findings {
        analyze(Job::new(&scope, &settings))?.report.findings
    } else {
        Vec::new()
    };
    match verify(&shipment, &findings, &cwd) {
        Ok(works) => Ok(ExitCode::from(u8::from(!works))),
        Err(error) if matches!(error.downcast_ref(), Some(Error::Interrupted)) => {
            terminal::note("interrupted");
            Ok(ExitCode::from(INTERRUPTED))
        }
        Err(error) => Err(error),
    }
}

/// Whether the package works as given, and under the settings of the findings.
fn verify(shipment: &Shipment, findings: &[Finding], cwd: &Path) -> anyhow::Result<bool> {
    let mut trials: BTreeMap<Vec<String>, Vec<&Finding>> = [(Vec::new(), Vec::new())].into();
    for finding in findings {
        match finding.when.iter().map(option).collect::<Option<Vec<_>>>() {
            Some(options) => trials.entry(options).or_default().push(finding),
            None => say("not tried, as no option gives its setting", finding, cwd)?,
        }
    }
    let mut all_work = true;
    let mut given_failure = None;
    for (options, findings) in &trials {
        let failure = try_setting(shipment, options)?;
        for finding in findings {
            let verdict = match &failure {
                None if finding.severity == Severity::Error => "refuted",
                None => "does not break the package here",
                Some(Failure::Unequipped) => {
                    "undecided, as this machine lacks what the project needs"
                }
                Some(_) if !options.is_empty() && failure == given_failure => {
                    "undecided, as the package fails without its setting too"
                }
                Some(Failure::At(step)) => &format!("confirmed by {step}"),
            };
            say(verdict, finding, cwd)?;
        }
        all_work &= failure.is_none();
        if options.is_empty() {
            given_failure = failure;
        }
    }
    Ok(all_work)
}

#[derive(PartialEq)]
enum Failure {
    /// A dependency or a compiler is not installed, which says nothing about the package.
    Unequipped,
    At(String),
}

/// `None` if the package works under the setting.
fn try_setting(shipment: &Shipment, options: &[String]) -> anyhow::Result<Option<Failure>> {
    let setting =
        if options.is_empty() { "as given".into() } else { format!("with {}", options.join(" ")) };
    let setting = terminal::printable(&setting);
    terminal::note(&format!("shipping the package {setting}"));
    let shipment = Shipment { options: [&shipment.options, options].concat(), ..shipment.clone() };
    match shipment.ship().and_then(|package| package.prove()) {
        Ok(proof) => {
            proof.notes.iter().for_each(|note| terminal::note(&format!("note: {note}")));
            let modules = proof.modules.iter().map(|module| format!("{module}.pc"));
            let served: Vec<_> = proof.targets.into_iter().chain(modules).collect();
            let served =
                if served.is_empty() { "no library is exported".into() } else { served.join(", ") };
            terminal::print(format!("works {setting}: {}\n", terminal::printable(&served)))?;
            Ok(None)
        }
        Err(ref error @ Error::Failed { step, ref output }) => {
            terminal::note(&output.replace('\t', "    "));
            terminal::print(format!("fails {setting} at {step}\n"))?;
            Ok(Some(if error.is_lack() {
                Failure::Unequipped
            } else {
                Failure::At(step.to_string())
            }))
        }
        Err(error @ Error::NoPackage) => {
            terminal::print(format!("fails {setting}: {error}\n"))?;
            Ok(Some(Failure::At("the install".into())))
        }
        Err(error) => Err(error.into()),
    }
}

/// The option of CMake's that brings a change about.
fn option(change: &Change) -> Option<String> {
    let missing = change
        .words
        .strip_suffix(" is not found")
        .filter(|_| matches!(change.subject, Subject::Package(_)));
    let given = Some(change.flag.clone()).filter(|flag| flag.starts_with("-D"));
    given.or(missing.map(|package| format!("-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON")))
}

fn say(verdict: &str, finding: &Finding, cwd: &Path) -> std::io::Result<()> {
    let location = &finding.location;
    let line = Lines::new(&location.source.bytes).number(location.span.start);
    let file = paths::shown(&location.path, cwd);
    let line = format!("{file}:{line}: {}: {verdict}", finding.rule.name);
    terminal::print(format!("{}\n", terminal::printable(&line)))
}
