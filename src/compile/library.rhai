// The functions of Rhai's library that call back into a script. They are compiled like any other,
// so a callback can roll, ask and fail. `this` is the list or map, and `visit` calls a function
// with as many of the values as it takes.

fn map(change) {
  let changed = [];
  for (item, index) in this { changed.push(visit(change, item, index)); }
  changed
}

fn filter(test) {
  let kept = [];
  for (item, index) in this { if visit(test, item, index) ?? false { kept.push(item); } }
  kept
}

fn for_each(change) {
  for index in 0..this.len() { this[index].visit(change, index); }
}

fn some(test) {
  for (item, index) in this { if visit(test, item, index) ?? false { return true; } }
  false
}

fn all(test) {
  for (item, index) in this { if !(visit(test, item, index) ?? false) { return false; } }
  true
}

fn index_of(test, start) {
  start = if start == () { 0 } else if start < 0 { max(this.len() + start, 0) } else { start };
  for index in start..this.len() { if visit(test, this[index], index) ?? false { return index; } }
  -1
}

fn find(test, start) {
  let index = this.index_of(test, start ?? 0);
  if index >= 0 { this[index] }
}

fn find_map(change, start) {
  start = if start == () { 0 } else if start < 0 { max(this.len() + start, 0) } else { start };
  for index in start..this.len() {
    let changed = visit(change, this[index], index);
    if changed != () { return changed; }
  }
}

fn reduce(fold, result) {
  for (item, index) in this { result = visit(fold, result, item, index); }
  result
}

fn reduce_rev(fold, result) {
  for index in range(this.len() - 1, -1, -1) { result = visit(fold, result, this[index], index); }
  result
}

fn zip(others, pair) {
  let paired = [];
  for index in 0..min(this.len(), others.len()) { paired.push(visit(pair, this[index], others[index], index)); }
  paired
}

fn order(compare) {
  let sorted = [];
  for item in this {
    let low = 0;
    let high = sorted.len();
    while low < high {
      let middle = (low + high) / 2;
      let answer = call(compare, item, sorted[middle]);
      if (if type_of(answer) == "bool" { answer } else { answer < 0 }) { high = middle; } else { low = middle + 1; }
    }
    sorted.insert(low, item);
  }
  sorted
}

fn sort(compare) {
  this = this.order(compare);
}

fn dedup(same) {
  let kept = [];
  for item in this { if kept.is_empty() || !(call(same, kept[-1], item) ?? false) { kept.push(item); } }
  this = kept;
}

fn drain(test) {
  let drained = [];
  let kept = [];
  for (item, index) in this { if visit(test, item, index) ?? false { drained.push(item); } else { kept.push(item); } }
  this = kept;
  drained
}

fn retain(test) {
  let kept = this.drain(test);
  let drained = this;
  this = kept;
  drained
}

fn map_of_map(change) {
  let changed = #{};
  for key in this.keys() { changed[key] = visit(change, key, this[key], ()); }
  changed
}

fn filter_of_map(test) {
  let kept = #{};
  for key in this.keys() { if visit(test, key, this[key], ()) ?? false { kept[key] = this[key]; } }
  kept
}

fn drain_of_map(test) {
  let drained = this.filter(test);
  for key in drained.keys() { this.remove(key); }
  drained
}

fn retain_of_map(test) {
  let kept = this.drain(test);
  let drained = this;
  this = kept;
  drained
}
