// Fights one exchange. Anything but a Failure lands a blow, and then anything but a Success costs.
fn attack(who, args) {
  require_able(who);
  if args.foe != () {
    if args.tier != () { refuse("Name a foe or a tier, not both."); }
    require_foe_standing(args.foe);
  } else if args.tier == () {
    args.tier = scene.facing;
    if args.tier == () { refuse("Attack what? Name a foe, or a tier such as common."); }
  }
  let facts = make_roll(who, args, dice_for(who, args));
  say(describe_exchange_result(facts.result));
  if args.foe == () && scene.facing != args.tier { face(args.tier); }
  facts.blow = facts.result != "failure";
  facts.felled = facts.blow && land_blows(args.foe, 1);
  facts.cost = if facts.result == "success" { "none" } else { choose_cost(facts.result) };
  if facts.cost == "blood" { draw_blood(who, args.tier ?? args.foe.tier); }
  else if facts.cost != "none" { pay_cost(who, facts.cost, facts.result); }
  finish_roll(who, facts)
}

// What the result of an exchange means, to read out.
fn describe_exchange_result(result) {
  let meaning = switch result {
    "success" => "a blow, for free.",
    "partial" => "a blow, at a cost.",
    _ => "no blow, and a cost.",
  };
  `${titled(result)}: ${meaning}`
}

// Refuses a foe that has fallen.
fn require_foe_standing(foe) {
  if foe.number == 0 { refuse(`${foe} has fallen already.`); }
}

// Starts on a fresh foe that has no sheet, or with () on none.
fn face(tier) {
  scene.facing = tier;
  scene.blows = 0;
  conceal(scene, "blows");
}

// The factors that come from the foe: its tier, and being pinned.
fn foe_factors(args) {
  let tier = args.foe?.tier ?? args.get("tier");
  let factors = if tier != () && tier.beyond { [entry("factor", "Beyond")] } else { [] };
  if args.foe != () && args.foe.pinned { factors.push(entry("factor", "Pinned")); }
  factors
}

// The factor for being outnumbered, by the line's count of foes or else, `by_sheet`, by the foe's own.
fn numbers_factors(args, by_sheet) {
  let foes = args.foes ?? (if by_sheet { args.foe?.number }) ?? 0;
  if foes < 2 { return []; }
  let factor = outnumbering(foes, args.allies ?? max(party.filter(|ally| is_standing(ally)).len(), 1));
  if factor == () { [] } else { [entry("factor", factor)] }
}

// The name of the factor for facing these numbers, if there is one.
fn outnumbering(foes, allies) {
  if foes >= 2 * allies { "Swarmed" } else if foes > allies { "Outnumbered" }
}

// Lands blows on a foe, or with () on the one that has no sheet. Gives whether any creature fell.
fn land_blows(foe, count) {
  let tally = foe ?? scene;
  let name = foe ?? "The foe";
  let needed = blows_to_fell(foe?.tier ?? scene.facing);
  let blows = tally.blows + count;
  conceal(tally, "blows");
  if blows < needed {
    tally.blows = blows;
    say(if blows * 2 < needed { `${name}: hardly slowed.` } else { `${name}: flagging.` });
    return false;
  }
  if foe == () {
    face(());
  } else {
    foe.number = max(foe.number - blows / needed, 0);
    foe.blows = if foe.number == 0 { 0 } else { blows % needed };
    foe.pinned = false;
  }
  say(if foe != () && foe.number > 0 { `${name}: ${foe.number} left.` } else { `${name}: felled.` });
  true
}

// The blows that finish a creature of a tier.
fn blows_to_fell(tier) {
  tier.blows
}

// Hurts a foe with no roll.
fn blow(who, args) {
  require_foe_standing(args.foe);
  let felled = land_blows(args.foe, args.blows);
  #{ felled: felled, standing: args.foe.number }
}

// Lets the referee name the cost of an exchange. Left alone, it is blood as often as the settings say.
fn choose_cost(result) {
  let usual = if given("cost") || draws_blood(result) { "blood" } else { "other" };
  ask("cost", "What does it cost?", ["blood", "stress", "time", "closer", "light", "food", "other"], usual)
}

// Whether this Partial or Failure draws blood. Short of always or never, a d100 decides for the referee.
fn draws_blood(result) {
  let percent = if result == "partial" { settings.partial_blood } else { settings.failure_blood };
  percent == 100 || percent > 0 && pool(1, 100).named("Blood").count(1..=percent) == 1
}

// What a creature of a tier does to a character when it draws blood.
fn draw_blood(who, tier) {
  take_harm(who, tier.harm);
  if tier.stress > 0 { mark_stress(who, tier.stress); }
  if tier.ticks > 0 { tick_nearest(tier.ticks); }
}
