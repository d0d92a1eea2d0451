//! The small linear programme that suggests prices: the cheapest mix of known trees that uses each
//! animal at most once on average.
//!
//! It is written here because it must take one more column and give its duals in microseconds.
//! Its accuracy decides only how good the prices are, never whether a bound is true.

const TOLERANCE: f64 = 1e-10;

/// Row 0 makes the weights of the trees add up to 1; row `1 + a` limits animal `a`.
pub struct Mix {
    columns: Vec<Column>,
    basis: Vec<usize>,
    /// The inverse of the basis, row by row.
    inverse: Vec<Vec<f64>>,
    values: Vec<f64>,
    duals: Vec<f64>,
}

struct Column {
    cost: f64,
    entries: Vec<(usize, f64)>,
}

impl Mix {
    /// A tree is its cost and how often it uses which animals. Overuse is allowed, at `fine` a time.
    pub fn new(animals: usize, fine: f64, cost: f64, uses: &[(usize, f64)]) -> Self {
        let rows = animals + 1;
        let column = |cost, row, sign| Column { cost, entries: vec![(row, sign)] };
        let spare = (1..rows).map(|row| column(0.0, row, 1.0));
        let overuse = (1..rows).map(|row| column(fine, row, -1.0));
        let mut mix = Self {
            columns: spare.chain(overuse).collect(),
            basis: [2 * animals].into_iter().chain(0..animals).collect(),
            inverse: (0..rows).map(|row| (0..rows).map(|at| f64::from(at == row)).collect()).collect(),
            // Slightly uneven limits keep the method from cycling.
            values: (0..rows).map(|row| 1.0 + 1e-9 * (row * 7919 % 101) as f64).collect(),
            duals: vec![0.0; rows],
        };
        mix.add(cost, uses);
        for &(animal, times) in uses {
            let row = animal + 1;
            mix.inverse[row][0] = -times;
            mix.values[row] -= times;
            if mix.values[row] < 0.0 {
                mix.basis[row] = animals + animal;
                mix.values[row] *= -1.0;
                mix.inverse[row].iter_mut().for_each(|entry| *entry *= -1.0);
            }
        }
        mix
    }

    fn animals(&self) -> usize {
        self.basis.len() - 1
    }

    pub fn add(&mut self, cost: f64, uses: &[(usize, f64)]) {
        let entries = [(0, 1.0)].into_iter().chain(uses.iter().map(|&(animal, times)| (animal + 1, times)));
        self.columns.push(Column { cost, entries: entries.collect() });
    }

    pub fn set_fine(&mut self, fine: f64) {
        let animals = self.animals();
        self.columns[animals..2 * animals].iter_mut().for_each(|column| column.cost = fine);
    }

    /// Whether a tree would make the mix cheaper.
    pub fn gains_from(&self, cost: f64, uses: &[(usize, f64)]) -> bool {
        let credit: f64 = uses.iter().map(|&(animal, times)| self.duals[animal + 1] * times).sum();
        cost - self.duals[0] - credit < -10.0 * TOLERANCE
    }

    /// Returns the work that it took.
    pub fn solve(&mut self) -> usize {
        let mut work = 0;
        for _ in 0..200 + 4 * self.basis.len() {
            crate::deadline::give_way();
            work += 10 * self.columns.len() + self.basis.len().pow(2) / 4;
            self.duals.fill(0.0);
            for (&column, row) in self.basis.iter().zip(&self.inverse) {
                add_multiple(&mut self.duals, row, self.columns[column].cost);
            }
            let gains = self.columns.iter().map(|column| column.dot(&self.duals) - column.cost);
            match gains.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((column, gain)) if gain > TOLERANCE && self.enter(column) => {}
                _ => break,
            }
        }
        work
    }

    fn enter(&mut self, column: usize) -> bool {
        let direction: Vec<f64> = self.inverse.iter().map(|row| self.columns[column].dot(row)).collect();
        let limits = (0..direction.len()).filter(|&row| direction[row] > 1e-7);
        let ratio = |row: usize| self.values[row].max(0.0) / direction[row];
        let Some(leaving) = limits.min_by(|&a, &b| ratio(a).total_cmp(&ratio(b))) else { return false };
        let step = ratio(leaving);
        let mut pivot_row = std::mem::take(&mut self.inverse[leaving]);
        pivot_row.iter_mut().for_each(|entry| *entry /= direction[leaving]);
        for (row, &rate) in self.inverse.iter_mut().zip(&direction) {
            add_multiple(row, &pivot_row, -rate);
        }
        add_multiple(&mut self.values, &direction, -step);
        (self.inverse[leaving], self.values[leaving], self.basis[leaving]) = (pivot_row, step, column);
        true
    }

    pub fn cost(&self) -> f64 {
        self.basis.iter().zip(&self.values).map(|(&column, value)| self.columns[column].cost * value).sum()
    }

    pub fn prices(&self) -> impl Iterator<Item = f64> {
        self.duals[1..].iter().map(|dual| (-dual).max(0.0))
    }

    /// By how much the mix uses animals more than once.
    pub fn overuse(&self) -> f64 {
        let overuse = self.animals()..2 * self.animals();
        let amounts = self.basis.iter().zip(&self.values).filter(|(column, _)| overuse.contains(column));
        amounts.map(|(_, &amount)| amount).filter(|&amount| amount > 1e-6).sum()
    }

    /// The trees in the mix, by the order in which they were added, with their weights.
    pub fn weights(&self) -> impl Iterator<Item = (usize, f64)> {
        let trees = self.basis.iter().map(|column| column.checked_sub(2 * self.animals()));
        trees.zip(&self.values).filter_map(|(tree, &weight)| Some((tree?, weight))).filter(|t| t.1 > 1e-6)
    }
}

impl Column {
    fn dot(&self, dense: &[f64]) -> f64 {
        self.entries.iter().map(|&(row, value)| dense[row] * value).sum()
    }
}

fn add_multiple(sum: &mut [f64], addend: &[f64], factor: f64) {
    if factor.abs() > 1e-14 {
        sum.iter_mut().zip(addend).for_each(|(sum, addend)| *sum += factor * addend);
    }
}
