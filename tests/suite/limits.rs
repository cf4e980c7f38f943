//! Whatever a stranger's file or line does, it ends in a clear error and the next line works.
//! Each case runs in a process of its own, which the system stops if it takes too much.

use crate::support::{Program, Ran};

/// Far above the stated limits, so that a slow machine or a debug build does not trip it.
const PROCESSOR_SECONDS: u32 = 60;
const MEMORY_KILOBYTES: u64 = 256_000;

fn run_capped(program: &Program, input: &str) -> Ran {
    program.write("input", format!("{input}\nroll 41+1\n"));
    let script = format!("ulimit -t {PROCESSOR_SECONDS}; ulimit -v 4000000; exec \"$0\" < input");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_spellwright")]).current_dir(program.folder.path());
    let ran = shell.env("SPELLWRIGHT_HOME", program.folder.path().join("home")).output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).split_whitespace().collect::<Vec<_>>().join(" ");
    let ran = Ran { status: ran.status.code().unwrap_or(-1), output: text(&ran.stdout), errors: text(&ran.stderr) };
    assert!(
        ran.status == 1 && ran.output.ends_with("= 42"),
        "{}: status {}, {}",
        &input[..input.floor_char_boundary(200)],
        ran.status,
        ran.errors
    );
    // The most that any finished child of this process has held, in kilobytes on Linux.
    #[cfg(target_os = "linux")]
    assert!(
        (nix::sys::resource::getrusage(nix::sys::resource::UsageWho::RUSAGE_CHILDREN).unwrap().max_rss() as u64)
            < MEMORY_KILOBYTES,
        "{input}"
    );
    ran
}

#[test]
fn a_line_past_a_limit_names_it() {
    let cases = [
        ("roll 999999999d6".to_owned(), "100,000 dice"),
        ("odds 999999999d6".to_owned(), "100,000 dice"),
        ("roll (100000d6)d6".to_owned(), "100,000 dice"),
        ("roll 1d1!".to_owned(), "never stop"),
        ("roll d1000000000!>1".to_owned(), "50,000 explosions"),
        ("roll d99999999999".to_owned(), "sides"),
        ("roll d{1..999999999}".to_owned(), "listed faces"),
        ("roll 9999x d6".to_owned(), "1,000 repeats"),
        ("(".repeat(100_000), "10,000 bytes in a line"),
        ("(".repeat(5_000), "32 levels"),
        (format!("odds d6 for {}", "(".repeat(5_000)), "32 levels"),
        (format!("odds d6 for {}", "{".repeat(5_000)), "32 levels"),
        ("odds d6 for loop {}".to_owned(), "script steps"),
        ("odds d6 times 99999999".to_owned(), "repeats of a command"),
        ("simulate 99999999999 d6".to_owned(), "samples"),
        ("odds oppose frog potency=0..999 against=0..999".to_owned(), "cases in a sweep"),
        ("simulate 1000000 d1000000000".to_owned(), "different outcomes"),
    ];
    for (line, words) in cases {
        let ran = run_capped(&Program::new(), &line);
        assert!(ran.errors.contains(words), "{}", ran.errors);
    }
}

#[test]
fn a_runaway_script_is_stopped_in_play_in_odds_and_in_check() {
    let cases = [
        ("loop {}", "script steps"),
        ("fall(who, args)", "calls within calls"),
        ("let s = \"x\"; loop { s += s; }", "bytes of text"),
        ("let s = \"x\"; s.pad(7000, 'x'); s.replace(\"x\", s);", "limit"),
        ("let a = [1]; loop { a += a; }", "items in a list"),
        ("let a = []; loop { a = [a]; }", "limit"),
        ("let a = []; a.pad(2000000000, 0);", "items in a list"),
        ("let a = []; a.pad(1900, 1); loop { a.sort(); a.reverse(); }", "limit"),
        (
            "let s = \"x\"; s.pad(7900, 'x'); let m = #{}; let n = 0; loop { n += 1; m[s + n] = 1; let copy = m; }",
            "limit",
        ),
        ("let f = || 1; loop { let g = f; f = || g.call(); }", "limit"),
        ("loop { [1].map(|x| { loop {} }); }", "script steps"),
        ("[1, 1].dedup(|a, b| { loop {} });", "script steps"),
        ("let a = [2, 1]; a.sort(|a, b| { loop {} });", "script steps"),
        ("let s = \"x\"; s.pad(7000, 'x'); who.n = s;", "a whole number"),
        ("loop { pool(2000, 6); }", "limit"),
        ("let p = pool(1, 6); loop { p = p + p; }", "items in a list"),
        ("9223372036854775807 + 1", "too large"),
        ("1 % 0", "divides by zero"),
    ];
    for (body, words) in cases {
        let program = Program::new();
        program.write("g.rules", format!("game g\nsheet s {{ n: number }}\ncommand fall {{}}\nfn fall(who, args) {{ who.n += 1; {body} }}\ntest \"t\" {{\n> fall\nexpect true\n}}"));
        let ran = run_capped(&program, "load g.rules\nfall g\nodds fall g\ncheck g.rules\nsheet g");
        assert!(ran.errors.matches(words).count() >= 3 && ran.output.contains("n 0"), "{body}: {}", ran.errors);
    }
}

