//! SARIF 2.1.0.

use std::collections::BTreeMap;
use std::path::Path;

use cmakelint_edit::{Edit, Fix};
use cmakelint_lint::{Finding, Location, Rule};
use cmakelint_model::GapKind;
use cmakelint_syntax::Span;
use cmakelint_workspace::{Gap, Lines, read};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Results, ci, safety_name, sentence, severity_name};

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn log(results: &Results) -> Value {
    let rules: BTreeMap<_, _> =
        results.findings.iter().map(|finding| (finding.rule.name, finding.rule)).collect();
    let findings = results.findings.iter().zip(ci::fingerprints(results));
    let findings = findings.map(|(finding, fingerprint)| result(results, finding, fingerprint));
    let notification = |gap: &&Gap| {
        json!({
            "level": if gap.kind == GapKind::Limit { "error" } else { "note" },
            "message": message(&gap.message),
            "locations": gap.location.iter().map(|place| location(results, place)).collect::<Value>(),
        })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "cmakelint",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": rules.into_values().map(descriptor).collect::<Value>(),
            }},
            "invocations": [{
                "executionSuccessful": results.gaps.iter().all(|gap| gap.kind != GapKind::Limit),
                "toolExecutionNotifications": results.gaps.iter().map(notification).collect::<Value>(),
            }],
            "columnKind": "unicodeCodePoints",
            "results": findings.collect::<Value>(),
        }],
    })
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "help": {"text": rule.explanation, "markdown": rule.explanation},
        "defaultConfiguration": {"level": severity_name(rule.severity)},
    })
}

fn result(results: &Results, finding: &Finding, fingerprint: String) -> Value {
    let related = finding.related.iter().enumerate().map(|(index, note)| {
        let mut related = location(results, &note.location);
        related["id"] = index.into();
        related["message"] = message(&note.message);
        related
    });
    let help = finding.help.as_ref().map_or_else(String::new, |help| format!("\nhelp: {help}"));
    let fixes = finding.fix.iter().map(|proposal| fix(results, &finding.location, proposal));
    json!({
        "ruleId": finding.rule.name,
        "level": severity_name(finding.severity),
        "message": message(&(sentence(finding) + &help)),
        "locations": [location(results, &finding.location)],
        "relatedLocations": related.collect::<Value>(),
        "partialFingerprints": {"cmakelint/v1": fingerprint},
        "fixes": fixes.collect::<Value>(),
    })
}

/// In a SARIF message, brackets make links and braces make placeholders.
fn message(text: &str) -> Value {
    let text = text.replace('[', "\\[").replace(']', "\\]");
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

fn artifact(results: &Results, path: &Path) -> Value {
    json!({"uri": utf8_percent_encode(&results.file(path), ESCAPED_IN_PATHS).to_string()})
}

fn region(lines: &Lines, span: Span) -> Value {
    let (start, end) = (lines.position(span.start), lines.position(span.end));
    json!({
        "startLine": start.line, "startColumn": start.column,
        "endLine": end.line, "endColumn": end.column,
    })
}

fn location(results: &Results, place: &Location) -> Value {
    json!({"physicalLocation": {
        "artifactLocation": artifact(results, &place.path),
        "region": region(results.lines(place), place.span),
    }})
}

fn fix(results: &Results, place: &Location, fix: &Fix) -> Value {
    let mut by_file: BTreeMap<&Path, Vec<&Edit>> = BTreeMap::new();
    fix.edits.iter().for_each(|edit| by_file.entry(&edit.path).or_default().push(edit));
    let change = |(path, edits): (&Path, Vec<&Edit>)| {
        let replacements = |lines: &Lines| {
            let replacement = |edit: &&Edit| {
                json!({
                    "deletedRegion": region(lines, edit.span),
                    "insertedContent": {"text": String::from_utf8_lossy(&edit.text)},
                })
            };
            edits.iter().map(replacement).collect::<Value>()
        };
        let replacements = if path == place.path {
            replacements(results.lines(place))
        } else {
            replacements(&Lines::new(&read::bytes(path).unwrap_or_default()))
        };
        json!({"artifactLocation": artifact(results, path), "replacements": replacements})
    };
    json!({
        "description": message(&fix.title),
        "artifactChanges": by_file.into_iter().map(change).collect::<Value>(),
        "properties": {"safety": safety_name(fix.safety)},
    })
}
