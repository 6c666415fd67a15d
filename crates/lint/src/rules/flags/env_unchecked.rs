use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{Cond, Store, Subject, Test, Text};
use rustc_hash::FxHashMap;

use super::flag::{Flag, Role, Written, by_place, flags, tool_paths};
use crate::rules::project::code::{self, SCOPES};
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
a whole flag and so just vanishes, and variables that every session has, such as `HOME`.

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

/// Set by every login, or by the prompt that Visual Studio's compilers need. In capitals.
const ALWAYS_SET: [&str; 17] = [
    "APPDATA",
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
const TAKE_A_PATH: [&str; 6] = ["-I", "-L", "-include", "-isysroot", "-isystem", "--sysroot"];

fn check(cx: &mut Context) {
    let store = cx.store;
    let roles = [Role::LOCATING, &[Role::Definition, Role::Rpath]].concat();
    let found = flags(cx, &roles, |text| variable(store, text).is_some());
    let emptied = emptied(cx, &roles, &found);
    let unset = found.iter().filter(|flag| !vanishes(store, flag)).filter_map(|flag| {
        let name = variable(store, flag.text)?;
        let when = unguarded(cx, flag.when, name);
        Some((Flag { when, ..*flag }, reference(store, name)))
    });
    for written in by_place(cx, unset.chain(emptied)) {
        let flag = written.uses[0];
        let Some(name) = variable(store, flag.text) else { continue };
        let report = report(store, flag.when, flag.text, name, &flag.holder.to_string())
            .at(flag.origin, &written.needle);
        let report = if written.uses.iter().any(|it| it.holder.is_interface()) {
            report.reaches_package()
        } else {
            report
        };
        cx.report(report.fix(fix(cx, &written)));
    }
    for install in &cx.project.installs {
        let (text, origin) = (install.destination, install.destination_origin);
        if let Some(name) = variable(store, text) {
            let when = unguarded(cx, install.when, name);
            cx.report(
                report(store, when, text, name, "an install destination")
                    .at(origin, &reference(store, name)),
            );
        }
    }
    for (site, when) in tool_paths(cx) {
        let path = store.site_text(site);
        let Some((name, rest)) = path.strip_prefix("$ENV{").and_then(|it| it.split_once("}/"))
        else {
            continue;
        };
        let hole = store.opaque(Subject::Environment(store.text(name)));
        let text = store.text(&format!("{}/{rest}", store.str(hole)));
        if let Some(name) = variable(store, text)
            .filter(|_| code::literal(name).is_some() && !is_exported(cx, name))
        {
            cx.report(
                report(store, unguarded(cx, when, name), text, name, "this command").at_site(site),
            );
        }
    }
}

/// Whether the project sets the variable itself.
fn is_exported(cx: &Context, name: &str) -> bool {
    let variable = format!("ENV{{{name}}}");
    code::reached(cx, &["set"]).any(|(_, command)| command.word(0) == variable)
}

/// The flags whose variable was copied without quotes. Where it is unset, the copy is empty, and
/// the model has the rest of the flag in its place.
fn emptied<'a>(cx: &Context<'a>, roles: &[Role], found: &[Flag<'a>]) -> Vec<(Flag<'a>, String)> {
    let store = cx.store;
    let mut by_rest: FxHashMap<Text, Vec<(Flag, Text)>> = FxHashMap::default();
    for flag in found.iter().filter(|flag| store.sole_hole(flag.text).is_none()) {
        if let Some(name) = variable(store, flag.text) {
            let rest = flag.word.replace(store.str(store.opaque(Subject::Environment(name))), "");
            by_rest.entry(store.text(&rest)).or_default().push((*flag, name));
        }
    }
    if by_rest.is_empty() {
        return Vec::new();
    }
    let site = |flag: &Flag| store.last_step(flag.origin).map(|step| step.site);
    let rests = flags(cx, roles, |text| {
        text.has_pieces() || by_rest.keys().any(|&rest| store.str(text).contains(store.str(rest)))
    });
    let pairs = rests.iter().filter_map(|rest| {
        let (whole, name) = by_rest.get(&rest.text)?.iter().find(|it| site(&it.0) == site(rest))?;
        let set = store.test(Subject::Environment(*name), Test::Set);
        let atoms = store.logic.support(set);
        let if_it_were_set =
            store.logic.substitute(whole.when, &|atom| atoms.contains(&atom).then_some(true));
        let when = store.logic.all([rest.when, if_it_were_set, !set]);
        Some((Flag { when, ..*whole }, reference(store, *name)))
    });
    pairs.collect()
}

/// The first environment variable in a text that a session may lack.
fn variable(store: &Store, text: Text) -> Option<Text> {
    store.opaques(text).find_map(|hole| match hole.subject {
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

fn vanishes(store: &Store, flag: &Flag) -> bool {
    store.sole_hole(flag.text).is_some() && !TAKE_A_PATH.contains(&flag.before)
}

/// Where `when` holds although the variable is unset. A test of a path that is built from
/// the variable, as by `if(EXISTS)`, is a guard too.
fn unguarded(cx: &Context, when: Cond, name: Text) -> Cond {
    let (store, subject) = (cx.store, Subject::Environment(name));
    let mut tested = store.logic.support(when).into_iter().filter_map(|atom| store.input(atom));
    let tests_path = tested.any(|input| match input.about.subject {
        Subject::Machine(path) => store.opaques(path).any(|hole| hole.subject == subject),
        other => other == subject && !input.about.derivation.is_empty(),
    });
    if tests_path { Cond::FALSE } else { store.and(when, !store.test(subject, Test::Set)) }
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

fn fix(cx: &Context, written: &Written) -> Option<Fix> {
    let (store, site) = (cx.store, written.step.site);
    let command = code::editable(cx, site)?;
    let index = command.argument_at(site.span)?;
    let (name, word) = (command.name(), command.word(index));
    let test = format!("DEFINED {}", written.needle);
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
        && (name != "set" || appended.is_some());
    let makes_target = written.uses.iter().filter_map(|flag| flag.holder.target()).any(|target| {
        store.last_step(target.origin).and_then(|step| code::outermost_call(cx, step)).is_some_and(
            |it| it.syntax().span.contains(site.span) && it.file.path == command.file.path,
        )
    });
    if !word.contains(&written.needle) || !is_one_flag || !is_used_whole || makes_target {
        return None;
    }
    let edits = if is_sole {
        vec![command.wrap_in_if(command, &test)]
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
    fn guards_the_command() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt"), (Safety::Safe, RULE.good.into()));
    }
}
