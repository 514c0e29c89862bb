//! Zones, and what each plan allows.

use serde_json::{Value, json};

use super::{
    records::Records,
    reply::{new_id, now},
    rulesets::Ruleset,
};

const ACCOUNT_ID: &str = "0123456789abcdef0123456789abcdef";

/// A zone's subscription, which sets its quotas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Plan {
    /// 5 rules, 200 changes a batch, comments of 100 characters
    Free,
    /// 20 rules, 3,500 changes a batch, comments of 500 characters
    Pro,
    /// As Pro, with 100 rules
    Business,
    /// As Pro, with 1,000 rules, the `log` action and TTLs from 30
    Enterprise,
}

impl Plan {
    pub(super) fn most_rules(self) -> usize {
        match self {
            Self::Free => 5,
            Self::Pro => 20,
            Self::Business => 100,
            Self::Enterprise => 1000,
        }
    }

    pub(super) fn largest_batch(self) -> usize {
        if self == Self::Free { 200 } else { 3500 }
    }

    pub(super) fn longest_comment(self) -> usize {
        if self == Self::Free { 100 } else { 500 }
    }

    pub(super) fn shortest_ttl(self) -> u32 {
        if self == Self::Enterprise { 30 } else { 60 }
    }
}

pub(super) struct Zone {
    pub id: String,
    pub name: String,
    pub plan: Plan,
    pub records: Records,
    /// The entry point of the custom rules' phase.
    pub ruleset: Option<Ruleset>,
    created_on: String,
}

impl Zone {
    pub fn new(name: &str, plan: Plan) -> Self {
        let name = name.to_lowercase();
        let records = Records::new(&name, plan);
        Self { id: new_id(), name, plan, records, ruleset: None, created_on: now() }
    }

    pub fn to_json(&self) -> Value {
        let plan = format!("{:?}", self.plan);
        json!({
            "id": self.id,
            "name": self.name,
            "status": "active",
            "paused": false,
            "type": "full",
            "development_mode": 0,
            "name_servers": ["one.ns.example.net", "two.ns.example.net"],
            "original_name_servers": null,
            "original_registrar": null,
            "original_dnshost": null,
            "created_on": self.created_on,
            "modified_on": self.created_on,
            "activated_on": self.created_on,
            "meta": {"phishing_detected": false},
            "owner": {"type": "user"},
            "account": {"id": ACCOUNT_ID, "name": "Stand-in"},
            "plan": {"name": plan, "legacy_id": plan.to_lowercase()},
        })
    }
}
