//! Compares the egg planner with searches that try everything, in small random games.

mod brute_force;

use std::fmt::Write;

use self::brute_force::Model;
use crate::domain::breeding::drawn::{Chances, Keeper, eggs_for_nine_in_ten};
use crate::domain::formats::rulebook;
use crate::domain::game::{Rulebook, SkillIx, SpeciesIx};
use crate::domain::ids::AnimalId;
use crate::domain::planner::tests::{patient, seeds};
use crate::domain::planner::{EggTerms, Owned, Planner, Policy, Request};
use crate::domain::stable::{Sex, Traits};
use crate::testing::{Random, fits_odds};

const SLOTS: usize = 3;
const SPECIES: usize = 6;
const HP: usize = 0;
const GOOD_HP: u16 = 8;

fn random_game(random: &mut Random) -> Rulebook {
    let child_rules = random.pick(&["mean_power", "mean_power", "mean_power", "ordered_pair"]);
    let sexes = random.pick(&["two", "two", "two", "two", "none"]);
    let mut text = format!(
        "name = 'Eggs'\nhabitats = 'Wild'\nfamilies.f = {{}}\nbirth = {{ max_skills = {SLOTS}, stats.max = 9 }}\n"
    );
    text += "skills = { k0 = {}, k1 = {}, k2 = { weight = 1 }, k3 = { weight = 1 }, k4 = { weight = 2 } }\n";
    writeln!(
        text,
        "[mechanics]\nsexes = '{sexes}'\nchild = '{child_rules}'\ninheritance = 'drawn'\nlevels = 'none'"
    )
    .unwrap();
    text += "draws = { inherited = [3, 2, 1], added = [2, 1, 1], boost = 'Cake', sex_changer = 'Wand', ";
    text += "stats = [{ copied = ['hp'], weight = 2 }, { copied = ['atk'], weight = 1 }] }\n";
    for species in 0..SPECIES {
        writeln!(
            text,
            "[species.s{species}]\nfamily = 'f'\nskills = [{}]",
            random.pick(&["", "", "'k0'", "'k2'"])
        )
        .unwrap();
        writeln!(text, "found_in = [{}]", random.pick(&["", "", "'Wild'"])).unwrap();
        if sexes == "two" {
            writeln!(text, "female_percent = {}", random.pick(&[50, 50, 50, 50, 20, 70, 100])).unwrap();
        }
        if child_rules == "mean_power" {
            writeln!(text, "power = {}", 10 * species + random.below(10)).unwrap();
        }
        if child_rules == "ordered_pair" || species > 0 && random.one_in(4) {
            // No two species have a rule for the same pair, in either order.
            let base = (species + SPECIES - 1) % SPECIES;
            let sex = if child_rules == "mean_power" && sexes == "two" {
                random.pick(&["", ", base_sex = 'male'", ", base_sex = 'female'"])
            } else {
                ""
            };
            writeln!(text, "bred_from = [{{ base = 's{base}', mate = 's{}'{sex} }}]", random.below(base + 1))
                .unwrap();
        }
    }
    rulebook::read(&text).unwrap_or_else(|faults| panic!("{faults:?}\n{text}"))
}

fn random_request(book: &Rulebook, random: &mut Random) -> Request {
    let owned = Vec::from_iter((0..2 + random.below(4)).map(|position| {
        let sex = book.stored_sex([Sex::Male, Sex::Female][position % 2]);
        let mut traits = Traits::new(SpeciesIx::new(random.below(SPECIES)), sex);
        traits.known_skills = (0..5).filter(|_| random.one_in(3)).take(SLOTS).map(SkillIx::new).collect();
        traits.stats[HP] = Some(random.pick(&[1, 9]));
        let policy =
            if random.one_in(15) { random.pick(&[Policy::Keep, Policy::MustUse]) } else { Policy::MayUse };
        Owned {
            id: AnimalId::from_u128(position as u128),
            label: position.to_string(),
            traits,
            policy,
            offer: None,
        }
    }));
    let target = SpeciesIx::new(random.below(SPECIES));
    let mut eggs = EggTerms {
        max_other_skills: random.pick(&[None, None, Some(0), Some(1)]),
        may_boost: random.one_in(8),
        may_change_sex: book.has_sexes() && random.one_in(8),
        ..EggTerms::default()
    };
    eggs.min_stats[HP] = random.one_in(8).then_some(GOOD_HP);
    Request {
        owned,
        eggs,
        skills: (0..2).filter(|_| !random.one_in(3)).map(SkillIx::new).collect(),
        sex: random.pick(&[None, None, None, Some(Sex::Female)]).filter(|_| book.has_sexes()),
        habitats: (!random.one_in(4)).then(Vec::new),
        avoid: Some(SpeciesIx::new(random.below(SPECIES)))
            .filter(|&avoided| avoided != target && random.one_in(8))
            .into_iter()
            .collect(),
        fresh: random.one_in(4),
        catch_cost: random.pick(&[1, 5]),
        ..Request::new(book, target)
    }
}

#[test]
fn plans_cost_no_more_than_the_cheapest_tree_and_what_their_steps_add_up_to() {
    let [mut solved, mut impossible, mut shared] = [0; 3];
    for seed in seeds(400) {
        let mut random = Random::new(seed);
        let book = random_game(&mut random);
        let request = random_request(&book, &mut random);
        let model = Model::new(&book, &request);
        let tree = model.cheapest_tree();
        match Planner::new(&book).plan(&book, &request, &patient()) {
            Ok(plans) => {
                let [cost, bound] = plans[0].costs();
                assert!((model.cost_of(&plans[0]) - cost).abs() < 1e-6, "seed {seed}");
                assert!(
                    bound <= cost && cost <= tree + 1e-6 && tree.is_finite(),
                    "seed {seed}: {bound} {cost} {tree}"
                );
                assert!(plans[0].hatching.as_ref().unwrap().is_no_dearer_than_any_tree, "seed {seed}");
                solved += 1;
                shared += usize::from(cost < tree - 1e-6);
            }
            Err(unreachable) => {
                assert!(unreachable.proven && tree.is_infinite(), "seed {seed}: {tree}");
                impossible += 1;
            }
        }
    }
    assert!(solved > 100 && impossible > 50 && shared > 5, "{solved} {impossible} {shared}");
}

