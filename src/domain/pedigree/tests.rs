use std::sync::Arc;
use std::time::Duration;

use super::inbreeding::Method;
use super::*;
use crate::domain::deadline::Deadline;
use crate::domain::ids::AnimalId;
use crate::domain::stable::{Parents, Sex};
use crate::testing::Random;

fn patient() -> Deadline {
    Deadline::new(Duration::from_secs(3600), Arc::default())
}

fn id(number: u32) -> AnimalId {
    AnimalId::from_u128(number.into())
}

/// Each row is an animal, its sire and its dam, with 0 for unknown. A parent with no row is a founder.
fn lineage(rows: &[[u32; 3]]) -> Lineage {
    let known = |number| (number > 0).then(|| id(number));
    let founders = rows.iter().flatten().filter(|&&number| number > 0).map(|&number| [number, 0, 0]);
    let link = |[a, s, d]: [u32; 3]| Link {
        id: id(a),
        parents: Parents { sire: known(s), dam: known(d) },
        inbreeding: None,
    };
    Lineage::new(rows.iter().copied().chain(founders).map(link).collect())
        .unwrap()
        .completed(&patient())
        .unwrap()
}

/// Parents come first. Some are unknown, some are selfed, and generations overlap.
fn random_parents(random: &mut Random, size: usize) -> Vec<Couple> {
    let reach = random.pick(&[3, 10, 60, size]);
    let gaps = random.pick(&[2, 10, 1000]);
    let mut parent = |child: usize| {
        (child > 0 && !random.one_in(gaps)).then(|| (child - 1 - random.below(reach.min(child))) as u32)
    };
    (0..size).map(|child| [parent(child), parent(child)]).collect()
}

/// The textbook's recursion, memoised: an animal's kinship with an older one is the mean of its parents'.
fn textbook(parents: &[Couple]) -> Vec<Vec<f64>> {
    let mut table = vec![vec![0.0; parents.len()]; parents.len()];
    for (a, &[sire, dam]) in parents.iter().enumerate() {
        for b in 0..=a {
            let of =
                |x: Option<u32>, y: Option<u32>| x.zip(y).map_or(0.0, |(x, y)| table[x as usize][y as usize]);
            let other = Some(b as u32);
            let value = if a == b { 1.0 + of(sire, dam) } else { of(sire, other) + of(dam, other) } / 2.0;
            (table[a][b], table[b][a]) = (value, value);
        }
    }
    table
}

#[track_caller]
fn assert_near(ours: f64, expected: f64) {
    assert!((ours - expected).abs() < 1e-13, "{ours} is not {expected}");
}

const METHODS: [Method; 3] = [Method::Sweeps, Method::Climbs, Method::Table];

#[test]
fn all_methods_agree_with_the_textbook_in_any_order() {
    for seed in 0..300 {
        let mut random = Random::new(seed);
        let size = 1 + random.below(200);
        let parents = random_parents(&mut random, size);
        let table = textbook(&parents);
        let mut shuffled: Vec<usize> = (0..size).collect();
        (1..size).for_each(|at| shuffled.swap(at, random.below(at + 1)));
        let moved =
            |old: u32| shuffled.iter().position(|&candidate| candidate == old as usize).unwrap() as u32;
        let pedigree = Pedigree::new(
            shuffled.iter().map(|&old_number| parents[old_number].map(|p| p.map(moved))).collect(),
        )
        .unwrap();
        let expected: Vec<f64> =
            shuffled.iter().map(|&old_number| 2.0 * table[old_number][old_number] - 1.0).collect();
        let known: Vec<_> = expected
            .iter()
            .map(|&inbreeding| (seed % 2 == 0 && random.one_in(2)).then_some(inbreeding))
            .collect();
        for method in METHODS {
            let ours = pedigree.inbreeding_by(Some(method), &known, &patient()).unwrap();
            ours.iter().zip(&expected).for_each(|(&ours, &expected)| assert_near(ours, expected));
        }
    }
}

#[test]
fn sweeps_and_climbs_on_several_threads_agree_with_the_table() {
    let mut random = Random::new(1);
    let mut parent = |child: u32| (child >= 600).then(|| child / 600 * 600 - 1 - random.below(600) as u32);
    let pedigree = Pedigree::new((0..9_000).map(|child| [parent(child), parent(child)]).collect()).unwrap();
    let [sweeps, climbs, table] =
        METHODS.map(|method| pedigree.inbreeding_by(Some(method), &[None; 9_000], &patient()).unwrap());
    assert!(table[8_999] > 0.0);
    for ours in [sweeps, climbs] {
        ours.iter().zip(&table).for_each(|(&ours, &table)| assert_near(ours, table));
    }
}

