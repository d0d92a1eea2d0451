//! A herd's pairings and a pool's kinship matrix, as CSV.

use std::collections::HashMap;
use std::sync::Arc;

use super::Pedigrees;
use super::lineage::out_of_time;
use crate::app::{Code, Error, Result, Session, StableView, limits};
use crate::domain::formats::studbook::push_line;
use crate::domain::ids::AnimalId;
use crate::domain::pedigree::{Group, Pairings, Pool};

/// So many rows are worked out at once, so the matrix is never in memory as a whole.
const ROWS_PER_CHUNK: usize = 64;
/// With its comma.
const MAX_CELL_BYTES: usize = 24;

/// One reader's place in a kinship matrix. Its first row and column are the tags.
pub struct KinshipMatrix {
    session: Session,
    members: Arc<(Group, Vec<String>)>,
    /// `None` before the header.
    next_row: Option<usize>,
}

impl KinshipMatrix {
    /// It is no longer than this.
    pub fn most_bytes(&self) -> usize {
        let tags = &self.members.1;
        tags.iter().map(|tag| 4 * tag.len() + 8 + MAX_CELL_BYTES * tags.len()).sum()
    }

    /// The next few whole lines; `None` at the end.
    pub async fn next_chunk(&mut self) -> Result<Option<String>> {
        let members = Arc::clone(&self.members);
        let size = members.0.size();
        let mut text = String::new();
        let Some(start) = self.next_row else {
            self.next_row = Some(0);
            push_line(&mut text, ["id"].into_iter().chain(members.1.iter().map(String::as_str)), &[]);
            return Ok(Some(text));
        };
        let rows = start..size.min(start + ROWS_PER_CHUNK);
        self.next_row = Some(rows.end);
        if rows.is_empty() {
            return Ok(None);
        }
        let write = move |deadline: &_| {
            let (group, tags) = &*members;
            let kinships = group.kinships(rows.clone(), 0..size, deadline)?;
            tags[rows]
                .iter()
                .zip(kinships.chunks(size))
                .for_each(|(tag, row)| push_line(&mut text, [tag.as_str()], row));
            Some(text)
        };
        self.session.compute(limits::LINEAGE_TIME, write).await?.ok_or_else(out_of_time).map(Some)
    }
}

impl Pedigrees<'_> {
    /// In their order. One that has just been removed has an empty tag.
    async fn tags_of(&self, ids: &[AnimalId]) -> Result<Vec<String>> {
        let tags: HashMap<AnimalId, String> =
            self.store().read().await?.tags(ids).await?.into_iter().collect();
        Ok(ids.iter().map(|id| tags.get(id).cloned().unwrap_or_default()).collect())
    }

    pub async fn kinship_matrix(&self, view: &StableView, pool: Pool) -> Result<KinshipMatrix> {
        let find = move |herd: &Arc<crate::domain::pedigree::Herd>| {
            let members = herd.members(pool);
            let most = limits::ANIMALS_PER_MATRIX;
            if members.len() > most {
                let message = format!(
                    "a kinship matrix has at most {most} animals, not {}; narrow the pool",
                    members.len()
                );
                return Err(Error::user(Code::Limit, [], message));
            }
            Ok((
                herd.lineage.group(&members),
                Vec::from_iter(members.iter().map(|&member| herd.lineage.id(member))),
            ))
        };
        let (group, ids) = self.ask_herd(view.stable.id, find).await??;
        let members = Arc::new((group, self.tags_of(&ids).await?));
        Ok(KinshipMatrix { session: Session::clone(self), members, next_row: None })
    }

    /// A line for each dam. Those that got no sire come last.
    pub async fn pairings_csv(&self, pairings: &Pairings) -> Result<String> {
        let paired = Vec::from_iter(pairings.pairs.iter().flat_map(|pair| [pair.dam, pair.sire]));
        let mut csv = String::from("dam,sire,offspring_inbreeding\n");
        for (tags, pair) in self.tags_of(&paired).await?.chunks(2).zip(&pairings.pairs) {
            push_line(&mut csv, tags.iter().map(String::as_str), &[pair.offspring_inbreeding]);
        }
        for dam in self.tags_of(&pairings.unpaired).await? {
            push_line(&mut csv, [dam.as_str(), "", ""], &[]);
        }
        Ok(csv)
    }
}
