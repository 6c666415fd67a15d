//! The variables that CMake sets for the platform and the compiler, made on first use.

use cmakelint_model::{
    CMAKE_ROOT, COMPILER, Cond, INSTALL_PREFIX, Item, Origin, PLATFORM, Store, Subject, Test, Text,
    Value,
};

use super::lists;
use crate::machine::Machine;

/// The version of CMake that the evaluator stands for.
pub const VERSION: [&str; 3] = ["4", "5", "2"];

const PLATFORMS: [&str; 7] =
    ["Linux", "Windows", "Darwin", "FreeBSD", "Android", "iOS", "Emscripten"];
const COMPILERS: [&str; 9] =
    ["GNU", "Clang", "MSVC", "AppleClang", "IntelLLVM", "Intel", "NVHPC", "XL", "Cray"];

/// Declares the platforms and compilers, and returns the combinations that do not exist.
pub fn declare(store: &Store, defines: &[(String, String)], defaults: bool) -> Cond {
    let given = |names: &[&str]| {
        defines
            .iter()
            .rfind(|(name, _)| names.contains(&name.as_str()))
            .map(|(_, value)| value.as_str())
    };
    let mut open = true;
    for (subject, given, all) in [
        (PLATFORM, given(&[PLATFORM]), &PLATFORMS[..]),
        (COMPILER, given(&[COMPILER, "CMAKE_C_COMPILER_ID"]), &COMPILERS[..]),
    ] {
        let fixed = given.or(defaults.then_some(all[0]));
        open &= fixed.is_none();
        store.close_domain(
            Subject::Toolchain(store.text(subject)),
            if fixed.is_some() { fixed.as_slice() } else { all },
        );
    }
    let stray = |compiler, home: Cond| store.and(store.compiler_is(compiler), !home);
    let strays =
        store.or(stray("MSVC", store.platform_is("Windows")), stray("AppleClang", apple(store)));
    store.and(open.into(), strays)
}

fn apple(store: &Store) -> Cond {
    store.or(store.platform_is("Darwin"), store.platform_is("iOS"))
}

/// Where a variable is set that stands for a family of platforms.
fn family(store: &Store, name: &str) -> Option<Cond> {
    Some(match name {
        "WIN32" => store.platform_is("Windows"),
        "UNIX" => !store.platform_is("Windows"),
        "APPLE" => apple(store),
        "LINUX" => store.platform_is("Linux"),
        "BSD" => store.platform_is("FreeBSD"),
        _ => return None,
    })
}

/// The flags of GCC and of MSVC that a variable such as `CXX17_STANDARD_COMPILE_OPTION` holds.
fn standard_options(setting: &str) -> Option<(String, String)> {
    let (standard, kind) = setting.strip_suffix("_COMPILE_OPTION")?.split_once('_')?;
    let (language, year) = standard.split_at(standard.find(|c: char| c.is_ascii_digit())?);
    let pluses = match language {
        "C" => "",
        "CXX" | "CUDA" | "HIP" => "++",
        _ => return None,
    };
    let dialect = if kind == "EXTENSION" { "gnu" } else { "c" };
    Some((format!("-std={dialect}{pluses}{year}"), format!("-std:c{pluses}{year}")))
}

