use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{Cond, Item, Store, Target, is_off};

use super::flag::{Flag, Role, flags};
use super::sources::{self, compiles};
use crate::rules::project::code;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "gpu-architectures",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A GPU architecture is asked for twice, or one target lacks what its siblings get",
    explanation: "\
A GPU target that is not given the project's architectures is built for the compiler's default. It
links, and then fails or runs slowly on the devices that the other targets were built for.

An architecture that both `CUDA_ARCHITECTURES` or `HIP_ARCHITECTURES` and a flag ask for, or two
flags, is repeated on the command line, and stays there when the user chooses others. Targets that
inherit `CMAKE_<LANG>_ARCHITECTURES`, or switch the property off and use flags, are fine.

Two `-gencode` options with their operands as separate words are an error: CMake drops the second.

The fix removes the repeated flag, or gives the target its sibling's architectures.",
    bad: "\
project(solver CUDA)
add_library(dense dense.cu)
set_property(TARGET dense PROPERTY CUDA_ARCHITECTURES 80)
add_library(sparse sparse.cu)
",
    good: "\
project(solver CUDA)
set(CMAKE_CUDA_ARCHITECTURES 80)
add_library(dense dense.cu)
add_library(sparse sparse.cu)
",
    yields_to: &[],
    check: Some(check),
};

/// Each target is compared with this many of those that have architectures.
const MAX_SIBLINGS: usize = 8;

struct Language {
    name: &'static str,
    extension: &'static str,
    property: &'static str,
    /// What stands directly before an architecture in a flag.
    options: &'static [&'static str],
}

const LANGUAGES: [Language; 2] = [
    Language {
        name: "CUDA",
        extension: ".cu",
        property: "CUDA_ARCHITECTURES",
        options: &["arch=compute_", "arch=sm_", "architecture=sm_"],
    },
    Language {
        name: "HIP",
        extension: ".hip",
        property: "HIP_ARCHITECTURES",
        options: &["--offload-arch=", "--amdgpu-target="],
    },
];

/// A target, and what decides its architectures.
struct Member<'a> {
    target: &'a Target,
    /// Where it has sources in the language.
    compiles: Cond,
    /// From its property.
    listed: Vec<Item>,
    flags: Vec<Flag<'a>>,
}

impl Member<'_> {
    /// The architectures that were set for this very target.
    fn own(&self, store: &Store) -> Vec<Item> {
        let is_own = |item: &Item| {
            code::storing(store, item.origin)
                .is_some_and(|it| it.name().starts_with("set_") || it.name().starts_with("target_"))
        };
        let flags = self.flags.iter().map(|flag| Item {
            text: flag.text,
            when: flag.when,
            origin: flag.origin,
        });
        self.listed
            .iter()
            .copied()
            .chain(flags)
            .filter(is_own)
            .filter(|item| !is_off(store.str(item.text)))
            .collect()
    }

    fn has_any(&self, store: &Store) -> Cond {
        store
            .logic
            .any(self.listed.iter().map(|it| it.when).chain(self.flags.iter().map(|it| it.when)))
    }
}

fn check(cx: &mut Context) {
    let store = cx.store;
    split_options(cx);
    for language in &LANGUAGES {
        let is_enabled = cx.project.languages.iter().any(|it| store.str(it.0) == language.name);
        let found = flags(cx, Role::COMPILING, |text| {
            language.options.iter().any(|it| store.str(text).contains(it))
        });
        if !is_enabled && found.is_empty() {
            continue;
        }
        let targets = cx.project.targets.iter().filter(|it| compiles(it));
        let members: Vec<Member> =
            targets.map(|target| member(cx, language, target, &found)).collect();
        members.iter().for_each(|member| repeated(cx, language, member));
        if is_enabled {
            left_out(cx, language, &members);
        }
    }
}

/// CMake drops the second of two equal words, and so joins `-gencode A -gencode B` into one option.
fn split_options(cx: &mut Context) {
    let store = cx.store;
    let mut found = flags(cx, &[Role::CompileOption], |text| store.str(text).contains("-gencode"));
    found.retain(|flag| flag.word == "-gencode" && !flag.grouped);
    for pair in found.windows(2) {
        let [first, second] = [pair[0], pair[1]];
        let name = |flag: Flag| {
            flag.holder.target().map(|target| (target.name, flag.holder.is_interface()))
        };
        if name(first).is_some() && name(first) == name(second) && first.after != second.after {
            let message = format!(
                "`-gencode` is repeated in {}, and CMake drops the repeat, so the compiler takes `{}` for a file",
                second.holder,
                store.show(store.text(second.after))
            );
            let report =
                Report::error(code::plausible(cx, store.and(first.when, second.when)), message);
            cx.report(
                report
                    .at(second.origin, "-gencode")
                    .help("write `-gencode=...` as one word, or use `CUDA_ARCHITECTURES`"),
            );
        }
    }
}

