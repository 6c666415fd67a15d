//! CMake's builtin commands, and the table that names them.

mod cache;
mod configure;
mod custom;
mod directory;
mod file;
mod find;
mod glob;
mod include;
mod install;
mod language;
mod link;
mod list;
mod lookup;
mod package;
mod package_init;
mod parse_arguments;
mod path;
mod probe;
mod project;
mod property;
mod set;
mod string;
mod target;
mod target_names;
mod usage;

use std::rc::Rc;

use cmakelint_model::Item;

pub use cache::declare_option;
pub use configure::configure_package_config_file;
pub use directory::add_subdirectory;
pub use language::Deferred;
pub use link::Linking;
pub use lookup::Located;

use crate::code::Code;
use crate::machine::Machine;

pub type Run = fn(&mut Machine, &[Item]);

/// How a builtin takes its arguments.
#[derive(Clone, Copy)]
pub enum Builtin {
    /// Changes nothing that the model has.
    Inert,
    /// As they are, conditions and all.
    Whole(Run),
    /// Once for each case of so many leading ones, which must be there.
    Leading(usize, Run),
    /// Unexpanded, if the first function takes the command at this index; else as `Whole`.
    Raw(fn(&mut Machine, &Rc<Code>, usize) -> bool, Run),
}

/// `name` is in lower case.
pub fn builtin(name: &str) -> Option<Builtin> {
    use Builtin::{Inert, Leading, Raw, Whole};
    Some(match name {
        "set" => Raw(set::append_to_itself, set::set),
        "unset" => Leading(1, set::unset),
        "option" => Leading(1, cache::option),
        "list" => Leading(2, list::list),
        "string" => Leading(1, |machine, args| {
            // Of these forms the second argument is the input, whose pieces are best left whole.
            let has_input = matches!(
                machine.str(args[0]),
                "TOLOWER" | "TOUPPER" | "STRIP" | "FIND" | "LENGTH" | "SUBSTRING" | "CONFIGURE"
            );
            let count = if has_input && args.get(1).is_some_and(|input| input.when.is_true()) {
                1
            } else {
                2
            };
            machine.each_case(args, count, |machine, args| {
                if args.len() < 2 {
                    machine.too_few_arguments()
                } else {
                    string::string(machine, args)
                }
            });
        }),
        "math" => Whole(string::math),
        "cmake_path" => Leading(1, path::cmake_path),
        "get_filename_component" => Whole(string::get_filename_component),
        "separate_arguments" => Leading(1, string::separate_arguments),
        "cmake_parse_arguments" => Leading(1, parse_arguments::parse_arguments),
        "return" => Whole(|machine, args| machine.return_command(args)),
        "break" => Whole(|machine, args| machine.leave_round(args, true)),
        "continue" => Whole(|machine, args| machine.leave_round(args, false)),
        "message" => Raw(language::skip_message, language::message),
        "cmake_language" => Raw(language::defer, language::cmake_language),
        "cmake_minimum_required" => Leading(2, project::minimum_required),
        "cmake_policy" => Leading(1, project::policy),
        "project" => Leading(1, project::project),
        "enable_language" => Whole(project::enable_language),
        "include" => Leading(1, include::include),
        "include_guard" => Whole(include::include_guard),
        "add_subdirectory" => Leading(1, directory::add_subdirectory),
        "subdirs" => Whole(|machine, args| {
            machine
                .each(args.to_vec(), |machine, path| directory::add_subdirectory(machine, &[path]))
        }),
        "file" => Leading(1, file::file),
        "aux_source_directory" => Leading(2, glob::aux_source_directory),
        "configure_file" => Leading(2, configure::configure_file),
        "execute_process" | "exec_program" => Whole(probe::execute_process),
        "try_compile" | "try_run" => Leading(1, probe::try_compile),
        "cmake_host_system_information" => {
            Leading(2, |machine, args| probe::ask_machine(machine, args[1]))
        }
        "site_name" | "build_command" | "create_test_sourcelist" => {
            Leading(1, |machine, args| probe::ask_machine(machine, args[0]))
        }
        "find_library" | "find_path" | "find_file" | "find_program" => Leading(2, find::find),
        "find_package" => Leading(1, package::find_package),
        "add_library" => Leading(1, target::add_library),
        "add_executable" => Leading(1, target::add_executable),
        "add_custom_target" => Leading(1, custom::add_custom_target),
        "add_custom_command" => Raw(custom::up_to_program, custom::add_custom_command),
        "add_dependencies" => Leading(1, target::add_dependencies),
        "add_test" => Whole(target::add_test),
        "target_link_libraries" => Leading(1, link::target_link_libraries),
        "target_compile_definitions"
        | "target_compile_options"
        | "target_compile_features"
        | "target_include_directories"
        | "target_link_directories"
        | "target_link_options"
        | "target_precompile_headers" => Leading(1, usage::target_usage),
        "target_sources" => Leading(1, usage::target_sources),
        "add_compile_definitions"
        | "add_compile_options"
        | "add_link_options"
        | "include_directories"
        | "link_directories"
        | "link_libraries" => Whole(usage::directory_usage),
        "add_definitions" => Whole(usage::add_definitions),
        "remove_definitions" => Whole(usage::remove_definitions),
        "set_property" => Leading(1, property::set_property),
        "get_property" => Whole(property::get_property),
        "set_target_properties" | "set_source_files_properties" | "set_directory_properties" => {
            Whole(property::set_properties)
        }
        "get_target_property" | "get_source_file_property" | "get_test_property" => {
            Leading(3, property::get_named_property)
        }
        "get_directory_property" => Whole(property::get_directory_property),
        "get_cmake_property" => Leading(2, property::get_cmake_property),
        "install" => Leading(1, install::install),
        "export" => Leading(1, install::export),
        package_init::PACKAGE_INIT_COMMAND => Leading(1, package_init::package_init),
        _ => return cmakelint_knowledge::command(name).map(|_| Inert),
    })
}
