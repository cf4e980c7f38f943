// Casts a spell: gathers dice, assigns them, and applies what follows.
fn cast(who, args) {
  let arcanum = args.arcanum;
  require_mastery(who, arcanum);
  let magnitude = magnitude_needed(arcanum, args.size, args.area);
  let needs = [magnitude, args.range ?? 1, word_count(args.words)];
  let dice = [0, 0, 0];
  if args.cantrip {
    check_cantrip(who, args);
    say(`${arcanum} cantrip`);
  } else {
    let count = dice_to_roll(rituals(args), args.pd, who.holding.len());
    spend_power(who, args.pd);
    dice = assign_dice(casting_pool(count).named(arcanum), needs, args.keep || args.assign.len() == 0);
  }
  let spell = spell_from(arcanum, dice, needs, args.words);
  describe_spell(spell, arcanum, args);
  if needs_concentration(arcanum, args.unnatural) {
    who.holding.push(#{ arcanum: arcanum, potency: spell.potency, words: args.words });
  }
  finish_spell(who, spell, arcanum, args);
  spell
}

// Refuses unless the wizard has mastered the Arcanum.
fn require_mastery(who, arcanum) {
  if !who.has(arcanum) {
    refuse(`${who} has not mastered ${arcanum}.`);
  }
}

// One die each for the croak, the gestures and the hat.
fn rituals(args) {
  let dice = 3;
  if args.silent { dice -= 1; }
  if args.still { dice -= 1; }
  if args.hatless { dice -= 1; }
  dice
}

// Rituals and Power Dice, less one for each spell held. There must be at least one.
fn dice_to_roll(rituals, power_dice, spells_held) {
  let count = rituals + power_dice - spells_held;
  if count < 1 {
    let more = 1 - count;
    refuse(`That leaves no dice to roll. Spend ${more} more with +${power_dice + more}pd, or drop a spell.`);
  }
  count
}

// Takes Power Dice from a wizard who has them.
fn spend_power(who, dice) {
  if dice > who.power {
    refuse(`${who} has only ${counted(who.power, "die")} of Power to spend, not ${dice}.`);
  }
  who.power -= dice;
}

// The dice thrown to cast or counter a spell.
fn casting_pool(count) {
  pool(count, 6)
}

// How many words count against Control. Articles are free.
fn word_count(text) {
  words(text).filter(|word| word !in ["a", "an", "the"]).len()
}

// The least Magnitude that covers a size, or a width in frog-lengths; 7 if none does.
fn magnitude_needed(source, size, area) {
  if size == () && area == () { return 1; }
  if size != () && area != () { refuse("A spell goes by size or by area, not both."); }
  if size != () && source.magnitude == "area" {
    refuse(`${source.name} goes by area: give area= in frog-lengths.`);
  }
  if area != () && source.magnitude == "size" {
    refuse(`${source.name} goes by size: give size=, from frog to horse.`);
  }
  for magnitude in 1..=6 {
    let row = lookup("magnitude", magnitude);
    let covers = if area == () { row.size == size } else { row.lengths >= area };
    if covers { return magnitude; }
  }
  7
}

// Whether a die gives a parameter what is needed. Slots 2 and up are Control; a die of 0 is none.
fn satisfies(die, need, slot) {
  let value = max(die, 1);
  if slot >= 2 && need > 0 && settings.exact_control { value == need } else { value >= need }
}

// The first way to meet every need from `slot` on, giving each the highest die that allows it.
fn arrangement(dice, needs, slot) {
  if slot == needs.len() { return []; }
  for (die, index) in dice {
    if (index == 0 || dice[index - 1] != die) && satisfies(die, needs[slot], slot) {
      let others = dice;
      others.remove(index);
      let rest = arrangement(others, needs, slot + 1);
      if rest != () { return [die] + rest; }
    }
  }
}

// The best dice, placed to meet the needs if any way does, and else from the highest down.
fn suggested_dice(thrown, needs) {
  let best = thrown.highest(needs.len()).faces();
  best.pad(needs.len(), 0);
  let needs_nothing = needs[0] == 1 && needs[1] == 1 && needs.extract(2).sum() == 0;
  if needs_nothing { return best; }
  let any_may_help = settings.exact_control && thrown.len() > needs.len();
  arrangement(if any_may_help { thrown.faces() } else { best }, needs, 0) ?? best
}

// Lets the player put any die on each parameter. Every parameter gets one while dice last.
fn assign_dice(thrown, needs, offer) {
  let chosen = suggested_dice(thrown, needs);
  if !offer || !ask("keep", describe_suggested_dice(chosen), [true, false], true) {
    let left = thrown.faces();
    left.pad(needs.len(), 0);
    for slot in 0..needs.len() {
      let options = left;
      options.dedup();
      let usual = if chosen[slot] in left { chosen[slot] } else { left[0] };
      let parameter = ["Magnitude", "Range", "Control"][min(slot, 2)];
      chosen[slot] = ask("assign", `Which die for ${parameter}?`, options, usual);
      left.remove(left.index_of(chosen[slot]));
    }
  }
  thrown.mark(chosen.filter(|die| die > 0));
  chosen
}

// The question that offers the suggested dice.
fn describe_suggested_dice(dice) {
  `Assign ${join(dice, ", ")} to Magnitude, Range and Control?`
}

// A spell's Potency, from the dice that count towards it. A parameter without a die adds nothing.
fn potency(dice) {
  dice.sum()
}

// The facts of a spell. Of several Control dice, only the highest adds to Potency.
fn spell_from(arcanum, dice, needs, words) {
  let control = dice[2];
  let met = true;
  for (need, slot) in needs {
    if need > 1 || slot >= 2 && need > 0 { met = met && satisfies(dice[slot], need, slot); }
    if slot > 2 { control = max(control, dice[slot]); }
  }
  let counting = [dice[0], dice[1], control].filter(|die| die > 0);
  #{
    arcanum: arcanum,
    words: words,
    magnitude: max(dice[0], 1),
    range: max(dice[1], 1),
    control: max(control, 1),
    potency: if counting.is_empty() { 0 } else { potency(counting) },
    met: met,
  }
}

