//! The formats that CI systems read: GitHub's annotations, GitLab's Code Quality, and JUnit.

use cmakelint_lint::{Finding, Severity};
use cmakelint_workspace::baseline::Fingerprint;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Place, Results, sentence, severity_name};
use crate::terminal::printable;

pub fn github(results: &Results, finding: &Finding) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(&printable(text)).replace(':', "%3A").replace(',', "%2C");
    let Place { file, start, end } = results.place(&finding.location);
    // GitHub takes columns only for a place within one line.
    let columns = if start.line == end.line {
        format!(",col={},endColumn={}", start.column, end.column)
    } else {
        String::new()
    };
    format!(
        "::{} file={},line={},endLine={}{columns},title={}::{}\n",
        severity_name(finding.severity),
        property(&file),
        start.line,
        end.line,
        property(finding.rule.name),
        data(&results.paragraph(finding))
    )
}

/// For each finding, a hash that no other has and that moved lines leave alone.
pub fn fingerprints(results: &Results) -> Vec<String> {
    let mut repeats: FxHashMap<String, usize> = FxHashMap::default();
    let hash = |finding: &&Finding| {
        let Fingerprint { file, rule, code } = Fingerprint::new(finding, results.cwd);
        let key = format!("{file}\0{rule}\0{code}");
        let repeat = repeats.entry(key.clone()).and_modify(|count| *count += 1).or_default();
        format!("{:x}", Sha256::digest(format!("{key}\0{repeat}")))
    };
    results.findings.iter().map(hash).collect()
}

pub fn gitlab(results: &Results) -> Value {
    let issue = |(finding, fingerprint): (&&Finding, String)| {
        let Place { file, start, end } = results.place(&finding.location);
        json!({
            "check_name": finding.rule.name,
            "description": sentence(finding),
            "fingerprint": fingerprint,
            "severity": if finding.severity == Severity::Error { "major" } else { "minor" },
            "location": {"path": file, "lines": {"begin": start.line, "end": end.line}},
        })
    };
    results.findings.iter().zip(fingerprints(results)).map(issue).collect()
}

pub fn junit(results: &Results) -> String {
    let case = |finding: &&Finding| {
        let Place { file, start, .. } = results.place(&finding.location);
        let (file, rule, severity) =
            (xml(&printable(&file)), finding.rule.name, severity_name(finding.severity));
        format!(
            "    <testcase name=\"{rule} at {}\" classname=\"{file}\" file=\"{file}\" line=\"{}\">\n      \
             <failure type=\"{severity}\" message=\"{}\">{}</failure>\n    </testcase>\n",
            xml(&results.spelt(&finding.location)),
            start.line,
            xml(&printable(&sentence(finding))),
            xml(&results.paragraph(finding))
        )
    };
    let failures = results.findings.len();
    // Some readers refuse a report without tests.
    let cases: String = match failures {
        0 => "    <testcase name=\"no findings\" classname=\"cmakelint\"/>\n".into(),
        _ => results.findings.iter().map(case).collect(),
    };
    let totals = format!(
        "name=\"cmakelint\" tests=\"{}\" failures=\"{failures}\" errors=\"0\"",
        failures.max(1)
    );
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}

/// Escapes a text that has no control characters left.
fn xml(text: &str) -> String {
    let text = text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
