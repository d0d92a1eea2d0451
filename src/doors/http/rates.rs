//! Limits how many requests each account, and each anonymous address, makes in a minute.

use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::time::Duration;

use axum::http::StatusCode;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use super::refusal::Refusal;

use crate::domain::ids::AccountId;

/// Whose allowance a request uses.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Payer {
    /// The tokenless mode has no limit.
    Nobody,
    Account(AccountId),
    /// One of a program's users, with the program's account.
    User(AccountId, String),
    Address(IpAddr),
}

/// A minute's worth of requests may come at once. `None` is no limit.
pub struct Rates {
    accounts: Option<DefaultKeyedRateLimiter<Payer>>,
    addresses: Option<DefaultKeyedRateLimiter<Payer>>,
    /// For all users of one program together.
    programs: Option<DefaultKeyedRateLimiter<Payer>>,
}

/// One customer usually has a whole /64.
pub fn network_of(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

impl Rates {
    /// 0 is no limit.
    pub fn per_minute(account: u32, address: u32, program: u32) -> Self {
        let limiter = |rate| NonZeroU32::new(rate).map(|rate| RateLimiter::keyed(Quota::per_minute(rate)));
        Self { accounts: limiter(account), addresses: limiter(address), programs: limiter(program) }
    }

    pub fn admit(&self, payer: &Payer) -> Result<(), Refusal> {
        match payer {
            Payer::Nobody => Ok(()),
            Payer::Account(_) => Self::check(&self.accounts, payer, "account"),
            Payer::Address(_) => Self::check(&self.addresses, payer, "address"),
            // A user who is refused takes nothing from the others.
            Payer::User(program, _) => Self::check(&self.accounts, payer, "user")
                .and_then(|()| Self::check(&self.programs, &Payer::Account(*program), "program")),
        }
    }

    fn check(
        limiter: &Option<DefaultKeyedRateLimiter<Payer>>,
        payer: &Payer,
        who: &str,
    ) -> Result<(), Refusal> {
        let Some(limiter) = limiter else { return Ok(()) };
        limiter.check_key(payer).map_err(|until| {
            let message = format!("this {who} has made too many requests; wait as Retry-After says");
            Refusal::new(StatusCode::TOO_MANY_REQUESTS, message)
                .retry_after(until.wait_time_from(limiter.clock().now()))
        })
    }

    /// Keeps forgetting the callers who have all of their allowance again. It never ends.
    pub async fn keep_tidy(&self) {
        loop {
            tokio::time::sleep(Duration::from_secs(60)).await;
            for limiter in self.accounts.iter().chain(&self.addresses).chain(&self.programs) {
                limiter.retain_recent();
                limiter.shrink_to_fit();
            }
        }
    }
}
