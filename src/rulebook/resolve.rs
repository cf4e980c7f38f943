//! Looks up every name in the merged rules, and reads every value by its type.

mod dependents;
mod order;

use std::sync::Arc;

use super::checker::Workspace;
use super::merge::{Declared, Merged, MergedEntry, MergedShape};
use super::types::Choices;
use super::{Checker, Definition, Entry, EntryId, Field, Rulebook, Shape, Table, Type, Value, table_check};
use crate::diagnostic::{Limit, Name, NameMap, Problem, Result, RulesMistake};
use crate::syntax::command::RESERVED_WORDS;
use crate::syntax::rules::{self as written, ItemType, Role, WrittenType, is_reserved_in_scripts};
use crate::syntax::{Literal, LiteralKind, Word};

impl Merged {
    pub(super) fn resolve(mut self, game: &Name, problems: &mut Vec<Problem>) -> Rulebook {
        self.check_type_names(problems);
        let [kinds, records, sheets, scene, commands, creations] = Role::ALL.map(|role| {
            let shapes = self.shapes[role as usize]
                .iter()
                .map(|(name, shape)| (name.clone(), self.shape(role, shape, problems)));
            shapes.collect::<NameMap<_>>()
        });
        let mut settings = Shape::empty("settings");
        for (field, origins) in self.settings.values() {
            settings.fields.insert(field.name.name.clone(), self.field(None, field, problems));
            settings.origins.extend(origins.last().cloned());
        }
        let mut rules = Rulebook {
            game: game.clone(),
            title: self.title.take().unwrap_or_else(|| game.to_string()),
            credits: std::mem::take(&mut self.credits),
            settings,
            scene: scene.into_values().next().unwrap_or_else(|| Shape::empty("scene")),
            entries: Vec::new(),
            kinds,
            records,
            sheets,
            commands,
            creations,
            tables: std::mem::take(&mut self.tables).into_map(),
            functions: Vec::new(),
            once_called: Vec::new(),
            charts: std::mem::take(&mut self.charts),
            amendments: Vec::new(),
        };
        let workspace = &mut Workspace::default();
        self.remove_dependents(&rules, workspace, problems);
        let named = |entry: &MergedEntry| {
            (
                entry.name.name.clone(),
                Entry { name: entry.name.name.clone(), values: Vec::new(), origins: entry.origins.clone() },
            )
        };
        rules.entries = rules
            .kinds
            .keys()
            .map(|kind| self.entries.get(kind).into_iter().flat_map(|entries| entries.values()).map(named).collect())
            .collect();
        self.read_defaults(&mut rules, workspace, problems);
        self.read_entries(&mut rules, workspace, problems);
        rules.tables.values_mut().for_each(Table::merge_changes);
        table_check::check(&mut rules.tables, workspace, problems);
        Rulebook { once_called: self.once_called, amendments: self.amendments, ..rules }
    }

    fn shapes_of(&self, role: Role) -> &NameMap<MergedShape> {
        &self.shapes[role as usize]
    }

    fn check_type_names(&self, problems: &mut Vec<Problem>) {
        let mut seen = NameMap::default();
        for shape in [Role::Kind, Role::Record, Role::Sheet].into_iter().flat_map(|role| self.shapes_of(role).values())
        {
            let is_taken = Type::NAMED
                .iter()
                .map(|(name, _)| *name)
                .chain(Role::ALL.map(Role::keyword))
                .chain(["table", "setting", "set", "test", "game", "script", "change", "remove"])
                .any(|name| shape.name.name.matches(name));
            if seen.insert(shape.name.name.clone(), ()).is_some() || is_taken {
                Problem::report(problems, || {
                    Problem::from(RulesMistake::NameTaken { name: shape.name.name.to_string() })
                        .at(&shape.name.span)
                        .helped("choose another name")
                });
            }
        }
        let sheets = self.shapes_of(Role::Sheet);
        for MergedShape { name, .. } in self.shapes_of(Role::Creation).values() {
            if !sheets.contains_key(&name.name) {
                Problem::report(problems, || Problem::unknown("sheet", name.as_str(), sheets.keys()).at(&name.span));
            }
        }
    }

    fn shape(&self, role: Role, shape: &MergedShape, problems: &mut Vec<Problem>) -> Shape {
        if role == Role::Command {
            problems.extend(check_name(&shape.name, true).err());
        }
        let mut fields: NameMap<Field> =
            shape.fields.iter().map(|(name, field)| (name.clone(), self.field(Some(role), field, problems))).collect();
        let creation = self.shapes_of(Role::Creation).get(&shape.name.name);
        if role == Role::Sheet && !creation.is_some_and(|creation| creation.fields.contains_key("notes")) {
            fields.entry(Name::new("notes")).or_insert_with(Field::notes);
        }
        Shape {
            name: shape.name.name.clone(),
            help: shape.help.clone(),
            passive: shape.passive,
            fields,
            origins: shape.origins.clone(),
        }
    }

