//! Stacks layers: later declarations replace, change and remove earlier ones.

mod declared;

use std::sync::Arc;

pub(super) use declared::Declared;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Amendment, Layer, Origin, Purpose, Rulebook, Table};
use crate::diagnostic::{LineMistake, Name, NameMap, Problem, Result, RulesMistake, Span};
use crate::syntax::rules::{self as written, Chart, Declaration, Function, Role};
use crate::syntax::{Literal, Word};

/// The rules as written, before any name in them is looked up.
#[derive(Default)]
pub(super) struct Merged {
    pub title: Option<String>,
    pub credits: Vec<String>,
    pub settings: Declared<(written::Field, Vec<Origin>)>,
    /// In the order of `Role::ALL`.
    pub shapes: [Declared<MergedShape>; 6],
    /// By kind.
    pub entries: Declared<Declared<MergedEntry>>,
    pub tables: Declared<Table>,
    /// With the position of the layer, and its name.
    pub functions: Vec<(usize, Name, Arc<Function>)>,
    /// Where each plain function was last declared.
    latest_functions: FxHashMap<Arc<str>, Origin>,
    pub once_called: Vec<String>,
    pub charts: Vec<Chart>,
    pub amendments: Vec<Amendment>,
    /// The kind and name of each entry that was removed, and the layer that did it.
    pub removed: Vec<(Name, Name, Name)>,
}

pub(super) struct MergedShape {
    pub name: Word,
    pub help: String,
    pub passive: bool,
    pub fields: Declared<written::Field>,
    /// Fields that entries written earlier may still give.
    pub removed: FxHashSet<Name>,
    pub summaries: Vec<(usize, Name, Arc<Function>)>,
    pub origins: Vec<Origin>,
}

pub(super) struct MergedEntry {
    pub kind: Word,
    pub name: Word,
    /// A changed field appears again, until `tidy` drops what it replaces.
    pub values: Vec<(Word, Literal)>,
    pub functions: Vec<(usize, Name, Arc<Function>)>,
    pub origins: Vec<Origin>,
}

impl Rulebook {
    /// Merges `layers`, the game's own first. With problems the result is only good for finding more.
    pub fn build(game: &Name, layers: &[Arc<Layer>], problems: &mut Vec<Problem>) -> Self {
        let mut merged = Merged::default();
        for (position, layer) in layers.iter().enumerate() {
            let mut stacking = Stacking { merged: &mut merged, layer, position, suggests: true };
            // Within a layer, order does not matter: what is declared comes before what changes it.
            let (declared, changes): (Vec<_>, Vec<_>) =
                layer.declarations().partition(|declaration| !is_change(declaration));
            for declaration in declared.into_iter().chain(changes) {
                if let Err(problem) = stacking.apply(declaration) {
                    Problem::report(problems, || problem);
                    stacking.suggests = Problem::has_room(problems);
                }
            }
        }
        merged.tidy();
        merged.resolve(game, problems)
    }
}

fn is_change(declaration: &Declaration) -> bool {
    match declaration {
        Declaration::Shape(written::Shape { change, .. })
        | Declaration::Entry(written::Entry { change, .. })
        | Declaration::Table(written::Table { change, .. }) => *change,
        _ => matches!(declaration, Declaration::Set(..) | Declaration::Remove { .. }),
    }
}

impl Merged {
    /// Does once what would be slow to do at every removal and change.
    fn tidy(&mut self) {
        self.settings.restore_order();
        for shapes in &mut self.shapes {
            shapes.restore_order();
            shapes.values_mut().for_each(|shape| shape.fields.restore_order());
        }
        self.entries.restore_order();
        for entries in self.entries.values_mut() {
            entries.restore_order();
            for entry in entries.values_mut().filter(|entry| entry.origins.len() > 1) {
                let mut seen = FxHashSet::default();
                entry.values.reverse();
                entry.values.retain(|(name, _)| seen.insert(name.name.clone()));
                entry.values.reverse();
            }
        }
    }

    /// Notes what a removed function called, so that those functions are not thought unused.
    pub fn retire(&mut self, functions: &[(usize, Name, Arc<Function>)]) {
        for (_, _, function) in functions {
            self.once_called.extend(function.words().map(str::to_owned));
        }
    }
}

struct Stacking<'build> {
    merged: &'build mut Merged,
    layer: &'build Layer,
    position: usize,
    /// Whether another problem would be shown, and so is worth a suggestion.
    suggests: bool,
}

fn check_summary(role: Role, function: &Function) -> Result<()> {
    let problem = if !matches!(role, Role::Sheet | Role::Record) || function.name.as_str() != "summary" {
        Problem::from(RulesMistake::MisplacedFunction { what: role.keyword().to_string() })
            .helped("move it outside the braces; only a sheet or a record holds one, `fn summary()`")
    } else if !function.parameters.is_empty() {
        Problem::from(RulesMistake::SummaryWithParameters)
            .helped("write `fn summary()`, and read fields as `this.NAME`")
    } else {
        return Ok(());
    };
    Err(problem.at(&function.name.span))
}

