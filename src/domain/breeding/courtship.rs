//! What two adults do together, as game statistics. `docs/fortress.md` says which numbers are our own.

use std::cmp::Ordering;

use super::Dice;
use super::feelings::{self, Feelings};
use super::natural::{Breeder, Mothers};
use crate::domain::game::Temperament;
use crate::domain::stable::{Activity, Facet, Personality};

const USUAL_DURATION: u32 = 10;
const USUAL_CONCEPTION_PERCENT: u8 = 20;
const EMBRACE_LEADS_ON: f64 = 0.8;
/// For a pair of which neither has a private room.
pub const WITNESS_CHANCE: f64 = 0.25;

#[derive(Clone, Copy)]
pub struct Partner<'a> {
    pub breeder: Breeder<'a>,
    pub personality: Personality,
    pub rank: Option<i32>,
    pub private_room: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Odds {
    pub activity: Activity,
    pub weight: f64,
    pub duration: u32,
    pub conception: f64,
}

#[derive(Debug, Clone)]
pub struct Courtship {
    /// 0 or 1; `None` if they are equals.
    pub leader: Option<usize>,
    /// In the order of [`Facet::ALL`].
    pub values: [f64; Facet::ALL.len()],
    /// Those that are available.
    pub activities: Vec<Odds>,
    pub is_private: bool,
    personalities: [Personality; 2],
}

