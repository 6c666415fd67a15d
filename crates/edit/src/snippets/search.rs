//! Repeats the producer's searches in a config.

use cmakelint_model::{Cond, Find, FindKind, Item, Search, Searcher, Text};

use super::{Script, Speller, check_modules, find_dependency, find_with_module, give_up};

/// The keywords of `find_package` that take no values, and whether a config repeats them.
const FLAGS: [(&str, bool); 8] = [
    ("EXACT", true),
    ("CONFIG", true),
    ("NO_MODULE", true),
    ("MODULE", true),
    ("QUIET", false),
    ("OPTIONAL", false),
    ("GLOBAL", false),
    ("BYPASS_PROVIDER", false),
];
const LISTS: [&str; 8] = [
    "COMPONENTS",
    "OPTIONAL_COMPONENTS",
    "NAMES",
    "CONFIGS",
    "HINTS",
    "PATHS",
    "PATH_SUFFIXES",
    "REGISTRY_VIEW",
];
const MAX_VARIANTS: usize = 8;

/// What a config leaves out of a search, and where it has the project's own Find module.
#[derive(Clone, Copy, Default)]
pub struct Repetition<'a> {
    /// Components that no consumer needs.
    pub spare_components: &'a [Text],
    /// CMake code for the directory of the installed module.
    pub module_directory: Option<&'a str>,
}

