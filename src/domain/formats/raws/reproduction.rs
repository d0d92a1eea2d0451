//! Reads the tokens that say how a caste reproduces.

use std::collections::HashMap;

use super::lexer::{Reader, Refusal, Token, number};
use crate::domain::game::caste_check::{MAX_LITTER, MAX_RULES_PER_CASTE, MAX_TEXT_CHARS};
use crate::domain::game::{Caste, Eggs, Host, OffspringRule, SpeciesName};
use crate::domain::names::fold;
use crate::domain::stable::Sex;

/// Every creature's id, by its folded form.
pub type Ids<'a> = HashMap<String, &'a str>;

/// With `MULTIPLE_LITTER_RARE`, so many births in 500 are single.
const SINGLE_BIRTHS: u32 = 499;
const USUAL_RARE_LITTER: [u32; 2] = [1, 3];
/// The work of keeping a rule, where comparing one token is 1.
const WORK_PER_RULE: usize = 400;

/// What the tokens say about the rule that a female has if she is given none: to breed with her own species.
#[derive(Default)]
struct Implicit {
    is_cancelled: bool,
    /// The first rule that stands in its place.
    replaced_by: Option<Token>,
    litter: Option<[u32; 2]>,
    clutch: Option<[u32; 2]>,
    gestation: Option<u32>,
    is_rarely_multiple: bool,
}

pub struct Reproduction<'a> {
    ids: &'a Ids<'a>,
    implicit: Implicit,
    lays_eggs: bool,
    eggs: Eggs,
}

impl<'a> Reproduction<'a> {
    pub fn new(ids: &'a Ids<'a>) -> Self {
        Self { ids, implicit: Implicit::default(), lays_eggs: false, eggs: Eggs::default() }
    }

    fn species(&self, id: &str, token: &Token, reader: &mut Reader<'_>) -> Option<SpeciesName> {
        let known = self.ids.get(&fold(id)).map(|&id| SpeciesName::new(id));
        if known.is_none() {
            reader.warn("rules that name an unknown creature, disabled", token);
        }
        known
    }

    fn rule(&self, token: &Token, reader: &mut Reader<'_>) -> Option<OffspringRule> {
        let mates = usize::from(token.name() != "ASEXUAL");
        let arguments = Vec::from_iter(token.arguments());
        let numbers: Option<Vec<i64>> = arguments.iter().skip(mates + 1).map(|text| number(text)).collect();
        let Some(&[least, most, gestation, weight]) = numbers.as_deref() else {
            let mate = ["", "a mate, "][mates];
            reader.fault(
                token,
                format!("it takes {mate}a child, the least and the most litter, days and a weight"),
            );
            return None;
        };
        if least.min(most).min(gestation).min(weight) < 0 {
            reader.fault(token, "its numbers must not be negative");
            return None;
        }
        let [least, most, gestation, weight] =
            [least, most, gestation, weight].map(|value| u32::try_from(value).unwrap_or(u32::MAX));
        let mut rule = OffspringRule {
            mate: (mates > 0).then(|| SpeciesName::new(arguments[0])),
            any_sex: matches!(token.name(), "MALEOFFSPRING" | "FEMALEOFFSPRING"),
            child: (arguments[mates].trim() != "NOTHING").then(|| SpeciesName::new(arguments[mates])),
            litter: [least, most],
            gestation,
            weight,
        };
        if let Some(fault) = rule.fault() {
            reader.fault(token, fault);
            return None;
        }
        for name in rule.mate.iter_mut().chain(&mut rule.child) {
            *name = self.species(&name.text, token, reader)?;
        }
        Some(rule)
    }

