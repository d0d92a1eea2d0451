//! The checks on what a request adds in a game whose plans count eggs.

use crate::app::error::Mistakes;
use crate::app::{Code, PlanQuery};
use crate::domain::game::Rulebook;
use crate::domain::planner::eggs::MAX_FURTHER_WISHES;
use crate::domain::planner::{EggTerms, Owned, Policy};
use crate::domain::stable::{STAT_NAMES, Stats};

impl Mistakes {
    pub(in crate::app) fn max_other_skills(&mut self, book: &Rulebook, most: Option<i32>) -> Option<u8> {
        // More than a monster can hold is no limit, and no mistake.
        let most = self.number("maxOtherSkills", most?, 0..=i32::MAX)?;
        Some(u8::try_from(most).unwrap_or(u8::MAX).min(book.birth.max_skills))
    }

    pub(in crate::app) fn boost(&mut self, book: &Rulebook, is_asked: bool) -> bool {
        if is_asked && book.boost().is_none() {
            self.note(Code::Invalid, "boost", format!("{} has nothing that boosts an egg", book.name));
        }
        is_asked
    }
}

impl PlanQuery {
    fn checked_min_stats(&self, book: &Rulebook, mistakes: &mut Mistakes) -> Stats {
        mistakes.place.push("minStats".into());
        let least = std::array::from_fn(|stat| {
            let (name, &value) = self.min_stats.get_key_value(STAT_NAMES[stat])?;
            if !book.has_stat(stat) {
                return mistakes.add(Code::Invalid, name, format!("this game has no {name}"));
            }
            mistakes.number(name, value, 0..=book.birth.stats.max).filter(|&least| least > 0)
        });
        mistakes.place.pop();
        least
    }

    pub(super) fn egg_terms(&self, book: &Rulebook, owned: &[Owned], mistakes: &mut Mistakes) -> EggTerms {
        if self.change_sex && book.sex_changer().is_none() {
            mistakes.note(
                Code::Invalid,
                "changeSex",
                format!("{} has nothing that changes a parent's sex", book.name),
            );
        }
        let may_boost = mistakes.boost(book, self.boost);
        if !book.counts_eggs() {
            let given = [
                ("maxOtherSkills", self.max_other_skills.is_some()),
                ("minStats", !self.min_stats.is_empty()),
            ];
            for (field, _) in given.into_iter().filter(|&(_, is_given)| is_given) {
                mistakes.note(
                    Code::Invalid,
                    field,
                    format!("{field} is for a game in which skills pass by chance"),
                );
            }
            return EggTerms::default();
        }
        let min_stats = self.checked_min_stats(book, mistakes);
        let required = owned.iter().filter(|owned| owned.policy == Policy::MustUse).count();
        if required + min_stats.iter().flatten().count() > MAX_FURTHER_WISHES {
            let message = format!(
                "a plan takes at most {MAX_FURTHER_WISHES} required {} and wanted {} together",
                book.monster_word().many,
                book.stat_word().many
            );
            mistakes.note(Code::Limit, if required > 0 { "require" } else { "minStats" }, message);
        }
        EggTerms {
            max_other_skills: mistakes.max_other_skills(book, self.max_other_skills),
            min_stats,
            may_boost,
            may_change_sex: self.change_sex,
        }
    }
}
