//! Follows a line that is being typed, to learn what each word is and where the line has got to.

use std::borrow::Cow;
use std::ops::Range;

use super::marks::Marks;
use super::{Highlight, Part};
use crate::diagnostic::{Source, Span};
use crate::line::{Clause, Expanded, Meaning, Operand, Reach, Request, Scope, Signature};
use crate::syntax::command::{Statement, Token, covered, parse_line};

/// A longer line was pasted, not typed, and gets no help.
const LONGEST_LINE: usize = 1_000;
pub(super) const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// The end of a line that is being typed.
pub(super) struct Cursor<'line> {
    /// As the line's earlier commands leave it.
    pub scope: Scope<'line>,
    pub place: Place<'line>,
    /// The clauses of the last command. An alias's own are not among them, as arguments go before those.
    pub clauses: Vec<Clause<'line>>,
    pub typed: &'line str,
    /// Where the unfinished word starts. It may be empty.
    pub start: usize,
}

/// What the next word of a statement would be.
pub(super) enum Place<'line> {
    Verb {
        has_actor: bool,
    },
    /// Something that a question about odds takes before its command.
    BeforeQuery(&'static Signature),
    Within(Box<Request<'line>>),
    Nowhere,
}

pub fn highlight(scope: &Scope<'_>, line: &str) -> Vec<Highlight> {
    let Some((statements, alias)) = parse_unfinished(line) else { return Vec::new() };
    let expanded = scope.expand(&statements).unwrap_or_else(|_| Expanded::as_typed(&statements));
    let mut marks = Marks { expanded: &expanded, may_be_valid_later: alias.is_some(), highlights: Vec::new() };
    follow(&mut scope.clone(), &expanded.statements, &mut marks);
    let mut highlights = marks.highlights;
    highlights
        .extend(alias.into_iter().chain(expanded.names.clone()).map(|range| Highlight { range, part: Part::Verb }));
    highlights.retain(|highlight| highlight.part != Part::Mistake || highlight.range.end < line.len());
    highlights.iter_mut().for_each(|highlight| highlight.range.end = highlight.range.end.min(line.len()));
    highlights.sort_by_key(|highlight| highlight.range.start);
    highlights.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    highlights
}

impl Cursor<'_> {
    /// Hands `visit` the end of `typed`, unless that is in a comment.
    pub fn at_end<T>(scope: &Scope<'_>, typed: &str, visit: impl FnOnce(&Cursor<'_>) -> T) -> Option<T> {
        // With one more letter there is always a last word, even after a space or a semicolon.
        let (mut statements, _) = parse_unfinished(&format!("{typed}x"))?;
        let word = statements.last_mut()?.tokens.pop().filter(|word| word.span.end > typed.len())?;
        let starts_statement = statements.pop_if(|last| last.tokens.is_empty()).is_some();
        let expanded = scope.expand(&statements).ok()?;
        let mut scope = scope.clone();
        let mut marks = Marks { expanded: &expanded, may_be_valid_later: false, highlights: Vec::new() };
        let mut place = follow(&mut scope, &expanded.statements, &mut marks);
        if starts_statement {
            let is_over = matches!(&place, Place::Within(request) if !move_past(&mut scope, request));
            place = if is_over { Place::Nowhere } else { Place::Verb { has_actor: false } };
        }
        let mut clauses = if let Place::Within(request) = &place { clauses_of(request) } else { Vec::new() };
        clauses.retain(|clause| expanded.typed_range(&clause.keyword.span).is_some());
        Some(visit(&Cursor { scope, place, clauses, typed, start: word.span.start }))
    }

    pub fn word(&self) -> &str {
        &self.typed[self.start..]
    }

    /// For a word such as `arcana=a,b`, the name before `=` and where the last value starts.
    pub fn assignment(&self) -> Option<(&str, usize)> {
        let (name, values) = self.word().split_once('=').filter(|(name, _)| !name.contains(QUOTES))?;
        let last = match values.matches(QUOTES).count() % 2 {
            0 => values.rsplit([',', '|']).next()?.trim_start(),
            _ => &values[values.rfind(QUOTES)?..],
        };
        Some((name.trim_end_matches(['+', '-', ' ']), self.typed.len() - last.len()))
    }

    /// The keywords that could still follow. A query's own clauses come after the command's.
    pub fn open_keywords(&self, request: &Request<'_>) -> Vec<&'static str> {
        let clauses = clauses_of(request);
        let has = |keyword: &str| clauses.iter().any(|clause| clause.keyword.is(keyword));
        let is_past_command = clauses.iter().any(|clause| !clause.keyword.is("as") && !clause.keyword.is("rolled"));
        let (is_play, query) = (request.reach() == Reach::Play, self.scope.query);
        let may_repeat = query.is_some() && !has("times") && !has("until");
        let keywords = [
            ("as", is_play && !is_past_command && request.actor_words.is_none()),
            ("rolled", is_play && query.is_none()),
            ("times", may_repeat),
            ("until", may_repeat),
            ("for", query.is_some()),
            ("without", query.is_some_and(|verb| verb.takes(Operand::Layer))),
            ("-o", query.or(request.built_in()).is_some_and(|verb| verb.takes(Operand::Output))),
        ];
        keywords
            .into_iter()
            .filter(|(keyword, applies)| *applies && !has(keyword) && !has("-o"))
            .map(|(keyword, _)| keyword)
            .collect()
    }
}

