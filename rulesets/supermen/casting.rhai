// Casts a listed spell.
fn cast(who, args) {
  let spell = args.spell;
  if who.school == "weaving" && !who.stand_in { refuse(`${who} is a weaver, and has no spells: use weave.`); }
  let wizard = caster(who, args, skill_with(who, spell));
  let plan = listed_plan(who, spell, args);
  check_plan(who, plan, args);
  let prepared = if args.rework { 0 } else { call_to_mind(who, spell) };
  let change = try_modifying(wizard, args.modify);
  let terms = magic_roll(wizard, spell) + [["impressed", prepared], ["modifying", -change.penalty]];
  let facts = attempt(who, wizard, plan, terms, magic_pool(wizard, spell, args), args);
  facts.modified = change.made && facts.works;
  facts.modify_penalty = change.penalty;
  facts
}

// The parts of a General or Special wizard's Magic Roll.
fn magic_roll(wizard, spell) {
  [
    ["Level", wizard.level],
    ["Newoen", wizard.newoen],
    ["spell level", -spell.level],
    ["Talent", wizard.talent],
  ]
}

// The parts of its Bonus Pool. Movement and speech count only for an Extensive spell.
fn magic_pool(wizard, spell, args) {
  let pooled = [["Wizardry", wizardry_bonus(wizard)]];
  if spell.class == "extensive" {
    if args.moving { pooled.push(["movement", aid_bonus(wizard.agility)]); }
    if args.speaking { pooled.push(["speech", aid_bonus(wizard.learning)]); }
  } else if args.moving || args.speaking {
    say("Movement and speech do nothing for an Intensive spell.");
  }
  pooled
}

// What Wizardry adds to a pool.
fn wizardry_bonus(wizard) {
  divide_up(wizard.wizardry, 10)
}

// What Agility adds for movement, or Learning for speech. A low score takes away.
fn aid_bonus(score) {
  score - 15
}

// What doubling the time or the Concentration adds to the Magic Roll.
fn ensuring_bonus(doublings) {
  2 * doublings
}

// The effects that a casting uses: those named, or else as many of the first as have levels, or else all.
fn effects_used(spell, args) {
  let known = spell.effects;
  let used = [];
  for name in args.effects {
    let index = known.index_of(|effect| same_name(effect, name));
    if index < 0 { refuse(`${spell} has no effect called ${name}. It has ${listed(known)}.`); }
    if known[index] in used { refuse(`${known[index]} is named twice.`); }
    used.push(known[index]);
  }
  let count = args.levels.len();
  if used.is_empty() { used = if count == 0 { known } else { known.extract(0, count) }; }
  if count > 0 && count != used.len() { refuse(`Give one level for each of ${listed(used)}.`); }
  used
}

// Whether two names are the same, whatever their case and punctuation.
fn same_name(one, other) {
  let letters = |name| { name.replace("-", " "); name.replace("_", " "); join(words(name), "") };
  letters.call(one) == letters.call(other)
}

// What is being attempted: a listed spell's effects, with its time and Concentration before any Q is spent.
fn listed_plan(who, spell, args) {
  let effects = effects_used(spell, args);
  let wanted = args.levels;
  wanted.pad(effects.len(), 0);
  let count = max(effects.len(), 1);
  let mnemonic = who.memory == "mnemonic" || who.stand_in && (args.mnemonic || args.unlearned);
  let unlearned = if who.stand_in { args.unlearned } else { spell !in who.spells };
  #{
    called: spell.name, level: spell.level, woven: false, basis: 0, effects: effects, wanted: wanted,
    time: base_time(spell, count, mnemonic), added: 0,
    concentration: base_concentration(spell, count, unlearned),
    voice: args.speaking, movement: args.moving, instant: spell.duration == "instant", aimed: spell.aimed,
    caster_only: "Range" in spell.effects && "Range" !in effects,
  }
}

// Segments to cast a spell with so many effects. A Mnemonic wizard takes half as long.
fn base_time(spell, effects, mnemonic) {
  halved(spell.time * effects, if mnemonic { 1 } else { 0 })
}

