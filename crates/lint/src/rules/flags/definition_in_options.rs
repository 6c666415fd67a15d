use cmakelint_edit::Safety;
use cmakelint_model::Cond;
use rustc_hash::{FxHashMap, FxHashSet};

use super::flag::{Flag, Holder, Role};
use super::relocate::{Home, relocate_all};
use super::scan::{flags, has_any, untaken_flags};
use super::written::{Written, by_place};
use crate::rules::shared::code;
use crate::rules::shared::settings::MAX_SEPARATE;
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
Repeats fold into one warning for the macros that the project keeps to itself, and one for those that
it hands to the users of its targets.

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

/// Options of Microsoft's linker that only look like `/D<macro>`.
const LOOKALIKES: [&str; 3] = ["/DEBUG", "/DLL", "/DYNAMICBASE"];

fn check(cx: &mut Context) {
    let store = cx.store;
    let may_define = |text| has_any(store.str(text), &["-D", "/D"]);
    let mut found = flags(cx, &[Role::CompileOption], may_define);
    found.extend(untaken_flags(cx, "COMPILE_OPTIONS", may_define));
    found.retain(|flag| parts(flag).is_some_and(|it| is_movable(it.1)) && !flag.is_forwarded());
    found.retain(|flag| {
        code::storing(store, flag.origin).is_none_or(|it| !it.is("add_definitions"))
    });
    if found.is_empty() {
        return;
    }
    let may_undefine = |text| has_any(store.str(text), &["-U", "/U"]);
    let mut undefined = flags(cx, Role::COMPILING, may_undefine);
    undefined.extend(untaken_flags(cx, "COMPILE_OPTIONS", may_undefine));
    let mut undefiners = Groups::default();
    for flag in undefined {
        let name =
            ["-U", "/U", "-Wp,-U"].iter().find_map(|it| flag.operand(it)).unwrap_or_default();
        undefiners.entry(name).or_default().push(flag);
    }
    found.retain(|flag| {
        let mut others = undefiners.get(macro_name(definition(flag))).into_iter().flatten();
        !others.any(|other| may_meet(flag.holder, other.holder))
    });
    let (split, rivals) = (split_by_target(&found), rivals(cx, &found));
    let needles = |flag: &Flag| vec![flag.word.into(), flag.word[..2].into()];
    let places = by_place(cx, found, needles);
    let files: FxHashSet<_> = places.iter().map(|written| written.step.site.file).collect();
    let fixes = relocate_all(cx, &places, |run| home(cx, run, &rivals));
    for (written, fix) in places.iter().zip(fixes) {
        let flag = written.uses[0];
        let shown = flag.shown(store, &flag.word[..2]);
        let mut collisions = written.uses.iter().map(|flag| (flag, collision(cx, flag, &split)));
        let report = match collisions.find(|it| cx.possible(it.1)) {
            Some((flag, when)) => {
                let message = format!(
                    "`{shown}` is in {} with another `-D`, and CMake drops the second `-D` as a repeat, so the compiler takes a macro for a file",
                    flag.holder
                );
                Report::error(when, message).cause(code::command_key(store, written.step.site))
            }
            None => {
                let message = format!(
                    "`{shown}` is in {}, where CMake does not see it as a definition: tools that read the target's definitions miss it",
                    flag.holder
                );
                let file = (files.len() < MAX_SEPARATE).then_some(written.step.site.file);
                let cause = format!("{file:?} {}", written.reaches_users());
                Report::warning(written.when, message).cause(cause)
            }
        };
        let report = report.at(flag.origin, &written.needle).fix(fix);
        cx.report(report.help("pass the macro to `target_compile_definitions`"));
    }
}

/// Whether some command line may have the flags of both lists.
fn may_meet(one: Holder, other: Holder) -> bool {
    let private = |it: Holder| it.target().filter(|_| !it.is_interface()).map(|target| target.name);
    private(one).zip(private(other)).is_none_or(|(one, other)| one == other)
}

/// The option and the definition.
fn parts<'a>(flag: &Flag<'a>) -> Option<(&'static str, &'a str)> {
    let is_macro = |definition: &&str| {
        let name = macro_name(definition);
        !name.starts_with(char::is_lowercase)
            && !name.contains(['/', ':'])
            && !LOOKALIKES.contains(&flag.word)
    };
    let slashed = || Some(("/D", flag.operand("/D").filter(is_macro)?));
    flag.operand("-D").map(|definition| ("-D", definition)).or_else(slashed)
}

fn definition<'a>(flag: &Flag<'a>) -> &'a str {
    parts(flag).map_or(flag.word, |(_, definition)| definition)
}