fn twice(name: &Word, earlier: &Span) -> Problem {
    Problem::from(LineMistake::GivenTwice { name: name.name.to_string() })
        .at(&name.span)
        .beside(earlier, "first given here")
        .helped("rename or delete one of them")
}

fn check_distinct<'names>(names: impl Iterator<Item = &'names Word>) -> Result<()> {
    let mut seen = NameMap::default();
    names.into_iter().try_for_each(|name| {
        seen.insert(name.name.clone(), &name.span).map_or(Ok(()), |earlier| Err(twice(name, earlier)))
    })
}

impl Stacking<'_> {
    fn origin(&self, span: &Span) -> Origin {
        Origin { layer: self.layer.name.clone(), span: span.clone() }
    }

    fn amend(&mut self, text: std::fmt::Arguments<'_>) {
        if matches!(self.layer.purpose, Purpose::Extends(_)) {
            self.merged.amendments.push(Amendment {
                layer: self.layer.name.clone(),
                text: text.to_string(),
                is_side_effect: false,
            });
        }
    }

    /// Records a declaration that adds or replaces, and fails if this layer made the same one before.
    fn declare(&mut self, what: &str, name: &Word, earlier: Option<Origin>) -> Result<()> {
        self.amend(format_args!("{} {what} {}", if earlier.is_some() { "replaces" } else { "adds" }, name.name));
        earlier
            .filter(|earlier| Arc::ptr_eq(&earlier.layer.shared(), &self.layer.name.shared()))
            .map_or(Ok(()), |earlier| Err(twice(name, &earlier.span)))
    }

    fn apply(&mut self, declaration: &Declaration) -> Result<()> {
        if matches!(self.layer.purpose, Purpose::Tables) {
            needs_no_game(declaration)?;
        }
        match declaration {
            Declaration::Game { title, .. } => self.merged.title.clone_from(title),
            Declaration::Extends(_) | Declaration::Script(_) | Declaration::Test(_) => {}
            Declaration::Credit(credit) => self.merged.credits.push(credit.clone()),
            Declaration::Chart(chart) => self.merged.charts.push(chart.clone()),
            Declaration::Setting(field) => {
                let earlier = self
                    .merged
                    .settings
                    .insert(field.name.name.clone(), (field.clone(), vec![self.origin(&field.name.span)]));
                self.declare("setting", &field.name, earlier.map(|(_, mut origins)| origins.swap_remove(0)))?;
            }
            Declaration::Set(name, value) => {
                let origin = self.origin(&name.span.to(&value.span));
                let (field, origins) = self.merged.settings.existing(name, "setting", self.suggests)?;
                if let Some(earlier) =
                    origins[1..].last().filter(|earlier| Arc::ptr_eq(&earlier.span.source, &name.span.source))
                {
                    return Err(twice(name, &earlier.span));
                }
                field.default = Some(value.clone());
                origins.push(origin);
                self.amend(format_args!("sets {} to {}", name.name, value.text()));
            }
            Declaration::Remove { what, name } => self.remove(what, name)?,
            Declaration::Shape(shape) => self.shape(shape)?,
            Declaration::Entry(entry) => self.entry(entry)?,
            Declaration::Table(table) if table.change => {
                let origin = self.origin(&table.span);
                self.merged.tables.existing(&table.name, "table", self.suggests)?.change(table, origin);
                self.amend(format_args!("changes table {}", table.name.name));
            }
            Declaration::Table(table) => {
                check_distinct(table.columns.iter())?;
                let earlier =
                    self.merged.tables.insert(table.name.name.clone(), Table::new(table, self.origin(&table.span)));
                self.declare("table", &table.name, earlier.map(|mut table| table.origins.swap_remove(0)))?;
            }
            Declaration::Function(function) => {
                let name = function.name.name.shared();
                self.declare("function", &function.name, self.merged.latest_functions.get(&name).cloned())?;
                self.merged.latest_functions.insert(name, self.origin(&function.name.span));
                self.merged.functions.push((self.position, self.layer.name.clone(), function.clone()));
            }
        }
        Ok(())
    }

    fn shape(&mut self, shape: &written::Shape) -> Result<()> {
        check_distinct(shape.fields.iter().map(|field| &field.name))?;
        if shape.passive && shape.role != Role::Kind {
            return Err(Problem::from(RulesMistake::PassiveNotKind).at(&shape.name.span));
        }
        shape.functions.iter().try_for_each(|function| check_summary(shape.role, function))?;
        check_distinct(shape.functions.iter().map(|function| &function.name))?;
        let (origin, what) = (self.origin(&shape.span), shape.role.keyword());
        let shapes = &mut self.merged.shapes[shape.role as usize];
        // Every layer's `scene` adds to the one scene.
        if shape.role == Role::Scene && !shapes.is_empty() || shape.change && shape.role != Role::Scene {
            self.amend(format_args!("changes {what} {}", shape.name.name));
        } else {
            let fresh = MergedShape {
                name: shape.name.clone(),
                help: String::new(),
                passive: false,
                fields: Declared::default(),
                removed: FxHashSet::default(),
                summaries: Vec::new(),
                origins: Vec::new(),
            };
            let earlier = shapes.insert(shape.name.name.clone(), fresh);
            earlier.iter().for_each(|earlier| self.merged.retire(&earlier.summaries));
            self.declare(what, &shape.name, earlier.and_then(|earlier| earlier.origins.into_iter().next()))?;
        }
        let merged = self.merged.shapes[shape.role as usize].existing(&shape.name, what, self.suggests)?;
        merged.origins.push(origin);
        merged.passive |= shape.passive;
        let summary = |function: &Arc<Function>| (self.position, self.layer.name.clone(), function.clone());
        merged.summaries.extend(shape.functions.iter().map(summary));
        shape.help.iter().for_each(|help| merged.help.clone_from(help));
        for field in &shape.fields {
            let help = field.help.clone().or_else(|| merged.fields.get(&field.name.name)?.help.clone());
            // A layer that only changes a type or a default must not give a secret away.
            let is_secret = field.is_secret || merged.fields.get(&field.name.name).is_some_and(|old| old.is_secret);
            merged.fields.insert(field.name.name.clone(), written::Field { help, is_secret, ..field.clone() });
        }
        for name in &shape.removed {
            merged.fields.take(name, format_args!("field of {}", shape.name.name), self.suggests)?;
            merged.removed.insert(name.name.clone());
        }
        Ok(())
    }

    fn entry(&mut self, entry: &written::Entry) -> Result<()> {
        check_distinct(entry.values.iter().map(|(name, _)| name))?;
        check_distinct(entry.functions.iter().map(|function| &function.name))?;
        let origin = self.origin(&entry.span);
        let functions: Vec<_> =
            entry.functions.iter().map(|function| (self.position, self.layer.name.clone(), function.clone())).collect();
        if entry.change {
            self.merged.shapes[Role::Kind as usize].existing(&entry.kind, "kind", self.suggests)?;
            let entries = self.merged.entries.get_or_default(&entry.kind.name);
            let merged = entries.existing(&entry.name, &entry.kind.name, self.suggests)?;
            merged.values.extend(entry.values.iter().cloned());
            merged.functions.extend(functions);
            merged.origins.push(origin);
            self.amend(format_args!("changes {} {}", entry.kind.name, entry.name.name));
            return Ok(());
        }
        let merged = MergedEntry {
            kind: entry.kind.clone(),
            name: entry.name.clone(),
            values: entry.values.clone(),
            functions,
            origins: vec![origin],
        };
        let earlier = self.merged.entries.get_or_default(&entry.kind.name).insert(entry.name.name.clone(), merged);
        earlier.iter().for_each(|earlier| self.merged.retire(&earlier.functions));
        self.declare(entry.kind.as_str(), &entry.name, earlier.map(|mut earlier| earlier.origins.swap_remove(0)))
    }

    fn remove(&mut self, what: &Word, name: &Word) -> Result<()> {
        let merged = &mut *self.merged;
        if what.name.matches("table") {
            merged.tables.take(name, "table", self.suggests)?;
        } else if what.name.matches("setting") {
            merged.settings.take(name, "setting", self.suggests)?;
        } else if let Some(role) = Role::ALL.into_iter().find(|role| what.name.matches(role.keyword())) {
            let shape = merged.shapes[role as usize].take(name, role.keyword(), self.suggests)?;
            merged
                .once_called
                .extend([shape.name.name.identifier(), format!("create_{}", shape.name.name.identifier())]);
            merged.retire(&shape.summaries);
            let entries = if role == Role::Kind { merged.entries.remove(&name.name) } else { None };
            entries.iter().flat_map(|entries| entries.values()).for_each(|entry| merged.retire(&entry.functions));
        } else {
            merged.shapes[Role::Kind as usize].existing(what, "kind", self.suggests)?;
            let entry = merged.entries.get_or_default(&what.name).take(name, &what.name, self.suggests)?;
            merged.retire(&entry.functions);
            merged.removed.push((what.name.clone(), name.name.clone(), self.layer.name.clone()));
        }
        self.amend(format_args!("removes {} {}", what.name, name.name));
        Ok(())
    }
}

fn needs_no_game(declaration: &Declaration) -> Result<()> {
    let place = match declaration {
        Declaration::Setting(written::Field { name, .. })
        | Declaration::Set(name, _)
        | Declaration::Shape(written::Shape { name, .. })
        | Declaration::Entry(written::Entry { name, .. }) => name,
        Declaration::Remove { what, .. } if !what.name.matches("table") => what,
        Declaration::Function(function) => &function.name,
        _ => return Ok(()),
    };
    Err(Problem::from(RulesMistake::NoGameNamed)
        .at(&place.span)
        .helped("start it with a line such as `extends GAME`, or `game NAME` for a new game"))
}
