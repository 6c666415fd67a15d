//! A variable in a config that has no value when it is read.

use cmakelint_edit::command::{CommandEditor, FileEditor};
use cmakelint_edit::{Edit, Fix, Safety};
use cmakelint_knowledge::is_documented_variable;
use cmakelint_model::{Answer, Arity, CacheEntry, Cond, Reached, Search, Site, Text, Value};
use cmakelint_syntax::{Dialect, Quoting};
use rustc_hash::FxHashSet;

use super::missing_init::is_from_init;
use crate::package::consumer::{Configured, Consumer, consumers};
use crate::package::lacks::lacks;
use crate::package::settings::{is_plausible, plausible};
use crate::package::template::code_of;
use crate::package::written::{Written, command_at, last_command, last_site};
use crate::package::{fix, listed};
use crate::rules::export::missing_dependency::dependency;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "config-undefined-variable",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A config uses a variable that has no value by then",
    explanation: "\
`configure_file` puts nothing in the place of an `@NAME@` that is not defined, and says nothing. The
variable may be misspelt, set later, or set in a subdirectory. The opposite slip is a `${NAME}` or
`if(NAME)` that is left for the consumer, who does not have the producer's variables.

A variable that some setting defines is fine. So are one that a package outside the sources may have
set, and a hint such as `Gale_DIR` that a user may give. A config gets one finding.

The fix substitutes the producer's value, passes the variable up from a subdirectory, configures
the file later, or corrects the name.",
    bad: "\
set(OAK_INDEX_BITS 32)
configure_file(OakConfig.cmake.in OakConfig.cmake @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake.in
set(Oak_INDEX_WIDTH ${OAK_INDEX_BITS})
",
    good: "\
set(OAK_INDEX_BITS 32)
configure_file(OakConfig.cmake.in OakConfig.cmake @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake.in
set(Oak_INDEX_WIDTH @OAK_INDEX_BITS@)
",
    yields_to: &["export-missing-dependency", "config-missing-init", "config-absolute-path"],
    check: Some(check),
};

struct Blank<'a> {
    name: &'a str,
    site: Site,
    when: Cond,
    /// The template, if the producer substitutes it. Otherwise the consumer reads it.
    substituted_in: Option<Configured<'a>>,
}

fn check(cx: &mut Context) {
    for consumer in consumers(cx) {
        let mut blanks = substituted(cx, consumer);
        let mut reads = left_for_consumer(cx, consumer);
        if !reads.is_empty() && consumer.sets_unknown_variables(cx) {
            reads.clear();
        }
        blanks.append(&mut reads);
        if !blanks.is_empty() {
            let lacking: Vec<_> = lacks(cx).iter().filter_map(|it| dependency(cx, it)).collect();
            blanks.retain(|blank| !lacking.iter().any(|package| guards_search(cx, blank, package)));
        }
        blanks.retain(|it| is_plausible(cx, it.when));
        let names = listed(blanks.iter().map(|it| it.name));
        for blank in &blanks {
            let name = blank.name;
            let (fault, help) = match blank.substituted_in {
                Some(_) => (
                    format!(
                        "`{name}` is not defined when the config is written, so consumers get nothing in its place"
                    ),
                    format!("set `{name}` before the file is configured, or correct its name"),
                ),
                None => (
                    format!(
                        "the config reads `{name}`, which only the producer has, so it is empty for consumers"
                    ),
                    format!("write `@{name}@` in a template"),
                ),
            };
            let all = if names.len() > name.len() + 2 {
                format!(" (in all: {names})")
            } else {
                String::new()
            };
            let assignment =
                cx.store.existing(name).and_then(|name| cx.project.assigned.get(&name));
            let report = Report::warning(plausible(cx, blank.when), fault + &all)
                .at_site(blank.site)
                .note(
                    blank.substituted_in.and_then(|it| last_site(cx, it.template.command)),
                    "the file is configured here",
                )
                .note(assignment.and_then(|&it| last_site(cx, it)), "the project sets it here")
                .help(help)
                .fix(repair(cx, blank));
            cx.report(report.cause(consumer.cause(cx)));
        }
    }
}