impl Machine<'_> {
    pub(super) fn toolchain_variable(&mut self, name: Text) -> Option<Value> {
        let store = self.store;
        let string = store.str(name);
        if !string.starts_with(|first: char| first.is_ascii_uppercase()) {
            return None;
        }
        let item = |text: &str, when| Item { text: store.text(text), when, origin: Origin::NONE };
        let choice = |test: Cond, then: &str, otherwise: &str| {
            let [then, otherwise] = [then, otherwise].map(|text| self.plain_value(text));
            lists::merge(store, test, &then, &otherwise)
        };
        let flag = |when: Cond| Value::new(when, choice(when, "1", "").items().to_vec());
        let fixed = |text: &str| choice(Cond::TRUE, text, "");
        let hole = |subject| Value::from(Item::new(store.opaque(subject), Origin::NONE));
        let domain = |subject| {
            let values = store.values_of(Subject::Toolchain(store.text(subject))).into_iter();
            Value::alternatives(
                Cond::TRUE,
                Cond::TRUE,
                values.map(|(text, when)| Item { text, when, origin: Origin::NONE }).collect(),
            )
        };
        let usual = |name: &str, usual: &str, other: &str| {
            let subject = Subject::Toolchain(store.text(name));
            if store.values_of(subject).is_empty() {
                store.close_domain(
                    subject,
                    &[usual, other][..if self.request.defaults { 1 } else { 2 }],
                );
            }
            choice(store.equals(subject, store.text(usual)), usual, other)
        };
        let windows = || store.platform_is("Windows");
        let msvc = || store.compiler_is("MSVC");
        let only = |when: Cond, subject| {
            Value::new(when, vec![Item { text: store.opaque(subject), when, origin: Origin::NONE }])
        };
        if let Some(when) = family(store, string.strip_prefix("CMAKE_HOST_").unwrap_or(string)) {
            return Some(flag(when));
        }
        let Some(setting) = string.strip_prefix("CMAKE_") else {
            return Some(match string {
                "ANDROID" | "IOS" | "EMSCRIPTEN" => flag(store.platform_is(string)),
                "MSVC" => flag(msvc()),
                "MINGW" => flag(store.and(windows(), store.compiler_is("GNU"))),
                "MSVC_VERSION" | "MSVC_TOOLSET_VERSION" => only(msvc(), Subject::Machine(name)),
                "BUILD_SHARED_LIBS" if !self.is_consumer() && !self.request.defaults => {
                    let (on, off) = (
                        self.switch(name, false),
                        store.equals(Subject::Cache(name), store.text("OFF")),
                    );
                    lists::merge(
                        store,
                        store.or(on, off),
                        &choice(on, "ON", "OFF"),
                        &Value::UNDEFINED,
                    )
                }
                _ => return None,
            });
        };
        if let Some((for_gcc, for_msvc)) = standard_options(setting) {
            return Some(choice(msvc(), &for_msvc, &for_gcc));
        }
        if let Some((language, rest)) =
            setting.split_once('_').filter(|(language, _)| LANGUAGES.contains(language))
        {
            let enabled = self.language_enabled(language);
            let native = matches!(language, "C" | "CXX" | "OBJC" | "OBJCXX" | "ASM");
            return Some(match rest {
                // What a language that is enabled later sets is not final yet.
                _ if enabled.is_false() => return None,
                "COMPILER_ID" if native => domain(COMPILER),
                "COMPILER_ID"
                | "COMPILER_VERSION"
                | "COMPILE_FEATURES"
                | "COMPILER_TOOLKIT_VERSION" => hole(Subject::Machine(name)),
                "COMPILER_FRONTEND_VARIANT" => choice(msvc(), "MSVC", "GNU"),
                "COMPILER_LOADED" | "COMPILER_WORKS" => flag(enabled),
                "COMPILER"
                | "IMPLICIT_LINK_DIRECTORIES"
                | "IMPLICIT_INCLUDE_DIRECTORIES"
                | "TOOLKIT_INCLUDE_DIRECTORIES" => only(enabled, Subject::Found(name)),
                "IMPLICIT_LINK_LIBRARIES" | "STANDARD_COMPUTED_DEFAULT" | "STANDARD_DEFAULT" => {
                    hole(Subject::Machine(name))
                }
                "BYTE_ORDER" => usual("CMAKE_C_BYTE_ORDER", "LITTLE_ENDIAN", "BIG_ENDIAN"),
                "SIMULATE_ID" => fixed(""),
                _ if rest.starts_with("FLAGS") && !self.is_consumer() => fixed(""),
                _ => return None,
            });
        }
        Some(match setting.strip_prefix("HOST_").unwrap_or(setting) {
            "SYSTEM_NAME" => domain(PLATFORM),
            "SYSTEM_PROCESSOR" => usual("CMAKE_SYSTEM_PROCESSOR", "x86_64", "aarch64"),
            "SIZEOF_VOID_P" => usual(string, "8", "4"),
            "CROSSCOMPILING" => usual(string, "FALSE", "TRUE"),
            "GENERATOR" => choice(msvc(), "Visual Studio 17 2022", "Unix Makefiles"),
            "COMPILER_IS_GNUCC" | "COMPILER_IS_GNUCXX" => flag(store.compiler_is("GNU")),
            "SYSTEM" | "SYSTEM_VERSION" | "LIBRARY_ARCHITECTURE" | "CURRENT_LIST_LINE" => {
                hole(Subject::Machine(name))
            }
            "AR" | "RANLIB" | "LINKER" | "NM" | "OBJCOPY" | "OBJDUMP" | "STRIP"
            | "MAKE_PROGRAM" => hole(Subject::Found(name)),
            "VERSION" => fixed(&VERSION.join(".")),
            "MAJOR_VERSION" => fixed(VERSION[0]),
            "MINOR_VERSION" => fixed(VERSION[1]),
            "PATCH_VERSION" => fixed(VERSION[2]),
            "ROOT" => fixed(CMAKE_ROOT),
            "COMMAND" | "CTEST_COMMAND" | "CPACK_COMMAND" => {
                fixed(&format!("{CMAKE_ROOT}/bin/cmake"))
            }
            "FILES_DIRECTORY" => fixed("/CMakeFiles"),
            "CFG_INTDIR" => fixed("."),
            "DL_LIBS" => choice(
                store.logic.any([windows(), apple(store), store.platform_is("FreeBSD")]),
                "",
                "dl",
            ),
            "EXECUTABLE_SUFFIX" => choice(windows(), ".exe", ""),
            "STATIC_LIBRARY_PREFIX" | "SHARED_LIBRARY_PREFIX" | "SHARED_MODULE_PREFIX" => {
                choice(msvc(), "", "lib")
            }
            "STATIC_LIBRARY_SUFFIX" => choice(msvc(), ".lib", ".a"),
            "SHARED_MODULE_SUFFIX" => choice(windows(), ".dll", ".so"),
            "SHARED_LIBRARY_SUFFIX" => {
                let items = [
                    item(".dll", windows()),
                    item(".dylib", apple(store)),
                    item(".so", !store.or(windows(), apple(store))),
                ];
                items.into_iter().filter(|item| !item.when.is_false()).collect::<Vec<_>>().into()
            }
            "LINK_LIBRARY_FLAG" => choice(msvc(), "", "-l"),
            "CONFIGURATION_TYPES" | "SCRIPT_MODE_FILE" | "TOOLCHAIN_FILE" | "CL_64" => {
                Value::UNDEFINED
            }
            _ if self.is_consumer() || self.transcript.is_some() => return None,
            "INSTALL_PREFIX" => fixed(INSTALL_PREFIX),
            "INSTALL_PREFIX_INITIALIZED_TO_DEFAULT" => {
                flag(!store.test(Subject::Cache(store.text("CMAKE_INSTALL_PREFIX")), Test::Set))
            }
            "BUILD_TYPE" => {
                let subject = Subject::Cache(name);
                let given = if self.request.defaults {
                    Cond::FALSE
                } else {
                    store.test(subject, Test::Set)
                };
                // Enabling a language defines it as empty.
                let defined = store.or(given, (!self.build.languages.is_empty()).into());
                let chosen =
                    (!given.is_false()).then(|| item(store.str(store.opaque(subject)), given));
                Value::new(defined, chosen.into_iter().collect())
            }
            "EXE_LINKER_FLAGS"
            | "SHARED_LINKER_FLAGS"
            | "MODULE_LINKER_FLAGS"
            | "STATIC_LINKER_FLAGS" => fixed(""),
            _ => return None,
        })
    }

    /// Where an option is on. `default` is its default there.
    pub fn switch(&self, name: Text, default: bool) -> Cond {
        match self.request.defaults {
            true => default.into(),
            false => self.store.test(Subject::Cache(name), Test::True { default }),
        }
    }

    pub fn language_enabled(&self, language: &str) -> Cond {
        let enabled =
            self.build.languages.iter().filter(|(name, _)| self.store.str(*name) == language);
        self.store.logic.any(enabled.map(|(_, when)| *when))
    }
}

pub const LANGUAGES: [&str; 8] = ["C", "CXX", "CUDA", "HIP", "Fortran", "ASM", "OBJC", "OBJCXX"];
