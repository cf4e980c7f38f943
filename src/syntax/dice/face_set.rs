use std::fmt;

use smallvec::SmallVec;

/// A set of whole numbers, as sorted inclusive ranges that do not touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FaceSet(SmallVec<(i64, i64), 1>);

impl FaceSet {
    #[inline]
    pub fn range(low: i64, high: i64) -> Self {
        Self(SmallVec::inline_with_length([(low, high)], usize::from(low <= high)))
    }

    pub fn all() -> Self {
        Self::range(i64::MIN, i64::MAX)
    }

    pub fn ranges(&self) -> &[(i64, i64)] {
        &self.0
    }

    pub(super) fn into_ranges(self) -> impl Iterator<Item = (i64, i64)> {
        self.0.into_iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_all(&self) -> bool {
        self.ranges() == [(i64::MIN, i64::MAX)]
    }

    pub fn contains(&self, face: i64) -> bool {
        self.tester()(face)
    }

    /// `contains`, for a loop over many faces. Most sets are one range, which takes no branch.
    #[inline]
    pub fn tester(&self) -> impl Fn(i64) -> bool {
        let ranges = self.ranges();
        let only = if let [(low, high)] = *ranges { Some((low, high.abs_diff(low))) } else { None };
        move |face| match only {
            Some((low, width)) => face.wrapping_sub(low) as u64 <= width,
            None => ranges.get(ranges.partition_point(|&(_, high)| high < face)).is_some_and(|&(low, _)| low <= face),
        }
    }

    pub fn complement(&self) -> Self {
        let mut gaps = SmallVec::new();
        let mut start = Some(i64::MIN);
        for &(low, high) in &self.0 {
            gaps.extend(start.filter(|&start| start < low).map(|start| (start, low - 1)));
            start = high.checked_add(1);
        }
        gaps.extend(start.map(|start| (start, i64::MAX)));
        Self(gaps)
    }

    /// The ranges of `self` that reach into `low..=high`, cut to fit.
    fn within(&self, (low, high): (i64, i64)) -> impl Iterator<Item = (i64, i64)> {
        let from = &self.0[self.0.partition_point(|&(_, end)| end < low)..];
        from.iter()
            .take_while(move |&&(start, _)| start <= high)
            .map(move |&(start, end)| (start.max(low), end.min(high)))
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self(self.0.iter().flat_map(|&range| other.within(range)).collect())
    }

    pub fn without(&self, other: &Self) -> Self {
        self.intersection(&self.intersection(other).complement())
    }
}

impl FromIterator<(i64, i64)> for FaceSet {
    fn from_iter<I: IntoIterator<Item = (i64, i64)>>(ranges: I) -> Self {
        let mut ranges: SmallVec<(i64, i64), 1> = ranges.into_iter().filter(|(low, high)| low <= high).collect();
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self(ranges)
    }
}

impl fmt::Display for FaceSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, &range) in self.0.iter().enumerate() {
            formatter.write_str(if index > 0 { ", " } else { "" })?;
            match range {
                (low, high) if low == high => write!(formatter, "{low}"),
                (i64::MIN, high) => write!(formatter, "{high} or less"),
                (low, i64::MAX) => write!(formatter, "{low}+"),
                (low, high) if low < 0 => write!(formatter, "{low}..{high}"),
                (low, high) => write!(formatter, "{low}-{high}"),
            }?;
        }
        Ok(())
    }
}
