//! The `include()` that runs the generated rules.

use cmakelint_edit::style::Style;
use cmakelint_model::path::join;
use cmakelint_model::{Origin, Source};

use super::context::Context;
use super::library::Library;
use crate::Question;

pub(super) const LISTFILE: &str = "InstallPackage.cmake";

/// Where the generated listfile may be, relative to the top directory.
pub fn listfiles() -> [String; 2] {
    ["cmake", "CMake"].map(|directory| join(directory, LISTFILE))
}

/// The top listfile with the `include()` at its end, or before a `return()` that would skip it,
/// unless it has one.
pub(super) fn include(
    context: &Context,
    libraries: &[Library],
) -> Result<Option<Vec<u8>>, Question> {
    let store = context.store;
    let path = format!("{}/{LISTFILE}", context.directory);
    let position = |origin: Origin| {
        let step = store.last_step(origin)?;
        Some(store.stack(step.call).last().map_or(step.site, |call| call.site).span.start)
    };
    let made_at = |library: &Library| position(library.variants[0].origin);
    let generated = join(context.source, &path);
    if let Some(loaded) = context.build.loaded.iter().find(|file| store.str(file.text) == generated)
    {
        let is_later = |library: &&Library| made_at(library) > position(loaded.origin);
        return match libraries.iter().find(is_later) {
            Some(late) => Err(Question(format!(
                "{} is made after include({path}); move that line to the end",
                late.name
            ))),
            None => Ok(None),
        };
    }
    let Some(top) = context.read(&join(context.source, "CMakeLists.txt")) else { return Ok(None) };
    let tree = top.tree();
    let mut words = tree.commands.iter().flat_map(|command| tree.arguments(command));
    // The line is there, and the file is not.
    if words.any(|word| word.content.text(&top.bytes).ends_with(&path)) {
        return Ok(None);
    }
    let style = Style::of(&top.bytes, tree);
    let line = style.render(format!("include({path})\n").as_bytes(), b"");
    let last_made = libraries.iter().filter_map(made_at).max().unwrap_or(0);
    Ok(Some(match early_end(context, &top, last_made) {
        Some(at) => [&top.bytes[..at], &line, style.line_end.as_bytes(), &top.bytes[at..]].concat(),
        None => {
            let gap = style.line_end.repeat(if top.bytes.ends_with(b"\n") { 1 } else { 2 });
            [&top.bytes, gap.as_bytes(), &line].concat()
        }
    }))
}

/// The start of the first block after `offset` in which the top listfile may return, above its comments.
fn early_end(context: &Context, top: &Source, offset: u32) -> Option<usize> {
    let (store, tree) = (context.store, top.tree());
    let listfile = join(context.source, "CMakeLists.txt");
    let returns = context.build.reached.iter().filter(|command| {
        store.str(command.name) == "return"
            && store.stack(command.call).is_empty()
            && store.str(store.file(command.site.file).model_path) == listfile
            && context.is_possible(command.when)
    });
    let starts = returns.filter_map(|command| {
        let index = tree.command_at(command.site.span.start)?;
        let outermost = tree.enclosing(index).last().unwrap_or(index);
        let mut openers = tree.commands[..=outermost].iter();
        Some(
            openers
                .rfind(|command| !command.keyword.is_branch() && command.parent.is_none())?
                .span
                .start,
        )
    });
    let start = starts.filter(|&start| start > offset).min()? as usize;
    let mut above = top.bytes[..start].split_inclusive(|&byte| byte == b'\n').rev().peekable();
    let margin = above.next_if(|line| !line.ends_with(b"\n"));
    let comments = above.take_while(|line| line.starts_with(b"# "));
    Some(start - margin.into_iter().chain(comments).map(<[u8]>::len).sum::<usize>())
}
