// Rolls an action, and turns the cards that its result calls for.
fn act(who, args) {
  if args.stack == () && scene.stacks.is_empty() { return attempt(who, args, ()); }
  let goal = chosen_goal(args.stack);
  press_stacks(attempt(who, args, goal), goal)
}

// One adventurer's action, from gathering dice to taking stress. `pile` may be ().
fn attempt(who, args, pile) {
  let plan = plan_action(who, args, pile);
  let facts = if plan.simple { #{ hits: plan.difficulty, ones: 0, blunder: false } }
    else { roll_action(plan, 0) };
  let complicated = facts.remove("complicated") ?? false;
  facts.result = result_of(facts.hits, plan.difficulty);
  facts.progress = progress_cards(facts.result);
  facts.urgency = urgency_cards(facts.result, if facts.blunder { 1 } else { 0 });
  say(verdict(facts.result, plan.difficulty));
  facts.stress_taken = action_stress(plan.risk, plan.sorcery, plan.difficulty, facts);
  if facts.stress_taken > 0 {
    say(`${stress_cause(plan)}: ${facts.stress_taken} stress.`);
    if plan.roller != () || args.escape {
      facts.stress_taken = face_action_stress(plan, facts.stress_taken, complicated);
    }
  }
  after_action(who, facts);
  facts
}

// A hook: runs after each action's stress, before any card is turned.
fn after_action(who, facts) {}

// Settles the dice, difficulty and risk. `roller` is () in a quick roll, which leaves every sheet alone.
fn plan_action(who, args, pile) {
  checkpoint();
  let plan = #{
    dice: args.dice,
    stress: args.stress ?? 0,
    difficulty: args.difficulty ?? pile?.difficulty ?? scene.difficulty,
    risk: args.risk ?? settings.usual_risk,
    sorcery: args.sorcery,
    desperate: args.desperate,
    roller: (),
    simple: false,
  };
  if args.dice == () || !who.stand_in { plan = plan_from_sheet(who, args, plan); }
  let untrained = is_untrained(args);
  if untrained || args.toolless { plan.difficulty += difficulty_modifier(untrained, args.toolless); }
  if args.dice == () { plan.simple = is_too_simple(plan.difficulty, plan.stress); }
  if args.bonus != 0 { plan.dice = max(plan.dice + args.bonus, 0); }
  if scene.edges.is_empty() { plan } else { use_edges(who, plan) }
}

// Whether an action has no fitting trait behind it.
fn is_untrained(args) {
  args.untrained || args.dice == () && (args.trait ?? "") == ""
}

// Whether an action succeeds with no roll: it is Simple before any help, and stress is not extreme.
fn is_too_simple(difficulty, stress) {
  difficulty == 1 && stress < settings.extreme_stress
}

// Fills in what the line left to the sheet.
fn plan_from_sheet(who, args, plan) {
  check_able(who);
  let feat = named_or_none(who, "feats", args.feat ?? if args.sorcery { "sorcery" });
  plan.dice = args.dice ?? action_dice(who, args.attribute, named_or_none(who, "traits", args.trait), feat);
  plan.stress = args.stress ?? stress_dice(who);
  plan.roller = who;
  plan.rather_escape = args.escape && !args.desperate;
  plan.supernatural = feat != () && !feat.mundane;
  if feat == () { return plan; }
  plan.sorcery = args.sorcery || "sorcery" in words(feat.name);
  if plan.sorcery && !is_sorcerer(who) {
    refuse(`Sorcery takes the Sorcerer archetype, which ${who} lacks.`);
  }
  if is_wyrdstep(feat) && plan.risk != "perilous" { plan.risk = "dangerous"; }
  plan
}

// Whether an adventurer may use sorcery.
fn is_sorcerer(who) {
  who.stand_in || who.archetypes.some(|archetype| archetype == "sorcerer")
}

// Refuses an adventurer who cannot take actions.
fn check_able(who) {
  check_in_play(who);
  if free_boxes(who) < 0 { refuse(`${who} is carrying too much to act. Drop something first.`); }
}

