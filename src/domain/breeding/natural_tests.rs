use super::courtship::{Courtship, Partner, Staging};
use super::feelings::Emotion;
use super::*;
use crate::domain::game::Rulebook;
use crate::domain::stable::{Activity, Facet, Sex};
use crate::testing::{fits_odds, fortress_with};

/// Written as `SPECIES/CASTE`, or just `SPECIES` for its first caste.
fn breeder<'a>(book: &'a Rulebook, text: &str) -> Breeder<'a> {
    let (species, caste) = text.split_once('/').unwrap_or((text, ""));
    Breeder::all(book, book.names.species.find(species).unwrap())
        .find(|breeder| breeder.caste.name.starts_with(caste))
        .unwrap()
}

/// A species, its probability, the litter and the gestation.
type Row = (String, f64, [u32; 2], Option<[u32; 2]>);

fn offspring(book: &Rulebook, base: &str, mate: &str) -> Vec<Row> {
    let pair = Pair::of_species(book, [base, mate].map(|name| breeder(book, name).species), 0, false);
    let row = |prospect: Prospect| {
        (
            prospect.species.map_or("".into(), |species| book[species].name.clone()),
            prospect.probability,
            prospect.litter,
            prospect.gestation,
        )
    };
    prospects::of_species(book, pair).into_iter().map(row).collect()
}

#[test]
fn the_documents_own_numbers_hold() {
    let book = fortress_with("");
    let nine_months = Some([257, 283]);
    let merfolk = [
        ("MERMAID".into(), 5.0 / 6.0, [1, 1], nine_months),
        ("MERMAN".into(), 1.0 / 6.0, [1, 1], nine_months),
    ];
    assert_eq!(offspring(&book, "MERMAID", "MERMAN"), merfolk);
    assert_eq!(
        offspring(&book, "HUMAN", "HUMAN"),
        [("HUMAN".into(), 0.98, [1, 1], nine_months), ("HUMAN".into(), 0.02, [2, 2], nine_months)]
    );
    assert_eq!(offspring(&book, "HUMAN", "ORC"), [("HALFORC".into(), 1.0, [1, 1], nine_months)]);
    assert_eq!(offspring(&book, "HORSE", "DONKEY"), [("MULE".into(), 1.0, [1, 1], Some([323, 357]))]);
    assert_eq!(offspring(&book, "HORSE", "MULE"), [(String::new(), 1.0, [0, 0], None)]);
    assert_eq!([offspring(&book, "DONKEY", "HORSE"), offspring(&book, "MERMAN", "MERMAID")], [[], []]);
    let males = ["HORSE/M", "DONKEY/M"].map(|name| breeder(&book, name));
    assert_eq!(
        prospects::mate_weights(breeder(&book, "HORSE/F"), males.into_iter()),
        [(Some(males[0].species), 5), (Some(males[1].species), 1)]
    );
}

