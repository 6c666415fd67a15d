//! A package as one `find_package` sees it.

use cmakelint_model::path::{file_name, parent};
use cmakelint_model::{
    Build, Cond, FileId, Hole, InstalledFile, Item, Package, Problem, ProblemKind, Project,
    Rendering, Search, Site, Substitution, Target, Template, Text, Value,
};

use super::installs::{claim, originals, renderings, rule_of};
use crate::{Context, Report};

#[derive(Clone, Copy)]
pub struct Consumer<'a> {
    pub package: &'a Package,
    pub run: &'a Build,
    pub name: &'a str,
    pub config: &'a InstalledFile,
    /// The config's path in the prefix.
    pub path: &'a str,
}

/// One for each installed config, but for those that are part of another package or of none.
pub fn consumers<'a>(cx: &Context<'a>) -> Vec<Consumer<'a>> {
    let new = |package: &'a Package| {
        let config = &cx.model.installed[package.config];
        let (name, path) = (cx.store.str(package.name), cx.store.str(config.path));
        Consumer { package, run: &package.run, name, config, path }
    };
    let all: Vec<Consumer> = cx.model.packages.iter().map(new).collect();
    let is_part = |it: &Consumer| {
        let holds = |other: &Consumer| {
            other.path != it.path
                && (other.is_searched() && parent(other.path) == parent(it.path)
                    || other.loaded().any(|file| file.text == it.config.path))
        };
        !it.is_searched() && (all.iter().any(holds) || !it.is_meant_as_config(cx))
    };
    all.iter().filter(|it| !is_part(it)).copied().collect()
}

impl<'a> Consumer<'a> {
    pub fn is_searched(self) -> bool {
        self.package.name_is_searched && self.package.directory_is_searched
    }

    /// What its findings are folded by. One template may be installed under several names.
    pub fn cause(self, cx: &Context<'a>) -> String {
        let template = Configured::of(cx, self.config).into_iter().find_map(|it| it.template.file);
        template.map_or(self.name, |file| cx.store.str(cx.store.file(file).model_path)).into()
    }

    /// Other files end in `config.cmake` too, such as a `host-config.cmake` among the examples.
    fn is_meant_as_config(self, cx: &Context<'a>) -> bool {
        let name = self.name.to_ascii_lowercase();
        let is_alike = |project: &Project| {
            let project = cx.store.str(project.name).to_ascii_lowercase();
            name.contains(&project) && name.len() <= project.len() + "lib".len()
                || project.contains(&name)
        };
        !self.run.targets.is_empty()
            || cx.project.projects.iter().any(is_alike)
            || parent(self.path).to_ascii_lowercase().ends_with(&name)
    }

    /// Where the search succeeds, and all that it did is known.
    pub fn works(self, cx: &Context) -> Cond {
        self.works_despite(cx, |_| false)
    }

    /// The same, were some problems mended.
    pub fn works_despite(self, cx: &Context, is_mended: impl Fn(&ProblemKind) -> bool) -> Cond {
        let logic = &cx.store.logic;
        let problems = self.run.problems.iter().filter(|problem| !is_mended(&problem.kind));
        let fails = logic.any(problems.map(|problem| problem.when));
        logic.all([self.config.when, self.package.found, !self.run.blind, !fails])
    }

