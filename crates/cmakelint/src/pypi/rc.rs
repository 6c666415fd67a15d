//! `.cmakelintrc`: one `key=value` or bare word a line.

use std::env;
use std::path::{Path, PathBuf};

use cmakelint_workspace::{Error, read};

#[derive(Default)]
pub struct Rc(String);

impl Rc {
    /// The file that `--config` names, or else the first of the usual ones that exists.
    pub fn find(named: Option<&Path>) -> Result<Option<Self>, Error> {
        let candidates = match named {
            Some(path) if path.as_os_str() == "None" => Vec::new(),
            Some(path) => vec![path.into()],
            None => usual_places(),
        };
        candidates
            .iter()
            .find(|path| path.is_file())
            .map(|path| read::text(path).map(Self))
            .transpose()
    }

    /// The last value of a key.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.lines().rev().find_map(|line| line.trim().strip_prefix(key)?.strip_prefix('='))
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.lines().any(|line| line.trim() == word)
    }
}

fn usual_places() -> Vec<PathBuf> {
    let home = env::home_dir();
    let config = env::var_os("XDG_CONFIG_DIR")
        .map(PathBuf::from)
        .or_else(|| Some(home.as_ref()?.join(".config")));
    let places = [
        Some(".cmakelintrc".into()),
        config.map(|config| config.join("cmakelintrc")),
        home.map(|home| home.join(".cmakelintrc")),
    ];
    places.into_iter().flatten().collect()
}
