//! Odds for a player to read at a glance.

use anstyle::Style;

use super::{FAINT, STRONG, Writer};
use crate::interpreter::{Case, Odds};
use crate::odds::{Answer, Method, Tally, percent};
use crate::rulebook::Value;

/// More rows than this are gathered into ranges, or cut to the likeliest.
const MOST_ROWS: usize = 36;
/// With more facts than this, each gets a line and not a table.
const MOST_TABLES: usize = 3;
/// With more values than this, a sweep shows only the likeliest.
const MOST_COLUMNS: usize = 8;

/// A row of a tally: a value or a range of them, with its chance.
pub(super) type Band = (String, f64);

/// The outcomes in order, in few enough rows to read. Numbers are gathered into equal ranges, with
/// the far tails in the end rows; of other values the likeliest are kept.
pub(super) fn bands(tally: &Tally) -> Vec<Band> {
    let whole = |(value, chance): &(Value, f64)| {
        if let Value::Number(number) = value { Some((i128::from(*number), *chance)) } else { None }
    };
    let mut outcomes: Vec<Band> = Vec::new();
    let Some(numbers) =
        tally.outcomes.iter().map(whole).collect::<Option<Vec<_>>>().filter(|numbers| numbers.len() > MOST_ROWS)
    else {
        outcomes.extend(tally.outcomes.iter().map(|(value, chance)| (value.to_string(), *chance)));
        if tally.mean().is_none() || outcomes.len() > MOST_ROWS {
            outcomes.sort_by(|first, second| ((second.1 * 1e12).round()).total_cmp(&(first.1 * 1e12).round()));
        }
        if outcomes.len() > MOST_ROWS {
            let others = outcomes.split_off(MOST_ROWS - 1);
            outcomes.push((format!("{} others", others.len()), others.iter().map(|(_, chance)| chance).sum()));
        }
        return outcomes;
    };
    let tail_end = |mut numbers: &mut dyn Iterator<Item = &(i128, f64)>| {
        let mut tail = 0.0;
        (&mut numbers).find_map(|&(number, chance)| {
            tail += chance;
            (tail > 5e-4).then_some(number)
        })
    };
    let (first, last) = (numbers[0].0, numbers[numbers.len() - 1].0);
    let (low, high) =
        (tail_end(&mut numbers.iter()).unwrap_or(first), tail_end(&mut numbers.iter().rev()).unwrap_or(last));
    let step = (0..20)
        .flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i128.pow(power)))
        .find(|step| (high - low) / step < MOST_ROWS as i128 - 1)
        .unwrap_or(1);
    let band = |number: i128| (number.max(low).min(high) - first).div_euclid(step);
    for group in numbers.chunk_by(|one, other| band(one.0) == band(other.0)) {
        let label = match (group[0].0, group[group.len() - 1].0) {
            (start, end) if start == end => start.to_string(),
            (start, end) if start == first && end - start >= step => format!("<{}", end + 1),
            (start, end) if end == last && end - start >= step => format!("{start}+"),
            (start, end) => format!("{start}..{end}"),
        };
        outcomes.push((label, group.iter().map(|(_, chance)| chance).sum()));
    }
    outcomes
}

pub(super) fn figure(number: f64) -> String {
    let text = format!("{number:.*}", if number.abs() < 1e-2 { 5 } else { 2 });
    text.trim_end_matches('0').trim_end_matches('.').replace("-0", if number.abs() < 5e-6 { "0" } else { "-0" })
}

impl Odds {
    /// The chance of yes, for a tally that is a condition.
    pub(super) fn chance_of_yes(&self, tally: &Tally) -> Option<f64> {
        (self.is_comparison || tally.is_yes_or_no())
            .then(|| tally.chance_of(&if self.is_comparison { Value::Number(1) } else { Value::Flag(true) }))
    }

    /// Every fact or expression, in order.
    pub(super) fn names(&self) -> Vec<&str> {
        let names: indexmap::IndexSet<&str> =
            self.answers().flat_map(|answer| &answer.tallies).map(|tally| tally.name.as_str()).collect();
        names.into_iter().collect()
    }

