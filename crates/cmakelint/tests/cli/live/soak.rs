//! After many random edits, saves, renames and deletions, both faces agree with a fresh run, and
//! have not grown.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::client::{Client, array};
use super::daemon::Daemon;
use super::project;
use crate::scratch::Scratch;

const STEPS: u64 = 5000;
const STEPS_PER_COMPARISON: u64 = 100;

const DIRECTORIES: [&str; 3] = ["parts/a", "parts/b", "parts/b/c"];

/// `N` stands for the step's number, so that no text comes twice.
const LINES: [&str; 8] = [
    "add_compile_options(-DMACRO_N)\n",
    "set(value_N ${value} N)\n",
    "option(OPTION_N \"\" OFF)\nif(OPTION_N)\nadd_compile_options(-I/path/N)\nendif()\n",
    "function(helper)\nendfunction()\n",
    "helper()\n",
    "add_library(twice INTERFACE)\n",
    "include(${PROJECT_SOURCE_DIR}/absent/N.cmake)\n",
    "message(\"é N\"\n",
];

/// Numbers that are the same in every run.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        let mut hasher = DefaultHasher::new();
        self.0 += 1;
        self.0.hash(&mut hasher);
        (hasher.finish() % limit as u64) as usize
    }

    fn directory(&mut self) -> &'static str {
        DIRECTORIES[self.below(DIRECTORIES.len())]
    }

    fn file(&mut self) -> String {
        format!("{}/{}.cmake", self.directory(), self.below(3))
    }

    fn content(&mut self, step: u64) -> String {
        let lines: String = (0..self.below(4)).map(|_| LINES[self.below(LINES.len())]).collect();
        lines.replace("_N", &format!("_{step}")).replace("/N", &format!("/{step}"))
    }
}

fn take_step(tree: &Scratch, client: &mut Client, dice: &mut Dice, step: u64) {
    let (name, content) = (dice.file(), dice.content(step));
    let is_open = client.buffers.contains_key(&name);
    // A move or a deletion fails where there is nothing to move, and that is a step too.
    match dice.below(12) {
        0..=3 if is_open => drop(client.replace(&name, &client.text_of(&name), &content).settle()),
        0..=3 if tree.path(&name).exists() => drop(client.open(&name)),
        4 if is_open => tree.write(&name, client.text_of(&name)),
        5 if is_open => client.close(&name),
        6 => drop(fs::rename(tree.path(&name), tree.path(dice.file()))),
        7 => drop(fs::remove_file(tree.path(&name))),
        8 if dice.below(3) == 0 => drop(fs::remove_dir_all(tree.path(dice.directory()))),
        8 => drop(fs::rename(tree.path(dice.directory()), tree.path(dice.directory()))),
        _ => tree.write(&name, content),
    }
}

fn compare(tree: &Scratch, client: &mut Client, daemon: &Daemon, step: u64) {
    for name in client.buffers.keys().cloned().collect::<Vec<_>>() {
        tree.write(&name, client.text_of(&name));
        client.close(&name);
    }
    // A finding that is new makes both speak.
    tree.write("parts/a/0.cmake", format!("add_compile_options(-DCOMPARISON_{step})\n"));
    let fresh = tree.run(&["--format", "json"]);
    let (findings, mut found) = (fresh.json()["findings"].clone(), fresh.found());
    assert!(array(&findings).iter().any(|finding| finding.to_string().contains("COMPARISON")));
    daemon.wait_for(|event| event["findings"] == findings);
    found.sort();
    client.wait_until(|client| {
        let mut published = client.found();
        published.sort();
        published == found
    });
}

#[test]
fn random_changes_leave_the_findings_of_a_fresh_run() {
    let tree = project(
        "file(GLOB_RECURSE parts parts/*.cmake)\nforeach(part ${parts})\ninclude(${part})\nendforeach()\n",
    );
    let (mut client, daemon, mut dice) = (Client::new(&tree), Daemon::start(&tree, &[]), Dice(0));
    #[cfg(target_os = "linux")]
    let mut first = None;
    for step in 1..=STEPS {
        take_step(&tree, &mut client, &mut dice, step);
        if step % STEPS_PER_COMPARISON == 0 {
            compare(&tree, &mut client, &daemon, step);
            #[cfg(target_os = "linux")]
            {
                let now = [client.process.memory(), daemon.0.memory()];
                let first = *first.get_or_insert(now);
                println!("after {step} steps: {now:?} KiB");
                assert!(
                    now.iter().zip(first).all(|(now, first)| now * 5 <= first * 6),
                    "{first:?} grew to {now:?}"
                );
            }
        }
    }
}
