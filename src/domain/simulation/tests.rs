use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;

use super::*;
use crate::domain::deadline::Deadline;
use crate::domain::game::GameIds;
use crate::domain::ids::{AnimalId, GameId, RecordId, StableId};
use crate::domain::pedigree::{Kin, Lineage, Link};
use crate::domain::stable::{BroodState, Interest, Sex, Thought};
use crate::testing::{Random, fits_odds, fortress_with};

/// All that a database would hold of a stable.
#[derive(Clone)]
struct Farm {
    stable: Stable,
    game: Arc<Game>,
    animals: Vec<Animal>,
    broods: Vec<Brood>,
    births: Vec<Birth>,
    events: Vec<Event>,
}

impl Farm {
    /// Each group is a count, a species, and the start of a caste's name.
    fn new(population_limit: u32, groups: &[(usize, &str, &str)]) -> Self {
        let book = fortress_with("");
        let ids = GameIds {
            species: book.species.iter().map(|_| RecordId::generate()).collect(),
            ..GameIds::default()
        };
        let id = StableId::generate();
        let game = Arc::new(Game::new(GameId::generate(), "test".into(), 1, book, ids));
        let (name, edition, habitats, day, last_generated_tag) = Default::default();
        let stable = Stable {
            published: false,
            home: None,
            incarnation: 0,
            id,
            account: Default::default(),
            game: game.id,
            name,
            revision: 1,
            day,
            population_limit,
            last_generated_tag,
            edition,
            habitats,
            playthrough: Default::default(),
        };
        let mut farm = Self {
            stable,
            game,
            animals: Vec::new(),
            broods: Vec::new(),
            births: Vec::new(),
            events: Vec::new(),
        };
        groups
            .iter()
            .for_each(|&(count, species, caste)| (0..count).for_each(|_| _ = farm.add(species, caste)));
        farm
    }

    fn add(&mut self, species: &str, caste: &str) -> &mut Animal {
        let book = &self.game.book;
        let tag = format!("a{}", self.animals.len());
        let species = book.names.species.find(species).unwrap();
        let caste =
            book[species].castes.iter().position(|candidate| candidate.name.starts_with(caste)).unwrap();
        self.animals.push_mut(Animal::new(&self.stable, &self.game, tag, book.member_of(species, caste)))
    }

    fn kin(&self) -> Kin {
        let links = self.animals.iter().map(|animal| Link {
            id: animal.id,
            parents: animal.parents,
            inbreeding: None,
        });
        Kin::new(&Lineage::new(links.collect()).unwrap().completed(&patient()).unwrap())
    }

    fn living(&self) -> usize {
        self.animals.iter().filter(|animal| animal.status == Status::Active).count()
    }

    fn advance(&mut self, days: u32, seed: i32) -> &mut Self {
        let broods: Vec<Brood> = self.broods.extract_if(.., |brood| brood.state.is_under_way()).collect();
        let population = self.living() as u64 + broods.iter().map(|brood| u64::from(brood.size)).sum::<u64>();
        let mut world = World::new(
            self.stable.clone(),
            self.game.clone(),
            seed,
            self.animals.clone(),
            broods.clone(),
            population,
        );
        world.advance(days, self.kin(), Timestamp::UNIX_EPOCH, &patient()).unwrap();
        let history = world.into_history();
        self.stable = history.stable;
        self.animals.splice(0..0, history.changed.into_iter().chain(history.born));
        self.animals.sort_by_key(|animal| animal.id);
        self.animals.dedup_by_key(|animal| animal.id);
        self.broods.extend(history.broods.into_iter().chain(broods));
        self.broods.sort_by_key(|brood| brood.id);
        self.broods.dedup_by_key(|brood| brood.id);
        self.births.extend(history.births);
        self.events.extend(history.events);
        self
    }

    fn animal(&self, id: AnimalId) -> &Animal {
        &self.animals[self.animals.binary_search_by_key(&id, |animal| animal.id).unwrap()]
    }

