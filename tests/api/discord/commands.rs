use serde_json::{Value, json};

use support::{Database, Json, all};

use super::chat::{ASKER, Chat, Member, OTHER};

tests!(
    monsters_and_pairs_are_looked_up,
    choices_complete_names_lists_and_own_animals,
    several_monsters_come_and_go_at_once_or_not_at_all,
    a_family_is_bred_drawn_and_compared,
    names_stay_plain_text,
    an_attached_plan_file_is_checked_and_drawn,
    options_that_discord_let_through_are_checked,
    a_natural_game_has_odds_and_no_levels,
);

fn monsters_and_pairs_are_looked_up(database: &Database) {
    let chat = Chat::by_http(database);
    let monster = |name: &str| chat.say(ASKER, "monster", json!({ "species": name }));
    monster("king slime").says("• Slime + Slime = KingSlime, if a parent is +4 or more").says("GoldSlime");
    monster("Slime")
        .says("**Caught in** Pirate")
        .says("Firebal, MegaMagic and Radiant")
        .says("**Level cap** 40");
    monster("RianHawk").says("did you mean RainHawk");

    let pair = |options| chat.say(ASKER, "pair", options);
    pair(json!({ "base": "Catfly", "mate": "DarkEye" })).says("**Grizzly** is their child");
    pair(json!({ "base": "Slime", "mate": "Slime" }))
        .says("**Slime** is")
        .says("+4 or more, they give KingSlime");
    pair(json!({ "base": "Slime", "mate": "Slime", "plus": 4 })).says("**KingSlime** is");
    pair(json!({ "base": "Slime", "mate": "Slime", "plus": 100 })).says("Plus must be from 0 to 99");

    let help = chat.say(ASKER, "help", json!({}));
    for command in all(&chat.discord.change(|world| world.commands.clone())) {
        if command.text("name") != "help" {
            help.says(&format!("`/{}", command.text("name")));
        }
    }
}

