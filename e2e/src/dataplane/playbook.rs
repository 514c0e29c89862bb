//! Telling from an inline playbook's text how its run would go.

use std::{collections::BTreeSet, time::Duration};

use serde_json::Value;

use crate::manifest;

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Course {
    pub(super) time: Duration,
    pub(super) fails: bool,
}

impl Course {
    pub(super) const ENDLESS: Self = Self { time: Duration::MAX, fails: false };
}

/// A playbook's name, and whatever else is not understood, succeeds at once.
pub(super) fn course(playbook: &str) -> Course {
    let documents = manifest::parse::<Vec<Value>>(playbook).unwrap_or_default();
    let tasks = documents.iter().flatten().filter_map(|play| play["tasks"].as_array()).flatten();
    let mut run = Run::default();
    for task in tasks.filter(|task| task["when"].is_null() && task["ignore_errors"] != true) {
        let module = |name: &str| task.get(name).or(task.get(format!("ansible.builtin.{name}")));
        let script = module("command").or(module("shell")).map(|it| it.get("cmd").unwrap_or(it));
        let mut commands = script.and_then(Value::as_str).unwrap_or_default().split(['\n', ';']);
        if module("fail").is_some() || !commands.all(|command| run.succeeds_at(command)) {
            return Course { time: run.time, fails: true };
        }
    }
    Course { time: run.time, fails: false }
}

#[derive(Default)]
struct Run<'a> {
    time: Duration,
    /// The runner starts in an empty folder, so a file there was named by an earlier command.
    mentioned: BTreeSet<&'a str>,
}

impl<'a> Run<'a> {
    fn succeeds_at(&mut self, command: &'a str) -> bool {
        let words: Vec<_> = command.split_whitespace().filter(|it| !it.starts_with('-')).collect();
        let succeeds = match words[..] {
            ["sleep", seconds] => {
                let seconds = seconds.parse().unwrap_or_default();
                let time = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
                self.time = self.time.saturating_add(time);
                true
            }
            ["false" | "/bin/false"] => false,
            ["exit", code] => code == "0",
            ["cp" | "mv", file, _] | ["cat", file] => {
                file.contains(['/', '$', '{', '<']) || self.mentioned.contains(file)
            }
            _ => true,
        };
        self.mentioned.extend(words);
        succeeds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commands_decide() {
        let after = |seconds, fails| Course { time: Duration::from_secs(seconds), fails };
        for (tasks, wanted) in [
            ("{command: sleep 2}, {shell: {cmd: sleep 1}}", after(3, false)),
            ("{command: sleep infinity}", Course::ENDLESS),
            ("{ansible.builtin.shell: 'sleep 1; cp a b; sleep 5'}", after(1, true)),
            ("{shell: 'touch a; cp a b'}", after(0, false)),
            ("{fail: {msg: stop}}", after(0, true)),
            ("{command: /bin/false, ignore_errors: true}", after(0, false)),
        ] {
            assert_eq!(course(&format!("- tasks: [{tasks}]")), wanted, "{tasks}");
        }
        assert_eq!(course("\nsome.collection.playbook\n\n"), Course::default());
    }
}
