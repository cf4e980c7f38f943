// Keeps the table's bookkeeping out of the output, since the narration covers it.
fn conceal_table() {
  for field in ["deck", "aside", "stacks", "edges", "effort", "spotlight", "acted", "tied"] {
    conceal(scene, field);
  }
}

// Draws a card, after a shuffle if the deck has run out.
fn draw_card() {
  conceal(scene, "deck");
  loop {
    if scene.deck.left() == 0 { reshuffle(); }
    let card = scene.deck.draw();
    if scene.aside.is_empty() || card.name !in scene.aside { return card; }
    say(`The ${card.name} was left out of the shuffle, so another is drawn.`);
    scene.aside.remove(scene.aside.index_of(card.name));
    conceal(scene, "aside");
  }
}

// Shuffles a spent deck, without the cards face up in stacks. If that is all of them, a new deck is opened.
fn reshuffle() {
  say("The deck has run out, and is shuffled.");
  scene.deck.shuffle();
  let showing = [];
  for pile in scene.stacks { showing += pile.face_up.map(|seen| seen.name).filter(|name| name != ""); }
  scene.aside = if showing.len() < scene.deck.left() { showing } else { [] };
  conceal(scene, "aside");
}

// Whether a card escalates the scene.
fn escalates(card) {
  card.is_any(if settings.jokers_escalate { ["ace", "face", "joker"] } else { ["ace", "face"] })
}

// All that matters about a card in a stack: its rank and suit if it escalates, and otherwise nothing.
fn glimpse(card) {
  if escalates(card) { #{ rank: card.rank, suit: card.suit } } else { #{ rank: "", suit: "" } }
}

// The words for an escalation.
fn omen(seen) {
  let escalation = lookup("escalation", seen.rank);
  let theme = if seen.rank == "joker" { "" } else { ` (${lookup("suit", seen.suit).theme})` };
  `${escalation.name}${theme}: ${escalation.text}.`
}

// A hook: runs for each escalation, with the stack and the card's rank and suit.
fn on_escalation(pile, rank, suit) {}

// Lays out a stack, or changes the one of that name.
fn stack(who, args) {
  checkpoint();
  conceal_table();
  check_name(args.name);
  let index = index_of_name(scene.stacks, args.name);
  if index < 0 {
    if args.cards == 0 { refuse(`There is no stack called ${args.name} to take away.`); }
    index = scene.stacks.len();
    scene.stacks.push(new_stack(args));
  }
  let pile = scene.stacks[index];
  for field in ["tracks", "cards", "difficulty", "champion"] { pile[field] = args[field] ?? pile[field]; }
  if args.paired != () { pile.paired = chosen_goal(args.paired).name; }
  let size = pile.cards;
  pile.face_up = pile.face_up.filter(|seen| seen.under < size);
  scene.stacks[index] = pile;
  say(`${stack_text(pile)}.`);
  let sizes = main_stack_sizes(players());
  if pile.cards == 0 {
    scene.stacks.remove(index);
  } else if index < 2 && pile.tracks != "devotion" && (pile.cards < sizes[0] || pile.cards > sizes[1]) {
    say(`With ${counted(players(), "player")}, a main stack should hold ${sizes[0]} to ${sizes[1]} cards.`);
  }
  #{ cards: pile.cards, difficulty: pile.difficulty }
}

// A stack of the usual size. An urgency stack races the latest goal, and takes its difficulty.
fn new_stack(args) {
  let pair = if args.paired != () { chosen_goal(args.paired) }
    else if args.tracks == "urgency" { goals().pop() };
  #{
    name: args.name, cards: min(players() * settings.cards_per_player, 54),
    difficulty: pair?.difficulty ?? scene.difficulty, paired: pair?.name ?? "",
  }
}

// How many players are at the table.
fn players() {
  if company().is_empty() { settings.usual_players } else { company().len() }
}

// The fewest and the most cards for a scene's two main stacks.
fn main_stack_sizes(players) {
  [players, 2 * players]
}

// Shows the stacks.
fn stacks(who, args) {
  if scene.stacks.is_empty() { say("There are no stacks on the table."); }
  for pile in scene.stacks { say(`${stack_text(pile)}.`); }
  #{ stacks: scene.stacks.len() }
}

// The words for a stack.
fn stack_text(pile) {
  let cards = counted(pile.cards, `${pile.tracks} card`);
  let text = `${pile.name}: ${cards}, difficulty ${pile.difficulty}`;
  for seen in pile.face_up {
    let place = if seen.under == 0 { "on top" } else { `under ${counted(seen.under, "card")}` };
    let card = if seen.rank == "" { "a harmless card" } else { lookup("escalation", seen.rank).name };
    text += `; ${card} ${place}`;
  }
  text
}

// The progress and devotion stacks.
fn goals() {
  scene.stacks.filter(|pile| pile.tracks != "urgency")
}

