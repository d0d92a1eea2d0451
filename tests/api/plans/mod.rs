mod bosses;
mod effort;
mod laws;
pub mod pages;
pub mod pictures;
pub mod progress;
pub mod saved;
mod sources;
mod stored;
mod terms;

use std::collections::HashMap;

use serde_json::{Value, json};
use support::{Database, Json, Server, all};

pub const GROUPS: &[crate::Group] = &[
    ("plans::terms", terms::TESTS, crate::BOTH),
    ("plans::pictures", pictures::TESTS, crate::BOTH),
    ("plans", TESTS, crate::BOTH),
    ("plans::bosses", bosses::TESTS, crate::SQLITE),
    ("plans::effort", effort::TESTS, crate::BOTH),
    ("plans::laws", laws::TESTS, crate::BOTH),
    ("plans::pages", pages::TESTS, crate::BOTH),
    ("plans::progress", progress::TESTS, crate::BOTH),
    ("plans::sources", sources::TESTS, crate::BOTH),
    ("plans::stored", stored::TESTS, crate::BOTH),
    ("plans::saved", saved::TESTS, crate::BOTH),
];

tests!(
    wild_plans_cost_the_known_optimum_and_can_be_played,
    owned_animals_count_with_their_sex_plus_and_skills,
    the_least_valuable_animal_is_spent,
    a_stable_remembers_its_edition_and_habitats,
    steps_say_what_to_do,
    no_plan_is_an_answer,
    several_plans_are_different_ones,
    a_search_that_runs_out_of_time_stays_honest,
    bad_input_is_named,
    a_stable_knows_its_options,
);

const MONSTER: &str =
    "{ key source species { name } sex plus level learningLevel mustKnow { name } animal { id } }";

pub fn playable_plan() -> String {
    format!(
        "cost lowerBound optimal result {MONSTER} steps {{ link base {MONSTER} mate {MONSTER} offspring {MONSTER} }}"
    )
}

/// Plays a plan through `birthRecord`, as a player would, and checks the result against `input`.
pub fn play(server: &Server, input: &Value, plan: &Value) {
    let stable = input.text("stable");
    let mut born: HashMap<String, Value> = HashMap::new();
    let fetch = |monster: &Value, born: &mut HashMap<String, Value>| match monster.text("source").as_str() {
        "OWNED" => monster.at("animal.id"),
        "BRED" => born.remove(&monster.text("key")).unwrap(),
        _ => {
            let sex = monster["sex"].as_str().unwrap_or("MALE");
            server.add(&stable, json!([{ "species": monster["species"]["name"], "sex": sex }])).at("0.id")
        }
    };
    let can_learn = |id: &Value, skills: Value| {
        let animal = server.animal(&id.text(""), "learnableSkills { name } skills { name }");
        let names = [all(&animal.at("learnableSkills.*.name")), all(&animal.at("skills.*.name"))].concat();
        assert!(all(&skills).iter().all(|skill| names.contains(skill)), "{skills} are not among {names:?}");
    };
    for step in all(&plan["steps"]) {
        let mut birth = json!({ "sex": step["offspring"]["sex"], "link": step["link"] });
        for role in ["base", "mate"] {
            let (planned, skills) = (&step[role], step[role].at("mustKnow.*.name"));
            birth[role] = fetch(planned, &mut born);
            birth[format!("{role}Level")] =
                planned["learningLevel"].as_i64().or(planned["level"].as_i64()).into();
            if skills != json!([]) {
                can_learn(&birth[role], skills.clone());
                server.change("animalUpdate", json!({ "animal": birth[role], "skills": skills }), "");
            }
        }
        let child = server
            .change("birthRecord", birth, "birth { offspring { id species { name } } }")
            .at("birth.offspring.0");
        assert_eq!(child["species"], step["offspring"]["species"]);
        born.insert(step.text("offspring.key"), child.at("id"));
    }
    let id = fetch(&plan["result"], &mut born);
    let result = server.animal(&id.text(""), "species { name } plus");
    assert_eq!(result["species"]["name"], input["target"]);
    assert!(result["plus"].as_i64() >= input["plus"].as_i64());
    if input["skills"].is_array() {
        can_learn(&id, input.at("skills"));
    }
}

fn cost(server: &Server, input: Value) -> Value {
    server.plan(input, "plans { cost }").at("plans.0.cost")
}

