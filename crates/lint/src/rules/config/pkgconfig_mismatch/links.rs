//! Whether a `.pc` file names what its target links, and nothing that the build does without.

use std::cell::OnceCell;

use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, Entry, Item, Kind, Search, Searcher, Subject, Target, Text, View};

use super::lacking::report_lacking;
use crate::package::exported::LINKS;
use crate::package::found::FoundPath;
use crate::package::header_code::may_include;
use crate::package::libraries::{Libraries, Library, module_of};
use crate::package::ownership::{is_link_name, is_opaque};
use crate::package::pc_file::{PcFile, has, is_thread_library};
use crate::package::settings::{depends_on, plausible};
use crate::{Context, Report};

/// What a link item is to pkg-config.
enum Need<'a> {
    Module(String),
    /// Another library of the project.
    Sibling(&'a Library<'a>),
    System(String),
    /// A library of another project, which may go by other names too.
    Foreign(String),
}

impl<'a> Need<'a> {
    fn of(cx: &Context, libraries: &'a Libraries<'a>, entry: Entry) -> Option<Self> {
        let item = cx.store.str(entry.text);
        let meant = || cx.project.resolve(entry.text).map(|it| it.0);
        if matches!(item, "Threads::Threads" | "-pthread") || is_thread_library(cx, entry.text) {
            return Some(Self::System("pthread".into()));
        }
        if let Some(module) = module_of(cx, entry) {
            return Some(Self::Module(module));
        }
        if let Some(sibling) = meant().find_map(|it| libraries.of_target(it.name).next()) {
            return Some(Self::Sibling(sibling));
        }
        let locations =
            meant().flat_map(|it| cx.store.whole(it.property(cx.store, "IMPORTED_LOCATION")));
        let mut paths = locations.map(|it| it.text).chain([entry.text]);
        let is_plain = || {
            let is_packages = cx.project.searches.iter().any(|it| is_opaque(cx, it));
            is_link_name(cx, entry.text)
                && !item.contains(':')
                && meant().next().is_none()
                && !is_packages
        };
        let name = match item.strip_prefix("-l") {
            Some(name) => name,
            None if knowledge::is_system_library(item) || is_plain() => item,
            None => {
                let found = paths.find_map(|it| FoundPath::of(cx, it))?;
                let known =
                    found.search.and_then(|it| knowledge::package(cx.store.str(it.package)));
                match known.and_then(|it| it.pkg_config) {
                    Some(module) => return Some(Self::Module(module.into())),
                    None => cx.store.str(found.library()?.names.first()?.text),
                }
            }
        };
        match knowledge::is_system_library(name) {
            _ if matches!(name, "c" | "gcc") || !name.is_ascii() => None,
            true => Some(Self::System(stem(name))),
            false => {
                let name = name.trim_end_matches(".so").trim_end_matches(".a");
                Some(Self::Foreign(name.trim_start_matches("lib").into()))
            }
        }
    }

    /// Whether a word of the file stands for it.
    fn is(&self, libraries: &Libraries, word: &str) -> bool {
        let word = stem(word);
        match self {
            Self::System(name) => word == *name,
            Self::Sibling(sibling) => libraries
                .of_target(sibling.target.name)
                .any(|it| word.contains(&stem(&it.name)) || !it.name.is_ascii()),
            Self::Module(name) | Self::Foreign(name) => {
                word.contains(&stem(name)) || !word.is_empty() && stem(name).contains(&word)
            }
        }
    }

    fn word(&self) -> String {
        match self {
            Self::Module(name) => name.clone(),
            Self::System(name) if name == "pthread" => "-pthread".into(),
            Self::System(name) | Self::Foreign(name) | Self::Sibling(Library { name, .. }) => {
                format!("-l{name}")
            }
        }
    }
}

/// A library's or a module's name, without what the spellings of one differ in.
fn stem(word: &str) -> String {
    let word =
        word.strip_prefix("-l").unwrap_or(word).trim_matches(['-', ',']).to_ascii_lowercase();
    word.trim_start_matches("lib").trim_end_matches(".lib").into()
}

/// Whether a word of a `Requires` names a module, rather than its version.
fn is_module(word: &str) -> bool {
    !word.starts_with(|it: char| it.is_ascii_digit() || matches!(it, '<' | '=' | '>'))
}