#[test]
fn climbs_through_couples_for_life_agree_with_the_textbook() {
    for seed in 0..100 {
        let mut random = Random::new(seed);
        let mut parents: Vec<Couple> = vec![[None; 2]; 2 + random.below(20)];
        let mut singles = Vec::from_iter(0..parents.len() as u32);
        while singles.len() > 1 && parents.len() < 200 {
            let couple = [(); 2].map(|()| Some(singles.swap_remove(random.below(singles.len()))));
            for _ in 0..1 + random.below(3) {
                singles.push(parents.len() as u32);
                parents.push(couple);
            }
        }
        let table = textbook(&parents);
        let unknown = vec![None; parents.len()];
        let ours = Pedigree::new(parents).unwrap().inbreeding_by(Some(Method::Climbs), &unknown, &patient());
        for (animal, ours) in ours.unwrap().into_iter().enumerate() {
            assert_near(ours, 2.0 * table[animal][animal] - 1.0);
        }
    }
}

#[test]
fn kinship_agrees_with_the_textbook() {
    for seed in 0..100 {
        let mut random = Random::new(seed);
        let parents = random_parents(&mut random, 60);
        let number = |parent: Option<u32>| parent.map_or(0, |parent| parent + 1);
        let rows: Vec<_> = parents.iter().zip(1..).map(|(p, a)| [a, number(p[0]), number(p[1])]).collect();
        let lineage = lineage(&rows);
        let table = textbook(&parents);
        let group: Vec<u32> = (0..5).map(|_| random.below(60) as u32).collect();
        for (animal, mean) in lineage.kinship_with(&group).into_iter().enumerate() {
            assert_near(mean, group.iter().map(|&member| table[animal][member as usize]).sum::<f64>() / 5.0);
            let kinship = lineage.kinship([id(animal as u32 + 1), id(group[0] + 1)], [Sex::Male; 2]);
            assert_near(kinship.coefficient, table[animal][group[0] as usize]);
            assert_eq!(kinship.path.is_empty(), kinship.coefficient == 0.0);
            let is_child = |a: AnimalId, b| {
                lineage.link(a.uuid().as_u128() as u32 - 1).parents.known().any(|parent| parent == b)
            };
            assert!(
                kinship.path.windows(2).all(|step| is_child(step[0], step[1]) || is_child(step[1], step[0]))
            );
        }
    }
}

#[test]
fn depth_is_no_limit() {
    // Brother and sister in every generation: Wright's 0, 1/4, 3/8, 1/2 and so on toward 1.
    let rows: Vec<_> = (3..=200_002).map(|n| [n, (n - 1) / 2 * 2 - 1, (n - 1) / 2 * 2]).collect();
    let line = lineage(&rows);
    assert_eq!([2, 4, 6, 8].map(|animal| line.inbreeding(animal)), [0.0, 0.25, 0.375, 0.5]);
    assert_near(line.inbreeding(200_000), 1.0);
    assert_eq!(line.relatives(&[id(200_002)], Direction::Ancestors, None).len(), 200_000);
    assert_eq!(line.kinship([id(1), id(200_002)], [Sex::Male; 2]).path.len(), 100_001);
    assert_eq!(line.completeness(id(200_002), 3).complete_generations, 100_000);

    // A sire line, whose every dam is the child of two new founders.
    let rows: Vec<_> = (1..100_000)
        .flat_map(|n| [[4 * n + 4, 4 * n, 4 * n + 1], [4 * n + 1, 4 * n + 2, 4 * n + 3]])
        .collect();
    assert_eq!(lineage(&rows).inbreeding(399_996), 0.0);
    let ring = (0..100_000).map(|n| [Some((n + 1) % 100_000), None]).collect();
    assert_eq!(Pedigree::new(ring).unwrap_err()[0].len(), 100_000);
}

#[test]
fn work_stops_at_the_deadline() {
    let pedigree = Pedigree::new(vec![[None; 2], [None; 2], [Some(0), Some(1)]]).unwrap();
    for method in METHODS {
        let passed = Deadline::new(Duration::ZERO, Arc::default());
        assert_eq!(pedigree.inbreeding_by(Some(method), &[None; 3], &passed), None);
    }
}

#[test]
fn an_ancestor_on_both_sides_is_no_loop() {
    assert!(Pedigree::new(vec![[Some(1), Some(2)], [Some(2), None], [None, None]]).is_ok());
    let parents = vec![[Some(1), None], [None, Some(2)], [Some(1), None], [None, Some(3)]];
    assert_eq!(Pedigree::new(parents).unwrap_err(), [vec![1, 2], vec![3]]);
}

