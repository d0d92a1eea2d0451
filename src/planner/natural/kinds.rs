//! The kinds of animal that can lead to the target, and the pairs that they make.

use std::collections::{BTreeSet, HashMap};

use crate::breeding::{self, Breeder, Mothers, Prospect, mothers, prospects};
use crate::model::{Caste, Rulebook, SpeciesIx, Traits};
use crate::planner::{Policy, Request};

/// Castes of one species that breed alike.
pub struct Kind {
    pub species: SpeciesIx,
    pub castes: Vec<usize>,
    /// Positions in the request's animals, the required ones first.
    pub owned: Vec<usize>,
    pub is_catchable: bool,
}

/// A pair, or one parent twice for an asexual birth.
pub struct Recipe {
    pub parents: [usize; 2],
    pub is_asexual: bool,
    /// Two where both conceive. Each is drawn from its prospects.
    pub litters: Vec<Vec<Prospect>>,
    /// The kinds that it can give, and perhaps the target.
    pub yields: BTreeSet<usize>,
}

pub struct Catalogue<'a> {
    pub book: &'a Rulebook,
    pub request: &'a Request,
    /// By species.
    pub kinds: Vec<Kind>,
    pub recipes: Vec<Recipe>,
    /// Whether the target may simply be caught.
    pub is_target_catchable: bool,
    kind_of: HashMap<(SpeciesIx, usize), usize>,
    by_yield: Vec<Vec<usize>>,
}

fn breed_alike(a: &Caste, b: &Caste) -> bool {
    (a.sex, a.speaks, &a.mating, &a.offspring, a.host())
        == (b.sex, b.speaks, &b.mating, &b.offspring, b.host())
}

impl<'a> Catalogue<'a> {
    /// `obtainable` is a species to treat as catchable.
    pub fn new(book: &'a Rulebook, request: &'a Request, obtainable: Option<SpeciesIx>) -> Self {
        let is_catchable =
            |species| Some(species) == obtainable || request.places(book, species).next().is_some();
        let is_born = |species: SpeciesIx, caste: usize| book[species].castes[caste].weight > 0;
        let (mut kinds, mut kind_of): (Vec<Kind>, _) = (Vec::new(), HashMap::new());
        let is_forebear = breeding::forebears(book, [request.target]);
        for species in
            book.current_species().filter(|it| is_forebear[it.get()] && !request.avoid.contains(it))
        {
            let (first, castes) = (kinds.len(), &book[species].castes);
            for (position, caste) in castes.iter().enumerate() {
                let same =
                    (first..kinds.len()).find(|&kind| breed_alike(&castes[kinds[kind].castes[0]], caste));
                let kind = same.unwrap_or(kinds.len());
                kinds.resize_with(kinds.len().max(kind + 1), || Kind {
                    species,
                    castes: Vec::new(),
                    owned: Vec::new(),
                    is_catchable: false,
                });
                kinds[kind].castes.push(position);
                kinds[kind].is_catchable |= is_born(species, position) && is_catchable(species);
                kind_of.insert((species, position), kind);
            }
        }
        for policy in [Policy::MustUse, Policy::MayUse] {
            for (position, owned) in
                request.owned.iter().enumerate().filter(|(_, owned)| owned.policy == policy)
            {
                let kind = book
                    .caste_of(&owned.traits)
                    .and_then(|caste| kind_of.get(&(owned.traits.species, caste)));
                kind.into_iter().for_each(|&kind| kinds[kind].owned.push(position));
            }
        }
        let by_yield = vec![Vec::new(); kinds.len() + 1];
        let mut catalogue =
            Self { book, request, kinds, recipes: Vec::new(), is_target_catchable: false, kind_of, by_yield };
        let mut target_castes = (0..book[request.target].castes.len())
            .filter(|&caste| catalogue.is_target(request.target, caste));
        let is_target_born = target_castes.any(|caste| is_born(request.target, caste));
        catalogue.is_target_catchable = !request.fresh && is_target_born && is_catchable(request.target);
        catalogue.add_recipes();
        catalogue
    }

