//! A choice covers only what it is about: settling a conflict, and rejecting a proposal.

use serde_json::{Value, json};
use support::{Caller, Database, Json};

tests!(
    keeping_mine_keeps_what_only_they_changed,
    a_rejected_edit_is_not_proposed_again,
    a_rejected_addition_rename_or_order_is_not_proposed_again,
);

const POND: &str = include_str!("../../../examples/pond.toml");

fn change_species(server: &Caller, game: &str, species: &str, mut fields: Value) {
    fields["species"] = species.into();
    server.edit(game, "speciesUpdate", fields);
}

fn keeping_mine_keeps_what_only_they_changed(here: &Database) {
    let there = here.of_the_other_kind();
    let local = here.serve();
    let hub = there.serve();
    let sync = |verb| here.run(&[verb, &hub.url, "--game", "dwm2"]).0;
    let slime = |server: &Caller| {
        server
            .ask(r#"{ game { speciesNamed(name: "Slime") { maxLevel femalePercent skills { name } } } }"#)
            .at("speciesNamed")
    };
    // The first pull has only the built-in game to compare with, and the conflict outlasts a second one.
    change_species(&local, "dwm2", "Slime", json!({ "maxLevel": 41 }));
    change_species(&hub, "dwm2", "Slime", json!({ "maxLevel": 42, "femalePercent": 10 }));
    assert_eq!(sync("pull"), 4);
    change_species(&hub, "dwm2", "Slime", json!({ "skills": ["Heal"] }));
    assert_eq!(sync("pull"), 4);
    assert_eq!(slime(&local).at("femalePercent"), 10, "a field that only they changed is no conflict");
    here.output(&["resolve", "--mine"]);
    assert_eq!(sync("push"), 0);
    let expected = json!({ "maxLevel": 41, "femalePercent": 10, "skills": [{ "name": "Heal" }] });
    assert_eq!([slime(&local), slime(&hub)], [expected.clone(), expected]);

    // A field that was once ours, and has been pushed, is theirs to change.
    change_species(&local, "dwm2", "Slime", json!({ "femalePercent": 20 }));
    change_species(&hub, "dwm2", "Slime", json!({ "maxLevel": 50 }));
    assert_eq!(sync("pull"), 0);
    assert_eq!(sync("push"), 0);
    assert_eq!(slime(&hub), json!({ "maxLevel": 50, "femalePercent": 20, "skills": [{ "name": "Heal" }] }));
}

/// A member's instance, and the curator of the hub that it has pulled the pond from.
struct Membership<'a> {
    here: &'a Database,
    token: String,
    curator: Caller,
}

impl<'a> Membership<'a> {
    fn new(here: &'a Database, there: &Database, hub: &Caller) -> Self {
        there.import("pond", POND);
        here.output(&["pull", &hub.url, "--game", "pond"]);
        Self {
            here,
            token: there.token("ann", "member"),
            curator: hub.with_token(&there.token("cleo", "curator")),
        }
    }

    #[track_caller]
    fn push(&self, flags: &[&str]) -> String {
        let arguments = [&["push", &self.curator.url, "--game", "pond"], flags].concat();
        let (code, shown, error) = self.here.run_as(&self.token, &arguments);
        assert_eq!(code, 0, "{shown}{error}");
        shown
    }

    fn open(&self) -> Value {
        self.curator
            .ask("{ proposals(state: OPEN) { nodes { id records { nodes { summary } } } } }")
            .at("nodes")
    }

    fn proposed(&self) -> Value {
        self.open().at("*.records.nodes.*.summary")
    }

    fn decide(&self, mutation: &str) {
        self.curator.change(
            mutation,
            json!({ "proposal": self.open().at("0.id"), "reply": "No source" }),
            "",
        );
    }
}

fn a_rejected_edit_is_not_proposed_again(here: &Database) {
    let there = here.of_the_other_kind();
    let local = here.serve();
    let hub = there.serve();
    let member = Membership::new(here, &there, &hub);
    change_species(&local, "pond", "Tadpole", json!({ "maxLevel": 21 }));
    member.push(&[]);
    member.decide("proposalReject");

    local.edit("pond", "skillUpdate", json!({ "skill": "Glow", "level": 9 }));
    let shown = member.push(&[]);
    let glow = "skill Glow: level 4 → level 9";
    assert_eq!(member.proposed(), json!([[glow]]));
    assert!(
        shown.contains("rejection: 1\n  species Tadpole: maxLevel 20 → maxLevel 21  [species tadpole]\n"),
        "{shown}"
    );
    assert!(shown.ends_with("was rejected: No source\n"), "{shown}");

    change_species(&local, "pond", "Tadpole", json!({ "femalePercent": 30 }));
    member.push(&[]);
    assert_eq!(member.proposed(), json!([[glow, "species Tadpole: femalePercent 50 → femalePercent 30"]]));

    // What is proposed again on purpose stays in the proposal that replaces it.
    let whole = "species Tadpole: femalePercent 50, maxLevel 20 → femalePercent 30, maxLevel 21";
    for flags in [&["--again"][..], &[]] {
        assert!(member.push(flags).ends_with("waits for a curator\n"));
        assert_eq!(member.proposed(), json!([[glow, whole]]));
    }
}

fn a_rejected_addition_rename_or_order_is_not_proposed_again(here: &Database) {
    let there = here.of_the_other_kind();
    let local = here.serve();
    let hub = there.serve();
    let member = Membership::new(here, &there, &hub);
    local.change("speciesAdd", json!({ "game": "pond", "name": "Newt", "family": "swimmer" }), "");
    change_species(&local, "pond", "Minnow", json!({ "name": "Guppy" }));
    local.edit("pond", "gameUpdate", json!({ "habitats": ["Reeds", "Shallows"] }));
    member.push(&[]);
    member.decide("proposalReject");

    local.change(
        "ruleAdd",
        json!({ "game": "pond", "base": "Newt", "mate": "Newt", "offspring": "Tadpole" }),
        "",
    );
    change_species(&local, "pond", "Guppy", json!({ "maxLevel": 7 }));
    change_species(&local, "pond", "Tadpole", json!({ "maxLevel": 21 }));
    member.push(&[]);
    member.decide("proposalAccept");
    there.import("expected", POND.replace("max_level = 20", "max_level = 21"));
    assert_eq!(there.output(&["export", "--game", "pond"]), there.output(&["export", "--game", "expected"]));
}
