use std::sync::Arc;

use super::FaceSet;
use crate::diagnostic::{DiceMistake, Limit, Problem, Result};

/// One kind of die. Each of its faces is equally likely.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Die {
    /// Numbered from 1.
    Sides(u32),
    /// -1, 0 and +1.
    Fate,
    /// So many d6, read as the digits of one number.
    Digits(u32),
    /// These faces, in ascending order; one may repeat.
    Listed(Arc<[i64]>),
}

impl Die {
    pub fn with_sides(sides: i64) -> Result<Self> {
        if sides < 1 {
            return Err(Problem::from(DiceMistake::TooFewSides { sides }));
        }
        Limit::Sides.allow(sides as usize)?;
        Ok(Self::Sides(sides as u32))
    }

    pub fn face_count(&self) -> u32 {
        match self {
            Self::Sides(sides) => *sides,
            Self::Fate => 3,
            Self::Digits(digits) => 6_u32.pow(*digits),
            Self::Listed(faces) => faces.len() as u32,
        }
    }

    /// The face at `index`, counted from the lowest.
    #[inline]
    pub fn face(&self, index: u32) -> i64 {
        match self {
            Self::Sides(_) => i64::from(index) + 1,
            Self::Fate => i64::from(index) - 1,
            Self::Digits(digits) => {
                (0..*digits).map(|place| i64::from(index / 6_u32.pow(place) % 6 + 1) * 10_i64.pow(place)).sum()
            }
            Self::Listed(faces) => faces[index as usize],
        }
    }

    pub fn lowest(&self) -> i64 {
        self.face(0)
    }

    pub fn highest(&self) -> i64 {
        self.face(self.face_count() - 1)
    }

    pub fn faces(&self) -> FaceSet {
        match self {
            Self::Sides(_) | Self::Fate => FaceSet::range(self.lowest(), self.highest()),
            _ => (0..self.face_count()).map(|index| (self.face(index), self.face(index))).collect(),
        }
    }
}
