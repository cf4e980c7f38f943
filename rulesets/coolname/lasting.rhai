// Puts a One Round spell on its caster's sheet.
fn keep_spell(who, magic, maintained) {
  set_spells(who, who.spells + [magic]);
  if maintained { start_maintaining(who, who.spells.len() - 1); }
  else { say("It lasts until your next Turn, unless you maintain it."); }
}

// Changes a caster's spells without printing them; the narration tells what matters.
fn set_spells(caster, spells) {
  caster.spells = spells;
  conceal(caster, "spells");
}

// Adds a name to one of a spell's lists, or takes it off.
fn set_listed(caster, index, list, name, is_on) {
  let spells = caster.spells;
  // A Wound from the spell itself may just have ended it.
  if index >= spells.len() { return; }
  spells[index][list] = spells[index][list].filter(|other| other != name) + if is_on { [name] } else { [] };
  set_spells(caster, spells);
}

// Each maintained spell adds 1 to every DS of its caster.
fn maintenance(who) {
  who.spells.filter(|magic| magic.maintained).len()
}

// Declares that a spell is maintained.
fn maintain(who, args) {
  let index = latest_spell(who, args.spell);
  if who.spells[index].maintained { refuse(`${who.spells[index].spell} is being maintained already.`); }
  start_maintaining(who, index);
  #{ maintaining: maintenance(who) }
}

// Marks a spell as maintained.
fn start_maintaining(who, index) {
  let spells = who.spells;
  spells[index].maintained = true;
  set_spells(who, spells);
  say(`Maintaining ${spells[index].spell}: every DS is at ${signed(maintenance(who))}.`);
}

// The place on the sheet of the latest spell, or of the latest with that name.
fn latest_spell(who, source) {
  let found = -1;
  for (magic, index) in who.spells {
    if source == () || magic.spell == source { found = index; }
  }
  if found < 0 { refuse(`You have no ${source ?? "spell"} in effect.`); }
  found
}

// Ends a spell, which takes no Action.
fn drop(who, args) {
  let chosen = latest_spell(who, args.spell);
  end_spells(who, who.spells.map(|magic, index| args.all || index == chosen));
  #{ maintaining: maintenance(who) }
}

// Ends those of a caster's spells for which the list holds `true`.
fn end_spells(caster, ending) {
  let kept = [];
  for (magic, index) in caster.spells {
    if ending[index] { say(`${magic.spell} ends.`); } else { kept.push(magic); }
  }
  set_spells(caster, kept);
}

// At the start of a Turn, the spells that are not maintained end.
fn fade(caster) {
  end_spells(caster, caster.spells.map(|magic| !magic.maintained));
}

// A Wound, or being put down, ends every spell.
fn lose_spells(caster) {
  end_spells(caster, caster.spells.map(|magic| true));
}

