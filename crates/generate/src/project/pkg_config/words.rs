//! Writes the words of a `.pc` file, in its template and in the listfile that fills it in.

use cmakelint_edit::snippets::Script;
use cmakelint_model::below;
use cmakelint_model::path::join;

use crate::code::backslashed;
use crate::project::checks::mentions;
use crate::project::context::{Context, install_directory};

/// Appends each run of words under its guard. Flags that are each probed for share one loop.
pub fn append_words(variable: &str, runs: &[(Option<String>, String)]) -> Script {
    let probed = |(guard, words): &(Option<String>, String)| {
        let (flag, name) = words.split_at_checked(" -l".len())?;
        let list = guard.as_ref()?.split(' ').next()?;
        (guard.as_ref()? == &mentions(list, name)).then(|| (list.to_owned(), flag.to_owned()))
    };
    let mut script = Script::default();
    let append = |script: &mut Script, guard: Option<&str>, words: &str| {
        script.guarded(guard, |script| {
            script.line(format!("string(APPEND {variable} \"{words}\")"));
        });
    };
    for alike in
        runs.chunk_by(|left, right| probed(left).is_some() && probed(left) == probed(right))
    {
        match probed(&alike[0]).filter(|_| alike.len() > 1) {
            Some((list, flag)) => {
                let names: Vec<_> = alike.iter().map(|run| &run.1[flag.len()..]).collect();
                script.block("foreach", &format!("pc_word {}", names.join(" ")), |script| {
                    append(
                        script,
                        Some(&mentions(&list, "${pc_word}")),
                        &format!("{flag}${{pc_word}}"),
                    );
                });
            }
            None => append(&mut script, alike[0].0.as_deref(), &alike[0].1),
        }
    }
    script
}

/// A word of a listfile as a template writes it, if that takes no more than new references.
pub fn for_template(word: &str) -> Option<String> {
    let mut pieces = word.split("${");
    let mut text = pieces.next()?.to_owned();
    for piece in pieces {
        match text.strip_suffix('\\') {
            Some(before) => text = format!("{before}${{{piece}"),
            None => text += &format!("@{}", piece.replacen('}', "@", 1)),
        }
    }
    Some(text).filter(|text| !text.contains(['\\', '#']))
}

/// A directory of the prefix, by the variables of the `.pc` file.
pub fn prefixed(context: &Context, directory: &str) -> String {
    let by_variable = [("INCLUDEDIR", "includedir"), ("LIBDIR", "libdir")].into_iter();
    let mut bases = by_variable.filter_map(|(name, variable)| {
        Some((variable, below(directory, &install_directory(name))?))
    });
    let (variable, rest) = bases.next().unwrap_or(("prefix", directory));
    let rest = context.listfile.quoted_content(&shell_word(rest)).unwrap_or_default();
    join(&format!("\\${{{variable}}}"), &rest)
}

/// Escapes what pkg-config's splitting into words, or its comments, would take away.
pub fn shell_word(word: &str) -> String {
    backslashed(word, " \t\"'\\#")
}

/// `a>=1` as pkg-config wants it.
pub fn spaced(module: &str) -> String {
    let is_operator = |c: char| "<>=".contains(c);
    let Some(start) = module.find(is_operator) else { return module.into() };
    let (name, rest) = module.split_at(start);
    let version = rest.trim_start_matches(is_operator);
    format!("{} {} {}", name.trim(), &rest[..rest.len() - version.len()], version.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_keeps_its_own_variables_and_takes_the_producers() {
        assert_eq!(for_template("-I\\${includedir} -DN=${N}").unwrap(), "-I${includedir} -DN=@N@");
        assert_eq!(for_template("-DA=\\\"b\\\""), None);
    }

    #[test]
    fn words_stay_whole_for_pkg_config() {
        assert_eq!(shell_word("-DA=\"b #c\""), r#"-DA=\"b\ \#c\""#);
        assert_eq!([spaced("a>=1.2"), spaced("a")], ["a >= 1.2", "a"]);
    }
}
