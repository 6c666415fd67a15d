//! What is wrong in a `.pc` file whatever its target: joined paths, blanks and CMake's own names.

use cmakelint_edit::command::FileEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::path::parent;
use cmakelint_model::{Cond, Hole, INSTALL_PREFIX, Item, Origin, Step};

use crate::package::consumer::Configured;
use crate::package::pc_file::{Line, PcFile, references};
use crate::package::settings::plausible;
use crate::package::{fix, prefix};
use crate::{Context, Report};

/// How many conditional parts of one line are searched for a list.
const MAX_PIECES: usize = 64;

pub fn check<'a>(cx: &mut Context<'a>, file: &PcFile<'a>) {
    check_joins(cx, file);
    check_blanks(cx, file);
    check_target_names(cx, file);
    check_lines(cx, file);
}

/// Looks at each `${prefix}/` for what follows it.
fn check_joins<'a>(cx: &mut Context<'a>, file: &PcFile<'a>) {
    let store = cx.store;
    for (line, word) in
        file.lines.iter().flat_map(|line| line.words.iter().map(move |word| (line, word)))
    {
        let text = store.str(word.text);
        if !text.contains('/') {
            continue;
        }
        let is_spelt =
            || ["PREFIX@/", "PREFIX}/"].iter().any(|it| store.site_text(line.site).contains(it));
        let by_value = || {
            text.split_once(&format!("{INSTALL_PREFIX}/"))
                .filter(|it| it.1.starts_with('/') || is_spelt())
        };
        let Some((_, rest)) = text.split_once("prefix}/").or_else(by_value) else { continue };
        let (when, name) = (store.and(file.when, word.when), file.name(cx));
        let report = match rest.chars().next().map(|first| (first, store.hole(first))) {
            Some(('/', _)) if word.text.has_holes() || is_lost(cx, file, rest) => {
                let message = format!(
                    "`{name}` joins `${{prefix}}/` to `{}`, which is absolute: consumers get a path that does not exist",
                    store.show(store.text(rest))
                );
                Report::error(when, message).cause(format!("{name} doubled"))
            }
            Some((_, Some(Hole::InstallDir { name: directory, .. }))) => {
                let message = format!(
                    "`{name}` joins `${{prefix}}/` to `CMAKE_INSTALL_{directory}`, which may be absolute: the path is then wrong for consumers"
                );
                Report::warning(if_absolute(cx, directory, when), message).cause("may be absolute")
            }
            _ => continue,
        };
        let help = "make the directory relative to the prefix first, with `file(RELATIVE_PATH)`";
        let report = Report { when: plausible(cx, report.when), ..report };
        cx.report(report.at_site(line.site).help(help).fix(make_relative(cx, file, line)));
    }
}

/// In a real prefix, whether an absolute path after the prefix is more than a doubled slash.
fn is_lost(cx: &Context, file: &PcFile, path: &str) -> bool {
    let beside = format!("{}{path}", parent(cx.store.str(file.file.path)));
    prefix::of(cx).is_some() && path[1..].contains('/') && !prefix::exists(cx, &beside)
}

/// Reports a place or the version that is left empty, since no setting gives its variable a value.
fn check_blanks<'a>(cx: &mut Context<'a>, file: &PcFile<'a>) {
    let store = cx.store;
    let versions = Configured::of(cx, file.file);
    let all = || versions.iter().flat_map(|it| &it.template.substitutions);
    for blank in all().filter(|it| it.value.defined.is_false()) {
        let Some(site) = blank.site else { continue };
        let is_its =
            |line: &&Line| line.site.file == site.file && line.site.span.contains(site.span);
        let Some(line) = file.lines.iter().find(is_its) else { continue };
        let (name, written) = (store.str(blank.name), store.site_text(site));
        let is_own = written.starts_with('$')
            && file.lines.iter().any(|it| it.is_variable && it.name == name);
        let is_needed = matches!(&*line.name, "prefix" | "libdir" | "includedir" | "Version")
            && line.words.iter().all(|it| store.str(it.text).ends_with('/'));
        if !is_own && !is_needed
            || all().any(|it| it.site == blank.site && !it.value.defined.is_false())
        {
            continue;
        }
        let message = format!(
            "`{written}` is empty when `{}` is written: those who use pkg-config get nothing in its place",
            file.name(cx)
        );
        let report =
            Report::warning(plausible(cx, store.and(file.when, !cx.project.blind)), message)
                .at_site(site);
        let edits = versions[0].leave_braces(cx).filter(|_| is_own);
        let help = if is_own {
            "configure the file with `@ONLY`".into()
        } else {
            format!("set `{name}` first, or correct its name")
        };
        let fix = edits.map(|edits| fix("Leave `${...}` to pkg-config", Safety::Safe, edits));
        cx.report(report.help(help).fix(fix).cause(format!("{} blank", file.name(cx))));
    }
}

