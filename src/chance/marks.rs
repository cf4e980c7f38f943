//! What became of each die of a term, which is noted only where the dice will be shown.

#[derive(Default)]
pub(super) struct MarkedDice {
    /// In the order thrown. A plain term leaves these as an earlier roll had them.
    pub all: Vec<MarkedDie>,
    /// For each die that is still kept, its index among them all.
    kept: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct MarkedDie {
    pub face: i64,
    /// What it was worth in the end.
    pub value: i64,
    pub standing: Standing,
    pub exploded: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Kept,
    Dropped,
    Rerolled,
    /// Added into the die at this index.
    Merged(usize),
}

/// A `place` is a die's position among those that are kept.
impl MarkedDice {
    pub fn clear(&mut self) {
        self.all.clear();
        self.kept.clear();
    }

    pub fn add(&mut self, face: i64) {
        self.kept.push(self.all.len());
        self.all.push(MarkedDie { face, value: face, standing: Standing::Kept, exploded: false });
    }

    pub fn at(&mut self, place: usize) -> &mut MarkedDie {
        &mut self.all[self.kept[place]]
    }

    /// Notes that the die at `place` is a part of the chain of the one at `source`.
    pub fn merge(&mut self, place: usize, source: usize) {
        let head = if let Standing::Merged(head) = self.at(source).standing { head } else { self.kept[source] };
        self.at(place).standing = Standing::Merged(head);
    }

    /// Closes the gaps that dice from the place `first` on have left by being set aside or merged.
    pub fn close_gaps(&mut self, first: usize) {
        self.kept.extract_if(first.., |index| self.all[*index].standing != Standing::Kept).for_each(drop);
    }
}
