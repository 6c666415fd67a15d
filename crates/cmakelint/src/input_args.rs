//! The flags that fix inputs, which every command that evaluates a project takes.

use std::path::PathBuf;

use cmakelint_workspace::inputs::{Inputs, definition};

#[derive(clap::Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Inputs")]
pub struct InputArgs {
    /// Fix a cache entry; the other inputs stay open
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = definition)]
    defines: Vec<(String, String)>,

    /// Give the other options their defaults, on Linux with GCC
    #[arg(long)]
    defaults: bool,

    /// Fix the cache entries of a configure preset
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,

    /// Fix the cache entries of a configured build directory
    #[arg(long, value_name = "DIR")]
    build_dir: Option<PathBuf>,
}

impl From<InputArgs> for Inputs {
    fn from(InputArgs { defines, defaults, preset, build_dir }: InputArgs) -> Self {
        Self { defines, defaults, preset, build_dir }
    }
}