/// What the user decides about an encounter. What is `None` is drawn.
#[derive(Debug, Clone, Copy, Default)]
pub struct Staging {
    pub activity: Option<Activity>,
    pub witnessed: Option<bool>,
    pub interrupted: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Encounter {
    /// Two where an embrace leads on.
    pub activities: Vec<Odds>,
    pub witnessed: bool,
    pub interrupted: bool,
    pub conceives: bool,
}

fn leader(pair: &[Partner<'_>; 2]) -> Option<usize> {
    let [a, b] = pair;
    let of = |partner: &Partner<'_>, facet: Facet| i32::from(partner.personality[facet as usize]);
    let by_assertiveness = of(a, Facet::Assertiveness).cmp(&of(b, Facet::Assertiveness));
    let order = match a.breeder.caste.speaks {
        false => by_assertiveness,
        true if of(a, Facet::Power) + of(b, Facet::Power) > 0 => a.rank.cmp(&b.rank).then(by_assertiveness),
        true => Ordering::Equal,
    };
    order.is_ne().then_some(usize::from(order.is_lt()))
}

pub(super) fn may_be_witnessed(activity: Activity) -> bool {
    matches!(activity, Activity::ConceivingChild | Activity::HavingSex)
}

impl Courtship {
    /// `mothers` is who could conceive now. `is_full` is whether the stable is at its population limit.
    pub fn new(pair: [Partner<'_>; 2], mothers: Option<Mothers>, is_full: bool) -> Self {
        use Facet::*;
        let leader = leader(&pair);
        let values = Facet::ALL.map(|facet| {
            let own = pair.map(|partner| f64::from(partner.personality[facet as usize]));
            leader.map_or((own[0] + own[1]) / 2.0, |leader| own[leader])
        });
        let value = |facet: Facet| if facet == Family && is_full { -50.0 } else { values[facet as usize] };
        // The raws' numbers are the mother's, or the mean of both if there is no one mother.
        let sides = mothers.unwrap_or(Mothers::Both).candidates();
        let base = |number: &dyn Fn(&Temperament) -> u32| {
            sides.iter().map(|&side| f64::from(number(&pair[side].breeder.caste.temperament))).sum::<f64>()
                / sides.len() as f64
        };
        let is_fertile = mothers.is_some()
            && sides.iter().any(|&own| pair[own].breeder.is_fertile_with(Some(pair[1 - own].breeder)));
        let percent = if is_fertile {
            base(&|temperament| temperament.conception_percent.unwrap_or(USUAL_CONCEPTION_PERCENT).into())
        } else {
            0.0
        };
        let family = (value(Family) + 50.0) / 100.0;
        let slips = (50.0 - value(Perfectionist)).max(0.0) / 500.0;
        let speaks = pair[0].breeder.caste.speaks;
        let odds = |activity: Activity| {
            let (is_available, weight, change, percent) = match activity {
                Activity::Mating => (!speaks && !is_full, value(LustPropensity), 0.0, percent),
                Activity::ConceivingChild => (
                    speaks && is_fertile && !is_full,
                    value(Family) + 50.0,
                    value(Immoderation) - (value(Singleminded) + value(ActivityLevel)) / 2.0,
                    percent,
                ),
                Activity::HavingSex => (
                    speaks,
                    value(LustPropensity),
                    value(Immoderation) - value(ActivityLevel),
                    percent * 0.75 * (family + (1.0 - family) * slips),
                ),
                Activity::EmbracingLover => {
                    (speaks, value(LovePropensity), value(EmotionallyObsessive) - value(ActivityLevel), 0.0)
                }
            };
            let duration =
                base(&|temperament| temperament.durations.get(&activity).copied().unwrap_or(USUAL_DURATION))
                    * (100.0 + change)
                    / 100.0;
            is_available.then(|| Odds {
                activity,
                weight: weight / 100.0,
                duration: (duration.round() as u32).max(1),
                conception: percent / 100.0,
            })
        };
        Self {
            leader,
            values,
            activities: Activity::ALL.into_iter().filter_map(odds).collect(),
            is_private: pair.iter().any(|partner| partner.private_room),
            personalities: pair.map(|partner| partner.personality),
        }
    }

    fn total_weight(&self) -> f64 {
        self.activities.iter().fold(0.0, |sum, odds| sum + odds.weight)
    }

    /// That the pair has an encounter on a day on which it meets.
    pub fn daily_chance(&self) -> f64 {
        self.total_weight().min(1.0)
    }

    /// That an encounter begins with this activity.
    pub fn likelihood(&self, odds: &Odds) -> f64 {
        if odds.weight > 0.0 { odds.weight / self.total_weight() } else { 0.0 }
    }

    /// Emotions follow each partner's own facets, and not the relationship's values.
    pub fn feelings(&self, activity: Activity, partner: usize) -> Feelings {
        feelings::of(activity, self.personalities[partner])
    }

    fn draw(&self, dice: &mut Dice, allows: impl Fn(Activity) -> bool + Clone) -> Option<Odds> {
        // A relationship's value is a whole number, or half of one.
        let weighted = |odds: &Odds| (*odds, (odds.weight * 200.0).round() as u64);
        dice.weighted(self.activities.iter().filter(move |odds| allows(odds.activity)).map(weighted))
    }

    /// `None` if the staged activity is not available, or the pair is inclined to none.
    pub fn encounter(&self, staging: Staging, dice: &mut Dice) -> Option<Encounter> {
        let first = match staging.activity {
            Some(staged) => self.activities.iter().copied().find(|odds| odds.activity == staged),
            None => self.draw(dice, |_| true),
        }?;
        let leads_on = first.activity == Activity::EmbracingLover
            && !staging.interrupted
            && dice.chance(EMBRACE_LEADS_ON);
        let second = leads_on.then(|| self.draw(dice, may_be_witnessed)).flatten();
        let last = second.unwrap_or(first);
        let conceives = dice.chance(last.conception);
        let is_seen = dice.chance(WITNESS_CHANCE) && !self.is_private;
        Some(Encounter {
            activities: [first].into_iter().chain(second).collect(),
            witnessed: may_be_witnessed(last.activity) && staging.witnessed.unwrap_or(is_seen),
            interrupted: staging.interrupted,
            conceives: conceives && !staging.interrupted,
        })
    }
}

impl Encounter {
    /// The activity that it ended with, unless that was cut short or was only an embrace.
    pub fn mating(&self) -> Option<Activity> {
        self.activities
            .last()
            .map(|odds| odds.activity)
            .filter(|&activity| !self.interrupted && activity != Activity::EmbracingLover)
    }
}
