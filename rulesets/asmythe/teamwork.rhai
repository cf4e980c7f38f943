// Rolls one share of a cooperative action. The first sets the terms, and the last settles it.
fn cooperate(who, args) {
  let effort = scene.effort;
  if effort != () {
    check_joining(who, args, effort);
    args.risk = args.risk ?? effort.risk;
    args.difficulty = bare_difficulty(effort);
    args.untrained = args.untrained || effort.untrained;
    args.toolless = args.toolless || effort.toolless;
  }
  let goal = if effort == () { chosen_goal(args.stack) } else { standing_goal(effort.stack) };
  let plan = plan_action(who, args, goal);
  if who in scene.acted { refuse(`${who} has had the spotlight this turn.`); }
  effort = effort ?? #{
    players: args.players ?? 2,
    risk: args.risk ?? settings.usual_risk,
    stack: goal?.name,
    hits: 0,
    shares: [],
  };
  effort += #{ difficulty: plan.difficulty, untrained: is_untrained(args), toolless: args.toolless };
  let dice = roll_action(plan, effort.hits);
  effort.hits += dice.hits;
  effort.shares.push(#{
    member: plan.roller, risk: plan.risk, blunder: dice.blunder, sorcery: plan.sorcery, escape: args.escape,
    ones: if ones_matter(plan) { dice.ones } else { 0 },
  });
  conceal_table();
  let waiting = effort.players - effort.shares.len();
  scene.effort = if waiting > 0 { effort };
  if waiting == 0 { return press_stacks(settle_effort(who, effort), goal); }
  say(`${counted(effort.hits, "hit")} so far, and ${counted(waiting, "more player")} to cooperate.`);
  #{ hits: effort.hits, waiting: waiting }
}

// A cooperative action's difficulty without its modifiers, each of which counts once whoever brings it.
fn bare_difficulty(effort) {
  effort.difficulty - difficulty_modifier(effort.untrained, effort.toolless)
}

// Whether a share's 1s can cost stress. If not they are forgotten, which keeps odds quick.
fn ones_matter(plan) {
  plan.sorcery || plan.risk == "dangerous"
}

// Refuses a second share from one adventurer, and terms other than the first roller's.
fn check_joining(who, args, effort) {
  if !who.stand_in && effort.shares.some(|share| share.member == who) {
    refuse(`${who} has rolled already. Someone else has to cooperate now.`);
  }
  let is_agreed = args.difficulty == () || args.difficulty in [effort.difficulty, bare_difficulty(effort)];
  if !is_agreed || (args.players ?? effort.players) != effort.players {
    refuse(`The first roll set this at difficulty ${effort.difficulty}, for ${effort.players} players.`);
  }
}

// Judges the pooled hits, and gives each player their own stress. `stress_taken` is the total.
fn settle_effort(who, effort) {
  let result = result_of(effort.hits, effort.difficulty);
  let blunders = effort.shares.filter(|share| share.blunder).len();
  let facts = #{
    hits: effort.hits, waiting: 0, result: result, blunders: blunders, stress_taken: 0,
    progress: progress_cards(result), urgency: urgency_cards(result, blunders),
  };
  say(`Together, ${counted(effort.hits, "hit")}. ${verdict(result, effort.difficulty)}`);
  for (share, index) in effort.shares {
    let stress = action_stress(share.risk, share.sorcery, effort.difficulty, share + #{ hits: effort.hits });
    if stress > 0 {
      let member = share.member ?? `player ${index + 1}`;
      say(`${stress_cause(share)}: ${stress} stress for ${member}.`);
      let is_last = index + 1 == effort.players;
      let question = if share.escape { () } else if is_last { "escape" } else { "escapes" };
      if share.member != () || share.escape { stress = face_stress(share.member, stress, question); }
      facts.stress_taken += stress;
    }
    if share.member != () {
      note_teamwork(share.member, "cooperate");
      if scene.spotlight != () { end_turn(share.member); }
    }
  }
  after_action(who, facts);
  facts
}

// Supporting and cooperating in one scene is a milestone.
fn note_teamwork(who, deed) {
  if deed !in who.teamwork { who.teamwork.push(deed); }
  conceal(who, "teamwork");
  if who.teamwork.len() >= 2 { reach(who, "teamwork"); }
}

