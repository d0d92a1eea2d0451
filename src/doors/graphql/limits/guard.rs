//! Refuses the queries that would harm the parser or the validator, before those see them.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use async_graphql::parser::types::{ExecutableDocument, OperationType, Selection, SelectionSet};
use async_graphql::{Name, Request, ServerError};

use crate::doors::graphql::spec_workarounds;

const MAX_QUERY_BYTES: usize = 512 << 10;
/// The parser recurses on brackets, and a stack overflow aborts the process.
pub const MAX_NESTING: usize = 64;
/// Counted with every fragment spread out, because the validator spreads them out too.
const MAX_SELECTIONS: usize = 10_000;
/// Of one object. async-graphql answers them without asking the meter.
const MAX_TYPENAMES: usize = 100;
pub const MAX_DIRECTIVES: usize = 16;
const MAX_KEPT_QUERIES: usize = 128;
const MAX_KEPT_QUERY_BYTES: usize = 4 << 10;

/// Queries that have passed, by their text. Programs send the same few again and again.
static KEPT: LazyLock<Mutex<HashMap<String, Arc<ExecutableDocument>>>> = LazyLock::new(Mutex::default);

fn refusal(message: String) -> ServerError {
    ServerError::new(message, None)
}

fn parse(query: &str) -> Result<ExecutableDocument, ServerError> {
    if query.len() > MAX_QUERY_BYTES {
        return Err(refusal(format!(
            "the query is longer than {MAX_QUERY_BYTES} bytes; send large inputs as variables"
        )));
    }
    if nesting(query) > MAX_NESTING {
        return Err(refusal(format!("the query nests brackets more than {MAX_NESTING} deep")));
    }
    let mut document = async_graphql::parser::parse_query(query)?;
    let mut counter = Counter { document: &document, fragments: HashMap::new() };
    let operations = document.operations.iter().map(|(_, operation)| &operation.node.selection_set.node);
    let mut selections = 0;
    for set in operations.chain(document.fragments.values().map(|fragment| &fragment.node.selection_set.node))
    {
        selections = within_limit(selections + counter.size(set, 0)?.selections)?;
    }
    spec_workarounds::lift_typename_directives(&mut document);
    Ok(document)
}

fn document(query: &str) -> Result<ExecutableDocument, ServerError> {
    let kept = || KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let known = kept().get(query).cloned();
    if let Some(document) = known {
        return Ok(ExecutableDocument::clone(&document));
    }
    let document = parse(query)?;
    if query.len() <= MAX_KEPT_QUERY_BYTES {
        let copy = Arc::new(document.clone());
        let mut kept = kept();
        if kept.len() >= MAX_KEPT_QUERIES {
            kept.clear();
        }
        kept.insert(query.into(), copy);
    }
    Ok(document)
}

/// Parses the request, fills in its variables' defaults, and gives its operation's type.
pub fn check(request: &mut Request) -> Result<OperationType, ServerError> {
    let document = document(&request.query)?;
    let wanted = request.operation_name.as_deref();
    let mut named =
        document.operations.iter().filter(|(name, _)| wanted.is_none() || name.map(Name::as_str) == wanted);
    let operation = match (named.next(), named.next()) {
        (Some((_, operation)), None) => &operation.node,
        (Some(_), Some(_)) => {
            return Err(refusal("the query has several operations; choose one with operationName".into()));
        }
        (None, _) => return Err(refusal("the query has no operation with this operationName".into())),
    };
    spec_workarounds::complete_variables(operation, &mut request.variables)?;
    let is_one_field =
        matches!(&operation.selection_set.node.items[..], [only] if matches!(only.node, Selection::Field(_)));
    if operation.ty == OperationType::Subscription && !is_one_field {
        return Err(refusal("a subscription asks for exactly one field, outside any fragment".into()));
    }
    let operation = operation.ty;
    request.set_parsed_query(document);
    Ok(operation)
}

