//! The runs of printable text that `file(STRINGS)` takes from a file.

use super::regex::Regex;
use super::{is_unknown, number};

/// The options of one call.
#[derive(Default)]
pub struct Strings<'a> {
    pub pattern: Option<&'a str>,
    encoding: Option<&'a str>,
    minimum: usize,
    maximum: Option<usize>,
    count: Option<usize>,
    input: Option<usize>,
    output: Option<usize>,
    keeps_newlines: bool,
}

impl<'a> Strings<'a> {
    pub fn new(options: &[&'a str]) -> Self {
        let value = |keyword| options.iter().skip_while(|&&word| word != keyword).nth(1).copied();
        let number = |keyword| usize::try_from(number::leading(value(keyword)?)?).ok();
        Self {
            pattern: value("REGEX"),
            encoding: value("ENCODING"),
            minimum: number("LENGTH_MINIMUM").unwrap_or(0),
            maximum: number("LENGTH_MAXIMUM").filter(|&maximum| maximum > 0),
            count: number("LIMIT_COUNT").filter(|&count| count > 0),
            input: number("LIMIT_INPUT"),
            output: number("LIMIT_OUTPUT"),
            keeps_newlines: options.contains(&"NEWLINE_CONSUME"),
        }
    }

    /// The text of a UTF-16 or UTF-32 file, of which CMake reads only what is ASCII.
    pub fn narrow(&self, bytes: &[u8]) -> Option<String> {
        let (width, low) = match (self.encoding, bytes) {
            (Some("UTF-32LE"), _) | (None, [0xff, 0xfe, 0, 0, ..]) => (4, 0),
            (Some("UTF-32BE"), _) | (None, [0, 0, 0xfe, 0xff, ..]) => (4, 3),
            (Some("UTF-16LE"), _) | (None, [0xff, 0xfe, ..]) => (2, 0),
            (Some("UTF-16BE"), _) | (None, [0xfe, 0xff, ..]) => (2, 1),
            _ => return None,
        };
        let ascii = |unit: &[u8]| {
            let others_are_zero = unit.iter().filter(|&&byte| byte != 0).count() == 1;
            if others_are_zero && unit[low].is_ascii() { char::from(unit[low]) } else { '\0' }
        };
        Some(bytes.chunks_exact(width).map(ascii).collect())
    }

    /// The lines that have `needle`, unless the others have an effect too.
    fn lines_with(&self, needle: &[u8], text: &str) -> Option<String> {
        if needle.is_empty() || self.keeps_newlines || self.input.is_some() || text.contains('\r') {
            return None;
        }
        let (mut lines, mut end) = (String::new(), 0);
        for at in memchr::memmem::find_iter(text.as_bytes(), needle) {
            if at >= end {
                let start =
                    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |last| last + 1);
                end = memchr::memchr(b'\n', &text.as_bytes()[at..])
                    .map_or(text.len(), |next| at + next + 1);
                lines.push_str(&text[start..end]);
            }
        }
        Some(lines)
    }

    /// The strings of `text`; `regex` is the compiled pattern.
    pub fn select(&self, text: &str, regex: Option<&Regex>) -> Vec<String> {
        let unmarked = text.strip_prefix('\u{feff}');
        let is_utf8 = unmarked.is_some() || self.encoding == Some("UTF-8");
        let text = unmarked.unwrap_or(text);
        let lines = regex.and_then(|regex| self.lines_with(regex.required(), text));
        let text = lines.as_deref().unwrap_or(text);
        let is_printable = |character| match character {
            ' '..='~' | '\t' => true,
            '\n' => self.keeps_newlines,
            _ => {
                is_unknown(character) || is_utf8 && !character.is_ascii() && character != '\u{fffd}'
            }
        };
        let (mut strings, mut current) = (Vec::new(), String::new());
        let mut finish = |current: &mut String| {
            if current.len() >= self.minimum && regex.is_none_or(|regex| regex.is_match(current)) {
                strings.push(current.clone());
            }
            current.clear();
        };
        let read =
            text.char_indices().take_while(|&(at, _)| self.input.is_none_or(|limit| at < limit));
        for (_, character) in read.filter(|&(_, character)| character != '\r') {
            if is_printable(character) {
                current.push(character);
            } else if character == '\n' || !current.is_empty() {
                finish(&mut current);
            }
            if Some(current.len()) == self.maximum {
                finish(&mut current);
            }
        }
        if !current.is_empty() {
            finish(&mut current);
        }
        let mut size = 0;
        strings.retain(|string| {
            size += string.len() + 1;
            self.output.is_none_or(|limit| size < limit)
        });
        strings.truncate(self.count.unwrap_or(usize::MAX));
        strings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_printable_ends_a_string() {
        let select = |options, text| Strings::new(options).select(text, None);
        assert_eq!(select(&[], "a é b\r\n\nc"), ["a ", " b", "", "c"]);
        assert_eq!(select(&["ENCODING", "UTF-8", "LIMIT_COUNT", "1"], "a é\nc"), ["a é"]);
        assert_eq!(select(&["LENGTH_MAXIMUM", "2", "LENGTH_MINIMUM", "2"], "abcde"), ["ab", "cd"]);
        let regex = Regex::new("b+c").unwrap();
        assert_eq!(Strings::new(&[]).select("a\nbc bc\nc\né bbc", Some(&regex)), ["bc bc", " bbc"]);
        assert_eq!(Strings::new(&[]).narrow(b"\xff\xfea\0"), Some("\0a".to_owned()));
    }
}
