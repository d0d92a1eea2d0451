//! Which other sites' pages may call the server.

use std::str::FromStr;
use std::time::Duration;

use axum::http::{Method, Uri, header};
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::access::USER_HEADER;

/// `*`, or a scheme and a host as a browser sends them.
#[derive(Clone)]
pub struct Origin(String);

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().trim_end_matches('/').to_ascii_lowercase();
        let is_origin = |uri: Uri| {
            uri.scheme()
                .zip(uri.authority())
                .is_some_and(|(scheme, host)| text == format!("{scheme}://{host}"))
        };
        match text == "*" || text.parse().is_ok_and(is_origin) {
            true => Ok(Self(text)),
            false => Err("it must be *, or a scheme and a host such as https://example.org"),
        }
    }
}

#[derive(Clone, Default)]
pub struct Origins(pub Vec<Origin>);

impl Origins {
    pub fn allows_any(&self) -> bool {
        self.0.iter().any(|origin| origin.0 == "*")
    }

    pub fn names(&self, origin: &str) -> bool {
        self.0.iter().any(|named| named.0 != "*" && named.0.eq_ignore_ascii_case(origin))
    }

    /// Cookies are never allowed, so another site's page must bring a token of its own.
    pub fn layer(&self) -> CorsLayer {
        let origins = self.clone();
        CorsLayer::new()
            .allow_origin(AllowOrigin::predicate(move |origin, _| {
                origins.allows_any() || origin.to_str().is_ok_and(|origin| origins.names(origin))
            }))
            .allow_methods([Method::GET, Method::POST, Method::PUT])
            .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE, header::IF_NONE_MATCH, USER_HEADER])
            .expose_headers([header::RETRY_AFTER, header::ETAG])
            .max_age(Duration::from_secs(3_600))
    }
}
