//! The findings that a project has accepted, known by their text so that they may move.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cmakelint_lint::{Finding, Group, Location};
use cmakelint_syntax::{BYTE_ORDER_MARK, Span};
use serde::{Deserialize, Serialize};

use crate::{Checked, Error, FileChange, discover, paths, read};

const VERSION: u32 = 1;

#[derive(Clone, Debug)]
pub struct Baseline {
    pub path: PathBuf,
    accepted: BTreeMap<Fingerprint, usize>,
}

/// What stays the same about a finding when lines move or the checkout is renamed.
#[derive(Clone, Debug, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint {
    pub file: String,
    pub rule: String,
    /// The offending text, after the name and the first argument of its command.
    pub code: String,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Deserialize, Serialize)]
struct Document {
    version: u32,
    findings: Vec<Entry>,
}

#[derive(Deserialize, Serialize)]
struct Entry {
    #[serde(flatten)]
    fingerprint: Fingerprint,
    count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    /// Accept all of today's findings.
    Accept,
    /// Only forget those that are gone.
    Prune,
}

impl Fingerprint {
    pub fn new(finding: &Finding, base: &Path) -> Self {
        let Location { path, span, source } = &finding.location;
        let (bytes, tree) = (&source.bytes, source.tree());
        let line_end = memchr::memchr(b'\n', &bytes[span.start as usize..])
            .map_or(bytes.len(), |at| span.start as usize + at);
        let mut parts = vec![Span { start: span.start, end: span.end.min(line_end as u32) }];
        if finding.rule.group == Group::Style {
            let line_start =
                memchr::memrchr(b'\n', &bytes[..span.start as usize]).map_or(0, |at| at + 1);
            parts = vec![Span::new(line_start, line_end)];
        } else if let Some(command) = tree.command_at(span.start).map(|index| &tree.commands[index])
        {
            let head = [command.name]
                .into_iter()
                .chain(tree.arguments(command).first().map(|first| first.span));
            parts.splice(..0, head.filter(|part| part.end <= span.start));
        }
        let text: Vec<_> = parts.iter().map(|part| part.text(bytes)).collect();
        let words = text
            .iter()
            .flat_map(|part| part.trim_start_matches(BYTE_ORDER_MARK).split_whitespace());
        Self {
            file: paths::shown(path, base),
            rule: finding.rule.name.into(),
            code: words.collect::<Vec<_>>().join(" "),
        }
    }
}

impl Baseline {
    pub(crate) fn empty(path: PathBuf) -> Self {
        Self { path, accepted: BTreeMap::new() }
    }

    /// A path that the project chose must lie in its `root`.
    pub(crate) fn open(path: &Path, root: Option<&Path>, may_be_new: bool) -> Result<Self, Error> {
        let path = paths::absolute(path).map_err(|error| Error::file(path, error))?;
        root.map_or(Ok(()), |root| read::confine(&path, root))?;
        if !path.exists() {
            let missing =
                Error::file(&path, "there is no such baseline; `--write-baseline` makes one");
            return if may_be_new { Ok(Self::empty(path)) } else { Err(missing) };
        }
        let text = read::text(&path)?;
        let invalid = |error| Error::file(&path, format!("not a baseline: {error}"));
        let Header { version } = serde_json::from_str(&text).map_err(invalid)?;
        if version != VERSION {
            let problem = format!(
                "the baseline has format version {version}, and this cmakelint reads version {VERSION}"
            );
            return Err(Error::file(&path, problem));
        }
        let Document { findings, .. } = serde_json::from_str(&text).map_err(invalid)?;
        let accepted = findings.into_iter().map(|entry| (entry.fingerprint, entry.count)).collect();
        Ok(Self { path, accepted })
    }

    /// What the entries' paths start from: the baseline's directory, unless it is kept elsewhere.
    fn base<'a>(&'a self, root: &'a Path) -> &'a Path {
        let directory = paths::parent(&self.path);
        if directory.starts_with(root) || root.starts_with(directory) && self.is_default() {
            directory
        } else {
            root
        }
    }

    fn is_default(&self) -> bool {
        paths::name(&self.path) == crate::settings::BASELINE_NAME
    }

    /// Tells of each finding in turn whether it is accepted; an entry accepts only as many as it counts.
    pub(crate) fn acceptor(&self, root: &Path) -> impl FnMut(&Finding) -> bool {
        let mut seen: BTreeMap<&Fingerprint, usize> = BTreeMap::new();
        move |finding| {
            let entry = (!self.accepted.is_empty())
                .then(|| self.accepted.get_key_value(&Fingerprint::new(finding, self.base(root))));
            entry.flatten().is_some_and(|(fingerprint, count)| {
                *seen.entry(fingerprint).and_modify(|seen| *seen += 1).or_insert(1) <= *count
            })
        }
    }

    /// The file after a run, and how many findings it then accepts. Entries for the rules and files
    /// that the run did not check stay.
    pub fn updated(&self, run: &[&Checked], update: Update) -> Result<(FileChange, usize), Error> {
        let mut accepted = self.accepted.clone();
        let mut found = BTreeMap::new();
        for checked in run {
            let base = self.base(discover::root(&checked.scope));
            accepted.retain(|Fingerprint { file, rule, .. }, _| {
                let path = paths::absolute(&base.join(file)).unwrap_or_default();
                let rule_ran = checked.settings.rules.iter().any(|ran| ran.name == rule);
                path.exists() && !(rule_ran && checked.covers(&path))
            });
            let new = checked.report.findings.iter().filter(|_| update == Update::Accept);
            let new = new.flat_map(|finding| std::iter::once(finding).chain(&finding.repeats));
            let mut counts = BTreeMap::new();
            for finding in checked.report.baselined.iter().chain(new) {
                *counts.entry(Fingerprint::new(finding, base)).or_default() += 1;
            }
            found.extend(counts);
        }
        accepted.extend(found);
        let total = accepted.values().sum();
        let findings =
            accepted.into_iter().map(|(fingerprint, count)| Entry { fingerprint, count }).collect();
        let mut new = serde_json::to_vec_pretty(&Document { version: VERSION, findings })
            .map_err(|error| Error::file(&self.path, error))?;
        new.push(b'\n');
        Ok((FileChange { path: self.path.clone(), old: read::bytes(&self.path).ok(), new }, total))
    }
}