/// How deep brackets of any kind nest, outside strings and comments.
fn nesting(query: &str) -> usize {
    let mut depth = 0_usize;
    let mut deepest = 0;
    let mut rest = query.as_bytes();
    while let Some((byte, after)) = rest.split_first() {
        rest = after;
        match byte {
            b'{' | b'[' | b'(' => depth += 1,
            b'}' | b']' | b')' => depth = depth.saturating_sub(1),
            b'#' => {
                rest =
                    &rest[rest.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(rest.len())..]
            }
            // The parser takes an unclosed block string for plain strings, and goes on.
            b'"' => {
                rest = rest
                    .strip_prefix(b"\"\"")
                    .and_then(past_block_string)
                    .unwrap_or_else(|| past_string(rest))
            }
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

fn past_string(mut rest: &[u8]) -> &[u8] {
    loop {
        rest = match rest {
            [] => return rest,
            [b'"' | b'\n' | b'\r', after @ ..] => return after,
            [b'\\', _, after @ ..] | [_, after @ ..] => after,
        }
    }
}

fn past_block_string(mut rest: &[u8]) -> Option<&[u8]> {
    loop {
        rest = match rest {
            [] => return None,
            [b'"', b'"', b'"', after @ ..] => return Some(after),
            [b'\\', b'"', b'"', b'"', after @ ..] | [_, after @ ..] => after,
        }
    }
}

fn within_limit(selections: usize) -> Result<usize, ServerError> {
    if selections > MAX_SELECTIONS {
        return Err(refusal(format!(
            "the query has more than {MAX_SELECTIONS} selections once its fragments are spread"
        )));
    }
    Ok(selections)
}

/// Of a selection set, with its fragments spread.
#[derive(Clone, Copy, Default)]
struct Size {
    selections: usize,
    /// Those of the object itself.
    typenames: usize,
}

struct Counter<'a> {
    document: &'a ExecutableDocument,
    fragments: HashMap<&'a Name, Size>,
}

impl<'a> Counter<'a> {
    fn size(&mut self, set: &'a SelectionSet, depth: usize) -> Result<Size, ServerError> {
        if depth > MAX_NESTING {
            return Err(refusal(format!(
                "the query's fragments nest more than {MAX_NESTING} deep, or spread themselves"
            )));
        }
        set.items.iter().try_fold(Size::default(), |sum, selection| {
            let inner = match &selection.node {
                Selection::Field(field) => Size {
                    typenames: usize::from(field.node.name.node == "__typename"),
                    ..self.size(&field.node.selection_set.node, depth + 1)?
                },
                Selection::InlineFragment(fragment) => {
                    self.size(&fragment.node.selection_set.node, depth + 1)?
                }
                Selection::FragmentSpread(spread) => {
                    self.fragment(&spread.node.fragment_name.node, depth + 1)?
                }
            };
            let selections = within_limit(sum.selections + 1 + inner.selections)?;
            let typenames = sum.typenames + inner.typenames;
            if typenames > MAX_TYPENAMES {
                return Err(refusal(format!(
                    "the query asks one object for __typename more than {MAX_TYPENAMES} times"
                )));
            }
            Ok(Size { selections, typenames })
        })
    }

    fn fragment(&mut self, name: &'a Name, depth: usize) -> Result<Size, ServerError> {
        if let Some(&size) = self.fragments.get(name) {
            return Ok(size);
        }
        // The validator reports an unknown fragment.
        let Some(fragment) = self.document.fragments.get(name) else { return Ok(Size::default()) };
        let size = self.size(&fragment.node.selection_set.node, depth)?;
        self.fragments.insert(name, size);
        Ok(size)
    }
}

#[cfg(test)]
mod tests {
    use super::nesting;

    #[test]
    fn brackets_count_only_where_the_parser_sees_them() {
        assert_eq!(nesting("{ a(b: [[1]]) { c } }"), 4);
        assert_eq!(nesting(r#"{ a(b: "[[[\"[[[") }"#), 2);
        assert_eq!(nesting(r#"{ a(b: """[[[ " \""" [[[""") }"#), 2);
        assert_eq!(nesting("{ # [[[ \"\n a(b: [1]) }"), 3);
        assert_eq!(nesting(r#"{ a(b: ["]]]\\", [[1]]]) }"#), 5);
        assert_eq!(nesting(r#"{ a(b: ["""x" [[1]]]) }"#), 5);
    }
}
