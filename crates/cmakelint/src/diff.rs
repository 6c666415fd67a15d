//! Unified diffs that `git apply` and `patch -p1` accept.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::bail;
use cmakelint_workspace::{FileChange, paths};
use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, ChangeTag};

use crate::terminal;

const CONTEXT_LINES: usize = 3;

/// Prints the patch byte for byte, unless a terminal or a CI runner would obey what is in it.
pub fn print(changes: &[FileChange], base: &Path) -> anyhow::Result<()> {
    let patch = unified(changes, base);
    let text = String::from_utf8_lossy(&patch);
    if io::stdout().is_terminal() {
        return Ok(terminal::print(terminal::printable_lines(&text))?);
    }
    let is_pipe = || fs::metadata("/dev/stdout").is_ok_and(|output| !output.is_file());
    if !text.lines().all(terminal::is_inert) && is_pipe() {
        bail!(
            "the patch holds control characters or a CI runner's commands, which a log would obey; redirect it to a file"
        );
    }
    Ok(terminal::print(patch)?)
}

/// The patch, with paths relative to `base`.
fn unified(changes: &[FileChange], base: &Path) -> Vec<u8> {
    let mut patch = Vec::new();
    for change in changes.iter().filter(|change| change.old.as_ref() != Some(&change.new)) {
        patch.extend(header(change, base).bytes());
        write_hunks(change.old.as_deref().unwrap_or_default(), &change.new, &mut patch);
    }
    patch
}

/// Without a `diff --git` line, after which git would take the paths to start at the repository's top.
fn header(change: &FileChange, base: &Path) -> String {
    let path = paths::shown(&change.path, base);
    let (old, new) = (quote(format!("a/{path}")), quote(format!("b/{path}")));
    format!("--- {}\n+++ {new}\n", if change.old.is_some() { &old } else { "/dev/null" })
}

/// Quotes an odd name as a C string, which both tools read.
fn quote(name: String) -> String {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\"\\".contains(&byte);
    if name.bytes().all(is_plain) {
        return name;
    }
    let spell = |byte: u8| match byte {
        b' ' => " ".to_owned(),
        _ if is_plain(byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", name.bytes().map(spell).collect::<String>())
}

fn write_hunks(old: &[u8], new: &[u8], patch: &mut Vec<u8>) {
    // A patch's lines end at line feeds only; `TextDiff` would end one at a lone carriage return.
    let [old, new] =
        [old, new].map(|text| text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let operations = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    for hunk in similar::group_diff_ops(operations, CONTEXT_LINES) {
        patch.extend(format!("{}\n", UnifiedHunkHeader::new(&hunk)).bytes());
        for line in hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
            patch.push(match line.tag() {
                ChangeTag::Equal => b' ',
                ChangeTag::Delete => b'-',
                ChangeTag::Insert => b'+',
            });
            patch.extend(line.value());
            if !line.value().ends_with(b"\n") {
                patch.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn git_and_patch_apply_it_to_odd_files() {
        type Case = (&'static str, Option<&'static [u8]>, &'static [u8]);
        let files: [Case; 5] = [
            ("crlf.cmake", Some(b"a\r\nb\r\n"), b"a\r\nx\r\nb\r\n"),
            ("no newline.cmake", Some(b"a\nb"), b"a\nc"),
            ("caf\u{e9} \"1\"\n.cmake", Some(b"\xe9\ra\n"), b"\xe9\rb\n"),
            ("new/file.cmake", None, b"a\n"),
            ("top.cmake", Some(b"1\n2\n3\n4\n5\n"), b"0\n2\n3\n4\n5\n6\n"),
        ];
        for tool in [&["git", "apply"][..], &["patch", "-p1", "-i"]] {
            let tree = tempfile::tempdir().unwrap();
            let changes = files.map(|(name, old, new)| {
                let path = tree.path().join(name);
                old.inspect(|old| fs::write(&path, old).unwrap());
                FileChange { path, old: old.map(Into::into), new: new.into() }
            });
            fs::write(tree.path().join("patch"), unified(&changes, tree.path())).unwrap();
            let mut command = Command::new(tool[0]);
            let output = command.args(&tool[1..]).arg("patch").current_dir(&tree).output().unwrap();
            assert!(output.status.success(), "{output:?}");
            for change in changes {
                assert_eq!(fs::read(&change.path).unwrap(), change.new, "{tool:?}");
            }
        }
    }
}
