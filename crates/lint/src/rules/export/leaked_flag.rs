//! A compile flag of the library's own that its consumers get too.

use cmakelint_edit::{Edit, Fix, Safety};
use cmakelint_model::{Cond, Entry, Kind, Text, View};
use rustc_hash::FxHashMap;

use crate::package::exported::{Exported, INCLUDES, LINKS, OPTIONS, exported};
use crate::package::settings::{is_plausible, plausible};
use crate::package::written::{Written, last_site};
use crate::package::{fix, listed, prefix};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "export-leaked-flag",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A library imposes its own compile flags on its consumers",
    explanation: "\
Public compile options apply to all of a consumer's code. Warning flags judge code that the library
has no say in, `-march=native` ties the consumer's binaries to the machine that builds them, `-std=`
overrides the consumer's standard, and a flag for C++ or Fortran alone is passed to the other
compilers as well.

An architecture that the user chose, GPU flags, flags that turn a warning off, and a target of flags
alone that consumers may link or not are fine.

The fix makes the flags private, or guards them by language. For `-std=`, consumers get the compile
feature instead.",
    bad: "\
add_library(oak oak.c)
target_compile_options(oak PUBLIC -Werror)
install(TARGETS oak EXPORT OakTargets)
install(EXPORT OakTargets DESTINATION lib/cmake/Oak)
",
    good: "\
add_library(oak oak.c)
target_compile_options(oak PRIVATE -Werror)
install(TARGETS oak EXPORT OakTargets)
install(EXPORT OakTargets DESTINATION lib/cmake/Oak)
",
    yields_to: &[],
    check: Some(check),
};

/// The starts of the flags that only a C++ compiler takes.
const CXX_ONLY: &str = "-faligned-new -fchar8_t -fconcepts -fconstexpr- -fcoroutines -fmodules-ts \
    -fno-access-control -fno-elide-constructors -fno-gnu-keywords -fno-implicit-templates \
    -fno-operator-names -fno-rtti -fno-sized-deallocation -fno-threadsafe-statics \
    -fno-use-cxa-atexit -fpermissive -frtti -fsized-deallocation -fstrict-enums -ftemplate- \
    -fuse-cxa-atexit -fvisibility-inlines-hidden -nostdinc++ -stdlib=";

/// The same for C.
const C_ONLY: &str = "-fgnu89-inline -fno-gnu89-inline -fplan9-extensions";

/// The same for Fortran.
const FORTRAN_ONLY: &str = "-fallow-argument-mismatch -fbackslash -fcray-pointer -fdefault-double- \
    -fdefault-integer- -fdefault-real- -ffixed-form -ffixed-line- -ffree-form -ffree-line- \
    -fimplicit-none -frecursive";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Leak {
    Warning,
    Native,
    Standard,
    /// For this language alone.
    Only(&'static str),
}

impl Leak {
    fn of(cx: &Context, entry: Entry) -> Option<Self> {
        let words = cx.store.str(entry.text).trim_start_matches("SHELL:").split(' ');
        words.take_while(|it| !it.starts_with("-X")).find_map(|flag| Self::of_word(cx, entry, flag))
    }

    fn of_word(cx: &Context, entry: Entry, flag: &str) -> Option<Self> {
        let languages = entry.wrapping.language.map(|it| cx.store.str(it));
        if languages
            .is_some_and(|it| (it.contains("CUDA") || it.contains("HIP")) && !it.contains("CXX"))
        {
            return None;
        }
        let starts = |starts: &str| starts.split(' ').any(|start| flag.starts_with(start));
        let is_level = flag.len() == 3 && starts("/W");
        match flag {
            _ if starts("-Wl, -Wa, -Wp, -Wno-") => None,
            _ if starts("-W -pedantic /Wall /we") || is_level => Some(Self::Warning),
            "-march=native" | "-mcpu=native" | "-xHost" => Some(Self::Native),
            _ if starts("-std= /std: -std: -ansi") => Some(Self::Standard),
            _ if languages.is_some() => None,
            _ if starts(CXX_ONLY) => Some(Self::Only("CXX")),
            _ if starts(C_ONLY) => Some(Self::Only("C")),
            _ => starts(FORTRAN_ONLY).then_some(Self::Only("Fortran")),
        }
    }

    fn consequence(self) -> &'static str {
        match self {
            Self::Warning => "their own code is judged by the library's warnings",
            Self::Native => "their binaries run only on processors like the one that built them",
            Self::Standard => "it overrides the standard that they chose",
            Self::Only("CXX") => "their C and Fortran compilers get a flag for C++",
            Self::Only("C") => "their C++ and Fortran compilers get a flag for C",
            Self::Only(_) => "their C and C++ compilers get a flag for Fortran",
        }
    }

    fn remedy(self) -> &'static str {
        match self {
            Self::Warning | Self::Native => "make it `PRIVATE`",
            Self::Standard => "ask for the standard with `target_compile_features`",
            Self::Only("CXX") => "put it into `$<$<COMPILE_LANGUAGE:CXX>:...>`",
            Self::Only("C") => "put it into `$<$<COMPILE_LANGUAGE:C>:...>`",
            Self::Only(_) => "put it into `$<$<COMPILE_LANGUAGE:Fortran>:...>`",
        }
    }
}

