// After a roll: a blunder's token, then as many Desperate Measures as the player wants.
fn push_luck(plan, dice, pooled) {
  let who = plan.roller;
  let complicated = dice.blunder;
  let question = "desperate";
  if dice.blunder { suffer_blunder(plan, true); }
  while is_worth_rerolling(pooled + dice.hits, plan.difficulty) {
    if !has_luck(who) {
      let prompt = "No luck is left. Provoke a complication, and spend its token on a reroll?";
      if complicated || plan.rather_escape || !provokes(plan, prompt) { break; }
      complicated = true;
    } else if !ask(question, "Spend luck on a Desperate Measure?", [true, false], false) {
      break;
    }
    spend_luck(who);
    let blundered = dice.blunder;
    dice = read_dice(desperate_pool(plan.dice), stress_pool(0));
    say(`Desperate Measure: ${tally(dice + #{ blunder: dice.blunder && !complicated })}`);
    if dice.blunder && !blundered { suffer_blunder(plan, !complicated); }
    dice.blunder = dice.blunder || blundered;
    complicated = complicated || dice.blunder;
    question = "again";
  }
  dice + #{ complicated: complicated }
}

// Offers a complication for a token during an action. In sorcery, that is the archetype's milestone.
fn provokes(plan, prompt) {
  if !ask("provoke", prompt, [true, false], false) { return false; }
  take_provocation(plan.roller);
  if plan.sorcery { reach(plan.roller, "provoke"); }
  has_luck(plan.roller)
}

// Takes an adventurer's stress. With no luck or complication yet, they may provoke one for a Narrow Escape.
fn face_action_stress(plan, stress, complicated) {
  let prompt = "No luck is left. Provoke a complication, and spend its token on a Narrow Escape?";
  let provoked = !has_luck(plan.roller) && !complicated && provokes(plan, prompt);
  face_stress(plan.roller, stress, if provoked { () } else { "escape" })
}

// Whether a Desperate Measure is offered.
fn is_worth_rerolling(hits, difficulty) {
  result_of(hits, difficulty) !in ["surge", settings.reroll_below]
}

// The dice of a Desperate Measure, whose 5s and 6s explode.
fn desperate_pool(dice) {
  pool(`${dice}d6!>=5`).named("Desperate")
}

// A blunder earns luck if it is the action's first complication, and Wyrd if the action was supernatural.
fn suffer_blunder(plan, is_first) {
  if plan.roller == () { return; }
  if is_first { gain(plan.roller, "luck", complication_luck(plan.roller)); }
  if plan.supernatural { gain_wyrd(plan.roller, 1); }
}

// Luck for suffering a complication.
fn complication_luck(who) {
  1
}

// Whether there is a token to spend. A quick roll, whose `who` is (), is taken at its word.
fn has_luck(who) {
  who == () || who.luck > 0
}

// Spends a token. Spending the last one before the final scene is a milestone.
fn spend_luck(who) {
  if who == () { return; }
  if who.luck == 0 { refuse(`${who} has no luck left. To get some: provoke`); }
  who.luck -= 1;
  if who.luck == 0 && is_before_finale(who) { reach(who, "luck"); }
}

// Whether the quest's last scene is still to come.
fn is_before_finale(who) {
  !scene.finale && !scene.downtime && "finish" !in who.milestones
}

// Takes stress, unless a Narrow Escape avoids it; gives what was taken. A `question` of () is a yes.
fn face_stress(who, stress, question) {
  let luck = if who == () { "luck" } else { `${who}'s luck` };
  let prompt = `Spend ${luck} on a Narrow Escape from ${stress} stress?`;
  if has_luck(who) && (question == () || ask(question, prompt, [true, false], false)) {
    say("A Narrow Escape: no stress after all.");
    spend_luck(who);
    return 0;
  }
  if who != () { gain_stress(who, stress); }
  stress
}

// Adds stress, which in some settings brings Wyrd.
fn gain_stress(who, stress) {
  let before = who.stress;
  gain(who, "stress", stress);
  if before < settings.wyrd_at_stress && who.stress >= settings.wyrd_at_stress { gain_wyrd(who, 1); }
}

// Provokes a complication outside a roll.
fn provoke(who, args) {
  checkpoint();
  take_provocation(who);
  if args.archetype { reach(who, "provoke"); }
  #{ luck: who.luck }
}

// Trades a complication of the GM's choosing for luck.
fn take_provocation(who) {
  say(`${who} provokes a complication, which the GM describes.`);
  gain(who, "luck", complication_luck(who));
}

// Rolls or chooses a complication, and writes down a condition or an injury.
fn complication(who, args) {
  checkpoint();
  if args.what != () { check_new_condition(who, args.what); }
  if is_duplicate(who, args.which, args.what) {
    refuse(`${who} has that already, and complications do not stack. Name a different one, in quotes.`);
  }
  let row = args.which ?? roll("d6", "Complication");
  while is_duplicate(who, row, args.what) { row = roll("d6", "Again, since it is a repeat"); }
  say(`${lookup("complication", row)}.`);
  let hindrance = hindrance_from(row, args.what);
  if hindrance != () { who.conditions.push(hindrance); }
  #{ complication: row }
}

// The condition or injury that a row of the complication table leaves, or (). `name` may be ().
fn hindrance_from(row, name) {
  if row == 4 { return #{ name: name ?? "hampered", rating: settings.condition_rating }; }
  if row == 6 { return #{ name: name ?? "hurt", rating: 1, injury: true }; }
}

// Whether a complication would only repeat what the adventurer suffers already.
fn is_duplicate(who, row, name) {
  let hindrance = hindrance_from(row, name);
  hindrance != () && index_of_name(who.conditions, hindrance.name) >= 0
}

// Spends luck to shed stress.
fn second_wind(who, args) {
  checkpoint();
  if who.stress == 0 { refuse(`${who} has no stress to shed.`); }
  let removed = min(second_wind_relief(who), who.stress);
  say(`A Second Wind takes away ${removed} stress.`);
  spend_luck(who);
  who.stress -= removed;
  #{ removed: removed }
}

// Stress that a Second Wind removes.
fn second_wind_relief(who) {
  who.tenacity
}

// Spends luck on a change to the scene.
fn lucky_break(who, args) {
  checkpoint();
  say(`A Lucky Break: ${args.what}.`);
  spend_luck(who);
  #{ luck: who.luck }
}

// Takes back the last command that changed the story. The spotlight stays where it is.
fn weaver(who, args) {
  let holder = scene.spotlight;
  say("Fate unwinds.");
  let undone = take_back();
  scene.spotlight = holder;
  conceal_table();
  say(`That never happened. ${holder ?? "Whoever spoke"} describes something else.`);
  say("Fate is restored.");
  #{ undone: undone }
}