/// The substitutions that no setting gives a value.
fn substituted<'a>(cx: &Context<'a>, consumer: Consumer<'a>) -> Vec<Blank<'a>> {
    let files = consumer.configured(cx);
    let all: Vec<_> = files
        .iter()
        .flat_map(|&file| file.substitutions(cx).into_iter().map(move |it| (file, it)))
        .collect();
    // `project` without a version leaves its variables empty.
    let has_value = |name: &str, value: &Value| match is_project_version(cx, name) {
        true => !value.items().is_empty(),
        false => !value.defined.is_false(),
    };
    let defined: FxHashSet<Site> =
        all.iter().filter(|(_, it)| has_value(it.0, &it.2.value)).map(|(_, it)| it.1).collect();
    let blank = |&(file, (name, site, _)): &(Configured<'a>, (&'a str, Site, _))| {
        let is_braced = cx.store.site_text(site).starts_with('$');
        let is_excused = is_documented_variable(name)
            && !is_braced
            && !is_project_version(cx, name)
            && !describes_the_build(name)
            || is_from_init(cx, name)
            || is_optional_list(cx, name)
            || !name.is_ascii()
            || cx.is_vendored(site)
            || is_hint(cx, consumer, name, site)
            || is_users(cx, name);
        // What could not be read may set any name, but hardly one that the project sets itself.
        let is_own = cx.project.assigned.contains_key(&cx.store.text(name));
        let when = if is_own { file.when } else { cx.store.and(file.when, !cx.project.blind) };
        (!defined.contains(&site) && !is_excused && !is_cleared(cx, file, name)).then(|| {
            let when = cx.store.and(when, consumer_runs(cx, consumer, site));
            Blank { name, site, when, substituted_in: Some(file) }
        })
    };
    all.iter().filter_map(blank).collect()
}

/// Where a consumer runs the command around a site, if any does.
fn consumer_runs(cx: &Context, consumer: Consumer, site: Site) -> Cond {
    let holds = |it: &&Reached| it.site.file == site.file && it.site.span.contains(site.span);
    let runs = consumer.run.reached.iter().filter(holds).map(|it| it.when);
    runs.reduce(|one, other| cx.store.or(one, other)).unwrap_or(Cond::TRUE)
}

fn is_project_version(cx: &Context, name: &str) -> bool {
    let is_project = |it: &str| {
        it == "PROJECT"
            || cx.project.projects.iter().any(|project| cx.store.str(project.name) == it)
    };
    name.strip_suffix("_VERSION").is_some_and(is_project)
}

/// Whether a variable holds the list that a function's callers may give after a keyword, or not.
fn is_optional_list(cx: &Context, name: &str) -> bool {
    let keywords =
        cx.project.functions.iter().flat_map(|it| &it.keywords).filter(|it| it.1 == Arity::Many);
    let mut prefixes =
        keywords.filter_map(|it| name.strip_suffix(cx.store.str(it.0))?.strip_suffix('_'));
    prefixes.any(|prefix| cx.store.existing(&format!("{prefix}_UNPARSED_ARGUMENTS")).is_some())
}

/// Whether the file that configures a template leaves a variable empty on purpose: it has a bare
/// `set(NAME)`, or sets it on a branch that is not taken.
fn is_cleared<'a>(cx: &Context<'a>, file: Configured<'a>, name: &str) -> bool {
    let is_meant = |it: CommandEditor| {
        let is_branch = it.syntax().parent.is_some()
            && !it.enclosing().any(|it| it.is("function") || it.is("macro") || it.is("block"));
        it.is("set") && it.word(0) == name && (is_branch || it.words().count() == 1)
    };
    file.command(cx)
        .is_some_and(|command| command.file.commands().take(command.index).any(is_meant))
}

/// Whether a variable is one by which a user, or a dependency, says where another package is.
fn is_hint(cx: &Context, consumer: Consumer, name: &str, site: Site) -> bool {
    const OWN_PLACES: [&str; 9] =
        ["BIN", "BUILD", "CMAKE", "CONFIG", "DATA", "INCLUDE", "INSTALL", "LIB", "LIBRARY"];
    let is_own =
        |word: &str| OWN_PLACES.contains(&word) || word.eq_ignore_ascii_case(consumer.name);
    let is_elsewhere = match name.rsplit_once('_') {
        Some((package, "DIR" | "ROOT")) if !package.split('_').any(is_own) => true,
        Some((_, "PATH" | "CONFIG" | "DIR" | "DIRS" | "LIBRARIES" | "PREFIX")) => {
            names_dependency(cx, consumer, name)
        }
        _ => false,
    };
    let is_below =
        cx.store.file(site.file).source.bytes[..site.span.start as usize].ends_with(b"/");
    is_elsewhere && !is_below && !cx.project.assigned.contains_key(&cx.store.text(name))
}

