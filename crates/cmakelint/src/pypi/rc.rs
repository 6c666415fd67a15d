//! `.cmakelintrc`: one `key=value` or bare word a line.

use std::env;
use std::path::{Path, PathBuf};

use cmakelint_workspace::{Error, discover, read};

const NAME: &str = ".cmakelintrc";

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
        let Some(path) = candidates.iter().find(|path| path.is_file()) else { return Ok(None) };
        if named.is_none() && path == Path::new(NAME) {
            // The project's own file may be a link to anything.
            let cwd = env::current_dir().unwrap_or_default();
            if env::home_dir().as_ref() != Some(&cwd) {
                read::confine(path, discover::repository(&cwd).unwrap_or(&cwd))?;
            }
        }
        read::text(path).map(|text| Some(Self(text)))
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
        Some(NAME.into()),
        config.map(|config| config.join("cmakelintrc")),
        home.map(|home| home.join(NAME)),
    ];
    places.into_iter().flatten().collect()
}