    /// Gives `false` for a token that is about something else.
    pub fn read(
        &mut self,
        caste: &mut Caste,
        token: &Token,
        reader: &mut Reader<'_>,
    ) -> Result<bool, Refusal> {
        let mut litter = || {
            let range = reader.range(token)?;
            if range[1] > MAX_LITTER {
                reader.warn("litters of more than 10,000, cut to that", token);
            }
            Some(range.map(|size| size.min(MAX_LITTER)))
        };
        match token.name() {
            name @ ("OFFSPRING" | "MALEOFFSPRING" | "FEMALEOFFSPRING" | "ASEXUAL") => {
                self.implicit.is_cancelled = true;
                self.implicit.replaced_by.get_or_insert_with(|| token.clone());
                let applies = name == "ASEXUAL" || (name == "MALEOFFSPRING") == (caste.sex == Sex::Male);
                caste.offspring.extend(self.rule(token, reader).filter(|_| applies));
                reader.spend(WORK_PER_RULE, token)?;
                if caste.offspring.len() > MAX_RULES_PER_CASTE {
                    return Err(
                        reader.refusal(token, format!("a caste has at most {MAX_RULES_PER_CASTE} rules"))
                    );
                }
            }
            "LITTERSIZE" => self.implicit.litter = litter().or(self.implicit.litter),
            "CLUTCH_SIZE" => self.implicit.clutch = litter().or(self.implicit.clutch),
            "GESTATION" => {
                self.implicit.gestation =
                    reader.counts(token, 0).map(|[days]| days).or(self.implicit.gestation)
            }
            "MULTIPLE_LITTER_RARE" => self.implicit.is_rarely_multiple = true,
            "NOREPRODUCTION" => {
                caste.mating.never = true;
                self.implicit.is_cancelled = true;
            }
            "IMPOTENT_ALL" => caste.mating.never = true,
            "IMPOTENT" => {
                reader.spend(WORK_PER_RULE, token)?;
                caste.mating.never_with.extend(self.species(token.argument(0), token, reader));
            }
            "BOTH_IMPREGNATED" => caste.mating.both_impregnated = true,
            "OVIPOSITOR" => caste.mating.ovipositor = true,
            "PREGNANT_PERMANENT" => caste.mating.permanent = true,
            _ => return self.read_eggs(caste, token, reader),
        }
        Ok(true)
    }

    /// Gives `false` for a token that is not about eggs.
    fn read_eggs(
        &mut self,
        caste: &mut Caste,
        token: &Token,
        reader: &mut Reader<'_>,
    ) -> Result<bool, Refusal> {
        let mut count_or_zero = || match token.rest() {
            "" => 0,
            _ => reader.counts(token, 0).map_or(0, |[count]| count),
        };
        match token.name() {
            "LAYS_EGGS" => self.lays_eggs = true,
            "OVIPAROUS" => {
                self.lays_eggs = true;
                self.eggs.days = count_or_zero();
            }
            "EXTERNAL_FERTILIZE" => {
                self.lays_eggs = true;
                self.eggs.external = true;
            }
            "INVOLUNTARY_EGGS" => self.eggs.involuntary = true,
            name @ ("PARASITE_EGG" | "SAPOTROPH_EGG") => {
                self.eggs.host = Some(if name == "PARASITE_EGG" { Host::Living } else { Host::Corpse });
                self.lays_eggs = true;
                caste.mating.ovipositor = true;
            }
            "HARD_EGGS" => self.eggs.armour = Some(count_or_zero()),
            name if name.starts_with("EGG_") || name.starts_with("EGGEXTRACT_") => {
                reader.spend(WORK_PER_RULE, token)?;
                self.eggs.properties.push(token.text.chars().take(MAX_TEXT_CHARS).collect());
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Adds the eggs, and the implicit rule unless something has cancelled it.
    pub fn finish(self, caste: &mut Caste, id: &str, reader: &mut Reader<'_>) {
        caste.eggs = self.lays_eggs.then_some(self.eggs);
        let Implicit { is_cancelled, replaced_by, litter, clutch, gestation, is_rarely_multiple } =
            self.implicit;
        let is_own = |name: &Option<SpeciesName>| name.as_ref().is_none_or(|name| name.text == id);
        let keeps_own_kind = caste.offspring.iter().any(|rule| is_own(&rule.mate));
        if let Some(token) =
            replaced_by.filter(|_| caste.sex == Sex::Female && !caste.mating.never && !keeps_own_kind)
        {
            let kind = "rules that take the place of breeding with the creature's own kind";
            reader.warn_adding(
                kind,
                &token,
                format_args!(", so {id} needs an OFFSPRING:{id}:{id} to keep that"),
            );
        }
        if is_cancelled || caste.sex != Sex::Female {
            return;
        }
        let usual = OffspringRule::implicit(id);
        let single = OffspringRule { gestation: gestation.unwrap_or(usual.gestation), ..usual };
        caste.offspring = match clutch.filter(|_| self.lays_eggs).or(litter) {
            litter if is_rarely_multiple => vec![
                OffspringRule { weight: SINGLE_BIRTHS, ..single.clone() },
                OffspringRule { litter: litter.unwrap_or(USUAL_RARE_LITTER), ..single },
            ],
            litter => vec![OffspringRule { litter: litter.unwrap_or(single.litter), ..single }],
        };
    }
}
