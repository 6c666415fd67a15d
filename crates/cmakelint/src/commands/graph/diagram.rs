//! The graph as a picture, in DOT or Mermaid.

use std::collections::{BTreeMap, BTreeSet};

use super::data::{Edge, Graph, Visibility};
use crate::output::shorten;
use crate::terminal::printable;

/// A longer condition would crowd out the graph.
const MAX_LABEL: usize = 40;

#[derive(Clone, Copy)]
enum Role {
    Exported,
    Internal,
    /// Imported, or no target at all.
    External,
}

struct Shape<'a> {
    name: &'a str,
    when: Option<&'a str>,
    role: Role,
    is_program: bool,
}

impl Shape<'_> {
    fn label(&self, escape: fn(&str) -> String, line_break: &str) -> String {
        match self.when {
            Some(when) => {
                format!("{}{line_break}if {}", escape(self.name), escape(&shorten(when, MAX_LABEL)))
            }
            None => escape(self.name),
        }
    }
}

/// The shapes, and the edges between their indices. Names appear in labels only, so that none can
/// be taken for syntax.
fn layout(graph: &Graph) -> (Vec<Shape<'_>>, Vec<(usize, usize, &Edge)>) {
    let exported = graph.exported();
    let names: BTreeSet<_> =
        graph.targets.iter().flat_map(|(name, node)| node.edges.keys().chain([name])).collect();
    let index: BTreeMap<_, _> = names.iter().copied().zip(0..).collect();
    let shapes = names.iter().map(|name| {
        let built = graph.targets.get(*name).filter(|node| !node.imported);
        let role = match built {
            Some(_) if exported.contains(name.as_str()) => Role::Exported,
            Some(_) => Role::Internal,
            None => Role::External,
        };
        let is_program = built.is_some_and(|node| !node.kind.ends_with("LIBRARY"));
        Shape { name, when: built.and_then(|node| node.when.as_deref()), role, is_program }
    });
    let index = &index;
    let edges = graph.targets.iter().flat_map(|(from, node)| {
        node.edges.iter().map(move |(to, edge)| (index[from], index[to], edge))
    });
    (shapes.collect(), edges.collect())
}

pub fn dot(graph: &Graph) -> Vec<String> {
    let escape = |text: &str| {
        printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
    };
    let (shapes, edges) = layout(graph);
    let mut lines = Vec::from([
        "digraph targets {",
        "  graph [rankdir=LR, nodesep=0.15, fontname=Helvetica, fontsize=10, label=\"blue: exported    white: internal    grey: external    dashed: private link\"];",
        "  node [shape=box, style=filled, fontname=Helvetica, fontsize=11, height=0.3];",
        "  edge [color=\"#666666\", fontcolor=\"#9a3412\", fontname=Helvetica, fontsize=9, arrowsize=0.7];",
    ].map(String::from));
    for (id, shape) in shapes.iter().enumerate() {
        let paint = match shape.role {
            Role::Exported => "fillcolor=\"#bfdbfe\", penwidth=2",
            Role::Internal => "fillcolor=white",
            Role::External => "fillcolor=\"#eeeeee\", color=\"#aaaaaa\"",
        };
        let outline = if shape.is_program { ", style=\"filled,rounded\"" } else { "" };
        lines
            .push(format!("  n{id} [label=\"{}\", {paint}{outline}];", shape.label(escape, "\\n")));
    }
    for (from, to, edge) in edges {
        let style = if edge.visibility == Visibility::Private { "dashed" } else { "solid" };
        let label = edge.when.as_ref().map_or(String::new(), |when| {
            format!(
                ", label=\"{}\", labeltooltip=\"{}\"",
                escape(&shorten(when, MAX_LABEL)),
                escape(when)
            )
        });
        lines.push(format!("  n{from} -> n{to} [style={style}{label}];"));
    }
    lines.push("}".to_owned());
    lines
}

pub fn mermaid(graph: &Graph) -> Vec<String> {
    let escape = |text: &str| {
        let is_plain = |c: char| c.is_alphanumeric() || " _-+./()…".contains(c);
        printable(text)
            .chars()
            .map(|c| if is_plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) })
            .collect()
    };
    let (shapes, edges) = layout(graph);
    let mut lines = Vec::from(
        [
            "flowchart LR",
            "  classDef exported fill:#bfdbfe,stroke:#000,stroke-width:2px,color:#000",
            "  classDef internal fill:#fff,stroke:#000,color:#000",
            "  classDef external fill:#eee,stroke:#aaa,color:#000",
        ]
        .map(String::from),
    );
    for (id, shape) in shapes.iter().enumerate() {
        let class = match shape.role {
            Role::Exported => "exported",
            Role::Internal => "internal",
            Role::External => "external",
        };
        let (open, close) = if shape.is_program { ('(', ')') } else { ('[', ']') };
        lines.push(format!("  n{id}{open}\"{}\"{close}:::{class}", shape.label(escape, "<br>")));
    }
    for (from, to, edge) in edges {
        let arrow = if edge.visibility == Visibility::Private { "-.->" } else { "-->" };
        let label = edge
            .when
            .as_ref()
            .map_or(String::new(), |when| format!("|\"{}\"|", escape(&shorten(when, MAX_LABEL))));
        lines.push(format!("  n{from} {arrow}{label} n{to}"));
    }
    lines
}
