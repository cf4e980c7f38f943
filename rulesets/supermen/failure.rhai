// Rows of EP that force a spell through: the miss, and the Q that its effects would have cost.
fn rows_to_force(plan, quality) {
  (if settings.forcing_buys_effects { effects_cost(plan, plan.wanted) } else { plan.basis }) - quality
}

// Rolls for how soon a wizard notices that a casting has gone wrong.
fn realize(who, args) {
  let facts = realizing(caster(who, args, who.level), args.missed, args.time);
  say(facts.remove("words"));
  facts
}

// A roll against the miss itself. Each 3 Q halves the time that it takes to notice.
fn realizing(wizard, missed, segments) {
  let target = missed + pool_bonus(wizard.learning + wizard.level + wizardry_bonus(wizard));
  let quality = target - action_dice("Realizing").sum();
  let time = hurried(segments, quality);
  let told = `Against ${target}: you notice the trouble after ${counted(time, "segment")} of ${segments}`;
  #{ target: target, quality: quality, time: time, words: told }
}

// The parts of the failure save.
fn save_roll(wizard, skill, damage) {
  [["Save: Newoen", wizard.newoen], ["skill", result_of("sphere", skill)], ["damage", -damage]]
}

// The parts of its Bonus Pool.
fn save_pool(who, wizard, spell_level, missed) {
  [
    ["Wizardry", wizardry_bonus(wizard)],
    ["spell level", -spell_level],
    ["the miss", if settings.miss_helps_save { missed } else { -missed }],
    ["Concentration", if settings.distracted_saves { -pool_penalty(total_concentration(who)) } else { 0 }],
  ]
}

// One failure save for all these spells. Gives what it is missed by for each, or 0.
fn failure_save(who, wizard, spells, missed, damage) {
  let targets = [];
  let lowest = 20;
  for spell in spells {
    let skill = if "skill" in spell { spell.skill } else { wizard.level };
    let save = target_from(save_roll(wizard, skill, damage), save_pool(who, wizard, spell.level, missed));
    targets.push(save.target);
    lowest = min(lowest, targets[-1]);
  }
  let total = action_dice("Save").sum_within(lowest, 20);
  let margins = [];
  for (spell, index) in spells {
    let margin = max(total - targets[index], 0);
    if margin == 0 { say(`${spell.called}: saved, so nothing goes awry.`); }
    else { screw_up(who, spell.called, margin); }
    margins.push(margin);
  }
  margins
}

// What a spell does when the failure save is missed by so much.
fn screw_up(who, called, margin) {
  say(`${called}: the save misses by ${margin}. ${lookup("screw-up", margin)}`);
}

// The spell that the line names, for a wizard who has none on the sheet.
fn spell_at_stake(who, args) {
  if !who.stand_in { refuse(`${who} has no such spell going.`); }
  if args.spell == () && args.spell_level == () {
    refuse("With no sheet, name the spell or give spell_level=.");
  }
  #{ called: args.spell?.name ?? "The spell", level: args.spell_level ?? args.spell.level }
}

// Cuts a casting short, which takes the failure save.
fn abort(who, args) {
  let wizard = caster(who, args, who.level);
  let index = find_spell(who, args.spell?.name ?? args.called, true);
  if index < 0 && !who.stand_in { refuse(`${who} is not casting ${args.spell ?? "any such spell"}.`); }
  let spell = if index < 0 { spell_at_stake(who, args) } else { who.active[index] };
  let margin = failure_save(who, wizard, [spell], args.missed, 0)[0];
  if index >= 0 { end_spell(who, index); }
  #{ saved: margin == 0, screw_up: margin }
}

// What damage takes straight off the save.
fn damage_penalty(dp, vp) {
  dp + divide_down(vp, 10)
}

// Saves against a blow. Each spell that the save misses for is lost, and goes awry.
fn hit(who, args) {
  if who.active.is_empty() && !who.stand_in { refuse(`${who} has no spell to lose.`); }
  let spells = if who.active.is_empty() { [spell_at_stake(who, args)] } else { who.active };
  let margins = failure_save(who, caster(who, args, who.level), spells, 0, damage_penalty(args.dp, args.vp));
  let facts = #{ lost: 0, screw_up: 0 };
  for index in range(margins.len() - 1, -1, -1) {
    if margins[index] == 0 { continue; }
    facts.lost += 1;
    facts.screw_up = max(facts.screw_up, margins[index]);
    if index < who.active.len() { end_spell(who, index); }
  }
  facts.saved = facts.lost == 0;
  facts
}
