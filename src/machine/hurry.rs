//! The steps that meet plain values, which are nearly all of them. Nothing here can fail or fork:
//! a step that might is left as it is, for `execute.rs` to take.

use super::execute::Place;
use super::primitives::comparison::compare_plainly;
use super::run::Frame;
use super::{Executor, Machine};
use crate::compile::{Builtin, FunctionId, List, Op, Owner, Purpose, Shared, Target, Value};
use crate::diagnostic::Limit;

#[inline(always)]
fn calculate(operator: Builtin, left: i64, right: i64) -> Option<i64> {
    match operator {
        Builtin::Add => left.checked_add(right),
        Builtin::Subtract => left.checked_sub(right),
        Builtin::Multiply => left.checked_mul(right),
        Builtin::Divide => left.checked_div(right),
        Builtin::Remainder => left.checked_rem(right),
        Builtin::Min => Some(left.min(right)),
        Builtin::Max => Some(left.max(right)),
        Builtin::DivideDown if right > 0 => Some(left.div_euclid(right)),
        _ => None,
    }
}

/// Runs `$use` with a copy of the value. Each common kind has its own path, so that the copy goes
/// straight to its place: a processor stalls on a value that is built in pieces and then moved whole.
macro_rules! with_copy {
    ($source:expr, |$value:ident| $use:expr) => {
        match *$source {
            Value::Number(number) => with_copy!(@ $value = Value::Number(number), $use),
            Value::Sheet(sheet) => with_copy!(@ $value = Value::Sheet(sheet), $use),
            Value::Flag(flag) => with_copy!(@ $value = Value::Flag(flag), $use),
            Value::Nothing => with_copy!(@ $value = Value::Nothing, $use),
            Value::Text(ref text) => with_copy!(@ $value = Value::Text(text.clone()), $use),
            Value::Choice(is_mixed, ref word) => with_copy!(@ $value = Value::Choice(is_mixed, word.clone()), $use),
            Value::List(ref list) => with_copy!(@ $value = Value::List(list.clone()), $use),
            ref other => with_copy!(@ $value = other.clone(), $use),
        }
    };
    (@ $value:ident = $copy:expr, $use:expr) => {{
        let $value = $copy;
        $use
    }};
}