fn macro_name(definition: &str) -> &str {
    definition.split_once('=').map_or(definition, |(name, _)| name)
}

fn is_movable(definition: &str) -> bool {
    !macro_name(definition).contains(['(', ' ']) && !definition.contains('#')
}

type Groups<'a, K> = FxHashMap<K, Vec<Flag<'a>>>;

/// The key of the list that a lone `-D` is de-duplicated in.
fn split_key(flag: &Flag) -> Option<usize> {
    let is_split = flag.word == "-D" && !flag.grouped && flag.holder.target().is_some();
    is_split.then_some(flag.holder.serial)
}

fn split_by_target<'a>(found: &[Flag<'a>]) -> Groups<'a, usize> {
    let mut split = Groups::default();
    for (key, flag) in found.iter().filter_map(|flag| Some((split_key(flag)?, *flag))) {
        split.entry(key).or_default().push(flag);
    }
    split
}

/// Where a lone `-D` shares its list with another.
fn collision(cx: &Context, flag: &Flag, split: &Groups<usize>) -> Cond {
    let others = split_key(flag).and_then(|key| split.get(&key)).into_iter().flatten();
    let others = others.filter(|other| {
        other.after != flag.after && other.wrapping.language == flag.wrapping.language
    });
    cx.store.and(flag.when, cx.store.logic.any(others.map(|other| other.when)))
}

/// By a macro's name, all that gives it a value which none of `found` does, or not all of them.
fn rivals<'a>(cx: &Context<'a>, found: &[Flag<'a>]) -> Groups<'a, &'a str> {
    let store = cx.store;
    let mut values: FxHashMap<&str, Option<&str>> = FxHashMap::default();
    for own in found.iter().map(definition) {
        values.entry(macro_name(own)).or_insert(Some(own)).take_if(|known| *known != own);
    }
    let is_rival = |other: &str| values.get(macro_name(other)).is_some_and(|it| *it != Some(other));
    let roles = [Role::CompileOption, Role::GlobalCompileFlag, Role::Definition];
    let others = flags(cx, &roles, |text| {
        let mut words = store.str(text).split([' ', ';', ':', ',', '>']);
        words.any(|word| {
            is_rival(word.strip_prefix("-D").or(word.strip_prefix("/D")).unwrap_or(word))
        })
    });
    let mut rivals = Groups::default();
    for other in others {
        rivals.entry(macro_name(definition(&other))).or_default().push(other);
    }
    rivals
}

/// Definitions come before all options, so of two values for a macro the other one may then win.
fn is_contested(cx: &Context, written: &Written, rivals: &Groups<&str>) -> bool {
    let (logic, own) = (&cx.store.logic, definition(&written.uses[0]));
    rivals.get(macro_name(own)).is_some_and(|rivals| {
        let others = rivals.iter().filter(|other| definition(other) != own);
        let anywhere = logic.any(written.uses.iter().map(|flag| flag.when));
        !logic.disjoint(anywhere, logic.any(others.map(|other| other.when)))
    })
}