// Every spell in effect at the table, as its `caster`, its `index` on that sheet, and the `magic` itself.
fn spells_in_effect() {
  let found = [];
  for caster in everyone() {
    for (magic, index) in caster.spells { found.push(#{ caster: caster, index: index, magic: magic }); }
  }
  found
}

// The spells with a game effect that have hold of someone now.
fn spells_on(someone, does) {
  let name = someone.name;
  spells_in_effect().filter(|held| held.magic.does == does && has_hold(held.magic, name))
}

// Whether a spell has hold of someone: it took effect, and they have not left its area.
fn has_hold(magic, name) {
  name in magic.affected && name in magic.inside
}

// What spells do to a check. Each Aid and the best Assist are a `help`, and each Obstruct is a `hindrance`.
fn influence(someone, attribute) {
  let aid = 0;
  let assist = 0;
  let hindrance = 0;
  for held in spells_in_effect() {
    if !has_hold(held.magic, someone.name) { continue; }
    switch held.magic.does.name {
      "Aid" => aid += 1,
      "Assist" if held.magic.attribute == attribute => assist = max(assist, held.magic.effect),
      "Obstruct" => hindrance += 1,
    }
  }
  #{ help: aid + assist, hindrance: hindrance }
}

// Starts someone's Turn.
fn turn(who, args) {
  let someone = subject(who, args);
  say(if someone.state == "well" { `${someone}'s Turn.` } else { `${someone}'s Turn, ${someone.state}.` });
  fade(someone);
  let faced = 0;
  for held in areas(()) {
    if someone.name in held.magic.inside && expose(someone, held) { faced += 1; }
  }
  #{ faced: faced, maintaining: maintenance(someone) }
}

// The areas in effect, or those of one spell.
fn areas(source) {
  spells_in_effect().filter(|held| held.magic.area && (source == () || held.magic.spell == source))
}

// Makes someone face an area, which happens only once in a Round. Gives whether they did.
fn expose(someone, held) {
  if held.index >= held.caster.spells.len() { return false; }
  if someone.name in held.magic.exposed {
    say(`${someone} has faced ${held.magic.spell} already this Round.`);
    return false;
  }
  say(`${held.magic.spell}: ${summary(held.magic)}`);
  set_listed(held.caster, held.index, "exposed", someone.name, true);
  set_listed(held.caster, held.index, "affected", someone.name, strike(held.caster, someone, held.magic));
  true
}

// Moves someone into an area.
fn enter(who, args) {
  let someone = subject(who, args);
  require_sheet(someone);
  let found = areas(args.spell);
  if found.is_empty() { refuse(`No area of ${args.spell ?? "any spell"} is in effect.`); }
  let held = found[-1];
  set_listed(held.caster, held.index, "inside", someone.name, true);
  #{ faced: if expose(someone, held) { 1 } else { 0 } }
}

// Moves someone out of an area, or out of all of them.
fn leave(who, args) {
  let someone = subject(who, args);
  let name = someone.name;
  let around = areas(args.spell).filter(|held| name in held.magic.inside);
  if around.is_empty() { refuse(`${someone} is in no area of ${args.spell ?? "any spell"}.`); }
  for held in around {
    set_listed(held.caster, held.index, "inside", name, false);
    say(`${someone} leaves the area of ${held.magic.spell}.`);
  }
  #{ left: around.len() }
}

// Starts a new Round.
fn next_round(who, args) {
  say("A new Round.");
  for someone in everyone() {
    set_spells(someone, someone.spells.map(|magic| magic + #{ exposed: [] }));
    if someone.state == "fleeing" || someone.state == "dying" { count_down(someone, 1); }
  }
}

// The place on a caster's sheet of the Grab that holds a target, or -1.
fn grip(caster, target) {
  let name = target.name;
  caster.spells.index_of(|magic| magic.does == "Grab" && name in magic.affected)
}

// Tightens a Grab, so that the target has to escape twice.
fn restrain(caster, target) {
  let index = grip(caster, target);
  if index < 0 { return; }
  set_listed(caster, index, "restrained", target.name, true);
  say(`${target} is Restrained.`);
}

// Struggles with Strength or Coordination against the roll that made the Grab.
fn escape(who, args) {
  let someone = subject(who, args);
  require_able(someone);
  let grabs = spells_on(someone, "Grab");
  if grabs.is_empty() { refuse(`No spell has Grabbed ${someone}.`); }
  let held = grabs[0];
  let check = mundane_check(someone, escape_attribute(someone), held.magic.total, args);
  let was_restrained = someone.name in held.magic.restrained;
  if check.success {
    let list = if was_restrained { "restrained" } else { "affected" };
    set_listed(held.caster, held.index, list, someone.name, false);
    say(if was_restrained { `${someone} is now only Grabbed.` }
      else { `${someone} is free of ${held.magic.spell}.` });
  }
  check + #{ free: check.success && !was_restrained }
}

// The better of Strength and Coordination, counting magic.
fn escape_attribute(someone) {
  let choices = [entry("attribute", "Strength"), entry("attribute", "Coordination")];
  let scores = choices.map(|choice| attribute_score(someone, choice) + influence(someone, choice).help);
  choices[if scores[1] > scores[0] { 1 } else { 0 }]
}
