//! All the rules, and the names by which users pick them.

use std::borrow::Cow;
use std::str::FromStr;

use cmakelint_lint::{Group, Rule, style};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use crate::suppression;

const GROUPS: [Group; 4] = [Group::Default, Group::Modern, Group::Distro, Group::Style];

/// The first words of rules' names that stand for those rules, within `default` or `style`.
const FAMILIES: [&str; 6] =
    ["export", "config", "convention", "package", "readability", "whitespace"];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    cmakelint_lint::rules().chain([&suppression::RULE]).chain(style::rules())
}

/// The rules of each group.
pub fn by_group() -> impl Iterator<Item = (Group, Vec<&'static Rule>)> {
    GROUPS.into_iter().map(|group| (group, all().filter(|rule| rule.group == group).collect()))
}

pub fn group_name(group: Group) -> &'static str {
    match group {
        Group::Default => "default",
        Group::Modern => "modern",
        Group::Distro => "distro",
        Group::Style => "style",
    }
}

/// A rule, a family, a group, or `all`.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
pub struct Selector {
    breadth: Breadth,
    #[serde(skip)]
    name: &'static str,
}

/// Selectors sort from the widest to the narrowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Breadth {
    All,
    Group,
    Family,
    Rule,
}

impl Selector {
    fn known() -> impl Iterator<Item = Self> {
        let at = |breadth| move |name| Self { breadth, name };
        let sets = ["all"]
            .map(at(Breadth::All))
            .into_iter()
            .chain(GROUPS.map(group_name).map(at(Breadth::Group)));
        sets.chain(FAMILIES.map(at(Breadth::Family)))
            .chain(all().map(|rule| rule.name).map(at(Breadth::Rule)))
    }

    pub fn matches(self, rule: &Rule) -> bool {
        match self.breadth {
            Breadth::All => true,
            Breadth::Group => self.name == group_name(rule.group),
            Breadth::Family => {
                matches!(rule.group, Group::Default | Group::Style)
                    && rule.name.split(['-', '/']).next() == Some(self.name)
            }
            Breadth::Rule => self.name == rule.name,
        }
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::known().find(|known| known.name == name.trim()).ok_or_else(|| {
            let nearest = nearest(name, Self::known().map(|known| known.name));
            format!("unknown rule `{name}`; did you mean `{nearest}`?")
        })
    }
}

impl TryFrom<String> for Selector {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl JsonSchema for Selector {
    fn schema_name() -> Cow<'static, str> {
        "Rules".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A rule, a family of rules, a group, or `all`.",
            "type": "string",
            "enum": Self::known().map(|known| known.name).collect::<Vec<_>>(),
        })
    }
}

/// The known name that is most like `name`.
pub(crate) fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> &'a str {
    let name: String = name.chars().take(100).collect();
    let likeness =
        |known: &str| strsim::normalized_damerau_levenshtein(&name.to_lowercase(), known);
    known.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}
