//! Matches the commands that open, divide and close blocks.

use crate::MAX_NESTING;
use crate::tree::{ErrorKind, Keyword, Listfile};

/// The name, opener and closer of each kind of block.
const BLOCKS: [(&str, Keyword, Keyword); 6] = [
    ("if", Keyword::If, Keyword::EndIf),
    ("foreach", Keyword::Foreach, Keyword::EndForeach),
    ("function", Keyword::Function, Keyword::EndFunction),
    ("macro", Keyword::Macro, Keyword::EndMacro),
    ("while", Keyword::While, Keyword::EndWhile),
    ("block", Keyword::Block, Keyword::EndBlock),
];

pub fn keyword(name: &[u8]) -> Keyword {
    if !matches!(name[0].to_ascii_lowercase(), b'b' | b'e' | b'f' | b'i' | b'm' | b'w') {
        return Keyword::None;
    }
    let block = |name: &[u8]| BLOCKS.iter().find(|b| name.eq_ignore_ascii_case(b.0.as_bytes()));
    match name.split_at_checked(3) {
        Some((end, rest)) if end.eq_ignore_ascii_case(b"end") => block(rest).map(|block| block.2),
        _ if name.eq_ignore_ascii_case(b"else") => Some(Keyword::Else),
        _ if name.eq_ignore_ascii_case(b"elseif") => Some(Keyword::ElseIf),
        _ => block(name).map(|block| block.1),
    }
    .unwrap_or(Keyword::None)
}

struct Open {
    name: &'static str,
    opener: usize,
    /// The opener, or the latest branch.
    branch: usize,
}

/// How many more openers than closers a file has, for each kind of block.
struct Surplus([isize; BLOCKS.len()]);

impl Surplus {
    fn of(file: &Listfile) -> Self {
        let count =
            |keyword| file.commands.iter().filter(|it| it.keyword == keyword).count() as isize;
        Self(BLOCKS.map(|(_, opener, closer)| count(opener) - count(closer)))
    }

    /// Takes a spare closer for one that is lacking, if there are both.
    fn trade(&mut self, lacking: &str, spare: &str) -> bool {
        let fits = self.0[kind(lacking)] > 0 && self.0[kind(spare)] < 0;
        self.0[kind(lacking)] -= isize::from(fits);
        self.0[kind(spare)] += isize::from(fits);
        fits
    }
}

fn kind(name: &str) -> usize {
    BLOCKS.iter().position(|block| block.0 == name).unwrap_or_default()
}

/// Sets each command's links. A command that fits no block loses its keyword and is incomplete.
pub fn link(file: &mut Listfile) {
    let (mut open, mut surplus) = (Vec::<Open>::new(), None);
    for index in 0..file.commands.len() {
        let keyword = file.commands[index].keyword;
        if keyword == Keyword::None {
            file.commands[index].parent = open.last().map(|block| block.branch as u32);
            continue;
        }
        let continued = if keyword.is_branch() {
            Some("if")
        } else {
            BLOCKS.iter().find(|block| block.2 == keyword).map(|block| block.0)
        };
        if let Some(mut name) = continued {
            if let Some(inner) = open.last().filter(|it| it.name != name && !keyword.is_branch())
                && surplus.get_or_insert_with(|| Surplus::of(file)).trade(inner.name, name)
            {
                name = inner.name;
                file.commands[index].keyword = BLOCKS[kind(name)].2;
                file.add_error(file.commands[index].name, ErrorKind::WrongCloser(name));
            }
            continue_block(file, &mut open, name, index);
            continue;
        }
        file.commands[index].parent = open.last().map(|block| block.branch as u32);
        if let Some(&(name, ..)) = BLOCKS.iter().find(|block| block.1 == keyword) {
            if open.len() == MAX_NESTING {
                reject(file, index, ErrorKind::TooDeep);
                file.commands.truncate(index);
                return open.iter().for_each(|block| close(file, block, index, index));
            }
            open.push(Open { name, opener: index, branch: index });
        }
    }
    abandon(file, &open, file.commands.len());
}

fn continue_block(file: &mut Listfile, open: &mut Vec<Open>, name: &'static str, index: usize) {
    let Some(depth) = open.iter().rposition(|block| block.name == name) else {
        return reject(file, index, ErrorKind::Unopened(name));
    };
    abandon(file, &open[depth + 1..], index);
    open.truncate(depth + 1);
    let block = &mut open[depth];
    file.commands[index].parent = file.commands[block.opener].parent;
    if !file.commands[index].keyword.is_branch() {
        close(file, block, index, index + 1);
        open.pop();
    } else if file.commands[block.branch].keyword == Keyword::Else {
        reject(file, index, ErrorKind::BranchAfterElse);
    } else {
        file.commands[block.branch].body_end = index as u32;
        block.branch = index;
    }
}

fn close(file: &mut Listfile, block: &Open, body_end: usize, block_end: usize) {
    file.commands[block.branch].body_end = body_end as u32;
    file.commands[block.opener].block_end = block_end as u32;
}

/// Ends blocks that have no closer.
fn abandon(file: &mut Listfile, blocks: &[Open], end: usize) {
    for block in blocks {
        close(file, block, end, end);
        let span = file.commands[block.opener].name;
        file.add_error(span, ErrorKind::UnclosedBlock(block.name));
    }
}

fn reject(file: &mut Listfile, index: usize, kind: ErrorKind) {
    let command = &mut file.commands[index];
    (command.keyword, command.complete) = (Keyword::None, false);
    let span = command.name;
    file.add_error(span, kind);
}

#[cfg(test)]
mod tests {
    use crate::{Dialect, ErrorKind, parse};

    fn errors(source: &str) -> Vec<ErrorKind> {
        parse(source.as_bytes(), Dialect::Listfile).errors.into_iter().map(|e| e.kind).collect()
    }

    #[test]
    fn links_branches_and_parents() {
        let source = b"if(a)\nx()\nelseif(b)\nwhile(c)\ny()\nendwhile()\nelse()\nendif()\nz()";
        let file = parse(source, Dialect::Listfile);
        assert_eq!(file.branches(0).collect::<Vec<_>>(), [0, 2, 6]);
        assert_eq!(file.enclosing(4).collect::<Vec<_>>(), [3, 2]);
        assert_eq!(file.commands[0].block_end, 8);
    }

    #[test]
    fn reports_each_mismatch_once() {
        assert_eq!(errors("macro(m)\nif(a)\nendmacro()"), [ErrorKind::UnclosedBlock("if")]);
        assert_eq!(errors("if(a)\nwhile(b)\nendif()\nendif()"), [ErrorKind::WrongCloser("while")]);
        assert_eq!(errors("endforeach()"), [ErrorKind::Unopened("foreach")]);
        assert_eq!(errors("if(a)\nelse()\nelse()\nendif()"), [ErrorKind::BranchAfterElse]);
        assert_eq!(errors(&"if(a)\n".repeat(1000)), [ErrorKind::TooDeep]);
    }
}
