//! A keeper's season: deaths and geldings, litters, corrections, pairings, and taking an import back.

use serde_json::{Value, json};
use support::{Caller, Database, Json, all};

use crate::plans::pages::{get, post};

tests!(
    a_file_says_who_has_left_and_why,
    a_keeper_records_a_death_and_a_gelding,
    a_litter_is_recorded_as_it_was_and_can_be_corrected,
    an_import_is_taken_back_until_something_builds_on_it,
    animals_are_found_sorted_and_exported_as_people_name_them,
    a_small_herd_has_the_diversity_of_the_textbook,
    pairings_keep_to_their_limits,
    the_herd_in_memory_follows_births_and_undoes,
    stables_are_managed_on_the_command_line,
);

/// 3 and 4 are full siblings, and 5 is a founder.
const FAMILY: &str = "id,sire,dam,sex,born,name\n1,,,M,2001,Arn\n2,,,F,2001,Bess\n3,1,2,M,2020,Col\n4,1,2,F,2020,Dot\n5,,,M,2021,Eric\n";

fn herd(server: &Caller, selection: &str) -> Value {
    server.ask(&format!(r#"{{ stable(id: "s") {{ herd {{ {selection} }} }} }}"#)).at("herd")
}

fn listed(server: &Caller, arguments: &str, fields: &str) -> Value {
    server
        .ask(&format!(
            r#"{{ stable(id: "s") {{ animals(first: 50 {arguments}) {{ nodes {{ {fields} }} }} }} }}"#
        ))
        .at("animals.nodes")
}

fn mates(server: &Caller, animal: &str, arguments: &str) -> Value {
    server
        .animal(animal, &format!("mates(first: 9 {arguments}) {{ nodes {{ animal {{ tag }} }} }}"))
        .at("mates.nodes.*.animal.tag")
}

fn a_file_says_who_has_left_and_why(database: &Database) {
    let file = "id,sire,dam,sex,Fate,DOB,Death date\na,,,steer,Present,1/2/96,\nb,,,F,Sold to Hill Farm,,\nc,,,F,Transferred,,\nd,,,F,,,25/3/21\ne,,,F,On loan,,\n";
    let (_, report, warnings) = database.try_animals(file, &["s"]);
    assert!(report.contains("Fate as status, DOB as born, Death date as died"), "{report}{warnings}");
    assert!(warnings.contains(r#"with --gone (1): "On loan" on line 6"#), "{warnings}");
    let server = database.serve();
    let animals = listed(&server, "", "status departure born died canBreed attributes { value }");
    assert_eq!(animals.at("*.status"), json!(["ACTIVE", "DEAD", "DEAD", "DEAD", "ACTIVE"]));
    assert_eq!(animals.at("*.departure"), json!([null, "SOLD", null, "DIED", null]));
    assert_eq!(
        [animals.at("0.born"), animals.at("3.died"), animals.at("0.canBreed")],
        [json!("1996-02-01"), json!("2021-03-25"), json!(false)]
    );
    assert_eq!(animals.at("*.attributes.*.value"), json!([[], [], ["Transferred"], [], ["On loan"]]));

    let csv = database.output(&["export", "--stable", "s"]);
    assert!(database.animals("s", &csv).contains("0 updated, 5 unchanged"));
    database.animals("copy", &csv);
    assert_eq!(database.output(&["export", "--stable", "copy"]), csv);
    database.try_animals(file, &["s", "--gone", "on loan"]);
    assert_eq!(server.animal("s/e", "status")["status"], "DEAD");
    let (_, _, warnings) = database.try_animals("id,sire,species\nx,,Yak\ny,x,Zebu\n", &["mixed"]);
    assert!(warnings.contains("parents of another species"), "{warnings}");
}

fn a_keeper_records_a_death_and_a_gelding(database: &Database) {
    database.animals("s", FAMILY);
    let server = database.serve();
    assert_eq!(mates(&server, "s/4", ""), json!(["5", "1", "3"]));
    let years_since_2027 = jiff::Timestamp::now().as_second() / 31_556_952 - 57;
    assert_eq!(
        mates(&server, "s/4", &format!("among: {{ maxAge: {} }}", 15 + years_since_2027)),
        json!(["5", "3"])
    );
    assert_eq!(
        mates(&server, "s/4", &format!("among: {{ minAge: {} }}", 15 + years_since_2027)),
        json!(["1"])
    );

    server.change("animalUpdate", json!({ "animal": "s/5", "life": { "canBreed": false } }), "");
    assert!(
        server.refusal("animalUpdate", json!({ "animal": "s/1", "died": "1999" }))[0]
            .contains("cannot have died in 1999")
    );
    server.change("animalUpdate", json!({ "animal": "s/1", "died": "2024-03" }), "");
    assert_eq!(
        server.animal("s/1", "status departure died"),
        json!({ "status": "DEAD", "departure": "DIED", "died": "2024-03" })
    );
    assert_eq!([mates(&server, "s/4", ""), mates(&server, "s/5", "")], [json!(["3"]), json!([])]);
    assert!(
        server.refusal("birthRecord", json!({ "base": "s/4", "mate": "s/5" }))[0].contains("cannot breed")
    );
    // A birth of before then can still be entered.
    server.change(
        "birthRecord",
        json!({ "base": "s/4", "mate": "s/1", "born": "2023", "observed": { "sex": "MALE" } }),
        "",
    );
    server.change("animalRestore", json!({ "animal": "s/1" }), "");
    assert_eq!(server.animal("s/1", "departure died"), json!({ "departure": null, "died": null }));

    database.animals("geldings", "id,sire,dam,sex\nm,,,gelding\nf,,,mare\n");
    server.change("stableAdvance", json!({ "stable": "geldings", "days": 2_000, "seed": 1 }), "");
    assert_eq!(
        server.ask(r#"{ stable(id: "geldings") { animals { totalCount } } }"#).at("animals.totalCount"),
        2
    );
}

fn a_litter_is_recorded_as_it_was_and_can_be_corrected(database: &Database) {
    database.animals("s", FAMILY);
    let server = database.serve();
    let pair = "/stables/s/breed?base=dot&mate=%233";

    assert!(
        post(&server, pair, "sex=male&tag=x&tag-2=x").1.contains("earlier one of the litter has this tag")
    );
    assert!(
        post(&server, pair, "born=2024-05-01&sex=male&tag=x&sex-2=female&name-2=Fay&tag-3=z")
            .1
            .contains("Born: ")
    );
    let litter = || listed(&server, r#"bornFrom: "2024""#, "tag name sex inbreeding birth { seed }");
    assert_eq!(litter().at("*.tag"), json!(["x", "6", "z"]));
    assert_eq!(litter().at("*.sex"), json!(["MALE", "FEMALE", "UNKNOWN"]));
    assert_eq!(
        litter().at("1"),
        json!({ "tag": "6", "name": "Fay", "sex": "FEMALE", "inbreeding": 0.25, "birth": { "seed": null } })
    );

    let births = || server.ask(r#"{ stable(id: "s") { births { totalCount } } }"#).at("births.totalCount");
    for (tag, births_left) in [("x", 1), ("6", 1), ("z", 0)] {
        let id = server.animal(&format!("s/{tag}"), "id").text("id");
        post(&server, &format!("/animals/{id}/edit"), "sire=Eric");
        assert_eq!(
            server.animal(&id, "sire { tag } inbreeding"),
            json!({ "sire": { "tag": "5" }, "inbreeding": 0.0 })
        );
        assert_eq!(births(), births_left);
    }
}

fn an_import_is_taken_back_until_something_builds_on_it(database: &Database) {
    database.animals("s", format!("{FAMILY}6,3,4,F,2023,\n"));
    let server = database.serve();
    let state = || {
        (
            database.output(&["export", "--stable", "s"]),
            database.output(&["inbreeding", "--stable", "s"]),
            herd(&server, "animalCount meanInbreeding"),
        )
    };
    let before = state();
    let mirror = database.of_the_other_kind();
    let mistake = "id,sire,dam,status,colour\n3,9,,dead,red\n7,3,4,,\n";
    database.animals("s", mistake);
    mirror.output(&["pull", &server.url, "--stable", "s"]);
    assert_eq!(server.animal("s/6", "inbreeding")["inbreeding"], 0.0);
    assert!(
        database.run(&["stable", "undo-import", "s"]).2.contains("would remove 2 animals, and put back 1")
    );
    assert!(
        server.refusal("stableImportUndo", json!({ "stable": "s", "revision": "1" }))[0]
            .contains("another import")
    );
    server.change("stableImportUndo", json!({ "stable": "s" }), "");
    assert_eq!(state(), before);
    mirror.output(&["pull", &server.url, "--stable", "s"]);
    assert_eq!(mirror.output(&["export", "--stable", "s"]), before.0);
    assert!(server.refusal("stableImportUndo", json!({ "stable": "s" }))[0].contains("no import"));

    database.animals("s", mistake);
    server.add("s", json!([{ "species": "Animal", "sex": "MALE", "tag": "8", "sire": "9" }]));
    assert!(server.refusal("stableImportUndo", json!({ "stable": "s" }))[0].contains("may rest on it"));
    server.change("animalRemove", json!({ "animal": "s/8" }), "");
    server.change("animalUpdate", json!({ "animal": "s/7", "name": "Gus" }), "");
    assert!(
        server.refusal("stableImportUndo", json!({ "stable": "s" }))[0].contains("has been changed since")
    );
}

fn animals_are_found_sorted_and_exported_as_people_name_them(database: &Database) {
    let counted = ["1", "2", "2b", "3", "10", "10a", "a7", "R2", "R10", "Rex"];
    database.animals(
        "s",
        format!(
            "id,sire,dam,sex,name\n{}Rex,10,,F,Number Ten\n",
            String::from_iter(counted[..9].iter().rev().map(|tag| format!("{tag},,,M,\n")))
        ),
    );
    let server = database.serve();
    assert_eq!(listed(&server, "orderBy: COUNTED_TAG", "tag").at("*.tag"), json!(counted));
    assert_eq!(listed(&server, "orderBy: TAG", "tag").at("1.tag"), "10");
    assert_eq!(listed(&server, r##"search: "#r1""##, "tag").at("*.tag"), json!(["R10"]));
    assert_eq!(server.animal("s/#R2", "tag")["tag"], "R2");
    let suggested = |text: &str| {
        serde_json::from_str::<Value>(&get(&server, &format!("/stables/s/suggestions?q={text}")))
            .unwrap()
            .at("*.tag")
    };
    assert_eq!([suggested("%2310").at("0"), suggested("ten")], [json!("10"), json!(["Rex"])]);
    let females = "id,sire,dam,sex,born,name,species,status\nRex,10,,F,,Number Ten,Animal,active\n";
    assert_eq!(get(&server, "/stables/s/animals?sex=female"), females);
    assert_eq!(database.output(&["export", "--stable", "s", "--search", "ten"]), females);
    assert!(
        get(&server, "/stables/s?sex=female").contains("animals?bom=true&amp;sex=female&amp;status=active")
    );
}

fn a_small_herd_has_the_diversity_of_the_textbook(database: &Database) {
    // The living are the child of two full siblings, and a child of founder 1 with an unknown dam.
    database.animals("s", "id,sire,dam,status,born\n1,,,dead,2001\n2,,,dead,2001\n3,1,2,dead,2002\n4,1,2,dead,2002\n5,3,4,alive,2003\n6,1,,alive,2003\n");
    let server = database.serve();
    let answer = herd(
        &server,
        "diversity { meanKinship geneDiversity founderGenomeEquivalents founderEquivalents effectiveSize }
        founders { nodes { animal { tag } share } } cohorts { year meanInbreeding geneDiversity } kinshipCsv
        none: diversity(among: { bornFrom: \"2050\" }) { meanKinship }",
    );
    let mean = (0.625 + 0.5 + 2.0 * 0.125) / 4.0;
    assert_eq!(
        answer["diversity"],
        json!({ "meanKinship": mean, "geneDiversity": 1.0 - mean, "founderGenomeEquivalents": 0.5 / mean, "founderEquivalents": 1.0 / 0.375, "effectiveSize": 2.0 })
    );
    assert_eq!(
        [answer.at("founders.nodes.*.animal.tag"), answer.at("founders.nodes.*.share")],
        [json!(["1", "2", "6"]), json!([0.5, 0.25, 0.25])]
    );
    assert_eq!(answer.at("cohorts.*.geneDiversity"), json!([0.75, 0.625, 1.0 - mean]));
    assert!(answer["none"].is_null());
    let matrix = "id,5,6\n5,0.625,0.125\n6,0.125,0.5\n";
    assert_eq!(
        [
            answer.text("kinshipCsv"),
            get(&server, "/stables/s/kinships.csv"),
            database.output(&["herd", "kinships", "--stable", "s"])
        ],
        [matrix; 3]
    );
    assert!(database.output(&["herd", "diversity", "--stable", "s"]).contains("founder equivalents: 2.67"));
    let shares = server.ask(
        r#"{ kinship(a: "s/3", b: "s/4") { contributions { nodes { ancestor { tag } inbreeding } } } }"#,
    );
    assert_eq!(shares.at("contributions.nodes.*.inbreeding"), json!([0.125, 0.125]));
}

fn pairings_keep_to_their_limits(database: &Database) {
    database.animals("s", format!("{FAMILY}6,,,gelding,,\n"));
    let server = database.serve();
    let pairings = |input: &str| {
        herd(&server, &format!("pairings(input: {{ {input} }}) {{ csv meanInbreeding maxPerSire unpaired {{ tag }} pairs {{ sire {{ tag }} }} userErrors {{ message }} }}")).at("pairings")
    };
    let best = "dam,sire,offspring_inbreeding\n2,1,0\n4,5,0\n";
    assert_eq!(
        [
            pairings("").text("csv"),
            get(&server, "/stables/s/pairings.csv"),
            database.output(&["herd", "pairings", "--stable", "s"])
        ],
        [best; 3]
    );
    assert_eq!(pairings(r#"sires: ["3", "s/5"]"#)["meanInbreeding"], 0.125);
    let capped = pairings(r##"sires: ["#3", "5", "6"], maxInbreeding: 0.2"##);
    assert_eq!([capped.at("pairs.*.sire.tag"), capped.at("maxPerSire")], [json!(["5", "5"]), json!(2)]);
    assert_eq!(
        all(&pairings(r#"sires: ["3", "5"], maxInbreeding: 0.2, maxPerSire: 1"#)["unpaired"]).len(),
        1
    );
    assert_eq!(
        pairings(r#"sires: ["2", "x"], maxPerSire: 0"#).at("userErrors.*.message"),
        json!([
            "maxPerSire must be from 1 to 2147483647, not 0",
            r#""2" is female, and cannot be a sire"#,
            r#"the stable has no animal "x""#
        ])
    );
    for page in ["herd", "pairings", "pairings.csv", "kinships.csv", "kinship", "suggestions"] {
        let status = |caller: &Caller, id: &str| {
            caller.request(reqwest::Method::GET, &format!("/stables/{id}/{page}")).send().unwrap().status()
        };
        let [owner, other] = ["ann", "bob"].map(|name| server.with_token(&database.token(name, "member")));
        let id = owner
            .change("stableCreate", json!({ "name": page, "game": "studbook" }), "stable { id }")
            .text("stable.id");
        assert_eq!([status(&owner, &id), status(&other, &id)], [200, 404], "{page}");
    }
}

fn the_herd_in_memory_follows_births_and_undoes(database: &Database) {
    database.animals("s", FAMILY);
    let server = database.serve();
    herd(&server, "diversity { meanKinship }");
    let mut pair = ["3".to_owned(), "4".to_owned()];
    let mut last_birth = String::new();
    // Wright's figures for brother and sister in every generation.
    for (generation, expected) in [0.25, 0.375, 0.5, 0.59375].into_iter().enumerate() {
        let young = ["m", "f"].map(|sex| format!("{sex}{generation}"));
        let litter =
            json!({ "sex": "MALE", "littermates": ["FEMALE"], "littermateLabels": [{ "tag": young[1] }] });
        let input = json!({ "base": format!("s/{}", pair[1]), "mate": format!("s/{}", pair[0]), "tag": young[0], "observed": litter });
        last_birth = server.change("birthRecord", input, "birth { id }").text("birth.id");
        assert_eq!(server.animal(&format!("s/{}", young[1]), "inbreeding")["inbreeding"], expected);
        pair = young;
    }
    let everything =
        "animalCount generations { nodes { animalCount } } diversity { founderEquivalents } kinshipCsv";
    assert_eq!(herd(&server, everything), herd(&database.serve(), everything));
    server.change("birthUndo", json!({ "birth": last_birth }), "");
    assert_eq!(herd(&server, everything), herd(&database.serve(), everything));
    assert_eq!(herd(&server, "animalCount")["animalCount"], 11);
}

fn stables_are_managed_on_the_command_line(database: &Database) {
    database.animals("s", FAMILY);
    database.try_animals("id,species,sex\n1,Slime,M\n", &["farm", "--game", "dwm2"]);
    assert_eq!(
        database.output(&[
            "stable",
            "set",
            "farm",
            "--name",
            "home",
            "--edition",
            "cobi",
            "--published",
            "true",
            "--habitats",
            "Ice",
            "Oasis"
        ]),
        "home (dwm2): 1 monster, 1 active, published\nedition: Cobi\nhabitats: Oasis and Ice\n"
    );
    assert!(database.run(&["stable", "delete", "s"]).2.contains("would delete s for good, with 5 animals"));
    assert_eq!(database.output(&["stable", "list"]).lines().count(), 2);
    database.output(&["stable", "delete", "s", "--yes"]);
    assert_eq!(database.output(&["stable", "list"]), "home (dwm2): 1 monster, 1 active, published\n");
}
