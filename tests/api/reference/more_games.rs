//! DWM1, DQM3 and Palworld, against their fact sheets, oracles and plan cases.

use std::collections::{BTreeSet, HashMap};
use std::io::Read;

use serde_json::{Value, json};
use support::{Caller, Database, Json, all, game_cases, game_input, reference_data, reference_rows};

tests!(
    dwm1_gives_every_pair_and_plus_of_its_oracles,
    dqm3_offers_what_its_fact_sheets_say,
    dqm3_plans_every_case_at_its_cost,
    palworld_gives_every_pair_of_its_oracle_but_two,
    palworld_has_the_odds_of_its_oracle,
    palworld_plans_every_case_at_no_more_than_its_tree,
    palworld_reads_the_sample_boxes_alike,
);

type Row = HashMap<String, String>;

fn packed_rows(file: &str) -> Vec<Row> {
    let mut text = String::new();
    flate2::read::GzDecoder::new(std::fs::File::open(reference_data().unwrap().join(file)).unwrap())
        .read_to_string(&mut text)
        .unwrap();
    let mut lines = text.lines().map(|line| line.split('\t').map(String::from));
    let header = Vec::from_iter(lines.next().unwrap());
    lines.map(|cells| header.iter().cloned().zip(cells).collect()).collect()
}

/// For each base, mate and plus, the names of the children.
fn children(server: &Caller, game: &str, pairs: &[(&str, &str, u8)]) -> Vec<Vec<String>> {
    let ask = |pairs: &[(&str, &str, u8)]| {
        let field = |(number, (base, mate, plus)): (usize, &(&str, &str, u8))| {
            format!(
                "p{number}: offspring(base: {}, mate: {}, plus: {plus}) {{ species {{ name }} }}\n",
                json!(base),
                json!(mate)
            )
        };
        let answer = server.ask(&format!(
            r#"{{ game(slug: "{game}") {{ {} }} }}"#,
            String::from_iter(pairs.iter().enumerate().map(field))
        ));
        let names =
            |outcomes: &Value| all(outcomes).iter().map(|outcome| outcome.text("species.name")).collect();
        Vec::from_iter((0..pairs.len()).map(|number| names(&answer[format!("p{number}")])))
    };
    pairs.chunks(100).flat_map(ask).collect()
}

