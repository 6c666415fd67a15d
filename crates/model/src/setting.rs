//! Settings and conditions in words.

use crate::{Cond, Formula, Input, Opaque, Setting, Store, Subject, Test};

/// One way in which a setting differs from the defaults.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub subject: Subject,
    /// `-DNAME=VALUE` if it can be pasted into a CMake command line, and else the same as `words`.
    pub flag: String,
    /// A clause such as "ENABLE_HIP is on".
    pub words: String,
}

impl Store {
    /// One change for each subject that the setting touches.
    pub fn changes(&self, setting: &Setting) -> Vec<Change> {
        let mut tests: Vec<(Opaque, Vec<(Test, bool)>)> = Vec::new();
        for &(atom, value) in &setting.changes {
            match self.input(atom) {
                Some(Input { about: Opaque { subject: Subject::Usage(_), .. }, .. }) | None => {}
                Some(Input { about, test }) => {
                    match tests.iter_mut().find(|known| known.0 == about) {
                        Some(known) => known.1.push((test, value)),
                        None => tests.push((about, vec![(test, value)])),
                    }
                }
            }
        }
        tests.iter().map(|(about, tests)| self.change(*about, tests, setting)).collect()
    }

    fn change(&self, about: Opaque, tests: &[(Test, bool)], setting: &Setting) -> Change {
        let subject = about.subject;
        let name = self.subject_name(subject);
        let equal = self.values_of(about).into_iter().find(|v| self.logic.holds(v.1, setting));
        let last =
            |wanted: fn(Test) -> bool| tests.iter().rfind(|(test, _)| wanted(*test)).copied();
        let value = match (equal, last(|test| matches!(test, Test::True { .. })), subject) {
            (Some((value, _)), ..) => Some(self.show(value).into_owned()),
            (_, Some((_, on)), _) => Some(if on { "ON" } else { "OFF" }.into()),
            (.., Subject::Undeclared(_)) if tests.len() == 1 && !names_a_place(&name) => {
                Some("ON".into())
            }
            _ => None,
        };
        let words =
            match (subject, value.as_deref(), last(|test| matches!(test, Test::Other { .. }))) {
                (Subject::Package(_) | Subject::Found(_), Some("OFF"), _) => {
                    format!("{name} is not found")
                }
                (Subject::PackageTarget(_), Some("OFF"), _) => format!("there is no target {name}"),
                (_, Some("ON"), _) => format!("{name} is on"),
                (_, Some("OFF"), _) => format!("{name} is off"),
                (_, Some(""), _) => format!("{name} is empty"),
                (_, Some(value), _) => format!("{name} is {value}"),
                (_, None, Some((test, holds))) => self.literal(Input { about, test }, holds),
                (_, None, None) => format!("{name} is set"),
            };
        let flag = match (subject, value) {
            (Subject::Cache(_) | Subject::Undeclared(_), Some(value))
                if about.derivation.is_empty() =>
            {
                format!("-D{name}={value}")
            }
            _ => words.clone(),
        };
        Change { subject, flag, words }
    }

    fn subject_name(&self, subject: Subject) -> String {
        let name = subject.variable().map_or("<unknown>".into(), |name| self.show(name));
        match subject {
            Subject::Environment(_) => format!("ENV{{{name}}}"),
            Subject::Consumer(_) => format!("the consumer's {name}"),
            _ => name.into_owned(),
        }
    }

    /// A condition in the syntax of `if()`, for people to read.
    pub fn condition(&self, when: Cond) -> String {
        match when {
            Cond::TRUE => "TRUE".into(),
            Cond::FALSE => "FALSE".into(),
            _ => self
                .logic
                .formula(when)
                .map_or("<complex>".into(), |formula| self.formula(&formula)),
        }
    }

    fn formula(&self, formula: &Formula) -> String {
        let input = |part: &Formula| match *part {
            Formula::Literal(atom, holds) => self.input(atom).map(|input| (input, holds)),
            _ => None,
        };
        let (parts, operator) = match formula {
            Formula::All(parts) => (parts, " AND "),
            Formula::Any(parts) => (parts, " OR "),
            Formula::Literal(..) => {
                return input(formula)
                    .map_or_else(String::new, |(input, holds)| self.literal(input, holds));
            }
        };
        // Beside the value that an input has, the values that it has not go without saying.
        let has_value =
            |(input, holds): (Input, bool)| holds && matches!(input.test, Test::Equals(_));
        let valued: Vec<Opaque> = match formula {
            Formula::All(_) => parts
                .iter()
                .filter_map(input)
                .filter(|&l| has_value(l))
                .map(|l| l.0.about)
                .collect(),
            _ => Vec::new(),
        };
        let said = |part: &&Formula| {
            input(part).is_none_or(|l| has_value(l) || !valued.contains(&l.0.about))
        };
        let spelt = parts.iter().filter(said).map(|part| match part {
            Formula::Literal(..) => self.formula(part),
            _ => format!("({})", self.formula(part)),
        });
        let mut spelt: Vec<String> = spelt.collect();
        // An option has an atom for each of its defaults, and they are spelt alike.
        spelt.dedup();
        match spelt.is_empty() {
            true => self.condition(matches!(formula, Formula::All(_)).into()),
            false => spelt.join(operator),
        }
    }

    fn literal(&self, Input { about, test }: Input, holds: bool) -> String {
        let name = self.subject_name(about.subject);
        let positive = match (test, about.subject) {
            (_, Subject::Unknown(_)) => name,
            (Test::True { .. }, Subject::Package(_)) => format!("{name}_FOUND"),
            (Test::True { .. }, Subject::PackageTarget(_)) => format!("TARGET {name}"),
            (Test::True { .. }, _) => name,
            (Test::Set, _) => format!("DEFINED {name}"),
            (Test::Equals(value), _) => format!("{name} STREQUAL \"{}\"", self.show(value)),
            (Test::Other { test, .. }, _) => format!("{name} {}", self.show(test)),
        };
        if holds { positive } else { format!("NOT {positive}") }
    }
}

/// Whether a variable reads as one that takes a path, so that `ON` is no value to suggest.
fn names_a_place(name: &str) -> bool {
    [
        "_DIR",
        "_DIRS",
        "_PATH",
        "_ROOT",
        "_HOME",
        "_PREFIX",
        "_LIBRARIES",
        "_LIBRARY",
        "_FILE",
        "_EXECUTABLE",
    ]
    .iter()
    .any(|end| name.ends_with(end))
}
