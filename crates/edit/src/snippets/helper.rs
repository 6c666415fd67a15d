//! Makes, in a config, a target that is not in the export.

use cmakelint_model::{Cond, Item, Kind, Subject, Target};

use super::{Script, Speller, argument};

/// An imported target of the project, as a config makes it again.
#[derive(Default)]
pub struct Recreated {
    pub script: Script,
    /// The results of searches that the script reads, so that the config must repeat them first.
    pub reads: Vec<Subject>,
    /// What could not be carried over: paths into the source or build tree, and unknown values.
    pub lost: Vec<Item>,
}

impl Speller<'_> {
    /// Makes the target again, with what it gives its users. `care` is where it is needed.
    pub fn recreate(&self, target: &Target, care: Cond) -> Recreated {
        let store = self.store;
        let care = store.and(care, target.when);
        let name = argument(store.str(target.name));
        let kind = target.kinds.iter().map(|kind| kind.0).find(|_| target.is_imported());
        let kind = match kind {
            None | Some(Kind::Interface) => "INTERFACE",
            // The config's own search may find either kind of file.
            Some(_) => "UNKNOWN",
        };
        let (mut reads, mut lost) = (Vec::new(), Vec::new());
        let mut properties = Script::default();
        for (property, value) in target.properties.iter() {
            let property = store.str(property);
            // An imported target's include directories are system directories anyway.
            if !property.starts_with("INTERFACE_") && !property.starts_with("IMPORTED_")
                || ["IMPORTED_GLOBAL", "INTERFACE_SYSTEM_INCLUDE_DIRECTORIES"].contains(&property)
            {
                continue;
            }
            let mut runs: Vec<(Option<String>, Vec<String>)> = Vec::new();
            for item in self.by_reference(value.items()) {
                let when = store.logic.given(item.when, care);
                let text = store.str(item.text);
                if when.is_false()
                    || text.starts_with("::@")
                    || text.starts_with("$<BUILD_INTERFACE:")
                {
                    continue;
                }
                let guard = self.guard(when).filter(|_| !when.is_true());
                let usual = store.logic.holds(when, &Default::default());
                let Some(code) = self.argument(item.text).filter(|_| guard.is_some() || usual)
                else {
                    lost.push(item);
                    continue;
                };
                reads.extend(store.opaques(item.text).map(|opaque| opaque.subject));
                match runs.last_mut() {
                    Some(run) if run.0 == guard => run.1.push(code),
                    _ => runs.push((guard, vec![code])),
                }
            }
            for (index, (guard, values)) in runs.iter().enumerate() {
                let verb = if index == 0 { "PROPERTY" } else { "APPEND PROPERTY" };
                properties.guarded(guard.as_deref(), |script| {
                    script.command(
                        "set_property",
                        [format!("TARGET {name} {verb} {property}"), values.join(" ")],
                    );
                });
            }
        }
        Recreated { script: imported_once(&name, kind, &properties), reads, lost }
    }
}

/// An interface target with one usage requirement, given as CMake code. With `LINK_LIBRARIES`,
/// it is a second name for a target that works where an alias of an imported target does not.
pub fn interface_target(name: &str, requirement: &str, value: &str) -> Script {
    let mut property = Script::default();
    property.command(
        "set_property",
        [&format!("TARGET {name} PROPERTY INTERFACE_{requirement}"), value],
    );
    imported_once(name, "INTERFACE", &property)
}

fn imported_once(name: &str, kind: &str, properties: &Script) -> Script {
    let mut script = Script::default();
    script.block("if", &format!("NOT TARGET {name}"), |script| {
        script.line(format!("add_library({name} {kind} IMPORTED)")).append(properties);
    });
    script
}