fn wild_plans_cost_the_known_optimum_and_can_be_played(database: &Database) {
    let server = database.serve();
    for (target, habitats, cost) in [
        ("RainHawk", json!(null), 5.0),
        ("DarkDrium", json!(null), 69.0),
        ("KingSlime", json!(["Oasis"]), 25.0),
    ] {
        let input = json!({ "target": target, "habitats": habitats, "stable": server.stable(target, &[]), "timeLimitMs": 30000 });
        let plan = server.plan(input.clone(), &format!("plans {{ {} }}", playable_plan())).at("plans.0");
        assert_eq!(
            [&plan["cost"], &plan["lowerBound"], &plan["optimal"]],
            [&json!(cost), &json!(cost), &json!(true)]
        );
        play(&server, &input, &plan);
    }
}

fn owned_animals_count_with_their_sex_plus_and_skills(database: &Database) {
    let server = database.serve();
    server.stable("s", &["a Slime M 4", "b Slime M", "c Healer F"]);
    let king = |more: Value| {
        let mut input = json!({ "target": "KingSlime", "stable": "s", "habitats": [] });
        input.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        server.plan(input, "plans { cost }").at("plans.*.cost")
    };
    // The two Slimes are males, so one must first have a daughter by the Healer.
    assert_eq!(king(json!({})), json!([2.0]));
    assert_eq!(king(json!({ "breedCost": 7 })), json!([14.0]));
    assert_eq!(king(json!({ "keep": ["a"] })), json!([]));
    assert_eq!(king(json!({ "avoid": ["Healer"] })), json!([]));
    assert_eq!(king(json!({ "plus": 7 })), json!([]));
    assert_eq!(king(json!({ "plus": 7, "level": 20 })), json!([2.0]));
    assert_eq!(king(json!({ "skills": ["Bang"] })), json!([]));
    server.change("animalUpdate", json!({ "animal": "s/c", "skills": ["Boom"] }), "");
    assert_eq!(king(json!({ "skills": ["Explodet"] })), json!([2.0]));
    server.add("s", json!([{ "tag": "d", "species": "Slime", "sex": "FEMALE" }]));
    assert_eq!(king(json!({})), json!([1.0]));
    assert_eq!(king(json!({ "require": ["c"] })), json!([2.0]));
    assert_eq!(cost(&server, json!({ "target": "Slime", "stable": "s" })), 0.0);
    assert_eq!(cost(&server, json!({ "target": "Slime", "stable": "s", "fresh": true })), 1.0);
}

fn the_least_valuable_animal_is_spent(database: &Database) {
    let server = database.serve();
    server.stable(
        "s",
        &[
            "rare Phoenix M",
            "trained BullBird M 6",
            "plain BullBird M",
            "good BullBird M 1",
            "metal Metaly F",
        ],
    );
    let ask = || {
        server.plan(
            json!({ "target": "Blizzardy", "stable": "s" }),
            "plans { steps { base { animal { tag } } } }",
        )
    };
    assert_eq!(ask().at("plans.0.steps.*.base.animal.tag"), json!(["plain"]));
    assert_eq!(ask(), ask());
}

fn a_stable_remembers_its_edition_and_habitats(database: &Database) {
    database.import(
        "pond",
        include_str!("../../../examples/pond.toml").replace(
            r#"["Shallows", "Reeds"]

[species.Firefly]"#,
            r#"["Reeds:Dawn"]

[species.Firefly]"#,
        ),
    );
    let server = database.serve();
    server.change("stableCreate", json!({ "name": "s", "game": "pond", "habitats": ["Reeds"] }), "");
    let fields =
        "plans { mixesEditions editions catches { species { name } exclusiveTo } } unreachable { reason }";
    let skimmer = |habitats: Value| {
        server.plan(json!({ "target": "Skimmer", "stable": "s", "habitats": habitats }), fields)
    };
    let mixed = skimmer(json!(null)).at("plans.0");
    assert_eq!((mixed.at("mixesEditions"), mixed.at("editions")), (json!(true), json!([])));
    assert_eq!(mixed.at("catches.*.exclusiveTo"), json!([["Dawn"], ["Dusk"]]));
    assert_eq!(skimmer(json!(["Reeds", "Shallows"])).at("plans.0.editions"), json!(["Dusk"]));
    server.change("stableUpdate", json!({ "stable": "s", "edition": "Dusk" }), "");
    assert!(skimmer(json!(null)).text("unreachable.reason").contains("open Shallows"));
}

