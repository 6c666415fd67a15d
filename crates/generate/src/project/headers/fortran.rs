//! Installs Fortran modules, which are to Fortran what headers are to C.

use cmakelint_edit::snippets::{Script, is_name};
use cmakelint_model::{BUILD_ROOT, Cond, Installed};

use crate::project::context::Context;
use crate::project::conventions::is_fortran;
use crate::project::library::Library;

pub const HELPER: (&str, &str) = ("install_modules", include_str!("install_modules.cmake"));

/// Nothing if the library has no modules, or if the project sees to them itself.
pub fn install_modules(context: &Context, library: &Library, destination: &str) -> Script {
    let mut script = Script::default();
    if context.existing.set_of(library.id).is_some() {
        return script;
    }
    for part in library.object_libraries(context).iter().chain([library]) {
        if is_name(part.name) && may_define_module(context, part) && !installs_modules(context) {
            context.need((3, 4));
            let check = library.check.and(context.store, &part.check);
            script.guarded(context.guard(&check, Cond::TRUE).as_deref(), |script| {
                script.command(
                    &context.own(HELPER.0),
                    [part.name, &context.destination_code(destination)],
                );
            });
        }
    }
    script
}

/// A source that the build writes cannot be read, and may hold anything.
fn may_define_module(context: &Context, library: &Library) -> bool {
    let opens_module = |line: &str| {
        line.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("module"))
    };
    library.paths(context, "SOURCES").iter().filter(|path| is_fortran(path)).any(|path| {
        context.read(path).is_none_or(|source| {
            String::from_utf8_lossy(&source.bytes)
                .trim_start_matches('\u{feff}')
                .lines()
                .any(opens_module)
        })
    })
}

fn installs_modules(context: &Context) -> bool {
    context.existing.installs.iter().any(|install| match install.what {
        Installed::File { source, .. } => context.store.str(source).ends_with(".mod"),
        Installed::Directory { source, .. } => {
            let is_built = context.store.str(source).starts_with(BUILD_ROOT);
            is_built && !context.store.settled(install.destination).starts_with("share")
        }
        _ => false,
    })
}
