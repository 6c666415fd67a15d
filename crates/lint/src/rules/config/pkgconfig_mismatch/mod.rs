//! A `.pc` file that says something else than the target that it describes.

mod text;

use cmakelint_edit::Safety;
use cmakelint_edit::command::FileEditor;
use cmakelint_knowledge as knowledge;
use cmakelint_model::path::parent;
use cmakelint_model::{Cond, Entry, Kind, Subject, Target, View, below};
use cmakelint_syntax::Span;

use crate::package::exported::{INCLUDES, LINKS};
use crate::package::headers::headers;
use crate::package::libraries::{Library, libraries, module_of};
use crate::package::paths::in_prefix;
use crate::package::pc_file::{PcFile, add_word, has, pc_files};
use crate::package::settings::{depends_on, is_plausible, plausible};
use crate::package::written::last_site;
use crate::package::{fix, listed, prefix};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "pkgconfig-mismatch",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A `.pc` file disagrees with its target",
    explanation: "\
A `.pc` file repeats by hand what the target knows, and the two drift apart. It is an error if the
file links a library that the project does not install, or joins `${prefix}/` to a path that is
absolute already. It is a warning if it lacks a public definition or the include directory of the
target, a pkg-config module that the target links, or a library that the static library needs; if it
names a target of CMake's; or if a directory or the version is left empty.

An absolute `prefix=` is usual and fine. Joining `${prefix}/` to a directory of GNUInstallDirs, which
packagers may make absolute, gives one warning for a project.

The fix adds what is missing, corrects the library's name, or has CMake work out the relative path.",
    bad: "\
add_library(oak SHARED oak.c)
target_compile_definitions(oak PUBLIC OAK_SHARED)
install(TARGETS oak)
install(FILES oak.pc DESTINATION lib/pkgconfig)
#--- oak.pc
Name: oak
Cflags: -I/usr/include
Libs: -loak
",
    good: "\
add_library(oak SHARED oak.c)
target_compile_definitions(oak PUBLIC OAK_SHARED)
install(TARGETS oak)
install(FILES oak.pc DESTINATION lib/pkgconfig)
#--- oak.pc
Name: oak
Cflags: -I/usr/include -DOAK_SHARED
Libs: -loak
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let files = pc_files(cx);
    let libraries = if files.is_empty() { Vec::new() } else { libraries(cx) };
    for file in &files {
        text::check(cx, file);
        let linked = file.words(cx, &["Libs"]);
        let names = |library: &Library| {
            let words = linked
                .iter()
                .filter(|it| cx.store.str(it.text).strip_prefix("-l") == Some(&library.name));
            cx.store.logic.all([
                file.when,
                library.when,
                cx.store.logic.any(words.map(|it| it.when)),
            ])
        };
        let mut described: Vec<_> = libraries
            .iter()
            .map(|it| (it.target, names(it)))
            .filter(|it| !it.1.is_false())
            .collect();
        check_name(cx, file, &libraries, cx.store.logic.any(described.iter().map(|it| it.1)));
        let stem = file.name(cx);
        let is_namesake = |it: &(&Target, Cond)| {
            stem.trim_start_matches("lib").strip_suffix(".pc")
                == Some(cx.store.str(it.0.name).trim_start_matches("lib"))
        };
        if described.iter().any(is_namesake) {
            described.retain(is_namesake);
        }
        // Of a shared and a static library with one name, the linker takes the shared one.
        let shared = cx
            .store
            .logic
            .any(described.iter().map(|it| cx.store.and(it.1, it.0.is(cx.store, Kind::Shared))));
        for (target, when) in described {
            let is_taken = cx.store.or(target.is(cx.store, Kind::Shared), !shared);
            check_definitions(cx, file, target, cx.store.and(when, is_taken));
            check_includes(cx, file, target, when);
            check_links(cx, file, &libraries, target, when);
        }
    }
}

