// Makes an Action Check without magic.
fn act(who, args) {
  require_able(who);
  let check = mundane_check(who, args.attribute, args.ds, args);
  check.loss = if args.stunt { check.miss } else { 0 };
  if check.loss > 0 { backlash(who, args.attribute.pool, check.loss); }
  check
}

// A check with an attribute, and with whatever spells help or hinder the one who makes it.
fn mundane_check(who, attribute, base, args) {
  let parts = [args.score ?? attribute_score(who, attribute), args.bonus ?? 0, magical_help(who, attribute)];
  let costs = [base, maintenance(who), obstruction(who)];
  let score = sum(parts);
  let ds = sum(costs);
  if score != parts[0] { say(`${working(parts, [`${attribute}`, "bonus", "magic"])}: Action Score ${score}`); }
  if ds != base { say(`${working(costs, ["base", "maintaining", "obstructed"])}: DS ${ds}`); }
  if args.diceless ?? false { judge(score, ds, -1) + #{ score: score } } else { action_check(attribute, score, ds) }
}

// The Action Chart's row for a score: its `dice`, and what they total as all `ones`, which is 0 with no dice.
fn action_dice(score) {
  lookup("action_chart", score)
}

// Rolls an Action Score against a DS.
fn action_check(label, score, ds) {
  let row = action_dice(score);
  if row.ones == 0 { refuse(`An Action Score of ${score} is too low to try.`); }
  let check = judge(roll(row.dice, `${label}`), ds, row.ones);
  check.score = score;
  check
}

// The facts of a total against a DS: success and its Effect, or the miss.
fn judge(total, ds, ones) {
  let check = if total >= needed(ds, ones) {
    #{ total: total, ds: ds, success: true, critical: false, effect: total - ds, miss: 0 }
  } else {
    #{ total: total, ds: ds, success: false, critical: total == ones, effect: 0, miss: max(ds - total, 0) }
  };
  say(verdict(check));
  check
}

// The least total that succeeds. All ones is a Critical Failure, whatever the DS.
fn needed(ds, ones) {
  if ds > ones { ds } else { ones + 1 }
}

// A forced check: () if it succeeds, or else the miss, counted no further than `worst`. No dice is a total of 0.
fn saving_roll(someone, what, score, base, worst) {
  let ds = base + maintenance(someone);
  let row = action_dice(score);
  if row.ones == 0 {
    say(`${someone} has no dice for ${what}, and misses DS ${ds}.`);
    return min(ds, worst);
  }
  let goal = needed(ds, row.ones);
  let dice = pool(row.dice);
  let total = dice.sum_within(min(ds - worst, goal - 1), goal);
  say(`${someone}, ${what}: ${dice.named(someone).sum()} against DS ${ds}, ${passed(total == goal)}.`);
  if total < goal { clamp(ds - total, 0, worst) }
}

// A forced check's result in words.
fn passed(success) {
  if success { "passed" } else { "failed" }
}

// A check's result in words.
fn verdict(check) {
  let result = if check.success { `success, Effect ${check.effect}` }
    else if check.critical { "Critical Failure" }
    else { `missed by ${check.miss}` };
  `${check.total} against DS ${check.ds}: ${result}.`
}

// A sum in words, leaving out the amounts that are 0. One with no label is the figure that it starts from.
fn working(amounts, labels) {
  let parts = [];
  for (amount, index) in amounts {
    let label = labels[index];
    if label == "" { parts.push(`${amount}`); }
    else if amount != 0 { parts.push(`${label} ${signed(amount)}`); }
  }
  if parts.is_empty() { "Nothing to add" } else { join(parts, ", ") }
}
