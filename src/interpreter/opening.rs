//! Opening and closing the campaign.

use super::{Interpreter, Page, Report};
use crate::campaign::Campaign;
use crate::diagnostic::{Result, counted};
use crate::load::LoadedRules;
use crate::rulebook::Value;
use crate::state::State;

impl Interpreter {
    /// Reads the campaign now, rather than at the first line, and leaves a notice of whatever no
    /// longer fits the rules of the game in use.
    pub fn open(&mut self) -> Result<()> {
        self.catch_up()?;
        self.state.setup.game.iter().for_each(|game| self.misfits.watch(game));
        self.transact_as_known(&[]).map(drop)
    }

    /// Waits until the campaign's file alone is whole and on the disk. Dropping the interpreter waits
    /// too, but cannot say that it failed.
    ///
    /// Only here does a seat of its own become the saved one, unless another terminal has chosen since.
    pub fn close(mut self) -> Result<()> {
        self.leave_campaign()
    }

    /// The campaign that `campaign NAME` last went to.
    #[cfg(feature = "cli")]
    pub(crate) fn chosen_campaign(&self) -> Option<String> {
        self.has_switched.then(|| self.campaign_name())?
    }

    /// Closes the campaign, and leaves the memory to the end of the process, which is quicker.
    #[cfg(feature = "cli")]
    pub(crate) fn exit(mut self) -> Result<()> {
        let closed = self.leave_campaign();
        std::mem::forget((self.machine, self.loaded_rules));
        closed
    }

    /// The name of the campaign, if it is one that is saved.
    pub fn campaign_name(&self) -> Option<String> {
        Some(self.campaign.list().ok()?.into_iter().find(|campaign| campaign.is_open)?.name.to_string())
    }

    pub(crate) fn introduction(&self) -> Result<Report> {
        introduce(&self.campaign, &self.state)
    }

    /// `None` once anything is saved in the campaign, and until then the one that its name may be a slip for.
    #[cfg(feature = "cli")]
    pub(crate) fn if_campaign_is_new(&self) -> Option<Option<String>> {
        let listed = self.campaign.list().ok()?;
        Some(listed.iter().find(|campaign| campaign.is_open && campaign.saved.is_none())?.nearest_among(&listed))
    }

    /// `state` has caught up with `campaign`. Only what `--with` loaded comes along.
    pub(super) fn enter_campaign(&mut self, campaign: Campaign, state: State) -> Result<()> {
        let left = self.leave_campaign();
        self.notices.extend(left.err());
        let kept = self.loaded_rules.packages.iter().filter(|loaded| !loaded.is_saved);
        self.loaded_rules = LoadedRules::new(kept.cloned().collect(), Default::default());
        (self.campaign, self.state, self.misfits) = (campaign, state, Default::default());
        self.has_switched = true;
        self.open()
    }

    fn leave_campaign(&mut self) -> Result<()> {
        let seat = self.state.setup.seat();
        let has_moved = self.state.saved_seat.is_some() && self.opened_at.as_ref().is_some_and(|first| *first != seat);
        let saved =
            self.opened_at.take().filter(|_| has_moved).map(|first| self.campaign.save_seat(&mut self.state, &first));
        self.campaign.close().and(saved.unwrap_or(Ok(())))
    }
}

/// Names the campaign, says if it is new, and offers the one that its name may be a slip for.
pub(super) fn introduce(campaign: &Campaign, state: &State) -> Result<Report> {
    let listed = campaign.list()?;
    let Some(open) = listed.iter().find(|campaign| campaign.is_open) else {
        return Ok(Page::saying("This campaign is kept in memory only.").into());
    };
    let (name, characters) = (&open.name, counted(state.world.characters().count(), "character"));
    let mut page = Page::saying(match (open.saved, open.nearest_among(&listed)) {
        (Some(_), _) => format!("Campaign: {name}, with {characters}."),
        (None, None) => format!("Campaign: {name}, which is new."),
        (None, Some(near)) => format!("Campaign: {name}, which is new. Did you mean `campaign {near}`?"),
    });
    page.facts.extend([("name".into(), Value::Text(name.shared())), ("new".into(), Value::Flag(open.saved.is_none()))]);
    Ok(page.into())
}
