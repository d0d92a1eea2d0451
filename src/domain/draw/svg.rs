//! A picture as SVG. It brings its own paper, so it reads alike on light and dark pages.
//!
//! Its classes let a page that holds it inline give it other colours.

use std::fmt::{self, Write};

use super::layout::{
    self, Frame, GUTTER, HEADING_SIZE, NOTE_HEIGHT, NOTE_SIZE, PADDING, badge_width, text_width,
};
use super::raster::MAX_PIXELS;
use super::{Card, Depicted, Origin, Picture, Subject};
use crate::domain::stable::Sex;

const MARGIN: f32 = 24.0;
const HEADER: f32 = 84.0;
const TITLE_HEIGHT: f32 = 34.0;
const INK: &str = "#1d2430";
const FAINT_INK: &str = "#475060";
const GOLD: &str = "#a86500";
/// The style of the line from the first and from the second parent.
const LINES: [&str; 2] = [
    r##"stroke="#1d2430" stroke-width="2.2" class="first""##,
    r##"stroke="#7b8594" stroke-width="1.4" stroke-dasharray="5 3""##,
];

/// Gives the page to which a card leads, if there is one.
type Addresses<'a> = &'a dyn Fn(Depicted) -> Option<String>;

fn escaped(text: &str) -> String {
    let escape = |character| match character {
        '<' | '>' | '&' | '"' | '\'' => format!("&#{};", u32::from(character)),
        // XML has no way to write these.
        '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}'.into(),
        _ => character.into(),
    };
    text.chars().map(escape).collect()
}

