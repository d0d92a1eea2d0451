//! The addresses of pages.

use crate::app::StableView;
use crate::domain::game::{Game, SkillIx, SpeciesIx};
use crate::domain::ids::{AnimalId, ProposalId, SavedPlanId};
use crate::domain::names::fold;

/// A path with a query string.
pub fn with<K: AsRef<str>, V: AsRef<str>>(path: &str, fields: impl IntoIterator<Item = (K, V)>) -> String {
    let fields =
        fields.into_iter().map(|(name, value)| [name.as_ref(), value.as_ref()].map(encoded).join("="));
    let query = Vec::from_iter(fields).join("&");
    if query.is_empty() { path.into() } else { format!("{path}?{query}") }
}

/// Safe in a path, a query string and a fragment.
fn encoded(text: &str) -> String {
    let field = serde_urlencoded::to_string([("", text)]).unwrap_or_default();
    field.trim_start_matches('=').replace('+', "%20")
}

/// A browser would take `..` for a step up, however it is encoded. Names match whatever their spacing.
fn segment(name: &str) -> String {
    encoded(name) + if name.bytes().all(|byte| byte == b'.') { "%20" } else { "" }
}

pub fn game(game: &Game) -> String {
    with("/", [("game", &game.slug)])
}

pub fn species(game: &Game, species: SpeciesIx) -> String {
    format!("/games/{}/species/{}", game.slug, segment(&game.book[species].name))
}

/// `None` for a species that has no page: one that is retired, or may be a stable's own.
pub fn known_species(game: &Game, known: SpeciesIx) -> Option<String> {
    (!game.book[known].retired && !game.book.own_species).then(|| species(game, known))
}

pub fn skills(game: &Game) -> String {
    format!("/games/{}/skills", game.slug)
}

pub fn skill(game: &Game, skill: SkillIx) -> String {
    format!("{}/{}", skills(game), segment(&game.book[skill].name))
}

pub fn pair(game: &Game) -> String {
    format!("/games/{}/pair", game.slug)
}

pub fn plan(game: &Game, target: SpeciesIx) -> String {
    with("/plan", [("game", &game.slug), ("target", &game.book[target].name)]) + "#answer"
}

pub fn stable(view: &StableView) -> String {
    format!("/stables/{}", view.stable.id)
}

pub fn stable_tab(view: &StableView, tab: &str) -> String {
    format!("{}/{tab}", stable(view))
}

/// The file has a byte order mark, because most who download it open it in Excel.
pub fn export<'a>(view: &StableView, filter: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    with(&stable_tab(view, "animals"), [("bom", "true")].into_iter().chain(filter))
}

pub fn kinship(view: &StableView, [first, second]: [&str; 2]) -> String {
    with(&stable_tab(view, "kinship"), [("first", first), ("second", second)])
}

pub fn breed(view: &StableView, [base, mate]: [&str; 2]) -> String {
    with(&stable_tab(view, "breed"), [("base", base), ("mate", mate)])
}

pub fn animal(id: AnimalId) -> String {
    format!("/animals/{id}")
}

pub fn saved_plan(id: SavedPlanId) -> String {
    format!("/saved-plans/{id}")
}

pub fn sign_in(next: &str) -> String {
    with("/sign-in", [("next", next)])
}

/// The query goes in the fragment, which reaches no server's log.
pub fn playground(query: &str) -> String {
    format!("/playground#query={}", encoded(query))
}

/// An address with one name in place of another, in its path or as the value of a field.
pub fn respelled(address: &str, wrong: &str, right: &str) -> String {
    let is_wrong = |text: &str| {
        let decoded =
            serde_urlencoded::from_str::<Vec<(String, String)>>(&format!("={text}")).unwrap_or_default();
        decoded.first().is_some_and(|(_, value)| fold(value) == fold(wrong))
    };
    let (path, query) = address.split_once('?').unwrap_or((address, ""));
    let path = path.split('/').map(|part| match !part.is_empty() && is_wrong(&part.replace('+', "%2B")) {
        true => segment(right),
        false => part.to_owned(),
    });
    let fields = query.split('&').map(|field| match field.split_once('=') {
        Some((name, value)) if is_wrong(value) => format!("{name}={}", encoded(right)),
        _ => field.to_owned(),
    });
    format!("{}?{}", Vec::from_iter(path).join("/"), Vec::from_iter(fields).join("&"))
        .trim_end_matches('?')
        .into()
}

/// The link that an invitation's code is sent as, without a host.
pub fn invitation_path(code: &str) -> String {
    with("/join", [("invite", code)])
}

pub fn member(name: &str) -> String {
    format!("/members/{}", segment(name))
}

pub fn game_tab(game: &Game, tab: &str) -> String {
    format!("/games/{}/{tab}", game.slug)
}

/// The form for one record. `what` says which, as in `("species", "Slime")` or `("new", "rule")`.
pub fn edit<'a>(game: &Game, what: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    with(&game_tab(game, "edit"), what)
}

pub fn proposal(id: ProposalId) -> String {
    format!("/proposals/{id}")
}
