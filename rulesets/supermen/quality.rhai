// The Q for a spell's effects: their total on the Sphere column, or a weaver's Basis and points.
fn effects_cost(plan, levels) {
  if plan.woven { plan.basis + sum(levels) } else { result_of("sphere", sum(levels)) }
}

// The most effect levels, in all, that so much Quality buys.
fn most_levels(plan, quality) {
  if plan.woven { quality - plan.basis } else { entry_at("sphere", quality + 1) - 1 }
}

// The levels cut down to a total, from the highest first.
fn trimmed(levels, most) {
  if sum(levels) <= most { return levels; }
  let rising = levels;
  rising.sort();
  let cap = 0;
  let spare = most;
  for (level, index) in rising {
    cap = spare / (rising.len() - index);
    if level > cap { spare -= cap * (rising.len() - index); break; }
    spare -= level;
  }
  for index in 0..levels.len() {
    if levels[index] > cap {
      levels[index] = cap + min(spare, 1);
      spare = max(spare - 1, 0);
    }
  }
  levels
}

// The least time that halving can leave: a segment for each effect, for speech and for movement.
fn time_floor(plan) {
  max(plan.effects.len(), 1) + (if plan.voice { 1 } else { 0 }) + (if plan.movement { 1 } else { 0 })
}

// The least Concentration that halving can leave: 1 for each effect.
fn concentration_floor(plan) {
  max(plan.effects.len(), 1)
}

// An amount after halving, which stops at a floor.
fn floored(amount, halvings, floor) {
  if halvings == 0 { amount } else { max(halved(amount, halvings), floor) }
}

// How many of the halvings wanted do any good.
fn useful_halvings(amount, floor, wanted) {
  let halvings = 0;
  while halvings < wanted && halved(amount, halvings) > floor { halvings += 1; }
  halvings
}

// Whether a spell can be held before it is loosed.
fn can_hold(plan) {
  plan.instant || plan.woven
}

// What spare Quality can buy, in the order that it is bought.
fn extras() {
  ["faster", "calmer", "defense", "hold", "ward"]
}

// The Q for one of an extra.
fn extra_cost(extra) {
  switch extra { "faster" | "calmer" => halving_cost(), "defense" => 2, _ => 1 }
}

// How many of an extra, up to a number, the spell has any use for.
fn extra_limit(plan, extra, most) {
  switch extra {
    "faster" => useful_halvings(plan.time, time_floor(plan), most),
    "calmer" => useful_halvings(plan.concentration, concentration_floor(plan), most),
    "hold" if !can_hold(plan) => 0,
    _ => most,
  }
}

// What the player is asked about an extra.
fn extra_question(extra, left) {
  let question = switch extra {
    "faster" => "Halve the time how often",
    "calmer" => "Halve the Concentration how often",
    "defense" => "How much Defense",
    "hold" => "How much holding",
    _ => "How much against dispelling",
  };
  `${left} Q left. ${question}, at ${extra_cost(extra)} Q each?`
}

// Spends Quality on the declared levels and extras, then lets the player spend it another way.
fn spend_quality(plan, quality, args) {
  let spent = spending(plan, quality, args, false);
  if spent.unspent == 0 && (spent.met || spent.most_levels == 0) { return spent; }
  let offer = if spent.met { `Leave ${spent.unspent} Q unspent?` }
    else { `Settle for ${join(spent.levels, ", ")}?` };
  if ask("keep", offer, [true, false], true) { spent } else { spending(plan, quality, args, true) }
}

// One way to spend Quality: effects first, then extras. What the line leaves open is asked, or else is 0.
fn spending(plan, quality, args, asking) {
  let most = most_levels(plan, quality);
  let levels = args.apportion.extract(0, plan.wanted.len());
  levels = trimmed(levels + plan.wanted.extract(levels.len()), most);
  if asking && args.apportion.is_empty() { levels = asked_levels(plan, levels, most); }
  let spent = #{ levels: levels, most_levels: most, cost: effects_cost(plan, levels), met: true, short: [] };
  for (level, index) in levels {
    if level < plan.wanted[index] { spent.met = false; }
  }
  spent.left = quality - spent.cost;
  let left = spent.left;
  for extra in extras() {
    let count = 0;
    if asking || args[extra] != () {
      count = extra_limit(plan, extra, min(left / extra_cost(extra), args[extra] ?? 999));
      if args[extra] == () { count = ask(extra, extra_question(extra, left), 0..=count, 0); }
      else if count < args[extra] { spent.short.push(extra); }
      left -= count * extra_cost(extra);
    }
    spent[extra] = count;
  }
  spent.unspent = left;
  spent
}

