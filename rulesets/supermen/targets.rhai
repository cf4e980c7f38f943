// Aims a spell with a Combat Roll. All its Quality is Attack, which has to reach the target's Defense.
fn sight(who, args) {
  let aimed = who.active.index_of(|spell| spell.aimed && !is_casting(spell));
  if aimed < 0 && who.active.some(|spell| spell.aimed) {
    refuse("The spell is still being cast: wait for it.");
  }
  let terms = [
    ["Combat Roll", combat_roll(args.agility ?? who.agility)],
    ["skill", args.combat ?? who.combat],
    ["bonus", args.bonus],
  ];
  let pooled = [["Pool", args.pool], ["Concentration", -pool_penalty(borne(who, args))]];
  let facts = action_roll("Sighting", terms, pooled);
  facts += #{ hit: facts.quality >= args.against, time: settings.sighting_time, ep: sighting_ep() };
  say(if facts.hit { `${verdict(facts)}. It hits Defense ${args.against}.` }
    else { `${verdict(facts)}. It misses Defense ${args.against}.` });
  say(`Sighting takes ${counted(facts.time, "segment")} and ${facts.ep} EP.`);
  pay_ep(who, facts.ep);
  if aimed >= 0 && who.active[aimed].ends != () { end_spell(who, aimed); }
  facts
}

// The Combat Roll for an Agility.
fn combat_roll(agility) {
  result_of("sphere", 2 * agility)
}

// EP to sight a spell, which takes less than a round.
fn sighting_ep() {
  1
}

// Rolls to notice magic. After a miss, the next chance comes by the Magic Time Progression.
fn perceive(who, args) {
  if who.school == "special" && args.spell == () && args.level == () {
    refuse("A Special wizard notices by their level in the spell being used: name it, or give level=.");
  }
  let level = args.level ?? if args.spell == () { who.level } else { skill_with(who, args.spell) };
  let terms = [
    ["Perception", args.perception ?? who.perception], ["level", level],
    ["the magic", args.levels], ["distance", -args.metres],
  ];
  let facts = action_roll("Perception", terms, [["Concentration", -mental_penalty(borne(who, args))]]);
  let gap = progression_gap(args.tries);
  say(if facts.success { `${verdict(facts)}. You notice it.` }
    else { `${verdict(facts)}. Try again in ${gap.wait}, if it stays.` });
  facts + gap
}

// Whether mind control and illusion have anything to work on.
fn is_sentient(learning, newoen) {
  learning > 2 && newoen > 3
}

// Saves with Willpower, and says when the next save comes.
fn resist(who, args) {
  if args.mind && !is_sentient(args.learning ?? who.learning, args.newoen ?? who.newoen) {
    say("The target is not sentient, so the spell has nothing to work on.");
    return #{ success: true, immune: true };
  }
  let pooled = [["Pool", args.pool], ["Concentration", -mental_penalty(borne(who, args))]];
  let facts = action_roll("Willpower", [["Willpower", args.willpower ?? who.willpower]], pooled);
  let gap = save_gap(who, args);
  say(if facts.success { `${verdict(facts)}. The spell is thrown off.` }
    else { `${verdict(facts)}. Next save in ${gap.wait}.` });
  facts + gap + #{ immune: false }
}

// Says how long a target waits for another save.
fn next_save(who, args) {
  let gap = save_gap(who, args);
  say(if "row" in gap { `Row ${gap.row}: the next save comes in ${gap.wait}.` }
    else { `The next save comes in ${gap.wait}.` });
  gap
}

// The wait for another save, by whichever scheme the spell follows.
fn save_gap(who, args) {
  if args.progression { return progression_gap(args.tries); }
  let row = min(save_row(args.saves, args.newoen ?? who.newoen, args.tries), top_row());
  let months = 1.0 * quantity_at("doubles", row);
  #{ row: row, months: months, hours: months * 720, wait: hours_in_words(months * 720) }
}

// The row whose Doubles entry is the months between saves against a woven spell.
fn save_row(points, newoen, tries) {
  points - divide_down(newoen, 2) + tries
}

// The wait after so many earlier waits of the Magic Time Progression.
fn progression_gap(tries) {
  let row = lookup("progression", tries + 1);
  let tens = 10 ** max(tries - 5, 0);
  #{ hours: row.minutes / 60.0 * tens, wait: if tens > 1 { `${tens} years` } else { row.wait } }
}

// Hours in the unit that suits them.
fn hours_in_words(hours) {
  if hours > 1.0e12 { return "more than a hundred million years"; }
  for unit in [["month", 720.0], ["day", 24.0], ["hour", 1.0], ["minute", 1.0 / 60]] {
    let amount = tidy(hours / unit[1]);
    if amount == 1 { return `${amount} ${unit[0]}`; }
    if amount > 1 { return `${amount} ${unit[0]}s`; }
  }
  "under a minute"
}
