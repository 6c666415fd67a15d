//! The generator expressions that CMake refuses.

use cmakelint_edit::Safety;
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, Item, Site, Text};
use cmakelint_syntax::Span;
use cmakelint_syntax::genex::{self, Expression, Node};
use rustc_hash::FxHashMap;

use crate::rules::shared::settings::{Arising, arising_by_options};
use crate::rules::shared::{code, spelling};
use crate::{Context, Report};

#[derive(Clone)]
enum Fault {
    UnknownName(String),
    /// A condition is neither 0 nor 1. `opener` is the text before it, such as `$<NOT:`.
    NoCondition {
        opener: String,
        value: String,
    },
    /// An `$<IF>` does not have three parameters.
    NoChoice,
}

pub fn check(cx: &mut Context) {
    let (store, project) = (cx.store, cx.project);
    let targets = project.targets.iter().map(|target| (target.when, &target.properties));
    let owners = targets.chain(project.sources.values().map(|values| (Cond::TRUE, values)));
    let lists = owners.flat_map(|(when, values)| {
        values.iter().map(move |(name, value)| (when, Some(store.str(name)), value.items()))
    });
    let lists = lists.chain(project.expressions.iter().map(|it| (Cond::TRUE, None, &it.1[..])));
    let (mut faults, mut found) = (FxHashMap::<Text, Option<Fault>>::default(), Vec::new());
    for (when, property, items) in lists {
        for item in items.iter().filter(|item| item.text.has_angles()) {
            let Some(fault) =
                faults.entry(item.text).or_insert_with(|| fault(store.str(item.text)))
            else {
                continue;
            };
            // CMake does not look into the project's own properties.
            if property.is_some_and(|name| knowledge::properties().all(|it| it.name != name)) {
                continue;
            }
            let when = store.and(when, item.when);
            found.extend(place(cx, item, fault).map(|site| (site, when, (site, fault.clone()))));
        }
    }
    for (reached, command) in code::reached(cx, &["add_custom_command", "file", "install"]) {
        if command.is("file") && command.word(0) != "GENERATE" {
            continue;
        }
        for (word, argument) in command.words().zip(command.arguments()) {
            let Some(name) = unknown_name(&word) else { continue };
            let site = Site { span: argument.span, ..reached.site };
            let site = code::narrow(store, site, &format!("$<{name}")).unwrap_or(site);
            found.push((site, reached.when, (site, Fault::UnknownName(name.into()))));
        }
    }
    for Arising { when, found, .. } in arising_by_options(cx, found) {
        let (site, fault) = &found[0];
        cx.report(report(cx, fault, when, *site));
    }
}

fn unknown_name(text: &str) -> Option<&str> {
    code::expression_names(text).find(|name| knowledge::generator_expression(name).is_none())
}

/// A text may hold only the start of an expression, and then just its names tell.
fn fault(text: &str) -> Option<Fault> {
    let name = unknown_name(text).map(|name| Fault::UnknownName(name.into()));
    name.or_else(|| in_nodes(&genex::parse(text)))
}

fn in_nodes(nodes: &[Node]) -> Option<Fault> {
    nodes.iter().find_map(|node| match node {
        Node::Text(_) => None,
        Node::Expression(expression) => in_expression(expression),
    })
}

/// Only what is evaluated under every configuration counts.
fn in_expression(expression: &Expression) -> Option<Fault> {
    let Expression { name, parameters, content, .. } = expression;
    let condition = |opener: String, nodes: &[Node]| match *nodes {
        [] => Some(Fault::NoCondition { opener, value: String::new() }),
        [Node::Text(value)] if !matches!(value, "0" | "1") && value.is_ascii() => {
            Some(Fault::NoCondition { opener, value: value.into() })
        }
        _ => in_nodes(nodes),
    };
    match expression.literal_name() {
        Some("IF") if parameters.len() != 3 && content.is_ascii() => Some(Fault::NoChoice),
        Some(name @ ("AND" | "IF" | "NOT" | "OR")) => {
            condition(format!("$<{name}:"), parameters.first()?)
        }
        Some(_) => None,
        None if parameters.is_empty() => None,
        None => condition("$<".into(), name),
    }
}

/// The start of the expression, with the reference that follows it if that is at fault.
fn place(cx: &Context, item: &Item, fault: &Fault) -> Option<Site> {
    let (opener, value) = match fault {
        Fault::UnknownName(name) => ("$<", &**name),
        Fault::NoCondition { opener, value } => (&**opener, &**value),
        Fault::NoChoice => ("$<", "IF:"),
    };
    let written =
        |needle: &str| code::narrow(cx.store, cx.written(item.origin, needle)?.site, needle);
    let literal = || written(&format!("{opener}{value}")).filter(|_| !value.is_empty());
    literal().or_else(|| {
        let start = written(&format!("{opener}${{"))?;
        let rest = &cx.store.file(start.file).source.bytes[start.span.end as usize..];
        let end = start.span.end + memchr::memchr(b'}', rest)? as u32 + 1;
        // What is empty because nothing here sets it may be set by a package.
        let name = Site { span: Span { start: start.span.end, end: end - 1 }, ..start };
        let is_known =
            !value.is_empty() || code::assignment(cx, &cx.store.site_text(name)).is_some();
        is_known.then_some(Site { span: Span { end, ..start.span }, ..start })
    })
}

fn report(cx: &Context, fault: &Fault, when: Cond, site: Site) -> Report {
    let written = cx.store.site_text(site);
    let reference = written.find("${").map(|start| &written[start..]);
    let error =
        |problem: &str| Report::error(when, format!("{problem}, so CMake stops")).at_site(site);
    match (fault, reference) {
        (Fault::NoChoice, _) => {
            error("`$<IF>` takes a condition and two values, and no other comma")
        }
        (Fault::UnknownName(value) | Fault::NoCondition { value, .. }, Some(reference)) => {
            let next = cx.store.file(site.file).source.bytes.get(site.span.end as usize);
            let is_whole =
                matches!(next, Some(b':' | b',' | b'>')) && reference.matches('{').count() == 1;
            let (value, right) = (shown(value), format!("$<BOOL:{reference}>"));
            let fix = code::respell(cx, site, reference, &right, Safety::Safe);
            error(&format!("`{reference}` is {value} here, but the condition of a generator expression must be 0 or 1"))
                .help(format!("write `{right}`"))
                .fix(fix.filter(|_| is_whole))
        }
        (Fault::NoCondition { value, .. }, None) => error(&format!(
            "the condition of a generator expression is {} and not 0 or 1",
            shown(value)
        )),
        (Fault::UnknownName(name), None) => {
            let report = error(&format!("`$<{name}>` is not a generator expression"));
            match spelling::meant(name, knowledge::generator_expressions().map(|it| it.0)) {
                Some(meant) => report.help(format!("write `$<{meant}>`")).fix(code::respell(
                    cx,
                    site,
                    name,
                    meant,
                    Safety::Safe,
                )),
                None => report,
            }
        }
    }
}

fn shown(value: &str) -> String {
    if value.is_empty() { "empty".into() } else { format!("`{value}`") }
}
