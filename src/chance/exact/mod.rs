//! Exact probabilities: of notation by convolution, and of questions about pools by a fold.

mod budget;
mod cases;
mod distribution;
mod enumerator;
mod fold;
mod law;
mod notation;
mod path;
mod strip;

pub use budget::{Budget, Watcher};
pub use cases::{Branch, Branches, Case, Column, Fork, Number, Pools};
pub use distribution::Distribution;
pub use enumerator::Enumerator;
pub use notation::{bounds, distribution_of};

/// The chance at which an endless explosion is cut off and counted as left out.
pub const NEGLIGIBLE: f64 = 1e-13;
