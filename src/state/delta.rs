//! The difference between two states, which is what `undo` and `redo` apply.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Holder, Identity, Seat, Setup, Sheet, State, World};
use crate::diagnostic::Name;

/// Something before and after.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Swap<T> {
    pub from: T,
    pub to: T,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Delta {
    /// `None` is a sheet that is not there. One that is on both sides has only the fields that differ.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sheets: Vec<Swap<Option<Sheet>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup: Option<Swap<Arc<Setup>>>,
    /// A seat other than the saved one.
    #[serde(skip)]
    pub own_seat: Option<Swap<Seat>>,
}

impl<T> Swap<T> {
    fn reversed(self) -> Self {
        Self { from: self.to, to: self.from }
    }
}

impl Swap<Option<Sheet>> {
    /// The sheet as it ends up, or else as it was.
    pub fn either(&self) -> Option<&Sheet> {
        self.to.as_ref().or(self.from.as_ref())
    }
}

impl World {
    /// The sheets that are not the same in `later`. Those that both worlds share are never read.
    pub fn differences<'world>(
        &'world self,
        later: &'world Self,
    ) -> BTreeMap<Identity<'world>, Swap<Option<&'world Sheet>>> {
        let mut found: BTreeMap<_, Swap<Option<&Sheet>>> = BTreeMap::new();
        if self.is(later) {
            return found;
        }
        let (before, after) = (self.sheets(), later.sheets());
        let unshared = |own: &'world [Arc<Sheet>], other: &'world [Arc<Sheet>]| {
            let is_shared = |index: usize| other.get(index).is_some_and(|other| Arc::ptr_eq(&own[index], other));
            (0..own.len()).filter(move |&index| !is_shared(index) && !own[index].is_blank()).map(|index| &*own[index])
        };
        unshared(before, after).for_each(|sheet| found.entry(sheet.identity()).or_default().from = Some(sheet));
        unshared(after, before).for_each(|sheet| found.entry(sheet.identity()).or_default().to = Some(sheet));
        found.retain(|_, swap| swap.from != swap.to);
        found
    }
}

impl Delta {
    pub fn between(before: &State, after: &State) -> Self {
        let apart_from = |sheet: Option<&Sheet>, other: Option<&Sheet>| {
            let mut sheet = sheet?.clone();
            sheet.fields.retain(|name, value| other.is_none_or(|other| other.fields.get(name) != Some(value)));
            Some(sheet)
        };
        let sheets = (before.world.differences(&after.world).into_values())
            .map(|Swap { from, to }| Swap { from: apart_from(from, to), to: apart_from(to, from) });
        let setup = Swap { from: before.saved_setup(), to: after.saved_setup() };
        let own_seat = after.saved_seat.as_ref().map(|_| Swap { from: before.setup.seat(), to: after.setup.seat() });
        Self {
            sheets: sheets.collect(),
            setup: (!Arc::ptr_eq(&setup.from, &setup.to) && setup.from != setup.to).then_some(setup),
            own_seat: own_seat.filter(|seat| seat.from != seat.to),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.sheets.is_empty() && self.setup.is_none() && self.own_seat.is_none()
    }

    pub fn reversed(self) -> Self {
        Self {
            sheets: self.sheets.into_iter().map(Swap::reversed).collect(),
            setup: self.setup.map(Swap::reversed),
            own_seat: self.own_seat.map(Swap::reversed),
        }
    }

    /// Takes out what happened to stand-ins and to a seat of one's own, which is never saved.
    pub fn split_off_unsaved(&mut self) -> Self {
        let is_stand_in = |sheet: &Sheet| sheet.holder == Holder::StandIn;
        Self {
            sheets: self.sheets.extract_if(.., |swap| swap.either().is_some_and(is_stand_in)).collect(),
            setup: None,
            own_seat: self.own_seat.take(),
        }
    }

    pub fn apply(&self, state: &mut State) {
        let completed = |swap: &Swap<Option<Sheet>>| {
            let mut sheet = swap.to.clone()?;
            let present = state.world.sheets().iter().find(|present| present.identity() == sheet.identity());
            if let Some((from, present)) = swap.from.as_ref().zip(present) {
                for (name, value) in present.fields.iter().filter(|(name, _)| !from.fields.contains_key(*name)) {
                    sheet.fields.entry(name.clone()).or_insert_with(|| value.clone());
                }
            }
            Some(Arc::new(sheet))
        };
        let sheets: Vec<_> = self.sheets.iter().filter_map(completed).collect();
        state.world.replace(self.sheets.iter().filter_map(|swap| Some(swap.from.as_ref()?.identity())), &sheets);
        if let Some(setup) = &self.setup {
            state.set_saved_setup(setup.to.clone());
        }
        if let Some(seat) = &self.own_seat {
            state.sit(seat.to.clone());
        }
        // The step may have been made at another seat, and have taken this one's character away.
        let renamed = self.renamed();
        let world = state.world.clone();
        state.change_seats(|seat| {
            if let Some(gone) = seat.character.take_if(|name| world.named(name.as_str()).is_none()) {
                seat.character = renamed.iter().find(|names| *names.from == gone).map(|names| names.to.clone());
            }
        });
    }

    /// A character who goes while another comes in the same place has only changed names.
    pub fn renamed(&self) -> Vec<Swap<&Name>> {
        let gone = self.sheets.iter().filter_map(|swap| swap.from.as_ref().filter(|_| swap.to.is_none()));
        let come = || self.sheets.iter().filter_map(|swap| swap.to.as_ref().filter(|_| swap.from.is_none()));
        let is_same =
            |from: &Sheet, to: &Sheet| from.order == to.order && from.holder == to.holder && from.game == to.game;
        gone.filter_map(|from| Some(Swap { from: &from.name, to: &come().find(|to| is_same(from, to))?.name }))
            .collect()
    }
}