fn check(cx: &mut Context) {
    let store = cx.store;
    let all = exported(cx);
    let mut linked = FxHashMap::default();
    for user in all.iter().filter(|it| !has_only_flags(cx, **it)) {
        for link in user.interface(cx, LINKS).into_iter().filter(|it| !it.wrapping.link_only) {
            let aliased = cx.project.resolve(link.text).map(|it| it.0.name);
            for name in aliased.chain([link.text]) {
                store.widen(&mut linked, name, link.when);
            }
        }
    }
    for &user in &all {
        let options = user.interface(cx, OPTIONS);
        let is_forwarded = |at: usize| at > 0 && store.str(options[at - 1].text).starts_with("-X");
        let leaks = options.iter().enumerate().filter(|it| !is_forwarded(it.0));
        let mut leaks: Vec<_> =
            leaks.filter_map(|(_, &it)| Some((it, Leak::of(cx, it)?))).collect();
        if has_only_flags(cx, user) {
            let imposed = linked.get(&user.target.name).copied().unwrap_or(Cond::FALSE);
            leaks.iter_mut().for_each(|it| it.0.when = store.and(it.0.when, imposed));
        }
        leaks.retain(|it| is_plausible(cx, it.0.when));
        for &(entry, leak) in &leaks {
            let alike: Vec<Entry> = leaks.iter().filter(|it| it.1 == leak).map(|it| it.0).collect();
            let flags = listed([entry].iter().chain(&alike).map(|it| store.show(it.text)));
            let name = store.show(user.target.name);
            let message =
                format!("consumers of `{name}` are compiled with {flags}: {}", leak.consequence());
            let report = Report::warning(plausible(cx, entry.when), message)
                .at(entry.origin, store.str(entry.text))
                .help(leak.remedy())
                .fix(repair(cx, user, leak, &alike, &options));
            cx.report(user.claim(cx, report.cause(format!("{leak:?}"))));
        }
    }
}

fn has_only_flags(cx: &Context, it: Exported) -> bool {
    let is_empty =
        |property| cx.store.entries(it.target.property(cx.store, property), View::Build).is_empty();
    it.target.kinds.iter().all(|kind| kind.0 == Kind::Interface)
        && is_empty(INCLUDES)
        && is_empty(LINKS)
}

fn repair(
    cx: &Context,
    user: Exported,
    leak: Leak,
    leaks: &[Entry],
    options: &[Entry],
) -> Option<Fix> {
    let store = cx.store;
    let mut others = options.to_vec();
    others.retain(|it| !leaks.iter().any(|leak| leak.text == it.text));
    if prefix::of(cx).is_some() {
        let written = Written::last(cx, leaks[0].origin)?;
        let flag = store.str(leaks[0].text);
        let edit = match leak {
            Leak::Only(language) => {
                written.replace_part(flag, &format!("\\$<\\$<COMPILE_LANGUAGE:{language}>:{flag}>"))
            }
            _ => written.remove_element(flag),
        };
        return Some(fix(format!("Spare consumers `{flag}`"), Safety::Unsafe, vec![edit?]));
    }
    let wrap = |opener: &str| {
        let edits = leaks.iter().map(|&it| Written::carrying(cx, it, &others)?.wrap(opener));
        edits.collect::<Option<Vec<_>>>()
    };
    if let Leak::Only(language) = leak {
        let edits = wrap(&format!("$<$<COMPILE_LANGUAGE:{language}>:"))
            .filter(|_| cx.project.oldest_cmake() >= (3, 3))?;
        return Some(fix("Give the flag to one compiler alone", Safety::Safe, edits));
    }
    let private = leaks.iter().map(|&it| make_private(cx, it, &others)).collect::<Option<Vec<_>>>();
    let mut edits = private.or_else(|| wrap("$<BUILD_INTERFACE:"))?;
    if leak == Leak::Standard {
        let command = Written::last(cx, leaks[0].origin)?.command;
        let feature = feature(cx, leaks[0].text)?;
        let target = command.word(command.position("TARGET").map_or(0, |at| at + 1));
        let scope = if user.target.kinds.iter().any(|it| it.0 == Kind::Interface) {
            "INTERFACE"
        } else {
            "PUBLIC"
        };
        edits.push(
            command.insert_after(format!("target_compile_features({target} {scope} {feature})")),
        );
    }
    Some(fix("Keep the flags from consumers", Safety::Unsafe, edits))
}

