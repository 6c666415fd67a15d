//! `cmakelint explain`: the rules' documentation, which is also what `docs/rules` holds.

use std::process::ExitCode;

use cmakelint_lint::{Group, Rule};
use cmakelint_model::MemoryFiles;
use cmakelint_workspace::rules::{self, Selector};
use cmakelint_workspace::{paths, settings};

use crate::output::severity_name;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A rule, or a family or group of rules
    rule: Option<Selector>,

    /// Print the JSON schema of cmakelint.toml instead
    #[arg(long, conflicts_with = "rule")]
    schema: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    terminal::print(match args.rule {
        Some(selector) => rules::all()
            .filter(|rule| selector.matches(rule))
            .map(page)
            .collect::<Vec<_>>()
            .join("\n"),
        None if args.schema => schema()?,
        None => list(),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn schema() -> serde_json::Result<String> {
    terminal::json(&settings::schema())
}

fn heading(group: Group) -> String {
    match rules::group_name(group) {
        name if group == Group::Default => format!("The group `{name}`"),
        name => format!("The group `{name}`, on with `--extend-select {name}`"),
    }
}

fn list() -> String {
    let width = rules::all().map(|rule| rule.name.len()).max().unwrap_or_default();
    let line = |rule: &&Rule| format!("  {:width$}  {}\n", rule.name, rule.summary);
    let section = |(group, rules): (Group, Vec<&Rule>)| {
        format!("{}:\n{}", heading(group), rules.iter().map(line).collect::<String>())
    };
    rules::by_group().map(section).collect::<Vec<_>>().join("\n")
}

fn page(rule: &Rule) -> String {
    let Rule { name, summary, explanation, .. } = rule;
    let (group, severity) = (rules::group_name(rule.group), severity_name(rule.severity));
    format!(
        "# {name}\n\n{summary}.\n\nGroup: `{group}`. Severity: {severity}.\n\n{explanation}\n\n## Reported\n{}\n## Mended\n{}",
        example(rule.bad),
        example(rule.good)
    )
}

/// Each file of an example under its name, the top one first.
fn example(text: &str) -> String {
    let root = MemoryFiles::path("");
    let mut files: Vec<_> = MemoryFiles::new(text).0.into_iter().collect();
    files.sort_by_key(|(path, _)| *path != MemoryFiles::path("CMakeLists.txt"));
    let block = |(path, source): &(std::path::PathBuf, std::sync::Arc<cmakelint_model::Source>)| {
        let name = paths::shown(path, &root);
        let language = if name.to_lowercase().contains("cmake") { "cmake" } else { "text" };
        let content = String::from_utf8_lossy(&source.bytes);
        let lines: String = content.lines().map(|line| terminal::printable(line) + "\n").collect();
        format!("\n`{name}`\n\n```{language}\n{lines}```\n")
    };
    files.iter().map(block).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::fs;
    use std::path::Path;

    use super::*;

    fn file_name(rule: &Rule) -> String {
        format!("{}.md", rule.name.replace('/', "-"))
    }

    fn index() -> String {
        let row = |rule: &&Rule| {
            format!(
                "| [`{}`]({}) | {} | {} |\n",
                rule.name,
                file_name(rule),
                severity_name(rule.severity),
                rule.summary.replace('|', "\\|")
            )
        };
        let section = |(group, rules): (Group, Vec<&Rule>)| {
            let rows: String = rules.iter().map(row).collect();
            format!(
                "\n## {}\n\n| Rule | Severity | Reports |\n| --- | --- | --- |\n{rows}",
                heading(group)
            )
        };
        let sections: String = rules::by_group().map(section).collect();
        format!(
            "# Rules\n\n`cmakelint explain RULE` prints these pages; `just docs` writes them from the rules' sources.\n{sections}"
        )
    }

    /// With `UPDATE_DOCS` set, the files are written first.
    #[test]
    fn generated_documentation_is_current() {
        let top = Path::new(env!("CARGO_MANIFEST_DIR"));
        let pages = top.join("docs/rules");
        let mut wanted: BTreeMap<_, _> =
            rules::all().map(|rule| (pages.join(file_name(rule)), page(rule))).collect();
        wanted.insert(pages.join("README.md"), index());
        wanted.insert(top.join("cmakelint.schema.json"), schema().unwrap());
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::remove_dir_all(&pages).ok();
            fs::create_dir_all(&pages).unwrap();
            wanted.iter().for_each(|(path, text)| fs::write(path, text).unwrap());
        }
        let present = fs::read_dir(&pages).unwrap().map(|entry| entry.unwrap().path());
        let is_stale =
            |path: &std::path::PathBuf| fs::read_to_string(path).ok().as_ref() != wanted.get(path);
        let stale: Vec<_> = present.chain(wanted.keys().cloned()).filter(is_stale).collect();
        assert!(stale.is_empty(), "run `just docs`; stale: {stale:?}");
    }
}
