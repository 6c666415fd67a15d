//! What a consumer takes over from the producer's `CMakeCache.txt`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::Error;

const LANGUAGES: [&str; 3] = ["CXX", "C", "Fortran"];

/// The toolchain that built the package.
pub(crate) struct Toolchain {
    /// The enabled languages; a made-up consumer is written in the first.
    pub languages: Vec<&'static str>,
    /// The options that select the same compilers and flags.
    pub options: Vec<String>,
    /// `--config NAME`, for a generator that has several.
    pub configuration: Vec<String>,
}

impl Toolchain {
    pub(crate) fn read(build: &Path) -> Result<Self, Error> {
        let path = build.join("CMakeCache.txt");
        let bytes = fs::read(&path).map_err(Error::at(&path))?;
        let text = String::from_utf8_lossy(&bytes);
        let cache: BTreeMap<&str, &str> = text
            .lines()
            .filter_map(|line| line.split_once('='))
            .filter_map(|(key, value)| Some((key.split_once(':')?.0, value)))
            .filter(|(_, value)| !value.is_empty() && !value.ends_with("-NOTFOUND"))
            .collect();

        // A toolchain file keeps the compiler out of the cache, but not its flags.
        let enabled = |language: &&str| text.contains(&format!("\nCMAKE_{language}_FLAGS_DEBUG:"));
        let mut languages: Vec<_> = LANGUAGES.into_iter().filter(enabled).collect();
        if languages.iter().all(|language| *language == "Fortran") {
            languages.insert(0, "CXX");
        }
        let per_language = languages.iter().flat_map(|language| {
            ["COMPILER", "FLAGS"].map(|setting| format!("CMAKE_{language}_{setting}"))
        });
        let options = ["CMAKE_TOOLCHAIN_FILE", "CMAKE_BUILD_TYPE", "CMAKE_EXE_LINKER_FLAGS"]
            .map(String::from)
            .into_iter()
            .chain(per_language)
            .filter_map(|name| Some(format!("-D{name}={}", cache.get(name.as_str())?)))
            .collect();
        let configuration = if cache.contains_key("CMAKE_CONFIGURATION_TYPES") {
            let name = cache.get("CMAKE_BUILD_TYPE").unwrap_or(&"Release");
            vec!["--config".into(), name.to_string()]
        } else {
            Vec::new()
        };
        Ok(Self { languages, options, configuration })
    }
}