// The place of the stack that the words name, or with () of the first.
fn chosen_stack(name) {
  if scene.stacks.is_empty() {
    refuse(`There are no stacks on the table. Lay one out, as in: stack "The vault" 4`);
  }
  if name == () { return 0; }
  let index = index_of_words(scene.stacks, name);
  if index < 0 {
    refuse(`No stack is called "${name}". There is ${listed(scene.stacks.map(|pile| pile.name))}.`);
  }
  index
}

// The progress or devotion stack that the words name, or with () the first if there is one.
fn chosen_goal(name) {
  if name == () { return goals().get(0); }
  let pile = scene.stacks[chosen_stack(name)];
  if pile.tracks == "urgency" {
    refuse(`${pile.name} is an urgency stack. Name one that you can make progress on.`);
  }
  pile
}

// The progress or devotion stack with just that name, or () if it is gone.
fn standing_goal(name) {
  goals().find(|pile| pile.name == name)
}

// The place of the urgency stack worn down by an action on this stack: itself, its pair or the first. Or -1.
fn urgency_for(pile) {
  let name = pile?.name;
  let index = scene.stacks.index_of(|other| {
    other.tracks == "urgency" && (other.name == name || other.paired == name)
  });
  if index >= 0 { index } else { scene.stacks.index_of(|other| other.tracks == "urgency") }
}

// Turns an action's progress and urgency cards. `won` and `lost` tell which kind of stack ran out.
fn press_stacks(facts, pile) {
  conceal(scene, "stacks");
  if facts.progress > 0 && pile != () { turn_cards(index_of_name(scene.stacks, pile.name), facts.progress); }
  if facts.urgency > 0 {
    let index = urgency_for(pile);
    if index >= 0 { turn_cards(index, facts.urgency); }
  }
  facts + clear_empty_stacks()
}

// Turns up to so many cards from a stack. Gives each one as a card, or as a glimpse if it was face up.
fn turn_cards(index, count) {
  let pile = scene.stacks[index];
  let turned = [];
  while turned.len() < count && pile.cards > 0 {
    let card = top_card(pile) ?? draw_card();
    pile = without_top(pile);
    scene.stacks[index] = pile;
    // Inside `say`, so that odds need not tell the cards apart unless an escalation changes something.
    say(turn_card(pile, card));
    pile = scene.stacks[index];
    turned.push(card);
  }
  turned
}

// Escalates the scene if a turned card calls for it, and gives the words.
fn turn_card(pile, card) {
  let was_face_up = type_of(card) == "map";
  let seen = if was_face_up { card } else { glimpse(card) };
  let name = if was_face_up { "the face-up card" } else { card.name };
  let text = `${pile.name}: ${name}, ${pile.cards} left.`;
  if seen.rank == "" { return text; }
  on_escalation(pile, seen.rank, seen.suit);
  let is_feat = pile.champion != "" && seen.rank in ["jack", "queen", "king"];
  let feat = if is_feat { ` The champion uses ${pile.champion}.` } else { "" };
  `${text} ${omen(seen)}${feat}`
}

// A stack's top card if it is face up, or ().
fn top_card(pile) {
  pile.face_up.find(|seen| seen.under == 0)
}

// The stack without its top card.
fn without_top(pile) {
  pile.cards -= 1;
  pile.face_up = pile.face_up.filter(|seen| seen.under > 0).map(|seen| seen + #{ under: seen.under - 1 });
  pile
}

// Resolves the stacks that have run out, and takes them off the table.
fn clear_empty_stacks() {
  let facts = #{ won: false, lost: false };
  for pile in scene.stacks {
    if pile.cards > 0 { continue; }
    if pile.tracks == "urgency" { facts.lost = true; } else { facts.won = true; }
    let ending = switch pile.tracks {
      "progress" => "done!",
      "devotion" => "the will to go on is spent. Surrender, flight or a transformation follows.",
      _ => "time is up, and it happens.",
    };
    say(`${pile.name}: ${ending}`);
  }
  if facts.won || facts.lost { scene.stacks = scene.stacks.filter(|pile| pile.cards > 0); }
  facts
}

// Turns cards from a stack because the story says so.
fn reveal(who, args) {
  checkpoint();
  conceal_table();
  let turned = turn_cards(chosen_stack(args.stack), args.cards);
  let escalations = turned.filter(|card| {
    if type_of(card) == "map" { card.rank != "" } else { escalates(card) }
  });
  #{ escalations: escalations.len() } + clear_empty_stacks()
}

// Draws a card to inspire an answer. `value` runs from 1 for an ace to 14 for a joker.
fn oracle(who, args) {
  let card = draw_card();
  let value = if card.rank == "joker" { 14 } else { card.number };
  say(`${capitalized(card.name)}: ${value} on a scale to 14, `
    + `and a theme of ${lookup("suit", card.suit).theme}.`);
  if escalates(card) { say(`As an escalation, ${omen(glimpse(card))}`); }
  #{ value: value, suit: card.suit, escalation: escalates(card) }
}

// Draws a card to inspire what a Limited result gains.
fn advantage(who, args) {
  let card = draw_card();
  say(`${capitalized(card.name)}: ${lookup("suit", card.suit).advantage}.`);
  #{ suit: card.suit }
}
