//! `--fix` and `--diff`.

use std::fs;
use std::process::Command;

use crate::samples::{DEFINITION, HEAD, PACKAGE, UNKNOWN_COMMAND};
use crate::scratch::Scratch;

#[test]
fn fixes_once_and_reports_what_is_left() {
    let tree = Scratch::new(PACKAGE);
    assert_eq!(tree.found(&["--fix"]), [UNKNOWN_COMMAND]);
    let fixed = tree.read("cmake/DemoConfig.cmake.in");
    assert!(fixed.contains("find_dependency(Threads)"), "{fixed}");
    assert!(!tree.run(&["--fix"]).stderr.contains("Fixed"));
    assert_eq!(tree.read("cmake/DemoConfig.cmake.in"), fixed);
}

#[test]
fn the_patch_does_what_the_fix_does() {
    let (patched, fixed) = (Scratch::new(PACKAGE), Scratch::new(PACKAGE));
    let outcome = patched.run(&["--diff", "--unsafe-fixes"]);
    assert_eq!(outcome.status, 1);
    let template = |tree: &Scratch| tree.read("cmake/DemoConfig.cmake.in");
    assert_eq!(template(&patched), template(&fixed));
    patched.write("../fix.patch", outcome.stdout);
    let status =
        Command::new("git").args(["apply", "../fix.patch"]).current_dir(patched.path("")).status();
    assert!(status.unwrap().success());
    fixed.run(&["--fix", "--unsafe-fixes"]);
    assert_eq!(template(&patched), template(&fixed));
}

#[test]
fn any_number_of_fixes_takes_a_few_analyses() {
    let each = |text: &str| (0..40).map(|n| text.replace('#', &n.to_string())).collect::<String>();
    let links = each("find_package(P# REQUIRED)\ntarget_link_libraries(demo PUBLIC P#::p)\n");
    for code in [
        each("target_compile_options(demo PRIVATE -DA#)\n"),
        format!("target_compile_options(demo PRIVATE{})", each(" -DA#")),
        format!("target_compile_options(demo PRIVATE\n{})", each("  -DA#\n")),
        each("if(ENV{A#})\nendif()\n"),
        links,
    ] {
        let tree =
            Scratch::new(&PACKAGE.replace("#--- src/demo.c", &format!("{code}\n#--- src/demo.c")));
        let log = tree.run(&["--fix", "--unsafe-fixes", "-v"]).stderr;
        assert!((2..=4).contains(&log.matches("evaluated").count()), "{code}{log}");
        assert_eq!(tree.found(&[]), [UNKNOWN_COMMAND], "{code}{log}");
        assert_eq!(tree.read("cmake/DemoConfig.cmake.in").matches("Macro)").count(), 1);
        assert!(!tree.read("src/CMakeLists.txt").contains("PRIVATE)"));
    }
}

#[test]
fn what_several_fixes_need_is_added_once() {
    let searches =
        "@PACKAGE_INIT@\nfind_package(ZLIB REQUIRED)\n\nfind_package(BZip2 REQUIRED)\n\n";
    let tree = Scratch::new(&PACKAGE.replace("@PACKAGE_INIT@\n", searches));
    tree.run(&["--fix"]);
    let config = tree.read("cmake/DemoConfig.cmake.in");
    assert_eq!(config.matches("find_dependency(").count(), 3, "{config}");
    assert_eq!(config.matches("include(CMakeFindDependencyMacro)").count(), 1, "{config}");
}

#[test]
fn keeps_mark_line_ends_and_encoding() {
    let tree = Scratch::new(DEFINITION);
    let saved = |text: String| {
        [b"\xef\xbb\xbf# caf\xe9\r\n", text.replace('\n', "\r\n").as_bytes()].concat()
    };
    let text = tree.read("CMakeLists.txt");
    tree.write("CMakeLists.txt", saved(text.clone()));
    tree.run(&["--fix"]).assert_says(0, "Fixed 1 finding");
    let clean = Scratch::new(DEFINITION);
    clean.run(&["--fix"]);
    assert_ne!(clean.read("CMakeLists.txt"), text);
    assert_eq!(fs::read(tree.path("CMakeLists.txt")).unwrap(), saved(clean.read("CMakeLists.txt")));
}

