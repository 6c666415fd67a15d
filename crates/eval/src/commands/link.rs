//! `target_link_libraries`.

use cmakelint_model::{Cond, Hole, Item, Kind, Origin, ProblemKind, Subject};

use crate::language::States;
use crate::machine::Machine;

/// Where a target has been linked without keywords and with them, and by which commands.
#[derive(Clone, Copy)]
pub struct Linking([(Cond, Origin); 2]);

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Plain,
    Public,
    Private,
    Interface,
    /// `LINK_INTERFACE_LIBRARIES`, which belongs to neither signature.
    OldInterface,
}

/// A link item, and whether it is a list in one argument, which CMake passes on untouched.
struct Link {
    mode: Mode,
    item: Item,
    listed: bool,
}

pub fn target_link_libraries(machine: &mut Machine, args: &[Item]) {
    let links = links(machine, &args[1..]);
    let args = &[&args[..1], &machine.flat(&args[1..])].concat();
    let keyword = |arg: &&Item| {
        matches!(
            machine.str(**arg),
            "PUBLIC" | "PRIVATE" | "INTERFACE" | "LINK_PUBLIC" | "LINK_PRIVATE"
        )
    };
    let has_keyword = machine.store.logic.any(args[1..].iter().filter(keyword).map(|arg| arg.when));
    let misplaced = links
        .iter()
        .find(|link| link.mode == Mode::Plain && machine.store.is_known(link.item.text));
    if let Some(link) = misplaced.filter(|_| !has_keyword.is_false()) {
        let reason =
            "`PUBLIC`, `PRIVATE` or `INTERFACE` must come directly after the target's name".into();
        machine.problem(
            machine.store.and(link.item.when, has_keyword),
            link.item.origin,
            ProblemKind::Refused(reason),
        );
    }
    let old_keywords =
        args.iter().any(|&arg| matches!(machine.str(arg), "LINK_PUBLIC" | "LINK_PRIVATE"));
    let own = links.iter().filter(|link| match link.mode {
        Mode::Public | Mode::Private => !old_keywords,
        Mode::Plain => machine.store.is_known(link.item.text),
        Mode::Interface | Mode::OldInterface => false,
    });
    machine.each_changed_target(
        args[0],
        machine.store.logic.any(own.map(|link| link.item.when)),
        |machine, index| {
            if !old_keywords {
                check_signature(machine, index, &links);
            }
            link(machine, index, &links);
        },
    );
}

fn links(machine: &Machine, args: &[Item]) -> Vec<Link> {
    let store = machine.store;
    let (mut links, mut modes, mut configurations) =
        (Vec::new(), States::new(Mode::Plain), States::new(""));
    let is_list = |arg: &Item| match store.sole_hole(arg.text) {
        Some(Hole::Pieces(value)) if value.single().is_none() => {
            machine.narrowed(value.items()).iter().filter(|item| item.when.is_true()).count() > 1
        }
        _ => {
            !arg.text.is_simple()
                && machine.str(*arg).contains(';')
                && !machine.str(*arg).contains("$<")
        }
    };
    let listed: Vec<Item> =
        args.iter().filter(|arg| is_list(arg)).flat_map(|&arg| machine.flat(&[arg])).collect();
    for arg in store.grouped(&machine.flat(args)) {
        let mode = match machine.str(arg) {
            "PUBLIC" | "LINK_PUBLIC" => Mode::Public,
            "PRIVATE" | "LINK_PRIVATE" => Mode::Private,
            "INTERFACE" => Mode::Interface,
            "LINK_INTERFACE_LIBRARIES" => Mode::OldInterface,
            word @ ("debug" | "optimized" | "general") => {
                configurations.advance(store, arg.when, |_| word);
                continue;
            }
            library => {
                for (configuration, item) in configurations.meet(store, arg) {
                    let text = match configuration {
                        "debug" => store.text(&format!("$<$<CONFIG:DEBUG>:{library}>")),
                        "optimized" => store.text(&format!("$<$<NOT:$<CONFIG:DEBUG>>:{library}>")),
                        _ => item.text,
                    };
                    let listed = listed.iter().any(|other| other.text == arg.text);
                    links.extend(
                        modes.meet(store, item.with_text(text)).map(|(mode, item)| Link {
                            mode,
                            item,
                            listed,
                        }),
                    );
                }
                configurations.advance(store, arg.when, |_| "");
                continue;
            }
        };
        modes.advance(store, arg.when, |_| mode);
    }
    links
}

fn check_signature(machine: &mut Machine, index: usize, links: &[Link]) {
    let (store, origin) = (machine.store, machine.here());
    let mut known =
        machine.linking.get(&index).map_or([(Cond::FALSE, Origin::NONE); 2], |linking| linking.0);
    let before = known;
    for (side, plain) in [true, false].into_iter().enumerate() {
        let of_side = links
            .iter()
            .filter(|link| link.mode != Mode::OldInterface && (link.mode == Mode::Plain) == plain);
        // An opaque item may be a keyword, or nothing, unless it is a file that a search found.
        let is_library = |link: &&Link| {
            let text = link.item.text;
            !text.has_pieces()
                && store.opaques(text).all(|it| matches!(it.subject, Subject::Found(_)))
        };
        let used = store.logic.any(of_side.filter(is_library).map(|link| link.item.when));
        if !used.is_false() {
            let (elsewhere, other) = before[1 - side];
            machine.problem(
                store.and(used, elsewhere),
                origin,
                ProblemKind::MixedSignatures { target: machine.build.targets[index].name, other },
            );
            if !store.logic.implies(machine.now, known[side].0) {
                known[side] = (store.or(known[side].0, machine.and_now(used)), origin);
            }
        }
    }
    machine.linking.insert(index, Linking(known));
}

fn link(machine: &mut Machine, index: usize, links: &[Link]) {
    let store = machine.store;
    let kinds = machine.build.targets[index]
        .kinds
        .iter()
        .filter(|kind| matches!(kind.0, Kind::Static | Kind::Object));
    let unlinked = machine.given(store.logic.any(kinds.map(|kind| kind.1)));
    let (mut own, mut interface) = (Vec::new(), Vec::new());
    for &Link { mode, item, listed } in links {
        let item = item.with_when(machine.given(item.when));
        if !matches!(mode, Mode::Interface | Mode::OldInterface) {
            own.push(item);
        }
        if mode != Mode::Private {
            interface.push(item);
        } else if !unlinked.is_false() {
            let library = machine.str(item);
            let is_name = library
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_.:+-".contains(&byte));
            let wrapped = !listed && (is_name || library.contains("$<"));
            let text =
                if wrapped { store.text(&format!("$<LINK_ONLY:{library}>")) } else { item.text };
            interface.push(Item { text, when: store.and(item.when, unlinked), ..item });
        }
    }
    machine.append_property(index, "LINK_LIBRARIES", &own);
    machine.append_property(index, "INTERFACE_LINK_LIBRARIES", &interface);
}
