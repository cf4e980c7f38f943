//! Finds the dice that a keep or a drop takes out. Among equal dice the last thrown goes first.

use std::hint::select_unpredictable;

use crate::diagnostic::Limit;
use crate::syntax::dice::End;

/// Up to this many dice are singled out by a pass over them all for each, which beats partitioning.
const FEW: usize = 5;
const PLACES: i64 = 1 << 20;
const _: () = assert!(Limit::Dice.most() + Limit::Explosions.most() < PLACES as usize);

/// Where the dice that go end and those that stay begin.
pub(super) struct Cutoff {
    /// The bits to flip in a value and in a place, so that the dice to single out have the least keys.
    flips: Key,
    /// Whether those are the dice that stay, because they are fewer.
    singles_out_kept: bool,
    /// Their keys are under this.
    bound: i128,
}

/// A value and then a place, so that no two dice have the same.
#[derive(Clone, Copy)]
struct Key(i64, i64);

impl Cutoff {
    #[inline(always)]
    pub fn new(values: &[i64], end: End, going: usize) -> Self {
        let staying = values.len().saturating_sub(going);
        let singles_out_kept = staying < going;
        let flips = Key(
            if (end == End::Lowest) == singles_out_kept { -1 } else { 0 },
            if singles_out_kept { 0 } else { PLACES - 1 },
        );
        let keys = values.iter().enumerate().map(|(place, &value)| flips.applied_to(place, value));
        let bound = match going.min(staying) {
            0 => Key(i64::MIN, 0).wide(),
            rank => ranked_by_passes(keys.clone(), rank).unwrap_or_else(|| ranked_by_partition(keys, rank)).wide() + 1,
        };
        Self { flips, singles_out_kept, bound }
    }

    #[inline]
    pub fn drops(&self, place: usize, value: i64) -> bool {
        (self.flips.applied_to(place, value).wide() < self.bound) != self.singles_out_kept
    }
}

impl Key {
    fn applied_to(self, place: usize, value: i64) -> Self {
        Self(value ^ self.0, place as i64 ^ self.1)
    }

    fn wide(self) -> i128 {
        i128::from(self.0) << 64 | i128::from(self.1 as u64)
    }
}

/// The key that `rank - 1` others are under.
fn ranked_by_partition(keys: impl Iterator<Item = Key>, rank: usize) -> Key {
    *keys.collect::<Vec<_>>().select_nth_unstable_by_key(rank - 1, |key| key.wide()).1
}

/// The same, without a branch on any face. `None` for a high rank, or for a value that is too large to
/// share a word with its place.
#[inline]
fn ranked_by_passes(keys: impl Iterator<Item = Key> + Clone, rank: usize) -> Option<Key> {
    if rank > FEW {
        return None;
    }
    let (mut found, mut next) = (0, i64::MIN);
    for _ in 0..rank {
        let mut least = u64::MAX;
        for Key(value, place) in keys.clone() {
            // The keys that have been found wrap around to the top.
            let distance = (value.checked_mul(PLACES)? | place).wrapping_sub(next) as u64;
            least = select_unpredictable(distance < least, distance, least);
        }
        found = next.wrapping_add_unsigned(least);
        next = found.wrapping_add(1);
    }
    Some(Key(found.div_euclid(PLACES), found.rem_euclid(PLACES)))
}
