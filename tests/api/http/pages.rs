//! The pages' cookie, guards and privacy. The tests in `.ci` use the pages in a browser.

use reqwest::blocking::{Client, Response};
use serde_json::{Value, json};
use support::{Database, Json, Server};

const POND: &str = include_str!("../../../examples/pond.toml");

/// It follows no redirect, and sends the same headers with every request.
struct Browser<'a>(&'a Server, Vec<(&'a str, &'a str)>);

impl Browser<'_> {
    fn send(&self, path: &str, body: Option<(&str, String)>) -> Response {
        let client =
            Client::builder().no_proxy().tls_certs_only([]).redirect(reqwest::redirect::Policy::none());
        let (client, url) = (client.build().unwrap(), format!("{}{path}", self.0.url));
        let request = match body {
            Some((media_type, body)) => client.post(url).header("content-type", media_type).body(body),
            None => client.get(url),
        };
        self.1.iter().fold(request, |request, (name, value)| request.header(*name, *value)).send().unwrap()
    }

    fn get(&self, path: &str) -> (u16, String) {
        let response = self.send(path, None);
        (response.status().as_u16(), response.text().unwrap())
    }

    fn post(&self, path: &str, form: &str) -> Response {
        self.send(path, Some(("application/x-www-form-urlencoded", form.into())))
    }

    fn viewer(&self) -> Value {
        let body = json!({ "query": "{ viewer { name } }" }).to_string();
        self.send("/graphql", Some(("application/json", body))).json::<Value>().unwrap()["data"]["viewer"]
            .take()
    }
}

pub fn the_cookie_counts_only_from_our_own_pages(database: &Database) {
    let (token, server) = (database.token("keeper", "member"), database.serve());
    let set_cookie = |headers| {
        let response = Browser(&server, headers).post("/sign-in", &format!("token={token}"));
        response.headers()["set-cookie"].to_str().unwrap().to_owned()
    };
    let cookie = format!("broodbook_token={token}");
    assert_eq!(set_cookie(vec![]), format!("{cookie}; Path=/; Max-Age=2592000; HttpOnly; SameSite=Lax"));
    assert!(set_cookie(vec![("x-forwarded-proto", "https")]).ends_with("; Secure"));

    for header in [
        ("origin", "https://other.example"),
        ("origin", "null"),
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
    ] {
        let foreign = Browser(&server, vec![("cookie", &cookie), header]);
        assert_eq!(foreign.viewer(), Value::Null);
        assert_eq!(foreign.post("/stables", "name=x&game=dwm2").status(), 403);
        assert_eq!(foreign.post("/sign-in", &format!("token={token}")).status(), 403);
        assert_eq!(foreign.post("/sign-out", "").status(), 403);
        assert!(foreign.get("/stables").1.contains("No stable yet"), "a link keeps the user signed in");
    }
    for (name, header) in [("a", ("origin", server.url.as_str())), ("b", ("sec-fetch-site", "same-origin"))] {
        let own = Browser(&server, vec![("cookie", "theme=dark; other=1"), ("cookie", &cookie), header]);
        assert_eq!(own.viewer(), json!({ "name": "keeper" }));
        assert_eq!(own.post("/stables", &format!("name={name}&game=dwm2")).status(), 303);
    }
    assert_eq!(
        server.with_token(&token).ask("{ stables { nodes { name } } }").at("nodes.*.name"),
        json!(["a", "b"])
    );
}

pub fn a_stale_cookie_leaves_a_visitor_anonymous(database: &Database) {
    let (token, server) = (database.token("keeper", "member"), database.serve());
    let stale = Browser(&server, vec![("cookie", "broodbook_token=bbk_gone")]);
    let (status, page) = stale.get("/stables");
    assert!(status == 200 && page.contains("Sign in to keep a stable"));
    assert_eq!(stale.post("/stables", "name=x&game=dwm2").status(), 403);
    assert_eq!(stale.post("/sign-in", &format!("token={token}")).status(), 303);
}

pub fn signing_in_leads_to_no_other_site(database: &Database) {
    let (token, server) = (database.token("keeper", "member"), database.serve());
    let destination = |next: &str| {
        let response = Browser(&server, vec![]).post("/sign-in", &format!("token={token}&next={next}"));
        response.headers()["location"].to_str().unwrap().to_owned()
    };
    assert_eq!(destination("/plan%3Fgame=dwm2"), "/plan?game=dwm2");
    for next in
        ["https://other.example", "//other.example", "/%5Cother.example", "/%09/other.example", "/%0D%0Aa:b"]
    {
        assert_eq!(destination(next), "/stables");
    }
}

