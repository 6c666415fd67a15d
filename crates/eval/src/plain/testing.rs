//! A scope for the builtins' own tests.

use std::collections::HashMap;
use std::rc::Rc;

use super::regex::Regex;
use super::{Builtin, Scope};

struct Variables(HashMap<String, String>);

impl Scope for Variables {
    fn get(&mut self, name: &str) -> Option<String> {
        self.0.get(name).cloned()
    }

    fn set(&mut self, name: &str, value: String) {
        self.0.insert(name.to_owned(), value);
    }

    fn unset(&mut self, name: &str) {
        self.0.remove(name);
    }

    fn policy(&self, _: u16) -> bool {
        true
    }

    fn source_dir(&self) -> String {
        "/source".to_owned()
    }

    fn regex(&mut self, pattern: &str) -> Result<Rc<Regex>, String> {
        Regex::new(pattern).map(Rc::new)
    }

    fn set_matches(&mut self, _: &[&str]) {}
}

/// The value of `v`, at first `initial`, after a call with the blank-separated `arguments`;
/// `None` if the call is refused.
pub fn call(builtin: Builtin, initial: &str, arguments: &str) -> Option<String> {
    let mut scope = Variables(HashMap::from([("v".to_owned(), initial.to_owned())]));
    builtin(&arguments.split(' ').collect::<Vec<_>>(), &mut scope).ok()?;
    scope.get("v")
}

/// Checks rows of `(initial value of v, arguments, final value of v)`.
#[track_caller]
pub fn check(builtin: Builtin, rows: &[(&str, &str, &str)]) {
    for &(initial, arguments, expected) in rows {
        assert_eq!(call(builtin, initial, arguments).as_deref(), Some(expected), "{arguments}");
    }
}
