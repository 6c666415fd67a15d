//! The `include()` that runs the generated rules.

use cmakelint_edit::style::Style;
use cmakelint_model::Origin;
use cmakelint_model::path::join;

use super::context::Context;
use super::library::Library;
use crate::Question;

pub(super) const LISTFILE: &str = "InstallPackage.cmake";

/// Where the generated listfile may be, relative to the top directory.
pub fn listfiles() -> [String; 2] {
    ["cmake", "CMake"].map(|directory| join(directory, LISTFILE))
}

/// The top listfile with the `include()` at its end, unless it has one.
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
    let generated = join(context.source, &path);
    if let Some(loaded) = context.build.loaded.iter().find(|file| store.str(file.text) == generated)
    {
        let is_later =
            |library: &&Library| position(library.variants[0].origin) > position(loaded.origin);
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
    let gap = style.line_end.repeat(if top.bytes.ends_with(b"\n") { 1 } else { 2 });
    let line = style.render(format!("include({path})\n").as_bytes(), b"");
    Ok(Some([&top.bytes, gap.as_bytes(), &line].concat()))
}