/// Whether a word of a variable's name is a part of the name of a package that is searched for.
fn names_dependency(cx: &Context, consumer: Consumer, name: &str) -> bool {
    let searches = cx.project.searches.iter().chain(&consumer.run.searches);
    let mut packages = searches
        .map(|it| cx.store.str(it.package))
        .filter(|it| !it.eq_ignore_ascii_case(consumer.name));
    let name = name.to_ascii_lowercase();
    let words = || name.split('_').filter(|it| it.len() > 2 && *it != "dir");
    packages.any(|package| words().any(|word| package.to_ascii_lowercase().starts_with(word)))
}

/// Whether the project's own code takes a variable that nothing sets, and so expects it from users.
fn is_users(cx: &Context, name: &str) -> bool {
    let name = cx.store.text(name);
    !cx.project.assigned.contains_key(&name)
        && cx.project.unset_reads.iter().any(|it| it.text == name)
}

/// The reads, in the consumer's run, of variables that only the producer sets.
fn left_for_consumer<'a>(cx: &Context<'a>, consumer: Consumer<'a>) -> Vec<Blank<'a>> {
    let (store, run) = (cx.store, consumer.run);
    let sources = consumer.sources(cx);
    let is_producers = |name: Text| {
        let string = store.str(name);
        let is_set = |origin| last_site(cx, origin).is_some_and(|it| !sources.contains(&it.file));
        let is_result =
            |it: &Search| it.answer == Answer::Unseen && string.starts_with(store.str(it.package));
        let ends = |ends: [&str; 2]| ends.iter().any(|end| string.ends_with(end));
        let is_input = || {
            // A config may ask whether its project is a part of the consumer's build.
            ends(["_BINARY_DIR", "_SOURCE_DIR"])
                || ends(["_ROOT", "_FOUND"])
                || ends(["_DIR", "_VERSION"]) && names_dependency(cx, consumer, string)
                || run.searches.iter().any(is_result)
        };
        !run.assigned.contains_key(&name)
            && match is_documented_variable(string) || string.starts_with("CMAKE_") {
                true => describes_the_build(string),
                false => cx.project.assigned.get(&name).copied().is_some_and(is_set) && !is_input(),
            }
    };
    let mut reads = Vec::new();
    let mut add = |name: Text, site: Site, when| {
        if sources.contains(&site.file)
            && !cx.is_vendored(site)
            && is_producers(name)
            && !is_offered(cx, site, store.str(name))
        {
            let when = store.logic.all([when, consumer.config.when, !run.blind]);
            reads.push(Blank { name: store.str(name), site, when, substituted_in: None });
        }
    };
    for read in &run.unset_reads {
        let is_used = |site: &Site| {
            let Some(command) = CommandEditor::at(store, *site) else { return false };
            let name = store.text(&command.name());
            match describes_the_build(store.str(read.text)) {
                // Elsewhere the consumer's own value may be meant.
                true => store.str(name).starts_with("set"),
                // A function may take it for a default that it does not need.
                false => run.functions.iter().all(|it| it.name != name),
            }
        };
        last_site(cx, read.origin)
            .filter(is_used)
            .into_iter()
            .for_each(|site| add(read.text, site, read.when));
    }
    for reached in
        run.reached.iter().filter(|it| matches!(store.str(it.name), "if" | "elseif" | "foreach"))
    {
        let Some(command) = CommandEditor::at(store, reached.site) else { continue };
        for (index, argument) in command.arguments().iter().enumerate() {
            let name = store
                .existing(&command.word(index))
                .filter(|_| argument.quoting == Quoting::Unquoted);
            let is_operand = match index.checked_sub(1) {
                Some(before) => matches!(
                    &*command.word(before),
                    "NOT" | "AND" | "OR" | "(" | "LISTS" | "IN_LIST"
                ),
                None => !command.is("foreach"),
            };
            let is_option = |name: &Text| cx.project.cache.iter().any(|it| it.name == *name);
            let is_read = |name: &Text| {
                (is_operand && store.str(*name).contains('_')
                    || !command.is("foreach") && is_option(name))
                    && !describes_the_build(store.str(*name))
            };
            if let Some(name) = name.filter(is_read) {
                // While the producer's option is off, an empty one says the same.
                let mut switches =
                    consumer.configured(cx).into_iter().flat_map(|it| &it.template.switches);
                let on = switches.find(|it| it.0 == name).map_or(Cond::TRUE, |it| it.1);
                add(
                    name,
                    Site { span: argument.span, ..reached.site },
                    store.and(reached.when, on),
                );
            }
        }
    }
    reads
}

/// Whether one of CMake's variables says something of the project that is being built.
fn describes_the_build(name: &str) -> bool {
    name.starts_with("PROJECT_VERSION")
        || name.starts_with("CMAKE_INSTALL_") && name.ends_with("DIR")
}

