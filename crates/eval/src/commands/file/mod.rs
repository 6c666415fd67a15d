//! `file`. What it writes goes into the model, never to disk.

mod generate;
mod made;

use cmakelint_model::{
    Cond, Content, Download, FileKind, Item, Rendering, Segment, Subject, Value,
};

use super::{configure, glob, probe};
use crate::machine::Machine;
use crate::plain::strings::Strings;
use crate::plain::{self, path};
use crate::state::lists;

pub fn file(machine: &mut Machine, args: &[Item]) {
    let form = machine.str(args[0]);
    let (source, binary) = (machine.source_dir(), machine.binary_dir());
    let with = |machine: &mut Machine, count: usize, run: &dyn Fn(&mut Machine, &[Item])| {
        machine.each_case(&args[1..], count, |machine, args| {
            if args.len() < count { machine.too_few_arguments() } else { run(machine, args) }
        });
    };
    match form {
        "RELATIVE_PATH" | "TO_CMAKE_PATH" | "TO_NATIVE_PATH" | "REAL_PATH" => {
            machine.lift(plain::path::file, args)
        }
        "READ" | "STRINGS" => with(machine, 2, &|machine, args| read(machine, form, args)),
        "GLOB" | "GLOB_RECURSE" => {
            with(machine, 1, &|machine, args| glob::glob(machine, form == "GLOB_RECURSE", args))
        }
        "WRITE" => with(machine, 1, &|machine, args| write(machine, args, false)),
        "APPEND" => with(machine, 1, &|machine, args| write(machine, args, true)),
        "TOUCH" => machine.each(args[1..].to_vec(), |machine, name| write(machine, &[name], true)),
        "MAKE_DIRECTORY" | "REMOVE" | "REMOVE_RECURSE" => {
            let names = args[1..].iter().copied().filter(|name| !name.text.is_empty());
            machine.each(names, |machine, name| {
                let path = machine.source_path(name.text);
                match form {
                    "MAKE_DIRECTORY" => machine.make_directory(machine.store.str(path)),
                    "REMOVE" => machine.remove_file(path),
                    _ => machine.remove_tree(path),
                }
            });
        }
        "GENERATE" | "CONFIGURE" => generate::generate(machine, form, args),
        "COPY" | "INSTALL" => {
            let keyed = machine.keyed(
                &args[1..],
                &[
                    "DESTINATION",
                    "FILES_MATCHING",
                    "PATTERN",
                    "REGEX",
                    "FILE_PERMISSIONS",
                    "DIRECTORY_PERMISSIONS",
                ],
            );
            machine.each(keyed.one("DESTINATION"), |machine, destination| {
                let directory = machine.absolute(destination.text, binary);
                machine.each(keyed.values(""), |machine, name| copy(machine, name, directory));
            });
        }
        "COPY_FILE" | "RENAME" | "CREATE_LINK" => with(machine, 2, &|machine, args| {
            let from = machine.source_path(args[0].text);
            machine.copy_file(from, args[1], source);
            if form == "RENAME" && from != machine.source_path(args[1].text) {
                machine.remove_file(from);
            }
        }),
        "DOWNLOAD" => with(machine, 1, &|machine, args| {
            machine.build.downloads.push(Download {
                name: args[0].text,
                when: machine.now,
                origin: args[0].origin,
                at_configure_time: true,
            });
            let keyed = machine.keyed(
                &args[1..],
                &[
                    "STATUS",
                    "LOG",
                    "EXPECTED_HASH",
                    "EXPECTED_MD5",
                    "SHOW_PROGRESS",
                    "TIMEOUT",
                    "TLS_VERIFY",
                ],
            );
            machine.each(keyed.one(""), |machine, name| {
                machine.generate(name, binary, Content::Opaque)
            });
            // Projects configure as they come, so a download is taken to succeed.
            for output in keyed.one("STATUS") {
                machine.write(output, machine.plain_value("0;\"No error\""));
            }
            keyed.one("LOG").into_iter().for_each(|output| probe::ask_machine(machine, output));
        }),
        _ if matches!(form, "SIZE" | "TIMESTAMP" | "READ_SYMLINK" | "MD5")
            || form.starts_with("SHA") =>
        {
            with(machine, 2, &|machine, args| match measure(machine, form, args[0]) {
                Some(value) => machine.write(args[1], machine.item(&value).into()),
                None => probe::ask_machine(machine, args[1]),
            });
        }
        _ => {}
    }
}

/// The size or a hash of one of the project's own files.
fn measure(machine: &mut Machine, form: &str, name: Item) -> Option<String> {
    /// Larger files are data, whose hashes decide nothing that is worth the time.
    const MAX_HASHED: usize = 64 << 10;
    let path = machine.source_path(name.text);
    let is_original =
        !machine.made.contains_key(&path) && !matches!(form, "TIMESTAMP" | "READ_SYMLINK");
    let source = is_original.then(|| machine.disk.read(machine.store.str(path)))?.ok()?;
    match form {
        "SIZE" => Some(source.bytes.len().to_string()),
        _ if source.bytes.len() > MAX_HASHED => None,
        _ => {
            machine.steps += source.bytes.len() / crate::limits::BYTES_PER_STEP;
            plain::string::hash(form, &source.bytes)
        }
    }
}

