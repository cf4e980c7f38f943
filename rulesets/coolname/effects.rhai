// Applies a successful spell to its targets, and keeps it if it lasts. `dropped` counts those put down.
fn take_effect(who, spell, facts, args) {
  let magic = magic_from(who, spell, facts, args);
  say(summary(magic));
  let dropped = 0;
  let affected = [];
  for target in spell.targets {
    let before = target.state;
    if strike(who, target, magic) {
      affected += target.name;
      if target.state != before && before == "well" { dropped += 1; }
    }
  }
  if spell.duration == "round" && who.state == "well" {
    let names = spell.targets.map(|target| target.name);
    keep_spell(who, magic + #{ inside: names, exposed: names, affected: affected }, args.maintain);
  }
  #{ effect: magic.effect, dropped: dropped }
}

// A spell as it has come out, in the form in which a sheet keeps it.
fn magic_from(who, spell, facts, args) {
  let does = spell.does;
  let is_resisted = spell.area != () && !does.helpful && !spell.source.unresisted && !args.willing;
  #{
    spell: spell.source,
    does: does,
    pool: pool_of(spell, args),
    attribute: if does == "Assist" { assisted(spell, args) }
      else { args.attribute ?? spell.source.attribute },
    total: facts.total,
    effect: if does.capped { min(facts.effect, effect_cap(who, args.primary)) } else { facts.effect },
    area: spell.area != (),
    ds: if is_resisted { resistance_ds(spell.source, facts) },
  }
}

// The most that an Assist or a shield can give: the caster's Primary Attribute.
fn effect_cap(who, primary) {
  primary ?? attribute_score(who, casting_attribute(who))
}

// The DS to resist an area: its Effect, or for the book's own spells the caster's whole roll.
fn resistance_ds(source, facts) {
  let rule = settings.resist_against;
  if rule == "total" || rule == "printed" && source.printed { facts.total } else { facts.effect }
}

// What a successful spell does, in a line.
fn summary(magic) {
  if magic.ds != () {
    let resistance = resisted_with(magic);
    return `Resist with ${resistance} against DS ${magic.ds}. Whoever passes may step out of the area.`;
  }
  let group = titled(magic.pool);
  switch magic.does.name {
    "Damage" | "Frighten" | "Lull" => `${magic.effect} ${group} damage, less Armor.`,
    "Harm" => `${magic.effect} non-lethal ${group} damage, ignoring Armor.`,
    "Overcome" => `${counted(magic.effect, "Challenge Point")} of progress.`,
    "Recover" => `Up to ${magic.effect} ${group} Vitality comes back.`,
    "Heal" => `One ${group} Wound is healed.`,
    "Shield" => `Block is allowed, at ${signed(magic.effect)}.`,
    "Assist" => `${magic.attribute} checks get ${signed(magic.effect)}.`,
    "Clear" | "Other" if magic.spell != "Improvised" && magic.spell.text != "" => magic.spell.text,
    _ => magic.does.text,
  }
}

// The name of what resists an area.
fn resisted_with(magic) {
  if magic.attribute != () { `${magic.attribute}` }
  else if magic.pool == "body" { "Dodge" }
  else { `${titled(magic.pool)} Defense` }
}

// Brings a spell to bear on one target, who resists if it is an area. Gives whether it took hold.
fn strike(caster, target, magic) {
  let does = magic.does;
  let group = magic.pool;
  let armor = if does.damage == "armored" { target[group + "_armor"] } else { 0 };
  let amount = if can_affect(magic.spell.affects, target) {
    if magic.ds == () { magic.effect } else {
      let score = if magic.attribute == () { defense(target, group) }
        else { resisting_score(target, magic.attribute) };
      saving_roll(target, "resists", score, magic.ds, armor, armor + overwhelming(target, group))
    }
  };
  if amount == () {
    say(`${target} is not affected.`);
    return false;
  }
  if does.damage == () { apply(caster, target, magic, amount); }
  else { damage(target, group, amount - armor, does.at_zero, magic.effect); }
  on_target(caster, target, amount);
  true
}

// A hook: runs for each target on which a spell takes hold, with its Effect or what the target missed by.
fn on_target(caster, target, amount) {}

// The Action Score for resisting with an attribute in place of a Defense.
fn resisting_score(target, attribute) {
  if is_helpless(target) { 0 } else { attribute_score(target, attribute) + influence(target, attribute).help }
}

// Carries out a game effect other than damage. Those that only last are looked up when they matter.
fn apply(caster, target, magic, amount) {
  switch magic.does.name {
    "Recover" => regain(target, magic.pool, amount),
    "Heal" => heal_wound(target, magic.pool),
    "Grab" => say(`${target} is Grabbed.`),
    "Drag" => say(`${target} is dragged along.`),
    "Restrain" => restrain(caster, target),
  }
}
