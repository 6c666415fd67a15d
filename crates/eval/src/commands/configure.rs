//! Templates: `configure_file` and the commands that work like it.

use cmakelint_model::{
    Cond, Content, Hole, INSTALL_PREFIX, Item, Origin, Rendering, Segment, Site, Substitution,
    Template, Text, Value, below,
};
use cmakelint_syntax::references::Namespace;
use cmakelint_syntax::{Dialect, Span, template};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Located;
use super::package_init::PACKAGE_INIT_COMMAND;
use crate::code::without_holes;
use crate::limits::{BYTES_PER_STEP, FEW_ALTERNATIVES, STEPS};
use crate::machine::Machine;
use crate::plain::path;
use crate::state::{Use, lists};

/// For the memory that the record of a substitution takes.
const STEPS_PER_SUBSTITUTION: usize = 32;

/// Files that nothing reads while configuring are not rendered.
fn is_worth_rendering(machine: &Machine, template: Text, output: &str) -> bool {
    /// A short note, such as a version, may well be read back.
    const MAX_NOTE: usize = 256;
    let is_short = || {
        machine
            .disk
            .read(machine.store.str(template))
            .is_ok_and(|source| source.bytes.len() <= MAX_NOTE)
    };
    is_package_code(output) || output.ends_with(".txt") && is_short()
}

/// Whether a file is a listfile or a pkg-config file, going by its name.
pub fn is_package_code(path: &str) -> bool {
    let name = path::file_name(path);
    [".cmake", ".pc", "CMakeLists"].iter().any(|part| name.contains(part)) && !name.contains(".h.")
}

pub fn configure_file(machine: &mut Machine, args: &[Item]) {
    let is_copy = machine.keyed(&args[2..], &["COPYONLY"]).has("COPYONLY").is_true();
    let template = (!is_copy).then(|| template_from(machine, &args[2..]));
    configure(machine, args[0], args[1], template);
}

/// `template` is `None` for a plain copy.
fn configure(machine: &mut Machine, input: Item, mut output: Item, mut template: Option<Template>) {
    let store = machine.store;
    let name = path::file_name(machine.str(output)).to_ascii_lowercase();
    if let Some(template) =
        template.as_mut().filter(|_| name.contains("config") && name.ends_with(".cmake"))
    {
        template.switches = switches(machine);
    }
    let path = machine.source_path(input.text);
    let base = machine.binary_dir();
    let target = machine.absolute(output.text, base);
    if machine.str(output).ends_with('/')
        || machine
            .build
            .directories
            .iter()
            .rev()
            .take(64)
            .any(|directory| directory.binary == target)
    {
        output.text =
            store.text(&format!("{}/{}", store.str(target), path::file_name(store.str(path))));
    }
    let mut missing = Cond::TRUE;
    let versions = machine.locate(path);
    let is_skipped = template.is_some() && !is_worth_rendering(machine, path, machine.str(output));
    // A file that is configured from itself again and again would double each time.
    if versions.len() > FEW_ALTERNATIVES || is_skipped && versions.len() > 1 {
        return machine.generate(output, base, Content::Opaque);
    }
    for (when, located) in versions {
        missing = store.and(missing, !when);
        machine.note_file(input, path);
        machine.under(when, |machine| {
            let Some(template) = &template else { return machine.copy_file(path, output, base) };
            let rendering = (!is_skipped).then(|| render_file(machine, located, template.clone()));
            let content = rendering.flatten().map_or(Content::Opaque, Content::Text);
            machine.generate(output, base, content);
        });
    }
    machine.under(missing, |machine| {
        machine.missing_file(input.with_text(path), path);
        machine.generate(output, base, Content::Opaque);
    });
}

fn switches(machine: &mut Machine) -> Vec<(Text, Cond)> {
    const SHARED: &str = "BUILD_SHARED_LIBS";
    let (store, build) = (machine.store, &machine.build);
    let options = build.cache.iter().filter(|it| store.str(it.kind) == "BOOL").map(|it| it.name);
    let results =
        build.searches.iter().map(|it| store.text(&format!("{}_FOUND", store.str(it.package))));
    let mut seen = FxHashSet::default();
    let all = results.chain(options).chain([store.text(SHARED)]);
    let names: Vec<Text> = all.filter(|&name| seen.insert(name)).collect();
    let switch = |name| {
        // Looking must not count as the project's own use of an option.
        let value = match store.str(name) {
            SHARED => machine.read(name, Use::Passive),
            _ => {
                let normal = machine.read_normal(name);
                lists::merge(store, normal.defined, &normal, &machine.read_cache(name))
            }
        };
        let is_known = value.items().iter().all(|it| store.is_known(it.text));
        is_known.then(|| (name, machine.truth_of(value.items()))).filter(|it| !it.1.is_constant())
    };
    names.into_iter().filter_map(switch).collect()
}

