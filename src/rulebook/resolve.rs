//! Looks up every name in the merged rules, and reads every value by its type.

use super::merge::{Merged, MergedEntry, MergedShape};
use super::{Amendment, Checker, Definition, Entry, EntryId, Field, Rulebook, Shape, Type, Value, table_check};
use crate::syntax::command::RESERVED_WORDS;
use crate::syntax::rules::{self as written, ItemType, Role, WrittenType, is_reserved_in_scripts};
use crate::syntax::{Literal, LiteralKind, Name, NameMap, Problem, Result, Word};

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
            is_bundled: false,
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
            tables: std::mem::take(&mut self.tables),
            functions: Vec::new(),
            once_called: Vec::new(),
            charts: std::mem::take(&mut self.charts),
            amendments: Vec::new(),
        };
        self.remove_dependents(&rules);
        let named = |entry: &MergedEntry| {
            (
                entry.name.name.clone(),
                Entry { name: entry.name.name.clone(), values: Vec::new(), origins: entry.origins.clone() },
            )
        };
        rules.entries = rules
            .kinds
            .keys()
            .map(|kind| self.entries.get(kind).into_iter().flat_map(NameMap::values).map(named).collect())
            .collect();
        self.read_defaults(&mut rules, problems);
        self.read_entries(&mut rules, problems);
        table_check::check(&mut rules.tables, problems);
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
                problems.push(
                    Problem::invalid(format!("`{}` names something else already", shape.name.name))
                        .at(&shape.name.span)
                        .helped("choose another name"),
                );
            }
        }
        for creation in self.shapes_of(Role::Creation).values() {
            let found = super::find(self.shapes_of(Role::Sheet), creation.name.as_str(), "sheet");
            problems.extend(found.err().map(|problem| problem.at(&creation.name.span)));
        }
    }

    fn shape(&self, role: Role, shape: &MergedShape, problems: &mut Vec<Problem>) -> Shape {
        if role == Role::Command {
            problems.extend(check_name(&shape.name, true).err());
        }
        let fields =
            shape.fields.iter().map(|(name, field)| (name.clone(), self.field(Some(role), field, problems))).collect();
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
        let resolved = self.resolve_type(&field.written_type).and_then(|declared| {
            if *declared.item() == Type::Deck
                && (declared != Type::Deck || !matches!(role, Some(Role::Sheet | Role::Scene)))
            {
                return Err(Problem::invalid("a deck is a field of a sheet or of the scene, by itself")
                    .at(&field.written_type.span));
            }
            Ok(declared)
        });
        // Any value passes for optional text, so one bad type causes no further complaints.
        let declared =
            resolved.map_err(|problem| problems.push(problem)).unwrap_or(Type::Optional(Box::new(Type::Text)));
        Field {
            name: field.name.name.clone(),
            identifier: field.name.name.identifier().into(),
            default: declared.implied_default(),
            declared,
            help: field.help.clone().unwrap_or_default(),
            written: field.written_type.span.clone(),
        }
    }

    fn resolve_type(&self, written: &WrittenType) -> Result<Type> {
        let mut resolved = match &written.item {
            ItemType::Range(Some(least), Some(most)) if least > most => {
                return Err(Problem::invalid("this range runs backwards")
                    .at(&written.span)
                    .helped(format!("write `{most}..{least}`")));
            }
            ItemType::Range(least, most) => {
                Type::Number { least: least.unwrap_or(i64::MIN), most: most.unwrap_or(i64::MAX) }
            }
            ItemType::Words(words) => match &words[..] {
                [word] => self.named_type(word)?,
                options => Type::Choice(options.iter().map(|option| option.name.clone()).collect()),
            },
        };
        if written.list {
            resolved = Type::List(Box::new(resolved));
        }
        Ok(if written.optional { Type::Optional(Box::new(resolved)) } else { resolved })
    }

    fn named_type(&self, word: &Word) -> Result<Type> {
        let declared =
            [(Role::Kind, Type::Entry as fn(usize) -> Type), (Role::Record, Type::Record), (Role::Sheet, Type::Sheet)];
        (Type::NAMED.into_iter().find_map(|(name, named)| word.name.key().eq(name).then_some(named)))
            .or_else(|| {
                declared.iter().find_map(|(role, make)| self.shapes_of(*role).get_index_of(&word.name).map(make))
            })
            .ok_or_else(|| {
                let names = declared.iter().flat_map(|(role, _)| self.shapes_of(*role).keys().map(Name::as_str));
                Problem::unknown("type", word.as_str(), names.chain(Type::NAMED.map(|(name, _)| name))).at(&word.span)
            })
    }

    /// Removes each entry that names a removed one, and then those that name these.
    fn remove_dependents(&mut self, rules: &Rulebook) {
        while let Some((gone_kind, gone, layer)) = self.removed.pop() {
            let Some(gone_kind) =
                rules.kinds.get_index_of(&gone_kind).filter(|_| !self.entries[&gone_kind].contains_key(&gone))
            else {
                continue;
            };
            for (kind, shape) in &rules.kinds {
                let Some(entries) = self.entries.get_mut(kind) else { continue };
                let needy: Vec<_> = entries
                    .extract_if(.., |_, entry| mentions(rules, shape, &entry.values, (gone_kind, &gone)))
                    .collect();
                for (name, entry) in needy {
                    self.retire(&entry.functions);
                    self.amendments.push(Amendment {
                        layer: layer.clone(),
                        text: format!("removes {kind} {name}, which needs {gone}"),
                        is_side_effect: true,
                    });
                    self.removed.push((kind.clone(), name, layer.clone()));
                }
            }
        }
    }

    fn read_defaults(&self, rules: &mut Rulebook, problems: &mut Vec<Problem>) {
        let settings =
            self.settings.values().map(|(field, _)| field).enumerate().map(|(index, field)| (None, 0, index, field));
        let roles = [Role::Record, Role::Kind, Role::Sheet, Role::Scene, Role::Command, Role::Creation];
        let fields = roles.into_iter().flat_map(|role| {
            let shapes = self.shapes_of(role).values().enumerate();
            shapes.flat_map(move |(shape, merged)| {
                merged.fields.values().enumerate().map(move |(index, field)| (Some(role), shape, index, field))
            })
        });
        for (role, shape, index, field) in settings.chain(fields) {
            let declared = shape_mut(rules, role, shape).fields[index].declared.clone();
            match field.default.as_ref().map(|literal| read_default(rules, &declared, literal)) {
                Some(Ok(value)) => shape_mut(rules, role, shape).fields[index].default = Some(value),
                Some(Err(problem)) => {
                    problems.push(problem);
                    shape_mut(rules, role, shape).fields[index].default = Some(Value::Nothing);
                }
                None if role.is_none() && declared.implied_default().is_none() => {
                    problems.push(
                        Problem::invalid("a setting needs a value")
                            .at(&field.name.span)
                            .helped("add one after its type, as in `= 3`"),
                    );
                }
                None => {}
            }
        }
    }

    fn read_entries(&mut self, rules: &mut Rulebook, problems: &mut Vec<Problem>) {
        let mut functions: Vec<_> =
            std::mem::take(&mut self.functions).into_iter().map(|function| (function, None)).collect();
        for entry in self.entries.values_mut().flat_map(NameMap::values_mut) {
            let Ok((kind, shape)) = super::find(&rules.kinds, entry.kind.as_str(), "kind")
                .map_err(|problem| problems.push(problem.at(&entry.kind.span)))
            else {
                continue;
            };
            let removed = &self.shapes[Role::Kind as usize][kind].removed;
            entry.values.retain(|(name, _)| shape.fields.contains_key(&name.name) || !removed.contains(&name.name));
            let values = Checker::without_sheets(rules)
                .read_fields(shape, &entry.values)
                .map_err(|problem| problems.push(problem.at(&entry.name.span)));
            let index = rules.entries[kind].get_index_of(&entry.name.name).unwrap_or_default();
            rules.entries[kind][index].values = values.unwrap_or_default();
            functions.extend(entry.functions.drain(..).map(|function| (function, Some(EntryId { kind, index }))));
        }
        // The sort is stable, so within a layer an entry's function comes over the plain one.
        functions.sort_by_key(|((position, ..), _)| *position);
        rules.functions =
            functions.into_iter().map(|((_, layer, function), entry)| Definition { function, layer, entry }).collect();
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

/// A default is a value, or the name of a setting.
fn read_default(rules: &Rulebook, declared: &Type, literal: &Literal) -> Result<Value> {
    let checker = Checker::without_sheets(rules);
    let setting = matches!(literal.kind, LiteralKind::Bare).then(|| rules.settings.find(&literal.text())).flatten();
    match (checker.read(declared, literal), setting.and_then(|(_, setting)| Some((setting.default.clone()?, setting))))
    {
        (Ok(value), setting) if setting.is_none() || *declared.item() != Type::Text => Ok(value),
        // A setting that could not be read has been reported already.
        (_, Some((Value::Nothing, _))) => Ok(Value::Nothing),
        (_, Some((value, setting))) => checker
            .fit(declared, value)
            .map_err(|problem| problem.at(&literal.span).beside(&setting.written, "the setting")),
        (read, None) => {
            read.map_err(|problem| match crate::syntax::nearest(&literal.text(), rules.settings.fields.keys()) {
                Some(near) => problem.or_helped(format!("did you mean the setting `{near}`?")),
                None => problem,
            })
        }
    }
}

fn check_name(name: &Word, is_typed_in_lines: bool) -> Result<()> {
    let in_lines = is_typed_in_lines && RESERVED_WORDS.iter().any(|word| name.name.matches(word));
    if in_lines || is_reserved_in_scripts(&name.name.identifier()) {
        let place = if in_lines { "commands" } else { "scripts" };
        return Err(Problem::invalid(format!("`{}` is a reserved word in {place}", name.name))
            .at(&name.span)
            .helped(format!("choose another name, such as `{}_value`", name.name)));
    }
    Ok(())
}

fn mentions(rules: &Rulebook, shape: &Shape, pairs: &[(Word, Literal)], entry: (usize, &Name)) -> bool {
    pairs.iter().any(|(name, literal)| {
        let items =
            if let LiteralKind::List(items) = &literal.kind { &items[..] } else { std::slice::from_ref(literal) };
        shape.fields.get(&name.name).is_some_and(|field| {
            items.iter().any(|item| match (field.declared.item(), &item.kind) {
                (Type::Entry(kind), _) => *kind == entry.0 && entry.1.matches(&item.text()),
                (Type::Record(record), LiteralKind::Record(pairs)) => {
                    mentions(rules, &rules.records[*record], pairs, entry)
                }
                _ => false,
            })
        })
    })
}
