//! The input of the pipe row, and the reading of what comes back.

use anyhow::{Result, ensure};
use spellwright_peers::{Answer, Measurement, Sample};

use crate::rows::Lines;

impl Lines {
    pub fn text(&self) -> String {
        let lines = self.notations.iter().cycle().take(self.count);
        lines.flat_map(|line| [line, "\n"]).collect()
    }

    /// Takes the time of the whole input and the total that each line of it gave.
    pub fn measurement(&self, seconds: f64, totals: impl Iterator<Item = Result<i64>>) -> Result<Measurement> {
        let totals = totals.collect::<Result<Vec<_>>>()?;
        ensure!(totals.len() == self.count, "{} results for {} lines", totals.len(), self.count);
        let period = self.notations.len();
        let samples = (0..period).map(|first| Sample::from_totals(totals.iter().copied().skip(first).step_by(period)));
        Ok(Measurement { seconds: seconds / self.count as f64, answer: Answer::Sampled(samples.collect()) })
    }
}