/// Whether a file offers a variable to consumers to set: it tests if it is defined, or it is a module
/// that the producer steers with that option too.
fn is_offered(cx: &Context, site: Site, name: &str) -> bool {
    let (store, file) = (cx.store, cx.store.file(site.file));
    let is_option = |it: &CacheEntry| store.str(it.name) == name && store.str(it.kind) == "BOOL";
    let tests = |it: CommandEditor| {
        it.position(name).is_some_and(|at| at > 0 && it.word(at - 1) == "DEFINED")
    };
    FileEditor::from(file).commands().any(tests)
        || cx.project.cache.iter().any(is_option)
            && cx.project.loaded.iter().any(|it| it.text == file.model_path)
}

/// Whether a read is in the `if` around a search for a package.
fn guards_search(cx: &Context, read: &Blank, package: &str) -> bool {
    CommandEditor::at(cx.store, read.site).is_some_and(|test| {
        test.inside().any(|it| it.name().starts_with("find_") && it.word(0) == package)
    })
}

/// Edits that substitute the producer's variables in the guard of the config's search for a package.
pub fn unsubstituted_guard<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    package: &str,
) -> Option<Vec<Edit>> {
    let reads = left_for_consumer(cx, consumer);
    let edits =
        reads.iter().filter(|it| guards_search(cx, it, package)).map(|it| substitute(cx, it));
    edits.collect::<Option<Vec<_>>>().filter(|edits| !edits.is_empty())
}

/// The `if` around the config's search for a package, if it tests only a substitution that is empty.
pub fn empty_guard<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    package: &str,
) -> Option<CommandEditor<'a>> {
    let blank = substituted(cx, consumer).into_iter().find(|it| guards_search(cx, it, package))?;
    command_at(cx, blank.site)
        .filter(|it| it.is("if") && it.arguments().len() == 1 && it.closer().index == it.index + 2)
}

fn substitute(cx: &Context, Blank { name, site, .. }: &Blank) -> Option<Edit> {
    let written =
        Written::at(cx, *site).filter(|_| cx.store.file(site.file).dialect == Dialect::Template)?;
    if written.text() == *name {
        return Some(written.replace(&format!("\"@{name}@\"")));
    }
    written.replace_part(&format!("${{{name}}}"), &format!("@{name}@"))
}

