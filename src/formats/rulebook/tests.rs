use super::{read, write};
use crate::testing::{DWM2, POND, Random, random_rulebook};

fn faults(text: &str) -> Vec<String> {
    read(text).unwrap_err().iter().map(ToString::to_string).collect()
}

#[test]
fn the_built_in_game_is_in_the_exported_layout() {
    assert_eq!(write(&read(DWM2).unwrap()), DWM2);
}

#[test]
fn the_manual_shows_the_example_file() {
    assert!(include_str!("../../../docs/rulebook.md").contains(POND));
}

#[test]
fn writing_then_reading_loses_nothing() {
    let records = |text: &str| {
        let mut draft = crate::model::draft::Draft::of(&read(text).unwrap());
        draft.rules.sort_by_key(crate::model::draft::Record::key);
        draft
    };
    let odd_names =
        POND.replace("species.Minnow", r#"species."Mi\"n.now é""#).replace(r#""Minnow""#, r#""Mi\"n.now é""#);
    let random = (0..100).map(|seed| random_rulebook(&mut Random::new(seed)));
    for text in random.chain([POND.to_owned(), odd_names]) {
        assert_eq!(records(&write(&read(&text).unwrap())), records(&text));
    }
}

#[test]
fn every_fault_is_reported_with_its_line() {
    let text = r#"name = "Bad"
habitats = ["Pond", "pond"]
[birth]
min_level = 0
[families]
fish = {}
[skills]
A = { upgrades = "B" }
B = { upgrades = "A" }
[species.Carp]
family = "fsh"
colour = "red"
found_in = ["Pond:Gold"]
bred_from = [
  { base = "Carp", mate = ["Pike", "Crap"] },
  { mate = "Pike" },
]
[species.Pike]
bred_from = [{ base = "carp", mate = "pike" }]
"#;
    assert_eq!(
        faults(text),
        [
            r#"line 2: the habitat name "pond" is used twice (case and spaces do not count)"#,
            r#"line 4: "min_level" must be a whole number from 1 to 99"#,
            "line 8: the skills that A comes from form a loop",
            "line 9: the skills that B comes from form a loop",
            r#"line 11: there is no family named "fsh"; did you mean fish?"#,
            r#"line 12: unknown key "colour"; expected family, found_in, places, growth, female_percent, max_level, skills, bred_from or doubtful"#,
            r#"line 13: there is no edition named "Gold""#,
            r#"line 15: there is no species named "Crap"; did you mean Carp?"#,
            r#"line 16: the key "base" is missing"#,
            r#"line 18: the key "family" is missing"#,
            "line 19: carp + pike already gives Carp on line 15",
        ]
    );
}

#[test]
fn every_syntax_error_is_reported() {
    let lines: Vec<_> =
        read("name = Bad\nabout = 'ok'\nx = = 1\n").unwrap_err().iter().map(|f| f.line).collect();
    assert_eq!((lines.first(), lines.last()), (Some(&1), Some(&3)));
}

#[test]
fn a_newer_format_is_refused() {
    assert_eq!(
        faults(&POND.replace("format = 1", "format = 2")),
        [r#"line 1: "format" must be 1: this file needs a newer broodbook"#]
    );
}

#[test]
fn alternatives_that_multiply_past_the_limit_are_refused() {
    let many = format!("[{}]", vec!["'A'"; 500].join(","));
    let text = format!(
        "name='x'\nfamilies.f={{}}\n[species.A]\nfamily='f'\nbred_from=[{{base={many},mate={many}}}]"
    );
    assert_eq!(faults(&text), [r#"line 5: "bred_from" must not take the game past 200000 rules"#]);
}

#[test]
fn a_damaged_file_is_read_or_refused_with_a_reason() {
    let mut random = Random::new(1);
    for _ in 0..2000 {
        let mut bytes = POND.as_bytes().to_vec();
        for _ in 0..=random.below(3) {
            let at = random.below(bytes.len());
            bytes[at] = random.pick(b"[]{}=\"',.:#\n09aZ- \xff\0");
        }
        match read(&crate::formats::text::decode(&bytes)) {
            Ok(book) => assert!(read(&write(&book)).is_ok()),
            Err(faults) => assert!(!faults.is_empty()),
        }
    }
    assert!(read(&format!("name = {}", "[".repeat(100_000))).is_err());
}
