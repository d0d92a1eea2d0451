//! Checks a draft and turns it into a rulebook.

use std::cmp::Reverse;
use std::fmt;

use super::draft::{Draft, Name, RuleDraft, SideDraft, SkillDraft, SpeciesDraft};
use super::guide::Guide;
use super::rulebook::{Names, RulesByPair};
use super::{
    Caste, ChildRules, Couple, EditionIx, Family, FamilyIx, HabitatIx, Notes, Power, Rank, Rule, RuleIx,
    Rulebook, Side, Sighting, Skill, SkillIx, Species, SpeciesIx, fit, ranges,
};
use crate::domain::names::{self, NameIndex, quote};
use crate::domain::stable::Sex;

/// Suggesting a name compares it with every other, so only the first faults get a suggestion.
const SUGGESTED_FAULTS: usize = 200;

/// Something wrong in a file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    /// Counted from 1; 0 for a fault of the file as a whole.
    pub line: usize,
    pub message: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => f.write_str(&self.message),
            line => write!(f, "line {line}: {}", self.message),
        }
    }
}

impl Rulebook {
    /// Fails with every fault of the draft: a number or a list out of its range, mechanics that do not fit, and all that
    /// [`Self::resolve`] refuses.
    pub fn new(draft: &Draft) -> Result<Self, Vec<Fault>> {
        let out_of_range = [ranges::faults(draft), fit::faults(draft)].concat();
        match Self::resolve(draft) {
            Ok(book) if out_of_range.is_empty() => Ok(book),
            resolved => Err([resolved.err().unwrap_or_default(), out_of_range].concat()),
        }
    }

    /// Fails for a name that is unfit, repeated or unknown, a loop among skills, or two rules for the same
    /// pair. It does not check ranges, so a stored game opens whichever release has checked it.
    pub fn resolve(draft: &Draft) -> Result<Self, Vec<Fault>> {
        let mut check = Check::default();
        let mut names = check.names(draft);
        let skills = check.skills(&draft.skills, &names);
        let species: Vec<_> =
            draft.species.iter().map(|species| check.species(species, &names, draft)).collect();
        let rules: Vec<_> = draft.rules.iter().map(|rule| check.rule(rule, &names, draft)).collect();
        let rules_by_pair = check.rules_by_pair(&rules, draft);
        if !check.faults.is_empty() {
            return Err(check.faults);
        }
        let species: Vec<Species> = species.into_iter().flatten().collect();
        let families = families(draft, &species);
        families
            .iter()
            .filter(|family| family.retired)
            .for_each(|family| names.families.remove(&family.name));
        skills.iter().filter(|skill| skill.retired).for_each(|skill| names.skills.remove(&skill.name));
        species
            .iter()
            .filter(|species| species.retired)
            .for_each(|species| names.species.remove(&species.name));
        // An id is never taken by another species' common name, since a name that is there already stays.
        for (position, species) in species.iter().enumerate().filter(|(_, species)| !species.retired) {
            for name in species.common_names() {
                names.species.insert(name, SpeciesIx::new(position));
            }
        }
        let rules: Vec<Rule> = rules.into_iter().flatten().collect();
        let book = Self {
            pool: pool(&species, &rules),
            name: draft.name.clone(),
            about: draft.about.clone(),
            mechanics: draft.mechanics.clone(),
            own_species: draft.own_species,
            birth: draft.birth.clone(),
            editions: draft.editions.iter().map(|name| name.text.clone()).collect(),
            habitats: draft.habitats.iter().map(|name| name.text.clone()).collect(),
            families,
            skills,
            species,
            rules,
            names,
            rules_by_pair,
            guide: None,
        };
        Ok(Self { guide: draft.guide.as_ref().map(|facts| Guide::new(&book, facts)), ..book })
    }
}

fn families(draft: &Draft, species: &[Species]) -> Vec<Family> {
    let mut families: Vec<Family> = (draft.families.iter())
        .map(|family| Family {
            name: family.name.text.clone(),
            alias: family.alias.as_ref().map(|alias| alias.text.clone()),
            members: Vec::new(),
            retired: family.retired,
        })
        .collect();
    for (position, species) in species.iter().enumerate().filter(|(_, species)| !species.retired) {
        families[species.family.get()].members.push(SpeciesIx::new(position));
    }
    families
}