    fn born(&self, species: &str) -> usize {
        self.animals
            .iter()
            .filter(|animal| animal.birth.is_some() && self.game.book[animal.traits.species].name == species)
            .count()
    }

    fn events(&self, kind: EventKind) -> Vec<&Event> {
        self.events.iter().filter(|event| event.kind == kind).collect()
    }

    /// All that has happened, with tags in place of ids.
    fn story(&self) -> Vec<String> {
        let tag = |id: Option<AnimalId>| id.map(|id| self.animal(id).tag.as_str());
        let animal = |born: &Animal| {
            let life = crate::domain::stable::Life { partner: None, kept_sire: None, ..born.life.clone() };
            format!(
                "{} {:?} {:?} {:?} {life:?}",
                born.tag,
                born.traits,
                born.status,
                born.parents.both().map(tag)
            )
        };
        let event = |event: &Event| {
            format!(
                "{} {:?} {:?} {:?}",
                event.day,
                event.kind,
                [Some(event.animal), event.other].map(tag),
                event.count
            )
        };
        self.animals.iter().map(animal).chain(self.events.iter().map(event)).collect()
    }
}

fn patient() -> Deadline {
    Deadline::new(Duration::from_secs(3600), Arc::default())
}

#[test]
fn it_does_not_matter_how_the_days_are_split() {
    for seed in 0..25 {
        let mut random = Random::new(seed);
        let mut whole = Farm::new(random.pick(&[30, 80, 200]), &[]);
        for species in whole.game.clone().book.species.iter().filter(|_| random.one_in(3)).collect::<Vec<_>>()
        {
            for caste in species.castes.iter().flat_map(|caste| [caste; 2]) {
                whole.add(&species.name, &caste.name).life.enclosure = random.one_in(6).then(|| "pen".into());
            }
        }
        let mut split = whole.clone();
        let founders = whole.living();
        while split.stable.day < 5_000 {
            split.advance(random.pick(&[0, 1, 10, 37, 400]), seed as i32);
            assert!(split.living() <= founders.max(split.stable.population_limit as usize));
        }
        let other_seed = whole.clone().advance(split.stable.day as u32, -1).story();
        let whole = whole.advance(split.stable.day as u32, seed as i32).story();
        let split = split.story();
        assert_eq!(whole.iter().zip(&split).find(|(a, b)| a != b), None, "seed {seed}");
        assert!(whole.len() == split.len() && whole != other_seed);
    }
}

#[test]
fn mares_choose_by_weight_unless_they_are_kept_apart() {
    let mut farm = Farm::new(100_000, &[(3_000, "HORSE", "F"), (1, "HORSE", "M"), (1, "DONKEY", "M")]);
    let mut apart = farm.clone();
    farm.advance(600, 1);
    assert!(farm.born("HORSE") > 2_000 && fits_odds(farm.born("MULE"), farm.births.len(), 1.0 / 6.0));
    assert!(farm.broods.iter().all(|brood| (323..=357).contains(&(brood.due_day - brood.start_day))));
    apart.animals[3_000].life.enclosure = Some("stall".into());
    assert!(apart.advance(600, 1).born("HORSE") == 0 && apart.born("MULE") > 2_900);

    let mut barren = Farm::new(10, &[(1, "HORSE", "F"), (1, "MULE", "M")]);
    assert!(barren.advance(300, 1).broods.is_empty() && barren.events.len() > 3);
    assert!(
        barren
            .events
            .iter()
            .all(|event| (event.kind, event.thought) == (EventKind::Mated, Some(Thought::Good)))
    );
}

