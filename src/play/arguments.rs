//! Matches the tokens of a line to the fields of a command or a sheet.

use super::Edit;
use crate::rulebook::{Checker, Field, Type, Value};
use crate::syntax::command::{Operator, RESERVED_WORDS, Token, TokenKind};
use crate::syntax::dice::Operator as Arithmetic;
use crate::syntax::{Cause, Literal, Name, Problem, Result, nearest};

/// The arguments of a line, by the index of the field that each is for.
pub struct Bound(pub Vec<Edit>);

impl Edit {
    /// The value that the field has afterwards, not yet checked against its type.
    pub fn applied_to(&self, current: Value) -> Result<Value> {
        let sign = if self.operator == Operator::Add { Arithmetic::Add } else { Arithmetic::Subtract };
        let applied = match (self.operator, current, &self.value) {
            (Operator::Set, _, value) => Ok(value.clone()),
            (_, Value::Number(current), Value::Number(amount)) => sign.apply(current, *amount).map(Value::Number),
            (_, Value::Nothing, Value::Number(amount)) => sign.apply(0, *amount).map(Value::Number),
            (_, current, Value::Decimal(amount)) => Ok(Value::Decimal(
                (current.as_number().unwrap_or(0.0) + if sign == Arithmetic::Add { amount.0 } else { -amount.0 })
                    .into(),
            )),
            (Operator::Add, current, items) => Ok(Value::List([current.items(), items.items()].concat())),
            (_, current, items) => items
                .items()
                .iter()
                .try_fold(current.items().to_vec(), |mut left, item| {
                    left.remove(left.iter().position(|other| other == item).ok_or_else(|| {
                        Problem::invalid(format!("`{item}` is not in the list, which holds {current}"))
                    })?);
                    Ok(left)
                })
                .map(Value::List),
        };
        applied.map_err(|problem| problem.at(&self.span))
    }
}

impl Bound {
    pub fn gives(&self, field: usize) -> bool {
        self.0.iter().any(|edit| edit.field == field)
    }

    /// The value of field `index` of a command: its default, with the line's arguments applied.
    pub fn value(&self, index: usize, field: &Field, checker: &Checker<'_>) -> Result<Option<Value>> {
        let mut edits = self.0.iter().filter(|edit| edit.field == index).peekable();
        let Some(span) = edits.peek().map(|edit| edit.span.clone()) else { return Ok(field.default.clone()) };
        let value = edits.try_fold(field.default.clone().unwrap_or_default(), |value, edit| edit.applied_to(value))?;
        checker
            .fit(&field.declared, value)
            .map(Some)
            .map_err(|problem| problem.about(format_args!("`{}`", field.name)).at(&span))
    }
}

/// `owner` names what the fields belong to. Named arguments go first, so that a bare word never
/// takes a field that the line names.
pub fn bind(fields: &[&Field], tokens: &[Token], owner: &str, checker: &Checker<'_>) -> Result<Bound> {
    let mut bound = Bound(Vec::new());
    let position = |name: &Name| fields.iter().position(|field| field.name == *name);
    let mut plain = Vec::new();
    for token in tokens {
        let TokenKind::Named(name, operator, _) = &token.kind else {
            plain.push(token);
            continue;
        };
        let Some(index) = position(&name.name) else {
            // `+2d6` looks like an amount, but may be dice.
            if !token.text().contains('=') && fields.iter().any(|field| *field.declared.item() == Type::Dice) {
                plain.push(token);
                continue;
            }
            return Err(Problem::unknown(
                format_args!("parameter of `{owner}`"),
                name.as_str(),
                fields.iter().map(|field| &field.name),
            )
            .at(&name.span));
        };
        let field = fields[index];
        let wanted = match (operator, field.declared.required()) {
            (Operator::Set, _) if bound.0.iter().any(|edit| edit.field == index && edit.operator == Operator::Set) => {
                return Err(Problem::invalid(format!("`{}` is given twice", field.name)).at(&token.span));
            }
            (Operator::Set, _) | (_, Type::List(_) | Type::Decimal) => &field.declared,
            (_, Type::Number { .. }) => &Type::NUMBER,
            _ => {
                return Err(Problem::invalid(format!(
                    "`{}` is not a number or a list, so nothing can be added to it",
                    field.name
                ))
                .at(&token.span)
                .helped(format!("write `{}=…`", field.name)));
            }
        };
        let value = checker
            .read(wanted, token.literal()?)
            .map_err(|problem| problem.about(format_args!("`{}`", field.name)))?;
        bound.0.push(Edit { field: index, operator: *operator, value, span: token.span.clone() });
    }
    for token in plain {
        let whole = Literal::bare(token.span.clone());
        let literal = if matches!(token.kind, TokenKind::Named(..)) { &whole } else { token.literal()? };
        let flag = position(&token.word().name)
            .filter(|&index| *fields[index].declared.required() == Type::Flag && !token.is_quoted());
        // A word that no other field takes goes on with a list that a word began.
        let extends = || {
            let list = bound
                .0
                .last()
                .filter(|last| !last.span.text().contains('=') && fields[last.field].declared.is_list())?;
            let is_text = *fields[list.field].declared.item() == Type::Text;
            Some((
                list.field,
                checker.read(&fields[list.field].declared, literal).ok().filter(|_| token.is_quoted() || !is_text)?,
            ))
        };
        let accepts = |(index, field): (usize, &&Field)| {
            let is_open = !bound.gives(index)
                && *field.declared.item() != Type::Flag
                && (token.is_quoted() || *field.declared.item() != Type::Text);
            // A bare `+2` must not set to 2 what would have been something else than 0.
            let is_signed = !token.is_quoted() && token.text().starts_with(['+', '-', '−']);
            let starts_elsewhere =
                field.default.as_ref().and_then(Value::as_number).is_some_and(|default| default != 0.0);
            let value = (is_open && !(is_signed && starts_elsewhere))
                .then(|| checker.read(&field.declared, literal).ok())??;
            (token.is_quoted() || !value.items().is_empty()).then_some((index, value))
        };
        let (field, value) = flag
            .map(|index| (index, Value::Flag(true)))
            .or_else(|| fields.iter().enumerate().find_map(accepts))
            .or_else(extends)
            .ok_or_else(|| stray(fields, &bound, token, owner, checker))?;
        let operator =
            if bound.gives(field) && fields[field].declared.is_list() { Operator::Add } else { Operator::Set };
        bound.0.push(Edit { field, operator, value, span: token.span.clone() });
    }
    // A value is set before anything is added to it, wherever each stands in the line.
    bound.0.sort_by_key(|edit| edit.operator != Operator::Set);
    Ok(bound)
}

