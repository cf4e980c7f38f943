//! Rolls and pools.

use std::sync::Arc;

use ecow::{EcoString, eco_format};

use super::arithmetic::within;
use super::collections::whole_number;
use super::comparison::compare_plainly;
use crate::chance::{Cut, Number, Pool, Random, Roller, Throw};
use crate::compile::{Builtin, BuiltinCall, List, Op, Operand, Register, Value};
use crate::diagnostic::{Limit, Problem, Result, ScriptMistake, Span};
use crate::machine::Executor;
use crate::machine::convert::check_plain;
use crate::machine::execute::Place;
use crate::syntax::dice::{self, End, FaceSet, Notation};

/// How many different notations are kept read.
const MOST_NOTATIONS: usize = 1_000;

pub(super) fn amount(count: i64) -> Result<usize> {
    usize::try_from(count).map_err(|_| Problem::from(ScriptMistake::NegativeCount { count }))
}

/// The ends of a number or an inclusive range.
pub(super) fn ends(value: &Value) -> Result<(i64, i64)> {
    match *value {
        Value::Number(face) => Ok((face, face)),
        Value::Range { is_inclusive, start, end } if is_inclusive || end == i64::MAX => Ok((start, end)),
        Value::Range { start, end, .. } => Err(Problem::from(ScriptMistake::FacesLeaveOut { start, end })
            .helped(format!("write `{start}..={end}` to include it"))),
        _ => Err(Problem::from(ScriptMistake::BadFaces)),
    }
}