#[test]
fn the_tokens_decide_who_conceives() {
    let sexes = "[APPLY_CREATURE_VARIATION:TWO_SEXES]";
    let book = fortress_with(&format!(
        "[CREATURE:BOTH][COPY_TAGS_FROM:FLATWORM][BOTH_IMPREGNATED][FEMALEOFFSPRING:BOTH:BOTH:1:1:1:1][MALEOFFSPRING:BOTH:BOTH:1:1:1:1]
         [CREATURE:BLOB][OFFSPRING:BLOB:BLOB:1:1:1:1][OFFSPRING:HORSE:BLOB:1:1:1:1][OFFSPRING:HUMAN:BLOB:1:1:1:1]
         [CREATURE:SHY]{sexes}[OFFSPRING:HORSE:SHY:1:1:1:1][OFFSPRING:SHY:SHY:1:1:1:1][OFFSPRING:COLD:SHY:1:1:1:1][IMPOTENT:HORSE]
         [CREATURE:COLD]{sexes}[IMPOTENT_ALL]"
    ));
    let cases = [
        ("HORSE/M", "HORSE/F", Some(Mothers::Mate)),
        ("HORSE/F", "HORSE/F", None),
        ("FLATWORM/M", "FLATWORM/F", Some(Mothers::Mate)),
        ("FLATWORM/M", "FLATWORM/M", Some(Mothers::Either)),
        ("FLATWORM/F", "FLATWORM/F", Some(Mothers::Either)),
        ("BOTH/M", "BOTH/F", Some(Mothers::Both)),
        ("SNAIL", "SNAIL", Some(Mothers::Both)),
        ("BLOB", "BLOB", Some(Mothers::Either)),
        ("BLOB", "HORSE/M", Some(Mothers::Base)),
        ("BLOB", "HORSE/F", None),
        ("BLOB", "HUMAN/M", None),
        ("SHY/F", "SHY/M", Some(Mothers::Base)),
        ("SHY/F", "HORSE/M", None),
        ("SHY/F", "COLD/M", None),
    ];
    for (base, mate, expected) in cases {
        let prospects = prospects::of_breeders([base, mate].map(|name| breeder(&book, name)));
        assert_eq!(prospects.first().and_then(|prospect| prospect.mothers), expected, "{base} {mate}");
        assert_eq!(
            prospects.iter().map(|prospect| prospect.probability).sum::<f64>(),
            f64::from(u8::from(expected.is_some()))
        );
    }
    assert!(breeder(&book, "SEAHORSE/F").places_young_in(breeder(&book, "SEAHORSE/M")));
    assert!(!breeder(&book, "WASP/F").places_young_in(breeder(&book, "WASP/M")));
}

#[test]
fn draws_follow_the_odds() {
    let book = fortress_with("");
    let [mermaid, merman, ant] = ["MERMAID", "MERMAN", "ANT"].map(|name| breeder(&book, name));
    let dice = |seed| Dice::new("test", seed, 0, "");
    let births: Vec<_> =
        (0..6_000).map(|seed| mermaid.conceive(Some(merman), &mut dice(seed)).unwrap()).collect();
    assert!(fits_odds(
        births.iter().filter(|birth| birth.species == merman.species).count(),
        6_000,
        1.0 / 6.0
    ));
    assert!((257..=283).all(|days| fits_odds(
        births.iter().filter(|birth| birth.days == days).count(),
        6_000,
        1.0 / 27.0
    )));
    assert!(births.iter().all(|birth| (257..=283).contains(&birth.days)));
    let ants = (0..6_000).map(|seed| draw_child(&book, ant.species, None, &mut dice(seed)).unwrap());
    assert!(fits_odds(ants.filter(|ant| ant.sex == Sex::Male).count(), 6_000, 0.04));
}

fn partner<'a>(book: &'a Rulebook, who: &str, facets: &[(Facet, i8)]) -> Partner<'a> {
    let mut personality = Facet::ALL.map(|facet| facet.scale().start() + 50);
    facets.iter().for_each(|&(facet, value)| personality[facet as usize] = value);
    Partner { breeder: breeder(book, who), personality, rank: None, private_room: false }
}

/// A woman and a man who are alike.
fn couple(book: &Rulebook, facets: &[(Facet, i8)], is_full: bool) -> Courtship {
    Courtship::new(["HUMAN/F", "HUMAN/M"].map(|who| partner(book, who, facets)), Some(Mothers::Base), is_full)
}

#[test]
fn the_relationship_has_its_leader_and_values() {
    use Facet::*;
    let book = fortress_with("");
    let of = |species: &str, power: [i8; 2], assertiveness: [i8; 2], ranks: [Option<i32>; 2]| {
        let facets = |side: usize| {
            [(Power, power[side]), (Assertiveness, assertiveness[side]), (LustPropensity, [20, 25][side])]
        };
        let pair = [0, 1].map(|side| Partner { rank: ranks[side], ..partner(&book, species, &facets(side)) });
        let courtship = Courtship::new(pair, None, false);
        (courtship.leader, courtship.values[LustPropensity as usize])
    };
    assert_eq!(of("HORSE", [0, 0], [40, 41], [Some(1), None]), (Some(1), 25.0));
    assert_eq!(of("HORSE", [9, 9], [40, 40], [None; 2]), (None, 22.5));
    assert_eq!(of("HUMAN", [5, -5], [90, 10], [Some(1), None]), (None, 22.5));
    assert_eq!(of("HUMAN", [5, -4], [90, 10], [None, Some(-3)]), (Some(1), 25.0));
    assert_eq!(of("HUMAN", [5, -4], [90, 10], [Some(2); 2]), (Some(0), 20.0));
}