    fn add_recipes(&mut self) {
        let mut pairs = BTreeSet::new();
        for kind in 0..self.kinds.len() {
            for mate in self.breeder(kind).caste.offspring.iter().map(|rule| rule.mate()) {
                let Some(species) = mate else {
                    pairs.insert(([kind; 2], true));
                    continue;
                };
                let mates =
                    (0..self.book[species].castes.len()).filter_map(|caste| self.kind_of(species, caste));
                pairs.extend(mates.map(|mate| ([kind.min(mate), kind.max(mate)], false)));
            }
        }
        for (mut parents, is_asexual) in pairs {
            let pair = parents.map(|kind| self.breeder(kind));
            let litters = match mothers(pair, [true; 2]) {
                _ if is_asexual => vec![prospects::of_mother(pair[0], None)],
                Some(Mothers::Both) if breeding::unwillingness(pair).is_none() => {
                    Vec::from([0, 1].map(|own| prospects::of_mother(pair[own], Some(pair[1 - own]))))
                }
                who => {
                    parents.rotate_left(usize::from(who == Some(Mothers::Mate)));
                    vec![prospects::of_breeders(pair)]
                }
            };
            let mut yields = BTreeSet::new();
            for species in litters.iter().flatten().filter_map(|prospect| prospect.species) {
                for (caste, _) in
                    self.book[species].castes.iter().enumerate().filter(|(_, caste)| caste.weight > 0)
                {
                    yields.extend(
                        self.kind_of(species, caste)
                            .into_iter()
                            .chain(self.is_target(species, caste).then_some(self.target())),
                    );
                }
            }
            if !yields.is_empty() {
                yields.iter().for_each(|&kind| self.by_yield[kind].push(self.recipes.len()));
                self.recipes.push(Recipe { parents, is_asexual, litters, yields });
            }
        }
    }

    /// The number that stands for the target among the kinds.
    pub fn target(&self) -> usize {
        self.kinds.len()
    }

    pub fn is_target(&self, species: SpeciesIx, caste: usize) -> bool {
        species == self.request.target
            && self.request.sex.is_none_or(|sex| sex == self.book[species].castes[caste].sex)
    }

    /// The owned animals that will do as the target.
    pub fn owned_targets(&self) -> impl Iterator<Item = usize> {
        let fits = |traits: &Traits| {
            traits.species == self.request.target && self.request.sex.is_none_or(|sex| sex == traits.sex)
        };
        let owned = self.request.owned.iter().enumerate();
        owned
            .filter(move |(_, it)| !self.request.fresh && it.policy != Policy::Keep && fits(&it.traits))
            .map(|(position, _)| position)
    }

    pub fn kind_of(&self, species: SpeciesIx, caste: usize) -> Option<usize> {
        self.kind_of.get(&(species, caste)).copied()
    }

    pub fn breeder(&self, kind: usize) -> Breeder<'a> {
        let Kind { species, castes, .. } = &self.kinds[kind];
        Breeder { species: *species, caste: &self.book[*species].castes[castes[0]] }
    }

    pub fn recipes_for(&self, kind: usize) -> impl Iterator<Item = usize> {
        self.by_yield[kind].iter().copied()
    }

    /// The least cost of making one more of each kind and of the target, by some reckoning: `join` puts
    /// two parents' costs together, and `step` is what a recipe adds for a kind.
    pub fn least_costs(
        &self,
        join: fn(f64, f64) -> f64,
        mut step: impl FnMut(usize, usize) -> f64,
    ) -> Vec<f64> {
        let catch =
            |kind: &Kind| if kind.is_catchable { self.request.catch_cost.into() } else { f64::INFINITY };
        let mut costs: Vec<f64> = self.kinds.iter().map(catch).chain([f64::INFINITY]).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (position, recipe) in self.recipes.iter().enumerate() {
                let parents = self.parents_cost(recipe, &costs, join);
                for &kind in recipe.yields.iter().filter(|_| parents.is_finite()) {
                    let cost = parents + step(position, kind);
                    has_changed |= cost < costs[kind];
                    costs[kind] = costs[kind].min(cost);
                }
            }
        }
        costs
    }

    pub fn parents_cost(&self, recipe: &Recipe, costs: &[f64], join: fn(f64, f64) -> f64) -> f64 {
        let [base, mate] = recipe.parents;
        let cost = |kind: usize, needed: usize| {
            if self.kinds[kind].owned.len() >= needed { 0.0 } else { costs[kind] }
        };
        if recipe.is_asexual {
            cost(base, 1)
        } else {
            join(cost(base, 1), cost(mate, 1 + usize::from(base == mate)))
        }
    }
}