impl Executor<'_> {
    pub(super) fn dice(&mut self, builtin: Builtin, values: &mut [Value], is_unheard: bool) -> Result<Option<Value>> {
        Ok(Some(match (builtin, &*values) {
            (Builtin::Roll, [Value::Text(dice)]) => self.roll(dice, "", is_unheard)?.into(),
            (Builtin::Roll, [Value::Text(dice), Value::Text(label) | Value::Choice(_, label)]) => {
                self.roll(dice, label, is_unheard)?.into()
            }
            (Builtin::Roll, [Value::Text(dice), Value::Deferred(..)]) => self.roll(dice, "", is_unheard)?.into(),
            (Builtin::Pool, [Value::Text(dice)]) => self.pool(dice).and_then(|pool| self.pool_value(pool))?,
            (Builtin::Pool, &[Value::Number(count), Value::Number(sides)]) => {
                self.pool(&eco_format!("{}d({sides})", amount(count)?)).and_then(|pool| self.pool_value(pool))?
            }
            (Builtin::Pool, [Value::List(faces)]) => {
                self.numbers(faces).and_then(|faces| self.pool_value(Pool::of(faces, None)))?
            }
            (Builtin::Named, [pool @ Value::Pool(own), label]) => {
                check_plain(label)?;
                if self.logged(own).is_some() {
                    let label = self.spoken(label)?;
                    self.logged(own).into_iter().for_each(|throw| throw.label.clone_from(&label));
                }
                pool.clone()
            }
            (Builtin::Mark, [pool @ Value::Pool(own), kept]) => self.mark(own, kept).map(|()| pool.clone())?,
            (_, [Value::Pool(pool), rest @ ..]) => return self.question(builtin, pool, rest, is_unheard),
            _ => return Ok(None),
        }))
    }

    fn question(&mut self, builtin: Builtin, pool: &Pool, values: &[Value], is_unheard: bool) -> Result<Option<Value>> {
        self.measured(pool);
        let end = if matches!(builtin, Builtin::Highest | Builtin::DropHighest | Builtin::RerollHighest) {
            End::Highest
        } else {
            End::Lowest
        };
        let narrowed = match (builtin, values) {
            (Builtin::Only, [faces]) => pool.only(&self.face_set(faces)?),
            (Builtin::Without, [faces]) => pool.only(&self.face_set(faces)?.complement()),
            (Builtin::Highest | Builtin::Lowest, &[Value::Number(count)]) => {
                pool.cut(Cut::Keep(end, amount(count)?), self.chance)?
            }
            (Builtin::DropHighest | Builtin::DropLowest, &[Value::Number(count)]) => {
                pool.cut(Cut::Drop(end, amount(count)?), self.chance)?
            }
            (Builtin::Reroll, [faces]) => {
                let faces = self.face_set(faces)?;
                let count = pool.only(&faces).len(i64::MAX, self.chance)?;
                self.with_fresh_dice(pool.only(&faces.complement()), count)?
            }
            (Builtin::RerollHighest | Builtin::RerollLowest, &[Value::Number(count)]) => {
                let count = pool.len(amount(count)? as i64, self.chance)?;
                let kept = pool.cut(Cut::Drop(end, count), self.chance)?;
                self.with_fresh_dice(kept, count)?
            }
            (Builtin::Faces, []) if is_unheard => {
                return pool.check_ranked().map(|()| Some(List::unchecked(Vec::new()).into()));
            }
            (Builtin::Faces, []) => {
                Limit::ListLength.allow(pool.len(i64::MAX, self.chance)?)?;
                return Ok(Some(List::new(pool.faces(self.chance)?.into_iter().map(Value::from).collect())?.into()));
            }
            _ => return Ok(self.number_from(builtin, pool, values, end, is_unheard)?.map(Value::from)),
        };
        self.pool_value(narrowed).map(Some)
    }

    fn number_from(
        &mut self,
        builtin: Builtin,
        pool: &Pool,
        values: &[Value],
        end: End,
        is_unheard: bool,
    ) -> Result<Option<Number>> {
        Ok(Some(match (builtin, values) {
            (Builtin::Count, [faces]) if is_unheard => self.face_set(faces).map(|_| Number::Known(0))?,
            (Builtin::Count, [faces]) => pool.only(&self.face_set(faces)?).count(Pool::ANY, self.chance)?,
            (Builtin::CountWithin, &[ref faces, Value::Number(least), Value::Number(most)]) => {
                pool.only(&self.face_set(faces)?).count(within(least, most)?, self.chance)?
            }
            (Builtin::SumWithin, &[Value::Number(least), Value::Number(most)]) => {
                pool.sum(within(least, most)?, self.chance)?
            }
            (Builtin::Nth, &[Value::Number(rank)]) => pool.nth(rank, self.chance)?,
            (Builtin::Highest | Builtin::Lowest, []) => {
                pool.cut(Cut::Keep(end, 1), self.chance)?.nth(0, self.chance)?
            }
            _ => return Ok(None),
        }))
    }

    /// Counts a pass through the pool.
    pub(super) fn measured<'pool>(&mut self, pool: &'pool Pool) -> &'pool Pool {
        self.spend(10 * pool.weight() + pool.known_faces());
        pool
    }

    pub(super) fn pool_value(&mut self, pool: Pool) -> Result<Value> {
        Limit::ListLength.allow(self.measured(&pool).weight()).map(|()| Value::Pool(Arc::new(pool)))
    }

    pub(super) fn notation(&mut self, text: &EcoString) -> Result<Arc<Notation>> {
        if let Some(notation) = self.machine.notations.get(text) {
            return Ok(notation.clone());
        }
        if self.machine.notations.len() > MOST_NOTATIONS {
            self.machine.notations.clear();
            // What was read before is free, or the count would depend on the machine's history.
            self.spend(MOST_NOTATIONS * (300 + 50 * text.len()));
        }
        let notation = Arc::new(dice::parse_plain(&Span::typed(text)).map_err(Problem::unplaced)?);
        self.machine.notations.insert(text.clone(), notation.clone());
        Ok(notation)
    }

    fn roll(&mut self, dice: &EcoString, label: &str, is_unheard: bool) -> Result<Number> {
        self.spend(dice.len());
        let dice = self.notation(dice)?;
        if dice.terms == 0 {
            // A flat number in a field of dice is no throw, and takes no faces.
            return Roller::default().roll(&dice, &mut Random::seeded(0)).map(Number::Known);
        }
        if is_unheard && dice.always_rolls() {
            return self.note_throw().map(|()| Number::Known(0));
        }
        self.throw()?;
        self.chance.roll(&dice, 1, label)
    }

    /// Where odds meet a roll whose total is only tested, as in `roll("d20") + 5 >= 15`, one total that
    /// passes and one that fails stand for them all. `None` for any other roll.
    pub(super) fn roll_for_test(
        &mut self,
        place: Place<'_>,
        call: &BuiltinCall,
        values: &[Value],
    ) -> Result<Option<i64>> {
        let ([Value::Text(dice)] | [Value::Text(dice), Value::Text(_)], true) = (values, self.chance.is_enumerated())
        else {
            return Ok(None);
        };
        let (mut step, mut total, mut bonus) = (self.innermost().step as usize + 1, call.to, 0);
        let (code, registers) = (place.code, &self.machine.run.registers[place.base..]);
        let known = |operand: Operand, written: Register| match operand.read(registers, &code.constants) {
            Value::Number(number) if operand != written.into() && operand != call.to.into() => Some(*number),
            _ => None,
        };
        if let Op::Binary { operator: Builtin::Add, to, left, right } = code.ops[step]
            && let Some(number) = known(right, total).filter(|_| left == total.into())
        {
            (step, total, bonus) = (step + 1, to, number);
        }
        let Op::Compare { operator, left, right, target, .. } = code.ops[step] else { return Ok(None) };
        let is_read_again =
            |next: usize| [total, call.to].iter().any(|&register| code.live_at(next).has(register.into()));
        let Some(goal) = known(right, total)
            .filter(|_| left == total.into() && !is_read_again(step + 1) && !is_read_again(target as usize))
        else {
            return Ok(None);
        };
        let dice = self.notation(dice)?;
        if dice.terms == 0 {
            return Ok(None);
        }
        self.throw()?;
        let examples = [const { std::cell::OnceCell::new() }; 2];
        let example = |total: i64| {
            let holds = total
                .checked_add(bonus)
                .and_then(|sum| compare_plainly(operator, &Value::Number(sum), &Value::Number(goal)));
            Some(holds.map_or(total, |holds| *examples[usize::from(holds)].get_or_init(|| total)))
        };
        self.chance.total_as(&dice, "", &example).map(Some)
    }

    fn pool(&mut self, dice: &EcoString) -> Result<Pool> {
        self.spend(20 + dice.len());
        let dice = self.notation(dice)?;
        self.throw()?;
        self.chance.pool(&dice)
    }

    fn with_fresh_dice(&mut self, kept: Pool, count: usize) -> Result<Pool> {
        if count == 0 {
            return Ok(kept);
        }
        let (dice, kept) = (eco_format!("{count}{}", kept.die()?), kept.simplified(self.chance)?);
        let fresh = self.pool(&dice)?;
        self.logged(&fresh).into_iter().for_each(|throw| throw.label = "reroll".to_owned());
        Ok(fresh.join(&kept, 1))
    }

    fn mark(&mut self, pool: &Pool, kept: &Value) -> Result<()> {
        let kept = match kept {
            Value::Pool(kept) if self.logged(pool).is_some() => self.measured(kept).decided_faces(self.chance)?,
            Value::List(kept) if self.logged(pool).is_some() => self.numbers(kept)?,
            Value::Pool(kept) => return kept.check_ranked(),
            Value::List(kept) => return kept.iter().try_for_each(|face| whole_number(face).map(drop)),
            other => return Err(Problem::unexpected("the dice that count, as a pool or a list", other.sort())),
        };
        self.spend(pool.known_faces() * (4 + kept.len() / 4));
        self.logged(pool).into_iter().for_each(|throw| throw.mark(&kept));
        Ok(())
    }

    fn numbers(&mut self, items: &[Value]) -> Result<Vec<i64>> {
        self.spend(items.len());
        items.iter().map(|item| self.chance.decide(whole_number(item)?)).collect()
    }

    fn face_set(&mut self, faces: &Value) -> Result<FaceSet> {
        self.spend_on(faces);
        match faces {
            Value::List(items) => items.iter().map(|item| ends(&self.settled(item)?)).collect(),
            _ => ends(&self.settled(faces)?).map(|(low, high)| FaceSet::range(low, high)),
        }
    }

    fn logged(&mut self, pool: &Pool) -> Option<&mut Throw> {
        self.chance.log()?.get_mut(pool.throw?)
    }
}
