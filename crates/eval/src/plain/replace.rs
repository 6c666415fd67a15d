//! Repeated searches with a regular expression, which `string()` and `list()` share.

use std::rc::Rc;

use super::regex::{Match, Regex};
use super::{Scope, check_size};

/// Calls `visit` on every match in `text`, and leaves the last in `CMAKE_MATCH_<n>`.
pub fn each_match<'a>(
    regex: &Regex,
    text: &'a str,
    scope: &mut dyn Scope,
    mut visit: impl FnMut(&Match<'a>) -> Result<(), String>,
) -> Result<(), String> {
    let mut last: Option<Match> = None;
    for found in regex.matches(text, !scope.policy(186)) {
        // Of an earlier match only this shows: a group that it set stays defined.
        let is_cleared = |(old, new): (&&str, &&str)| !old.is_empty() && new.is_empty();
        if let Some(last) =
            last.as_ref().filter(|last| last.groups.iter().zip(&found.groups).any(is_cleared))
        {
            scope.set_matches(&last.groups);
        }
        visit(last.insert(found))?;
    }
    if let Some(last) = last {
        scope.set_matches(&last.groups);
    }
    Ok(())
}

pub struct Replacement {
    regex: Rc<Regex>,
    parts: Vec<Part>,
}

enum Part {
    Character(char),
    Group(usize),
}

impl Replacement {
    pub fn new(pattern: &str, template: &str, scope: &mut dyn Scope) -> Result<Self, String> {
        let mut parts = Vec::new();
        let mut characters = template.chars();
        while let Some(character) = characters.next() {
            parts.push(match (character == '\\').then(|| characters.next()) {
                None => Part::Character(character),
                Some(Some(digit @ '0'..='9')) => Part::Group(digit as usize - '0' as usize),
                Some(Some('n')) => Part::Character('\n'),
                Some(Some('\\')) => Part::Character('\\'),
                Some(_) => {
                    return Err(format!("the replacement `{template}` has a stray backslash"));
                }
            });
        }
        scope.set_matches(&[]);
        Ok(Self { regex: scope.regex(pattern)?, parts })
    }

    pub fn apply(&self, text: &str, scope: &mut dyn Scope) -> Result<String, String> {
        let mut result = String::new();
        let mut copied = 0;
        each_match(&self.regex, text, scope, |found| {
            result += &text[copied..found.range.start];
            copied = found.range.end;
            self.parts.iter().try_for_each(|part| {
                match *part {
                    Part::Character(character) => result.push(character),
                    Part::Group(number) => {
                        result.push_str(found.groups.get(number).ok_or_else(|| {
                            format!("the replacement uses group {number}, which the pattern lacks")
                        })?)
                    }
                }
                check_size(result.len())
            })
        })?;
        Ok(result + &text[copied..])
    }
}