impl<'task> Executor<'task> {
    /// Takes steps for as long as they are plain. Gives the first that is not, with its place.
    pub(super) fn hurry(&mut self, Place { mut code, mut base }: Place<'task>) -> (Place<'task>, &'task Op) {
        let is_shown = self.is_shown();
        let is_sampling = !is_shown && !self.chance.is_enumerated();
        let Machine { run, sheets, meter, stops_at_asides, summaries, recent, .. } = &mut *self.machine;
        let (task, program, context) = (self.task, self.program, self.context);
        let (mut next, mut fuel) = (run.frames.last().map_or(0, |frame| frame.step as usize), meter.fuel);
        let op = 'frames: loop {
            let (ops, constants, registers) = (&code.ops[..], &code.constants[..], &mut run.registers[base..]);
            loop {
                let op = &ops[next];
                fuel -= 1;
                macro_rules! read {
                    ($operand:expr) => {
                        $operand.read(registers, constants)
                    };
                }
                macro_rules! write {
                    ($to:expr, $value:expr) => {{
                        let value = $value;
                        registers[usize::from($to)].set(value);
                    }};
                }
                macro_rules! copy {
                    ($to:expr, $source:expr) => {
                        with_copy!($source, |value| write!($to, value))
                    };
                }
                macro_rules! give_up {
                    () => {
                        break 'frames op
                    };
                }
                // Every loop has a jump in it, so that is where the fuel is looked at.
                macro_rules! jump {
                    ($is_taken:expr, $target:expr) => {
                        if $is_taken {
                            if fuel < 0 {
                                give_up!();
                            }
                            next = $target as usize;
                            continue;
                        }
                    };
                }
                match *op {
                    Op::Move { to, from } => copy!(to, read!(from)),
                    Op::Jump { target } => jump!(true, target),
                    Op::JumpIf { test, is, target } => match *read!(test) {
                        Value::Flag(flag) => jump!(flag == is, target),
                        _ => give_up!(),
                    },
                    Op::JumpIfNothing { test, is, target } => {
                        jump!(matches!(read!(test), Value::Nothing) == is, target)
                    }
                    Op::Compare { operator, left, right, is, target } => {
                        match compare_plainly(operator, read!(left), read!(right)) {
                            Some(holds) => jump!(holds == is, target),
                            None => give_up!(),
                        }
                    }
                    Op::Binary { operator, to, left, right } => match (read!(left), read!(right)) {
                        (&Value::Number(left), &Value::Number(right))
                            if let Some(result) = calculate(operator, left, right) =>
                        {
                            write!(to, Value::Number(result))
                        }
                        (left, right) if let Some(holds) = compare_plainly(operator, left, right) => {
                            write!(to, Value::Flag(holds))
                        }
                        _ => give_up!(),
                    },
                    Op::AddTo { to, amount } => match (&registers[usize::from(to)], read!(amount)) {
                        (&Value::Number(left), &Value::Number(right)) if let Some(sum) = left.checked_add(right) => {
                            write!(to, Value::Number(sum))
                        }
                        _ => give_up!(),
                    },
                    Op::StartLoop { state } => match registers[usize::from(state)] {
                        Value::List(_) => write!(state + 1, Value::Number(0)),
                        Value::Range { is_inclusive, start, end } => {
                            write!(state, Value::Number(end.saturating_add(is_inclusive.into())));
                            write!(state + 1, Value::Number(start));
                        }
                        _ => give_up!(),
                    },
                    Op::StartWalk { state, from, source, result, .. } => {
                        let Value::List(items) = read!(from) else { give_up!() };
                        let items = items.clone();
                        if let Some(result) = result {
                            fuel -= 6;
                            write!(source, Value::Nothing);
                            // Most lists of effects and the like are empty, and so is what comes of them.
                            write!(
                                result,
                                Value::List(if items.is_empty() {
                                    items.clone()
                                } else {
                                    Shared::new(List::with_room(items.len()))
                                })
                            );
                        }
                        write!(state, Value::List(items));
                        write!(state + 1, Value::Number(0));
                    }
                    Op::EndWalk { source, .. } if matches!(registers[usize::from(source)], Value::Nothing) => {}
                    Op::NextItem { state, item, target } => {
                        let Some([source, Value::Number(place)]) = registers[usize::from(state)..].first_chunk_mut()
                        else {
                            give_up!()
                        };
                        let turn = *place;
                        match source {
                            _ if fuel < 0 => give_up!(),
                            Value::List(items) if let Some(found) = items.get(turn as usize) => {
                                *place += 1;
                                copy!(item, found);
                            }
                            &mut Value::Number(end) if turn < end => {
                                *place += 1;
                                write!(item, Value::Number(turn));
                            }
                            Value::List(_) | Value::Number(_) => {
                                next += 1;
                                continue;
                            }
                            _ => give_up!(),
                        }
                        next = target as usize;
                        continue;
                    }
                    Op::Field { to, from, name } => {
                        let member = &code.members[usize::from(name)];
                        let found = match *read!(from) {
                            Value::Sheet(sheet) => sheets.loaded_field(sheet, member, &run.writes, &mut recent.reads),
                            Value::Map(ref map) => map.get(&member.key),
                            Value::Entry(id) => {
                                member.field_of(Owner::kind(id.kind)).map(|index| program.entry_field(id, index))
                            }
                            Value::Settings => member.field_of(Owner::SETTINGS).map(|index| program.setting(index)),
                            _ => None,
                        };
                        let Some(found) = found else { give_up!() };
                        copy!(to, found);
                    }
                    Op::Item { to, from, index } => match (read!(from), read!(index)) {
                        (Value::List(items), &Value::Number(index)) if let Some(place) = items.place(index) => {
                            copy!(to, &items[place])
                        }
                        _ => give_up!(),
                    },
                    Op::Push { list, item } => {
                        let has_pushed = with_copy!(read!(item), |item| match &mut registers[usize::from(list)] {
                            Value::List(list) => Shared::get_mut(list).is_some_and(|list| list.push_if_fits(item)),
                            _ => false,
                        });
                        if !has_pushed {
                            give_up!();
                        }
                    }
                    Op::MakeText { to, first, count, purpose }
                        if !is_shown
                            && (purpose == Purpose::Narration
                                || purpose == Purpose::Result
                                    && run.frames.last().is_some_and(|frame| frame.is_narration))
                            && registers[usize::from(first)..][..count.into()]
                                .iter()
                                .all(|piece| !matches!(piece, Value::Pool(_) | Value::List(_) | Value::Map(_))) =>
                    {
                        write!(to, Value::Text(ecow::EcoString::new()))
                    }
                    Op::ReadCell { to, cell } => match registers[usize::from(cell)] {
                        Value::Cell(cell) => copy!(to, &run.cells[cell]),
                        _ => give_up!(),
                    },
                    Op::Actor { to } => write!(to, Value::Sheet(context.actor)),
                    Op::Scene { to } => write!(to, Value::Sheet(context.scene)),
                    Op::EndAside if !*stops_at_asides => {}
                    Op::Builtin(ref call) => match (call.builtin, call.count, read!(call.arguments[0])) {
                        (Builtin::Len, 1, Value::List(items)) => write!(call.to, Value::Number(items.len() as i64)),
                        (Builtin::IsEmpty, 1, Value::List(items)) => write!(call.to, Value::Flag(items.is_empty())),
                        (Builtin::Not, 1, &Value::Flag(flag)) => write!(call.to, Value::Flag(!flag)),
                        (Builtin::Say, 1, Value::Text(_)) if !is_shown => write!(call.to, Value::Nothing),
                        (Builtin::Sheets, 1, Value::Text(kind))
                            if let Some(list) = sheets.known_list(context, Some(kind)) =>
                        {
                            write!(call.to, Value::List(list.clone()))
                        }
                        (Builtin::Min | Builtin::Max | Builtin::DivideDown, 2, &Value::Number(left))
                            if let &Value::Number(right) = read!(call.arguments[1])
                                && let Some(result) = calculate(call.builtin, left, right) =>
                        {
                            write!(call.to, Value::Number(result))
                        }
                        _ => give_up!(),
                    },
                    Op::Call(ref call) => {
                        let (Target::Definition(unit), None) = (call.target, call.this) else { give_up!() };
                        let Some(callee) = program.compiled(unit).filter(|callee| !callee.uses_this) else {
                            give_up!()
                        };
                        let depth = run.frames.len();
                        if fuel < 0 || depth > Limit::CallDepth.most() || summaries.may_have(unit) {
                            give_up!();
                        }
                        let is_narration = call.purpose == Purpose::Narration
                            || call.purpose == Purpose::Result && run.frames[depth - 1].is_narration;
                        if is_sampling && !is_narration && recent.is_worth_a_look(unit) {
                            let arguments = &mut registers[usize::from(call.arguments)..][..call.count.into()];
                            let asked = (std::ptr::from_ref(context).addr(), unit, &*arguments);
                            if let Some(result) =
                                recent.look_up(asked, std::mem::take(&mut sheets.changed), (depth, fuel))
                            {
                                Value::release(arguments);
                                copy!(call.to, result);
                                next += 1;
                                continue;
                            }
                        }
                        let caller = &mut run.frames[depth - 1];
                        caller.step = next as u32 + 1;
                        (code, base, next) = (callee, base + usize::from(call.arguments), 0);
                        let function = FunctionId::written(unit);
                        run.frames.push(Frame {
                            function,
                            step: 0,
                            base: base as u32,
                            result: call.to,
                            this: None,
                            is_narration,
                        });
                        run.make_room(base + code.registers);
                        fuel -= 3 + code.registers as i64 / 4;
                        continue 'frames;
                    }
                    Op::Return { from } => {
                        let [.., caller, Frame { result, this: None, .. }] = run.frames[..] else { give_up!() };
                        let Some(outer) = task.unit(program, caller.function.unit).compiled(caller.function.index)
                        else {
                            give_up!()
                        };
                        if recent.is_watching(run.frames.len() - 1) {
                            recent.finish(read!(from), fuel);
                        }
                        let (own, end) = (base, base + code.registers);
                        (code, base, next) = (outer, caller.base as usize, caller.step as usize);
                        run.frames.pop();
                        run.make_room(base + code.registers);
                        let (registers, to) = (&mut run.registers, base + usize::from(result));
                        with_copy!(from.read(&registers[own..], constants), |value| {
                            Value::release(&mut registers[own..end]);
                            registers[to].set(value)
                        });
                        continue 'frames;
                    }
                    _ => give_up!(),
                }
                next += 1;
            }
        };
        run.frames.last_mut().into_iter().for_each(|frame| frame.step = next as u32);
        meter.fuel = fuel;
        recent.stop_watching();
        (Place { code, base }, op)
    }
}