#[test]
fn a_script_cannot_reach_outside_or_catch_its_limits() {
    for body in [
        "sleep(99)",
        "exit()",
        "#{ a: 1 }.to_json()",
        "timestamp()",
        "eval(\"1\")",
        "import \"/etc/passwd\";",
        "try { loop {} } catch {}",
        "Fn(\"x\").curry(1)",
        "parse_json(\"{}\")",
    ] {
        let program = Program::new();
        program.write("g.rules", format!("game g\ncommand fall {{}}\nfn fall(who, args) {{ {body} }}"));
        assert!(run_capped(&program, "load g.rules").errors.contains("g.rules:3:"), "{body}");
    }
}

#[test]
fn a_file_past_a_limit_names_it() {
    let doubling: String =
        (0..40).map(|level| format!("table t{level} {{\n- {{table t{0}}}{{table t{0}}}\n}}\n", level + 1)).collect();
    let cases = [
        ("x".repeat(8_000_001), "bytes in a file"),
        (format!("table t {{\n{}}}", "- a\n".repeat(1_000_000)), "rows, values and script words"),
        (format!("extends frog\nfn potency(dice) {}", "{".repeat(100_000)), "32 levels"),
        (format!("extends frog\nfn potency(dice) {{ {} }}", "(".repeat(50_000)), "32 levels"),
        (format!("extends frog\nfn potency(dice) {{ {} }}", "a(".repeat(25_000)), "32 levels"),
        (format!("extends frog\nset starting_power = {}", "[".repeat(100_000)), "32 levels"),
        (format!("extends frog\nfn potency(dice) {{ {} }}", "1;".repeat(200_000)), "bytes in one declaration"),
        (
            format!("extends frog\nfn potency(dice) {{ const a = [1]; {} a.len() }}", "const a = a + a;".repeat(60)),
            "items in a list",
        ),
        ("table t0 {\n- {table t0}\n}".to_owned(), "never finish"),
        (format!("{doubling}table t40 {{\n- leaf\n}}"), "keeps leading to more rolls"),
    ];
    for (rules, words) in cases {
        let program = Program::new();
        program.write("a.rules", &rules);
        let ran = run_capped(&program, "load a.rules\ntable t0\ncast frog conjuration");
        assert!(
            ran.errors.contains(words) && ran.errors.len() < 100_000,
            "{}: {}",
            &rules[..30.min(rules.len())],
            &ran.errors[..ran.errors.floor_char_boundary(600)]
        );
    }
}

/// `count` copies of `line`, with `@` as the number of the copy and `^` as that of the next.
fn numbered(count: usize, line: &str) -> String {
    (0..count)
        .map(|number| line.replace('@', &number.to_string()).replace('^', &(number + 1).to_string()) + "\n")
        .collect()
}

/// A game in which a default `r10` holds 1,024 of `r0`, and so on.
fn doubling_records(levels: usize) -> String {
    "game g\nrecord r0 { a: number = 0 }\n".to_owned() + &numbered(levels, "record r^ { a: r@ = {}, b: r@ = {} }")
}

fn load_capped(rules: &str, lines: &str) -> Ran {
    let program = Program::new();
    program.write("g.rules", rules);
    // The harness wants a failure, even where the file is sound.
    run_capped(&program, &format!("load g.rules\n{lines}\nroll 1/0"))
}

