//! Findings for people, in the manner of rustc.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use cmakelint_edit::Safety;
use cmakelint_lint::{Finding, Severity};
use cmakelint_syntax::Span;

use super::Results;
use crate::terminal::printable;

pub fn renderer(colour: bool) -> Renderer {
    if colour { Renderer::styled() } else { Renderer::plain() }
}

pub fn finding(results: &Results, finding: &Finding, renderer: &Renderer) -> String {
    let location = &finding.location;
    let lines = results.lines(location);
    // Of a place with several lines, the first says where it is.
    let line = lines.around(location.span.start);
    let [start, end] =
        [location.span.start, location.span.end].map(|at| at.clamp(line.start, line.end));
    let text =
        |start, end| printable(&Span { start, end }.text(&location.source.bytes)).into_owned();
    let (before, marked) = (text(line.start, start), text(start, end));
    let source = printable(&format!("{before}{marked}{}", text(end, line.end))).into_owned();
    let [start, end] = [before.len(), before.len() + marked.len()]
        .map(|at| (0..=at).rfind(|&at| source.is_char_boundary(at)).unwrap_or(0));
    let snippet = Snippet::source(source)
        .line_start(lines.number(line.start))
        .path(printable(&results.file(&location.path)).into_owned())
        .annotation(AnnotationKind::Primary.span(start..end));

    let level = if finding.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(printable(&finding.message)).id(finding.rule.name);
    let notes = finding
        .related
        .iter()
        .map(|note| (Level::NOTE, format!("{}: {}", results.spelt(&note.location), note.message)));
    let remarks = notes
        .chain(settings(finding).map(|text| (Level::NOTE.with_name("when"), text)))
        .chain(finding.help.clone().map(|text| (Level::HELP, text)))
        .chain(finding.fix.iter().map(|fix| {
            let flags = if fix.safety == Safety::Safe { "--fix" } else { "--fix --unsafe-fixes" };
            (Level::HELP.with_name("fix"), format!("{} ({flags})", fix.title))
        }));
    let remarks = remarks.map(|(level, text)| level.message(printable(&text).into_owned()));
    renderer.render(&[Group::with_title(title).element(snippet).elements(remarks)]) + "\n\n"
}

/// In words, then as flags to paste.
fn settings(finding: &Finding) -> Option<String> {
    let words: Vec<_> = finding.when.iter().map(|change| change.words.as_str()).collect();
    let flags: Vec<_> = finding
        .when
        .iter()
        .filter(|change| change.flag != change.words)
        .map(|change| shell_word(&change.flag))
        .collect();
    match (words.join(" and "), flags.join(" ")) {
        (words, _) if words.is_empty() => None,
        (words, flags) if flags.is_empty() => Some(words),
        (words, flags) => Some(format!("{words}: {flags}")),
    }
}

fn shell_word(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "-_=/.,:+".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
