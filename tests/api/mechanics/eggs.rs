//! A game in which parents live on, and passives and talents pass by chance.

use serde_json::{Value, json};
use support::{Caller, Database, Json, all};

use super::{save, saved_plan, stable};
use crate::discord::chat::{ASKER, Chat, Member};
use crate::plans::pages::{get, post};

tests!(
    an_egg_is_simulated_from_a_seed_or_recorded_as_it_hatched,
    a_trial_pairing_gives_the_odds,
    the_pairs_for_a_species_begin_with_those_that_are_owned,
    a_plan_says_what_to_keep_and_why,
    the_options_are_off_unless_they_are_asked_for,
    a_saved_plan_follows_real_hatches_and_offers_a_cheaper_way,
    a_box_comes_in_from_other_tools_and_by_hand,
    the_bot_plans_eggs_and_records_them,
);

/// The first two give Bulldosu, and the others give their own kind.
fn small_box(server: &Caller) {
    let pals: [(&str, &str, &str, &[&str]); 4] = [
        ("a", "Kitsun Noct", "MALE", &["Legend", "Brave"]),
        ("b", "Felbat", "FEMALE", &["Lucky", "Brave", "Coward"]),
        ("c", "Lamball", "MALE", &["Legend"]),
        ("d", "Lamball", "FEMALE", &["Lucky"]),
    ];
    stable(server, "s", "palworld", &pals);
}

fn is_near(value: &Value, expected: f64) -> bool {
    (value.as_f64().unwrap() - expected).abs() < 1e-9
}

fn an_egg_is_simulated_from_a_seed_or_recorded_as_it_hatched(database: &Database) {
    let server = database.serve();
    small_box(&server);
    let birth = |mut input: Value| {
        (input["base"], input["mate"]) = ("s/a".into(), "s/b".into());
        server
            .change(
                "birthRecord",
                input,
                "birth { offspring { species { name } sex skills { name } stats { mp } } }",
            )
            .at("birth.offspring.0")
    };
    let eggs = [1, 2, 3, 1].map(|seed| birth(json!({ "seed": seed })));
    assert!(eggs[0] == eggs[3] && eggs[0] != eggs[1] && eggs[1] != eggs[2]);
    assert!(eggs.iter().all(|egg| egg.text("species.name") == "Bulldosu"
        && egg.at("stats.mp").is_null()
        && !all(&egg["skills"]).is_empty()));
    let mut boosted = Vec::from_iter(
        all(&birth(json!({ "boost": true })).at("skills.*.name")).iter().map(|name| name.text("")),
    );
    boosted.sort();
    assert_eq!(boosted, ["Brave", "Coward", "Legend", "Lucky"]);
    let seen = birth(json!({ "observed": { "sex": "FEMALE", "skills": ["Swift"], "stats": { "hp": 100 } } }));
    assert_eq!(seen.at("skills.*.name"), json!(["Swift"]));
    assert_eq!(server.animal("s/a", "status").text("status"), "ACTIVE");
    let refusal = server.refusal("birthRecord", json!({ "base": "s/a", "mate": "s/b", "observed": { "sex": "MALE", "stats": { "mp": 1, "hp": 101 } } }));
    assert_eq!(
        refusal,
        [
            "INVALID observed.stats.hp: hp must be from 0 to 100, not 101",
            "INVALID observed.stats: this game has no mp"
        ]
    );
}

