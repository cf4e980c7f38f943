// Casts a spell: names the odds, marks stress, rolls with Will, and applies the line for the result.
fn cast(who, args) {
  require_able(who);
  check_targets(who, args);
  use_source(who, args.spell);
  args.attribute = "will";
  let dice = dice_for(who, args);
  mark_stress(who, casting_stress(who, args.spell));
  let facts = make_roll(who, args, dice);
  say(`${args.spell}, ${titled(facts.result)}: ${args.spell[facts.result]}`);
  facts.felled = false;
  facts += spell_effect(who, args, facts.result) ?? #{};
  finish_roll(who, facts)
}

// The stress that a casting marks.
fn casting_stress(who, spell) {
  1
}

// What a spell does to the sheets, with any facts of its own. Each spell's entry overrides this.
fn spell_effect(who, args, result) {
  #{}
}

// How many targets the spell can have.
fn most_targets() {
  1
}

// Refuses targets that the spell cannot have.
fn check_targets(who, args) {
  if distinct(args.on).len() < args.on.len() { refuse("Name each target once."); }
  if args.on.len() + (if args.foe == () { 0 } else { 1 }) > most_targets() {
    refuse(`That is too many targets for ${args.spell}.`);
  }
  if args.foe != () { require_foe_standing(args.foe); }
  for target in args.on { require_living(target); }
}

// Refuses a caster with no source for the spell. A one-use source is spent only if no other has it.
fn use_source(who, spell) {
  if who.stand_in || who.pack.some(|item| !item.once && spell in item.spells) { return; }
  let index = who.pack.index_of(|item| spell in item.spells);
  if index < 0 { refuse(`${who} carries nothing with ${spell} in it.`); }
  let spent = who.pack.remove(index);
  say(`${who} uses up: ${spent.what}.`);
}

// Turns a Ward on a character's gear, which may take this many steps from their armor.
fn spoil_gear(who, steps) {
  if who.armor > 0 && ask("ruin", `Is it ${who}'s armor that suffers?`, [true, false], false) {
    who.armor = max(who.armor - steps, 0);
  }
}

// The list without its repeats.
fn distinct(list) {
  let seen = [];
  for item in list {
    if item !in seen { seen.push(item); }
  }
  seen
}