#[test]
fn defaults_that_multiply_are_refused_once_with_a_place_and_a_fix() {
    let large = doubling_records(10);
    let words = format!("game g\nsetting s: list of text = [{}]", "word,".repeat(2_000));
    let wide = format!("game g\nkind k {{\n{}}}\n", numbered(5_000, "f@: flag"));
    let cases = [
        (doubling_records(40), "4,000,000 bytes in one value"),
        (format!("{large}scene {{ all: list of r10 = [{}] }}", "{},".repeat(2_000)), "in one value"),
        (format!("{large}kind k {{ r: r10 = {{}} }}\n{}", numbered(2_000, "k e@ {}")), "40,000,000 bytes of values"),
        (format!("{words}\n{}", numbered(2_000, "setting t@: list of text = s")), "in a game"),
        (format!("{large}sheet s {{\n{}}}", numbered(2_000, "f@: r10 = {}")), "in a game"),
        (wide + numbered(20_000, "k e@ {}").as_str(), "in a game"),
        ("game g\nrecord r0 {}\n".to_owned() + &numbered(40, "record r^ { a: r@ = {} }"), "32 levels"),
    ];
    for (rules, limit) in cases {
        let errors = load_capped(&rules, "").errors;
        assert!(errors.matches(limit).count() == 1 && errors.contains("g.rules:"), "{limit}: {errors}");
        assert!(errors.contains("optional with `?`"), "{errors}");
    }
}

#[test]
fn the_totals_of_table_dice_count_towards_the_size_of_a_game() {
    let errors = load_capped(&numbered(3_000, "table t@ d9999*2 {\n1+: a\n}"), "").errors;
    assert!(errors.contains("in a game") && errors.contains("smaller dice"), "{errors}");
}

#[test]
fn a_script_cannot_multiply_defaults() {
    let rules = doubling_records(10)
        + "sheet s { bag: list of r10 }\ncommand fill {}\nfn fill(who, args) { let a = []; a.pad(900, #{}); who.bag = a; }";
    assert!(load_capped(&rules, "new g Ann\nfill").errors.contains("in one value"));
}

#[test]
fn a_saved_value_that_new_defaults_would_multiply_is_left_out() {
    let program = Program::new();
    let sheet = format!("record item {{}}\nsheet s {{ bag: list of item = [{}] }}", "{},".repeat(2_000));
    program.write("g.rules", doubling_records(10) + sheet.as_str());
    program.write("h.rules", "extends g\nchange record item { r: r10 = {} }\nchange sheet s { bag: list of item }");
    let ran = run_capped(&program, "load g.rules\nnew g Ann\nload h.rules\nsheet Ann\nroll 1/0");
    assert_eq!(ran.errors.matches("error").count(), 1, "{}", ran.errors);
}

#[test]
fn a_large_bestiary_is_within_the_limits() {
    let head = "game g\nrecord attack { bonus: number = 2, damage: dice = d6, note: text = \"melee\" }\n\
        kind beast { attacks: list of attack = [{}, {}, {}, {}, {}] }\n";
    let ran = load_capped(&(head.to_owned() + &numbered(5_000, "beast b@ {}")), "show g b4999");
    assert!(ran.output.contains("melee"), "{}", ran.errors);
}

/// Enough that comparing each name with every other passes the cap on processor time.
const MANY: usize = 20_000;

#[test]
fn only_the_mistakes_that_are_shown_get_suggestions() {
    let cases = [
        ("kind k { next: k }", "k entry@ { next: entryx@ }"),
        ("", "record record@ { a: recordx@ }"),
        ("", "kind kind@ {}\nkindx@ e {}"),
        ("", "sheet sheet@ {}\ncreation sheetx@ {}"),
        ("", "setting setting@: flag\nset settingx@ = yes"),
        ("", "setting setting@: number = settingx@"),
        ("kind k {}", "k entry@ {}\nremove k entryx@"),
        ("", "table table@ {\n- a\n}\nremove table tablex@"),
    ];
    for (head, line) in cases {
        let errors = load_capped(&format!("game g\n{head}\n{}", numbered(MANY / 2, line)), "").errors;
        assert!(errors.contains("did you mean") && errors.matches("g.rules:").count() == 100, "{line}");
    }
}

#[test]
fn a_removal_cascades_through_many_entries() {
    let chain = numbered(MANY, "k e^ { needs: e@ }");
    let rules = format!("game g\nkind k {{ needs: k? }}\nk first {{}}\nk e0 {{}}\n{chain}k last {{}}\nremove k e0");
    let ran = load_capped(&rules, "show g k e20000\nlist g k");
    assert!(ran.output.contains("first last"), "{} {}", ran.output, ran.errors);
}

#[test]
fn many_plain_functions_load() {
    let functions = numbered(MANY, "fn f@() { f^() }");
    let rules = format!("game g\ncommand c {{}}\nfn c(who, args) {{ f0() }}\n{functions}fn f{MANY}() {{ 1 }}");
    assert!(!load_capped(&rules, "").errors.contains("g.rules"));
}

