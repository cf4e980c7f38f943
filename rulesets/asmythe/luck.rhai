// After a roll: a blunder's token, then as many Desperate Measures as the player wants.
fn push_luck(plan, dice, pooled) {
  let who = plan.roller;
  let complicated = dice.blunder;
  let question = "desperate";
  if dice.blunder { suffer_blunder(plan, true); }
  while is_worth_rerolling(pooled + dice.hits, plan.difficulty) {
    if !has_luck(who) {
      let prompt = "No luck is left. Provoke a complication, and spend its token on a reroll?";
      if complicated || !ask("provoke", prompt, [true, false], false) { break; }
      take_provocation(who);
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
  dice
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
  if who.luck == 0 && !scene.finale && !scene.downtime { reach(who, "luck"); }
}

// Takes an action's stress, unless a Narrow Escape avoids it; gives what was taken. A `question` of () is a yes.
fn face_stress(who, stress, question) {
  let prompt = `Spend ${if who == () { "" } else { `${who}'s ` }}luck on a Narrow Escape from ${stress} stress?`;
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
  let row = args.which ?? roll("d6", "Complication");
  say(`${lookup("complication", row)}.`);
  if row == 4 { who.conditions.push(#{ name: args.what ?? "hampered", rating: settings.condition_rating }); }
  if row == 6 { who.conditions.push(#{ name: args.what ?? "hurt", rating: 1, injury: true }); }
  #{ complication: row }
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
