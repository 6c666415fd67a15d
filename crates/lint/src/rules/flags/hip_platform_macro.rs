use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, Hole, Provenance, Search, Setting, Site, Subject, Target, Test, Text};
use cmakelint_syntax::Keyword;

use super::flag::{Flag, Owner, Role};
use super::hip_platform::{MACRO_PREFIX, PLATFORMS, Platform, VARIABLE, is_in_open_dispatch};
use super::scan::flags;
use super::sources::{self, Files};
use super::usage::{Reach, Receivers, users_of};
use crate::rules::shared::code;
use crate::rules::shared::settings::{Arising, arising_by_options, report_all};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "hip-platform-macro",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A target uses HIP's headers with no platform macro, or with two",
    explanation: "\
HIP's headers stop with an error unless exactly one of `__HIP_PLATFORM_AMD__`,
`__HIP_PLATFORM_NVIDIA__` and `__HIP_PLATFORM_SPIRV__` is defined. `hip::host`, `hip::device`,
`hipcc` and the HIP language supply it. A target that only adds the include directory must define it itself,
under every setting.

The fix defines the missing macro, or keeps a directory-wide one from the settings that choose another.",
    bad: "\
find_package(hip REQUIRED)
add_library(host host.cpp)
target_include_directories(host PRIVATE ${HIP_INCLUDE_DIRS})
",
    good: "\
find_package(hip REQUIRED)
add_library(host host.cpp)
target_link_libraries(host PRIVATE hip::host)
",
    yields_to: &["hip-platform-dispatch"],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let store = cx.store;
    let roles = [Role::Definition, Role::CompileOption, Role::GlobalCompileFlag];
    let mut macros = flags(cx, &roles, |text| {
        store.str(text).contains(MACRO_PREFIX) || store.str(text).ends_with("hip")
    });
    macros.retain(|it| it.word.contains(MACRO_PREFIX) || it.word == "-xhip" || it.before == "-x");
    let mut reach = Reach::default();
    conflicting(cx, &macros, &mut reach);
    missing(cx, &macros, &mut reach);
}

/// The platform whose macro a flag defines.
fn platform(flag: &Flag) -> Option<&'static Platform> {
    let name = flag.word.strip_prefix("-D").unwrap_or(flag.word).strip_prefix(MACRO_PREFIX)?;
    PLATFORMS.iter().find(|it| it.macros.iter().any(|ending| name.starts_with(ending)))
}

/// Whether a flag is given to a whole directory.
fn is_wide(cx: &Context, flag: &Flag) -> bool {
    flag.holder.is_variable()
        || code::storing(cx.store, flag.origin).is_some_and(|it| !it.name().contains("target"))
            && !flag.holder.is_interface()
}

fn conflicting(cx: &mut Context, macros: &[Flag], reach: &mut Reach) {
    let store = cx.store;
    let mut platforms = macros.iter().filter_map(platform);
    if platforms.next().is_none_or(|first| platforms.all(|other| other == first)) {
        return;
    }
    let mut received: Vec<Vec<Flag>> = vec![Vec::new(); cx.project.targets.len()];
    for flag in macros {
        for (&index, &when) in reach.of(cx, flag.holder) {
            let compiled = match flag.holder.language() {
                None | Some("CXX") => Cond::TRUE,
                Some("C") => sources::has_language(cx, &cx.project.targets[index], "C", ".c"),
                Some(_) => Cond::FALSE,
            };
            received[index]
                .push(Flag { when: store.logic.all([flag.when, when, compiled]), ..*flag });
        }
    }
    let candidates = cx.project.targets.iter().zip(&received).flat_map(|(target, macros)| {
        let pairs = (0..macros.len())
            .flat_map(move |at| macros[..at].iter().map(move |it| (it, &macros[at])));
        let pairs = pairs.filter(|(a, b)| {
            platform(a).zip(platform(b)).is_some_and(|(a, b)| a != b)
                && a.wrapping.language == b.wrapping.language
        });
        pairs.map(move |(a, b)| ((a.text, b.text), store.and(a.when, b.when), (target, *a, *b)))
    });
    for Arising { when, found, .. } in arising_by_options(cx, candidates) {
        let (target, earlier, later) = found[0];
        let is_reversed = is_wide(cx, &later) && !is_wide(cx, &earlier);
        let (general, special) = if is_reversed { (later, earlier) } else { (earlier, later) };
        let message = format!(
            "`{}` gets both `{}` and `{}`, and HIP's headers accept only one platform",
            store.show(target.name),
            store.show(general.text),
            store.show(special.text)
        );
        let other = cx.written(general.origin, MACRO_PREFIX).map(|step| step.site);
        let report = Report::error(when, message)
            .at(special.origin, MACRO_PREFIX)
            .note(other, "the other macro comes from here")
            .help("define them in branches that exclude each other, or link `hip::host`, which picks one");
        cx.report(report.fix(exclude(cx, &general, &special)));
    }
}

