//! Importing, exporting and copying the animals of a stable.

pub mod keeping;
mod options;
mod simulations;

use base64::Engine;
use serde_json::{Value, json};
use support::{Database, Json, Server, all};

use self::options::*;
use self::simulations::*;

tests!(
    an_import_reports_and_a_second_one_updates,
    a_faulty_file_changes_nothing,
    a_file_is_checked_against_the_stable,
    species_belong_to_one_stable,
    an_export_reads_back_whole_and_holds_no_formula,
    files_go_through_the_api,
    animals_are_filtered_sorted_and_paged,
    a_copy_brings_its_ancestors_once,
    inbreeding_needs_no_database,
    a_default_species_replaces_none_that_an_animal_has,
    the_species_of_a_game_are_pointed_out,
    each_door_names_an_option_in_its_own_terms,
    every_door_reads_a_named_encoding,
    the_site_lets_days_pass_only_in_a_copy_of_a_studbook,
    a_copy_goes_on_as_its_original_would,
);

const DOGS: &str = "Name,ID,Mother,Father,Sex,DOB,Colour
Pup,4,2,3,F,2021-03-04,
Rex,1,,,M,2015,black
Bella,2,9,,F,2016-05,tan
Max,3,2,1,,2018-01-31,\"black, tan\"
";