#[test]
fn no_plan_that_shares_is_below_the_bound_and_few_are_below_the_cost() {
    let [mut compared, mut beaten] = [0; 2];
    for seed in seeds(300) {
        let mut random = Random::new(seed);
        let book = random_game(&mut random);
        let request = Request { habitats: Some(Vec::new()), ..random_request(&book, &mut random) };
        let Ok(plans) = Planner::new(&book).plan(&book, &request, &patient()) else { continue };
        let [cost, bound] = plans[0].costs();
        let model = Model::new(&book, &request);
        let mut best = cost.min(model.ready_cost());
        model.cheapest_with_sharing(
            &Vec::from_iter(model.leaves().into_iter().map(|(part, _)| part)),
            0.0,
            3,
            &mut best,
        );
        assert!(bound <= best + 1e-6, "seed {seed}: {bound} {best}");
        compared += 1;
        beaten += usize::from(best < cost - 1e-6);
    }
    assert!(compared > 60 && beaten * 50 <= compared, "{beaten} of {compared}");
}

#[test]
fn several_plans_end_in_different_pairs_and_come_cheapest_first() {
    let mut most = 0;
    for seed in seeds(100) {
        let mut random = Random::new(seed);
        let book = random_game(&mut random);
        let request = Request { count: 3, ..random_request(&book, &mut random) };
        let Ok(plans) = Planner::new(&book).plan(&book, &request, &patient()) else { continue };
        let model = Model::new(&book, &request);
        assert!(plans.iter().all(|plan| (model.cost_of(plan) - plan.costs()[0]).abs() < 1e-6), "seed {seed}");
        assert!(
            plans.is_sorted_by(
                |cheaper, dearer| cheaper != dearer && cheaper.costs()[0] <= dearer.costs()[0] + 1e-6
            ),
            "seed {seed}"
        );
        most = most.max(plans.len());
    }
    assert_eq!(most, 3);
}

#[test]
fn a_million_eggs_hatch_as_the_formula_says() {
    const EGGS: usize = 1_000_000;
    let book = rulebook::read(include_str!("../../../../../games/palworld/rulebook.toml")).unwrap();
    let chances = Chances::of(&book).unwrap();
    // The formula leaves luck out, so the parents have skills that no egg gains at random.
    let rare = Vec::from_iter(book.current_skills().filter(|&skill| book[skill].weight == 0));
    let parent = |skills: &[SkillIx], hp| Traits {
        known_skills: skills.to_vec(),
        stats: [Some(hp), None, Some(hp), Some(0), None, None],
        ..Traits::new(SpeciesIx::new(0), Sex::Male)
    };
    let parents = [parent(&rare[..4], 100), parent(&rare[2..6], 0)];
    let wanting = |count: usize, max_other_skills| Keeper {
        skills: rare[..count].to_vec(),
        max_other_skills,
        ..Keeper::default()
    };
    let stats = |hp, atk| Keeper { min_stats: [hp, None, atk, None, None, None], ..Keeper::default() };
    let rolled = 1.0 / 101.0;
    let cases = [
        (wanting(3, None), 3.0 / 100.0),
        (wanting(3, Some(0)), 1.0 / 250.0),
        (wanting(1, None), 2.0 / 6.0),
        (wanting(4, None), 0.1 / 15.0),
        (wanting(0, Some(1)), 0.4 * 0.4),
        (stats(Some(100), None), 12.0 / 18.0 * 0.5 + 6.0 / 18.0 * rolled),
        (
            stats(Some(100), Some(100)),
            7.0 / 18.0 * 0.25 + 8.0 / 18.0 * 0.5 * rolled + 3.0 / 18.0 * rolled * rolled,
        ),
    ];
    let mut counts = [0; 7];
    for seed in 0..EGGS as i32 {
        let (known_skills, stats) = chances.hatch(parents.each_ref(), seed, false);
        let egg = Traits { known_skills, stats, ..parents[0].clone() };
        counts
            .iter_mut()
            .zip(&cases)
            .for_each(|(count, (keeper, _))| *count += usize::from(keeper.accepts(&egg)));
    }
    for (count, (keeper, odds)) in counts.into_iter().zip(cases) {
        assert!(
            (keeper.odds(chances, parents.each_ref(), SpeciesIx::new(0), false) - odds).abs() < 1e-12,
            "{keeper:?}"
        );
        assert!(fits_odds(count, EGGS, odds), "{count} of {keeper:?}");
    }
    let boosted = (0..10_000)
        .map(|seed| chances.hatch(parents.each_ref(), seed, true).0)
        .inspect(|skills| assert_eq!(skills.len(), 4));
    assert!(fits_odds(
        boosted.filter(|skills| rare[..3].iter().all(|skill| skills.contains(skill))).count(),
        10_000,
        0.2
    ));
}

#[test]
fn nine_chances_in_ten_take_the_fewest_eggs_that_give_them() {
    assert_eq!([1.0, 0.9, 0.5, 0.1, 1.0 / 700.0].map(eggs_for_nine_in_ten), [1, 1, 4, 22, 1611]);
}
