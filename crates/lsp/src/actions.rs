//! Code actions: one fix, all fixes, a suppression, and generated packaging.
//!
//! Listing them costs no analysis. The one that is chosen becomes a [`Task`], which runs the same
//! checked fix loop or generator as the command line, over the unsaved buffers.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cmakelint_edit::{Edit, Safety};
use cmakelint_lint::{Finding, syntax_error};
use cmakelint_model::Scope;
use cmakelint_syntax::Span;
use cmakelint_workspace::{FileChange, Generation, Job, Overlay, Settings, fix, read, suppression};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{CodeAction, CodeActionKind, CodeActionParams, Command, WorkspaceEdit};

use crate::diagnostics;
use crate::documents::path_of;
use crate::edits::refusal;
use crate::session::{Found, Session};

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.cmakelint");
pub const GENERATE: CodeActionKind = CodeActionKind::new("source.generatePackaging");

/// Carries out a task for a client that cannot resolve an action.
pub const APPLY_COMMAND: &str = "cmakelint.apply";

/// Travels to the client and back.
#[derive(Serialize, Deserialize)]
pub struct Task {
    file: PathBuf,
    goal: Goal,
}

#[derive(Serialize, Deserialize, PartialEq)]
enum Goal {
    Fix { rule: String, start: u32, message: String },
    FixAll,
    Generate,
}

impl Task {
    fn fixing(finding: &Finding) -> Self {
        let (rule, message) = (finding.rule.name.into(), finding.message.clone());
        Self {
            file: finding.location.path.clone(),
            goal: Goal::Fix { rule, start: finding.location.span.start, message },
        }
    }

    fn fixes(&self, finding: &Finding) -> bool {
        self.file == finding.location.path && self.goal == Self::fixing(finding).goal
    }
}

