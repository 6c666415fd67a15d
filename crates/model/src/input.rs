//! What the atoms of a condition stand for.

use cmakelint_conditions::Prior;

use crate::{Atom, Cond, Opaque, Setting, Store, Text};

/// Something that may differ between two builds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// A cache entry that the project declares, or one of CMake's, which the user can give.
    Cache(Text),
    /// A name that the project tests without having set it, which the user can give too.
    Undeclared(Text),
    Environment(Text),
    /// The variable of a `find_library` or its like. See [`crate::Build::finds`].
    Found(Text),
    /// Whether a package that the sources do not answer for is there.
    Package(Text),
    /// A variable that such a package sets.
    PackageVariable {
        package: Text,
        variable: Text,
    },
    /// Whether such a package has a target.
    PackageTarget(Text),
    /// `CMAKE_SYSTEM_NAME`, or the compiler's identity.
    Toolchain(Text),
    /// What a check, a program or the file system says, by the variable or path that it concerns.
    Machine(Text),
    /// A variable of the consumer's, such as the components that it asks for.
    Consumer(Text),
    /// A generator expression that differs by language or configuration within one build.
    Usage(Text),
    /// What the analysis could not work out. No finding rests on it.
    Unknown(u32),
}

/// The name of the toolchain subject for the platform.
pub const PLATFORM: &str = "CMAKE_SYSTEM_NAME";
/// The name of the toolchain subject for the C and C++ compiler.
pub const COMPILER: &str = "CMAKE_CXX_COMPILER_ID";

impl Subject {
    /// The variable, or other thing, that it goes by.
    pub fn variable(self) -> Option<Text> {
        match self {
            Self::Cache(name)
            | Self::Undeclared(name)
            | Self::Environment(name)
            | Self::Found(name)
            | Self::Package(name)
            | Self::PackageVariable { variable: name, .. }
            | Self::PackageTarget(name)
            | Self::Toolchain(name)
            | Self::Machine(name)
            | Self::Consumer(name)
            | Self::Usage(name) => Some(name),
            Self::Unknown(_) => None,
        }
    }

    /// How far from the defaults a change of it is. Users flip options before anything else.
    fn cost(self) -> u32 {
        match self {
            Self::Usage(_) | Self::Unknown(_) => 0,
            Self::Cache(_) | Self::Consumer(_) => 2,
            Self::Undeclared(_) | Self::Environment(_) => 3,
            Self::Found(_) | Self::Package(_) | Self::PackageVariable { .. } => 5,
            Self::PackageTarget(_) | Self::Machine(_) => 6,
            Self::Toolchain(_) => 8,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// It is on, true or found. An option whose default varies has one atom for each default.
    True { default: bool },
    /// The user or the environment gives it a value. False by default.
    Set,
    /// It equals the text. The atom counts only where those of earlier values are false.
    Equals(Text),
    /// Any other test, in CMake's words, such as `VERSION_LESS 5`.
    Other { test: Text, default: bool },
}

/// The meaning of an atom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    pub about: Opaque,
    pub test: Test,
}

/// The values that something was compared with, which exclude each other.
#[derive(Clone, Debug)]
pub(crate) struct Domain {
    pub values: Vec<(Text, Cond)>,
    /// Where it is none of them. False for a closed domain.
    pub other: Cond,
}

/// Tests of what is not known take turns at so many atoms. No finding rests on any of them, and
/// without a bound they would make up most of every condition.
const UNKNOWN_ATOMS: usize = 5;

impl Store {
    /// `None` for an atom that is the name of a large condition.
    pub fn input(&self, atom: Atom) -> Option<Input> {
        self.inputs.borrow().meanings.get(&atom).copied()
    }

    /// Where a test of an input holds. For [`Test::Equals`], use [`Store::equals`].
    pub fn test(&self, about: impl Into<Opaque>, test: Test) -> Cond {
        let default =
            matches!(test, Test::True { default: true } | Test::Other { default: true, .. });
        self.atom(Input { about: about.into(), test }, default)
    }

    fn atom(&self, input: Input, default: bool) -> Cond {
        let inputs = &mut *self.inputs.borrow_mut();
        let is_unknown = matches!(input.about.subject, Subject::Unknown(_));
        *inputs.conditions.entry(input).or_insert_with(|| {
            if is_unknown && inputs.unknowns.len() == UNKNOWN_ATOMS {
                inputs.unknowns.rotate_left(1);
                return inputs.unknowns[UNKNOWN_ATOMS - 1];
            }
            let (atom, condition) = self.logic.atom(match input.about.subject {
                Subject::Unknown(_) => Prior::Unknown,
                subject => Prior::Input { default, cost: subject.cost() },
            });
            inputs.meanings.insert(atom, input);
            inputs.unknowns.extend(is_unknown.then_some(condition));
            condition
        })
    }

