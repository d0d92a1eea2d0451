use super::*;
use crate::domain::formats::rulebook;
use crate::domain::game::{Rulebook, SpeciesIx};
use crate::domain::stable::Sex::{Female, Male, Unknown};
use crate::domain::stable::Traits;
use crate::testing::{Random, dwm2, monster, random_rulebook, skills};

fn gives(base: &str, mate: &str, plus: u8, link: bool) -> &'static str {
    let [base, mate] = [base, mate].map(|name| dwm2().names.species.find(name).unwrap());
    &dwm2()[outcome(dwm2(), Pair::of_species(dwm2(), [base, mate], plus, link)).species].name
}

fn bred(base: &Traits, mate: &Traits, link: bool) -> Traits {
    child(dwm2(), [base, mate], link, outcome(dwm2(), Pair::of(dwm2(), base, mate, link)).species, Male)
}

#[test]
fn the_most_specific_rule_wins() {
    let rule = |base: &str, mate: &str| format!("bred_from = [{{ base = '{base}', mate = '{mate}' }}]");
    let rules = [rule("A", "B"), rule("A", "family:f"), rule("family:f", "B"), rule("family:f", "family:f")];
    for (dropped, expected) in ["R0", "R1", "R2", "R3", "A"].into_iter().enumerate() {
        let mut text = "name='x'\nfamilies.f={}\nspecies.A.family='f'\nspecies.B.family='f'\n".to_owned();
        for (rank, rule) in rules.iter().enumerate().skip(dropped).rev() {
            text += &format!("species.R{rank} = {{ family = 'f', {rule} }}\n");
        }
        let book = rulebook::read(&text).unwrap();
        let pair = Pair::of_species(&book, [0, 1].map(SpeciesIx::new), 0, false);
        assert_eq!(book[outcome(&book, pair).species].name, expected);
    }
}

#[test]
fn gates_and_the_link_change_the_child() {
    assert_eq!(gives("DragonKid", "DragonKid", 3, false), "Dragon");
    assert_eq!(gives("DragonKid", "DragonKid", 4, false), "GreatDrak");
    assert_eq!(gives("Roboster1", "Roboster1", 4, false), "Roboster1");
    assert_eq!(gives("Roboster1", "Roboster1", 0, true), "Roboster2");
    assert_eq!(gives("Blizzardy", "Vampirus", 0, true), "RainHawk");
}

#[test]
fn the_plus_bonus_follows_the_level_sum() {
    let bonuses = [(20, 1), (39, 1), (40, 2), (59, 2), (60, 3), (75, 3), (76, 4), (99, 4), (100, 5)];
    for (sum, bonus) in bonuses {
        assert_eq!(child_plus(&dwm2().birth, [2, 7], [10, sum - 10], false), 7 + bonus);
    }
    assert_eq!(child_plus(&dwm2().birth, [2, 7], [10, 10], true), 3);
    assert_eq!(child_plus(&dwm2().birth, [97, 0], [50, 50], false), 99);
}

#[test]
fn stats_gain_their_percentages() {
    let with_hp = |hp, level, plus| {
        let mut parent = monster("Slime", Male, level, plus);
        parent.stats[0] = Some(hp);
        parent
    };
    let hp = |base: Traits, mate: Traits, link| bred(&base, &mate, link).stats[0];
    assert_eq!(hp(with_hp(403, 10, 0), with_hp(404, 10, 0), false), Some(201));
    assert_eq!(hp(with_hp(403, 10, 0), with_hp(404, 10, 0), true), Some(208));
    assert_eq!(hp(with_hp(403, 40, 0), with_hp(404, 43, 1), false), Some(212));
    assert_eq!(hp(with_hp(403, 40, 0), with_hp(404, 42, 1), false), Some(201));
    assert_eq!(hp(with_hp(403, 10, 5), with_hp(404, 10, 7), false), Some(206));
    assert_eq!(hp(with_hp(403, 10, 5), with_hp(404, 10, 6), false), Some(201));
    assert_eq!(hp(with_hp(403, 10, 4), with_hp(404, 10, 6), false), Some(201));
    assert_eq!(hp(with_hp(403, 55, 5), with_hp(404, 55, 5), true), Some(222));
    assert_eq!(hp(with_hp(403, 10, 0), monster("Slime", Female, 10, 0), false), None);
}

