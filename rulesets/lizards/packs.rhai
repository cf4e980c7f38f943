// How many slots a character has.
fn slots(who) {
  10 + who.might
}

// The slots that gear can go in. Nothing stacks on a lasting hurt.
fn open_slots(who) {
  max(slots(who) - who.hurts.len(), 1)
}

// The slots' worth that a character carries: the pack, armor, lights and bundles of supplies.
fn load_of(who) {
  let load = min(who.armor, 1) + who.light;
  load += divide_up(who.food, settings.bundle) + divide_up(who.healing, settings.bundle);
  for item in who.pack { load += item.slots; }
  load
}

// The deepest stack, with the load spread as evenly as it can be.
fn deepest_stack(who) {
  divide_up(load_of(who), open_slots(who))
}

// The dice that the load takes from physical rolls.
fn load_penalty(who) {
  max(deepest_stack(who) - 1, 0)
}

// How deep a slot can be crammed.
fn deepest_allowed() {
  3
}

// Refuses a load that cannot be crammed in.
fn require_room(who) {
  if deepest_stack(who) > deepest_allowed() {
    refuse(`${who} cannot carry that much: a slot stacks only ${deepest_allowed()} deep.`);
  }
}

// Lists what a character carries.
fn pack(who, args) {
  require_adventurer(who);
  let things = who.pack.map(|item| describe_item(item));
  if who.armor > 0 { things.push("armor"); }
  for supply in ["light", "food", "healing"] {
    if who[supply] > 0 { things.push(`${who[supply]} ${supply}`); }
  }
  if !things.is_empty() { say(join(things, ", ")); }
  report_load(who)
}

// A thing in a pack, to read out.
fn describe_item(item) {
  let notes = item.spells.map(|spell| spell.name);
  if item.once { notes.push("one use"); }
  if item.slots != 1 { notes.push(counted(item.slots, "slot")); }
  if notes.is_empty() { item.what } else { `${item.what} (${join(notes, ", ")})` }
}

// Reads a character's load out, in place of the whole pack, and gives its facts.
fn report_load(who) {
  let facts = #{
    slots: slots(who),
    load: load_of(who),
    depth: deepest_stack(who),
    penalty: load_penalty(who),
  };
  let hurts = if who.hurts.is_empty() { "" } else { `, besides ${counted(who.hurts.len(), "hurt")}` };
  say(`${who} carries ${facts.load} in ${counted(open_slots(who), "slot")}${hurts}.`);
  if facts.penalty > 0 {
    say(`Stacked ${facts.depth} deep: ${counted(facts.penalty, "die")} off physical rolls.`);
  }
  conceal(who, "pack");
  facts
}

// Puts something in the pack.
fn carry(who, args) {
  require_living(who);
  if words(args.what).is_empty() { refuse("Say what it is, in quotes."); }
  stow(who, #{ what: args.what, slots: args.slots, spells: args.spells, once: args.once })
}

// Adds an item to a pack that has room for it.
fn stow(who, item) {
  who.pack.push(item);
  require_room(who);
  report_load(who)
}

// Takes the item of this name out of a pack. Refuses if it is not there.
fn unpack(who, what) {
  require_adventurer(who);
  let index = who.pack.index_of(|item| words(item.what) == words(what));
  if index < 0 { refuse(`${who} has no "${what}". See what there is with: pack`); }
  conceal(who, "pack");
  who.pack.remove(index)
}

// Leaves something behind.
fn drop(who, args) {
  unpack(who, args.what);
  report_load(who)
}

// Hands something over. Whoever holds a source can cast from it.
fn give(who, args) {
  require_living(args.to);
  stow(args.to, unpack(who, args.what))
}

// Uses up one "light", "food" or "healing", and gives whether there was one. The stand-in never runs out.
fn use_supply(who, supply) {
  if who[supply] == 0 { return who.stand_in; }
  who[supply] -= 1;
  true
}

// Loses a supply as the cost of a roll.
fn lose_supply(who, supply) {
  say(if use_supply(who, supply) { `${who} loses some ${supply}.` }
    else { `${who} has no ${supply} to lose.` });
}

// Makes a push: the party burns light, taken from whoever has most, and everyone eats.
fn advance(who, args) {
  let walkers = living(who).filter(|someone| !someone.retired);
  if walkers.is_empty() { refuse("Nobody is left to push on."); }
  let dark = false;
  for _light in 0..settings.light_per_push {
    let bearer = walkers[0];
    for walker in walkers {
      if walker.light > bearer.light { bearer = walker; }
    }
    if !use_supply(bearer, "light") { dark = true; }
  }
  let hungry = [];
  for walker in walkers {
    for _ration in 0..settings.food_per_push {
      if !use_supply(walker, "food") && walker !in hungry { hungry.push(walker); }
    }
  }
  say(if dark { "The party pushes on, in the dark." } else { "The party pushes on." });
  if !hungry.is_empty() { say(`No food for ${listed(hungry)}.`); }
  #{ dark: dark, hungry: hungry.len() }
}