fn steps_say_what_to_do(database: &Database) {
    database.import("pond", include_str!("../../../examples/pond.toml"));
    let server = database.serve();
    server.change("stableCreate", json!({ "name": "s", "game": "pond" }), "");
    server.add(
        "s",
        json!([{ "tag": "t", "name": "Tad", "species": "Tadpole", "sex": "MALE", "plus": 1, "level": 5 }]),
    );
    let input = json!({ "target": "PondKing", "stable": "s", "skills": ["Rainbow"], "sex": "FEMALE" });
    let plan =
        server.plan(input, "plans { cost mostHeld steps { instructions } finalInstructions }").at("plans.0");
    assert_eq!((plan.at("cost"), plan.at("mostHeld")), (json!(4.0), json!(2)));
    assert_eq!(
        plan.at("steps.0.instructions"),
        json!([
            "Take Tad (Tadpole, tag t).",
            "Catch a female Firefly in Reeds (Dusk only), and raise it to level 5.",
            "Breed Tadpole (base) with Firefly (mate) to get Tadpole +2.",
            format!(
                "Have the egg's sex set to {}.",
                if plan.text("steps.1.instructions.0").contains("step 1") { "male" } else { "female" }
            ),
        ])
    );
    let second = plan.at("steps.1.instructions").to_string();
    for words in [
        "from step 1, and raise it to level 5. It must learn Glow (level 4).",
        "One parent must be +2 or more.",
        "sex set to female",
    ] {
        assert!(second.contains(words), "{second}");
    }
    assert_eq!(
        plan.at("finalInstructions.3"),
        "PondKing learns Rainbow (level 15) once it knows Torrent and Glow."
    );

    let under_gate = server.plan(
        json!({ "target": "Tadpole", "game": "pond", "plus": 2, "avoid": ["Minnow", "Firefly"] }),
        "plans { steps { instructions } }",
    );
    assert!(
        under_gate
            .at("plans.0.steps.0")
            .to_string()
            .contains("Raise these parents no further: step 2 needs a parent of +1 or less.")
    );
    assert!(under_gate.at("plans.0.steps.1").to_string().contains("Both parents must be +1 or less"));
}

fn no_plan_is_an_answer(database: &Database) {
    let server = database.serve();
    server.stable("s", &["a Slime M", "b BigRoost F"]);
    let why = |input| {
        server.plan(
            input,
            "plans { cost } unreachable { proven reason openings { kind description species { name } } }",
        )
    };
    let lamia = why(json!({ "target": "Lamia" }));
    assert_eq!((lamia.at("plans"), lamia.at("unreachable.proven")), (json!([]), json!(true)));
    assert_eq!(
        lamia.at("unreachable.reason"),
        "No rule breeds Lamia from other species, and none can be caught. To open a route: obtain Lamia."
    );
    let egg = why(json!({ "target": "WonderEgg", "stable": "s", "habitats": [], "timeLimitMs": 30000 }))
        .at("unreachable");
    assert!(all(&egg.at("openings.*.kind")).contains(&json!("LINK")), "{egg}");
    assert_eq!(
        cost(&server, json!({ "target": "WonderEgg", "stable": "s", "habitats": [], "link": true })),
        1.0
    );

    let closed = why(json!({ "target": "Mudou", "habitats": ["Oasis"], "timeLimitMs": 30000 }))
        .at("unreachable.openings");
    assert_eq!(closed.at("0.description"), "open Pirate");
    let gifts = all(&all(&closed).pop().unwrap().at("species.*.name"));
    server.stable("gifts", &[]);
    server.add("gifts", gifts.iter().map(|name| json!({ "species": name, "sex": "MALE" })).collect());
    assert!(
        cost(&server, json!({ "target": "Mudou", "habitats": ["Oasis"], "stable": "gifts" })).is_number()
    );

    let unskilled =
        why(json!({ "target": "Slime", "stable": "s", "habitats": [], "skills": ["Firebal", "Chance"] }));
    assert!(
        unskilled
            .text("unreachable.reason")
            .starts_with("Slime can be had, but nothing that is owned or can be caught brings it Chance.")
    );
}

fn several_plans_are_different_ones(database: &Database) {
    let name = "{ species { name } }";
    let fields = format!("plans {{ cost optimal steps {{ base {name} mate {name} offspring {name} }} }}");
    let plans = all(&database
        .serve()
        .plan(json!({ "target": "Blizzardy", "count": 20, "habitats": ["Oasis", "Pirate"] }), &fields)["plans"]);
    let route = |plan: &Value| {
        let mut steps: Vec<_> = all(&plan["steps"])
            .iter()
            .map(|step| {
                let mut parents = [step.text("base.species.name"), step.text("mate.species.name")];
                parents.sort();
                (parents, step.text("offspring.species.name"))
            })
            .collect();
        steps.sort();
        steps
    };
    assert_eq!(plans.iter().map(route).collect::<std::collections::HashSet<_>>().len(), 20);
    assert!(plans.is_sorted_by_key(|plan| plan["cost"].as_f64().unwrap()));
    assert!(plans.iter().all(|plan| plan["optimal"] == (plan["cost"] == plans[0]["cost"])));
}

