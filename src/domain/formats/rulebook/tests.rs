use super::{read, write};
use crate::domain::game::draft::{Draft, Name, Record};
use crate::domain::game::{Caste, Formula, PlusBonus, Rulebook};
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
    assert!(include_str!("../../../../docs/rulebook.md").contains(POND));
}

#[test]
fn writing_then_reading_loses_nothing() {
    let records = |text: &str| {
        let mut draft = Draft::of(&read(text).unwrap());
        draft.rules.sort_by_key(Record::key);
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
            r#"line 12: unknown key "colour"; expected family, found_in, places, growth, female_percent, max_level, skills, bred_from, doubtful, rank, about or power"#,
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
        faults(&POND.replace("format = 1", "format = 3")),
        [r#"line 1: "format" must be at most 2: this file needs a newer broodbook"#]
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
        match read(&crate::domain::formats::text::decode(&bytes, Default::default())) {
            Ok(book) => assert!(read(&write(&book)).is_ok()),
            Err(faults) => assert!(!faults.is_empty()),
        }
    }
    assert!(read(&format!("name = {}", "[".repeat(100_000))).is_err());
}

/// Changes one value of a draft to one that is at the edge of its range, or past it.
fn strain(draft: &mut Draft, random: &mut Random) {
    let byte = random.pick(&[0, 1, 2, 50, 99, 100, 101, 255]);
    let word = random.pick(&[0, 1, 510, 511, 999, 1_000, u16::MAX]);
    let count = random.pick(&[16, 17, 500, 501]);
    let text = random.pick(&["", "a", " a", "a\n", "a\0b", "a\rb"]).to_owned();
    let species = random.below(draft.species.len());
    let species = &mut draft.species[species];
    let numbered = (0..count).map(|number| format!("n{number}"));
    match random.below(20) {
        0 => draft.name = text,
        1 => draft.about = Some(text.repeat(random.pick(&[1, 4_000, 4_001]))),
        2 => draft.own_species ^= true,
        3 => draft.birth.min_level = byte,
        4 => draft.birth.max_level = byte,
        5 => draft.birth.stats.max = word,
        6 => draft.birth.stats.divisor = byte,
        7 => draft.birth.plus_bonuses.push(PlusBonus { level_sum: word, bonus: byte }),
        8 => {
            let step = |number: u8| PlusBonus { level_sum: number.into(), bonus: number };
            draft.birth.plus_bonuses = (0..count.min(20) as u8).map(step).collect();
        }
        9 => draft.editions.extend(numbered.map(Name::from)),
        10 => draft.habitats.push(text.into()),
        11 => draft.skills.iter_mut().take(1).for_each(|skill| skill.level = byte),
        12 => draft.skills.iter_mut().take(1).for_each(|skill| skill.stats[0] = Some(word)),
        13 => species.max_level = byte,
        14 => species.female_percent = byte,
        15 => species.castes = if byte < 50 { Vec::new() } else { Caste::usual_pair(&species.name.text) },
        16 => species.notes.places.extend(numbered.map(|habitat| (habitat, String::new()))),
        17 => species.notes.doubtful.push(Formula { base: vec![text], ..Formula::default() }),
        18 => species.name.text.push(' '),
        _ => draft.families[0].alias = Some(text.into()),
    }
}

#[test]
fn a_game_is_accepted_exactly_if_its_export_reads_back_whole() {
    let sorted = |book: &Rulebook| {
        let mut draft = Draft::of(book);
        draft.rules.sort_by_key(Record::key);
        draft
    };
    let games = [POND, include_str!("../../../../games/studbook/rulebook.toml")];
    let games = games.map(|text| Draft::of(&read(text).unwrap()));
    let mut accepted = 0;
    for seed in 0..2_000 {
        let mut draft = games[seed as usize % 2].clone();
        strain(&mut draft, &mut Random::new(seed));
        let Ok(book) = Rulebook::resolve(&draft) else { continue };
        let reads_back = read(&write(&book)).is_ok_and(|again| sorted(&again) == sorted(&book));
        let checked = Rulebook::new(&draft);
        assert_eq!(checked.is_ok(), reads_back, "{seed}: {:?}", checked.as_ref().err());
        accepted += usize::from(reads_back);
    }
    assert!((400..1_600).contains(&accepted), "{accepted}");
}
