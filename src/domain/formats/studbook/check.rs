//! What only the whole file can tell: the meaning of sex codes, loops, and parents in the wrong role.

use std::num::NonZeroU32;

use super::cells::SexCell;
use super::{Remedy, Studbook};
use crate::domain::names::{list, quote};
use crate::domain::pedigree::Pedigree;
use crate::domain::stable::{ParentRole, Sex};

/// How many members of a loop a message names.
const NAMED_MEMBERS: usize = 20;
const FEW_PARENTS_WITHOUT_ROWS: usize = 2;
const MANY_YOUNG: usize = 5;

/// The lines on which an animal is first a sire, and first a dam.
pub type Roles = [Option<NonZeroU32>; 2];

/// The sex that an animal's roles imply. `None` if it has both, unless that is allowed.
pub fn inferred_sex(roles: Roles, hermaphrodites: bool) -> Option<Sex> {
    match roles {
        [None, None] => Some(Sex::Unknown),
        [Some(_), None] => Some(Sex::Male),
        [None, Some(_)] => Some(Sex::Female),
        [Some(_), Some(_)] => hermaphrodites.then_some(Sex::Neuter),
    }
}

impl Studbook {
    pub(super) fn settle_sexes(&mut self, cells: &[SexCell], male_code: Option<u8>) {
        let code = |animal: usize| match cells.get(animal) {
            Some(&SexCell::Code(code)) => Some(usize::from(code)),
            _ => None,
        };
        let first_coded = (0..cells.len()).find(|&animal| code(animal).is_some());
        let mut is_used = [false; 3];
        let mut maleness = [0_i64; 3];
        for (animal, roles) in first_coded.map(|_| self.roles()).unwrap_or_default().into_iter().enumerate() {
            if let Some(code) = code(animal) {
                is_used[code] = true;
                maleness[code] += i64::from(roles[0].is_some()) - i64::from(roles[1].is_some());
            }
        }
        // Each scheme is the code for male and the code for female; the third code means unknown. The last of
        // equally good schemes wins, so the usual 1 and 2 come last.
        let schemes = [[0, 2], [2, 0], [0, 1], [1, 0], [2, 1], [1, 2]].into_iter();
        let schemes = schemes.filter(|[male, _]| male_code.is_none_or(|code| usize::from(code) == *male));
        let fit = |&[male, female]: &[usize; 2]| {
            (maleness[male] - maleness[female], is_used[male] && is_used[female])
        };
        let has_only_zeros = is_used == [true, false, false] && male_code.is_none();
        let scheme = schemes
            .max_by_key(fit)
            .filter(|scheme| !has_only_zeros && (male_code.is_some() || fit(scheme).0 > 0));
        if let Some(animal) = first_coded.filter(|_| scheme.is_none() && !has_only_zeros) {
            let message = "the sexes are numbers, and no parent shows which is male";
            self.findings.fault_with(self.lines[animal], message, Some(Remedy::GiveMaleCode));
        }
        let sex = |animal: usize| match cells.get(animal)? {
            SexCell::Word(sex) | SexCell::Altered(sex) => Some(*sex),
            _ => Some(
                [Sex::Male, Sex::Female]
                    [scheme?.iter().position(|&sex_code| Some(sex_code) == code(animal))?],
            ),
        };
        self.sexes = (0..self.tags.len()).map(sex).collect();
        self.altered =
            (0..cells.len()).filter(|&animal| matches!(cells[animal], SexCell::Altered(_))).collect();
    }

    /// By position.
    pub fn roles(&self) -> Vec<Roles> {
        let mut roles = vec![[None; 2]; self.tags.len()];
        for (parents, &line) in self.parents.iter().zip(&self.lines) {
            for (role, parent) in parents.iter().enumerate() {
                if let Some(parent) = parent {
                    let first = &mut roles[*parent as usize][role];
                    *first = first.or(NonZeroU32::new(line as u32));
                }
            }
        }
        roles
    }