/// Says why no field takes a bare word, and what it may have meant.
fn stray(fields: &[&Field], bound: &Bound, token: &Token, owner: &str, checker: &Checker<'_>) -> Problem {
    let word = token.word();
    if !token.is_quoted() && token.text().contains(['"', '“', '”']) {
        return Problem::invalid("this quotation mark has no partner, or no space around its text").at(&token.span);
    }
    if RESERVED_WORDS.iter().any(|reserved| token.is(reserved)) {
        return Problem::invalid(format!("`{}` belongs to a question about odds", word.name))
            .at(&token.span)
            .helped("start the line with `odds`");
    }
    if token.text().starts_with(['\'', '‘']) {
        return Problem::invalid("text goes in \"double quotes\"").at(&token.span);
    }
    let open = || fields.iter().enumerate().filter(|(index, _)| !bound.gives(*index)).map(|(_, field)| *field);
    if let Some(field) = fields.iter().find(|field| field.name == word.name) {
        return Problem::invalid(format!("`{}` needs a value", field.name)).at(&token.span).helped(format!(
            "write `{}=…` with {}",
            field.name,
            field.declared.wanted(checker.rules)
        ));
    }
    let flags = open().filter(|field| *field.declared.required() == Type::Flag).map(|field| field.name.clone());
    let near = nearest(word.as_str(), open().flat_map(|field| field.declared.words(checker.rules)).chain(flags));
    let needed = open().find(|field| field.default.is_none() && *field.declared.item() != Type::Text);
    let for_needed = needed.and_then(|field| {
        checker
            .read(&field.declared, token.literal().ok()?)
            .err()
            .map(|problem| problem.about(format_args!("`{}`", field.name)))
    });
    let problem = for_needed
        .unwrap_or_else(|| Cause::Invalid(format!("`{owner}` does not know what to do with `{}`", word.name)).into())
        .at(&token.span);
    match (near, open().find(|field| *field.declared.item() == Type::Text)) {
        (Some(near), _) => problem.helped(format!("did you mean `{near}`?")),
        (None, Some(text)) => {
            problem.or_helped(format!("text goes in quotes, or after its name: `{}={}`", text.name, word.name))
        }
        (None, None) => problem.or_helped(format!("`help {owner}` shows what it takes")),
    }
}

/// The fields as they are typed, such as `ARCANUM [pd=N] [silent]`.
pub fn usage<'rules>(fields: impl IntoIterator<Item = &'rules Field>) -> Vec<String> {
    let part = |field: &Field| {
        let name = field.name.typed();
        match field.declared.required() {
            _ if field.default.is_none() => name.to_uppercase(),
            Type::Flag => format!("[{name}]"),
            Type::Number { .. } | Type::Decimal => format!("[{name}=N]"),
            _ => format!("[{name}=…]"),
        }
    };
    fields.into_iter().map(part).collect()
}
