// Fills a new character's Vitality.
fn create_character(who, args) {
  for group in pools() {
    let full = full_vitality(who, group);
    if !given(group) { who[group] = full; }
    if who[group] > full { refuse(`Those attributes give at most ${full} ${titled(group)} Vitality.`); }
  }
}

// Copies a creature's numbers to a new NPC, except for those given.
fn create_npc(who, args) {
  if args.like != () {
    for field in copied_fields() {
      if !given(field) { who[field] = args.like[field]; }
    }
  }
  who.full_points = max(who.full_points, who.points);
}

// The fields that an NPC takes from a creature.
fn copied_fields() {
  ["points", "body", "mind", "spirit", "dodge", "mind_defense", "spirit_defense", "body_armor", "mind_armor",
    "spirit_armor", "resistant", "immune", "nature", "magic"]
}

// The three types of Vitality.
fn pools() {
  ["body", "mind", "spirit"]
}

// A word with a capital letter.
fn titled(word) {
  word.sub_string(0, 1).to_upper() + word.sub_string(1)
}

// Whether someone has Challenge Points in place of Vitality and Wounds.
fn is_npc(someone) {
  someone in sheets("npc")
}

// Every character and NPC, and the stand-in while it plays.
fn everyone() {
  party + sheets("npc") + if who.stand_in { [who] } else { [] }
}

// Whom a command is about: the one that it names, or else whoever acts.
fn subject(who, args) {
  if args.npc != () && args.character != () { refuse("Name only one of them."); }
  args.npc ?? args.character ?? who
}

// Refuses the dead, and the stand-in, on whom no harm or healing is kept.
fn require_sheet(someone) {
  if someone.stand_in { refuse("Name someone with a sheet; `new` makes one."); }
  if someone.state == "dead" { refuse(`${someone} is dead.`); }
}

// Refuses someone who is in no state to make a check.
fn require_able(someone) {
  if someone.state != "well" { refuse(`${someone} is ${someone.state}, and cannot do that.`); }
}

// Whether someone can neither defend nor resist.
fn is_helpless(someone) {
  someone.state != "well" && someone.state != "fleeing"
}

// Someone's spellcaster MO, or ().
fn mo_of(someone) {
  if !is_npc(someone) { someone.mo }
}

// Someone's score in an attribute. An NPC has one for each group.
fn attribute_score(someone, attribute) {
  someone[if is_npc(someone) { attribute.pool } else { attribute.name }]
}

// A character's Toughness, Willpower or Resilience.
fn sturdiness(character, group) {
  character[lookup("groups", group).sturdiness]
}

// The field that harm of a type comes off.
fn vitality_field(someone, group) {
  if is_npc(someone) { "points" } else { group }
}

// An amount of that field, in words.
fn vitality_in_words(someone, group, amount) {
  if is_npc(someone) { counted(amount, "Challenge Point") } else { `${amount} ${titled(group)} Vitality` }
}

// Maximum Vitality is the group's three attributes added.
fn full_vitality(someone, group) {
  if is_npc(someone) { return max(someone.full_points, someone.points); }
  sum(lookup("groups", group).values().map(|attribute| someone[attribute]))
}

// Wounds of one type.
fn wounds(someone, group) {
  if is_npc(someone) { 0 } else { someone[group + "_wounds"] }
}

// Wounds of every type.
fn all_wounds(someone) {
  wounds(someone, "body") + wounds(someone, "mind") + wounds(someone, "spirit")
}

// Dodge, Mind Defense or Spirit Defense. The helpless have none.
fn defense(someone, group) {
  if is_helpless(someone) { return 0; }
  let field = if group == "body" { "dodge" } else { group + "_defense" };
  someone[field] ?? usual_defense(someone, group)
}

// A character's Defense if the sheet gives none: the group's agility, plus the MO score if the MO favours it.
fn usual_defense(character, group) {
  let is_favoured = character.mo != () && group in character.mo.favours;
  character[lookup("groups", group).agility] + if is_favoured { character.mo_score } else { 0 }
}

// The Block score, before any magic.
fn block_score(someone) {
  (if !is_npc(someone) { someone.block }) ?? defense(someone, "body")
}

// Body Defense against an aimed attack: Dodge, or Block if a shield allows it and it is better.
fn body_defense(someone) {
  if is_helpless(someone) { return 0; }
  let best = defense(someone, "body");
  if !is_npc(someone) && someone.shield { best = max(best, block_score(someone)); }
  for held in spells_on(someone, "Shield") { best = max(best, block_score(someone) + held.magic.effect); }
  best
}

// What is left of each type of Vitality, to read out.
fn describe_vitality(character) {
  join(pools().map(|group| `${titled(group)} ${character[group]}/${full_vitality(character, group)}`), ", ")
}

// Someone's state, unless it is well, and the spells that they have going.
fn describe_troubles(someone) {
  let parts = if someone.state == "well" { [] } else { [someone.state] };
  if !someone.spells.is_empty() { parts.push("casting " + listed(someone.spells.map(describe_magic))); }
  parts
}

// A spell that is still in effect, to read out.
fn describe_magic(magic) {
  magic.spell.name + if magic.affected.is_empty() { "" } else { ` on ${listed(magic.affected)}` }
}