pub fn check<'a>(
    cx: &mut Context<'a>,
    file: &PcFile<'a>,
    libraries: &Libraries,
    target: &Target,
    when: Cond,
) {
    let store = cx.store;
    if target.property(store, LINKS).is_empty() {
        return;
    }
    let mut required = file.words(cx, &["Requires", "Requires.private"]);
    required.retain(|it| is_module(store.str(it.text)));
    let mut words = file.words(cx, &["Libs", "Libs.private"]);
    words.retain(|it| !store.str(it.text).starts_with("-L"));
    words.extend(&required);
    // A module of the project's own may bring any library but the system's.
    let own_module =
        has(cx, &required, |word| libraries.modules.contains(word.trim_end_matches(',')));
    let is_open = |it: &Entry| {
        !own_module.is_true()
            || !store.str(it.text).contains(':')
            || store.str(it.text) == "Threads::Threads"
    };
    let entries =
        store.entries(target.property(store, LINKS), View::Install).into_iter().filter(is_open);
    let needs: Vec<_> = entries.filter_map(|it| Some((Need::of(cx, libraries, it)?, it))).collect();
    // A word that stands for nothing else may be another name of any dependency.
    let is_spare = |word: &str| {
        let is_own = libraries.named(word.trim_start_matches("-l")).next().is_some();
        let is_flag = word.starts_with('-') && !word.starts_with("-l");
        let is_system = knowledge::is_system_library(&stem(word));
        !(is_own || is_flag || is_system || needs.iter().any(|it| it.0.is(libraries, word)))
    };
    let spare = OnceCell::new();
    let mut lacking: [(&str, Vec<(String, Entry)>); 4] =
        ["Requires", "Requires.private", "Libs", "Libs.private"].map(|field| (field, Vec::new()));
    for (need, entry) in &needs {
        let excused = match need {
            Need::Module(_) | Need::Foreign(_) => {
                store.or(*spare.get_or_init(|| has(cx, &words, is_spare)), own_module)
            }
            Need::Sibling(_) => own_module,
            Need::System(name) => {
                store.and((name == "pthread").into(), store.platform_is("Windows"))
            }
        };
        if excused.is_true() {
            continue;
        }
        let given = has(cx, &words, |word| need.is(libraries, word));
        // A list that follows from searches and checks is likelier right than a second guess at it.
        if depends_on(cx, given, |it| !matches!(it, Subject::Cache(_))) {
            continue;
        }
        // A shared library brings the libraries that it links, but not their headers.
        let (field, needed) = match need {
            Need::Module(name) if !given.is_true() && may_include(cx, &stem(name)) => {
                (0, Cond::TRUE)
            }
            Need::Module(_) => (0, !target.is(store, Kind::Shared)),
            _ => (2, target.is(store, Kind::Static)),
        };
        let when = store.logic.all([entry.when, needed, !given, !excused]);
        let is_private = entry.wrapping.link_only || entry.text.has_holes();
        lacking[field + usize::from(is_private)].1.push((need.word(), Entry { when, ..*entry }));
    }
    for (field, lacking) in lacking {
        report_lacking(cx, file, field, target, when, lacking);
    }
}

/// Reports a module that is required even where an option keeps the build from looking for it.
pub fn check_unused(cx: &mut Context, file: &PcFile, libraries: &Libraries) {
    let store = cx.store;
    let finds = |search: &Search, module: Text| match search.by {
        Searcher::PkgConfig => {
            search.components.iter().any(|it| store.str(it.text).starts_with(store.str(module)))
        }
        _ => {
            store.str(search.package).eq_ignore_ascii_case(store.str(module))
                || knowledge::package(store.str(search.package))
                    .is_some_and(|it| it.pkg_config == Some(store.str(module)))
        }
    };
    for line in ["Requires", "Requires.private"].into_iter().filter_map(|name| file.field(name)) {
        let written = store.site_text(line.site);
        let is_spelt =
            |it: &&Item| written.split([' ', ',']).any(|word| word == store.str(it.text));
        let is_foreign = |it: &&Item| {
            is_module(store.str(it.text)) && !libraries.modules.contains(store.str(it.text))
        };
        for word in line.words.iter().filter(is_foreign).filter(is_spelt) {
            let searches = cx.project.searches.iter().filter(|it| finds(it, word.text));
            let searched = store.logic.any(searches.map(|it| it.when));
            if searched.is_false()
                || depends_on(cx, searched, |it| !matches!(it, Subject::Cache(_)))
            {
                continue;
            }
            let message = format!(
                "`{}` requires `{}`, which this build does not use: pkg-config fails for those who lack it",
                file.name(cx),
                store.show(word.text)
            );
            let when = store.logic.all([file.when, !searched, !cx.project.blind]);
            let report = Report::warning(plausible(cx, when), message).at_site(line.site);
            cx.report(report.help("require it only under the options that use it"));
        }
    }
}