#[test]
fn many_sound_declarations_load() {
    let cases = [
        ("kind k {}".to_owned(), "k e@ {}\nremove k e@"),
        ("kind k { next: k? }".to_owned(), "k entry @ of many { next: entry @ }"),
        ("kind k { next: k? }".to_owned(), "k e@ { next: none }"),
        ("kind k {}\nsetting usual: k = e0".to_owned(), "k e@ {}\nsetting s@: k = usual"),
        ("kind k {}\nk e {}".to_owned(), "change kind k { f@: flag }\nchange k e { f@: yes }"),
        (format!("kind k {{ a: {}z }}", numbered(MANY, "w@|")), "k e@ { a: W@ }"),
    ];
    for (head, line) in cases {
        let errors = load_capped(&format!("game g\n{head}\n{}", numbered(MANY, line)), "").errors;
        assert!(!errors.contains("g.rules"), "{line}: {errors}");
    }
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let program = Program::new();
    program.write("a.rules", "extends frog\ntable t \"\x1b[2J\" {\n- \x1b]0;x\x07\u{9b}\n}\nfn after_cast(who, spell) { say(\"\\x1b[31m\\u009b\"); throw \"\\x1b[2J\"; }\nfn path_award(who) { say(\"\\x1b[31m\\u009b\"); 1 }");
    let lines = "load a.rules\ntable frog t\nshow frog t\nbook frog\nexport table frog t csv\ncast frog conjuration\ntrigger frog\nnew frog \"a\x1b[1m\" random\nparty\n\x1b[2J\nload \x1b[2J\nnote \x1b[2J\njournal\n";
    for format in [&[][..], &["--json"]] {
        let ran = program.pipe(format, lines);
        assert!(
            ran.output.contains('\u{fffd}')
                && !(ran.output + ran.errors.as_str())
                    .contains(|character: char| character.is_control() && character != '\n')
        );
    }
}

#[test]
fn listed_faces_count_towards_the_size_of_a_file() {
    for rules in [
        format!("table t {{\n{}}}", "- {d{1..9999}}\n".repeat(MANY)),
        numbered(MANY, "table t@ d{1..9999} {\n1+: a\n}"),
    ] {
        assert!(load_capped(&rules, "").errors.contains("rows, values and script words"));
    }
}

#[test]
fn many_changes_to_a_long_table_load() {
    let table = format!("game g\ntable t d{MANY} {{\n{}}}\n", numbered(MANY, "^: old"));
    let rules = table + &numbered(MANY - 1, "change table t {\n^: new@\n}") + "change table t {\n2-3: last\n}";
    let ran =
        load_capped(&rules, &format!("table t rolled 1\ntable t rolled 3\ntable t rolled 4\ntable t rolled {MANY}"));
    let rows: Vec<_> = ran.output.split(' ').filter(|word| ["new0", "last", "new3", "old"].contains(word)).collect();
    assert_eq!(rows, ["new0", "last", "new3", "old"], "{} {}", ran.output, ran.errors);
}

#[test]
fn odds_of_too_many_ways_are_sampled_within_the_budget() {
    let spells = format!("kind spell {{}}\n{}", numbered(1_000, "spell s@ {}"));
    let table = format!("table t {{\n{}}}\n", numbered(2_000, "- row @"));
    let cases = [
        ("let two = pick(entries(\"spell\"), 2); #{ first: two[0].name, second: two[1].name }", "try-it g"),
        ("#{}", "table g t draws=2"),
        ("let all = []; for turn in 0..30 { all.push(roll(\"d6\")); } #{ all: all }", "try-it g"),
        ("let s = \"\"; for turn in 0..50 { s = table(\"t\") + s.sub_string(0, 9); } #{ s: s }", "try-it g"),
    ];
    for (body, query) in cases {
        let rules = format!("game g\n{spells}{table}command try-it {{}}\nfn try_it(who, args) {{ {body} }}");
        let ran = load_capped(&rules, &format!("odds {query}"));
        assert!(ran.output.contains("ampled"), "{body}: {}", ran.errors);
    }
}

#[test]
fn endless_rolling_is_refused_by_odds() {
    let rules = "game g\ncommand try-it {}\nfn try_it(who, args) { loop { roll(\"100000d6\"); } }";
    assert!(load_capped(rules, "odds try-it g").errors.contains("100,000 dice"));
}

#[test]
fn a_chart_cannot_simulate_without_end() {
    let ran = load_capped("game g\nchart \"a\": simulate 1000000000 roll 100d6", "book g -o g.html");
    assert!(ran.errors.contains("would take too long") && ran.output.contains("Wrote"), "{}", ran.errors);
}
