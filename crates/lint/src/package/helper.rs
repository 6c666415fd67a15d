//! Has a config make again a target that only the build has.

use cmakelint_edit::snippets::{self, Script};
use cmakelint_edit::{Edit, Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, Entry, Kind, Target, Value, View};

use super::exported::{LINKS, is_not_found};
use super::fix;
use super::found::FoundPath;
use super::insertion::Insertion;
use super::links::{Lack, anywhere};
use super::paths::tree_of;
use super::settings::is_plausible;
use super::written::{last_site, runs_before};
use crate::Context;

/// A property that a helper passes on, with its entries in the settings that need the helper.
type Requirement<'a> = (&'a str, Vec<Entry>);

/// The properties that a target passes on to its users.
pub fn requirements<'a>(cx: &Context<'a>, helper: &'a Target) -> Vec<(&'a str, &'a Value)> {
    // An imported target's include directories are system directories anyway.
    const IMPLIED: [&str; 2] = ["IMPORTED_GLOBAL", "INTERFACE_SYSTEM_INCLUDE_DIRECTORIES"];
    let properties = helper.properties.iter().map(|(name, value)| (cx.store.str(name), value));
    let is_passed_on = |name: &str| {
        (name.starts_with("INTERFACE_") || name.starts_with("IMPORTED_"))
            && !IMPLIED.contains(&name)
    };
    properties.filter(|(name, value)| is_passed_on(name) && !value.items().is_empty()).collect()
}

pub fn make_again<'a>(cx: &Context<'a>, group: &[Lack<'a>], helper: &'a Target) -> Option<Fix> {
    let (store, lack) = (cx.store, group[0]);
    let when = store.and(anywhere(cx, group), helper.when);
    let needed = |(name, value): (&'a str, &Value)| {
        let mut entries = store.entries(value.items(), View::Install);
        entries.retain(|it| !store.logic.disjoint(it.when, when) && !is_not_found(cx, it));
        (!entries.is_empty()).then_some((name, entries))
    };
    let mut required: Vec<Requirement> =
        requirements(cx, helper).into_iter().filter_map(needed).collect();
    let is_in_tree = |it: &Entry| {
        store.is_known(it.text)
            && tree_of(store.str(it.text)).is_some()
            && is_plausible(cx, store.and(when, it.when))
    };
    let lacking = store.logic.any(group.iter().map(|lack| lack.entry.when));
    if is_plausible(cx, store.and(lacking, !helper.when))
        || required.iter().flat_map(|it| &it.1).any(is_in_tree)
    {
        return None;
    }
    let insertion = Insertion::at(cx, lack.consumer, lack.target)?;
    let (mut script, mut edits) = (Script::default(), Vec::new());
    if let Some(search) = replace_paths(cx, &mut required, when) {
        script.append(&search);
    }
    let (mut values, mut reads) = (Vec::new(), Script::default());
    for (property, entries) in &required {
        let value = literal(cx, entries, when).unwrap_or_else(|| {
            let variable = format!("{}_{property}", snippets::identifier(lack.name));
            reads.command(
                "get_property",
                [&variable, &format!("TARGET {} PROPERTY {property}", lack.name)],
            );
            format!("\"@{variable}@\"")
        });
        values.push(format!("{property} {value}"));
    }
    if !reads.is_empty() {
        edits.push(before_configuring(cx, lack, insertion, helper, &reads)?);
    }
    let has_file = required.iter().any(|it| it.0.starts_with("IMPORTED_"))
        && helper.kinds.iter().any(|kind| kind.0 != Kind::Interface);
    script.block("if", &format!("NOT TARGET {}", lack.name), |script| {
        let kind = if has_file { "UNKNOWN" } else { "INTERFACE" };
        script.line(format!("add_library({} {kind} IMPORTED)", lack.name));
        if !values.is_empty() {
            script.command(
                "set_target_properties",
                [format!("{} PROPERTIES", lack.name)].into_iter().chain(values),
            );
        }
    });
    edits.extend(insertion.before(cx, when, &script)?.0);
    // A consumer that works around the defect may make a target of this name after its search.
    Some(fix(format!("Make `{}` again in the config", lack.name), Safety::Unsafe, edits))
}

/// The argument for entries that are the same in every build.
fn literal(cx: &Context, entries: &[Entry], when: Cond) -> Option<String> {
    let is_fixed = |it: &Entry| {
        !it.text.has_holes()
            && it.wrapping == Default::default()
            && cx.store.logic.implies(when, it.when)
    };
    let texts: Vec<&str> = entries.iter().map(|it| cx.store.str(it.text)).collect();
    entries.iter().all(is_fixed).then(|| snippets::argument(&texts.join(";")))
}

/// Puts a link to a dependency's own target in place of its paths, if there is one that has them
/// all, and returns the search for it.
fn replace_paths(cx: &Context, required: &mut Vec<Requirement>, when: Cond) -> Option<Script> {
    let store = cx.store;
    let target_of = |found: FoundPath| {
        knowledge::package(store.str(found.search?.package))?.target_for(found.variable)
    };
    let paths = |it: &Requirement| -> Vec<_> {
        it.1.iter().filter_map(|&entry| Some((entry, FoundPath::of(cx, entry.text)?))).collect()
    };
    let all: Vec<_> = required.iter().flat_map(paths).collect();
    let &(entry, first) = all.first()?;
    let target =
        target_of(first).filter(|&target| all.iter().all(|it| target_of(it.1) == Some(target)))?;
    let mut links =
        required.iter().find(|it| it.0 == LINKS).map_or_else(Vec::new, |it| it.1.clone());
    links.retain(|it| FoundPath::of(cx, it.text).is_none());
    links.push(Entry { text: store.text(target), when, wrapping: Default::default(), ..entry });
    literal(cx, &links, when)?;
    let package = knowledge::package_providing(target)?;
    required.retain(|it| it.0 != LINKS && paths(it).is_empty());
    required.insert(0, (LINKS, links));
    let rest = match (package.has_module, first.variable.contains("_ROOT")) {
        (true, _) => String::new(),
        (false, false) => "CONFIG".into(),
        (false, true) => format!("CONFIG PATHS \"@{}@\"", first.variable),
    };
    Some(snippets::find_dependency(package.name, &rest))
}

/// Runs `reads` where the helper exists, just before the template that needs them is configured.
fn before_configuring<'a>(
    cx: &Context<'a>,
    lack: Lack<'a>,
    insertion: Insertion<'a>,
    helper: &Target,
    reads: &Script,
) -> Option<Edit> {
    let file = insertion.file(cx)?;
    let is_edited = |id| cx.store.file(id).path == file.path;
    let templates = lack.consumer.configured(cx);
    let configured = templates.iter().find(|it| it.template.file.is_some_and(is_edited))?;
    let (made, used) =
        (cx.written(helper.origin, lack.name)?, last_site(cx, configured.template.command)?);
    let directory = cx.project.installs[configured.file.install?].directory;
    if !runs_before(cx, made.site, used) || !cx.project.sees(directory, helper) {
        return None;
    }
    let mut script = Script::default();
    script.block("if", &format!("TARGET {}", lack.name), |script| {
        script.append(reads);
    });
    Some(configured.command(cx)?.insert_before(script.to_string()))
}
