use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, Hole, Provenance, Store, Subject, Target, Text, View};
use cmakelint_syntax::Keyword;

use rustc_hash::FxHashMap;

use super::flag::{Flag, Role, flags};
use super::hip_platform_dispatch::{is_in_open_dispatch, platform_is};
use super::sources::{self, compiles};
use crate::rules::project::code;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "hip-platform-macro",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A target uses HIP's headers with no platform macro, or with two",
    explanation: "\
HIP's headers stop with an error unless exactly one of `__HIP_PLATFORM_AMD__`,
`__HIP_PLATFORM_NVIDIA__` and `__HIP_PLATFORM_SPIRV__` is defined. `hip::host`, `hip::device` and
the HIP language supply it. A target that only adds the include directory must define it itself,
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

/// Conditions that outgrow their budget get fresh names, and so may never settle in a link cycle.
const MAX_VISITS: u8 = 8;
const PREFIX: &str = "__HIP_PLATFORM_";
/// Each platform, and what may follow the prefix in its macro.
const PLATFORMS: [(&str, &[&str]); 3] =
    [("amd", &["AMD__", "HCC__"]), ("nvidia", &["NVIDIA__", "NVCC__"]), ("spirv", &["SPIRV__"])];

fn check(cx: &mut Context) {
    let store = cx.store;
    let roles = [Role::Definition, Role::CompileOption, Role::GlobalCompileFlag];
    let macros = flags(cx, &roles, |text| {
        store.str(text).contains(PREFIX) || store.str(text).ends_with("hip")
    });
    let mentions_hip = |name: &str| store.existing(name).is_some();
    let may_use_hip = !macros.is_empty()
        || ["hip", "HIP", "HIP_ROOT_DIR", "HIP_PATH", "ROCM_PATH"].into_iter().any(mentions_hip);
    if !may_use_hip {
        return;
    }
    let mut headers = flags(cx, &[Role::IncludeDirectory], |text| {
        store.opaques(text).next().is_some()
            || store.str(text).starts_with("/include")
            || store.str(text).contains("/opt/rocm")
    });
    headers.retain(|flag| owner(store, flag).is_some());
    if headers.is_empty() && macros.is_empty() {
        return;
    }
    let mut links = Links::default();
    for target in cx.project.targets.iter().filter(|it| compiles(it)) {
        let usage = Usage::of(cx, target, &mut links);
        let macros = usage.received(cx, &macros);
        conflicting(cx, target, &macros);
        missing(cx, &usage, &usage.received(cx, &headers), &macros);
    }
}

#[derive(PartialEq)]
enum Owner {
    Hip,
    /// Holds HIP's headers among many others.
    Rocm,
}

/// Whose include directory a flag is, going by the variables that it is written with.
fn owner(store: &Store, flag: &Flag) -> Option<Owner> {
    let trail = store.trail(flag.origin, "}/include");
    let written = trail.first().map(|step| store.site_text(step.site)).unwrap_or_default();
    let names = format!("{written} {}", store.show(flag.text)).to_ascii_uppercase();
    let has = |parts: &[&str]| parts.iter().any(|part| names.contains(part));
    if has(&[
        "{HIP_INCLUDE_DIR",
        "{HIP_ROOT_DIR}/INCLUDE",
        "{HIP_ROOT}/INCLUDE",
        "{HIP_PATH}/INCLUDE",
        "/HIP/INCLUDE",
    ]) {
        Some(Owner::Hip)
    } else {
        has(&["{ROCM_PATH}/INCLUDE", "/OPT/ROCM/INCLUDE"]).then_some(Owner::Rocm)
    }
}

/// The link interface of each name, as far as it was asked for.
type Links = FxHashMap<Text, Vec<(Text, Cond)>>;

/// A target, and the names whose usage requirements it gets.
struct Usage<'a> {
    target: &'a Target,
    linked: FxHashMap<Text, Cond>,
}

impl<'a> Usage<'a> {
    fn of(cx: &Context<'a>, target: &'a Target, links: &mut Links) -> Self {
        let store = cx.store;
        let listed = |target: &Target, property| {
            let entries = store.entries(target.property(store, property), View::Build);
            entries
                .iter()
                .filter(|it| !it.wrapping.link_only)
                .map(|it| (it.text, store.and(target.when, it.when)))
                .collect::<Vec<_>>()
        };
        let (mut linked, mut pending) = (FxHashMap::default(), listed(target, "LINK_LIBRARIES"));
        let mut visits: FxHashMap<Text, u8> = FxHashMap::default();
        while let Some((name, when)) = pending.pop() {
            let (known, visit) =
                (linked.entry(name).or_insert(Cond::FALSE), visits.entry(name).or_default());
            if store.logic.implies(when, *known) {
                continue;
            }
            (*known, *visit) = (store.or(*known, when), visit.saturating_add(1));
            let further = links.entry(name).or_insert_with(|| {
                let meanings = cx.project.resolve(name);
                meanings
                    .flat_map(|(it, when)| {
                        [(it.name, when)].into_iter().chain(listed(it, "INTERFACE_LINK_LIBRARIES"))
                    })
                    .collect()
            });
            pending.extend(
                further
                    .iter()
                    .filter(|_| *visit <= MAX_VISITS)
                    .map(|&(name, inner)| (name, store.and(when, inner))),
            );
        }
        Self { target, linked }
    }

