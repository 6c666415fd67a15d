//! Writes a condition as the argument of `if()`.

use cmakelint_model::{Atom, Cond, DirectoryId, Formula, Input, Subject, Test, Text};

use super::{Place, Speller};

/// A longer test helps no reader, and rewriting a large condition can take very long.
const MAX_ATOMS: usize = 24;

/// What `if(VARIABLE)` takes for false, as a regular expression.
const FALSE_VALUES: &str = "^(0|N|NO|OFF|FALSE|.*NOTFOUND)?$";

impl Speller<'_> {
    /// A test that holds where `when` does, if variables of the project's top directory decide it.
    pub fn guard(&self, when: Cond) -> Option<String> {
        if !self.is_small(when) {
            return None;
        }
        match self.merge_defaults(when) {
            Cond::TRUE => Some("TRUE".into()),
            Cond::FALSE => Some("FALSE".into()),
            when => self.formula(&self.store.logic.formula(when)?),
        }
    }

    /// Whether `when` is a matter of a few switches that keep the value that the user gives them.
    pub fn is_switched(&self, when: Cond) -> bool {
        const MAX_SWITCHES: usize = 3;
        let top = self.build.directories.first();
        let is_switch = |&atom: &Atom| match self.store.input(atom) {
            Some(Input { about, test: Test::True { .. } }) => match about.subject {
                Subject::Cache(name) | Subject::Undeclared(name) => {
                    self.is_boolean(name) && top.is_none_or(|top| top.variables.get(name).is_none())
                }
                _ => false,
            },
            _ => false,
        };
        self.is_small(when) && {
            let atoms = self.store.logic.support(self.merge_defaults(when));
            atoms.len() <= MAX_SWITCHES && atoms.iter().all(is_switch)
        }
    }

    /// Whether a condition depends on few enough inputs to be rewritten or written down.
    pub fn is_small(&self, when: Cond) -> bool {
        when.is_constant() || self.store.logic.support(when).len() <= MAX_ATOMS
    }

    /// `when` with some atoms fixed, or as it is if it is too large for that.
    pub fn assuming(&self, when: Cond, value: &impl Fn(Atom) -> Option<bool>) -> Cond {
        if self.is_small(when) { self.store.logic.substitute(when, value) } else { when }
    }

    /// An option whose default varies has two atoms, but only one variable to test.
    fn merge_defaults(&self, mut when: Cond) -> Cond {
        let logic = &self.store.logic;
        let mut seen = Vec::new();
        for atom in logic.support(when) {
            let Some(Input { about, test: test @ Test::True { .. } }) = self.store.input(atom)
            else {
                continue;
            };
            match seen.iter().find(|&&(other, _)| other == about) {
                None => seen.push((about, atom)),
                Some(&(_, twin)) => {
                    let fixed =
                        |on| logic.substitute(when, &|a| (a == atom || a == twin).then_some(on));
                    when = logic.select(self.store.test(about, test), fixed(true), fixed(false));
                }
            }
        }
        when
    }

    fn formula(&self, formula: &Formula) -> Option<String> {
        let (parts, operator) = match formula {
            Formula::Literal(atom, holds) => return self.literal(self.store.input(*atom)?, *holds),
            Formula::All(parts) => (parts, " AND "),
            Formula::Any(parts) => (parts, " OR "),
        };
        // Beside the value that a variable has, those that it has not go without saying.
        let compared = |part: &Formula, wanted| match *part {
            Formula::Literal(atom, holds)
                if holds == wanted && matches!(formula, Formula::All(_)) =>
            {
                self.store
                    .input(atom)
                    .filter(|input| matches!(input.test, Test::Equals(_)))
                    .map(|input| input.about)
            }
            _ => None,
        };
        let valued: Vec<_> = parts.iter().filter_map(|part| compared(part, true)).collect();
        let said = parts
            .iter()
            .filter(|part| compared(part, false).is_none_or(|about| !valued.contains(&about)));
        let spelt = said.map(|part| match part {
            Formula::Literal(..) => self.formula(part),
            _ => Some(format!("({})", self.formula(part)?)),
        });
        Some(spelt.collect::<Option<Vec<_>>>()?.join(operator))
    }

    fn literal(&self, Input { about, test }: Input, mut holds: bool) -> Option<String> {
        let name = self.variable(about)?;
        let variable = match about.subject {
            Subject::Cache(_)
            | Subject::Undeclared(_)
            | Subject::Toolchain(_)
            | Subject::Found(_) => name.into(),
            Subject::Machine(variable) if self.build.assigned.contains_key(&variable) => {
                name.into()
            }
            Subject::Package(package) if self.is_searched_at_top(package) => {
                format!("{name}_FOUND")
            }
            Subject::PackageVariable { package, .. } if self.is_searched_at_top(package) => {
                name.into()
            }
            Subject::PackageTarget(_) if self.place == Place::Listfile => name.into(),
            _ => return None,
        };
        // In quotes, because an empty value would leave the test without its operand.
        let operand = match self.place {
            Place::Listfile => variable,
            Place::Template => format!("\"@{variable}@\""),
        };
        let positive = match (test, about.subject) {
            (_, Subject::PackageTarget(_)) => format!("TARGET {operand}"),
            (Test::True { .. }, Subject::Cache(name) | Subject::Found(name))
                if self.place == Place::Template
                    && (matches!(about.subject, Subject::Found(_)) || !self.is_boolean(name)) =>
            {
                holds = !holds;
                format!("{operand} MATCHES \"{FALSE_VALUES}\"")
            }
            (Test::True { .. }, _) => operand,
            // The model takes such a variable to be given only with a true value.
            (Test::Set, Subject::Undeclared(_)) if self.place == Place::Listfile => operand,
            (Test::Set, Subject::Undeclared(_)) => {
                holds = !holds;
                format!("{operand} MATCHES \"{FALSE_VALUES}\"")
            }
            (Test::Set, _) => return None,
            (Test::Equals(value), _) => {
                format!("{operand} STREQUAL \"{}\"", self.quoted_content(self.store.str(value))?)
            }
            (Test::Other { test, .. }, _) => {
                let (operator, right) = self.store.str(test).split_once(' ')?;
                format!("{operand} {operator} \"{}\"", self.quoted_content(right)?)
            }
        };
        Some(if holds { positive } else { format!("NOT {positive}") })
    }

    fn is_boolean(&self, variable: Text) -> bool {
        let mut entries = self.build.cache.iter().filter(|entry| entry.name == variable);
        entries.all(|entry| self.store.str(entry.kind) == "BOOL")
    }

    fn is_searched_at_top(&self, package: Text) -> bool {
        let mut searches = self.build.searches.iter();
        searches.any(|search| search.package == package && search.directory == DirectoryId::TOP)
    }
}