/// Reports a file that links none of the project's libraries. `matched` is where it links one.
fn check_name(cx: &mut Context, file: &PcFile, libraries: &[Library], matched: Cond) {
    let store = cx.store;
    let Some(line) = file.field("Libs") else { return };
    let words = file.words(cx, &["Libs"]);
    let is_vague = |text: &str| !text.is_ascii() || text.contains(['$', ':']);
    let directories: Vec<String> = words
        .iter()
        .filter_map(|it| store.str(it.text).strip_prefix("-L"))
        .map(|it| it.replace("${pcfiledir}", parent(store.str(file.file.path))))
        .collect();
    let directories: Vec<&str> = directories.iter().map(String::as_str).collect();
    let mut linked =
        words.iter().filter_map(|it| Some((store.str(it.text).strip_prefix("-l")?, it.when)));
    let Some((name, there)) =
        linked.find(|it| !prefix::has_library(cx, it.0, &directories)).filter(|it| !is_vague(it.0))
    else {
        return;
    };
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
    // A name may get a postfix, or come from what is not known.
    let may_be = |it: &&Library| {
        is_vague(&it.name)
            || name.starts_with(&it.name)
                && it.target.properties.iter().any(|it| store.str(it.0).ends_with("POSTFIX"))
    };
    let excused = store
        .logic
        .any(libraries.iter().filter(may_be).map(|it| it.when).chain([matched, cx.project.blind]));
    let nearest = libraries
        .iter()
        .max_by(|a, b| strsim::jaro(&a.name, name).total_cmp(&strsim::jaro(&b.name, name)));
    let Some(library) = nearest else { return };
    let when = plausible(cx, store.logic.all([file.when, there, library.when, !excused]));
    let editor = FileEditor::from(store.file(line.site.file));
    let old = format!("-l{name}");
    let edit = store.site_text(line.site).find(&old).map(|at| {
        let start = line.site.span.start as usize + at;
        editor.replace(Span::new(start, start + old.len()), format!("-l{}", library.name))
    });
    let is_always = !cx.possible(store.and(file.when, !library.when));
    let report = Report::error(
        when,
        format!(
            "{start}, but the library is installed as `{}`: consumers fail to link",
            library.name
        ),
    )
    .at_site(line.site)
    .help(format!("link `-l{}`", library.name))
    .fix(
        edit.filter(|_| is_always)
            .map(|edit| fix("Link the library by its name", Safety::Safe, vec![edit])),
    );
    cx.report(report);
}

fn check_definitions(cx: &mut Context, file: &PcFile, target: &Target, when: Cond) {
    let store = cx.store;
    let flags = file.words(cx, &["Cflags", "Cflags.private"]);
    let definitions =
        store.entries(target.property(store, "INTERFACE_COMPILE_DEFINITIONS"), View::Install);
    let lacking = definitions
        .into_iter()
        .filter(|it| store.is_known(it.text) && !store.str(it.text).contains('$'))
        // That one is meant for the library's own sources.
        .filter(|it| !store.str(it.text).ends_with("_EXPORTS"))
        // What a check of the builder's machine decides is no matter of the settings.
        .filter(|it| !depends_on(cx, it.when, |subject| matches!(subject, Subject::Machine(_))));
    let lacking = lacking.filter_map(|entry| {
        let name = store.str(entry.text).split('=').next()?;
        let given =
            has(cx, &flags, |flag| flag.trim_start_matches("-D").split('=').next() == Some(name));
        Some((
            format!("-D{}", store.str(entry.text)),
            Entry { when: store.and(entry.when, !given), ..entry },
        ))
    });
    let lacking = lacking.collect();
    report_lacking(cx, file, "Cflags", target, when, lacking);
}

/// Reports a file that gives none of the target's include directories.
fn check_includes(cx: &mut Context, file: &PcFile, target: &Target, when: Cond) {
    let store = cx.store;
    let mut entries = store.entries(target.property(store, INCLUDES), View::Install);
    entries.retain(|it| in_prefix(store, it.text).is_some_and(|it| !it.is_empty()));
    let directories: Vec<String> =
        entries.iter().filter_map(|it| in_prefix(store, it.text)).collect();
    let gives = |flag: &str| {
        let Some(path) = flag.strip_prefix("-I").map(|it| store.text(it)) else {
            return flag.starts_with("-i");
        };
        flag.contains('$') || in_prefix(store, path).is_none_or(|it| directories.contains(&it))
    };
    let given = store.or(
        has(cx, &file.words(cx, &["Cflags"]), gives),
        has(cx, &file.words(cx, &["Requires"]), |_| true),
    );
    // The compiler looks in the usual directory by itself, wherever the prefix is a usual one.
    let holds_all = || {
        let headers = headers(cx, &[]);
        headers
            .iter()
            .all(|header| directories.iter().any(|it| below(&header.installed, it).is_some()))
    };
    let first =
        entries.first().filter(|_| !directories.iter().any(|it| it == "include") && holds_all());
    let lacking = first.map(|&it| {
        (
            format!("-I${{prefix}}/{}", directories[0]),
            Entry { when: store.and(it.when, !given), ..it },
        )
    });
    report_lacking(cx, file, "Cflags", target, when, Vec::from_iter(lacking));
}

