use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{Cond, Input, Installed, Site, Store, Subject, Test, Text};
use rustc_hash::FxHashMap;

use super::flag::{Flag, Role};
use super::scan::flags;
use super::written::{Written, by_place};
use crate::rules::shared::code::{self, SCOPES};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "env-unchecked",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "An environment variable that may be unset ends up in a flag or a path",
    explanation: "\
An unset environment variable expands to nothing, so `$ENV{ROCM_PATH}/include` silently becomes
`/include`. The build then fails far from the cause, or picks up other files. This also happens when
the build tool runs CMake again in a shell that lacks the variable.

Not reported: search hints, test environments, reads behind a test of the variable, a value that is
a whole flag and so just vanishes, a macro for a string that is no path, and variables that every
session has, such as `HOME`.

The fix passes the flag only if the variable is set.",
    bad: "\
add_library(kernels kernels.cpp)
target_compile_options(kernels PRIVATE --rocm-path=$ENV{ROCM_PATH})
",
    good: "\
add_library(kernels kernels.cpp)
if(DEFINED ENV{ROCM_PATH})
  target_compile_options(kernels PRIVATE --rocm-path=$ENV{ROCM_PATH})
endif()
",
    yields_to: &[],
    check: Some(check),
};

/// Set by every login or by the prompt that Visual Studio's compilers need, or meant to be empty. In
/// capitals.
const ALWAYS_SET: [&str; 18] = [
    "APPDATA",
    "DESTDIR",
    "HOME",
    "LOCALAPPDATA",
    "LOGNAME",
    "PATH",
    "PROGRAMFILES",
    "PWD",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "USER",
    "USERNAME",
    "USERPROFILE",
    "VCINSTALLDIR",
    "VSINSTALLDIR",
    "WINDIR",
    "WINDOWSSDKDIR",
];
const TAKE_A_PATH: [&str; 9] = [
    "-I",
    "-L",
    "-ccbin",
    "-include",
    "-isysroot",
    "-isystem",
    "-rpath",
    "--gcc-toolchain",
    "--sysroot",
];

fn check(cx: &mut Context) {
    let store = cx.store;
    let roles = [Role::LOCATING, &[Role::Definition]].concat();
    let found = flags(cx, &roles, |text| variable(store, text).is_some());
    let emptied = emptied(cx, &roles, &found);
    let mut narrowed = FxHashMap::default();
    let unset = found.iter().filter(|flag| !is_harmless(store, flag)).filter_map(|flag| {
        let key = (flag.when, unset_variable(store, flag)?);
        let when = *narrowed.entry(key).or_insert_with(|| unguarded(cx, key.0, key.1));
        Some(Flag { when, ..*flag })
    });
    let needles =
        |flag: &Flag| Vec::from_iter(unset_variable(store, flag).map(|it| reference(store, it)));
    for written in by_place(cx, unset.chain(emptied), needles) {
        let flag = written.uses[0];
        let Some(name) = unset_variable(store, &flag) else { continue };
        let report = report(store, written.when, flag.text, name, &flag.holder.to_string())
            .at(flag.origin, &written.needle)
            .fix(fix(cx, &written));
        cx.report(if written.reaches_users() { report.reaches_package() } else { report });
    }
    for install in &cx.project.installs {
        let mut paths =
            vec![(install.destination, install.destination_origin, "an install destination")];
        if let Installed::File { source, .. } = install.what
            && !install.optional
        {
            paths.push((source, install.origin, "the files to install"));
        }
        for (text, origin, place) in paths {
            let Some(name) = variable(store, text) else { continue };
            let report = report(store, unguarded(cx, install.when, name), text, name, place);
            cx.report(report.at(origin, &reference(store, name)));
        }
    }
}

