//! Where a text was written, and the arguments and calls that carried it.

use std::borrow::Cow;

use cmakelint_syntax::{Argument, Command, Span};
use rustc_hash::FxHashMap;

use crate::{FileId, Store, Text};

/// An argument or a command in a real file. Generated code has the sites of what it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub file: FileId,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SiteId(u32);

impl SiteId {
    /// For code that is in no file, such as a standard module's.
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallId(u32);

impl CallId {
    pub const TOP: Self = Self(0);
}

/// The last step of a text's way: a link, and in the low bits how many sites later it is. So the
/// literal arguments of one call share a few links.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin(u32);

const OFFSET_BITS: u32 = 5;

impl Origin {
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallKind {
    /// Of a function or a macro.
    Command,
    /// `include`, `add_subdirectory` or `find_package`.
    File,
}

/// An entry of the call stack.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    /// The whole calling command.
    pub site: Site,
    /// Its name in lower case.
    pub name: Text,
    pub kind: CallKind,
}

/// One argument, or command, that a text passed through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub site: Site,
    /// What was running. See [`Store::stack`].
    pub call: CallId,
}

#[derive(Clone, Copy, Default)]
struct Link {
    site: SiteId,
    call: CallId,
    from: [Origin; 2],
}

pub(crate) struct Origins {
    sites: Vec<Option<Site>>,
    calls: Vec<(SiteId, Text, CallKind, CallId)>,
    /// In chunks, since growing one list would touch twice the memory.
    links: Vec<Vec<Link>>,
    /// The latest link of a literal.
    literal: (Link, Origin),
}

const CHUNK: usize = 1 << 10;

impl Origins {
    pub fn size(&self) -> usize {
        self.links.len() * CHUNK * size_of::<Link>() + 2 * size_of_val(&self.calls[..])
    }

    fn link(&self, origin: Origin) -> Link {
        let index = (origin.0 >> OFFSET_BITS) as usize;
        let link = self.links[index / CHUNK][index % CHUNK];
        Link { site: SiteId(link.site.0 + origin.0 % (1 << OFFSET_BITS)), ..link }
    }

    fn add(&mut self, link: Link) -> Origin {
        if self.links.last().is_none_or(|last| last.len() == CHUNK) {
            self.links.push(Vec::with_capacity(CHUNK));
        }
        let chunk = self.links.len() - 1;
        let index = chunk * CHUNK + self.links[chunk].len();
        let Ok(origin) = u32::try_from(index << OFFSET_BITS) else { return link.from[0] };
        self.links[chunk].push(link);
        Origin(origin)
    }

    #[inline]
    fn add_literal(&mut self, site: SiteId, call: CallId) -> Origin {
        let (latest, origin) = self.literal;
        let offset = site.0.wrapping_sub(latest.site.0);
        if call == latest.call && offset < 1 << OFFSET_BITS {
            return Origin(origin.0 + offset);
        }
        let link = Link { site, call, from: [Origin::NONE; 2] };
        self.literal = (link, self.add(link));
        self.literal.1
    }
}

impl Default for Origins {
    fn default() -> Self {
        let top = (SiteId::NONE, Text::EMPTY, CallKind::File, CallId::TOP);
        let literal = (Link::default(), Origin(1 << OFFSET_BITS));
        Self { sites: vec![None], calls: vec![top], links: vec![vec![Link::default(); 2]], literal }
    }
}

/// How many links the search for one text's way may visit.
const MAX_VISITED: usize = 4096;

impl Store {
    pub fn add_site(&self, site: Site) -> SiteId {
        let sites = &mut self.origins.borrow_mut().sites;
        sites.push(Some(site));
        SiteId(sites.len() as u32 - 1)
    }

    pub fn site(&self, id: SiteId) -> Option<Site> {
        self.origins.borrow().sites[id.0 as usize]
    }

    pub fn add_call(&self, site: SiteId, name: Text, kind: CallKind, parent: CallId) -> CallId {
        let calls = &mut self.origins.borrow_mut().calls;
        calls.push((site, name, kind, parent));
        CallId(calls.len() as u32 - 1)
    }

    /// The origin of what an argument yields, from the texts that it took in.
    #[inline]
    pub fn add_step(&self, site: SiteId, call: CallId, from: [Origin; 2]) -> Origin {
        let origins = &mut self.origins.borrow_mut();
        match from {
            [Origin::NONE, Origin::NONE] => origins.add_literal(site, call),
            _ => origins.add(Link { site, call, from }),
        }
    }

