//! Adding, changing and removing one rule, in any game.

use super::Games;
use crate::app::error::Mistakes;
use crate::app::{Code, EditBasis, EditOutcome, Result};
use crate::domain::game::caste_check::{MAX_LITTER, MAX_NUMBER};
use crate::domain::game::draft::{Name, RuleDraft, SideDraft, Terms};
use crate::domain::game::{OffspringRule, Preset, Rulebook, SpeciesName};
use crate::domain::game_records::{Edit, Entry, RecordKind, Records};
use crate::domain::ids::RecordId;
use crate::domain::names::{UnknownName, fold, quote};
use crate::domain::stable::Sex;

/// Changes to a rule. A field that is `None` stays as it is. A side is a species' name, `family:` and a
/// family's, or `parents:A:B`.
#[derive(Debug, Default)]
pub struct RuleEdit {
    pub base: Option<String>,
    pub mate: Option<String>,
    pub offspring: Option<String>,
    pub min_plus: Option<i32>,
    pub link: Option<bool>,
    pub min_child_plus: Option<i32>,
    pub extra_plus: Option<i32>,
    pub rank: Option<Option<String>>,
    pub base_sex: Option<Option<Sex>>,
}

/// In a natural game, the caste that an offspring rule belongs to.
#[derive(Debug)]
pub struct Mother {
    pub species: String,
    pub caste: String,
}

/// Changes to an offspring rule. A field that is `None` stays as it is. A new rule begins as one child of the
/// mother's own kind.
#[derive(Debug, Default)]
pub struct OffspringRuleEdit {
    pub mate: Option<Option<String>>,
    pub any_sex: Option<bool>,
    pub child: Option<Option<String>>,
    pub litter: [Option<i32>; 2],
    pub gestation: Option<i32>,
    pub weight: Option<i32>,
}

impl Mistakes {
    fn kind_of_rules(&mut self, book: &Rulebook, kind: Preset) -> Option<()> {
        let other = if kind == Preset::Natural { "rule" } else { "offspringRule" };
        let message = format!(
            "the rules of a {} game are changed by {other}Add, {other}Update and {other}Remove",
            book.mechanics.nearest_preset().as_str()
        );
        if book.mechanics.nearest_preset() == kind {
            Some(())
        } else {
            self.add(Code::Invalid, "game", message)
        }
    }

    fn species_name(&mut self, field: &str, book: &Rulebook, name: &str) -> Option<Name> {
        self.find(field, &book.names.species, name).map(|species| Name::from(&book[species].name))
    }

    fn side(&mut self, field: &str, book: &Rulebook, text: &str) -> Option<SideDraft> {
        match SideDraft::parse(text.into()) {
            SideDraft::Species(name) => self.species_name(field, book, &name.text).map(SideDraft::Species),
            SideDraft::Family(name) => self
                .find(field, &book.names.families, &name.text)
                .map(|family| SideDraft::Family(Name::from(&book[family].name))),
            SideDraft::ChildOf(parents) => {
                let [one, other] = parents.map(|name| self.species_name(field, book, &name.text));
                Some(SideDraft::child_of([one?, other?]))
            }
        }
    }

    /// Takes the rule with this id out of the records.
    fn take_rule(&mut self, records: &mut Records, reference: &str) -> Option<RuleDraft> {
        let id = RecordId::parse(reference);
        let found = records.iter().find(|(key, _)| id.is_some() && records.id(key) == id);
        let Some((key, Entry::Rule(rule))) = found.map(|(key, entry)| (key.clone(), entry.clone())) else {
            return self.add(Code::NotFound, "rule", format!("the game has no rule {}", quote(reference)));
        };
        records.apply([Edit { key, id: None, entry: None }]);
        Some(rule)
    }

    fn terms(&mut self, book: &Rulebook, old: Terms, edit: &RuleEdit) -> Terms {
        let mut plus = |field: &str, plus: Option<i32>| self.number(field, plus?, 0..=book.birth.max_plus);
        Terms {
            min_child_plus: plus("minChildPlus", edit.min_child_plus).unwrap_or(old.min_child_plus),
            extra_plus: plus("extraPlus", edit.extra_plus).unwrap_or(old.extra_plus),
            rank: edit.rank.clone().unwrap_or(old.rank),
            base_sex: edit.base_sex.unwrap_or(old.base_sex),
            is_offered: book.has_offers(),
        }
    }

    fn put_rule(
        &mut self,
        book: &Rulebook,
        records: &mut Records,
        old: Option<RuleDraft>,
        edit: &RuleEdit,
    ) -> Option<()> {
        let [base, mate] = [("base", &edit.base), ("mate", &edit.mate)]
            .map(|(field, text)| self.side(field, book, text.as_ref()?));
        let offspring = edit.offspring.as_ref().and_then(|name| self.species_name("offspring", book, name));
        let min_plus = edit.min_plus.map(|plus| self.number("minPlus", plus, 0..=book.birth.max_plus));
        let entry = Entry::Rule(RuleDraft {
            terms: self.terms(book, old.as_ref().map(|old| old.terms.clone()).unwrap_or_default(), edit),
            base: base.or(old.clone().map(|old| old.base))?,
            mate: mate.or(old.clone().map(|old| old.mate))?,
            min_plus: min_plus.unwrap_or(Some(old.as_ref().map_or(0, |old| old.min_plus)))?,
            link: edit.link.unwrap_or(old.as_ref().is_some_and(|old| old.link)),
            offspring: offspring.or(old.map(|old| old.offspring))?,
        });
        if let Some(Entry::Rule(rival)) = records.get(&entry.key()) {
            let message =
                format!("{} already gives {}; change that rule", rival.pair(), rival.offspring.text);
            return self.add(Code::Conflict, "mate", message);
        }
        records.put(entry);
        Some(())
    }

