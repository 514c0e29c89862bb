//! The API's routes, over one account's state. No I/O.

use anyhow::Result;
use axum::extract;
use http::Uri;
use serde_json::{Value, json};

use super::{
    Paging, Record,
    origin_ca::OriginCa,
    reply::{Answer, Outcome, PageSize, Query, Refusal},
    rulesets::{PHASE, Ruleset},
    zones::Zone,
};

const ZONES: PageSize = PageSize { default: 20, most: 50 };
const RECORDS: PageSize = PageSize { default: 100, most: 5000 };
const CERTIFICATES: PageSize = PageSize { default: 20, most: 50 };

pub(super) struct Account {
    pub zones: Vec<Zone>,
    pub origin_ca: OriginCa,
    pub paging: Paging,
}

pub(super) struct Request {
    method: String,
    path: String,
    query: Query,
    body: Value,
}

impl Request {
    /// `uri` starts below the base URL.
    pub fn new(method: &str, uri: &Uri, body: Value) -> Self {
        let query = extract::Query::try_from_uri(uri).map(|query| query.0).unwrap_or_default();
        Self { method: method.to_owned(), path: uri.path().to_owned(), query, body }
    }

    fn allows(&self, filter: &str, value: &str) -> bool {
        self.query.get(filter).is_none_or(|wanted| wanted.eq_ignore_ascii_case(value))
    }

    fn no_route(&self) -> Refusal {
        Refusal::new(404, 7000, format!("the stand-in has no {} {}", self.method, self.path))
    }
}

impl Account {
    pub fn new() -> Result<Self> {
        Ok(Self { zones: Vec::new(), origin_ca: OriginCa::new()?, paging: Paging::default() })
    }

    pub fn answer(&mut self, request: &Request) -> Outcome {
        let (paging, Request { query, body, .. }) = (self.paging, request);
        let segments: Vec<&str> = request.path.split('/').skip(1).collect();
        match (request.method.as_str(), segments.as_slice()) {
            ("GET", ["zones"]) => {
                let zones = self.zones.iter().filter(|zone| request.allows("name", &zone.name));
                paging.page(zones, query, ZONES, Zone::to_json)
            }
            ("GET", ["zones", id]) => Ok(Answer::of(self.zone(id)?.to_json())),
            (_, ["zones", id, "dns_records", rest @ ..]) => {
                records(self.zone(id)?, rest, request, paging)
            }
            (_, ["zones", id, "rulesets", rest @ ..]) => rulesets(self.zone(id)?, rest, request),
            (_, ["zones", _, "firewall", "rules", ..] | ["zones", _, "filters", ..]) => {
                Err(Refusal::new(410, 10020, "this API has ended: use the Rulesets API"))
            }
            ("GET", ["certificates"]) => {
                let id = self.zone(query.get("zone_id").map_or("", String::as_str))?.id.clone();
                let valid = self.origin_ca.of_zone(&id).filter(|it| it.revoked_at.is_none());
                paging.page(valid, query, CERTIFICATES, |certificate| json!(certificate))
            }
            ("POST", ["certificates"]) => self.origin_ca.issue(body, &self.zones).map(Answer::of),
            ("GET", ["certificates", id]) => self.origin_ca.get(id).map(Answer::of),
            ("DELETE", ["certificates", id]) => {
                Ok(Answer::of(json!({"id": id, "revoked_at": self.origin_ca.revoke(id)?})))
            }
            _ => Err(request.no_route()),
        }
    }

    fn zone(&mut self, id: &str) -> Outcome<&mut Zone> {
        let found = self.zones.iter_mut().find(|zone| zone.id == id);
        found.ok_or_else(|| Refusal::new(404, 7003, format!("there is no zone {id:?}")))
    }
}

fn records(zone: &mut Zone, path: &[&str], request: &Request, paging: Paging) -> Outcome {
    let (records, body) = (&mut zone.records, &request.body);
    match (request.method.as_str(), path) {
        ("GET", []) => {
            let is_asked_for = |record: &&Record| {
                request.allows("name", &record.name) && request.allows("type", &record.kind)
            };
            let listed = records.iter().filter(is_asked_for);
            return paging.page(listed, &request.query, RECORDS, Record::to_json);
        }
        ("POST", []) => records.post(body),
        ("POST", ["batch"]) => records.batch(body),
        ("GET", [id]) => records.get(id).map(Record::to_json),
        ("PATCH", [id]) => records.patch(id, body),
        ("PUT", [id]) => records.put(id, body),
        ("DELETE", [id]) => records.delete(id).map(|_| json!({"id": id})),
        _ => Err(request.no_route()),
    }
    .map(Answer::of)
}

fn rulesets(zone: &mut Zone, path: &[&str], request: &Request) -> Outcome {
    let (plan, body) = (zone.plan, &request.body);
    match (request.method.as_str(), path, &mut zone.ruleset) {
        ("GET", ["phases", PHASE, "entrypoint"], Some(_)) => {}
        ("GET", ["phases", phase, "entrypoint"], _) => {
            return Err(Refusal::new(404, 10003, format!("{phase} has no entry point")));
        }
        ("POST", [], Some(_)) => {
            return Err(Refusal::bad_request(20217, "the phase has an entry point already"));
        }
        ("POST", [], absent) => *absent = Some(Ruleset::new(body, plan)?),
        (method, [id, rest @ ..], Some(ruleset)) if ruleset.id == *id => match (method, rest) {
            ("GET", []) => {}
            ("POST", ["rules"]) => ruleset.add(body, plan)?,
            ("PATCH", ["rules", rule]) => ruleset.patch(rule, body, plan)?,
            ("DELETE", ["rules", rule]) => ruleset.delete(rule)?,
            _ => return Err(request.no_route()),
        },
        _ => return Err(request.no_route()),
    }
    Ok(Answer::of(&zone.ruleset))
}
