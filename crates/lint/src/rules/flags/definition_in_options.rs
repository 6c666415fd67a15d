use cmakelint_edit::Safety;
use cmakelint_model::Cond;
use rustc_hash::FxHashSet;

use super::flag::{Flag, Role, Written, by_place, flags, needle};
use super::relocate::{Home, relocate};
use crate::rules::project::code;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "definition-in-options",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A macro is passed as a compile option",
    explanation: "\
CMake does not know that `-DX` among the compile options is a definition. It is missing from
`COMPILE_DEFINITIONS`, so it does not reach the resource compiler, `moc` or any code that reads that
property. Options are also de-duplicated word by word: `-D A -D B` becomes `-D A B`, which is an error.

Not reported: a macro that a `-U` undefines, since their order matters; the operand of `-Xcompiler`
and its like; and function-style macros and values with `#`, which CMake drops from definitions.

The fix moves the macro to the definitions, through the wrapper's own keyword if it has one. It is
safe if the same targets get the macro and nothing else defines it.",
    bad: "\
add_library(pool pool.c)
target_compile_options(pool PRIVATE -Wall -DPOOL_SIZE=8)
",
    good: "\
add_library(pool pool.c)
target_compile_options(pool PRIVATE -Wall)
target_compile_definitions(pool PRIVATE POOL_SIZE=8)
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let store = cx.store;
    let mut found = flags(cx, &[Role::CompileOption], |text| store.str(text).contains("-D"));
    found.retain(|flag| flag.operand("-D").is_some_and(is_movable) && !flag.is_forwarded());
    found.retain(|flag| {
        code::storing(store, flag.origin).is_none_or(|it| !it.is("add_definitions"))
    });
    if found.is_empty() {
        return;
    }
    let undefined = flags(cx, Role::COMPILING, |text| store.str(text).contains("-U"));
    let undefined: FxHashSet<&str> =
        undefined.iter().filter_map(|flag| flag.operand("-U")).collect();
    found.retain(|flag| !undefined.contains(macro_name(definition(flag))));
    let split: Vec<Flag> = found.iter().copied().filter(is_split).collect();
    let written = found.iter().map(|flag| (*flag, needle(store, flag.origin, flag.word, "-D")));
    for written in by_place(cx, written) {
        let flag = written.uses[0];
        let shown = flag.shown(store, "-D");
        let broken = written
            .uses
            .iter()
            .map(|flag| (flag, collision(cx, flag, &split)))
            .find(|it| cx.possible(it.1));
        let report = match broken {
            Some((flag, when)) => Report::error(
                when,
                format!(
                    "`{shown}` is in {} with another `-D`, and CMake drops the second `-D` as a repeat, \
                 so the compiler takes a macro for a file", flag.holder)).cause(code::command_key(store, written.step.site)),
            None => Report::warning(
                flag.when,
                format!(
                    "`{shown}` is in {}, where CMake does not see it as a definition: tools that read \
                 the target's definitions miss it", flag.holder)).cause(&written.cause),
        };
        let fix = relocate(cx, &written, &home(cx, &written));
        let report = report.at(flag.origin, &written.needle);
        cx.report(report.help("pass it to `target_compile_definitions`, without `-D`").fix(fix));
    }
}

fn definition<'a>(flag: &Flag<'a>) -> &'a str {
    flag.operand("-D").unwrap_or(flag.word)
}

fn macro_name(definition: &str) -> &str {
    definition.split_once('=').map_or(definition, |(name, _)| name)
}

fn is_movable(definition: &str) -> bool {
    !macro_name(definition).contains(['(', ' ']) && !definition.contains('#')
}

fn is_split(flag: &Flag) -> bool {
    flag.word == "-D" && !flag.grouped
}

/// Where a lone `-D` shares its list with another.
fn collision(cx: &Context, flag: &Flag, split: &[Flag]) -> Cond {
    let name =
        |flag: &Flag| (flag.holder.target().map(|target| target.name), flag.holder.name.len());
    let others = split.iter().filter(|other| {
        is_split(flag)
            && flag.holder.target().is_some()
            && name(other) == name(flag)
            && other.after != flag.after
            && other.wrapping.language == flag.wrapping.language
    });
    cx.store.and(flag.when, cx.store.logic.any(others.map(|other| other.when)))
}