#[test]
fn only_natural_and_known_skills_pass_on() {
    let mut base = monster("Slime", Male, 20, 0);
    base.known_skills = skills(&["Blazemore"]);
    base.inherited_skills = skills(&["Blaze", "Chance"]);
    let child = bred(&base, &monster("Healer", Female, 10, 0), false);
    assert_eq!(child.known_skills, []);
    let expected = ["Blaze", "Firebal", "Heal", "HealUs", "MegaMagic", "Radiant", "Upper"];
    assert_eq!(learnable(dwm2(), &child), skills(&expected));
}

#[test]
fn known_skills_lead_to_upgrades_and_combinations() {
    let mut slime = monster("Slime", Male, 20, 0);
    slime.known_skills = skills(&["Firebane", "Blazemore", "ChargeUp"]);
    let expected = ["Blazemost", "Firebolt", "FireSlash", "MegaMagic", "Radiant"];
    assert_eq!(learnable(dwm2(), &slime), skills(&expected));
}

#[test]
fn every_obstacle_is_named() {
    let slime = |sex, level| monster("Slime", sex, level, 0);
    assert_eq!(obstacles(dwm2(), &slime(Male, 10), &slime(Female, 10)), []);
    assert_eq!(
        obstacles(dwm2(), &slime(Male, 10), &slime(Male, 9)),
        [Obstacle::BelowLevel(Role::Mate), Obstacle::SameSex]
    );
    assert_eq!(
        obstacles(dwm2(), &slime(Unknown, 10), &slime(Male, 10)),
        [Obstacle::NeitherMaleNorFemale(Role::Base)]
    );
}

#[test]
fn sexes_are_drawn_at_the_species_share() {
    for (name, expected) in
        [("Zoma", 0..=0), ("Metaly", 150..=250), ("Slime", 920..=1080), ("Slabbit", 1750..=1850)]
    {
        let species = dwm2().names.species.find(name).unwrap();
        let females = (0..2000).filter(|&seed| draw_sex(dwm2(), species, seed) == Female).count();
        assert!(expected.contains(&females), "{name}: {females}");
    }
}

#[test]
fn the_generator_behind_stored_seeds_is_chacha8() {
    // ChaCha8's published stream for an all-zero key begins 3e 00 ef 2f 89 5f 40 d6.
    let roll = (0xd640_5f89_2fef_003e_u64 % 100) as u8;
    for (female_percent, sex) in [(roll, Male), (roll + 1, Female)] {
        let text =
            format!("name='x'\nfamilies.f={{}}\nspecies.A={{family='f',female_percent={female_percent}}}");
        assert_eq!(draw_sex(&rulebook::read(&text).unwrap(), SpeciesIx::new(0), 0), sex);
    }
}

fn assert_recipes_cover_each_pair_once(book: &Rulebook, pluses: &[u8]) {
    let recipes = recipes(book);
    for (&plus, link) in pluses.iter().flat_map(|plus| [(plus, false), (plus, true)]) {
        let mut covered = std::collections::HashSet::new();
        let ruled_out = if link { Link::Never } else { Link::Only };
        for recipe in recipes.iter().filter(|r| r.plus.contains(&plus) && r.link != ruled_out) {
            let mates = recipe.mates.members(book);
            for base in recipe.bases.members(book) {
                for &mate in &mates {
                    assert_eq!(
                        outcome(book, Pair::of_species(book, [base, mate], plus, link)).species,
                        recipe.offspring
                    );
                    assert!(recipe.bases.contains(book, base) && recipe.mates.contains(book, mate));
                    assert!(covered.insert((base, mate)));
                }
            }
        }
        assert_eq!(covered.len(), book.species.len().pow(2));
    }
}

#[test]
fn recipes_agree_with_outcomes() {
    assert_recipes_cover_each_pair_once(dwm2(), &[0, 4, 5]);
    for seed in 0..300 {
        let book = rulebook::read(&random_rulebook(&mut Random::new(seed))).unwrap();
        assert_recipes_cover_each_pair_once(&book, &[0, 1, 2, 3, 4]);
    }
}
