//! A game without sexes, in which the player picks the child and its talents.

use serde_json::{Value, json};
use support::{Caller, Database, Json};

use super::{save, saved_plan, stable};
use crate::discord::chat::{ASKER, Chat, Member};
use crate::plans::pages::{get, post};

tests!(
    the_player_picks_the_child_and_its_talents,
    four_grandparents_count_only_if_they_are_on_record,
    a_plan_carries_three_talents_and_is_ticked_off,
    pages_and_files_show_only_what_the_game_has,
    the_bot_speaks_of_offers_and_talents,
);

fn offer(server: &Caller, [base, mate]: [&str; 2]) -> Value {
    server.ask(&format!(r#"{{ pairing(base: "s/{base}", mate: "s/{mate}") {{ outcomes {{ species {{ name }} picked probability }} }} }}"#)).at("outcomes")
}

fn the_player_picks_the_child_and_its_talents(database: &Database) {
    let server = database.serve();
    stable(
        &server,
        "s",
        "dqm3",
        &[("a", "Fromage Fray", "MALE", &["Zap Ward"]), ("b", "Shell Slime", "MALE", &[])],
    );
    assert_eq!(server.animal("s/a", "sex plus level"), json!({ "sex": "NEUTER", "plus": null, "level": 10 }));
    let offered = offer(&server, ["b", "a"]);
    assert!(
        support::all(&offered)
            .iter()
            .all(|outcome| outcome["picked"] == true && outcome["probability"] == 1.0)
    );
    let names = offered.at("*.species.name").to_string();
    assert!(
        ["Goonache Goodie", "Fromage Fray", "Shell Slime"].iter().all(|name| names.contains(name)),
        "{names}"
    );

    let refusal = |mut input: Value| {
        input["base"] = "s/a".into();
        server.refusal("birthRecord", input).join("\n")
    };
    assert!(
        refusal(json!({ "mate": "s/b" }))
            .starts_with("INVALID pick: pick the child: the pair is offered Goonache Goodie")
    );
    assert!(
        refusal(json!({ "mate": "s/b", "pick": "Zoma" }))
            .starts_with("INVALID pick: the pair does not give Zoma")
    );
    assert!(refusal(json!({ "mate": "s/a", "pick": "Fromage Fray" })).contains("cannot breed with itself"));
    assert!(
        refusal(json!({ "mate": "s/b", "pick": "Shell Slime", "skills": ["Slimer"] }))
            .starts_with("INVALID skills: neither the child nor a parent has Slimer")
    );
    let birth = json!({ "base": "s/a", "mate": "s/b", "pick": "goonache goodie", "tag": "c", "skills": ["Defender", "Zap Ward"] });
    server.change("birthRecord", birth, "");
    let child = server.animal("s/c", "species { name } sex skills { name } sire { tag status } dam { tag }");
    assert_eq!(child.at("skills.*.name"), json!(["Defender", "Zap Ward"]));
    assert_eq!(
        [child.text("sex"), child.text("sire.tag"), child.text("sire.status"), child.text("dam.tag")],
        ["NEUTER", "a", "CONSUMED", "b"]
    );
}

fn four_grandparents_count_only_if_they_are_on_record(database: &Database) {
    let server = database.serve();
    let gone = |tag: &str, species: &str| json!({ "tag": tag, "species": species, "sex": "NEUTER", "status": "CONSUMED" });
    let slime = |tag: &str, [sire, dam]: [Option<&str>; 2]| json!({ "tag": tag, "species": "Slime", "sex": "NEUTER", "level": 10, "sire": sire, "dam": dam });
    let animals = json!([
        gone("1", "Well Wisher"),
        gone("2", "Cannibox"),
        gone("3", "Cannibox"),
        gone("4", "Bag o' Tricks"),
        slime("a", [Some("1"), Some("2")]),
        slime("b", [Some("3"), Some("4")]),
        slime("c", [None, None]),
    ]);
    stable(&server, "s", "dqm3", &[]);
    server.add("s", animals.clone());
    let has_mimic = |pair| offer(&server, pair).to_string().contains("\"Mimic\"");
    assert_eq!([["a", "b"], ["b", "a"], ["a", "c"]].map(has_mimic), [true, true, false]);
    for source in [json!({ "stable": "s" }), json!({ "game": "dqm3", "animals": animals })] {
        let mut input = source;
        input["target"] = "Mimic".into();
        input["habitats"] = json!([]);
        let plan = server.plan(input, "plans { cost optimal steps { instructions } }").at("plans.0");
        assert_eq!([plan.at("cost"), plan.at("optimal")], [json!(1.0), json!(true)]);
        assert!(plan.to_string().contains("for the sake of their own parents"));
    }
    let id = save(&server, json!({ "target": "Mimic", "stable": "s", "habitats": [] }));
    server.change("birthRecord", json!({ "base": "s/b", "mate": "s/a", "pick": "Mimic" }), "");
    assert_eq!(saved_plan(&server, &id, "state").text("state"), "DONE");

    let file = "Cannibox + Well Wisher = Cannibox/2\nCannibox/1 + \"Bag o' Tricks\" = Cannibox/3\nCannibox/2 + Cannibox/3 = Mimic";
    let saved = post(
        &server,
        "/check",
        &serde_urlencoded::to_string([("game", "dqm3"), ("text", file), ("stable", "s"), ("save", "on")])
            .unwrap(),
    );
    assert!(saved.1.contains("0 of 3 steps done") && !saved.1.contains("needs a new plan"), "{}", saved.1);
}

fn a_plan_carries_three_talents_and_is_ticked_off(database: &Database) {
    let server = database.serve();
    stable(&server, "s", "dqm3", &[("a", "Slime", "NEUTER", &["Aamon"])]);
    let wanted = ["Aamon", "Defender", "Slimer"];
    let input = json!({ "target": "King Slime", "skills": wanted, "stable": "s" });
    let plan =
        server.plan(input.clone(), "plans { optimal assumptions steps { instructions } }").at("plans.0");
    assert_eq!(plan["optimal"], true);
    assert!(plan.at("assumptions").to_string().contains("both parents to be of its rank"));
    let words = plan.at("steps").to_string();
    assert!(
        words.contains("Synthesise")
            && words.contains("Give it the talents")
            && words.contains("in fine weather")
            && !words.contains("male"),
        "{words}"
    );
    let id = save(&server, input);
    let result = server
        .change("savedPlanPlay", json!({ "savedPlan": id }), "result { skills { name } }")
        .at("result.skills.*.name");
    assert!(wanted.iter().all(|talent| result.to_string().contains(talent)), "{result}");
    assert_eq!(saved_plan(&server, &id, "state").text("state"), "DONE");
    let too_many = server.plan(
        json!({ "game": "dqm3", "target": "Slime", "skills": ["Aamon", "Defender", "Slimer", "Zap Ward"] }),
        "userErrors { message }",
    );
    assert_eq!(
        too_many.text("userErrors.0.message"),
        "a plan of this game can ask for at most 3 talents, not 4"
    );
}

fn pages_and_files_show_only_what_the_game_has(database: &Database) {
    let server = database.serve();
    stable(
        &server,
        "s",
        "dqm3",
        &[("a", "Fromage Fray", "NEUTER", &["Zap Ward", "Aamon"]), ("b", "Shell Slime", "NEUTER", &[])],
    );
    let animal = format!("/animals/{}", server.animal("s/a", "id").text("id"));
    let pages = [
        "/stables/s",
        "/stables/s/breed?base=a&mate=b",
        "/stables/s/library",
        &animal,
        &format!("{animal}/edit"),
        "/plan?stable=s&target=Mimic",
        "/games/dqm3/species/Mimic",
        "/games/dqm3/skills/Slimer",
        "/games/dqm3/pair?base=Slime&mate=Slime",
    ];
    for path in pages {
        let page = get(&server, path);
        let main = page.split_once("<main").unwrap().1.split_once("</main>").unwrap().0;
        for word in ["Plus", "\"plus\"", "Sex", "female", "euter", "link cable", "Skill", "Sire", "Worlds"] {
            assert!(!main.contains(word), "{path} has {word}");
        }
    }
    assert!(
        post(&server, "/stables/s/breed?base=a&mate=b", "pick=Goonache+Goodie&skills=Aamon")
            .1
            .contains("Born: ")
    );
    assert!(
        post(&server, "/stables/s", "animals=Mordegon,+Lord+of+Shadows%0D%0ASlime+x2+with+Aamon")
            .1
            .contains("and 2 more")
    );

    let csv = database.output(&["export", "--stable", "s"]);
    assert!(csv.starts_with("id,sire,dam,born,name,species,status,level,hp,mp,atk,def,agl,int,talents\na,,,,,Fromage Fray,consumed,10,,,,,,,Zap Ward:Aamon\n"), "{csv}");
    assert_eq!(database.try_animals(&csv, &["copy", "--game", "dqm3"]).0, 0);
    assert_eq!(database.output(&["export", "--stable", "copy"]), csv);
}

fn the_bot_speaks_of_offers_and_talents(database: &Database) {
    let chat = Chat::by_http(database);
    let member = Member { guild: None, ..ASKER };
    chat.say(member, "game", json!({ "game": "dqm3" })).says("The Dark Prince");
    chat.add(member, "Fromage Fray with Zap Ward, Shell Slime").says("has Zap Ward");
    chat.say(member, "pair", json!({ "base": "Shell Slime", "mate": "Fromage Fray" }))
        .says("**Goonache Goodie** is offered");
    assert!(
        !chat
            .say(member, "monster", json!({ "species": "Mimic" }))
            .says("any child of")
            .says("**Rank**")
            .text()
            .contains("female")
    );
    chat.say(member, "plan", json!({ "target": "Goonache Goodie", "fresh": true }))
        .says("1 synthesis")
        .has_png();
    chat.say(member, "breed", json!({ "base": "1", "mate": "2" })).says("the pair is offered");
    chat.say(
        member,
        "breed",
        json!({ "base": "1", "mate": "2", "pick": "Goonache Goodie", "skills": "Zap Ward" }),
    )
    .says("Goonache Goodie is born");
}