fn render_file(
    machine: &mut Machine,
    located: Located,
    mut template: Template,
) -> Option<Rendering> {
    let segments = text_of(machine, located)?.segments;
    if let Located::Disk(_) = located {
        template.file = segments[0].site.map(|site| site.file);
    }
    Some(render(machine, &segments, template))
}

/// A file's text, as the input of a command that writes another.
pub fn text_of(machine: &mut Machine, located: Located) -> Option<Rendering> {
    let Located::Disk(path) = located else {
        let Content::Text(rendering) = &machine.content(located)?.content else { return None };
        return Some(rendering.clone());
    };
    let opened = machine.disk.open(path, Dialect::Template);
    let file = opened.map_err(|error| machine.refused_file(path, &error)).ok()?;
    let bytes = &machine.store.file(file).source.bytes;
    // Bytes that are not UTF-8 keep their places, so that offsets stay right.
    let text: String = bytes
        .utf8_chunks()
        .map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len()))
        .collect();
    let segment = Segment {
        text: machine.computed(&without_holes(text.into())),
        site: Some(Site { file, span: Span::new(0, bytes.len()) }),
        verbatim: true,
        origin: Origin::NONE,
    };
    Some(Rendering { segments: vec![segment], template: None })
}

pub fn render(machine: &mut Machine, input: &[Segment], template: Template) -> Rendering {
    let mut done = FxHashMap::default();
    let rendered = |it: &Segment| Segment {
        text: render_pieces(machine, it.text, &template, &mut done),
        ..*it
    };
    let input: Vec<Segment> = input.iter().map(rendered).collect();
    render_around_pieces(machine, &input, template)
}

fn render_around_pieces(
    machine: &mut Machine,
    input: &[Segment],
    mut template: Template,
) -> Rendering {
    let store = machine.store;
    let mut segments = Vec::new();
    for segment in input {
        let text = store.str(segment.text);
        let site_of = |span: Span| {
            let site = segment.site?;
            let at = |offset: u32| (site.span.start + offset).min(site.span.end);
            Some(if segment.verbatim {
                Site { span: Span { start: at(span.start), end: at(span.end) }, ..site }
            } else {
                site
            })
        };
        let copy = |span: Span| Segment {
            text: store.text(&text[span.range()]),
            site: site_of(span),
            ..*segment
        };
        let mut copied = 0;
        for found in template::substitutions(text, template.at_only) {
            let site = site_of(found.span);
            let (name, value) = substitute(machine, found, site, &template);
            let mut item = machine.scalar(value.clone());
            if template.escapes_quotes {
                item = machine.scalar(
                    machine
                        .resolved(item)
                        .into_iter()
                        .map(|item| {
                            item.with_text(store.text(&machine.str(item).replace('"', "\\\"")))
                        })
                        .collect::<Vec<_>>()
                        .into(),
                );
            }
            machine.steps += STEPS_PER_SUBSTITUTION + machine.str(item).len() / BYTES_PER_STEP;
            if machine.steps > STEPS {
                break;
            }
            segments.push(copy(Span { start: copied, end: found.span.start }));
            segments.push(Segment {
                text: item.text,
                site,
                verbatim: false,
                origin: store.join_origins(item.origin, segment.origin),
            });
            template.substitutions.push(Substitution { name, site, value });
            copied = found.span.end;
        }
        segments.push(copy(Span::new(copied as usize, text.len())));
    }
    segments.retain(|segment| !segment.text.is_empty());
    Rendering { segments, template: Some(template) }
}

/// Renders the conditional parts of a template that the project has put together. Pieces share
/// their parts, so `done` keeps what each text came to.
fn render_pieces(
    machine: &mut Machine,
    text: Text,
    template: &Template,
    done: &mut FxHashMap<Text, Text>,
) -> Text {
    let store = machine.store;
    if !text.has_pieces() || machine.steps > STEPS {
        return text;
    }
    if let Some(&known) = done.get(&text) {
        return known;
    }
    let mut rendered = String::new();
    machine.steps += store.str(text).len();
    for character in store.str(text).chars() {
        let Some(Hole::Pieces(value)) = store.hole(character) else {
            rendered.push(character);
            continue;
        };
        let mut new = value.clone();
        for item in new.items_mut() {
            item.text = render_pieces(machine, item.text, template, done);
            machine.steps += 1 + machine.str(*item).len() / BYTES_PER_STEP;
            if machine.str(*item).contains(['@', '{']) {
                let segment = segment_of(machine, *item);
                let rendering = render_around_pieces(machine, &[segment], template.clone());
                item.text = joined(machine, &rendering.segments).text;
            }
        }
        match new.items() == value.items() {
            true => rendered.push(character),
            false => rendered.push_str(store.str(store.piece(new))),
        }
    }
    *done.entry(text).or_insert(store.text(&rendered))
}

