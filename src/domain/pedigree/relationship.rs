//! How two animals are related: in a number, in words, and by whom.

use std::collections::HashSet;

use super::Lineage;
use super::ancestry::{Ancestry, UNKNOWN};
use crate::domain::ids::AnimalId;
use crate::domain::stable::Sex;

#[derive(Debug, PartialEq)]
pub struct Kinship {
    pub coefficient: f64,
    /// The nearest tie in words, with the two named in their order.
    pub relationship: String,
    /// Nearest first.
    pub common_ancestors: Vec<AnimalId>,
    /// From the one up to a nearest common ancestor and down to the other; empty if there is none.
    pub path: Vec<AnimalId>,
}

impl Kinship {
    pub fn none(relationship: &str) -> Self {
        Self {
            coefficient: 0.0,
            relationship: relationship.into(),
            common_ancestors: Vec::new(),
            path: Vec::new(),
        }
    }
}

const UNRELATED: u32 = u32::MAX;

/// The pedigree of one of the two animals.
struct Side<'a> {
    ancestry: &'a Ancestry,
    /// By number, how many generations back each ancestor is.
    distances: Vec<u32>,
}

impl<'a> Side<'a> {
    fn new(ancestry: &'a Ancestry, animal: u32) -> Self {
        let mut distances = vec![UNRELATED; ancestry.end()];
        distances[animal as usize] = 0;
        for child in (1..=animal as usize).rev() {
            let distance = distances[child].saturating_add(1);
            for parent in ancestry.parents[child] {
                distances[parent as usize] = distances[parent as usize].min(distance);
            }
        }
        distances[UNKNOWN as usize] = UNRELATED;
        Self { ancestry, distances }
    }

    /// The numbers of the animal and of its ancestors that are less than so many generations back.
    fn nearer_than(&self, distance: u32) -> impl Iterator<Item = usize> {
        (0..self.distances.len()).filter(move |&animal| self.distances[animal] < distance)
    }

    /// The positions on a shortest line from an ancestor down to the animal. It goes through the latest records.
    fn line_from(&self, ancestor: usize) -> Vec<u32> {
        let Ancestry { positions, parents, .. } = self.ancestry;
        let mut nearer = Vec::from_iter(self.nearer_than(self.distances[ancestor]));
        nearer.sort_unstable_by_key(|&animal| (self.distances[animal], positions[animal]));
        let mut line = vec![positions[ancestor]];
        let mut last = ancestor;
        for animal in nearer.into_iter().rev() {
            if self.distances[animal] + 1 == self.distances[last] && parents[animal].contains(&(last as u32))
            {
                line.push(positions[animal]);
                last = animal;
            }
        }
        line
    }

    /// The couples that are `distance` generations back, whichever of the two sired.
    fn couples(&self, distance: u32) -> HashSet<[u32; 2]> {
        let children = self.nearer_than(distance).filter(|&child| self.distances[child] + 1 == distance);
        let couples =
            children.map(|child| self.ancestry.parents[child]).filter(|parents| !parents.contains(&UNKNOWN));
        couples.map(|[sire, dam]| [sire.min(dam), sire.max(dam)]).collect()
    }
}

impl Lineage {
    pub fn kinship(&self, ids: [AnimalId; 2], sexes: [Sex; 2]) -> Kinship {
        let [Some(first), Some(second)] = ids.map(|id| self.position(id)) else {
            return Kinship::none("unrelated");
        };
        let (ancestry, pair) = self.ancestry_of(&[first, second]);
        let [first, second] = [0, 1].map(|side| Side::new(&ancestry, pair[side]));
        let distances = |animal: usize| [first.distances[animal], second.distances[animal]];
        // Among ties of one length, the more direct one is named.
        let nearness = |animal: usize| {
            let [up, down] = distances(animal);
            (u64::from(up + down) << 32 | u64::from(up.min(down)), ancestry.positions[animal], animal as u32)
        };
        let shared = (0..ancestry.end()).filter(|&animal| !distances(animal).contains(&UNRELATED));
        let mut shared = Vec::from_iter(shared.map(nearness));
        // Numbers mostly rise with positions, and a stable sort makes use of that.
        shared.sort_by_key(|&(tie, position, _)| (tie, position));
        let Some(nearest) = shared.first().map(|&(.., animal)| animal as usize) else {
            return Kinship::none("unrelated");
        };
        let [up, down] = distances(nearest);
        let couples = first.couples(up).intersection(&second.couples(down)).count();
        // Neither of the two counts as a common ancestor.
        let ancestors = shared.iter().filter(|(.., animal)| !pair.contains(animal));
        let way_up = first.line_from(nearest).into_iter().rev();
        let way_down = second.line_from(nearest).into_iter().skip(1);
        let [first_shares, second_shares] = [0, 1].map(|side| ancestry.shares([pair[side]].into_iter()));
        Kinship {
            coefficient: ancestry.kinship_of_shares([&first_shares, &second_shares]),
            relationship: words([up, down], couples, sexes),
            common_ancestors: ancestors.map(|&(_, position, _)| self.id(position)).collect(),
            path: way_up.chain(way_down).map(|position| self.id(position)).collect(),
        }
    }
}

/// Names a tie. `distances` are from each animal to the nearest common ancestors, who make so many `couples`.
fn words(distances: [u32; 2], couples: usize, sexes: [Sex; 2]) -> String {
    let near = distances[0].min(distances[1]);
    let gap = distances[0].abs_diff(distances[1]);
    let kind = ["half ", "", "double "][couples.min(2)];
    let both_titles = |prefix: String, elder: [&str; 3], younger: [&str; 3]| {
        let [first, second] = [0, 1].map(|side| {
            let [male, female, other] = if distances[side] == near { elder } else { younger };
            match sexes[side] {
                Sex::Male => male.to_owned(),
                Sex::Female => female.to_owned(),
                Sex::Neuter | Sex::Unknown => other.to_owned(),
            }
        });
        format!("{prefix}{first} and {prefix}{second}")
    };
    match (near, gap) {
        (0, 0) => "the same animal".into(),
        (0, _) => {
            let prefix = if gap == 1 { String::new() } else { greats(gap - 2) + "grand" };
            both_titles(prefix, ["father", "mother", "parent"], ["son", "daughter", "child"])
        }
        (1, 0) => format!("{}siblings", if couples == 0 { "half " } else { "full " }),
        (1, _) => both_titles(
            format!("{kind}{}", greats(gap - 1)),
            ["uncle", "aunt", "uncle or aunt"],
            ["nephew", "niece", "nephew or niece"],
        ),
        (_, 0) => format!("{kind}{} cousins", ordinal(near - 1)),
        (_, 1) => format!("{kind}{} cousins once removed", ordinal(near - 1)),
        (_, 2) => format!("{kind}{} cousins twice removed", ordinal(near - 1)),
        _ => format!("{kind}{} cousins {gap} times removed", ordinal(near - 1)),
    }
}

fn greats(count: u32) -> String {
    if count <= 2 { "great-".repeat(count as usize) } else { format!("{} great-", ordinal(count)) }
}

/// For 1 and more.
fn ordinal(number: u32) -> String {
    const WORDS: [&str; 9] =
        ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"];
    let suffix = match (number % 100 / 10, number % 10) {
        (1, _) | (_, 0 | 4..) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
    };
    WORDS.get(number as usize - 1).map_or_else(|| format!("{number}{suffix}"), |word| (*word).into())
}