fn a_trial_pairing_gives_the_odds(database: &Database) {
    let server = database.serve();
    small_box(&server);
    let odds = |arguments: &str| {
        server.ask(&format!(r#"{{ pairing(base: "s/a", mate: "s/b") {{ odds({arguments}) {{ probability expectedEggs eggsForNineInTen }} }} }}"#)).at("odds")
    };
    // They have four passives between them.
    assert_eq!(odds(r#"skills: ["Legend", "Lucky"]"#)["eggsForNineInTen"], 9);
    for (arguments, expected) in [
        ("", 0.25),
        (", maxOtherSkills: 1", 0.075),
        (", maxOtherSkills: 0, sex: MALE", 0.01),
        (", boost: true", 1.0),
    ] {
        assert!(
            is_near(&odds(&format!(r#"skills: ["Legend", "Lucky"]{arguments}"#))["probability"], expected),
            "{arguments}"
        );
    }
    assert_eq!(
        odds(r#"skills: ["Swift"]"#),
        json!({ "probability": 0.0, "expectedEggs": null, "eggsForNineInTen": null })
    );
    assert!(get(&server, "/stables/s/breed?base=a&mate=b&skills=Legend,Lucky").contains("25%"));
}

fn the_pairs_for_a_species_begin_with_those_that_are_owned(database: &Database) {
    let server = database.serve();
    small_box(&server);
    let pairs = server.ask(r#"{ stable(id: "s") { pairsFor(species: "Bulldosu") { nodes { ownsBase ownsMate ready { base { tag } mate { tag } } } } } }"#).at("pairsFor.nodes");
    let mut ready = [pairs.text("0.ready.base.tag"), pairs.text("0.ready.mate.tag")];
    ready.sort();
    assert_eq!(ready, ["a", "b"]);
    let owned = Vec::from_iter(
        all(&pairs)
            .iter()
            .map(|pair| u8::from(pair["ownsBase"] == true) + u8::from(pair["ownsMate"] == true)),
    );
    assert!(owned.is_sorted_by(|more, fewer| more >= fewer) && owned[1] == 1 && owned.last() == Some(&0));
    assert!(get(&server, "/games/palworld/species/Bulldosu").contains("From s"));
    let by_sex = server.ask(
        r#"{ game(slug: "palworld") { offspring(base: "Katress", mate: "Wixen") { species { name } } } }"#,
    );
    assert_eq!(by_sex.at("offspring.*.species.name"), json!(["Wixen Noct", "Katress Ignis"]));
}

fn request(changes: Value) -> Value {
    let mut input =
        json!({ "target": "Lamball", "skills": ["Legend", "Lucky"], "stable": "s", "habitats": [] });
    changes.as_object().unwrap().iter().for_each(|(name, value)| input[name] = value.clone());
    input
}

fn a_plan_says_what_to_keep_and_why(database: &Database) {
    let server = database.serve();
    small_box(&server);
    let plan = server.plan(request(json!({ "maxOtherSkills": 0, "sex": "FEMALE" })), "plans { cost optimal noTreeIsCheaper text svg steps { triesForNineInTen instructions details } }").at("plans.0");
    assert!(
        is_near(&plan["cost"], 25.0 / 3.0)
            && plan["optimal"] == true
            && plan["noTreeIsCheaper"] == true
            && plan["text"].is_null()
    );
    assert!(plan.text("svg").contains("about 8.33 eggs"));
    assert_eq!(
        plan.at("steps.0.instructions"),
        json!([
            "Pair Lamball (tag c) [♂, Legend] with Lamball (tag d) [♀, Lucky]. Their eggs are Lamball.",
            "Keep the first that is female, has Legend and Lucky, and has no other passive.",
            "That is 12% of the eggs: expect 8.33 eggs, and 19 give nine chances in ten.",
        ])
    );
    assert_eq!(plan.text("steps.0.details.0"), "Legend comes from Lamball (tag c) [♂, Legend].");
    let dead_end = server
        .plan(
            request(json!({ "target": "Jetragon", "skills": [] })),
            "unreachable { proven reason openings { kind } }",
        )
        .at("unreachable");
    assert!(
        dead_end["proven"] == true
            && dead_end.text("reason").starts_with("No chain of breeds leads to Jetragon"),
        "{dead_end}"
    );
    assert_eq!(dead_end.at("openings.*.kind"), json!(["HABITATS"]));
}

fn the_options_are_off_unless_they_are_asked_for(database: &Database) {
    let server = database.serve();
    small_box(&server);
    let plans = |changes: Value| {
        server
            .plan(
                request(changes),
                "plans { cost steps { boost base { animal { tag } } mate { animal { tag } } } }",
            )
            .at("plans")
    };
    assert!(is_near(&plans(json!({})).at("0.cost"), 1.0 / 0.6));
    assert!(is_near(&plans(json!({ "breedCost": 3 })).at("0.cost"), 5.0));
    let boosted = plans(json!({ "boost": true })).at("0");
    assert!(is_near(&boosted["cost"], 1.0) && boosted.at("steps.0.boost") == true);
    assert!(!plans(json!({ "keep": ["d"] })).to_string().contains("\"d\""));
    assert!(plans(json!({ "require": ["a"] })).at("0").to_string().contains("\"a\""));
    assert_eq!(all(&plans(json!({ "count": 2 }))).len(), 2);
    // Attack is copied in 10 of 18 eggs, from either parent, and else is 100 in one of 101.
    server.change("animalUpdate", json!({ "animal": "s/c", "stats": { "atk": 100 } }), "");
    assert!(is_near(
        &plans(json!({ "minStats": { "atk": 100 } })).at("0.cost"),
        1.0 / 0.6 / (5.0 / 18.0 + 8.0 / 18.0 / 101.0)
    ));

    stable(
        &server,
        "males",
        "palworld",
        &[("c", "Lamball", "MALE", &["Legend"]), ("d", "Lamball", "MALE", &["Lucky"])],
    );
    assert_eq!(plans(json!({ "stable": "males" })), json!([]));
    let played = server
        .change(
            "planPlay",
            json!({ "plan": request(json!({ "stable": "males", "changeSex": true })) }),
            "result { skills { name } dam { sex } }",
        )
        .at("result");
    assert!(
        played.text("dam.sex") == "FEMALE"
            && played.to_string().contains("Legend")
            && played.to_string().contains("Lucky")
    );
    let mistakes = |input: Value| server.plan(input, "userErrors { field }").at("userErrors.*.field");
    assert_eq!(
        mistakes(json!({ "target": "Slime", "boost": true, "maxOtherSkills": 1 })),
        json!([["input", "boost"], ["input", "maxOtherSkills"]])
    );
    assert_eq!(
        mistakes(request(json!({ "maxOtherSkills": -1, "minStats": { "mp": 1 } }))),
        json!([["input", "minStats", "mp"], ["input", "maxOtherSkills"]])
    );
}

fn a_saved_plan_follows_real_hatches_and_offers_a_cheaper_way(database: &Database) {
    let server = database.serve();
    stable(
        &server,
        "s",
        "palworld",
        &[
            ("a", "Lamball", "MALE", &["Legend", "Brave", "Coward", "Glutton"]),
            ("b", "Lamball", "FEMALE", &["Lucky", "Pacifist", "Slacker", "Downtrodden"]),
        ],
    );
    let id = save(&server, request(json!({ "maxOtherSkills": 0 })));
    let standing = || saved_plan(&server, &id, "state costLeft cheaperPlan { cost } steps { done }");
    let at_first = standing();
    assert!(
        at_first["cheaperPlan"].is_null()
            && all(&at_first["steps"]).len() > 1
            && at_first["costLeft"].as_f64() > Some(15.0)
    );
    let hatch = |sex: &str, skills: &[&str]| {
        server
            .change(
                "birthRecord",
                json!({ "base": "s/a", "mate": "s/b", "observed": { "sex": sex, "skills": skills } }),
                "birth { id }",
            )
            .text("birth.id")
    };
    // A near miss: it has both, and one more.
    hatch("MALE", &["Legend", "Lucky", "Brave"]);
    hatch("FEMALE", &["Legend", "Lucky", "Brave"]);
    let lucky = standing();
    assert!(
        lucky.at("cheaperPlan.cost").as_f64().is_some_and(|cost| Some(cost) < lucky["costLeft"].as_f64()),
        "{lucky}"
    );
    assert!(get(&server, &format!("/saved-plans/{id}")).contains("there is a cheaper plan"));
    server.change("savedPlanReplan", json!({ "savedPlan": id }), "");
    assert!(standing()["cheaperPlan"].is_null() && standing()["costLeft"] == lucky.at("cheaperPlan.cost"));
    let birth = hatch("MALE", &["Lucky", "Legend"]);
    assert_eq!(standing().text("state"), "DONE");
    server.change("birthUndo", json!({ "birth": birth }), "");
    assert_eq!(standing().text("state"), "OPEN");
    let result = server.change("savedPlanPlay", json!({ "savedPlan": id }), "result { skills { name } }");
    assert!(all(&result.at("result.skills")).len() == 2 && standing().text("state") == "DONE");
}

fn a_box_comes_in_from_other_tools_and_by_hand(database: &Database) {
    let export = "Pal;Gender;Level;Owner;HP;ATK;DEF;Passive Skills;;Active Skills;\r\n\
        \"Lamball\";\"Male\";\"5\";\"\";\"71\";\"5\";\"58\";\"Swift\";\"Brave\";\"Roly Poly\";\"Air Cannon\"\r\n\
        \"Cattiva\";\"Female\";\"2\";\"\";\"1\";\"0\";\"3\";;;\"Punch Flurry\";\r\n\
        \"Cattiva\";\"Female\";\"2\";\"\";\"1\";\"0\";\"3\";;;\"Punch Flurry\";\r\n";
    let (code, _, stderr) = database.try_animals(export, &["s", "--game", "palworld"]);
    assert!(code == 0 && !stderr.contains("warning"), "{stderr}");
    database.animals("s", export.replace("\"5\";\"\"", "\"6\";\"\""));
    database.animals("s", "Species\tSex\tPassive 1\tPassive 2\tiv_attack\nChikipi\tF\tLucky\t-\t99\n");
    database.animals("s", "nickname,pal,sex,passives\nAda,Foxparks,♀,\"Lucky, Swift\"\n");
    let server = database.serve();
    assert!(post(&server, "/stables/s", "animals=Pengullet+M+with+Swift+and+Brave").1.contains("Added "));
    assert!(
        post(&server, "/stables/s", "animals=Pengullet+M%0APengulet+F")
            .1
            .contains("number 2: there is no species named")
    );
    let pals = server.ask(r#"{ stable(id: "s") { animals { nodes { name level skills { name } stats { atk } attributes { name value } } } } }"#).at("animals.nodes");
    assert_eq!(
        pals.at("*.skills.*.name"),
        json!([["Swift", "Brave"], [], [], ["Lucky"], ["Lucky", "Swift"], ["Swift", "Brave"]])
    );
    assert_eq!(pals.at("*.stats.atk"), json!([5, 0, 0, 99, null, null]));
    assert_eq!(
        [pals.at("0.level"), pals.at("4.name"), pals.at("0.attributes.0.value")],
        [json!(6), json!("Ada"), json!("Roly Poly, Air Cannon")]
    );
    let csv = database.output(&["export", "--stable", "s"]);
    assert!(
        csv.starts_with("id,sire,dam,sex,born,name,species,status,level,hp,atk,def,passives,Active Skills\n"),
        "{csv}"
    );
    assert_eq!(database.try_animals(&csv, &["copy", "--game", "palworld"]).0, 0);
    assert_eq!(database.output(&["export", "--stable", "copy"]), csv);
    assert!(
        database
            .try_animals("pal,sex,passives\nLamball,M,Swfit\n", &["s"])
            .2
            .contains("line 2: there is no skill named \"Swfit\"")
    );
}

fn the_bot_plans_eggs_and_records_them(database: &Database) {
    let chat = Chat::by_http(database);
    let member = Member { guild: None, ..ASKER };
    chat.say(member, "game", json!({ "game": "palworld" }));
    chat.add(member, "Lamball M with Legend, Lamball F with Lucky").says("Added 2 pals");
    chat.say(member, "odds", json!({ "base": "1", "mate": "2", "skills": "Legend, Lucky", "max-others": 0 }))
        .says("24% of them");
    chat.say(member, "monster", json!({ "species": "Lamball" })).says("Pairs that you can breed now");
    let plan =
        chat.say(member, "plan", json!({ "target": "Lamball", "skills": "Legend, Lucky", "max-others": 0 }));
    chat.press(member, plan.says("about 4.17 eggs").has_png(), "Save plan").says("0 of 1 step done");
    chat.say(member, "breed", json!({ "base": "1", "mate": "2", "skills": "Legend" }))
        .says("give its sex too");
    chat.say(member, "breed", json!({ "base": "1", "mate": "2", "skills": "Legend, Lucky", "sex": "male" }))
        .says("has Legend and Lucky");
    chat.say(member, "plans show", json!({})).says("1 of 1 step done");
}
