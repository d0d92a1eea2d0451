//! Compares the planner with brute force in random games that mix the mechanics.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;

use super::{patient, random_request, seeds};
use crate::domain::breeding::chosen::held_skills;
use crate::domain::breeding::{Pair, child, gives, obstacles, outcomes};
use crate::domain::formats::rulebook;
use crate::domain::game::{Couple, Rulebook, Side, SkillIx, SpeciesIx};
use crate::domain::planner::{Cast, Plan, Planner, Policy, Progress, Record, Request, Source, Step};
use crate::domain::stable::{Sex, Traits};
use crate::testing::Random;

fn random_rule(random: &mut Random, child_rules: &str, has_plus: bool) -> (String, String) {
    let mut side = || match random.below(if child_rules == "mean_power" { 5 } else { 9 }) {
        number @ 0..5 => format!("s{number}"),
        7.. if child_rules == "offer" => {
            let one = random.below(5);
            format!("parents:s{one}:s{}", one + random.below(5 - one))
        }
        number => format!("family:f{}", number % 2),
    };
    let mut sides = [side(), side()];
    if child_rules != "ordered_pair" {
        sides.sort();
    }
    let mut key = format!("base = '{}', mate = '{}'", sides[0], sides[1]);
    let mut extra = String::new();
    if has_plus && child_rules != "mean_power" {
        key += &format!(", min_plus = {}", random.pick(&[0, 0, 0, 2]));
    }
    if has_plus && child_rules == "ordered_pair" {
        key += &format!(", min_child_plus = {}, link = {}", random.pick(&[0, 0, 2, 3, 4]), random.one_in(8));
        extra = format!(", extra_plus = {}", random.pick(&[0, 0, 1, 2]));
    }
    if child_rules == "offer" && key.contains("family") && random.one_in(2) {
        key += &format!(", rank = 'r{}'", random.below(2));
    }
    (key, extra)
}

fn random_game(random: &mut Random) -> Rulebook {
    let sexes = random.pick(&["none", "two"]);
    let child_rules = random.pick(&["ordered_pair", "ordered_pair", "offer", "offer", "mean_power"]);
    let levels = random.pick(&["none", "level", "level_and_plus", "level_and_plus"]);
    let mut text = String::from(
        "name = 'Mixed'\nhabitats = ['H0', 'H1']\neditions = ['E0', 'E1']\nfamilies = { f0 = {}, f1 = {} }\nskills = { k0 = {}, k1 = {}, k2 = {}, k3 = {} }\n",
    );
    writeln!(text, "[mechanics]\nsexes = '{sexes}'\nchild = '{child_rules}'\nlevels = '{levels}'").unwrap();
    text += "inheritance = 'chosen'\nranks = ['r0', 'r1']\n[birth]\nmax_skills = 2\n";
    if levels != "none" {
        text += "min_level = 2\nmax_level = 7\n";
    }
    let has_plus = levels == "level_and_plus";
    if has_plus {
        text += "max_plus = 5\nplus_bonuses = [{ level_sum = 0, bonus = 1 }, { level_sum = 8, bonus = 2 }]\n";
    }
    let mut written = HashSet::new();
    for species in 0..5 {
        writeln!(
            text,
            "[species.s{species}]\nfamily = 'f{}'\nrank = 'r{}'",
            random.below(2),
            random.below(2)
        )
        .unwrap();
        writeln!(text, "skills = [{}]", random.pick(&["", "'k0'", "'k1'", "'k2'", "'k0', 'k3'"])).unwrap();
        writeln!(text, "found_in = [{}]", random.pick(&["", "", "'H0'", "'H1'"])).unwrap();
        if sexes == "two" {
            writeln!(text, "female_percent = {}", random.pick(&[0, 50, 50, 50, 100])).unwrap();
        }
        if child_rules == "mean_power" {
            writeln!(text, "power = {}", random.below(20)).unwrap();
        }
        let count = random.below(if child_rules == "mean_power" { 2 } else { 4 });
        let rules = (0..count)
            .map(|_| random_rule(random, child_rules, has_plus))
            .filter(|(key, _)| written.insert(key.clone()));
        writeln!(
            text,
            "bred_from = [{}]",
            Vec::from_iter(rules.map(|(key, extra)| format!("{{ {key}{extra} }}"))).join(", ")
        )
        .unwrap();
    }
    rulebook::read(&text).unwrap_or_else(|faults| panic!("{faults:?}\n{text}"))
}