fn dwm1_gives_every_pair_and_plus_of_its_oracles(database: &Database) {
    let server = database.serve();
    let pairs = packed_rows("dwm1/oracle-pairs.tsv.gz");
    assert_eq!(pairs.len(), 46_225);
    let at = |plus| {
        children(
            &server,
            "dwm1",
            &Vec::from_iter(pairs.iter().map(|row| (row["base"].as_str(), row["mate"].as_str(), plus))),
        )
    };
    for ((row, low), high) in pairs.iter().zip(at(0)).zip(at(50)) {
        let at_high_plus =
            Some(&row["child_at_plus_51"]).filter(|child| !child.is_empty()).unwrap_or(&row["child"]);
        assert_eq!([&low[0], &high[0]], [&row["child"], at_high_plus], "{row:?}");
    }
    let recipes = server.ask(r#"{ game(slug: "dwm1") { species { nodes { recipes { extraPlus base { members { name } } mate { members { name } } } } } } }"#);
    let mut with_extra = BTreeSet::new();
    for recipe in all(&recipes.at("species.nodes.*.recipes"))
        .iter()
        .flat_map(all)
        .filter(|recipe| recipe["extraPlus"] == 2)
    {
        let [bases, mates] = ["base", "mate"].map(|side| all(&recipe[side].at("members.*.name")));
        with_extra.extend(
            bases.iter().flat_map(|base| mates.iter().map(move |mate| (base.text(""), mate.text("")))),
        );
    }
    let expected = pairs
        .iter()
        .filter(|row| row["child_plus"] == "3")
        .map(|row| (row["base"].clone(), row["mate"].clone()));
    assert_eq!(with_extra, expected.collect());

    // The oracle has parents above their level caps, so the copy of the game has none.
    let rulebook = database.output(&["export", "--game", "dwm1"]);
    database.import(
        "uncapped",
        Vec::from_iter(rulebook.lines().filter(|line| !line.starts_with("max_level"))).join("\n"),
    );
    server.change("stableCreate", json!({ "name": "s", "game": "uncapped" }), "");
    let cases = packed_rows("dwm1/oracle-plus.tsv.gz");
    assert_eq!(cases.len(), 648);
    for row in cases {
        let number = |column: String| row[&column].parse::<u8>().unwrap();
        let parent = |(side, sex): (&str, &str)| json!({ "species": row[side], "sex": sex, "plus": number(format!("{side}_plus")), "level": number(format!("{side}_level")) });
        let parents =
            server.add("s", [("base", "MALE"), ("mate", "FEMALE")].into_iter().map(parent).collect());
        let birth =
            json!({ "base": parents.at("0.id"), "mate": parents.at("1.id"), "link": row["link"] == "1" });
        let child = server
            .change("birthRecord", birth, "birth { offspring { species { name } plus } }")
            .at("birth.offspring.0");
        assert_eq!(
            [child.text("species.name"), child["plus"].to_string()],
            [&*row["child"], &*row["child_plus"]],
            "{row:?}"
        );
    }
}

fn dqm3_offers_what_its_fact_sheets_say(database: &Database) {
    let species = reference_rows("dqm3/species.tsv");
    let mut by_sides: HashMap<[String; 2], Vec<String>> = HashMap::new();
    for row in reference_rows("dqm3/recipes.tsv") {
        let [one, other] = ["parent_a", "parent_b"].map(|side| format!("{}{}", row[side], row["rank"]));
        for sides in [[one.clone(), other.clone()], [other, one]] {
            by_sides.entry(sides).or_default().push(row["child"].clone());
        }
    }
    let sides = |row: &Row| {
        [
            row["name"].clone(),
            format!("family:{}", row["family"]),
            format!("family:{}{}", row["family"], row["rank"]),
        ]
    };
    let pairs = Vec::from_iter(
        species.iter().enumerate().flat_map(|(at, one)| species[at..].iter().map(move |other| [one, other])),
    );
    // The order of the two is changed from pair to pair, since it must not matter.
    let names = pairs
        .iter()
        .enumerate()
        .map(|(at, pair)| (pair[at % 2]["name"].as_str(), pair[1 - at % 2]["name"].as_str(), 0));
    let offers = children(&database.serve(), "dqm3", &Vec::from_iter(names));
    assert_eq!(offers.len(), 526 * 527 / 2);
    for ([one, other], offer) in pairs.into_iter().zip(offers) {
        let keys = sides(one).into_iter().flat_map(|base| sides(other).map(|mate| [base.clone(), mate]));
        let expected = BTreeSet::from_iter(
            keys.filter_map(|key| by_sides.get(&key)).flatten().chain([&one["name"], &other["name"]]),
        );
        assert_eq!((BTreeSet::from_iter(&offer), offer.len()), (expected.clone(), expected.len()));
    }
}

fn dqm3_plans_every_case_at_its_cost(database: &Database) {
    let server = database.serve();
    for (number, case) in game_cases("dqm3").iter().enumerate() {
        let mut input = game_input(&server, "dqm3", case, &format!("case {number}"));
        input["timeLimitMs"] = json!(30000);
        let answer = server.plan(input.clone(), "plans { cost optimal } unreachable { proven }");
        let Some(cost) = case["cost"].as_f64() else {
            assert_eq!(answer.at("unreachable.proven"), true, "case {number}");
            continue;
        };
        assert_eq!(answer.at("plans.0"), json!({ "cost": cost, "optimal": true }), "case {number}");
        let played = server.change("planPlay", json!({ "plan": input }), "result { species { name } }");
        assert_eq!(played.at("result.species.name"), case["target"]);
    }
}

fn palworld_gives_every_pair_of_its_oracle_but_two(database: &Database) {
    let pairs =
        [packed_rows("palworld/oracle-pairs.tsv.gz"), reference_rows("palworld/oracle-hatched.tsv")].concat();
    assert_eq!(pairs.len(), 44_851 + 4);
    let ours = children(
        &database.serve(),
        "palworld",
        &Vec::from_iter(pairs.iter().map(|row| (row["parent_a"].as_str(), row["parent_b"].as_str(), 0))),
    );
    let child = |row: &Row, children: &[String]| {
        children[usize::from(row.get("sex_a").is_some_and(|sex| sex.starts_with('F')))].clone()
    };
    let differing = pairs
        .iter()
        .zip(ours)
        .map(|(row, children)| (row, child(row, &children)))
        .filter(|(row, child)| row["child"] != *child);
    let differing = BTreeSet::from_iter(
        differing.map(|(row, child)| format!("{} + {} = {child}", row["parent_a"], row["parent_b"])),
    );
    assert_eq!(
        Vec::from_iter(differing),
        ["Gumoss (Flower) + Gumoss (Flower) = Gumoss", "Panthalus + Panthalus = Aegidron"]
    );
}

fn palworld_has_the_odds_of_its_oracle(database: &Database) {
    let server = database.serve();
    server.change("stableCreate", json!({ "name": "s", "game": "palworld" }), "");
    let passives = Vec::from_iter(
        reference_rows("palworld/passives.tsv").into_iter().take(8).map(|row| row["name"].clone()),
    );
    let rows = reference_rows("palworld/oracle-passive-odds.tsv");
    assert_eq!(rows.len(), 115);
    for row in rows {
        let [pool, wanted, total] =
            ["pool", "wanted", "child_total"].map(|column| row[column].parse::<usize>().unwrap());
        let parent =
            |sex: &str, skills: &[String]| json!({ "species": "Lamball", "sex": sex, "skills": skills });
        let parents = server.add(
            "s",
            json!([parent("MALE", &passives[..pool.min(4)]), parent("FEMALE", &passives[pool.min(4)..pool])]),
        );
        let at_most = |total: usize| {
            let Some(others) = total.checked_sub(wanted) else { return 0.0 };
            let odds = format!(
                "odds(skills: {}, maxOtherSkills: {others}) {{ probability }}",
                json!(passives[..wanted])
            );
            server
                .ask(&format!(
                    "{{ pairing(base: {}, mate: {}) {{ {odds} }} }}",
                    parents.at("0.id"),
                    parents.at("1.id")
                ))
                .at("odds.probability")
                .as_f64()
                .unwrap()
        };
        let exactly = at_most(total) - total.checked_sub(1).map_or(0.0, at_most);
        assert!((exactly - row["chance"].parse::<f64>().unwrap()).abs() < 1e-6, "{row:?}: {exactly}");
    }
}

/// The fact sheet's formula.
fn passive_odds(pool: usize, wanted: usize, others: usize) -> f64 {
    let draw = [0.4, 0.3, 0.2, 0.1];
    let ways = |all: usize, chosen: usize| {
        (all - chosen + 1..=all).product::<usize>() as f64 / (1..=chosen).product::<usize>() as f64
    };
    let inherited =
        (1..=4).map(|drawn: usize| (drawn.min(pool), draw[drawn - 1])).filter(|&(got, _)| got >= wanted);
    let few_enough = |got: usize| {
        (0..4).filter(|added| (got + added).min(4) <= wanted + others).map(|added| draw[added]).sum::<f64>()
    };
    inherited
        .map(|(got, chance)| chance * ways(pool - wanted, got - wanted) / ways(pool, got) * few_enough(got))
        .sum()
}

/// Works out a plan's expected eggs from its steps, by the fact sheet's rules for plans.
fn eggs_of(plan: &Value, male_shares: &HashMap<String, f64>) -> f64 {
    let names = |skills: Value| BTreeSet::from_iter(all(&skills).iter().map(|skill| skill.text("name")));
    let eggs = |step: &Value| {
        let parents = [&step["base"], &step["mate"]];
        let sexes = parents.map(|parent| (parent["sex"].as_str(), parent["opposesMate"] == true));
        assert!(
            matches!(sexes, [(None, one), (None, other)] if one != other)
                || matches!(sexes, [(Some(one), false), (Some(other), false)] if one != other)
        );
        let named = BTreeSet::from_iter(parents.iter().flat_map(|parent| {
            names(if parent["animal"].is_null() { parent.at("mustKnow") } else { parent.at("animal.skills") })
        }));
        let unnamed: u64 = parents
            .iter()
            .filter(|parent| parent["animal"].is_null())
            .map(|parent| parent["maxOtherSkills"].as_u64().unwrap())
            .sum();
        let child = &step["offspring"];
        let wanted = names(child.at("mustKnow"));
        assert!(wanted.is_subset(&named));
        let males = male_shares[&child.text("species.name")];
        let share = match child["sex"].as_str() {
            Some(sex) => {
                if sex == "MALE" {
                    males
                } else {
                    1.0 - males
                }
            }
            None if child["opposesMate"] == true => males.min(1.0 - males),
            None => 1.0,
        };
        1.0 / share
            / passive_odds(
                named.len() + unnamed as usize,
                wanted.len(),
                child["maxOtherSkills"].as_u64().unwrap_or(4) as usize,
            )
    };
    all(&plan["steps"]).iter().map(eggs).sum()
}

fn palworld_plans_every_case_at_no_more_than_its_tree(database: &Database) {
    let server = database.serve();
    let male_shares = reference_rows("palworld/species.tsv")
        .into_iter()
        .map(|row| (row["name"].clone(), row["male_percent"].parse::<f64>().unwrap() / 100.0))
        .collect();
    let monster =
        "{ species { name } sex opposesMate maxOtherSkills mustKnow { name } animal { skills { name } } }";
    let selection = format!(
        "plans {{ cost lowerBound noTreeIsCheaper steps {{ base {monster} mate {monster} offspring {monster} }} }} unreachable {{ proven }}"
    );
    for (number, case) in game_cases("palworld").iter().enumerate() {
        let mut input = game_input(&server, "palworld", case, &format!("case {number}"));
        input["timeLimitMs"] = json!(30000);
        let answer = server.plan(input.clone(), &selection);
        let Some(tree_cost) = case["tree_cost"].as_f64() else {
            assert_eq!(answer.at("unreachable.proven"), true, "case {number}");
            continue;
        };
        let plan = answer.at("plans.0");
        let cost = plan["cost"].as_f64().unwrap();
        assert!(
            cost <= tree_cost + 1e-6
                && plan["noTreeIsCheaper"] == true
                && plan["lowerBound"].as_f64() <= Some(cost),
            "case {number}"
        );
        assert!((eggs_of(&plan, &male_shares) - cost).abs() < 1e-6, "case {number}");
        let result = server
            .change("planPlay", json!({ "plan": input }), "result { species { name } skills { name } }")
            .at("result");
        let skills = all(&result.at("skills.*.name"));
        let wanted = all(&case["skills"]);
        assert!(
            result.at("species.name") == case["target"] && wanted.iter().all(|skill| skills.contains(skill)),
            "case {number}"
        );
        assert!(
            case["max_other_skills"].as_u64().is_none_or(|most| skills.len() <= wanted.len() + most as usize),
            "case {number}"
        );
    }
}

fn palworld_reads_the_sample_boxes_alike(database: &Database) {
    let server = database.serve();
    let read = |file: &str| {
        let path = reference_data().unwrap().join("palworld").join(file);
        database.output(&["import", path.to_str().unwrap(), "--stable", file, "--game", "palworld"]);
        server.ask(&format!(r#"{{ stable(id: "{file}") {{ animals {{ nodes {{ species {{ name }} sex level skills {{ name }} stats {{ hp atk def }} }} }} }} }}"#)).at("animals.nodes")
    };
    let pals = read("sample-export.csv");
    assert_eq!(pals, read("sample-roster.tsv"));
    let passives =
        |pal: &Value| Vec::from_iter(all(&pal["skills"]).iter().map(|skill| skill.text("name"))).join(",");
    let expected =
        reference_rows("palworld/sample-roster.tsv").into_iter().map(|row| row["passives"].clone());
    assert_eq!(Vec::from_iter(all(&pals).iter().map(passives)), Vec::from_iter(expected));
}
