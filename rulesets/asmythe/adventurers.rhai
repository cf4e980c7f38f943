// The five attributes.
fn attributes() {
  ["strength", "agility", "intellect", "wit", "tenacity"]
}

// Finishes a new adventurer: rolls the attributes that were not given, placing each before the next.
fn create_adventurer(who, args) {
  check_archetypes(who);
  let open = attributes().filter(|attribute| !given(attribute));
  if has_repeats(args.assign) || args.assign.some(|attribute| attribute !in open) {
    refuse("Each attribute takes one roll, and one that is given takes none.");
  }
  while !open.is_empty() {
    let value = attribute_roll();
    let chosen = ask("assign", `Which attribute takes the ${value}?`, open, open[0]);
    who[chosen] = value;
    open.remove(open.index_of(chosen));
  }
}

// Refuses too many archetypes, or just the same ones as another adventurer's.
fn check_archetypes(who) {
  let own = who.archetypes;
  if own.len() > settings.most_archetypes || has_repeats(own) {
    refuse(`An adventurer has at most ${counted(settings.most_archetypes, "archetype")}, and none twice.`);
  }
  for other in company() {
    let theirs = other.archetypes;
    let is_same = theirs.len() == own.len() && own.all(|archetype| archetype in theirs);
    if other != who && !own.is_empty() && is_same {
      refuse(`${other} has just those archetypes already.`);
    }
  }
}

// Rolls one attribute.
fn attribute(who, args) {
  #{ value: attribute_roll() }
}

// The median of 3d6, rolled again if it is 1.
fn attribute_roll() {
  loop {
    let median = pool(3, 6).named("Attribute").nth(1);
    if median > 1 { return median; }
  }
}

// Adds to one of the counters that run from 0 to 999.
fn gain(holder, field, amount) {
  holder[field] = clamp((holder[field] ?? 0) + amount, 0, 999);
}

// Refuses a name with no word in it.
fn check_name(name) {
  if words(name).is_empty() { refuse("Give it a name, in quotes."); }
}

// The place in a list of the item with just that name, or -1.
fn index_of_name(items, name) {
  let wanted = words(name);
  items.index_of(|item| item.name == name || words(item.name) == wanted)
}

// The place of the item with that name, or else of the only one that has all those words, or -1.
fn index_of_words(items, name) {
  check_name(name);
  let index = index_of_name(items, name);
  if index >= 0 { return index; }
  let found = [];
  for item in items {
    let own = words(item.name);
    if words(name).all(|word| word in own) { found.push(item.name); }
  }
  if found.len() > 1 { refuse(`"${name}" could be any of ${listed(found)}.`); }
  if found.is_empty() { -1 } else { index_of_name(items, found[0]) }
}

// The place in one of a sheet's lists of what the words name. Refuses if there is nothing.
fn index_on_sheet(who, field, name) {
  let index = index_of_words(who[field], name);
  if index < 0 { refuse(`${who} has no "${name}" under ${field}.`); }
  index
}

// The trait or feat that the words name, or () if there are no words.
fn named_or_none(who, field, name) {
  if (name ?? "") != "" { who[field][index_on_sheet(who, field, name)] }
}

// Puts a trait or a feat on a sheet, in place of one with its name.
fn write_down(who, field, ability) {
  check_name(ability.name);
  let abilities = who[field];
  let index = index_of_name(abilities, ability.name);
  if index < 0 { abilities.push(ability); } else { abilities[index] = ability; }
  who[field] = abilities;
  conceal(who, field);
  let rating = if field == "traits" { `level ${ability.level}` } else { `${ability.scope} ${ability.power}` };
  say(`${who} has "${ability.name}", at ${rating}.`);
  if field == "feats" && is_wyrdstep(ability) {
    say(`In Wyrdspace, ${who} ${lookup("wyrdstep", ability.scope)}.`);
  }
}