    /// A fresh condition that nothing is known about.
    pub fn unknown_condition(&self) -> Cond {
        let serial = u32::MAX - self.inputs.borrow().conditions.len() as u32;
        self.test(Subject::Unknown(serial), Test::True { default: false })
    }

    /// Where an input has a value.
    pub fn equals(&self, about: impl Into<Opaque>, value: Text) -> Cond {
        let about = about.into();
        if matches!(about.subject, Subject::Unknown(_)) {
            return self.atom(Input { about, test: Test::Equals(value) }, false);
        }
        let mut domains = self.domains.borrow_mut();
        let domain =
            domains.entry(about).or_insert(Domain { values: Vec::new(), other: Cond::TRUE });
        let same = |other| other == value || self.str(other).eq_ignore_ascii_case(self.str(value));
        match domain.values.iter().find(|known| same(known.0)) {
            Some(known) => known.1,
            None if domain.other.is_false() => Cond::FALSE,
            None => self.add_value(domain, about, value, false),
        }
    }

    fn add_value(&self, domain: &mut Domain, about: Opaque, value: Text, default: bool) -> Cond {
        let atom = self.atom(Input { about, test: Test::Equals(value) }, default);
        let when = self.logic.and(domain.other, atom);
        domain.other = self.logic.and(domain.other, !atom);
        domain.values.push((value, when));
        when
    }

    /// Gives an input these values and no other. The first is its default.
    pub fn close_domain(&self, subject: Subject, values: &[&str]) {
        let Some((last, earlier)) = values.split_last() else { return };
        let mut domain = Domain { values: Vec::new(), other: Cond::TRUE };
        for value in earlier {
            self.add_value(&mut domain, subject.into(), self.text(value), true);
        }
        domain.values.push((self.text(last), std::mem::replace(&mut domain.other, Cond::FALSE)));
        self.domains.borrow_mut().insert(subject.into(), domain);
    }

    /// The values that an input was compared with, or was given as its domain.
    pub fn values_of(&self, about: impl Into<Opaque>) -> Vec<(Text, Cond)> {
        self.domains
            .borrow()
            .get(&about.into())
            .map_or_else(Vec::new, |domain| domain.values.clone())
    }

    /// Projects configure as they come. So where the defaults seem to make one fail, what its checks
    /// and programs report was guessed wrongly, and the failure counts only where they have no say.
    pub fn beyond_wrong_guesses(&self, failure: Cond) -> Cond {
        let is_guess = |atom| {
            let subject = self.input(atom).map(|input| input.about.subject);
            matches!(
                subject,
                Some(Subject::Machine(_) | Subject::PackageVariable { .. } | Subject::Unknown(_))
            )
        };
        match self.logic.holds(failure, &Setting::default())
            && self.logic.inputs(failure).any(is_guess)
        {
            true => !self.logic.exists(!failure, &is_guess),
            false => failure,
        }
    }

    /// Where `CMAKE_SYSTEM_NAME` is `name`.
    pub fn platform_is(&self, name: &str) -> Cond {
        self.equals(Subject::Toolchain(self.text(PLATFORM)), self.text(name))
    }

    /// Where the compiler's identity is `name`.
    pub fn compiler_is(&self, name: &str) -> Cond {
        self.equals(Subject::Toolchain(self.text(COMPILER)), self.text(name))
    }

    /// Whether the subject is a path, or list of paths, on the builder's machine.
    pub fn is_found_path(&self, subject: Subject) -> bool {
        const PATH_WORDS: [&str; 11] = [
            "_LIBRARY",
            "_LIBRARIES",
            "_DIR",
            "_DIRS",
            "_INCLUDES",
            "_INCLUDE_PATH",
            "_ROOT",
            "_EXECUTABLE",
            "_LIBRARY_RELEASE",
            "_LIBRARY_DEBUG",
            "_PREFIX",
        ];
        match subject {
            Subject::Found(_) => true,
            Subject::PackageVariable { variable, .. } => {
                PATH_WORDS.iter().any(|word| self.str(variable).ends_with(word))
            }
            _ => false,
        }
    }
}