fn pool(species: &[Species], rules: &[Rule]) -> Vec<(Power, SpeciesIx)> {
    let mut is_ruled = vec![false; species.len()];
    rules.iter().for_each(|rule| is_ruled[rule.offspring.get()] = true);
    let entry = |(position, species): (usize, &Species)| {
        let power =
            species.power.filter(|power| !power.is_special && !species.retired && !is_ruled[position])?;
        Some((power, SpeciesIx::new(position)))
    };
    let mut pool = Vec::from_iter(species.iter().enumerate().filter_map(entry));
    pool.sort_by_key(|&(power, species)| (power.value, Reverse(power.priority), species));
    pool.dedup_by_key(|(power, _)| power.value);
    pool
}

/// Notes on places are looked up by the habitat's own spelling. A second note for a habitat, or one for
/// none, stays as it is, because a stored game that has one must still open.
fn respelled(notes: &Notes, names: &Names, habitats: &[Name]) -> Notes {
    let mut respelled = notes.clone();
    for (written, note) in &notes.places {
        let name = names.habitats.get(written).map(|habitat| &habitats[habitat.get()].text);
        if let Some(name) = name.filter(|name| !respelled.places.contains_key(*name)) {
            respelled.places.remove(written);
            respelled.places.insert(name.clone(), note.clone());
        }
    }
    respelled
}

#[derive(Default)]
struct Check {
    faults: Vec<Fault>,
}

impl Check {
    fn fault(&mut self, at: &Name, message: String) {
        self.faults.push(Fault { line: at.line, message });
    }

    fn names(&mut self, draft: &Draft) -> Names {
        let mut families =
            self.index("family", draft.families.iter().map(|family| &family.name), FamilyIx::new);
        for (position, family) in draft.families.iter().enumerate() {
            if let Some(alias) = &family.alias {
                self.define(&mut families, alias, FamilyIx::new(position));
            }
        }
        Names {
            editions: self.index("edition", draft.editions.iter(), EditionIx::new),
            habitats: self.index("habitat", draft.habitats.iter(), HabitatIx::new),
            families,
            skills: self.index("skill", draft.skills.iter().map(|skill| &skill.name), SkillIx::new),
            species: self.index("species", draft.species.iter().map(|species| &species.name), SpeciesIx::new),
        }
    }