#[test]
fn a_mating_conceives_one_time_in_five() {
    let mut farm = Farm::new(100_000, &[(10_000, "DONKEY", "F"), (1, "DONKEY", "M")]);
    farm.animals.iter_mut().for_each(|animal| animal.life.personality = Some([50; 11]));
    // With a LUST_PROPENSITY of 50, half of them mate on the first day.
    assert!(fits_odds(farm.advance(1, 3).broods.len(), 10_000, 0.5 * 0.2));
}

#[test]
fn those_who_speak_keep_one_willing_partner_who_is_no_close_kin() {
    let mut farm = Farm::new(400, &[(15, "HUMAN", "F"), (15, "HUMAN", "M")]);
    farm.advance(120 * 336, 2);
    let kin = farm.kin();
    let mut partners = HashMap::new();
    for event in &farm.events {
        let [own, other] = [Some(event.animal), event.other].map(Option::unwrap_or_default);
        match event.kind {
            EventKind::Paired => {
                assert!(partners.insert(own, other).is_none() && partners.insert(other, own).is_none());
                assert!(kin.between([own, other]) < 0.125 - 1e-12);
                for (own, other) in
                    [(own, other), (other, own)].map(|(a, b)| (farm.animal(a), farm.animal(b)))
                {
                    assert!(
                        own.life.accepts(other.traits.sex)
                            && own.life.birth_day.is_none_or(|born| event.day >= born + 12 * 336)
                    );
                }
            }
            EventKind::Parted | EventKind::DiedOfAge => {
                _ = partners.remove(&own).map(|other| partners.remove(&other))
            }
            EventKind::Conceived => assert_eq!(partners.get(&own), Some(&other)),
            _ => {}
        }
    }
    let died = farm.events(EventKind::DiedOfAge);
    let mut ages =
        died.iter().filter_map(|event| Some(event.day - farm.animal(event.animal).life.birth_day?));
    assert!(died.len() > 300 && ages.all(|days| (60 * 336..=90 * 336).contains(&days)));
    let women: Vec<_> = farm.animals.iter().filter(|animal| animal.traits.sex == Sex::Female).collect();
    let uninterested =
        women.iter().filter(|woman| woman.life.interest_in(Sex::Female) == Some(Interest::Uninterested));
    assert!(fits_odds(uninterested.count(), women.len(), 0.75));
}

#[test]
fn partners_part_when_an_edit_makes_them_unsuited() {
    let mut couple = Farm::new(50, &[(1, "HUMAN", "F"), (1, "HUMAN", "M")]);
    for (own, other) in [(0, 1), (1, 0)] {
        couple.animals[own].life.partner = Some(couple.animals[other].id);
        couple.animals[own].life.interests = [Some(Interest::Marriage); 2];
    }
    let after = |edit: fn(&mut [Animal])| {
        let mut farm = couple.clone();
        edit(&mut farm.animals);
        farm.advance(2_000, 1);
        (farm.events(EventKind::Parted).len(), farm.events(EventKind::Conceived).is_empty())
    };
    assert_eq!(after(|_| {}), (0, false));
    assert_eq!(after(|pair| pair[1].life.birth_day = Some(0)), (1, true));
    assert_eq!(after(|pair| pair[1].life.enclosure = Some("away".into())), (1, true));
    assert_eq!(after(|pair| pair[1].life.interests = [Some(Interest::Uninterested); 2]), (1, true));
    assert_eq!(after(|pair| pair[1].parents.dam = Some(pair[0].id)), (1, true));
}

#[test]
fn a_hen_lays_with_or_without_a_cock() {
    let mut farm = Farm::new(50, &[(1, "CHICKEN", "F")]);
    let laid: Vec<_> =
        farm.advance(63, 1).events.iter().map(|event| (event.day, event.kind, event.thought)).collect();
    let in_vain = |day| [(day, EventKind::Laid, Some(Thought::Bad)), (day, EventKind::Rotted, None)];
    assert_eq!(laid, [21, 42, 63].map(in_vain).concat());
    farm.add("CHICKEN", "M");
    let brood = &farm.advance(200, 1).broods[0].clone();
    let of_brood: Vec<_> = farm
        .events
        .iter()
        .filter(|event| event.brood == Some(brood.id))
        .map(|event| (event.day, event.kind, event.thought))
        .collect();
    let start = brood.start_day;
    let good = Some(Thought::Good);
    assert_eq!(
        of_brood,
        [
            (start, EventKind::Conceived, None),
            (start + 1, EventKind::Laid, good),
            (brood.due_day, EventKind::Hatched, None)
        ]
    );
}

