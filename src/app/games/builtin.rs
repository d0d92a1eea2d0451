//! Installs the built-in games, and updates them without undoing local edits.

use uuid::Uuid;

use super::write::Authorship;
use crate::app::{App, Error, Result};
use crate::domain::formats::raws::{self, Layer, RawFile};
use crate::domain::formats::rulebook;
use crate::domain::game::Rulebook;
use crate::domain::game_records::Records;
use crate::domain::ids::GameId;
use crate::store::Store;

/// The games that are installed at the first start: each one's slug, with the text of its rulebook or its raws.
const GAMES: [(&str, &str); 3] = [
    (crate::app::DEFAULT_GAME, include_str!("../../../games/dwm2/rulebook.toml")),
    (crate::app::STUDBOOK_GAME, include_str!("../../../games/studbook/rulebook.toml")),
    (
        "fortress",
        concat!(
            include_str!("../../../games/fortress/creature_fortress.txt"),
            include_str!("../../../games/fortress/body_fortress.txt")
        ),
    ),
];

/// A built-in game that is installed when it is first asked for, so that it costs nothing where it is not played.
pub struct OnDemand {
    pub slug: &'static str,
    /// As its rulebook has it.
    pub name: &'static str,
    source: &'static str,
}

pub const ON_DEMAND: [OnDemand; 3] = [
    OnDemand {
        slug: "dqm3",
        name: "Dragon Quest Monsters: The Dark Prince",
        source: include_str!("../../../games/dqm3/rulebook.toml"),
    },
    OnDemand {
        slug: "dwm1",
        name: "Dragon Warrior Monsters",
        source: include_str!("../../../games/dwm1/rulebook.toml"),
    },
    OnDemand {
        slug: "palworld",
        name: "Palworld",
        source: include_str!("../../../games/palworld/rulebook.toml"),
    },
];

/// Where a built-in game's raws are said to come from.
const OWN_LAYER: &str = "the built-in game";

/// Built-in ids derive from this, so that all instances agree on them. It must never change.
const NAMESPACE: Uuid = Uuid::from_u128(0x6b1d_0c5e_9f37_4a82_b6e4_52d8_a07c_31f9);

fn faulty(cause: impl std::fmt::Debug) -> Error {
    Error::Internal(format!("a built-in game is faulty: {cause:?}"))
}

/// The default game as it is built in, less its guide. It is kept parsed as well, because reading its TOML would take most
/// of a `draw` command's time.
pub fn default_rulebook() -> Result<Rulebook> {
    postcard::from_bytes(include_bytes!("../../../games/dwm2/parsed.postcard")).map_err(faulty)
}

fn layer(slug: &str, source: &str) -> Option<Layer> {
    let file = || RawFile { name: format!("creature_{slug}.txt"), text: source.into() };
    raws::looks_like_raws(source).then(|| Layer { source: OWN_LAYER.into(), files: vec![file()] })
}

pub(in crate::app) fn records(slug: &str, source: &str) -> Result<Records> {
    Ok(Records::of_book(&match layer(slug, source) {
        Some(layer) => raws::read("Dwarf Fortress creatures", &[layer]).map_err(faulty)?.book,
        None => rulebook::read(source).map_err(faulty)?,
    }))
}

impl App {
    /// Installs the games that every instance has, and brings all built-in games that are installed up to date.
    pub(in crate::app) async fn install_builtins(&self) -> Result<()> {
        for (slug, source) in GAMES {
            self.install_builtin(&self.store, slug, source).await?;
        }
        let installed = self.store.read().await?.game_titles().await?;
        for game in ON_DEMAND.iter().filter(|game| installed.iter().any(|(slug, _)| slug == game.slug)) {
            self.install_builtin(&self.store, game.slug, game.source).await?;
        }
        Ok(())
    }

    /// Gives whether the slug is that of a game which is installed on demand.
    pub(super) async fn install_if_built_in(&self, store: &Store, slug: &str) -> Result<bool> {
        let Some(game) = ON_DEMAND.iter().find(|game| game.slug == slug) else { return Ok(false) };
        if store.read().await?.game_head(slug).await?.is_none() {
            self.install_builtin(store, slug, game.source).await?;
        }
        Ok(true)
    }

