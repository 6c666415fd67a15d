//! Reports the words that a field of a `.pc` file lacks, and the definitions among them.

use cmakelint_edit::snippets::{Place, Script, identifier};
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{Cond, Entry, Kind, Subject, Target, Text, View};
use rustc_hash::FxHashSet;

use crate::package::consumer::Configured;
use crate::package::exported::{LINKS, OPTIONS};
use crate::package::guard::speller;
use crate::package::header_code::may_read_macro;
use crate::package::libraries::Libraries;
use crate::package::pc_file::{Line, PcFile, add_word, has, is_plain_word};
use crate::package::settings::{depends_on, is_plausible, plausible};
use crate::package::written::last_site;
use crate::package::{fix, listed};
use crate::{Context, Report};

const DEFINITIONS: &str = "INTERFACE_COMPILE_DEFINITIONS";

/// `described` are all the libraries that the file stands for, each with where it does.
pub fn check_definitions<'a>(
    cx: &mut Context<'a>,
    file: &PcFile<'a>,
    libraries: &Libraries,
    target: &Target,
    described: &[(&Target, Cond)],
    when: Cond,
) {
    let store = cx.store;
    let flags = file.words(cx, &["Cflags", "Cflags.private"]);
    let helpers = helpers(cx, libraries, target);
    let definitions = inherited(cx, target, &helpers, DEFINITIONS);
    check_stale(cx, file, target, &definitions, when);
    // These change what the headers declare.
    let shapes = |it: &Entry| {
        ["-fopenmp", "-fpack-struct", "-fshort-", "-fsigned-char", "-funsigned-char"]
            .iter()
            .any(|start| store.str(it.text).starts_with(start))
    };
    let options =
        inherited(cx, target, &helpers, OPTIONS).into_iter().filter(shapes).map(|entry| {
            let given = has(cx, &flags, |flag| flag == store.str(entry.text));
            (
                store.show(entry.text).into_owned(),
                Entry { when: store.and(entry.when, !given), ..entry },
            )
        });
    let lacking = definitions
        .into_iter()
        .filter(|it| store.is_known(it.text) && !store.str(it.text).contains('$'))
        // That one is meant for the library's own sources.
        .filter(|it| !store.str(it.text).ends_with("_EXPORTS"))
        // What a check of the builder's machine decides is no matter of the settings.
        .filter(|it| !depends_on(cx, it.when, |subject| matches!(subject, Subject::Machine(_))))
        .map(|entry| {
            let given = has(cx, &flags, |flag| defines(flag, store.str(entry.text)));
            let harms = harms_static_twin(cx, libraries, target, described, entry.text);
            let when = store.logic.all([entry.when, !given, !harms]);
            (format!("-D{}", store.show(entry.text)), Entry { when, ..entry })
        });
    let matters = |(_, it): &(String, Entry)| {
        let name = store.str(it.text).split('=').next().unwrap_or_default();
        !store.logic.disjoint(when, it.when) && may_read_macro(cx, name)
    };
    let lacking = lacking.filter(matters).chain(options).collect();
    report_lacking(cx, file, "Cflags", target, when, lacking);
}

/// Where the file also serves a static library that goes without a shared one's definition.
fn harms_static_twin(
    cx: &Context,
    libraries: &Libraries,
    target: &Target,
    described: &[(&Target, Cond)],
    definition: Text,
) -> Cond {
    let store = cx.store;
    let twins = described.iter().map(|&(twin, when)| {
        let own = inherited(cx, twin, &helpers(cx, libraries, twin), DEFINITIONS);
        let has_it =
            store.logic.any(own.iter().filter(|it| it.text == definition).map(|it| it.when));
        store.logic.all([when, twin.is(store, Kind::Static), !has_it])
    });
    store.and(target.is(store, Kind::Shared), store.logic.any(twins))
}

/// The interface libraries that a target links.
fn helpers<'a>(
    cx: &Context<'a>,
    libraries: &Libraries,
    target: &Target,
) -> Vec<(&'a Target, Cond)> {
    let (store, mut helpers) = (cx.store, Vec::new());
    // Another module may stand for any of them.
    if libraries.modules.len() > 1 {
        return helpers;
    }
    for link in store.entries(target.property(store, LINKS), View::Install) {
        let is_helper =
            |it: &Target| !link.wrapping.link_only && !it.is_imported() && !it.compiles();
        let meant = cx.project.resolve(link.text).filter(|it| is_helper(it.0));
        helpers.extend(meant.map(|(helper, when)| (helper, store.and(when, link.when))));
    }
    helpers
}

fn inherited(
    cx: &Context,
    target: &Target,
    helpers: &[(&Target, Cond)],
    property: &str,
) -> Vec<Entry> {
    let of = |&(target, when): &(&Target, Cond)| {
        let entries = cx.store.entries(target.property(cx.store, property), View::Install);
        entries.into_iter().map(move |it| Entry { when: cx.store.and(it.when, when), ..it })
    };
    [(target, Cond::TRUE)].iter().chain(helpers).flat_map(of).collect()
}

