//! What courtship makes a partner feel. The tables for having sex and for being witnessed are the source's, and the
//! others are our own.

use self::Emotion::*;
use super::courtship::may_be_witnessed;
use crate::domain::stable::{Activity, Facet, Personality};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Emotion {
    Apathy,
    Irritation,
    Embarrassment,
    Humiliation,
    Distress,
    Panic,
    Lust,
    Passion,
    Eagerness,
    Arousal,
    Ambivalence,
    Uneasiness,
    Delight,
    Elation,
    Pleasure,
    Boredom,
    Disgust,
    Rapture,
    Relief,
    Exhilaration,
    Satisfaction,
    Restless,
    Emptiness,
    Interest,
    Contentment,
    Hope,
    Joy,
    Anxiety,
    Love,
    Tenderness,
    Fondness,
    Bliss,
    Frustration,
    Disappointment,
}

/// What one partner feels in an activity.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Feelings {
    pub initiation: Emotion,
    pub start: Emotion,
    pub end: Emotion,
    /// `None` for an activity that nobody minds being seen at.
    pub witnessed: Option<Emotion>,
    pub interrupted: Emotion,
}

/// An emotion for each band of a facet, from the highest.
type Table = [Emotion; 6];

/// The least value of each band but the last, on a scale from 0 to 100.
const BANDS: [i16; 5] = [91, 76, 61, 40, 10];
const WITNESSED: Table = [Apathy, Irritation, Embarrassment, Humiliation, Distress, Panic];
/// By the facet that drives the activity: whoever wanted it most minds most.
const INTERRUPTED: Table = [Frustration, Disappointment, Irritation, Ambivalence, Apathy, Relief];

/// The facet that drives an activity, and the tables for its initiation, its start and its end.
fn tables(activity: Activity) -> (Facet, [Table; 3]) {
    match activity {
        Activity::Mating => (
            Facet::LustPropensity,
            [
                [Lust, Eagerness, Arousal, Interest, Ambivalence, Uneasiness],
                [Elation, Passion, Pleasure, Contentment, Boredom, Irritation],
                [Exhilaration, Relief, Satisfaction, Contentment, Restless, Emptiness],
            ],
        ),
        Activity::ConceivingChild => (
            Facet::Family,
            [
                [Eagerness, Hope, Fondness, Interest, Ambivalence, Anxiety],
                [Joy, Delight, Pleasure, Contentment, Boredom, Uneasiness],
                [Bliss, Joy, Hope, Satisfaction, Restless, Anxiety],
            ],
        ),
        Activity::HavingSex => (
            Facet::LustPropensity,
            [
                [Lust, Passion, Eagerness, Arousal, Ambivalence, Uneasiness],
                [Delight, Elation, Passion, Pleasure, Boredom, Disgust],
                [Rapture, Relief, Exhilaration, Satisfaction, Restless, Emptiness],
            ],
        ),
        Activity::EmbracingLover => (
            Facet::LovePropensity,
            [
                [Love, Tenderness, Fondness, Interest, Ambivalence, Uneasiness],
                [Bliss, Love, Tenderness, Fondness, Boredom, Irritation],
                [Joy, Delight, Satisfaction, Contentment, Restless, Relief],
            ],
        ),
    }
}

pub(super) fn of(activity: Activity, personality: Personality) -> Feelings {
    let by = |facet: Facet, table: Table| {
        let value = i16::from(personality[facet as usize]) - i16::from(*facet.scale().start());
        table[BANDS.iter().position(|&least| value >= least).unwrap_or(BANDS.len())]
    };
    let (facet, tables) = tables(activity);
    let [initiation, start, end] = tables.map(|table| by(facet, table));
    Feelings {
        initiation,
        start,
        end,
        witnessed: may_be_witnessed(activity).then(|| by(Facet::Privacy, WITNESSED)),
        interrupted: by(facet, INTERRUPTED),
    }
}