fn repair<'a>(cx: &Context<'a>, blank: &Blank<'a>) -> Option<Fix> {
    let (store, name) = (cx.store, blank.name);
    let Some(file) = blank.substituted_in else {
        return Some(fix(
            format!("Substitute `{name}`"),
            Safety::Unsafe,
            vec![substitute(cx, blank)?],
        ));
    };
    let configure = file.command(cx)?;
    if name.starts_with("CMAKE_INSTALL_") && describes_the_build(name) {
        let edit = configure.insert_before("include(GNUInstallDirs)");
        return Some(fix("Include GNUInstallDirs first", Safety::Unsafe, vec![edit]));
    }
    let variable = store.text(name);
    let Some(&assignment) = cx.project.assigned.get(&variable) else {
        if store.site_text(blank.site).starts_with('$') {
            return Some(fix(
                "Leave `${...}` to the consumer",
                Safety::Unsafe,
                file.leave_braces(cx)?,
            ));
        }
        let known = cx.project.assigned.keys().map(|&it| store.str(it));
        let is_near = |it: &&str| {
            it.eq_ignore_ascii_case(name) || name.len() > 6 && strsim::osa_distance(it, name) == 1
        };
        let meant = known.filter(is_near).min()?;
        let edit = command_at(cx, blank.site)?.file.replace(blank.site.span, format!("@{meant}@"));
        return Some(fix(format!("Substitute `{meant}`"), Safety::Unsafe, vec![edit]));
    };
    let here = cx.project.installs[file.file.install?].directory;
    let mut children = cx.project.directories.iter().filter(|it| it.parent == Some(here));
    if let Some(child) = children.find(|it| it.variables.get(variable).is_some()) {
        let list = format!("{}/CMakeLists.txt", store.str(child.source));
        let (_, read) =
            store.files().find(|it| store.str(it.1.model_path) == list && !it.1.vendored)?;
        let edit =
            FileEditor::from(read).append(format!("set({name} \"${{{name}}}\" PARENT_SCOPE)"));
        return Some(fix(format!("Pass `{name}` up"), Safety::Unsafe, vec![edit]));
    }
    let first = last_command(cx, assignment)?;
    if let Some(function) = first.enclosing().find(|it| it.is("function")) {
        let edit =
            function.closer().insert_before(format!("set({name} \"${{{name}}}\" PARENT_SCOPE)"));
        return Some(fix(format!("Pass `{name}` up"), Safety::Unsafe, vec![edit]));
    }
    if first.file.path != configure.file.path {
        return None;
    }
    let assigns = |it: &CommandEditor| it.position(name).is_some();
    let last = first.file.commands().rfind(assigns).filter(|it| it.index > configure.index)?;
    let mut around = [last].into_iter().chain(last.enclosing());
    let statement = around.find(|it| {
        it.syntax().parent == configure.syntax().parent && !it.syntax().keyword.is_branch()
    })?;
    let edits = vec![configure.remove(), statement.closer().insert_after(code_of(configure))];
    Some(fix(format!("Configure the file once `{name}` is set"), Safety::Unsafe, edits))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn a_slip_is_corrected() {
        let project = package(
            "set(OAK_INDEX_BITS 32)",
            "# @IN_A_COMMENT@
            set(Oak_BITS @OAK_INDEX_BIT@) # here",
        );
        assert_marked(&RULE, &project);
        assert_fix(&RULE, &project, Safety::Unsafe, "OakConfig.cmake.in", "@OAK_INDEX_BITS@");
    }

    #[test]
    fn some_setting_or_package_may_define_it() {
        let project = package(
            "find_package(Gale)
            list(APPEND CMAKE_PREFIX_PATH ${MIST_PLACE})
            if(WIN32)
              set(SUFFIX .dll)
            endif()",
            "set(Oak_FACTS @SUFFIX@ @Gale_VERSION@ @CMAKE_DEBUG_POSTFIX@ @mist_DIR@ @MIST_PLACE@)",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn an_option_is_not_the_consumers() {
        let project = package(
            "option(OAK_FAST \"\" ON)",
            "if(OAK_FAST) # here
              set(Oak_SPEED 2)
            endif()",
        );
        assert_marked(&RULE, &project);
        assert_fix(&RULE, &project, Safety::Unsafe, "OakConfig.cmake.in", "if(\"@OAK_FAST@\")");
    }

    #[test]
    fn a_variable_may_be_left_empty_on_purpose() {
        for code in ["set(KIND)", "if(PROJECT_VERSION MATCHES rc)\nset(KIND candidate)\nendif()"] {
            assert_marked(&RULE, &package(code, "set(Oak_KIND \"@KIND@\")\nLOAD"));
        }
    }

    #[test]
    fn a_shared_module_takes_its_option_from_consumers_too() {
        let project = package(
            "option(OAK_QUIET \"\" OFF)
            include(Common.cmake)
            install(FILES Common.cmake DESTINATION ${config_dir})",
            "include(${CMAKE_CURRENT_LIST_DIR}/Common.cmake)
            #--- Common.cmake
            if(NOT OAK_QUIET)
              message(STATUS Oak)
            endif()",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_producer_may_write_out_all_of_its_variables() {
        let code = r#"set(OAK_KIND red)
            get_cmake_property(names VARIABLES)
            foreach(name IN LISTS names)
              if(name MATCHES "^OAK_")
                string(APPEND ALL "set(${name} \"${${name}}\")\n")
              endif()
            endforeach()"#;
        assert_marked(&RULE, &package(code, "@ALL@\nmessage(STATUS ${OAK_KIND})"));
    }

    #[test]
    fn what_describes_the_build_is_gone_for_consumers() {
        for line in [
            "set(Oak_LIBRARY_DIR ${PACKAGE_PREFIX_DIR}/${CMAKE_INSTALL_LIBDIR})",
            "set(Oak_VERSION_STRING ${PROJECT_VERSION})",
            "set(Oak_PLUGINS ${PACKAGE_PREFIX_DIR}/@PLUGIN_DIR@)",
            "set(Oak_DATA ${PACKAGE_PREFIX_DIR}/${OAK_DATA_DIR})",
        ] {
            assert_marked(&RULE, &package("set(OAK_DATA_DIR share)", &format!("{line} # here")));
        }
    }

    #[test]
    fn an_empty_value_may_be_meant() {
        let project = package(
            "set(OAK_FILES a.xml)",
            "macro(oak_default name value)
            endmacro()
            oak_default(files \"${OAK_FILES}\")
            set(Gale_DIR \"@Gale_DIR@\")",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_blank_counts_where_its_branch_runs() {
        let config = "if(@GPU@)\nset(Oak_TOOLKIT @TOOLKIT@)\nendif()";
        let found = crate::testing::findings(&RULE, &package("option(GPU \"Use it\" OFF)", config));
        assert_eq!(found[0].when.len(), 1);
    }
}