#[test]
fn a_file_that_cannot_be_written_stops_only_its_own_fixes() {
    let tree = Scratch::new(PACKAGE);
    tree.write("cmake/Extra.cmake", "add_compile_options(-DEXTRA)\n");
    let template = tree.path("cmake/DemoConfig.cmake.in");
    let mut permissions = fs::metadata(&template).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&template, permissions).unwrap();
    tree.run(&["--fix", "--unsafe-fixes"]).assert_says(2, "DemoConfig.cmake.in is read-only");
    assert!(!tree.read("cmake/DemoConfig.cmake.in").contains("Threads"));
    assert!(tree.read("cmake/Extra.cmake").contains("add_compile_definitions"));
}

#[test]
fn a_fix_that_needs_another_in_a_file_that_is_off_limits_is_left_out() {
    let helper = "add_library(helper INTERFACE IMPORTED)
        target_link_libraries(helper INTERFACE Threads::Threads)
        target_link_libraries(demo PUBLIC helper)";
    let project = PACKAGE.replace("target_link_libraries(demo PUBLIC Threads::Threads)", helper);
    for is_read_only in [true, false] {
        let tree = Scratch::new(&project);
        let (template, before) =
            (tree.path("cmake/DemoConfig.cmake.in"), tree.read("src/CMakeLists.txt"));
        if is_read_only {
            let mut permissions = fs::metadata(&template).unwrap().permissions();
            permissions.set_readonly(true);
            fs::set_permissions(&template, permissions).unwrap();
        } else {
            tree.write("cmakelint.toml", "exclude = ['*.in']");
        }
        tree.run(&["--fix"]).assert_says(1 + i32::from(is_read_only), "was left out");
        assert_eq!(tree.read("src/CMakeLists.txt"), before);
        assert!(!tree.read("cmake/DemoConfig.cmake.in").contains("Threads"));
    }
}

#[test]
fn style_fixes_reach_every_listfile_and_converge() {
    let tree = Scratch::new(&format!(
        "{HEAD}\tSET (a\t b )  \n#--- unreached.cmake\nIf( A )\nENDIF( A )\n"
    ));
    tree.run(&["--extend-select", "style", "--fix"]).assert_says(0, "in 2 files");
    assert_eq!(tree.read("CMakeLists.txt"), format!("{HEAD}  set(a  b)\n"));
    assert_eq!(tree.read("unreached.cmake"), "IF( A )\nENDIF()\n");
}

#[test]
fn vendored_code_is_patched_on_request() {
    let tree = Scratch::new(&format!(
        "{HEAD}include(extern/kit/kit.cmake)
        #--- extern/kit/kit.cmake
        add_library(kit INTERFACE)
        target_compile_options(kit INTERFACE --rocm-path=$ENV{{ROCM_PATH}})"
    ));
    assert!(tree.run(&[]).stdout.contains("`--diff --vendored` prints a patch"));
    assert_eq!(tree.run(&["--diff"]).stdout, "");
    assert!(tree.run(&["--diff", "--vendored"]).stdout.contains("if(DEFINED ENV{ROCM_PATH})"));
}

#[test]
fn twins_on_two_branches_are_both_fixed() {
    let flag = "add_compile_options(-DPLAIN)";
    let tree = Scratch::new(&format!(
        "{HEAD}if(MSVC)\n{flag}\nelseif(APPLE)\n{flag}\nendif()\nadd_library(a a.c)\n"
    ));
    assert_eq!(tree.found(&["--fix", "--unsafe-fixes"]), [""; 0]);
}