    async fn install_builtin(&self, store: &Store, slug: &str, source: &str) -> Result<()> {
        if store.read().await?.builtin_source(slug).await?.as_deref() == Some(source) {
            return Ok(());
        }
        let game_id = GameId::from(Uuid::new_v5(&NAMESPACE, slug.as_bytes()));
        let mut write = self.begin_game(store, slug, game_id).await?;
        let id = write.head.id;
        let is_new = write.game.is_none();
        let wanted = match (is_new, write.db.builtin_source(slug).await?) {
            (true, _) => records(slug, source)?,
            // A game of the user's own has this slug, or another process has just done the work.
            (false, None) => return Ok(()),
            (false, Some(installed)) if installed == source => return Ok(()),
            (false, Some(installed)) => {
                write.records.updated(&records(slug, &installed)?, &records(slug, source)?)
            }
        };
        let Ok(book) = Rulebook::new(&wanted.to_draft()) else {
            tracing::warn!(
                "this release's update of {slug} does not fit its local edits, and was not applied"
            );
            return Ok(());
        };
        let mut layers =
            if is_new { Vec::from_iter(layer(slug, source)) } else { write.db.layers(id).await? };
        let own_layers = layers.iter_mut().filter(|layer| layer.source == OWN_LAYER);
        own_layers.zip(layer(slug, source)).for_each(|(old, new)| *old = new);

        write.id_namespace = Some(game_id.uuid());
        let by = Authorship {
            account: None,
            note: Some(format!("Built into broodbook {}", env!("CARGO_PKG_VERSION"))),
        };
        let change = write.save(&Records::of_book(&book), by).await?;
        write.db.save_layers(id, &layers).await?;
        write.db.set_builtin_source(id, source).await?;
        write.commit(change.is_some()).await.map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::{Caller, EditBasis};
    use crate::testing::{POND, scratch_app};

    #[test]
    fn the_prepared_default_game_is_its_rulebook() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/games/dwm2/parsed.postcard");
        let parsed = postcard::to_stdvec(&rulebook::read(GAMES[0].1).unwrap()).unwrap();
        if std::fs::read(path).unwrap() != parsed {
            std::fs::write(path, parsed).unwrap();
            panic!("{path} was out of date and has been written again; commit it, and run the tests again");
        }
        let mut prepared = default_rulebook().unwrap();
        prepared.guide = rulebook::read(GAMES[0].1).unwrap().guide;
        assert_eq!(rulebook::write(&prepared), GAMES[0].1);
    }

    #[test]
    fn each_game_that_waits_to_be_installed_is_its_own_export_and_has_its_title() {
        for game in ON_DEMAND {
            let book = rulebook::read(game.source).unwrap();
            assert_eq!(book.name, game.name);
            assert!(rulebook::write(&book) == game.source, "{}", game.slug);
        }
    }

    #[tokio::test]
    async fn an_update_keeps_local_edits() {
        let (_folder, app) = scratch_app().await;
        let session = app.session(Caller::Local);
        let exported = async || rulebook::write(&session.games().existing("pond").await.unwrap().book);
        let canonical = |text: &str| rulebook::write(&rulebook::read(text).unwrap());
        let edit = |text: &str| text.replace("max_level = 20", "max_level = 25");
        let release = |text: &str| {
            text.replace("min_plus = 2", "min_plus = 3") + "[species.Newt]\nfamily = 'swimmer'\n"
        };

        app.install_builtin(&app.store, "pond", POND).await.unwrap();
        session
            .games()
            .import(
                &EditBasis { game: "pond".into(), ..EditBasis::default() },
                &rulebook::read(&edit(POND)).unwrap(),
            )
            .await
            .unwrap();
        app.install_builtin(&app.store, "pond", &release(POND).replace("max_level = 20", "max_level = 30"))
            .await
            .unwrap();
        assert_eq!(exported().await, canonical(&release(&edit(POND))));

        // This release drops a skill that the edited species still has.
        let unfit = POND.replace("Splash", "Plop");
        app.install_builtin(&app.store, "pond", &unfit).await.unwrap();
        assert_eq!(exported().await, canonical(&release(&edit(POND))));
    }
}
