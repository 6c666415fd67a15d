//! A `.pc` file that says something else than the target that it describes.

mod directories;
mod lacking;
mod links;
mod name;
mod text;

use cmakelint_model::{Cond, Kind, Target};

use crate::package::libraries::Libraries;
use crate::package::pc_file::{PcFile, pc_files};
use crate::{Context, Group, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "pkgconfig-mismatch",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A `.pc` file disagrees with its target",
    explanation: "\
A `.pc` file repeats by hand what the target knows, and the two drift apart. It is an error if the
file links a library that the project does not install, or joins `${prefix}/` to a path that is
absolute already. It is a warning if the file:

- lacks the target's include directory, a public definition that the headers may read, or a module
  or library that the headers or the static library need;
- requires a module that an option has kept out of the build;
- gives a directory that is relative, in the sources, or not where the files are installed, as a
  literal `lib` is for a library in `CMAKE_INSTALL_LIBDIR`;
- leaves out the postfix of a debug build;
- holds a target or a list of CMake's, an undefined variable, or an empty directory or version.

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
    let store = cx.store;
    let files = pc_files(cx);
    if files.is_empty() {
        return;
    }
    let libraries = Libraries::of(cx);
    for file in &files {
        text::check(cx, file);
        directories::check_places(cx, file);
        links::check_unused(cx, file, &libraries);
        let mut described = linked(cx, file, &libraries);
        name::check(cx, file, &libraries, store.logic.any(described.iter().map(|it| it.1)));
        let stem = file.name(cx);
        let is_namesake = |it: &(&Target, Cond)| {
            stem.trim_start_matches("lib").strip_suffix(".pc")
                == Some(store.str(it.0.name).trim_start_matches("lib"))
        };
        if file.field("Libs").is_none_or(|line| line.words.is_empty()) {
            // A library of headers alone is known by the file's name.
            let named = store
                .existing(stem.trim_end_matches(".pc"))
                .into_iter()
                .flat_map(|it| cx.project.resolve(it));
            let built = named.map(|it| it.0).filter(|it| !it.is_imported());
            described = built
                .map(|it| (it, store.and(file.when, it.is(store, Kind::Interface))))
                .filter(|it| !it.1.is_false())
                .collect();
        } else if described.iter().any(is_namesake) {
            described.retain(is_namesake);
        }
        // Of a shared and a static library with one name, the linker takes the shared one.
        let shared = described.iter().map(|it| store.and(it.1, it.0.is(store, Kind::Shared)));
        let shared = store.logic.any(shared);
        for &(target, when) in &described {
            let taken = store.and(when, store.or(target.is(store, Kind::Shared), !shared));
            lacking::check_definitions(cx, file, &libraries, target, &described, taken);
            directories::check_includes(cx, file, target, when);
            directories::check_library(cx, file, &libraries, target, when);
            name::check_postfix(cx, file, target, when);
            links::check(cx, file, &libraries, target, when);
        }
    }
}

/// The project's libraries that a file links, each with where it does.
fn linked<'a>(cx: &Context, file: &PcFile, libraries: &Libraries<'a>) -> Vec<(&'a Target, Cond)> {
    let mut linked = Vec::new();
    for word in file.words(cx, &["Libs"]) {
        let name = cx.store.str(word.text).strip_prefix("-l").unwrap_or_default();
        linked.extend(
            libraries
                .named(name)
                .map(|it| (it.target, cx.store.logic.all([file.when, it.when, word.when]))),
        );
    }
    linked.retain(|it| !it.1.is_false());
    linked
}

#[cfg(test)]
mod tests;