fn check_links(
    cx: &mut Context,
    file: &PcFile,
    libraries: &[Library],
    target: &Target,
    when: Cond,
) {
    let store = cx.store;
    let required = file.words(cx, &["Requires", "Requires.private"]);
    let linked = file.words(cx, &["Libs", "Libs.private"]);
    // Lists that the project works out are likelier right than a second guess at them.
    if required.iter().chain(&linked).any(|word| !store.logic.implies(when, word.when)) {
        return;
    }
    let mut lacking: [(&str, Vec<(String, Entry)>); 4] =
        ["Requires", "Requires.private", "Libs", "Libs.private"].map(|field| (field, Vec::new()));
    for entry in store.entries(target.property(store, LINKS), View::Install) {
        let item = store.str(entry.text);
        let library = item.strip_prefix("-l").unwrap_or(item);
        let (field, word, given) = if let Some(module) = module_of(cx, entry) {
            let stem = module.trim_start_matches("lib");
            let by_name = has(cx, &required, |word| word.split(',').any(|it| it.contains(stem)));
            let by_library = has(cx, &linked, |word| {
                word.strip_prefix("-l").is_some_and(|it| {
                    stem.contains(it)
                        || it.contains(stem)
                        || !item.starts_with("PkgConfig::")
                            && !store.str(target.name).contains(it)
                            && !knowledge::is_system_library(it)
                })
            });
            (0, module, store.or(by_name, by_library))
        } else if let Some(sibling) = libraries
            .iter()
            .find(|it| cx.project.resolve(entry.text).any(|meant| meant.0.name == it.target.name))
        {
            let names = libraries.iter().filter(|it| it.target.name == sibling.target.name);
            let is_it =
                |word: &str| names.clone().any(|it| word.contains(&it.name) || !it.name.is_ascii());
            // Any module that the file requires may be the one that links it.
            (
                2,
                format!("-l{}", sibling.name),
                store.or(has(cx, &linked, is_it), has(cx, &required, |_| true)),
            )
        } else if knowledge::is_system_library(library) && !matches!(library, "c" | "gcc") {
            let library = library.trim_end_matches(".lib").to_ascii_lowercase();
            (
                2,
                format!("-l{library}"),
                has(cx, &linked, |word| {
                    word.to_ascii_lowercase()
                        .trim_end_matches(".lib")
                        .trim_start_matches("-l")
                        .trim_start_matches('-')
                        == library
                }),
            )
        } else {
            continue;
        };
        // A shared library brings the libraries that it links.
        let needed = if field == 2 { target.is(store, Kind::Static) } else { Cond::TRUE };
        let entry = Entry { when: store.logic.all([entry.when, needed, !given]), ..entry };
        lacking[field + usize::from(entry.wrapping.link_only)].1.push((word, entry));
    }
    for (field, lacking) in lacking {
        report_lacking(cx, file, field, target, when, lacking);
    }
}