    fn answers(&self) -> impl Iterator<Item = &Answer> {
        self.cases.iter().flat_map(|case| case.without.iter().chain([&case.answer]))
    }

    /// The values of `name` in all the cases, from the likeliest if there are too many.
    pub(super) fn values_of(&self, name: &str, most: usize) -> Vec<&Value> {
        let mut weights = std::collections::BTreeMap::<&Value, f64>::new();
        self.answers()
            .filter_map(|answer| answer.tally(name))
            .flat_map(|tally| &tally.outcomes)
            .for_each(|(value, chance)| *weights.entry(value).or_default() += chance);
        let mut values: Vec<_> = weights.into_iter().collect();
        values.sort_by(|first, second| second.1.total_cmp(&first.1));
        let mut values: Vec<_> = values.into_iter().take(most).map(|(value, _)| value).collect();
        values.sort();
        values
    }

    /// What stands for a tally in a sweep: the chance of yes, or else the mean.
    pub(super) fn headline(&self, name: &str) -> Option<Headline> {
        let tallies =
            || self.answers().filter_map(|answer| answer.tally(name)).filter(|tally| !tally.outcomes.is_empty());
        if tallies().all(|tally| self.chance_of_yes(tally).is_some()) {
            Some(Headline::Chance)
        } else {
            tallies().all(|tally| tally.mean().is_some()).then_some(Headline::Mean)
        }
    }

