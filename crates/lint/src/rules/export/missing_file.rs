//! A file that an installed target names, and that is not there.

use cmakelint_edit::snippets::escape;
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::path::{file_name, normalize, parent};
use cmakelint_model::{Entry, Site, Step, Target, View, below};

use crate::package::consumer::{Consumer, consumers};
use crate::package::exported::{INCLUDES, LINKS, OLD_LINKS, OPTIONS};
use crate::package::paths::from_list_directory;
use crate::package::settings::{is_plausible, plausible};
use crate::package::written::Written;
use crate::package::{fix, listed, prefix};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "export-missing-file",
    group: Group::Default,
    severity: Severity::Error,
    summary: "In an install prefix, an imported file or directory is not there",
    explanation: "\
This rule checks installed packages. A targets file stops `find_package` if one of its libraries or
programs is missing, even one that the consumer does not use. A missing include directory stops
the consumers that link the target, and a missing file in its link interface stops their builds.
The usual causes are a package that was split, or moved after absolute paths were written into it.

A package gets one finding. The fix points a path at the place where the file now is, in this
prefix or in that of a dependency.",
    bad: "\
#--- lib/cmake/Oak/OakConfig.cmake
add_library(Oak::oak INTERFACE IMPORTED)
set_target_properties(Oak::oak PROPERTIES INTERFACE_INCLUDE_DIRECTORIES /old/prefix/include)
#--- include/oak.h
",
    good: "\
#--- lib/cmake/Oak/OakConfig.cmake
add_library(Oak::oak INTERFACE IMPORTED)
set_target_properties(Oak::oak PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES ${CMAKE_CURRENT_LIST_DIR}/../../../include)
#--- include/oak.h
",
    yields_to: &[],
    check: Some(check),
};

pub struct Missing<'a> {
    target: &'a Target,
    property: &'a str,
    entry: Entry,
    path: &'a str,
}

fn check(cx: &mut Context) {
    for consumer in consumers(cx) {
        let missing = missing_files(cx, consumer);
        let names = listed(missing.iter().map(|it| file_name(it.path.trim_end_matches('/'))));
        for it in &missing {
            let others = if missing.len() > 1 {
                format!(" (missing in all: {names})")
            } else {
                String::new()
            };
            let message = format!(
                "the target `{}` names `{}`, which is not there{others}: consumers of {} fail",
                cx.store.show(it.target.name),
                normalize(it.path),
                consumer.name
            );
            let report = Report::error(plausible(cx, it.entry.when), message)
                .at(it.entry.origin, file_name(it.path))
                .help("install the file, or correct the path")
                .fix(repair(cx, it));
            cx.report(report.cause(consumer.cause(cx)));
        }
    }
}

/// The paths in an installed package's targets that lead nowhere.
pub fn missing_files<'a>(cx: &Context<'a>, consumer: Consumer<'a>) -> Vec<Missing<'a>> {
    let store = cx.store;
    let mut missing = Vec::new();
    for target in prefix::of(cx).map_or(Vec::new(), |_| consumer.targets()) {
        for (property, value) in target.properties.iter() {
            let property = store.str(property);
            let is_file = ["IMPORTED_LOCATION", "IMPORTED_IMPLIB", "IMPORTED_OBJECTS", OLD_LINKS]
                .iter()
                .any(|it| property.starts_with(it));
            if !is_file
                && ![INCLUDES, LINKS, OPTIONS, "INTERFACE_SOURCES", "INTERFACE_LINK_OPTIONS"]
                    .contains(&property)
            {
                continue;
            }
            let mut before = "";
            for entry in store.entries(value.items(), View::Install) {
                let text = store.str(entry.text);
                let path = match property {
                    OPTIONS => forced_header(std::mem::replace(&mut before, text), text),
                    _ => text.split_once("-script=").map_or(text, |(_, script)| script),
                };
                if path.starts_with('/')
                    && !entry.text.has_holes()
                    && !path.contains("$<")
                    && !prefix::exists(cx, path)
                {
                    let entry = Entry { when: store.and(entry.when, target.when), ..entry };
                    missing.extend(is_plausible(cx, entry.when).then_some(Missing {
                        target,
                        property,
                        entry,
                        path,
                    }));
                }
            }
        }
    }
    missing
}