fn a_search_that_runs_out_of_time_stays_honest(database: &Database) {
    let server = database.serve();
    let ask = |milliseconds: i32| {
        let input = json!({ "target": "Rosevine", "skills": ["Shears", "Hustle", "BigBang", "LegSweep"], "combine": false, "timeLimitMs": milliseconds });
        server.plan(input, "plans { cost lowerBound optimal } unreachable { proven }")
    };
    for answer in [1, 3, 10, 30].map(ask) {
        let Some(plan) = answer["plans"].get(0) else {
            assert_eq!(answer.at("unreachable.proven"), false);
            continue;
        };
        let (cost, bound) = (plan["cost"].as_f64().unwrap(), plan["lowerBound"].as_f64().unwrap());
        assert!(bound <= 17.0 && 17.0 <= cost && plan["optimal"] == (bound == cost), "{plan}");
    }
    assert_eq!(ask(30000).at("plans"), json!([{ "cost": 17.0, "lowerBound": 17.0, "optimal": true }]));
}

fn bad_input_is_named(database: &Database) {
    let server = database.serve();
    server.stable("s", &["a Slime M"]);
    let input = json!({
        "target": "Slime", "stable": "s", "habitats": ["Oassis"], "plus": 100, "sex": "NEUTER", "skills": vec!["Heal"; 9], "avoid": ["slime"],
        "level": 9, "breedCost": -1, "count": 0, "keep": ["a", "b"], "require": ["s/a"], "timeLimitMs": 30001,
    });
    let payload =
        server.plan(input, "plans { cost } unreachable { reason } userErrors { code field message }");
    assert_eq!((payload.at("plans"), payload.at("unreachable")), (json!([]), json!(null)));
    assert_eq!(
        Server::mistakes(&payload),
        [
            "NOT_FOUND habitats: there is no habitat named \"Oassis\"; did you mean Oasis?",
            "INVALID plus: plus must be from 0 to 99, not 100",
            "INVALID sex: the target's sex is male or female",
            "LIMIT skills: skills may have at most 8 items, not 9",
            "INVALID avoid: the target cannot be avoided",
            "INVALID level: level must be from 10 to 99, not 9",
            "INVALID breedCost: breedCost must be from 0 to 1000, not -1",
            "INVALID count: count must be from 1 to 20, not 0",
            "NOT_FOUND keep: the stable has no active animal \"b\"",
            "INVALID require: Slime (tag a) cannot be both kept and required",
            "INVALID timeLimitMs: timeLimitMs must be from 1 to 30000, not 30001",
        ]
    );
    server.add("s", vec![json!({ "species": "Slime", "sex": "MALE" }); 1000].into());
    let crowded =
        server.plan(json!({ "target": "Slime", "stable": "s" }), "userErrors { code field message }");
    assert_eq!(
        Server::mistakes(&crowded),
        ["LIMIT stable: plans take stables of at most 1000 active animals"]
    );
}

fn a_stable_knows_its_options(database: &Database) {
    let server = database.serve();
    server.stable("s", &["bull BullBird M", "metal Metaly F"]);
    server.add("s", json!([{ "tag": "young", "species": "Vampirus", "sex": "FEMALE", "level": 9 }]));
    server.change("stableUpdate", json!({ "stable": "s", "habitats": [] }), "");
    let stable = server.ask(
        r#"{ stable(id: "s") {
            breedable { species { name } isNew pairCount pairs { base { tag } mate { tag } } }
            cheapestNew(first: 50) { proven plans { cost result { species { name } } } } } }"#,
    );
    assert_eq!(stable.at("breedable.*.species.name"), json!(["WingSlime", "Blizzardy"]));
    assert_eq!(
        stable.at("breedable.1"),
        json!({ "species": { "name": "Blizzardy" }, "isNew": true, "pairCount": 1, "pairs": [{ "base": { "tag": "bull" }, "mate": { "tag": "metal" } }] })
    );
    let new = all(&stable.at("cheapestNew.plans"));
    let cost_of = |name: &str| {
        new.iter().find(|plan| plan.text("result.species.name") == name).map(|plan| plan.at("cost"))
    };
    assert_eq!(
        [cost_of("Blizzardy"), cost_of("RainHawk"), cost_of("Metaly")],
        [Some(json!(1.0)), Some(json!(2.0)), None]
    );
    assert!(
        new.is_sorted_by_key(|plan| plan["cost"].as_f64().unwrap())
            && stable.at("cheapestNew.proven") == true
    );
}