fn report_lacking(
    cx: &mut Context,
    file: &PcFile,
    field: &str,
    target: &Target,
    when: Cond,
    mut lacking: Vec<(String, Entry)>,
) {
    let store = cx.store;
    // The file has no way to say what differs by configuration or language.
    lacking.retain(|(_, it)| {
        !depends_on(cx, it.when, |subject| matches!(subject, Subject::Usage(_)))
            && is_plausible(cx, store.and(when, it.when))
    });
    let is_static = target.is(store, Kind::Static);

    let Some(line) = file.field(field).or(file.field("Libs")) else { return };
    for (word, entry) in &lacking {
        let (name, target) = (file.name(cx), store.show(target.name));
        let Some(setting) = cx.nearest(plausible(cx, store.and(when, entry.when))) else {
            continue;
        };
        let (here, elsewhere): (Vec<_>, Vec<_>) =
            lacking.iter().partition(|it| store.logic.holds(it.1.when, &setting));
        let [mut words, others] = [here, elsewhere].map(|all| listed(all.iter().map(|it| &it.0)));
        if !others.is_empty() {
            words = format!("{words} (and under other settings {others})");
        }
        let message = format!(
            "the `{field}` of `{name}` lack {words}, which consumers of the target `{target}` get: those who use pkg-config build without"
        );
        // A definition changes what consumers compile, and other builds may share the template.
        let safety = if word.starts_with("-D") { Safety::Unsafe } else { Safety::Safe };
        let is_always = !cx.possible(store.and(file.when, !store.and(when, entry.when)));
        // What the static library always needs does the shared one no harm.
        let edit = (is_always
            || (field.starts_with("Libs") || field.ends_with(".private"))
                && !cx.possible(store.logic.all([when, is_static, !entry.when])))
        .then(|| add_word(cx, line, field, word));
        let report = Report::warning(plausible(cx, store.and(when, entry.when)), message)
            .at_site(line.site)
            .note(last_site(cx, entry.origin), format!("the target gets `{word}` here"))
            .help(format!("add `{word}` to `{field}`, under the same settings"))
            .fix(
                edit.flatten()
                    .map(|edit| fix(format!("Add `{word}` to `{field}`"), safety, vec![edit])),
            );
        cx.report(report.cause(format!("lacks {}", field.trim_end_matches(".private"))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn the_library_goes_by_its_output_name() {
        let project = package(
            "set_target_properties(oak PROPERTIES OUTPUT_NAME quercus)
            install(FILES oak.pc DESTINATION lib/pkgconfig)",
            "#--- oak.pc
            Libs: -L${libdir} -loak # here",
        );
        assert_marked(&RULE, &project);
        assert_fix(&RULE, &project, Safety::Safe, "oak.pc", "-lquercus");
    }

    #[test]
    fn a_build_type_may_have_a_name_of_its_own() {
        let project = package(
            "set_target_properties(oak PROPERTIES OUTPUT_NAME_DEBUG oak_debug)
            install(FILES oak.pc DESTINATION lib/pkgconfig)",
            "#--- oak.pc\nLibs: -L${libdir} -loak_debug",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_static_library_needs_its_private_libraries() {
        let project = package(
            "target_link_libraries(oak PRIVATE m)
            install(FILES oak.pc DESTINATION lib/pkgconfig)",
            "#--- oak.pc
            Libs: -loak # here",
        );
        assert_marked(&RULE, &project);
        assert_fix(&RULE, &project, Safety::Safe, "oak.pc", "\nLibs.private: -lm");
    }

    #[test]
    fn what_is_lost_on_the_way_into_the_file() {
        for (code, options, text) in [
            ("", "@ONLY", "Version: @VERSION@ # here"),
            ("", "", "libdir=/usr/lib\nLibs: -L${libdir} -loak # here"),
            ("set(LIBS Threads::Threads)", "@ONLY", "Libs.private: -l@LIBS@ # here"),
            (
                "target_include_directories(oak PUBLIC $<INSTALL_INTERFACE:include/oak-1>)",
                "@ONLY",
                "Cflags: -I@CMAKE_INSTALL_FULL_INCLUDEDIR@ # here\nLibs: -loak",
            ),
            (
                "add_library(bark bark.c)\ninstall(TARGETS bark)\ntarget_link_libraries(oak PUBLIC bark)",
                "@ONLY",
                "Libs: -loak # here",
            ),
        ] {
            let code = format!(
                "{code}\nconfigure_file(oak.pc.in oak.pc {options})
                install(FILES ${{PROJECT_BINARY_DIR}}/oak.pc DESTINATION lib/pkgconfig)"
            );
            assert_marked(&RULE, &package(&code, &format!("#--- oak.pc.in\n{text}")));
        }
    }

    #[test]
    fn a_name_may_bring_its_own_prefix() {
        let project = package(
            "set_target_properties(oak PROPERTIES PREFIX \"\" OUTPUT_NAME liboak)
            install(FILES oak.pc DESTINATION lib/pkgconfig)",
            "#--- oak.pc\nLibs: -loak",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_prefix_that_pkg_config_works_out_is_not_judged() {
        let project = package(
            "target_include_directories(oak PUBLIC $<INSTALL_INTERFACE:include/oak-1>)
            install(FILES oak.pc DESTINATION lib/pkgconfig)",
            "#--- oak.pc
            prefix=${pcfiledir}/../..
            Cflags: -I${prefix}/include/oak-1
            Libs: -loak",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_pattern_may_tell_an_absolute_directory() {
        let project = package(
            r#"include(GNUInstallDirs)
            if(CMAKE_INSTALL_LIBDIR MATCHES "^/")
              set(libdir ${CMAKE_INSTALL_LIBDIR})
            else()
              set(libdir "\${prefix}/${CMAKE_INSTALL_LIBDIR}")
            endif()
            configure_file(oak.pc.in oak.pc @ONLY)
            install(FILES ${PROJECT_BINARY_DIR}/oak.pc DESTINATION lib/pkgconfig)"#,
            "#--- oak.pc.in\nprefix=@CMAKE_INSTALL_PREFIX@\nlibdir=@libdir@\nLibs: -L${libdir} -loak",
        );
        assert_marked(&RULE, &project);
    }
}
