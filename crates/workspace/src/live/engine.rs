//! The thread that hears of changes, runs the check again and tells the result.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use cmakelint_model::Source;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::interest::{Change, Interest};
use super::memory::{Memory, Project, Round};
use super::watch::{WatchError, Watcher};
use crate::discover::{self, LISTFILE};
use crate::{Checked, Error, Flags, Run, paths};

/// A save by rename or a branch switch is many changes; this much quiet ends them.
const QUIET: Duration = Duration::from_millis(25);

/// Changes that never pause are looked at this often.
const MAX_DELAY: Duration = Duration::from_secs(1);

pub struct Options {
    pub cwd: PathBuf,
    pub flags: Flags,
    /// Whether an editor is served: models get symbols, and a root with no project is no error.
    pub for_editor: bool,
}

/// An editor's text of a file.
#[derive(Clone)]
pub struct Buffer {
    pub version: i32,
    pub source: Arc<Source>,
}

pub enum Event {
    /// A round has begun. If an edit overtakes it, another begins before any update.
    Started,
    Updated(Update),
    /// From now on, changes on disk may be missed.
    WatchFailed(WatchError),
}

/// The result of a round.
#[derive(Default)]
pub struct Update {
    /// What the command line would report on the roots and the open files.
    pub checked: Vec<Checked>,
    /// The analyses behind that, whole.
    pub projects: Vec<Arc<Project>>,
    /// Broken settings, and what else kept a part from being checked.
    pub errors: Vec<Error>,
    /// The buffers that the round saw.
    pub buffers: BTreeMap<PathBuf, Buffer>,
}

enum Message {
    Roots(Vec<PathBuf>),
    Buffer(PathBuf, Option<Buffer>),
    Disk(Change),
    Stop,
}

/// A handle that never waits for the engine's thread. Dropping it ends that thread.
pub struct Engine {
    messages: mpsc::Sender<Message>,
    cancel: Arc<AtomicBool>,
}

impl Engine {
    pub fn start(options: Options) -> io::Result<(Self, UnboundedReceiver<Event>)> {
        // Huge pages make a long-lived process half as large again. A refusal costs only that.
        #[cfg(target_os = "linux")]
        let _ = rustix::thread::disable_transparent_huge_pages(true);
        let ((messages, inbox), (events, outbox)) = (mpsc::channel(), unbounded_channel());
        let engine = Self { messages: messages.clone(), cancel: Arc::default() };
        let cancel = engine.cancel.clone();
        thread::Builder::new().name("engine".into()).spawn(move || {
            let watcher = Watcher::new(move |change| drop(messages.send(Message::Disk(change))));
            let watcher = watcher.map_err(|error| events.send(Event::WatchFailed(error))).ok();
            let Options { cwd, flags, for_editor } = options;
            let run = Run { cwd, flags, ..Run::default() };
            let (roots, buffers, memory, planning) = Default::default();
            Worker {
                run,
                for_editor,
                roots,
                buffers,
                memory,
                planning,
                watcher,
                events,
                cancel,
                due: Due::Nothing,
            }
            .serve(&inbox);
        })?;
        Ok((engine, outbox))
    }

    /// Sets the absolute paths to check, as a command line would name them.
    pub fn set_roots(&self, roots: Vec<PathBuf>) {
        self.send(Message::Roots(roots));
    }

    /// Puts a buffer in its file's place, and has that file checked too. `None` closes it.
    pub fn set_buffer(&self, path: PathBuf, buffer: Option<Buffer>) {
        self.send(Message::Buffer(path, buffer));
    }

    /// Tells of a file that was written, which a watch misses on some network file systems.
    pub fn saved(&self, path: PathBuf) {
        let path = paths::resolve(&path).unwrap_or(path);
        self.send(Message::Disk(Change { path, structural: false }));
    }

    /// Gives up the round under way, whose result an edit has made worthless.
    pub fn cancel(&self) {
        self.cancel.store(true, Ordering::SeqCst);
    }

    fn send(&self, message: Message) {
        // If the thread has ended, so has the stream of events, which tells the owner.
        let _ = self.messages.send(message);
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.send(Message::Stop);
        self.cancel();
    }
}

/// What is to be done once no more messages come.
#[derive(Clone, Copy, PartialEq)]
enum Due {
    Nothing,
    /// What no finding has to wait for: watches and symbols.
    Upkeep,
    /// For changes on disk, the first of which came at this time.
    SettledRound(Instant),
    Round,
}

struct Worker {
    run: Run,
    for_editor: bool,
    roots: Vec<PathBuf>,
    buffers: BTreeMap<PathBuf, Buffer>,
    memory: Memory,
    /// What decided which scopes there are.
    planning: Option<Interest>,
    watcher: Option<Watcher>,
    events: UnboundedSender<Event>,
    cancel: Arc<AtomicBool>,
    due: Due,
}

