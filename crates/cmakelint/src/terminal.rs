//! Standard output and error: results go to the first, everything else to the second.

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use tracing::Level;

/// Writes a result as it is. A reader that has gone away is not an error.
pub fn print(bytes: impl AsRef<[u8]>) -> io::Result<()> {
    write(io::stdout().lock(), bytes.as_ref())
}

/// The same for a result with colours, which old Windows consoles need translated.
pub fn print_coloured(text: &str) -> io::Result<()> {
    write(anstream::AutoStream::always(io::stdout().lock()), text.as_bytes())
}

fn write(mut stdout: impl Write, bytes: &[u8]) -> io::Result<()> {
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Writes a remark on standard error.
pub fn note(message: &str) {
    remark(&printable_lines(message));
}

pub fn error(message: &str) {
    let style = Style::new().bold().fg_color(Some(AnsiColor::BrightRed.into()));
    remark(&format!("{style}error{style:#}: {}", printable_lines(message)));
}

fn remark(line: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = anstream::stderr().write_all(line.as_bytes());
}

/// Spells out the characters that would move a terminal's cursor, recolour it or reorder its text,
/// and breaks the marks that CI runners obey anywhere in a line of a log.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_command) && !text.contains("##") {
        return text.into();
    }
    let spell = |c: char| if is_command(c) { c.escape_default().to_string() } else { c.into() };
    let spelt: String = text.chars().map(spell).collect();
    spelt.replace("##[", "##\\[").replace("##vso[", "##vso\\[").into()
}

/// A value as JSON with a line end, in which what [`printable`] spells out is escaped.
pub fn json(value: &impl Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string_pretty(value)?;
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '[' if escaped.ends_with("##") || escaped.ends_with("##vso") => escaped += "\\u005b",
            '\x7f'.. if is_command(character) => {
                escaped += &format!("\\u{:04x}", u32::from(character))
            }
            _ => escaped.push(character),
        }
    }
    Ok(escaped + "\n")
}

fn is_command(c: char) -> bool {
    c.is_control() && c != '\t' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether results may be coloured.
pub fn has_colour() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

/// A line that starts with `::` would be a command to GitHub's runner.
fn is_runners(line: &str) -> bool {
    line.trim_start().starts_with("::")
}

/// Whether a line can go into a log as it is. A page break, as old sources have, can.
pub fn is_inert(line: &str) -> bool {
    let line = line.trim_end_matches('\x0c');
    !is_runners(line) && printable(line) == line
}

/// Each with a line end.
pub fn printable_lines(text: &str) -> String {
    let mark = |line: &str| if is_runners(line) { "\\" } else { "" };
    text.lines().map(|line| format!("{}{}\n", mark(line), printable(line))).collect()
}

pub fn log_at(verbosity: u8) {
    let level = match verbosity {
        0 => return,
        1 => Level::INFO,
        2 => Level::DEBUG,
        _ => Level::TRACE,
    };
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_writer(io::stderr)
        .init();
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_page_break_commands_nothing() {
        assert_eq!([" \x0c", " \x1b[2J", " ::error::"].map(super::is_inert), [true, false, false]);
    }

    #[test]
    fn json_keeps_its_meaning_and_commands_nothing() {
        let text = "\x1b\u{9b}\u{202e}\u{e9} ##[error] ##vso[task]";
        let json = super::json(&[text]).unwrap();
        assert_eq!(serde_json::from_str::<[String; 1]>(&json).unwrap(), [text]);
        assert!(json.lines().all(|line| super::printable(line) == line), "{json}");
    }
}