/// Keeps the general macro from the settings in which an option asks for the special one.
fn exclude(cx: &Context, general: &Flag, special: &Flag) -> Option<Fix> {
    let command = CommandEditor::at(cx.store, cx.written(general.origin, MACRO_PREFIX)?.site)?;
    let chooser = CommandEditor::at(cx.store, cx.written(special.origin, MACRO_PREFIX)?.site)?
        .enclosing()
        .next()?;
    let is_simple = chooser.syntax().keyword == Keyword::If
        && matches!(chooser.arguments().len(), 1 | 3)
        && !matches!(&*chooser.word(1), "AND" | "OR");
    let values = command
        .arguments()
        .len()
        .checked_sub(if command.name().starts_with("target_") { 2 } else { 0 })?;
    let test: Vec<&[u8]> =
        (0..chooser.arguments().len()).map(|index| chooser.written(index)).collect();
    (is_simple && values == 1).then(|| Fix {
        title: "Define the two macros under opposite conditions".into(),
        safety: Safety::Unsafe,
        edits: vec![command.wrap_in_if(command, [b"NOT ", &test.join(&b' ')[..]].concat())],
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Headers {
    Hip,
    /// HIP's among many others.
    Rocm,
}

/// The include directories that have HIP's headers.
fn headers<'a>(cx: &Context<'a>) -> Vec<(Flag<'a>, Headers)> {
    let store = cx.store;
    let searched: Vec<Text> = (cx.project.finds.iter())
        .filter(|find| find.names.iter().any(|name| store.str(name.text).starts_with("hip/hip_")))
        .map(|find| find.variable)
        .collect();
    let names = ["hip", "HIP", "HIP_ROOT_DIR", "HIP_PATH", "ROCM_PATH"];
    if searched.is_empty() && names.iter().all(|name| store.existing(name).is_none()) {
        return Vec::new();
    }
    let found = flags(cx, &[Role::IncludeDirectory], |text| {
        let word = store.str(text);
        store.opaques(text).next().is_some()
            || word.starts_with("/include")
            || word.contains("/opt/rocm")
            || word.contains("hip::")
    });
    let whose = |flag: &Flag| {
        let is_searched = |it: Subject| matches!(it, Subject::Found(it) if searched.contains(&it));
        if store.opaques(flag.text).any(|hole| is_searched(hole.subject)) {
            return Some(Headers::Hip);
        }
        let trail = flag.word.contains("/include").then(|| store.trail(flag.origin, "}/include"));
        let written =
            trail.and_then(|it| Some(store.site_text(it.first()?.site))).unwrap_or_default();
        named_headers(&format!("{written} {}", store.show(flag.text)).to_ascii_uppercase())
    };
    found.into_iter().filter_map(|flag| Some((flag, whose(&flag)?))).collect()
}

/// Whose include directory it is, going by how it is written.
fn named_headers(text: &str) -> Option<Headers> {
    const HIP: [&str; 7] = [
        "{HIP_INCLUDE_DIR",
        "{HIP_ROOT_DIR}/INCLUDE",
        "{HIP_ROOT}/INCLUDE",
        "{HIP_PATH}/INCLUDE",
        "/HIP/INCLUDE",
        "HIP::HOST",
        "HIP::DEVICE",
    ];
    const ROCM: [&str; 2] = ["{ROCM_PATH}/INCLUDE", "/OPT/ROCM/INCLUDE"];
    let has = |parts: &[&str]| parts.iter().any(|part| text.contains(part));
    has(&HIP).then_some(Headers::Hip).or(has(&ROCM).then_some(Headers::Rocm))
}

/// Whether a link item is a package's, and may bring the macro.
fn may_supply(cx: &Context, name: Text) -> bool {
    let (store, word) = (cx.store, cx.store.str(name));
    let brings_hip = |package: &knowledge::Package| package.name == "hip" || !package.has_module;
    match store.sole_hole(name) {
        Some(Hole::Opaque(hole)) => !matches!(hole.subject, Subject::Found(_)),
        _ => {
            word.contains("::")
                && cx
                    .project
                    .resolve(name)
                    .all(|it| matches!(it.0.provenance, Provenance::Package(_)))
                && knowledge::package_providing(word).is_none_or(brings_hip)
        }
    }
}

/// Where each target gets the macro, or something that may hold it.
fn supplied(cx: &Context, macros: &[Flag], reach: &mut Reach) -> Receivers {
    let store = cx.store;
    let mut supplied = users_of(cx, |name| may_supply(cx, name).into());
    let roles = [Role::Definition, Role::CompileOption, Role::GlobalCompileFlag];
    let is_open = |text| match store.sole_hole(text) {
        Some(Hole::Opaque(hole)) => {
            !matches!(hole.subject, Subject::Cache(_) | Subject::Environment(_))
        }
        // A forced header may define it.
        _ => {
            store.str(text).starts_with("$<TARGET_PROPERTY:")
                || store.str(text).contains("-include")
        }
    };
    for flag in macros.iter().chain(&flags(cx, &roles, is_open)) {
        for (&index, &when) in reach.of(cx, flag.holder) {
            store.widen(&mut supplied, index, store.and(when, flag.when));
        }
    }
    supplied
}

/// Where the project reads the properties of HIP's targets, and so may hand their macro on.
fn copied(cx: &Context) -> Cond {
    let store = cx.store;
    let reads = |it: CommandEditor| {
        (it.is("get_target_property") || it.is("get_property"))
            && !it.words().any(|word| word.ends_with("_DIRECTORIES"))
    };
    let copies = |it: CommandEditor| {
        reads(it) || code::called(cx, it).is_some_and(|it| code::body(store, it).any(reads))
    };
    let copying = cx.project.reached.iter().filter(|it| {
        let names_hip = ["hip::host", "hip::device"]
            .iter()
            .any(|name| code::narrow(store, it.site, name).is_some());
        names_hip && CommandEditor::at(store, it.site).is_some_and(copies)
    });
    store.logic.any(copying.map(|it| it.when))
}

fn missing(cx: &mut Context, macros: &[Flag], reach: &mut Reach) {
    let (store, targets) = (cx.store, &cx.project.targets);
    let mut headers = headers(cx);
    if headers.is_empty() || macros.iter().any(|flag| has_other_source(cx, flag)) {
        return;
    }
    let in_cxx = store.test(Subject::Usage(store.text("CXX")), Test::True { default: true });
    // HIP's compiler driver defines the macro.
    let drivers = flags(cx, &[Role::Tool], |text| store.str(text).ends_with("hipcc"));
    let driven =
        store.logic.any(drivers.iter().filter(|it| it.holder.is_variable()).map(|it| it.when));
    let certain = store.logic.all([in_cxx, !driven, !copied(cx), !cx.project.blind]);
    headers.retain(|(header, _)| !store.logic.disjoint(header.when, certain));
    if headers.is_empty() {
        return;
    }
    let supplied = supplied(cx, macros, reach);
    let mut candidates = Vec::new();
    for (header, whose) in &headers {
        let site = asked_at(cx, header);
        for (&index, &reached) in reach.of(cx, header.holder) {
            let target = &targets[index];
            let lacks = !supplied.get(&index).copied().unwrap_or(Cond::FALSE);
            let when = store.logic.all([header.when, reached, lacks, certain]);
            if !when.is_false() {
                let when = store.and(when, !sources::has_language(cx, target, "HIP", ".hip"));
                candidates.push((site, when, (site, target, header, *whose)));
            }
        }
    }
    let mut reports = Vec::new();
    for Arising { when, found, .. } in arising_by_options(cx, candidates) {
        let setting = cx.nearest(when).unwrap_or_default();
        let user = found.into_iter().find(|it| uses_headers(cx, it.1, it.2, it.3, &setting));
        let Some((Some(site), target, header, _)) = user else { continue };
        let chosen = PLATFORMS
            .iter()
            .find(|it| it.is_chosen(cx).is_some_and(|it| store.logic.holds(it, &setting)));
        let fits = |flag: &&Flag| {
            cx.possible(
                store.and(flag.when, if goes_with_a_choice(cx, flag) { when } else { header.when }),
            )
        };
        let nearby = macros.iter().filter(fits).find_map(platform);
        let is_open = nearby.is_none() && macros.iter().any(|flag| goes_with_a_choice(cx, flag));
        let message = format!(
            "`{}` uses HIP's headers without `{MACRO_PREFIX}{}`, and they stop with an error if no platform macro is defined",
            store.show(target.name),
            chosen.or(nearby).map_or("*__", |platform| platform.macros[0])
        );
        let report = Report::error(when, message).at(header.origin, "}/include").at_site(site);
        let help = "link `hip::host`, or define the macro wherever the headers are used";
        let fix = define(cx, header, when, nearby).filter(|_| !is_open);
        reports.push((code::command_key(store, site), report.help(help).fix(fix)));
    }
    report_all(cx, reports);
}

/// Whether a macro goes with one value of the project's own setting. Only its author knows which
/// platforms the other values mean.
fn goes_with_a_choice(cx: &Context, flag: &Flag) -> bool {
    let is_own = |name| cx.store.str(name) != VARIABLE;
    let mut inputs = cx.store.logic.inputs(flag.when).filter_map(|atom| cx.store.input(atom));
    inputs.any(|it| matches!((it.about.subject, it.test), (Subject::Cache(name), Test::Equals(_)) if is_own(name)))
}

/// Where the project asks for the headers: in a wrapper only if its caller does not name them.
fn asked_at(cx: &Context, header: &Flag) -> Option<Site> {
    let trail = cx.store.trail(header.origin, "");
    let is_outside = |site: &Site| {
        !cx.is_vendored(*site)
            && CommandEditor::at(cx.store, *site).is_some_and(|it| code::called(cx, it).is_some())
    };
    let call = trail.iter().map(|step| step.site).find(is_outside);
    call.or_else(|| code::own_site(cx, *trail.last()?))
}

/// Whether a macro comes by way of a source file or of a branch that forgets a platform.
fn has_other_source(cx: &Context, flag: &Flag) -> bool {
    let first =
        || CommandEditor::at(cx.store, cx.store.trail(flag.origin, MACRO_PREFIX).first()?.site);
    matches!(flag.holder.owner, Owner::Source(_))
        || first().is_some_and(|it| it.is("set") && is_in_open_dispatch(cx, it))
}

fn uses_headers(
    cx: &Context,
    target: &Target,
    header: &Flag,
    whose: Headers,
    setting: &Setting,
) -> bool {
    let is_defined = |name: &str| {
        let given = flags(cx, &[Role::Definition], |text| cx.store.str(text).contains(name));
        // A configured header hands a variable on as a macro.
        code::assignment(cx, name).is_some() && name.contains("HIP")
            || given.iter().any(|flag| {
                let word = flag.word.trim_start_matches("-D").trim_end_matches("=1");
                word == name && cx.store.logic.holds(flag.when, setting)
            })
    };
    let files = Files::of(cx, target, is_defined);
    let asked_for_them =
        whose == Headers::Hip && !header.holder.is_interface() && !is_wide(cx, header);
    let asked_for_them = asked_for_them && (!files.are_all || files.mention("hip"));
    (asked_for_them || files.included.iter().any(|name| name.starts_with("hip/hip_")))
        && !files.mention(&format!("define {MACRO_PREFIX}"))
}

/// Defines the macro after the command that adds the headers, for the same targets.
fn define(cx: &Context, header: &Flag, missing: Cond, nearby: Option<&Platform>) -> Option<Fix> {
    let store = cx.store;
    let command = code::outermost_call(cx, store.last_step(header.origin)?)
        .filter(|it| !code::is_repeated(*it))?;
    let holder = header.holder.target()?;
    let name = code::literal(store.str(holder.name))?;
    let scope = match (header.holder.is_interface(), holder.compiles()) {
        (true, true) => "PUBLIC",
        (true, false) => "INTERFACE",
        (false, _) => "PRIVATE",
    };
    let head = match command.is("include_directories") {
        true => "add_definitions(-D".into(),
        false => format!("target_compile_definitions({name} {scope} "),
    };
    let define = |platform: &Platform| format!("{head}{MACRO_PREFIX}{})", platform.macros[0]);
    let lacking = PLATFORMS.iter().filter(|it| {
        it.is_chosen(cx).is_some_and(|chosen| cx.possible(store.and(chosen, missing)))
    });
    let branches: Vec<_> = lacking
        .map(|it| format!("if(HIP_PLATFORM STREQUAL \"{}\")\n  {}\n", it.name, define(it)))
        .collect();
    let code = match nearby {
        Some(only) if branches.is_empty() || branches.len() == PLATFORMS.len() => define(only),
        _ if branches.is_empty() => {
            // HIP's package says which platform it is for.
            let is_hip = |it: &&Search| store.str(it.package).eq_ignore_ascii_case("hip");
            let found =
                store.logic.any(cx.project.searches.iter().filter(is_hip).map(|it| it.when));
            let code = format!(
                "string(TOUPPER \"${{HIP_PLATFORM}}\" hip_platform)\n{head}{MACRO_PREFIX}${{hip_platform}}__)"
            );
            store.logic.implies(header.when, found).then_some(code)?
        }
        _ => format!("{}endif()", branches.join("else")),
    };
    let edits = vec![command.insert_after(code)];
    Some(Fix { title: "Define the platform's macro".into(), safety: Safety::Unsafe, edits })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, findings, fixed};

    #[test]
    fn follows_usage_requirements() {
        assert_marked(
            &RULE,
            r#"find_package(hip REQUIRED)
            add_library(amd INTERFACE)
            target_compile_definitions(amd INTERFACE __HIP_PLATFORM_AMD__)
            add_library(a a.c)
            target_include_directories(a PRIVATE ${HIP_INCLUDE_DIRS})
            target_link_libraries(a PRIVATE amd)
            add_library(b b.c)
            target_include_directories(b PRIVATE ${HIP_INCLUDE_DIRS}) # here
            target_link_libraries(b PRIVATE a)"#,
        );
    }

    #[test]
    fn finds_headers_that_a_helper_hands_on() {
        assert_marked(
            &RULE,
            r#"find_path(HEADERS hip/hip_runtime.h REQUIRED)
            add_library(used INTERFACE)
            target_include_directories(used INTERFACE ${HEADERS}) # here
            add_library(a a.c)
            target_link_libraries(a PRIVATE used)
            add_library(unused INTERFACE)
            target_include_directories(unused INTERFACE ${HEADERS})
            add_library(b b.c)
            target_link_libraries(b PRIVATE unused)
            #--- a.c
            #include "a.h"
            #--- a.h
            #include <hip/hip_runtime.h>"#,
        );
    }

    #[test]
    fn copied_properties_may_hold_the_macro() {
        let copy = "get_target_property(macros hip::host INTERFACE_COMPILE_DEFINITIONS)
            target_compile_definitions(host PRIVATE ${macros})";
        assert_marked(&RULE, &format!("{}{copy}", RULE.bad));
    }

    #[test]
    fn makes_two_macros_exclude_each_other() {
        let project =
            "option(NV \"\" OFF)\nadd_compile_definitions(__HIP_PLATFORM_AMD__)\nadd_library(a a.c)
            if(NV)\ntarget_compile_definitions(a PRIVATE __HIP_PLATFORM_NVIDIA__)\nendif()";
        let text = fixed(&RULE, project, "CMakeLists.txt").1;
        assert!(
            text.contains("if(NOT NV)\n  add_compile_definitions(__HIP_PLATFORM_AMD__)\nendif()"),
            "{text}"
        );
    }

    #[test]
    fn sources_that_leave_hip_alone_need_no_macro() {
        assert_marked(&RULE, &format!("{}#--- host.cpp\n#include <vector>", RULE.bad));
    }

    #[test]
    fn asks_the_package_for_the_platform() {
        let text = fixed(&RULE, RULE.bad, "CMakeLists.txt").1;
        assert!(text.ends_with("(host PRIVATE __HIP_PLATFORM_${hip_platform}__)\n"), "{text}");
    }

    #[test]
    fn a_macro_for_cxx_or_a_forced_header_is_enough() {
        assert_marked(
            &RULE,
            r#"find_package(hip REQUIRED)
            add_library(a a.cpp)
            target_include_directories(a PRIVATE ${HIP_INCLUDE_DIRS})
            target_compile_definitions(a PRIVATE $<$<COMPILE_LANGUAGE:CXX>:__HIP_PLATFORM_AMD__>)
            add_library(b b.cpp)
            target_include_directories(b PRIVATE ${HIP_INCLUDE_DIRS})
            target_compile_options(b PRIVATE "SHELL:-include platform.h")"#,
        );
    }

    #[test]
    fn an_include_counts_where_its_macro_is_defined() {
        for (code, mark) in [
            ("add_compile_definitions(USE_HIP)", " # here"),
            ("add_compile_definitions(CPU)", ""),
            ("set(USE_HIP ON)", " # here"),
            ("add_compile_definitions(USE_HIP)\nset(CMAKE_CXX_COMPILER hipcc)", ""),
        ] {
            let project = format!(
                "set(ROCM_PATH /opt/rocm CACHE PATH \"\")
                {code}
                include_directories(${{ROCM_PATH}}/include){mark}
                add_library(a a.cpp)
                #--- a.cpp
                #ifdef USE_HIP
                #include <hip/hip_runtime.h>
                #endif"
            );
            assert_marked(&RULE, &project);
        }
    }

    #[test]
    fn another_backend_does_not_get_the_first_ones_macro() {
        let choice = "set(BACKEND rocm CACHE STRING \"\")
            set_property(CACHE BACKEND PROPERTY STRINGS rocm cuda)
            if(BACKEND STREQUAL rocm)
              target_compile_definitions(host PRIVATE __HIP_PLATFORM_AMD__)
            endif()";
        let found = findings(&RULE, &format!("{}{choice}", RULE.bad));
        assert!(found[0].fix.is_none() && !found[0].message.contains("AMD"));
    }
}
