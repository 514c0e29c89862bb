//! A zone in memory that takes a decision's writes as Cloudflare would.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use crate::api::NetworkingSpec;
use crate::cloudflare::{BATCH_LIMIT, Batch, Record, RecordBody, Rule, RuleBody, Ruleset};
use crate::plan::{Decision, Desired, LiveZone, Owner, Seen, decide, dns, firewall};

pub const OURS: &str = "[networking-operator:us]";
pub const THEIRS: &str = "[networking-operator:us-too]";

/// A document for example.com with these fields, and no certificate unless they ask for one.
pub fn document(fields: Value) -> NetworkingSpec {
    let mut zone = json!({"domain": "example.com", "originCertificate": {"enabled": false}});
    zone.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    serde_json::from_value(json!({"networking": {"spec": zone}})).unwrap()
}

pub fn desired(fields: Value) -> Desired {
    Desired::of(&document(fields)).unwrap()
}

pub fn listed(subdomain: &str, type_: &str, content: &str) -> Value {
    json!({"subdomain": subdomain, "type": type_, "ip": content, "priority": 10})
}

pub fn lines(decision: &Decision) -> Vec<String> {
    let surveys = decision.findings.jobs.iter().flat_map(|job| &job.survey);
    surveys.flat_map(|survey| &survey.due).map(ToString::to_string).collect()
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub records: Vec<Record>,
    pub rules: Vec<Rule>,
    ids: usize,
}

impl Model {
    fn id(&mut self) -> String {
        self.ids += 1;
        self.ids.to_string()
    }

    pub fn add_record(&mut self, name: &str, type_: &str, content: &str, comment: &str) {
        let record = Record {
            id: self.id(),
            name: format!("{name}.example.com").trim_start_matches("@.").into(),
            type_: type_.into(),
            content: Some(content.into()),
            proxied: Some(false),
            ttl: Some(1),
            priority: (type_ == "MX").then_some(10),
            comment: Some(comment.to_owned()).filter(|it| !it.is_empty()),
        };
        self.records.push(record);
    }

    pub fn add_rule(&mut self, description: &str, expression: &str) {
        let (description, expression) = (Some(description.into()), expression.into());
        let body =
            RuleBody { description, action: "block".into(), expression, ..Default::default() };
        let id = self.id();
        self.rules.push(Rule { id, body });
    }

    pub fn seen(&self) -> LiveZone {
        LiveZone {
            now: Timestamp::UNIX_EPOCH,
            id: Some("zone".into()),
            owner: Owner("us".into()),
            records: Seen::new(Ok(self.records.clone())),
            rules: Seen::new(Ok(Ruleset { id: Some("set".into()), rules: self.rules.clone() })),
            may_do_without_rules: false,
            certificates: Seen::new(Ok(Vec::new())),
            secret: None,
            revoke_after: Duration::from_hours(24),
            is_dry_run: false,
            hold: None,
        }
    }

    pub fn pass(&mut self, desired: &Desired) -> Decision {
        let decision = decide(desired, &self.seen());
        for run in dns::batches(&decision.records) {
            self.run(dns::batch_of(run));
        }
        let known = Vec::from_iter(self.rules.iter().map(|rule| rule.id.clone()));
        let mut rules = firewall::applied(&decision.rules, &self.rules);
        for rule in rules.iter_mut().filter(|rule| !known.contains(&rule.id)) {
            rule.id = self.id();
        }
        self.rules = rules;
        decision
    }

    fn run(&mut self, Batch { deletes, patches, posts }: Batch) {
        assert!(deletes.len() + patches.len() + posts.len() <= BATCH_LIMIT);
        for gone in deletes {
            self.remove(&gone.id);
        }
        for body in patches.into_iter().chain(posts) {
            let RecordBody { id, name, type_, content, proxied, ttl, priority, comment } = body;
            let old = id.as_ref().map(|id| self.remove(id));
            assert!(old.as_ref().is_none_or(|old| old.type_ == type_), "a type can't be patched");
            let (id, comment) =
                (id.unwrap_or_else(|| self.id()), comment.or(old.and_then(|it| it.comment)));
            let (content, ttl) = (Some(content), Some(ttl));
            self.records.push(Record { id, name, type_, content, proxied, ttl, priority, comment });
        }
    }

    fn remove(&mut self, id: &str) -> Record {
        self.records.remove(self.records.iter().position(|record| record.id == id).unwrap())
    }
}
