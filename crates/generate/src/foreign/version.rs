//! A version file that needs no CMake run to be made.

use cmakelint_edit::snippets::{Script, argument};

use crate::Compatibility;

pub(super) fn file(version: &str, compatibility: Compatibility) -> Script {
    let number = |part: &str| {
        let digits = part.split(|c: char| !c.is_ascii_digit()).next();
        digits.and_then(|digits| digits.parse::<u64>().ok()).unwrap_or(0)
    };
    let mut parts = version.split('.').map(number);
    let (major, minor) = (parts.next().unwrap_or(0), parts.next().unwrap_or(0));
    let oldest = match compatibility {
        Compatibility::AnyNewer => "0".into(),
        Compatibility::SameMajor => major.to_string(),
        Compatibility::SameMinor => format!("{major}.{minor}"),
        Compatibility::Exact => "PACKAGE_VERSION".into(),
    };
    let mut script = Script::default();
    script.line(format!(
        r#"set(PACKAGE_VERSION {})

if(PACKAGE_FIND_VERSION VERSION_GREATER PACKAGE_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE FALSE)
elseif(PACKAGE_FIND_VERSION_RANGE)
  if(PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION_MAX
      OR (PACKAGE_FIND_VERSION_RANGE_MAX MATCHES "^INCLUDE$"
        AND PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION_MAX))
    set(PACKAGE_VERSION_COMPATIBLE TRUE)
  endif()
elseif(NOT PACKAGE_FIND_VERSION VERSION_LESS {oldest})
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
  if(PACKAGE_FIND_VERSION VERSION_EQUAL PACKAGE_VERSION)
    set(PACKAGE_VERSION_EXACT TRUE)
  endif()
endif()"#,
        argument(version)
    ));
    script
}
