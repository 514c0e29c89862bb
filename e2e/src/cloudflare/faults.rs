//! Failures on request.

/// What goes wrong, and with which calls: by default, once, with the next.
#[derive(Clone, Debug)]
pub struct Fault {
    pub(super) mishap: Mishap,
    pub(super) follows_effect: bool,
    method: String,
    path_part: String,
    to_spare: usize,
    to_strike: usize,
}

#[derive(Clone, Debug)]
pub(super) enum Mishap {
    Status(u16),
    ErrorPage(u16),
    RateLimit(u64),
    Redirect(String),
    Hold,
}

impl Fault {
    /// An error in the API's envelope. With 200, only `success` tells.
    pub fn status(status: u16) -> Self {
        Self::new(Mishap::Status(status))
    }

    /// A page of HTML, as a proxy sends.
    pub fn error_page(status: u16) -> Self {
        Self::new(Mishap::ErrorPage(status))
    }

    /// A 429 with `Retry-After`, and the same for every call until then.
    pub fn rate_limit(seconds: u64) -> Self {
        Self::new(Mishap::RateLimit(seconds))
    }

    /// A 307 to this URL.
    pub fn redirect(url: &str) -> Self {
        Self::new(Mishap::Redirect(url.to_owned()))
    }

    /// No reply until [`mend`](super::Cloudflare::mend).
    pub fn hold() -> Self {
        Self::new(Mishap::Hold)
    }

    /// Only for this method, and a path and query that hold `path_part`. Empty text matches all.
    pub fn on(self, method: &str, path_part: &str) -> Self {
        Self { method: method.to_owned(), path_part: path_part.to_owned(), ..self }
    }

    /// Starts at this matching call, counted from 1.
    pub fn nth(self, call: usize) -> Self {
        Self { to_spare: call.saturating_sub(1), ..self }
    }

    /// Goes on until [`mend`](super::Cloudflare::mend).
    pub fn always(self) -> Self {
        Self { to_strike: usize::MAX, ..self }
    }

    /// The call takes effect first, so only its reply is lost.
    pub fn after_effect(self) -> Self {
        Self { follows_effect: true, ..self }
    }

    fn new(mishap: Mishap) -> Self {
        let (method, path_part) = Default::default();
        Self { mishap, follows_effect: false, method, path_part, to_spare: 0, to_strike: 1 }
    }

    /// Counts a call, and says whether it fails.
    pub(super) fn strikes(&mut self, method: &str, path: &str) -> bool {
        let matches = (self.method.is_empty() || self.method == method)
            && path.contains(&self.path_part)
            && self.to_strike > 0;
        if !matches {
            return false;
        }
        let is_spared = self.to_spare > 0;
        *(if is_spared { &mut self.to_spare } else { &mut self.to_strike }) -= 1;
        !is_spared
    }
}
