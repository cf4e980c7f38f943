// Every adventurer, and the stand-in while it plays.
fn everyone(who) {
  if who.stand_in && party.is_empty() { [who] } else { party }
}

// Starts a session.
fn session(who, args) {
  checkpoint();
  for adventurer in everyone(who) { adventurer.luck = session_luck(adventurer); }
  say("A new session.");
}

// Luck at the start of a session.
fn session_luck(who) {
  settings.starting_luck + wyrd_luck(who.wyrd)
}

// Starts a quest, which opens every milestone again.
fn quest(who, args) {
  clear_table(who);
  say("A new quest.");
  for adventurer in everyone(who) {
    adventurer.milestones = [];
    adventurer.drama = [];
    adventurer.drama_dealt = false;
    adventurer.quest_wyrd = ();
    for field in ["milestones", "drama", "drama_dealt", "quest_wyrd"] { conceal(adventurer, field); }
    reach(adventurer, "start");
  }
}

// Awards a milestone, the first time in a quest.
fn reach(who, milestone) {
  if milestone in who.milestones || is_monster(who) { return; }
  who.milestones.push(milestone);
  conceal(who, "milestones");
  gain(who, "xp", milestone_xp(milestone));
  say(`A milestone for ${who}: ${lookup("milestone", milestone)}.`);
}

// Xp for a milestone.
fn milestone_xp(milestone) {
  1
}

// Claims a milestone.
fn milestone(who, args) {
  checkpoint();
  check_in_play(who);
  if args.which in who.milestones { refuse(`${who} has had that milestone on this quest.`); }
  reach(who, args.which);
  #{ xp: who.xp }
}

// Draws three personal milestones, and shares them out. One that its taker holds swaps with the discard.
fn drama(who, args) {
  checkpoint();
  check_in_play(who);
  if who.drama_dealt { refuse(`${who} has drawn for this quest.`); }
  if args.discard != () && args.discard == args.pass { refuse("Discard one, and pass a different one."); }
  let left = left_of(who);
  let prompts = draws("drama", 3);
  for (prompt, index) in prompts { say(`${index + 1}. ${prompt}`); }
  let places = [1, 2, 3].filter(|place| place != args.pass);
  let discarded = ask("discard", "Discard which?", places, places[-1]);
  places = [1, 2, 3].filter(|place| place != discarded);
  let passed = ask("pass", "Pass which to your left?", places, places[-1]);
  let kept = 6 - discarded - passed;
  if prompts[kept - 1] in who.drama {
    say(`${who} holds number ${kept} already, and takes the discard instead.`);
    kept = discarded;
  }
  if prompts[passed - 1] in left.drama {
    say(`${left} holds number ${passed} already, and gets the discard instead.`);
    passed = 6 - kept - passed;
  }
  who.drama.push(prompts[kept - 1]);
  left.drama.push(prompts[passed - 1]);
  who.drama_dealt = true;
  say(`${who} keeps number ${kept}, and number ${passed} goes to ${left}.`);
  for field in ["drama", "drama_dealt"] {
    conceal(who, field);
    conceal(left, field);
  }
}

// Who sits on an adventurer's left: the next to have been made.
fn left_of(who) {
  let seats = company();
  if who in seats { seats[(seats.index_of(who) + 1) % seats.len()] } else { who }
}

// Ends whatever was going on: the stacks go, and the deck is shuffled.
fn clear_table(who) {
  checkpoint();
  conceal_table();
  scene.deck.shuffle();
  for field in ["aside", "stacks", "edges", "acted", "tied"] { scene[field] = []; }
  scene.effort = ();
  scene.spotlight = ();
  scene.difficulty = settings.usual_difficulty;
  scene.finale = false;
  scene.downtime = false;
  for adventurer in everyone(who) {
    adventurer.teamwork = [];
    conceal(adventurer, "teamwork");
  }
}

// Starts a scene.
fn next_scene(who, args) {
  clear_table(who);
  scene.difficulty = args.difficulty;
  scene.finale = args.finale;
  say(if args.finale { "The last scene." } else { "A new scene." });
}

// Starts an interlude.
fn interlude(who, args) {
  let finale = scene.finale;
  clear_table(who);
  scene.finale = finale;
  say(if args.safe { "An interlude, somewhere safe." }
    else { "An interlude: time for one thing each, or more." });
  if args.safe { for adventurer in everyone(who) { recover(adventurer); } }
}

// Completes the quest, for a milestone each and the party's reward.
fn finish(who, args) {
  if everyone(who).some(|adventurer| "finish" in adventurer.milestones) {
    refuse("This quest is over. To start another: quest");
  }
  clear_table(who);
  let reward = args.reward + args.objectives * settings.objective_reward;
  gain(scene, "currency", reward);
  say(`The quest is done, and pays ${reward} $C.`);
  for adventurer in everyone(who) {
    if is_monster(adventurer) { say(`${adventurer} belongs to the GM now.`); }
    else { reach(adventurer, "finish"); }
  }
  #{ reward: reward }
}

