// Prices a spell without casting it.
fn build(who, args) {
  let spell = design(who, args);
  let ds = hindered(who, price(spell, args), args, influence(who, ()).hindrance);
  if spell.area == "cone" { say(`At its end the cone is ${args.width ?? widest_cone(spell.size)} wide.`); }
  #{ ds: ds }
}

// A spell's parts: those on the line, over those of its entry.
fn design(who, args) {
  let source = args.spell;
  let spell = #{
    source: source,
    does: args.does ?? source.does,
    distance: args.distance ?? source.distance,
    area: args.area ?? source.area,
    size: args.size ?? source.size,
    duration: args.duration ?? args.does?.duration ?? source.duration,
    targets: args.at + args.on,
  };
  if spell.area == "line" || spell.area == "cone" { spell.distance = line_origin(args.distance); }
  if (args.targets ?? args.width ?? args.size) != () || spell.size == () { check_shape(spell, args); }
  if spell.distance == "Self" || spell.targets != [] { spell.targets = chosen_targets(who, spell); }
  spell
}

// Refuses parts that do not go with the spell's shape, or with its having none.
fn check_shape(spell, args) {
  if spell.area == () {
    if spell.size != () { refuse("Only an area has a size: add area=sphere, for one."); }
  } else {
    if (spell.size?.cost ?? 0) == 0 {
      refuse("An area needs a size of Reach or more, as in size=across-the-room.");
    }
    if args.targets != () { refuse("An area takes in everything there, so it has no number of targets."); }
  }
  if args.width != () { check_width(spell, args.width); }
}

// A line or a cone always starts within Reach.
fn line_origin(distance) {
  if distance != () && distance != "Reach" {
    refuse("A line or a cone starts within Reach. Its length is size=.");
  }
  entry("distance", "Reach")
}

// Refuses a width for anything but a cone, or one that is too great for its length.
fn check_width(spell, width) {
  if spell.area != "cone" { refuse("Only a cone has a width."); }
  let widest = widest_cone(spell.size);
  if width.cost > widest.cost { refuse(`A cone of length ${spell.size} is at most ${widest} wide.`); }
}

// The increment below a cone's length.
fn widest_cone(length) {
  let widest = entry("distance", "Self");
  for distance in entries("distance") {
    if distance.cost < length.cost && distance.cost > widest.cost { widest = distance; }
  }
  widest
}

// Those named, each once. At a distance of Self the caster is the target, or is in the area.
fn chosen_targets(who, spell) {
  let targets = if spell.distance == "Self" && !who.stand_in { [who] } else { [] };
  for target in spell.targets {
    if target !in targets { targets.push(target); }
  }
  if spell.distance == "Self" && spell.area == () && targets != [] && targets != [who] {
    refuse("Self is only you and what you carry. Say how far, as in distance=reach.");
  }
  targets
}

// The DS of a spell under normal conditions.
fn price(spell, args) {
  let base = if args.skill == () { args.base ?? spell.source.base } else { lookup("difficulty", args.skill) };
  let costs = if spell.area == () {
    let count = max(args.targets ?? spell.source.targets, spell.targets.len());
    [base, opposition(spell, args), spell.distance.cost, extra_targets(count)]
  } else {
    [base, spell.distance.cost, spell.size.cost,
      if spell.duration == "round" { lasting_area(spell.source) } else { 0 }]
  };
  say(`${working(costs, price_labels(spell, args))}: DS ${sum(costs)}`);
  sum(costs)
}

// What to call each part of a price.
fn price_labels(spell, args) {
  let base = args.skill ?? "base";
  if spell.area != () { return [base, `${spell.distance}`, `${spell.area} ${spell.size}`, "One Round"]; }
  let versus = switch spell.does.versus {
    "defense" => `${titled(pool_of(spell, args))} Defense`,
    "block" => "Block",
    "attribute" => `${assisted(spell, args)}`,
    "wounds" => "Wounds",
    "treatment" => "healing and Wounds",
    _ => "against",
  };
  let is_guess = args.against == () && spell.targets.is_empty() && spell.does.versus != ();
  [base, if is_guess { `${versus} (assumed)` } else { versus }, `${spell.distance}`, "more targets"]
}

// Each target after the first adds 1.
fn extra_targets(count) {
  count - 1
}

// A One Round area adds 1, which the book's own leave out.
fn lasting_area(source) {
  let is_listed = source.printed && source.area != () && source.duration == "round";
  if is_listed && !settings.listed_surcharge { 0 } else { 1 }
}

// What the targets add to the DS: the highest score among them.
fn opposition(spell, args) {
  let versus = spell.does.versus;
  if versus == () { return args.against ?? 0; }
  let highest = if spell.targets.is_empty() { usual_opposition(versus) } else { 0 };
  for target in spell.targets {
    highest = max(highest, opposing_score(target, versus, pool_of(spell, args), assisted(spell, args)));
  }
  (args.against ?? highest) + if versus == "treatment" { treatment_ds() } else { 0 }
}

// The score of a target with no sheet.
fn usual_opposition(versus) {
  switch versus {
    "defense" | "block" => settings.usual_defense,
    "attribute" => settings.usual_attribute,
    _ => 0,
  }
}

// The score of one target that a DS starts from.
fn opposing_score(target, versus, group, attribute) {
  switch versus {
    "defense" => if group == "body" { body_defense(target) } else { defense(target, group) },
    "block" => block_score(target),
    "attribute" => attribute_score(target, attribute),
    "wounds" => all_wounds(target),
    "treatment" => wounds(target, group),
  }
}

// Whether a spell deals with Body, Mind or Spirit.
fn pool_of(spell, args) {
  args.pool ?? spell.source.pool
}

// The attribute that an Assist improves.
fn assisted(spell, args) {
  args.attribute ?? spell.source.attribute ?? entry("attribute", "Strength")
}

// The DS after missing tools, poor conditions and the spells that weigh on the caster.
fn hindered(who, normal, args, obstruction) {
  let costs = [
    normal,
    if args.no_talisman { 1 } else { 0 },
    if args.silent { 1 } else { 0 },
    if args.still { 1 } else { 0 },
    switch args.components {
      "poor" => settings.poor_components,
      "missing" => settings.missing_components,
      _ => 0,
    },
    args.distraction,
    args.harder,
    args.maintaining ?? maintenance(who),
    obstruction,
  ];
  let ds = max(sum(costs), 0);
  if ds != normal { say(`DS ${working(costs, hindrance_labels(who, args))}: DS ${ds}`); }
  ds
}

// What to call each hindrance.
fn hindrance_labels(who, args) {
  let talisman = mo_of(who)?.talisman ?? "talisman";
  ["", `no ${talisman}`, "silent", "no gestures", `${args.components} components`, "distraction", "other",
    "maintaining", "obstructed"]
}
