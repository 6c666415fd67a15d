//! Whether the `-I` and `-L` of a `.pc` file lead to where the headers and the library go.

use cmakelint_edit::command::FileEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{Cond, Entry, Hole, INSTALL_PREFIX, Item, Origin, Target, Text, View, below};

use super::lacking::report_lacking;
use crate::package::consumer::Configured;
use crate::package::exported::INCLUDES;
use crate::package::fix;
use crate::package::headers::{InstalledDirectories, headers};
use crate::package::libraries::Libraries;
use crate::package::paths::{in_prefix, tree_of};
use crate::package::pc_file::{Line, PcFile, has, references};
use crate::package::settings::plausible;
use crate::package::written::last_site;
use crate::{Context, Report};

/// The directories that a field gives after a flag.
fn directories(cx: &Context, file: &PcFile, field: &str, flag: &str) -> Vec<Item> {
    let operand = |word: Item| {
        let path = cx.store.str(word.text).strip_prefix(flag)?;
        // A doubled prefix has a finding of its own.
        let is_doubled = path.rfind(INSTALL_PREFIX).is_some_and(|at| at > 0);
        Some(word.with_text(if is_doubled { cx.store.unknown() } else { cx.store.text(path) }))
    };
    file.words(cx, &[field]).into_iter().filter_map(operand).collect()
}

/// The line that spells the end of a field's directory: the field, or the variable that it is.
fn defining<'f>(cx: &Context, file: &'f PcFile, field: &str, flag: &str) -> Option<&'f Line> {
    let line = file.field(field)?;
    let word = line.words.iter().find_map(|it| cx.store.str(it.text).strip_prefix(flag))?;
    let variable = references(word).last().filter(|_| word.ends_with('}'));
    Some(variable.and_then(|name| file.variable(name)).unwrap_or(line))
}

/// Reports a directory that leads nowhere, whatever the file describes.
pub fn check_places<'a>(cx: &mut Context<'a>, file: &PcFile<'a>) {
    let store = cx.store;
    for (field, flag) in [("Cflags", "-I"), ("Libs", "-L")] {
        let Some(line) = defining(cx, file, field, flag) else { continue };
        let all = directories(cx, file, field, flag);
        for directory in &all {
            let path = store.settled(directory.text);
            let fault = if let Some(tree) = tree_of(&path) {
                format!("is in the {tree} tree")
            } else if path.starts_with(|it: char| it.is_ascii_alphabetic()) && !path.contains(':') {
                "is relative".into()
            } else if flag == "-I" && all.iter().all(|it| is_never_made(cx, *it)) {
                "nothing installs".into()
            } else {
                continue;
            };
            let (name, path) = (file.name(cx), store.show(directory.text));
            let message = format!(
                "the `{}` of `{name}` gives `{flag}{path}`, which {fault}: those who use pkg-config find nothing there",
                line.name
            );
            let site =
                if all.len() == 1 { line.site } else { file.field(field).unwrap_or(line).site };
            let report =
                Report::warning(plausible(cx, store.and(file.when, directory.when)), message)
                    .at_site(site)
                    .help(format!("set `{}` to the installed directory, in full", line.name))
                    .fix(
                        is_usual(cx, directory.text, &line.name)
                            .then(|| follow(cx, file, line))
                            .flatten(),
                    );
            cx.report(report.cause(format!("place {fault}")));
        }
    }
}

fn is_never_made(cx: &Context, directory: Item) -> bool {
    let is_rooted = directory.text.has_holes() && !cx.store.str(directory.text).contains('$');
    in_prefix(cx.store, directory.text).filter(|_| is_rooted).is_some_and(|path| {
        InstalledDirectories::of(cx).never_has(cx, &path) && !headers(cx, &[]).is_empty()
    })
}