    /// The files that the config includes, directly or not.
    pub fn loaded(self) -> impl Iterator<Item = &'a Item> {
        self.package.own.loaded.iter()
    }

    /// The config, and the installed files that it includes.
    pub fn files(self, cx: &Context<'a>) -> Vec<&'a InstalledFile> {
        self.package.own.files.iter().map(|&index| &cx.model.installed[index]).collect()
    }

    /// Those of its files that are made from templates.
    pub fn configured(self, cx: &Context<'a>) -> Vec<Configured<'a>> {
        self.files(cx).into_iter().flat_map(|file| Configured::of(cx, file)).collect()
    }

    /// The real files that hold its code.
    pub fn sources(self, cx: &Context<'a>) -> Vec<FileId> {
        let files = self.files(cx);
        let templates = files.iter().flat_map(|file| Configured::of(cx, file));
        let paths: Vec<Text> =
            files.iter().flat_map(|it| originals(cx, it).chain([it.path])).collect();
        let is_copied = |path| paths.contains(&path);
        let copied = cx.store.files().filter(|(_, read)| is_copied(read.model_path));
        templates.filter_map(|it| it.template.file).chain(copied.map(|(id, _)| id)).collect()
    }

    /// The same, without those that the project runs too, so that what they write is the config's.
    pub fn own_sources(self, cx: &Context<'a>) -> Vec<FileId> {
        let mut sources = self.sources(cx);
        sources.retain(|&file| {
            cx.project.loaded.iter().all(|it| it.text != cx.store.file(file).model_path)
        });
        sources
    }

    /// The targets that its own files make.
    pub fn targets(self) -> Vec<&'a Target> {
        self.package.own.targets.iter().map(|&index| &self.run.targets[index]).collect()
    }

    /// The searches that its own files run.
    pub fn searches(self, cx: &Context<'a>) -> Vec<&'a Search> {
        self.run.searches.iter().filter(|search| cx.store.is_own(search.origin)).collect()
    }

    /// What goes wrong in its own files.
    pub fn problems(self, cx: &Context<'a>) -> Vec<&'a Problem> {
        self.run.problems.iter().filter(|problem| cx.store.is_own(problem.origin)).collect()
    }

    /// The variables that the search leaves set.
    pub fn variables(
        self,
        cx: &Context<'a>,
    ) -> impl Iterator<Item = (&'a str, &'a Value)> + use<'a> {
        let (store, top) = (cx.store, self.run.directories.first());
        top.into_iter().flat_map(|top| top.variables.iter()).map(|(name, it)| (store.str(name), it))
    }

    /// The include directories that it gives to all of the consumer's directory.
    pub fn directory_includes(self, cx: &Context) -> &'a [Item] {
        let top = self.run.directories.first();
        let value = top.and_then(|top| top.properties.get(cx.store.text("INCLUDE_DIRECTORIES")));
        value.map_or(&[], Value::items)
    }

    /// Whether it sets variables whose names are not known, as a dump of the producer's does.
    pub fn sets_unknown_variables(self, cx: &Context) -> bool {
        self.run
            .assigned
            .keys()
            .any(|&name| matches!(cx.store.sole_hole(name), Some(Hole::Opaque(_))))
    }

    /// Marks a report about it as one for this project, unless the package is a vendored one's.
    pub fn claim(self, cx: &Context<'a>, report: Report) -> Report {
        claim(cx, rule_of(cx, self.config), report)
    }

    /// Points a report at the rule that installs the config, or in a prefix at its start.
    pub fn locate(self, cx: &Context, report: Report) -> Report {
        if let Some(rule) = self.config.install {
            let name = file_name(self.path);
            return report.at(cx.project.installs[rule].origin, name);
        }
        match cx.store.files().find(|(_, read)| read.model_path == self.config.path) {
            Some((file, read)) => {
                let first = read.tree().commands.first();
                report.at_site(Site { file, span: first.map(|it| it.name).unwrap_or_default() })
            }
            None => report,
        }
    }
}

/// An installed file that is made from a template.
#[derive(Clone, Copy)]
pub struct Configured<'a> {
    pub file: &'a InstalledFile,
    pub template: &'a Template,
    pub when: Cond,
}

impl<'a> Configured<'a> {
    pub fn of(cx: &Context<'a>, file: &'a InstalledFile) -> Vec<Self> {
        let new = |(rendering, when): (&'a Rendering, Cond)| {
            Some(Self { file, template: rendering.template.as_ref()?, when })
        };
        renderings(cx, file).into_iter().filter_map(new).collect()
    }

    /// Its substitutions outside comments, with their names and places.
    pub fn substitutions(self, cx: &Context<'a>) -> Vec<(&'a str, Site, &'a Substitution)> {
        let in_code = |site: &Site| {
            let comments = &cx.store.file(site.file).tree().comments;
            let before = comments.partition_point(|it| it.start <= site.span.start);
            comments[..before].last().is_none_or(|comment| !comment.contains(site.span))
        };
        let all = self.template.substitutions.iter();
        all.filter_map(|it| Some((cx.store.str(it.name), it.site.filter(in_code)?, it))).collect()
    }
}
