//! A running `broodbook serve`, and shorthands for its API.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use reqwest::blocking::Client;
use serde_json::{Value, json};

use super::{Database, Json};

/// It stands for a caller without a token too.
pub struct Server {
    pub process: Child,
    caller: Caller,
}

#[derive(Clone)]
pub struct Caller {
    pub url: String,
    pub client: Client,
    pub token: Option<String>,
    /// The user whom a delegating token acts for.
    pub user: Option<String>,
    log: PathBuf,
}

impl std::ops::Deref for Server {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.caller
    }
}

impl Server {
    pub fn start(database: &Database, arguments: &[&str], log_filter: &str) -> Self {
        Self::spawn(database, database.command(&["serve"]).args(arguments).env("BROODBOOK_LOG", log_filter))
    }

    pub fn spawn(database: &Database, command: &mut Command) -> Self {
        #[expect(deprecated, reason = "it is the provider that the crate is built with")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let log = database.path(&format!("{}.log", uuid::Uuid::new_v4()));
        let process = command.stdout(Stdio::piped()).stderr(File::create(&log).unwrap()).spawn().unwrap();
        let client = Client::builder().no_proxy().tls_certs_only([]).timeout(None).build().unwrap();
        let mut server =
            Self { process, caller: Caller { url: String::new(), client, token: None, user: None, log } };
        let mut line = String::new();
        BufReader::new(server.process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = line.trim().strip_prefix("listening on ").unwrap_or_else(|| panic!("{}", server.log()));
        server.caller.url = url.replace("0.0.0.0", "127.0.0.1");
        server
    }

    pub fn mistakes(payload: &Value) -> Vec<String> {
        let line = |error: &Value| {
            let path: Vec<_> =
                error["field"].as_array().into_iter().flatten().skip(1).map(|part| part.text("")).collect();
            format!("{} {}: {}", error.text("code"), path.join("."), error.text("message"))
        };
        super::all(&payload["userErrors"]).iter().map(line).collect()
    }
}

impl Caller {
    pub fn with_token(&self, token: &str) -> Self {
        Self { token: Some(token.into()), ..self.clone() }
    }

    pub fn for_user(&self, user: &str) -> Self {
        Self { user: Some(user.into()), ..self.clone() }
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    pub fn post(&self) -> reqwest::blocking::RequestBuilder {
        self.request(reqwest::Method::POST, "/graphql")
    }

    pub fn request(&self, method: reqwest::Method, path: &str) -> reqwest::blocking::RequestBuilder {
        let request = self.client.request(method, format!("{}{path}", self.url));
        let request = self.user.iter().fold(request, |request, user| request.header("broodbook-user", user));
        self.token.iter().fold(request, |request, token| request.bearer_auth(token))
    }

    /// The whole answer, with any errors.
    pub fn send(&self, query: &str, variables: Value) -> Value {
        self.post().json(&json!({ "query": query, "variables": variables })).send().unwrap().json().unwrap()
    }

    /// The value of the only root field of a query that must not fail.
    #[track_caller]
    pub fn ask_with(&self, query: &str, variables: Value) -> Value {
        let mut answer = self.send(query, variables);
        assert_eq!(answer.get("errors"), None, "{query}\n{}", self.log());
        answer["data"].as_object_mut().unwrap().values_mut().next().unwrap().take()
    }

    #[track_caller]
    pub fn ask(&self, query: &str) -> Value {
        self.ask_with(query, json!({}))
    }

    #[track_caller]
    pub fn attempt(&self, mutation: &str, input: Value, selection: &str) -> Value {
        let input_type = match mutation {
            "animalRetire" | "animalRestore" | "animalRemove" => "AnimalId".to_owned(),
            "viewerTokenRevoke" => "TokenRevoke".to_owned(),
            "proposalAccept" | "proposalReject" => "ProposalDecide".to_owned(),
            "savedPlanReplan" | "savedPlanDelete" => "SavedPlanId".to_owned(),
            _ => mutation[..1].to_uppercase() + &mutation[1..],
        };
        let fields = format!("{selection} userErrors {{ code message field }}");
        self.ask_with(
            &format!("mutation($i: {input_type}Input!) {{ {mutation}(input: $i) {{ {fields} }} }}"),
            json!({ "i": input }),
        )
    }

    /// The payload of a mutation that must succeed.
    #[track_caller]
    pub fn change(&self, mutation: &str, input: Value, selection: &str) -> Value {
        let payload = self.attempt(mutation, input, selection);
        assert_eq!(payload["userErrors"], json!([]), "{mutation}");
        payload
    }

    /// Changes a game, on the basis of the revision that it has now.
    #[track_caller]
    pub fn edit(&self, game: &str, mutation: &str, input: Value) {
        self.change(mutation, self.on_current(game, input), "");
    }

    pub fn on_current(&self, game: &str, mut input: Value) -> Value {
        input["game"] = game.into();
        input["baseRevision"] =
            self.ask(&format!(r#"{{ game(slug: "{game}") {{ revision }} }}"#)).at("revision");
        input
    }

    /// A mutation's mistakes, each as `CODE path: message`.
    #[track_caller]
    pub fn refusal(&self, mutation: &str, input: Value) -> Vec<String> {
        Server::mistakes(&self.attempt(mutation, input, ""))
    }

    #[track_caller]
    pub fn plan(&self, input: Value, selection: &str) -> Value {
        self.ask_with(
            &format!("query($i: PlanInput!) {{ plan(input: $i) {{ {selection} }} }}"),
            json!({ "i": input }),
        )
    }

    #[track_caller]
    pub fn animal(&self, reference: &str, selection: &str) -> Value {
        self.ask_with(
            &format!("query($id: ID!) {{ animal(id: $id) {{ {selection} }} }}"),
            json!({ "id": reference }),
        )
    }

    /// Creates a DWM2 stable of level 10 monsters, each written as `tag Species M|F [plus]`.
    #[track_caller]
    pub fn stable(&self, name: &str, monsters: &[&str]) -> String {
        let id = self.change("stableCreate", json!({ "name": name }), "stable { id }").text("stable.id");
        let animal = |text: &&str| {
            let words: Vec<&str> = text.split(' ').collect();
            let (sex, plus) = (
                if words[2] == "M" { "MALE" } else { "FEMALE" },
                words.get(3).map_or(0, |p| p.parse().unwrap()),
            );
            json!({ "tag": words[0], "species": words[1], "sex": sex, "level": 10, "plus": plus })
        };
        self.add(&id, monsters.iter().map(animal).collect());
        id
    }

    #[track_caller]
    pub fn add(&self, stable: &str, animals: Value) -> Value {
        self.change("animalsAdd", json!({ "stable": stable, "animals": animals }), "animals { id tag }")
            .at("animals")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
