//! The flags that choose what is reported, which beat the settings file.

use std::io;
use std::path::PathBuf;

use cmakelint_lint::Severity;
use cmakelint_workspace::rules::Selector;
use cmakelint_workspace::{Flags, paths};

use crate::input_args::InputArgs;

#[derive(clap::Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Rules")]
pub struct RuleArgs {
    /// Run only these rules or groups (default, modern, distro, style, all)
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    select: Option<Vec<Selector>>,

    /// Run these rules or groups as well
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    extend_select: Vec<Selector>,

    /// Do not run these rules or groups
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    ignore: Vec<Selector>,

    /// The least severity that fails the run [default: warning]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<Level>,

    /// Show the findings that lie wholly in vendored code too, and let fixes edit it
    #[arg(long)]
    vendored: bool,

    /// Hide the findings that this file accepts [default: cmakelint-baseline.json, if there is one]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Level {
    Error,
    Warning,
}

impl RuleArgs {
    pub fn flags(self, inputs: InputArgs) -> io::Result<Flags> {
        let Self { select, extend_select, ignore, fail_on, vendored, baseline } = self;
        let fail_on = fail_on
            .map(|level| if level == Level::Error { Severity::Error } else { Severity::Warning });
        let baseline = baseline.as_deref().map(paths::absolute).transpose()?;
        Ok(Flags {
            select,
            extend_select,
            ignore,
            fail_on,
            vendored,
            baseline,
            inputs: inputs.into(),
            ..Flags::default()
        })
    }
}
