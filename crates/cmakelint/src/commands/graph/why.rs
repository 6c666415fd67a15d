//! Why one target links another: the shortest chain, with the lines that make each link.

use std::collections::{HashSet, VecDeque};
use std::path::Path;

use cmakelint_model::{CallKind, Cond, Model, Site, Store};
use cmakelint_workspace::{Lines, paths};
use serde::Serialize;

use super::conditions::Conditions;
use super::data::{Edge, Graph, Visibility};
use super::text::suffix;

#[derive(Serialize)]
pub struct Chain {
    /// Where the whole chain exists.
    when: Option<String>,
    links: Vec<Link>,
}

#[derive(Serialize)]
struct Link {
    from: String,
    to: String,
    visibility: Visibility,
    when: Option<String>,
    /// From where the name is written to the command that links it.
    lines: Vec<Line>,
}

#[derive(PartialEq, Serialize)]
pub struct Line {
    pub file: String,
    pub line: usize,
    text: String,
}

/// One link of a chain that the search has reached.
struct Hop<'a> {
    from: &'a str,
    to: &'a str,
    edge: &'a Edge,
    /// Where the chain exists up to here.
    when: Cond,
    previous: Option<usize>,
}

impl Chain {
    /// Paths are relative to `base`.
    pub fn find(
        graph: &Graph,
        model: &Model,
        conditions: &Conditions,
        [from, to]: [&str; 2],
        base: &Path,
    ) -> Option<Self> {
        let store = &model.store;
        let hops = search(graph, store, conditions, from, to)?;
        let chain =
            std::iter::successors(hops.last(), |hop| hop.previous.map(|index| &hops[index]));
        let mut links: Vec<_> = chain
            .map(|hop| Link {
                from: hop.from.to_owned(),
                to: hop.to.to_owned(),
                visibility: hop.edge.visibility,
                when: conditions.describe(
                    hop.when,
                    hop.previous.map_or(graph.targets[from].exists, |index| hops[index].when),
                ),
                lines: lines(store, hop.edge, base),
            })
            .collect();
        links.reverse();
        Some(Self { when: conditions.describe(hops.last()?.when, Cond::TRUE), links })
    }

    pub fn lines(&self) -> Vec<String> {
        let start = self.links.first().map(|link| &*link.from);
        let names = start.into_iter().chain(self.links.iter().map(|link| &*link.to));
        let mut lines = vec![names.collect::<Vec<_>>().join(" -> ") + &suffix(&self.when)];
        for Link { from, to, visibility, when, lines: places } in &self.links {
            lines.push(String::new());
            lines.push(format!("{from} links {to} ({}){}", visibility.name(), suffix(when)));
            for Line { file, line, text } in places {
                lines.push(format!("    {file}:{line}: {text}"));
            }
        }
        lines
    }
}

/// Breadth first. The last hop ends at `goal`.
fn search<'a>(
    graph: &'a Graph,
    store: &Store,
    conditions: &Conditions,
    start: &'a str,
    goal: &str,
) -> Option<Vec<Hop<'a>>> {
    /// Conditions can tell very many ways to one target apart.
    const MAX_HOPS: usize = 100_000;
    let mut hops = Vec::new();
    let mut seen = HashSet::new();
    let mut pending = VecDeque::from([(start, Cond::TRUE, None)]);
    while let Some((from, reached, previous)) = pending.pop_front() {
        for (to, edge) in graph.targets.get(from).into_iter().flat_map(|node| &node.edges) {
            let when =
                store.and(reached, if previous.is_none() { edge.holds } else { edge.passed_on });
            let way = (to, if hops.len() < MAX_HOPS { when } else { Cond::TRUE });
            if conditions.is_possible(when) && seen.insert(way) {
                pending.push_back((to, when, Some(hops.len())));
                hops.push(Hop { from, to, edge, when, previous });
                if to == goal {
                    return Some(hops);
                }
            }
        }
    }
    None
}

fn lines(store: &Store, edge: &Edge, base: &Path) -> Vec<Line> {
    let steps = store.trail(edge.origin, store.str(edge.item));
    // A name that a wrapper writes itself is explained by the calls of the wrapper.
    let calls = steps.first().map_or(Vec::new(), |step| store.stack(step.call));
    let calls = calls.iter().filter(|call| call.kind == CallKind::Command).rev();
    let sites = calls.map(|call| call.site).chain(steps.iter().map(|step| step.site));
    let mut lines: Vec<_> = sites.map(|site| Line::at(store, site, base)).collect();
    lines.dedup();
    lines
}

impl Line {
    pub fn at(store: &Store, site: Site, base: &Path) -> Self {
        let file = store.file(site.file);
        let lines = Lines::new(&file.source.bytes);
        Self {
            file: paths::shown(&file.path, base),
            line: lines.number(site.span.start),
            text: lines.around(site.span.start).text(&file.source.bytes).trim().replace('\t', " "),
        }
    }
}