#[test]
fn spawn_rots_unless_a_male_comes_in_time() {
    for (days, state) in [(5, BroodState::Laid), (6, BroodState::Rotted)] {
        let mut farm = Farm::new(50, &[(1, "SALMON", "F")]);
        farm.advance(days, 1).add("SALMON", "M");
        assert_eq!((farm.advance(10, 1).broods[0].start_day, farm.broods[0].state), (1, state));
    }
}

#[test]
fn eggs_go_where_their_tokens_say() {
    let mut seahorses = Farm::new(50, &[(2, "SEAHORSE", "F"), (1, "SEAHORSE", "M")]);
    let birth = seahorses.advance(200, 1).births[0].clone();
    let male = seahorses.animals[2].id;
    assert_eq!((birth.carrier, seahorses.animals[3].parents.sire), (Some(male), Some(male)));
    assert!(seahorses.broods.is_sorted_by(|a, b| a.due_day <= b.start_day));

    let mut wasps = Farm::new(50, &[(1, "WASP", "F"), (1, "WASP", "M")]);
    assert!(wasps.advance(70, 1).broods.is_empty() && wasps.events(EventKind::Laid).len() == 2);
    let horse = wasps.add("HORSE", "M").id;
    assert_eq!((wasps.advance(200, 1).births.len(), wasps.animal(horse).status), (1, Status::Dead));
    assert_eq!(wasps.events(EventKind::DiedAsHost)[0].day, wasps.broods[0].due_day);

    let mut flies = Farm::new(50, &[(1, "BLOWFLY", "F"), (1, "BLOWFLY", "M"), (1, "HORSE", "M")]);
    assert!(flies.advance(60, 1).broods.is_empty());
    flies.animals[2].status = Status::Dead;
    assert_eq!((flies.advance(200, 1).births.len(), flies.animals[2].status), (1, Status::Consumed));
}

#[test]
fn some_need_no_mate_or_only_one_mating() {
    let mut ants = Farm::new(500, &[(1, "ANT", "Q"), (1, "ANT", "D")]);
    assert!(!ants.advance(100, 1).broods.is_empty());
    ants.animals[1].status = Status::Dead;
    assert!(
        ants.advance(230, 1).broods.len() > 5 && ants.broods.is_sorted_by(|a, b| a.due_day == b.start_day)
    );
    assert!(ants.animals[2..].iter().all(|ant| ant.parents.sire == Some(ants.animals[1].id)));

    let mut hydras = Farm::new(6, &[(1, "HYDRA", "")]);
    assert_eq!(hydras.advance(5_000, 1).animals.len(), 6);
    assert_eq!(hydras.animals[1].parents.both(), [None, Some(hydras.animals[0].id)]);

    let mut snails = Farm::new(100, &[(2, "SNAIL", "")]);
    let [a, b] = &snails.advance(200, 1).broods[..2] else { panic!() };
    assert_eq!((a.start_day, Some(a.mother), a.mate), (b.start_day, b.mate, Some(b.mother)));
}

#[test]
fn a_pregnancy_ends_with_its_carrier() {
    let mut farm = Farm::new(10, &[(1, "HORSE", "F"), (1, "HORSE", "M")]);
    farm.advance(200, 1).animals[0].life.death_day = Some(210);
    assert_eq!((farm.advance(400, 1).broods[0].state, farm.animals.len()), (BroodState::Lost, 2));
}