fn listed(server: &Server, stable: &str, arguments: &str, fields: &str) -> Value {
    server.ask(&format!(r#"{{ stable(id: "{stable}") {{ animals(first: 1000 {arguments}) {{ nodes {{ {fields} }} }} }} }}"#)).at("animals.nodes")
}

fn an_import_reports_and_a_second_one_updates(database: &Database) {
    let server = database.serve();
    let (_, report, warnings) = database.try_animals(DOGS, &["dogs", "--dry-run"]);
    assert_eq!(
        report,
        "dogs (new stable): 5 added (1 founder with no row), 0 updated, 0 unchanged\n\
         columns: Name as name, ID as id, Mother as dam, Father as sire, Sex as sex, DOB as born, Colour as attribute\n\
         dry run: nothing was changed\n"
    );
    assert_eq!(warnings, "warning: parents with no row, added as founders (1): \"9\" on line 4\n");
    assert_eq!(server.ask("{ stables { totalCount } }").at("totalCount"), 0);

    database.animals("dogs", DOGS);
    let fields = "name sex born level plus inbreeding species { name } sire { tag } dam { tag } attributes { name value } stable { game { slug } }";
    assert_eq!(
        server.animal("dogs/3", fields),
        json!({
            "name": "Max", "sex": "MALE", "born": "2018-01-31", "level": null, "plus": null, "inbreeding": 0.0,
            "species": { "name": "Animal" }, "sire": { "tag": "1" }, "dam": { "tag": "2" },
            "attributes": [{ "name": "Colour", "value": "black, tan" }], "stable": { "game": { "slug": "studbook" } },
        })
    );
    let pup = server.animal("dogs/4", "id inbreeding");
    assert_eq!(pup["inbreeding"], 0.25);
    assert_eq!(
        database.animals("Dogs", DOGS),
        "dogs: 0 added, 0 updated, 4 unchanged\n\
         columns: Name as name, ID as id, Mother as dam, Father as sire, Sex as sex, DOB as born, Colour as attribute\n"
    );

    // Max turns out to have had another mother, which changes a pup that the file does not list.
    let (_, report, warnings) =
        database.try_animals("id,sire,dam,born,Weight\n3,1,5,2018,30\n5,,,2019,\n", &["dogs"]);
    assert_eq!(report, "dogs: 1 added, 1 updated, 0 unchanged\n");
    assert!(
        warnings.contains("no earlier than their child (1): \"5\" (2019) and \"3\" (2018) on line 2"),
        "{warnings}"
    );
    assert!(warnings.contains("animals whose parents changed (1): \"3\" on line 2"), "{warnings}");
    assert_eq!(server.animal("dogs/4", "id inbreeding"), json!({ "id": pup["id"], "inbreeding": 0.0 }));
    let max = server.animal("dogs/3", "name attributes { value }");
    assert_eq!((max.text("name"), max.at("attributes.*.value")), ("Max".into(), json!(["black, tan", "30"])));
}

fn a_faulty_file_changes_nothing(database: &Database) {
    let file = "id,sire,dam,sex,born,species\nA,B,,F,2020,Yak\nB,,,F,soon,\nC,,C,F,,\n";
    let (code, _, errors) = database.try_animals(file, &["new"]);
    let expected = r#"error: animals.csv: line 3: "soon" is no date of birth that fits its column; write a year in full, or a day as in 2012-05-31
error: animals.csv: line 3: "B" is female, but is a sire on line 2
error: animals.csv: line 4: "C" is its own dam
error: nothing was imported
"#;
    assert_eq!((code, errors.as_str()), (1, expected));
    let (_, _, errors) = database
        .try_animals("id,species,level,sex\n1,Slim,1,M\n2,Slime,99,N\n3,,1,M", &["new", "--game", "dwm2"]);
    for part in [
        "line 2: there is no species named \"Slim\"; did you mean Slime",
        "line 3: Slime +0 cannot pass",
        "line 3: every monster",
        "line 4: the row names no species",
    ] {
        assert!(errors.contains(part), "{errors}");
    }
    assert_eq!(database.serve().ask("{ stables { totalCount } }").at("totalCount"), 0);
}

fn a_file_is_checked_against_the_stable(database: &Database) {
    database.animals("dogs", DOGS);
    let server = database.serve();
    server.change("birthRecord", json!({ "base": "dogs/4", "mate": "dogs/1", "tag": "6" }), "");
    let before = database.output(&["export", "--stable", "dogs"]);
    for (file, fault) in [
        ("id,sire,dam\n9,3,\n", "line 2: with the parents that the stable has"),
        ("id,sex\n2,M\n", "line 2: \"2\" would be male, but is a dam in the stable"),
        ("id,sire,dam\n7,2,\n", "line 2: \"2\" is female, but is a sire on line 2"),
        ("id,sire,dam\n6,3,4\n", "line 2: the parents of \"6\" come from its birth record"),
    ] {
        let (code, _, errors) = database.try_animals(file, &["dogs"]);
        assert!(code == 1 && errors.contains(fault), "{errors}");
    }
    assert!(
        database.try_animals(DOGS, &["dogs", "--game", "dwm2"]).2.contains("the stable's game is studbook")
    );
    assert_eq!(database.output(&["export", "--stable", "dogs"]), before);
}

fn species_belong_to_one_stable(database: &Database) {
    let server = database.serve();
    let zoo = "id,sex,species\n1,M,Dama gazelle\n2,F,dama  GAZELLE\n3,F,Oryx\n4,F,\n";
    assert!(database.animals("zoo", zoo).ends_with("new species: Dama gazelle and Oryx\n"));
    assert_eq!(
        listed(&server, "zoo", "", "species { name }").at("*.species.name"),
        json!(["Dama gazelle", "Dama gazelle", "Oryx", "Animal"])
    );
    assert_eq!(
        server.animal("zoo/1", "mates { nodes { animal { tag } } }").at("mates.nodes.*.animal.tag"),
        json!(["2"])
    );
    let birth = server.change(
        "birthRecord",
        json!({ "base": "zoo/2", "mate": "zoo/1" }),
        "birth { offspring { species { name } } parents { status } }",
    );
    assert_eq!(birth.text("birth.offspring.0.species.name"), "Dama gazelle");
    assert_eq!(birth.at("birth.parents.*.status"), json!(["ACTIVE", "ACTIVE"]));

    database.try_animals(DOGS, &["dogs", "--species", "Dog"]);
    database.animals("dogs", "id,sex\n10,M\n");
    assert_eq!(all(&listed(&server, "dogs", "species: \"dog\"", "id")).len(), 6);
    let oryx = json!({ "stable": "dogs", "animals": [{ "species": "Oryx", "sex": "MALE" }] });
    assert!(server.refusal("animalsAdd", oryx.clone())[0].starts_with("NOT_FOUND animals.0.species"));
    server.change("stableUpdate", json!({ "stable": "dogs", "species": ["Oryx"] }), "");
    server.change("animalsAdd", oryx, "");
    assert_eq!(
        server.ask(r#"{ game(slug: "studbook") { species { nodes { name } } } }"#).at("species.nodes.*.name"),
        json!(["Animal"])
    );
    assert!(
        server.refusal("stableCreate", json!({ "name": "farm", "species": ["Oryx"] }))[0]
            .contains("no species of its own")
    );
    server.change("stableDelete", json!({ "stable": "zoo" }), "");
}

fn an_export_reads_back_whole_and_holds_no_formula(database: &Database) {
    let server = database.serve();
    server.stable("farm", &[]);
    let notes = json!([{ "name": "=sum", "value": "@x;=1+1\nnext \"line\"" }, { "name": "Level", "value": "-5" }, { "name": "p", "value": "C:\\new\tN" }]);
    server.add(
        "farm",
        json!([
            { "tag": "0", "species": "Slime", "sex": "MALE", "name": "=HYPERLINK(\"x\")", "level": 12, "plus": 3, "stats": { "hp": 0, "int": 40 }, "skills": ["Heal", "Blaze"], "status": "CONSUMED" },
            { "tag": "NA", "species": "Healer", "sex": "UNKNOWN", "name": "'-", "born": "1999-12", "inheritedSkills": ["Bolt"], "attributes": notes, "status": "DEAD" },
            { "tag": "+007", "species": "Slime", "sex": "FEMALE", "sire": "0", "dam": "NA" },
        ]),
    );
    server.stable("friend", &[]);
    server.change("animalCopy", json!({ "animal": "farm/+007", "stable": "friend" }), "");
    let exported = database.output(&["export", "--stable", "friend"]);
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(exported.as_bytes());
    for cell in reader.records().flat_map(|row| row.unwrap().iter().map(String::from).collect::<Vec<_>>()) {
        assert!(!cell.starts_with(['=', '+', '-', '@']), "{cell}");
    }
    assert_eq!(database.try_animals(&exported, &["again", "--game", "dwm2"]).2, "");
    let fields = "tag name sex born status level plus stats { hp int } skills { name } inheritedSkills { name } copiedFrom
                  species { name } sire { tag } dam { tag } attributes { name value }";
    assert_eq!(listed(&server, "again", "", fields), listed(&server, "friend", "", fields));
    assert_eq!(server.animal("again/NA", "attributes { name value }").at("attributes"), notes);
    assert_eq!(database.output(&["export", "--stable", "again"]), exported);
    assert_eq!(database.animals("friend", &exported), "friend: 0 added, 0 updated, 3 unchanged\n");
}

fn files_go_through_the_api(database: &Database) {
    let server = database.serve();
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook
        .add_worksheet()
        .write_row(0, 0, ["Tier", "sire", "dam"])
        .unwrap()
        .write_row(1, 0, [3, 1, 2])
        .unwrap();
    let base64 = base64::engine::general_purpose::STANDARD.encode(workbook.save_to_buffer().unwrap());
    let input = json!({ "stable": "cows", "base64": base64, "rename": ["Tier=id"], "species": "Cow" });
    assert_eq!(
        server.change(
            "stableImport",
            input,
            "stable { csv } report { stableCreated added addedFounders newSpecies }"
        ),
        json!({
            "stable": { "csv": "id,sire,dam,sex,born,name,species,status\n3,1,2,U,,,Cow,active\n1,,,M,,,Cow,active\n2,,,F,,,Cow,active\n" },
            "report": { "stableCreated": true, "added": 3, "addedFounders": 2, "newSpecies": ["Cow"] },
            "userErrors": [],
        })
    );
    assert_eq!(
        server.refusal("stableImport", json!({ "stable": "cows", "csv": "id,sire,dam\n4,4,\n5,2,\n" })),
        ["INVALID csv: line 2: \"4\" is its own sire\nline 3: \"2\" is female, but is a sire on line 3"]
    );

    let url = format!("{}/stables/cows/animals", server.url);
    let put = |query: &str| server.client.put(format!("{url}?{query}")).body("4;2;1");
    assert_eq!(put("columns=id,dam,sire").send().unwrap().json::<Value>().unwrap().at("added"), 1);
    assert!(server.client.get(&url).send().unwrap().text().unwrap().ends_with("\n4,1,2,U,,,Cow,active\n"));
    let forwarded = [put(""), server.client.get(&url)].map(|request| request.header("via", "proxy"));
    let statuses = [put(""), put("colums=id")]
        .into_iter()
        .chain(forwarded)
        .map(|request| request.send().unwrap().status().as_u16());
    assert_eq!(statuses.collect::<Vec<_>>(), [422, 400, 403, 404]);
}

fn animals_are_filtered_sorted_and_paged(database: &Database) {
    let file = "id,sire,dam,sex,born,name,species,status
        b,,,M,2010,zed,Yak,dead\na,,,F,,Émile 100%,Ox,alive\nd,b,a,F,2012-06,,Yak,alive\nc,b,d,M,2012,Abe,Ox,alive\ne,c,d,F,2013-01-01,abe,Ox,dead";
    database.animals("s", file);
    let server = database.serve();
    let tags = |list: Value| all(&list).iter().map(|node| node.text("tag")).collect::<String>();
    for (arguments, expected) in [
        ("species: \"ox\", sex: FEMALE", "ae"),
        ("status: DEAD", "be"),
        ("bornFrom: \"2012\"", "dce"),
        ("bornTo: \"2012\"", "bdc"),
        ("bornFrom: \"2012-06\", bornTo: \"2012-06-30\"", "d"),
        ("name: \"éMI\"", "a"),
        ("name: \"%\"", "a"),
        ("minInbreeding: 0.25, maxInbreeding: 0.3", "c"),
        ("founder: true", "ba"),
    ] {
        assert_eq!(tags(listed(&server, "s", arguments, "tag")), expected, "{arguments}");
    }
    let orders = [
        ("RECORDED", "badce"),
        ("TAG", "abcde"),
        ("NAME", "cebad"),
        ("SPECIES", "acebd"),
        ("SEX", "adebc"),
        ("STATUS", "adcbe"),
        ("BORN", "abcde"),
        ("INBREEDING", "badce"),
    ];
    for (order, expected) in orders {
        for (descending, size, from, to) in [
            (false, "first", "after", "end"),
            (true, "first", "after", "end"),
            (false, "last", "before", "start"),
            (true, "last", "before", "start"),
        ] {
            let (mut pages, mut cursor) = (Vec::new(), Value::Null);
            for _ in 0..3 {
                let arguments =
                    format!("orderBy: {order}, descending: {descending}, {size}: 2, {from}: {cursor}");
                let page = server.ask(&format!(r#"{{ stable(id: "s") {{ animals({arguments}) {{ nodes {{ tag }} pageInfo {{ c: {to}Cursor }} }} }} }}"#));
                pages.insert(if size == "first" { pages.len() } else { 0 }, tags(page.at("animals.nodes")));
                cursor = page.at("animals.pageInfo.c");
            }
            let expected: String =
                if descending { expected.chars().rev().collect() } else { expected.into() };
            assert_eq!(pages.concat(), expected, "{order} {descending} {size}");
        }
    }
    let id = server.animal("s/a", "id").text("id");
    for arguments in
        [format!("orderBy: BORN, after: \"{id}\""), "bornFrom: \"May\"".into(), "name: \"\\u0000\"".into()]
    {
        let answer = server.send(
            &format!(r#"{{ stable(id: "s") {{ animals({arguments}) {{ totalCount }} }} }}"#),
            json!({}),
        );
        assert_eq!(answer.text("errors.0.extensions.code"), "INVALID");
    }
}

fn a_copy_brings_its_ancestors_once(database: &Database) {
    database.try_animals(DOGS, &["dogs", "--species", "Dog"]);
    database.animals("dogs", "id,sire,dam,sex\n5,1,2,F\n");
    database.animals("mine", "id,sex\n1,F\n");
    let server = database.serve();
    let copy = |animal: &str, stable: &str| {
        let fields = "added animal { tag status inbreeding copiedFrom species { name } sire { tag status } }";
        server.change("animalCopy", json!({ "animal": animal, "stable": stable }), fields)
    };
    assert_eq!(
        copy("dogs/4", "mine").at("animal"),
        json!({ "tag": "4", "status": "ACTIVE", "inbreeding": 0.25, "copiedFrom": "dogs/4", "species": { "name": "Dog" }, "sire": { "tag": "3", "status": "DEAD" } })
    );
    let sister = copy("dogs/5", "mine");
    assert_eq!((sister.at("added"), sister.text("animal.sire.tag")), (json!(1), "1-2".into()));
    assert_eq!(
        server.ask(r#"{ kinship(a: "mine/3", b: "mine/5") { relationship } }"#).text("relationship"),
        "full siblings"
    );
    let father = copy("dogs/3", "mine");
    assert_eq!((father.at("added"), father.text("animal.status")), (json!(0), "ACTIVE".into()));
    assert_eq!(all(&listed(&server, "mine", "", "id")).len(), 7);

    // A pup of two copies goes back, and finds the originals.
    server.change("birthRecord", json!({ "base": "mine/5", "mate": "mine/3", "tag": "pup" }), "");
    assert_eq!(copy("mine/pup", "dogs").at("added"), 1);
    assert_eq!(
        server.animal("dogs/pup", "inbreeding sire { copiedFrom }"),
        json!({ "inbreeding": 0.25, "sire": { "copiedFrom": null } })
    );
    server.stable("monsters", &[]);
    assert!(
        server.refusal("animalCopy", json!({ "animal": "dogs/4", "stable": "monsters" }))[0]
            .contains("the stable of dwm2")
    );
}

fn inbreeding_needs_no_database(database: &Database) {
    database.animals("dogs", DOGS);
    let expected = "id,inbreeding\n4,0.25\n1,0\n2,0\n3,0\n9,0\n";
    assert_eq!(database.output(&["inbreeding", "animals.csv", "--database", "no such database"]), expected);
    assert_eq!(database.output(&["inbreeding", "--stable", "dogs"]), expected);
}