/// The header that a compile option includes, or else nothing.
fn forced_header<'a>(before: &str, option: &'a str) -> &'a str {
    let joined = option.trim_start_matches("SHELL:").strip_prefix("-include");
    if before == "-include" { option } else { joined.unwrap_or_default().trim() }
}

fn repair(cx: &Context, it: &Missing) -> Option<Fix> {
    let written = Written::last(cx, it.entry.origin)?;
    let root = cx.model.scope.model_path(&prefix::of(cx)?.root);
    let Some(moved) = prefix::moved(cx, it.path) else {
        let text = cx.store.str(it.entry.text);
        let relative = below(text, &root).map(|rest| format!("${{_IMPORT_PREFIX}}/{rest}"));
        let edit = written.remove_element(relative.as_deref().unwrap_or(text));
        let is_dispensable = it.property == INCLUDES || it.property.ends_with("LINK_OPTIONS");
        return Some(fix(
            "Take the path out",
            Safety::Unsafe,
            vec![edit.filter(|_| is_dispensable)?],
        ));
    };
    // Only the start of the path may be written out, as in `_IMPORT_PREFIX`.
    let start = |step: Step| {
        let written = Written::at(cx, step.site).filter(|it| it.text().starts_with('/'))?;
        let rest = it.path.strip_prefix(&*written.text()).filter(|rest| rest.starts_with('/'))?;
        let old = it.path.strip_suffix(rest).filter(|old| !prefix::exists(cx, old))?;
        Some((written, old, moved.strip_suffix(rest)?))
    };
    let steps = cx.store.trail(it.entry.origin, "/");
    let (written, old, new) =
        steps.into_iter().find_map(start).unwrap_or((written, it.path, &moved));
    let (command, file) = (written.command, written.site.file);
    let here = cx.store.str(cx.store.file(file).model_path);
    let code = match below(new, parent(&root)).filter(|_| !parent(&root).is_empty()) {
        Some(_) => from_list_directory(parent(here), new),
        None => escape(new),
    };
    // The next two commands of a targets file note the library, to check that it is there.
    let next = (1..=2).filter_map(|ahead| command.file.commands().nth(command.index + ahead));
    let noted = next.filter_map(|it| {
        Written::at(cx, Site { file, span: it.arguments()[it.position(old)?].span })
    });
    let edits = [written].into_iter().chain(noted).map(|it| it.replace_part(old, &code));
    Some(fix("Point the path at the file", Safety::Unsafe, edits.collect::<Option<_>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, fixed};

    const CONFIG: &str = "lib/cmake/Oak/OakConfig.cmake";

    fn prefix(code: &str) -> String {
        format!("#--- lib/liboak.a\n#--- {CONFIG}\nadd_library(oak STATIC IMPORTED)\n{code}")
    }

    #[test]
    fn a_forced_header_must_be_there() {
        let options = "target_compile_options(oak INTERFACE /W4 -I/gone)
            target_compile_options(oak INTERFACE -include /gone/oak.h) # here";
        assert_marked(&RULE, &prefix(options));
    }

    #[test]
    fn corrects_each_mention_of_a_path_or_of_its_start() {
        for code in [
            "set_property(TARGET oak PROPERTY IMPORTED_LOCATION /gone/liboak.a)\nset(checked /gone/liboak.a)",
            "set(root /gone)\nset_property(TARGET oak PROPERTY IMPORTED_LOCATION ${root}/lib/liboak.a)",
        ] {
            assert!(!fixed(&RULE, &prefix(code), CONFIG).1.contains("/gone"), "{code}");
        }
    }
}
