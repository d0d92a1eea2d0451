//! A picture as the source for another tool's layout: Graphviz's DOT, and Mermaid.

use super::{Card, Origin, Picture, Subject};

/// Mermaid's `maxTextSize` and `maxEdges`, which the source of a diagram cannot raise.
const MERMAID_CHARS: usize = 50_000;
const MERMAID_EDGES: usize = 500;

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Full,
    Uncoloured,
    Bare,
}

impl Card {
    fn lines(&self) -> impl Iterator<Item = String> {
        let badge = self.badge.as_ref().map_or(String::new(), |badge| format!("[{badge}] "));
        [badge + &self.heading].into_iter().chain(self.notes.clone())
    }

    fn outline_width(&self) -> u8 {
        if matches!(self.origin, Origin::Owned | Origin::Faulty | Origin::Repeated) { 3 } else { 1 }
    }
}

/// Graphviz reads backslash codes and HTML entities even in a plain label.
fn for_dot(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

/// Mermaid reads HTML and Markdown in a label, so every ASCII sign is written by its number.
fn for_mermaid(text: &str) -> String {
    let escape =
        |sign: char| if sign.is_ascii_punctuation() { format!("#{};", u32::from(sign)) } else { sign.into() };
    text.chars().map(escape).collect()
}

/// A line from a parent's card to its child's.
struct Edge {
    parent: usize,
    child: usize,
    role: &'static str,
    is_first: bool,
}

impl Picture {
    fn edges(&self) -> impl Iterator<Item = Edge> {
        let [first_role, second_role] = self.subject.roles();
        self.cards.iter().enumerate().filter_map(move |(parent, card)| {
            let is_first = card.is_first_parent;
            Some(Edge {
                parent,
                child: card.child?,
                role: if is_first { first_role } else { second_role },
                is_first,
            })
        })
    }

    fn direction(&self) -> &'static str {
        if self.subject == Subject::Plan { "LR" } else { "RL" }
    }

    pub fn dot(&self) -> String {
        let mut out = format!(
            "digraph {{\n  graph [rankdir={}, labelloc=t, fontname=\"DejaVu Sans\", label=\"{}\"]\n  \
             node [shape=box, style=\"rounded,filled\", fontname=\"DejaVu Sans\"]\n  edge \
                 [fontname=\"DejaVu Sans\", fontsize=10]\n",
            self.direction(),
            for_dot(&self.title)
        );
        for (number, card) in self.cards.iter().enumerate() {
            let label = card.lines().map(|line| for_dot(&line)).collect::<Vec<_>>().join("\\n");
            let (fill, outline) = card.colours();
            out += &format!(
                "  n{number} [label=\"{label}\", fillcolor=\"{fill}\", color=\"{outline}\", penwidth={}]\n",
                card.outline_width()
            );
        }
        for Edge { parent, child, role, is_first } in self.edges() {
            out += &format!(
                "  n{parent} -> n{child} [label={role}, style={}]\n",
                if is_first { "bold" } else { "dashed" }
            );
        }
        out + "}\n"
    }

    /// Where the usual form is longer than Mermaid draws, it leaves out the colours, and then the notes too.
    pub fn mermaid(&self) -> String {
        let mut forms =
            [Detail::Full, Detail::Uncoloured].into_iter().map(|detail| self.mermaid_with(detail));
        forms
            .find(|text| text.chars().count() <= MERMAID_CHARS)
            .unwrap_or_else(|| self.mermaid_with(Detail::Bare))
    }

    /// Whether Mermaid draws it with its usual settings.
    pub fn fits_mermaid(&self) -> bool {
        self.edges().count() <= MERMAID_EDGES && self.mermaid().chars().count() <= MERMAID_CHARS
    }

    fn mermaid_with(&self, detail: Detail) -> String {
        let mut out = format!("flowchart {}\n", self.direction());
        for (number, card) in self.cards.iter().enumerate() {
            let lines = card.lines().take(if detail == Detail::Bare { 1 } else { usize::MAX });
            let label = lines.map(|line| for_mermaid(&line)).collect::<Vec<_>>().join("<br>");
            let (fill, outline) = card.colours();
            out += &format!("  n{number}(\"{label}\")\n");
            if detail == Detail::Full {
                out += &format!(
                    "  style n{number} fill:{fill},stroke:{outline},stroke-width:{}px,color:#1d2430\n",
                    card.outline_width()
                );
            }
        }
        for Edge { parent, child, role, is_first } in self.edges() {
            let label = if detail == Detail::Bare { String::new() } else { format!("|{role}|") };
            out += &format!("  n{parent} {}{label} n{child}\n", if is_first { "==>" } else { "-.->" });
        }
        out
    }
}