    /// Those of the flags that the target's sources are compiled with.
    fn received(&self, cx: &Context, flags: &[Flag<'a>]) -> Vec<Flag<'a>> {
        let reaches = |flag: &Flag| match flag.holder.target() {
            None => cx
                .project
                .ancestors(self.target.directory)
                .any(|it| it == flag.holder.directory)
                .into(),
            Some(holder) if flag.holder.is_interface() => {
                self.linked.get(&holder.name).copied().unwrap_or(Cond::FALSE)
            }
            Some(holder) => std::ptr::eq(holder, self.target).into(),
        };
        let flags = flags.iter().map(|flag| Flag {
            when: cx.store.logic.all([reaches(flag), self.target.when, flag.when]),
            ..*flag
        });
        flags.filter(|flag| !flag.when.is_false()).collect()
    }

    /// Where a package's target, an unknown definition or the HIP language may supply the macro.
    fn supplied(&self, cx: &Context) -> Cond {
        let store = cx.store;
        let supplies = |name: Text| {
            let is_foreign = cx
                .project
                .resolve(name)
                .all(|(it, _)| matches!(it.provenance, Provenance::Package(_)));
            let brings_hip =
                |package: &knowledge::Package| package.name == "hip" || !package.has_module;
            let is_target = store.str(name).contains("::")
                && knowledge::package_providing(store.str(name)).is_none_or(brings_hip);
            is_foreign && is_target
                || store.opaques(name).any(|hole| !matches!(hole.subject, Subject::Found(_)))
                    && store.sole_hole(name).is_some()
        };
        let targets = self.linked.iter().filter(|link| supplies(*link.0)).map(|link| *link.1);
        let definitions = self.target.property(store, "COMPILE_DEFINITIONS").iter();
        let unknown = definitions
            .filter(|it| matches!(store.sole_hole(it.text), Some(Hole::Opaque(_))))
            .map(|it| it.when);
        store.logic.any(targets.chain(unknown).chain([sources::has_language(
            cx,
            self.target,
            "HIP",
            ".hip",
        )]))
    }
}

/// The index into [`PLATFORMS`] of the macro that a flag defines.
fn platform(flag: &Flag) -> Option<usize> {
    let name = flag.word.strip_prefix("-D").unwrap_or(flag.word).strip_prefix(PREFIX)?;
    PLATFORMS.iter().position(|(_, endings)| endings.iter().any(|ending| name.starts_with(ending)))
}

fn conflicting(cx: &mut Context, target: &Target, macros: &[Flag]) {
    let store = cx.store;
    let is_wide = |flag: &Flag| {
        flag.holder.is_variable()
            || code::storing(store, flag.origin).is_some_and(|it| it.name().starts_with("add_"))
    };
    for (index, later) in macros.iter().enumerate() {
        let differs = |it: &&Flag| {
            platform(it).zip(platform(later)).is_some_and(|(a, b)| a != b)
                && it.wrapping.language == later.wrapping.language
                && [it, later].iter().all(|it| {
                    it.holder.target().is_some() || it.holder.name.starts_with("CMAKE_CXX_")
                })
        };
        for earlier in macros[..index].iter().filter(differs) {
            let (general, special) = if is_wide(later) && !is_wide(earlier) {
                (later, earlier)
            } else {
                (earlier, later)
            };
            let when = code::plausible(cx, store.and(general.when, special.when));
            if !cx.possible(when) {
                continue;
            }
            let message = format!(
                "`{}` gets both `{}` and `{}`, and HIP's headers accept only one platform",
                store.show(target.name),
                store.show(general.text),
                store.show(special.text)
            );
            let report = Report::error(when, message)
                .at(special.origin, PREFIX)
                .note(cx.written(general.origin, PREFIX).map(|step| step.site), "the other macro comes from here")
                .help("define them in branches that exclude each other, or link `hip::host`, which picks one");
            cx.report(report.fix(exclude(cx, general, special)));
        }
    }
}

/// Keeps the general macro from the settings in which an option asks for the special one.
fn exclude(cx: &Context, general: &Flag, special: &Flag) -> Option<Fix> {
    let command = code::editable(cx, cx.written(general.origin, PREFIX)?.site)?;
    let chooser = CommandEditor::at(cx.store, cx.written(special.origin, PREFIX)?.site)?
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

fn missing(cx: &mut Context, usage: &Usage, headers: &[Flag], macros: &[Flag]) {
    let store = cx.store;
    let is_chosen_badly = |flag: &Flag| {
        let first = store
            .trail(flag.origin, PREFIX)
            .first()
            .and_then(|step| CommandEditor::at(store, step.site));
        first.is_some_and(|it| it.is("set") && is_in_open_dispatch(it))
    };
    if headers.is_empty() || macros.iter().any(is_chosen_badly) {
        return;
    }
    let defining = macros
        .iter()
        .filter(|flag| flag.word.contains(PREFIX) || flag.word == "-xhip" || flag.before == "-x");
    let defined = store.or(store.logic.any(defining.map(|flag| flag.when)), usage.supplied(cx));
    for header in headers {
        let when = code::plausible(cx, store.logic.all([header.when, !defined, !cx.project.blind]));
        if !cx.possible(when) {
            continue;
        }
        let when = store.and(when, !copied(cx));
        let Some(setting) = cx.nearest(when) else { continue };
        let is_own = header.holder.target().is_some_and(|it| std::ptr::eq(it, usage.target))
            && code::storing(store, header.origin).is_none_or(|it| !it.is("include_directories"));
        let uses_headers = is_own && owner(store, header) == Some(Owner::Hip)
            || sources::mention(cx, usage.target, "hip/hip_runtime");
        if !uses_headers || sources::mention(cx, usage.target, &format!("define {PREFIX}")) {
            continue;
        }
        let chosen = PLATFORMS.iter().position(|it| {
            platform_is(store, it.0).is_some_and(|is| store.logic.holds(is, &setting))
        });
        let nearby = macros
            .iter()
            .filter(|flag| cx.possible(store.and(flag.when, header.when)))
            .find_map(platform);
        let name = chosen.or(nearby).map_or("*__", |index| PLATFORMS[index].1[0]);
        let message = format!(
            "`{}` uses HIP's headers without `{PREFIX}{name}`, and they stop with an error if no platform macro is defined",
            store.show(usage.target.name)
        );
        let step = store.last_step(header.origin).and_then(|step| code::own_site(cx, step));
        let mut report = Report::error(when, message).at(header.origin, "}/include");
        if let Some(site) = step {
            report = report.at_site(site);
        }
        let fix = define(cx, usage.target, header, when, nearby).filter(|_| is_own);
        cx.report(
            report
                .help("link `hip::host`, or define the macro wherever the headers are used")
                .fix(fix),
        );
    }
}

/// Where the project reads the properties of HIP's targets, and so may hand their macro on.
fn copied(cx: &Context) -> Cond {
    let reads = |it: CommandEditor| it.is("get_target_property") || it.is("get_property");
    let copies = |it: CommandEditor| {
        it.words().any(|word| word == "hip::host" || word == "hip::device")
            && (reads(it)
                || code::called(cx, it)
                    .is_some_and(|function| code::body(cx.store, function).any(reads)))
    };
    let copying = cx
        .project
        .reached
        .iter()
        .filter(|it| CommandEditor::at(cx.store, it.site).is_some_and(copies));
    cx.store.logic.any(copying.map(|it| it.when))
}

/// Defines the macro after the command that adds the headers.
fn define(
    cx: &Context,
    target: &Target,
    header: &Flag,
    missing: Cond,
    nearby: Option<usize>,
) -> Option<Fix> {
    let store = cx.store;
    let command = code::outermost_call(cx, store.last_step(header.origin)?)
        .filter(|it| !code::is_repeated(*it))?;
    let name = code::literal(store.str(target.name))?;
    let define = |index: usize| {
        format!("target_compile_definitions({name} PRIVATE {PREFIX}{})", PLATFORMS[index].1[0])
    };
    let lacking = PLATFORMS.iter().enumerate().filter(|(_, it)| {
        platform_is(store, it.0).is_some_and(|is| cx.possible(store.and(is, missing)))
    });
    let branches: Vec<_> = lacking
        .map(|(index, it)| format!("if(HIP_PLATFORM STREQUAL \"{}\")\n  {}\n", it.0, define(index)))
        .collect();
    let code = match nearby {
        Some(index) if branches.is_empty() || branches.len() == PLATFORMS.len() => define(index),
        _ if branches.is_empty() => return None,
        _ => format!("{}endif()", branches.join("else")),
    };
    Some(Fix {
        title: "Define the platform's macro".into(),
        safety: Safety::Unsafe,
        edits: vec![command.insert_after(code)],
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, fixed};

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
}