// Action dice: the attribute, plus the trait and the feat, either of which may be ().
fn action_dice(who, attribute, trait, feat) {
  if attribute == () { refuse("Name an attribute, such as agility, or give the pool, as in dice=6."); }
  who[attribute] + (trait?.level ?? 0) + if feat == () { 0 } else { feat_dice(who, feat) }
}

// Dice from a feat: its power, and two more at Wyrd 7.
fn feat_dice(who, feat) {
  feat.power + if who.wyrd >= 7 && !feat.mundane { 2 } else { 0 }
}

// Stress dice: stress, and the rating of each condition.
fn stress_dice(who) {
  min(who.conditions.reduce(|total, condition| total + condition.rating, who.stress), 999)
}

// What the lack of a fitting trait, or of special tools, adds to the difficulty.
fn difficulty_modifier(untrained, toolless) {
  (if untrained { 1 } else { 0 }) + (if toolless { 1 } else { 0 })
}

// Throws the pool and lets luck answer it. `pooled` is the hits that others have rolled already.
fn roll_action(plan, pooled) {
  if plan.difficulty == 0 { return #{ hits: 0, ones: 0, blunder: false }; }
  let dice = read_dice(action_pool(plan.dice), stress_pool(plan.stress));
  say(tally(dice));
  if plan.roller == () && !plan.desperate { dice } else { push_luck(plan, dice, pooled) }
}

// The action dice, whose 6s explode.
fn action_pool(dice) {
  pool(`${dice}d6!`).named("Action")
}

// The stress dice, which do not explode.
fn stress_pool(dice) {
  if dice == 0 { pool([]) } else { pool(dice, 6).named("Stress") }
}

// Counts the hits and the 1s. More 1s than hits is a blunder.
fn read_dice(action, stress) {
  let hits = net_hits(action, stress);
  let ones = (action + stress).count(1);
  #{ hits: hits, ones: ones, blunder: ones > hits }
}

// 5s and 6s on action dice, less those on stress dice, and never below 0.
fn net_hits(action, stress) {
  (action - stress).count_within(5..=6, 0, 9999)
}

// Limited, Expected or Surge.
fn result_of(hits, difficulty) {
  if hits < difficulty { "limited" } else if hits > 2 * difficulty { "surge" } else { "expected" }
}

// Cards that a result takes from a progress stack.
fn progress_cards(result) {
  switch result { "limited" => 0, "expected" => 1, _ => 2 }
}

// Cards that a result and its blunders take from an urgency stack.
fn urgency_cards(result, blunders) {
  if result == "limited" { blunders + 1 } else { blunders }
}

// Stress that an action inflicts, by its risk and the `hits`, `ones` and `blunder` of its dice.
fn action_stress(risk, sorcery, difficulty, dice) {
  let stress = switch risk {
    "daring" => if dice.blunder { max(difficulty - dice.hits, 0) } else { 0 },
    "risky" => max(difficulty - dice.hits, 0),
    "dangerous" => max(difficulty - dice.hits, 0) + dice.ones,
    _ => difficulty,
  };
  if sorcery { sorcery_stress(risk, stress, dice.ones) } else { stress }
}

// Stress from sorcery: the 1s on top of a low risk's stress, or in place of a high risk's if they are more.
fn sorcery_stress(risk, stress, ones) {
  if risk in ["daring", "risky"] { stress + ones } else { max(stress, ones) }
}

// The words for a roll's hits and 1s.
fn tally(dice) {
  let ones = if dice.ones == 0 { "" } else { `, ${counted(dice.ones, "one")}` };
  let blunder = if dice.blunder { ": a blunder, which brings a complication" } else { "" };
  `${counted(dice.hits, "hit")}${ones}${blunder}.`
}

// The words for a result.
fn verdict(result, difficulty) {
  `${capitalized(result)}, at difficulty ${difficulty} (${lookup("difficulty", difficulty)}).`
}

// The words for what an action's stress comes from.
fn stress_cause(plan) {
  let sorcery = if plan.sorcery { " sorcery" } else { "" };
  `${capitalized(plan.risk)}${sorcery}`
}

// A word with a capital letter.
fn capitalized(word) {
  word.sub_string(0, 1).to_upper() + word.sub_string(1)
}
