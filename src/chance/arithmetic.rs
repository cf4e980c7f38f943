//! The arithmetic of notation, shared by rolling and by exact odds.

use num_rational::Rational64;
use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub, Zero};

use crate::diagnostic::{Cause, Result};
use crate::syntax::dice::{Operator, Rounding};

#[inline]
pub fn checked<T>(value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Cause::Overflow.into())
}

impl Operator {
    /// Division rounds down.
    #[inline]
    pub fn apply(self, left: i64, right: i64) -> Result<i64> {
        match self {
            Self::Add => checked(left.checked_add(right)),
            Self::Subtract => checked(left.checked_sub(right)),
            Self::Multiply => checked(left.checked_mul(right)),
            Self::Divide => Rounding::Down.divide(left, right),
            Self::Compare(comparison) => Ok(comparison.holds(left, right).into()),
        }
    }

    pub(super) fn apply_exactly(self, left: Rational64, right: Rational64) -> Result<Rational64> {
        // The one integer that has no negative would overflow inside the fraction's own reduction.
        checked([left, right].iter().all(|side| *side.numer() != i64::MIN).then_some(()))?;
        match self {
            Self::Add => checked(left.checked_add(&right)),
            Self::Subtract => checked(left.checked_sub(&right)),
            Self::Multiply => checked(left.checked_mul(&right)),
            Self::Divide if right.is_zero() => Err(Cause::DivisionByZero.into()),
            Self::Divide => checked(left.checked_div(&right)),
            Self::Compare(comparison) => Ok(i64::from(comparison.holds(left, right)).into()),
        }
    }
}

impl Rounding {
    pub fn divide(self, dividend: i64, divisor: i64) -> Result<i64> {
        if divisor == 0 {
            return Err(Cause::DivisionByZero.into());
        }
        let (dividend, divisor) = (i128::from(dividend) * i128::from(divisor.signum()), i128::from(divisor).abs());
        let quotient = match self {
            Self::Down => dividend.div_euclid(divisor),
            Self::Up => -(-dividend).div_euclid(divisor),
            Self::Nearest => (2 * dividend + divisor).div_euclid(2 * divisor),
        };
        checked(quotient.try_into().ok())
    }

    pub(super) fn apply(self, fraction: Rational64) -> Result<i64> {
        self.divide(*fraction.numer(), *fraction.denom())
    }
}
