//! The API's envelope: answers, refusals and pages.

use std::collections::BTreeMap;

use k8s_openapi::jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

pub(super) type Outcome<T = Answer> = Result<T, Refusal>;
pub(super) type Query = BTreeMap<String, String>;

pub(super) struct Answer {
    pub result: Value,
    result_info: Option<Value>,
}

#[derive(Debug)]
pub(super) struct Refusal {
    pub status: u16,
    code: u32,
    message: String,
    cause: Option<(u32, String)>,
}

/// How lists are cut into pages.
#[derive(Clone, Copy, Debug)]
pub struct Paging {
    /// No page is longer, whatever was asked for.
    pub longest: usize,
    /// Whether replies have `total_pages`, which the API does not promise.
    pub tells_total_pages: bool,
}

/// One list's `per_page`.
pub(super) struct PageSize {
    pub default: usize,
    pub most: usize,
}

impl Answer {
    pub fn of(result: impl Serialize) -> Self {
        Self { result: json!(result), result_info: None }
    }

    pub fn body(self) -> Value {
        let mut body = json!({"success": true, "errors": [], "messages": []});
        body["result"] = self.result;
        if let Some(info) = self.result_info {
            body["result_info"] = info;
        }
        body
    }
}

impl Refusal {
    pub fn new(status: u16, code: u32, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into(), cause: None }
    }

    pub fn bad_request(code: u32, message: impl Into<String>) -> Self {
        Self::new(400, code, message)
    }

    /// Adds the real cause, which the API puts in `error_chain`.
    pub fn because(self, code: u32, message: impl Into<String>) -> Self {
        Self { cause: Some((code, message.into())), ..self }
    }

    pub fn body(&self) -> Value {
        let mut error = json!({"code": self.code, "message": self.message});
        if let Some((code, message)) = &self.cause {
            error["error_chain"] = json!([{"code": code, "message": message}]);
        }
        json!({"success": false, "errors": [error], "messages": [], "result": null})
    }
}

impl Default for Paging {
    fn default() -> Self {
        Self { longest: usize::MAX, tells_total_pages: true }
    }
}

impl Paging {
    /// The page that `query` asks for. One past the end is empty.
    pub(super) fn page<T>(
        self,
        items: impl Iterator<Item = T>,
        query: &Query,
        size: PageSize,
        show: impl Fn(T) -> Value,
    ) -> Outcome {
        let number = |key: &str, default: usize, most: usize| {
            let given = query.get(key).map_or(Some(default), |text| text.parse().ok());
            given.filter(|number| (1..=most).contains(number)).ok_or_else(|| {
                Refusal::bad_request(1001, format!("{key} must be from 1 to {most}"))
            })
        };
        let page = number("page", 1, 1_000_000)?;
        let per_page = number("per_page", size.default, size.most)?.min(self.longest.max(1));
        let items: Vec<T> = items.collect();
        let total = items.len();
        let shown = items.into_iter().skip((page - 1) * per_page).take(per_page);
        let result: Vec<Value> = shown.map(show).collect();
        let mut info = json!({
            "page": page, "per_page": per_page, "count": result.len(), "total_count": total,
        });
        if self.tells_total_pages {
            info["total_pages"] = json!(total.div_ceil(per_page));
        }
        Ok(Answer { result: result.into(), result_info: Some(info) })
    }
}

pub(super) fn parse<T: DeserializeOwned>(body: &Value) -> Outcome<T> {
    T::deserialize(body)
        .map_err(|error| Refusal::bad_request(9207, format!("the body is invalid: {error}")))
}

pub(super) fn new_id() -> String {
    format!("{:032x}", fastrand::u128(..))
}

pub(super) fn now() -> String {
    format!("{:.6}", Timestamp::now())
}