    pub(super) fn headline_of(&self, headline: Headline, answer: &Answer, name: &str) -> Option<f64> {
        let tally = answer.tally(name);
        if headline == Headline::Chance {
            Some(tally.and_then(|tally| self.chance_of_yes(tally)).unwrap_or(0.0))
        } else {
            tally?.mean()
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Headline {
    Chance,
    Mean,
}

impl Headline {
    pub(super) fn show(self, number: Option<f64>) -> String {
        number.map_or(String::new(), if self == Self::Chance { percent } else { figure })
    }

    fn difference(self, with: Option<f64>, without: Option<f64>) -> String {
        let difference =
            with.zip(without).map(|(with, without)| with - without).filter(|difference| difference.abs() > 1e-12);
        difference.map_or("0".to_owned(), |difference| {
            format!("{}{}", if difference < 0.0 { '-' } else { '+' }, self.show(Some(difference.abs())))
        })
    }
}

fn strings<const N: usize>(texts: [&str; N]) -> Vec<String> {
    texts.map(str::to_owned).into()
}

pub(super) fn summary(tally: &Tally, method: Method) -> Option<String> {
    let (mean, spread) = (tally.mean()?, tally.spread()?);
    let margin =
        if method == Method::Exact { String::new() } else { format!(" ±{}", figure(method.margin(spread * spread))) };
    Some(format!("mean {}{margin}, spread {}, median {}", figure(mean), figure(spread), tally.median()?))
}

impl Writer {
    pub(super) fn odds(&mut self, odds: &Odds) {
        let names = odds.names();
        match &odds.cases[..] {
            [Case { answer, without: None, arguments }] if arguments.is_empty() => self.answer(odds, answer),
            [Case { answer, without: Some(without), arguments }]
                if arguments.is_empty() && names.len() <= MOST_TABLES =>
            {
                names.iter().for_each(|name| self.comparison(odds, name, answer, without));
            }
            [Case { answer, without: Some(without), arguments }] if arguments.is_empty() => {
                let row = |name: &&str| {
                    let headline = odds.headline(name)?;
                    let (with, without) =
                        (odds.headline_of(headline, answer, name), odds.headline_of(headline, without, name));
                    Some(vec![
                        format!("{}{name}", if headline == Headline::Mean { "mean " } else { "" }),
                        headline.show(without),
                        headline.show(with),
                        headline.difference(with, without),
                    ])
                };
                self.grid(
                    &strings(["", "without", "with", "difference"]),
                    &names.iter().filter_map(row).collect::<Vec<_>>(),
                    &[],
                );
            }
            _ => names.iter().for_each(|name| self.sweep(odds, name)),
        }
        footnotes(odds)
            .iter()
            .for_each(|note| self.paragraph(if note.starts_with("Assumed") { FAINT } else { Style::new() }, "", note));
    }

    fn answer(&mut self, odds: &Odds, answer: &Answer) {
        let title = |tally: &Tally| if odds.is_notation { odds.query.clone() } else { tally.name.clone() };
        let is_brief = odds.is_all_facts && answer.tallies.len() > MOST_TABLES;
        let (brief, full): (Vec<_>, Vec<_>) = answer
            .tallies
            .iter()
            .filter(|tally| !tally.outcomes.is_empty())
            .partition(|tally| is_brief || odds.chance_of_yes(tally).is_some());
        for tally in full {
            self.gap();
            self.paragraph(STRONG, "", &title(tally));
            self.distribution(tally, answer.method);
        }
        let likeliest = |tally: &Tally| {
            bands(tally)
                .iter()
                .take(4)
                .map(|(value, chance)| format!("{value} {}", percent(*chance)))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let line = |tally: &&Tally| {
            vec![
                title(tally),
                odds.chance_of_yes(tally)
                    .map(percent)
                    .or_else(|| summary(tally, answer.method))
                    .unwrap_or_else(|| likeliest(tally)),
            ]
        };
        let bars: Vec<f64> = brief.iter().filter(|_| !is_brief).filter_map(|tally| odds.chance_of_yes(tally)).collect();
        if !brief.is_empty() {
            self.gap();
            self.grid(&[], &brief.iter().map(line).collect::<Vec<_>>(), &bars);
        }
        if is_brief {
            self.paragraph(FAINT, "", "Add `for FACT` to see one in full.");
        }
    }

    fn distribution(&mut self, tally: &Tally, method: Method) {
        let (bands, summary) = (bands(tally), summary(tally, method));
        let is_ordered = summary.is_some()
            && tally
                .outcomes
                .iter()
                .all(|(value, _)| matches!(value, Value::Number(_)) || tally.outcomes.len() <= MOST_ROWS);
        let columns = if !is_ordered {
            2
        } else if self.layout.width < 56 {
            3
        } else {
            4
        };
        let (whole, mut below) = (bands.iter().map(|(_, chance)| chance).sum::<f64>(), 0.0);
        let row = |(label, chance): &Band| {
            let at_least = (whole - below).max(*chance);
            below += chance;
            [label.clone(), percent(*chance), percent(at_least), percent(below)][..columns].to_vec()
        };
        let rows: Vec<_> = bands.iter().map(row).collect();
        let likeliest = bands.iter().map(|(_, chance)| *chance).fold(0.0, f64::max);
        self.grid(
            &strings(["", "chance", "at least", "at most"])[..columns],
            &rows,
            &bands.iter().map(|(_, chance)| chance / likeliest).collect::<Vec<_>>(),
        );
        summary.into_iter().for_each(|summary| self.paragraph(Style::new(), "  ", &summary));
    }

    fn comparison(&mut self, odds: &Odds, name: &str, with: &Answer, without: &Answer) {
        let chance =
            |answer: &Answer, value: &Value| Some(answer.tally(name).map_or(0.0, |tally| tally.chance_of(value)));
        let row = |label: String, headline: Headline, with, without| {
            vec![label, headline.show(without), headline.show(with), headline.difference(with, without)]
        };
        let mut rows: Vec<_> = odds
            .values_of(name, MOST_ROWS)
            .into_iter()
            .map(|value| row(value.to_string(), Headline::Chance, chance(with, value), chance(without, value)))
            .collect();
        if odds.headline(name) == Some(Headline::Mean) {
            rows.push(row(
                "mean".to_owned(),
                Headline::Mean,
                odds.headline_of(Headline::Mean, with, name),
                odds.headline_of(Headline::Mean, without, name),
            ));
        }
        self.gap();
        self.grid(&strings([name, "without", "with", "difference"]), &rows, &[]);
    }

    fn sweep(&mut self, odds: &Odds, name: &str) {
        let (headline, is_compared) = (odds.headline(name), odds.cases[0].without.is_some());
        let values = if headline.is_none() { odds.values_of(name, MOST_COLUMNS) } else { Vec::new() };
        let any_refused = odds.answers().any(|answer| answer.refused > 0.0);
        let mut headers: Vec<String> = odds.cases[0].arguments.iter().map(|(name, _)| name.clone()).collect();
        headers.extend(match headline {
            None => values.iter().map(|value| value.to_string()).collect(),
            Some(_) if is_compared => strings(["without", "with", "difference"]),
            Some(Headline::Chance) => strings([name]),
            Some(Headline::Mean) => strings(["mean", "spread", "median"]),
        });
        headers.extend(any_refused.then(|| "refused".to_owned()));
        let (mut rows, mut bars) = (Vec::new(), Vec::new());
        for Case { arguments, answer, without } in &odds.cases {
            let mut row: Vec<String> = arguments.iter().map(|(_, value)| value.to_string()).collect();
            let number = |answer: &Answer| odds.headline_of(headline?, answer, name);
            let chance = |answer: &Answer, value: &Value| {
                percent(answer.tally(name).map_or(0.0, |tally| tally.chance_of(value)))
            };
            row.extend(match (headline, without) {
                (None, None) => values.iter().map(|value| chance(answer, value)).collect(),
                (None, Some(without)) => values
                    .iter()
                    .map(|value| format!("{} → {}", chance(without, value), chance(answer, value)))
                    .collect(),
                (Some(headline), Some(without)) => vec![
                    headline.show(number(without)),
                    headline.show(number(answer)),
                    headline.difference(number(answer), number(without)),
                ],
                (Some(Headline::Chance), None) => vec![Headline::Chance.show(number(answer))],
                (Some(Headline::Mean), None) => {
                    let tally = answer.tally(name);
                    vec![
                        Headline::Mean.show(number(answer)),
                        Headline::Mean.show(tally.and_then(Tally::spread)),
                        tally.and_then(Tally::median).map_or(String::new(), Value::to_string),
                    ]
                }
            });
            row.extend(any_refused.then(|| percent(answer.refused)));
            rows.push(row);
            bars.extend(headline.filter(|_| !is_compared).map(|_| number(answer).unwrap_or(0.0)));
        }
        if headline == Some(Headline::Mean) {
            let highest = bars.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
            bars.iter_mut().for_each(|bar| *bar /= highest);
        }
        self.gap();
        if headline != Some(Headline::Chance) || is_compared {
            self.paragraph(
                STRONG,
                "",
                &format!("{}{name}", if is_compared && headline == Some(Headline::Mean) { "mean " } else { "" }),
            );
        }
        self.grid(&headers, &rows, &bars);
    }
}

/// What was refused, left out, sampled or assumed.
pub(super) fn footnotes(odds: &Odds) -> Vec<String> {
    let most = |of: fn(&Answer) -> f64| odds.answers().map(of).fold(0.0, f64::max);
    let up_to = if odds.answers().count() > 1 { "up to " } else { "" };
    let mut notes = Vec::new();
    if let Some(reason) = odds.answers().find_map(|answer| answer.refusal.as_ref()) {
        notes.push(format!("Refused {up_to}{} of the time: {reason}", percent(most(|answer| answer.refused))));
    }
    if most(|answer| answer.left_out) > 1e-9 {
        notes.push(format!("Left out: {up_to}{}, which may never end.", percent(most(|answer| answer.left_out))));
    }
    if let Some(samples) = odds
        .answers()
        .filter_map(|answer| if let Method::Sampled(samples) = answer.method { Some(samples) } else { None })
        .min()
    {
        let why = if odds.was_simulated { "Sampled" } else { "Exact odds would take too long, so these are sampled" };
        notes.push(format!(
            "{why}: {samples} plays. Each chance is within ±{} at 95% confidence.",
            percent(Method::Sampled(samples).margin(0.25))
        ));
    }
    let mut assumed = indexmap::IndexMap::<&str, indexmap::IndexSet<&Value>>::new();
    odds.answers()
        .flat_map(|answer| &answer.assumed)
        .for_each(|assumption| _ = assumed.entry(&assumption.name).or_default().insert(&assumption.answer));
    notes.extend(assumed.into_iter().map(|(name, answers)| match answers.len() {
        1 => format!("Assumed {name}={}.", answers[0]),
        _ => format!("Assumed the default for {name}, which depends on the dice."),
    }));
    notes
}
