//! Directories: their scopes, and what they hand down.

use cmakelint_model::{Cond, Directory, DirectoryId, Item, Origin, Text, Values, below};

use crate::limits::REENTRIES;
use crate::machine::Machine;
use crate::state::lists;

/// The properties that a subdirectory and a new target start from.
pub const INHERITED: [&str; 6] = [
    "COMPILE_DEFINITIONS",
    "COMPILE_OPTIONS",
    "INCLUDE_DIRECTORIES",
    "LINK_DIRECTORIES",
    "LINK_OPTIONS",
    "LINK_LIBRARIES",
];

pub fn add_subdirectory(machine: &mut Machine, args: &[Item]) {
    let store = machine.store;
    let source = machine.source_path(args[0].text);
    let listfile = store.text(&format!("{}/CMakeLists.txt", store.str(source)));
    let given = machine.keyed(&args[1..], &["EXCLUDE_FROM_ALL", "SYSTEM"]).values("").next();
    let relative = below(store.str(source), store.str(machine.source_dir())).unwrap_or("external");
    let binary = machine
        .absolute(given.map_or(store.text(relative), |binary| binary.text), machine.binary_dir());
    let above = machine
        .build
        .ancestors(machine.directory)
        .filter(|&id| machine.build.directory(id).source == source);
    if above.count() > REENTRIES {
        return machine.limit(format!(
            "a directory is added within itself more than the limit of {REENTRIES} times"
        ));
    }
    let mut missing = Cond::TRUE;
    for (when, located) in machine.locate(listfile) {
        missing = store.and(missing, !when);
        machine.under(when, |machine| {
            machine.in_directory(source, binary, |machine| {
                machine.run_file(args[0].with_text(listfile), located)
            })
        });
    }
    machine.under(missing, |machine| {
        machine.unread_names.push(store.text(crate::plain::path::file_name(store.str(source))));
        machine.missing_file(args[0].with_text(source), listfile);
    });
}

impl Machine<'_> {
    pub fn current_directory(&mut self) -> &mut Directory {
        &mut self.build.directories[self.directory.0 as usize]
    }

    pub fn source_dir(&self) -> Text {
        self.build.directory(self.directory).source
    }

    pub fn binary_dir(&self) -> Text {
        self.build.directory(self.directory).binary
    }

    /// The directory with this source or binary path.
    pub fn directory_at(&self, path: Item) -> Option<DirectoryId> {
        let path = self.absolute(path.text, self.source_dir());
        let is_there = |directory: &Directory| {
            (directory.source == path || directory.binary == path)
                && !self.given(directory.when).is_false()
        };
        self.build.directories.iter().rposition(is_there).map(|index| DirectoryId(index as u32))
    }

    /// Runs `body` in a new directory, below the current one if there is one.
    pub fn in_directory(&mut self, source: Text, binary: Text, body: impl FnOnce(&mut Self)) {
        let (store, entry) = (self.store, self.now);
        let parent = (self.scopes.depth() > 0).then_some(self.directory);
        let above = parent.map(|parent| self.build.directory(parent));
        let inherited = above
            .into_iter()
            .flat_map(|above| above.properties.iter())
            .filter(|(name, _)| INHERITED.contains(&store.str(*name)));
        let directory = Directory {
            source,
            binary,
            parent,
            when: entry,
            vendored: self.disk.is_vendored(store.str(source)),
            minimum_version: above.and_then(|above| above.minimum_version),
            properties: Values(inherited.map(|(name, value)| (name, value.clone())).collect()),
            variables: Values::default(),
        };
        let outer = std::mem::replace(
            &mut self.directory,
            DirectoryId(self.build.directories.len() as u32),
        );
        let (first_target, policies) = (self.build.targets.len(), self.policies.clone());
        self.build.directories.push(directory);
        self.scopes.push(entry);
        for (name, path) in [("SOURCE_DIR", source), ("BINARY_DIR", binary)] {
            let value = Item::new(path, Origin::NONE);
            self.bind(store.text(&format!("CMAKE_CURRENT_{name}")), value.into());
            if parent.is_none() {
                self.bind(store.text(&format!("CMAKE_{name}")), value.into());
            }
        }
        let depth = std::mem::replace(&mut self.directory_depth, self.depth + 1);
        body(self);
        self.directory_depth = depth;
        self.now = entry;
        self.run_deferred();
        self.give_definitions(first_target);
        let (mut variables, all) = (Values::default(), self.is_consumer());
        self.scopes.pop(|name, layers| {
            let value = layers.finish(store, entry, all || store.str(name).starts_with("CMAKE_"));
            variables.0.push((
                name,
                value.unwrap_or_else(|| {
                    Item::new(store.opaque(cmakelint_model::Subject::Unknown(0)), Origin::NONE)
                        .into()
                }),
            ));
        });
        self.current_directory().variables = variables;
        (self.directory, self.policies) = (outer, policies);
    }

    /// A directory's definitions reach all of its targets, even those made before them.
    fn give_definitions(&mut self, first_target: usize) {
        let (store, name) = (self.store, self.text("COMPILE_DEFINITIONS"));
        let Some(definitions) = self.current_directory().properties.get(name).cloned() else {
            return;
        };
        for target in self.build.targets[first_target..]
            .iter_mut()
            .filter(|target| target.directory == self.directory && target.compiles())
        {
            let own = target.properties.entry(name);
            own.defined = Cond::TRUE;
            own.items_mut().splice(..0, lists::narrowed(store, definitions.items(), target.when));
        }
    }
}