fn member<'a>(
    cx: &Context<'a>,
    language: &Language,
    target: &'a Target,
    found: &[Flag<'a>],
) -> Member<'a> {
    let store = cx.store;
    let compiles = sources::has_language(cx, target, language.name, language.extension);
    let links = target.property(store, "LINK_LIBRARIES");
    // A directory's variable holds what its parents gave it.
    let nearest = |name: &str| {
        let sets = |id: &_| {
            store
                .existing(name)
                .is_some_and(|name| cx.project.directory(*id).variables.get(name).is_some())
        };
        cx.project.ancestors(target.directory).find(sets).unwrap_or_default()
    };
    let reaches = |flag: &&Flag| match flag.holder.target() {
        None => {
            flag.holder.name == format!("CMAKE_{}_FLAGS", language.name)
                && nearest(flag.holder.name) == flag.holder.directory
        }
        Some(holder) if flag.holder.is_interface() => links
            .iter()
            .any(|link| cx.project.resolve(link.text).any(|it| std::ptr::eq(it.0, holder))),
        Some(holder) => std::ptr::eq(holder, target),
    };
    let listed = store.whole(target.property(store, language.property));
    Member { target, compiles, listed, flags: found.iter().filter(reaches).copied().collect() }
}

/// The architecture that a flag asks for, as the property would name it.
fn architecture<'a>(language: &Language, flag: &Flag<'a>) -> Option<&'a str> {
    let (_, rest) = language.options.iter().find_map(|option| flag.word.split_once(option))?;
    rest.split(',').next()
}

fn repeated(cx: &mut Context, language: &Language, member: &Member) {
    let store = cx.store;
    for (index, flag) in member.flags.iter().enumerate() {
        let Some(name) = architecture(language, flag) else { continue };
        let listed = member
            .listed
            .iter()
            .filter(|item| store.str(item.text).split('-').next() == Some(name));
        let listed = listed.map(|item| (store.and(item.when, member.compiles), item.origin));
        // CMake removes repeats among plain options.
        let earlier = member.flags[..index].iter().filter(|it| {
            it.text == flag.text && (it.holder.is_string() || flag.holder.is_string())
        });
        for (when, other) in listed.chain(earlier.map(|it| (it.when, it.origin))) {
            let when = store.logic.all([member.target.when, flag.when, when]);
            if !cx.possible(when) {
                continue;
            }
            let when = code::plausible(cx, when);
            let message = format!(
                "`{}` asks for an architecture that `{}` is built for already, so it is on the command line twice",
                store.show(flag.text),
                store.show(member.target.name)
            );
            let needle =
                language.options.iter().find(|option| flag.word.contains(*option)).unwrap_or(&"");
            let report = Report::warning(when, message)
                .at(flag.origin, needle)
                .note(store.last_step(other).map(|step| step.site), "it is also asked for here")
                .help(format!("leave the architectures to `{}` alone", language.property));
            cx.report(report.fix(remove(cx, flag, needle)));
        }
    }
}

fn remove(cx: &Context, flag: &Flag, needle: &str) -> Option<Fix> {
    let site = cx.written(flag.origin, needle)?.site;
    let command = code::editable(cx, site).filter(|it| it.is("target_compile_options"))?;
    let index = command.argument_at(site.span)?;
    let is_whole = flag.word.starts_with('-') && !command.word(index).contains([' ', ';']);
    let edit = if command.arguments().len() == 3 {
        command.remove()
    } else {
        command.remove_arguments(index..index + 1)
    };
    is_whole.then(|| Fix {
        title: "Remove the flag".into(),
        safety: Safety::Unsafe,
        edits: vec![edit],
    })
}

