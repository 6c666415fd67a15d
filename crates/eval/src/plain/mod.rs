//! The scripting builtins on plain strings. The evaluator lifts them over conditional values.

pub mod arguments;
pub mod list;
pub mod math;
mod number;
mod outputs;
pub mod path;
pub mod regex;
mod replace;
pub mod string;
pub mod strings;
#[cfg(test)]
mod testing;
pub mod truth;
pub mod version;

use std::rc::Rc;

pub use outputs::outputs;

/// What a builtin may see and change.
pub trait Scope {
    fn get(&mut self, name: &str) -> Option<String>;
    fn set(&mut self, name: &str, value: String);
    fn unset(&mut self, name: &str);
    /// Whether policy `CMP<number>` is NEW.
    fn policy(&self, number: u16) -> bool;
    fn source_dir(&self) -> String;
    /// Compiles `pattern`, or takes it from a cache.
    fn regex(&mut self, pattern: &str) -> Result<Rc<regex::Regex>, String>;
    /// Sets `CMAKE_MATCH_<n>`; no groups clears them.
    fn set_matches(&mut self, groups: &[&str]);
    /// Calls the project's `function` with `inputs` and the name of a variable, and gives what
    /// it sets that variable to.
    fn ask(&mut self, _function: &str, _inputs: &[&str]) -> Option<String> {
        None
    }
}

/// A command on its expanded arguments. The error says why CMake refuses them.
pub type Builtin = fn(&[&str], &mut dyn Scope) -> Result<(), String>;

/// The longest value that a builtin makes, in bytes.
const MAX_VALUE: usize = 16 << 20;

/// The refusal of a value over [`MAX_VALUE`], which is a limit of ours and not CMake's.
pub const TOO_LARGE: &str = "the value is larger than the limit of 16 MiB";

fn check_size(bytes: usize) -> Result<(), String> {
    if bytes > MAX_VALUE { Err(TOO_LARGE.to_owned()) } else { Ok(()) }
}

/// Whether `character` stands for a piece of text that is not known.
fn is_unknown(character: char) -> bool {
    character >= '\u{40000}'
}

/// C's `isspace`.
fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\t'..='\r')
}

/// The refusal of arguments that fit no form of `command`.
fn misuse(command: &str, args: &[&str]) -> String {
    match args {
        [] => format!("`{command}()` needs arguments"),
        [form] => format!("`{command}()` has no form `{form}` without more arguments"),
        [form, _] => format!("`{command}()` has no form `{form}` that takes this one argument"),
        [form, rest @ ..] => {
            format!("`{command}()` has no form `{form}` that takes these {} arguments", rest.len())
        }
    }
}
