//! Sorts the tokens of all files into creatures, variations, body templates and glosses.

use std::collections::HashMap;

use super::Layer;
use super::lexer::{MAX_TOKEN_BYTES, Place, Reader, Refusal, Token, tokens};

/// The token that names an object, and those that follow it.
pub struct Object {
    pub head: Token,
    pub tokens: Vec<Token>,
}

#[derive(Default)]
pub struct Objects {
    /// `CREATURE`, `SELECT_CREATURE` and `CUT_CREATURE`, in the order in which they act.
    pub creatures: Vec<Object>,
    pub variations: HashMap<String, Object>,
    pub bodies: HashMap<String, Object>,
    pub glosses: HashMap<String, Object>,
}

impl Object {
    pub fn id(&self) -> &str {
        self.head.argument(0).trim()
    }
}

/// The tokens that begin an object, in a file of this kind.
fn heads(kind: &str) -> &'static [&'static str] {
    match kind {
        "CREATURE" => &["CREATURE", "SELECT_CREATURE", "CUT_CREATURE"],
        "CREATURE_VARIATION" => &["CREATURE_VARIATION"],
        "BODY" => &["BODY", "BODYGLOSS"],
        _ => &[],
    }
}

fn objects_of(file: usize, text: &str, reader: &mut Reader<'_>) -> Result<Vec<Object>, Refusal> {
    let mut objects: Vec<Object> = Vec::new();
    // Each `OBJECT` token says which tokens begin an object from there on, and ends the object before it.
    let mut current_heads = None;
    let mut is_in_object = false;
    for token in tokens(file, text) {
        if token.name() == "OBJECT" {
            current_heads = Some(heads(token.argument(0).trim()));
            is_in_object = false;
        } else if current_heads.is_some_and(|heads| heads.contains(&token.name())) {
            objects.push(Object { head: token, tokens: Vec::new() });
            is_in_object = true;
        } else if let Some(object) = objects.last_mut().filter(|_| is_in_object) {
            if token.text.len() > MAX_TOKEN_BYTES {
                return Err(reader.refusal(&token, format!("a token has at most {MAX_TOKEN_BYTES} bytes")));
            }
            object.tokens.push(token);
        }
    }
    let name = reader.file(Place { file, line: 1 }).name.as_str();
    // Since version 50, each mod describes itself in this file.
    let is_mod_info =
        name.rsplit(['/', '\\']).next().is_some_and(|last| last.eq_ignore_ascii_case("info.txt"));
    if current_heads.is_none() && !is_mod_info {
        reader
            .findings
            .warn("files with no OBJECT token, from which nothing was read", || format!("{name}:1"));
    }
    Ok(objects)
}

impl Objects {
    pub fn read(layers: &[Layer], reader: &mut Reader<'_>) -> Result<Self, Refusal> {
        let mut all = Self::default();
        let mut file_numbers = 0..;
        for layer in layers {
            let mut changes = Vec::new();
            for (file, number) in layer.files.iter().zip(&mut file_numbers) {
                for object in objects_of(number, &file.text, reader)? {
                    let by_id = match object.head.name() {
                        "CREATURE_VARIATION" => &mut all.variations,
                        "BODY" => &mut all.bodies,
                        "BODYGLOSS" => &mut all.glosses,
                        "CREATURE" => {
                            all.creatures.push(object);
                            continue;
                        }
                        _ => {
                            changes.push(object);
                            continue;
                        }
                    };
                    if by_id.contains_key(object.id()) {
                        reader.warn("ids that are defined again, of which the last holds", &object.head);
                    }
                    by_id.insert(object.id().into(), object);
                }
            }
            // Changes act after all the layer's creatures, so that the order of its files does not matter.
            all.creatures.append(&mut changes);
        }
        Ok(all)
    }
}
