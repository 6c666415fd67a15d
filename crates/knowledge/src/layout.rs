//! What a file's name says about it, and where in a prefix `find_package` looks.

const HEADER_EXTENSIONS: &str = "h hh hpp hxx h++ H cuh";
/// Parts of headers, such as the bodies of templates, which are not included on their own.
const FRAGMENT_EXTENSIONS: &str = "inl inc ipp tpp tcc txx icc def";
const SOURCE_EXTENSIONS: &str = "c cc cpp cxx c++ C cu hip m mm f f90 F F90 S s asm";

/// Where configs are looked for below a prefix. `*` is a name that starts with the package's.
const CONFIG_LAYOUTS: [&str; 13] = [
    "",
    "cmake",
    "*",
    "*/cmake",
    "*/cmake/*",
    "lib/cmake/*",
    "lib/*",
    "lib/*/cmake",
    "*/lib/cmake/*",
    "*/lib/*",
    "*/lib/*/cmake",
    "*/Resources",
    "*/Resources/cmake",
];

/// Whether a consumer may include the file.
pub fn is_header(path: &str) -> bool {
    has_extension(path, HEADER_EXTENSIONS)
}

/// Whether the file is a header, or a part of one.
pub fn is_included(path: &str) -> bool {
    is_header(path) || has_extension(path, FRAGMENT_EXTENSIONS)
}

pub fn is_compiled(path: &str) -> bool {
    has_extension(path, SOURCE_EXTENSIONS)
}

fn has_extension(path: &str, extensions: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, found)| extensions.split(' ').any(|it| it == found))
}

/// The package that a file of this name is the config of.
pub fn config_package(file_name: &str) -> Option<&str> {
    file_name.strip_suffix("Config.cmake").or_else(|| file_name.strip_suffix("-config.cmake"))
}

/// Whether `find_package` looks in this directory, which is relative to a prefix.
pub fn is_searched_directory(directory: &str, package: &str) -> bool {
    let names: Vec<_> = directory.split('/').filter(|name| !name.is_empty()).collect();
    let fits = |layout: &&str| fits(&Vec::from_iter(layout.split_terminator('/')), &names, package);
    CONFIG_LAYOUTS.iter().any(fits)
}

/// The directories below `prefix` that `find_package` looks in, in order. `children` gives the
/// subdirectories of a directory whose names pass a test.
pub fn searched_directories(
    prefix: &str,
    package: &str,
    children: &impl Fn(&str, &dyn Fn(&str) -> bool) -> Vec<String>,
) -> Vec<String> {
    CONFIG_LAYOUTS.iter().flat_map(|layout| expand(prefix, layout, package, children)).collect()
}

/// The directories below `prefix` that hold libraries and pkg-config files.
pub fn library_directories(
    prefix: &str,
    children: &impl Fn(&str, &dyn Fn(&str) -> bool) -> Vec<String>,
) -> Vec<String> {
    expand(prefix, "lib", "", children)
}

fn expand(
    directory: &str,
    layout: &str,
    package: &str,
    children: &impl Fn(&str, &dyn Fn(&str) -> bool) -> Vec<String>,
) -> Vec<String> {
    if layout.is_empty() {
        return vec![directory.into()];
    }
    let (element, rest) = layout.split_once('/').unwrap_or((layout, ""));
    let fitting =
        children(directory, &|name| element_fits(element, rest.is_empty(), name, package));
    let lib = fitting.iter().find(|it| element == "lib" && it.ends_with("/lib"));
    let multiarch = lib.map_or_else(Vec::new, |lib| children(lib, &is_architecture));
    multiarch.iter().chain(&fitting).flat_map(|it| expand(it, rest, package, children)).collect()
}

fn fits(layout: &[&str], names: &[&str], package: &str) -> bool {
    match (layout, names) {
        ([], []) => true,
        (["lib", rest @ ..], ["lib", architecture, below @ ..])
            if is_architecture(architecture) && fits(rest, below, package) =>
        {
            true
        }
        ([element, rest @ ..], [name, below @ ..]) => {
            element_fits(element, rest.is_empty(), name, package) && fits(rest, below, package)
        }
        _ => false,
    }
}

/// Such as `x86_64-linux-gnu`.
fn is_architecture(name: &str) -> bool {
    !name.starts_with("lib") && name.bytes().filter(|&it| it == b'-').count() >= 2
}

fn element_fits(element: &str, is_last: bool, name: &str, package: &str) -> bool {
    match element {
        "*" => name.get(..package.len()).is_some_and(|start| start.eq_ignore_ascii_case(package)),
        "lib" => matches!(name, "lib" | "lib64" | "lib32" | "libx32" | "share"),
        _ => name == element || is_last && name.eq_ignore_ascii_case(element),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_config_is_found_under_its_packages_name() {
        for directory in [
            "",
            "lib64/cmake/wren-1.2",
            "lib/x86_64-linux-gnu/Wren",
            "Wren/CMake",
            "Wren.framework/Resources/CMake",
        ] {
            assert!(is_searched_directory(directory, "Wren"), "{directory}");
        }
        for directory in ["lib/cmake", "lib/cmake/other", "share/CMake/Wren", "include/Wren"] {
            assert!(!is_searched_directory(directory, "Wren"), "{directory}");
        }
    }

    #[test]
    fn a_fragment_is_included_but_no_header() {
        assert!(is_header("a/b.hpp") && is_included("b.inl") && !is_header("b.inl"));
        assert!(is_compiled("a.h/b.c") && !is_included("a.h/b"));
    }
}
