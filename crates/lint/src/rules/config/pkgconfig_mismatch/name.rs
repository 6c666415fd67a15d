//! Whether a `.pc` file links the library by the name that it is installed under.

use cmakelint_edit::Safety;
use cmakelint_edit::command::FileEditor;
use cmakelint_model::{Cond, Item, Subject, Target, Test};
use cmakelint_syntax::Span;

use crate::package::libraries::{Libraries, Library};
use crate::package::pc_file::{Line, PcFile};
use crate::package::settings::plausible;
use crate::package::written::last_site;
use crate::package::{fix, prefix};
use crate::{Context, Report};

/// Reports a file that links none of the project's libraries. `matched` is where it links one.
pub fn check(cx: &mut Context, file: &PcFile, libraries: &Libraries, matched: Cond) {
    let store = cx.store;
    let Some(line) = file.field("Libs") else { return };
    let words = file.words(cx, &["Libs"]);

    let directories: Vec<&str> =
        words.iter().filter_map(|it| store.str(it.text).strip_prefix("-L")).collect();
    let linked =
        words.iter().filter_map(|it| Some((store.str(it.text).strip_prefix("-l")?, it.when)));
    let mut linked = linked.filter(|it| !prefix::has_library(cx, it.0, &directories));
    let first = linked.next();
    // A further one may be another project's, unless this one builds it under some setting.
    let is_own =
        |it: &(&str, Cond)| libraries.named(it.0).next().is_some() && !is_searched_for(cx, it.0);
    let further: Vec<_> = linked.filter(is_own).collect();
    if let Some((name, there)) = first.filter(|it| !is_vague(it.0)) {
        check_one(cx, file, line, libraries, name, store.and(there, !matched));
    }
    for (name, there) in further {
        let built = libraries.named(name).map(|it| it.when);
        check_one(
            cx,
            file,
            line,
            libraries,
            name,
            store.logic.all([there, matched, !store.logic.any(built)]),
        );
    }
}

fn is_vague(name: &str) -> bool {
    !name.is_ascii() || name.contains(['$', ':'])
}

fn is_searched_for(cx: &Context, library: &str) -> bool {
    let packages = cx.project.searches.iter().map(|it| it.package);
    let mut names =
        packages.chain(cx.project.finds.iter().flat_map(|it| &it.names).map(|it| it.text));
    names.any(|it| cx.store.str(it).to_ascii_lowercase().contains(&library.to_ascii_lowercase()))
}

/// Reports a library that is linked, and not installed, where `there` holds.
fn check_one(
    cx: &mut Context,
    file: &PcFile,
    line: &Line,
    libraries: &Libraries,
    name: &str,
    there: Cond,
) {
    let store = cx.store;
    let start = format!("`{}` links `-l{name}`", file.name(cx));
    if prefix::of(cx).is_some() {
        let message = format!("{start}, which the linker does not find: consumers fail to link");
        cx.report(
            Report::error(there, message)
                .at_site(line.site)
                .help("install the library, or correct its name"),
        );
        return;
    }
    // Elsewhere, linkers try further names. And a link of the usual name may be installed as a file.
    let there = store.logic.all([file.when, there, store.platform_is("Linux")]);
    let file_name = format!("/lib{name}.");
    if there.is_false()
        || !cx.possible(there)
        || cx.model.installed.iter().any(|it| store.str(it.path).contains(&file_name))
    {
        return;
    }
    // A name may get a postfix, be that of a framework, or come from what is not known.
    let may_be = |it: &&Library| {
        is_vague(&it.name)
            || !it.target.property(store, "FRAMEWORK").is_empty()
            || name.starts_with(&it.name)
                && it.target.properties.iter().any(|it| store.str(it.0).ends_with("POSTFIX"))
    };
    let excused = store
        .logic
        .any(libraries.all.iter().filter(may_be).map(|it| it.when).chain([cx.project.blind]));
    let nearest = libraries
        .all
        .iter()
        .filter(|it| !store.logic.disjoint(it.when, there))
        .max_by(|a, b| strsim::jaro(&a.name, name).total_cmp(&strsim::jaro(&b.name, name)));
    let Some(library) = nearest else { return };
    let when = plausible(cx, store.logic.all([file.when, there, library.when, !excused]));
    let editor = FileEditor::from(store.file(line.site.file));
    // The name may be put together in the template.
    let written = store.site_text(line.site);
    let mut links = written.split(' ').filter(|it| it.starts_with("-l"));
    let only = links.next().filter(|_| links.next().is_none());
    let old = only.map_or_else(|| format!("-l{name}"), str::to_owned);
    let edit = written.find(&old).map(|at| {
        let start = line.site.span.start as usize + at;
        editor.replace(Span::new(start, start + old.len()), format!("-l{}", library.name))
    });
    let is_always = !cx.possible(store.and(file.when, !library.when));
    let is_dropped = libraries.named(name).any(|it| it.target.name != library.target.name);
    let fault = match is_dropped {
        true => "which this build does not install".into(),
        false => format!("but the library is installed as `{}`", library.name),
    };
    let report = Report::error(when, format!("{start}, {fault}: consumers fail to link"))
        .at_site(line.site)
        .help("link each library by the name that it has under these settings")
        .fix(
            edit.filter(|_| is_always && !is_dropped)
                .map(|edit| fix("Link the library by its name", Safety::Safe, vec![edit])),
        );
    cx.report(report);
}

/// Reports a file whose name for the library is the same in a debug build, which gives it a postfix.
pub fn check_postfix(cx: &mut Context, file: &PcFile, target: &Target, when: Cond) {
    let store = cx.store;
    let Some(line) = file.field("Libs") else { return };
    let linked = file.words(cx, &["Libs"]);
    let is_fixed = |it: &Item| {
        !store.str(it.text).starts_with("-l") || store.logic.implies(file.when, it.when)
    };
    let postfixes = store.whole(target.property(store, "DEBUG_POSTFIX"));
    let Some(postfix) = postfixes.iter().find(|it| !it.text.has_holes()) else { return };
    // A name that the project works out may follow the build type in ways that are not seen.
    let is_computed = |word: &str| {
        word.starts_with("-l") && word.replace("@PROJECT_NAME@", "").contains(['@', '$'])
    };
    if !linked.iter().all(is_fixed) || store.site_text(line.site).split(' ').any(is_computed) {
        return;
    }
    let build_type = Subject::Cache(store.text("CMAKE_BUILD_TYPE"));
    let when = store.logic.all([
        when,
        postfix.when,
        !store.platform_is("Windows"),
        store.test(build_type, Test::Set),
        store.equals(build_type, store.text("Debug")),
    ]);
    let message = format!(
        "`{}` links `{}` without the `DEBUG_POSTFIX` `{}` that a debug build adds to its name: those who use pkg-config fail to link",
        file.name(cx),
        store.show(target.name),
        store.show(postfix.text),
    );
    let report = Report::warning(plausible(cx, when), message)
        .at_site(line.site)
        .note(last_site(cx, postfix.origin), "the postfix is set here")
        .help("write `-l$<TARGET_FILE_BASE_NAME:...>`, and make the file with `file(GENERATE)`");
    cx.report(report.cause("postfix"));
}
