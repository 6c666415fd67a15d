//! The policies in force.

use std::rc::Rc;

use cmakelint_knowledge::{self as knowledge, Version};

use crate::machine::Machine;

#[derive(Clone, Default)]
pub struct Policies {
    version: Version,
    /// Later ones win.
    explicit: Rc<Vec<(u16, bool)>>,
    /// For `cmake_policy(POP)`.
    outer: Option<Rc<Policies>>,
}

impl Policies {
    pub fn set_version(&mut self, version: Version) {
        (self.version, self.explicit) = (version, Rc::default());
    }

    pub fn set(&mut self, number: u16, new: bool) {
        Rc::make_mut(&mut self.explicit).push((number, new));
    }

    pub fn push(&mut self) {
        self.outer = Some(Rc::new(self.clone()));
    }

    pub fn pop(&mut self) {
        if let Some(outer) = self.outer.take() {
            *self = Rc::unwrap_or_clone(outer);
        }
    }

    /// Whether the policy is NEW, if it is set at all.
    pub fn get(&self, number: u16) -> Option<bool> {
        /// CMake 4 has no OLD behaviour of the policies up to this version.
        const OLDEST: Version = (3, 5);
        let explicit =
            self.explicit.iter().rfind(|(policy, _)| *policy == number).map(|(_, new)| *new);
        explicit.or_else(|| {
            knowledge::policy_version(number)
                .filter(|&since| since <= self.version.max(OLDEST))
                .map(|_| true)
        })
    }
}

impl Machine<'_> {
    /// Whether a policy is NEW.
    pub fn policy(&mut self, number: u16) -> bool {
        self.policies.get(number).unwrap_or_else(|| {
            let default = self.setting(&format!("CMAKE_POLICY_DEFAULT_CMP{number:04}"));
            default.iter().any(|&item| item.when.is_true() && self.str(item) == "NEW")
        })
    }
}