fn choices_complete_names_lists_and_own_animals(database: &Database) {
    let chat = Chat::by_http(database);
    let values = |name, option, text: &str| chat.choices(ASKER, name, option, text).at("*.value");
    assert_eq!(values("plan", "target", "rainh"), json!(["RainHawk"]));
    assert_eq!(all(&values("plan", "target", "")).len(), 25);
    assert_eq!(values("plan", "skills", "Heal,aquaw"), json!(["Heal, AquaWall"]));
    assert_eq!(values("plan", "worlds", "oasis, i"), json!(["oasis, Ice", "oasis, Pirate", "oasis, Limbo"]));
    assert_eq!(
        values("stable add", "monsters", "Slime M, rainh"),
        json!(["Slime M, RainHawk M", "Slime M, RainHawk F"])
    );
    for text in ["Heal, ".repeat(30), "\0".into(), "🐉".repeat(3_000)] {
        assert_eq!(values("plan", "skills", &text), json!([]));
    }

    chat.add(ASKER, &format!(r#"Slime M +2 "Slib", Dracky F "{}", Slime F"#, "🐉".repeat(100)));
    assert_eq!(values("breed", "base", ""), json!(["3", "2", "1"]));
    assert_eq!(values("breed", "base", "drack"), json!(["2"]));
    assert_eq!(values("stable remove", "monsters", "1, slime"), json!(["1, 3"]));
    // Discord sends a choice's name if the user types on after picking it.
    let name = chat.choices(ASKER, "stable remove", "monsters", "slib").text("0.name");
    assert_eq!(name, "Slib · Slime ♂ +2 · level 10 [1]");
    chat.say(ASKER, "stable remove", json!({ "monsters": format!("{name}, 3") })).says("Removed 2 monsters");
}

fn several_monsters_come_and_go_at_once_or_not_at_all(database: &Database) {
    let chat = Chat::by_http(database);
    chat.add(ASKER, "Slime M, Slimee F, Dracky F +200")
        .says("Monster 2: there is no species")
        .says("Monster 3: plus must");
    chat.add(ASKER, "Slime M, Dracky").says("\"Dracky\" must be a species and then M or F");
    chat.add(ASKER, &"Zzz M,".repeat(100)).says("There are more mistakes");
    chat.list(ASKER).says("0 monsters");

    chat.add(ASKER, r#"slime m +3 L12 "Slib", Dracky F x2"#).says(r"**\[1\]** Slib, Slime ♂ +3, level 12");
    let remove = |monsters: &str| chat.say(ASKER, "stable remove", json!({ "monsters": monsters }));
    remove("Slib, 9").says("no animal with the tag, name or species \"9\"");
    remove("Slib, Dracky").says("could be Dracky (tag 3) or Dracky (tag 2)");
    let edit = json!({ "monster": "slib", "level": 20, "skills": "Heal, Sleep" });
    chat.say(ASKER, "stable edit", edit).says("level 20; knows Heal and Sleep");
    chat.say(ASKER, "stable list", json!({ "species": "Dracky" })).says("2 monsters");
    remove("slib, 2, 2").says("Removed 2 monsters");
    assert_eq!(chat.list(ASKER).text(), "Your stable: 1 monster\n**\\[3\\]** Dracky ♀, level 10");
}

fn a_family_is_bred_drawn_and_compared(database: &Database) {
    let chat = Chat::by_http(database);
    let breed = |options: Value| chat.say(ASKER, "breed", options);
    chat.add(ASKER, "Catfly M, DarkEye F, Slime M");
    breed(json!({ "base": "Catfly", "mate": "Slime" })).says("of the same sex");
    let born = breed(json!({ "base": "Catfly", "mate": "DarkEye" }));
    assert!(
        chat.press(OTHER, born.says("Grizzly is born"), "Undo")
            .says("Only the member who asked")
            .message
            .is_private
    );
    assert_eq!(chat.press(ASKER, &born, "Undo").says("The birth is undone").position, born.position);

    breed(json!({ "base": "1", "mate": "2", "sex": "female", "name": "Cub" })).says("Cub, Grizzly ♀");
    chat.list(ASKER).says("2 monsters");
    chat.say(ASKER, "stable remove", json!({ "monsters": "3, 1" }))
        .says("already used up, and stays in the pedigree");
    breed(json!({ "base": "Cub", "mate": "3" })).says("is level 1").says("give its level as base-level");
    breed(json!({ "base": "Cub", "mate": "3", "base-level": 10, "name": "Kit" })).says("now used up");

    chat.say(ASKER, "pedigree", json!({ "monster": "Kit" }))
        .has_png()
        .says("**Sire** Slime (tag 3)")
        .says("**Dam** Cub");
    let kinship =
        |first: &str, second: &str| chat.say(ASKER, "kinship", json!({ "first": first, "second": second }));
    kinship("Cub", "Catfly").says("daughter and father").says("**Kinship** 25%");
    kinship("Kit", "Catfly").says("**Kinship** 12.5%");
    kinship("1", "2").says("unrelated").says("**Kinship** 0%");
    chat.say(ASKER, "stable list", json!({ "all": true }))
        .says("5 monsters")
        .says("Catfly ♂, level 10, used up");
}

fn names_stay_plain_text(database: &Database) {
    let chat = Chat::by_http(database);
    let seen = [
        chat.add(ASKER, r#"Slime M +4 "@everyone", Slime F "**x**""#),
        chat.list(ASKER),
        chat.say(ASKER, "plan", json!({ "target": "KingSlime", "fresh": true })),
        chat.say(ASKER, "kinship", json!({ "first": "@everyone", "second": "**x**" })),
        chat.say(ASKER, "monster", json!({ "species": "**x** @everyone" })),
        chat.say(
            ASKER,
            "breed",
            json!({ "base": "1", "mate": "2", "name": "<@1> [a](https://example.org)" }),
        ),
        chat.say(ASKER, "pedigree", json!({ "monster": "3" })),
    ];
    for seen in &seen {
        let text = seen.says("@\u{200b}everyone").says(r"\*\*x\*\*").text();
        assert!(
            ["@everyone", "**x**", "<@1>", "[a](", "https://"].iter().all(|markup| !text.contains(markup)),
            "{text}"
        );
    }
}

fn an_attached_plan_file_is_checked_and_drawn(database: &Database) {
    let chat = Chat::by_http(database);
    let check = |bytes: &[u8]| chat.send(&chat.check_payload("my_plan.txt", Some(bytes)));
    check(b"Catfly + DarkEye = Grizzly\r\n").says("my\\_plan.txt\n1 formula, 0 errors, 0 warnings").has_png();
    check(b"\nCatfly + DarkEye = Slime").says("**Error in line 2**").says("Grizzly").has_png();
    let unreadable = check("``` @everyone\n".repeat(500).as_bytes());
    assert_eq!(unreadable.says("some lines cannot be read").text().matches("```").count() % 2, 0);
    assert!(unreadable.message.file.is_none() && !unreadable.text().contains("``` @"));
    check(b"").says("the file has no formula");
    check(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").says("plain text");
    for (encoding, expected) in [("windows-1251", "Зоря"), ("klingon", "is no known encoding")] {
        let mut payload = chat.check_payload("cyrillic.txt", Some(b"\xc7\xee\xf0\xff + Slime = Slime"));
        let option = json!({ "name": "encoding", "type": 3, "value": encoding });
        payload["data"]["options"].as_array_mut().unwrap().push(option);
        chat.send(&payload).says(expected);
    }

    let with = |key: &str, value: Value| {
        let mut payload = chat.check_payload("long.txt", Some(&vec![b'\n'; (1 << 20) + 1]));
        payload["data"]["resolved"]["attachments"]["400"]["size"] = 1.into();
        payload["data"]["resolved"]["attachments"]["400"][key] = value;
        chat.send(&payload)
    };
    with("size", 1.into()).says("longer than the limit of 1048576 bytes");
    with("url", format!("{}/files/absent", chat.discord.url).into()).says("attach it again");
    with("url", format!("{}/healthz", chat.server.url).into()).says("not on Discord's own servers");
}

fn options_that_discord_let_through_are_checked(database: &Database) {
    let chat = Chat::by_http(database);
    for (name, options, reason) in [
        ("monster", json!({}), "species is required"),
        ("monster", json!({ "species": 5 }), "species must be text"),
        ("monster", json!({ "species": "x".repeat(201) }), "at most 200 characters"),
        ("pedigree", json!({ "monster": "1", "generations": 1_u64 << 53 }), "from 1 to 8"),
        ("pedigree", json!({ "monster": "\0" }), "no animal"),
        ("plan", json!({ "target": "Slime", "skills": "a,".repeat(101) }), "1 to 100 items"),
        ("plan", json!({ "target": "Slime", "sex": "both" }), "male or female"),
        ("check", json!({ "file": "1" }), "attach a plan file"),
    ] {
        chat.say(ASKER, name, options).says(reason);
    }
    let mut unknown = chat.payload(ASKER, "help", json!({}));
    unknown["data"]["name"] = "hlep".into();
    chat.send(&unknown).says("broodbook discord register");
}

fn a_natural_game_has_odds_and_no_levels(database: &Database) {
    let (chat, member) = (Chat::by_http(database), Member { guild: None, ..ASKER });
    chat.say(member, "game", json!({ "game": "studbook" }));
    chat.say(member, "monster", json!({ "species": "Animal" }))
        .says("Animal + Animal = Animal, 1 after about 270 days");
    chat.say(member, "pair", json!({ "base": "Animal", "mate": "Animal" })).says("from 100% of matings");
    assert!(!chat.add(member, "Animal F, Animal M").says("Added 2").text().contains("level"));
    let plan = chat.say(member, "plan", json!({ "target": "Animal", "fresh": true }));
    assert_eq!(plan.says("Each mating gives one").button("Save plan"), None);
    for _ in 0..2 {
        chat.say(member, "breed", json!({ "base": "1", "mate": "2" })).says("is born");
    }
    chat.say(member, "kinship", json!({ "first": "3", "second": "4" })).says("25%").says("Common ancestors");
    chat.say(member, "stable remove", json!({ "monsters": "1, 3" }))
        .says("stay in the pedigree**\n**\\[1\\]** Animal ♀, retired");
    chat.list(member).says("2 animals");
}
