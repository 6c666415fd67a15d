//! The settings of a check: the nearest `cmakelint.toml`, with the command line's flags on top.

mod file;

use std::path::{Path, PathBuf};

use cmakelint_generate::PackageSettings;
use cmakelint_lint::{Group, Rule, Severity, style, syntax_error};

use crate::baseline::Baseline;
use crate::inputs::Inputs;
use crate::patterns::Patterns;
use crate::rules::{self, Selector};
use crate::{Error, discover, paths, read};
use file::SettingsFile;
pub use file::schema;

pub const FILE_NAMES: [&str; 2] = ["cmakelint.toml", ".cmakelint.toml"];
pub const BASELINE_NAME: &str = "cmakelint-baseline.json";

/// What the command line says. It beats the file.
#[derive(Clone, Debug, Default)]
pub struct Flags {
    pub select: Option<Vec<Selector>>,
    pub extend_select: Vec<Selector>,
    pub ignore: Vec<Selector>,
    pub fail_on: Option<Severity>,
    /// Whether to show findings that lie wholly in vendored code.
    pub vendored: bool,
    /// An absolute path.
    pub baseline: Option<PathBuf>,
    /// Whether a baseline that is named need not exist yet.
    pub new_baseline: bool,
    pub inputs: Inputs,
    /// The settings of PyPI's cmakelint, which turn the `style` group on.
    pub style: Option<style::Options>,
}

#[derive(Clone, Debug)]
pub struct Settings {
    /// The settings file, if there is one.
    pub file: Option<PathBuf>,
    /// Every path whose content or absence decided these settings.
    pub searched: Vec<PathBuf>,
    pub rules: Vec<&'static Rule>,
    pub fail_on: Severity,
    pub show_vendored: bool,
    pub baseline: Baseline,
    pub inputs: Inputs,
    pub lint: cmakelint_lint::Options,
    pub style: style::Options,
    pub package: PackageSettings,
    /// From the widest selector to the narrowest.
    severities: Vec<(Selector, Severity)>,
    per_path_ignores: Vec<(Patterns, Vec<Selector>)>,
    exclude: Patterns,
    vendored: Patterns,
}

impl Settings {
    /// The settings for what lies in an absolute directory, found upwards within its repository.
    pub fn find(directory: &Path, flags: &Flags) -> Result<Self, Error> {
        let repository = discover::repository(directory);
        let mut searched = Vec::new();
        let mut nearest = |names: &[&str]| {
            upwards(directory, repository, names)
                .inspect(|path| searched.push(path.clone()))
                .find(|path| path.exists())
        };
        let file = nearest(&FILE_NAMES);
        let home = file.as_deref().map(paths::parent).or(repository).unwrap_or(directory);
        let root = repository.unwrap_or(home);
        let written = match &file {
            Some(path) => read::confine(path, root).and_then(|()| SettingsFile::read(path))?,
            None => SettingsFile::default(),
        };
        let baseline = match (&flags.baseline, &written.baseline) {
            (Some(path), _) => Baseline::open(path, None, flags.new_baseline)?,
            (_, Some(path)) => Baseline::open(&home.join(path), Some(root), flags.new_baseline)?,
            _ => match nearest(&[BASELINE_NAME]) {
                Some(path) => Baseline::open(&path, repository.or(path.parent()), false)?,
                None => Baseline::empty(home.join(BASELINE_NAME)),
            },
        };
        searched.push(baseline.path.clone());
        let settings = Self::merge(written, flags, home, baseline)
            .map_err(|error| Error::file(file.as_deref().unwrap_or(home), error))?;
        Ok(Self { file, searched, ..settings })
    }

    /// Those of a directory that has no settings file, without reading anything.
    pub fn without_file(directory: &Path, flags: &Flags) -> Self {
        let rules = select(&SettingsFile::default(), flags);
        Self {
            file: None,
            searched: Vec::new(),
            fail_on: flags.fail_on.unwrap_or(Severity::Warning),
            show_vendored: flags.vendored,
            baseline: Baseline::empty(directory.join(BASELINE_NAME)),
            inputs: flags.inputs.clone(),
            lint: cmakelint_lint::Options::default(),
            style: flags.style.unwrap_or_default(),
            package: PackageSettings::default(),
            severities: Vec::new(),
            per_path_ignores: Vec::new(),
            exclude: Patterns::default(),
            vendored: Patterns::default(),
            rules,
        }
    }