    /// Notes a fault if an animal has a role that it may not have. `sex` is `None` if its roles contradict.
    pub fn check_roles(
        &mut self,
        animal: usize,
        roles: Roles,
        sex: Option<Sex>,
        may_be: impl Fn(ParentRole) -> bool,
    ) {
        let tag = || quote(&self.tags[animal]);
        if let (None, [Some(as_sire), Some(as_dam)]) = (sex, roles) {
            let remedy =
                if animal < self.rows { Remedy::AllowHermaphrodites } else { Remedy::DeclareUnknown };
            let message = format!("{} is a sire on line {as_sire} and a dam on line {as_dam}", tag());
            self.findings.fault_with(as_sire.max(as_dam).get() as usize, message, Some(remedy));
        }
        for (role, line) in ParentRole::BOTH.into_iter().zip(roles) {
            if let Some((sex, line)) = sex.zip(line).filter(|_| !may_be(role)) {
                let message = format!("{} is {sex}, but is a {role} on line {line}", tag());
                self.findings.fault(self.lines[animal], message);
            }
        }
    }

    /// Where nearly all parents have a row, one that has none and a great many young is likely to be a marker.
    pub(super) fn warn_of_likely_markers(&mut self) {
        let rowless = self.rows..self.tags.len();
        let has_parents_with_rows =
            || self.parents.iter().flatten().flatten().any(|&parent| (parent as usize) < self.rows);
        if rowless.is_empty() || rowless.len() > FEW_PARENTS_WITHOUT_ROWS || !has_parents_with_rows() {
            return;
        }
        for parent in rowless {
            let young = self.parents.iter().filter(|parents| parents.contains(&Some(parent as u32))).count();
            if young >= MANY_YOUNG.max(self.rows / 20) {
                let kind = "parents with no row and a great many young";
                let example = || format!("{} has {young}", quote(&self.tags[parent]));
                self.findings.warn_with(kind, Some(Remedy::DeclareUnknown), example);
            }
        }
    }

    /// Notes the parents that have no row, and so count as founders.
    pub fn note_added_founder(&mut self, animal: usize) {
        let example = || format!("{} on line {}", quote(&self.tags[animal]), self.lines[animal]);
        self.findings.warn("parents with no row, added as founders", example);
    }

    /// Notes a fault for each loop.
    pub fn pedigree(&mut self) -> Option<Pedigree> {
        let loops = match Pedigree::new(self.parents.clone()) {
            Ok(pedigree) => return Some(pedigree),
            Err(loops) => loops,
        };
        for members in loops {
            let first = members[0] as usize;
            let others = &members[1..];
            let named = |&member: &u32| {
                format!("{} (line {})", quote(&self.tags[member as usize]), self.lines[member as usize])
            };
            let more = others
                .len()
                .checked_sub(NAMED_MEMBERS)
                .filter(|&more| more > 0)
                .map(|more| format!("{more} more"));
            let what = match others {
                [] if self.parents[first][0] == Some(members[0]) => "sire".into(),
                [] => "dam".into(),
                _ => format!(
                    "ancestor, through {}",
                    list(others.iter().take(NAMED_MEMBERS).map(named).chain(more), "and")
                ),
            };
            self.findings
                .fault(self.lines[first], format_args!("{} is its own {what}", quote(&self.tags[first])));
        }
        None
    }

    /// The pedigree, checked by the rules that hold for most real animals, unless it has faults.
    pub fn plain_pedigree(&mut self, hermaphrodites: bool) -> Option<Pedigree> {
        for (animal, roles) in self.roles().into_iter().enumerate() {
            if roles != [None; 2] {
                let sex = self.sexes[animal].or(inferred_sex(roles, hermaphrodites));
                self.check_roles(animal, roles, sex, |role| sex != role.sex().opposite());
            }
        }
        (self.rows..self.tags.len()).for_each(|animal| self.note_added_founder(animal));
        self.pedigree().filter(|_| !self.findings.has_faults())
    }
}
