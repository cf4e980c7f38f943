// Finishes a new wizard, rolling whatever was not given if `random` is set.
fn create_wizard(who, args) {
  let mastered = arcana_mastered();
  if has_repeats(who.arcana) { refuse("A wizard's Arcana are different ones."); }
  if who.arcana.len() > mastered {
    refuse(`A wizard has mastered ${mastered} Arcana, not ${who.arcana.len()}.`);
  }
  if who.cantrip_words.len() > 3 { refuse("A wizard has at most three cantrip words."); }
  if !args.random {
    if who.arcana.len() < mastered {
      refuse(`Choose ${mastered} Arcana, as in arcana=conjuration,evocation, or add the word random.`);
    }
    return;
  }
  if who.arcana.len() < mastered {
    let own = who.arcana;
    who.arcana += pick(entries("arcanum").filter(|arcanum| arcanum !in own), mastered - own.len());
  }
  if who.path == () { who.path = pick(entries("path")); }
  if who.name == "" { who.name = unused_name(table("name")); }
  if who.title == "" { who.title = table("title"); }
  if who.hat == "" { who.hat = `${table("hat").colour}, ${table("hat").look}`; }
}

// How many Arcana a new wizard has mastered.
fn arcana_mastered() {
  2
}

// The name, with a number after it if someone has it already.
fn unused_name(name) {
  let number = 1;
  while sheet(if number == 1 { name } else { `${name}${number}` }) != () { number += 1; }
  if number == 1 { name } else { `${name}${number}` }
}

// Awards a Power Die for following one's Path.
fn trigger(who, args) {
  if who.path == () && !who.stand_in { refuse(`${who} follows no Path yet.`); }
  if !args.prompted {
    if who.awards >= settings.awards_per_scene {
      refuse(`${who}'s Path has paid out already this scene. `
        + "If another player brought this on, add the word prompted.");
    }
    who.awards += 1;
  }
  let gained = path_award(who);
  who.power += gained;
  say(if who.path == () { `${who} follows a Path.` } else { `${who} follows the Path of ${who.path}.` });
  #{ gained: gained }
}

// Power Dice for triggering a Path.
fn path_award(who) {
  1
}

// Declares a Misfortune.
fn misfortune(who, args) {
  if !has_free_slot(who) { refuse(`${who} has no Misfortune slot free, so what happens is up to the GM.`); }
  if given("what") && is_suffering(who, args.what) {
    refuse("The same thing cannot harm you twice in one scene.");
  }
  suffer(who, args.what, args.potency)
}

// Whether there is room for another Misfortune.
fn has_free_slot(who) {
  who.misfortunes.len() < who.slots
}

// Whether this has been a Misfortune already in this scene.
fn is_suffering(who, what) {
  who.misfortunes.some(|mishap| mishap.this_scene && words(mishap.what) == words(what))
}

// A curse has to be taken as a Misfortune, if there is a slot for it.
fn curse(target, what, potency) {
  if is_suffering(target, what) { say(`${target} has suffered that already this scene.`); }
  else if has_free_slot(target) { suffer(target, what, potency); }
  else { say(`${target} has no slot free, so the curse lasts as long as such things do.`); }
}