    fn offspring_rule(&mut self, book: &Rulebook, rule: &mut OffspringRule, edit: &OffspringRuleEdit) {
        for (field, name, value) in
            [("mate", &edit.mate, &mut rule.mate), ("child", &edit.child, &mut rule.child)]
        {
            if let Some(name) = name {
                *value = name
                    .as_ref()
                    .and_then(|name| self.species_name(field, book, name))
                    .map(|name| SpeciesName::new(name.text));
            }
        }
        let [least, most] = &mut rule.litter;
        for (field, number, value, range) in [
            ("minLitter", edit.litter[0], least, 0..=MAX_LITTER),
            ("maxLitter", edit.litter[1], most, 0..=MAX_LITTER),
            ("gestationDays", edit.gestation, &mut rule.gestation, 0..=MAX_NUMBER),
            ("weight", edit.weight, &mut rule.weight, 1..=MAX_NUMBER),
        ] {
            *value = number.and_then(|number| self.number(field, number, range)).unwrap_or(*value);
        }
        rule.any_sex = edit.any_sex.unwrap_or(rule.any_sex);
    }

    fn rule_index(&mut self, rules: &[OffspringRule], index: i32) -> Option<usize> {
        let message = format!("the caste has {} rules, and none at index {index}", rules.len());
        usize::try_from(index)
            .ok()
            .filter(|&index| index < rules.len())
            .or_else(|| self.add(Code::NotFound, "index", message))
    }
}

impl Games<'_> {
    /// The edit must have both sides and the offspring.
    pub async fn add_rule(&self, basis: &EditBasis, edit: &RuleEdit) -> Result<EditOutcome> {
        self.edit_game(basis, |game, records, mistakes| {
            mistakes.kind_of_rules(&game.book, Preset::Synthesis)?;
            mistakes.put_rule(&game.book, records, None, edit)
        })
        .await
    }

    /// A rule with other sides, another gate or another link is a new one, with a new id.
    pub async fn update_rule(&self, basis: &EditBasis, rule: &str, edit: &RuleEdit) -> Result<EditOutcome> {
        self.edit_game(basis, |game, records, mistakes| {
            let old = mistakes.take_rule(records, rule)?;
            mistakes.put_rule(&game.book, records, Some(old), edit)
        })
        .await
    }

    pub async fn remove_rule(&self, basis: &EditBasis, rule: &str) -> Result<EditOutcome> {
        self.edit_game(basis, |_, records, mistakes| mistakes.take_rule(records, rule).map(drop)).await
    }

    /// Changes the list of a caste's offspring rules by `edit`, which also gets the name of the mother's
    /// species.
    async fn edit_offspring_rules(
        &self,
        basis: &EditBasis,
        mother: &Mother,
        edit: impl FnOnce(&Rulebook, &str, &mut Vec<OffspringRule>, &mut Mistakes) -> Option<()>,
    ) -> Result<EditOutcome> {
        self.edit_game(basis, |game, records, mistakes| {
            mistakes.kind_of_rules(&game.book, Preset::Natural)?;
            let found = mistakes.record(
                "species",
                (RecordKind::Species, &game.book.names.species),
                records,
                &mother.species,
            );
            let Some(Entry::Species(mut species)) = found.cloned() else { return None };
            let Some(caste) =
                species.castes.iter().position(|caste| fold(&caste.name) == fold(&mother.caste))
            else {
                let known = species.castes.iter().map(|caste| caste.name.as_str());
                return mistakes.add(
                    Code::NotFound,
                    "caste",
                    UnknownName::new("caste", &mother.caste, known),
                );
            };
            edit(&game.book, &species.name.text, &mut species.castes[caste].offspring, mistakes)?;
            records.put(Entry::Species(species));
            Some(())
        })
        .await
    }

    pub async fn add_offspring_rule(
        &self,
        basis: &EditBasis,
        mother: &Mother,
        edit: &OffspringRuleEdit,
    ) -> Result<EditOutcome> {
        self.edit_offspring_rules(basis, mother, |book, species, rules, mistakes| {
            mistakes.offspring_rule(book, rules.push_mut(OffspringRule::implicit(species)), edit);
            Some(())
        })
        .await
    }

    /// `index` is the rule's position among its caste's, from 0.
    pub async fn update_offspring_rule(
        &self,
        basis: &EditBasis,
        mother: &Mother,
        index: i32,
        edit: &OffspringRuleEdit,
    ) -> Result<EditOutcome> {
        self.edit_offspring_rules(basis, mother, |book, _, rules, mistakes| {
            let index = mistakes.rule_index(rules, index)?;
            mistakes.offspring_rule(book, &mut rules[index], edit);
            Some(())
        })
        .await
    }

    pub async fn remove_offspring_rule(
        &self,
        basis: &EditBasis,
        mother: &Mother,
        index: i32,
    ) -> Result<EditOutcome> {
        self.edit_offspring_rules(basis, mother, |_, _, rules, mistakes| {
            rules.remove(mistakes.rule_index(rules, index)?);
            Some(())
        })
        .await
    }
}