    /// The origin of a text that is made of two. The first is the more telling.
    pub fn join_origins(&self, first: Origin, second: Origin) -> Origin {
        match (first, second) {
            (Origin::NONE, only) | (only, Origin::NONE) => only,
            _ if first == second => first,
            _ => self.add_step(SiteId::NONE, CallId::TOP, [first, second]),
        }
    }

    /// The origin of a text that came from `inner` and then went the way of `outer`'s last step.
    pub fn continue_origin(&self, inner: Origin, outer: Origin) -> Origin {
        let Link { site, call, .. } = self.origins.borrow().link(outer);
        match site {
            SiteId::NONE => self.join_origins(inner, outer),
            _ if inner == outer || inner == Origin::NONE => outer,
            _ => self.add_step(site, call, [inner, outer]),
        }
    }

    /// The calls that were running, innermost first.
    pub fn stack(&self, mut call: CallId) -> Vec<Call> {
        let origins = self.origins.borrow();
        let mut stack = Vec::new();
        while call != CallId::TOP {
            let (site, name, kind, parent) = origins.calls[call.0 as usize];
            stack.extend(origins.sites[site.0 as usize].map(|site| Call { site, name, kind }));
            call = parent;
        }
        stack
    }

    /// The calls of functions and macros that led there from the running file, innermost first.
    pub fn wrappers(&self, call: CallId) -> impl Iterator<Item = Call> + use<> {
        self.stack(call).into_iter().take_while(|call| call.kind == CallKind::Command)
    }

    /// Whether the text is an argument as it was written.
    pub fn is_literal(&self, origin: Origin) -> bool {
        self.origins.borrow().link(origin).from == [Origin::NONE; 2]
    }

    /// The place where the text was last used.
    pub fn last_step(&self, mut origin: Origin) -> Option<Step> {
        while origin != Origin::NONE {
            let link = self.origins.borrow().link(origin);
            if let Some(step) = self.step(link) {
                return Some(step);
            }
            origin = link.from[0];
        }
        None
    }

    fn step(&self, link: Link) -> Option<Step> {
        self.site(link.site).map(|site| Step { site, call: link.call })
    }

    /// The steps from where `needle` is written to where the text was last used. A text may be
    /// made of many, and `needle` picks among them. If it is written nowhere, as when it is
    /// computed or empty, the way leads back along the first of each.
    pub fn trail(&self, origin: Origin, needle: &str) -> Vec<Step> {
        let origins = self.origins.borrow();
        let mut successors = FxHashMap::from_iter([(origin, Origin::NONE)]);
        let (mut pending, mut written, mut first_end) = (vec![origin], None, None);
        while let Some(next) = pending.pop().filter(|_| successors.len() < MAX_VISITED) {
            let link = origins.link(next);
            let writes = |site| !needle.is_empty() && self.site_text(site).contains(needle);
            if self.site(link.site).is_some_and(writes) {
                // An earlier step on this way may have it too; other ways no longer matter.
                written = Some(next);
                pending.clear();
            }
            if link.from == [Origin::NONE; 2] {
                first_end.get_or_insert(next);
            }
            for from in link.from.into_iter().rev() {
                if from != Origin::NONE && !successors.contains_key(&from) {
                    successors.insert(from, next);
                    pending.push(from);
                }
            }
        }
        let start = written.or(first_end).unwrap_or(origin);
        let next =
            |step: &Origin| successors.get(step).copied().filter(|&next| next != Origin::NONE);
        let way = std::iter::successors(Some(start), next);
        let mut steps: Vec<_> = way.filter_map(|step| self.step(origins.link(step))).collect();
        steps.dedup();
        steps
    }

    /// The source text at a site.
    pub fn site_text(&self, site: Site) -> Cow<'_, str> {
        site.span.text(&self.file(site.file).source.bytes)
    }

    /// The command that a site lies in, and its arguments.
    pub fn command_at(&self, site: Site) -> Option<(&Command, &[Argument])> {
        let tree = self.file(site.file).tree();
        let command = &tree.commands[tree.command_at(site.span.start)?];
        Some((command, tree.arguments(command)))
    }
}
