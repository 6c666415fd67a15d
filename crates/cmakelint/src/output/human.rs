//! Findings for people, in the manner of rustc.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use cmakelint_edit::Safety;
use cmakelint_lint::{Finding, Location, Severity};
use cmakelint_syntax::Span;

use super::{MAX_MESSAGE, Results, shorten};
use crate::terminal::printable;

pub fn renderer(colour: bool) -> Renderer {
    if colour { Renderer::styled() } else { Renderer::plain() }
}

/// The renderer trims a long line around the mark, but not the mark itself.
const MAX_MARKED: u32 = 200;

pub fn finding(results: &Results, finding: &Finding, renderer: &Renderer) -> String {
    let shown = |text: &str| printable(&shorten(text, MAX_MESSAGE)).into_owned();
    let level = if finding.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(shown(&finding.message)).id(finding.rule.name);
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
    let remarks = remarks.map(|(level, text)| level.message(shown(&text)));
    let snippet = snippet(results, &finding.location);
    renderer.render(&[Group::with_title(title).element(snippet).elements(remarks)]) + "\n\n"
}

/// Of a place with several lines, the first says where it is.
fn snippet<'a>(results: &Results, location: &Location) -> Snippet<'a, Annotation<'a>> {
    let lines = results.lines(location);
    let line = lines.around(location.span.start);
    let start = location.span.start.clamp(line.start, line.end);
    let end = location.span.end.clamp(start, line.end.min(start + MAX_MARKED));
    let up_to = |end| {
        let text = Span { start: line.start, end }.text(&location.source.bytes);
        printable(&text).into_owned()
    };
    let source = up_to(line.end.min(end + MAX_MARKED));
    let [start, end] = [start, end].map(|at| up_to(at).len());
    let [start, end] =
        [start, end].map(|at| (0..=at).rfind(|&at| source.is_char_boundary(at)).unwrap_or(0));
    Snippet::source(source)
        .line_start(lines.number(line.start))
        .path(printable(&results.file(&location.path)).into_owned())
        .annotation(AnnotationKind::Primary.span(start..end))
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
