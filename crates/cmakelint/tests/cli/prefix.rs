//! Installed packages.

use crate::samples::NONE;
use crate::scratch::Scratch;

/// A package under `root` whose config needs the package `Base`.
fn install(tree: &Scratch, root: &str) {
    let config = "include(CMakeFindDependencyMacro)\nfind_dependency(CmakelintBase)\n";
    tree.write(format!("{root}/lib/cmake/Demo/DemoConfig.cmake"), config);
    tree.write(
        format!("{root}/lib/cmake/Demo/DemoConfigVersion.cmake"),
        "set(PACKAGE_VERSION 1)\n",
    );
    tree.write("../base/share/CmakelintBase/CmakelintBaseConfig.cmake", "");
}

#[test]
fn a_prefix_its_directories_and_its_files_name_the_same_package() {
    let tree = Scratch::new("#--- .gitignore\n*\n");
    install(&tree, "prefix");
    let whole = tree.found(&["prefix"]);
    assert!(
        matches!(&whole[..], [only] if only.starts_with("prefix/lib/cmake/Demo/DemoConfig.cmake:2 ")),
        "{whole:?}"
    );
    for part in ["", "/DemoConfig.cmake", "/DemoConfigVersion.cmake"] {
        assert_eq!(tree.found(&[&format!("prefix/lib/cmake/Demo{part}")]), whole);
    }
    assert_eq!(tree.found(&["prefix", "--prefix-path", "../base"]), NONE);
    tree.run(&["prefix", "--prefix-path", "absent"]).assert_says(2, "absent");
}

#[test]
fn a_staged_prefix_goes_by_either_name() {
    let tree = Scratch::new("");
    install(&tree, "stage/opt/demo");
    let staged = tree.found(&["--destdir", "stage", "stage/opt/demo"]);
    assert_eq!(staged.len(), 1);
    assert_eq!(tree.found(&["--destdir", "stage", "/opt/demo"]), staged);
    assert_eq!(tree.found(&["--destdir", "stage"]), staged);
}