// Adds to the party's currency.
fn earn(who, args) {
  checkpoint();
  gain(scene, "currency", args.amount);
  say(`The party earns ${args.amount} $C.`);
  #{ currency: scene.currency }
}

// Spends the party's currency.
fn pay(who, args) {
  checkpoint();
  spend_currency(args.amount);
  say(`The party pays ${args.amount} $C for ${args.what}.`);
  #{ currency: scene.currency }
}

// Takes currency from the party, which cannot go into debt.
fn spend_currency(amount) {
  if amount > scene.currency { refuse(`The party has only ${scene.currency} $C.`); }
  scene.currency -= amount;
}

// Starts downtime.
fn downtime(who, args) {
  if scene.downtime { refuse("It is downtime already, until the next quest."); }
  clear_table(who);
  scene.downtime = true;
  say("Downtime: everyone heals and restocks, and may train.");
  for adventurer in everyone(who) { spend_downtime(adventurer); }
}

// What downtime does for each adventurer.
fn spend_downtime(who) {
  recover(who);
  who.checked = ();
  conceal(who, "checked");
  for field in ["conditions", "gear", "trained"] {
    who[field] = [];
    conceal(who, field);
  }
}

// Spends Xp on one step of a trait or a feat.
fn train(who, args) {
  checkpoint();
  check_in_play(who);
  if !scene.downtime { refuse("Training waits for downtime."); }
  if (args.trait == ()) == (args.feat == ()) { refuse(`Name one thing to train: trait="…" or feat="…".`); }
  if args.scope && args.feat == () { refuse("Only a feat has a scope."); }
  let field = if args.feat == () { "traits" } else { "feats" };
  let name = args.trait ?? args.feat;
  let index = index_of_words(who[field], name);
  let known = if index >= 0 { who[field][index] };
  let step = if args.feat == () { trait_step(known, name, args.teacher) }
    else { feat_step(known, name, args.scope) };
  let rating = if args.feat == () { step.ability.level } else { step.ability.power };
  if rating > 50 { refuse("A sheet stops at level 50."); }
  if step.ability.name in who.trained { refuse(`${step.ability.name} has had its one step this downtime.`); }
  if step.xp > who.xp { refuse(`That costs ${step.xp} Xp, and ${who} has ${who.xp}.`); }
  spend_currency(args.fee);
  who.xp -= step.xp;
  who.trained.push(step.ability.name);
  conceal(who, "trained");
  write_down(who, field, step.ability);
  #{ cost: step.xp }
}

// A trait one level higher, or a new one if it is (), and the Xp for that.
fn trait_step(trait, name, teacher) {
  let level = (trait?.level ?? 0) + 1;
  if teacher < teacher_needed(level) {
    let needed = teacher_needed(level);
    refuse(`Level ${level} takes a teacher who has reached ${needed}: add teacher= and their level.`);
  }
  #{ ability: #{ name: trait?.name ?? name, level: level }, xp: level_cost(level) }
}

// The level that a teacher needs, to bring a trait up to this one.
fn teacher_needed(level) {
  if level > 3 { level } else { 0 }
}

// A feat with one more step of power or of scope, or a new one if it is (), and the Xp for that.
fn feat_step(feat, name, widen) {
  if feat == () {
    return #{ ability: #{ name: name, power: 1, scope: "spark" }, xp: level_cost(1) + scope_cost("spark") };
  }
  if !widen { return #{ ability: feat + #{ power: feat.power + 1 }, xp: level_cost(feat.power + 1) }; }
  let scope = scopes().get(scopes().index_of(feat.scope) + 1);
  if scope == () || feat.mundane { refuse(`${feat.name} can have no wider scope.`); }
  #{ ability: feat + #{ scope: scope }, xp: scope_cost(scope) }
}

// The scopes, narrowest first.
fn scopes() {
  ["spark", "raw", "dynamic", "precise"]
}

// Xp to reach a level from the one below: 3, 3, 4, 6, 9, 13 and so on.
fn level_cost(level) {
  3 + (level - 1) * (level - 2) / 2
}

// Xp to reach a scope from the one below.
fn scope_cost(scope) {
  lookup("scope", scope).xp
}

// Tells what a level or a scope costs: the last step, and every step from nothing.
fn cost(who, args) {
  if (args.level == ()) == (args.scope == ()) {
    refuse("Give a level or a scope, as in: cost 4, or: cost dynamic");
  }
  let steps = [];
  if args.scope == () {
    for level in 1..=args.level { steps.push(level_cost(level)); }
  } else {
    steps = scopes().extract(0, scopes().index_of(args.scope) + 1).map(|scope| scope_cost(scope));
  }
  say(`${steps[-1]} Xp for that step, and ${sum(steps)} in all.`);
  #{ cost: steps[-1], total: sum(steps) }
}
