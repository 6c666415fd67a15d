//! Past a limit the evaluator says so, and goes on with the rest.

use cmakelint_model::GapKind;

use crate::model;

#[track_caller]
fn assert_limited(project: &str, limit: &str) {
    let (top, others) = project.split_once("#---").unwrap_or((project, ""));
    let model = model(&format!("{top}\nadd_library(after INTERFACE)\n#---{others}\n"));
    let said: Vec<_> = model
        .gaps
        .iter()
        .filter(|gap| gap.kind == GapKind::Limit)
        .map(|gap| &gap.message)
        .collect();
    assert!(said.iter().any(|message| message.contains(limit)), "{said:?}");
    assert!(
        model.project.names.contains_key(&model.store.text("after")),
        "the rest was not evaluated"
    );
}

#[test]
fn loops() {
    assert_limited("while(TRUE)\nendwhile()", "rounds");
    assert_limited("foreach(i RANGE 2000000000)\nendforeach()", "rounds");
}

#[test]
fn recursion() {
    assert_limited(
        "function(a)\nb()\nb()\nendfunction()\nmacro(b)\na()\na()\nendmacro()\na()",
        "nest deeper",
    );
    assert_limited(
        "include(a.cmake)\n#--- a.cmake\ninclude(a.cmake)\ninclude(a.cmake)",
        "nest deeper",
    );
}

#[test]
fn a_directory_within_itself() {
    assert_limited("add_subdirectory(. a)\nadd_subdirectory(. b)", "within itself");
}

#[test]
fn values_that_double() {
    assert_limited("set(x a b)\nwhile(1)\nset(x \"${x};${x}\")\nendwhile()", "longer than");
    assert_limited(
        "set(x a)\nforeach(i RANGE 99)\nset(x \"${x}${x}\")\nendforeach()",
        "larger than",
    );
    assert_limited(
        "set(x a)\nforeach(i RANGE 30)\nlist(APPEND x ${x})\nendforeach()",
        "longer than",
    );
}

#[test]
fn a_text_that_grows_costs_what_is_added() {
    for append in ["string(APPEND x \"line ${i}${end}\")", "set(x \"${x}line ${i}${end}\")"] {
        for end in [".", ";"] {
            let model = model(&format!(
                "set(end \"{end}\")\nforeach(i RANGE 10000 59999)\n{append}\nendforeach()
                string(LENGTH \"${{x}}\" n)\nadd_library(t${{n}} INTERFACE)"
            ));
            assert!(model.gaps.is_empty(), "{append} {end}: {:?}", model.gaps);
            assert_eq!(model.store.str(model.project.targets[0].name), "t550000");
        }
    }
    assert_limited(
        "set(x a)\nforeach(i RANGE 99)\nstring(APPEND x ${x})\nendforeach()",
        "larger than",
    );
}

#[test]
fn so_does_one_that_grows_on_several_branches() {
    let model = model(
        "option(A \"\" ON)\nforeach(i RANGE 20000)\nif(A)\nstring(APPEND x \"int a${i};\\n\")\nelse()
        string(APPEND x \"int b${i};\\n\")\nendif()\nstring(APPEND x \"// both\\n\")\nendforeach()
        file(WRITE all.c \"${x}\")",
    );
    assert!(model.gaps.is_empty(), "{:?}", model.gaps);
}

#[test]
fn pieces_that_share_their_parts_are_expanded_again_only_once() {
    let model = model(
        "macro(again text)\nset(y \"${text}\")\nendmacro()\nset(x \"\\\\\\\\ \")\nforeach(i RANGE 40)
        option(O${i} \"\" ON)\nif(O${i})\nset(x \"(${x})\")\nelse()\nset(x \"<${x}>\")\nendif()\nendforeach()
        again(\"${x}\")",
    );
    assert!(model.gaps.is_empty(), "{:?}", model.gaps);
}

#[test]
fn work_that_is_no_command_counts_too() {
    let repeated = |code| format!("foreach(i RANGE 99999)\n{code}\nendforeach()");
    for project in [
        repeated("foreach(j RANGE 9)\nadd_library(t${i}-${j} INTERFACE)\nendforeach()"),
        "string(REPEAT \"a;\" 1000 s)\n".to_owned()
            + &repeated("foreach(j RANGE 999)\nstring(APPEND x${i} \"${s}\")\nendforeach()"),
        "string(REPEAT a 15000000 x)\n".to_owned() + &repeated("string(FIND \"${x}\" b${i} y)"),
    ] {
        let gaps = model(&project).gaps;
        assert!(gaps.iter().any(|gap| gap.message.contains("million steps")), "{gaps:?}");
    }
}

#[test]
fn many_options_in_one_name_cost_what_they_are_not_what_they_combine_to() {
    let model = model(
        "foreach(i RANGE 63)\noption(O${i} \"\" OFF)\nstring(APPEND name ${O${i}})\nendforeach()\nadd_library(${name} a.c)\nset(x ${${name}})",
    );
    assert!(model.gaps[0].message.contains("too many alternatives"));
    assert!(model.store.logic.node_count() < 10_000);
}

#[test]
fn a_packages_target_is_made_once_however_often_it_is_used() {
    let model = model(
        "find_package(Threads REQUIRED)\nforeach(i RANGE 99)\noption(O${i} \"\" OFF)\nif(O${i})
        get_target_property(kind Threads::Threads TYPE)\nendif()\nendforeach()",
    );
    assert_eq!(model.project.targets.len(), 1);
}

#[test]
fn nothing_outside_the_repository_is_read() {
    let model = model(
        "file(READ /etc/passwd a)\ninclude(../../etc/x.cmake)\nfile(GLOB_RECURSE all /*)\nadd_subdirectory(/usr usr)",
    );
    assert!(model.touched.iter().all(|path| path.starts_with("/project")), "{:?}", model.touched);
}
