use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use super::merge::{Merged, Situation, outgoing};
use super::*;
use crate::domain::formats::rulebook;
use crate::testing::{POND, Random, dwm2, fortress_with, random_rulebook};

fn records(text: &str) -> Records {
    Records::of_book(&rulebook::read(text).unwrap())
}

fn written(records: &Records) -> String {
    rulebook::write(&Rulebook::new(&records.to_draft()).unwrap())
}

fn without(mut records: Records, key: &str) -> Records {
    records.remove(&[key.to_owned()].into());
    records
}

/// Merges two descendants of `base`.
fn merge(base: &Records, ours: &Records, theirs: &Records) -> Merged {
    let situation = Situation {
        bases: &Records::default(),
        ours,
        seen: base,
        seen_keys: &base.iter().map(|(key, _)| key.clone()).collect(),
        common: &Records::default(),
        edited: &base.differing_keys(ours).into_iter().collect(),
        conflicts: &BTreeSet::new(),
    };
    situation
        .merge(theirs, &HashSet::from_iter(base.differing_keys(theirs)), |merged| merged.checked(&[]).is_ok())
}

#[test]
fn every_record_survives_json_and_the_check() {
    for all in [Records::of_book(dwm2()), Records::of_book(&fortress_with(""))] {
        let read = |entry| (None, serde_json::from_str(&serde_json::to_string(entry).unwrap()).unwrap());
        let again: Records = all.iter().map(|(_, entry)| read(entry)).collect();
        let keys = Records::default().differing_keys(&all);
        assert_eq!(all.differing_keys(&again.checked(&keys).unwrap()), [""; 0]);
    }
}

