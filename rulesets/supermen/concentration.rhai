// The Concentration of every spell that the wizard has going.
fn total_concentration(who) {
  sum(who.active.map(|spell| spell.concentration))
}

// The Concentration that the line gives, or else the sheet's.
fn borne(who, args) {
  args.concentrating ?? total_concentration(who)
}

// The row of the EP chart for so much Concentration.
fn concentration_row(total) {
  divide_down(total, 10)
}

// What Concentration takes off the pool of an Action Roll.
fn pool_penalty(total) {
  concentration_row(total)
}

// What it takes off the pool of a Willpower or Perception Roll instead.
fn mental_penalty(total) {
  3 * concentration_row(total)
}

// The EP for a row, and how often it falls due.
fn ep_use(row) {
  let cost = lookup("ep-use", row);
  cost.ep += max(row - settings.last_ep_row, 0) * settings.ep_past_chart;
  cost
}

// The penalties and the EP for so much Concentration, with any rows that forcing adds to the EP.
fn burden_of(total, forced) {
  let row = concentration_row(total);
  let burden = #{
    total_concentration: total,
    row: row,
    penalty: pool_penalty(total),
    mental_penalty: mental_penalty(total),
  };
  burden + ep_use(row + forced)
}

// A cost in EP, in words.
fn ep_in_words(cost) {
  if cost.ep == 0 { "no EP" } else { `${cost.ep} EP per ${cost.per}` }
}

// A burden in words.
fn burden_in_words(burden) {
  let total = `Concentration ${burden.total_concentration} in all`;
  let pools = `pools ${signed(-burden.penalty)}`;
  let mental = `Willpower and Perception ${signed(-burden.mental_penalty)}`;
  if burden.row > 0 { `${total}: ${pools}, ${mental}, ${ep_in_words(burden)}` }
  else { `${total}: ${ep_in_words(burden)}` }
}

// Shows the wizard's spells and what they cost.
fn concentration(who, args) {
  for spell in who.active {
    let state = if is_casting(spell) { `ready in ${counted(spell.ready - scene.segment, "segment")}` }
      else if spell.ends == () { "kept up" } else { "ready to loose" };
    say(`${spell.called}: ${state}, Concentration ${spell.concentration}, ${spell.dispel} levels to dispel`);
  }
  let burden = burden_of(borne(who, args), forced_rows(who, scene.segment));
  say(burden_in_words(burden));
  burden
}

// Recovers EP. This rule is invented.
fn rest(who, args) {
  let regained = args.ep ?? max(settings.starting_ep - who.ep, 0);
  who.ep += regained;
  say(`${who.name} rests, and regains ${regained} EP.`);
  #{ regained: regained }
}

// Takes EP from a wizard with a sheet, down to 0.
fn pay_ep(who, ep) {
  if who.stand_in || ep <= 0 { return; }
  let short = ep - who.ep;
  who.ep = max(-short, 0);
  if short > 0 { out_of_ep(who, short); }
}

// What happens to a wizard who cannot pay. The book does not say.
fn out_of_ep(who, short) {
  say(`${who} is ${short} EP short. What that does is up to the Editor.`);
}

// Whether a spell is still being cast.
fn is_casting(spell) {
  spell.ready > scene.segment
}

// The index of the latest spell of that name, or of any for "", that is or is not being cast; else -1.
fn find_spell(who, called, casting) {
  let found = -1;
  for (spell, index) in who.active {
    if is_casting(spell) == casting && (called == "" || same_name(spell.called, called)) { found = index; }
  }
  found
}

// Pays to start a casting and, if it works, puts it on the sheet. The stand-in keeps nothing.
fn begin_spell(who, wizard, plan, facts, before) {
  let total = before + facts.concentration;
  let forced = forced_rows(who, scene.segment);
  let burden = burden_of(total, forced);
  let after = if facts.forced > 0 { ep_use(burden.row + forced + facts.forced) } else { burden };
  burden.final_ep = after.ep;
  if facts.works { say(burden_in_words(burden)); }
  else if burden.ep > 0 { say(`Starting it still costs ${burden.ep} EP.`); }
  if facts.forced > 0 {
    say(`Forcing adds ${counted(facts.forced, "row")} once it is cast: ${ep_in_words(after)}`);
  }
  if who.stand_in { return burden; }
  pay_ep(who, burden.ep);
  delay_castings(who);
  if facts.works { who.active.push(running_spell(plan, facts, wizard.level)); }
  conceal(who, "active");
  burden
}

// Starting a spell holds up those still being cast.
fn delay_castings(who) {
  for (spell, index) in who.active {
    if !is_casting(spell) { continue; }
    who.active[index].ready += settings.second_spell_delay;
    if spell.ends != () { who.active[index].ends += settings.second_spell_delay; }
  }
}

