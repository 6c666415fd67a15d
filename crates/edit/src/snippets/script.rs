//! Lays out CMake code: lines, blocks, and commands that wrap.

use std::fmt;

const WIDTH: usize = 100;
const INDENT: &str = "  ";

/// CMake code in lower case, with two spaces to a level and a line feed after each line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    text: String,
    depth: usize,
}

impl Script {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Adds one line or several at the current depth.
    pub fn line(&mut self, text: impl AsRef<str>) -> &mut Self {
        for line in text.as_ref().lines() {
            if !line.is_empty() {
                self.text.push_str(&INDENT.repeat(self.depth));
            }
            self.text.push_str(line);
            self.text.push('\n');
        }
        self
    }

    /// Starts a paragraph.
    pub fn blank(&mut self) -> &mut Self {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
        self
    }

    pub fn append(&mut self, other: &Script) -> &mut Self {
        self.line(&other.text)
    }

    /// Adds a command on one line if that fits, and otherwise with a line for each group.
    pub fn command(
        &mut self,
        name: &str,
        groups: impl IntoIterator<Item: AsRef<str>>,
    ) -> &mut Self {
        let groups: Vec<_> = groups.into_iter().collect();
        let groups: Vec<_> = groups.iter().map(AsRef::as_ref).filter(|g| !g.is_empty()).collect();
        let single = format!("{name}({})", groups.join(" "));
        if self.depth * INDENT.len() + single.len() <= WIDTH {
            return self.line(single);
        }
        self.line(format!("{name}({})", groups.join(&format!("\n{INDENT}"))))
    }

    /// Adds `keyword(arguments)`, the body, and `endkeyword()`.
    pub fn block(&mut self, keyword: &str, arguments: &str, body: impl FnOnce(&mut Self)) {
        self.line(format!("{keyword}({arguments})"));
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line(format!("end{keyword}()"));
    }

    /// Adds another script, inside `if(guard)` if there is a guard and anything to guard.
    pub fn append_guarded(&mut self, guard: Option<&str>, other: &Script) -> &mut Self {
        if !other.is_empty() {
            self.guarded(guard, |script| {
                script.append(other);
            });
        }
        self
    }

    /// Adds the body, inside `if(guard)` if there is a guard.
    pub fn guarded(&mut self, guard: Option<&str>, body: impl FnOnce(&mut Self)) {
        match guard {
            Some(guard) => self.block("if", guard, body),
            None => body(self),
        }
    }
}

impl fmt::Display for Script {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indents_blocks_and_wraps_long_commands() {
        let long = "x".repeat(WIDTH);
        let mut script = Script::default();
        script.blank().guarded(Some("A"), |script| {
            script.command("set", ["a", "", "b"]).blank().command("set", ["a", &long]);
        });
        assert_eq!(
            script.to_string(),
            format!("if(A)\n  set(a b)\n\n  set(a\n    {long})\nendif()\n")
        );
    }
}
