//! The modules that Find modules and configs are written with.

use cmakelint_model::{Answer, Cond, Content, Item, Scope, Search, Searcher, Text};

use crate::commands;
use crate::machine::Machine;
use crate::state::{Use, lists};

pub fn handle_standard_args(machine: &mut Machine, args: &[Item]) {
    const KEYWORDS: [&str; 9] = [
        "REQUIRED_VARS",
        "FOUND_VAR",
        "VERSION_VAR",
        "HANDLE_VERSION_RANGE",
        "HANDLE_COMPONENTS",
        "CONFIG_MODE",
        "NAME_MISMATCHED",
        "REASON_FAILURE_MESSAGE",
        "FAIL_MESSAGE",
    ];
    let (store, package) = (machine.store, machine.str(args[0]));
    let keyed = machine.keyed(&args[1..], &KEYWORDS);
    let mut needed = if keyed.keywords.is_empty() {
        args[1..].iter().skip(1).copied().collect()
    } else {
        keyed.all("REQUIRED_VARS")
    };
    needed.push(machine.item(&format!("{package}_CONFIG")).with_when(keyed.has("CONFIG_MODE")));
    let mut found = Cond::TRUE;
    for variable in machine.flat(&needed) {
        let value = machine.read(variable.text, Use::Test);
        let on = machine.truth_of(value.items());
        found = store.and(found, store.or(!variable.when, on));
    }
    if !keyed.lacks("HANDLE_COMPONENTS") {
        found = store.and(found, !machine.missing_components(package));
    }
    let required = machine.setting(&format!("{package}_FIND_REQUIRED"));
    let required = machine.truth_of(&required);
    if !machine.is_consumer() {
        machine.fatal(store.and(required, !found), store.text(&format!("{package} is not found")));
        found = store.or(required, found);
    } else if !found.is_false() && is_demanded(machine, args[0].text) {
        found = Cond::TRUE;
    }
    for name in [package, &package.to_ascii_uppercase()] {
        machine.set(&format!("{name}_FOUND"), machine.choice(found, "TRUE", "FALSE"));
    }
}

/// Whether the running search is for something that the package's consumers are taken to have.
fn is_demanded(machine: &Machine, package: Text) -> bool {
    let search = machine.build.searches.iter().rfind(|search| search.package == package);
    machine.producer.is_some_and(|producer| producer.is_virtual())
        && search.is_some_and(Search::is_demanded)
}

/// Like a macro, it returns from the calling file where the dependency is not found. Like CMake's,
/// it does not repeat a search that has succeeded in this scope.
pub fn find_dependency(machine: &mut Machine, args: &[Item]) {
    let outer =
        machine.setting("CMAKE_FIND_PACKAGE_NAME").first().map_or("", |&name| machine.str(name));
    let words: Vec<&str> = args.iter().map(|&arg| machine.str(arg)).collect();
    let marker = format!("\0{}", words.join(" "));
    let is_plain = args.iter().all(|arg| arg.when.is_true());
    let is_done = machine.read_normal(machine.text(&marker)).defined;
    if is_plain && machine.given(is_done).is_true() {
        return;
    }
    let found = machine.find_package(args, Searcher::FindDependency);
    machine.under(found, |machine| machine.set_text(&marker, "1"));
    machine.under(!machine.given(found), |machine| {
        machine.set_text(&format!("{outer}_FOUND"), "FALSE");
        machine.return_command(&[]);
    });
}

pub fn select_library_configurations(machine: &mut Machine, args: &[Item]) {
    let stem = format!("{}_LIBRAR", machine.str(args[0]));
    let [release, debug] = ["RELEASE", "DEBUG"].map(|configuration| {
        machine.read(machine.text(&format!("{stem}Y_{configuration}")), Use::Passive)
    });
    let has_release = machine.truth_of(release.items());
    let library = lists::merge(machine.store, has_release, &release, &debug);
    machine.set(&format!("{stem}Y"), library.clone());
    machine.set(&format!("{stem}IES"), library);
}

pub fn pkg_check_modules(machine: &mut Machine, args: &[Item]) {
    const KEYWORDS: [&str; 6] = [
        "REQUIRED",
        "QUIET",
        "NO_CMAKE_PATH",
        "NO_CMAKE_ENVIRONMENT_PATH",
        "IMPORTED_TARGET",
        "GLOBAL",
    ];
    let (store, prefix) = (machine.store, args[0]);
    let keyed = machine.keyed(&args[1..], &KEYWORDS);
    let modules: Vec<Item> = keyed.entries.iter().map(|entry| entry.1).collect();
    let (required, module) = (keyed.has("REQUIRED"), modules.first().copied().unwrap_or(prefix));
    let found = match machine.disk.scope {
        Scope::Prefix(_) => is_installed(machine, machine.str(module)).into(),
        _ => store.or(required, machine.package_is_there(module, required)),
    };
    machine.build.searches.push(Search {
        package: prefix.text,
        when: machine.now,
        found: machine.and_now(found),
        origin: prefix.origin,
        directory: machine.directory,
        arguments: args[1..].to_vec(),
        version: Vec::new(),
        components: modules,
        required: keyed.keywords.iter().find(|given| given.0 == "REQUIRED").map(|given| given.1),
        config_only: false,
        by: Searcher::PkgConfig,
        answer: if found.is_false() { Answer::Missing } else { Answer::Unseen },
    });
    machine.write_cache(
        prefix.with_text(store.text(&format!("{}_FOUND", machine.str(prefix)))),
        machine.choice(found, "1", ""),
    );
}

fn is_installed(machine: &Machine, module: &str) -> bool {
    let name = module.split(['<', '>', '=', ' ']).next().unwrap_or(module);
    machine
        .library_directories()
        .iter()
        .any(|directory| machine.disk.kind(&format!("{directory}/pkgconfig/{name}.pc")).is_some())
}

pub fn write_version_file(machine: &mut Machine, args: &[Item]) {
    machine.generate(args[0], machine.binary_dir(), Content::Version);
}

pub fn generate_export_header(machine: &mut Machine, args: &[Item]) {
    let keyed = machine.keyed(&args[1..], &["BASE_NAME", "EXPORT_FILE_NAME"]);
    let base = keyed.values("BASE_NAME").next().unwrap_or(args[0]);
    let default: Text =
        machine.text(&format!("{}_export.h", machine.str(base).to_ascii_lowercase()));
    machine.each(keyed.one_or("EXPORT_FILE_NAME", args[0].with_text(default)), |machine, name| {
        machine.generate(name, machine.binary_dir(), Content::Opaque)
    });
}

/// `cuda_add_library` and its like, whose own options follow the sources.
pub fn add_gpu_target(machine: &mut Machine, args: &[Item], builtin: &str) {
    let end =
        args.iter().position(|&arg| machine.str(arg).ends_with("OPTIONS")).unwrap_or(args.len());
    machine.invoke(machine.text(builtin), commands::builtin(builtin), &args[..end.max(1)]);
}
