//! `file(GENERATE)` and `file(CONFIGURE)`.

use cmakelint_model::{Content, Item, Rendering, Segment, Site, Store, View};
use cmakelint_syntax::Span;
use cmakelint_syntax::genex::{self, Node};

use crate::commands::configure;
use crate::machine::Machine;

pub fn generate(machine: &mut Machine, form: &str, args: &[Item]) {
    let (store, binary) = (machine.store, machine.binary_dir());
    let after =
        |keyword| args.iter().skip_while(|&&arg| store.str(arg.text) != keyword).nth(1).copied();
    machine.each(after("OUTPUT"), |machine, output| {
        let write = |machine: &mut Machine, content| machine.generate(output, binary, content);
        if let Some(text) = after("CONTENT") {
            let segments = vec![configure::segment_of(machine, text)];
            let content = match form {
                "CONFIGURE" => {
                    let template = configure::template_from(machine, args);
                    Content::Text(configure::render(machine, &segments, template))
                }
                _ => evaluated(machine, output, Rendering { segments, template: None }),
            };
            return write(machine, content);
        }
        write(machine, Content::Opaque);
        let Some(input) = after("INPUT").map(|input| machine.source_path(input.text)) else {
            return;
        };
        for (when, located) in machine.locate(input) {
            let Some(rendering) = configure::text_of(machine, located) else { continue };
            let content = evaluated(machine, output, rendering);
            machine.under(when, |machine| write(machine, content));
        }
    });
}

/// The text with its generator expressions evaluated, if it is one that is read later.
fn evaluated(machine: &Machine, output: Item, mut rendering: Rendering) -> Content {
    let store = machine.store;
    let has_expression = |segment: &Segment| store.str(segment.text).contains("$<");
    if rendering.segments.iter().any(has_expression) {
        if !configure::is_package_code(machine.str(output)) {
            return Content::Opaque;
        }
        let segments = rendering.segments.iter().copied();
        let mut open = Default::default();
        rendering.segments = segments.flat_map(|it| parts(store, it, &mut open)).collect();
    }
    Content::Text(rendering)
}

/// A segment, with a value for each expression in it. `open` holds the start of an expression
/// that an earlier segment has left unclosed, and how deeply.
fn parts(store: &Store, segment: Segment, (open, depth): &mut (String, usize)) -> Vec<Segment> {
    let mut parts = Vec::new();
    let mut offset = 0;
    // Line by line, so that an expression around a substitution costs only its own line's place.
    for line in store.str(segment.text).split_inclusive('\n') {
        let site = segment.site.map(|site| match segment.verbatim {
            true => {
                let start = site.span.start as usize + offset;
                Site { span: Span::new(start, start + line.len()), ..site }
            }
            false => site,
        });
        offset += line.len();
        open.push_str(line);
        *depth = genex::depth_after(line, *depth);
        if *depth == 0 {
            let text = store.text(&values(store, &std::mem::take(open)));
            let verbatim = segment.verbatim && store.str(text) == line;
            parts.push(Segment { text, site, verbatim, ..segment });
        }
    }
    parts
}

fn values(store: &Store, text: &str) -> String {
    let value = |node: &Node<'_>| match node {
        Node::Text(text) => (*text).to_owned(),
        Node::Expression(expression) => {
            let whole = Item::new(store.text(expression.source), Default::default());
            let known = |item: Item| match store.str(item.text).contains("$<") {
                true => item.with_text(store.unknown()),
                false => item,
            };
            let entries = store.entries(&[whole], View::Build).into_iter();
            let items: Vec<Item> = entries.map(|entry| known(entry.item())).collect();
            store.str(store.piece(items.into())).to_owned()
        }
    };
    genex::parse(text).iter().map(value).collect()
}