fn home(cx: &Context, written: &Written) -> Home<'static> {
    let store = cx.store;
    let own = definition(&written.uses[0]);
    let name = macro_name(own);
    // Definitions come before all options, so of two values for a macro the other one may now win.
    let roles = [Role::CompileOption, Role::GlobalCompileFlag, Role::Definition];
    let contested = flags(cx, &roles, |text| store.str(text).contains(name)).iter().any(|other| {
        macro_name(definition(other)) == name
            && definition(other) != own
            && written.uses.iter().any(|flag| !store.logic.disjoint(flag.when, other.when))
    });
    let has_expression = store.site_text(written.step.site).contains("$<");
    let directory_command = match cx.project.oldest_cmake() {
        minimum if minimum >= (3, 12) => "add_compile_definitions(",
        _ if has_expression => "set_property(DIRECTORY APPEND PROPERTY COMPILE_DEFINITIONS ",
        _ => "add_definitions(-D",
    };
    let quoted = directory_command.ends_with("-D") && own.contains([' ', '"']);
    Home {
        option: "-D",
        target_command: "target_compile_definitions",
        modifier: "",
        directory_command: (!quoted).then_some(directory_command),
        keywords: &["DEFIN", "DEFS"],
        around: ("", ""),
        safety: if contested { Safety::Unsafe } else { Safety::Safe },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, findings, fixed};

    fn fix(commands: &str) -> (Safety, String) {
        const HEAD: &str = "cmake_minimum_required(VERSION 3.16)\nadd_library(a a.c)\n";
        let (safety, text) = fixed(&RULE, &format!("{HEAD}{commands}"), "CMakeLists.txt");
        (safety, text[HEAD.len()..].into())
    }

    #[test]
    fn spares_what_cannot_move() {
        assert_marked(
            &RULE,
            r#"add_library(a a.c)
            target_compile_options(a PRIVATE -UA -DA=2 "-DF(x)=x" "SHELL:-Xcompiler -DB")
            set_target_properties(a PROPERTIES COMPILE_FLAGS "-O2 -DC") # here
            set_source_files_properties(a.c PROPERTIES COMPILE_OPTIONS -DD) # here"#,
        );
    }

    #[test]
    fn a_repeated_lone_option_is_an_error() {
        let found =
            findings(&RULE, "add_library(a a.c)\ntarget_compile_options(a PRIVATE -D A -D B)");
        assert_eq!(found.iter().map(|it| it.severity).collect::<Vec<_>>(), [Severity::Error]);
    }

    #[test]
    fn moves_a_macro_with_its_condition() {
        let (safety, text) =
            fix("target_compile_options(a PUBLIC \"$<$<CONFIG:Debug>:-g;-DA>\")\n");
        let expected = "target_compile_options(a PUBLIC \"$<$<CONFIG:Debug>:-g>\")\n\
                        target_compile_definitions(a PUBLIC \"$<$<CONFIG:Debug>:A>\")\n";
        assert_eq!((safety, &*text), (Safety::Safe, expected));
    }

    #[test]
    fn reaching_an_earlier_target_is_unsafe() {
        let (safety, text) = fix("add_compile_options(-D A)\nadd_library(b b.c)\n");
        assert_eq!(
            (safety, &*text),
            (Safety::Unsafe, "add_compile_definitions(A)\nadd_library(b b.c)\n")
        );
    }

    #[test]
    fn uses_a_wrappers_keyword_or_else_the_builtin() {
        let wrapper = |keywords| {
            format!(
                "function(tune t)
                  cmake_parse_arguments(arg \"\" \"\" \"{keywords}\" ${{ARGN}})
                  target_compile_options(${{t}} PRIVATE ${{arg_FLAGS}})
                  target_compile_definitions(${{t}} PRIVATE ${{arg_DEFINES}})
                endfunction()\ntune(a FLAGS -g -DA)\n"
            )
        };
        assert!(fix(&wrapper("FLAGS;DEFINES")).1.ends_with("\ntune(a DEFINES A FLAGS -g)\n"));
        assert!(
            fix(&wrapper("FLAGS"))
                .1
                .ends_with("\ntune(a FLAGS -g)\ntarget_compile_definitions(a PRIVATE A)\n")
        );
    }
}
