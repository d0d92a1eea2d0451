use super::{CheckedPlanFile, plan_file};
use crate::domain::formats::rulebook;
use crate::domain::planner::tests::{patient, random_request};
use crate::domain::planner::{Planner, Request};
use crate::domain::stable::Sex;
use crate::testing::{POND, Random, dwm2, random_rulebook};

fn read(text: &str) -> CheckedPlanFile {
    CheckedPlanFile::read(dwm2(), text, &patient())
}

fn problems(text: &str) -> Vec<String> {
    read(text)
        .problems
        .iter()
        .map(|problem| format!("{} {:?}: {}", problem.place.line, problem.severity, problem.message))
        .collect()
}

#[test]
fn a_monster_is_its_kind_sex_and_index_at_its_highest_plus() {
    let text = "Slime+4 + Slime/1 = KingSlime\nslime(m): Slash\nSLIME/7 + Dracky = wingslime\nSlime(M) + Slime(F) = slime+2";
    let checked = read(text);
    let specs: Vec<String> = checked.monsters.iter().map(|monster| monster.spec.to_string()).collect();
    assert_eq!(
        specs,
        ["Slime+4", "Slime/1", "KingSlime", "Slime(M)", "SLIME/7", "Dracky", "WingSlime", "Slime(F)"]
    );
    assert_eq!(checked.monsters[3].name.as_deref(), Some("Slash"));
    assert_eq!(checked.formulas.iter().map(|formula| formula.places[0].line).collect::<Vec<_>>(), [4, 1, 3]);
    assert_eq!(checked.errors().count(), 0);
    assert!(
        problems(text).contains(&"4 Warning: +4 needs the parents' levels to add up to 76 or more".into())
    );
}

#[test]
fn each_kind_of_mistake_is_named() {
    for (text, expected) in [
        (
            "Slime + Drackey = WingSlime",
            "1 Error: there is no species or family named \"Drackey\"; did you mean Dracky?",
        ),
        ("Slime + Dracky = Healer", "1 Error: Slime + Dracky gives WingSlime, not Healer"),
        (
            "Slime+3 + Slime/1 = KingSlime",
            "1 Error: KingSlime needs a parent of +4 or more; at +3, Slime + Slime gives Slime",
        ),
        (
            "DragonKid+4 + DragonKid/1 = Dragon",
            "1 Error: at +4, DragonKid + DragonKid gives GreatDrak; Dragon needs parents with less plus",
        ),
        ("Slime(F) + Dracky(F) = WingSlime", "1 Error: both parents are female"),
        (
            "Slime + Slime = Slime/2",
            "1 Error: Slime is already used on line 1; a second one needs its own index, such as /3",
        ),
        (
            "Slime + Dracky = WingSlime\nSlime/1 + Picky = WingSlime",
            "2 Error: WingSlime is already bred on line 1",
        ),
        (
            "Slime + Slime/1 = Slime/2\nSlime/2 + Slime/3 = Slime",
            "2 Error: Slime is its own ancestor, in a loop through lines 2 and 1",
        ),
        ("Slime+100 + Dracky = WingSlime", "1 Error: no monster has more than +99"),
        (
            "Slime + BigRoost = WonderEgg",
            "1 Warning: this needs the link cable; without it, Slime + BigRoost gives WingSlime",
        ),
        (
            "Slime + Dracky = WingSlime+7",
            "1 Warning: +7 needs the parents' levels to add up to 100 or more, and one of them to be +2 or more",
        ),
        (
            "Slime + Dracky = SLIME\nSlime(M): Al",
            "2 Warning: Slime(M) is named, but is in no formula; its sex and index must match",
        ),
    ] {
        assert_eq!(problems(text), [expected]);
    }
}

#[test]
fn plus_that_breeding_gives_need_not_be_written() {
    let chain: String = (0..4).map(|n| format!("Slime/{n} + Healer/{n} = Slime/{}\n", n + 1)).collect();
    assert_eq!(problems(&(chain + "Slime/4 + Slime/9 = KingSlime")), [""; 0]);
}

#[test]
fn a_family_formula_names_its_exceptions() {
    assert_eq!(
        problems("BIRD(F) + Metaly(M)+2 = Blizzardy"),
        [
            "1 Warning: this holds for 25 of the 27 members of BIRD: Picky gives Dracky and Garudian gives LandOwl"
        ]
    );
}

#[test]
fn a_plan_file_becomes_a_plan_with_the_levels_that_its_plus_needs() {
    let checked = read("Slime+4 + Slime/1 = KingSlime\nSlime(M) + SLIME = Slime");
    let plan =
        checked.to_plan(dwm2(), &Request::new(dwm2(), crate::domain::game::SpeciesIx::new(0)), &[]).unwrap();
    let [base, mate] = plan.steps[0].parents().map(|parent| &plan.monsters[parent]);
    assert_eq!((base.level.unwrap() + mate.level.unwrap(), mate.sex, plan.cost), (76, Some(Sex::Female), 5));
    assert!(!mate.places().is_empty());
}

#[test]
fn a_monster_that_breeds_twice_is_not_saved_as_two() {
    let book = rulebook::read(&POND.replace("[birth]", "[birth]\nconsumes_parents = false")).unwrap();
    for (text, expected) in [
        (
            "Firefly + Minnow = Skimmer\nSkimmer + Tadpole = Skimmer/1\nSkimmer/1 + Skimmer = Skimmer/2",
            "line 3: Skimmer is also a parent on line 2",
        ),
        (
            "Firefly + Minnow = Skimmer\nSkimmer + Minnow = Skimmer/1",
            "line 2: Minnow is also a parent on line 1",
        ),
    ] {
        let checked = CheckedPlanFile::read(&book, text, &patient());
        assert_eq!(checked.errors().count(), 0);
        let refusal =
            checked.to_plan(&book, &Request::new(&book, crate::domain::game::SpeciesIx::new(0)), &[]);
        assert!(refusal.is_err_and(|message| message.starts_with(expected)), "{text}");
    }
}

#[test]
fn every_computed_plan_reads_back_without_errors() {
    let mut steps = 0;
    for seed in 0..600 {
        let mut random = Random::new(seed);
        // One species shares its name with a family, and one holds the format's punctuation.
        let text = random_rulebook(&mut random)
            .replace("s0", "F0")
            .replace("species.s1", "species.'s1'")
            .replace("'s1'", "'a+\"(1)'");
        let book = rulebook::read(&text).unwrap();
        for plan in Planner::new(&book)
            .plan(&book, &random_request(&book, &mut random), &patient())
            .unwrap_or_default()
        {
            let text = plan_file(&book, &plan);
            let checked = CheckedPlanFile::read(&book, &text, &patient());
            assert_eq!(
                (checked.errors().next(), checked.formulas.len()),
                (None, plan.steps.len()),
                "seed {seed}\n{text}"
            );
            steps += plan.steps.len();
        }
    }
    assert!(steps > 300);
}
