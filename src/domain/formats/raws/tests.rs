use super::*;
use crate::domain::formats::rulebook;
use crate::domain::game::{Ability, Caste, Host};
use crate::domain::stable::Sex;
use crate::testing::{Random, fortress_with};

const BODIES: &str = "[OBJECT:BODY]
[BODY:CORE][BP:UB:core:STP][UPPERBODY][BP:BRAIN:brain][CON:UB][THOUGHT]
[BODY:HANDS][BP:R:right hand][CONTYPE:UPPERBODY][GRASP][BP:L:left hand][CONTYPE:UPPERBODY][GRASP][NUMBER:99][ODD]
[BODY:THUMBS][BP:T:thumb:STP][CONTYPE:GRASP][BP:LOST:lost][CON:NOWHERE]
[BODY:BRANCH][BP:B:a][CONTYPE:GRASP][GRASP]
[BODYGLOSS:PAW:hand:paw]";

fn layer(texts: &[&str]) -> Layer {
    let file =
        |(text, number): (&&str, usize)| RawFile { name: format!("{number}.txt"), text: (*text).into() };
    Layer { source: String::new(), files: texts.iter().zip(1..).map(file).collect() }
}

fn try_read(creatures: &str) -> Result<Raws, String> {
    read("Test", &[layer(&[&format!("[OBJECT:CREATURE]{creatures}"), BODIES])])
        .map_err(|faults| faults.join("\n"))
}

/// The castes of the last creature.
fn castes(creatures: &str) -> Vec<Caste> {
    try_read(creatures).unwrap().book.species.pop().unwrap().castes
}

fn sexes(creatures: &str) -> Vec<Sex> {
    castes(creatures).iter().map(|caste| caste.sex).collect()
}

fn refusal(creatures: &str) -> String {
    try_read(creatures).err().unwrap()
}

/// The first rule-bearing caste's rules, each as its litter, gestation and weight.
fn rules(tokens: &str) -> Vec<([u32; 2], u32, u32)> {
    let castes = castes(&format!("[CREATURE:X]{tokens}"));
    castes
        .iter()
        .flat_map(|caste| &caste.offspring)
        .map(|rule| (rule.litter, rule.gestation, rule.weight))
        .collect()
}

#[test]
fn a_linked_part_is_made_for_each_match() {
    let caste = castes("[CREATURE:X][BODY:CORE:HANDS][BODYGLOSS:PAW][BODY:THUMBS][NOTHOUGHT]").remove(0);
    let parts: Vec<_> =
        caste.body.iter().map(|part| (part.name.as_str(), part.parent, caste.needs(part))).collect();
    let expected = [
        ("core", None, true),
        ("brain", Some(0), false),
        ("right paw", Some(0), false),
        ("left paw", Some(0), false),
        ("thumb, right paw", Some(2), false),
        ("thumb, left paw", Some(3), false),
    ];
    assert_eq!(parts, expected);
    assert!(caste.can(Ability::Grasp) && !caste.can(Ability::HoldItems) && !caste.can(Ability::See));
    let hand = &castes("[CREATURE:X][BODY:CORE:HANDS]")[0].body[3];
    assert_eq!((hand.number, caste.body[3].number, hand.flags.join(" ")), (32, 1, "GRASP ODD".into()));
}

#[test]
fn the_whole_set_decides_what_no_sex_means() {
    assert_eq!(sexes("[CREATURE:X]"), [Sex::Male, Sex::Female]);
    assert_eq!(sexes("[CREATURE:M][CASTE:A][CREATURE:X]"), [Sex::Neuter]);
    assert_eq!(
        sexes("[CREATURE:O][TILE:1][CREATURE:P][SIZE:2][CREATURE:M][CASTE:A][CREATURE:X]"),
        [Sex::Male, Sex::Female]
    );
    assert_eq!(sexes("[CREATURE:X][MALE][FEMALE\n[CHILD:3"), [Sex::Female]);
}

