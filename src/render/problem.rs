//! Problems, with the line that each is about.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::Layout;
use crate::diagnostic::{Cause, Problem, Span, printable};

impl Problem {
    /// The problem and those found with it, as lines of text that quote and point at their places.
    pub fn to_text(&self, layout: Layout) -> String {
        self.render(layout, Level::ERROR)
    }

    /// The same for a notice, which failed no line.
    pub fn to_warning(&self, layout: Layout) -> String {
        self.render(layout, Level::WARNING)
    }

    fn render(&self, layout: Layout, level: Level<'static>) -> String {
        let renderer =
            (if layout.colour { Renderer::styled() } else { Renderer::plain() }).term_width(layout.width.max(40));
        let render = |problem: &Problem| {
            let level = if matches!(problem.cause(), Cause::Refused(_)) {
                level.clone().with_name("refused")
            } else {
                level.clone()
            };
            let mut group = Group::with_title(level.primary_title(wrapped(&problem.cause().to_string(), layout)));
            group = group.elements(problem.place().map(|place| snippet(place, AnnotationKind::Primary, None)));
            group = group
                .elements(problem.related().map(|(place, label)| snippet(place, AnnotationKind::Context, Some(label))));
            group = group.elements(problem.help().map(|help| Level::HELP.message(wrapped(help, layout))));
            renderer.render(&[group]) + "\n"
        };
        self.all().into_iter().map(render).collect::<Vec<_>>().join("\n")
    }
}

fn wrapped(text: &str, layout: Layout) -> String {
    let options = textwrap::Options::new(layout.width.saturating_sub(12).max(20))
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(
        &printable(&text[..text.floor_char_boundary(2_000)]),
        options.word_separator(textwrap::WordSeparator::AsciiSpace),
    )
}

/// Only the first line of the place is quoted, which also keeps a huge file cheap.
fn snippet<'text>(
    place: &'text Span,
    kind: AnnotationKind,
    label: Option<&'text str>,
) -> Snippet<'text, annotate_snippets::Annotation<'text>> {
    let text = &place.source.text;
    let start = text[..place.start].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[place.start..].find('\n').map_or(text.len(), |newline| place.start + newline);
    let end = text.floor_char_boundary(end.min(place.start + 200));
    let path = place.source.file.as_deref().map(printable);
    Snippet::source(&text[start..end])
        .line_start(place.position().0)
        .path(path)
        .annotation(kind.span(place.start - start..place.end.min(end) - start).label(label))
}
