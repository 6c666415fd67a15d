//! Any bytes parse, into spans that are in bounds and blocks that nest.

#![no_main]

use cmakelint_syntax::{Dialect, Listfile, genex, parse, references, template};

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    for dialect in [Dialect::Listfile, Dialect::Template] {
        check_tree(&parse(source, dialect), source);
    }
    let text = String::from_utf8_lossy(source);
    for at_only in [false, true] {
        for substitution in template::substitutions(&text, at_only) {
            assert!(text[substitution.span.range()].contains(substitution.name));
        }
    }
    for line in text.lines() {
        for piece in references::parse(line).unwrap_or_default() {
            if let references::Piece::Reference(reference) = piece {
                assert!(line[reference.span.range()].ends_with('}'));
            }
        }
        let spelt = genex::parse(line).into_iter().map(|node| match node {
            genex::Node::Text(text) => text,
            genex::Node::Expression(expression) => expression.source,
        });
        assert_eq!(spelt.collect::<String>(), line);
    }
});

fn check_tree(file: &Listfile, source: &[u8]) {
    for span in file.errors.iter().map(|error| &error.span).chain(&file.comments) {
        assert!(source.get(span.range()).is_some());
    }
    for (index, command) in file.commands.iter().enumerate() {
        assert!(source.get(command.span.range()).is_some() && command.span.contains(command.name));
        for argument in file.arguments(command) {
            assert!(command.span.contains(argument.span));
            assert!(source.get(argument.content.range()).is_some());
        }
        for end in [command.body_end, command.block_end] {
            assert!((index + 1..=file.commands.len()).contains(&(end as usize)));
        }
        if let Some(parent) = command.parent.map(|parent| parent as usize) {
            assert!(parent < index && command.block_end <= file.commands[parent].body_end);
        }
    }
}
