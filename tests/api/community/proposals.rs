//! Members' edits, and edits to different fields of one record.

use reqwest::Method;
use serde_json::{Value, json};
use support::{Caller, Database, Json};

use super::cast;

tests!(
    a_members_edit_waits_for_a_curator,
    a_proposal_is_accepted_in_part,
    only_edits_to_one_field_conflict,
    a_conflict_is_settled_field_by_field,
    a_species_history_has_its_recipes,
    the_forms_preview_and_then_save_or_propose,
);

fn slime(caller: &Caller) -> Value {
    let fields = caller
        .ask(r#"{ game { speciesNamed(name: "Slime") { maxLevel femalePercent about } } }"#)
        .at("speciesNamed");
    json!([fields["maxLevel"], fields["femalePercent"], fields["about"]])
}

fn propose(member: &Caller, mutation: &str, input: Value) -> Value {
    let payload =
        member.change(mutation, member.on_current("dwm2", input), "change { revision } proposal { id }");
    assert_eq!(payload["change"], Value::Null);
    payload.at("proposal.id")
}

fn a_members_edit_waits_for_a_curator(database: &Database) {
    let server = database.serve();
    let [member, curator, _] = cast(database, &server);
    let edit = json!({ "species": "Slime", "maxLevel": 45, "note": "I raised one" });
    let id = propose(&member, "speciesUpdate", edit.clone());
    assert_eq!((propose(&member, "speciesUpdate", edit), slime(&server).at("0")), (id.clone(), json!(40)));
    assert!(
        member.refusal(
            "speciesUpdate",
            member.on_current("dwm2", json!({ "species": "Slime", "maxLevel": 500 }))
        )[0]
        .starts_with("INVALID")
    );
    let rival = propose(&member, "speciesUpdate", json!({ "species": "Slime", "maxLevel": 46 }));
    curator.edit("dwm2", "speciesUpdate", json!({ "species": "Slime", "femalePercent": 10 }));
    curator.change("proposalAccept", json!({ "proposal": id }), "");
    assert_eq!(slime(&server), json!([45, 10, null]));
    assert_eq!(
        server.ask("{ game { history(first: 1) { nodes { author } } } }").at("history.nodes.0.author"),
        "mia"
    );
    assert!(curator.refusal("proposalAccept", json!({ "proposal": rival }))[0].starts_with("CONFLICT"));
}

fn a_proposal_is_accepted_in_part(database: &Database) {
    let server = database.serve();
    let [member, curator, _] = cast(database, &server);
    let id =
        propose(&member, "gameUpdate", json!({ "name": "Renamed", "editions": ["Cobi", "Tara", "Third"] }));
    for keys in [json!([]), json!(["species slime"])] {
        assert!(
            curator.refusal("proposalAccept", json!({ "proposal": id, "keys": keys }))[0].contains(" keys: ")
        );
    }
    let decided = curator.change(
        "proposalAccept",
        json!({ "proposal": id, "keys": ["Edition Third"] }),
        "proposal { state leftOut }",
    );
    assert_eq!(decided["proposal"], json!({ "state": "ACCEPTED", "leftOut": ["settings"] }));
    let game = server.ask("{ game { name editions } }");
    assert!(game["name"] != "Renamed" && game["editions"] == json!(["Cobi", "Tara", "Third"]));
}

fn only_edits_to_one_field_conflict(database: &Database) {
    let server = database.serve();
    let stale = |mut edit: Value| {
        (edit["game"], edit["baseRevision"], edit["species"]) = ("dwm2".into(), 1.into(), "Slime".into());
        edit
    };
    server.change("speciesUpdate", stale(json!({ "maxLevel": 45 })), "");
    server.change("speciesUpdate", stale(json!({ "femalePercent": 10 })), "");
    assert!(
        server.refusal("speciesUpdate", stale(json!({ "maxLevel": 46 })))[0]
            .starts_with("CONFLICT baseRevision")
    );
    server.change("changeRevert", json!({ "game": "dwm2", "revision": 2 }), "");
    assert_eq!(slime(&server), json!([40, 10, null]));
}

fn a_conflict_is_settled_field_by_field(database: &Database) {
    let local = database.of_the_other_kind();
    let [upstream, here] = [database.serve(), local.serve()];
    let pull = || local.run(&["pull", &upstream.url, "--game", "dwm2"]);
    let edit = |caller: &Caller, mut fields: Value| {
        fields["species"] = "Slime".into();
        caller.edit("dwm2", "speciesUpdate", fields);
    };
    let disputed = || {
        here.ask("{ game { upstreams { conflicts { nodes { fields { path } } } } } }")
            .at("upstreams.0.conflicts.nodes.*.fields.*.path")
    };
    pull();
    edit(&here, json!({ "maxLevel": 45 }));
    edit(&upstream, json!({ "femalePercent": 10 }));
    assert_eq!((pull().0, slime(&here), disputed()), (0, json!([45, 10, null]), json!([])));

    edit(&here, json!({ "femalePercent": 20, "about": "mine" }));
    edit(&upstream, json!({ "femalePercent": 30, "maxLevel": 50, "name": "SLIME" }));
    pull();
    assert_eq!((slime(&here), disputed()), (json!([45, 20, "mine"]), json!([["femalePercent", "maxLevel"]])));
    assert!(
        local.run(&["resolve", "--theirs", "--field", "about"]).2.contains("no conflict is about the field")
    );
    local.output(&["resolve", "--mine", "--field", "maxLevel"]);
    edit(&upstream, json!({ "name": "Slime" }));
    pull();
    assert_eq!(disputed(), json!([["femalePercent"]]));
    local.output(&["resolve", "--theirs"]);
    local.output(&["push", &upstream.url, "--game", "dwm2"]);
    assert_eq!([slime(&here), slime(&upstream)], [json!([45, 30, "mine"]), json!([45, 30, "mine"])]);
}

fn a_species_history_has_its_recipes(database: &Database) {
    let server = database.serve();
    let rule = |base: &str, offspring: &str, note: &str| json!({ "game": "dwm2", "base": base, "mate": "Dracky", "offspring": offspring, "note": note });
    server.change("ruleAdd", rule("Slime", "RainHawk", "gives it"), "");
    server.change("ruleAdd", rule("RainHawk", "Slime", "takes it"), "");
    server.edit("dwm2", "speciesUpdate", json!({ "species": "RainHawk", "maxLevel": 9, "note": "itself" }));
    let notes = |name: &str| {
        server
            .ask(&format!(r#"{{ game {{ history(species: "{name}") {{ nodes {{ note }} }} }} }}"#))
            .at("history.nodes.*.note")
    };
    assert_eq!([notes("rain hawk"), notes("Dracky")], [json!(["itself", "gives it"]), json!([])]);
}

fn the_forms_preview_and_then_save_or_propose(database: &Database) {
    let server = database.serve();
    let [member, curator, _] = cast(database, &server);
    let post = |caller: &Caller, path: &str, form: &str| {
        let request =
            caller.request(Method::POST, path).header("content-type", "application/x-www-form-urlencoded");
        let response = request.body(form.to_owned()).send().unwrap();
        (response.status().as_u16(), response.text().unwrap())
    };
    let revision = || server.ask("{ game { revision } }").at("revision");
    let (rule, form) =
        ("/games/dwm2/edit?new=rule", "base=Slime&mate=Dracky&offspring=RainHawk&note=%3Cb%3E");
    assert_eq!(post(&server, rule, form).0, 403);
    let (_, preview) = post(&member, rule, form);
    assert!(
        preview.contains("1 pair changes its child")
            && preview.contains("<td>Slime + Dracky</td><td>WingSlime</td><td>RainHawk</td>")
    );
    assert_eq!(post(&member, rule, "base=Slime&mate=Draky&offspring=&action=save").0, 422);
    let (_, proposed) = post(&member, rule, &format!("{form}&action=save"));
    assert!(
        proposed.contains("Your proposal is made")
            && proposed.contains("&lt;b&gt;")
            && !proposed.contains("Reject")
            && revision() == 1
    );

    for (path, form, effect) in [
        (
            "/games/dwm2/edit?species=Slime",
            "maxLevel=45&foundIn=Oasis%3ACobi+%7C+at+night%0D%0AIce",
            "<del>40</del> → <ins>45</ins>",
        ),
        ("/games/dwm2/edit?skill=Heal", "level=9", "<ins>9</ins>"),
        ("/games/dwm2/edit?new=species", "name=Blob&family=slime", "Species Blob"),
        ("/games/fortress/edit?species=HORSE&caste=FEMALE&index=0", "gestationDays=123", "<ins>123</ins>"),
        ("/games/palworld/edit?species=Lamball", "power=1", "<ins>1</ins>"),
    ] {
        let (status, history) = post(&curator, path, &format!("{form}&action=save"));
        assert!(
            status == 200 && history.contains("The change is saved") && history.contains(effect),
            "{path}: {history}"
        );
    }
    assert!(
        post(&curator, "/games/dwm2/edit?species=Blob", "action=try-removal").1.contains("Remove it")
            && revision() == 4
    );
    assert_eq!(post(&member, "/games/dwm2/history", "id=2").0, 403);
    assert!(
        post(&curator, "/games/dwm2/history", "id=2").1.contains("The change is reverted")
            && slime(&server).at("0") == 40
    );
}
