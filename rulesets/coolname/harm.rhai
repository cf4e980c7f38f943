// Deals damage that does not come from a spell.
fn hurt(who, args) {
  let target = subject(who, args);
  require_sheet(target);
  let amount = args.amount - if args.piercing { 0 } else { target[args.pool + "_armor"] };
  #{ loss: damage(target, args.pool, amount, if args.nonlethal { "nonlethal" } else { "lethal" }, 0) }
}

// Deals damage past Armor. Resistance halves it, rounding up, and Immunity cancels it. Gives the loss.
fn damage(target, group, amount, at_zero, time) {
  if amount <= 0 || group in target.immune {
    say(`${target} loses nothing.`);
    0
  } else {
    lose(target, group, if group in target.resistant { divide_up(amount, 2) } else { amount }, at_zero, time)
  }
}

// Damage that is sure to empty a target. Misses beyond it are not told apart, which keeps odds quick.
fn overwhelming(target, group) {
  max(target[vitality_field(target, group)], 1) * if group in target.resistant { 2 } else { 1 }
}

// Takes Vitality or Challenge Points, and gives how many. `at_zero` is lethal, nonlethal, fleeing or asleep.
fn lose(target, group, amount, at_zero, time) {
  let field = vitality_field(target, group);
  let left = target[field];
  let loss = min(amount, left);
  target[field] = left - loss;
  say(`${target} loses ${vitality_in_words(target, group, loss)}.`);
  if loss == left {
    switch at_zero {
      "fleeing" | "asleep" => overcome(target, at_zero, time),
      _ => if field == "points" { defeat(target) } else { wound(target, group, at_zero == "lethal") },
    }
    if target.spells != [] { lose_spells(target); }
  }
  loss
}

// An NPC with no Challenge Points is out of the fight.
fn defeat(target) {
  set_state(target, "defeated", 0);
  say(`${target} is defeated.`);
}

// Sends someone running or to sleep, with no Wound, unless they are down already.
fn overcome(target, state, time) {
  if is_helpless(target) { return; }
  set_state(target, state, time);
  say(if state == "asleep" { `${target} sleeps for ${counted(time, "hour")}.` }
    else { `${target} can only Withdraw for ${counted(time, "Round")}.` });
}

// A character at 0 takes a Wound and is Incapacitated, and makes a Death Check if the harm was lethal.
fn wound(target, group, lethal) {
  add_wound(target, group);
  if target.state != "dying" && target.state != "unconscious" { set_state(target, "incapacitated", 0); }
  say(`${target} takes a ${titled(group)} Wound and is ${target.state}.`);
  if lethal { death_check(target, group); }
}

// Marks one Wound.
fn add_wound(target, group) {
  target[group + "_wounds"] = min(wounds(target, group) + 1, 99);
}

// The group's sturdiness against all Wounds. Failing leaves that many Rounds to live.
fn death_check(target, group) {
  let score = sturdiness(target, group);
  if saving_roll(target, "makes a Death Check", score, all_wounds(target), 0, 1) == () { return; }
  if target.state == "dying" { return; }
  set_state(target, "dying", score);
  say(`${target} is unconscious, and dies in ${counted(score, "Round")} unless stabilized.`);
}

// Sets someone's state, and how long it has to run.
fn set_state(someone, state, time) {
  someone.state = state;
  someone.timer = time;
}

// Lets Rounds or hours pass. The dying die; the frightened and the sleeping come to with 1 point.
fn count_down(someone, time) {
  set_state(someone, someone.state, max(someone.timer - time, 0));
  if someone.timer > 0 {
    let unit = if someone.state == "asleep" { "hour" } else { "Round" };
    say(`${someone} is ${someone.state}, with ${counted(someone.timer, unit)} to go.`);
  } else if someone.state == "dying" {
    someone.state = "dead";
    say(`${someone} dies.`);
  } else {
    for group in pools() {
      let field = vitality_field(someone, group);
      someone[field] = max(someone[field], 1);
    }
    come_round(someone);
  }
}

