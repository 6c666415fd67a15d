//! `cmakelint generate`, held to real CMake.

use cmakelint_verify::Shipment;

use crate::cases::{assert_all, retyped};
use crate::scratch::Scratch;

pub const BARE: &str = "cmake_minimum_required(VERSION 3.21)
project(Wren VERSION 1.0 LANGUAGES C)
add_library(wren wren.c)
target_include_directories(wren PUBLIC include)
#--- wren.c
int wren(void) { return 0; }
#--- include/wren.h
int wren(void);
";
const CONFIG: &str = "cmake/WrenConfig.cmake.in";

#[test]
fn bare_projects_become_packages_that_work_and_lint_clean() {
    assert_all("generate", "bare", |case| {
        let (project, _) = case.project(&["bare"], retyped);
        for arguments in [&["generate"][..], &["generate", "--check"], &["check"]] {
            let outcome = project.run(arguments);
            if outcome.status != 0 {
                return Some(format!("{arguments:?}: {}{}", outcome.stdout, outcome.stderr));
            }
        }
        case.ship(&project).err().map(|error| error.to_string())
    });
}

#[test]
fn check_and_diff_show_drift_and_write_nothing() {
    let project = Scratch::new(BARE);
    project.run(&["generate", "--check"]).assert_says(1, "would write cmake/wren.pc.in");
    assert!(!project.path("cmake").exists());
    project.run(&["generate"]).assert_says(0, "gives Wren::wren");

    let linked =
        "find_package(ZLIB REQUIRED)\ntarget_link_libraries(wren PUBLIC ZLIB::ZLIB)\ninclude(";
    project.write("CMakeLists.txt", project.read("CMakeLists.txt").replace("include(", linked));
    let drift = project.run(&["generate", "--diff"]);
    assert!(drift.status == 1 && drift.stdout.contains("+find_dependency(ZLIB)"), "{drift:#?}");
    assert!(!project.read(CONFIG).contains("ZLIB"));
    project.run(&["generate"]).assert_says(0, "wrote cmake/wren.pc.in");
    assert!(project.read("cmake/wren.pc.in").contains("Requires: zlib"));
    assert_eq!(project.read("CMakeLists.txt").matches("include(").count(), 1);
}

#[test]
fn only_force_replaces_the_users_files() {
    let project = Scratch::new(BARE);
    project.write(CONFIG, "# Mine.\n");
    project.run(&["generate"]).assert_says(2, "was not written by cmakelint");
    assert!(!project.read("CMakeLists.txt").contains("include("));
    project.run(&["generate", "--force"]).assert_says(0, "wrote");

    let edited = project.read(CONFIG) + "# Mine.\n";
    project.write(CONFIG, &edited);
    project.run(&["generate"]).assert_says(2, "has been edited");
    assert_eq!(project.read(CONFIG), edited);
}

#[test]
fn a_deleted_listfile_comes_back_without_a_second_include() {
    let project = Scratch::new(BARE);
    project.run(&["generate"]);
    let before = ["CMakeLists.txt", "cmake/InstallPackage.cmake"].map(|name| project.read(name));
    std::fs::remove_file(project.path("cmake/InstallPackage.cmake")).unwrap();
    project.run(&["generate"]).assert_says(0, "wrote");
    assert_eq!(
        ["CMakeLists.txt", "cmake/InstallPackage.cmake"].map(|name| project.read(name)),
        before
    );
}

#[test]
fn what_nothing_decides_is_a_question() {
    let two_candidates =
        "find_package(A)\nfind_package(B)\ntarget_link_libraries(wren PUBLIC x::y)\n";
    for (listfile, question) in [
        (BARE.replace("VERSION 1.0 ", ""), "what is the package's version?"),
        (BARE.replace("add_library", "add_executable"), "which targets"),
        (BARE.replacen("#---", &format!("{two_candidates}#---"), 1), "x::y: A or B?"),
        (
            BARE.replace("add_library", "include(cmake/InstallPackage.cmake)\nadd_library"),
            "to the end",
        ),
        (
            format!("{BARE}#--- cmakelint.toml\n[package]\nname = '../a'"),
            "cannot be the package's name",
        ),
        (format!("{BARE}#--- cmakelint.toml\n[package]\ntargets = ['wern']"), "does not build"),
    ] {
        let project = Scratch::new(&listfile);
        project.write("cmake/InstallPackage.cmake", "");
        project.run(&["generate", "--force"]).assert_says(2, question);
    }
}

