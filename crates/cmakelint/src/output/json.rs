//! The product's own JSON.

use cmakelint_lint::{Finding, Location};
use cmakelint_model::GapKind;
use serde::Serialize;

use super::summary::Counts;
use super::{Place, Results, safety_name, severity_name};

#[derive(Serialize)]
pub struct Document<'a> {
    findings: Vec<JsonFinding<'a>>,
    gaps: Vec<JsonGap<'a>>,
    summary: Counts,
}

#[derive(Serialize)]
pub struct JsonFinding<'a> {
    rule: &'static str,
    severity: &'static str,
    #[serde(flatten)]
    said: Said<'a>,
    when: Vec<&'a str>,
    when_words: Vec<&'a str>,
    related: Vec<Said<'a>>,
    help: Option<&'a str>,
    fixable: Option<&'static str>,
    fix: Option<&'a str>,
}

#[derive(Serialize)]
struct JsonGap<'a> {
    kind: &'static str,
    #[serde(flatten)]
    said: Said<'a>,
}

/// A message at a place.
#[derive(Serialize)]
struct Said<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Option<JsonPlace>,
}

#[derive(Serialize)]
struct JsonPlace {
    file: String,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

impl<'a> Results<'a> {
    pub fn json(&self) -> Document<'a> {
        let gap = |gap: &&'a cmakelint_workspace::Gap| JsonGap {
            kind: match gap.kind {
                GapKind::Limit => "limit",
                GapKind::Unread => "unread",
                GapKind::AlwaysFails => "always-fails",
            },
            said: self.said(&gap.message, gap.location.as_ref()),
        };
        Document {
            findings: self.findings.iter().map(|finding| self.json_finding(finding)).collect(),
            gaps: self.gaps.iter().map(gap).collect(),
            summary: self.counts(),
        }
    }

    /// One of these results' findings.
    pub fn json_finding(&self, finding: &'a Finding) -> JsonFinding<'a> {
        JsonFinding {
            rule: finding.rule.name,
            severity: severity_name(finding.severity),
            said: self.said(&finding.message, Some(&finding.location)),
            when: finding.when.iter().map(|change| change.flag.as_str()).collect(),
            when_words: finding.when.iter().map(|change| change.words.as_str()).collect(),
            related: finding
                .related
                .iter()
                .map(|note| self.said(&note.message, Some(&note.location)))
                .collect(),
            help: finding.help.as_deref(),
            fixable: finding.fix.as_ref().map(|fix| safety_name(fix.safety)),
            fix: finding.fix.as_ref().map(|fix| fix.title.as_str()),
        }
    }

    fn said(&self, message: &'a str, location: Option<&Location>) -> Said<'a> {
        let place =
            location.map(|location| self.place(location)).map(|Place { file, start, end }| {
                JsonPlace {
                    file,
                    line: start.line,
                    column: start.column,
                    end_line: end.line,
                    end_column: end.column,
                }
            });
        Said { message, place }
    }
}
