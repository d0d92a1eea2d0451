//! What a plan was asked for stays with it: in its title, its file and its link.

use reqwest::Method;
use serde_json::{Value, json};
use support::{Caller, Database, Json};

tests!(
    a_plan_file_keeps_its_terms_and_is_saved_whole,
    a_link_shows_the_plan_that_was_found,
    a_plan_file_that_leads_nowhere_is_warned_of
);

fn get(caller: &Caller, path: &str) -> (u16, String) {
    let response = caller.request(Method::GET, path).send().unwrap();
    (response.status().as_u16(), response.text().unwrap())
}

fn problems(caller: &Caller, text: &str) -> Value {
    caller
        .ask_with(
            "query($text: String!) { readPlan(text: $text) { problems { message } } }",
            json!({ "text": text }),
        )
        .at("problems.*.message")
}

fn a_plan_file_keeps_its_terms_and_is_saved_whole(database: &Database) {
    let server = database.serve();
    let shown = "results { species { name } } steps { instructions } finalInstructions svg text";
    for (name, also) in [
        ("one", json!([])),
        ("three", json!([{ "target": "Healer", "skills": ["Blaze"] }, { "target": "Slime" }])),
    ] {
        let stable = server.stable(name, &[]);
        let input = json!({
            "target": "WingSlime", "skills": ["Heal", "Bolt"], "edition": "Cobi", "habitats": ["Oasis", "Pirate"], "alsoWanted": also,
        });
        let found = server.plan(input, &format!("plans {{ {shown} }}")).at("plans.0");
        let text = found.text("text");
        assert!(
            found.text("svg").contains("with Heal")
                && found.text("svg").contains("in Cobi; catching in Oasis and Pirate")
        );
        assert!(text.contains("# broodbook edition Cobi") && problems(&server, &text) == json!([]), "{text}");
        let saved = server.change(
            "planFileSave",
            json!({ "stable": stable, "text": text }),
            &format!("savedPlan {{ state plan {{ {shown} }} }}"),
        );
        let lines =
            |plan: &Value| std::collections::BTreeSet::from_iter(plan.text("text").lines().map(String::from));
        let again = saved.at("savedPlan.plan");
        assert_eq!(
            (&again["results"], &again["finalInstructions"], lines(&again)),
            (&found["results"], &found["finalInstructions"], lines(&found))
        );
    }
    let warned = problems(
        &server,
        "Slime + Dracky = WingSlime\n# broodbook wants WingSlime: Bolt\n# broodbook edition Kobi",
    );
    assert!(
        warned.text("0").contains("no species in this plan brings Bolt")
            && warned.text("1").contains("did you mean Cobi"),
        "{warned}"
    );
}

fn a_link_shows_the_plan_that_was_found(database: &Database) {
    let server = database.serve();
    let owner = server.with_token(&database.token("keeper", "member"));
    let stable = owner.stable("Hideout", &["secret Slime M"]);
    let steps = |page: &str| {
        page.split_once("<h2>Steps</h2>").unwrap().1.split_once("</section>").unwrap().0.to_owned()
    };
    let (_, page) =
        get(&owner, &format!("/plan?target=RainHawk&stable={stable}&timeLimitMs=300&skills=Heal"));
    let link = page
        .split("href=\"")
        .find(|rest| rest.starts_with("/plan?") && rest.split('"').next().unwrap().contains("found="))
        .unwrap();
    let link = link.split(['"', '#']).next().unwrap().replace("&amp;", "&");
    owner.add(&stable, json!([{ "species": "RainHawk", "sex": "MALE", "skills": ["Heal"] }]));
    let (status, again) = get(&owner, &link);
    assert_eq!((status, steps(&again)), (200, steps(&page)));
    assert!(again.contains("With Heal"));
    let (status, seen) = get(&server, &link);
    assert!(status == 422 && !seen.contains("<h2>Steps</h2>") && !seen.contains("Hideout"));
    let (status, forged) = get(&owner, &link.replace("found=e", "found=f"));
    assert!(status == 422 && forged.contains("cut short"));
}

fn a_plan_file_that_leads_nowhere_is_warned_of(database: &Database) {
    let server = database.serve();
    let split =
        problems(&server, "BullBird(F) + Metaly(M) = Blizzardy(M)\nBlizzardy + Vampirus(M) = RainHawk")
            .to_string();
    assert!(
        split.contains("Blizzardy(M) is bred but never used")
            && split.contains("Blizzardy on line 2 is another monster")
    );
    assert_eq!(problems(&server, "# nothing\n"), json!(["the file has no formula"]));
    assert!(
        problems(&server, "Slime + Slime/1 = Slime/2\nSlime + Slime/2 = Slime/3")
            .text("0")
            .ends_with("such as /4")
    );
}
