//! Reads `monster-data.xml`, the database of MetroWind's dwm2-tools. `docs/editing.md` says how it is mapped.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use roxmltree::{Document, Node};

use crate::domain::findings::Findings;
use crate::domain::game::draft::{
    Draft, FamilyDraft, Name, Record, RuleDraft, SideDraft, SkillDraft, SpeciesDraft,
};
use crate::domain::game::{Fault, Formula, Growth, Notes, Rulebook, ranges};
use crate::domain::names::quote;
use crate::domain::stable::STAT_NAMES;

/// The real file has 260 KB.
pub const MAX_BYTES: usize = 8 << 20;
/// The parser recurses on elements, and a stack overflow aborts the process.
const MAX_DEPTH: usize = 32;
const ROOT: &str = "monster-data";

pub fn looks_like_xml(text: &str) -> bool {
    text.trim_start().starts_with('<')
}

/// How deep elements nest, as far as the text is well-formed.
fn depth(text: &str) -> usize {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut depth = 0_usize;
    let mut deepest = 0;
    // The parser proper reports these.
    let config = reader.config_mut();
    (config.check_end_names, config.allow_unmatched_ends, config.allow_dangling_amp) = (false, true, true);
    loop {
        match reader.read_event() {
            Ok(quick_xml::events::Event::Start(_)) => depth += 1,
            Ok(quick_xml::events::Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(quick_xml::events::Event::Eof) | Err(_) => return deepest,
            Ok(_) => {}
        }
        deepest = deepest.max(depth);
    }
}

/// The file says nothing of births, so those follow `like`, as do the order of habitats and the
/// other names of families.
pub fn read(text: &str, like: &Rulebook) -> Result<Rulebook, Vec<Fault>> {
    let refuse = |line, message: String| vec![Fault { line, message }];
    if text.len() > MAX_BYTES || depth(text) > MAX_DEPTH {
        return Err(refuse(0, format!("an XML file has at most {MAX_BYTES} bytes, nested {MAX_DEPTH} deep")));
    }
    // XML allows nothing before its declaration, but editors leave blank lines there.
    let (blank, rest) = text.split_at(text.len() - text.trim_start().len());
    let skipped = blank.matches('\n').count();
    let document = Document::parse(rest).map_err(|error| {
        refuse(
            skipped + error.pos().row as usize,
            format!("this is not well-formed XML: {:.200}", error.to_string()),
        )
    })?;
    let root = document.root_element();
    if !root.has_tag_name(ROOT) {
        return Err(refuse(
            0,
            format!("the root element must be <{ROOT}>, not {}", quote(root.tag_name().name())),
        ));
    }

    let breaks = rest.match_indices('\n').map(|(at, _)| at).collect();
    let mut reader = Reader { like, breaks, skipped, findings: Findings::default() };
    let draft = reader.draft(root);
    match Rulebook::new(&draft) {
        Ok(book) if !reader.findings.has_faults() => return Ok(book),
        checked => checked
            .err()
            .into_iter()
            .flatten()
            .for_each(|fault| reader.findings.fault(fault.line, fault.message)),
    }
    Err(reader.findings.faults())
}

/// The elements at the end of a path of names.
fn at<'a, 'i>(node: Node<'a, 'i>, path: &str) -> Vec<Node<'a, 'i>> {
    path.split('/').fold(vec![node], |nodes, name| {
        nodes.iter().flat_map(Node::children).filter(|child| child.has_tag_name(name)).collect()
    })
}

fn words(node: Node<'_, '_>) -> String {
    let texts = node.children().filter(Node::is_text).filter_map(|child| child.text());
    Vec::from_iter(texts.collect::<String>().split_whitespace()).join(" ")
}

struct Reader<'a> {
    like: &'a Rulebook,
    /// The positions of the line breaks, and how many came before the first position.
    breaks: Vec<usize>,
    skipped: usize,
    findings: Findings,
}