#[test]
fn the_implicit_rule_is_changed_or_cancelled() {
    assert_eq!(rules(""), [([1, 1], 270, 1)]);
    assert_eq!(rules("[LITTERSIZE:2:5][GESTATION:60][CLUTCH_SIZE:7:9]"), [([2, 5], 60, 1)]);
    assert_eq!(rules("[LAYS_EGGS][CLUTCH_SIZE:7:9]"), [([7, 9], 270, 1)]);
    assert_eq!(rules("[MULTIPLE_LITTER_RARE]"), [([1, 1], 270, 499), ([1, 3], 270, 1)]);
    assert_eq!(rules("[LITTERSIZE:2:5][OFFSPRING:X:X:3:4:10:7]"), [([3, 4], 10, 7)]);
    for cancelled in ["[NOGENDER]", "[NOREPRODUCTION]", "[OFFSPRING:NOBODY:X:1:1:1:1]"] {
        assert_eq!(rules(cancelled), [], "{cancelled}");
    }
    let eggs =
        castes("[CREATURE:X][OVIPAROUS:4][SAPOTROPH_EGG][HARD_EGGS:2][EGG_SIZE:60][EGGEXTRACT_PARALYZE]")
            .remove(1)
            .eggs
            .unwrap();
    assert_eq!(
        (eggs.days, eggs.host, eggs.armour, eggs.properties.len()),
        (4, Some(Host::Corpse), Some(2), 2)
    );
}

#[test]
fn variations_remove_then_convert_upward_then_add() {
    let variation =
        "[OBJECT:CREATURE_VARIATION][CREATURE_VARIATION:V][CV_NEW_TAG:MAXAGE:!ARG1][CV_REMOVE_TAG:MAXAGE]
        [CV_CONVERT_TAG][CVCT_MASTER:CHILD][CVCT_TARGET:2][CVCT_REPLACEMENT:3]
        [CV_CONVERT_TAG][CVCT_MASTER:CHILD][CVCT_TARGET:1][CVCT_REPLACEMENT:2]
        [CV_NEW_CTAG:2:YES:FLIER][CV_NEW_CTAG:2:NO:EQUIPS][OBJECT:CREATURE]";
    let caste = castes(&format!("{variation}[CREATURE:A][CHILD:1][MAXAGE:1:2][CREATURE:B][BABY:9][COPY_TAGS_FROM:A][APPLY_CREATURE_VARIATION:V:5|6:YES]")).remove(0);
    assert_eq!(
        (caste.ages.baby, caste.ages.child, caste.ages.lifespan, caste.flags),
        (0, 3, Some([5, 6]), vec!["FLIER".into()])
    );
}

#[test]
fn a_layer_changes_the_creatures_below_it() {
    let base = layer(&["[OBJECT:CREATURE][CREATURE:A][CHILD:2][CREATURE:B][BABY:1][CREATURE:C]"]);
    let changes = "[OBJECT:CREATURE][SELECT_CREATURE:A][OFFSPRING:B:D:1:1:9:1][CUT_CREATURE:C]";
    let raws = read(
        "Test",
        &[base, layer(&[changes, "[OBJECT:CREATURE][CREATURE:D]\n[CREATURE:B][COPY_TAGS_FROM:B][CHILD:4]"])],
    )
    .unwrap();
    let [a, b, d] = &raws.book.species[..] else { panic!() };
    assert_eq!(
        (a.castes[1].ages.child, &raws.book[a.castes[1].offspring[0].child().unwrap()].name),
        (2, &d.name)
    );
    assert_eq!((b.castes[0].ages.baby, b.castes[0].ages.child), (1, 4));
    assert_eq!(
        raws.warnings,
        [
            "ids that are defined again, of which the last holds (1): 2.txt:2 [CREATURE:B]",
            "rules that take the place of breeding with the creature's own kind (1): 1.txt:1 \
             [OFFSPRING:B:D:1:1:9:1], so A needs an OFFSPRING:A:A to keep that",
        ]
    );
}