fn copy(machine: &mut Machine, name: Item, directory: cmakelint_model::Text) {
    let store = machine.store;
    let from = machine.source_path(name.text);
    let last = if machine.str(name).ends_with('/') { "" } else { path::file_name(store.str(from)) };
    if machine.disk.kind(store.str(from)) != Some(FileKind::Directory) {
        return machine.copy_file(from, name.with_text(store.text(last)), directory);
    }
    // Of a directory, only the listfiles can matter later.
    for (entry, ..) in
        machine.entries(store.str(from)).into_iter().filter(|entry| entry.0.ends_with(".cmake"))
    {
        let original = store.text(&format!("{}/{entry}", store.str(from)));
        machine.generate(
            name.with_text(store.text(&format!("./{last}/{entry}"))),
            directory,
            Content::Copy(original),
        );
    }
}

fn read(machine: &mut Machine, form: &str, args: &[Item]) {
    let store = machine.store;
    let path = machine.source_path(args[0].text);
    let keyed = machine.keyed(&args[2..], &["OFFSET", "LIMIT", "HEX"]);
    let number = |keyword| {
        keyed.values(keyword).next().and_then(|count| store.str(count.text).parse::<usize>().ok())
    };
    let strings = Strings::new(&args[2..].iter().map(|&arg| machine.str(arg)).collect::<Vec<_>>());
    let pattern = strings.pattern;
    let regex = pattern
        .filter(|pattern| store.is_known(store.text(pattern)))
        .map(|pattern| machine.regex(pattern));
    if let Some(Err(reason)) = regex {
        return machine.refuse(reason);
    }
    let elsewhere = match store.is_known(path) {
        true => store.opaque(Subject::Machine(path)),
        false => store.opaque(machine.derived(&[path], "content", false)),
    };
    let mut value = Value::from(Item::new(elsewhere, machine.here()));
    for content in machine.read_file(path) {
        let text = machine.str(content);
        let result = match form {
            _ if !keyed.lacks("HEX")
                || pattern.is_some() && (regex.is_none() || !store.is_known(content.text)) =>
            {
                store.unknown()
            }
            "READ" => {
                let rest = text.get(number("OFFSET").unwrap_or(0)..).unwrap_or_default();
                store.text(number("LIMIT").and_then(|limit| rest.get(..limit)).unwrap_or(rest))
            }
            _ => {
                const SETS_MATCHES: u16 = 159;
                let wide = machine
                    .disk
                    .read(store.str(path))
                    .ok()
                    .and_then(|source| strings.narrow(&source.bytes));
                let regex = regex.as_ref().and_then(|regex| regex.as_deref().ok());
                let lines = strings.select(wide.as_deref().unwrap_or(text), regex);
                if machine.policies.get(SETS_MATCHES) == Some(true)
                    && let Some(groups) = regex.and_then(|regex| regex.captures(lines.last()?))
                {
                    machine.set_matches(
                        groups.iter().map(|group| machine.plain_value(group)).collect(),
                    );
                }
                store.text(
                    &lines
                        .iter()
                        .map(|line| line.replace(';', "\\;"))
                        .collect::<Vec<_>>()
                        .join(";"),
                )
            }
        };
        // A file's text is kept whole, since it is rarely meant as a list.
        let read = Item::new(result, content.origin);
        let read = if form == "READ" && !result.is_empty() {
            read.into()
        } else {
            lists::value_of(store, &[read])
        };
        value = lists::merge(store, content.when, &read, &value);
    }
    machine.write(args[1], value);
}

fn write(machine: &mut Machine, args: &[Item], append: bool) {
    let store = machine.store;
    let path = machine.source_path(args[0].text);
    let content = lists::join(store, &args[1..], "");
    let written =
        configure::segment_of(machine, Item { origin: machine.step(content.origin), ..content });
    machine.steps += store.str(content.text).len() / crate::limits::BYTES_PER_STEP;
    let mut missing = Cond::TRUE;
    let earlier = machine.made.get(&path).filter(|_| append);
    for index in earlier.map(|made| made.files.clone()).unwrap_or_default() {
        let file = &mut machine.build.generated[index];
        let when = store.logic.given(machine.now, file.when);
        missing = store.and(missing, !file.when);
        if let Content::Text(Rendering { segments, .. }) = &mut file.content {
            add_segment(store, segments, written, when);
        }
    }
    machine.under(machine.given(missing), |machine| {
        let original = append
            .then(|| machine.read_file(path).pop())
            .flatten()
            .map(|old| configure::segment_of(machine, old));
        let segments = original.into_iter().chain([written]).collect();
        machine.generate(
            args[0].with_text(path),
            path,
            Content::Text(Rendering { segments, template: None }),
        );
    });
}

/// Text that is appended under one condition in several steps stays one piece, as a block needs.
fn add_segment(
    store: &cmakelint_model::Store,
    segments: &mut Vec<Segment>,
    mut added: Segment,
    when: Cond,
) {
    if !when.is_constant() {
        let mut item = Item { text: added.text, when, origin: added.origin };
        if let Some(cmakelint_model::Hole::Pieces(last)) =
            segments.last().and_then(|last| store.sole_hole(last.text))
            && let [last] = last.items()
            && last.when == when
        {
            item.text = store.text(&[store.str(last.text), store.str(item.text)].concat());
            item.origin = store.join_origins(item.origin, last.origin);
            segments.pop();
        }
        added.text = store.piece(item.into());
    }
    segments.extend((!when.is_false()).then_some(added));
}
