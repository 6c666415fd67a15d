//! The cache entries of one configure preset, with those that it inherits.

use std::collections::BTreeMap;
use std::path::Path;

use super::macros::Macros;
use super::preset_files::{MAX_DEPTH, PROJECT_FILE, Preset, Presets, Variable};
use crate::{Error, paths};

/// An entry that depends on the real environment is left out, and so stays open. A preset's
/// `condition` is ignored: one for another platform can be checked here too.
pub fn entries(
    presets: &Presets,
    name: &str,
    source_dir: &Path,
) -> Result<Vec<(String, String)>, Error> {
    let Some(preset) = presets.by_name.get(name).filter(|preset| !preset.hidden) else {
        return Err(Error::file(&source_dir.join(PROJECT_FILE), unusable(presets, name)));
    };
    let mut lineage = Vec::new();
    add_lineage(presets, preset, &[], &mut lineage)?;

    let mut templates = BTreeMap::new();
    for &owner in lineage.iter().rev() {
        for (name, variable) in &owner.cache_variables {
            templates.insert(name.as_str(), (owner, variable.as_ref().map(Variable::text), false));
        }
    }
    if let Some(&owner) = lineage.iter().find(|preset| preset.toolchain_file.is_some()) {
        templates.insert("CMAKE_TOOLCHAIN_FILE", (owner, owner.toolchain_file.as_deref(), true));
    }

    let mut macros = Macros::new(source_dir, &lineage);
    let mut entries = Vec::new();
    for (name, (owner, template, is_path)) in templates {
        let Some(template) = template else { continue };
        let value = macros.expand(template, macros.file_of(owner)).map_err(|why| {
            Error::file(&owner.file, format!("`{name}` of the preset `{}`: {why}", owner.name))
        })?;
        let place =
            |value| if is_path { paths::with_slashes(&source_dir.join(value)) } else { value };
        entries.extend(value.map(|value| (name.to_owned(), place(value))));
    }
    Ok(entries)
}

fn unusable(presets: &Presets, name: &str) -> String {
    let problem = if presets.by_name.contains_key(name) { "is hidden" } else { "does not exist" };
    let usable = presets.by_name.values().filter(|preset| !preset.hidden);
    let names: Vec<_> = usable.map(|preset| preset.name.as_str()).collect();
    let choice = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
    format!("the configure preset `{name}` {problem}; to choose from: {choice}")
}

/// Adds `preset` and its ancestors, those that win first.
fn add_lineage<'a>(
    presets: &'a Presets,
    preset: &'a Preset,
    heirs: &[&str],
    lineage: &mut Vec<&'a Preset>,
) -> Result<(), Error> {
    let name = preset.name.as_str();
    let refuse =
        |problem: String| Error::file(&preset.file, format!("the preset `{name}` {problem}"));
    if heirs.contains(&name) || heirs.len() > MAX_DEPTH {
        return Err(refuse(format!("inherits from itself, or through over {MAX_DEPTH} others")));
    }
    if lineage.iter().any(|seen| seen.name == name) {
        return Ok(());
    }
    lineage.push(preset);
    for parent in preset.parents() {
        let missing = || refuse(format!("inherits from `{parent}`, which does not exist"));
        let parent = presets.by_name.get(parent).ok_or_else(missing)?;
        add_lineage(presets, parent, &[heirs, &[name]].concat(), lineage)?;
    }
    Ok(())
}
