//! The options of an import, and the messages that point to them.

use base64::Engine;
use reqwest::Method;
use reqwest::blocking::multipart::{Form, Part};
use serde_json::{Value, json};
use support::{Database, Json, Server};

use super::listed;

/// The page that the site's import form answers with.
fn upload(server: &Server, stable: &str, file: &[u8], encoding: &'static str) -> String {
    let form =
        Form::new().part("file", Part::bytes(file.to_vec()).file_name("a.csv")).text("encoding", encoding);
    server
        .request(Method::POST, &format!("/stables/{stable}/import"))
        .multipart(form)
        .send()
        .unwrap()
        .text()
        .unwrap()
}

pub fn a_default_species_replaces_none_that_an_animal_has(database: &Database) {
    let server = database.serve();
    let species = |stable| listed(&server, stable, "", "species { name }").at("*.species.name");
    database.animals("zoo", "id,sex,species\n1,M,Oryx\n2,F,Yak\n3,F,\n");
    let file = "id,sex,sire,dam\n1,M,,\n2,F,,\n3,F,,\n4,M,,\n";
    let (_, _, warnings) = database.try_animals(file, &["zoo", "--species", "Yak"]);
    assert_eq!(species("zoo"), json!(["Oryx", "Yak", "Yak", "Yak"]));
    assert_eq!(
        warnings,
        "warning: animals that keep the species that they have (1): Oryx (tag 1) on line 2\n"
    );

    server.stable("farm", &["a Dracky M", "b Slime F"]);
    let csv = "id,sex,species\na,M,\nb,F,NA\nc,F,\n";
    server.change("stableImport", json!({ "stable": "farm", "csv": csv, "species": "Healer" }), "");
    assert_eq!(species("farm"), json!(["Dracky", "Slime", "Healer"]));

    // Only the built-in studbook's first species stands for one that nobody has stated.
    database.import("cattle", database.output(&["export", "--game", "studbook"]).replace("Animal", "Cattle"));
    database.try_animals("id,sire,dam\ncow,,\n", &["barn", "--game", "cattle"]);
    database.try_animals("id,sire,dam\ncow,,\nkid,,\n", &["barn", "--species", "Goat"]);
    assert_eq!(species("barn"), json!(["Cattle", "Goat"]));
}

