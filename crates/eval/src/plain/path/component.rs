//! The older path commands: `get_filename_component()` and the path forms of `file()`.

use super::{absolute, file_name, is_absolute, lexical, parent, relative};
use crate::plain::arguments::split_program;
use crate::plain::{Scope, misuse};

/// Links are not followed and programs are not searched for; `CACHE` is left to the caller.
pub fn get_filename_component(args: &[&str], scope: &mut dyn Scope) -> Result<(), String> {
    let [output, path, component, ref options @ ..] = *args else {
        return Err(
            "`get_filename_component()` needs a variable, a path and a component".to_owned()
        );
    };
    let name = file_name(path);
    let cut = |dot: Option<usize>| name.split_at(dot.unwrap_or(name.len()));
    let result = match (component, options) {
        ("DIRECTORY" | "PATH", _) => match parent(&unix_slashes(path)) {
            drive if is_drive(drive) => format!("{drive}/"),
            directory => directory.to_owned(),
        },
        ("NAME", _) => name.to_owned(),
        ("NAME_WE", _) => cut(name.find('.')).0.to_owned(),
        ("EXT", _) => cut(name.find('.')).1.to_owned(),
        ("NAME_WLE", _) => cut(name.rfind('.')).0.to_owned(),
        ("LAST_EXT", _) => cut(name.rfind('.')).1.to_owned(),
        ("ABSOLUTE" | "REALPATH", ["BASE_DIR", base, ..]) => resolve(path, base),
        ("ABSOLUTE" | "REALPATH", _) => resolve(path, &scope.source_dir()),
        ("PROGRAM", _) => {
            let (program, arguments) = split_program(path);
            if let ["PROGRAM_ARGS", variable, ..] = options {
                scope.set(variable, arguments.to_owned());
            }
            program.to_owned()
        }
        _ => return Err(format!("`get_filename_component()` has no component `{component}`")),
    };
    scope.set(output, result);
    Ok(())
}

/// `file(RELATIVE_PATH)`, `file(REAL_PATH)`, `file(TO_CMAKE_PATH)` and `file(TO_NATIVE_PATH)`.
pub fn file(args: &[&str], scope: &mut dyn Scope) -> Result<(), String> {
    let (output, result) = match *args {
        ["RELATIVE_PATH", output, from, to] => (output, relative_path(from, to)?),
        ["TO_CMAKE_PATH", paths, output] => {
            (output, paths.split(':').map(unix_slashes).collect::<Vec<_>>().join(";"))
        }
        ["TO_NATIVE_PATH", paths, output] => {
            (output, paths.split(':').map(native).collect::<Vec<_>>().join(";"))
        }
        ["REAL_PATH", path, output, ref options @ ..] => match *options {
            [] | ["EXPAND_TILDE"] => (output, resolve(path, &scope.source_dir())),
            ["BASE_DIRECTORY", base]
            | ["BASE_DIRECTORY", base, "EXPAND_TILDE"]
            | ["EXPAND_TILDE", "BASE_DIRECTORY", base] => (output, resolve(path, base)),
            _ => return Err(misuse("file", args)),
        },
        _ => return Err(misuse("file", args)),
    };
    scope.set(output, result);
    Ok(())
}

fn resolve(path: &str, base: &str) -> String {
    let (path, base) = (path.replace('\\', "/"), base.replace('\\', "/"));

    [network_slash(if is_absolute(&path) { &path } else { &base }), &absolute(&path, &base)]
        .concat()
}

fn relative_path(from: &str, to: &str) -> Result<String, String> {
    if let Some(path) = [from, to].into_iter().find(|path| !is_absolute(path)) {
        return Err(format!("`file(RELATIVE_PATH)` needs full paths, which `{path}` is not"));
    }
    let way = relative(&from.replace('\\', "/"), &to.replace('\\', "/"));
    Ok(if file_name(&way) == ".." { way + "/" } else { way })
}

/// Two leading slashes name a network path, so the second one stays.
fn network_slash(path: &str) -> &'static str {
    if path.starts_with("//") { "/" } else { "" }
}

fn is_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [_, b':'])
}

/// `path` with single forward slashes, and none at the end but for a root's.
fn unix_slashes(path: &str) -> String {
    let path = path.replace('\\', "/");
    let network = if path.starts_with("///") { "" } else { network_slash(&path) };
    let mut path = [network, &lexical::generic(&path)].concat();
    if path.strip_suffix('/').is_some_and(|rest| !matches!(rest, "" | "/") && !is_drive(rest)) {
        path.pop();
    }
    path
}

/// `path` as a shell would take it.
fn native(path: &str) -> String {
    [network_slash(path), &lexical::generic(path)].concat().replace("\\ ", " ").replace(' ', "\\ ")
}
