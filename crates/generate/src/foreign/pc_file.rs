//! Reads what a `.pc` file says about its library.

use std::collections::BTreeMap;

use cmakelint_model::below;
use cmakelint_model::path::{file_name, normalize, parent};

use super::config::Installed;
use crate::Question;

/// Far above any real file, and far below what variables that double each other come to.
const MAX_VALUE_SIZE: usize = 1 << 20;

/// The module's name, its version and its library.
pub(super) fn read(path: &str, text: &str) -> Result<(String, String, Installed), Question> {
    let (directory, file) = (parent(path), file_name(path));
    let refuse = |problem: String| Question(format!("{file} {problem}"));
    let pc = PcFile::parse(directory, text).map_err(refuse)?;
    let version = pc.field("version");
    if version.is_empty() {
        return Err(refuse("has no `Version:`".into()));
    }
    if version.starts_with('@') {
        return Err(refuse("is a template; name the file that the build makes of it".into()));
    }
    let module = file.strip_suffix(".pc").unwrap_or(file);
    let mut library = pc.library(directory).map_err(refuse)?;
    library.original_prefix.take_if(|_| text.contains("${pcfiledir}"));
    Ok((module.into(), version.into(), library))
}

struct PcFile {
    variables: BTreeMap<String, String>,
    /// By their names in lower case.
    fields: BTreeMap<String, String>,
}

impl PcFile {
    fn parse(directory: &str, text: &str) -> Result<Self, String> {
        let directory = directory.replace(' ', "\\ ");
        let mut pc =
            Self { variables: [("pcfiledir".into(), directory)].into(), fields: [].into() };
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace("\\\n", "");
        for line in text.lines() {
            let is_comment = |&(at, _): &(usize, _)| !line[..at].ends_with('\\');
            let end = line.match_indices('#').find(is_comment).map_or(line.len(), |(at, _)| at);
            let line = line[..end].replace("\\#", "#");
            let Some(at) = line.find([':', '=']) else { continue };
            let (key, value) = (line[..at].trim(), pc.expand(line[at + 1..].trim())?);
            if line[at..].starts_with('=') {
                pc.variables.insert(key.into(), value);
            } else {
                pc.fields.insert(key.to_lowercase(), value);
            }
        }
        Ok(pc)
    }

    fn expand(&self, mut text: &str) -> Result<String, String> {
        let mut value = String::new();
        while let Some((before, reference)) = text.split_once("${")
            && let Some((name, after)) = reference.split_once('}')
        {
            value.extend([before, self.variables.get(name).map_or("", String::as_str)]);
            if value.len() > MAX_VALUE_SIZE {
                return Err(format!("has a value of more than {MAX_VALUE_SIZE} bytes"));
            }
            text = after;
        }
        Ok(value + text)
    }

    fn field(&self, name: &str) -> &str {
        self.fields.get(name).map_or("", String::as_str)
    }

    /// A field's flags, each with its operand.
    fn flags(&self, field: &str) -> Result<Vec<String>, String> {
        let words = shlex::split(self.field(field));
        let mut words = words.ok_or(format!("has an unclosed quote in `{field}`"))?.into_iter();
        let mut flags = Vec::new();
        while let Some(word) = words.next() {
            let mut operand = || words.next().unwrap_or_default();
            flags.push(match word.as_str() {
                "-I" | "-isystem" => format!("-I{}", operand()),
                "-D" | "-L" | "-l" => format!("{word}{}", operand()),
                "-framework" => format!("{word} {}", operand()),
                "-include" | "-Xpreprocessor" => format!("SHELL:{word} \"{}\"", operand()),
                _ => word,
            });
        }
        Ok(flags)
    }

    fn path(&self, variable: &str) -> Option<String> {
        Some(normalize(&shlex::split(self.variables.get(variable)?)?.join(" ")))
    }

