//! Buttons. Each one's `custom_id` says all that it does, so it works after a restart and on any replica.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// `slot` tells apart two buttons that lead to one page, because a message's ids must differ.
    Turn {
        answer: u64,
        page: usize,
        slot: u8,
    },
    /// Saves the plan that an answer shows.
    Save {
        answer: u64,
    },
    /// `step` counts from 1.
    Tick {
        plan: Uuid,
        step: i32,
    },
    Undo {
        birth: Uuid,
    },
}

#[derive(Debug, PartialEq)]
pub struct Button {
    /// The user who gave the command.
    pub owner: u64,
    pub action: Action,
}

impl Action {
    /// `None` for a page turn, whose label depends on the page that shows it.
    pub fn label(self) -> Option<String> {
        match self {
            Self::Turn { .. } => None,
            Self::Save { .. } => Some("Save plan".into()),
            Self::Tick { step, .. } => Some(format!("Tick off step {step}")),
            Self::Undo { .. } => Some("Undo".into()),
        }
    }
}

impl Button {
    pub fn writes(&self) -> bool {
        !matches!(self.action, Action::Turn { .. })
    }

    /// Old messages keep their buttons, so these forms must stay readable.
    pub fn custom_id(&self) -> String {
        let owner = self.owner;
        match self.action {
            Action::Turn { answer, page, slot } => format!("{owner}:turn:{answer}:{page}:{slot}"),
            Action::Save { answer } => format!("{owner}:save:{answer}"),
            Action::Tick { plan, step } => format!("{owner}:tick:{plan}:{step}"),
            Action::Undo { birth } => format!("{owner}:undo:{birth}"),
        }
    }

    pub fn parse(custom_id: &str) -> Option<Self> {
        let (owner, action) = custom_id.split_once(':')?;
        let action = match Vec::from_iter(action.split(':'))[..] {
            ["turn", answer, page, slot] => Action::Turn {
                answer: answer.parse().ok()?,
                page: page.parse().ok()?,
                slot: slot.parse().ok()?,
            },
            ["save", answer] => Action::Save { answer: answer.parse().ok()? },
            ["tick", plan, step] => Action::Tick { plan: plan.parse().ok()?, step: step.parse().ok()? },
            ["undo", birth] => Action::Undo { birth: birth.parse().ok()? },
            _ => return None,
        };
        Some(Self { owner: owner.parse().ok()?, action })
    }
}