/// Reports a file whose `-L` is not where the library is installed.
pub fn check_library<'a>(
    cx: &mut Context<'a>,
    file: &PcFile<'a>,
    libraries: &Libraries,
    target: &Target,
    when: Cond,
) {
    let store = cx.store;
    let Some(line) = defining(cx, file, "Libs", "-L") else { return };
    let given = directories(cx, file, "Libs", "-L");
    let (mut wrong, mut fixed, mut right) = (Vec::new(), Vec::new(), Cond::FALSE);
    for &install in libraries.rules.get(&target.name).into_iter().flatten() {
        let Some(place) = in_prefix(store, install.destination) else { return };
        let may_fit = |it: &&Item| {
            let is_rooted = it.text.has_holes() && !store.str(it.text).contains('$');
            !is_rooted || in_prefix(store, it.text).is_none_or(|it| it == place)
        };
        let fits = store.logic.any(given.iter().filter(may_fit).map(|it| it.when));
        right = store.or(right, store.and(install.when, fits));
        wrong.push(install);
        let follows = |it| matches!(it, Hole::InstallDir { name: "LIBDIR", .. });
        let is_spelt =
            store.site_text(line.site).split(' ').any(|it| it.ends_with(&format!("/{place}")));
        if is_spelt && store.holes(install.destination).any(follows) {
            fixed.push((install, fits));
        }
    }
    let (name, library) = (file.name(cx), store.show(target.name));
    let searched = store.logic.any(given.iter().map(|it| it.when));
    let elsewhere = wrong.into_iter().map(|install| {
        let place = store.show(install.destination);
        let fault = format!(
            "the `{}` of `{name}` does not lead to `{place}`, where `{library}` is installed",
            line.name
        );
        (install, store.and(searched, !right), fault, None)
    });
    let mut faults: Vec<_> = elsewhere.collect();
    faults.extend(fixed.into_iter().map(|(install, fits)| {
        let fault = format!(
            "the `{}` of `{name}` spells out `lib`, but `{library}` is installed in `CMAKE_INSTALL_LIBDIR`, which is often another directory",
            line.name
        );
        (install, fits, fault, follow(cx, file, line).filter(|_| in_prefix(store, install.destination).as_deref() == Some("lib")))
    }));
    for (install, here, fault, repair) in
        faults.into_iter().filter(|it| !store.logic.disjoint(it.0.when, it.1))
    {
        let when = plausible(cx, store.logic.all([when, install.when, here]));
        let report =
            Report::warning(when, format!("{fault}: those who use pkg-config fail to link"))
                .at_site(line.site)
                .note(last_site(cx, install.origin), "it is installed here")
                .help("give the file the directory of the install rule")
                .fix(repair);
        cx.report(report.cause("library directory"));
    }
}

/// Whether a directory is the one of GNUInstallDirs that a variable is named for.
fn is_usual(cx: &Context, directory: Text, variable: &str) -> bool {
    matches!(cx.store.sole_hole(directory), Some(Hole::InstallDir { name, .. }) if name.eq_ignore_ascii_case(variable))
}

/// Sets `libdir` or `includedir` to the full directory of GNUInstallDirs.
fn follow<'a>(cx: &Context<'a>, file: &PcFile<'a>, line: &Line) -> Option<Fix> {
    let is_template =
        Configured::of(cx, file.file).iter().any(|it| it.template.file == Some(line.site.file));
    if !is_template || !matches!(&*line.name, "libdir" | "includedir") {
        return None;
    }
    let directory = line.name.to_ascii_uppercase();
    let editor = FileEditor::from(cx.store.file(line.site.file));
    let edit =
        editor.replace(line.site.span, format!("{}=@CMAKE_INSTALL_FULL_{directory}@", line.name));
    // Another build system may fill in the same template.
    Some(fix(format!("Follow `CMAKE_INSTALL_{directory}`"), Safety::Unsafe, vec![edit]))
}

/// Reports a file that gives none of the target's include directories.
pub fn check_includes<'a>(cx: &mut Context<'a>, file: &PcFile<'a>, target: &Target, when: Cond) {
    let store = cx.store;
    let mut entries = store.entries(target.property(store, INCLUDES), View::Install);
    entries.retain(|it| in_prefix(store, it.text).is_some_and(|it| !it.is_empty()));
    let directories: Vec<String> =
        entries.iter().filter_map(|it| in_prefix(store, it.text)).collect();
    let gives = |flag: &str| {
        let Some(path) = flag.strip_prefix("-I").map(|it| store.text(it)) else {
            return flag.starts_with("-i");
        };
        // One that leads nowhere has a finding of its own.
        flag.contains('$')
            || in_prefix(store, path).is_none_or(|it| directories.contains(&it))
            || is_never_made(cx, Item::new(path, Origin::NONE))
    };
    let given = store.or(
        has(cx, &file.words(cx, &["Cflags"]), gives),
        has(cx, &file.words(cx, &["Requires"]), |_| true),
    );

    let holds_all = || {
        let headers = headers(cx, &[]);
        headers
            .iter()
            .all(|header| directories.iter().any(|it| below(&header.installed, it).is_some()))
    };
    let first = entries
        .first()
        .filter(|it| !store.logic.implies(store.and(when, it.when), given) && holds_all());
    let lacking = first.map(|&it| {
        (
            format!("-I${{prefix}}/{}", directories[0]),
            Entry { when: store.and(it.when, !given), ..it },
        )
    });
    report_lacking(cx, file, "Cflags", target, when, Vec::from_iter(lacking));
}