impl Reader<'_> {
    fn name(&self, node: Node<'_, '_>, text: &str) -> Name {
        let line = self.skipped + 1 + self.breaks.partition_point(|&at| at < node.range().start);
        Name { text: text.trim().into(), line }
    }

    fn fault(&mut self, node: Node<'_, '_>, message: impl std::fmt::Display) {
        self.findings.fault(self.name(node, "").line, format_args!("<{}> {message}", node.tag_name().name()));
    }

    fn attribute(&mut self, node: Node<'_, '_>, name: &str) -> Name {
        if !node.has_attribute(name) {
            self.fault(node, format_args!("lacks the attribute {name}"));
        }
        self.name(node, node.attribute(name).unwrap_or_default())
    }

    /// `None` where it is left out, or at fault.
    fn number<T>(&mut self, node: Node<'_, '_>, name: &str, range: RangeInclusive<T>) -> Option<T>
    where
        T: std::str::FromStr + PartialOrd + std::fmt::Display,
    {
        let number = node.attribute(name)?.trim().parse().ok().filter(|number| range.contains(number));
        if number.is_none() {
            self.fault(
                node,
                format_args!("must have as {name} a whole number from {} to {}", range.start(), range.end()),
            );
        }
        number
    }

    fn listed(&mut self, node: Node<'_, '_>, path: &str) -> Vec<Name> {
        let items = self.at_most(node, path, ranges::MAX_LIST);
        let mut names: Vec<Name> = items.into_iter().map(|item| self.name(item, &words(item))).collect();
        names.dedup();
        names
    }

    fn at_most<'a, 'i>(&mut self, node: Node<'a, 'i>, path: &str, most: usize) -> Vec<Node<'a, 'i>> {
        let found = at(node, path);
        if found.len() <= most {
            return found;
        }
        self.fault(node, format_args!("may have at most {most} of {path}"));
        Vec::new()
    }

    fn draft(&mut self, root: Node<'_, '_>) -> Draft {
        let mut draft = Draft {
            name: format!("{}, after {ROOT}.xml", self.like.name),
            about: Some(format!("Read from {ROOT}.xml, the community's database. It is unofficial.")),
            birth: self.like.birth.clone(),
            ..Draft::default()
        };
        if self.at_most(root, "families/family/monsters/monster", ranges::MAX_SPECIES).is_empty() {
            self.fault(root, "holds no families/family/monsters/monster that can be read");
            return draft;
        }
        for node in self.at_most(root, "families/family", ranges::MAX_LIST) {
            let name = self.attribute(node, "name");
            let known = self.like.names.families.get(&name.text).map(|family| &self.like[family]);
            let [own, alias] = known
                .map_or([None, None], |entry| [Some(&entry.name), entry.alias.as_ref()])
                .map(|text| Some(self.name(node, text?)));
            draft
                .species
                .extend(at(node, "monsters/monster").into_iter().map(|monster| self.species(monster, &name)));
            draft.families.push(FamilyDraft { name: own.unwrap_or(name), alias, retired: false });
        }
        draft.skills = self
            .at_most(root, "skills-data/skill-data", ranges::MAX_SPECIES)
            .into_iter()
            .map(|node| self.skill(node))
            .collect();

        let places = || draft.species.iter().flat_map(|species| &species.found_in);
        draft.habitats = self.in_order(root, places().map(|place| &place.0), &self.like.habitats);
        draft.editions = self.in_order(root, places().flat_map(|place| &place.1), &self.like.editions);
        self.breeds(root, &mut draft);
        draft
    }

    fn in_order<'n>(
        &mut self,
        root: Node<'_, '_>,
        names: impl Iterator<Item = &'n Name>,
        order: &[String],
    ) -> Vec<Name> {
        let distinct: indexmap::IndexMap<String, &Name> = names.map(|name| (name.key(), name)).collect();
        if distinct.len() > ranges::MAX_LIST {
            self.fault(root, format_args!("may name at most {} worlds or versions", ranges::MAX_LIST));
        }
        let mut names: Vec<Name> = distinct.into_values().cloned().collect();
        names.sort_by_key(|name| order.iter().position(|listed| *listed == name.text).unwrap_or(usize::MAX));
        names
    }

    fn species(&mut self, node: Node<'_, '_>, family: &Name) -> SpeciesDraft {
        let figures = at(node, "growth").pop();
        let most = self.like.birth.max_level;
        let mut notes =
            Notes { growth: figures.and_then(|figures| self.growth(figures)), ..Notes::default() };
        let mut found_in = Vec::new();
        for location in self.at_most(node, "spawn-locations/location", ranges::MAX_LIST) {
            let [map, description] =
                ["map", "description"].map(|part| at(location, part).pop().map(words).unwrap_or_default());
            let habitat =
                [" Key World", " World"].iter().find_map(|ending| map.strip_suffix(ending)).unwrap_or(&map);
            let edition = description.strip_suffix(" Version)").and_then(|rest| rest.rsplit_once('('));
            let place =
                (self.name(location, habitat), edition.map(|(_, edition)| self.name(location, edition)));
            found_in.extend(Some(place).filter(|place| !found_in.contains(place)));
            if !description.is_empty() {
                let note = notes.places.entry(habitat.into()).or_default();
                note.extend([if note.is_empty() { "" } else { "; " }, &description]);
            }
        }
        SpeciesDraft {
            rank: None,
            power: None,
            about: None,
            name: self.attribute(node, "name"),
            family: family.clone(),
            female_percent: 50,
            max_level: figures.and_then(|figures| self.number(figures, "maxlvl", 1..=most)).unwrap_or(most),
            skills: self.listed(node, "skills/skill"),
            found_in,
            notes,
            castes: Vec::new(),
            retired: false,
        }
    }

    fn growth(&mut self, node: Node<'_, '_>) -> Option<Growth> {
        let [hp, mp, atk, def, agl, int] = STAT_NAMES.map(|stat| self.number(node, stat, 0..=u8::MAX));
        Some(Growth {
            exp: self.number(node, "exp", 0..=u8::MAX)?,
            hp: hp?,
            mp: mp?,
            atk: atk?,
            def: def?,
            agl: agl?,
            int: int?,
        })
    }

    fn skill(&mut self, node: Node<'_, '_>) -> SkillDraft {
        let needs = at(node, "skill-requirements").pop();
        let birth = &self.like.birth;
        SkillDraft {
            weight: 0,
            about: None,
            name: self.attribute(node, "name"),
            level: needs.and_then(|needs| self.number(needs, "lvl", 1..=birth.max_level)).unwrap_or(1),
            stats: STAT_NAMES
                .map(|stat| self.number(needs?, stat, 0..=birth.stats.max).filter(|&needed| needed > 0)),
            upgrades: self.listed(node, "precursor").pop(),
            combines: self.listed(node, "combine-from/skill"),
            retired: false,
        }
    }

    /// Each with the plus that it asks for.
    fn sides(&mut self, breed: Node<'_, '_>, role: &str) -> Vec<(SideDraft, u8)> {
        let requirements = self.at_most(breed, &format!("{role}/breed-requirement"), ranges::MAX_LIST);
        let side = |node: Node<'_, '_>| {
            let side = match node.attribute("family") {
                Some(family) => {
                    let known = self
                        .like
                        .names
                        .families
                        .get(family)
                        .map(|known_family| self.like[known_family].name.as_str());
                    SideDraft::Family(self.name(node, known.unwrap_or(family)))
                }
                None => SideDraft::Species(self.attribute(node, "monster")),
            };
            (side, self.number(node, "min_plus", 0..=u8::MAX).unwrap_or(0))
        };
        requirements.into_iter().map(side).collect()
    }

    /// Of formulas that give one pair several children, the first is in force. The others are kept as
    /// doubtful, and so are those that lack a parent.
    fn breeds(&mut self, root: Node<'_, '_>, draft: &mut Draft) {
        let positions: HashMap<String, usize> = draft.species.iter().map(Record::key).zip(0..).collect();
        let mut children = HashMap::new();
        let mut pairs = 0;
        for breed in at(root, "breeds/breed") {
            let offspring = self.attribute(breed, "target");
            let [bases, mates] = ["base", "mate"].map(|role| self.sides(breed, role));
            pairs += bases.len() * mates.len();
            if pairs > ranges::MAX_RULES {
                return self.fault(breed, format_args!("takes the game past {} rules", ranges::MAX_RULES));
            }
            let mut doubtful = Vec::new();
            if bases.is_empty() || mates.is_empty() {
                let [base, mate] =
                    [&bases, &mates].map(|sides| sides.iter().map(|side| side.0.to_string()).collect());
                doubtful.push(Formula { base, mate, min_plus: 0 });
            }
            for (base, mate) in bases.iter().flat_map(|base| mates.iter().map(move |mate| (base, mate))) {
                // The file puts a gate on one side, but in the game either parent can meet it.
                let min_plus = base.1.max(mate.1);
                let rule = RuleDraft {
                    terms: Default::default(),
                    base: base.0.clone(),
                    mate: mate.0.clone(),
                    min_plus,
                    link: false,
                    offspring: offspring.clone(),
                };
                let claims: &mut Vec<String> = children.entry(rule.key()).or_default();
                if claims.is_empty() {
                    draft.rules.push(rule);
                } else if !claims.contains(&offspring.key()) {
                    doubtful.push(Formula {
                        base: vec![base.0.to_string()],
                        mate: vec![mate.0.to_string()],
                        min_plus,
                    });
                }
                claims.extend(Some(offspring.key()).filter(|key| !claims.contains(key)));
            }
            match positions.get(&offspring.key()) {
                Some(&position) => draft.species[position].notes.doubtful.append(&mut doubtful),
                None if doubtful.is_empty() => {}
                None => self.fault(
                    breed,
                    format_args!("has the target {}, which is no monster", quote(&offspring.text)),
                ),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::formats::rulebook;
    use crate::testing::dwm2;

    const FILE: &str = include_str!("../../../examples/monster-data.xml");

    fn faults(text: &str) -> String {
        read(text, dwm2()).unwrap_err().iter().map(|fault| format!("{fault}\n")).collect()
    }

    #[test]
    fn the_file_becomes_a_rulebook_that_keeps_all_of_it() {
        let text = rulebook::write(&read(&format!("\n\n{FILE}"), dwm2()).unwrap());
        let expected = r#"[species.Tadpole]
family = "swimmer"
max_level = 20
skills = ["Splash"]
found_in = ["Reeds:Dusk"]
growth = { hp = 3, mp = 1, atk = 2, def = 2, agl = 9, int = 0, exp = 4 }
places = { Reeds = "Under the jetty (Dusk Version)" }
doubtful = [
  { base = [], mate = [] },
]
"#;
        assert!(text.contains(expected), "{text}");
        assert!(text.contains(r#"{ base = "Tadpole", mate = "Tadpole", min_plus = 4 }"#));
        assert!(text.contains(
            r#"doubtful = [
  { base = ["Tadpole"], mate = ["family:boss"] },"#
        ));
        assert_eq!(rulebook::write(&rulebook::read(&text).unwrap()), text);
    }

    #[test]
    fn faults_name_their_lines() {
        let line = |part: &str| 1 + FILE.lines().position(|line| line.contains(part)).unwrap();
        assert_eq!(
            faults(&FILE.replace("maxlvl=\"20\"", "maxlvl=\"0\"").replace("<skill>Splash", "<skill>Splosh")),
            format!(
                "line {}: there is no skill named \"Splosh\"; did you mean Splash?\nline {}: <growth> must have as maxlvl a whole number from 1 to 99\n",
                line("<skill>Splash"),
                line("maxlvl=\"20\"")
            )
        );
        assert!(faults(&FILE.replace("</breeds>", "")).contains("not well-formed XML"));
        assert!(faults("<!DOCTYPE a [<!ENTITY b 'c'>]><monster-data>&b;</monster-data>").contains("DTD"));
        assert!(faults(&"<a b='/>'>".repeat(100_000)).contains("nested 32 deep"));
        assert!(faults("<html/>").contains("must be <monster-data>"));
    }
}