    fn field(&self, role: Option<Role>, field: &written::Field, problems: &mut Vec<Problem>) -> Field {
        problems.extend(check_name(&field.name, matches!(role, Some(Role::Command | Role::Creation))).err());
        if field.is_secret && !matches!(role, Some(Role::Sheet | Role::Scene)) {
            let problem = Problem::from(RulesMistake::MisplacedSecret);
            problems.push(problem.at(&field.name.span).helped("put `secret` on the field that holds this"));
        }
        let resolved = self.resolve_type(&field.written_type, Problem::has_room(problems)).and_then(|declared| {
            if *declared.item() == Type::Deck
                && (declared != Type::Deck || !matches!(role, Some(Role::Sheet | Role::Scene)))
            {
                return Err(Problem::from(RulesMistake::MisplacedDeck).at(&field.written_type.span));
            }
            Ok(declared)
        });
        // Any value passes for optional text, so one bad type causes no further complaints.
        let declared = resolved
            .map_err(|problem| Problem::report(problems, || problem))
            .unwrap_or(Type::Optional(Box::new(Type::Text)));
        Field {
            name: field.name.name.clone(),
            identifier: field.name.name.identifier().into(),
            default: declared.implied_default(),
            declared,
            help: field.help.clone().unwrap_or_default(),
            written: field.written_type.span.clone(),
            is_secret: field.is_secret,
            is_built_in: false,
        }
    }

    fn resolve_type(&self, written: &WrittenType, suggests: bool) -> Result<Type> {
        let mut resolved = match &written.item {
            ItemType::Range(Some(least), Some(most)) if least > most => {
                return Err(Problem::from(RulesMistake::BackwardRange)
                    .at(&written.span)
                    .helped(format!("write `{most}..{least}`")));
            }
            ItemType::Range(least, most) => {
                Type::Number { least: least.unwrap_or(i64::MIN), most: most.unwrap_or(i64::MAX) }
            }
            ItemType::Words(words) => match &words[..] {
                [word] => self.named_type(word, suggests)?,
                options => {
                    Type::Choice(Arc::new(Choices::new(options.iter().map(|option| option.name.clone()).collect())))
                }
            },
        };
        if written.list {
            resolved = Type::List(Box::new(resolved));
        }
        Ok(if written.optional { Type::Optional(Box::new(resolved)) } else { resolved })
    }

    fn named_type(&self, word: &Word, suggests: bool) -> Result<Type> {
        let declared =
            [(Role::Kind, Type::Entry as fn(usize) -> Type), (Role::Record, Type::Record), (Role::Sheet, Type::Sheet)];
        (Type::NAMED.into_iter().find_map(|(name, named)| word.name.key().eq(name).then_some(named)))
            .or_else(|| {
                declared.iter().find_map(|(role, make)| self.shapes_of(*role).get_index_of(&word.name).map(make))
            })
            .ok_or_else(|| {
                let names = declared.iter().flat_map(|(role, _)| self.shapes_of(*role).keys().map(Name::as_str));
                let names = names.chain(Type::NAMED.map(|(name, _)| name)).take_while(|_| suggests);
                Problem::unknown("type", word.as_str(), names).at(&word.span)
            })
    }

    fn read_defaults(&self, rules: &mut Rulebook, workspace: &mut Workspace, problems: &mut Vec<Problem>) {
        for (role, shape, index, field) in self.fields_in_order_of_need(rules) {
            let declared = shape_mut(rules, role, shape).fields[index].declared.clone();
            if let Some(literal) = &field.default {
                let value =
                    attempt(workspace, problems, |workspace| read_default(rules, workspace, &declared, literal));
                shape_mut(rules, role, shape).fields[index].default = Some(value);
            } else if role.is_none() && declared.implied_default().is_none() {
                Problem::report(problems, || {
                    Problem::from(RulesMistake::SettingWithoutValue)
                        .at(&field.name.span)
                        .helped("add one after its type, as in `= 3`")
                });
            }
        }
    }

