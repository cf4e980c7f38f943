use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use rhai::{Array, Dynamic, Engine};

use super::undecided::{dynamic, number};
use crate::chance::{Cut, Number, Pool, Random, Roller};
use crate::script::Stage;
use crate::script::host::Host;
use crate::syntax::dice::{End, FaceSet};
use crate::syntax::{Limit, Problem, Result};

pub(super) fn register(engine: &mut Engine, host: &Rc<Host>) {
    engine.register_type_with_name::<Pool>("pool");
    primitive!(engine, host, "roll", |stage, dice: &str| stage.roll(dice, "").map(dynamic));
    primitive!(engine, host, "roll", |stage, dice: &str, label: &str| stage.roll(dice, label).map(dynamic));
    primitive!(engine, host, "pool", |stage, dice: &str| stage.pool(dice));
    primitive!(engine, host, "pool", |stage, count: i64, sides: i64| stage
        .pool(&format!("{}d({sides})", amount(count)?)));
    primitive!(engine, host, "pool", |stage, faces: Array| Ok(Pool::of(stage.numbers(&faces)?, None)));

    primitive!(engine, host, "sum", |stage, pool: Pool| pool.sum(Pool::ANY, &mut stage.chance).map(dynamic));
    primitive!(engine, host, "sum_within", |stage, pool: Pool, least: i64, most: i64| pool
        .sum(within(least, most)?, &mut stage.chance)
        .map(dynamic));
    primitive!(engine, host, "count", |stage, pool: Pool, faces: Dynamic| pool
        .only(&stage.face_set(faces)?)
        .count(Pool::ANY, &mut stage.chance)
        .map(dynamic));
    primitive!(engine, host, "count_within", |stage, pool: Pool, faces: Dynamic, least: i64, most: i64| {
        pool.only(&stage.face_set(faces)?).count(within(least, most)?, &mut stage.chance).map(dynamic)
    });
    primitive!(engine, host, "len", |stage, pool: Pool| Ok(pool.len(i64::MAX, &mut stage.chance)? as i64));
    primitive!(engine, host, "nth", |stage, pool: Pool, rank: i64| pool.nth(rank, &mut stage.chance).map(dynamic));
    primitive!(engine, host, "faces", |stage, pool: Pool| {
        Limit::ListLength.allow(pool.len(i64::MAX, &mut stage.chance)?)?;
        Ok(pool.faces(&mut stage.chance)?.into_iter().map(dynamic).collect::<Array>())
    });
    primitive!(engine, host, "only", |stage, pool: Pool, faces: Dynamic| small(pool.only(&stage.face_set(faces)?)));
    primitive!(engine, host, "without", |stage, pool: Pool, faces: Dynamic| small(
        pool.only(&stage.face_set(faces)?.complement())
    ));
    primitive!(engine, host, "+", |_, pool: Pool, other: Pool| small(pool.join(&other, 1)));
    primitive!(engine, host, "-", |_, pool: Pool, other: Pool| small(pool.join(&other, -1)));
    primitive!(engine, host, "reroll", |stage, pool: Pool, faces: Dynamic| {
        let faces = stage.face_set(faces)?;
        let count = pool.only(&faces).len(i64::MAX, &mut stage.chance)?;
        stage.with_fresh_dice(pool.only(&faces.complement()), count)
    });
    for (name, end) in [("highest", End::Highest), ("lowest", End::Lowest)] {
        primitive!(engine, host, name, |stage, pool: Pool| pool
            .cut(Cut::Keep(end, 1), &mut stage.chance)?
            .nth(0, &mut stage.chance)
            .map(dynamic));
        primitive!(engine, host, name, |stage, pool: Pool, count: i64| small(
            pool.cut(Cut::Keep(end, amount(count)?), &mut stage.chance)?
        ));
        primitive!(engine, host, format!("drop_{name}"), |stage, pool: Pool, count: i64| small(
            pool.cut(Cut::Drop(end, amount(count)?), &mut stage.chance)?
        ));
        primitive!(engine, host, format!("reroll_{name}"), |stage, pool: Pool, count: i64| {
            let count = pool.len(amount(count)? as i64, &mut stage.chance)?;
            let kept = pool.cut(Cut::Drop(end, count), &mut stage.chance)?;
            stage.with_fresh_dice(kept, count)
        });
    }

    primitive!(engine, host, "named", |stage, pool: Pool, label: Dynamic| {
        let label = stage.text(label)?;
        stage.logged(&pool).into_iter().for_each(|throw| throw.label.clone_from(&label));
        Ok(pool)
    });
    primitive!(engine, host, "mark", |stage, pool: Pool, kept: Dynamic| {
        if stage.logged(&pool).is_some() {
            let kept = if kept.is::<Pool>() {
                kept.cast::<Pool>().decided_faces(&mut stage.chance)?
            } else {
                stage.numbers(&kept.try_cast::<Array>().unwrap_or_default())?
            };
            stage.logged(&pool).into_iter().for_each(|throw| throw.mark(&kept));
        }
        Ok(pool)
    });
}

