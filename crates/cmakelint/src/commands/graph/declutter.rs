//! Leaves out of a picture what would only crowd it.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::data::{Edge, Graph, Visibility};

/// How many targets are searched for another way to a linked one. A link that only a longer way
/// implies is drawn.
const MAX_VISITED: usize = 200;

/// For each target's number, the numbers of what it links.
type Links<'a> = Vec<Vec<(usize, &'a Edge)>>;

/// Drops what the project's libraries do not link, and each link that the others imply.
pub fn declutter(graph: &mut Graph, keep_programs: bool) {
    let libraries = graph.targets.iter().filter(|(_, node)| node.is_own_library);
    let libraries: Vec<_> = libraries.map(|(name, _)| name.clone()).collect();
    if !keep_programs && !libraries.is_empty() {
        graph.narrow(libraries);
    }
    let mut implied = implied_links(graph).into_iter();
    for node in graph.targets.values_mut() {
        node.edges.retain(|_, _| implied.next() != Some(true));
    }
}

/// For each link of the graph, in order, whether it can go.
fn implied_links(graph: &Graph) -> Vec<bool> {
    let mut numbers: FxHashMap<&String, usize> = graph.targets.keys().zip(0..).collect();
    let mut number = |name| {
        let next = numbers.len();
        *numbers.entry(name).or_insert(next)
    };
    let nodes = graph.targets.values();
    let mut links: Links = nodes
        .map(|node| node.edges.iter().map(|(to, edge)| (number(to), edge)).collect())
        .collect();
    let mut implied = Vec::new();
    for from in 0..links.len() {
        for (to, edge) in links[from].clone() {
            let can_go = is_implied(&links, from, to, edge);
            // In a cycle, two links may each imply the other.
            if can_go {
                links[from].retain(|link| link.0 != to);
            }
            implied.push(can_go);
        }
    }
    implied
}

/// Whether `from` gets `to` through another link too, just as visibly.
fn is_implied(links: &Links, from: usize, to: usize, direct: &Edge) -> bool {
    let holds_too = |edge: &Edge| edge.when.is_none() || edge.when == direct.when;
    let stands_in = |(other, edge): &&(usize, &Edge)| {
        let is_as_visible = [Visibility::Public, direct.visibility].contains(&edge.visibility);
        *other != to && is_as_visible && holds_too(edge)
    };
    let passes_on =
        |link: &&(usize, &Edge)| link.1.visibility != Visibility::Private && holds_too(link.1);
    let first = links[from].iter().filter(stands_in).take(MAX_VISITED);
    let mut pending: VecDeque<_> = first.map(|link| link.0).collect();
    let mut seen = FxHashSet::from_iter([from]);
    while let Some(target) = pending.pop_front().filter(|_| seen.len() <= MAX_VISITED) {
        if seen.insert(target) {
            for &(next, _) in links.get(target).into_iter().flatten().filter(passes_on) {
                if next == to {
                    return true;
                }
                pending.push_back(next);
            }
        }
    }
    false
}