#[test]
fn activities_have_their_odds_durations_and_emotions() {
    use Facet::*;
    let book = fortress_with("");
    let in_sex = |facets: &[_], is_full| {
        *couple(&book, facets, is_full)
            .activities
            .iter()
            .find(|odds| odds.activity == Activity::HavingSex)
            .unwrap()
    };
    assert_eq!([50, 0, -50].map(|family| in_sex(&[(Family, family)], false).conception), [0.15, 0.075, 0.0]);
    assert!((in_sex(&[(Family, 50), (Perfectionist, 0)], true).conception - 0.015).abs() < 1e-15);
    let facets = [
        (Immoderation, 90),
        (ActivityLevel, 35),
        (Singleminded, 100),
        (EmotionallyObsessive, 0),
        (Family, 30),
        (Privacy, 9),
        (LustPropensity, 15),
    ];
    let courtship = couple(&book, &facets, false);
    let odds: Vec<_> =
        courtship.activities.iter().map(|odds| (odds.activity, odds.weight, odds.duration)).collect();
    assert_eq!(
        odds,
        [
            (Activity::ConceivingChild, 0.8, 12),
            (Activity::HavingSex, 0.15, 16),
            (Activity::EmbracingLover, 0.5, 7)
        ]
    );
    let feelings = courtship.feelings(Activity::HavingSex, 0);
    let expected = [Emotion::Ambivalence, Emotion::Boredom, Emotion::Restless];
    assert_eq!([feelings.initiation, feelings.start, feelings.end], expected);
    assert_eq!(feelings.witnessed, Some(Emotion::Panic));
    assert_eq!(courtship.feelings(Activity::EmbracingLover, 0).witnessed, None);
    assert_eq!(couple(&book, &[], true).activities.len(), 2);

    let beasts = |species: &str, is_full| {
        Courtship::new(
            ["F", "M"].map(|sex| partner(&book, &format!("{species}/{sex}"), &facets)),
            Some(Mothers::Base),
            is_full,
        )
    };
    let matings = ["HORSE", "FLATWORM", "MULE"].map(|species| beasts(species, false).activities[0]);
    assert_eq!(
        matings.map(|mating| (mating.duration, mating.conception)),
        [(10, 0.2), (30, 0.05), (10, 0.0)]
    );
    assert_eq!(beasts("HORSE", true).activities, []);
}

#[test]
fn encounters_follow_the_odds() {
    let book = fortress_with("");
    let courtship = couple(&book, &[], false);
    let run = |staging| {
        Vec::from_iter(
            (0..8_000).map(|seed| courtship.encounter(staging, &mut Dice::new("test", seed, 0, "")).unwrap()),
        )
    };
    let encounters = run(Staging::default());
    // Each activity begins a third of them, and four in five embraces lead on to one of the other two.
    let each = 1.0 / 3.0 + 0.8 / 6.0;
    assert!(fits_odds(
        encounters.iter().filter(|encounter| encounter.activities.len() == 2).count(),
        8_000,
        0.8 / 3.0
    ));
    assert!(fits_odds(
        encounters.iter().filter(|encounter| encounter.conceives).count(),
        8_000,
        each * (0.2 + 0.075)
    ));
    assert!(fits_odds(
        encounters.iter().filter(|encounter| encounter.witnessed).count(),
        8_000,
        2.0 * each * 0.25
    ));
    assert!(
        run(Staging { interrupted: true, ..Staging::default() })
            .iter()
            .all(|encounter| !encounter.conceives && encounter.activities.len() == 1)
    );
}