impl Stage {
    fn roll(&mut self, dice: &str, label: &str) -> Result<Number> {
        let dice = self.notation(dice)?;
        if dice.terms == 0 {
            // A flat number in a field of dice is no throw, and takes no faces.
            return Roller::default().roll(&dice, &mut Random::seeded(0)).map(Number::Known);
        }
        self.throw()?;
        self.chance.roll(&dice, label)
    }

    fn pool(&mut self, dice: &str) -> Result<Pool> {
        let dice = self.notation(dice)?;
        self.throw()?;
        self.chance.pool(&dice)
    }

    fn with_fresh_dice(&mut self, kept: Pool, count: usize) -> Result<Pool> {
        if count == 0 {
            return Ok(kept);
        }
        let fresh = self.pool(&format!("{count}{}", kept.die()?))?;
        self.logged(&fresh).into_iter().for_each(|throw| throw.label = "reroll".to_owned());
        small(fresh.join(&kept, 1))
    }

    fn numbers(&mut self, items: &[Dynamic]) -> Result<Vec<i64>> {
        items.iter().map(|item| self.chance.decide(whole_number(item)?)).collect()
    }

    fn face_set(&mut self, mut faces: Dynamic) -> Result<FaceSet> {
        self.decide_within(&mut faces)?;
        match faces.as_array_ref() {
            Ok(items) => items.iter().map(ends).collect(),
            Err(_) => ends(&faces).map(|(low, high)| FaceSet::range(low, high)),
        }
    }

    fn logged(&mut self, pool: &Pool) -> Option<&mut crate::chance::Throw> {
        self.chance.log()?.get_mut(pool.throw?)
    }
}

fn small(pool: Pool) -> Result<Pool> {
    Limit::ListLength.allow(pool.weight()).map(|()| pool)
}

pub(super) fn amount(count: i64) -> Result<usize> {
    usize::try_from(count)
        .map_err(|_| Problem::invalid(format!("a number of dice or draws cannot be negative, and here it is {count}")))
}

pub(super) fn within(least: i64, most: i64) -> Result<(i64, i64)> {
    (least <= most)
        .then_some((least, most))
        .ok_or_else(|| Problem::invalid(format!("the lower bound, {least}, is above the upper one, {most}")))
}

pub(super) fn whole_number(item: &Dynamic) -> Result<Number> {
    number(item).ok_or_else(|| Problem::invalid("this list should hold only whole numbers"))
}

/// The ends of a number or an inclusive range.
pub(super) fn ends(value: &Dynamic) -> Result<(i64, i64)> {
    if let Ok(face) = value.as_int() {
        return Ok((face, face));
    }
    match (value.read_lock::<RangeInclusive<i64>>(), value.read_lock::<Range<i64>>()) {
        (Some(range), _) => Ok((*range.start(), *range.end())),
        (_, Some(range)) if range.end == i64::MAX => Ok((range.start, range.end)),
        (_, Some(range)) => {
            Err(Problem::invalid(format!("in a script, `{}..{}` leaves out {1}", range.start, range.end))
                .helped(format!("write `{}..={}` to include it", range.start, range.end)))
        }
        _ => Err(Problem::invalid("faces are given as a number, a range such as `5..=6`, or a list of those")),
    }
}
