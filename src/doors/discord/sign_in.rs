//! "Sign in with Discord": OAuth2's authorization code grant, which asks only who the user is.

use std::sync::Arc;
use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, RequestBuilder, Url};
use serde_json::Value;

use super::rest::{Error, user_agent};
use super::settings::{PREFIX, Settings};
use crate::doors::outbound;

const TIMEOUT: Duration = Duration::from_secs(15);

pub struct SignIn {
    client: Client,
    api: Url,
    application: String,
    secret: String,
    /// Where Discord sends the user back to. It is the operator's word, and never a request's.
    return_url: String,
}

impl SignIn {
    /// The page of the site that Discord sends the user back to.
    pub const RETURN_PATH: &str = "/sign-in/discord/return";

    /// `None` if no variable turns it on.
    pub fn from_environment() -> Result<Option<Arc<Self>>, String> {
        if !Settings::is_sign_in_on() {
            return Ok(None);
        }
        let settings = Settings::from_environment()?;
        let client = outbound::client_for(&settings.api, TIMEOUT).user_agent(user_agent(&settings)).build();
        let Settings {
            application: Some(application),
            site: Some(site),
            client_secret: Some(secret),
            api,
            ..
        } = settings
        else {
            return Err(format!("{PREFIX}CLIENT_SECRET needs {PREFIX}APPLICATION_ID and {PREFIX}SITE_URL"));
        };
        let client = client.map_err(|error| Error::from(error).to_string())?;
        Ok(Some(Arc::new(Self {
            client,
            api,
            application: application.to_string(),
            secret,
            return_url: site + Self::RETURN_PATH,
        })))
    }

    /// Where the user agrees. Discord hands `state` back.
    pub fn consent_url(&self, state: &str) -> String {
        let mut url = self.api.clone();
        url.set_path("/oauth2/authorize");
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &self.application),
            ("scope", "identify"),
            ("state", state),
            ("redirect_uri", &self.return_url),
        ]);
        url.into()
    }

    fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.api.as_str().trim_end_matches('/'))
    }

    async fn fetch(request: RequestBuilder) -> Result<Value, Error> {
        Ok(request.send().await?.error_for_status()?.json().await?)
    }

    /// The id of the user who has been given this code. Their access token is used once, and not kept.
    pub async fn user_with(&self, code: &str) -> Result<u64, Error> {
        let form = [("grant_type", "authorization_code"), ("code", code), ("redirect_uri", &self.return_url)];
        let exchange = (self.client.post(self.url("oauth2/token")))
            .basic_auth(&self.application, Some(&self.secret))
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(serde_urlencoded::to_string(form).unwrap_or_default());
        let grant = Self::fetch(exchange).await?;
        let access_token = grant["access_token"].as_str().unwrap_or_default();
        let user = Self::fetch(self.client.get(self.url("users/@me")).bearer_auth(access_token)).await?;
        Ok(serde_json::from_str(user["id"].as_str().unwrap_or_default())?)
    }
}
