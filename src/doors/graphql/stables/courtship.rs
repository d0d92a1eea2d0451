//! Courtship, as game statistics.

use std::sync::Arc;

use async_graphql::{Enum, Object, SimpleObject};

use super::animal::Animal;
use crate::domain;
use crate::domain::breeding::{courtship, feelings};
use crate::doors::graphql::int;

/// A part of a personality. FAMILY and POWER run from −50 to 50, and the others from 0 to 100.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "domain::stable::Facet")]
pub enum Facet {
    /// Decides who leads.
    Assertiveness,
    /// The weight of mating and of having sex.
    LustPropensity,
    /// The weight of embracing.
    LovePropensity,
    /// Lengthens having sex and conceiving a child.
    Immoderation,
    /// Shortens conceiving a child.
    Singleminded,
    /// Shortens all but mating.
    ActivityLevel,
    /// Lengthens embracing.
    EmotionallyObsessive,
    /// Below 50, it lets a pair that wants no child slip.
    Perfectionist,
    /// Decides how it feels to be witnessed.
    Privacy,
    /// The weight of conceiving a child, and the odds of conception in having sex.
    Family,
    /// With a mean above 0, one of two who speak leads.
    Power,
}

/// What a pair does together.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "domain::stable::Activity")]
pub enum Activity {
    /// The only activity of those that do not speak.
    Mating,
    /// For a pair that speaks, and can conceive.
    ConceivingChild,
    /// For a pair that speaks.
    HavingSex,
    /// For a pair that speaks. It leads on to another activity 80% of the time.
    EmbracingLover,
}

/// What a partner feels. It follows its own facet, and not the relationship's value. The bands that are named here
/// are those of having sex and of being witnessed; the manual has the tables of the other activities.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "feelings::Emotion")]
enum Emotion {
    /// When witnessed, with PRIVACY 91 to 100.
    Apathy,
    /// When witnessed, with PRIVACY 76 to 90.
    Irritation,
    /// When witnessed, with PRIVACY 61 to 75.
    Embarrassment,
    /// When witnessed, with PRIVACY 40 to 60.
    Humiliation,
    /// When witnessed, with PRIVACY 10 to 39.
    Distress,
    /// When witnessed, with PRIVACY 0 to 9.
    Panic,
    /// At initiation, with LUST_PROPENSITY 91 to 100.
    Lust,
    /// At initiation, with LUST_PROPENSITY 76 to 90. At the start, with LUST_PROPENSITY 61 to 75.
    Passion,
    /// At initiation, with LUST_PROPENSITY 61 to 75.
    Eagerness,
    /// At initiation, with LUST_PROPENSITY 40 to 60.
    Arousal,
    /// At initiation, with LUST_PROPENSITY 10 to 39.
    Ambivalence,
    /// At initiation, with LUST_PROPENSITY 0 to 9.
    Uneasiness,
    /// At the start, with LUST_PROPENSITY 91 to 100.
    Delight,
    /// At the start, with LUST_PROPENSITY 76 to 90.
    Elation,
    /// At the start, with LUST_PROPENSITY 40 to 60.
    Pleasure,
    /// At the start, with LUST_PROPENSITY 10 to 39.
    Boredom,
    /// At the start, with LUST_PROPENSITY 0 to 9.
    Disgust,
    /// At the end, with LUST_PROPENSITY 91 to 100.
    Rapture,
    /// At the end, with LUST_PROPENSITY 76 to 90.
    Relief,
    /// At the end, with LUST_PROPENSITY 61 to 75.
    Exhilaration,
    /// At the end, with LUST_PROPENSITY 40 to 60.
    Satisfaction,
    /// At the end, with LUST_PROPENSITY 10 to 39.
    Restless,
    /// At the end, with LUST_PROPENSITY 0 to 9.
    Emptiness,
    /// On turning to an activity, with a middling facet.
    Interest,
    /// At the start or the end, with a middling facet.
    Contentment,
    /// In conceiving a child, with a high FAMILY.
    Hope,
    /// In conceiving a child or after an embrace, with a very high facet.
    Joy,
    /// In conceiving a child, with a very low FAMILY.
    Anxiety,
    /// In an embrace, with a very high LOVE_PROPENSITY.
    Love,
    /// In an embrace, with a high LOVE_PROPENSITY.
    Tenderness,
    /// In an embrace or in conceiving a child, with a fair facet.
    Fondness,
    /// In an embrace or after conceiving a child, with the highest facet.
    Bliss,
    /// When interrupted, with the highest facet.
    Frustration,
    /// When interrupted, with a very high facet.
    Disappointment,
}

