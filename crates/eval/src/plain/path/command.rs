//! The `cmake_path()` command.

use std::hash::BuildHasher;

use super::{file_name, lexical};
use crate::plain::{Scope, list, misuse};

/// A call's arguments after the path, with the keywords of its form taken out.
#[derive(Default)]
struct Options<'a> {
    inputs: Vec<&'a str>,
    last_only: bool,
    normalize: bool,
    base: Option<&'a str>,
    output: Option<&'a str>,
}

impl<'a> Options<'a> {
    fn parse(form: &str, args: &[&'a str]) -> Result<Self, String> {
        let keywords: &[&str] = match form {
            "GET" if matches!(args, ["EXTENSION" | "STEM", ..]) => &["LAST_ONLY"],
            "SET" | "NATIVE_PATH" | "CONVERT" | "IS_PREFIX" => &["NORMALIZE"],
            "APPEND" | "APPEND_STRING" | "REMOVE_FILENAME" | "REPLACE_FILENAME" | "NORMAL_PATH" => {
                &["OUTPUT_VARIABLE"]
            }
            "REMOVE_EXTENSION" | "REPLACE_EXTENSION" => &["LAST_ONLY", "OUTPUT_VARIABLE"],
            "RELATIVE_PATH" => &["BASE_DIRECTORY", "OUTPUT_VARIABLE"],
            "ABSOLUTE_PATH" => &["BASE_DIRECTORY", "NORMALIZE", "OUTPUT_VARIABLE"],
            _ => &[],
        };
        let mut options = Self::default();
        let mut args = args.iter().copied().peekable();
        while let Some(word) = args.next() {
            let mut value = || {
                args.next_if(|next| !keywords.contains(next))
                    .ok_or_else(|| format!("`{word}` needs a value"))
            };
            match word {
                _ if !keywords.contains(&word) => options.inputs.push(word),
                "LAST_ONLY" => options.last_only = true,
                "NORMALIZE" => options.normalize = true,
                "BASE_DIRECTORY" => options.base = Some(value()?),
                _ => options.output = Some(value()?),
            }
        }
        Ok(options)
    }

    fn finish(&self, path: &str) -> String {
        if self.normalize { lexical::normal(path) } else { path.to_owned() }
    }
}

pub fn cmake_path(args: &[&str], scope: &mut dyn Scope) -> Result<(), String> {
    let refuse = || misuse("cmake_path", args);
    let [form, subject, ref rest @ ..] = *args else { return Err(refuse()) };
    let options = Options::parse(form, rest)?;
    let (output, result) = match (form, options.inputs.as_slice()) {
        ("SET", &[input]) => (subject, lexical::generic(&options.finish(input))),
        ("COMPARE", &[operator @ ("EQUAL" | "NOT_EQUAL"), other, output]) => {
            let equal = lexical::elements(subject) == lexical::elements(other);
            (output, switch(equal == (operator == "EQUAL")))
        }
        ("CONVERT", &["TO_CMAKE_PATH_LIST", output]) => {
            let paths = subject.split(':').filter(|path| !path.is_empty());
            (
                output,
                paths
                    .map(|path| lexical::generic(&options.finish(path)))
                    .collect::<Vec<_>>()
                    .join(";"),
            )
        }
        ("CONVERT", &["TO_NATIVE_PATH_LIST", output]) => {
            let paths = list::split(subject).filter(|path| !path.is_empty());
            (output, paths.map(|path| options.finish(path)).collect::<Vec<_>>().join(":"))
        }
        _ => {
            let path = scope
                .get(subject)
                .or_else(|| (form == "APPEND" && !subject.is_empty()).then(String::new));
            let path = path.ok_or_else(|| {
                format!("`cmake_path({form})` needs a defined variable, which `{subject}` is not")
            })?;
            let edited = edit(form, &path, &options, scope)
                .map(|path| (options.output.unwrap_or(subject), path));
            edited.or_else(|| query(form, &path, &options, scope)).ok_or_else(refuse)?
        }
    };
    if output.is_empty() {
        return Err("the name of the output variable is empty".to_owned());
    }
    scope.set(output, result);
    Ok(())
}

fn switch(on: bool) -> String {
    if on { "ON" } else { "OFF" }.to_owned()
}

fn edit(form: &str, path: &str, options: &Options, scope: &dyn Scope) -> Option<String> {
    let base = || options.base.map_or_else(|| scope.source_dir(), str::to_owned);
    let bare = &path[..path.len() - lexical::split_extension(path, options.last_only).1.len()];
    Some(match (form, options.inputs.as_slice()) {
        ("APPEND", inputs) => {
            lexical::generic(&inputs.iter().copied().fold(path.to_owned(), lexical::append))
        }
        ("APPEND_STRING", inputs) => [path, &inputs.concat()].concat(),
        ("REMOVE_FILENAME" | "REPLACE_FILENAME", []) => lexical::without_file_name(path).to_owned(),
        ("REPLACE_FILENAME", [_]) if file_name(path).is_empty() => path.to_owned(),
        ("REPLACE_FILENAME", [name]) => {
            lexical::append(lexical::without_file_name(path).to_owned(), name)
        }
        ("REMOVE_EXTENSION", []) | ("REPLACE_EXTENSION", [] | [""]) => bare.to_owned(),
        ("REPLACE_EXTENSION", [new]) => [bare, new.strip_prefix('.').unwrap_or(new)].join("."),
        ("NORMAL_PATH", []) => lexical::normal(path),
        ("RELATIVE_PATH", []) => lexical::relative(path, &base()),
        ("ABSOLUTE_PATH", []) if path.starts_with('/') => options.finish(path),
        ("ABSOLUTE_PATH", []) => lexical::generic(&options.finish(&lexical::append(base(), path))),
        _ => return None,
    })
}

fn query<'a>(
    form: &str,
    path: &str,
    options: &Options<'a>,
    scope: &dyn Scope,
) -> Option<(&'a str, String)> {
    let (&output, inputs) = options.inputs.split_last()?;
    let result = match (form, inputs) {
        ("GET", [name]) => part(name, path, options.last_only)?.to_owned(),
        ("NATIVE_PATH", []) => options.finish(path),
        ("IS_ABSOLUTE" | "IS_RELATIVE", []) => {
            switch(path.starts_with('/') == (form == "IS_ABSOLUTE"))
        }
        ("IS_PREFIX", [_]) if path.is_empty() && scope.policy(223) => switch(false),
        ("IS_PREFIX", [other]) => {
            switch(lexical::is_prefix(&options.finish(path), &options.finish(other)))
        }
        // CMake's own value differs between platforms; only equality means anything.
        ("HASH", []) => format!("{:x}", rustc_hash::FxBuildHasher.hash_one(lexical::normal(path))),
        (_, []) => switch(!part(form.strip_prefix("HAS_")?, path, false)?.is_empty()),
        _ => return None,
    };
    Some((output, result))
}

fn part<'a>(name: &str, path: &'a str, last_only: bool) -> Option<&'a str> {
    Some(match name {
        "ROOT_NAME" => "",
        "ROOT_DIRECTORY" | "ROOT_PATH" => lexical::root(path),
        "FILENAME" => file_name(path),
        "STEM" => lexical::split_extension(path, last_only).0,
        "EXTENSION" => lexical::split_extension(path, last_only).1,
        "RELATIVE_PART" => lexical::relative_part(path),
        "PARENT_PATH" => lexical::parent(path),
        _ => return None,
    })
}