// What the sheet keeps of a spell. An instant one lasts through its holding and its sighting.
fn running_spell(plan, facts, skill) {
  let ready = scene.segment + max(facts.time, 1);
  let lingers = facts.hold_time + if plan.aimed { max(settings.sighting_time, 1) } else { 0 };
  #{
    called: plan.called, level: plan.level, skill: skill, concentration: facts.concentration,
    ready: ready, ends: if plan.instant { ready + lingers }, voice: plan.voice, movement: plan.movement,
    aimed: plan.aimed, forced: facts.forced, dispel: facts.dispel,
  }
}

// Takes a spell off the sheet. Defense bought for casting goes with the last casting.
fn end_spell(who, index) {
  let spell = who.active.remove(index);
  conceal(who, "active");
  if is_casting(spell) && find_spell(who, "", true) < 0 { who.defense = 0; }
  spell
}

// Takes away the old form of a reworked spell, and gives the Concentration that this frees.
fn take_for_rework(who, plan, before) {
  if who.stand_in { before } else { end_spell(who, find_spell(who, plan.called, false)).concentration }
}

// Ends a spell that is kept up, or looses one that is held.
fn drop(who, args) {
  let called = args.spell?.name ?? args.called;
  let index = find_spell(who, called, false);
  if index < 0 && find_spell(who, called, true) >= 0 {
    refuse("That is still being cast: wait for it, or abort it.");
  }
  if index < 0 {
    let wanted = if called == "" { "any spell" } else { called };
    refuse(`${who} is not keeping up ${wanted}.`);
  }
  let spell = end_spell(who, index);
  say(if spell.ends == () { `${spell.called} ends.` } else { `${spell.called} is loosed.` });
  burden_of(total_concentration(who), forced_rows(who, scene.segment))
}

// Rows added to the EP cost by forced spells that are ready at that segment.
fn forced_rows(who, segment) {
  let rows = 0;
  for spell in who.active {
    if spell.ready <= segment { rows += spell.forced; }
  }
  rows
}

// What the wizard's spells cost at that segment.
fn upkeep(who, segment) {
  ep_use(concentration_row(total_concentration(who)) + forced_rows(who, segment))
}

// Lets time pass for everyone: castings finish, instant spells end, and EP falls due.
fn wait(who, args) {
  let segments = args.segments;
  for unit in ["round", "minute", "hour"] { segments += args[unit + "s"] * segments_in(unit); }
  if segments == 0 { segments = until_next_casting(); }
  let spent = 0;
  for wizard in party { spent += pass_time(wizard, scene.segment, scene.segment + segments); }
  scene.segment += segments;
  say(`Time passes: ${time_in_words(segments)}`);
  #{ segments: segments, ep: spent }
}

// Segments until anyone's casting is done.
fn until_next_casting() {
  let waits = [];
  for wizard in party {
    for spell in wizard.active {
      if is_casting(spell) { waits.push(spell.ready - scene.segment); }
    }
  }
  if waits.is_empty() { refuse("Nobody is casting. Say how long to wait, as in rounds=1."); }
  waits.sort();
  waits[0]
}

// Takes one wizard from one segment to a later one, and gives the EP due. It falls on the turn of the clock.
fn pass_time(who, now, last) {
  let due = 0;
  while now < last && !who.active.is_empty() {
    let next = last;
    for spell in who.active {
      for moment in [spell.ready, spell.ends ?? last] {
        if moment > now { next = min(next, moment); }
      }
    }
    let cost = upkeep(who, now);
    let period = segments_in(cost.per);
    let payments = min(next / period - now / period, 1000000);
    due = min(due + cost.ep * payments, 1000000000);
    now = next;
    due += reach_segment(who, now);
  }
  pay_ep(who, due);
  due
}

// Finishes the castings and ends the spells whose time has come. Gives the EP that a forced one then costs.
fn reach_segment(who, now) {
  let due = 0;
  let going = [];
  for spell in who.active {
    let over = spell.ends != () && spell.ends <= now;
    if spell.ready == now {
      let reminder = if spell.aimed { ": sight it" } else { "" };
      say(`${who}'s ${spell.called} is cast${reminder}.`);
      if spell.forced > 0 { due = upkeep(who, now).ep; }
    } else if over {
      say(`${who}'s ${spell.called} can be held no longer.`);
    }
    if !over { going.push(spell); }
  }
  who.active = going;
  conceal(who, "active");
  if going.all(|spell| spell.ready <= now) { who.defense = 0; }
  due
}