    fn index<'a, T: Copy>(
        &mut self,
        kind: &'static str,
        names: impl Iterator<Item = &'a Name>,
        at: fn(usize) -> T,
    ) -> NameIndex<T> {
        let mut index = NameIndex::new(kind);
        for (position, name) in names.enumerate() {
            self.define(&mut index, name, at(position));
        }
        index
    }

    fn define<T: Copy>(&mut self, index: &mut NameIndex<T>, name: &Name, value: T) {
        let is_new = index.insert(&name.text, value);
        let reason = match names::clean(&name.text) {
            Err(reason) => reason,
            // A colon is what marks `family:x` and `habitat:edition` in a rulebook.
            Ok(_) if names::fold(&name.text).contains(':') => "must not hold a colon".into(),
            Ok(_) if !is_new => "is used twice (case and spaces do not count)".into(),
            Ok(_) => return,
        };
        self.fault(name, format!("the {} name {} {reason}", index.kind(), quote(&name.text)));
    }

    fn find<T: Copy>(&mut self, index: &NameIndex<T>, name: &Name) -> Option<T> {
        let found = index.get(&name.text);
        if found.is_none() {
            let unknown = match self.faults.len() < SUGGESTED_FAULTS {
                true => index.find(&name.text).err()?,
                false => names::UnknownName::new(index.kind(), &name.text, std::iter::empty()),
            };
            self.fault(name, unknown.to_string());
        }
        found
    }

    fn skill_list(&mut self, list: &[Name], names: &Names) -> Vec<SkillIx> {
        let mut skills = Vec::new();
        for name in list {
            match self.find(&names.skills, name) {
                Some(skill) if skills.contains(&skill) => {
                    self.fault(name, format!("the skill {} is listed twice", name.text));
                }
                skill => skills.extend(skill),
            }
        }
        skills
    }

    fn skills(&mut self, drafts: &[SkillDraft], names: &Names) -> Vec<Skill> {
        let mut skills: Vec<Skill> = (drafts.iter().enumerate())
            .map(|(position, draft)| Skill {
                name: draft.name.text.clone(),
                level: draft.level,
                stats: draft.stats,
                upgrades: draft.upgrades.as_ref().and_then(|name| self.find(&names.skills, name)),
                combines: self.skill_list(&draft.combines, names),
                first_of_line: SkillIx::new(position),
                weight: draft.weight,
                about: draft.about.clone(),
                retired: draft.retired,
            })
            .collect();
        // A skill settles once all that it comes from has; what never settles is in or behind a loop.
        let mut waiting = vec![0; skills.len()];
        let mut followers = vec![Vec::new(); skills.len()];
        for (position, skill) in skills.iter().enumerate() {
            for source in skill.upgrades.iter().chain(&skill.combines) {
                waiting[position] += 1;
                followers[source.get()].push(position);
            }
        }
        let mut settled: Vec<usize> = (0..skills.len()).filter(|&skill| waiting[skill] == 0).collect();
        while let Some(position) = settled.pop() {
            if let Some(precursor) = skills[position].upgrades {
                skills[position].first_of_line = skills[precursor.get()].first_of_line;
            }
            for &follower in &followers[position] {
                waiting[follower] -= 1;
                settled.extend((waiting[follower] == 0).then_some(follower));
            }
        }
        for (draft, waiting) in drafts.iter().zip(waiting) {
            let name = &draft.name.text;
            if waiting > 0 {
                self.fault(&draft.name, format!("the skills that {name} comes from form a loop"));
            }
            if draft.upgrades.is_some() && !draft.combines.is_empty() {
                self.fault(&draft.name, format!("{name} cannot both upgrade and combine skills"));
            }
        }
        skills
    }

    fn castes(&mut self, draft: &SpeciesDraft, names: &Names, all: &[SpeciesDraft]) -> Vec<Caste> {
        let mut castes = draft.castes.clone();
        for fault in castes.iter().flat_map(Caste::faults) {
            self.fault(&draft.name, format!("{}: {fault}", draft.name.text));
        }
        if !castes.is_empty() && castes.iter().all(|caste| caste.weight == 0) {
            self.fault(
                &draft.name,
                format!("one of the castes of {} must have a weight above 0", draft.name.text),
            );
        }
        for name in castes.iter_mut().flat_map(Caste::species_names) {
            if let Some(species) =
                self.find(&names.species, &Name { text: name.text.clone(), line: draft.name.line })
            {
                (name.text, name.position) = (all[species.get()].name.text.clone(), species.get());
            }
        }
        castes
    }

    fn species(&mut self, draft: &SpeciesDraft, names: &Names, game: &Draft) -> Option<Species> {
        let mut found_in = Vec::new();
        for (habitat_name, edition) in &draft.found_in {
            let edition = edition.as_ref().and_then(|name| self.find(&names.editions, name));
            let habitat = self.find(&names.habitats, habitat_name);
            match habitat.map(|habitat| Sighting { habitat, edition }) {
                Some(sighting) if found_in.contains(&sighting) => {
                    let message = format!("the habitat {} is listed twice", habitat_name.text);
                    self.fault(habitat_name, message);
                }
                sighting => found_in.extend(sighting),
            }
        }
        if let Some(fault) = draft.notes.fault() {
            self.fault(&draft.name, format!("{}: {fault}", draft.name.text));
        }
        Some(Species {
            notes: respelled(&draft.notes, names, &game.habitats),
            skills: self.skill_list(&draft.skills, names),
            castes: self.castes(draft, names, &game.species),
            // A retired species may have a rank that the game has dropped since.
            rank: draft
                .rank
                .as_ref()
                .filter(|_| !draft.retired)
                .and_then(|rank| self.rank(rank, draft.name.line, game)),
            power: draft.power,
            about: draft.about.clone(),
            name: draft.name.text.clone(),
            family: self.find(&names.families, &draft.family)?,
            female_percent: draft.female_percent,
            max_level: draft.max_level,
            found_in,
            retired: draft.retired,
        })
    }

    fn rank(&mut self, name: &str, line: usize, game: &Draft) -> Option<Rank> {
        let ranks = &game.mechanics.ranks;
        let position = ranks.iter().position(|rank| names::fold(rank) == names::fold(name));
        if position.is_none() {
            let unknown = names::UnknownName::new("rank", name, ranks.iter().map(String::as_str));
            self.faults.push(Fault { line, message: unknown.to_string() });
        }
        position?.try_into().ok()
    }

    fn rule(&mut self, draft: &RuleDraft, names: &Names, game: &Draft) -> Option<Rule> {
        let [base, mate] = [&draft.base, &draft.mate].map(|side| match side {
            SideDraft::Species(name) => self.find(&names.species, name).map(Side::Species),
            SideDraft::Family(name) => self.find(&names.families, name).map(Side::Family),
            SideDraft::ChildOf(parents) => {
                let [one, other] = parents.each_ref().map(|name| self.find(&names.species, name));
                Some(Side::ChildOf(Couple::new([one?, other?])))
            }
        });
        let terms = &draft.terms;
        Some(Rule {
            rank: terms.rank.as_ref().and_then(|rank| self.rank(rank, draft.mate.line(), game)),
            offspring: self.find(&names.species, &draft.offspring)?,
            base: base?,
            mate: mate?,
            min_plus: draft.min_plus,
            link: draft.link,
            min_child_plus: terms.min_child_plus,
            extra_plus: terms.extra_plus,
            base_sex: terms.base_sex,
        })
    }

    /// Two rules for one pair are a fault if they have the same precedence.
    fn rules_by_pair(&mut self, rules: &[Option<Rule>], game: &Draft) -> RulesByPair {
        let child_rules = game.mechanics.child;
        let precedence = |rule: Rule| {
            let offered = (child_rules == ChildRules::Offer).then_some(rule.offspring);
            (rule.min_plus, rule.min_child_plus, rule.link, rule.rank, rule.base_sex, offered)
        };
        let mut by_pair = RulesByPair::default();
        for (position, rule) in rules.iter().enumerate() {
            let Some(rule) = *rule else { continue };
            let mirrored = Rule {
                base: rule.mate,
                mate: rule.base,
                base_sex: rule.base_sex.and_then(Sex::opposite),
                ..rule
            };
            let place_among = |rivals: &[RuleIx], rule: Rule| {
                rivals
                    .binary_search_by(|rival| Some(precedence(rule)).cmp(&rules[rival.get()].map(precedence)))
            };
            let twin = |rule: Rule| {
                let rivals = by_pair.get(&(rule.base, rule.mate))?;
                place_among(rivals, rule).ok().map(|place| rivals[place])
            };
            let is_unordered = child_rules != ChildRules::OrderedPair;
            if let Some(twin) = twin(rule).or_else(|| twin(mirrored).filter(|_| is_unordered)) {
                self.faults.push(repeated(&game.rules[position], &game.rules[twin.get()]));
                continue;
            }
            let rivals = by_pair.entry((rule.base, rule.mate)).or_default();
            let (Ok(place) | Err(place)) = place_among(rivals, rule);
            rivals.insert(place, RuleIx::new(position));
        }
        by_pair
    }
}

fn repeated(again: &RuleDraft, first: &RuleDraft) -> Fault {
    let [base, mate] = [&again.base, &again.mate].map(|side| match side {
        SideDraft::Family(name) => name.text.clone(),
        _ => side.to_string(),
    });
    let message =
        format!("{base} + {mate} already gives {} on line {}", first.offspring.text, first.mate.line());
    Fault { line: again.mate.line(), message }
}
