//! The cheapest tree of steps, by Knuth's generalisation of Dijkstra's search, guided by estimates as in A*.
//!
//! A monster is settled when no cheaper one of its species, class and role can turn up, and is then paired with
//! those that were settled before it. Most of those pairs are too dear to matter. So a pair is looked at only once
//! a horizon, which rises in steps, has passed the least that a plan through it can cost.

use super::children::Species;
use super::classes::{ClassIx, MixIx, Role};
use super::estimates::Estimates;
use super::found::{Found, Settled};
use super::frontier::{Entry, Finish, Frontier, Lead, Parents};
use super::nursery::{Individual, Origin};
use super::pens::{Member, Pen, Stall};
use super::problem::{OUT_OF_REACH, Problem, Seed};
use crate::domain::deadline::Deadline;
use crate::domain::planner::litters::TOLERANCE;

const HORIZON_GROWTH: f64 = 1.07;
/// How much a greedy search overrates what is still to pay.
const GREED: f64 = 2.5;
/// The unit of work is a look at one pair. Taking an entry from the queue counts as this many.
const ENTRY_WORK: usize = 60;
/// The clock is read after so much work.
const WORK_BETWEEN_CLOCKS: usize = 30_000;
/// A search stops, as if its time had run out, when its queue and tables take about this many bytes.
const MAX_BYTES: usize = 100 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Exact,
    /// It stops at the first plan, and proves nothing.
    Greedy,
    /// A step pays only for its dearer parent. No plan costs less than what this finds, whatever it shares.
    Chains,
}

pub struct Search<'a> {
    problem: &'a Problem<'a>,
    method: Method,
    /// They begin with the problem's own.
    seeds: &'a [Seed],
    frontier: Frontier<'a>,
    /// The seeds come first.
    settled: Vec<Settled>,
    /// Every pair through which a plan may cost no more than this has been looked at.
    horizon: f64,
    /// No plan through any other pair costs less.
    beyond_horizon: f64,
    work: usize,
}

impl<'a> Search<'a> {
    pub fn new(problem: &'a Problem<'a>, method: Method, seeds: &'a [Seed]) -> Self {
        let weight = if method == Method::Greedy { GREED } else { 1.0 };
        let estimates = Estimates::new(problem, seeds, method != Method::Chains, weight);
        let wanted_finishes = if method == Method::Exact { problem.request.count } else { 1 };
        Self {
            problem,
            method,
            seeds,
            frontier: Frontier::new(problem, estimates, wanted_finishes),
            settled: seeds.iter().map(|seed| Settled::Seed(seed.monster)).collect(),
            horizon: 0.0,
            beyond_horizon: f64::INFINITY,
            work: 0,
        }
    }

    /// Looks only for one plan, which costs less than this.
    pub fn below(mut self, cost: f64) -> Self {
        self.frontier.ceiling = cost - TOLERANCE;
        self.frontier.wanted_finishes = 1;
        self
    }

