use cmakelint_edit::Safety;
use cmakelint_model::{FindKind, Hole, Subject};

use super::flag::{Flag, Role, by_place, flags, needle};
use super::relocate::{Home, relocate};

use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "library-in-options",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A library is passed as a link option",
    explanation: "\
Link options stand before the object files on the command line. A static library there, or any
library under `--as-needed`, is dropped before anything needs it. The users of a static library do
not get its private link options at all.

Not reported: a library that is an option's operand, as after `--exclude-libs` or `--whole-archive`.

The fix moves it to the link libraries, in the signature that the target already uses. It is unsafe,
because the order of libraries changes.",
    bad: "\
add_executable(root root.c)
target_link_options(root PRIVATE -lm)
",
    good: "\
add_executable(root root.c)
target_link_libraries(root PRIVATE m)
",
    yields_to: &[],
    check: Some(check),
};

const SUFFIXES: [&str; 4] = [".a", ".so", ".dylib", ".lib"];
/// Options of compilers and linkers that only look like `-l<library>`.
const LOOKALIKES: [&str; 9] = [
    "-lazy_framework",
    "-lazy_library",
    "-ld64",
    "-ld_classic",
    "-ld_new",
    "-lineinfo",
    "-link",
    "-lto",
    "-lto_library",
];

const HOME: Home = Home {
    option: "-l",
    target_command: "target_link_libraries",
    modifier: "",
    directory_command: Some("link_libraries("),
    keywords: &["LIBRARIES", "LIBS", "DEPENDS_ON", "DEPS"],
    around: ("", ""),
    safety: Safety::Unsafe,
};

fn check(cx: &mut Context) {
    let store = cx.store;
    let found = flags(cx, &[Role::LinkOption], |text| {
        text.has_holes()
            || SUFFIXES.iter().chain(&["-l"]).any(|part| store.str(text).contains(part))
    });
    let written = found
        .iter()
        .filter(|flag| !is_operand(flag))
        .filter_map(|flag| Some((*flag, library(cx, flag)?)));
    for written in by_place(cx, written) {
        let flag = written.uses[0];
        let message = format!(
            "the library `{}` is in {}, so it stands before the objects that need it, and the linker may drop it",
            store.show(flag.text),
            flag.holder
        );
        // As a link item, a bare name could mean a target.
        let is_target =
            |name| store.existing(name).is_some_and(|name| cx.project.names.contains_key(&name));
        let keeps_option =
            flag.operand("-l").is_some_and(|name| name.starts_with(':') || is_target(name));
        let home = if keeps_option { Home { around: ("-l", ""), ..HOME } } else { HOME };
        let report = Report::warning(flag.when, message)
            .at(flag.origin, &written.needle)
            .cause(&written.cause)
            .help("pass it to `target_link_libraries`");
        cx.report(report.fix(relocate(cx, &written, &home)));
    }
}

/// Whether the word before it says how to treat it, so that its place is deliberate.
fn is_operand(flag: &Flag) -> bool {
    const TREATMENTS: [&str; 9] = [
        "-whole-archive",
        "-no-as-needed",
        "-Bstatic",
        "-exclude-libs",
        "-force_load",
        "_library",
        "_loader",
        "-implib",
        "-push-state",
    ];
    let ended = flag.before.ends_with("-no-whole-archive");
    flag.is_forwarded() || !ended && TREATMENTS.iter().any(|end| flag.before.ends_with(end))
}

/// How the library is written, if the flag is one.
fn library(cx: &Context, flag: &Flag) -> Option<String> {
    let (store, word) = (cx.store, flag.word);
    if let Some(Hole::Opaque(hole)) = store.sole_hole(flag.text) {
        let name = store.str(hole.subject.variable()?);
        let is_library = match hole.subject {
            Subject::Found(variable) => cx
                .project
                .finds
                .iter()
                .any(|find| find.variable == variable && find.kind == FindKind::Library),
            Subject::PackageVariable { .. } => {
                name.ends_with("_LIBRARY") || name.ends_with("_LIBRARIES")
            }
            _ => false,
        };
        return is_library.then(|| format!("${{{name}}}"));
    }
    if word.starts_with("-l") {
        let is_library = word.len() > 2
            && !LOOKALIKES.contains(&word)
            && !word.ends_with(".js")
            && !word.contains('=');
        return is_library.then(|| needle(store, flag.origin, word, "-l"));
    }
    let file = word.rsplit('/').next()?;
    let stem = file.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_path = !word.starts_with(['-', '@']) && !word.contains([':', '=', ',']);
    (is_path && SUFFIXES.iter().any(|suffix| stem.ends_with(suffix)))
        .then(|| needle(store, flag.origin, word, file))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn finds_names_paths_and_search_results() {
        assert_marked(
            &RULE,
            r#"add_executable(a a.c)
            find_library(Z z)
            target_link_options(a PRIVATE ${Z}) # here
            target_link_options(a PRIVATE /sdk/libx.so.1) # here
            target_link_options(a PRIVATE -Wl,--whole-archive liby.a /NODEFAULTLIB:c.lib -lineinfo)"#,
        );
    }

    #[test]
    fn keeps_to_the_plain_signature() {
        const HEAD: &str = "add_executable(a a.c)\ntarget_link_libraries(a dl)\n";
        let project = format!("{HEAD}set_target_properties(a PROPERTIES LINK_FLAGS \"-lm\")\n");
        assert_eq!(
            fixed(&RULE, &project, "CMakeLists.txt").1,
            format!("{HEAD}target_link_libraries(a m)\n")
        );
    }
}
