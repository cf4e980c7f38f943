//! The world's fields as a script sees them. Each has a slot, which is filled when it is first read.
//! A run keeps only what it has written, so the slots serve every run of a query.

use std::cell::Cell;

use ecow::EcoString;
use rustc_hash::FxHashMap;

use super::recent::FieldSet;
use crate::compile::{Context, List, Member, Owner, Shared, Value};
use crate::state::World;

/// Whose sheets are listed: the address of a program, and how many sheets there are.
type Census = (usize, usize);

fn census(context: &Context) -> Census {
    (std::ptr::from_ref(&*context.program).addr(), context.sheets)
}

#[derive(Default)]
pub(super) struct Sheets {
    pub world: World,
    /// For each sheet that has been touched, its fields' owner and its first slot. Its name comes after its fields.
    pub starts: Vec<Option<(Owner, u32)>>,
    pub slots: Vec<Slot>,
    /// The lists that `sheets` and `party` have given, with the name of the kind for `sheets`.
    lists: Vec<(Census, Option<EcoString>, Shared<List>)>,
    /// For each table that has been looked into, by its address, at most how many rolls one of it takes.
    pub sure_tables: FxHashMap<usize, Option<usize>>,
    /// The slots of the numbers and flags that some run has written.
    varying: Vec<u32>,
    /// How many slots have been written, and those that have changed since this was last taken.
    written: usize,
    pub changed: FieldSet,
}

pub(super) struct Slot {
    pub sheet: usize,
    pub field: usize,
    /// The value in the world.
    pub original: Value,
    /// Where it was last among a run's writes. That holds only while the write there is its own.
    write: u32,
    varies: bool,
    was_read: Cell<bool>,
    /// Empty until it is first written, since most never are.
    own_set: FieldSet,
}

impl Slot {
    pub fn new(sheet: usize, field: usize) -> Self {
        Self {
            sheet,
            field,
            original: Value::Unset,
            write: u32::MAX,
            varies: false,
            was_read: Cell::new(false),
            own_set: FieldSet::default(),
        }
    }
}

impl Sheets {
    pub fn reset(&mut self, world: World) {
        self.starts.clear();
        self.starts.resize(world.sheets().len(), None);
        self.slots.clear();
        self.lists.clear();
        self.sure_tables.clear();
        self.varying.clear();
        self.written = 0;
        self.world = world;
    }

    #[inline]
    pub fn known_list(&self, context: &Context, kind: Option<&EcoString>) -> Option<&Shared<List>> {
        self.lists.iter().find(|(own, name, _)| *own == census(context) && name.as_ref() == kind).map(|(.., list)| list)
    }

    pub fn keep_list(&mut self, context: &Context, kind: Option<&EcoString>, list: Shared<List>) {
        self.lists.truncate(15);
        self.lists.push((census(context), kind.cloned(), list));
    }

    /// The slots that have been read since this was last called.
    pub fn take_reads(&mut self) -> Vec<u32> {
        self.slots.iter().zip(0..).filter(|(slot, _)| slot.was_read.take()).map(|(_, index)| index).collect()
    }

    /// For when the writes are another run's, or have moved.
    pub fn find_writes(&mut self, writes: &[(u32, Value)]) {
        self.changed = FieldSet::ALL;
        writes.iter().zip(0..).for_each(|((slot, _), index)| self.slots[*slot as usize].write = index);
    }

    #[inline]
    pub fn value<'both>(&'both self, slot: u32, writes: &'both [(u32, Value)]) -> &'both Value {
        let own = &self.slots[slot as usize];
        own.was_read.set(true);
        match writes.get(own.write as usize) {
            Some((written, value)) if *written == slot => value,
            _ => &own.original,
        }
    }

    /// `None` if there is no such field, or if it has yet to be read from the world.
    #[inline]
    pub fn loaded_field<'both>(
        &'both self,
        sheet: usize,
        member: &Member,
        writes: &'both [(u32, Value)],
        reads: &mut FieldSet,
    ) -> Option<&'both Value> {
        let (owner, start) = self.starts[sheet]?;
        let slot = start + member.field_of(owner)? as u32;
        reads.add(self.slots[slot as usize].own_set);
        Some(self.value(slot, writes)).filter(|value| !matches!(value, Value::Unset))
    }

    /// Gives whether that changed anything. The slot has been filled.
    pub fn write(&mut self, slot: u32, value: Value, writes: &mut Vec<(u32, Value)>) -> bool {
        if *self.value(slot, writes) == value {
            return false;
        }
        let own = &mut self.slots[slot as usize];
        if own.own_set.is_empty() {
            (own.own_set, self.written, self.changed) = (FieldSet::only(self.written), self.written + 1, FieldSet::ALL);
        }
        self.changed.add(own.own_set);
        match writes.get_mut(own.write as usize) {
            Some((written, old)) if *written == slot => old.set(value),
            _ => {
                own.write = writes.len() as u32;
                writes.push((slot, value));
            }
        }
        if !own.varies && matches!(own.original, Value::Number(_) | Value::Flag(_)) {
            own.varies = true;
            self.varying.push(slot);
        }
        true
    }

    /// Makes the writes of equal states equal. A number or flag that varies is always among them, so
    /// that runs have one pattern whether or not they have changed it.
    pub fn tidy(&self, writes: &mut Vec<(u32, Value)>) {
        writes
            .retain(|(slot, value)| self.slots[*slot as usize].varies || *value != self.slots[*slot as usize].original);
        writes.extend(self.varying.iter().map(|&slot| (slot, self.slots[slot as usize].original.clone())));
        writes.sort_by_key(|(slot, _)| *slot);
        writes.dedup_by_key(|(slot, _)| *slot);
    }
}
