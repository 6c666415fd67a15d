//! The variables, properties, generator expressions and policies that CMake documents.

use crate::Version;
use crate::tables::find;
use crate::tables::generator_expressions::GENERATOR_EXPRESSIONS;
use crate::tables::properties::PROPERTIES;
use crate::tables::variables::{VARIABLE_PATTERNS, VARIABLES};

#[derive(Debug)]
pub struct Property {
    /// May hold placeholders, as `IMPORTED_LOCATION_<CONFIG>` does.
    pub name: &'static str,
    pub scope: PropertyScope,
    pub since: Version,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PropertyScope {
    Cache,
    Directory,
    FileSet,
    Global,
    Install,
    Rule,
    Source,
    Target,
    Test,
}

const LANGUAGES: &[&str] = &[
    "ASM",
    "ASM-ATT",
    "ASM_MARMASM",
    "ASM_MASM",
    "ASM_NASM",
    "ASM_POASM",
    "C",
    "CSharp",
    "CUDA",
    "CXX",
    "Fortran",
    "HIP",
    "ISPC",
    "Java",
    "OBJC",
    "OBJCXX",
    "RC",
    "Rust",
    "SYCL",
    "Swift",
];

/// The last policy that each release brought.
#[rustfmt::skip]
const LAST_POLICIES: &[(u16, Version)] = &[
    (50, (0, 0)), (54, (3, 1)), (56, (3, 2)), (63, (3, 3)), (65, (3, 4)),
    (66, (3, 7)), (67, (3, 8)), (69, (3, 9)), (71, (3, 10)), (72, (3, 11)),
    (75, (3, 12)), (81, (3, 13)), (88, (3, 14)), (94, (3, 15)), (97, (3, 16)),
    (102, (3, 17)), (108, (3, 18)), (114, (3, 19)), (120, (3, 20)), (126, (3, 21)),
    (128, (3, 22)), (129, (3, 23)), (139, (3, 24)), (142, (3, 25)), (143, (3, 26)),
    (151, (3, 27)), (155, (3, 28)), (161, (3, 29)), (170, (3, 30)), (180, (3, 31)),
    (185, (4, 0)), (197, (4, 1)), (204, (4, 2)), (210, (4, 3)), (219, (4, 4)),
    (226, (4, 5)),
];

/// Whether CMake or its manual gives `name` a meaning. Names that start with a project's or a
/// package's own, such as `<PackageName>_ROOT`, do not count.
pub fn is_documented_variable(name: &str) -> bool {
    const PREFIX: &str = "CMAKE_";
    // One letter from each end rules out most patterns.
    let agree = |ours: Option<&u8>, theirs: Option<&u8>| {
        ours == theirs || matches!(ours, Some(b'<' | b'>'))
    };
    let may_fit = |pattern: &str| {
        !pattern.starts_with('<')
            && agree(pattern.as_bytes().last(), name.as_bytes().last())
            && agree(pattern.as_bytes().get(PREFIX.len()), name.as_bytes().get(PREFIX.len()))
    };
    VARIABLES.binary_search(&name).is_ok()
        || name.starts_with(PREFIX)
            && VARIABLE_PATTERNS.iter().any(|pattern| may_fit(pattern) && fits(pattern, name))
}

fn fits(pattern: &str, name: &str) -> bool {
    let Some((literal, rest)) = pattern.split_once('<') else { return pattern == name };
    let (Some(name), Some((placeholder, rest))) =
        (name.strip_prefix(literal), rest.split_once('>'))
    else {
        return false;
    };
    let fills = |text: &str| match placeholder {
        "LANG" => LANGUAGES.contains(&text),
        "CONFIG" => text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()),
        "n" | "NNNN" => text.bytes().all(|byte| byte.is_ascii_digit()),
        _ => true,
    };
    if !rest.contains('<') {
        return name.strip_suffix(rest).is_some_and(|head| !head.is_empty() && fills(head));
    }
    (1..=name.len()).filter_map(|length| name.split_at_checked(length)).any(|(head, tail)| {
        tail.bytes().next() == rest.bytes().next() && fills(head) && fits(rest, tail)
    })
}

/// The documented variables, some with placeholders such as `<LANG>`.
pub fn variables() -> impl Iterator<Item = &'static str> {
    VARIABLES.iter().chain(VARIABLE_PATTERNS).copied()
}

pub fn properties() -> impl Iterator<Item = &'static Property> {
    PROPERTIES.iter()
}

/// The release that brought `$<name:...>`. The forms `$<0:...>` and `$<1:...>` are not listed.
pub fn generator_expression(name: &str) -> Option<Version> {
    find(GENERATOR_EXPRESSIONS, name, |row| row.0).map(|row| row.1)
}

pub fn generator_expressions() -> impl Iterator<Item = (&'static str, Version)> {
    GENERATOR_EXPRESSIONS.iter().copied()
}

/// The release that brought policy `CMP<number>`.
pub fn policy_version(number: u16) -> Option<Version> {
    LAST_POLICIES.get(LAST_POLICIES.partition_point(|row| row.0 < number)).map(|row| row.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_take_only_what_they_stand_for() {
        for name in ["BUILD_SHARED_LIBS", "CMAKE_HIP_FLAGS_COVERAGE", "CMAKE_MATCH_3"] {
            assert!(is_documented_variable(name), "{name}");
        }
        for name in ["CMAKE_CPP_FLAGS", "CMAKE_MATCH_X", "Foo_VERSION"] {
            assert!(!is_documented_variable(name), "{name}");
        }
    }

    #[test]
    fn policies_and_expressions_have_versions() {
        assert_eq!(policy_version(54), Some((3, 1)));
        assert_eq!(policy_version(77), Some((3, 13)));
        assert_eq!(policy_version(9000), None);
        assert_eq!(generator_expression("IF"), Some((3, 8)));
        assert_eq!(generator_expression("BUILD_INTERFAC"), None);
    }
}
