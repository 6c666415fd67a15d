//! What a generator wants written, and how its files are told from the user's.

use std::fmt::{self, Display};

use cmakelint_edit::snippets::is_name;

const STAMP: &str =
    "# Written by `cmakelint generate`, which leaves it alone once edited. Checksum: ";

/// The files that a package needs, and the conventions that decided what is in them.
#[derive(Debug, Default)]
pub struct Plan {
    pub files: Vec<GeneratedFile>,
    /// The new content of the top `CMakeLists.txt`, if it has yet to include the files.
    pub listfile: Option<Vec<u8>>,
    pub notes: Vec<String>,
}

/// What neither the project nor a convention decides, and how to answer it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Question(pub(crate) String);

impl Question {
    /// Names go into file names and unquoted code, so an odd one is refused rather than escaped.
    pub(crate) fn unless_name<'a>(text: &'a str, what: &str) -> Result<&'a str, Self> {
        let rule = "only letters, digits and `_-+.` can be used";
        if is_name(text) {
            Ok(text)
        } else {
            Err(Self(format!("`{text}` cannot be {what}: {rule}")))
        }
    }
}

#[derive(Debug)]
pub struct GeneratedFile {
    /// Relative to the output directory.
    pub path: String,
    /// The content, under a first line that holds its checksum.
    pub text: String,
}

impl GeneratedFile {
    pub(crate) fn new(path: String, body: impl Display) -> Self {
        let body = body.to_string();
        Self { path, text: format!("{STAMP}{}\n{body}", checksum(&body)) }
    }

    /// The content, with the line ends of the file that it replaces.
    pub fn bytes_like(&self, existing: Option<&[u8]>) -> Vec<u8> {
        let has_crlf = existing.is_some_and(|bytes| bytes.ends_with(b"\r\n"));
        self.text.replace('\n', if has_crlf { "\r\n" } else { "\n" }).into()
    }

    /// Whether a file on disk says the same, whatever its line ends.
    pub fn matches(&self, existing: &[u8]) -> bool {
        normalize(existing) == self.text
    }
}

/// Whose an existing file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// As the generator left it.
    Generated,
    /// Generated, and changed since.
    Edited,
    /// Never generated.
    Foreign,
}

impl Standing {
    pub fn of(existing: &[u8]) -> Self {
        let text = normalize(existing);
        match text.strip_prefix(STAMP).and_then(|rest| rest.split_once('\n')) {
            Some((sum, body)) if sum == checksum(body) => Self::Generated,
            _ if text.contains(STAMP) => Self::Edited,
            _ => Self::Foreign,
        }
    }
}

impl Display for Standing {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Generated => "is out of date",
            Self::Edited => "has been edited",
            Self::Foreign => "was not written by cmakelint",
        })
    }
}

fn checksum(body: &str) -> String {
    format!("{:08x}", crc32fast::hash(body.as_bytes()))
}

/// Undoes what git and editors do to a file without the user's asking.
fn normalize(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_an_edit_from_a_change_of_line_ends() {
        let file = GeneratedFile::new("a".into(), "set(a 1)\n");
        let retyped = format!("\u{feff}{}", file.text.replace('\n', "\r\n"));
        assert!(file.matches(retyped.as_bytes()));
        assert_eq!(Standing::of(retyped.as_bytes()), Standing::Generated);
        assert_eq!(Standing::of(file.text.replace("a 1", "a 2").as_bytes()), Standing::Edited);
        assert_eq!(Standing::of(format!("# mine\n{}", file.text).as_bytes()), Standing::Edited);
        assert_eq!(Standing::of(b"set(a 1)\n"), Standing::Foreign);
    }
}
