//! How two animals are related: in a number, in words, and by whom.

use std::collections::HashSet;

use uuid::Uuid;

use super::{Direction, Lineage};
use crate::model::Sex;

#[derive(Debug, PartialEq)]
pub struct Kinship {
    pub coefficient: f64,
    /// The nearest tie in words, with the two named in their order.
    pub relationship: String,
    /// Nearest first.
    pub common_ancestors: Vec<Uuid>,
    /// From the one up to a nearest common ancestor and down to the other; empty if there is none.
    pub path: Vec<Uuid>,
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

/// One of the two, and how many generations back each animal is in its pedigree.
struct Side<'a> {
    lineage: &'a Lineage,
    /// Nearest first.
    ancestry: Vec<(u32, u32)>,
    distances: Vec<Option<u32>>,
}

impl<'a> Side<'a> {
    fn new(lineage: &'a Lineage, animal: Uuid) -> Self {
        let ancestry = lineage.walk(&[animal], Direction::Ancestors, None);
        let mut distances = vec![None; lineage.pedigree().len()];
        ancestry.iter().for_each(|&(ancestor, distance)| distances[ancestor as usize] = Some(distance));
        Self { lineage, ancestry, distances }
    }

    /// A shortest line from an ancestor down to the animal.
    fn line_from(&self, ancestor: u32) -> Vec<Uuid> {
        let (mut line, mut last) = (vec![self.lineage.id(ancestor)], ancestor);
        for &(animal, distance) in self.ancestry.iter().rev() {
            if Some(distance + 1) == self.distances[last as usize]
                && self.lineage.pedigree().parents(animal).contains(&Some(last))
            {
                line.push(self.lineage.id(animal));
                last = animal;
            }
        }
        line
    }

    /// The couples that are `distance` generations back, whichever of the two sired.
    fn couples(&self, distance: u32) -> HashSet<[u32; 2]> {
        let children = self.ancestry.iter().filter(|at| at.1 + 1 == distance);
        let couple = |&(child, _): &(u32, u32)| {
            let [sire, dam] = self.lineage.pedigree().parents(child);
            Some([sire?.min(dam?), sire?.max(dam?)])
        };
        children.filter_map(couple).collect()
    }
}

impl Lineage {
    pub fn kinship(&self, ids: [Uuid; 2], sexes: [Sex; 2]) -> Kinship {
        let ancestry = self.ancestry(&ids);
        let [a, b] = ids.map(|id| Side::new(&ancestry, id));
        let shared = a.ancestry.iter().filter_map(|&(it, up)| Some((it, [up, b.distances[it as usize]?])));
        let mut shared: Vec<(u32, [u32; 2])> = shared.collect();
        // Among ties of one length, the more direct one is named.
        shared.sort_by_key(|&(animal, [up, down])| (up + down, up.min(down), animal));
        let Some(&(nearest, [up, down])) = shared.first() else { return Kinship::none("unrelated") };
        let couples = a.couples(up).intersection(&b.couples(down)).count();
        let ancestors = shared.iter().filter(|(_, distances)| !distances.contains(&0));
        Kinship {
            coefficient: ancestry.kinship_with(&[a.ancestry[0].0])[b.ancestry[0].0 as usize],
            relationship: words([up, down], couples, sexes),
            common_ancestors: ancestors.map(|&(animal, _)| ancestry.id(animal)).collect(),
            path: a.line_from(nearest).into_iter().rev().chain(b.line_from(nearest).split_off(1)).collect(),
        }
    }
}

/// `distances` are to the nearest common ancestors, who make so many `couples`.
fn words(distances: [u32; 2], couples: usize, sexes: [Sex; 2]) -> String {
    let (near, gap) = (distances[0].min(distances[1]), distances[0].abs_diff(distances[1]));
    let kind = ["half ", "", "double "][couples.min(2)];
    let two = |prefix: String, elder: [&str; 3], younger: [&str; 3]| {
        let [a, b] = [0, 1].map(|side| {
            let titles = if distances[side] == near { elder } else { younger };
            let sex = [Sex::Male, Sex::Female].iter().position(|&sex| sex == sexes[side]);
            format!("{prefix}{}", titles[sex.unwrap_or(2)])
        });
        format!("{a} and {b}")
    };
    match (near, gap) {
        (0, 0) => "the same animal".into(),
        (0, _) => {
            let prefix = if gap == 1 { String::new() } else { greats(gap - 2) + "grand" };
            two(prefix, ["father", "mother", "parent"], ["son", "daughter", "child"])
        }
        (1, 0) => format!("{}siblings", if couples == 0 { "half " } else { "full " }),
        (1, _) => two(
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
