//! What the evaluator makes of whole projects.

mod consumers;
mod files;
mod limits;
mod projects;
mod settings;

use cmakelint_eval::{Request, STACK_SIZE, evaluate};
use cmakelint_model::{Build, MemoryFiles, Model, View};

fn with_defines(project: &str, defines: &[(String, String)]) -> Model {
    let request =
        Request { defines, defaults: !defines.is_empty(), ..Request::new(MemoryFiles::scope()) };
    let run = || evaluate(&request, &MemoryFiles::new(project));
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(STACK_SIZE)
            .spawn_scoped(scope, run)
            .expect("a thread")
            .join()
            .expect("no panic")
    })
}

fn model(project: &str) -> Model {
    with_defines(project, &[])
}

/// A target's property, an entry a line, with the condition of each that has one.
fn property(model: &Model, build: &Build, target: &str, name: &str) -> Vec<String> {
    let store = &model.store;
    let items = build
        .resolve(store.text(target))
        .flat_map(|(target, _)| store.entries(target.property(store, name), View::Build));
    let spell = |entry: cmakelint_model::Entry| match entry.when.is_true() {
        true => store.label(entry.text).into_owned(),
        false => format!("{} if {}", store.label(entry.text), store.condition(entry.when)),
    };
    items.map(spell).collect()
}
