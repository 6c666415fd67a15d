//! Checks that follow from a file's name: its case, and what a Find module must hold.

use cmakelint_syntax::Span;

use super::{Category, File};

const STANDARD_MODULE: &[u8] = b"FindPackageHandleStandardArgs";
const STANDARD_COMMAND: &[u8] = b"find_package_handle_standard_args";

pub fn check(name: &str, file: &mut File) {
    if let Some(package) = name.strip_prefix("Find").and_then(|rest| rest.strip_suffix(".cmake")) {
        find_module(package, file);
    } else if name != "CMakeLists.txt" && name.eq_ignore_ascii_case("CMakeLists.txt") {
        file.report(Category::FileName, Span::default(), "File should be called CMakeLists.txt");
    }
}

fn find_module(package: &str, file: &mut File) {
    let upper = package.to_uppercase();
    if package != upper || package.to_lowercase() == upper {
        let message =
            format!("Find modules should use uppercase names; consider using Find{upper}.cmake");
        file.report(Category::FileName, Span::default(), message);
    }
    let (mut included, mut called) = (false, false);
    for command in &file.tree.commands {
        let name = file.bytes(command.name);
        let first = file.tree.arguments(command).first().map(|argument| argument.content);
        if name.eq_ignore_ascii_case(b"include") {
            included |= first.is_some_and(|module| file.bytes(module) == STANDARD_MODULE);
        } else if name.eq_ignore_ascii_case(STANDARD_COMMAND) {
            called = true;
            let passed = first.unwrap_or_default().text(file.source);
            if passed != package && passed != upper && !passed.contains('$') {
                let message =
                    format!("Weird variable passed to std args, should be {upper} not {passed}");
                file.report(Category::PackageArguments, command.name, message);
            }
        }
    }
    for (present, message) in [
        (included, "Package should include FindPackageHandleStandardArgs"),
        (called, "Package should use FIND_PACKAGE_HANDLE_STANDARD_ARGS"),
    ] {
        if !present {
            file.report(Category::PackageConsistency, Span::default(), message);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::style::testing::found_in;

    fn module(argument: &str) -> String {
        format!(
            "include(FindPackageHandleStandardArgs)\nfind_package_handle_standard_args({argument})\n"
        )
    }

    #[test]
    fn the_name_comes_first_and_consistency_last() {
        let expected = [
            "0 convention/filename",
            "1 whitespace/eol",
            "0 package/consistency",
            "0 package/consistency",
        ];
        assert_eq!(found_in("FindFoo.cmake", "a() \n"), expected);
        assert_eq!(found_in("cmakelists.txt", ""), ["0 convention/filename"]);
    }

    #[test]
    fn the_standard_arguments_name_the_package() {
        assert_eq!(found_in("FindA-B.cmake", &module("\"A-B\"")), [""; 0]);
        assert_eq!(found_in("FindA.cmake", &module("${name}")), [""; 0]);
        assert_eq!(found_in("FindAb.cmake", &module("Ab")), ["0 convention/filename"]);
        assert_eq!(found_in("FindA.cmake", &module("B")), ["2 package/stdargs"]);
    }
}
