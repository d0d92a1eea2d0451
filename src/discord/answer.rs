//! A reply cut into pages, as it is stored and as Discord is sent it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use twilight_model::channel::message::component::{ButtonStyle, ComponentType};

use super::buttons::{Action, Button};
use super::reply::Reply;
use crate::app::{PlanOffer, Result, Session};
use crate::model::names::sentence;

const COLOUR: u32 = 0x2f_6f_c4;
const FAILURE_COLOUR: u32 = 0xd2_1f_00;

/// It is stored as JSON. One that a later release cannot read counts as forgotten.
#[derive(Serialize, Deserialize)]
pub struct Answer {
    /// The interaction that it answers, and that one's user.
    id: u64,
    owner: u64,
    title: String,
    pages: Vec<String>,
    actions: Vec<Action>,
    pub offer: Option<PlanOffer>,
    pub is_failure: bool,
}

impl Answer {
    pub fn new(id: u64, owner: u64, reply: Reply) -> Self {
        let pages = reply.pages();
        let Reply { title, actions, offer, is_failure, .. } = reply;
        Self { id, owner, title, pages, actions, offer, is_failure }
    }

    /// It has one page and no buttons, so it works without the database.
    pub fn failure(reasons: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut reply = Reply::new("That did not work");
        reply.is_failure = true;
        reply.lines(reasons.into_iter().map(|reason| sentence(reason.as_ref())));
        let mut answer = Self::new(0, 0, reply);
        if !answer.pages.split_off(1).is_empty() {
            answer.pages[0].push_str("\nThere are more mistakes after these.");
        }
        answer
    }

    pub async fn stored(session: &Session, id: u64) -> Result<Option<Self>> {
        Ok(session.discord_answer(id).await?.and_then(|text| serde_json::from_str(&text).ok()))
    }

    /// For an onlooker's copy.
    pub fn read_only_unless_for(mut self, user: u64) -> Self {
        self.actions.retain(|_| user == self.owner);
        self
    }

    fn button(&self, action: Action, label: &str, style: ButtonStyle, is_disabled: bool) -> Value {
        let id = Button { owner: self.owner, action }.custom_id();
        json!({ "type": ComponentType::Button, "style": style, "label": label, "custom_id": id, "disabled": is_disabled })
    }

    /// A page past the end is the last one.
    pub fn message(&self, page: usize) -> Value {
        let last = self.pages.len().saturating_sub(1);
        let page = page.min(last);
        let mut embed =
            json!({ "title": self.title, "color": if self.is_failure { FAILURE_COLOUR } else { COLOUR } });
        if let Some(text) = self.pages.get(page).filter(|text| !text.is_empty()) {
            embed["description"] = text.as_str().into();
        }
        let mut rows: Vec<Vec<Value>> = Vec::new();
        if last > 0 {
            embed["footer"] = json!({ "text": format!("Page {} of {}", page + 1, last + 1) });
            let turns = [
                ("First", 0),
                ("Previous", page.saturating_sub(1)),
                ("Next", last.min(page + 1)),
                ("Last", last),
            ];
            let turn = |((label, to), slot)| {
                self.button(
                    Action::Turn { answer: self.id, page: to, slot },
                    label,
                    ButtonStyle::Secondary,
                    to == page,
                )
            };
            rows.push(turns.into_iter().zip(0..).map(turn).collect());
        }
        let actions = self
            .actions
            .iter()
            .filter_map(|&it| Some(self.button(it, &it.label()?, ButtonStyle::Primary, false)));
        rows.extend(Some(actions.collect::<Vec<_>>()).filter(|row| !row.is_empty()));
        let rows = rows.into_iter().map(|row| json!({ "type": ComponentType::ActionRow, "components": row }));
        json!({ "embeds": [embed], "components": Vec::from_iter(rows), "allowed_mentions": { "parse": [] } })
    }
}