pub fn pages_keep_a_private_stable_private(database: &Database) {
    let (token, other, server) =
        (database.token("keeper", "member"), database.token("other", "admin"), database.serve());
    let keeper = server.with_token(&token);
    let id = keeper.stable("Hideout", &["secret Slime M", "hushed Slime F"]);
    let animal = keeper.animal("Hideout/secret", "id").text("id");
    let plan = json!({ "plan": { "target": "Slime", "fresh": true, "stable": id } });
    let plan = keeper.change("planSave", plan, "savedPlan { id }").text("savedPlan.id");
    let [stable, animal, plan] =
        [format!("/stables/{id}"), format!("/animals/{animal}"), format!("/saved-plans/{plan}")];
    let readable = [
        stable.clone(),
        format!("{stable}/plans"),
        format!("{stable}/breed?base=secret&mate=hushed"),
        animal.clone(),
        plan.clone(),
        format!("/plan?target=Slime&stable={id}"),
    ];
    let changes = [
        (stable.clone(), "species=Slime&sex=male"),
        (format!("{stable}/breed?base=secret&mate=hushed"), ""),
        (format!("{stable}/settings"), "action=delete&confirm=Hideout"),
        (format!("{stable}/settings"), "action=hide"),
        (format!("{animal}/edit"), "action=retire"),
        (plan, "step=1"),
    ];
    let cookies = [format!("broodbook_token={other}"), format!("broodbook_token={token}")];
    let strangers = [Browser(&server, vec![]), Browser(&server, vec![("cookie", &cookies[0])])];
    for is_published in [false, true] {
        for stranger in &strangers {
            for path in &readable {
                let (status, page) = stranger.get(path);
                let content = page.split_once("<main").unwrap().1;
                assert_eq!([status == 200, content.contains("Hideout")], [is_published; 2], "{path}");
                assert!(!content.contains(r#"method="post""#), "{path}");
            }
            for (path, form) in &changes {
                assert!(stranger.post(path, form).status().is_client_error(), "{path}");
            }
        }
        let owner = Browser(&server, vec![("cookie", &cookies[1])]);
        assert_eq!(owner.post(&format!("{stable}/settings"), "action=publish").status(), 303);
    }
    let animals = keeper.ask(r#"{ stable(id: "Hideout") { animals { nodes { status } } } }"#);
    assert_eq!(animals.at("animals.nodes.*.status"), json!(["ACTIVE", "ACTIVE"]));
}

pub fn a_form_sent_twice_counts_once(database: &Database) {
    let server = database.serve();
    let path = format!("/stables/{}", server.stable("farm", &[]));
    for form in ["once=a&sex=male", "once=a&sex=male", "once=a&sex=female", "once=b&sex=male"] {
        assert_eq!(Browser(&server, vec![]).post(&path, &format!("species=Slime&{form}")).status(), 303);
    }
    assert_eq!(
        server.ask(r#"{ stable(id: "farm") { animals { totalCount } } }"#).at("animals.totalCount"),
        3
    );
}

pub fn odd_input_gets_a_page_that_names_the_cause(database: &Database) {
    let server = database.serve();
    server.stable("farm", &["a Slime M"]);
    let many = format!("/?{}", "a=1&".repeat(2_001));
    for (path, status, cause) in [
        ("/nowhere", 404, "There is no page at this address"),
        ("/?game=ddwm2", 404, r#"<a href="/?game=dwm2">dwm2</a>"#),
        ("/games/dwm2/species/%FF", 400, "Invalid UTF-8"),
        ("/games/dwm2/pair?base=Slime&mate=Slime&plus=100", 422, "Plus must be from 0 to 99, not 100"),
        ("/plan?target=Slime&count=99999999999", 422, "must be a whole number"),
        ("/plan?target=Slime&habitats=Moon", 422, "There is no habitat named &quot;Moon&quot;"),
        ("/stables/farm?after=x", 422, "must be a place in the list"),
        ("/stables/farm?name=%00", 422, "control characters"),
        ("/stables/farm/breed?base=a&mate=b", 422, "has no animal with the tag, name or species"),
        ("/stables/farm/days", 404, "No days pass in this game"),
        ("/animals/%00", 404, "There is no such animal"),
        (&many, 400, "at most 2000 fields"),
    ] {
        let response = Browser(&server, vec![]).send(path, None);
        assert_eq!(response.status(), status, "{path}");
        assert!(
            response.headers()["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'")
        );
        assert!(response.text().unwrap().contains(cause), "{path}");
    }
    let (status, page) = Browser(&server, vec![("host", "other.example"), ("accept", "text/html")]).get("/");
    assert!(status == 403 && page.starts_with("<!DOCTYPE html>") && page.contains("Host header is foreign"));
}

pub fn a_mirror_offers_no_forms_and_a_species_shows_its_notes(database: &Database) {
    let (home, server) = (database.of_the_other_kind(), database.serve());
    let hub = home.serve();
    let path = format!("/stables/{}", hub.stable("farm", &["a Slime M"]));
    database.output(&["pull", &hub.url, "--stable", "farm"]);
    let [original, mirror] = [&hub, &server].map(|server| Browser(server, vec![]).get(&path).1);
    assert!(original.contains(r#"method="post""#) && !mirror.contains(r#"method="post""#));
    assert!(mirror.contains("Mirror · read only") && !original.contains("Mirror · read only"));
    assert!(Browser(&server, vec![]).get(&format!("{path}/settings")).1.contains("Delete the stable"));
    let animal = server.animal("farm/a", "id").text("id");
    for form in [format!("{path}/import"), format!("/animals/{animal}/edit")] {
        let [original, mirror] = [&hub, &server].map(|server| Browser(server, vec![]).get(&form));
        assert!(original.0 == 200 && mirror.0 == 403 && mirror.1.contains("read-only mirror"), "{form}");
    }

    database.import("xml", include_str!("../../../examples/monster-data.xml"));
    let page = Browser(&server, vec![]).get("/games/xml/species/Tadpole").1;
    assert!(page.contains("Under the jetty") && page.contains("<dt>AGL</dt><dd>9</dd>"), "{page}");
}

pub fn a_broken_plan_offers_no_tick(database: &Database) {
    let server = database.serve();
    server.stable("farm", &["a Slime M", "b Slime F"]);
    let plan = json!({ "plan": { "target": "Slime", "fresh": true, "stable": "farm" } });
    let plan = server.change("planSave", plan, "savedPlan { id }").text("savedPlan.id");
    let (browser, path) = (Browser(&server, vec![]), format!("/saved-plans/{plan}"));
    assert!(browser.get(&path).1.contains("Tick off step 1"));
    browser.post(&format!("/animals/{}/edit", server.animal("farm/a", "id").text("id")), "action=retire");
    let page = browser.get(&path).1;
    assert!(page.contains("needs a new plan") && !page.contains("Tick off step"));
}

pub fn a_name_with_a_comma_is_one_name_and_a_dropped_skill_blocks_no_edit(database: &Database) {
    database.import("pond", POND.replace("[skills]", "[skills]\n\"Hop, Skip\" = { level = 1 }"));
    let server = database.serve();
    let browser = Browser(&server, vec![]);
    browser.post("/stables", "name=farm&game=pond");
    assert_eq!(
        browser.post("/stables/farm", "species=Minnow&sex=male&tag=a,b&skills=Hop,+Skip").status(),
        303
    );
    for field in ["keep=a,b", "require=a,b", "skills=Hop,+Skip"] {
        assert_eq!(browser.get(&format!("/plan?target=Minnow&stable=farm&{field}")).0, 200, "{field}");
    }

    database.import("pond", POND);
    let path = format!("/animals/{}/edit", server.animal("farm/a,b", "id").text("id"));
    for (skills, known) in [("Hop,+Skip", json!(["Hop, Skip"])), ("Splash,+Glow", json!(["Splash", "Glow"]))]
    {
        assert_eq!(browser.post(&path, &format!("name=Pip&tag=a,b&sex=male&skills={skills}")).status(), 303);
        let animal = server.animal("farm/a,b", "name skills { name }");
        assert_eq!((animal.at("name"), animal.at("skills.*.name")), (json!("Pip"), known));
    }
}

pub fn only_the_plan_that_was_shown_is_saved_and_only_once(database: &Database) {
    let server = database.serve();
    server.stable("farm", &["a Slime M"]);
    let (browser, path) = (Browser(&server, vec![]), "/plan?target=Slime&fresh=on&stable=farm&count=2");
    let last_form = || {
        let page = browser.get(path).1;
        let field = |name| {
            let rest = page.rsplit_once(&format!(r#"name="{name}" value=""#)).unwrap().1;
            format!("{name}={}", rest.split_once('"').unwrap().0)
        };
        ["once", "plan"].map(field).join("&")
    };
    let (sent, stale) = (last_form(), last_form());
    let save = || browser.post(path, &sent).headers()["location"].to_str().unwrap().to_owned();
    let (saved, input) = (save(), json!({ "target": "Slime", "fresh": true, "stable": "farm", "count": 2 }));
    let second = server.plan(input, "plans { text }").at("plans.1.text");
    assert_eq!(save(), saved);

    browser.post(&format!("/animals/{}/edit", server.animal("farm/a", "id").text("id")), "action=retire");
    assert_eq!(save(), saved);
    let refused = browser.post(path, &stale);
    assert!(refused.status() == 422 && refused.text().unwrap().contains("so nothing was saved"));
    let plans = server.ask(r#"{ stable(id: "farm") { savedPlans { plan { text } } } }"#);
    assert_eq!(plans.at("savedPlans.*.plan.text"), json!([second]));
}
