//! What both programs of the benchmark share: a timed answer, and how one is taken.

mod answer;
mod timing;

pub use answer::{Answer, Distribution, Sample};
pub use timing::{Measurement, fastest, timed};
