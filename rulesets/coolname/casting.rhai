// Casts a spell: prices it, rolls, and applies its effect or the cost of failure.
fn cast(who, args) {
  if who.spells != [] { make_room(who); }
  let others = if who.stand_in { #{ help: 0, hindrance: 0 } } else { ready_caster(who, args.score) };
  let spell = design(who, args);
  if args.maintain && spell.duration != "round" { refuse("Only a One Round spell can be maintained."); }
  if spell.area == () { check_targets(who, spell, pool_of(spell, args)); }
  let ds = hindered(who, price(spell, args), args, others.hindrance);
  let facts = action_check(args.spell, casting_score(who, args, others.help), ds);
  facts += #{ loss: facts.miss, dropped: 0 };
  if !facts.success {
    if facts.loss > 0 { backlash(who, casting_attribute(who).pool, facts.loss); }
  } else if spell.targets != [] || spell.duration == "round" || spell.does.capped {
    facts += take_effect(who, spell, facts, args);
  } else {
    say(summary(magic_from(who, spell, facts, args)));
  }
  if args.hidden != () { facts.found = detects(facts, args.hidden); }
  say(components_note(spell.source, args.components));
  after_cast(who, facts);
  facts
}

// A hook: runs after any casting, with its facts, such as `facts.success` and `facts.effect`.
fn after_cast(who, facts) {}

// A spell takes a Major Action, so casting another means that a new Turn has begun. A sheet holds thirty.
fn make_room(who) {
  fade(who);
  if who.spells.len() >= 30 { refuse("Thirty spells are all that a sheet can keep. Drop one first."); }
}

// Refuses anyone who is down, or cannot cast and has no score given. Gives what other spells do to the check.
fn ready_caster(who, score) {
  require_able(who);
  if score == () && !can_cast(who) {
    let field = if is_npc(who) { "magic" } else { "mo" };
    refuse(`${who} lacks the Spellcasting ability. Give the sheet ${field}=.`);
  }
  influence(who, casting_attribute(who))
}

// Whether someone has the Spellcasting ability.
fn can_cast(who) {
  if is_npc(who) { who.magic > 0 } else { (who.mo ?? who.casts_with) != () }
}

// Refuses chosen targets on which the spell cannot work.
fn check_targets(who, spell, group) {
  if spell.does.needs_grab && spell.targets.is_empty() && !who.stand_in {
    refuse("Name whom you are holding.");
  }
  for target in spell.targets {
    if target.state == "dead" { refuse(`${target} is dead.`); }
    if spell.distance == "Self" && spell.does.versus == "defense" && !given("distance") {
      refuse("That would strike you. Say how far the target is, as in distance=reach.");
    }
    if !can_affect(spell.source.affects, target) && !(target == who && spell.source.affects == "object") {
      refuse(`${spell.source} works only on ${spell.source.affects} targets, and ${target} is not one.`);
    }
    if spell.does == "Heal" && wounds(target, group) == 0 {
      refuse(`${target} has no ${titled(group)} Wound.`);
    }
    if spell.does.needs_grab && grip(who, target) < 0 {
      refuse(`${who} is maintaining no Grab on ${target}.`);
    }
  }
}

// Whether a spell works on that sort of target.
fn can_affect(affects, target) {
  (affects == target.nature || affects == "anything") && target.state != "dead"
}

// The Primary Attribute that someone casts with.
fn casting_attribute(who) {
  (if who.stand_in || is_npc(who) { () } else { who.casts_with ?? who.mo?.attribute })
    ?? entry("attribute", "Intellect")
}

// The Spellcasting Action Score, with every advantage.
fn casting_score(who, args, help) {
  let parts = [
    args.score ?? own_score(who),
    if args.time == () { 0 } else { time_bonus(args.time) },
    if args.components == "superior" { 1 } else { 0 },
    if args.ideal { 1 } else { 0 },
    if args.prepared { settings.prepared_bonus } else { 0 },
    args.bonus,
    if args.specialized || !who.stand_in { specialization(who, args.spell, args.specialized) } else { 0 },
    help,
  ];
  say(`${score_working(who, parts, args)}: Action Score ${sum(parts)}`);
  sum(parts)
}

// The Primary Attribute, plus the score of a spellcaster's MO.
fn own_score(who) {
  if who.stand_in { return settings.usual_score; }
  if is_npc(who) { return who.magic; }
  attribute_score(who, casting_attribute(who)) + if who.mo == () { 0 } else { who.mo_score }
}

// A Specialization adds 1, though not for a character without a spellcaster's MO.
fn specialization(who, source, claimed) {
  if who.stand_in || is_npc(who) { return if claimed { 1 } else { 0 }; }
  if who.mo != () && (claimed || source in who.specializations) { 1 } else { 0 }
}

// What taking longer adds to the Action Score.
fn time_bonus(time) {
  if time == "half-day" { refuse("Twelve hours or more is Ritual Magic, which these rules do not cover."); }
  lookup("time_scale", time)
}

// An Action Score's parts in words.
fn score_working(who, parts, args) {
  let labels = ["", "extra time", "superior components", "surroundings", "prepared", "bonus",
    "Specialization", "magic"];
  let text = working(parts, labels);
  if args.score != () || who.stand_in || is_npc(who) { return `Spellcasting ${text}`; }
  let mo = if who.mo == () { "" } else { ` and ${who.mo}` };
  `${casting_attribute(who)}${mo} ${text}`
}

// What becomes of the components, whether or not the spell works.
fn components_note(source, components) {
  if components == "missing" { "No components were used." }
  else if source.reusable { "The components are not used up." }
  else if source.components == "" || components != () { "The components are used up." }
  else { `Used up: ${source.components}.` }
}

// A failed Stunt, as every spell is, costs what it missed by. Armor is no help; a quick roll is only told.
fn backlash(who, group, loss) {
  if who.stand_in { say(`The miss costs ${loss} Vitality.`); } else { lose(who, group, loss, "lethal", 0); }
}

// A detection finds a hidden thing if its Effect reaches the DS of finding it by other means.
fn detects(facts, hidden) {
  let found = facts.success && facts.effect >= hidden;
  say(if found { "What is hidden is found." } else { "Nothing hidden is found." });
  found
}
