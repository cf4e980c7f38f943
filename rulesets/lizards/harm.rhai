// The condition track, from best to worst.
fn track() {
  ["healthy", "wounded", "incapacitated", "dying", "dead"]
}

// Whether a character is Incapacitated or worse.
fn is_down(who) {
  who.condition != "healthy" && who.condition != "wounded"
}

// Whether a character is up, and still in the trade.
fn is_standing(who) {
  !is_down(who) && !who.retired
}

// The facts of a command that changes a character's health.
fn state_of(who) {
  #{ condition: who.condition, stress: who.stress, down: is_down(who), retired: who.retired }
}

// Refuses a foe, which never rolls and has no track, stress or pack.
fn require_adventurer(who) {
  if !who.stand_in && who !in party { refuse(`${who} is a foe, and only players' characters do that.`); }
}

// Refuses a foe and the dead.
fn require_living(who) {
  require_adventurer(who);
  if who.condition != "dead" { return; }
  if who.stand_in { replace_stand_in(who); } else { refuse(`${who} is dead.`); }
}

// Refuses anyone who cannot act.
fn require_able(who) {
  require_adventurer(who);
  if is_standing(who) { return; }
  if who.stand_in { replace_stand_in(who); }
  else if is_down(who) { refuse(`${who} is ${titled(who.condition)}, and cannot act.`); }
  else { refuse(`${who} has retired.`); }
}

// Relieves a fallen stand-in, so that a quick roll always works.
fn replace_stand_in(who) {
  say("A fresh stand-in steps up.");
  who.condition = "healthy";
  who.dying_for = 0;
  who.hurts = [];
  who.retired = false;
  shake_off(who);
}

// Takes harm from a hazard.
fn harm(who, args) {
  require_living(who);
  if args.pierce { wound(who, args.steps); } else { take_harm(who, args.steps); }
  state_of(who)
}

// Harm that armor may turn aside.
fn take_harm(who, steps) {
  let turned = min(steps, armor_left(who));
  if turned > 0 {
    who.armor_used += turned;
    say(if turned < steps { `${who}'s armor turns some of it aside.` }
      else { `${who}'s armor turns it aside.` });
  }
  if steps > turned { wound(who, steps - turned); }
}

// The steps that armor can still turn aside in this fight.
fn armor_left(who) {
  max(who.armor - who.armor_used, 0)
}

// Moves a character down the track, whatever they wear.
fn wound(who, steps) {
  if who.condition == "dead" { return; }
  let track = track();
  who.condition = track[min(track.index_of(who.condition) + steps, track.len() - 1)];
  who.dying_for = 0;
  let countdown = if who.condition == "dying" { time_left(who) } else { "" };
  say(`${who} is ${titled(who.condition)}${countdown}.`);
  after_wound(who);
}

// A hook: runs when a character has moved down the track.
fn after_wound(who) {}

// How long a dying character has, to read out.
fn time_left(who) {
  `, with ${counted(settings.dying_clock - who.dying_for, "exchange")} left`
}

// How many stress boxes a character has. For more than 5, widen `stress` on the sheet too.
fn stress_boxes(who) {
  5
}

// Marks stress for an effort.
fn strain(who, args) {
  require_living(who);
  mark_stress(who, args.stress);
  say(`Stress: ${who.stress} of ${stress_boxes(who)}.`);
  state_of(who)
}

// Marks what stress fits. The rest comes out of the body, and armor is no help.
fn mark_stress(who, stress) {
  let marked = clamp(stress_boxes(who) - who.stress, 0, stress);
  who.stress += marked;
  if marked < stress {
    say(`The strain is more than ${who} can bear.`);
    wound(who, overflow_steps(stress - marked));
  }
}

// The steps of harm for stress that did not fit.
fn overflow_steps(owing) {
  1
}

// Ends an exchange: each dying clock runs on by one.
fn next_exchange(who, args) {
  say("The exchange ends.");
  let died = 0;
  for fallen in living(who).filter(|someone| someone.condition == "dying") {
    if fallen.dying_for + 1 >= settings.dying_clock {
      wound(fallen, 1);
      died += 1;
    } else {
      fallen.dying_for += 1;
      say(`${fallen} is Dying${time_left(fallen)}.`);
    }
  }
  #{ died: died }
}

// Saves a dying ally. It always works.
fn stabilize(who, args) {
  require_able(who);
  if args.ally.condition != "dying" { refuse(`${args.ally} is ${titled(args.ally.condition)}, not Dying.`); }
  if args.supply && !use_supply(who, "healing") { refuse(`${who} has no healing supply.`); }
  heal(args.ally, "");
  if !args.supply { mark_stress(who, rescue_stress(who)); }
  state_of(who)
}

// The stress of stabilizing someone without a healing supply.
fn rescue_stress(who) {
  2
}

// Moves a character one step up the track. Getting back on their feet leaves a lasting hurt.
fn heal(who, hurt) {
  let was = who.condition;
  if was == "healthy" || was == "dead" { return; }
  who.condition = track()[track().index_of(was) - 1];
  who.dying_for = 0;
  say(`${who} is ${titled(who.condition)} now.`);
  if was == "incapacitated" { take_hurt(who, if hurt == "" { "an old wound" } else { hurt }); }
}

// Adds a lasting hurt, which may be the one that ends a career.
fn take_hurt(who, hurt) {
  who.hurts.push(hurt);
  say(`${who} carries a lasting hurt: ${hurt}.`);
  if !who.retired && who.hurts.len() >= hurts_to_retire(who) {
    who.retired = true;
    say(`With ${counted(who.hurts.len(), "hurt")}, ${who} retires.`);
  }
}

// The lasting hurts that finish a character: half their slots, rounded up.
fn hurts_to_retire(who) {
  divide_up(slots(who), 2)
}

// Puts a lasting hurt right.
fn treat(who, args) {
  require_living(who);
  if args.which > who.hurts.len() { refuse(`${who} has ${counted(who.hurts.len(), "lasting hurt")}.`); }
  let hurt = who.hurts.remove(args.which - 1);
  say(`${who} is rid of ${hurt}.`);
  #{ hurts: who.hurts.len() }
}

// Sleeps for a night, alone or with the whole party.
fn rest(who, args) {
  if !args.everyone { require_living(who); }
  let sleepers = if args.everyone { living(who) } else { [who] };
  require_none_dying(sleepers);
  if args.unsafe {
    say("A night with one eye open: nobody recovers.");
    tick_nearest(1);
  } else {
    for sleeper in sleepers { safe_night(sleeper, args.fed, if sleeper == who { args.hurt } else { "" }); }
  }
  if !args.everyone { state_of(who) }
}

// Refuses to let time pass while someone's is counted in exchanges.
fn require_none_dying(characters) {
  for someone in characters {
    if someone.condition == "dying" && !someone.stand_in {
      refuse(`${someone} is Dying: stabilize them, or play on with next-exchange.`);
    }
  }
}

// A safe night clears stress and, with a meal, heals a step.
fn safe_night(who, fed, hurt) {
  shake_off(who);
  if fed || use_supply(who, "food") {
    say(`${who} eats and sleeps.`);
    heal(who, hurt);
  } else {
    say(if who.condition == "healthy" { `${who} sleeps hungry.` }
      else { `${who} sleeps hungry, and does not heal.` });
  }
}

// Clears all that lasts only until a rest.
fn shake_off(who) {
  who.stress = 0;
  who.shaky = 0;
  who.numb = false;
  who.armor_used = 0;
}
