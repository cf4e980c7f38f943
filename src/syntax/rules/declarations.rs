use std::sync::Arc;

use pest::iterators::{Pair, Pairs};

use super::{
    Chart, Declaration, Entry, Expectation, Field, Figure, ItemType, Role, Rule, Shape, Test, TestStep, WrittenType,
    code,
};
use crate::diagnostic::{Result, Span};
use crate::syntax::literal::unquote;
use crate::syntax::parsing::{accept, integer, presume, span_of};
use crate::syntax::{Literal, LiteralKind, Word};

pub(super) fn read(input: &Span, pair: Pair<'_, Rule>) -> Result<Declaration> {
    let reader = DeclarationReader(input);
    let (rule, span) = (pair.as_rule(), span_of(input, &pair));
    if matches!(rule, Rule::function | Rule::tidy_function) {
        return Ok(Declaration::Function(Arc::new(code::function(input, pair))));
    }
    let mut parts = pair.into_inner();
    match rule {
        Rule::shape => return reader.shape(parts, span).map(Declaration::Shape),
        Rule::entry => return Ok(Declaration::Entry(reader.entry(parts, span))),
        _ => parts.next(),
    };
    Ok(match rule {
        Rule::game => Declaration::Game { name: reader.word(&mut parts), title: text(&mut parts) },
        Rule::extends => Declaration::Extends(reader.word(&mut parts)),
        Rule::script => Declaration::Script(reader.word(&mut parts)),
        Rule::credit => Declaration::Credit(text(&mut parts).unwrap_or_default()),
        Rule::chart => Declaration::Chart(Chart {
            title: text(&mut parts).unwrap_or_default(),
            query: span_of(input, &presume(&mut parts)),
        }),
        Rule::setting => Declaration::Setting(reader.field(presume(&mut parts))?),
        Rule::set => {
            let (name, value) = reader.pair(parts);
            Declaration::Set(name, value)
        }
        Rule::remove => Declaration::Remove { what: reader.word(&mut parts), name: reader.word(&mut parts) },
        _ => Declaration::Test(Test {
            name: reader.word(&mut parts),
            steps: parts.filter_map(|pair| reader.test_step(pair)).collect(),
        }),
    })
}

fn text(parts: &mut Pairs<'_, Rule>) -> Option<String> {
    accept(parts, Rule::string).map(|pair| unquote(pair.as_str()))
}

struct DeclarationReader<'text>(&'text Span);