/// The request's clauses, with the `-o FILE` that a verb reads from among its own arguments.
pub(super) fn clauses_of<'line>(request: &Request<'line>) -> Vec<Clause<'line>> {
    let writes = request.built_in().is_some_and(|verb| verb.takes(Operand::Output));
    let start = request.tokens.iter().rposition(|token| writes && token.is("-o"));
    let output = start.map(|start| Clause { keyword: &request.tokens[start], words: &request.tokens[start + 1..] });
    request.clauses.iter().copied().chain(output).collect()
}

/// Reads each statement as running would, and gives the place after the last.
fn follow<'line>(scope: &mut Scope<'_>, statements: &'line [Statement], marks: &mut Marks<'_>) -> Place<'line> {
    let mut place = Place::Nowhere;
    for statement in statements {
        if let Place::Within(request) = &place {
            if !move_past(scope, request) {
                break;
            }
            marks.may_be_valid_later |= request.built_in().is_some_and(|verb| !KEEP_NAMES.contains(&verb.name));
        }
        place = place_after(scope, &statement.tokens, statement, marks);
        marks.comment(statement);
    }
    place
}

/// The verbs after which a name that is not known yet is still a mistake.
const KEEP_NAMES: [&str; 6] = ["use", "as", "roll", "table", "edit", "sheet"];

fn place_after<'line>(
    scope: &mut Scope<'_>,
    tokens: &'line [Token],
    statement: &'line Statement,
    marks: &mut Marks<'_>,
) -> Place<'line> {
    if tokens.is_empty() {
        return Place::Verb { has_actor: false };
    }
    let request = scope.read(tokens, statement, &[]);
    let is_known = !matches!(request.meaning, Meaning::Unknown) || !scope.games_with(&request.verb.name).is_empty();
    marks.request(scope, &request, is_known);
    match request.meaning {
        Meaning::BuiltIn(verb) if verb.takes(Operand::Query) => {
            scope.query = Some(verb);
            request.queried().map_or(Place::BeforeQuery(verb), |command| place_after(scope, command, statement, marks))
        }
        Meaning::Missing => Place::Verb { has_actor: true },
        _ if request.reach() == Reach::Secret => Place::Verb { has_actor: request.actor_words.is_some() },
        _ if is_known => Place::Within(Box::new(request)),
        _ => Place::Nowhere,
    }
}

/// Takes in what a command does to the ones after it, and says whether there can be any.
fn move_past(scope: &mut Scope<'_>, request: &Request<'_>) -> bool {
    let (argument, world) = (covered(request.tokens), &scope.state.world);
    let argument = argument.as_ref().map_or("", Span::text);
    if request.is("use") {
        (scope.game, scope.character) = (scope.loaded.game_named(argument).map(Cow::Owned), None);
    } else if request.is("as") {
        let sheet = world.character(argument).ok().map(|index| &world[index]);
        scope.character = sheet.map(|sheet| Cow::Borrowed(&sheet.name));
        scope.game = sheet.map(|sheet| Cow::Borrowed(&sheet.game)).or(scope.game.take());
    } else if request.is("new") {
        scope.game = request.game.clone().map(Cow::Owned).or(scope.game.take());
    }
    request.reach() != Reach::Line
}

/// Closes an open quote. Of `alias NAME = LINE` it gives the statements of LINE, and where the verb is.
fn parse_unfinished(line: &str) -> Option<(Vec<Statement>, Option<Range<usize>>)> {
    if line.len() > LONGEST_LINE {
        return None;
    }
    // Every byte keeps its place, which it would not in `Span::typed`.
    let blanked = |character: char| {
        if character.is_whitespace() { " ".repeat(character.len_utf8()) } else { character.to_string() }
    };
    let mut text: String = line.chars().map(blanked).collect();
    let start = text.len() - text.trim_start().len();
    let verb = text[start..].split_once(' ').filter(|(verb, _)| verb.eq_ignore_ascii_case("alias"));
    let alias = verb.and_then(|(verb, _)| Some((start..start + verb.len(), text.find('=')? + 1)));
    if let Some((_, end)) = alias {
        text.replace_range(..end, &" ".repeat(end));
    }
    if !(text.matches(QUOTES).count() - text.matches("\\\"").count()).is_multiple_of(2) {
        text.push('"');
    }
    let statements = parse_line(&Span::whole(Source::of_line(text, None))).ok()?;
    Some((statements, alias.map(|(verb, _)| verb)))
}
