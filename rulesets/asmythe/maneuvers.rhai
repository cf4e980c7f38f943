// An action that, if it succeeds, does something other than turn progress cards.
fn maneuver(who, args, pile) {
  attempt(who, args, pile) + #{ progress: 0 }
}

// Acts to lower the risk of a friend's next action.
fn support(who, args) {
  if args.friend == () && !who.stand_in { refuse("Name the friend whom you support."); }
  if args.friend == who { refuse("Support is for someone else."); }
  let goal = chosen_goal(args.stack);
  let facts = maneuver(who, args, goal);
  if facts.result != "limited" { leave_edge(args.friend, "risk", settings.support_steps); }
  if args.friend != () { note_teamwork(who, "support"); }
  press_stacks(facts, goal)
}

// Acts to give the next action more dice, less difficulty or less risk.
fn innovate(who, args) {
  let goal = chosen_goal(args.stack);
  let facts = maneuver(who, args, goal);
  if facts.result != "limited" { leave_edge(args.friend, args.gives, settings.innovation); }
  press_stacks(facts, goal)
}

// Leaves an advantage for a friend's next action, or with () for anybody's.
fn leave_edge(friend, gives, amount) {
  let edge = #{ friend: friend, gives: gives, amount: amount };
  scene.edges.push(edge);
  conceal_table();
  let whose = if friend == () { "The" } else { `${friend}'s` };
  say(`${whose} next action has ${edge_text(edge)}.`);
}

// The words for an advantage.
fn edge_text(edge) {
  switch edge.gives {
    "dice" => if edge.amount == 1 { "1 more die" } else { `${edge.amount} more dice` },
    "difficulty" => `${edge.amount} less difficulty`,
    _ => `${counted(edge.amount, "step")} less risk`,
  }
}

// Uses up the advantages that wait for this adventurer.
fn use_edges(who, plan) {
  let waiting = [];
  for edge in scene.edges {
    if edge.friend != () && edge.friend != who {
      waiting.push(edge);
      continue;
    }
    say(`Helped: ${edge_text(edge)}.`);
    switch edge.gives {
      "dice" => plan.dice = min(plan.dice + edge.amount, 200),
      "difficulty" => plan.difficulty = max(plan.difficulty - edge.amount, 0),
      _ => plan.risk = lower_risk(plan.risk, edge.amount),
    }
  }
  scene.edges = waiting;
  conceal_table();
  plan
}

// The risk so many steps safer, down to Daring.
fn lower_risk(risk, steps) {
  let risks = ["daring", "risky", "dangerous", "perilous"];
  risks[max(risks.index_of(risk) - steps, 0)]
}

// Acts to turn the top card of a stack face up.
fn investigate(who, args) {
  let index = chosen_stack(args.stack);
  let pile = scene.stacks[index];
  if top_card(pile) != () { refuse(`The top card of ${pile.name} is face up already.`); }
  let facts = maneuver(who, args, pile) + #{ escalation: false };
  if facts.result != "limited" {
    let card = draw_card();
    let seen = glimpse(card);
    facts.escalation = seen.rank != "";
    say(if facts.escalation { `On top of ${pile.name}: ${card.name}. ${omen(seen)}` }
      else { `On top of ${pile.name}: ${card.name}. No harm.` });
    scene.stacks[index].face_up.push(seen + #{ under: 0, name: card.name });
  }
  press_stacks(facts, pile)
}

// Acts to remove, move or replace an escalation that lies face up on a stack.
fn mitigate(who, args) {
  let index = if args.stack == () { scene.stacks.index_of(|pile| is_looming(pile)) }
    else { chosen_stack(args.stack) };
  if index < 0 || !is_looming(scene.stacks[index]) {
    refuse("No escalation lies face up on top. Investigate first.");
  }
  let pile = scene.stacks[index];
  let options = if pile.cards > 1 { ["remove", "move", "replace"] } else { ["remove", "replace"] };
  if (args.card == "move" || args.under != ()) && (args.under ?? 1) >= pile.cards {
    refuse(`${pile.name} has only ${counted(pile.cards, "card")}.`);
  }
  let facts = maneuver(who, args, pile);
  if facts.result != "limited" {
    let usual = if args.under != () { "move" }
      else if pile.tracks == "urgency" { "replace" }
      else { "remove" };
    head_off(index, ask("card", "What becomes of the card?", options, usual), args.under ?? pile.cards - 1);
    if args.attribute != () && is_worst_attribute(who, args.attribute) { reach(who, "mitigate"); }
  }
  press_stacks(facts, pile)
}

// Whether an escalation lies face up on top of a stack.
fn is_looming(pile) {
  (top_card(pile)?.rank ?? "") != ""
}

// Removes a stack's top card, replaces it with one face down, or moves it under so many others.
fn head_off(index, how, under) {
  let pile = scene.stacks[index];
  let card = top_card(pile);
  pile = without_top(pile);
  if how != "remove" {
    let place = if how == "move" { under } else { 0 };
    pile.cards += 1;
    pile.face_up = pile.face_up.map(|seen| {
      if seen.under < place { seen } else { seen + #{ under: seen.under + 1 } }
    });
    if how == "move" { pile.face_up.push(card + #{ under: under }); }
  }
  scene.stacks[index] = pile;
  say(`The ${lookup("escalation", card.rank).name} is ${how}d. ${stack_text(pile)}.`);
}

// Whether no attribute is lower.
fn is_worst_attribute(who, attribute) {
  attributes().all(|other| who[other] >= who[attribute])
}
