//! The packaging that a CMake project lacks.
//!
//! The model says what may be needed under any setting. Where a few options decide it, the
//! generated code tests them. Otherwise it looks at the targets when the project is configured,
//! which is right whatever made them so.

mod binaries;
mod checks;
mod config;
mod context;
mod conventions;
mod cps;
mod dependencies;
mod existing;
mod headers;
mod helpers;
mod interface;
mod library;
mod links;
mod listfile;
mod names;
mod pkg_config;
mod providers;
mod selection;
mod version;
mod wiring;

use cmakelint_model::{Files, Model};
pub use wiring::listfiles;

use self::context::Context;
use crate::{PackageSettings, Plan, Question};

/// Plans the packaging. So that a second run plans as the first did, `model` must come from an
/// evaluation in which the generated [`listfiles`] are empty.
pub fn plan(
    model: &Model,
    files: &dyn Files,
    settings: &PackageSettings,
) -> Result<Plan, Question> {
    let context = Context::new(model, files, settings)?;
    let libraries = selection::select(&context)?;
    let mut plan = Plan { files: listfile::files(&context, &libraries)?, ..Plan::default() };
    if plan.files.is_empty() {
        context.note(format!(
            "{} has all of its packaging; a check tells whether it is right",
            context.name
        ));
    } else {
        plan.listfile = wiring::include(&context, &libraries)?;
    }
    plan.notes = context.into_notes();
    Ok(plan)
}
