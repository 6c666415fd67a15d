//! A package that has arrived, and the consumers that it serves.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::contents::Contents;
use crate::runner::is_on_path;
use crate::shipment::locate;
use crate::toolchain::Toolchain;
use crate::{Error, Shipment, Step};

/// An installed and moved package. Dropping it removes it.
pub struct Package {
    pub(crate) prefix: PathBuf,
    pub(crate) dependencies: PathBuf,
    pub(crate) original_prefix: PathBuf,
    pub(crate) shipment: Shipment,
    pub(crate) toolchain: Toolchain,
    pub(crate) sandbox: TempDir,
}

/// What made-up consumers were built against.
#[derive(Debug, Default)]
pub struct Proof {
    pub targets: BTreeSet<String>,
    pub modules: Vec<String>,
    /// What was left unproved, and why.
    pub notes: Vec<String>,
}

impl Package {
    /// Where the package is now.
    pub fn prefix(&self) -> &Path {
        &self.prefix
    }

    /// Where [`Shipment::dependencies`] is now.
    pub fn dependencies(&self) -> &Path {
        &self.dependencies
    }

    /// Configures and builds a project against the package, and runs its program `consumer`.
    pub fn serve(&self, consumer: &Path, options: &[String]) -> Result<(), Error> {
        let options: Vec<_> = options.iter().map(|text| locate(text, &self.dependencies)).collect();
        let build = self.build("", consumer, |configure| configure.args(&options))?;
        let directory =
            build.path().join(self.toolchain.configuration.last().map_or("", |name| name));
        self.shipment.runner.run(
            Step::ConsumerRun,
            "",
            &mut Command::new(directory.join("consumer")),
        )
    }

    /// Builds a consumer of each exported library and of each `.pc` file.
    pub fn prove(&self) -> Result<Proof, Error> {
        let contents = Contents::read(&self.prefix)?;
        if contents.packages.is_empty() && contents.pkg_config_files.is_empty() {
            return Err(Error::NoPackage);
        }
        let consumer = self.sandbox.path().join("consumer");
        let listfile = consumer.join("CMakeLists.txt");
        fs::create_dir_all(&consumer)
            .and_then(|()| fs::write(&listfile, include_str!("consumer.cmake")))
            .map_err(Error::at(&listfile))?;

        let mut proof = Proof::default();
        for package in &contents.packages {
            let about = format!("find_package({package})");
            let inputs = [format!("-DPACKAGE={package}"), list("TARGETS", &contents.targets)];
            let build = self.build_made_up(&about, &consumer, &inputs, &[])?;
            let report = build.path().join("linked.txt");
            let linked = fs::read_to_string(&report).map_err(Error::at(&report))?;
            proof.targets.extend(linked.lines().map(String::from));
        }
        let missed = contents.targets.difference(&proof.targets);
        proof
            .notes
            .extend(missed.map(|target| format!("no find_package gave the target {target}")));
        self.prove_pkg_config(&consumer, &contents.pkg_config_files, &mut proof)?;
        Ok(proof)
    }

    fn prove_pkg_config(
        &self,
        consumer: &Path,
        files: &[PathBuf],
        proof: &mut Proof,
    ) -> Result<(), Error> {
        if files.is_empty() {
            return Ok(());
        }
        if !is_on_path("pkg-config") && !is_on_path("pkgconf") {
            proof.notes.push("the .pc files were not tried: pkg-config is not installed".into());
            return Ok(());
        }
        let original = self.original_prefix.to_string_lossy();
        for file in files {
            let module = file.file_stem().unwrap_or_default().to_string_lossy();
            let bytes = fs::read(file).map_err(Error::at(file))?;
            let text = String::from_utf8_lossy(&bytes);
            // An absolute prefix is usual in a .pc file, and whoever moves one rewrites it.
            if text.contains(&*original) {
                let text = text.replace(&*original, &self.prefix.to_string_lossy());
                fs::write(file, text).map_err(Error::at(file))?;
                proof.notes.push(format!("{module}.pc names its prefix, which was rewritten"));
            }
            proof.modules.push(module.into_owned());
        }
        let directories: Vec<_> = files.iter().map(|file| file.with_file_name("")).collect();
        let inputs = [list("MODULES", &proof.modules)];
        self.build_made_up("pkg-config", consumer, &inputs, &directories).map(drop)
    }

    fn build_made_up(
        &self,
        about: &str,
        consumer: &Path,
        inputs: &[String],
        pkg_config_path: &[PathBuf],
    ) -> Result<TempDir, Error> {
        let inherited = env::var_os("PKG_CONFIG_PATH").unwrap_or_default();
        let search = pkg_config_path.iter().cloned().chain(env::split_paths(&inherited));
        let search = env::join_paths(search).unwrap_or(inherited);
        // Hints such as `-Dfmt_DIR=` say where the machine keeps a dependency.
        let hints = self.shipment.options.iter().filter(|option| {
            let name = option.split([':', '=']).next().unwrap_or_default();
            name.starts_with("-D") && (name.ends_with("_DIR") || name.ends_with("_ROOT"))
        });
        self.build(about, consumer, |configure| {
            configure
                .args(&self.toolchain.options)
                .args(hints.map(|hint| locate(hint, &self.dependencies)))
                .arg(list("LANGUAGES", &self.toolchain.languages))
                .args(inputs)
                .env("PKG_CONFIG_PATH", search)
        })
    }

    fn build(
        &self,
        about: &str,
        consumer: &Path,
        prepare: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<TempDir, Error> {
        let (runner, sandbox) = (&self.shipment.runner, self.sandbox.path());
        let build = TempDir::with_prefix_in("consumer-", sandbox).map_err(Error::at(sandbox))?;
        let mut configure = runner.configure(consumer, build.path());
        configure.arg(self.shipment.search_option(&[&self.prefix, &self.dependencies]));
        runner.run(Step::ConsumerConfigure, about, prepare(&mut configure))?;
        let mut compile = runner.build(build.path(), &self.toolchain.configuration);
        runner.run(Step::ConsumerBuild, about, &mut compile)?;
        Ok(build)
    }
}

fn list(name: &str, items: impl IntoIterator<Item: AsRef<str>>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    format!("-D{name}={}", items.join(";"))
}
