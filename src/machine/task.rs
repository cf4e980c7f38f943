//! What the machine is asked to run, and the machine at work on it.

use super::{Machine, Pending, Stop};
use crate::chance::Chance;
use crate::compile::{Code, Context, Expression, FunctionId, Key, List, Program, Shared, Unit, Value};
use crate::diagnostic::{Name, OddsMistake, Problem, Result, ScriptMistake, Span};
use crate::rulebook::{self, Rulebook, Shape};
use crate::syntax::Word;
use crate::syntax::rules::Role;

/// A game's command or creation, with its arguments read.
pub struct Call {
    pub context: Context,
    pub role: Role,
    /// The index of the command or creation.
    pub shape: usize,
    /// The index of its function's name.
    pub function: u32,
    /// One for each parameter.
    pub arguments: Vec<rulebook::Value>,
    /// The parameters, and for a creation the fields, that the line gave.
    pub given: Vec<Word>,
}

impl Call {
    /// Where the line gives the parameter or field, if it does.
    pub fn place_of(&self, name: &Name) -> Option<&Span> {
        self.given.iter().find(|given| given.name == *name).map(|given| &given.span)
    }

    pub fn shape(&self) -> &Shape {
        let rules = self.context.rules();
        &(if self.role == Role::Creation { &rules.creations } else { &rules.commands })[self.shape]
    }
}

#[derive(Clone, Copy)]
pub enum Task<'task> {
    Command(&'task Call),
    Expression(&'task Expression),
    /// A built-in verb that has no script, such as `edit`.
    Verb(&'task Context),
}

pub struct Executor<'task> {
    pub machine: &'task mut Machine,
    pub chance: &'task mut Chance,
    pub task: Task<'task>,
    pub(super) context: &'task Context,
    pub(super) program: &'task Program,
    pub(super) rules: &'task Rulebook,
    /// Set by the step that fails in order to pause.
    pub(super) question: Option<Box<Pending>>,
}

impl<'task> Task<'task> {
    pub fn context(self) -> &'task Context {
        match self {
            Self::Command(call) => &call.context,
            Self::Expression(expression) => &expression.context,
            Self::Verb(context) => context,
        }
    }

    #[inline]
    pub(super) fn unit(self, program: &'task Program, index: u32) -> &'task Unit {
        match self {
            Self::Expression(Expression { unit: Some(unit), .. }) if index == FunctionId::EXPRESSION.unit => unit,
            _ => program.unit(index),
        }
    }
}

impl Machine {
    pub fn on<'task>(&'task mut self, task: Task<'task>, chance: &'task mut Chance) -> Executor<'task> {
        let context = task.context();
        let (program, rules) = (&*context.program, &**context.rules());
        Executor { machine: self, chance, task, context, program, rules, question: None }
    }
}

impl<'task> Executor<'task> {
    #[inline]
    pub(super) fn code(&self, function: FunctionId) -> Result<&'task Code> {
        self.task.unit(self.program, function.unit).code(function.index)
    }

    /// The command that is running, for what an expression may not do.
    pub(super) fn call(&self) -> Result<&'task Call> {
        let Task::Command(call) = self.task else {
            return Err(match self.task {
                Task::Expression(_) => Problem::from(OddsMistake::ExpressionActs),
                _ => Problem::from(ScriptMistake::SummaryActs),
            });
        };
        Ok(call)
    }

    /// Whether anyone will see the dice and the narration.
    pub(super) fn is_shown(&mut self) -> bool {
        self.chance.log().is_some()
    }

    /// Sets the task's command up to run.
    pub fn start_command(&mut self) -> Result<()> {
        let call = self.call()?;
        let (shape, commands) = (call.shape(), self.rules.commands.len());
        let index = call.shape + if call.role == Role::Creation { commands } else { 0 };
        let mut arguments = self.program.default_arguments(index, shape).clone();
        for (index, _, field) in call.given.iter().filter_map(|given| shape.fields.get_full(&given.name)) {
            let value = self.typed(&field.declared, &call.arguments[index]);
            Shared::make_mut(&mut arguments).insert(&Key::new(&*field.identifier), value)?;
        }
        let function = self.newest(call.function, u32::MAX)?;
        self.start(function, Value::Unset, [Value::Sheet(call.context.actor), Value::Map(arguments)])
    }

    /// Sets the task's expression up to run, with a value for each of its references.
    pub fn start_expression(&mut self, references: Vec<Value>) -> Result<()> {
        self.start(FunctionId::EXPRESSION, Value::Unset, [List::unchecked(references).into()])
    }

    /// Runs a `summary()`, by the index of its name, to its end.
    pub fn summarise(&mut self, name: u32, this: Value) -> Result<String> {
        let function = self.newest(name, u32::MAX)?;
        self.start(function, this, [])?;
        let said = match self.resume()? {
            Stop::Returned(Value::Nothing) => {
                Err(Problem::unexpected("`summary()` to give text", "nothing").helped("end it with the words to show"))
            }
            Stop::Returned(said) => self.spoken(&said),
            _ => Ok(String::new()),
        };
        said.map_err(|problem| problem.at(&self.rules.functions[function.unit as usize].function.name.span))
    }

    /// Points a problem at the function of the task's command, or at the task's expression.
    pub fn placed_at_heading(&self, problem: Problem) -> Problem {
        let heading = match self.task {
            Task::Command(call) => {
                let newest = self.program.overrides.definitions(call.function).last();
                newest.map(|&newest| &self.rules.functions[newest as usize].function.name.span)
            }
            Task::Expression(expression) => Some(&expression.span),
            Task::Verb(_) => None,
        };
        heading.into_iter().fold(problem, Problem::at)
    }
}
