//! `file(GLOB)` over the files that can be seen.

use cmakelint_model::{BUILD_ROOT, Cond, FileKind, Item, PACKAGE_ROOT};

use crate::limits;
use crate::machine::Machine;
use crate::plain::path;

struct Walk {
    recursive: bool,
    directories: bool,
    visited: usize,
    found: Vec<(String, Cond)>,
}

pub fn glob(machine: &mut Machine, recursive: bool, args: &[Item]) {
    let store = machine.store;
    let (mut directories, mut base, mut items) = (!recursive, None, Vec::new());
    let mut words = machine.flat(&args[1..]).into_iter();
    while let Some(word) = words.next() {
        match machine.str(word) {
            "CONFIGURE_DEPENDS" | "FOLLOW_SYMLINKS" => {}
            "LIST_DIRECTORIES" => {
                directories =
                    words.next().is_some_and(|on| !cmakelint_model::is_off(machine.str(on)))
            }
            "RELATIVE" => base = words.next().map(|base| machine.str(base)),
            _ => {
                let pattern = store.str(machine.source_path(word.text));
                let fixed = path::parent(
                    &pattern[..pattern.find(['*', '?', '[']).map_or(pattern.len(), |at| at + 1)],
                );
                if !(machine.disk.covers(fixed)
                    || [PACKAGE_ROOT, BUILD_ROOT].iter().any(|root| fixed.starts_with(root)))
                    || !store.is_known(word.text)
                {
                    items.push(word.with_text(store.unknown()));
                    continue;
                }
                let parts: Vec<&str> =
                    pattern[fixed.len()..].split('/').filter(|part| !part.is_empty()).collect();
                let mut walk = Walk { recursive, directories, visited: 0, found: Vec::new() };
                walk.directory(machine, fixed, &parts);
                machine.steps += walk.visited;
                if walk.visited > limits::GLOB_ENTRIES {
                    machine.limit(format!(
                        "a glob passes the limit of {} directory entries",
                        limits::GLOB_ENTRIES
                    ));
                    items.push(word.with_text(store.unknown()));
                }
                items.extend(walk.found.into_iter().map(|(found, when)| {
                    let text = store.text(
                        &base.map_or_else(|| found.clone(), |base| path::relative(base, &found)),
                    );
                    Item { text, when: store.and(word.when, when), origin: word.origin }
                }));
            }
        }
    }
    items.sort_by_key(|item| store.str(item.text));
    items.dedup_by_key(|item| (item.text, item.when));
    machine.write(args[0], items.into());
}

pub fn aux_source_directory(machine: &mut Machine, args: &[Item]) {
    let store = machine.store;
    let directory = machine.absolute(args[0].text, machine.source_dir());
    let is_source = |name: &str| {
        name.rsplit_once('.').is_some_and(|(_, extension)| {
            matches!(extension, "c" | "cc" | "cpp" | "cxx" | "cu" | "hip" | "m" | "mm")
        })
    };
    let sources =
        machine.entries(store.str(directory)).into_iter().filter(|entry| is_source(&entry.0));
    let items: Vec<Item> = sources
        .map(|entry| {
            args[0].with_text(store.text(&format!("{}/{}", store.str(args[0].text), entry.0)))
        })
        .collect();
    machine.append(args[1], &items);
}

impl Walk {
    fn directory(&mut self, machine: &Machine, directory: &str, parts: &[&str]) {
        let Some((part, rest)) = parts.split_first() else { return };
        for (name, kind, when) in machine.entries(directory) {
            self.visited += 1;
            if self.visited > limits::GLOB_ENTRIES {
                return;
            }
            let is_directory = kind == FileKind::Directory;
            let matched = matches(part.as_bytes(), name.as_bytes());
            let path = || format!("{}/{name}", directory.trim_end_matches('/'));
            if rest.is_empty()
                && if is_directory {
                    self.directories && (matched || self.recursive)
                } else {
                    matched
                }
            {
                self.found.push((path(), when));
            }
            if is_directory && if rest.is_empty() { self.recursive } else { matched } {
                self.directory(machine, &path(), if rest.is_empty() { parts } else { rest });
            }
        }
    }
}

/// Matches one path element against `*`, `?` and `[...]`, going back only to the last star.
pub fn matches(pattern: &[u8], name: &[u8]) -> bool {
    let (mut at, mut offset, mut star) = (0, 0, None);
    while offset < name.len() {
        if pattern.get(at) == Some(&b'*') {
            at += 1;
            star = Some((at, offset));
        } else if let Some(length) = matches_one(&pattern[at..], name[offset]) {
            (at, offset) = (at + length, offset + 1);
        } else if let Some((after, from)) = star {
            (at, offset, star) = (after, from + 1, Some((after, from + 1)));
        } else {
            return false;
        }
    }
    pattern[at..].iter().all(|&byte| byte == b'*')
}

/// The length of the pattern's first element, if it matches the byte.
fn matches_one(pattern: &[u8], byte: u8) -> Option<usize> {
    let end = pattern.iter().skip(2).position(|&other| other == b']').map(|at| at + 2);
    let (Some(b'['), Some(end)) = (pattern.first(), end) else {
        return pattern.first().filter(|&&first| first == byte || first == b'?').map(|_| 1);
    };
    let negated = matches!(pattern[1], b'!' | b'^');
    let set = &pattern[1 + usize::from(negated)..end];
    let in_range =
        set.windows(3).any(|range| range[1] == b'-' && (range[0]..=range[2]).contains(&byte));
    ((in_range || set.contains(&byte)) != negated).then_some(end + 1)
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn matches_as_cmake_does() {
        for (pattern, name, expected) in [
            ("*.c", "a.b.c", true),
            ("*.c", "a.cc", false),
            ("?[a-c][!x]*", "zbq", true),
            ("[ch]", "d", false),
        ] {
            assert_eq!(matches(pattern.as_bytes(), name.as_bytes()), expected, "{pattern} {name}");
        }
    }
}
