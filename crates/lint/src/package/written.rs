//! Finds the argument that a fix should edit.

use std::borrow::Cow;

use cmakelint_edit::Edit;
use cmakelint_edit::command::CommandEditor;
use cmakelint_model::{CallKind, Entry, Origin, Site, Step};
use cmakelint_syntax::{Quoting, Span};
use memchr::memmem;

use crate::{Context, Report};

/// An argument in a file that is the project's to edit.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub command: CommandEditor<'a>,
    pub index: usize,
    pub site: Site,
}

/// The command at a site, unless it is vendored.
pub fn command_at<'a>(cx: &Context<'a>, site: Site) -> Option<CommandEditor<'a>> {
    CommandEditor::at(cx.store, site).filter(|_| !cx.is_vendored(site))
}

/// Where a text was last used.
pub fn last_site(cx: &Context, origin: Origin) -> Option<Site> {
    cx.store.last_step(origin).map(|step| step.site)
}

/// The command that last used a text.
pub fn last_command<'a>(cx: &Context<'a>, origin: Origin) -> Option<CommandEditor<'a>> {
    command_at(cx, last_site(cx, origin)?)
}

/// Whether the project first runs the command at one site before that at another.
pub fn runs_before(cx: &Context, first: Site, second: Site) -> bool {
    let holds =
        |command: Site, site: Site| command.file == site.file && command.span.contains(site.span);
    let mut commands = cx.project.reached.iter().map(|reached| reached.site);
    commands.find(|&it| holds(it, first) || holds(it, second)).is_some_and(|it| holds(it, first))
}

/// Points a report at a name: where it is written out, or else where it is put together.
pub fn at_name(cx: &Context, report: Report, origin: Origin, name: &str) -> Report {
    let steps = cx.store.trail(origin, name);
    let is_written = steps.iter().any(|step| cx.store.site_text(step.site).contains(name));
    let arguments = steps.iter().filter_map(|step| Written::at(cx, step.site));
    let joined = arguments.filter(|it| it.variable().is_none()).find(|it| it.text().contains("${"));
    let site = joined.filter(|_| !is_written).map(|it| it.site);
    site.into_iter().fold(report.at(origin, name), Report::at_site)
}

impl<'a> Written<'a> {
    pub fn at(cx: &Context<'a>, site: Site) -> Option<Self> {
        let command = command_at(cx, site)?;
        Some(Self { command, index: command.argument_at(site.span)?, site })
    }

    /// The argument that last used a text.
    pub fn last(cx: &Context<'a>, origin: Origin) -> Option<Self> {
        Self::at(cx, last_site(cx, origin)?)
    }

    /// The last argument on a text's way that spells out `needle`.
    pub fn spelling(cx: &Context<'a>, origin: Origin, needle: &str) -> Option<Self> {
        let trail = cx.store.trail(origin, needle).into_iter().rev();
        trail.filter_map(|step| Self::at(cx, step.site)).find(|it| it.text().contains(needle))
    }

    /// The last argument that carries `entry` and none of the `others`, outside of wrappers if
    /// there is one. Wrapping it in a generator expression changes nothing else.
    pub fn carrying(cx: &Context<'a>, entry: Entry, others: &[Entry]) -> Option<Self> {
        let trail = |entry: &Entry| cx.store.trail(entry.origin, cx.store.str(entry.text));
        let shared: Vec<Site> = others.iter().flat_map(trail).map(|step| step.site).collect();
        let mut steps = trail(&entry);
        // A plain word that is not how the entry ends is only a part of it, such as a name.
        let is_whole = |it: Self| {
            it.text().contains('$')
                || cx.store.str(entry.text).ends_with(it.text().trim_end_matches(['/', '.']))
        };
        steps.retain(|step| {
            !shared.contains(&step.site) && Self::at(cx, step.site).is_some_and(is_whole)
        });
        let in_wrapper = |step: &&Step| {
            cx.store.stack(step.call).first().is_some_and(|call| call.kind == CallKind::Command)
        };
        // A wrapper that tries the text out first needs it bare.
        let tries = |it: CommandEditor| it.name().starts_with("check_") || it.is("try_compile");
        let is_tried = |step: &Step| {
            let blocks =
                CommandEditor::at(cx.store, step.site).into_iter().flat_map(|it| it.enclosing());
            in_wrapper(&step) && blocks.flat_map(CommandEditor::inside).any(tries)
        };
        let outside =
            steps.iter().rfind(|step| !in_wrapper(step)).filter(|_| !steps.iter().any(is_tried));
        Self::at(cx, outside.or(steps.last())?.site)
    }

    /// Without its quotes.
    pub fn text(self) -> Cow<'a, str> {
        self.command.word(self.index)
    }

    /// The variable, if the argument is one reference and no more.
    pub fn variable(self) -> Option<String> {
        let text = self.text();
        let name = text.strip_prefix("${")?.strip_suffix('}')?;
        (!name.contains(['{', '}'])).then(|| name.into())
    }

    fn content(self) -> Span {
        self.command.arguments()[self.index].content
    }

    /// Replaces what is between its quotes.
    pub fn replace(self, text: &str) -> Edit {
        self.command.file.replace(self.content(), text)
    }

    /// Replaces the last `old` in it that is not part of a longer name.
    pub fn replace_part(self, old: &str, new: &str) -> Option<Edit> {
        let (content, file) = (self.content(), self.command.file);
        let bytes = &file.source[content.range()];
        let in_name = |byte: Option<&u8>| {
            byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        };
        let stands_alone = |&at: &usize| {
            let joins = |outer, inner| in_name(outer) && in_name(inner);
            !joins(bytes[..at].last(), old.as_bytes().first())
                && !joins(bytes.get(at + old.len()), old.as_bytes().last())
        };
        let start = content.start as usize + memmem::rfind_iter(bytes, old).find(stands_alone)?;
        Some(file.replace(Span::new(start, start + old.len()), new))
    }

    /// Takes an element out of the list that it holds.
    pub fn remove_element(self, element: &str) -> Option<Edit> {
        let forms = [format!(";{element}"), format!("{element};"), element.into()];
        forms.iter().find_map(|form| self.replace_part(form, ""))
    }

    pub fn remove(self) -> Edit {
        self.command.remove_arguments(self.index..self.index + 1)
    }

    /// Puts it into a generator expression that `opener` starts.
    pub fn wrap(self, opener: &str) -> Option<Edit> {
        let bytes = &self.command.file.source[self.content().range()];
        let quote: &[u8] = match self.command.arguments()[self.index].quoting {
            Quoting::Bracket => return None,
            // A variable may hold a list, which must stay within the expression.
            Quoting::Unquoted if self.variable().is_none() => b"",
            _ => b"\"",
        };
        let wrapped = [quote, opener.as_bytes(), bytes, b">", quote].concat();
        Some(self.command.replace_argument(self.index, wrapped))
    }
}