fn left_out(cx: &mut Context, language: &Language, members: &[Member]) {
    let store = cx.store;
    let gpu_members = || members.iter().filter(|member| !member.compiles.is_false());
    let lacks = |member: &Member| store.and(member.compiles, !member.has_any(store));
    let lacking: Vec<&Member> = gpu_members().filter(|member| cx.possible(lacks(member))).collect();
    if lacking.is_empty() {
        return;
    }
    let siblings = gpu_members().filter_map(|member| {
        let own = member.own(store);
        let given = store.and(member.compiles, store.logic.any(own.iter().map(|it| it.when)));
        // One that is never built without them shows what is meant under other settings too.
        let always = !cx.possible(code::plausible(cx, lacks(member)));
        Some((member, *own.first()?, if always { Cond::TRUE } else { given }))
    });
    let siblings: Vec<_> = siblings.take(MAX_SIBLINGS).collect();
    let mut reports = Vec::new();
    for member in lacking {
        let lacks = code::plausible(cx, lacks(member));
        if !cx.possible(lacks) {
            continue;
        }
        let is_vendored = |member: &Member| cx.project.directory(member.target.directory).vendored;
        let others = siblings
            .iter()
            .filter(|it| !std::ptr::eq(it.0, member) && is_vendored(it.0) == is_vendored(member));
        let mut others = others.map(|&(sibling, item, given)| {
            (sibling, item, code::plausible(cx, store.and(lacks, given)))
        });
        let Some((sibling, item, when)) = others.find(|it| cx.possible(it.2)) else { continue };
        let (name, other) = (store.show(member.target.name), store.show(sibling.target.name));
        let message = format!(
            "`{name}` has {} sources but does not get the architectures that `{other}` gets, so it is built for the compiler's default device",
            language.name
        );
        let given = store.last_step(item.origin).and_then(|step| code::outermost_site(cx, step));
        let report = Report::warning(when, message)
            .at(member.target.origin, &name)
            .note(given, format!("`{other}` gets them here"))
            .help(format!(
                "set its `{0}` too, or `CMAKE_{0}` before all targets",
                language.property
            ));
        reports.push((name.into_owned(), report.fix(copy(cx, language, member, sibling))));
    }
    code::report_all(cx, reports);
}

/// Gives a target the architectures that its sibling has by the time that it is made.
fn copy(cx: &Context, language: &Language, member: &Member, sibling: &Member) -> Option<Fix> {
    let store = cx.store;
    let command = code::outermost_call(cx, store.last_step(member.target.origin)?)
        .filter(|it| !code::is_repeated(*it))?;
    let name = code::literal(store.str(member.target.name))?;
    let is_cached = |word: &str| {
        let variable =
            word.trim_matches('"').strip_prefix("${").and_then(|it| it.strip_suffix('}'));
        variable.is_some_and(|variable| {
            cx.project.cache.iter().any(|entry| store.str(entry.name) == variable)
        })
    };
    let mut steps = sibling
        .listed
        .iter()
        .flat_map(|item| store.trail(item.origin, ""))
        .map(|step| store.site_text(step.site));
    let literals = sibling
        .listed
        .iter()
        .map(|item| code::literal(store.str(item.text)).filter(|_| item.when.is_true()));
    let value = match steps.find(|word| is_cached(word)) {
        Some(reference) => reference.into_owned(),
        None => literals.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())?.join(" "),
    };
    let edits = vec![command.insert_after(format!(
        "set_property(TARGET {name} PROPERTY {} {value})",
        language.property
    ))];
    Some(Fix {
        title: format!("Give `{name}` the same architectures"),
        safety: Safety::Unsafe,
        edits,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn finds_a_flag_that_repeats_the_property() {
        assert_marked(
            &RULE,
            "project(p HIP)
            set(CMAKE_HIP_ARCHITECTURES gfx90a)
            add_library(a a.hip)
            target_compile_options(a PRIVATE --offload-arch=gfx90a) # here
            add_library(b b.hip)
            set_property(TARGET b PROPERTY HIP_ARCHITECTURES OFF)
            target_compile_options(b PRIVATE --offload-arch=gfx90a)",
        );
    }

    #[test]
    fn finds_options_that_cmake_joins() {
        assert_marked(
            &RULE,
            "add_library(a a.cu)
            target_compile_options(a PRIVATE -gencode arch=compute_80,code=sm_80)
            target_compile_options(a PRIVATE -gencode arch=compute_90,code=sm_90) # here",
        );
    }

    #[test]
    fn copies_the_siblings_architectures() {
        let expected =
            format!("{}set_property(TARGET sparse PROPERTY CUDA_ARCHITECTURES 80)\n", RULE.bad);
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, expected);
    }
}