fn text(out: &mut impl Write, x: f32, y: f32, size: f32, style: &str, words: &str) -> fmt::Result {
    writeln!(out, r#"<text x="{x}" y="{y}" font-size="{size}" {style}>{}</text>"#, escaped(words))
}

impl Picture {
    pub fn svg(&self) -> String {
        fmt::from_fn(|out| self.write_svg(out, None)).to_string()
    }

    /// For a page to hold inline, with each card a link to its address. The page shows the title.
    pub fn linked_svg(&self, address: Addresses<'_>) -> String {
        fmt::from_fn(|out| self.write_svg(out, Some(address))).to_string()
    }

    fn legend(&self) -> Option<&'static str> {
        let has_badges = self.cards.iter().any(|card| card.badge.is_some());
        let meaning = if self.subject == Subject::Plan {
            "Numbers are the steps."
        } else {
            "A letter marks an ancestor that appears more than once."
        };
        has_badges.then_some(meaning)
    }

    fn size(&self, frames: &[Frame], title: &str) -> [f32; 2] {
        let header = text_width(title, 18.0, true)
            .max(170.0 + text_width(self.legend().unwrap_or_default(), 12.0, false));
        let width = frames.iter().map(|frame| frame.x + frame.width).fold(header, f32::max) + 2.0 * MARGIN;
        let height = frames.iter().map(|frame| frame.y + frame.height / 2.0).fold(0.0, f32::max).ceil();
        [width, height + HEADER + MARGIN]
    }

    pub fn fits_png(&self) -> bool {
        let [width, height] = self.size(&layout::frames(self), &self.title);
        width * height <= MAX_PIXELS
    }

    fn write_svg(&self, out: &mut impl Write, address: Option<Addresses<'_>>) -> fmt::Result {
        // A screen reader finds no links inside an image.
        let role = if address.is_some() { "group" } else { "img" };
        let frames = layout::frames(self);
        let title = if address.is_some() { "" } else { &self.title };
        let [width, height] = self.size(&frames, title);
        let top = if address.is_some() { TITLE_HEIGHT } else { 0.0 };
        let height = height - top;
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 {top} {width} {height}" role="{role}" font-family="DejaVu Sans, Verdana, sans-serif" fill="{INK}">"#
        )?;
        writeln!(out, "<title>{}</title>", escaped(&self.title))?;
        writeln!(
            out,
            r##"<rect y="{top}" width="{width}" height="{height}" rx="12" fill="#fbfaf7" class="paper"/>"##
        )?;
        text(out, MARGIN, 38.0, 18.0, r#"font-weight="bold""#, title)?;
        self.write_legend(out)?;
        writeln!(out, r#"<g transform="translate({MARGIN} {HEADER})">"#)?;
        self.write_connectors(out, &frames)?;
        for (card, frame) in self.cards.iter().zip(frames) {
            match address.zip(card.depicted).and_then(|(address, depicted)| address(depicted)) {
                Some(link) => {
                    write!(out, r#"<a href="{}">"#, escaped(&link))?;
                    draw_card(out, card, frame)?;
                    write!(out, "</a>")?;
                }
                None => draw_card(out, card, frame)?,
            }
        }
        writeln!(out, "</g>\n</svg>")
    }

    fn write_legend(&self, out: &mut impl Write) -> fmt::Result {
        let faint = format!(r#"fill="{FAINT_INK}" class="note""#);
        for ((role, line), x) in self.subject.roles().into_iter().zip(LINES).zip([MARGIN, MARGIN + 80.0]) {
            writeln!(out, r#"<path d="M{x} 58h26" {line}/>"#)?;
            text(out, x + 32.0, 62.0, 12.0, &faint, role)?;
        }
        self.legend().map_or(Ok(()), |legend| text(out, MARGIN + 170.0, 62.0, 12.0, &faint, legend))
    }

    fn write_connectors(&self, out: &mut impl Write, frames: &[Frame]) -> fmt::Result {
        let [solid, dashed] = LINES;
        // Solid lines go last, over the stretch that they share with dashed ones.
        for (is_first, line) in [(false, dashed), (true, solid)] {
            for (card, &frame) in self.cards.iter().zip(frames) {
                if let Some(child) = card.child
                    && card.is_first_parent == is_first
                {
                    connector(out, frame, frames[child], line)?;
                }
            }
        }
        Ok(())
    }
}

fn connector(out: &mut impl Write, parent: Frame, child: Frame, line: &str) -> fmt::Result {
    let (from, sign) = if parent.x < child.x { (parent.x + parent.width, 1.0) } else { (parent.x, -1.0) };
    let bend = from + sign * GUTTER / 2.0;
    let to = from + sign * GUTTER;
    writeln!(
        out,
        r#"<path d="M{from} {}H{bend}V{}H{to}" fill="none" stroke-linejoin="round" {line}/>"#,
        parent.y, child.y
    )
}

fn draw_card(out: &mut impl Write, card: &Card, Frame { x, y, width, height }: Frame) -> fmt::Result {
    let (fill, outline) = card.colours();
    let top = y - height / 2.0;
    let (radius, stroke) = match card.origin {
        Origin::Bred => (8, format!(r#"stroke="{outline}" stroke-width="1.3""#)),
        Origin::Caught | Origin::Given => (2, format!(r#"stroke="{outline}" stroke-dasharray="2 2""#)),
        Origin::Owned | Origin::Repeated => (8, format!(r#"stroke="{GOLD}" stroke-width="2.6""#)),
        Origin::Faulty => (2, format!(r#"stroke="{outline}" stroke-width="2.6""#)),
    };
    writeln!(
        out,
        r#"<rect x="{x}" y="{top}" width="{width}" height="{height}" rx="{radius}" fill="{fill}" {stroke} class="box {}"/>"#,
        card.sex.map_or("", Sex::as_str)
    )?;
    text(out, x + PADDING, top + 21.0, HEADING_SIZE, r#"font-weight="bold""#, &card.heading)?;
    for (note, line) in card.notes.iter().zip(1_u16..) {
        text(
            out,
            x + PADDING,
            top + 21.0 + NOTE_HEIGHT * f32::from(line),
            NOTE_SIZE,
            &format!(r#"fill="{FAINT_INK}" class="note""#),
            note,
        )?;
    }
    let Some(badge) = &card.badge else { return Ok(()) };
    let pill_width = badge_width(badge);
    let colour = if card.origin == Origin::Repeated { GOLD } else { INK };
    let left = x + width - 7.0 - pill_width;
    writeln!(
        out,
        r#"<rect x="{left}" y="{}" width="{pill_width}" height="20" rx="10" fill="{colour}"/>"#,
        top + 6.0
    )?;
    text(
        out,
        left + pill_width / 2.0,
        top + 20.0,
        NOTE_SIZE,
        r##"font-weight="bold" text-anchor="middle" fill="#fff""##,
        badge,
    )
}
