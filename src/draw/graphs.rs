//! A picture as the source for another tool's layout: Graphviz's DOT, and Mermaid.

use super::{Card, Origin, Picture, Subject};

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
    text.chars()
        .map(|c| if c.is_ascii_punctuation() { format!("#{};", u32::from(c)) } else { c.into() })
        .collect()
}

impl Picture {
    /// Each link from a parent to its child, with the parent's role and whether it is the first.
    fn links(&self) -> impl Iterator<Item = (usize, usize, &'static str, bool)> {
        let roles = self.subject.roles();
        let cards = self.cards.iter().enumerate();
        cards.filter_map(move |(at, card)| {
            Some((at, card.child?, roles[usize::from(!card.is_first_parent)], card.is_first_parent))
        })
    }

    fn direction(&self) -> &'static str {
        if self.subject == Subject::Plan { "LR" } else { "RL" }
    }

    pub fn dot(&self) -> String {
        let mut out = format!(
            "digraph {{\n  graph [rankdir={}, labelloc=t, fontname=\"DejaVu Sans\", label=\"{}\"]\n  \
             node [shape=box, style=\"rounded,filled\", fontname=\"DejaVu Sans\"]\n  edge [fontname=\"DejaVu Sans\", fontsize=10]\n",
            self.direction(),
            for_dot(&self.title)
        );
        for (at, card) in self.cards.iter().enumerate() {
            let (label, (fill, outline)) =
                (card.lines().map(|line| for_dot(&line)).collect::<Vec<_>>().join("\\n"), card.colours());
            out += &format!(
                "  n{at} [label=\"{label}\", fillcolor=\"{fill}\", color=\"{outline}\", penwidth={}]\n",
                card.outline_width()
            );
        }
        for (parent, child, role, is_first) in self.links() {
            out += &format!(
                "  n{parent} -> n{child} [label={role}, style={}]\n",
                if is_first { "bold" } else { "dashed" }
            );
        }
        out + "}\n"
    }

    pub fn mermaid(&self) -> String {
        let mut out = format!("flowchart {}\n", self.direction());
        for (at, card) in self.cards.iter().enumerate() {
            let (label, (fill, outline)) = (
                card.lines().map(|line| for_mermaid(&line)).collect::<Vec<_>>().join("<br>"),
                card.colours(),
            );
            out += &format!("  n{at}(\"{label}\")\n");
            out += &format!(
                "  style n{at} fill:{fill},stroke:{outline},stroke-width:{}px,color:#1d2430\n",
                card.outline_width()
            );
        }
        for (parent, child, role, is_first) in self.links() {
            out += &format!("  n{parent} {}|{role}| n{child}\n", if is_first { "==>" } else { "-.->" });
        }
        out
    }
}
