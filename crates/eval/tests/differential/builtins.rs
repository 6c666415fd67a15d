//! Single calls of the builtins, wrong ones too, against CMake.

use std::collections::BTreeMap;
use std::rc::Rc;

use cmakelint_eval::plain::regex::Regex;
use cmakelint_eval::plain::{self, Builtin, Scope};

use crate::calls::{CALLS, GRAMMAR};
use crate::cmake;
use crate::random::Random;

const SHOWN: [&str; 6] = ["v", "o", "e", "CMAKE_MATCH_0", "CMAKE_MATCH_1", "CMAKE_MATCH_2"];

struct Case {
    initial: Option<String>,
    words: Vec<String>,
}

impl Case {
    fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let template = random.pick(CALLS);
        let initial = match template.split(' ').next() {
            Some("cmake_path") => "«path»",
            Some("math") => "«index»",
            _ => "«list»",
        };
        let initial = random.expand(initial, GRAMMAR).replace('␣', " ");
        let call = random.expand(template, GRAMMAR);
        let mut words: Vec<_> = call.split(' ').map(|word| word.replace('␣', " ")).collect();
        match random.below(20) {
            0 => drop(words.pop()),
            1 => words.push("e".to_owned()),
            _ => {}
        }
        Self { initial: (random.below(15) > 0).then_some(initial), words }
    }

    fn script(&self) -> String {
        let quote = |text: &String| {
            format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
        };
        let set = self
            .initial
            .as_ref()
            .map_or(String::new(), |value| format!("set(v {})\n", quote(value)));
        let arguments: Vec<_> = self.words[1..].iter().map(quote).collect();
        format!("{set}{}({})", self.words[0], arguments.join(" "))
    }

    fn evaluate(&self, directory: &str) -> Option<String> {
        let builtin: Builtin = match self.words[0].as_str() {
            "list" => plain::list::run,
            "string" => plain::string::run,
            "math" => plain::math::run,
            "file" => plain::path::file,
            "cmake_path" => plain::path::cmake_path,
            "get_filename_component" => plain::path::get_filename_component,
            _ => plain::arguments::separate_arguments,
        };
        let values = self.initial.iter().map(|value| ("v".to_owned(), value.clone())).collect();
        let mut scope = Variables { values, directory };
        builtin(&self.words[1..].iter().map(String::as_str).collect::<Vec<_>>(), &mut scope)
            .ok()?;
        let show = |name: &&str| scope.values.get(*name).map(|value| format!("{name}={value}\n"));
        Some(SHOWN.iter().filter_map(show).collect())
    }
}

struct Variables<'a> {
    values: BTreeMap<String, String>,
    directory: &'a str,
}

impl Scope for Variables<'_> {
    fn get(&mut self, name: &str) -> Option<String> {
        self.values.get(name).cloned()
    }

    fn set(&mut self, name: &str, value: String) {
        self.values.insert(name.to_owned(), value);
    }

    fn unset(&mut self, name: &str) {
        self.values.remove(name);
    }

    fn policy(&self, number: u16) -> bool {
        // CMP0223 came with 4.5, CMP0186 with 4.1.
        *cmake::VERSION
            >= match number {
                223 => (4, 5),
                186 => (4, 1),
                _ => (0, 0),
            }
    }

    fn source_dir(&self) -> String {
        self.directory.to_owned()
    }

    fn regex(&mut self, pattern: &str) -> Result<Rc<Regex>, String> {
        Regex::new(pattern).map(Rc::new)
    }

    fn set_matches(&mut self, groups: &[&str]) {
        self.values.retain(|name, _| !name.starts_with("CMAKE_MATCH_"));
        for (number, group) in groups.iter().enumerate().filter(|(_, group)| !group.is_empty()) {
            self.set(&format!("CMAKE_MATCH_{number}"), (*group).to_owned());
        }
    }
}

#[test]
fn calls_give_cmakes_values_and_refusals() {
    let temporary = tempfile::tempdir().unwrap();
    let directory = temporary.path().canonicalize().unwrap();
    // Unlike a script, a project goes on after most errors.
    let prelude = format!(
        r#"cmake_minimum_required(VERSION ${{CMAKE_MAJOR_VERSION}}.${{CMAKE_MINOR_VERSION}})
        project(calls NONE)
        unset(CMAKE_MATCH_0)
        macro(show)
          foreach(name {})
            if(NOT "${{${{name}}}}" STREQUAL "" OR (DEFINED ${{name}} AND name STRGREATER "a"))
              message("${{name}}=${{${{name}}}}")
            endif()
            unset(${{name}})
          endforeach()
        endmacro()
        "#,
        SHOWN.join(" ")
    );
    let cases: Vec<_> = crate::seeds(1500).map(Case::new).collect();
    let scripts: Vec<_> = cases.iter().map(|case| case.script() + "\nshow()").collect();
    let results = cmake::run(&directory, &["-S.", "-Bbuild"], &prelude, &scripts);
    let differences = cases.iter().zip(results).filter_map(|(case, theirs)| {
        let ours = case.evaluate(directory.to_str().unwrap());
        // An older CMake refuses the forms that came after it, and treats some odd input otherwise.
        let is_odd = case.words.iter().any(|word| word.contains("//") || word == "ERROR_VARIABLE");
        let is_newer_form = (theirs.is_none() || is_odd) && *cmake::VERSION < cmake::NEWEST;
        (ours != theirs && !is_newer_form).then(|| {
            format!("{}  CMake: {theirs:?}  we: {ours:?}", case.script().replace('\n', " "))
        })
    });
    crate::assert_none(differences.collect());
}