    fn library(&self, directory: &str) -> Result<Installed, String> {
        let libs = self.flags("libs")?;
        let searched = libs.iter().filter_map(|flag| flag.strip_prefix("-L")).map(normalize);
        let searched: Vec<_> = searched.collect();
        let libdir = searched.first().cloned().or(self.path("libdir"));
        let libdir =
            libdir.or(self.path("prefix").map(|prefix| normalize(&format!("{prefix}/lib"))));
        let libdir = libdir.unwrap_or(normalize(&format!("{directory}/..")));
        let within = |prefix: &String| below(&libdir, prefix).is_some_and(|rest| !rest.is_empty());
        let prefix = self.path("prefix").filter(within).unwrap_or(parent(&libdir).into());
        let place = |path: &str| {
            let path = normalize(path);
            below(&path, &prefix).filter(|rest| !rest.is_empty()).unwrap_or(&path).to_owned()
        };

        let mut library = Installed {
            directory: place(&libdir),
            original_prefix: Some(prefix.clone()),
            requires: modules(self.field("requires")),
            private_requires: modules(self.field("requires.private")),
            private_links: self.flags("libs.private")?,
            ..Installed::default()
        };
        for flag in self.flags("cflags")? {
            if let Some(path) = flag.strip_prefix("-I") {
                library.include_directories.push(place(path));
            } else if let Some(definition) = flag.strip_prefix("-D") {
                library.definitions.push(definition.into());
            } else {
                library.options.push(flag);
            }
        }
        // A .pc file of the system may leave out what the system's compiler searches anyway.
        if library.include_directories.is_empty() {
            library.include_directories.extend(self.path("includedir").map(|path| place(&path)));
        }
        let has_file = !searched.is_empty() || self.variables.contains_key("libdir");
        for flag in libs.into_iter().filter(|flag| !flag.starts_with("-L")) {
            match flag.strip_prefix("-l") {
                Some(name) if library.name.is_none() && has_file => {
                    library.name = Some(name.into());
                }
                _ => library.links.push(flag),
            }
        }
        let mut by_name = library.links.iter().chain(&library.private_links);
        if by_name.any(|flag| flag.starts_with("-l")) {
            library.link_directories = searched.iter().map(|path| place(path)).collect();
        }
        Ok(library)
    }
}

/// Splits `a >= 1, b` into `a>=1` and `b`.
fn modules(field: &str) -> Vec<String> {
    const OPERATORS: [char; 4] = ['<', '>', '=', '!'];
    let mut modules: Vec<String> = Vec::new();
    for word in field.split([',', ' ', '\t']).filter(|word| !word.is_empty()) {
        match modules.last_mut() {
            Some(last) if word.starts_with(OPERATORS) || last.ends_with(OPERATORS) => *last += word,
            _ => modules.push(word.into()),
        }
    }
    modules
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_relocatable_file_as_users_save_it() {
        let text = "\u{feff}prefix=${pcfiledir}/../..\r\n# a comment\r\nVersion: 1.2 # why\r\n\
            Requires: a >= 1, b c= 2\r\nLibs: -L${prefix}/lib64 \\\r\n -lx -lm\r\n\
            CFlags: -isystem ${prefix}/include -I/opt/y -D 'A=b c' -pthread\r\n";
        let (module, version, library) = read("/a b/lib64/pkgconfig/x.pc", text).unwrap();
        assert_eq!([module, version], ["x", "1.2"]);
        let texts = |texts: &[&str]| texts.iter().map(|text| text.to_string()).collect();
        let expected = Installed {
            name: Some("x".into()),
            directory: "lib64".into(),
            include_directories: texts(&["include", "/opt/y"]),
            link_directories: texts(&["lib64"]),
            definitions: texts(&["A=b c"]),
            options: texts(&["-pthread"]),
            links: texts(&["-lm"]),
            requires: texts(&["a>=1", "b", "c=2"]),
            ..Installed::default()
        };
        assert_eq!(library, expected);
    }

    #[test]
    fn names_what_is_wrong() {
        let doubling = format!("a=x\n{}", "a=${a}${a}\n".repeat(64));
        for (text, cause) in [
            ("Name: x", "no `Version:`"),
            ("Version: @VERSION@", "template"),
            ("Version: 1\nLibs: \"", "unclosed quote"),
            (&doubling, "more than"),
        ] {
            assert!(read("/x.pc", text).unwrap_err().to_string().contains(cause), "{cause}");
        }
    }
}
