// Casts a spell together: one pool, and a Control die for each wizard.
fn cooperate(who, args) {
  let arcana = if args.spell == () { args.arcana } else { args.spell.arcana };
  let casters = [who] + args.partners;
  check_cooperation(casters, arcana, args.partner_pd.len());
  let source = args.spell ?? improvised_spell(arcana);
  let needs = [magnitude_needed(source, args.size, args.area), args.range ?? 1];
  let phrases = [args.words, args.second, args.third];
  for text in phrases.extract(0, arcana.len()) { needs.push(word_count(text)); }

  let count = dice_to_roll(rituals(args), args.pd + args.partner_pd.sum(), spells_held_by(casters));
  spend_power(who, args.pd);
  for (dice, index) in args.partner_pd {
    if index < args.partners.len() { spend_power(args.partners[index], dice); }
  }
  let dice = assign_dice(casting_pool(count).named(source.name), needs, args.keep || args.assign.len() == 0);
  let spell = spell_from(arcana[0], dice, needs, join(phrases.filter(|text| text != ""), "; "));
  spell.controls = dice.extract(2).map(|die| max(die, 1));
  describe_spell(spell, source, args);
  if needs_concentration(source, args.unnatural) {
    scene.shared_spells += 1;
    for caster in casters {
      caster.holding.push(#{
        arcanum: arcana[0],
        potency: spell.potency,
        words: spell.words,
        called: source.name,
        bond: scene.shared_spells,
      });
    }
  }
  finish_spell(who, spell, source, args);
  spell
}

// Refuses unless each wizard brings a different Arcanum that they have mastered.
fn check_cooperation(casters, arcana, partners_spending) {
  if !settings.cooperative_magic { refuse("This table plays without cooperative magic."); }
  if arcana.len() < 2 || arcana.len() > 3 {
    refuse("Name a cooperative spell, or give one Arcanum for each wizard, "
      + "as in arcana=evocation,conjuration.");
  }
  if arcana.len() == 3 && !settings.three_wizard_spells {
    refuse("Casting three together is a lost art. If it has been found: set frog three_wizard_spells=yes");
  }
  if has_repeats(arcana) { refuse("Each wizard must bring a different Arcanum."); }
  if partners_spending >= arcana.len() {
    refuse("There are more amounts in partner_pd than there are partners.");
  }
  // The stand-in needs no partner with a sheet.
  if casters.len() == 1 && casters[0].stand_in { return; }
  if casters.len() != arcana.len() || has_repeats(casters) {
    let others = if arcana.len() == 2 { "other" } else { "others" };
    refuse(`That takes ${arcana.len()} different wizards: name the ${others} with partners=.`);
  }
  if !can_share(casters, arcana) {
    refuse(`${listed(casters)} cannot each bring one of ${listed(arcana)}.`);
  }
}

// Whether anything is in the list twice.
fn has_repeats(items) {
  for (item, index) in items {
    if item in items.extract(0, index) { return true; }
  }
  false
}

// Whether the Arcana can be dealt out so that each wizard has mastered theirs.
fn can_share(casters, arcana) {
  for (arcanum, index) in arcana {
    let others = arcana;
    others.remove(index);
    if casters[0].has(arcanum) && can_share(casters.extract(1), others) { return true; }
  }
  arcana.is_empty()
}

// What a made-up pairing is like: it needs concentration if any of its Arcana does.
fn improvised_spell(arcana) {
  let needs = arcana.map(|arcanum| arcanum.concentration);
  let concentration = if "yes" in needs { "yes" } else if "unnatural" in needs { "unnatural" } else { "no" };
  #{ name: join(arcana, " + "), magnitude: "either", concentration: concentration, curse: false }
}

// How many different spells these wizards hold between them.
fn spells_held_by(casters) {
  let count = 0;
  let seen = [];
  for caster in casters {
    for spell in caster.holding {
      if spell.bond == () || spell.bond !in seen { count += 1; }
      seen.push(spell.bond);
    }
  }
  count
}