// What a Magnitude reaches, by size or by area as the spell goes.
fn magnitude_in_words(magnitude, source, args) {
  let row = lookup("magnitude", magnitude);
  let by_size = `up to a ${row.size}`;
  if source.magnitude == "size" || args.size != () { return by_size; }
  let by_area = `${counted(row.lengths, "frog-length")} (${row.centimetres} cm) across`;
  if source.magnitude == "area" || args.area != () { by_area } else { `${by_size}, or ${by_area}` }
}

// Reads a spell's parameters out.
fn describe_spell(spell, source, args) {
  say(`Magnitude ${spell.magnitude}  ${magnitude_in_words(spell.magnitude, source, args)}`);
  say(describe_spell_range(spell));
  say(describe_spell_control(spell));
  say(describe_spell_potency(spell));
  if !spell.met {
    say("Not all that you needed. The spell still takes effect: make do with less, or pick another target.");
  } else if spell.words != "" || args.size != () || args.area != () || args.range != () {
    say(if spell.words == "" { "That is enough." } else { `That is enough for "${spell.words}".` });
  }
}

// The line for a spell's Range.
fn describe_spell_range(spell) {
  let unit = if spell.range == 1 { "hop" } else { "hops" };
  `Range     ${spell.range}  ${unit}`
}

// The line for a spell's Control. A cooperative spell has a number for each wizard.
fn describe_spell_control(spell) {
  if "controls" in spell { return `Control   ${spell.control}  words: ${listed(spell.controls)}`; }
  let unit = if spell.control == 1 { "word" } else { "words" };
  `Control   ${spell.control}  ${unit}`
}

// The line for a spell's Potency, with its last digit under the numbers above.
fn describe_spell_potency(spell) {
  if spell.potency == 0 { return "No Potency: it gives way to any rolled spell"; }
  let padding = if spell.potency < 10 { " " } else { "" };
  `Potency  ${padding}${spell.potency}`
}

// Whether the spell lasts only while its caster concentrates.
fn needs_concentration(source, unnatural) {
  source.concentration == "yes" || source.concentration == "unnatural" && unnatural
}

// Lays a curse on its target, calls the hook, and passes the spotlight on.
fn finish_spell(who, spell, source, args) {
  if args.target != () && source.curse && spell.met {
    curse(args.target, if spell.words == "" { source.name } else { spell.words }, spell.potency);
  }
  after_cast(who, spell);
  if scene.spotlight == who && !args.reaction && spell.potency > 0 {
    give_spotlight(neighbour(who, 1));
  }
}

// A hook: runs after any spell, with its facts, such as `spell.potency` and `spell.arcanum`.
fn after_cast(who, spell) {}

// Refuses a cantrip that the table's rules do not allow.
fn check_cantrip(who, args) {
  if settings.cantrips == "none" { refuse("This table plays without cantrips."); }
  if args.pd > 0 { refuse("A cantrip is not rolled, so it takes no Power Dice."); }
  if settings.cantrips == "words" && !who.stand_in {
    let known = words(join(who.cantrip_words, " "));
    if !words(args.words).some(|word| word in known || known.some(|own| word == own + "s")) {
      if known.is_empty() { refuse(`${who} has no cantrip words yet.`); }
      refuse(`${who}'s cantrips must use one of these words: ${who.cantrip_words.join(", ")}.`);
    }
  }
}

// Counterspells: the best three dice must beat the spell's Potency.
fn counter(who, args) {
  require_mastery(who, args.arcanum);
  let count = dice_to_roll(rituals(args), args.pd, who.holding.len());
  spend_power(who, args.pd);
  let thrown = casting_pool(count).named(`Counter ${args.arcanum}`);
  let total = thrown.mark(thrown.highest(3)).highest(3).sum();
  let countered = counters(total, args.against);
  say(if countered { `${total} beats ${args.against}: thunder, smoke, and a dazed caster.` }
    else { `${total} does not beat ${args.against}: the spell goes ahead.` });
  #{ total: total, countered: countered }
}

// Whether a counterspell's total stops a spell.
fn counters(total, against) {
  total > against
}

// Settles direct opposition: `winner` is "later", "earlier" or "tie".
fn oppose(who, args) {
  let winner = if args.potency > args.against { "later" }
    else if args.potency < args.against { "earlier" }
    else { tie_winner(args.earlier, args.empowered) };
  say(switch winner {
    "later" if args.empowered => "The action can contend with the spell, and goes on as a mundane one.",
    "later" => `The later spell prevails where the two conflict, ${args.potency} to ${args.against}.`,
    "earlier" if args.earlier == "spell" => `The earlier spell holds, ${args.against} to ${args.potency}.`,
    "earlier" => `The ${args.earlier} holds, ${args.against} to ${args.potency}.`,
    _ => "Equal Potency: the GM decides.",
  });
  #{ winner: winner, prevails: winner == "later", tie: winner == "tie" }
}

// Who wins at equal Potency. A ward, an attack and a curse all have to be beaten.
fn tie_winner(earlier, empowered) {
  if empowered { "later" } else if earlier == "spell" { "tie" } else { "earlier" }
}
