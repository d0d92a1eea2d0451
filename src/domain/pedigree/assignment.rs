//! Gives as many dams as can be a sire each, at the least cost in all.
//!
//! It adds one dam after another by the cheapest chain of reassignments, as the Hungarian method does. A sire is one
//! column however many dams he may serve, so the chains run over the sires alone.

use crate::domain::deadline::Deadline;

/// A row for each dam, with a cost from 0 to 1 for each sire. It is infinite for a pair that is not allowed.
pub struct Costs {
    pub cells: Vec<f64>,
    pub sires: usize,
}

/// By dam, her sire.
pub type Assignment = Vec<Option<usize>>;

struct Solver<'a> {
    costs: &'a Costs,
    most_per_sire: usize,
    /// What a sire who is fully booked costs on top, so that every dam has the one who is cheapest for her.
    prices: Vec<f64>,
    dams_of: Vec<Vec<usize>>,
    sire_of: Assignment,
    /// The cheapest known chain that ends at each sire: its cost, and the dam who would move to him.
    distances: Vec<f64>,
    arrivals: Vec<usize>,
    /// The prices again, but infinite for the sires whose cheapest chain is settled.
    open_prices: Vec<f64>,
}

impl Solver<'_> {
    /// Offers every open sire to a dam, whom a chain reaches at this cost.
    fn offer(&mut self, dam: usize, cost_so_far: f64) {
        let offers = self.costs.row(dam).iter().zip(&self.open_prices);
        for ((cost, price), (distance, arrival)) in
            offers.zip(self.distances.iter_mut().zip(&mut self.arrivals))
        {
            if cost_so_far + cost + price < *distance {
                *distance = cost_so_far + cost + price;
                *arrival = dam;
            }
        }
    }

    /// Of equally near sires it takes the least booked, which ends the search soonest and spreads the dams.
    fn nearest_open_sire(&self) -> Option<usize> {
        let least = self
            .distances
            .iter()
            .fold(f64::INFINITY, |least, &distance| if distance < least { distance } else { least });
        let nearest =
            (0..self.costs.sires).filter(|&sire| least.is_finite() && self.distances[sire] == least);
        nearest.min_by_key(|&sire| self.dams_of[sire].len())
    }

    fn add(&mut self, newcomer: usize) {
        // Leaving a dam out costs more than any chain, so it happens only where it must.
        let cost_of_none = self.costs.sires as f64 + 2.0;
        self.distances.fill(f64::INFINITY);
        self.open_prices.clone_from(&self.prices);
        self.offer(newcomer, 0.0);
        let mut left_out = (cost_of_none, newcomer);
        let mut settled = Vec::new();
        let (length, mut dam, mut new_sire) = loop {
            let Some(sire) = self.nearest_open_sire().filter(|&sire| self.distances[sire] < left_out.0)
            else {
                break (left_out.0, left_out.1, None);
            };
            let distance = std::mem::replace(&mut self.distances[sire], f64::INFINITY);
            if self.dams_of[sire].len() < self.most_per_sire {
                break (distance, self.arrivals[sire], Some(sire));
            }
            self.open_prices[sire] = f64::INFINITY;
            settled.push((sire, distance));
            for at in 0..self.dams_of[sire].len() {
                let dam = self.dams_of[sire][at];
                let cost_so_far = distance - self.costs.row(dam)[sire] - self.prices[sire];
                self.offer(dam, cost_so_far);
                if cost_so_far + cost_of_none < left_out.0 {
                    left_out = (cost_so_far + cost_of_none, dam);
                }
            }
        };
        settled.into_iter().for_each(|(sire, distance)| self.prices[sire] += length - distance);
        loop {
            new_sire.into_iter().for_each(|sire| self.dams_of[sire].push(dam));
            let Some(old_sire) = std::mem::replace(&mut self.sire_of[dam], new_sire) else { return };
            self.dams_of[old_sire].retain(|&other| other != dam);
            new_sire = Some(old_sire);
            dam = self.arrivals[old_sire];
        }
    }
}

impl Costs {
    pub fn row(&self, dam: usize) -> &[f64] {
        &self.cells[dam * self.sires..][..self.sires]
    }

    /// `None` if time runs out.
    pub fn assign(&self, dams: usize, most_per_sire: usize, deadline: &Deadline) -> Option<Assignment> {
        let mut solver = Solver {
            costs: self,
            most_per_sire,
            prices: vec![0.0; self.sires],
            dams_of: vec![Vec::new(); self.sires],
            sire_of: vec![None; dams],
            distances: vec![0.0; self.sires],
            arrivals: vec![0; self.sires],
            open_prices: Vec::new(),
        };
        for dam in 0..dams {
            if deadline.has_passed() {
                return None;
            }
            solver.add(dam);
        }
        Some(solver.sire_of)
    }

    /// The assignment under the lowest limit for a sire at which every dam is served who has any, and that limit.
    pub fn assign_evenly(&self, dams: usize, deadline: &Deadline) -> Option<(Assignment, usize)> {
        let servable = (0..dams).filter(|&dam| self.row(dam).iter().any(|cost| cost.is_finite())).count();
        let mut limit = servable.div_ceil(self.sires.max(1)).max(1);
        loop {
            let assignment = self.assign(dams, limit, deadline)?;
            let unserved = servable - assignment.iter().flatten().count();
            if unserved == 0 {
                return Some((assignment, limit));
            }
            // Only the sires who are fully booked can gain from a higher limit, each by one dam a step.
            let mut bookings = vec![0; self.sires];
            assignment.iter().flatten().for_each(|&sire| bookings[sire] += 1);
            limit += unserved.div_ceil(bookings.iter().filter(|&&count| count == limit).count().max(1));
        }
    }
}
