//! The graph as text for a terminal.

use super::data::{Fact, Graph};
use crate::output::shorten;

const MAX_CONDITION: usize = 120;

/// The lines of the listing: each target with its links, then the export sets.
pub fn lines(graph: &Graph) -> Vec<String> {
    let exported = graph.exported();
    let mut lines = Vec::new();
    for (name, node) in &graph.targets {
        let imported = if node.imported { "imported " } else { "" };
        let mut traits = vec![imported.to_owned() + &node.kind.to_lowercase().replace('_', " ")];
        traits.extend(node.aliases.iter().map(|alias| format!("alias {alias}")));
        traits.extend(exported.contains(name.as_str()).then(|| "exported".to_owned()));
        lines.push(format!("{name} ({}){}", traits.join(", "), suffix(&node.when)));
        for (linked, edge) in &node.edges {
            lines.push(format!("    {:9} {linked}{}", edge.visibility.name(), suffix(&edge.when)));
        }
        for Fact { item, when } in &node.defines {
            lines.push(format!("    defines   {item}{}", suffix(when)));
        }
    }
    for (name, export) in &graph.exports {
        let namespace = match export.namespace.as_str() {
            "" => String::new(),
            namespace => format!(" (namespace {namespace})"),
        };
        lines.extend([String::new(), format!("export set {name}{namespace}")]);
        for Fact { item, when } in &export.targets {
            lines.push(format!("    {item}{}", suffix(when)));
        }
    }
    lines
}

pub fn suffix(when: &Option<String>) -> String {
    when.as_ref().map_or(String::new(), |when| format!("  if {}", shorten(when, MAX_CONDITION)))
}
