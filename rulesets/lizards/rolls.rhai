// Tries something: one roll, then any progress that it makes and any cost that was named.
fn act(who, args) {
  require_able(who);
  if args.toward != "" && clock_named(args.toward).pace != "progress" {
    refuse(`${args.toward} is not a progress clock.`);
  }
  let facts = make_roll(who, args, dice_for(who, args));
  say(switch facts.result {
    "success" => "Success: done, and cleanly.",
    "partial" => "Partial: done, at a cost.",
    _ => "Failure: the referee makes a hard move.",
  });
  if args.toward != "" { facts.done = fill_clock(args.toward, progress_for(facts.result)); }
  if args.cost != () && facts.result != "success" { pay_cost(who, args.cost, facts.result); }
  finish_roll(who, facts)
}

// The positions, from one die up.
fn positions() {
  ["Desperate", "Poor", "Fair", "Good", "Commanding"]
}

// The dice of an unaided roll, before any attribute.
fn neutral_dice() {
  2
}

// Keeps a pool within its limits, once everything has been added up.
fn limit_dice(dice) {
  clamp(dice, 1, 5)
}

// The dice that the referee named, as a position or a number, if they did.
fn named_dice(args) {
  if args.position == () { return args.dice; }
  if args.dice != () { refuse("Name a position or a number of dice, not both."); }
  positions().index_of(|name| name.to_lower() == args.position) + 1
}

// Names the odds: how many dice to throw. A named position stands in for all that the sheets would add.
fn dice_for(who, args) {
  if args.reroll && reroll_cost(args.rank ?? who.rank) == () {
    refuse(`There is no reroll at the rank of ${args.rank ?? who.rank}.`);
  }
  let named = named_dice(args);
  let factors = args.factors + numbers_factors(args, named == ());
  let shifts = [];
  if named == () {
    factors += sheet_factors(who, args.attribute) + foe_factors(args);
    shifts = sheet_shifts(who, args.attribute);
  }
  for factor in counting_factors(factors) { shifts.push([factor, factor_dice(factor)]); }
  if args.edge != 0 { shifts.push(["edge", args.edge]); }
  let dice = named ?? neutral_dice();
  if shifts.is_empty() { return limit_dice(dice); }
  say(describe_pool_shifts(dice, shifts));
  for shift in shifts { dice += shift[1]; }
  limit_dice(dice)
}

// The position that a pool starts from, and each reason that moves it, to read out.
fn describe_pool_shifts(dice, shifts) {
  let start = positions().get(dice - 1) ?? dice;
  let reasons = shifts.map(|shift| `${shift[0]} ${signed(shift[1])}`);
  `From ${start}: ${join(reasons, ", ")}`
}

// The dice that a factor adds, or takes away.
fn factor_dice(factor) {
  factor.dice
}

// The factors that count: each once, and none that a stronger form replaces.
fn counting_factors(factors) {
  if factors.len() < 2 { return factors; }
  let counting = [];
  let skipped = factors.map(|factor| factor.replaces);
  for factor in factors {
    if factor !in skipped && factor !in counting { counting.push(factor); }
  }
  counting
}

// Whether a roll with this attribute is bodily work, which a load or a numb arm hinders.
fn is_physical(attribute) {
  attribute == "might" || attribute == "agility"
}

// The factors that come from a character's sheet.
fn sheet_factors(who, attribute) {
  let factors = if who.condition == "wounded" { [entry("factor", "Wounded")] } else { [] };
  if who.numb && is_physical(attribute) { factors.push(entry("factor", "One-handed")); }
  factors
}

// What the attribute, the load and a vice do to the pool, as pairs of a reason and its dice.
fn sheet_shifts(who, attribute) {
  let shifts = if attribute == () { [] } else { [[titled(attribute), who[attribute]]] };
  let burden = if is_physical(attribute) { load_penalty(who) } else { 0 };
  if burden > 0 { shifts.push(["Load", -burden]); }
  if who.shaky > 0 { shifts.push(["Vice", -who.shaky]); }
  shifts
}

// Throws the pool and offers the reroll. The facts are `result`, `dice` and `rerolled`.
fn make_roll(who, args, count) {
  who.shaky = 0;
  let dice = pool(count, 6).named(positions().get(count - 1) ?? "Roll");
  let result = ladder(dice);
  let cost = reroll_cost(args.rank ?? who.rank);
  let rerolled = cost != () && wants_reroll(who, dice, result, cost);
  if rerolled {
    result = ladder(reroll_one(dice));
    mark_stress(who, cost);
  } else if count > 2 {
    dice.mark(dice.highest(2));
  }
  #{ result: result, dice: count, rerolled: rerolled }
}

// How many of the best two dice are gold.
fn golds(dice) {
  dice.count_within(5..=6, 0, 2)
}

// Reads the best two dice: "success", "partial" or "failure". A lone die is paired with a 1.
fn ladder(dice) {
  switch golds(dice) {
    2 => "success",
    1 => "partial",
    _ => if dice.count_within(3..=6, 1, 2) == 2 { "partial" } else { "failure" },
  }
}

// The stress that a reroll costs at a rank, or () if that rank has none.
fn reroll_cost(rank) {
  settings[rank + "_reroll"]
}

// Whether one more gold would better the result.
fn reroll_could_help(dice, result) {
  result == "failure" || result == "partial" && dice.len() > 1 && golds(dice) == 1
}

// Offers a reroll to a character who has stress to mark and something to gain.
fn wants_reroll(who, dice, result, cost) {
  let free = stress_boxes(who) - who.stress;
  if free <= 0 || !reroll_could_help(dice, result) { return false; }
  let price = if cost > free { `${free} stress and a wound` } else { `${cost} stress` };
  ask("reroll", `A ${titled(result)}. Reroll the lowest die for ${price}?`, [true, false], false)
}

// The pool after a rank's reroll. The lowest die is always the best one to throw again.
fn reroll_one(dice) {
  dice.reroll_lowest(1)
}

// What follows every roll: a Failure fills Imminent clocks, and the hook runs. Adds the fact `down`.
fn finish_roll(who, facts) {
  if facts.result == "failure" { tick_all("imminent"); }
  after_roll(who, facts);
  facts.down = is_down(who);
  facts
}

// A hook: runs after any act, attack or cast, with its facts, such as `facts.result`.
fn after_roll(who, facts) {}

// Pays a cost that the referee names after the roll.
fn pay(who, args) {
  require_living(who);
  pay_cost(who, args.cost, "partial");
  state_of(who)
}

// Applies a cost. A Failure fills Imminent clocks anyway, so its lost time does not count twice.
fn pay_cost(who, cost, result) {
  switch cost {
    "blood" => take_harm(who, 1),
    "stress" => mark_stress(who, 1),
    "time" => {
      say("It takes time.");
      if result != "failure" { tick_all("imminent"); }
    }
    "closer" => {
      say("The world comes a step closer.");
      tick_all("looming");
    }
    "light" | "food" => lose_supply(who, cost),
    _ => say("It costs footing, a plan, or whatever else the referee names."),
  }
}

// The word with a capital letter.
fn titled(word) {
  word.sub_string(0, 1).to_upper() + word.sub_string(1)
}
