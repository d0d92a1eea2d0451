//! The least that is still to pay from a monster or a pair to the goal.
//!
//! They come from a world without species, in which every mate is as cheap as the cheapest of its class, and every
//! sex as likely as it is in any species. Of a species they keep only how many breeds it is from the target.

use super::classes::{ClassIx, MixIx, Role};
use super::problem::{OUT_OF_REACH, Problem, Seed};

/// Species that are further from the target count as this far.
const FURTHEST: usize = 3;

type ByRole = [f64; 4];

pub struct Estimates {
    /// By distance, class and role.
    of_monsters: Vec<Vec<ByRole>>,
    /// By the child's distance, and mix.
    of_pairs: Vec<Vec<f64>>,
}

struct World<'a> {
    problem: &'a Problem<'a>,
    /// By role, the fewest eggs that it takes for one of that sex.
    eggs_for_sex: ByRole,
    /// By class and role, the least that a mate adds to a cost.
    mates: Vec<ByRole>,
}

fn lower(value: &mut f64, to: f64) {
    if to < *value {
        *value = to;
    }
}

impl World<'_> {
    /// The role of the mate, for each role.
    fn mate_roles(&self) -> [usize; 4] {
        let roles = if self.problem.minds_sexes {
            [Role::Female, Role::Male, Role::Opposite, Role::Either]
        } else {
            Role::ALL
        };
        roles.map(|role| role as usize)
    }

    /// Lowers the costs of mates from the seeds' prices until no pair gives a cheaper one.
    fn settle_mates(&mut self) {
        let classes = &self.problem.classes;
        let mate_roles = self.mate_roles();
        loop {
            let before = self.mates.clone();
            let mut pairs = vec![f64::INFINITY; classes.mix_count()];
            self.problem.owned_pairs.iter().for_each(|pair| pairs[usize::from(pair.mix)] = 0.0);
            for (class, own) in (0..).zip(&before) {
                for (&mix, mate) in classes.mixes_with(class).iter().zip(&before) {
                    (0..4).for_each(|role| {
                        lower(&mut pairs[usize::from(mix)], own[role] + mate[mate_roles[role]])
                    });
                }
            }
            for (mix, spent) in (0..).zip(pairs).filter(|(_, spent)| spent.is_finite()) {
                for child in classes.yields(mix) {
                    let costs = &mut self.mates[usize::from(child.class)];
                    (0..4).for_each(|role| {
                        lower(&mut costs[role], spent + child.cost * self.eggs_for_sex[role])
                    });
                }
            }
            if self.mates == before {
                return;
            }
        }
    }

    /// One step back: what is left from a pair, given what is left from its child.
    fn before_hatching(&self, of_children: &[ByRole]) -> Vec<f64> {
        let of_mix = |mix: usize| {
            let mut least = f64::INFINITY;
            for child in self.problem.classes.yields(mix as MixIx) {
                let left = of_children[usize::from(child.class)];
                (0..4).for_each(|role| lower(&mut least, child.cost * self.eggs_for_sex[role] + left[role]));
            }
            least
        };
        (0..self.problem.classes.mix_count()).map(of_mix).collect()
    }

    /// One step back: what is left from a parent, given what is left from its pair.
    fn before_pairing(&self, of_pairs: &[f64]) -> Vec<ByRole> {
        let mate_roles = self.mate_roles();
        let of_class = |class: usize| {
            let mut least = [f64::INFINITY; 4];
            for (&mix, mate) in self.problem.classes.mixes_with(class as ClassIx).iter().zip(&self.mates) {
                (0..4).for_each(|role| {
                    lower(&mut least[role], mate[mate_roles[role]] + of_pairs[usize::from(mix)])
                });
            }
            least
        };
        (0..self.problem.classes.count()).map(of_class).collect()
    }
}

impl Estimates {
    /// Without `pays_for_mates` they count only the steps of one chain. With a `weight` above 1 they are too
    /// high, which hurries a search toward the goal.
    pub fn new(problem: &Problem<'_>, seeds: &[Seed], pays_for_mates: bool, weight: f64) -> Self {
        let fewest = |role: Role| {
            problem.eggs_for_sex.iter().map(|eggs| eggs[role as usize]).fold(f64::INFINITY, f64::min)
        };
        let mut world = World {
            problem,
            eggs_for_sex: Role::ALL.map(fewest),
            mates: vec![[f64::INFINITY; 4]; problem.classes.count()],
        };
        for Seed { individual, price, .. } in seeds {
            lower(&mut world.mates[usize::from(individual.class)][individual.role as usize], *price);
        }
        world.settle_mates();
        if !pays_for_mates {
            world.mates.iter_mut().flatten().filter(|cost| cost.is_finite()).for_each(|cost| *cost = 0.0);
        }

        let mut giving_target = problem.goal_costs.clone();
        let next_to_target = loop {
            let parents = world.before_pairing(&giving_target);
            let before = giving_target.clone();
            giving_target
                .iter_mut()
                .zip(world.before_hatching(&parents))
                .for_each(|(least, other)| lower(least, other));
            if giving_target == before {
                break parents;
            }
        };
        // A monster of the target's species that is not the goal needs another breed too.
        let mut estimates =
            Self { of_monsters: vec![next_to_target.clone(), next_to_target], of_pairs: vec![giving_target] };
        for distance in 1..=FURTHEST {
            let pairs = world.before_hatching(&estimates.of_monsters[distance]);
            estimates.of_monsters.extend((distance < FURTHEST).then(|| world.before_pairing(&pairs)));
            estimates.of_pairs.push(pairs);
        }
        let all = estimates
            .of_monsters
            .iter_mut()
            .flatten()
            .flatten()
            .chain(estimates.of_pairs.iter_mut().flatten());
        all.for_each(|estimate| *estimate *= weight);
        estimates
    }

    /// By class and role.
    pub fn of_monsters(&self, distance: u8) -> &[ByRole] {
        &self.of_monsters[usize::from(distance).min(FURTHEST)]
    }

    pub fn of_pair(&self, mix: MixIx, distance_of_child: u8) -> f64 {
        if distance_of_child == OUT_OF_REACH {
            return f64::INFINITY;
        }
        self.of_pairs[usize::from(distance_of_child).min(FURTHEST)][usize::from(mix)]
    }
}