// Fills a slot. A wizard also gains Power, loses concentration and strains the scene.
fn suffer(who, what, potency) {
  who.misfortunes.push(#{ what: what, potency: potency, this_scene: true });
  say(`${who} suffers a Misfortune: ${what}.`);
  let facts = #{ collapsed: false, lapsed: 0, wild: 0 };
  if who.stand_in || who in party {
    who.power += misfortune_award(who);
    scene.misfortunes += 1;
    if !who.holding.is_empty() { facts += break_concentration(who); }
    let wizards = if party.is_empty() { settings.usual_wizards } else { party.len() };
    facts.collapsed = collapses(scene.misfortunes, wizards);
    if facts.collapsed {
      let misfortunes = counted(scene.misfortunes, "Misfortune");
      say(`With ${misfortunes}, the scene spins out of control. Retreat, then: next-scene`);
    }
  }
  facts
}

// Power Dice for suffering a Misfortune.
fn misfortune_award(who) {
  1
}

// Whether the wizards have to flee the scene.
fn collapses(misfortunes, wizards) {
  misfortunes > wizards
}

// The index of the Misfortune that the player chooses; the oldest unless told.
fn chosen_misfortune(who, question) {
  let choices = who.misfortunes.map(|mishap, index| `${index + 1} ${mishap.what}`);
  ask("which", `${question}: ${join(choices, ", ")}?`, 1..=choices.len(), 1) - 1
}

// Marks a Misfortune as worn off. Its slot stays full until it is rested away.
fn lapse(who, args) {
  if who.misfortunes.is_empty() { refuse(`${who} has no Misfortune.`); }
  let index = chosen_misfortune(who, "Which has worn off");
  who.misfortunes[index].lapsed = true;
  say(`${who.misfortunes[index].what}: worn off, but still in its slot.`);
}

// Rests, which always clears one Misfortune if there is any.
fn rest(who, args) {
  if who.misfortunes.is_empty() {
    say(`${who} has a lovely rest.`);
    return #{ recovered: 0 };
  }
  let mishap = who.misfortunes.remove(chosen_misfortune(who, "Recover from which"));
  say(`${who} recovers from: ${mishap.what}.`);
  #{ recovered: 1 }
}

// Starts the spotlight, hands it to someone, or passes it to the right.
fn spotlight(who, args) {
  if args.off {
    scene.spotlight = ();
    return;
  }
  if party.len() < 2 { refuse("Playing without a GM takes at least two wizards."); }
  give_spotlight(args.to ?? (if scene.spotlight == () { party[0] } else { neighbour(scene.spotlight, 1) }))
}

// The wizard so many seats to the right. Wizards sit in the order that they were made.
fn neighbour(wizard, seats) {
  party[(party.index_of(wizard) + seats + party.len()) % party.len()]
}

// Gives a wizard the spotlight, and the others their duties.
fn give_spotlight(wizard) {
  scene.spotlight = wizard;
  let left = neighbour(wizard, -1);
  let right = neighbour(wizard, 1);
  let others = party.filter(|other| other != wizard && other != left && other != right);
  say(`The spotlight is on ${wizard}.`);
  say(if left == right { `${left}'s player is the GM for now.` }
    else { `${left}'s player rules on dice and spells, and ${right}'s on what is plausible.` });
  if !others.is_empty() { say(`The main NPCs go to whoever plays ${listed(others)}.`); }
  #{ spotlight: wizard, rules: left, plausibility: right, npcs: others }
}

// Rolls the four questions that set a scene.
fn prompts(who, args) {
  let facts = #{
    where: table("where"),
    company: table("who"),
    trouble: table("unhappy"),
    obstacle: table("obstacle"),
  };
  say(`Where: ${facts.where}`);
  say(`Who else: ${facts.company}`);
  say(`Why the long faces: ${facts.trouble}`);
  say(`In the way: ${facts.obstacle}`);
  facts
}

// Every wizard, or the stand-in while it plays.
fn everyone(who) {
  if who.stand_in { party + [who] } else { party }
}

// Ends the scene: its count of Misfortunes, its wild spells and its Path awards.
fn next_scene(who, args) {
  end_scene(who);
  say("A new scene.");
  if args.prompts { prompts(who, args) }
}

// Clears what lasts for one scene.
fn end_scene(who) {
  scene.misfortunes = 0;
  scene.wild = [];
  for wizard in everyone(who) { wizard.awards = 0; }
  for someone in everyone(who) + sheets("npc") {
    for index in 0..someone.misfortunes.len() { someone.misfortunes[index].this_scene = false; }
  }
}

// Starts a new adventure: Power Dice go back to where they began, and no spell is held.
fn adventure(who, args) {
  end_scene(who);
  for wizard in everyone(who) {
    wizard.power = settings.starting_power;
    wizard.holding = [];
  }
  say("A new adventure.");
}

// A Misfortune, to read out.
fn describe_mishap(mishap) {
  if mishap.lapsed { return `${mishap.what} (worn off)`; }
  if mishap.potency == () { mishap.what } else { `${mishap.what} (Potency ${mishap.potency})` }
}

// Someone's Misfortunes and the slots that they fill, to read out.
fn describe_misfortunes(who) {
  let filled = `${who.misfortunes.len()} of ${counted(who.slots, "slot")}`;
  if who.misfortunes.is_empty() { return `${filled} filled`; }
  `${listed(who.misfortunes.map(describe_mishap))}, in ${filled}`
}