/// Reports a definition that the template spells out, and that an option takes from the target.
fn check_stale(
    cx: &mut Context,
    file: &PcFile,
    target: &Target,
    definitions: &[Entry],
    when: Cond,
) {
    let store = cx.store;
    let Some(line) = file.field("Cflags") else { return };
    for flag in store.site_text(line.site).split(' ').filter(|it| it.starts_with("-D")) {
        let same = definitions.iter().filter(|it| defines(flag, store.str(it.text)));
        let defined = store.logic.any(same.map(|it| it.when));
        if defined.is_constant() || depends_on(cx, defined, |it| !matches!(it, Subject::Cache(_))) {
            continue;
        }
        let message = format!(
            "the `Cflags` of `{}` hold `{flag}`, which consumers of the target `{}` do not get: those who use pkg-config build for another library",
            file.name(cx),
            store.show(target.name)
        );
        let report =
            Report::warning(plausible(cx, store.and(when, !defined)), message).at_site(line.site);
        cx.report(
            report.help(format!("give `{flag}` only under the settings that the target does")),
        );
    }
}

/// Whether a flag gives a definition. Only numbers are compared, since quoting differs.
fn defines(flag: &str, definition: &str) -> bool {
    let [(name, value), (wanted, other)] = [flag.trim_start_matches("-D"), definition]
        .map(|it| it.split_once('=').unwrap_or((it, "1")))
        .map(|(name, value)| (name, value.parse::<i64>().ok()));
    name == wanted && value.zip(other).is_none_or(|(value, other)| value == other)
}

pub fn report_lacking<'a>(
    cx: &mut Context<'a>,
    file: &PcFile<'a>,
    field: &str,
    target: &Target,
    when: Cond,
    mut lacking: Vec<(String, Entry)>,
) {
    let store = cx.store;
    // The file has no way to say what differs by configuration or language.
    lacking.retain(|(_, it)| {
        !store.logic.disjoint(when, it.when)
            && !depends_on(cx, it.when, |subject| matches!(subject, Subject::Usage(_)))
            && is_plausible(cx, store.and(when, it.when))
    });
    if lacking.is_empty() {
        return;
    }
    let Some(line) = file.field(field).or(file.field("Libs")).or(file.field("Cflags")) else {
        return;
    };
    let fix = repair(cx, file, (line, field), target, when, &lacking);
    for (word, entry) in &lacking {
        let (name, target) = (file.name(cx), store.show(target.name));
        let Some(setting) = cx.nearest(plausible(cx, store.and(when, entry.when))) else {
            continue;
        };
        let (here, elsewhere): (Vec<_>, Vec<_>) =
            lacking.iter().partition(|it| store.logic.holds(it.1.when, &setting));
        let others = elsewhere.iter().filter(|it| here.iter().all(|near| near.0 != it.0));
        let (mut words, others) =
            (listed(here.iter().map(|it| &it.0)), listed(others.map(|it| &it.0)));
        if !others.is_empty() {
            words = format!("{words} (and under other settings {others})");
        }
        let message = format!(
            "the `{field}` of `{name}` lack {words}, which consumers of the target `{target}` get: those who use pkg-config build without"
        );
        let report = Report::warning(plausible(cx, store.and(when, entry.when)), message)
            .at_site(line.site)
            .note(last_site(cx, entry.origin), format!("the target gets `{word}` here"))
            .help(format!("add `{word}` to `{field}`, under the same settings"))
            .fix(fix.clone());
        cx.report(report.cause(format!("lacks {}", field.trim_end_matches(".private"))));
    }
}

/// Adds the words: as they are, or by way of variables that the project sets where they are needed.
fn repair<'a>(
    cx: &Context<'a>,
    file: &PcFile<'a>,
    (line, field): (&Line, &str),
    target: &Target,
    when: Cond,
    lacking: &[(String, Entry)],
) -> Option<Fix> {
    let store = cx.store;
    let command = match Configured::of(cx, file.file)[..] {
        [only] => only.command(cx),
        _ => None,
    };
    let command =
        command.filter(|it| it.is("configure_file") && it.enclosing().all(|it| it.is("if")));
    let (mut added, mut script) = (Vec::new(), Script::default());
    let mut seen = FxHashSet::default();
    for word in lacking.iter().map(|it| &it.0).filter(|&word| seen.insert(word)) {
        let needed = store.logic.any(lacking.iter().filter(|it| it.0 == *word).map(|it| it.1.when));
        let redefines =
            word.split_once('=').is_some_and(|it| store.site_text(line.site).contains(it.0));
        if redefines || !is_plain_word(word) {
            continue;
        }
        // What the static library always needs does the shared one no harm.
        let is_always = !cx.possible(store.and(file.when, !store.and(when, needed)))
            || (field.starts_with("Libs") || field.ends_with(".private"))
                && !cx.possible(store.logic.all([when, target.is(store, Kind::Static), !needed]));
        let test = || {
            speller(cx, Place::Listfile)
                .guard(store.logic.given(store.and(when, needed), file.when))
        };
        if is_always {
            added.push((word, word.clone()));
        } else if let Some(test) = command.and_then(|_| test()) {
            let variable =
                format!("pc_{}", identifier(word.trim_start_matches('-')).to_ascii_lowercase());
            script.line(format!("set({variable} \"\")")).guarded(Some(&test), |script| {
                script.line(format!("set({variable} {word})"));
            });
            added.push((word, format!("@{variable}@")));
        }
    }
    let code = script.to_string();
    // A definition changes what consumers compile, and other builds may share the template.
    let is_safe = !added.first()?.0.starts_with("-D") && code.is_empty();
    let safety = if is_safe { Safety::Safe } else { Safety::Unsafe };
    let words: Vec<&str> = added.iter().map(|it| &*it.1).collect();
    let variables = command.filter(|_| !code.is_empty()).map(|it| it.insert_before(code));
    let edits =
        variables.into_iter().chain([add_word(cx, line, field, &words.join(" "))?]).collect();
    Some(fix(format!("Add {} to `{field}`", listed(added.iter().map(|it| it.0))), safety, edits))
}