    fn read_entries(&mut self, rules: &mut Rulebook, workspace: &mut Workspace, problems: &mut Vec<Problem>) {
        let mut functions: Vec<_> =
            std::mem::take(&mut self.functions).into_iter().map(|function| (function, None)).collect();
        for entry in self.entries.values_mut().flat_map(Declared::values_mut) {
            let Some((kind, _, shape)) = rules.kinds.get_full(&entry.kind.name) else {
                let Word { name, span } = &entry.kind;
                Problem::report(problems, || Problem::unknown("kind", name.as_str(), rules.kinds.keys()).at(span));
                continue;
            };
            let removed = &self.shapes[Role::Kind as usize][kind].removed;
            entry.values.retain(|(name, _)| shape.fields.contains_key(&name.name) || !removed.contains(&name.name));
            let values = attempt(workspace, problems, |workspace| {
                let values = Checker::without_sheets(rules).read_fields(workspace, shape, &entry.values);
                values.map_err(|problem| problem.at(&entry.name.span))
            });
            let index = rules.entries[kind].get_index_of(&entry.name.name).unwrap_or_default();
            rules.entries[kind][index].values = values;
            functions.extend(entry.functions.drain(..).map(|function| (function, Some(EntryId { kind, index }))));
        }
        // The sort is stable, so within a layer an entry's function comes over the plain one.
        functions.sort_by_key(|((position, ..), _)| *position);
        rules.functions = functions
            .into_iter()
            .map(|((_, layer, function), entry)| Definition { function, layer, entry, summary_of: None })
            .collect();
        for (role, shapes) in [(Role::Sheet, &rules.sheets), (Role::Record, &rules.records)] {
            for (merged, shape) in self.shapes[role as usize].values_mut().zip(shapes.values()) {
                rules.functions.extend(merged.summaries.drain(..).map(|(_, layer, function)| Definition {
                    function,
                    layer,
                    entry: None,
                    summary_of: Some((role, shape.name.clone())),
                }));
            }
        }
    }
}

fn shape_mut(rules: &mut Rulebook, role: Option<Role>, index: usize) -> &mut Shape {
    match role {
        None => &mut rules.settings,
        Some(Role::Scene) => &mut rules.scene,
        Some(Role::Kind) => &mut rules.kinds[index],
        Some(Role::Record) => &mut rules.records[index],
        Some(Role::Sheet) => &mut rules.sheets[index],
        Some(Role::Command) => &mut rules.commands[index],
        Some(Role::Creation) => &mut rules.creations[index],
    }
}

/// Makes one value, unless the game is too large already or no more problems would be shown.
fn attempt<T: Default>(
    workspace: &mut Workspace,
    problems: &mut Vec<Problem>,
    make: impl FnOnce(&mut Workspace) -> Result<T>,
) -> T {
    if workspace.is_full() || !Problem::has_room(problems) {
        return T::default();
    }
    workspace.start_value();
    make(workspace).map_err(|problem| problems.push(problem)).unwrap_or_default()
}

/// A default is a value, or the name of a setting.
fn read_default(rules: &Rulebook, workspace: &mut Workspace, declared: &Type, literal: &Literal) -> Result<Value> {
    let checker = Checker::without_sheets(rules);
    let setting = matches!(literal.kind, LiteralKind::Bare).then(|| rules.settings.find(&literal.text())).flatten();
    let setting = setting.and_then(|(_, setting)| Some((setting.default.as_ref()?, setting)));
    workspace.is_quiet = setting.is_some();
    let read = checker.read_in(workspace, declared, literal);
    workspace.is_quiet = false;
    let value = match (read, setting) {
        (Ok(value), setting) if setting.is_none() || *declared.item() != Type::Text => value,
        // A setting that could not be read has been reported already.
        (_, Some((Value::Nothing, _))) if !workspace.is_full() => Value::Nothing,
        (_, Some((value, setting))) => (workspace.copy(value))
            .and_then(|value| checker.fit_in(workspace, declared, value))
            .map_err(|problem| problem.at(&literal.span).beside(&setting.written, "the setting"))?,
        (read, None) => {
            read.map_err(|problem| match crate::diagnostic::nearest(&literal.text(), rules.settings.fields.keys()) {
                Some(near) => problem.or_helped(format!("did you mean the setting `{near}`?")),
                None => problem,
            })?
        }
    };
    Limit::Nesting.allow(value.depth()).map(|()| value).map_err(|problem| {
        problem
            .at(&literal.span)
            .helped("this default holds other defaults; make one of those fields optional with `?`")
    })
}

fn check_name(name: &Word, is_typed_in_lines: bool) -> Result<()> {
    let in_lines = is_typed_in_lines && RESERVED_WORDS.iter().any(|word| name.name.matches(word));
    if in_lines || is_reserved_in_scripts(&name.name.identifier()) {
        let place = if in_lines { "commands" } else { "scripts" };
        return Err(Problem::from(RulesMistake::ReservedWord {
            word: name.name.to_string(),
            place: place.to_string(),
        })
        .at(&name.span)
        .helped(format!("choose another name, such as `{}_value`", name.name)));
    }
    Ok(())
}