// Asks for each effect's level in turn.
fn asked_levels(plan, levels, most) {
  for (effect, index) in plan.effects {
    let question = if plan.woven { `How much Q for ${effect}?` } else { `What level for ${effect}?` };
    levels[index] = ask("apportion", question, 0..=min(most, 999), min(levels[index], min(most, 999)));
    most -= levels[index];
  }
  levels
}

// The spending of a roll that gave no Quality: nothing, or the declared levels if it is forced.
fn without_quality(plan, forced) {
  let levels = [];
  if forced { levels = plan.wanted; } else { levels.pad(plan.wanted.len(), 0); }
  let spent = #{ levels: levels, most_levels: 0, cost: 0, met: forced, short: [], left: 0, unspent: 0 };
  for extra in extras() { spent[extra] = 0; }
  spent
}

// The time, Concentration, holding and resistance to dispelling that the spending comes to.
fn bought_with(plan, spent, level) {
  #{
    base_time: plan.time,
    added_time: plan.added,
    time: floored(plan.time, spent.faster, time_floor(plan)) + plan.added,
    base_concentration: plan.concentration,
    concentration: floored(plan.concentration, spent.calmer, concentration_floor(plan)),
    hold_time: if plan.woven { woven_amount("hold", spent.hold) } else { spent.hold },
    dispel: dispel_levels(sum(spent.levels), spent.ward, level),
  }
}

// The levels that a spell counts as against dispelling: each Q on it adds the wizard's level.
fn dispel_levels(levels, ward, level) {
  levels + ward * level
}

// What a level of an effect comes to, where that is known. A spell may have its own.
fn level_in_words(effect, level) {
  if effect == "Range" && level == 0 { "touch" } else { "" }
}

// The effects and their cost, in words.
fn effects_in_words(plan, facts) {
  let parts = if plan.woven { [`Basis ${plan.basis} Q`] } else { [] };
  for (effect, index) in plan.effects {
    let level = facts.levels[index];
    let note = level_in_words(effect, level);
    if plan.woven { parts.push(woven_in_words(plan, effect, level)); }
    else if note == "" { parts.push(`${effect} ${level}`); }
    else { parts.push(`${effect} ${level} (${note})`); }
  }
  let paid = if facts.forced > 0 { "forced through" }
    else if plan.woven { `${facts.cost} Q, leaving ${facts.left}` }
    else { `${counted(sum(facts.levels), "level")} for ${facts.cost} Q, leaving ${facts.left}` };
  let reach = if plan.caster_only { "; no Range, so on the caster only" } else { "" };
  `${join(parts, ", ")}: ${paid}${reach}`
}

// A halving and its cost, in words.
fn halving_in_words(amount, halvings) {
  if halvings == 0 { return ""; }
  let often = switch halvings { 1 => "once", 2 => "twice", _ => `${halvings} times` };
  ` ${amount}, halved ${often} for ${halvings * halving_cost()} Q`
}

// Reads out where the Quality went.
fn describe_spell(plan, facts) {
  say(effects_in_words(plan, facts));
  if !facts.met {
    say(`That falls short of ${join(plan.wanted, ", ")}, at ${effects_cost(plan, plan.wanted)} Q.`);
  }
  let aids = if plan.added > 0 { `, ${signed(plan.added)} for aids` };
  say(`Time${halving_in_words(plan.time, facts.faster)}${aids}: ${time_in_words(facts.time)}`);
  if facts.calmer > 0 {
    say(`Concentration${halving_in_words(plan.concentration, facts.calmer)}: ${facts.concentration}`);
  }
  if facts.defense > 0 { say(`Defense ${facts.defense} for ${facts.defense * extra_cost("defense")} Q`); }
  if facts.hold > 0 { say(`Can be held ${counted(facts.hold_time, "segment")} for ${facts.hold} Q`); }
  if facts.ward > 0 { say(`Counts as ${facts.dispel} levels against dispelling for ${facts.ward} Q`); }
  for extra in facts.short {
    let at_floor = extra_limit(plan, extra, facts[extra] + 1) == facts[extra];
    say(if at_floor { `Only ${extra}=${facts[extra]}: that reaches the floor.` }
      else { `Only ${extra}=${facts[extra]}: the Quality runs out.` });
  }
  if facts.unspent > 0 { say(`${facts.unspent} Q unspent`); }
  if plan.aimed { say("It has to be sighted once it is cast."); }
}