#[test]
fn warnings_are_grouped_and_name_their_place() {
    let creatures: String = (0..50).map(|n| format!("\n[CREATURE:C{n}][BODY:CORE:NO{n}]")).collect();
    let raws = read("Test", &[layer(&[&format!("[OBJECT:CREATURE]{creatures}"), BODIES, "[CREATURE:LOST]"])])
        .unwrap();
    let expected = [
        "files with no OBJECT token, from which nothing was read (1): 3.txt:1",
        "unknown body templates and glosses, skipped (50): 1.txt:2 [BODY:NO0]; 1.txt:3 [BODY:NO1]; 1.txt:4 [BODY:NO2]; …",
    ];
    assert_eq!(raws.warnings, expected);
}

#[test]
fn faulty_rules_and_runaway_raws_are_refused() {
    assert_eq!(
        refusal(
            "[CREATURE:X]\n[OFFSPRING:X:X:3:1:9:1]\n[ASEXUAL:X:1:1:-9:1]\n[OFFSPRING:X:X:1:1:9:0]\n[OFFSPRING:X:X]"
        ),
        "1.txt:2 [OFFSPRING:X:X:3:1:9:1]: the least litter, 3, is more than the most, 1
1.txt:3 [ASEXUAL:X:1:1:-9:1]: its numbers must not be negative
1.txt:4 [OFFSPRING:X:X:1:1:9:0]: the weight must be at least 1
1.txt:5 [OFFSPRING:X:X]: it takes a mate, a child, the least and the most litter, days and a weight"
    );
    assert_eq!(
        refusal("[CREATURE:A][COPY_TAGS_FROM:B]\n[CREATURE:B][COPY_TAGS_FROM:A]"),
        "1.txt:2 [COPY_TAGS_FROM:A]: the copies form a cycle: A → B → A"
    );
    assert!(
        refusal(&format!("[CREATURE:X][BODY:CORE:HANDS{}]", ":BRANCH".repeat(40)))
            .contains("the body multiplies past 5000 parts")
    );
    let doubling = "[CV_CONVERT_TAG][CVCT_MASTER:BODY][CVCT_TARGET:E][CVCT_REPLACEMENT:EE]".repeat(60);
    assert!(
        refusal(&format!("[CREATURE:X][BODY:CORE]{doubling}[APPLY_CURRENT_CREATURE_VARIATION]"))
            .contains("more than 8000 bytes")
    );
    assert!(
        refusal("[CREATURE:X][CV_CONVERT_TAG][CVCT_MASTER:BODY][APPLY_CURRENT_CREATURE_VARIATION]")
            .contains("not empty")
    );
    assert!(refusal("").contains("define no creature"));
}

#[test]
fn code_page_437_is_read() {
    assert_eq!(decode(b"[NAME:gr\x81n]\r\n", Default::default()), "[NAME:grün]\n");
}

#[test]
fn a_rulebook_states_all_that_raws_do() {
    let book = fortress_with(
        "[CREATURE:ODD, \"ONE\"][CASTE:A][MALE][CASTE:A][FEMALE][SELECT_CASTE:ALL][NOREPRODUCTION][EGG_X:'\\']",
    );
    let again = rulebook::read(&rulebook::write(&book)).unwrap();
    assert_eq!(Draft::of(&again), Draft::of(&book));
}

#[test]
fn damaged_raws_give_a_game_or_a_fault() {
    let text = concat!(
        include_str!("../../../../games/fortress/creature_fortress.txt"),
        include_str!("../../../../games/fortress/body_fortress.txt")
    );
    let mut random = Random::new(0);
    let mut games = 0;
    for _ in 0..300 {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..1 + random.below(30) {
            let at = random.below(bytes.len());
            bytes[at] = random.pick(b"[]:\n-09'|\0\x81 ");
        }
        if let Ok(raws) = read("Test", &[layer(&[&decode(&bytes, Default::default())])]) {
            assert_eq!(
                Draft::of(&rulebook::read(&rulebook::write(&raws.book)).unwrap()),
                Draft::of(&raws.book)
            );
            games += 1;
        }
    }
    assert!((100..300).contains(&games), "{games}");
}

#[test]
fn a_family_is_named_after_its_file_in_any_case() {
    let family = |name: &str| super::family_of(&RawFile { name: name.into(), text: String::new() }).text;
    assert_eq!(
        ["a/creature_pets.txt", "CREATURE_pets.TXT", "my_pets"].map(family),
        ["pets", "pets", "my_pets"]
    );
}