// Concentration for a spell with so many effects; twice as much if it is impressed but not learned.
fn base_concentration(spell, effects, unlearned) {
  spell.concentration * effects * if unlearned { 2 } else { 1 }
}

// Segments to rework a spell that is being kept up.
fn rework_time() {
  segments_in("minute")
}

// Refuses a casting that cannot be started.
fn check_plan(who, plan, args) {
  if plan.effects.len() > 20 { refuse("A spell has at most 20 effects."); }
  if who.active.len() >= 50 && !args.rework { refuse(`${who} has 50 spells going, and has to drop one.`); }
  if (args.hold ?? 0) > 0 && !can_hold(plan) {
    refuse(`${plan.called} is continuous, so it is kept up, not held.`);
  }
  if args.rework && who.stand_in {
    if args.concentrating == () {
      refuse("With no sheet, give the spell's present Concentration as concentrating=.");
    }
  } else if args.rework && find_spell(who, plan.called, false) < 0 {
    refuse(`${who} is not keeping up ${plan.called}.`);
  }
  for spell in who.active {
    if !is_casting(spell) { continue; }
    if plan.voice && spell.voice { refuse(`${who}'s voice is taken up by ${spell.called}.`); }
    if plan.movement && spell.movement { refuse(`${who}'s hands are taken up by ${spell.called}.`); }
  }
}

// Rolls Wizardry to alter a spell a little. Each 10 of a miss, or part of 10, is -1 on the Magic Roll.
fn try_modifying(wizard, multiple) {
  if multiple == () { return #{ made: false, penalty: 0 }; }
  if multiple <= 0 || multiple > 100 {
    refuse("Give modify= as a multiple of Wizardry, such as 2 or 0.5.");
  }
  let needed = (wizard.wizardry * multiple).to_int();
  let rolled = pool(1, settings.knowledge_die).named("Wizardry").sum();
  let penalty = divide_up(max(rolled - needed, 0), 10);
  say(if penalty == 0 { `Needed ${needed} or less: the change holds` }
    else { `Needed ${needed} or less: the spell is unchanged` });
  #{ made: penalty == 0, penalty: penalty }
}

// Makes the Magic Roll for a listed or woven spell, and applies all that follows.
fn attempt(who, wizard, plan, terms, pooled, args) {
  plan.time = (if args.rework { rework_time() } else { plan.time }) << args.longer;
  plan.concentration <<= args.harder;
  let before = borne(who, args);
  terms += [["ensuring", ensuring_bonus(args.longer + args.harder)], ["bonus", args.bonus]];
  pooled += [["other", args.pool], ["Concentration", -pool_penalty(before)]];
  let facts = action_roll(plan.called, terms, pooled);
  say(verdict(facts));

  let formed = facts.quality >= plan.basis;
  if facts.success && !formed { say(`That is short of the ${plan.basis} Q for the Basis.`); }
  if !facts.success && !args.rework { say(realizing(wizard, facts.missed, plan.time + plan.added).words); }
  let rows = if formed || args.rework { 0 } else { rows_to_force(plan, facts.quality) };
  let forced = rows > 0
    && ask("force", `Force it, for ${counted(rows, "more row")} of EP?`, [true, false], false);
  facts += if formed { spend_quality(plan, facts.quality, args) } else { without_quality(plan, forced) };
  facts += #{ works: formed || forced, forced: if forced { rows } else { 0 }, screw_up: 0 };
  facts += bought_with(plan, facts, wizard.level);

  if facts.works { describe_spell(plan, facts); }
  if args.rework && !formed {
    say(`${plan.called} stays as it was.`);
    facts += burden_of(before, forced_rows(who, scene.segment));
    facts.final_ep = facts.ep;
  } else {
    if args.rework { before = max(before - take_for_rework(who, plan, before), 0); }
    facts += begin_spell(who, wizard, plan, facts, before);
    if !facts.success && !forced { facts.screw_up = failure_save(who, wizard, [plan], facts.missed, 0)[0]; }
  }
  if !who.stand_in { who.defense = facts.defense; }
  facts.remove("short");
  after_cast(who, facts);
  facts
}

// A hook: runs after each casting or weaving, with its facts.
fn after_cast(who, facts) {}
