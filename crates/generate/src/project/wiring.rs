//! The `include()` that runs the generated rules, and how an analysis looks past it.

use std::path::Path;
use std::sync::Arc;

use cmakelint_edit::style::Style;
use cmakelint_model::{FileKind, Files, Origin, ReadError, Source};
use cmakelint_syntax::Dialect;

use super::context::Context;
use super::library::Library;
use crate::Question;
use crate::paths::join;

pub(super) const LISTFILE: &str = "InstallPackage.cmake";

/// A project's files with the generated listfile empty, so that a second run plans as the first did.
pub struct WithoutGenerated<'a> {
    pub files: &'a dyn Files,
    /// Where the top `CMakeLists.txt` is.
    pub directory: &'a Path,
}

impl WithoutGenerated<'_> {
    fn is_generated(&self, path: &Path) -> bool {
        let is_in = |directory| path.parent() == Some(&self.directory.join(directory));
        path.ends_with(LISTFILE) && ["cmake", "CMake"].into_iter().any(is_in)
    }
}

impl Files for WithoutGenerated<'_> {
    fn read(&self, path: &Path) -> Result<Arc<Source>, ReadError> {
        if self.is_generated(path) {
            Ok(Arc::new(Source::new(Vec::new(), Dialect::Listfile)))
        } else {
            self.files.read(path)
        }
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        if self.is_generated(path) { Some(FileKind::File) } else { self.files.kind(path) }
    }

    fn list(&self, directory: &Path) -> Vec<(String, FileKind)> {
        self.files.list(directory)
    }

    fn is_vendored(&self, path: &Path) -> bool {
        self.files.is_vendored(path)
    }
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
    let style = Style::of(&top.bytes, top.tree());
    let gap = style.line_end.repeat(if top.bytes.ends_with(b"\n") { 1 } else { 2 });
    let line = style.render(format!("include({path})\n").as_bytes(), b"");
    Ok(Some([&top.bytes, gap.as_bytes(), &line].concat()))
}