// Writes down a trait that the story has revealed.
fn trait(who, args) {
  checkpoint();
  write_down(who, "traits", #{ name: args.name, level: args.level });
}

// Writes down a feat that the story has revealed, or that gear lends.
fn feat(who, args) {
  checkpoint();
  if args.mundane && args.scope != "spark" { refuse("Mundane equipment goes no further than Spark."); }
  write_down(who, "feats", #{ name: args.name, power: args.power, scope: args.scope, mundane: args.mundane });
}

// Tells how much a trait lets an adventurer know.
fn recall(who, args) {
  let level = named_or_none(who, "traits", args.trait)?.level ?? 0;
  let knowledge = lookup("knowledge", level);
  say(`${knowledge.name}: ${who} knows ${knowledge.text}.`);
  #{ level: level, knowledge: knowledge.name }
}

// Takes a condition or an injury.
fn condition(who, args) {
  checkpoint();
  check_new_condition(who, args.what);
  who.conditions.push(#{ name: args.what, rating: args.rating, injury: args.injury });
  #{ stress_dice: stress_dice(who) }
}

// Refuses a condition that the adventurer has already.
fn check_new_condition(who, name) {
  check_name(name);
  if index_of_name(who.conditions, name) >= 0 {
    refuse(`${who} has that already, and complications do not stack.`);
  }
}

// Ends a condition.
fn cure(who, args) {
  checkpoint();
  if who.conditions.is_empty() { refuse(`${who} has nothing to cure.`); }
  let index = if args.what != () { index_on_sheet(who, "conditions", args.what) } else {
    max(who.conditions.index_of(|condition| condition.injury == args.injury), 0)
  };
  if who.conditions[index].injury && !args.injury {
    refuse("An injury usually lasts out the quest. If this cure is enough, add the word injury.");
  }
  who.conditions.remove(index);
  #{ stress_dice: stress_dice(who) }
}

// Rests in safety.
fn rest(who, args) {
  checkpoint();
  recover(who);
  say(`${who} rests.`);
}

// What a safe rest does: all stress goes.
fn recover(who) {
  who.stress = 0;
}

// Gains Wyrd from the story, or loses it to a cleansing.
fn wyrd(who, args) {
  checkpoint();
  if args.cleanse { who.wyrd = max(who.wyrd - args.amount, 0); } else { gain_wyrd(who, args.amount); }
  #{ wyrd: who.wyrd }
}

// Adds Wyrd a point at a time, up to the quest's limit.
fn gain_wyrd(who, amount) {
  conceal(who, "quest_wyrd");
  for point in 0..amount {
    if who.wyrd == 10 || (who.quest_wyrd ?? 0) >= settings.wyrd_per_quest { return; }
    who.wyrd += 1;
    gain(who, "quest_wyrd", 1);
    reach_wyrd(who, who.wyrd);
  }
}

// What happens on reaching a level of Wyrd.
fn reach_wyrd(who, wyrd) {
  if lookup("wyrd", wyrd) != lookup("wyrd", wyrd - 1) {
    say(`At Wyrd ${wyrd}, ${who} is ${lookup("wyrd", wyrd)}.`);
  }
  gain(who, "luck", wyrd_luck(wyrd) - wyrd_luck(wyrd - 1));
  if wyrd == 9 && index_of_name(who.feats, "Wyrdstep") < 0 {
    write_down(who, "feats", #{ name: "Wyrdstep", power: 1, scope: "spark" });
  }
}

// Whether a feat is Wyrdstep.
fn is_wyrdstep(feat) {
  words(feat.name) == ["wyrdstep"]
}

// Extra luck for being attuned to the Wyrd.
fn wyrd_luck(wyrd) {
  if wyrd >= 5 { 1 } else { 0 }
}

// Whether Wyrd has taken an adventurer out of play.
fn is_monster(who) {
  who.wyrd >= 10
}

// Refuses an adventurer who has become a monster.
fn check_in_play(who) {
  if is_monster(who) { refuse(`${who} has become a monster, and adventures no more.`); }
}

// The adventurers with sheets who are still in play.
fn company() {
  party.filter(|adventurer| !is_monster(adventurer))
}

// Chooses a loadout.
fn loadout(who, args) {
  checkpoint();
  if who.checked != () || !who.gear.is_empty() {
    refuse(`${who} has started on this loadout. The next is chosen in downtime.`);
  }
  who.loadout = args.weight;
  say(`${free_boxes(who)} boxes: ${lookup("loadout", args.weight).text}.`);
  #{ free: free_boxes(who) }
}

// Boxes of the loadout that nothing carried fills; below 0, the adventurer is overloaded.
fn free_boxes(who) {
  who.gear.reduce(|free, item| free - item.boxes, lookup("loadout", who.loadout).boxes)
}

// Takes an item out of the loadout, or picks one up.
fn pull(who, args) {
  checkpoint();
  check_name(args.what);
  if args.boxes > max(free_boxes(who), 0) && !args.found {
    refuse(`${who}'s loadout has no room for that.`);
  }
  if !args.found { check_boxes(who, args.boxes); }
  who.gear.push(#{ name: args.what, boxes: args.boxes });
  report_load(who, `has ${args.what}`)
}

// Checks off boxes of the loadout. They stay checked until downtime.
fn check_boxes(who, boxes) {
  if (who.checked ?? 0) + boxes > lookup("loadout", who.loadout).boxes {
    refuse(`${who} did not pack that much. Dropping things only makes room for what is found.`);
  }
  gain(who, "checked", boxes);
  conceal(who, "checked");
}

// Leaves an item behind, which makes room to carry what is found.
fn drop(who, args) {
  checkpoint();
  let item = who.gear.remove(index_on_sheet(who, "gear", args.what));
  report_load(who, `drops ${item.name}`)
}

// Says what was done with an item, and how much room is left.
fn report_load(who, deed) {
  let free = free_boxes(who);
  conceal(who, "gear");
  say(if free < 0 { `${who} ${deed}. Overloaded by ${-free}, and unable to act.` }
    else { `${who} ${deed}. Boxes free: ${free}.` });
  #{ free: free }
}

// A condition with its rating, to read out.
fn describe_condition(condition) {
  `${condition.name} ${condition.rating}` + if condition.injury { " (injury)" } else { "" }
}