#[test]
fn a_relative_counts_once_at_its_nearest_generation() {
    let lineage = lineage(&[[3, 1, 2], [4, 1, 3], [5, 4, 0]]);
    let relatives = |of, direction, generations| -> Vec<_> {
        let relatives = lineage.relatives(&[id(of)], direction, generations);
        relatives.iter().map(|relative| (relative.id.uuid().as_u128(), relative.generation)).collect()
    };
    assert_eq!(relatives(5, Direction::Ancestors, None), [(4, 1), (1, 2), (3, 2), (2, 3)]);
    assert_eq!(relatives(5, Direction::Ancestors, Some(1)), [(4, 1)]);
    assert_eq!(relatives(1, Direction::Descendants, None), [(3, 1), (4, 1), (5, 2)]);
}

#[test]
fn relationships_have_their_usual_names() {
    // 3 and 4 are full siblings, as are 7 and 8; 6 is a half sibling of 3. Odd numbers are male.
    let lineage = lineage(&[
        [3, 1, 2],
        [4, 1, 2],
        [6, 1, 50],
        [7, 51, 52],
        [8, 51, 52],
        [9, 3, 8],
        [10, 7, 4],
        [11, 53, 4],
        [12, 55, 6],
        [13, 11, 0],
        [15, 13, 0],
        [17, 15, 0],
        [18, 9, 0],
    ]);
    let cases = [
        (3, 3, "the same animal", 0.5),
        (1, 2, "unrelated", 0.0),
        (1, 4, "father and daughter", 0.25),
        (9, 2, "grandson and grandmother", 0.125),
        (1, 17, "third great-grandfather and third great-grandson", 1.0 / 64.0),
        (3, 4, "full siblings", 0.25),
        (3, 6, "half siblings", 0.125),
        (3, 11, "uncle and nephew", 0.125),
        (13, 6, "half great-nephew and half great-aunt", 1.0 / 32.0),
        (9, 11, "first cousins", 0.0625),
        (9, 10, "double first cousins", 0.125),
        (9, 12, "half first cousins", 1.0 / 32.0),
        (9, 13, "first cousins once removed", 1.0 / 32.0),
        (18, 13, "second cousins", 1.0 / 64.0),
        (17, 9, "first cousins 3 times removed", 1.0 / 128.0),
    ];
    for (a, b, words, coefficient) in cases {
        let kinship =
            lineage.kinship([a, b].map(id), [a, b].map(|n| [Sex::Female, Sex::Male][n as usize % 2]));
        assert_eq!((kinship.relationship.as_str(), kinship.coefficient), (words, coefficient));
    }
    let cousins = lineage.kinship([id(9), id(13)], [Sex::Male; 2]);
    assert_eq!(cousins.path, [9, 3, 1, 4, 11, 13].map(id));
    assert_eq!(cousins.common_ancestors, [1, 2].map(id));
}

#[test]
fn a_pedigree_is_measured_by_its_places() {
    // 6 is by 5 out of his own dam 4, whose sire alone is known.
    let lineage = lineage(&[[3, 1, 2], [4, 1, 0], [5, 3, 4], [6, 5, 4]]);
    assert_eq!([1, 2, 4, 6].map(|ancestor| lineage.gene_share(id(6), id(ancestor))), [0.5, 0.125, 0.75, 1.0]);
    assert_eq!(lineage.gene_share(id(4), id(6)), 0.0);
    let within =
        [0, 1, 2, 3, 9].map(|generations| lineage.inbreeding_within(id(6), generations, &patient()).unwrap());
    assert_eq!(within, [0.0, 0.0, 0.25, 0.3125, 0.3125]);
    let sires_side = (1.0 + 1.0 + 0.75) / 3.0;
    let dams_side = (1.0 + 0.5) / 3.0;
    let expected = Completeness {
        by_generation: vec![1.0, 0.75, 0.375],
        index: 2.0 * sires_side * dams_side / (sires_side + dams_side),
        equivalent_generations: 2.125,
        complete_generations: 1,
        deepest_generation: 3,
    };
    assert_eq!(lineage.completeness(id(6), 3), expected);
}

fn lineage_of(parents: &[Couple]) -> Lineage {
    let number = |parent: Option<u32>| parent.map_or(0, |parent| parent + 1);
    lineage(&Vec::from_iter(parents.iter().zip(1..).map(|(p, a)| [a, number(p[0]), number(p[1])])))
}

