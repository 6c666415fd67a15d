//! The files and directories that configuring makes.

use crate::{model, property};

/// Those of the paths in the build tree that exist after some code.
fn existing(code: &str, paths: &str) -> Vec<String> {
    let model = model(&format!(
        "project(Kit C)
        set(b ${{CMAKE_BINARY_DIR}})
        add_library(kit a.c)
        {code}
        foreach(path {paths})
          if(EXISTS ${{b}}/${{path}})
            target_compile_definitions(kit PRIVATE ${{path}})
          endif()
        endforeach()"
    ));
    property(&model, &model.project, "kit", "COMPILE_DEFINITIONS")
}

#[test]
fn a_written_file_makes_its_parents() {
    assert_eq!(existing("file(WRITE ${b}/x/y/z text)", "x x/y x/z"), ["x", "x/y"]);
}

#[test]
fn removing_undoes_writing() {
    let code = "file(WRITE ${b}/x/y/z text)\nfile(WRITE ${b}/x/w text)";
    let paths = "x x/w x/y x/y/z";
    assert_eq!(
        existing(&format!("{code}\nfile(REMOVE ${{b}}/x/w ${{b}}/x/y)"), paths),
        ["x", "x/y", "x/y/z"]
    );
    assert_eq!(existing(&format!("{code}\nfile(REMOVE_RECURSE ${{b}}/x/y)"), paths), ["x", "x/w"]);
}

#[test]
fn a_copy_outlives_its_original() {
    let code = "file(WRITE ${b}/old [[file(TOUCH ${b}/ran)]])
        file(RENAME ${b}/old ${b}/new)
        include(${b}/new)";
    assert_eq!(existing(code, "old new ran"), ["new", "ran"]);
}
