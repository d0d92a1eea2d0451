//! Lays a release, or further raws, over a game that has edits of its own.

use super::{Entry, Key, RecordKind, Records, Settings, order};

fn pick<T: PartialEq + Clone>(local: &T, base: &T, update: &T) -> T {
    if local == base { update } else { local }.clone()
}

impl Records {
    /// Takes over what changed from `base` to `update`, except in records that were edited here, and in the
    /// order of lists that were reordered here.
    pub fn updated(&self, base: &Self, update: &Self) -> Self {
        let mut merged = self.clone();
        let unedited = base.differing_keys(update).into_iter().filter(|key| self.get(key) == base.get(key));
        merged.apply(unedited.map(|key| update.edit(&key)));
        if let [Some(local), Some(base), Some(update)] = [self, base, update].map(Self::settings) {
            merged.put(Entry::Settings(Settings {
                name: pick(&local.name, &base.name, &update.name),
                about: pick(&local.about, &base.about, &update.about),
                // A game's axes never change, so this takes over only such things as its words and its odds.
                mechanics: pick(&local.mechanics, &base.mechanics, &update.mechanics),
                own_species: pick(&local.own_species, &base.own_species, &update.own_species),
                birth: pick(&local.birth, &base.birth, &update.birth),
            }));
        }
        let order_of = |kind| {
            let [local, base, update] = [self, base, update].map(|records| records.keys_of(kind));
            order::merged(&local, &base, &update)
        };
        let lists = [
            RecordKind::Edition,
            RecordKind::Habitat,
            RecordKind::Family,
            RecordKind::Skill,
            RecordKind::Species,
        ];
        merged.arrange(&lists.map(order_of).concat());
        merged
    }

    fn keys_of(&self, kind: RecordKind) -> Vec<Key> {
        self.iter().filter(|(_, entry)| entry.kind() == kind).map(|(key, _)| key.clone()).collect()
    }
}
