//! The result for all settings, narrowed to one, equals the run with that setting fixed.

use cmakelint_model::{Hole, Input, Item, Model, Setting, Subject, Test, Text};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

const OPTIONS: [&str; 4] = ["A", "B", "C", "BUILD_SHARED_LIBS"];
const VARIABLES: [&str; 3] = ["x", "y", "z"];
const PROJECTS: usize = 300;

fn one_of(words: &'static [&'static str]) -> impl Strategy<Value = &'static str> + Clone {
    prop::sample::select(words)
}

fn arguments() -> impl Strategy<Value = String> {
    let word = one_of(&[
        "a",
        "b",
        "c",
        "\"a;b\"",
        "\" -f\"",
        "${x}",
        "${y}",
        "\"${z}\"",
        "p${x}",
        "\"${y} -g\"",
        "${A}",
        "${x}${B}",
    ]);
    prop::collection::vec(word, 0..3).prop_map(|words| words.join(" "))
}

fn test() -> impl Strategy<Value = String> {
    let simple = || {
        one_of(&[
            "A",
            "B",
            "C",
            "NOT A",
            "x",
            "DEFINED y",
            "a IN_LIST x",
            "\"${z}\" STREQUAL \"\"",
            "y MATCHES b",
            "TARGET extra",
        ])
    };
    prop_oneof![
        simple().prop_map(String::from),
        (simple(), one_of(&["AND", "OR"]), simple()).prop_map(|(a, op, b)| format!("{a} {op} {b}"))
    ]
}

/// `%` is a variable, and `&` some arguments.
const COMMANDS: &[&str] = &[
    "set(% &)",
    "set(% &)",
    "unset(%)",
    "list(APPEND % &)",
    "list(PREPEND % &)",
    "list(REMOVE_ITEM % a)",
    "list(REMOVE_DUPLICATES %)",
    "list(FILTER % EXCLUDE REGEX b)",
    "list(LENGTH x %)",
    "list(FIND y b %)",
    "list(JOIN z + %)",
    "string(APPEND % \" -O\")",
    "string(TOUPPER \"${y}\" %)",
    "string(REPLACE a c % \"${x}\")",
    "keep(% first &)",
    "add(% &)",
    "parse(ONE c & MANY &)",
    "target_link_libraries(lib PRIVATE a PUBLIC b)",
    "set_property(GLOBAL APPEND PROPERTY P &)\nget_property(% GLOBAL PROPERTY P)",
    "if(NOT TARGET extra)\nadd_library(extra INTERFACE)\nendif()",
];

const PRELUDE: &str = "cmake_minimum_required(VERSION 3.25)
option(A \"\" OFF)
option(B \"\" ON)
option(C \"\" OFF)
add_library(lib lib.c)
function(keep name first)
  if(C)
    return()
  endif()
  set(${name} ${ARGN} ${first} PARENT_SCOPE)
endfunction()
macro(add name)
  list(APPEND ${name} ${ARGN})
endmacro()
macro(parse)
  cmake_parse_arguments(arg FLAG ONE MANY ${ARGN})
  set(x ${arg_ONE} ${arg_UNPARSED_ARGUMENTS})
  set(y ${arg_MANY})
endmacro()
";

fn statements() -> impl Strategy<Value = String> {
    let command = (one_of(COMMANDS), one_of(&VARIABLES), arguments())
        .prop_map(|(form, name, args)| form.replace('%', name).replace('&', &args));
    let statement = command.prop_recursive(3, 12, 3, |inner| {
        let block = || prop::collection::vec(inner.clone(), 0..3).prop_map(|lines| lines.join("\n"));
        prop_oneof![
            3 => (test(), block(), block()).prop_map(|(test, then, otherwise)| format!("if({test})\n{then}\nelse()\n{otherwise}\nendif()")),
            1 => (arguments(), test(), one_of(&["break", "continue"]), block())
                .prop_map(|(items, test, exit, body)| format!("foreach(i {items})\nlist(APPEND z ${{i}})\nif({test})\n{exit}()\nendif()\n{body}\nendforeach()")),
        ]
    });
    prop::collection::vec(statement, 2..7).prop_map(|lines| lines.join("\n"))
}

/// The list under one setting. `None` if it is marked as not known there.
fn narrowed(model: &Model, items: &[Item], setting: &Setting) -> Option<String> {
    let store = &model.store;
    let is_unknown = |atom| {
        store.input(atom).is_some_and(|input| matches!(input.about.subject, Subject::Unknown(_)))
    };
    if items.iter().any(|item| {
        !store.logic.is_exact(item.when)
            || store.logic.support(item.when).into_iter().any(is_unknown)
    }) {
        return None;
    }
    let spell = |text: Text| -> Option<String> {
        let part = |character: char| match store.hole(character) {
            Some(Hole::Pieces(value)) => narrowed(model, value.items(), setting),
            Some(_) => None,
            None => Some(character.into()),
        };
        store.str(text).chars().map(part).collect()
    };
    let there = items.iter().filter(|item| store.logic.holds(item.when, setting));
    Some(there.map(|item| spell(item.text)).collect::<Option<Vec<_>>>()?.join(";"))
}

fn results(model: &Model, setting: &Setting) -> Vec<Option<String>> {
    let names = VARIABLES.into_iter().chain(["LINK_LIBRARIES", "INTERFACE_LINK_LIBRARIES"]);
    names
        .map(|name| narrowed(model, model.project.targets[0].property(&model.store, name), setting))
        .collect()
}

#[test]
fn all_settings_narrowed_to_one_equal_that_run() {
    let (mut runner, mut compared, mut total) = (TestRunner::deterministic(), 0, 0);
    for _ in 0..PROJECTS {
        let body = statements().new_tree(&mut runner).unwrap().current();
        let report = VARIABLES
            .map(|name| format!("set_property(TARGET lib PROPERTY {name} \"${{{name}}}\")"))
            .join("\n");
        let project = format!("{PRELUDE}{body}\n{report}");
        let all = crate::model(&project);
        for bits in 0..1 << OPTIONS.len() {
            let values =
                OPTIONS.iter().enumerate().map(|(index, name)| (*name, bits >> index & 1 == 1));
            let atom = |name: &str| {
                let input = Input {
                    about: Subject::Cache(all.store.text(name)).into(),
                    test: Test::True { default: name == "B" },
                };
                all.store.logic.support(all.store.test(input.about, input.test))[0]
            };
            let setting = Setting {
                changes: values.clone().map(|(name, on)| (atom(name), on)).collect(),
                cost: 0,
            };
            let defines: Vec<_> = values
                .map(|(name, on)| (name.to_owned(), if on { "ON" } else { "OFF" }.to_owned()))
                .collect();
            let fixed = crate::with_defines(&project, &defines);
            for (open, fixed) in
                results(&all, &setting).into_iter().zip(results(&fixed, &Setting::default()))
            {
                total += 1;
                compared += usize::from(open.is_some());
                assert!(
                    open.is_none() || open == fixed,
                    "{open:?} is not {fixed:?} with {defines:?} in\n{body}"
                );
            }
        }
    }
    assert!(compared * 100 >= total * 97, "only {compared} of {total} values were known");
}
