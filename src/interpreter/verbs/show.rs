//! `show`: one thing in full, with where it came from.

use super::help::{describe_command, describe_fields};
use crate::diagnostic::{Name, Problem, Result};
use crate::interpreter::{Block, Interpreter, Page, Report};
use crate::line::Request;
use crate::rulebook::{Entry, Origin, Rulebook, Shape, Table, Value};
use crate::syntax::command::covered;
use crate::syntax::rules::Role;

pub(super) fn show(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let whole = request.text("the name of an entry, a table, a setting or a function")?;
    // `show table omen` shows only the table, where other things share its name.
    let narrowed = covered(&request.tokens[1..]).map(|name| (request.tokens[0].word().name, Name::new(name.text())));
    let mut names = Vec::new();
    for rules in interpreter.rules_to_search(request) {
        let (rules, mut page) = (rules?, Page::default());
        let name = Name::new(whole.text());
        let mut wanted = |what: &str, candidate: &Name| {
            names.push(candidate.clone());
            *candidate == name
                || narrowed.as_ref().is_some_and(|(sort, name)| {
                    name == candidate && (sort.matches(what) || sort.matches("fn") && what == "function")
                })
        };
        describe_matching(&mut page, &rules, &mut wanted);
        if !page.blocks.is_empty() {
            return Ok(page.into());
        }
    }
    let name = narrowed
        .filter(|(sort, _)| ["table", "function", "fn", "setting"].iter().any(|word| sort.matches(word)))
        .map_or(whole.text().to_owned(), |(_, name)| name.to_string());
    Err(Problem::unknown("entry, table, setting or function", &name, names).at(&whole))
}

fn describe_matching(page: &mut Page, rules: &Rulebook, wanted: &mut dyn FnMut(&str, &Name) -> bool) {
    for (kind, entries) in rules.kinds.values().zip(&rules.entries) {
        for entry in entries.values().filter(|entry| wanted(kind.name.as_str(), &entry.name)) {
            describe_entry(page, format!("{} {}", kind.name, entry.name), kind, entry);
            sources(page, &entry.origins, true);
        }
    }
    for table in rules.tables.values().filter(|table| wanted("table", &table.name)) {
        page.heading(format!("table {}", table.name));
        describe_table(page, table);
        sources(page, &table.origins, false);
    }
    for (setting, origin) in rules
        .settings
        .fields
        .values()
        .zip(&rules.settings.origins)
        .filter(|(setting, _)| wanted("setting", &setting.name))
    {
        page.heading(format!("setting {} = {}", setting.name, setting.blank()));
        page.text(format!("{} ({})", setting.help, setting.declared.wanted(rules)).trim_start());
        page.facts.insert(setting.identifier.clone(), setting.blank());
        sources(page, std::slice::from_ref(origin), false);
    }
    for (role, shape) in
        rules.shapes().filter(|(role, shape)| !shape.origins.is_empty() && wanted(role.keyword(), &shape.name))
    {
        if role == Role::Command {
            describe_command(page, rules, shape);
        } else {
            page.heading(format!("{} {}", role.keyword(), shape.name));
            page.text(&shape.help);
            describe_fields(page, rules, shape.fields.values());
        }
        sources(page, &shape.origins, false);
    }
    for definition in
        rules.functions.iter().rev().filter(|definition| wanted("function", &definition.function.name.name))
    {
        let inside = rules.owner_of(definition).map_or(String::new(), |owner| format!(", inside {owner}"));
        page.heading(format!("fn {}{inside}", definition.function.signature()));
        page.text(&definition.function.help);
        sources(page, &[Origin { layer: definition.layer.clone(), span: definition.function.span.clone() }], true);
    }
}

fn sources(page: &mut Page, origins: &[Origin], with_text: bool) {
    for (index, Origin { layer, span }) in origins.iter().enumerate() {
        page.text(format!("{} {layer} ({span})", if index == 0 { "From" } else { "Changed by" }));
        page.facts.entry("layer".into()).or_insert_with(|| Value::Text(origins[origins.len() - 1].layer.shared()));
        if with_text {
            page.code(span.text());
        }
    }
}

/// The table's rows, each with its chance.
pub(in crate::interpreter) fn describe_table(page: &mut Page, table: &Table) {
    page.text(&table.help);
    page.text(table.provenance().unwrap_or_default());
    let chances = table.chances();
    let columns = if table.columns.is_empty() {
        vec!["Result".to_owned()]
    } else {
        table.columns.iter().map(Name::to_string).collect()
    };
    let key =
        table.dice.as_ref().map_or((if table.is_chart() { "Key" } else { "Row" }).to_owned(), |dice| dice.to_string());
    let headers = [key].into_iter().chain(columns).chain(chances.as_ref().map(|_| "Chance".to_owned())).collect();
    let row = |(index, row)| {
        [table.key_as_written(index)]
            .into_iter()
            .chain(table.cells_as_written(row))
            .chain(chances.as_ref().map(|chances| crate::odds::percent(chances[index])))
            .collect()
    };
    page.blocks.push(Block::Grid { headers, rows: table.rows.iter().enumerate().map(row).collect() });
}

/// An entry's longest text as a paragraph, and its other fields in a grid.
pub(super) fn describe_entry(page: &mut Page, heading: String, kind: &Shape, entry: &Entry) {
    page.heading(heading);
    let fields = || kind.fields.values().zip(&entry.values);
    let text = super::list::description(kind, entry);
    page.text(text.map_or(String::new(), Value::to_string));
    let others = fields().filter(|(_, value)| !value.is_blank() && Some(*value) != text);
    page.grid(&[], others.map(|(field, value)| [field.name.to_string(), value.to_string()]));
    page.facts.extend(fields().map(|(field, value)| (field.identifier.clone(), value.clone())));
}
