//! Exact probabilities: of notation by convolution, and of questions about pools by a fold.

mod budget;
mod cases;
mod dense;
mod distribution;
mod enumerator;
mod fold;
mod mixture;
mod notation;
mod path;

pub use budget::{Budget, Watcher};
pub use cases::{Branch, Branches, Case, Column, Fork, Number, Pools};
pub use distribution::Distribution;
pub use enumerator::Enumerator;
pub use notation::{bounds, distribution_of};

/// The chance at which an endless explosion is cut off and counted as left out.
pub const NEGLIGIBLE: f64 = 1e-13;