impl Worker {
    fn serve(mut self, inbox: &mpsc::Receiver<Message>) {
        let mut last_news = Instant::now();
        loop {
            // Whatever is sent after this either arrives below or cancels the round.
            self.cancel.store(false, Ordering::SeqCst);
            let quiet = QUIET.saturating_sub(last_news.elapsed());
            let patience = match self.due {
                Due::Nothing => Duration::MAX,
                Due::Upkeep => quiet,
                Due::SettledRound(first) => quiet.min(MAX_DELAY.saturating_sub(first.elapsed())),
                Due::Round => Duration::ZERO,
            };
            match inbox.recv_timeout(patience) {
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                Ok(Message::Roots(roots)) => (self.roots, self.due) = (roots, Due::Round),
                Ok(Message::Buffer(path, buffer)) => self.take_buffer(path, buffer),
                Ok(Message::Disk(change)) if self.take_change(&change) => {
                    last_news = Instant::now()
                }
                Ok(Message::Disk(_)) => {}
                Err(RecvTimeoutError::Timeout) if self.due == Due::Upkeep => self.keep_up(),
                Err(RecvTimeoutError::Timeout) => {
                    self.round();
                    last_news = Instant::now();
                }
            }
        }
    }

    fn take_buffer(&mut self, path: PathBuf, buffer: Option<Buffer>) {
        if let Some(buffer) = buffer {
            self.run.overlay.insert(path.clone(), buffer.source.clone());
            self.buffers.insert(path.clone(), buffer);
        } else {
            self.run.overlay.remove(&path);
            self.buffers.remove(&path);
        }
        self.memory.buffer_changed(&path, &self.run.overlay);
        self.due = Due::Round;
    }

    /// Returns whether the change matters.
    fn take_change(&mut self, change: &Change) -> bool {
        if let Some(watcher) = self.watcher.as_mut().filter(|_| change.structural) {
            watcher.forget_under(&change.path);
        }
        let matters = self.memory.disk_changed(change, &self.run.overlay)
            || self.planning.as_ref().is_some_and(|planning| planning.concerns(change))
            || change.structural && discover::is_listfile(&change.path);
        if matters && matches!(self.due, Due::Nothing | Due::Upkeep) {
            tracing::debug!(path = ?change.path, "changed");
            self.due = Due::SettledRound(Instant::now());
        }
        matters
    }

    fn round(&mut self) {
        self.tell(Event::Started);
        let since = SystemTime::now();
        let roots =
            self.roots.iter().filter(|root| !self.for_editor || root.join(LISTFILE).exists());
        let paths: Vec<_> = roots.chain(self.buffers.keys()).cloned().collect();
        let mut round = Round::new(&mut self.memory, self.for_editor, &self.cancel);
        let outcome = catch_unwind(AssertUnwindSafe(|| self.run.check(&paths, &mut round)));
        let checked = match outcome.unwrap_or_else(|_| Err(Error::Panic(self.run.cwd.clone()))) {
            Ok(checked) => checked,
            Err(Error::Cancelled) => return self.due = Due::Round,
            Err(error) => {
                round.errors.push(error);
                Vec::new()
            }
        };
        let mut projects = round.projects();
        // The others were only asked whether they reach a file.
        projects.retain(|project| {
            paths.iter().any(|path| project.reads(path) || project.reads(&path.join(LISTFILE)))
        });
        let Round { mut consulted, errors, .. } = round;
        let tops = self.roots.iter().chain(self.buffers.keys()).flat_map(|path| path.ancestors());
        let is_near =
            |up: &&Path| up.starts_with(&self.run.cwd) || self.roots.iter().any(|root| root == up);
        consulted.extend(tops.filter(is_near).map(|up| up.join(LISTFILE)));
        let texts = checked.iter().filter(|checked| checked.text_only);
        consulted.extend(texts.map(|checked| discover::subject(&checked.scope).to_owned()));
        self.planning = Some(Interest::new(&self.run.cwd, consulted, since));
        self.tell(Event::Updated(Update {
            checked,
            projects,
            errors,
            buffers: self.buffers.clone(),
        }));
        self.due = Due::Upkeep;
    }

    fn keep_up(&mut self) {
        self.watch();
        if self.due == Due::Upkeep && self.memory.add_symbols(&self.run.overlay, &self.cancel) {
            self.due = Due::Nothing;
        }
    }

    fn watch(&mut self) {
        let Some(watcher) = &mut self.watcher else { return };
        let interests = self.memory.interests().chain(&self.planning);
        let wanted: BTreeSet<&Path> = interests.flat_map(Interest::directories).collect();
        tracing::debug!(directories = wanted.len(), "watching");
        match watcher.watch(&wanted) {
            Ok(added) => {
                let missed = |interest: &Interest| interest.missed_changes(&added);
                if self.memory.expire(missed) || self.planning.iter().any(missed) {
                    self.due = Due::Round;
                }
            }
            Err(error) => {
                self.watcher = None;
                self.tell(Event::WatchFailed(error));
            }
        }
    }

    fn tell(&self, event: Event) {
        // An owner that has stopped listening is about to stop the engine.
        let _ = self.events.send(event);
    }
}