/// Every way up from an animal, with the animal itself first.
fn paths_up(parents: &[Couple], animal: u32) -> Vec<Vec<u32>> {
    let longer = parents[animal as usize].into_iter().flatten().flat_map(|parent| paths_up(parents, parent));
    [vec![animal]].into_iter().chain(longer.map(|path| [vec![animal], path].concat())).collect()
}

#[test]
fn each_ancestor_adds_the_sum_over_wrights_paths() {
    for seed in 0..200 {
        let parents = random_parents(&mut Random::new(seed), 11);
        let table = textbook(&parents);
        let mut expected = [0.0; 11];
        for up in paths_up(&parents, 9) {
            for down in paths_up(&parents, 10).into_iter().filter(|down| down.last() == up.last()) {
                let ancestor = up[up.len() - 1] as usize;
                if up.iter().filter(|animal| down.contains(animal)).count() == 1 {
                    expected[ancestor] +=
                        0.5_f64.powi((up.len() + down.len() - 2) as i32) * table[ancestor][ancestor];
                }
            }
        }
        let ours = lineage_of(&parents).contributions([id(10), id(11)]);
        assert_eq!(ours.len(), expected.iter().filter(|&&share| share > 0.0).count());
        ours.iter().for_each(|share| {
            assert_near(share.inbreeding, expected[share.ancestor.uuid().as_u128() as usize - 1])
        });
    }
}

#[test]
fn a_lineage_that_has_grown_has_the_textbooks_kinships() {
    for seed in 0..50 {
        let parents = random_parents(&mut Random::new(seed), 70);
        let (table, whole, mut grown) =
            (textbook(&parents), lineage_of(&parents), lineage_of(&parents[..40]));
        for animal in 40..70 {
            assert_near(grown.kinship_between([animal - 1, 3]), table[animal as usize - 1][3]);
            assert!(grown.can_take(&[whole.link(animal)]) && !grown.can_take(&[whole.link(animal - 1)]));
            grown.push(whole.link(animal));
        }
        let members = Vec::from_iter((20..70).rev());
        let kinships = grown.group(&members).kinships(0..20, 10..50, &patient()).unwrap();
        for (at, kinship) in kinships.into_iter().enumerate() {
            assert_near(kinship, table[members[at / 40] as usize][members[10 + at % 40] as usize]);
        }
    }
}

/// The most dams that can be served, and the least cost of that, by trying everything.
fn best_by_trial(costs: &assignment::Costs, dams: usize, room: &mut [usize]) -> (usize, f64) {
    let Some(dam) = dams.checked_sub(1) else { return (0, 0.0) };
    let mut best = best_by_trial(costs, dam, room);
    for sire in 0..costs.sires {
        if room[sire] > 0 && costs.row(dam)[sire].is_finite() {
            room[sire] -= 1;
            let (served, cost) = best_by_trial(costs, dam, room);
            room[sire] += 1;
            let with_her = (served + 1, cost + costs.row(dam)[sire]);
            if with_her.0 > best.0 || with_her.0 == best.0 && with_her.1 < best.1 {
                best = with_her;
            }
        }
    }
    best
}

#[test]
fn pairings_serve_the_most_dams_at_the_least_cost() {
    for seed in 0..1_500 {
        let mut random = Random::new(seed);
        let (dams, sires, most, gaps) =
            (random.below(8), random.below(5), 1 + random.below(3), random.pick(&[2, 3, 50]));
        let cell = |_| if random.one_in(gaps) { f64::INFINITY } else { random.below(9) as f64 / 8.0 };
        let costs = assignment::Costs { cells: (0..dams * sires).map(cell).collect(), sires };
        let outcome = |assignment: Vec<Option<usize>>, most: usize| {
            assert!(
                (0..sires).all(|sire| assignment.iter().filter(|&&own| own == Some(sire)).count() <= most)
            );
            let served =
                assignment.iter().enumerate().filter_map(|(dam, sire)| Some(costs.row(dam)[(*sire)?]));
            (served.clone().count(), served.fold(0.0, |sum, cost| sum + cost))
        };
        let best = |most: usize| best_by_trial(&costs, dams, &mut vec![most; sires]);
        assert_eq!(outcome(costs.assign(dams, most, &patient()).unwrap(), most), best(most), "seed {seed}");
        let (even, limit) = costs.assign_evenly(dams, &patient()).unwrap();
        assert_eq!(Some(limit), (1..).find(|&limit| best(limit).0 == best(dams).0), "seed {seed}");
        assert_eq!(outcome(even, limit), best(limit));
    }
}