    pub fn run(mut self, max_work: usize, deadline: &Deadline) -> Found<'a> {
        self.sow();
        let mut pens: [Vec<Stall>; Pen::ALL.len()] = Default::default();
        let mut next_clock = WORK_BETWEEN_CLOCKS;
        let least_left = loop {
            let next_entry = self.frontier.queue.peek().map_or(f64::INFINITY, |entry| entry.promise);
            let least_left = next_entry.min(self.beyond_horizon);
            let is_late = self.work >= next_clock && {
                next_clock = self.work + WORK_BETWEEN_CLOCKS;
                deadline.has_passed() || self.bytes() > MAX_BYTES
            };
            let has_enough = self.method == Method::Greedy && !self.frontier.finishes.is_empty();
            if least_left >= self.frontier.ceiling || self.work >= max_work || is_late || has_enough {
                break least_left;
            } else if next_entry > self.horizon {
                self.widen(&pens, (least_left * HORIZON_GROWTH).min(self.frontier.ceiling));
            } else if let Some(entry) = self.frontier.queue.pop() {
                self.follow(entry, &mut pens);
            }
        };
        let Frontier { finishes, ceiling, .. } = self.frontier;
        let is_complete = least_left >= ceiling;
        let cheapest = finishes.first().map_or(ceiling + TOLERANCE, |finish| finish.cost);
        let proven_bound = if is_complete { cheapest } else { cheapest.min(least_left) };
        Found {
            problem: self.problem,
            settled: self.settled,
            finishes,
            is_complete,
            proven_bound,
            work: self.work,
        }
    }

    fn bytes(&self) -> usize {
        self.frontier.queue.capacity() * size_of::<Entry>() + self.frontier.size * size_of::<f64>()
    }

    fn sow(&mut self) {
        let problem = self.problem;
        for (position, seed) in problem.ready.iter().enumerate() {
            self.frontier.finish(Finish { cost: seed.price, last: Err(position), parent_species: None });
        }
        for (position, Seed { individual, price, .. }) in (0..).zip(self.seeds) {
            let distance = problem.distances[usize::from(individual.species)];
            if distance != OUT_OF_REACH {
                let left = self.frontier.estimates.of_monsters(distance)[usize::from(individual.class)]
                    [individual.role as usize];
                self.frontier.push(price + left, *price, Lead::Seed(position));
            }
        }
        for pair in &problem.owned_pairs {
            if self.frontier.pair_costs(pair.mix)[usize::from(pair.child)] > 0.0 {
                let species = pair.parents.map(|parent| self.seeds[parent as usize].individual.species);
                self.frontier.offer_pair(
                    pair.child,
                    0.0,
                    Parents { positions: pair.parents, mix: pair.mix },
                    species,
                );
            }
        }
        self.work += problem.owned_pairs.len() + 20 * problem.classes.count().pow(2);
    }

    fn follow(&mut self, Entry { cost, lead, .. }: Entry, pens: &mut [Vec<Stall>]) {
        self.work += ENTRY_WORK;
        let (species, class, pen, position) = match lead {
            Lead::Pair(child, parents) => {
                self.work += 8 * self.frontier.hatch(child, cost, parents);
                return;
            }
            Lead::Seed(position) => {
                let Individual { species, class, role, origin, .. } =
                    self.seeds[position as usize].individual;
                let pen = self.pen_of_seed(role, matches!(origin, Origin::Owned(_)));
                // Where sexes do not matter, an owned animal must not push out a bred one that could be its mate.
                let role = if pen == Pen::OwnedAny { Role::Opposite } else { role };
                if !self.frontier.claim(species, class, role, cost) {
                    return;
                }
                (species, class, pen, position)
            }
            Lead::Child { species, class, role, parents } => {
                if !self.frontier.claim(species, class, role, cost) {
                    return;
                }
                self.settled.push(Settled::Child { species, class, role, parents });
                (species, class, self.pen_of_child(species, role), self.settled.len() as u32 - 1)
            }
        };
        let member = Member { cost, species, position };
        let stalls = &mut pens[pen as usize];
        let stall = stalls.iter().position(|stall| stall.class == class).unwrap_or_else(|| {
            stalls.push(Stall { class, members: Vec::new() });
            stalls.len() - 1
        });
        let members = &mut stalls[stall].members;
        members.insert(members.partition_point(|other| other.cost <= cost), member);
        self.pair_newcomer(member, class, pen, pens);
    }

    fn pen_of_seed(&self, role: Role, is_owned: bool) -> Pen {
        match (role, is_owned) {
            (_, true) if !self.problem.minds_sexes => Pen::OwnedAny,
            _ if !self.problem.minds_sexes => Pen::Any,
            (Role::Male, true) => Pen::OwnedMale,
            (Role::Female, true) => Pen::OwnedFemale,
            (Role::Male, false) => Pen::Male,
            (Role::Female, false) => Pen::Female,
            (Role::Either, _) => Pen::Either,
            (Role::Opposite, _) => Pen::Opposite,
        }
    }

    fn pen_of_child(&self, species: Species, role: Role) -> Pen {
        let eggs = self.problem.eggs_for_sex[usize::from(species)];
        let could_oppose =
            eggs[role as usize] == eggs[Role::Opposite as usize] && !self.problem.children.minds_sex(species);
        match self.pen_of_seed(role, false) {
            Pen::Male if could_oppose => Pen::EvenMale,
            Pen::Female if could_oppose => Pen::EvenFemale,
            pen => pen,
        }
    }

    fn cost_of_pair(&self, one: Member, other: Member) -> f64 {
        if self.method == Method::Chains { one.cost.max(other.cost) } else { one.cost + other.cost }
    }

    /// The least that a plan through a pair can cost, whatever its child.
    fn promise(&self, one: Member, other: Member, mix: MixIx) -> f64 {
        self.cost_of_pair(one, other) + self.frontier.estimates.of_pair(mix, 0)
    }

    fn pair_newcomer(&mut self, newcomer: Member, class: ClassIx, pen: Pen, pens: &[Vec<Stall>]) {
        let mixes = self.problem.classes.mixes_with(class);
        for stall in pen.mates().iter().flat_map(|&mates| &pens[mates as usize]) {
            let mix = mixes[usize::from(stall.class)];
            let is_near = |&mate: &Member| self.promise(newcomer, mate, mix) <= self.horizon;
            let near = if is_near(&stall.members[0]) { stall.members.partition_point(is_near) } else { 0 };
            self.put_off(newcomer, stall.members.get(near), mix);
            self.pair(newcomer, pen, &stall.members[..near], mix);
        }
    }

    /// Notes the cheapest mate that is beyond the horizon, if there is one.
    fn put_off(&mut self, own: Member, mate: Option<&Member>, mix: MixIx) {
        self.work += 4;
        if let Some(&mate) = mate {
            self.beyond_horizon = self.beyond_horizon.min(self.promise(own, mate, mix));
        }
    }

    /// Looks at the pairs between the horizon and a further one.
    fn widen(&mut self, pens: &[Vec<Stall>], horizon: f64) {
        let old_horizon = std::mem::replace(&mut self.horizon, horizon);
        self.beyond_horizon = f64::INFINITY;
        for pen in Pen::ALL {
            let later_pens = pen.mates().iter().filter(|&&mates| mates as usize >= pen as usize);
            for mates in later_pens.flat_map(|&mates| &pens[mates as usize]) {
                for stall in &pens[pen as usize] {
                    self.widen_between(pen, stall, mates, old_horizon);
                }
            }
        }
    }

    /// The dearer a member is, the fewer of its mates are within a horizon, so both ends only move one way.
    fn widen_between(&mut self, pen: Pen, stall: &Stall, mates: &Stall, old_horizon: f64) {
        let mix = self.problem.classes.mixes_with(stall.class)[usize::from(mates.class)];
        let mates = &mates.members;
        let within = |horizon: f64| {
            mates.partition_point(|&mate| self.promise(stall.members[0], mate, mix) <= horizon)
        };
        let [mut start, mut end] = [old_horizon, self.horizon].map(within);
        for &own in &stall.members {
            for (count, horizon) in [(&mut start, old_horizon), (&mut end, self.horizon)] {
                while *count > 0 && self.promise(own, mates[*count - 1], mix) > horizon {
                    *count -= 1;
                }
            }
            self.put_off(own, mates.get(end), mix);
            if end == 0 {
                break;
            }
            self.pair(own, pen, &mates[start..end], mix);
        }
    }

    /// This is where the search spends its time.
    fn pair(&mut self, own: Member, pen: Pen, mates: &[Member], mix: MixIx) {
        if mates.is_empty() {
            return;
        }
        // For a chain, the pair costs as much as its dearer parent.
        let [added, at_least] = if self.method == Method::Chains { [0.0, own.cost] } else { [own.cost, 0.0] };
        let cost_with = |mate: &Member| if mate.cost < at_least { at_least } else { mate.cost + added };
        for row in self.problem.children.rows(own.species, pen.role()) {
            self.work += mates.len();
            let child_with = |mate: &Member| row[usize::from(mate.species)];
            let mut left = mates;
            while let Some(at) = {
                let known = self.frontier.pair_costs(mix);
                left.iter().position(|mate| cost_with(mate) < known[usize::from(child_with(mate))])
            } {
                let mate = &left[at];
                let parents = Parents { positions: [own.position, mate.position], mix };
                self.frontier.offer_pair(
                    child_with(mate),
                    cost_with(mate),
                    parents,
                    [own.species, mate.species],
                );
                self.work += 10;
                left = &left[at + 1..];
            }
        }
    }
}
