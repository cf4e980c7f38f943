//! The fields that a command's arguments fill: a game's parameters, a sheet or the settings.

use super::reader::{Command, Reader};
use crate::play::bind;
use crate::rulebook::{Field, Rulebook, Shape, Type};
use crate::syntax::command::{Token, TokenKind};

pub(super) struct Form<'table> {
    pub rules: &'table Rulebook,
    pub fields: Vec<&'table Field>,
    /// How many arguments come before the fields, to name a sheet or its kind.
    pub leading: usize,
    /// Whether `new` has yet to be given a name.
    pub needs_name: bool,
    /// The field that each of the other arguments fills, if any takes it.
    pub filled: Vec<Option<&'table Field>>,
}

impl<'table> Form<'table> {
    pub fn open(&self) -> impl Iterator<Item = &'table Field> {
        self.fields.iter().copied().filter(|field| !self.filled.iter().flatten().any(|given| given.name == field.name))
    }

    pub fn field(&self, name: &str) -> Option<&'table Field> {
        self.fields.iter().copied().find(|field| field.name.matches(name))
    }
}

impl<'table> Reader<'table> {
    pub fn form(&self, command: &Command) -> Option<Form<'table>> {
        let mut form = match command.built_in.map(|verb| verb.name) {
            None => self.rules(command).and_then(|rules| Some(blank(rules, rules.commands.get(&command.name)?)))?,
            // This one setting is the interpreter's own.
            Some("set") if command.arguments.iter().any(|token| token.text().starts_with("odds")) => return None,
            Some("set") => self.rules(command).map(|rules| blank(rules, &rules.settings))?,
            Some("new") => self.new_form(command)?,
            Some("edit") => self.edit_form(command)?,
            Some(_) => return None,
        };
        form.filled = self.fill(&form, &command.arguments[form.leading..]);
        Some(form)
    }

    fn new_form(&self, command: &Command) -> Option<Form<'table>> {
        let rules = self.rules(command)?;
        let named = command.arguments.first().and_then(|token| rules.sheets.get(&token.word().name));
        let sheet = named.or(rules.sheets.values().next())?;
        let mut form = blank(rules, sheet);
        form.fields.splice(..0, rules.creations.get(&sheet.name).iter().flat_map(|creation| creation.fields.values()));
        let name = command.arguments.get(usize::from(named.is_some()));
        let is_flag = |token: &Token| form.field(token.text()).is_some_and(|field| field.declared == Type::Flag);
        let is_named = name.is_some_and(|token| is_plain(token) && !is_flag(token));
        Some(Form { leading: usize::from(named.is_some()) + usize::from(is_named), needs_name: name.is_none(), ..form })
    }

    fn edit_form(&self, command: &Command) -> Option<Form<'table>> {
        let name = command.arguments.first().filter(|token| is_plain(token));
        let form = match name {
            Some(name) if name.is("scene") => self.rules(command).map(|rules| blank(rules, &rules.scene))?,
            Some(name) => {
                let sheet = self.character_named(name.word().as_str())?;
                let rules = self.view.rules(&sheet.game)?;
                blank(rules, sheet.shape(rules)?)
            }
            None => self.rules(command).and_then(|rules| Some(blank(rules, self.acting_shape(command, rules)?)))?,
        };
        Some(Form { leading: usize::from(name.is_some()), ..form })
    }

    /// The kind of sheet of whoever would play the command.
    pub fn acting_shape(&self, command: &Command, rules: &'table Rulebook) -> Option<&'table Shape> {
        let named = command.clauses.iter().find(|(keyword, _)| *keyword == "as");
        let named = named.and_then(|(_, words)| self.character_named(words.first()?.word().as_str()));
        let actor = named.or(self.character).filter(|sheet| sheet.game == rules.game);
        actor.map_or(rules.sheets.values().next(), |sheet| sheet.shape(rules))
    }

    /// Binds the arguments as playing would, passing over each that does not fit.
    fn fill(&self, form: &Form<'table>, arguments: &[Token]) -> Vec<Option<&'table Field>> {
        let try_binding = |tokens: &[Token]| {
            self.state.world.checking(form.rules, |checker| bind(&form.fields, tokens, "", checker)).ok()
        };
        let (mut accepted, mut edits) = (Vec::new(), Vec::new());
        for token in arguments {
            let swept = self.query.and_then(|_| token.values().sweep().ok()?.into_iter().next());
            accepted.push(swept.map_or_else(|| token.clone(), |first| token.with_values(first)));
            match try_binding(&accepted) {
                Some(bound) => edits = bound.0,
                None => drop(accepted.pop()),
            }
        }
        let field_of = |token: &Token| {
            let is_its =
                |edit: &&crate::play::Edit| edit.span.start == token.span.start && edit.span.text() == token.text();
            edits.iter().find(is_its).map(|edit| form.fields[edit.field])
        };
        arguments.iter().map(field_of).collect()
    }
}

fn blank<'table>(rules: &'table Rulebook, shape: &'table Shape) -> Form<'table> {
    Form { rules, fields: shape.fields.values().collect(), leading: 0, needs_name: false, filled: Vec::new() }
}

fn is_plain(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Plain(_))
}