/// Changes the `PUBLIC` before a flag, if it brings nothing else and is outside any wrapper.
fn make_private(cx: &Context, entry: Entry, others: &[Entry]) -> Option<Edit> {
    let written = Written::last(cx, entry.origin)?;
    let command = written.command;
    let shares = |other: &Entry| {
        last_site(cx, other.origin).is_some_and(|it| {
            it.file == written.site.file && command.syntax().span.contains(it.span)
        })
    };
    let in_wrapper = command.is_in_wrapper();
    let scope =
        (0..written.index).rfind(|&at| matches!(&*command.word(at), "PUBLIC" | "INTERFACE"))?;
    (command.word(scope) == "PUBLIC" && !in_wrapper && !others.iter().any(shares))
        .then(|| command.replace_argument(scope, "PRIVATE"))
}

/// The compile feature for a flag such as `-std=gnu++17`, if the project's CMake has it.
fn feature(cx: &Context, flag: Text) -> Option<String> {
    let flag = cx.store.str(flag);
    let year = flag.get(flag.len().checked_sub(2)?..)?;
    let since = match (flag.contains("++"), year) {
        (true, "98" | "11" | "14" | "17") | (false, "90" | "99" | "11") => (3, 8),
        (true, "20") => (3, 12),
        (true, "23") => (3, 20),
        (false, "17" | "23") => (3, 21),
        _ => return None,
    };
    let language = if flag.contains("++") { "cxx" } else { "c" };
    (cx.project.oldest_cmake() >= since).then(|| format!("{language}_std_{year}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn other_options_stay_public() {
        let project = package("target_compile_options(oak PUBLIC -pthread -Wall) # here", "LOAD");
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Unsafe,
            "CMakeLists.txt",
            "-pthread $<BUILD_INTERFACE:-Wall>",
        );
    }

    #[test]
    fn a_standard_becomes_a_feature() {
        let project = package("target_compile_options(oak PUBLIC -std=c++17) # here", "LOAD");
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Unsafe,
            "CMakeLists.txt",
            "target_compile_features(oak PUBLIC cxx_std_17)",
        );
    }

    #[test]
    fn a_target_of_flags_leaks_through_a_public_link() {
        let project = package(
            "add_library(strict INTERFACE)
            target_compile_options(strict INTERFACE -Wextra) # here
            target_link_libraries(oak PUBLIC strict)
            install(TARGETS strict EXPORT OakTargets)",
            "LOAD",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn flags_in_a_group_and_for_fortran_count() {
        for flags in ["\"SHELL:-Wall -Werror\"", "-ffree-line-length-none"] {
            let code = format!("target_compile_options(oak INTERFACE {flags}) # here");
            assert_marked(&RULE, &package(&code, "LOAD"));
        }
    }

    #[test]
    fn a_flag_is_tried_bare() {
        let code = "include(CheckCCompilerFlag)
            function(try flag)
              check_c_compiler_flag(${flag} works)
              target_compile_options(oak PUBLIC ${flag})
            endfunction()
            try(-Wall)";
        let wrapped = "PUBLIC \"$<BUILD_INTERFACE:${flag}>\"";
        assert_fix(&RULE, &package(code, "LOAD"), Safety::Unsafe, "CMakeLists.txt", wrapped);
    }
}