pub fn the_species_of_a_game_are_pointed_out(database: &Database) {
    let monsters = "id,species,sex\n1,slime,M\n2,Dracky,F\n3,Slimee,F\n";
    let (code, _, warning) = database.try_animals(monsters, &["farm"]);
    assert!(code == 0 && warning.contains("--game dwm2 (2): slime; Dracky"), "{warning}");
    assert!(database.try_animals("id,sex\n1,M", &["one", "--species", "Slime"]).2.contains("--game dwm2"));
    assert!(database.try_animals("id,species\n1,HORSE", &["paddock"]).2.contains("--game fortress"));

    assert!(!database.try_animals(monsters, &["meant", "--game", "studbook"]).2.contains("dwm2"));
    for real in ["id,species\n1,Horse\n2,Dog", "id,species\n1,Slime\n2,Yak\n3,Oryx"] {
        let (code, _, warning) = database.try_animals(real, &["real", "--dry-run"]);
        assert!(code == 0 && !warning.contains("--game"), "{warning}");
    }
    let input = json!({ "stable": "api", "csv": monsters });
    let report = database.serve().change("stableImport", input, "report { warnings }");
    assert!(report.at("report.warnings").to_string().contains(r#"with game: \"dwm2\""#), "{report}");
}

pub fn each_door_names_an_option_in_its_own_terms(database: &Database) {
    let server = database.serve();
    server.change("stableCreate", json!({ "name": "book", "game": "studbook" }), "");
    server.stable("farm", &[]);
    for (stable, file, flag, field, label) in [
        ("book", "1,2,3", "columns", "columns", "Headings, if it has none"),
        ("book", "id,sex\n1,M", "rename", "rename", "Other headings"),
        ("book", "id,sire,dam\n1,OUT,OUT", "unknown", "unknown", "Marks for an unknown parent"),
        ("book", "id,sire,dam\n0,,", "real-id", "realId", "Usual marks that are real ids"),
        ("book", "id,sire,dam,sex\n1,,,1\n2,,,2", "male-code", "maleCode", "Number for male"),
        ("book", "id,sire,dam,born\n1,,,1/2/2012", "date-order", "dateOrder", "Dates"),
        (
            "book",
            "id,sire,dam\nA,,\nB,A,A",
            "hermaphrodites",
            "hermaphrodites",
            "One animal may be both a sire and a dam",
        ),
        ("farm", "id,sire,dam\n1,,", "species", "species", "Species, where none is named"),
    ] {
        let by_command = database.try_animals(file, &[stable]).2;
        assert!(by_command.contains(&format!(" --{flag}")), "{by_command}");
        let by_api =
            server.attempt("stableImport", json!({ "stable": stable, "csv": file }), "report { warnings }");
        let by_route = server.request(Method::PUT, &format!("/stables/{stable}/animals")).body(file).send();
        for (answer, expected) in [
            (by_api.to_string(), format!("the field {field}")),
            (by_route.unwrap().text().unwrap(), format!("the option {flag}")),
            (upload(&server, stable, file.as_bytes(), ""), format!("“{label}”")),
        ] {
            assert!(answer.contains(&expected) && !answer.contains(" --"), "{expected}: {answer}");
        }
    }
}

pub fn every_door_reads_a_named_encoding(database: &Database) {
    // The id is Зоря in Windows-1251.
    let file = b"id,sire,dam\n\xc7\xee\xf0\xff,,\n";
    let base64 = base64::engine::general_purpose::STANDARD.encode(file);
    let server = database.serve();
    database.try_animals(file, &["command", "--encoding", "windows-1251"]);
    server.change(
        "stableImport",
        json!({ "stable": "api", "base64": base64, "encoding": "windows-1251" }),
        "",
    );
    server.change("stableCreate", json!({ "name": "site", "game": "studbook" }), "");
    upload(&server, "site", file, "windows-1251");
    let put = server.request(Method::PUT, "/stables/route/animals?encoding=windows-1251").body(&file[..]);
    assert_eq!(put.send().unwrap().json::<Value>().unwrap().at("added"), 1);
    for stable in ["command", "api", "site", "route"] {
        assert_eq!(listed(&server, stable, "", "tag").at("*.tag"), json!(["Зоря"]), "{stable}");
    }
    assert_eq!(
        database.output(&["inbreeding", "animals.csv", "--encoding", "cp1251"]),
        "id,inbreeding\nЗоря,0\n"
    );

    let name: &[u8] = b"\xc7\xee\xf0\xff";
    for (path, bytes) in [
        ("rules.toml", [b"name = 'G'\nfamilies.f = {}\nspecies.'", name, b"'.family = 'f'"].concat()),
        ("raws.txt", [b"[OBJECT:CREATURE]\r[CREATURE:", name, b"][MALE]"].concat()),
        ("plan.txt", [name, b" + Slime = Slime"].concat()),
    ] {
        std::fs::write(database.path(path), bytes).unwrap();
    }
    for (path, slug) in [("rules.toml", "rules"), ("raws.txt", "raws")] {
        database.output(&["import", path, "--game", slug, "--encoding", "windows-1251"]);
        assert!(database.output(&["export", "--game", slug]).contains("Зоря"), "{path}");
    }
    assert!(database.run(&["check", "plan.txt", "--encoding", "windows-1251"]).1.contains("Зоря"));

    let (_, _, warning) = database.try_animals(file, &["garbled", "--encoding", "utf-8"]);
    assert!(warning.ends_with("name the right encoding with --encoding (1): line 2\n"), "{warning}");
    let (code, _, error) = database.try_animals(file, &["command", "--encoding", "klingon"]);
    assert!(code == 2 && error.contains("\"klingon\" is no known encoding"), "{error}");
    let refusal =
        server.refusal("stableImport", json!({ "stable": "api", "base64": base64, "encoding": "klingon" }));
    assert!(refusal[0].starts_with("INVALID encoding: \"klingon\""), "{refusal:?}");
}