impl Speller<'_> {
    /// The search as the config of `package` repeats it, with its version and components. Where
    /// options change the arguments, each variant has its guard. `care` is where it is needed.
    ///
    /// Before it, the config must have [`super::INCLUDE_FIND_DEPENDENCY`].
    pub fn search(&self, package: &str, search: &Search, care: Cond, how: Repetition) -> Script {
        let store = self.store;
        let care = store.and(care, search.when);
        let arguments =
            if search.by == Searcher::PkgConfig { &search.components } else { &search.arguments };
        let arguments = &self.by_reference(arguments);
        let mut variants: Vec<(Script, Cond)> = Vec::new();
        for joined in store.joined(arguments, care, MAX_VARIANTS).unwrap_or_default() {
            let words: Vec<_> =
                store.str(joined.text).split(';').map(|word| store.text(word)).collect();
            let script = self.repeat(package, search, &words, how);
            match variants.iter_mut().find(|known| known.0 == script) {
                Some(known) => known.1 = store.or(known.1, joined.when),
                None => variants.push((script, joined.when)),
            }
        }
        let guards = variants.iter().map(|variant| self.guard(store.logic.given(variant.1, care)));
        let mut script = Script::default();
        match guards.collect::<Option<Vec<_>>>() {
            _ if variants.len() == 1 => return variants.remove(0).0,
            Some(guards) if !guards.is_empty() => {
                for (guard, (variant, _)) in guards.iter().zip(&variants) {
                    script.block("if", guard, |script| {
                        script.append(variant);
                    });
                }
            }
            _ => script = self.repeat(package, search, &self.by_default(arguments, care), how),
        }
        script
    }

    /// A `find_library` or its like, which ends the config of `package` if it finds nothing.
    pub fn find(&self, package: &str, find: &Find) -> Script {
        let command = match find.kind {
            FindKind::Library => "find_library",
            FindKind::Path => "find_path",
            FindKind::File => "find_file",
            FindKind::Program => "find_program",
        };
        let variable = self.store.str(find.variable);
        let group = |keyword, items| {
            self.group(keyword, &self.by_default(&self.by_reference(items), find.when))
        };
        let mut groups =
            vec![variable.into(), group("NAMES", &find.names), group("HINTS", &find.places)];
        groups.extend(self.written_suffixes(find));
        let name = find.names.first().map_or(variable.into(), |name| self.store.show(name.text));
        let mut script = Script::default();
        script.command(command, groups).append(&give_up(
            package,
            &format!("NOT {variable}"),
            &name,
        ));
        script
    }

    /// The model has no use for `PATH_SUFFIXES`, so they are read off the command.
    fn written_suffixes(&self, find: &Find) -> Option<String> {
        let site = self.store.last_step(find.origin)?.site;
        let bytes = &self.store.file(site.file).source.bytes;
        let words = self.store.command_at(site)?.1.iter().map(|word| word.content.text(bytes));
        let is_keyword = |word: &str| {
            ["DOC", "HINTS", "PATHS", "NAMES", "REQUIRED"].contains(&word)
                || word.starts_with("NO_")
        };
        let suffixes = words
            .skip_while(|word| word != "PATH_SUFFIXES")
            .skip(1)
            .take_while(|word| !is_keyword(word));
        let suffixes: Vec<_> = suffixes
            .filter(|word| !word.contains('$'))
            .map(|word| self.store.text(&word))
            .collect();
        Some(self.group("PATH_SUFFIXES", &suffixes))
    }

    /// The texts of the items that are there by default, as far as `care` allows.
    pub fn by_default(&self, items: &[Item], care: Cond) -> Vec<Text> {
        let logic = &self.store.logic;
        let holds = |item: &Item| logic.holds(logic.given(item.when, care), &Default::default());
        self.store.whole(items).into_iter().filter(holds).map(|item| item.text).collect()
    }

    fn repeat(&self, package: &str, search: &Search, words: &[Text], how: Repetition) -> Script {
        let dependency = self.store.str(search.package);
        if search.by == Searcher::PkgConfig {
            let modules: Vec<_> = words.iter().filter_map(|&word| self.argument(word)).collect();
            let command = if self.takes_first_module(search) {
                "pkg_search_module"
            } else {
                "pkg_check_modules"
            };
            let mut script = find_dependency("PkgConfig", "");
            script.append(&check_modules(package, command, dependency, &modules));
            return script;
        }
        let rest = self.package_arguments(words, how.spare_components);
        match how.module_directory {
            Some(directory) => find_with_module(package, dependency, &rest, directory),
            None => find_dependency(dependency, &rest),
        }
    }

    /// Whether the search is a `pkg_search_module`, whose modules are alternatives.
    pub fn takes_first_module(&self, search: &Search) -> bool {
        let is_search = |site| {
            let name =
                self.store.command_at(site)?.0.name.text(&self.store.file(site.file).source.bytes);
            Some(name.eq_ignore_ascii_case("pkg_search_module"))
        };
        self.store.last_step(search.origin).and_then(|step| is_search(step.site)) == Some(true)
    }

    /// Drops what makes the search required or ties it to the producer's machine.
    fn package_arguments(&self, words: &[Text], spare: &[Text]) -> String {
        // The first group has no keyword: it is the version.
        let mut groups: Vec<(&str, Vec<Text>)> = vec![("", Vec::new())];
        let (mut flags, mut current) = (Vec::new(), 0);
        for &word in words.iter().filter(|word| !word.is_empty() && !spare.contains(word)) {
            let string = self.store.str(word);
            let list = if string == "REQUIRED" { "COMPONENTS" } else { string };
            if let Some(&(flag, kept)) = FLAGS.iter().find(|flag| flag.0 == string) {
                flags.extend(kept.then_some(flag));
            } else if LISTS.contains(&list) {
                current = groups.iter().position(|group| group.0 == list).unwrap_or_else(|| {
                    groups.push((list, Vec::new()));
                    groups.len() - 1
                });
            } else if !string.starts_with("NO_") && !string.ends_with("_FIND_ROOT_PATH") {
                groups[current].1.push(word);
            }
        }
        let mut parts: Vec<_> =
            groups.iter().map(|(keyword, values)| self.group(keyword, values)).collect();
        parts.insert(1, flags.join(" "));
        parts.retain(|part| !part.is_empty());
        parts.join(" ")
    }

    /// A keyword and those of its values that the place can know; nothing if there are none.
    fn group(&self, keyword: &str, values: &[Text]) -> String {
        let values: Vec<_> = values.iter().filter_map(|&value| self.argument(value)).collect();
        if values.is_empty() {
            String::new()
        } else {
            format!("{keyword} {}", values.join(" ")).trim().into()
        }
    }
}