fn home<'a>(cx: &Context, together: &[Written<'a>], rivals: &Groups<&str>) -> Home<'a> {
    let (store, written) = (cx.store, &together[0]);
    let contested = together.iter().any(|written| is_contested(cx, written, rivals));
    let has_expression = store.site_text(written.step.site).contains("$<");
    let directory_command = match cx.project.oldest_cmake() {
        minimum if minimum >= (3, 12) => "add_compile_definitions(",
        _ if has_expression => "set_property(DIRECTORY APPEND PROPERTY COMPILE_DEFINITIONS ",
        _ => "add_definitions(-D",
    };
    let quoted = directory_command.ends_with("-D")
        && together.iter().any(|it| definition(&it.uses[0]).contains([' ', '"']));
    Home {
        option: &written.uses[0].word[..2],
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
    fn sees_a_directorys_options_that_no_target_takes() {
        assert_eq!(fix("add_compile_options(-DA)\n").1, "add_compile_definitions(A)\n");
        let taken = findings(&RULE, "add_compile_options(-DA)\nadd_library(a a.c)");
        assert!(matches!(&*taken, [it] if it.message.contains("of `a`") && it.repeats.is_empty()));
    }

    #[test]
    fn spares_what_cannot_move() {
        assert_marked(
            &RULE,
            r#"add_library(a a.c)
            target_compile_options(a PRIVATE -UA -DA=2 "-DF(x)=x" "SHELL:-Xcompiler -DB")
            target_compile_options(a PRIVATE -Wp,-UC -DC=2 "SHELL:-Xcompiler '-DD -DE'")
            target_compile_options(a PRIVATE /DEBUG -include /Data/a.h)"#,
        );
    }

    #[test]
    fn folds_what_is_private_and_what_is_handed_on() {
        let found = findings(
            &RULE,
            r#"add_library(a a.c)
            set_target_properties(a PROPERTIES COMPILE_FLAGS "-O2 -DC")
            set_source_files_properties(a.c PROPERTIES COMPILE_OPTIONS -DD)
            target_compile_options(a PRIVATE /DE PUBLIC -DF)"#,
        );
        assert_eq!(found.iter().map(|it| it.repeats.len()).collect::<Vec<_>>(), [2, 0]);
    }

    #[test]
    fn moves_a_macro_out_of_an_expression_of_several_arguments() {
        let expected = "target_compile_options(a PUBLIC $<$<CONFIG:Debug>:-g>)\n\
                        target_compile_definitions(a PUBLIC $<$<CONFIG:Debug>:A>)\n";
        assert_eq!(fix("target_compile_options(a PUBLIC $<$<CONFIG:Debug>:-g -DA>)\n").1, expected);
    }

    #[test]
    fn moves_all_the_macros_of_a_string() {
        let text = fix("set_target_properties(a PROPERTIES COMPILE_FLAGS \"-DA -DB=1 -DC\")\n").1;
        assert_eq!(text, "target_compile_definitions(a PRIVATE A B=1 C)\n");
    }

    #[test]
    fn appends_to_the_property_of_a_source() {
        let (safety, text) = fix("set_property(SOURCE a.c PROPERTY COMPILE_FLAGS \"-g -DA\")\n");
        let expected = "set_property(SOURCE a.c PROPERTY COMPILE_FLAGS \"-g\")\n\
                        set_property(SOURCE a.c APPEND PROPERTY COMPILE_DEFINITIONS A)\n";
        assert_eq!((safety, &*text), (Safety::Safe, expected));
    }

    #[test]
    fn gives_a_conditional_macro_a_list_of_its_own() {
        let code = |line: &str| {
            format!("if(WIN32)\n  {line}\nendif()\ntarget_compile_options(a PRIVATE ${{flags}})\n")
        };
        let expected = code("list(APPEND flags_definitions A)")
            + "target_compile_definitions(a PRIVATE ${flags_definitions})\n";
        assert_eq!(fix(&code("list(APPEND flags -DA)")), (Safety::Unsafe, expected));
    }

    #[test]
    fn leaves_options_that_the_project_copies() {
        let project = "add_library(a INTERFACE IMPORTED)
            target_compile_options(a INTERFACE -DA)
            get_target_property(options a INTERFACE_COMPILE_OPTIONS)";
        assert!(findings(&RULE, project)[0].fix.is_none());
    }

    #[test]
    fn a_second_value_makes_the_move_unsafe() {
        let both =
            "target_compile_definitions(a PRIVATE A=1)\ntarget_compile_options(a PRIVATE -DA=2)";
        assert_eq!(fix(both).0, Safety::Unsafe);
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

    #[test]
    fn an_undefinition_counts_only_on_its_own_command_line() {
        assert_marked(
            &RULE,
            "add_library(a a.c)\nadd_library(b b.c)
            target_compile_options(a PRIVATE -UA -DA=2)
            target_compile_options(b PRIVATE -DA=3) # here",
        );
    }

    #[test]
    fn a_list_of_its_own_goes_to_a_directory_or_a_wrappers_keyword() {
        let text = fix("list(APPEND f -DA)\nadd_compile_options(${f})\nadd_library(b b.c)\n").1;
        assert!(text.contains("(${f})\nadd_compile_definitions(${f_definitions})\n"), "{text}");
        let (_, text) = fix("function(tune t)
              cmake_parse_arguments(arg \"\" \"\" \"FLAGS;DEFINES\" ${ARGN})
              target_compile_options(${t} PRIVATE ${arg_FLAGS})
              target_compile_definitions(${t} PRIVATE ${arg_DEFINES})
            endfunction()
            if(WIN32)\nlist(APPEND f -DA)\nendif()\ntune(a FLAGS ${f})\n");
        assert!(text.ends_with("tune(a FLAGS ${f} DEFINES ${f_definitions})\n"), "{text}");
    }

    #[test]
    fn moves_a_run_of_macros_at_once() {
        let expected =
            "target_compile_options(a PRIVATE -g)\ntarget_compile_definitions(a PRIVATE A B=1)\n";
        assert_eq!(fix("target_compile_options(a PRIVATE -g -DA -DB=1)\n").1, expected);
    }
}
