//! The path algebra of C++'s `std::filesystem`, on which `cmake_path()` rests. Unlike the rest of
//! CMake it keeps a trailing slash.

use cmakelint_model::path::{file_name, names};

pub fn root(path: &str) -> &'static str {
    if path.starts_with('/') { "/" } else { "" }
}

pub fn relative_part(path: &str) -> &str {
    path.trim_start_matches('/')
}

/// The root, the names, and an empty name for a trailing slash.
pub fn elements(path: &str) -> Vec<&str> {
    let mut elements: Vec<_> =
        std::iter::once(root(path)).chain(path.split('/')).filter(|it| !it.is_empty()).collect();
    if relative_part(path).ends_with('/') {
        elements.push("");
    }
    elements
}

/// `path` without repeated slashes.
pub fn generic(path: &str) -> String {
    elements(path).into_iter().fold(String::new(), append)
}

pub fn append(mut path: String, tail: &str) -> String {
    if tail.starts_with('/') {
        path.clear();
    } else if !file_name(&path).is_empty() {
        path.push('/');
    }
    path + tail
}

pub fn without_file_name(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

pub fn parent(path: &str) -> &str {
    match without_file_name(path).trim_end_matches('/') {
        _ if relative_part(path).is_empty() => path,
        "" => root(path),
        parent => parent,
    }
}

/// The file name's stem and extension. A leading dot starts no extension.
pub fn split_extension(path: &str, last_only: bool) -> (&str, &str) {
    let name = file_name(path);
    let mut dots = name.match_indices('.').map(|(at, _)| at).filter(|&at| at > 0 && name != "..");
    name.split_at(if last_only { dots.next_back() } else { dots.next() }.unwrap_or(name.len()))
}

pub fn normal(path: &str) -> String {
    let names = names(path);
    let is_directory = matches!(file_name(path), "" | "." | "..");
    match names.last() {
        None if !path.is_empty() && root(path).is_empty() => ".".to_owned(),
        Some(&last) if is_directory && (last != ".." || path.ends_with('/')) => {
            [root(path), &names.join("/"), "/"].concat()
        }
        _ => [root(path), &names.join("/")].concat(),
    }
}

pub fn relative(path: &str, base: &str) -> String {
    if root(path) != root(base) {
        return String::new();
    }
    let (path, base) = (elements(path), elements(base));
    let shared = path.iter().zip(&base).take_while(|(path, base)| path == base).count();
    let depth = |name: &&str| match *name {
        ".." => -1,
        "." | "" => 0,
        _ => 1_isize,
    };
    match usize::try_from(base[shared..].iter().map(depth).sum::<isize>()) {
        Err(_) => String::new(),
        Ok(0) if path.get(shared).is_none_or(|name| name.is_empty()) => ".".to_owned(),
        Ok(ups) => std::iter::repeat_n("..", ups)
            .chain(path[shared..].iter().copied())
            .fold(String::new(), append),
    }
}

pub fn is_prefix(prefix: &str, path: &str) -> bool {
    let (prefix, path) = (elements(prefix), elements(path));
    match prefix.split_last() {
        Some((&"", directory)) => path.len() > directory.len() && path.starts_with(directory),
        _ => path.starts_with(&prefix),
    }
}
