//! Builds and installs a project, and moves the result away from where it was made.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use crate::copy::copy_tree;
use crate::toolchain::Toolchain;
use crate::{Error, Package, Runner, Step};

/// A project, and how to build it.
#[derive(Clone, Default)]
pub struct Shipment {
    /// The tree to copy: the project, or the repository around it.
    pub source: PathBuf,
    /// Where in that tree the top `CMakeLists.txt` is.
    pub subdirectory: PathBuf,
    /// A prefix of dependencies that moves with the package. `{deps}` stands for its current
    /// place in `options`, in `environment` and in a consumer's options.
    pub dependencies: Option<PathBuf>,
    /// Prefixes of dependencies that stay where they are.
    pub prefix_path: Vec<PathBuf>,
    /// Arguments for the configure step.
    pub options: Vec<String>,
    /// Variables that the producer has and the consumer has not.
    pub environment: Vec<(String, String)>,
    pub runner: Runner,
}

impl Shipment {
    /// Configures, builds and installs the project in a temporary directory, and moves the prefix.
    pub fn ship(&self) -> Result<Package, Error> {
        let temporary = std::env::temp_dir();
        let temporary = temporary.canonicalize().map_err(Error::at(&temporary))?;
        let sandbox = tempfile::TempDir::with_prefix_in("cmakelint-", &temporary)
            .map_err(Error::at(&temporary))?;
        let [source, build, stage, prefix, dependencies, moved] =
            ["source", "build", "stage", "prefix", "deps", "moved"]
                .map(|name| sandbox.path().join(name));
        let staged: PathBuf = stage.components().chain(below_root(&prefix)).collect();
        for directory in [&dependencies, &moved, &staged] {
            fs::create_dir_all(directory).map_err(Error::at(directory))?;
        }
        copy_tree(&self.source, &source, &self.runner)?;
        if let Some(original) = &self.dependencies {
            copy_tree(original, &dependencies, &self.runner)?;
        }

        let run = |step, command: &mut Command| {
            let environment = self.environment.iter();
            command.envs(environment.map(|(name, value)| (name, locate(value, &dependencies))));
            self.runner.run(step, "", command)
        };
        let mut configure = self.runner.configure(&source.join(&self.subdirectory), &build);
        configure
            .arg(self.search_option(&[&dependencies]))
            .args(self.options.iter().map(|option| locate(option, &dependencies)))
            .arg(format!("-DCMAKE_INSTALL_PREFIX={}", prefix.display()));
        run(Step::ProducerConfigure, &mut configure)?;
        let toolchain = Toolchain::read(&build)?;
        run(Step::ProducerBuild, &mut self.runner.build(&build, &toolchain.configuration))?;
        // DESTDIR keeps even an absolute destination inside the temporary directory.
        let mut install = Command::new(&self.runner.cmake);
        install.arg("--install").arg(&build).args(&toolchain.configuration).env("DESTDIR", &stage);
        run(Step::ProducerInstall, &mut install)?;

        let package = Package {
            prefix: moved.join("prefix"),
            dependencies: moved.join("deps"),
            original_prefix: prefix,
            shipment: self.clone(),
            toolchain,
            sandbox,
        };
        for (from, to) in [(&staged, &package.prefix), (&dependencies, &package.dependencies)] {
            fs::rename(from, to).map_err(Error::at(from))?;
        }
        // A toolchain file among the sources has to stay for the consumer.
        let among_sources = |option: &String| option.contains(&*source.to_string_lossy());
        let keeps_sources = package.toolchain.options.iter().any(among_sources);
        for directory in [Some(&build), (!keeps_sources).then_some(&source)].into_iter().flatten() {
            fs::remove_dir_all(directory).map_err(Error::at(directory))?;
        }
        Ok(package)
    }

    pub(crate) fn search_option(&self, first: &[&PathBuf]) -> String {
        let prefixes = first.iter().copied().chain(&self.prefix_path);
        let prefixes: Vec<_> = prefixes.map(|prefix| prefix.to_string_lossy()).collect();
        format!("-DCMAKE_PREFIX_PATH={}", prefixes.join(";"))
    }
}

pub(crate) fn locate(text: &str, dependencies: &Path) -> String {
    text.replace("{deps}", &dependencies.to_string_lossy())
}

fn below_root(path: &Path) -> impl Iterator<Item = Component<'_>> {
    path.components().filter(|component| matches!(component, Component::Normal(_)))
}
