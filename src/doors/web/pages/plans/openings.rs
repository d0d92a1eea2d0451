//! The requests that would open a route where there is none.

use super::planner::asking;
use crate::app::plans::query::names_animal;
use crate::app::{self, Session, StableView};
use crate::domain::game::{Game, SpeciesIx};
use crate::domain::planner::{Opening, Unreachable};
use crate::domain::stable::Animal;
use crate::doors::web::form::Form;
use crate::doors::web::links;

/// The kept animals that an opening would release.
pub async fn kept_animals(session: &Session, unreachable: &Unreachable) -> app::Result<Vec<Animal>> {
    let ids = unreachable.openings.iter().flat_map(|opening| match opening {
        Opening::Release(animals) => animals.iter().map(|&(id, _)| id).collect(),
        _ => Vec::new(),
    });
    session.animals().with_ids(&Vec::from_iter(ids)).await
}

/// The address of the same request with one opening taken. What must be obtained is added to the stable, or else to
/// the list of what the visitor owns.
pub fn address(
    game: &Game,
    opening: &Opening,
    form: &Form,
    stable: Option<&StableView>,
    kept: &[Animal],
) -> String {
    let book = &game.book;
    let with_list = |field: &str, items: Vec<String>| asking(form, &[(field, &items.join(", "))]);
    match opening {
        Opening::Habitats(more) => {
            let is_ticked = form.has("habitats") || form.flag("nowhere");
            let inherited = stable.and_then(StableView::habitats).filter(|_| !is_ticked).unwrap_or_default();
            let ticked = form.all("habitats").filter(|_| !form.flag("nowhere"));
            let all = inherited.iter().chain(more).map(|&habitat| book[habitat].as_str()).chain(ticked);
            asking(form, &Vec::from_iter(all.map(|name| ("habitats", name)).chain([("nowhere", "")])))
        }
        Opening::Edition(edition) => asking(form, &[("edition", &book[*edition])]),
        Opening::Link => asking(form, &[("link", "on")]),
        Opening::Allow(allowed) => {
            let mut avoided = form.monsters("avoid", book);
            avoided.retain(|name| {
                book.names.species.get(name).is_none_or(|species| !allowed.contains(&species))
            });
            with_list("avoid", avoided)
        }
        Opening::Release(_) => {
            let is_released = |text: &str| {
                stable.is_some_and(|view| kept.iter().any(|animal| names_animal(text, view, animal)))
            };
            with_list(
                "keep",
                form.names("keep", is_released).into_iter().filter(|text| !is_released(text)).collect(),
            )
        }
        Opening::Obtain(species) => match stable {
            Some(view) => links::stable(view),
            None => {
                // The opening does not say of which sex each must be, so the list gets one of each.
                let sexes: &[&str] = if book.has_sexes() { &[" M", " F"] } else { &[""] };
                let entries = |&species: &SpeciesIx| {
                    sexes.iter().map(move |sex| format!("{}{sex}", book[species].name))
                };
                with_list(
                    "animals",
                    form.text("animals").into_iter().chain(species.iter().flat_map(entries)).collect(),
                )
            }
        },
    }
}