/// One for the usual mechanics, without what this game lacks.
fn fitting_request(book: &Rulebook, random: &mut Random) -> Request {
    let mut request = random_request(book, random);
    request.skills.truncate(2);
    request.plus = request.plus.min(book.birth.max_plus);
    request.level = request.level.clamp(book.birth.min_level, book.birth.max_level);
    request.sex = request.sex.filter(|_| book.has_sexes());
    request.link &= book.has_link();
    for traits in request.owned.iter_mut().map(|owned| &mut owned.traits) {
        traits.sex = book.stored_sex(traits.sex);
        traits.plus = traits.plus.min(book.birth.max_plus);
        traits.inherited_skills.clear();
        traits.known_skills.extend(
            Some(SkillIx::new(random.below(4)))
                .filter(|skill| !traits.known_skills.contains(skill) && random.one_in(2)),
        );
        traits.parent_species =
            random.one_in(2).then(|| Couple::new([(); 2].map(|()| SpeciesIx::new(random.below(5)))));
    }
    request
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Individual {
    species: SpeciesIx,
    /// `None` is whichever is needed.
    sex: Option<Sex>,
    plus: u8,
    level: u8,
    /// A bit for each wanted skill that it holds. There is room for all of them.
    skills: u8,
    parents: Option<Couple>,
    /// A bit for each owned animal that went into it.
    spent: u8,
    is_bred: bool,
}

fn wanted_among(request: &Request, skills: &[SkillIx]) -> u8 {
    request
        .skills
        .iter()
        .enumerate()
        .fold(0, |bits, (bit, skill)| bits | u8::from(skills.contains(skill)) << bit)
}

fn children(book: &Rulebook, request: &Request, [base, mate]: [Individual; 2]) -> Vec<Individual> {
    if base.spent & mate.spent != 0 || base.sex.is_some() && base.sex == mate.sex {
        return Vec::new();
    }
    let traits = [base, mate].map(|parent| Traits {
        plus: parent.plus,
        level: request.breeding_level(book, parent.species, parent.plus, parent.level),
        parent_species: parent.parents,
        ..Traits::new(parent.species, Sex::Unknown)
    });
    let mut children = Vec::new();
    for link in [false, request.link] {
        for born in outcomes(book, Pair::of(book, &traits[0], &traits[1], link)) {
            let made = child(book, traits.each_ref(), link, born.species, Sex::Unknown);
            children.push(Individual {
                species: born.species,
                sex: None,
                plus: made.plus,
                level: 1,
                skills: base.skills | mate.skills | wanted_among(request, &book[born.species].skills),
                parents: made.parent_species.filter(|&couple| is_asked_for(book, couple)),
                spent: base.spent | mate.spent,
                is_bred: true,
            });
        }
    }
    children
}

fn is_asked_for(book: &Rulebook, couple: Couple) -> bool {
    book.rules.iter().any(|rule| [rule.base, rule.mate].contains(&Side::ChildOf(couple)))
}

fn least_cost(book: &Rulebook, request: &Request) -> Option<u64> {
    let mut queue = BTreeSet::new();
    for species in book.current_species().filter(|&species| request.can_catch(book, species)) {
        let skills = wanted_among(request, &book[species].skills);
        let wild = Individual {
            species,
            sex: book[species].only_sex(),
            plus: 0,
            level: 1,
            skills,
            parents: None,
            spent: 0,
            is_bred: false,
        };
        queue.insert((u64::from(request.catch_cost), wild));
    }
    let mut required = 0;
    for (position, owned) in
        request.owned.iter().enumerate().filter(|(_, owned)| owned.policy != Policy::Keep)
    {
        let Traits { species, sex, plus, level, parent_species: parents, .. } = owned.traits;
        let skills = wanted_among(request, &held_skills(book, &owned.traits));
        queue.insert((
            0,
            Individual {
                species,
                sex: book.has_sexes().then_some(sex),
                plus,
                level,
                skills,
                parents,
                spent: 1 << position,
                is_bred: false,
            },
        ));
        required |= u8::from(owned.policy == Policy::MustUse) << position;
    }
    let mut settled: Vec<(u64, Individual)> = Vec::new();
    let mut seen = HashSet::new();
    while let Some((cost, found)) = queue.pop_first() {
        if request.avoid.contains(&found.species) || !seen.insert(found) {
            continue;
        }
        let is_goal = found.species == request.target
            && found.plus >= request.plus
            && found.skills == wanted_among(request, &request.skills)
            && request.sex.zip(found.sex).is_none_or(|(wanted, actual)| wanted == actual)
            && (found.is_bred || !request.fresh)
            && found.spent & required == required;
        if is_goal {
            return Some(cost);
        }
        settled.push((cost, found));
        for &(other_cost, other) in &settled {
            let both =
                [[found, other], [other, found]].into_iter().flat_map(|pair| children(book, request, pair));
            queue.extend(
                both.filter(|child| !seen.contains(child))
                    .map(|child| (cost + other_cost + u64::from(request.breed_cost), child)),
            );
        }
    }
    None
}

/// Plays a plan through the birth code, picking just the skills that it names.
fn replay(book: &Rulebook, request: &Request, plan: &Plan) {
    let mut farm: Vec<Traits> = Vec::new();
    for (position, monster) in plan.monsters.iter().enumerate() {
        let sex = monster.sex.unwrap_or(Sex::Unknown);
        let mut traits = match (&monster.source, plan.step_of(position).map(|step| plan.steps[step])) {
            (Source::Owned { id, .. }, _) => {
                request.owned.iter().find(|owned| owned.id == *id).unwrap().traits.clone()
            }
            (_, None) => monster.on_arrival(book, sex),
            (_, Some(step)) => {
                let [base, mate] = step.parents().map(|parent| &farm[parent]);
                assert_eq!(obstacles(book, base, mate), []);
                assert!(gives(book, Pair::of(book, base, mate, step.link), monster.species).is_some());
                let choices =
                    [held_skills(book, base), held_skills(book, mate), book[monster.species].skills.clone()]
                        .concat();
                let known_skills = plan.skills_of(position);
                assert!(known_skills.iter().all(|skill| choices.contains(skill)));
                Traits { known_skills, ..child(book, [base, mate], step.link, monster.species, sex) }
            }
        };
        assert_eq!(traits.plus, monster.plus);
        traits.level = monster.level.unwrap_or(1);
        farm.push(traits);
    }
    let result = farm.last().unwrap();
    assert!(result.species == request.target && result.plus >= request.plus && plan.is_well_formed());
    assert!(request.skills.iter().all(|skill| held_skills(book, result).contains(skill)));
}

#[test]
fn plans_in_mixed_mechanics_cost_what_brute_force_finds() {
    let [mut solved, mut impossible, mut by_grandparents, mut by_child_plus] = [0; 4];
    for seed in seeds(2500) {
        let mut random = Random::new(seed);
        let book = random_game(&mut random);
        let request = fitting_request(&book, &mut random);
        match (Planner::new(&book).plan(&book, &request, &patient()), least_cost(&book, &request)) {
            (Ok(plans), Some(cost)) => {
                let plan = &plans[0];
                assert_eq!((plan.cost, plan.lower_bound), (cost, cost as f64), "seed {seed}");
                replay(&book, &request, plan);
                if request.owned.is_empty() {
                    assert_eq!(
                        Progress::of(&book, plan, &request, Record::default(), &Cast::default()).setbacks,
                        [],
                        "seed {seed}"
                    );
                }
                let needs_grandparents = |step: &Step| {
                    let pair = Pair::of_species(
                        &book,
                        step.parents().map(|parent| plan.monsters[parent].species),
                        u8::MAX,
                        false,
                    );
                    book.has_offers() && gives(&book, pair, plan.monsters[step.offspring].species).is_none()
                };
                by_grandparents += usize::from(plan.steps.iter().any(needs_grandparents));
                by_child_plus += usize::from(plan.steps.iter().any(|step| step.min_child_plus > 0));
                solved += 1;
            }
            (Err(unreachable), None) => {
                assert!(unreachable.proven, "seed {seed}");
                impossible += 1;
            }
            (planned, expected) => panic!("seed {seed}: {planned:?}, but brute force finds {expected:?}"),
        }
    }
    assert!(
        solved > 800 && impossible > 200 && by_grandparents > 15 && by_child_plus > 15,
        "{solved} {impossible} {by_grandparents} {by_child_plus}"
    );
}