/// The value of one facet.
#[derive(SimpleObject)]
pub struct FacetValue {
    /// The facet.
    facet: Facet,
    /// An animal's is a whole number; a relationship's may be the mean of two.
    value: f64,
}

impl FacetValue {
    pub fn list(values: [f64; domain::stable::Facet::ALL.len()]) -> Vec<Self> {
        domain::stable::Facet::ALL
            .into_iter()
            .zip(values)
            .map(|(facet, value)| Self { facet: facet.into(), value })
            .collect()
    }
}

/// What two animals would do together.
#[derive(SimpleObject)]
pub struct Courtship {
    /// Why they cannot court now; empty if they can.
    pub obstacles: Vec<String>,
    /// Null if there are obstacles.
    pub relationship: Option<Relationship>,
}

#[derive(Clone)]
pub struct Relationship(pub Arc<(courtship::Courtship, [Animal; 2])>);

impl Relationship {
    fn facts(&self) -> &courtship::Courtship {
        &self.0.0
    }

    pub fn odds(&self, activities: &[courtship::Odds]) -> Vec<ActivityOdds> {
        activities.iter().map(|&odds| ActivityOdds(self.clone(), odds)).collect()
    }
}

/// How two willing adults stand to each other.
#[Object]
impl Relationship {
    /// The one whose values hold; null if it is egalitarian.
    async fn leader(&self) -> Option<&Animal> {
        Some(&self.0.1[self.facts().leader?])
    }

    /// Whether neither leads.
    async fn egalitarian(&self) -> bool {
        self.facts().leader.is_none()
    }

    /// The leader's facets, or the means of both.
    async fn values(&self) -> Vec<FacetValue> {
        FacetValue::list(self.facts().values)
    }

    /// That they have an encounter on a day on which they meet: the sum of the activities' weights, up to 1.
    async fn daily_chance(&self) -> f64 {
        self.facts().daily_chance()
    }

    /// Whether one of them has a private room, so that they are never witnessed.
    async fn private(&self) -> bool {
        self.facts().is_private
    }

    /// Those that are available to them now.
    async fn activities(&self) -> Vec<ActivityOdds> {
        self.odds(&self.facts().activities)
    }
}

pub struct ActivityOdds(Relationship, courtship::Odds);

/// One activity, as a pair would have it.
#[Object]
impl ActivityOdds {
    /// The activity.
    async fn activity(&self) -> Activity {
        self.1.activity.into()
    }

    /// From 0 to 1, by the relationship's value that governs it.
    async fn weight(&self) -> f64 {
        self.1.weight
    }

    /// That an encounter begins with it: its share of the weights.
    async fn likelihood(&self) -> f64 {
        self.0.facts().likelihood(&self.1)
    }

    /// In the game's ticks; 10 is the usual.
    async fn duration(&self) -> i32 {
        int(self.1.duration)
    }

    /// That it ends in a draw of the mother's rules, unless it is interrupted.
    async fn conception(&self) -> f64 {
        self.1.conception
    }

    /// What each of the two feels.
    async fn emotions(&self) -> Vec<Emotions<'_>> {
        let emotions = |(partner, animal)| {
            let feelings = self.0.facts().feelings(self.1.activity, partner);
            let [initiation, start, end, interrupted] =
                [feelings.initiation, feelings.start, feelings.end, feelings.interrupted]
                    .map(|felt| Some(felt.into()));
            Emotions {
                animal,
                initiation,
                start,
                end,
                witnessed: feelings.witnessed.map(Into::into),
                interrupted,
            }
        };
        self.0.0.1.iter().enumerate().map(emotions).collect()
    }
}

/// What one partner feels in an activity.
#[derive(SimpleObject)]
struct Emotions<'a> {
    /// The partner.
    animal: &'a Animal,
    /// On turning to it.
    initiation: Option<Emotion>,
    /// When it starts.
    start: Option<Emotion>,
    /// When it ends, unless it is interrupted.
    end: Option<Emotion>,
    /// If the pair is witnessed. Null for mating and embracing, which nobody minds being seen at.
    witnessed: Option<Emotion>,
    /// If it is interrupted.
    interrupted: Option<Emotion>,
}
