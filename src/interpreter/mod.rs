//! Runs any line. This is the library's front door.

mod assisting;
mod builder;
mod export;
mod journaling;
mod misfits;
mod opening;
mod outline;
mod pausing;
mod prepare;
mod query;
mod replay;
mod report;
mod request;
mod testing;
mod transaction;
mod verb;
mod verbs;
mod wording;

use std::path::Path;
use std::sync::Arc;

pub use builder::Builder;
pub(crate) use export::Content;
pub use export::{Export, FileFormat};
pub use outline::{Character, Declaration, Field, FieldType, Game, Kind, Viewer};
pub use pausing::{Pause, Waiting};
pub use replay::Reply;
pub use report::{Block, Case, Odds, Page, Report};

use crate::campaign::Campaign;
use crate::chance::Random;
use crate::chance::exact::Watcher;
use crate::diagnostic::{Name, Notice, Problem, Result, Source, Span};
use crate::load::{LoadedRules, Package};
use crate::machine::{Machine, Player};
use crate::rulebook::{Files, NoFiles, Rulebook, read_text};
use crate::state::{Seat, State};
use crate::syntax::command::{Statement, covered, parse_line};
use assisting::Preview;
use misfits::Misfits;
use request::Request;
use verb::Verbs;

const _: fn() = || {
    fn is_send<T: Send>() {}
    is_send::<(Interpreter, Pause, Report, Problem)>();
};

/// The rules, the sheets and the dice of one table. It can move between threads.
pub struct Interpreter {
    verbs: &'static Verbs,
    state: State,
    campaign: Campaign,
    /// The saved seat when the campaign was first read.
    opened_at: Option<Seat>,
    /// The campaign that the running line has opened, to play in once that line is done.
    next_campaign: Option<(Campaign, State)>,
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the program remembers a campaign"))]
    has_switched: bool,
    misfits: Misfits,
    loaded_rules: Arc<LoadedRules>,
    preview: Preview,
    random: Random,
    machine: Machine,
    files: Arc<dyn Files>,
    player: Option<Arc<dyn Player>>,
    watcher: Option<Arc<dyn Watcher>>,
    threads: usize,
    notices: Vec<Problem>,
    /// Whether this interpreter is running a `test` block of a rules file.
    is_testing: bool,
}

impl Interpreter {
    /// A table with only the bundled games, no files, nothing saved and nobody to ask.
    fn new(verbs: &'static Verbs, random: Random) -> Self {
        Self {
            verbs,
            state: State::default(),
            campaign: Campaign::in_memory(),
            opened_at: None,
            next_campaign: None,
            has_switched: false,
            misfits: Misfits::default(),
            loaded_rules: Arc::default(),
            preview: Preview::default(),
            random,
            machine: Machine::default(),
            files: Arc::new(NoFiles),
            player: None,
            watcher: None,
            threads: 0,
            notices: Vec::new(),
            is_testing: false,
        }
    }

    /// Runs a line and gives a report for each command in it. A line that fails changes nothing.
    pub fn run(&mut self, line: &str) -> Result<Vec<Report>> {
        let mut reports = Vec::new();
        self.run_reporting(line, &mut |report| reports.push(report))?;
        Ok(reports)
    }

    /// Like [`run`](Self::run), but hands over each report as soon as its line has taken effect.
    /// The difference shows with `run FILE`, whose lines take effect one by one.
    pub fn run_reporting(&mut self, line: &str, report: &mut dyn FnMut(Report)) -> Result<()> {
        let line = Span::typed(line);
        let statements = parse_line(&line)?;
        self.catch_up()?;
        let Some(file) = self.text_to_run(&statements)? else {
            return self.transact_as_known(&statements).map(|reports| reports.into_iter().for_each(report));
        };
        for line in file.lines() {
            let statements = parse_line(&line)?;
            if !statements.is_empty() {
                report(Report::Echo(line.text().trim().to_owned()));
                self.transact(&statements)?.into_iter().for_each(&mut *report);
            }
        }
        Ok(())
    }

    /// The text of the file, if the statements are one `run`.
    fn text_to_run(&self, statements: &[Statement]) -> Result<Option<Span>> {
        let Some(path) = self.file_to_run(&self.scope().expand(statements)?.statements) else { return Ok(None) };
        let text = read_text(&*self.files, Path::new(path.text())).map_err(|problem| problem.at(&path))?;
        Ok(Some(Span::whole(Source::new(Some(path.text()), &text))))
    }

    fn file_to_run(&self, statements: &[Statement]) -> Option<Span> {
        let [statement] = statements else { return None };
        let request = self.request(statement, &[]).ok()?;
        covered(request.tokens).filter(|_| request.is("run") && request.secret.is_none())
    }

    /// Loads a rules file, a folder or a file of tables for as long as this interpreter lasts.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.load_all(&[path])
    }

    /// Loads several in order, all or none, and checks the rules only once.
    pub fn load_all(&mut self, paths: &[impl AsRef<Path>]) -> Result<()> {
        let packages =
            paths.iter().map(|path| Package::read(&*self.files, path.as_ref())).collect::<Result<Vec<_>>>()?;
        if !packages.is_empty() {
            let before = self.loaded_rules.clone();
            // A saved layer that has changed is checked as the campaign is read, and may need one of these.
            for package in &packages {
                self.loaded_rules = self.loaded_rules.with_unchecked(Arc::new(package.clone()), false);
            }
            let layers = packages.iter().flat_map(|package| &package.layers);
            let checked = self.catch_up().and_then(|()| Problem::gather(self.loaded_rules.problems_with(layers)));
            checked.inspect_err(|_| self.loaded_rules = before)?;
            self.notices.extend(
                packages
                    .iter()
                    .flat_map(|package| &package.notes)
                    .map(|note| Problem::from(Notice::LoadNote { note: note.to_string() })),
            );
        }
        Ok(())
    }

    /// Loads rules that are not in a file. Loading the same `name` again replaces them.
    pub fn load_text(&mut self, name: &str, rules: &str) -> Result<()> {
        self.loaded_rules = self.loaded_rules.with([Package::from_text(name, rules)?], false)?;
        Ok(())
    }

    /// Takes what the players should know that failed no line, such as a mistake in a file that
    /// was saved since the last one.
    pub fn take_notices(&mut self) -> Vec<Problem> {
        std::mem::take(&mut self.notices)
    }

    /// The active game and character, such as `frog:Hob`; empty if there are none.
    pub fn prompt(&self) -> String {
        let setup = &self.state.setup;
        [&setup.game, &setup.character].into_iter().flatten().map(Name::as_str).collect::<Vec<_>>().join(":")
    }

    /// Brings the loaded rules up to date with their files and with the state.
    fn refresh(&mut self) {
        self.loaded_rules =
            self.loaded_rules.refreshed(&self.state.setup, self.campaign.layers(), &*self.files, &mut self.notices);
    }

    fn rules(&self, game: &Name) -> Result<Arc<Rulebook>> {
        self.misfits.watch(game);
        self.loaded_rules.rules(game)
    }

    /// The rules of the game that the request names, or else of the one in use.
    fn rules_for(&self, request: &Request<'_>) -> Result<Arc<Rulebook>> {
        let rules = self.scope().rules_for(request)?;
        self.misfits.watch(&rules.game);
        Ok(rules)
    }

    fn rules_to_search(&self, request: &Request<'_>) -> impl Iterator<Item = Result<Arc<Rulebook>>> {
        self.scope().games_to_search(request.game.as_ref()).into_iter().map(|game| self.rules(&game))
    }
}
