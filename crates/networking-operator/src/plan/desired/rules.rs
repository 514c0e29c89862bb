//! The wanted rules, and their order.

use std::collections::HashSet;

use operator_runtime::given;
use serde_json::Map;

use super::expression::Scope;
use super::{ROOT, Remarks};
use crate::api::{Rule, ZoneSpec};
use crate::cloudflare::RuleBody;
use crate::plan::mark::Owner;

/// In the order in which Cloudflare's former firewall ran rules of one priority.
const ACTIONS: [&str; 6] =
    ["log", "allow", "challenge", "managed_challenge", "js_challenge", "block"];
const EXPRESSION_LIMIT: usize = 4096;

#[derive(Clone, Debug)]
pub struct WantedRule {
    /// The prefix, a space and the description, as upstream joins them.
    title: String,
    action: &'static str,
    pub expression: String,
}

impl WantedRule {
    pub fn name(&self) -> &str {
        self.title.trim()
    }

    pub fn body(&self, owner: &Owner) -> RuleBody {
        let skips = self.action == "allow";
        RuleBody {
            description: Some(format!("{} {}", self.title, owner.mark())),
            action: if skips { "skip" } else { self.action }.into(),
            action_parameters: skips
                .then(|| Map::from_iter([("ruleset".into(), "current".into())])),
            expression: self.expression.clone(),
            enabled: Some(true),
        }
    }
}

pub(super) fn wanted(zone: &ZoneSpec, domain: &str, remarks: &mut Remarks) -> Vec<WantedRule> {
    let (mut ranked, mut descriptions) = (Vec::new(), HashSet::new());
    let prefix = zone.prefix.as_deref().unwrap_or_default();
    for (index, rule) in zone.rules.iter().enumerate() {
        let field = format!("{ROOT}.rules[{index}]");
        remarks.unknown(&field, &rule.unknown);
        let description = given(&rule.description).unwrap_or_default();
        if description.trim().is_empty() || !descriptions.insert(description.trim()) {
            let text = format!("is {description:?}; give each rule a description of its own");
            remarks.error(&format!("{field}.description"), text);
        }
        let priority = rule.priority.unwrap_or(0);
        if priority < 0 {
            remarks.error(&format!("{field}.priority"), "is negative; give 1 or more, or none");
        }
        let expression = Scope { zone, domain, remarks }.expression(&field, &rule.filters);
        if expression.len() > EXPRESSION_LIMIT {
            let length = expression.len();
            let text = format!("has {length} characters of {EXPRESSION_LIMIT}; split the rule");
            remarks.error(&field, text);
        }
        match rank_of_action(rule) {
            Ok(rank) => {
                let title = format!("{prefix} {description}");
                let wanted = WantedRule { title, action: ACTIONS[rank], expression };
                ranked.push(((priority == 0, priority, rank), wanted));
            }
            Err(text) => remarks.error(&format!("{field}.action"), text),
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, rule)| rule).collect()
}

fn rank_of_action(rule: &Rule) -> Result<usize, String> {
    let action = given(&rule.action).unwrap_or_default();
    let unknown = || format!("is {action:?}, and must be one of {}", ACTIONS.join(", "));
    ACTIONS.iter().position(|known| *known == action).ok_or_else(unknown)
}