/// The flags whose variable was copied without quotes. Where it is unset, the copy is empty, and
/// the model has the rest of the flag in its place.
fn emptied<'a>(cx: &Context<'a>, roles: &[Role], found: &[Flag<'a>]) -> Vec<Flag<'a>> {
    let store = cx.store;
    let site = |flag: &Flag| store.last_step(flag.origin).map(|step| step.site);
    // By its rest and its place, the first use of each flag, and where it has any.
    let mut wholes: FxHashMap<_, (Flag, Cond, Cond)> = FxHashMap::default();
    for flag in found.iter().filter(|flag| store.sole_hole(flag.text).is_none()) {
        let Some(subject) = variable(store, flag.text).map(Subject::Environment) else { continue };
        let set = store.test(subject, Test::Set);
        if store.logic.implies(flag.when, set) {
            let rest = store.text(&flag.word.replace(store.str(store.opaque(subject)), ""));
            let whole = wholes.entry((rest, site(flag))).or_insert((*flag, set, Cond::FALSE));
            whole.2 = store.or(whole.2, flag.when);
        }
    }
    if wholes.is_empty() {
        return Vec::new();
    }
    let has_rest = |text| wholes.keys().any(|&(rest, _)| store.str(text).contains(store.str(rest)));
    let mut rests = FxHashMap::default();
    // A target's name may well go without its prefix.
    for rest in
        flags(cx, roles, has_rest).into_iter().filter(|it| !cx.project.names.contains_key(&it.text))
    {
        store.widen(&mut rests, (rest.text, site(&rest)), rest.when);
    }
    let pairs = rests.into_iter().filter_map(|(key, rest)| {
        let (whole, set, used) = *wholes.get(&key)?;
        let atoms = store.logic.support(set);
        let if_it_were_set =
            store.logic.substitute(used, &|it| atoms.contains(&it).then_some(true));
        Some(Flag { when: store.logic.all([rest, if_it_were_set, !set]), ..whole })
    });
    pairs.collect()
}

fn variable(store: &Store, text: Text) -> Option<Text> {
    variables(store, text).next()
}

/// The first that is not plainly set wherever the flag is used.
fn unset_variable(store: &Store, flag: &Flag) -> Option<Text> {
    let is_set = |name| store.test(Subject::Environment(name), Test::Set);
    variables(store, flag.text).find(|&name| !store.logic.implies(flag.when, is_set(name)))
}

/// The environment variables in a text that a session may lack.
fn variables(store: &Store, text: Text) -> impl Iterator<Item = Text> {
    store.opaques(text).filter_map(|hole| match hole.subject {
        Subject::Environment(name)
            if !ALWAYS_SET.iter().any(|it| it.eq_ignore_ascii_case(store.str(name))) =>
        {
            Some(name)
        }
        _ => None,
    })
}

fn reference(store: &Store, name: Text) -> String {
    format!("ENV{{{}}}", store.show(name))
}

/// Whether the flag vanishes with the value, or leaves a macro for the empty string.
fn is_harmless(store: &Store, flag: &Flag) -> bool {
    let is_string_macro = (flag.holder.role == Role::Definition || flag.word.starts_with("-D"))
        && flag.word.ends_with('"')
        && !flag.word.contains('/');
    is_string_macro
        || is_looped_over(store, flag)
        || store.sole_hole(flag.text).is_some() && !TAKE_A_PATH.contains(&flag.before)
}

/// Whether it is made in a loop over the variable's own parts, of which an unset one has none.
fn is_looped_over(store: &Store, flag: &Flag) -> bool {
    let Some(name) = variable(store, flag.text) else { return false };
    let trail = store.trail(flag.origin, &reference(store, name));
    let mut bare = trail.iter().take_while(|step| !store.site_text(step.site).contains('/'));
    bare.any(|step| CommandEditor::at(store, step.site).is_some_and(|it| it.is("foreach")))
}

/// Where `when` holds although the variable is unset. A test of anything that is made from
/// the variable, as by `if(EXISTS)`, is a guard too.
fn unguarded(cx: &Context, when: Cond, name: Text) -> Cond {
    let (store, subject) = (cx.store, Subject::Environment(name));
    let unset = store.and(when, !store.test(subject, Test::Set));
    let mut tested = store.logic.support(unset).into_iter().filter_map(|atom| store.input(atom));
    let is_guarded = tested.any(|Input { about, test }| match about.subject {
        Subject::Machine(made) => {
            made == name || store.opaques(made).any(|it| it.subject == subject)
        }
        other => {
            other == subject && (!about.derivation.is_empty() || matches!(test, Test::Other { .. }))
        }
    });
    // Code for one particular machine may count on that machine's environment.
    if is_guarded {
        Cond::FALSE
    } else {
        cx.with_defaults(unset, |it| matches!(it, Subject::Machine(_)))
    }
}

fn report(store: &Store, when: Cond, text: Text, name: Text, place: &str) -> Report {
    let reference = reference(store, name);
    let shown = store.show(text);
    let left = match shown.replace(&format!("${reference}"), "") {
        left if left.is_empty() => "nothing".into(),
        left => format!("`{left}`"),
    };
    let message =
        format!("`${reference}` may be unset, and then `{shown}` in {place} becomes {left}");
    Report::warning(when, message)
        .cause(&reference)
        .help(format!("use it only `if(DEFINED {reference})`, stop with a clear error, or search with it as a hint"))
}

/// Guards the command that makes the flag: from the variable itself, or else from a copy of it.
fn fix(cx: &Context, written: &Written) -> Option<Fix> {
    let (store, needle) = (cx.store, &written.needle);
    let command = CommandEditor::at(store, written.step.site)?;
    let copy = match (&*command.name(), command.word(1) == format!("${needle}")) {
        ("set", true) => command.word(0),
        ("file", true) => command.word(2),
        _ => return guard(cx, written, written.step.site, needle, &format!("DEFINED {needle}")),
    };
    let mut users = written.uses.iter().map(|it| {
        let mut sites = store.trail(it.origin, needle).into_iter().map(|step| step.site);
        sites.find(|site| {
            site.file != written.step.site.file || !command.syntax().span.contains(site.span)
        })
    });
    let user = users.next()?.filter(|&first| users.all(|other| other == Some(first)))?;
    guard(cx, written, user, &format!("${{{copy}}}"), code::literal(&copy)?)
}

/// Has the argument at `site`, which holds `reference`, count only if `test` holds.
fn guard(cx: &Context, written: &Written, site: Site, reference: &str, test: &str) -> Option<Fix> {
    let store = cx.store;
    let command = CommandEditor::at(store, site)?;
    let index = command.argument_at(site.span)?;
    let (name, word) = (command.name(), command.word(index));
    let is_keyword = |word: &str| word.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let for_directory =
        name.ends_with("_directories") && !name.starts_with("target_") || name.starts_with("add_");
    let mut others = command
        .words()
        .enumerate()
        .skip(usize::from(!for_directory))
        .filter(|other| other.0 != index);
    let is_sole = others
        .all(|(at, other)| is_keyword(&other) || at == 1 && matches!(&*name, "list" | "string"));
    let appended = word.strip_prefix(&format!("${{{}}}", command.word(0)));
    let is_one_flag = !appended.unwrap_or(&word).trim().contains([' ', ';']);
    let is_used_whole = written
        .uses
        .iter()
        .all(|flag| !flag.word.starts_with('-') || word.contains(&flag.word[..2]))
        && (name != "set" || appended.is_some())
        && word.trim_start_matches('$') != reference.trim_start_matches('$');
    let makes_target = written.uses.iter().filter_map(|flag| flag.holder.target()).any(|target| {
        store.last_step(target.origin).and_then(|step| code::outermost_call(cx, step)).is_some_and(
            |it| it.syntax().span.contains(site.span) && it.file.path == command.file.path,
        )
    });
    if !word.contains(reference) || !is_one_flag || !is_used_whole || makes_target {
        return None;
    }
    let edits = if is_sole {
        vec![command.wrap_in_if(command, test)]
    } else if name.starts_with("target_")
        && !TAKE_A_PATH.contains(&written.uses[0].before)
        && !command.word(1).starts_with('S')
    {
        let scope = command.words().take(index).rfind(|word| SCOPES.contains(&&**word))?;
        let head = format!("if({test})\n  {name}(");
        let code = [
            head.as_bytes(),
            command.written(0),
            b" ",
            scope.as_bytes(),
            b" ",
            command.written(index),
            b")\nendif()",
        ];
        vec![command.remove_arguments(index..index + 1), command.insert_after(code.concat())]
    } else {
        return None;
    };
    // Without the variable, `$ENV{SYSROOT}/usr/include` and a definition still mean something.
    let is_void = |flag: &Flag| {
        flag.word.starts_with('-')
            && flag.word.ends_with(|c| store.hole(c).is_some())
            && !flag.word.starts_with("-D")
    };
    let safety =
        if is_sole && written.uses.iter().all(is_void) { Safety::Safe } else { Safety::Unsafe };
    Some(Fix { title: format!("Pass it only if `{}` is set", written.needle), safety, edits })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn a_guard_must_name_the_same_variable() {
        assert_marked(
            &RULE,
            r#"add_library(a a.c)
            if(DEFINED ENV{A})
              set(root $ENV{B}) # here
              target_include_directories(a PRIVATE $ENV{A}/include ${root}/include)
            endif()
            if(EXISTS "$ENV{C}/include")
              target_include_directories(a PRIVATE $ENV{C}/include $ENV{HOME}/include)
            endif()
            target_compile_options(a PRIVATE $ENV{EXTRA_FLAGS})
            add_custom_target(t COMMAND $ENV{D}/bin/tool) # here"#,
        );
    }

    #[test]
    fn any_test_of_the_value_is_a_guard() {
        assert_marked(
            &RULE,
            r#"add_library(a a.c)
            string(LENGTH "$ENV{A}" length)
            if(length GREATER 0 AND "$ENV{B}" MATCHES ".+")
              target_include_directories(a PRIVATE $ENV{A}/include $ENV{B}/include)
            endif()
            if(EXISTS $ENV{F})
              target_include_directories(a PRIVATE $ENV{F}/include)
            endif()
            target_compile_definitions(a PRIVATE BUILD="$ENV{C}")
            target_compile_definitions(a PRIVATE DATA="$ENV{D}/share") # here
            set(tool $ENV{E}/bin/tool) # here
            add_custom_command(OUTPUT b.c COMMAND ${tool})"#,
        );
    }

    #[test]
    fn guards_the_command() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt"), (Safety::Safe, RULE.good.into()));
    }

    #[test]
    fn finds_the_paths_of_commands_and_installs() {
        assert_marked(
            &RULE,
            "add_custom_command(OUTPUT a.o COMMAND cc -I$ENV{A}/include a.c) # here
            add_custom_target(b COMMAND env PYTHONPATH=$ENV{B}:x/y touch $ENV{DESTDIR}/b)
            install(FILES $ENV{C}/libc.so DESTINATION lib) # here",
        );
    }

    #[test]
    fn each_variable_of_a_path_needs_its_guard() {
        assert_marked(
            &RULE,
            "if(DEFINED ENV{A})
              link_directories($ENV{A}/$ENV{B}/lib) # here
            endif()
            add_library(a a.c)",
        );
    }

    #[test]
    fn guards_the_use_of_a_copy() {
        let project =
            "set(root \"$ENV{A}\")\nadd_compile_options(--sdk=${root})\nadd_library(a a.c)";
        assert!(fixed(&RULE, project, "CMakeLists.txt").1.contains("if(root)\n  add_compile_"));
    }

    #[test]
    fn spares_a_loop_over_the_variables_parts() {
        assert_marked(
            &RULE,
            r#"add_library(a a.c)
            string(REPLACE ":" ";" places "$ENV{CPATH}")
            foreach(place IN LISTS places)
              target_include_directories(a PRIVATE ${place}/sub)
            endforeach()
            add_custom_target(show COMMAND echo "see $ENV{SITE}/docs")"#,
        );
    }

    #[test]
    fn guards_a_converted_copy() {
        let project = "add_library(a a.c)
file(TO_CMAKE_PATH \"$ENV{SDK}\" sdk)
target_include_directories(a PRIVATE ${sdk}/include)";
        assert!(fixed(&RULE, project, "CMakeLists.txt").1.contains("if(sdk)\n"));
    }

    #[test]
    fn a_prefix_for_targets_may_be_empty_and_is_spelt_out() {
        let project = "if(DEFINED ENV{PREFIX})
              set(prefix $ENV{PREFIX})
            endif()
            add_library(${prefix}io a.c)
            add_executable(${prefix}tool a.c)
            target_link_libraries(${prefix}tool PRIVATE ${prefix}io)
            target_include_directories(${prefix}tool PRIVATE $ENV{SDK}/include) # here";
        assert_marked(&RULE, project);
        assert!(crate::testing::findings(&RULE, project)[0].message.is_ascii());
    }
}
