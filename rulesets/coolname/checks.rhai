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
  let magic = influence(who, attribute);
  let parts = [args.score ?? attribute_score(who, attribute), args.bonus, magic.help];
  let costs = [base, maintenance(who), magic.hindrance];
  let score = sum(parts);
  let ds = sum(costs);
  if score != parts[0] {
    say(`${attribute} ${working(parts, ["", "bonus", "magic"])}: Action Score ${score}`);
  }
  if ds != base { say(`DS ${working(costs, ["", "maintaining", "obstructed"])}: DS ${ds}`); }
  let is_diceless = "diceless" in args && args.diceless;
  if is_diceless { diceless_check(score, ds) } else { action_check(attribute, score, ds) }
}

// Without dice, the Action Score itself is the total.
fn diceless_check(score, ds) {
  let check = judge(score, ds, score - 1);
  say(verdict(check, true));
  check + #{ score: score }
}

// Rolls an Action Score against a DS, on behalf of a spell or an attribute.
fn action_check(label, score, ds) {
  let row = lookup("action_chart", score);
  if row.ones == 0 { refuse(`An Action Score of ${score} is too low to try.`); }
  let check = judge(roll(row.dice, label.name), ds, row.ones);
  say(verdict(check, true));
  check.score = score;
  check
}

// The facts of a total against a DS: success and its Effect, or the miss.
fn judge(total, ds, ones) {
  if total >= needed(ds, ones) {
    #{ total: total, ds: ds, success: true, critical: false, effect: total - ds, miss: 0 }
  } else {
    #{ total: total, ds: ds, success: false, critical: total == ones, effect: 0, miss: max(ds - total, 0) }
  }
}

// The least total that succeeds. All ones is a Critical Failure, whatever the DS.
fn needed(ds, ones) {
  max(ds, ones + 1)
}

// A forced check gives its miss, up to `worst`, or () for a success or a `harmless` miss. No dice total 0.
fn saving_roll(someone, what, score, ds, harmless, worst) {
  if someone.spells != [] { ds += maintenance(someone); }
  let row = lookup("action_chart", score);
  if row.ones == 0 {
    say(`${someone} ${what} with no dice, and misses DS ${ds}.`);
    return min(ds, worst);
  }
  let goal = needed(ds - harmless, row.ones);
  let dice = pool(row.dice);
  let total = dice.sum_within(ds - worst, goal);
  say(verdict(judge(dice.named(`${someone} ${what}`).sum(), ds, row.ones), false));
  if total < goal { max(ds - total, 0) }
}

// A check's result in words.
fn verdict(check, with_effect) {
  let result = if check.success && with_effect { `success, Effect ${check.effect}` }
    else if check.success { "success" }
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
