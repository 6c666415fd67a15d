//! Writes prose as Markdown or as plain text. A project's words never become markup.

use cmakelint_ide::{Block, Inline, Location};
use cmakelint_workspace::paths;
use tower_lsp::lsp_types::Url;

/// A value may be a whole generated file.
const MAX_CODE_LENGTH: usize = 240;

pub fn render(blocks: &[Block], markdown: bool) -> String {
    let line =
        |parts: &Vec<Inline>| parts.iter().map(|part| inline(part, markdown)).collect::<String>();
    let block = |block: &Block| match block {
        Block::Paragraph(parts) => line(parts),
        Block::List(items) => {
            items.iter().map(|item| format!("- {}", line(item))).collect::<Vec<_>>().join("\n")
        }
        Block::Code(text) | Block::Verbatim(text) if !markdown => text.clone(),
        Block::Code(text) => fenced("cmake", text),
        Block::Verbatim(text) => fenced("text", text),
    };
    blocks.iter().map(block).collect::<Vec<_>>().join("\n\n")
}

fn inline(part: &Inline, markdown: bool) -> String {
    let code = |text: &str| if markdown { code_span(text) } else { one_line(text) };
    match part {
        Inline::Text(text) if markdown => escaped(text),
        Inline::Text(text) => one_line(text),
        Inline::Code(text) => match text.char_indices().nth(MAX_CODE_LENGTH) {
            Some((end, _)) => code(&text[..end]) + "…",
            None => code(text),
        },
        Inline::Place(location) => place(location, markdown),
    }
}

fn place(location: &Location, markdown: bool) -> String {
    let (path, line) = (&location.document.path, location.line());
    // Its directory tells one `CMakeLists.txt` from another.
    let tail = paths::relative(path, path.ancestors().nth(2).unwrap_or(path));
    let label = format!("{}:{line}", paths::with_slashes(&tail));
    match Url::from_file_path(path) {
        // Between angle brackets a path may have parentheses, and a URL has no brackets of its own.
        Ok(uri) if markdown => format!("[{}](<{uri}#L{line}>)", escaped(&label)),
        _ => one_line(&label),
    }
}

fn one_line(text: &str) -> String {
    text.chars()
        .flat_map(|c| if c.is_control() { c.escape_default().collect() } else { vec![c] })
        .collect()
}

/// Text only ever follows our own words on a line, so marks that start a block need no escape.
fn escaped(text: &str) -> String {
    let escape = |c: char| "\\`*_[]<>&!|~$".contains(c).then_some('\\').into_iter().chain([c]);
    one_line(text).chars().flat_map(escape).collect::<String>().replace("://", "\\://")
}

/// More backticks than the text has in a row.
fn ticks(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn code_span(text: &str) -> String {
    let (ticks, pad) = (ticks(text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{}{pad}{ticks}", one_line(text))
}

fn fenced(language: &str, text: &str) -> String {
    let fence = ticks(text, 3);
    format!("{fence}{language}\n{text}\n{fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_projects_words_stay_text() {
        let words =
            vec![Inline::Text("![a](b) <i>\n# c ".into()), Inline::Code("`\n[d](e)".into())];
        let blocks = [Block::Paragraph(words), Block::Verbatim("```\n<b>".into())];
        let expected = "\\!\\[a\\](b) \\<i\\>\\\\n# c `` `\\n[d](e) ``\n\n````text\n```\n<b>\n````";
        assert_eq!(render(&blocks, true), expected);
    }
}