// Gives back Vitality or Challenge Points, up to the maximum.
fn regain(target, group, amount) {
  let field = vitality_field(target, group);
  let gained = clamp(full_vitality(target, group) - target[field], 0, amount);
  target[field] += gained;
  say(`${target} regains ${vitality_in_words(target, group, gained)}.`);
  if gained > 0 { come_round(target); }
}

// Someone with nothing at 0 is back in action, unless unconscious or worse.
fn come_round(someone) {
  if someone.state in ["well", "unconscious", "dying", "dead"] { return; }
  for group in pools() {
    if someone[vitality_field(someone, group)] == 0 { return; }
  }
  say(`${someone} is no longer ${someone.state}.`);
  set_state(someone, "well", 0);
}

// Removes one Wound of a type, if there is one.
fn heal_wound(target, group) {
  if wounds(target, group) > 0 { target[group + "_wounds"] -= 1; }
}

// The DS of healing a Wound, before the Wounds are added.
fn treatment_ds() {
  6
}

// The Recovery Action, against the patient's Wounds. On oneself it is 1 harder, and works if Incapacitated.
fn recover(who, args) {
  let patient = subject(who, args);
  require_sheet(patient);
  let is_own = patient == who;
  if !is_own || who.state != "incapacitated" { require_able(who); }
  let name = if is_own { lookup("groups", args.pool).sturdiness } else { "Intellect" };
  let attribute = entry("attribute", name);
  let check = mundane_check(who, attribute, all_wounds(patient) + if is_own { 1 } else { 0 }, args);
  if check.success { regain(patient, args.pool, check.effect); }
  check
}

// An Intellect check against a patient's Wounds plus `base`. A Critical Failure adds a Wound.
fn tend(who, patient, group, base, args) {
  require_able(who);
  let check = mundane_check(who, entry("attribute", "Intellect"), base + all_wounds(patient), args);
  if check.critical {
    add_wound(patient, group);
    lose_spells(patient);
  }
  check
}

// Stops a death. The patient stays unconscious until there is time to rest.
fn stabilize(who, args) {
  let patient = args.character;
  if patient.state != "dying" { refuse(`${patient} is not dying.`); }
  let check = tend(who, patient, pools().find(|group| patient[group] == 0) ?? "body", 0, args);
  if check.success { set_state(patient, "unconscious", 0); }
  check
}

// Treats one Wound without magic.
fn treat(who, args) {
  require_sheet(args.character);
  if wounds(args.character, args.pool) == 0 {
    refuse(`${args.character} has no ${titled(args.pool)} Wound.`);
  }
  let check = tend(who, args.character, args.pool, treatment_ds(), args);
  if check.success { heal_wound(args.character, args.pool); }
  check
}

// An hour's rest refills all Vitality, once any enchanted sleep has run out. A week's may heal Wounds.
fn rest(who, args) {
  let someone = subject(who, args);
  if someone.state == "dying" || someone.state == "dead" { refuse(`${someone} is ${someone.state}.`); }
  fade(someone);
  if someone.state == "asleep" && !args.week {
    count_down(someone, args.hours);
    if someone.state == "asleep" { return #{ rested: false }; }
  }
  for group in pools() { someone[vitality_field(someone, group)] = full_vitality(someone, group); }
  set_state(someone, "well", 0);
  say(`${someone} is rested.`);
  if args.week { heal_naturally(someone); }
  #{ rested: true }
}

// One sturdiness check against all Wounds for each type of Wound; each success heals one.
fn heal_naturally(someone) {
  let ds = all_wounds(someone);
  for group in pools() {
    if wounds(someone, group) == 0 { continue; }
    if saving_roll(someone, `mends in ${titled(group)}`, sturdiness(someone, group), ds, 0, 1) == () {
      heal_wound(someone, group);
    }
  }
}
