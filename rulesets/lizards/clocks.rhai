// Draws a clock, erases one, or reads them all out.
fn clock(who, args) {
  if args.erase {
    let erased = clock_named(args.what);
    scene.clocks.remove(clock_index(args.what));
    say(`Erased: ${erased.what}.`);
  } else if args.what != "" || given("pace") || args.segments != () {
    draw_clock(args.what, args.pace, args.segments ?? clock_size(args.pace));
  } else {
    if scene.clocks.is_empty() { say("No clock is running."); }
    for running in scene.clocks { say(clock_face(running)); }
  }
  conceal(scene, "clocks");
  #{ clocks: scene.clocks.len() }
}

// Adds an empty clock.
fn draw_clock(what, pace, segments) {
  if words(what).is_empty() { refuse(`Name the clock in quotes, as in: clock "the flood" ${pace}`); }
  if clock_index(what) >= 0 { refuse(`There is a clock for ${what} already.`); }
  if pace == "doom" && !clocks_at("doom").is_empty() { refuse("A campaign has only one Doom."); }
  scene.clocks.push(#{ what: what, pace: pace, segments: segments });
  say(clock_face(scene.clocks[-1]));
}

// The segments in a clock of this pace.
fn clock_size(pace) {
  switch pace {
    "imminent" => 4,
    "looming" => 6,
    "distant" => 8,
    "progress" => settings.progress_clock,
    _ => settings.doom_clock,
  }
}

// The paces of the threat clocks, the most pressing first.
fn threat_paces() {
  ["imminent", "looming", "distant"]
}

// The segments that a result adds to a progress clock.
fn progress_for(result) {
  switch result { "success" => 2, "partial" => 1, _ => 0 }
}

// A clock, to read out.
fn clock_face(clock) {
  `${titled(clock.pace)}: ${clock.what}, ${clock.filled} of ${clock.segments}`
}

// Where a clock is among the scene's, or -1.
fn clock_index(what) {
  scene.clocks.index_of(|running| words(running.what) == words(what))
}

// The clock of this name. Refuses if there is none.
fn clock_named(what) {
  let index = clock_index(what);
  if index < 0 { refuse(`No clock is called "${what}". See them all with: clock`); }
  scene.clocks[index]
}

// The clocks of one pace, oldest first.
fn clocks_at(pace) {
  scene.clocks.filter(|running| running.pace == pace)
}

// Fills segments of a clock, and gives whether it ran out. A threat that does so advances the Doom.
fn fill_clock(what, segments) {
  let index = clock_index(what);
  if index < 0 { return false; }
  let running = scene.clocks[index];
  running.filled = min(running.filled + segments, running.segments);
  conceal(scene, "clocks");
  if running.filled < running.segments {
    scene.clocks[index] = running;
    say(clock_face(running));
    return false;
  }
  scene.clocks.remove(index);
  let ending = if running.pace == "progress" { "It is done." } else { "It happens." };
  say(`${clock_face(running)}. ${ending}`);
  after_clock(running);
  if running.pace in threat_paces() { tick_all("doom"); }
  true
}

// A hook: runs when a clock has filled, with its `what` and `pace`.
fn after_clock(clock) {}

// Fills one segment of every clock of a pace, and gives how many ran out.
fn tick_all(pace) {
  let filled = 0;
  for running in clocks_at(pace) {
    if fill_clock(running.what, 1) { filled += 1; }
  }
  filled
}

// The oldest threat clock of the most pressing pace, or ().
fn nearest_threat() {
  for pace in threat_paces() {
    for running in clocks_at(pace) { return running; }
  }
}

// Fills segments of the most pressing threat clock, if there is one.
fn tick_nearest(segments) {
  let nearest = nearest_threat();
  if nearest != () { fill_clock(nearest.what, segments); }
}

// Fills a clock by hand.
fn tick(who, args) {
  let running = if args.what == "" { nearest_threat() } else { clock_named(args.what) };
  if running == () { refuse("No threat clock is running."); }
  if running.pace == "doom" { refuse("The Doom moves only when a threat clock runs out."); }
  #{ filled: fill_clock(running.what, args.segments) }
}

// Ends the scene.
fn next_scene(who, args) {
  end_scene(who);
  say("A new scene.");
  #{ filled: tick_all("looming") > 0 }
}

// Clears what lasts for one scene: used armor, pins, a foe with no sheet, and Imminent clocks.
fn end_scene(who) {
  require_none_dying(living(who));
  for someone in living(who) { someone.armor_used = 0; }
  for foe in sheets("foe") { foe.pinned = false; }
  face(());
  for running in clocks_at("imminent") { say(`Left behind: ${running.what}.`); }
  scene.clocks = scene.clocks.filter(|running| running.pace != "imminent");
  conceal(scene, "clocks");
}

// Ends a delve, a journey or a week.
fn next_week(who, args) {
  require_none_dying(living(who));
  say("The days go by.");
  #{ filled: tick_all("distant") > 0 }
}
