// Weaves a spell.
fn weave(who, args) {
  if who.school != "weaving" && !who.stand_in { refuse(`${who} is not a weaver: use cast.`); }
  let cost = basis_cost(args.basis, args.specialty ?? who.specialty);
  let least = least_level(cost);
  let wizard = caster(who, args, if who.stand_in { max(who.level, least) } else { who.level });
  if wizard.level < least { refuse(`The ${args.basis} Basis costs ${cost} Q, so it takes level ${least}.`); }
  let gestures = aid_used(who, args, "gestures", "agility");
  let spoken = aid_used(who, args, "words", "learning");
  let plan = woven_plan(who, args, cost);
  plan += #{ voice: spoken > 0, movement: gestures > 0 };
  plan.added = aid_time(gestures, spoken, args.ingredient, args.in_turn);
  check_plan(who, plan, args);
  let pooled = [["Gestures", gestures], ["words", spoken], ["ingredient", args.ingredient]];
  let facts = attempt(who, wizard, plan, weaving_roll(wizard), pooled, args);
  facts += #{ basis: cost, radius: 0, range: 0, mass: 0 };
  for (effect, index) in plan.effects {
    if facts.works && effect in plan.shifts {
      facts[effect] = woven_reach(plan, effect, facts.levels[index]);
    }
  }
  facts
}

// The parts of a weaver's Magic Roll.
fn weaving_roll(wizard) {
  [["Level", wizard.level], ["Newoen", wizard.newoen]]
}

// The Q that a Basis costs a weaver with this specialty, or with none.
fn basis_cost(basis, specialty) {
  let usual = lookup("basis", basis);
  let worldly = basis in ["physical", "energy", "mind"];
  switch specialty ?? "none" {
    "none" => usual,
    "energy" => lookup("basis", switch basis { "energy" => "physical", "physical" => "energy", _ => basis }),
    "mind" => if basis == "mind" { 1 } else if worldly { 3 } else { usual },
    "planes" => if worldly { usual + 3 } else { max(usual - 3, 0) },
    _ => if worldly { usual + 3 }
      else if basis == specialty { 1 }
      else if basis == "planes" { 3 }
      else { 2 },
  }
}

// The level that a weaver needs for a Basis of this cost.
fn least_level(cost) {
  2 * cost
}

// The bonus from gestures or words, which a score limits.
fn aid_used(who, args, aid, score) {
  let most = args[score] ?? who[score];
  if args.all_out && args[aid] == 0 { return most; }
  if args[aid] > most && is_known(who, args, score) {
    refuse(`With ${score} ${most}, ${aid} add at most ${most}.`);
  }
  args[aid]
}

// Segments that the aids add after any halving. Of gestures and words at once, the lesser counts half.
fn aid_time(gestures, spoken, ingredient, in_turn) {
  max(gestures, spoken) + halved(min(gestures, spoken), if in_turn { 0 } else { 1 }) + 2 * ingredient
}

// Q off the cost of Mass for a heavy weaver; below 0 for a light one.
fn mass_shift(kilograms) {
  if kilograms in 64..=128 { 0 } else { result_of("doubles", kilograms) - 7 }
}

// Q off the cost of range and radius for a tall weaver; below 0 for a small one.
fn height_shift(centimetres) {
  if centimetres in 100..=200 { return 0; }
  result_of_quantity("doubles", centimetres / 100.0) - settings.height_offset
}

// How much of a woven effect so many Q buy, before any shift.
fn woven_amount(effect, points) {
  if points < 1 { return 0; }
  let row = lookup("woven-effects", effect);
  row.first * if row.growth == "doubles" { entry_at("doubles", min(points, 40)) } else { points }
}

// The least Q that buys so much of a woven effect, after the weaver's shift.
fn woven_cost(effect, amount, shift) {
  if amount == 0 { return 0; }
  let row = lookup("woven-effects", effect);
  let steps = divide_up(amount, row.first);
  max((if row.growth == "doubles" { result_of("doubles", steps - 1) + 1 } else { steps }) - shift, 0)
}

// The metres or kilograms that this weaver gets for so many Q.
fn woven_reach(plan, effect, points) {
  woven_amount(effect, points + plan.shifts[effect])
}

// What is being woven: its effects, each with the Q that it needs, and its time and Concentration.
fn woven_plan(who, args, cost) {
  let tall = height_shift(args.height ?? who.height);
  let shifts = #{ radius: tall, range: tall, mass: mass_shift(args.weight ?? who.weight) };
  let effects = [];
  let wanted = [];
  for effect in ["radius", "range", "mass", "saves"] {
    if args[effect] == () { continue; }
    effects.push(effect);
    let amount = args[effect];
    wanted.push(if effect in shifts { woven_cost(effect, amount, shifts[effect]) } else { amount });
  }
  effects.pad(effects.len() + args.other.len(), "other");
  #{
    called: if args.called == "" { `Woven ${args.basis}` } else { args.called },
    level: cost, woven: true, basis: cost, effects: effects, wanted: wanted + args.other, shifts: shifts,
    time: segments_in("minute"), concentration: 100,
    instant: args.instant, aimed: args.aimed, caster_only: false,
  }
}

// A woven effect and what it has cost, in words.
fn woven_in_words(plan, effect, points) {
  if effect !in plan.shifts {
    let name = if effect == "saves" { "time between saves" } else { effect };
    return `${name} ${points} Q`;
  }
  let shift = plan.shifts[effect];
  let unit = if effect == "mass" { "kg" } else { "m" };
  let size = if shift == 0 { "" } else { ` (${signed(-shift)} for your size)` };
  `${effect} ${woven_reach(plan, effect, points)} ${unit} for ${points} Q${size}`
}
