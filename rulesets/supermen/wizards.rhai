// Checks a new wizard, and starts each of a Special wizard's spells at the level given.
fn create_wizard(who, args) {
  check_level(who, who.level, who.learning);
  if who.school != "weaving" && who.specialty != () {
    refuse("Only a weaver has a specialty: add school=weaving.");
  }
  if who.school == "weaving" && (who.memory == "mnemonic" || !who.spells.is_empty()) {
    refuse("A weaver has no spells to learn or impress.");
  }
  if who.school == "special" {
    for spell in who.spells { set_skill(who, spell, who.level); }
  }
}

// The highest level in magic that so much Learning allows.
fn maximum_level(learning) {
  learning
}

// Refuses a level above the maximum.
fn check_level(who, level, learning) {
  let most = if who.unlimited { 100 } else { min(maximum_level(learning), 100) };
  if level > most { refuse(`With Learning ${learning}, a level in magic is at most ${most}.`); }
}

// Whether a score is a real one, and not just the stand-in's.
fn is_known(who, args, score) {
  !who.stand_in || score in args && args[score] != ()
}

// The scores for a roll: those on the line, and otherwise those on the sheet.
fn caster(who, args, level) {
  let wizard = #{ level: args.level ?? level };
  for score in ["newoen", "learning", "agility", "wizardry", "talent"] {
    wizard[score] = args.get(score) ?? who[score];
  }
  if is_known(who, args, "learning") { check_level(who, wizard.level, wizard.learning); }
  wizard
}

// A General wizard's level serves for every spell; a Special wizard has one for each.
fn skill_with(who, spell) {
  if who.school != "special" { return who.level; }
  for skill in who.skills {
    if skill.spell == spell { return skill.level; }
  }
  if who.stand_in || spell in who.spells { who.level } else { 0 }
}

// Gives a Special wizard a level with a spell.
fn set_skill(who, spell, level) {
  let index = who.skills.index_of(|skill| skill.spell == spell);
  if index < 0 { who.skills.push(#{ spell: spell, level: level }); }
  else { who.skills[index].level = level; }
}

// Checks that the wizard has the spell, using up an impression if need be. Gives that impression's bonus.
fn call_to_mind(who, spell) {
  if who.stand_in { return 0; }
  if who.memory == "classical" {
    if spell !in who.spells { refuse(`${who} has not learned ${spell}.`); }
    return 0;
  }
  let index = who.impressed.index_of(|impression| impression.spell == spell);
  if index < 0 { refuse(`${who} has to impress ${spell} first.`); }
  who.impressed.remove(index).bonus
}

// The spell levels that a Mnemonic wizard can have impressed at once.
fn impression_limit(learning, impressing, newoen) {
  result_of("sphere", learning + impressing) * newoen
}

// Segments to impress so many spell levels: a minute each, before any doubling.
fn impressing_time(levels, doublings) {
  (levels * segments_in("minute")) << doublings
}

// Impresses spells, at leisure or in a hurry.
fn impress(who, args) {
  if who.memory != "mnemonic" && !who.stand_in { refuse(`${who} is not a Mnemonic wizard.`); }
  if !who.focus { refuse(`${who} needs a focus, such as a book, to impress spells.`); }
  if args.spells.is_empty() { refuse("Name the spells to impress."); }
  if args.afresh { who.impressed = []; }
  let skill = args.impressing ?? who.impressing;
  let limit = impression_limit(args.learning ?? who.learning, skill, args.newoen ?? who.newoen);
  let held = sum(who.impressed.map(|impression| impression.spell.level));
  let levels = sum(args.spells.map(|spell| spell.level)) * args.copies;
  if held + levels > limit {
    refuse(`That makes ${held + levels} spell levels, and ${who} can hold ${limit}.`);
  }
  let facts = #{ success: true, time: impressing_time(levels, args.longer), limit: limit, levels: held };
  if args.hurry { facts += hurry_impressing(skill, facts.time, borne(who, args)); }
  if !facts.success {
    say(`Nothing is impressed, as you realize after ${time_in_words(facts.time)}.`);
    return facts;
  }
  facts.levels += levels;
  say(`Impressed in ${time_in_words(facts.time)}: ${facts.levels} of ${limit} spell levels`);
  if args.longer > 0 { say(`Each is cast at ${signed(args.longer)}.`); }
  if !who.stand_in {
    for spell in args.spells {
      for copy in 0..args.copies { who.impressed.push(#{ spell: spell, bonus: args.longer }); }
    }
  }
  facts
}

// The Impressing roll. Each 3 Q halves the time; a miss divides the time wasted by its margin.
fn hurry_impressing(skill, segments, total) {
  let facts = action_roll("Impressing", [["Impressing", skill]], [["Concentration", -pool_penalty(total)]]);
  say(verdict(facts));
  facts.time = if facts.success { hurried(segments, facts.quality) }
    else { divide_up(segments, facts.missed) };
  facts
}

// Learns a spell, and says how long the study takes.
fn learn(who, args) {
  let spell = args.spell;
  if who.school == "weaving" { refuse(`${who} is a weaver, and learns no spells.`); }
  if spell in who.spells { refuse(`${who} knows ${spell} already.`); }
  if who.school == "special" {
    check_level(who, args.level, who.learning);
    set_skill(who, spell, args.level);
  } else if given("level") {
    refuse("Only a Special wizard has a level for each spell.");
  }
  if !who.stand_in { who.spells.push(spell); }
  let listed_hours = args.study ?? spell.study;
  let hours = if listed_hours != () { study_time(listed_hours, args.invented) };
  let taking = if hours == () { "" } else { ` in ${counted(hours, "hour")}` };
  say(`${who} learns ${spell}${taking}.`);
  if args.invented { say(`As an invention, its type number is ${spell.level}.`); }
  #{ hours: hours }
}

// Hours to study a spell: half as many for its inventor.
fn study_time(hours, invented) {
  halved(hours, if invented { 1 } else { 0 })
}

// Gains a level: with one spell for a Special wizard, and with all magic for the others.
fn advance(who, args) {
  let special = who.school == "special";
  if special && (args.spell == () || args.spell !in who.spells) {
    refuse(`Name a spell that ${who} has learned.`);
  }
  if !special && args.spell != () { refuse("Only a Special wizard advances one spell at a time."); }
  let level = skill_with(who, args.spell) + 1;
  check_level(who, level, who.learning);
  if special { set_skill(who, args.spell, level); } else { who.level = level; }
  let subject = if special { ` with ${args.spell}` } else { "" };
  say(`${who} reaches level ${level}${subject}.`);
  #{ level: level }
}