#[test]
fn cps_is_written_only_where_it_can_have_the_configs_names() {
    for (dependency, is_written) in [
        ("find_package(ZLIB)\ntarget_link_libraries(wren PUBLIC ZLIB::ZLIB)", true),
        ("add_library(made INTERFACE IMPORTED)\ntarget_link_libraries(wren PUBLIC made)", false),
        ("add_library(birds::wren ALIAS wren)", false),
    ] {
        let project = Scratch::new(&BARE.replacen("#---", &format!("{dependency}\n#---"), 1));
        project.run(&["generate", "--cps"]).assert_says(0, "wrote");
        assert_eq!(project.read("cmake/InstallPackage.cmake").contains("PACKAGE_INFO"), is_written);
    }
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_project_is_neither_written_nor_shown() {
    let project = Scratch::new(BARE);
    project.write("../outside/wren.pc.in", "secret\n");
    std::os::unix::fs::symlink("../outside", project.path("cmake")).unwrap();
    for flag in ["--diff", "--force"] {
        let outcome = project.run(&["generate", flag]);
        outcome.assert_says(2, "symbolic link");
        assert!(!outcome.stdout.contains("secret"));
    }
}

/// Installs a library with no package of its own, and `cmake/` as its config.
const FOREIGN: &str = "cmake_minimum_required(VERSION 3.21)
project(Make C)
add_library(gannet STATIC gannet.c)
install(TARGETS gannet DESTINATION lib)
install(FILES gannet.h DESTINATION include/gannet)
install(DIRECTORY ../cmake/ DESTINATION lib/cmake/gannet)
";

fn assert_serves(tree: &Scratch, search: &str) {
    tree.write("make/CMakeLists.txt", FOREIGN);
    tree.write("make/gannet.h", "#include <math.h>\ndouble gannet(double);\n");
    tree.write(
        "make/gannet.c",
        "#include \"gannet.h\"\ndouble gannet(double x) { return sin(x); }\n",
    );
    tree.write("user/main.c", "#include <gannet.h>\nint main(void) { return gannet(ANGLE); }\n");
    tree.write(
        "user/CMakeLists.txt",
        format!(
            "cmake_minimum_required(VERSION 3.21)\nproject(User C)\nadd_executable(consumer main.c)\n\
             {search}\ntarget_link_libraries(consumer PRIVATE gannet::gannet)\n"
        ),
    );
    let shipment =
        Shipment { source: tree.path(""), subdirectory: "make".into(), ..Shipment::default() };
    shipment.ship().unwrap().serve(&tree.path("user"), &[]).unwrap();
}

const BY_VERSION: &str = "foreach(version 1.0 2.4 3 2.0...<2.3)
  find_package(gannet ${version} QUIET)
  if(gannet_FOUND)
    message(FATAL_ERROR \"accepted as ${version}\")
  endif()
endforeach()
find_package(gannet 2.1 REQUIRED)
find_package(gannet 2.3 EXACT REQUIRED)
find_package(gannet 1...2.3 REQUIRED)";

#[test]
fn a_config_from_a_pc_file_serves_a_consumer() {
    let pc = "prefix=/opt/gannet\nVersion: 2.3\nCflags: -I${prefix}/include/gannet -DANGLE=0\n\
              Libs: -L${prefix}/lib -lgannet\nLibs.private: -lm\n";
    let tree = Scratch::new(&format!("#--- gannet.pc\n{pc}"));
    tree.run(&["generate", "gannet.pc"]).assert_says(0, "<prefix>/lib/cmake/gannet");
    assert_serves(&tree, BY_VERSION);
}

#[test]
fn a_config_from_a_description_serves_a_consumer() {
    let description = "[package]\nname = 'gannet'\nversion = '2.3'\n[package.library]\n\
        names = ['gannet']\ninclude-directories = ['include/gannet']\ndefinitions = ['ANGLE=0']\n\
        links = ['m']\ndependencies = { Threads = ['Threads::Threads'] }\n";
    let tree = Scratch::new(&format!("#--- cmakelint.toml\n{description}"));
    tree.run(&["generate"]).assert_says(0, "gives gannet::gannet");
    assert_serves(&tree, BY_VERSION);
}

#[test]
fn a_find_module_serves_a_consumer() {
    let tree = Scratch::new("");
    let arguments = ["generate", "--find-module=gannet", "--header=gannet.h", "--library=gannet"];
    tree.run(&arguments).assert_says(0, "wrote cmake/Findgannet.cmake");
    let search = "set(CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/../cmake)\n\
        find_package(gannet REQUIRED)\nfind_package(gannet REQUIRED)\n\
        target_compile_definitions(consumer PRIVATE ANGLE=0)\n\
        set_property(TARGET gannet::gannet PROPERTY INTERFACE_LINK_LIBRARIES m)";
    assert_serves(&tree, search);
}

#[test]
fn helpers_that_all_link_each_other_are_each_made_once() {
    let helpers = "foreach(i RANGE 40)\nadd_library(h${i} INTERFACE IMPORTED)\noption(O${i} \"\" ON)\n\
        foreach(j RANGE 40)\nif(O${i})\ntarget_link_libraries(h${i} INTERFACE h${j})\nendif()\n\
        endforeach()\nendforeach()\ntarget_link_libraries(wren PUBLIC h0)\n#---";
    let project = Scratch::new(&BARE.replacen("#---", helpers, 1));
    project.run(&["generate"]).assert_says(0, "wrote");
    assert_eq!(project.read(CONFIG).matches("add_library(").count(), 41);
}

#[test]
fn a_setting_that_builds_no_library_or_installs_no_header_still_works() {
    let optional = "option(WREN \"\" ON)\noption(TOOLS \"\" OFF)\nif(TOOLS)\nadd_library(wren_tools tools/a.c)\n\
        target_include_directories(wren_tools PUBLIC tools)\nendif()\nif(WREN)\nadd_library(wren ";
    let listfile = BARE.replace("add_library(wren ", optional).replacen("#---", "endif()\n#---", 1);
    let project = Scratch::new(&format!("{listfile}#--- tools/a.c\nint a;\n"));
    project.run(&["generate"]).assert_says(0, "wrote");
    assert_eq!(project.found(&[]), [""; 0]);
    assert!(project.run(&["verify", "-DWREN=OFF", "-DTOOLS=ON"]).stdout.starts_with("works"));
    let nothing = project.run(&["verify", "-DWREN=OFF"]);
    assert!(nothing.stderr.contains("producer-install"), "{nothing:#?}");
}
