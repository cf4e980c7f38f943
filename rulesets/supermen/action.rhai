// Makes any Action Roll.
fn act(who, args) {
  let total = borne(who, args);
  let burden = if args.mental { mental_penalty(total) } else { pool_penalty(total) };
  let pooled = [["Pool", args.pool], ["Concentration", -burden]];
  let facts = action_roll("Action", [["Score", args.score], ["bonus", args.bonus]], pooled);
  say(verdict(facts));
  facts
}

// The 2d10. For each 1, another die counts against the total.
fn action_dice(label) {
  let dice = pool(2, 10).named(label);
  let ones = if settings.ones == "never" { 0 } else { dice.count(1) };
  if ones == 0 { return dice; }
  let extra = if settings.ones == "chain" { pool(`${ones}d10!1`) } else { pool(ones, 10) };
  dice - extra.named("Taken off")
}

// What a Bonus Pool adds to a roll.
fn pool_bonus(size) {
  result_of("sphere", size)
}

// The number to roll at or under, from lists of [label, amount] for the roll and for its pool.
fn target_from(terms, pooled) {
  let base = added_up(terms);
  let size = added_up(pooled);
  let bonus = pool_bonus(size);
  let pool_used = pooled.some(|term| term[1] != 0);
  if pool_used {
    say(`${working(terms)}: ${base}`);
    say(`${working(pooled)}: pool ${size} gives ${signed(bonus)}, so roll ${base + bonus} or less`);
  } else {
    say(`${working(terms)}: roll ${base} or less`);
  }
  #{ base: base, pool: size, bonus: bonus, target: base + bonus }
}

// Rolls against a target. Quality is what the roll is made by, and is below 0 on a miss.
fn action_roll(label, terms, pooled) {
  let facts = target_from(terms, pooled);
  facts.total = action_dice(label).sum();
  facts.quality = facts.target - facts.total;
  facts.success = facts.quality >= 0;
  facts.missed = max(-facts.quality, 0);
  facts
}

// A roll's outcome in words.
fn verdict(facts) {
  let outcome = if facts.success { `Quality ${facts.quality}` } else { `missed by ${facts.missed}` };
  `Rolled ${facts.total}: ${outcome}`
}

// The total of a list of [label, amount].
fn added_up(terms) {
  let total = 0;
  for term in terms { total += term[1]; }
  total
}

// A list of [label, amount] in words, without the amounts of 0.
fn working(terms) {
  let parts = [];
  for term in terms {
    if term[1] == 0 { continue; }
    let amount = if parts.is_empty() { term[1] } else { signed(term[1]) };
    parts.push(`${term[0]} ${amount}`);
  }
  if parts.is_empty() { `${terms[0][0]} 0` } else { join(parts, ", ") }
}

// A time or a Concentration, halved so many times.
fn halved(amount, halvings) {
  let parts = 1 << min(halvings, 60);
  switch settings.halves {
    "up" => divide_up(amount, parts),
    "nearest" => divide_nearest(amount, parts),
    _ => divide_down(amount, parts),
  }
}

// The Q that halves a time or a Concentration.
fn halving_cost() {
  3
}

// What is left of a time once all of a roll's Quality has gone on shortening it.
fn hurried(segments, quality) {
  max(halved(segments, max(quality, 0) / halving_cost()), 1)
}

// The segments in a round, a minute or an hour.
fn segments_in(unit) {
  switch unit { "round" => 50, "minute" => 250, "hour" => 15000, _ => 1 }
}

// A decimal to two places, without needless zeros.
fn tidy(amount) {
  let near = (amount * 100.0).round() / 100.0;
  if near == near.floor() { near.to_int() } else { near }
}

// Segments in words, with the minutes once there are many.
fn time_in_words(segments) {
  let minutes = tidy(segments.to_float() / segments_in("minute"));
  counted(segments, "segment") + if minutes < 1 { "" } else { ` (${minutes} min)` }
}

// Reads the Action Chart from a column to Result, or back.
fn look_up(who, args) {
  if (args.value == ()) == (args.result == ()) {
    refuse("Give a number to find in the column, or else result=.");
  }
  if args.result != () {
    let value = quantity_at(args.column, args.result);
    let modifier = if args.result == 0 { 0 }
      else { args.result.sign() * entry_at(args.column, args.result.abs()) };
    let aside = if args.result < 1 { `, or ${modifier} as a modifier` } else { "" };
    say(`Result ${args.result} is ${args.column} ${value}${aside}`);
    return #{ result: args.result, value: value, modifier: modifier };
  }
  if args.value.abs() > entry_at(args.column, top_row()) { refuse(`The chart ends at row ${top_row()}.`); }
  let result = if args.value > 0 { result_of_quantity(args.column, args.value) }
    else { result_of(args.column, args.value.floor().to_int()) };
  say(`Result ${result}`);
  #{ result: result }
}

// How far the Action Chart is carried on past its 36 printed rows.
fn top_row() {
  60
}

// A column's entry for a Result of 1 or more. Past row 36 each column goes on as it was growing.
fn entry_at(column, result) {
  let value = lookup("action", min(result, 36))[column];
  if result <= 36 { return value; }
  for row in 37..=min(result, top_row()) {
    value = switch column {
      "square" => row * row,
      "sphere" => divide_nearest(value * 4, 3),
      _ => value * 2,
    };
  }
  value
}

// A column's entry for any Result, as a quantity: from row 0 down it is a fraction.
fn quantity_at(column, result) {
  if result > 0 { return entry_at(column, result); }
  let printed = parse_float(`${lookup("fractions", result)[column]}`);
  if result >= -13 { return printed; }
  switch column {
    "square" => 1.0 / (result * result),
    "sphere" => printed * 0.75 ** (-13 - result),
    _ => printed * 0.5 ** (-13 - result),
  }
}

// The Result of the greatest entry that does not exceed a whole number. Negative rows mirror the others.
fn result_of(column, value) {
  if value == 0 { return 0; }
  if value < 0 {
    if settings.mirror_negatives { return -result_of(column, -value); }
    return -result_of(column, -value - 1) - 1;
  }
  let low = 1;
  let high = min(value, top_row());
  while low < high {
    let middle = (low + high + 1) / 2;
    if entry_at(column, middle) <= value { low = middle; } else { high = middle - 1; }
  }
  low
}

// The Result for a quantity above 0, which may be a fraction.
fn result_of_quantity(column, amount) {
  if amount >= 1 { return result_of(column, amount.to_int()); }
  let result = 0;
  while result > 1 - top_row() && quantity_at(column, result) > amount { result -= 1; }
  result
}
