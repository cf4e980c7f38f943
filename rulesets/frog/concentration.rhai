// Drops a held spell, which lingers for its grace period.
fn drop(who, args) {
  let holding = who.holding;
  let places = [];
  for (spell, index) in holding {
    if args.arcanum == () || spell.arcanum == args.arcanum { places.push(index + 1); }
  }
  if places.is_empty() { refuse(`${who} is not concentrating on ${args.arcanum ?? "anything"}.`); }
  if !args.all {
    let choices = places.map(|place| `${place} ${spell_name(holding[place - 1])}`);
    places = [ask("which", `Drop which: ${join(choices, ", ")}?`, places, places[0])];
  }
  let longest = 0;
  places.reverse();
  for place in places {
    let spell = let_go(who, place - 1);
    longest = max(longest, grace_period(spell.potency));
    say(`${spell_name(spell)} lingers for ${counted(grace_period(spell.potency), "second")}.`);
  }
  #{ dropped: places.len(), lingers: longest }
}

// Seconds that a spell lasts once nobody concentrates on it.
fn grace_period(potency) {
  potency
}

// What to call a held spell.
fn spell_name(spell) {
  let name = if spell.called == "" { spell.arcanum.name } else { spell.called };
  if spell.words == "" { name } else { `${name} "${spell.words}"` }
}

// Takes a spell off the sheet, and off those of any wizards who share it.
fn let_go(who, index) {
  let spell = who.holding.remove(index);
  if spell.bond != () {
    for wizard in party { wizard.holding = wizard.holding.filter(|other| other.bond != spell.bond); }
  }
  spell
}

// Disrupts concentration: one roll, against the Potency of each spell held.
fn disrupt(who, args) {
  if who.holding.is_empty() { refuse(`${who} is not concentrating on anything.`); }
  break_concentration(who)
}

// The roll to let spells go safely.
fn disruption_roll() {
  roll("3d6", "Disruption")
}

// Whether a disrupted spell merely ends. On a tie it goes wild.
fn lapses(total, potency) {
  total > potency
}

// Ends every spell that the wizard holds, safely or not.
fn break_concentration(who) {
  let facts = #{ total: disruption_roll(), lapsed: 0, wild: 0 };
  while !who.holding.is_empty() {
    let spell = let_go(who, 0);
    if lapses(facts.total, spell.potency) {
      facts.lapsed += 1;
      say(`${spell_name(spell)} lapses, and lingers for ${counted(grace_period(spell.potency), "second")}.`);
    } else {
      facts.wild += 1;
      say(`${spell_name(spell)}, of Potency ${spell.potency}, goes wild for the rest of the scene.`);
      go_wild(who, spell);
    }
  }
  facts
}

// What happens to a spell that is out of control.
fn go_wild(who, spell) {
  if !who.stand_in { scene.wild.push(spell); }
  say(table("disruption"));
}

// A held spell with its Potency, to read out.
fn describe_held(spell) {
  `${spell_name(spell)} at ${spell.potency}`
}