impl DeclarationReader<'_> {
    fn word(&self, parts: &mut Pairs<'_, Rule>) -> Word {
        Word::new(span_of(self.0, &presume(parts)))
    }

    fn shape(&self, mut parts: Pairs<'_, Rule>, span: Span) -> Result<Shape> {
        let change = accept(&mut parts, Rule::change).is_some();
        let written = accept(&mut parts, Rule::role).map_or("scene".to_owned(), |role| role.as_str().to_lowercase());
        let role = Role::ALL.into_iter().find(|role| written.ends_with(role.keyword())).unwrap_or(Role::Scene);
        let (name, help) = (self.word(&mut parts), text(&mut parts));
        let mut shape = Shape {
            change,
            role,
            passive: written.starts_with("passive"),
            name,
            help,
            fields: Vec::new(),
            removed: Vec::new(),
            functions: Vec::new(),
            span,
        };
        for pair in parts {
            match pair.as_rule() {
                Rule::field => shape.fields.push(self.field(pair)?),
                Rule::function => shape.functions.push(Arc::new(code::function(self.0, pair))),
                Rule::removal => shape.removed.push(Word::new(span_of(self.0, &presume(&mut pair.into_inner().rev())))),
                _ => {}
            }
        }
        Ok(shape)
    }

    fn field(&self, pair: Pair<'_, Rule>) -> Result<Field> {
        let mut parts = pair.into_inner();
        let is_secret = accept(&mut parts, Rule::secret).is_some();
        let name = self.word(&mut parts);
        parts.next();
        let written_type = self.written_type(presume(&mut parts))?;
        let default = accept(&mut parts, Rule::default).map(|value| self.literal(value));
        Ok(Field { is_secret, name, written_type, default, help: text(&mut parts) })
    }

    fn written_type(&self, pair: Pair<'_, Rule>) -> Result<WrittenType> {
        let mut written = WrittenType {
            list: false,
            item: ItemType::Words(Vec::new()),
            optional: false,
            span: span_of(self.0, &pair),
        };
        for part in pair.into_inner() {
            written.span.end = span_of(self.0, &part).end;
            match (part.as_rule(), &mut written.item) {
                (Rule::list_of, _) => written.list = true,
                (Rule::optional, _) => written.optional = true,
                (Rule::range, item) => {
                    let mut ends = part.into_inner();
                    let [low, high] = [Rule::low, Rule::high]
                        .map(|rule| accept(&mut ends, rule).map(|end| integer(self.0, &end)).transpose());
                    *item = ItemType::Range(low?, high?);
                }
                (_, ItemType::Words(words)) => words.push(Word::new(span_of(self.0, &part))),
                _ => {}
            }
        }
        Ok(written)
    }

    fn entry(&self, mut parts: Pairs<'_, Rule>, span: Span) -> Entry {
        let change = accept(&mut parts, Rule::change).is_some();
        let (kind, name) = (self.word(&mut parts), self.word(&mut parts));
        let mut entry = Entry { change, kind, name, values: Vec::new(), functions: Vec::new(), span };
        for pair in parts {
            match pair.as_rule() {
                Rule::pair => entry.values.push(self.pair(pair.into_inner())),
                Rule::function => entry.functions.push(Arc::new(code::function(self.0, pair))),
                _ => {}
            }
        }
        entry
    }

    fn pair(&self, mut parts: Pairs<'_, Rule>) -> (Word, Literal) {
        (self.word(&mut parts), self.literal(presume(&mut parts.rev())))
    }

    fn literal(&self, pair: Pair<'_, Rule>) -> Literal {
        let (rule, span) = (pair.as_rule(), span_of(self.0, &pair).trimmed());
        let parts = pair
            .into_inner()
            .filter(|part| !matches!(part.as_rule(), Rule::nesting_limit | Rule::closing_brace | Rule::closing_square));
        match rule {
            Rule::string => Literal::quoted(span),
            Rule::bare => Literal::bare(span),
            Rule::record => {
                Literal { kind: LiteralKind::Record(parts.map(|part| self.pair(part.into_inner())).collect()), span }
            }
            Rule::list => Literal { kind: LiteralKind::List(parts.map(|part| self.literal(part)).collect()), span },
            _ => {
                let items: Vec<_> = parts.map(|part| self.literal(part)).collect();
                let span = items.last().map_or(span.clone(), |last| span.to(&last.span));
                Literal::from_items(items, span)
            }
        }
    }

    fn test_step(&self, pair: Pair<'_, Rule>) -> Option<TestStep> {
        let (rule, span) = (pair.as_rule(), span_of(self.0, &pair).trimmed());
        let inner = pair.into_inner().next()?;
        let inner_span = span_of(self.0, &inner).trimmed();
        if rule == Rule::play {
            return Some(TestStep::Play(inner_span));
        }
        let mut parts = inner.clone().into_inner();
        let expectation = match inner.as_rule() {
            Rule::failing => Expectation::Fails {
                refused: accept(&mut parts, Rule::refused).is_some(),
                words: text(&mut parts).unwrap_or_default(),
            },
            Rule::saying => Expectation::Says(text(&mut parts).unwrap_or_default()),
            Rule::likelihood => Expectation::Figure {
                mean: accept(&mut parts, Rule::mean).is_some(),
                expression: span_of(self.0, &presume(&mut parts)).trimmed(),
                figure: figure(presume(&mut parts).as_str()),
            },
            _ => Expectation::Holds(inner_span),
        };
        Some(TestStep::Expect(expectation, span))
    }
}

fn figure(text: &str) -> Figure {
    let text = text.replace(['–', '—', '−'], "-");
    let number = |digits: &str| digits.parse::<f64>().unwrap_or(f64::NAN);
    let (digits, scale) = text.strip_suffix('%').map_or((text.as_str(), 1.0), |digits| (digits, 0.01));
    let (value, rounding) = match (digits.split_once('/'), digits.split_once('.')) {
        (Some((numerator, denominator)), _) => (number(numerator) / number(denominator), 0.0),
        (_, Some((_, decimals))) => (number(digits), 0.5 * 0.1_f64.powi(decimals.len() as i32)),
        _ => (number(digits), if scale < 1.0 { 0.5 } else { 0.0 }),
    };
    Figure { value: value * scale, tolerance: rounding * scale + 1e-8 }
}
