//! Reads a file a declaration at a time, and goes on after a mistake.

use super::{Declaration, Grammar, Rule, RulesFile, declarations, table};
use crate::diagnostic::{Limit, MOST_PROBLEMS, Problem, Result, RulesMistake, Span};
use crate::syntax::parsing::{self, presume};

pub(super) struct Cursor<'problems> {
    /// What has not been read yet.
    pub rest: Span,
    parts: usize,
    pub problems: &'problems mut Vec<Problem>,
}

/// Everything in `file` that could be read. What could not is added to `problems`.
pub fn parse_file(file: &Span, problems: &mut Vec<Problem>) -> RulesFile {
    parse_as(Rule::declaration, file, problems)
}

/// The same, more quickly, for a file that is known to have no mistakes and to be laid out as usual.
pub fn parse_tidy_file(file: &Span, problems: &mut Vec<Problem>) -> RulesFile {
    parse_as(Rule::tidy_declaration, file, problems)
}

fn parse_as(rule: Rule, file: &Span, problems: &mut Vec<Problem>) -> RulesFile {
    let mut cursor = Cursor { rest: file.clone(), parts: 0, problems };
    let mut parsed = RulesFile::default();
    while cursor.skip_comments() && cursor.has_room_for_problems() {
        let start = cursor.rest.start;
        match cursor.declaration(rule) {
            Ok(declaration) => parsed.declarations.push(declaration),
            Err(problem) => {
                cursor.problems.push(problem);
                if cursor.rest.start == start {
                    cursor.skip_declaration();
                }
            }
        }
    }
    parsed
}

impl Cursor<'_> {
    pub fn has_room_for_problems(&self) -> bool {
        self.problems.len() < MOST_PROBLEMS
    }

    /// Counts parts against the file's limit, and gives up on the file once past it.
    pub fn count(&mut self, parts: usize) -> Result<()> {
        self.parts += parts;
        Limit::FileParts.allow(self.parts).map_err(|problem| {
            let problem = problem.at(&self.rest.part(0..0));
            self.rest.start = self.rest.end;
            problem
        })
    }

    /// Whether anything is left.
    fn skip_comments(&mut self) -> bool {
        let skipped = parsing::parse::<Grammar, _>(Rule::between, &self.rest).map_or(0, |pairs| pairs.as_str().len());
        self.rest.start += skipped;
        self.rest.start < self.rest.end
    }

    /// Moves to the next line that starts with a letter in its first column, outside this
    /// declaration's braces if they close.
    fn skip_declaration(&mut self) {
        let opens = self.rest.text().lines().next().is_some_and(|line| line.trim_end().ends_with('{'));
        let starts_another = |line: &Span| {
            let text = line.text();
            text.starts_with(char::is_alphabetic)
                && (!opens || text.trim_end().ends_with('{') || text.starts_with("fn "))
        };
        let next = self.rest.lines().skip(1).find_map(|line| match line.text() {
            text if opens && text.starts_with('}') => Some(line.end),
            _ => starts_another(&line).then_some(line.start),
        });
        self.rest.start = next.unwrap_or(self.rest.end);
    }

    fn declaration(&mut self, rule: Rule) -> Result<Declaration> {
        let window = self.rest.part(0..self.rest.text().floor_char_boundary(Limit::DeclarationSize.most()));
        let first_line = window.part(0..window.text().find('\n').unwrap_or(window.text().len()));
        let cut_short = |end: usize| end == window.end && window.end < self.rest.end;
        let too_long = || Problem::from(Limit::DeclarationSize).at(&first_line);
        let mut pairs = parsing::parse::<Grammar, _>(rule, &window).map_err(|problem| match problem.place() {
            Some(place) if cut_short(place.end) => too_long(),
            Some(place) if place.start == window.end && place.start > first_line.end => {
                Problem::from(RulesMistake::Unclosed).at(&first_line).helped("add the missing `}`")
            }
            _ => explain(problem, &first_line),
        })?;
        let parts = pairs.clone().tokens().len() / 2;
        let pair = presume(&mut pairs);
        let end = window.start + pair.as_span().end();
        if cut_short(end) {
            return Err(too_long());
        }
        self.rest.start = end;
        self.count(parts)?;
        match pair.as_rule() {
            Rule::table => table::read(&window, pair, self).map(Declaration::Table),
            _ => declarations::read(&window, pair),
        }
    }
}

/// Adds what the grammar alone cannot say about the likeliest mistakes.
fn explain(problem: Problem, first_line: &Span) -> Problem {
    const KEYWORDS: [&str; 17] = [
        "game", "extends", "script", "credit", "chart", "setting", "set", "remove", "test", "table", "change", "fn",
        "kind", "record", "sheet", "scene", "command",
    ];
    let first_word = first_line.text().split(|character: char| !character.is_alphanumeric()).next().unwrap_or_default();
    let is_keyword = KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(first_word));
    if ["let", "const"].contains(&first_word) {
        return Problem::from(RulesMistake::DeclarationInScript)
            .at(first_line)
            .helped("declare a `setting`, or return the value from a `fn`");
    }
    if !is_keyword && !first_line.text().contains('{') {
        return Problem::from(RulesMistake::NotADeclaration)
            .at(first_line)
            .suggesting(first_word, KEYWORDS)
            .or_helped("start a title or a comment with `#`; an entry looks like `KIND Name { … }`");
    }
    match problem.place().and_then(|place| place.text().chars().next()) {
        Some('"' | '“') => problem.or_helped("check that each quotation mark has its partner"),
        Some('=') => problem.or_helped("a field is written `name: value`"),
        _ => problem,
    }
}