    fn merge(
        file: SettingsFile,
        flags: &Flags,
        home: &Path,
        baseline: Baseline,
    ) -> Result<Self, ignore::Error> {
        let rules = select(&file, flags);
        let measures = flags.style.unwrap_or_default();
        let per_path_ignores = file.per_path_ignores.into_iter();
        let defines = file.inputs.define.into_iter().map(|(name, value)| (name, value.into()));
        Ok(Self {
            fail_on: flags.fail_on.or(file.fail_on.map(Into::into)).unwrap_or(Severity::Warning),
            baseline,
            inputs: Inputs {
                defines: defines.chain(flags.inputs.defines.iter().cloned()).collect(),
                defaults: flags.inputs.defaults || file.inputs.defaults,
                preset: flags.inputs.preset.clone().or(file.inputs.preset),
                build_dir: flags.inputs.build_dir.clone(),
            },
            lint: cmakelint_lint::Options {
                relocatable: file.relocatable.unwrap_or(true),
                system_libraries: file.system_libraries,
            },
            style: flags.style.unwrap_or(style::Options {
                line_length: file.style.line_length.map_or(measures.line_length, Into::into),
                indent: file.style.indent.map_or(measures.indent, Into::into),
                ..measures
            }),
            package: file.package,
            severities: file
                .severity
                .into_iter()
                .map(|(rules, level)| (rules, level.into()))
                .collect(),
            per_path_ignores: per_path_ignores
                .map(|(pattern, rules)| Ok((Patterns::new(home, &[pattern])?, rules)))
                .collect::<Result<_, ignore::Error>>()?,
            exclude: Patterns::new(home, &file.exclude)?,
            vendored: Patterns::new(home, &file.vendored)?,
            rules,
            ..Self::without_file(home, flags)
        })
    }

    pub fn enables(&self, rule: &Rule) -> bool {
        self.rules.contains(&rule)
    }

    pub fn checks_style(&self) -> bool {
        self.rules.iter().any(|rule| rule.group == Group::Style)
    }

    /// Whether any rule needs more than one file's text.
    pub fn needs_evaluation(&self) -> bool {
        self.rules.iter().any(|&rule| rule.check.is_some() && *rule != syntax_error::RULE)
    }

    pub(crate) fn severity(&self, rule: &Rule) -> Option<Severity> {
        self.severities
            .iter()
            .rfind(|(rules, _)| rules.matches(rule))
            .map(|(_, severity)| *severity)
    }

    pub fn excludes(&self, path: &Path) -> bool {
        self.exclude.decide(path) == Some(true)
    }

    pub(crate) fn ignores(&self, rule: &Rule, path: &Path) -> bool {
        self.excludes(path)
            || self.per_path_ignores.iter().any(|(patterns, ignored)| {
                ignored.iter().any(|rules| rules.matches(rule))
                    && patterns.decide(path) == Some(true)
            })
    }

    /// `None` where the settings do not say.
    pub(crate) fn vendors(&self, path: &Path) -> Option<bool> {
        self.vendored.decide(path)
    }
}

/// The settings file for an absolute directory.
pub fn nearest_file(directory: &Path) -> Option<PathBuf> {
    upwards(directory, discover::repository(directory), &FILE_NAMES).find(|path| path.exists())
}

fn upwards(
    directory: &Path,
    repository: Option<&Path>,
    names: &[&str],
) -> impl Iterator<Item = PathBuf> {
    let directories = directory
        .ancestors()
        .take_while(move |up| repository.is_none_or(|top| up.starts_with(top)));
    directories.flat_map(move |up| names.iter().map(|name| up.join(name)))
}

/// The file's choice of rules, then the command line's.
fn select(file: &SettingsFile, flags: &Flags) -> Vec<&'static Rule> {
    let is_selected = |rule: &&Rule| {
        let named =
            |selectors: &[Selector]| selectors.iter().any(|selector| selector.matches(rule));
        let layer = |below: bool, select: &Option<Vec<Selector>>, extend, ignore| {
            (select.as_deref().map_or(below, named) || named(extend)) && !named(ignore)
        };
        let in_file =
            layer(rule.group == Group::Default, &file.select, &file.extend_select, &file.ignore);
        let by_pypi = rule.group == Group::Style && flags.style.is_some() && !named(&file.ignore);
        layer(in_file || by_pypi, &flags.select, &flags.extend_select, &flags.ignore)
    };
    rules::all().filter(is_selected).collect()
}
