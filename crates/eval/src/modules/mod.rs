//! CMake's standard modules, as far as they shape targets, variables and packages.

mod checks;
mod fetch;
mod install_dirs;
mod options;
mod packages;

use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, Content, Item, Kind, Provenance, Searcher, Subject};

use crate::commands::{self, Builtin};
use crate::language::Callee;
use crate::machine::Machine;

pub use fetch::Contents;

pub fn exists(name: &str) -> bool {
    const DIRECTORIES: [&str; 3] = ["Compiler", "Internal", "Platform"];
    match name.split_once('/') {
        Some((directory, _)) => {
            !name.contains('.') && (DIRECTORIES.contains(&directory) || exists(directory))
        }
        None => knowledge::module(name).is_some() || find_module(name).is_some(),
    }
}

fn find_module(name: &str) -> Option<&'static knowledge::Package> {
    knowledge::package(name.strip_prefix("Find")?).filter(|package| package.has_module)
}

pub fn include(machine: &mut Machine, argument: Item, name: &str) {
    if let Some(package) = find_module(name) {
        // The module path is not searched again: this is CMake's own module.
        let variables = vec![(machine.text("CMAKE_MODULE_PATH"), Vec::new().into())];
        let package = argument.with_text(machine.text(package.name));
        return machine.with_variables(variables, |machine| {
            _ = machine.find_package(&[package], Searcher::FindPackage)
        });
    }
    // A part of a module is taken to define all that the whole does.
    let whole = name.split('/').next().unwrap_or(name);
    let commands = knowledge::module(whole).map(|module| module.commands);
    let commands = commands.or_else(|| find_module(whole).map(|package| package.commands));
    if commands.is_none() {
        machine.open_commands = machine.store.or(machine.open_commands, machine.now);
    }
    // The checks guard against a second run. The others then define their commands anew.
    let has_guard = name.starts_with("Check");
    for name in commands.unwrap_or_default() {
        let text = machine.text(name);
        let stands = |(when, callee): &(Cond, Callee)| {
            when.is_true() && (has_guard || matches!(callee, Callee::Builtin(_)))
        };
        if !machine.callees.get(&text).is_some_and(|known| known.iter().any(stands)) {
            machine.add_command(text, Callee::Builtin(command_or_unknown(name)));
        }
    }
    match name {
        "GNUInstallDirs" => install_dirs::include(machine),
        "CTest" | "Dart" => options::testing_option(machine, argument),
        _ => {}
    }
}

/// The model of a module's command, by its lower-case name.
pub fn command(name: &str) -> Option<Builtin> {
    use Builtin::{Inert, Leading, Whole};
    Some(match name {
        "cmake_dependent_option" => Leading(1, options::dependent_option),
        "find_package_handle_standard_args" => Leading(1, packages::handle_standard_args),
        "find_dependency" => Leading(1, packages::find_dependency),
        "select_library_configurations" => Leading(1, packages::select_library_configurations),
        "pkg_check_modules" | "pkg_search_module" => Leading(1, packages::pkg_check_modules),
        "configure_package_config_file" => Leading(2, commands::configure_package_config_file),
        "write_basic_package_version_file" | "write_basic_config_version_file" => {
            Leading(1, packages::write_version_file)
        }
        "generate_export_header" => Leading(1, packages::generate_export_header),
        "gnuinstalldirs_get_absolute_install_dir" => Leading(2, install_dirs::get_absolute),
        "fetchcontent_declare" => Leading(1, fetch::declare),
        "fetchcontent_makeavailable" => Whole(fetch::make_available),
        "fetchcontent_populate" => Leading(1, fetch::populate),
        "fetchcontent_getproperties" => Leading(1, fetch::get_properties),
        "externalproject_add" => Leading(1, fetch::external_project),
        "externalproject_get_property" => Leading(1, fetch::get_property),
        "add_jar" => Leading(1, |machine, args| {
            machine.add_utility(args[0]);
            java_headers(machine, args, "GENERATE_NATIVE_HEADERS");
        }),
        "create_javah" => Whole(|machine, args| java_headers(machine, args, "TARGET")),
        "bison_target" | "flex_target" => Leading(3, |machine, args| {
            machine.generate(args[2], machine.binary_dir(), Content::Opaque)
        }),
        "doxygen_add_docs" => Leading(1, |machine, args| machine.add_utility(args[0])),
        "cuda_add_library" | "hip_add_library" => {
            Leading(1, |machine, args| packages::add_gpu_target(machine, args, "add_library"))
        }
        "python_add_library" | "python2_add_library" | "python3_add_library" => {
            Leading(1, python_module)
        }
        "cuda_add_executable" | "hip_add_executable" => {
            Leading(1, |machine, args| packages::add_gpu_target(machine, args, "add_executable"))
        }
        "check_language" => Leading(1, checks::check_language),
        "check_type_size" => Leading(2, checks::check_type_size),
        "check_ipo_supported" => Whole(checks::check_ipo_supported),
        "gtest_discover_tests" | "gtest_add_tests" => Whole(|machine, args| {
            machine.build.tested.extend(args.first().map(|target| target.text));
            machine.each(machine.keyed(args, &["TEST_LIST"]).one("TEST_LIST"), |machine, list| {
                let tests = machine.store.opaque(Subject::Machine(list.text));
                machine.write(list, list.with_text(tests).into())
            });
        }),
        "check_required_components"
        | "add_feature_info"
        | "add_flex_bison_dependency"
        | "feature_summary"
        | "set_package_properties"
        | "find_package_message"
        | "check_pie_supported"
        | "externalproject_add_step"
        | "install_jar" => Inert,
        _ if name.starts_with("cpack_")
            || name.starts_with("cmake_print_")
            || name.ends_with("_check_state") =>
        {
            Inert
        }
        _ => return checks::command(name),
    })
}

/// Makes the target for native headers that follows `keyword`.
fn java_headers(machine: &mut Machine, args: &[Item], keyword: &'static str) {
    machine.mention(args);
    machine.each(machine.keyed(args, &[keyword]).one(keyword), |machine, name| {
        machine.add_target(name, vec![(Kind::Interface, Cond::TRUE)], Provenance::Built, true);
    });
}

/// `Python_add_library`, which makes a module unless it is told otherwise.
fn python_module(machine: &mut Machine, args: &[Item]) {
    let mut args = args.to_vec();
    args.retain(|&arg| machine.str(arg) != "WITH_SOABI");
    if args.iter().all(|&arg| !matches!(machine.str(arg), "STATIC" | "SHARED")) {
        args.insert(1, machine.item("MODULE"));
    }
    let name = "add_library";
    machine.invoke(machine.text(name), commands::builtin(name), &args);
}

/// The model of a command that is known to exist. Without one, what it names may be set by it.
pub fn command_or_unknown(name: &str) -> Builtin {
    let shapes_targets =
        ["add_", "target", "install", "export"].iter().any(|word| name.contains(word));
    command(name).unwrap_or(Builtin::Whole(match shapes_targets {
        true => |machine, args| machine.call_unknown(args),
        false => |machine, args| machine.mention(args),
    }))
}