// A friendly contest. `winner` is a place in the line, counting from 1, or 0 for a tie.
fn compete(who, args) {
  checkpoint();
  let rivals = [who] + args.rivals;
  let count = max(rivals.len(), args.dice.len());
  if count < 2 || count > 12 {
    refuse("A contest takes 2 to 12: name your rivals, or give pools, as in dice=5,4.");
  }
  if has_repeats(rivals) { refuse("Nobody can enter a contest twice."); }
  let pools = [];
  for index in 0..count { pools.push(contest_pool(rivals.get(index), args, index)); }
  let scores = [];
  for entrant in pools {
    scores.push(net_hits(action_pool(entrant.dice), stress_pool(entrant.stress)));
    say(`${entrant.name}: ${counted(scores[-1], "hit")}.`);
  }
  let best = scores.reduce(|most, hits| max(most, hits), 0);
  let winner = if scores.filter(|hits| hits == best).len() > 1 { 0 } else { scores.index_of(best) + 1 };
  say(if winner == 0 { "A tie, for the GM to describe." } else { `${pools[winner - 1].name} wins.` });
  #{ winner: winner, hits: best }
}

// One entrant's name and dice, from the line or else from the sheet, which may be ().
fn contest_pool(who, args, index) {
  let dice = args.dice.get(index);
  let stress = args.stress.get(index);
  if who == () || who.stand_in && dice != () {
    return #{ name: `Player ${index + 1}`, dice: dice, stress: stress ?? 0 };
  }
  check_able(who);
  let trait = named_or_none(who, "traits", args.traits.get(index));
  let feat = named_or_none(who, "feats", args.feats.get(index));
  #{
    name: who.name,
    dice: dice ?? action_dice(who, args.attribute, trait, feat),
    stress: stress ?? stress_dice(who),
  }
}

// Whether anything is in the list twice.
fn has_repeats(items) {
  for (item, index) in items {
    if item in items.extract(0, index) { return true; }
  }
  false
}

// Deals for the spotlight at the start of a scene, and passes it after that.
fn spotlight(who, args) {
  if company().is_empty() { refuse("The spotlight needs adventurers with sheets."); }
  if args.to != () && args.to !in party { refuse("Only an adventurer with a sheet can have the spotlight."); }
  if args.to != () { check_in_play(args.to); }
  conceal_table();
  let holder = if scene.spotlight != () { pass_spotlight(args.to) } else { args.to ?? deal_spotlight() };
  scene.spotlight = holder;
  if holder != () {
    scene.tied = [];
    say(`The spotlight is on ${holder}.`);
  }
  #{ spotlight: holder?.name ?? "tied" }
}

// Deals a card each, and gives the holder of the highest, or () on a tie. A joker also brings luck.
fn deal_spotlight() {
  let hands = [];
  let tied = company().filter(|adventurer| adventurer in scene.tied);
  for adventurer in if tied.is_empty() { company() } else { tied } {
    hands.push(#{ holder: adventurer, card: draw_card() });
  }
  say(describe_spotlight_deal(hands));
  for rank in ["joker", "king", "queen", "jack", "10", "9", "8", "7", "6", "5", "4", "3", "2", "ace"] {
    let highest = hands.filter(|hand| hand.card.is_any([rank])).map(|hand| hand.holder);
    if highest.is_empty() { continue; }
    if rank == "joker" { for holder in highest { gain(holder, "luck", 1); } }
    if highest.len() == 1 { return highest[0]; }
    scene.tied = highest;
    say(`${listed(highest)} tie. To deal them another card: spotlight`);
    return;
  }
}

// Who was dealt which card for the spotlight, to read out.
fn describe_spotlight_deal(hands) {
  let dealt = hands.map(|hand| `${hand.holder}: ${hand.card.name}`);
  `${join(dealt, "; ")}.`
}

// Ends the holder's turn, and gives who is next. Once everyone has acted, a new turn starts.
fn pass_spotlight(to) {
  end_turn(scene.spotlight);
  let waiting = company().filter(|adventurer| adventurer !in scene.acted);
  if waiting.is_empty() {
    say("Everyone has acted. The GM says how the scene changes, and a new turn starts.");
    scene.acted = [];
    waiting = company();
  }
  if to != () && to !in waiting {
    refuse(`${to} has had the spotlight this turn. Still waiting: ${listed(waiting)}.`);
  }
  to ?? waiting[0]
}

// Marks an adventurer as having had the spotlight.
fn end_turn(who) {
  if who !in scene.acted { scene.acted.push(who); }
}