/// Reports a reference to a variable that the file lacks, and a list that was not made into words.
fn check_lines(cx: &mut Context, file: &PcFile) {
    const PREDEFINED: [&str; 3] = ["pcfiledir", "pc_sysrootdir", "pc_top_builddir"];
    let (store, name) = (cx.store, file.name(cx));
    let is_used =
        |line: &&Line| ["Libs", "Cflags", "Requires"].iter().any(|it| line.name.starts_with(it));
    let mut faults = Vec::new();
    for line in &file.lines {
        for word in &line.words {
            let is_undefined = |it: &&str| {
                it.is_ascii() && !PREDEFINED.contains(it) && file.variable(it).is_none()
            };
            faults.extend(references(store.str(word.text)).find(is_undefined).map(|variable| {
                (
                    line,
                    word.when,
                    format!("`${{{variable}}}`, which it does not define"),
                    "define it in the file",
                )
            }));
        }
    }
    for line in file.lines.iter().filter(is_used).filter(|it| !it.value.text.is_simple()) {
        faults.push((
            line,
            has_list(cx, line.value),
            "a list with its semicolons".into(),
            "join the list with spaces first",
        ));
    }
    for (line, when, fault, help) in faults.into_iter().filter(|it| !it.1.is_false()) {
        let message = format!(
            "the `{}` of `{name}` holds {fault}: those who use pkg-config get wrong flags",
            line.name
        );
        let report = Report::warning(plausible(cx, store.and(file.when, when)), message);
        cx.report(report.at_site(line.site).help(help).cause(help));
    }
}

/// Where a text holds a list of CMake's as it is, semicolons and all.
fn has_list(cx: &Context, text: Item) -> Cond {
    let logic = &cx.store.logic;
    let (mut lists, mut pending) = (Cond::FALSE, vec![text]);
    for _ in 0..MAX_PIECES {
        let Some(item) = pending.pop() else { break };
        if cx.store.str(item.text).contains(';') {
            lists = logic.or(lists, item.when);
        }
        for hole in cx.store.holes(item.text) {
            let Hole::Pieces(value) = hole else { continue };
            if let (None, [first, second, ..]) = (value.single(), value.items()) {
                lists = logic.or(lists, logic.all([item.when, first.when, second.when]));
            }
            let inner = value.items().iter().filter(|it| !it.text.is_simple());
            pending.extend(inner.map(|it| it.with_when(logic.and(it.when, item.when))));
        }
    }
    lists
}

/// Reports a name that only CMake can resolve among the libraries.
fn check_target_names(cx: &mut Context, file: &PcFile) {
    const MAX_TRIED: usize = 8;
    let store = cx.store;
    // A project that rewrites such names has seen to them.
    let rewrites = |step: Step| {
        let mut commands = FileEditor::from(store.file(step.site.file)).commands();
        commands
            .any(|it| it.position("REPLACE").is_some() && it.words().any(|it| it.contains("::")))
    };
    let is_target = |it: &&Item| {
        let text = store.str(it.text);
        text.contains("::") && !text.contains("$<") && !store.logic.has_unknown(it.when)
    };
    let is_kept = |it: &&Item| !store.trail(it.origin, "::").into_iter().any(rewrites);
    for line in ["Libs", "Libs.private"].into_iter().filter_map(|name| file.field(name)) {
        for word in line.words.iter().filter(is_target).take(MAX_TRIED).filter(is_kept) {
            let message = format!(
                "the `{}` of `{}` hold `{}`, a target of CMake's: those who use pkg-config fail to link",
                line.name,
                file.name(cx),
                cx.store.str(word.text)
            );
            let report =
                Report::warning(plausible(cx, cx.store.and(file.when, word.when)), message)
                    .at_site(line.site)
                    .help("write the library's own name, or require its pkg-config module");
            cx.report(report.cause("target"));
        }
    }
}

/// Where `when` holds, and the project goes on, for a packager who makes a directory absolute.
fn if_absolute(cx: &Context, directory: &str, when: Cond) -> Cond {
    let (logic, absolute) = (&cx.store.logic, cx.store.is_absolute_directory(directory));
    let stops = cx.project.rejections().filter(|it| it.origin != Origin::NONE);
    let atom = logic.inputs(absolute).next();
    let stops = stops.map(|it| it.when).filter(|&it| logic.inputs(it).any(|it| Some(it) == atom));
    logic.substitute(logic.and(when, !logic.any(stops)), &|it| (Some(it) == atom).then_some(true))
}

fn make_relative<'a>(cx: &Context<'a>, file: &PcFile<'a>, line: &Line) -> Option<Fix> {
    let configured = Configured::of(cx, file.file).into_iter().next()?;
    let command = configured.command(cx)?;
    let mut edits = Vec::new();
    for it in &configured.template.substitutions {
        let (Some(site), Some(name)) =
            (it.site, cx.store.str(it.name).strip_prefix("CMAKE_INSTALL_"))
        else {
            continue;
        };
        let editor = FileEditor::from(cx.store.file(site.file));
        if site.file == line.site.file
            && name != "PREFIX"
            && editor.source[..site.span.start as usize].ends_with(b"prefix}/")
        {
            let directory = name.trim_start_matches("FULL_");
            let variable = format!("relative_{}", directory.to_ascii_lowercase());
            edits.push(editor.replace(site.span, format!("@{variable}@")));
            edits.push(command.insert_before(format!(
                "file(RELATIVE_PATH {variable} \"${{CMAKE_INSTALL_PREFIX}}\" \"${{CMAKE_INSTALL_FULL_{directory}}}\")"
            )));
        }
    }
    (!edits.is_empty())
        .then(|| fix("Make the directories relative to the prefix", Safety::Safe, edits))
}