#[test]
fn a_rename_and_a_removal_reach_what_names_the_record() {
    let mut pond = records(POND);
    pond.rename("species tadpole", "Polliwog");
    assert_eq!(written(&pond), written(&records(&POND.replace("Tadpole", "Polliwog"))));
    let expected = POND
        .replace("Glow = { level = 4 }\n", "")
        .replace(r#", combines = ["Torrent", "Glow"]"#, "")
        .replace("skills = [\"Glow\"]\n", "");
    assert_eq!(written(&without(records(POND), "skill glow")), written(&records(&expected)));
}

#[test]
fn edits_to_different_records_merge() {
    let ours = |text: &str| text.replace("max_level = 20", "max_level = 25");
    let theirs =
        |text: &str| text.replace("[species.Minnow]", "[species.Newt]\nfamily = 'swimmer'\n[species.Minnow]");
    let merged = merge(&records(POND), &records(&ours(POND)), &records(&theirs(POND)));
    assert_eq!((written(&merged.ours), merged.conflicts.len()), (written(&records(&ours(&theirs(POND)))), 0));
}

#[test]
fn an_edit_that_the_peer_has_undone_is_no_conflict() {
    let base = records(POND);
    let ours = records(&POND.replace("max_level = 20", "max_level = 25"));
    let sent = HashSet::from(["species tadpole".to_owned()]);
    let situation = Situation {
        bases: &Records::default(),
        ours: &ours,
        seen: &base,
        seen_keys: &base.iter().map(|(key, _)| key.clone()).collect(),
        common: &Records::default(),
        edited: &sent,
        conflicts: &BTreeSet::new(),
    };
    let merged = situation.merge(&base, &sent, |_| true);
    assert_eq!((written(&merged.ours), merged.conflicts.len()), (written(&ours), 0));
}

#[test]
fn an_update_reorders_only_the_lists_that_were_not_reordered_here() {
    let game = |editions: &str, habitats: &str| {
        records(&format!(
            "name = 'G'\neditions = [{editions}]\nhabitats = [{habitats}]\nfamilies.f = {{}}\nspecies.s.family = 'f'"
        ))
    };
    let base = game("'X', 'Y'", "'A', 'B'");
    let local = game("'X', 'Y'", "'B', 'A'");
    let updated = local.updated(&base, &game("'Y', 'X'", "'A', 'B', 'C'"));
    assert_eq!(written(&updated), written(&game("'Y', 'X'", "'B', 'C', 'A'")));
}

#[test]
fn a_rule_for_a_species_that_the_other_side_removed_is_a_conflict() {
    let with_rule =
        records(&POND.replace("link = true },", "link = true },\n{ base = 'Firefly', mate = 'Firefly' },"));
    let removed = without(records(POND), "species firefly");
    for (ours, theirs) in [(&with_rule, &removed), (&removed, &with_rule)] {
        let merged = merge(&records(POND), ours, theirs);
        assert_eq!(Vec::from_iter(merged.conflicts), ["rule firefly firefly 0 false", "species firefly"]);
        assert_eq!(written(&merged.ours), written(ours));
    }
}

#[test]
fn edits_that_form_a_loop_together_are_conflicts() {
    let ours = records(&POND.replace("Glow = { level = 4", "Glow = { upgrades = 'Splash'"));
    let theirs = records(&POND.replace("Splash = { level = 2", "Splash = { upgrades = 'Glow'"));
    assert_eq!(
        Vec::from_iter(merge(&records(POND), &ours, &theirs).conflicts),
        ["skill glow", "skill splash"]
    );
}

/// Whether each field that an edit has changed is still as it was edited.
fn has_the_edit(before: &Value, edited: &Value, after: &Value) -> bool {
    match (before.as_object(), edited.as_object()) {
        (Some(old), Some(new)) if after.is_object() => {
            old.keys().chain(new.keys()).all(|name| has_the_edit(&before[name], &edited[name], &after[name]))
        }
        _ => edited == before || edited == after,
    }
}

#[test]
fn a_merge_is_sound_and_loses_no_edit_of_either_side() {
    let mut conflicts_seen = 0;
    for seed in 0..300 {
        let random = &mut Random::new(seed);
        let base = records(&random_rulebook(random));
        let [ours, theirs] = [0, 1].map(|_| {
            let mut side = base.clone();
            let other = records(&random_rulebook(random));
            for key in base.differing_keys(&other).into_iter().filter(|_| random.one_in(4)) {
                let mut tried = side.clone();
                tried.apply([other.edit(&key)]);
                side = tried.checked(&[]).unwrap_or(side);
            }
            without(side, random.pick(&["", "species s1", "skill k1", "habitat h1"]))
        });
        let merged = merge(&base, &ours, &theirs);
        let mut upstream = theirs.clone();
        upstream.apply(outgoing(&merged.ours, &theirs, &merged.conflicts).edits);
        assert!(merged.ours.checked(&[]).is_ok() && Rulebook::new(&upstream.to_draft()).is_ok(), "{seed}");
        for (side, other) in [(&ours, &upstream), (&theirs, &merged.ours)] {
            let is_lost = |key: &Key| {
                let [before, edited, after] = [&base, side, other].map(|records| json!(records.get(key)));
                !has_the_edit(&before, &edited, &after) && !merged.conflicts.contains(key)
            };
            assert_eq!(base.differing_keys(side).into_iter().find(is_lost), None, "{seed}");
        }
        for key in &merged.conflicts {
            let [before, edited, after] = [&base, &ours, &merged.ours].map(|records| json!(records.get(key)));
            assert!(has_the_edit(&before, &edited, &after), "{seed}: ours stays in force in {key}");
        }
        conflicts_seen += merged.conflicts.len();
    }
    assert!(conflicts_seen > 100);
}

#[test]
fn keeping_ours_takes_each_field_that_only_the_peer_has_changed() {
    // Each change is a text of the pond, and what becomes of it on our side and on the peer's.
    let fields = [
        ["max_level = 20", "max_level = 21", "max_level = 22"],
        [
            "[species.Tadpole]\n",
            "[species.Tadpole]\nplaces.Reeds = 'a'\n",
            "[species.Tadpole]\nplaces.Reeds = 'b'\n",
        ],
        ["Glow = { level = 4", "Glow = { level = 5", "Glow = { level = 6"],
        ["Glow = { ", "Glow = { hp = 1, ", "Glow = { hp = 2, "],
        ["Glow = { ", "Glow = { mp = 1, ", "Glow = { mp = 2, "],
        ["Pond Spirits", "Our Pond", "Their Pond"],
    ];
    for seed in 0..200 {
        let random = &mut Random::new(seed);
        let [mut ours, mut theirs, mut expected] = [POND; 3].map(String::from);
        for [old, our_change, their_change] in fields {
            let we_change = random.one_in(2);
            let they_change = random.one_in(2);
            if we_change {
                ours = ours.replacen(old, our_change, 1);
            }
            if they_change {
                theirs = theirs.replacen(old, their_change, 1);
            }
            if we_change || they_change {
                expected = expected.replacen(old, if we_change { our_change } else { their_change }, 1);
            }
        }
        let [base, ours, theirs] = [POND, &ours, &theirs].map(records);
        let merged = merge(&base, &ours, &theirs);
        let settled = merged.ours.keeping_ours(&merged.conflicts, &theirs, &base);
        assert_eq!(written(&settled), written(&records(&expected)), "{seed}");
    }
}

#[test]
fn keeping_ours_leaves_out_a_field_that_does_not_fit_here() {
    let ours = records(&POND.replace("Glow = { level = 4", "Glow = { upgrades = 'Splash'"));
    let theirs = records(&POND.replace("Splash = { level = 2", "Splash = { upgrades = 'Glow'"));
    let merged = merge(&records(POND), &ours, &theirs);
    assert_eq!(
        written(&merged.ours.keeping_ours(&merged.conflicts, &theirs, &records(POND))),
        written(&ours)
    );
}
