use kube_builders::rollout::{State, is_complete, state};
use serde_json::{Value, json};

use crate::from_json;

fn deployment(wanted: Option<i32>, observed: i64, [total, updated, ready]: [i32; 3]) -> Value {
    json!({
        "metadata": {"generation": 2},
        "spec": {"replicas": wanted},
        "status": {
            "observedGeneration": observed,
            "replicas": total,
            "updatedReplicas": updated,
            "readyReplicas": ready,
        },
    })
}

#[test]
fn complete_needs_the_current_generation_and_all_three_counts() {
    for (wanted, observed, counts, expected) in [
        (Some(2), 2, [2, 2, 2], State::Complete),
        (None, 2, [1, 1, 1], State::Complete),
        (Some(2), 1, [2, 2, 2], State::Unobserved),
        (Some(2), 2, [3, 2, 2], State::Progressing),
        (Some(2), 2, [2, 1, 2], State::Progressing),
        (Some(2), 2, [2, 2, 1], State::Progressing),
        (Some(2), 2, [3, 3, 3], State::Progressing),
    ] {
        let deployment = from_json(deployment(wanted, observed, counts));
        assert_eq!(state(&deployment), expected, "{wanted:?} {observed} {counts:?}");
        assert_eq!(is_complete(&deployment), expected == State::Complete);
    }
}

#[test]
fn scaled_to_zero_is_complete_although_the_server_omits_zeros() {
    let json = json!({"spec": {"replicas": 0}, "status": {"observedGeneration": 1}});
    assert!(is_complete(&from_json(json)));
}

#[test]
fn only_a_current_and_incomplete_rollout_can_be_stalled() {
    for (condition, status, observed, counts, expected) in [
        ("Progressing", "False", 2, [2, 1, 1], State::Stalled),
        ("ReplicaFailure", "True", 2, [0, 0, 0], State::Stalled),
        ("Progressing", "True", 2, [2, 1, 1], State::Progressing),
        ("Progressing", "False", 1, [2, 1, 1], State::Unobserved),
        ("Progressing", "False", 2, [1, 1, 1], State::Complete),
    ] {
        let mut json = deployment(Some(1), observed, counts);
        json["status"]["conditions"] = json!([{"type": condition, "status": status}]);
        assert_eq!(state(&from_json(json)), expected, "{condition} {status}");
    }
}