fn substitute(
    machine: &mut Machine,
    found: template::Substitution,
    site: Option<Site>,
    template: &Template,
) -> (Text, Value) {
    let mut name = machine.text(found.name);
    if found.name.contains(['@', '{']) {
        let inner = inline_template(machine, template.at_only);
        name = render_text(machine, Item::new(name, Origin::NONE), inner).text;
    }
    let value = match found.namespace {
        Namespace::Variable => machine.read(name, Use::Expansion),
        Namespace::Cache => machine.read_cache(name),
        Namespace::Environment => machine.read_environment(name),
    };
    let value = lists::narrow(machine.store, &value, machine.now);
    if machine.symbols.is_some() && site.is_some() {
        machine.record(Item::new(name, Origin::NONE), site, &value, false);
    }
    (name, value)
}

pub fn segment_of(machine: &Machine, item: Item) -> Segment {
    let site = machine.store.last_step(item.origin).map(|step| step.site);
    Segment { text: item.text, site, verbatim: false, origin: item.origin }
}

/// The template that a command's `@ONLY` and `ESCAPE_QUOTES` ask for.
pub fn template_from(machine: &Machine, options: &[Item]) -> Template {
    let has = |keyword| {
        options.iter().any(|&option| machine.str(option) == keyword && option.when.is_true())
    };
    Template { escapes_quotes: has("ESCAPE_QUOTES"), ..inline_template(machine, has("@ONLY")) }
}

fn inline_template(machine: &Machine, at_only: bool) -> Template {
    Template {
        file: None,
        command: machine.here(),
        at_only,
        escapes_quotes: false,
        install_destination: None,
        substitutions: Vec::new(),
        switches: Vec::new(),
    }
}

fn render_text(machine: &mut Machine, input: Item, template: Template) -> Item {
    let segment = segment_of(machine, input);
    let rendering = render(machine, &[segment], template);
    joined(machine, &rendering.segments)
}

fn joined(machine: &Machine, segments: &[Segment]) -> Item {
    let parts: Vec<Item> =
        segments.iter().map(|segment| Item::new(segment.text, segment.origin)).collect();
    lists::join(machine.store, &parts, "")
}

pub fn configure_string(machine: &mut Machine, args: &[Item]) {
    let template = template_from(machine, &args[3..]);
    let rendered = render_text(machine, args[1], template);
    machine.write(args[2], lists::value_of(machine.store, &[rendered]));
}

pub fn configure_package_config_file(machine: &mut Machine, args: &[Item]) {
    let store = machine.store;
    const MACROS: [&str; 2] = ["NO_SET_AND_CHECK_MACRO", "NO_CHECK_REQUIRED_COMPONENTS_MACRO"];
    let keyed = machine.keyed(
        &args[2..],
        &["INSTALL_DESTINATION", "PATH_VARS", "INSTALL_PREFIX", MACROS[0], MACROS[1]],
    );
    let destination = keyed.one("INSTALL_DESTINATION");
    let prefix =
        keyed.one("INSTALL_PREFIX").first().map_or(INSTALL_PREFIX, |&prefix| machine.str(prefix));
    let relative = |item: Item, lead: &str| {
        let path = store.str(item.text);
        let rest = below(path, prefix).or((!path::is_absolute(path)).then_some(path));
        item.with_text(rest.map_or(item.text, |rest| store.text(&format!("{lead}{rest}"))))
    };
    let mut variables = Vec::new();
    for name in keyed.values("PATH_VARS") {
        let value = machine.list(name.text);
        let paths: Vec<Item> = machine
            .flat(&value)
            .into_iter()
            .map(|path| relative(path, "${PACKAGE_PREFIX_DIR}/"))
            .collect();
        variables.push((store.text(&format!("PACKAGE_{}", machine.str(name))), paths.into()));
    }
    let depth = machine
        .scalar(destination.iter().map(|&path| relative(path, "")).collect::<Vec<_>>().into());
    let without = MACROS.map(|name| if keyed.lacks(name) { "" } else { name }).join(" ");
    let call = format!("\n{PACKAGE_INIT_COMMAND}(\"{}\" {without})\n", machine.str(depth));
    variables.push((store.text("PACKAGE_INIT"), Item::new(store.text(&call), Origin::NONE).into()));
    let template =
        Template { install_destination: Some(destination), ..inline_template(machine, true) };
    machine
        .with_variables(variables, |machine| configure(machine, args[0], args[1], Some(template)));
}
