//! Places the cards: a column for each generation, and subtrees packed as close as their outlines allow.

use std::sync::LazyLock;

use ttf_parser::Face;

use super::{Card, Picture, Subject};

pub const HEADING_SIZE: f32 = 14.0;
pub const NOTE_SIZE: f32 = 11.0;
pub const NOTE_HEIGHT: f32 = 15.0;
pub const PADDING: f32 = 10.0;
pub const GUTTER: f32 = 44.0;
const GAP: f32 = 10.0;

#[derive(Debug, Clone, Copy, Default)]
pub struct Frame {
    pub x: f32,
    /// Of its middle.
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

/// How wide a text is in DejaVu Sans, and a little more for a viewer that must use another font.
pub fn text_width(text: &str, size: f32, is_bold: bool) -> f32 {
    static FACES: LazyLock<[Option<Face<'static>>; 2]> = LazyLock::new(|| {
        [dejavu::sans::regular(), dejavu::sans::bold()].map(|font| Face::parse(font, 0).ok())
    });
    let advance = |character| {
        let face = FACES[usize::from(is_bold)].as_ref()?;
        Some(
            f32::from(face.glyph_hor_advance(face.glyph_index(character)?)?) / f32::from(face.units_per_em()),
        )
    };
    (text.chars().map(|character| advance(character).unwrap_or(1.3)).sum::<f32>() * size * 1.03).ceil()
}

pub fn badge_width(badge: &str) -> f32 {
    (text_width(badge, NOTE_SIZE, true) + 10.0).max(20.0)
}

fn size(card: &Card) -> (f32, f32) {
    let heading = text_width(&card.heading, HEADING_SIZE, true)
        + card.badge.as_deref().map_or(0.0, |it| badge_width(it) + 8.0);
    let widest = card.notes.iter().map(|note| text_width(note, NOTE_SIZE, false)).fold(heading, f32::max);
    (widest + 2.0 * PADDING, 32.0 + NOTE_HEIGHT * card.notes.len() as f32)
}

/// A subtree's top and bottom in each of its columns, measured from the middle of its root.
type Outline = Vec<(f32, f32)>;

/// Stacks subtrees, and gives each one's offset and their joint outline.
fn stack(subtrees: impl Iterator<Item = Outline>) -> (Vec<f32>, Outline) {
    let (mut offsets, mut joint) = (Vec::new(), Outline::new());
    for outline in subtrees {
        let offset =
            joint.iter().zip(&outline).map(|(above, below)| above.1 + GAP - below.0).fold(0.0, f32::max);
        for (column, (top, bottom)) in outline.into_iter().enumerate() {
            match joint.get_mut(column) {
                Some(span) => span.1 = bottom + offset,
                None => joint.push((top + offset, bottom + offset)),
            }
        }
        offsets.push(offset);
    }
    (offsets, joint)
}

/// A frame for each card, with the top left corner of the whole at the origin.
pub fn frames(picture: &Picture) -> Vec<Frame> {
    let cards = &picture.cards;
    let mut frames: Vec<Frame> =
        cards.iter().map(size).map(|(width, height)| Frame { width, height, ..Frame::default() }).collect();
    let mut parents = vec![Vec::new(); cards.len()];
    let mut columns = vec![0; cards.len()];
    let mut widths: Vec<f32> = Vec::new();
    for (position, card) in cards.iter().enumerate() {
        if let Some(child) = card.child {
            parents[child].push(position);
            columns[position] = columns[child] + 1;
        }
        widths.resize(widths.len().max(columns[position] + 1), 0.0);
        widths[columns[position]] = widths[columns[position]].max(frames[position].width);
    }

    // First each card's `y` is relative to its child's.
    let mut outlines = vec![Outline::new(); cards.len()];
    for position in (0..cards.len()).rev() {
        let (offsets, joint) =
            stack(parents[position].iter().map(|&parent| std::mem::take(&mut outlines[parent])));
        let middle = (offsets.last().unwrap_or(&0.0) / 2.0).round();
        parents[position]
            .iter()
            .zip(offsets)
            .for_each(|(&parent, offset)| frames[parent].y = offset - middle);
        let half = frames[position].height / 2.0;
        outlines[position] = [(-half, half)]
            .into_iter()
            .chain(joint.iter().map(|span| (span.0 - middle, span.1 - middle)))
            .collect();
    }
    let mut bottom = 0.0;
    for (position, card) in cards.iter().enumerate() {
        frames[position].y += match card.child {
            Some(child) => frames[child].y,
            None => {
                let (above, below) = outlines[position]
                    .iter()
                    .fold((0.0, 0.0), |all, span| (span.0.min(all.0), span.1.max(all.1)));
                let middle = bottom - above;
                bottom = middle + below + 3.0 * GAP;
                middle
            }
        };
    }

    let starts: Vec<f32> =
        widths.iter().scan(0.0, |x, width| Some(std::mem::replace(x, *x + width + GUTTER))).collect();
    let whole = widths.iter().map(|width| width + GUTTER).sum::<f32>() - GUTTER;
    for (frame, column) in frames.iter_mut().zip(columns) {
        frame.width = widths[column];
        frame.x = if picture.subject == Subject::Plan {
            whole - starts[column] - frame.width
        } else {
            starts[column]
        };
    }
    frames
}
