//! A player with real dice who, play after play, throws every way that they can fall.

use std::sync::Mutex;

use spellwright::{Player, Question};

/// The cards that are left in the deck when a play starts.
pub const CARDS: [&str; 4] = ["AS", "QH", "7H", "KC"];
/// The weights of the rows of `omen` and `relic`.
pub const WEIGHTS: [u32; 3] = [1, 2, 1];

#[derive(Default)]
pub struct Walker(Mutex<Walk>);

#[derive(Default)]
struct Walk {
    /// For each die of this play, the option taken and how many there are.
    path: Vec<(usize, usize)>,
    thrown: usize,
    chance: f64,
    cards: Vec<&'static str>,
    /// The first row of a pair that is being drawn.
    taken: Option<usize>,
}

impl Walker {
    pub fn start_play(&self) {
        let mut walk = self.0.lock().unwrap();
        (walk.thrown, walk.chance, walk.cards, walk.taken) = (0, 1.0, CARDS.to_vec(), None);
    }

    /// The chance of the play that has just ended.
    pub fn chance(&self) -> f64 {
        self.0.lock().unwrap().chance
    }

    /// How many plays there would be if all branched like this one.
    pub fn breadth(&self) -> usize {
        self.0.lock().unwrap().path.iter().fold(1, |breadth, (_, options)| breadth.saturating_mul(*options))
    }

    /// Moves on like an odometer, and says whether there is another way for the dice to fall.
    pub fn advance(&self) -> bool {
        let mut walk = self.0.lock().unwrap();
        assert_eq!(walk.thrown, walk.path.len(), "the same faces led to fewer throws");
        while walk.path.pop_if(|(taken, options)| *taken + 1 == *options).is_some() {}
        walk.path.last_mut().map(|(taken, _)| *taken += 1).is_some()
    }
}

impl Walk {
    /// The index of one of the weights that are not 0.
    fn branch(&mut self, weights: &[u32]) -> usize {
        let options: Vec<usize> = (0..weights.len()).filter(|&index| weights[index] > 0).collect();
        if self.thrown == self.path.len() {
            self.path.push((0, options.len()));
        }
        let (taken, count) = self.path[self.thrown];
        assert_eq!(count, options.len(), "the same faces led to another throw");
        self.thrown += 1;
        self.chance *= f64::from(weights[options[taken]]) / f64::from(weights.iter().sum::<u32>());
        options[taken]
    }

    fn face(&mut self, sides: usize) -> usize {
        self.branch(&vec![1; sides]) + 1
    }

    /// The question does not say which rows are gone, so the games keep to a habit: `relic` and lists
    /// of three are always drawn from twice, and nothing else is.
    fn row(&mut self, table: &str, rows: usize) -> usize {
        let mut weights = if table.is_empty() { vec![1; rows] } else { WEIGHTS.to_vec() };
        let first = self.taken.take();
        first.into_iter().for_each(|row| weights[row] = 0);
        let row = self.branch(&weights);
        if first.is_none() && (table == "relic" || table.is_empty() && rows == 3) {
            self.taken = Some(row);
        }
        row + 1
    }

    /// The dice as written, then the second throws that a lone term's `ro1` or `!o` earns.
    fn dice(&mut self, notation: &str) -> Vec<usize> {
        let notation = notation.replace(['(', ')'], "");
        let (mut faces, mut sides) = (Vec::new(), 0);
        for (at, _) in notation.match_indices('d') {
            let is_other = |character: char| !character.is_ascii_digit();
            let count = notation[..at].rsplit(is_other).next().unwrap().parse().unwrap_or(1);
            // The `d` of `dl1` has no sides after it.
            if let Ok(number) = notation[at + 1..].split(is_other).next().unwrap().parse() {
                sides = number;
                faces.extend((0..count).map(|_| self.face(sides)));
            }
        }
        let earns = |face| notation.ends_with("ro1") && face == 1 || notation.ends_with("!o") && face == sides;
        let extra = faces.iter().filter(|&&face| earns(face)).count();
        faces.extend((0..extra).map(|_| self.face(sides)));
        faces
    }
}

impl Player for Walker {
    fn choose(&self, question: &Question<'_>) -> Option<usize> {
        Some(question.default)
    }

    fn faces(&self, throw: &str) -> Option<String> {
        assert!(!throw.contains('\n'), "the faces were not accepted: {throw}");
        let mut walk = self.0.lock().unwrap();
        Some(if throw == "card" {
            let left = walk.cards.len();
            let place = walk.face(left) - 1;
            walk.cards.remove(place).to_owned()
        } else if let Some((table, rows)) = throw.split_once("row 1-") {
            walk.row(table.trim(), rows.parse().unwrap()).to_string()
        } else {
            let faces = walk.dice(throw.rsplit(' ').next().unwrap());
            faces.iter().map(usize::to_string).collect::<Vec<_>>().join(" ")
        })
    }
}