impl Session {
    /// The findings that touch a span of a file's current text.
    pub fn findings_at(&self, path: &Path, span: Span) -> Vec<Found<'_>> {
        let touches = |found: &Found| {
            let at = &found.finding.location;
            at.span.start <= span.end && span.start <= at.span.end && at.path == path
        };
        if self.is_current(path) { self.findings().filter(touches).collect() } else { Vec::new() }
    }

    pub fn actions(&self, params: &CodeActionParams) -> Option<Vec<CodeAction>> {
        let path = path_of(&params.text_document.uri)?;
        let positions = self.documents.positions(&path, &self.documents.texts().get(&path)?.bytes);
        // Whole lines, for editors that ask with a cursor somewhere on the diagnostic's line.
        let mut lines = params.range;
        (lines.start.character, lines.end.character) = (0, u32::MAX);
        let lines = positions.span(lines);
        let here = self.findings_at(&path, Span::new(lines.start, lines.end));
        let fixes = here.iter().filter_map(|found| self.fix_action(found.finding));
        let mut actions: Vec<_> = fixes
            .chain(here.iter().filter_map(|found| self.suppress_action(found.finding)))
            .collect();
        actions.dedup_by(|a, b| a.edit.is_some() && a.edit == b.edit);

        let only = params.context.only.as_deref().unwrap_or_default();
        let is_asked_for = |kind: &CodeActionKind| {
            only.iter().any(|wanted| {
                format!("{}.", kind.as_str()).starts_with(&format!("{}.", wanted.as_str()))
            })
        };
        if let Some(project) = self.project_of(&path) {
            let has_safe_fix = project
                .findings()
                .any(|finding| finding.fix.as_ref().is_some_and(|fix| fix.safety == Safety::Safe));
            let is_project = matches!(project.scope, Scope::Project { .. });
            let task = |goal| Task { file: path.clone(), goal };
            if has_safe_fix || is_asked_for(&FIX_ALL) {
                actions.push(self.deferred("Apply all safe fixes", FIX_ALL, task(Goal::FixAll)));
            }
            if is_project && (is_asked_for(&GENERATE) || !project.has_package) {
                actions.push(self.deferred(
                    "Generate the packaging",
                    GENERATE,
                    task(Goal::Generate),
                ));
            }
        }
        actions.retain(|action| only.is_empty() || action.kind.as_ref().is_some_and(is_asked_for));
        Some(actions)
    }

    fn fix_action(&self, finding: &Finding) -> Option<CodeAction> {
        let fix = finding.fix.as_ref()?;
        let is_safe = fix.safety == Safety::Safe;
        let title = if is_safe { fix.title.clone() } else { format!("{} (unsafe)", fix.title) };
        let action = match self.abilities.resolves_edits {
            true => self.deferred(&title, CodeActionKind::QUICKFIX, Task::fixing(finding)),
            false => {
                CodeAction { title, edit: Some(self.proposed(&fix.edits)?), ..Default::default() }
            }
        };
        Some(CodeAction { is_preferred: Some(is_safe), ..self.quick_fix(finding, action) })
    }

    fn suppress_action(&self, finding: &Finding) -> Option<CodeAction> {
        if [&syntax_error::RULE, &suppression::RULE].contains(&finding.rule) {
            return None;
        }
        let edit = Some(self.proposed(&[suppression::comment_for(finding)])?);
        let title = format!("Suppress {} here", finding.rule.name);
        Some(self.quick_fix(finding, CodeAction { title, edit, ..Default::default() }))
    }

    fn quick_fix(&self, finding: &Finding, action: CodeAction) -> CodeAction {
        let diagnostic = diagnostics::of_finding(finding, &self.documents.addresses());
        CodeAction {
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![diagnostic]),
            ..action
        }
    }

    fn deferred(&self, title: &str, kind: CodeActionKind, task: Task) -> CodeAction {
        let (task, title) = (serde_json::json!(task), title.to_owned());
        let action = CodeAction { title: title.clone(), kind: Some(kind), ..Default::default() };
        match self.abilities.resolves_edits {
            true => CodeAction { data: Some(task), ..action },
            false => CodeAction {
                command: Some(Command::new(title, APPLY_COMMAND.into(), Some(vec![task]))),
                ..action
            },
        }
    }

    /// Edits as they stand, unless a file has changed since they were proposed.
    fn proposed(&self, edits: &[Edit]) -> Option<WorkspaceEdit> {
        let change = |path: &PathBuf| {
            let open = self.documents.texts().get(path).map(|source| source.bytes.clone());
            let old = open.or_else(|| read::bytes(path).ok());
            let new = cmakelint_edit::apply(
                old.as_deref().unwrap_or_default(),
                edits.iter().filter(|edit| edit.path == *path),
            )?;
            self.is_current(path).then(|| FileChange { path: path.clone(), old, new })
        };
        let paths: BTreeSet<_> = edits.iter().map(|edit| &edit.path).collect();
        self.edit_for(&paths.into_iter().map(change).collect::<Option<Vec<_>>>()?).ok()
    }

    pub fn prepare(&self, task: Task) -> Result<Work> {
        let (scope, settings) = match task.goal {
            Goal::Fix { .. } => self
                .findings()
                .find(|found| task.fixes(found.finding))
                .map(|found| (found.scope, found.settings)),
            _ => self.project_of(&task.file).map(|project| (&project.scope, &project.settings)),
        }
        .ok_or_else(Error::content_modified)?;
        Ok(Work {
            task,
            scope: scope.clone(),
            settings: settings.clone(),
            overlay: self.documents.texts().clone(),
        })
    }
}

/// A task with all that it needs, apart from the session.
pub struct Work {
    task: Task,
    scope: Scope,
    settings: Settings,
    overlay: Overlay,
}

struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Work {
    /// Runs on another thread, and stops when the request is cancelled.
    pub async fn run(self) -> Result<Vec<FileChange>> {
        let guard = CancelOnDrop(Arc::default());
        let cancel = guard.0.clone();
        let changes = tokio::task::spawn_blocking(move || self.changes(&cancel)).await;
        changes.map_err(|_| Error::internal_error())?
    }

    fn changes(&self, cancel: &AtomicBool) -> Result<Vec<FileChange>> {
        let job = Job {
            overlay: Some(&self.overlay),
            cancel: Some(cancel),
            ..Job::new(&self.scope, &self.settings)
        };
        match self.task.goal {
            Goal::Generate => {
                Generation::of_project(job).and_then(Generation::unless_conflicts).map_err(refusal)
            }
            Goal::FixAll => Ok(fix(job, Safety::Safe, &|_| true).map_err(refusal)?.changes),
            Goal::Fix { .. } => {
                let fixed = fix(job, Safety::Unsafe, &|finding| self.task.fixes(finding))
                    .map_err(refusal)?;
                match fixed.rejected.first() {
                    Some((_, reason)) => Err(refusal(format!("the fix was not applied: {reason}"))),
                    None => Ok(fixed.changes),
                }
            }
        }
    }
}
