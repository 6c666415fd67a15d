//! The arguments that name other files, however their paths are computed.

use std::path::Path;

use cmakelint_syntax::Span;

use crate::{Document, View};

impl View<'_> {
    pub fn links(&self, document: &Document) -> Vec<(Span, Document)> {
        let Some(here) = self.site(document, Span::default()) else { return Vec::new() };
        let store = self.store();
        let named = self.model.symbols.iter().flat_map(|symbols| symbols.files.iter().copied());
        // A wrapper's caller gives a part of the path: the file's name, or its directory's.
        let wrapped = self.model.project.loaded.iter().filter_map(|file| {
            let path = store.str(file.text);
            let stem =
                Path::new(path.strip_suffix("/CMakeLists.txt").unwrap_or(path)).file_stem()?;
            let site = store.trail(file.origin, stem.to_str()?).first()?.site;
            store.site_text(site).contains(stem.to_str()?).then_some((site, file.text))
        });
        let mut links: Vec<_> = named
            .chain(wrapped)
            .filter(|(site, _)| site.file == here.file)
            .filter_map(|(site, path)| Some((self.locate(site)?.span, self.read(path)?)))
            .collect();
        links.sort_by(|a, b| (a.0, &a.1.path).cmp(&(b.0, &b.1.path)));
        links.dedup_by(|a, b| a.0 == b.0 && a.1.path == b.1.path);
        links
    }
}
