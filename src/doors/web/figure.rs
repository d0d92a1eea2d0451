//! A picture on a page, with its controls and its downloads.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use maud::{Markup, PreEscaped, html};

use super::links;
use crate::domain::draw::outline::Entry;
use crate::domain::draw::{Depicted, Format, Picture};
use crate::domain::game::Game;
use crate::domain::names::{list, sentence};

const FORMATS: [(Format, &str); 5] = [
    (Format::Png, "PNG"),
    (Format::Svg, "SVG"),
    (Format::Pdf, "PDF"),
    (Format::Dot, "Graphviz"),
    (Format::Mermaid, "Mermaid"),
];

/// The generations of an outline that are unfolded at first.
const OPEN_OUTLINE_DEPTH: usize = 2;
/// Browsers flatten what is nested much deeper.
const MAX_OUTLINE_DEPTH: usize = 100;

/// A download link. The link itself holds the file, so the file is exactly what the page shows and needs no
/// second search.
pub fn download(label: &str, file: &str, media_type: &str, content: &str) -> Markup {
    let address = format!("data:{media_type};charset=utf-8;base64,{}", STANDARD.encode(content));
    html! { a.button.small download=(file) href=(address) { (label) } }
}

/// A picture with its controls and downloads. `name` is the name of the downloaded files, and `more` has
/// further downloads.
pub fn figure(game: &Game, picture: Result<Picture, impl ToString>, name: &str, more: Markup) -> Markup {
    let picture = match picture {
        Ok(picture) => picture,
        Err(error) => return html! { .notice { p { (sentence(&error.to_string())) } } p.actions { (more) } },
    };
    let address = |depicted: Depicted| match depicted {
        Depicted::Animal(id) => Some(links::animal(id)),
        Depicted::Species(species) => links::known_species(game, species),
    };
    let entries = picture.outline();
    html! {
        figure.figure {
            // A script shows this in place of a picture that would be too small to read.
            details.outline {
                summary { "As a list" }
                ul {
                    @for (position, entry) in entries.iter().enumerate() {
                        @if entry.role.is_none() { (branch(&entries, position, 0, &address)) }
                    }
                }
            }
            details.drawing open {
                summary { "As a picture" }
                .zoom.scripted {
                    button.small type="button" data-zoom="out" aria-label="Zoom out" { "−" }
                    button.small type="button" data-zoom="in" aria-label="Zoom in" { "+" }
                    button.small type="button" data-zoom="fit" { "Fit" }
                }
                // `draw` escapes all text that it writes.
                .viewport role="group" tabindex="0" aria-label="Picture. Arrow keys pan; plus and minus zoom." {
                    (PreEscaped(picture.linked_svg(&address)))
                }
            }
            figcaption.actions { span.faint { "Download" } (downloads(&picture, name, more)) }
        }
    }
}

/// An entry of the outline, over those of its ancestors.
fn branch(
    entries: &[Entry<'_>],
    position: usize,
    depth: usize,
    address: &dyn Fn(Depicted) -> Option<String>,
) -> Markup {
    let entry = &entries[position];
    html! {
        li {
            @if let Some(role) = entry.role { span.role { (role) } " " }
            a href=[entry.depicted.and_then(address)] { (entry.heading) }
            @if entry.is_faulty { " " span.badge.bad { "error" } }
            @if let Some(badge) = entry.badge { " " span.badge { (badge) } }
            " " span.faint { (entry.notes.join(" · ")) }
            @if depth == MAX_OUTLINE_DEPTH && !entry.parents.is_empty() {
                p.faint { "The picture has its ancestors." }
            } @else if !entry.parents.is_empty() {
                details open[depth < OPEN_OUTLINE_DEPTH] {
                    summary aria-label={ "Parents of " (entry.heading) } { "Parents" }
                    ul { @for &parent in &entry.parents { (branch(entries, parent, depth + 1, address)) } }
                }
            }
        }
    }
}

/// A format that cannot hold the picture is named, and not offered.
fn downloads(picture: &Picture, name: &str, more: Markup) -> Markup {
    let packed = picture.packed();
    let fits = |format: Format| match format {
        Format::Png => packed.is_some() && picture.fits_png(),
        Format::Mermaid => packed.is_some() && picture.fits_mermaid(),
        Format::Pdf | Format::Dot => packed.is_some(),
        Format::Svg => true,
    };
    let (offered, unfit): (Vec<_>, Vec<_>) = FORMATS.into_iter().partition(|&(format, _)| fits(format));
    html! {
        @if let Some(packed) = &packed {
            @for (format, label) in offered {
                @let extension = format.extension();
                a.button.small download={ (name) "." (extension) } href={ "/pictures/picture." (extension) "?of=" (packed) } {
                    (label)
                }
            }
        } @else {
            (download("SVG", &format!("{name}.svg"), "image/svg+xml", &picture.svg()))
        }
        (more)
        @if !unfit.is_empty() {
            span.faint { "It is too large for " (list(unfit.iter().map(|(_, label)| label), "and")) "." }
        }
    }
}
