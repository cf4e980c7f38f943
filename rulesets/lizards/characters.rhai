// The four attributes.
fn attributes() {
  ["might", "agility", "wits", "will"]
}

// The numbers that a new character spreads over the attributes, lowest first.
fn spread() {
  [-1, 0, 1, 1]
}

// Finishes a new character: checks the spread, packs the kit, and with `random` rolls what was not given.
fn create_adventurer(who, args) {
  let unplaced = if args.ordinary { check_ordinary(who) } else { check_spread(who, args.random) };
  if args.kit != () { pack_kit(who, args.kit); }
  pack_gear(who, args.gear, args.spells);
  require_room(who);
  if !args.random { return; }
  for attribute in attributes() {
    if !given(attribute) && !unplaced.is_empty() {
      who[attribute] = unplaced.remove(unplaced.index_of(any_of(unplaced)));
    }
  }
  if who.vice == () { who.vice = any_of(entries("vice")); }
  let kit = if args.kit == () && who.pack.is_empty() { any_of(entries("kit")) };
  if kit != () { pack_kit(who, kit); }
  roll_details(who);
}

// One of the choices, or () if there is none. Dice are thrown only when they have something to decide.
fn any_of(choices) {
  if distinct(choices).len() > 1 { pick(choices) } else { choices.get(0) }
}

// A hook: rolls the rest of a random character, such as a background from a starter page.
fn roll_details(who) {}

// Refuses attributes that are not from the spread, and gives the numbers left for the dice to place.
fn check_spread(who, random) {
  let left = spread();
  for attribute in attributes() {
    if random && !given(attribute) { continue; }
    let index = left.index_of(who[attribute]);
    if index < 0 {
      refuse(`Spread ${listed(spread())} over the attributes, as in might=1 wits=1 will=-1, `
        + "or add the word random.");
    }
    left.remove(index);
  }
  left
}

// Refuses ordinary folk who are better than Poor at anything. They have no numbers to place.
fn check_ordinary(who) {
  for attribute in attributes() {
    if who[attribute] > 0 { refuse("Ordinary folk have no attribute above 0."); }
  }
  []
}

// Gives a character a ready loadout. Armor and supplies named on the line win over the kit's.
fn pack_kit(who, kit) {
  pack_gear(who, kit.gear, kit.spells);
  for field in ["armor", "light", "food", "healing"] {
    if !given(field) { who[field] = kit[field]; }
  }
}

// Packs things of one slot each, and a spellbook if there are spells.
fn pack_gear(who, gear, spells) {
  for what in gear { who.pack.push(#{ what: what }); }
  if !spells.is_empty() { who.pack.push(#{ what: "spellbook", spells: spells }); }
}

// Finishes a new foe, from a ready threat if one is named.
fn create_foe(who, args) {
  if args.threat == () { return; }
  if !given("tier") { who.tier = args.threat.tier; }
  if !given("truth") { who.truth = args.threat.truth; }
}

// Every living character, and the stand-in while it plays.
fn living(who) {
  (if who.stand_in { party + [who] } else { party }).filter(|someone| someone.condition != "dead")
}

// Clears stress with a vice, and pays for it on the next roll.
fn indulge(who, args) {
  require_able(who);
  let vice = args.vice ?? who.vice;
  if vice == () { refuse(`${who} has no vice yet. Name one, as in: indulge drink`); }
  if who.stress == 0 { refuse(`${who} has no stress to clear.`); }
  if who.shaky > 0 { refuse(`${who} has yet to pay for the last time.`); }
  let cleared = min(vice.clears, who.stress);
  who.stress -= cleared;
  who.shaky = vice.dice;
  say(if vice.text == "" { `${who} turns to ${vice}.` } else { vice.text });
  if vice.dice > 0 { say(`${counted(vice.dice, "die")} off the next roll.`); }
  after_indulging(who, vice);
  #{ cleared: cleared }
}

// A hook: runs after a vice, for a price that is not in dice.
fn after_indulging(who, vice) {}

// Claims the next rank. It buys rerolls, never dice.
fn promote(who, args) {
  require_living(who);
  if who.rank == "master" { refuse(`${who} is a Master already.`); }
  who.rank = if who.rank == "novice" { "expert" } else { "master" };
  let cost = reroll_cost(who.rank);
  let reroll = if cost == () { "" } else { `: a reroll costs ${cost} stress` };
  say(`${titled(who.rank)}${reroll}.`);
  #{ rank: who.rank }
}
