//! The odds of a game in which skills and stats pass by chance.

use serde::{Deserialize, Serialize};

use crate::domain::stable::STAT_NAMES;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Draws {
    /// The weights of inheriting 1, 2 and so on of the parents' skills.
    pub inherited: Vec<u16>,
    /// The weights of gaining 0, 1 and so on at random.
    pub added: Vec<u16>,
    /// Which stats are copied from a parent. The game has only the stats that are named here.
    #[serde(default)]
    pub stats: Vec<StatDraw>,
    /// The name of an item with which a child inherits as many skills as it can hold, and has no place left free.
    #[serde(default)]
    pub boost: Option<String>,
    /// The name of an item that changes an animal's sex.
    #[serde(default)]
    pub sex_changer: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StatDraw {
    /// Each comes from either parent with equal chance. The other stats are rolled evenly.
    pub copied: Vec<String>,
    pub weight: u16,
}

impl StatDraw {
    /// `stat` is a position in [`STAT_NAMES`].
    pub fn copies(&self, stat: usize) -> bool {
        self.copied.iter().any(|name| name == STAT_NAMES[stat])
    }
}

impl Draws {
    pub fn has_stat(&self, stat: usize) -> bool {
        self.stats.iter().any(|draw| draw.copies(stat))
    }
}
