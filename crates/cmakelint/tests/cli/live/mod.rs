//! The daemon and the language server, each driven as its users drive it.

mod actions;
mod client;
mod daemon;
mod diagnostics;
mod process;
mod queries;
mod soak;

const HEADER: &str = "cmake_minimum_required(VERSION 3.20)\nproject(demo C)\n";

/// A command that gives one finding, which has a fix.
const FLAWED: &str = "add_compile_options(-DFLAW)\n";
const RULE: &str = "definition-in-options";

/// A project with a library, after these lines; more files may follow them.
fn project(lines: &str) -> crate::scratch::Scratch {
    let (top, others) = lines.split_at(lines.find("#--- ").unwrap_or(lines.len()));
    crate::scratch::Scratch::new(&format!(
        "{HEADER}{top}add_library(demo a.c)\n{others}#--- a.c\nint a;\n"
    ))
}
