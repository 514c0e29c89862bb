//! One operator in a namespace of its own, behind the proxy.

use std::time::Instant;

use e2e::{
    Operator,
    proxy::{Passage, Proxy},
};

use super::*;
use crate::faults::{leaks::MARKER, objects::Objects, scenarios::Scenario, state::State};

/// Retries come soon. No other timer fires, so a recovery is the operator's own.
const FLAGS: [&str; 4] =
    ["--backoff-min=20ms", "--backoff-max=200ms", "--watch-backoff-max=200ms", "--log-level=debug"];
/// Only time can show that nothing more happens. It outlasts the longest backoff.
const QUIET: Duration = Duration::from_millis(400);

pub struct Trial {
    pub scenario: Box<dyn Scenario>,
    pub dice: Rng,
    pub objects: Objects,
    pub proxy: Proxy,
    /// Runs the operator with the proxy before every server but its own cluster's.
    pub direct: OperatorCommand,
    /// What is being tried, for the message of a failure.
    pub case: String,
    pub home: Namespace,
    installed: OperatorCommand,
    operator: Option<Operator>,
}

/// A spec, and where creating it ends when nothing goes wrong.
pub struct Goal {
    pub spec: Spec,
    pub state: State,
    /// How many writes that took.
    pub writes: usize,
}

impl Trial {
    pub async fn new(plane: &ControlPlane, scenario: Box<dyn Scenario>, dice: Rng) -> Result<Self> {
        let home = plane.namespace("faults").await?;
        let values = scenario.chart_values(&home).await?;
        let site = e2e::Site::new(home.clone(), scenario.operator(), &values).await?;
        let installed = site.command.args(FLAGS).quiet();
        let objects = Objects::new(&home, scenario.resources(), scenario.children()).await?;
        let (proxy, direct) = (Proxy::before(&installed).await?, installed.clone());
        let case = "setting up".into();
        Ok(Self { scenario, dice, objects, proxy, direct, case, home, installed, operator: None })
    }

    /// Stops the operator, and takes away all that earlier trials left.
    pub async fn begin(&mut self, case: impl Into<String>) -> Result<()> {
        self.kill().await?;
        self.case = case.into();
        self.objects.wipe().await?;
        self.proxy = Proxy::before(&self.installed).await?;
        let flags = self.scenario.begin(&self.home, &mut self.proxy).await?;
        self.proxy.command = self.proxy.command.clone().args(&flags);
        self.direct = self.installed.clone().args(flags);
        Ok(())
    }

    pub async fn start(&mut self, flags: &[&str]) -> Result<()> {
        let command = self.proxy.command.clone().args(flags.iter().copied());
        self.operator.insert(command.spawn()?).wait_until_ready().await
    }

    pub async fn kill(&mut self) -> Result<()> {
        self.check_for_leaks().await?;
        self.operator = None;
        Ok(())
    }

    pub fn operator(&mut self) -> Result<&mut Operator> {
        self.operator.as_mut().context("the operator isn't running")
    }

    pub fn end_of_log(&self) -> String {
        let log = self.operator.as_ref().map(Operator::log).unwrap_or_default();
        let lines: Vec<_> = log.lines().filter(|line| !line.contains("DEBUG")).collect();
        lines[lines.len().saturating_sub(15)..].join("\n")
    }

    /// Draws a spec, and creates it undisturbed. The operator is left running.
    pub async fn goal(&mut self) -> Result<Goal> {
        let spec = self.scenario.draw(&mut self.dice);
        self.begin("an undisturbed run").await?;
        self.start(&[]).await?;
        self.apply(&spec).await?;
        let state = self.rest_when(|site, all| site.all_are_ready(all)).await?;
        Ok(Goal { spec, state, writes: self.proxy.writes().len() })
    }

    /// Deletes the resources of `goal`, which has been reached, and sees where that ends.
    pub async fn goal_of_deleting(&mut self, goal: &Goal) -> Result<Goal> {
        let spec: Spec =
            goal.spec.iter().filter(|it| !self.objects.is_resource(it)).cloned().collect();
        let earlier = self.proxy.writes().len();
        self.apply(&spec).await?;
        let state = self.rest_when(|_, all| all.is_empty()).await?;
        Ok(Goal { spec, state, writes: self.proxy.writes().len() - earlier })
    }

    /// Three goals in a row: a spec, another, and the deletion of that.
    pub async fn story(&mut self) -> Result<[Goal; 3]> {
        let (first, second) = (self.goal().await?, self.goal().await?);
        let gone = self.goal_of_deleting(&second).await?;
        Ok([first, second, gone])
    }

    pub async fn apply(&mut self, spec: &Spec) -> Result<()> {
        self.objects.move_to(&self.completed(spec)).await
    }

    /// The manifests as they are applied.
    pub fn completed(&self, spec: &Spec) -> Spec {
        spec.iter().map(|it| self.scenario.completed(it.clone())).collect()
    }

    pub async fn go_to(&mut self, goal: &Goal) -> Result<()> {
        self.apply(&goal.spec).await?;
        self.arrive(goal).await
    }

    /// Waits until the operator is idle and all is as in `goal`.
    pub async fn arrive(&mut self, goal: &Goal) -> Result<()> {
        eventually("the end state of an undisturbed run", async || self.is_at(goal).await).await
    }

    pub async fn is_at(&mut self, goal: &Goal) -> Result<()> {
        self.matches(goal).await?;
        self.is_idle().await
    }

    pub async fn matches(&self, goal: &Goal) -> Result<()> {
        let (state, resources) = self.look().await?;
        state.must_equal(&goal.state)?;
        ensure!(resources.iter().all(is_current), "a status is about an earlier spec");
        Ok(())
    }

    /// Waits until `accept` holds for the resources and nothing moves any more.
    pub async fn rest_when(&mut self, accept: fn(&Self, &[Value]) -> bool) -> Result<State> {
        eventually("things to come to rest", async || {
            let writes = self.proxy.writes().len();
            let (state, resources) = self.look().await?;
            let statuses = Value::from_iter(resources.iter().map(|it| it["status"].clone()));
            ensure!(resources.iter().all(is_current) && accept(self, &resources), "{statuses}");
            self.objects.wait_until_watches_have_inputs().await?;
            tokio::time::sleep(QUIET).await;
            self.is_idle().await?;
            self.look().await?.0.must_equal(&state)?;
            ensure!(self.proxy.writes().len() == writes, "{:?}", self.proxy.writes().last());
            Ok(state)
        })
        .await
    }

    /// Waits for a cut, or a pause in the operator's writes, whatever has come of them.
    pub async fn lull(&self) -> Result<()> {
        let start = Instant::now();
        eventually("the writes to stop", async || {
            let last = self.proxy.writes().pop();
            let since = last.as_ref().map_or(start, |write| write.at.max(start));
            ensure!(since.elapsed() > QUIET || self.proxy.has_cut().await, "{last:?}");
            Ok(())
        })
        .await
    }

    /// Of the writes after the first `earlier`. A mark on a resource itself counts as status.
    pub fn writes_beside_status(&self, earlier: usize) -> Vec<Passage> {
        let mut writes = self.proxy.writes().split_off(earlier);
        let is_status = |path: &str| {
            path.ends_with("/status")
                || path.ends_with("/events")
                || path.contains("dataplanedeployments/")
        };
        writes.retain(|write| !is_status(&write.path));
        writes
    }

    pub fn ensure_only_status_was_written(&self, earlier: usize) -> Result<()> {
        let writes = self.writes_beside_status(earlier);
        ensure!(writes.is_empty(), "it wrote: {writes:?}");
        Ok(())
    }

    pub fn all_are_ready(&self, resources: &[Value]) -> bool {
        resources.iter().all(|resource| self.scenario.is_ready(resource))
    }

    /// The state, and the resources as they are.
    async fn look(&self) -> Result<(State, Vec<Value>)> {
        let mut objects = self.objects.collect_garbage().await?;
        let (mut state, ignored) = (State::default(), self.scenario.incidental_fields());
        for object in objects.iter().filter(|it| !self.objects.is_input(it)) {
            let (kind, name) = crate::faults::objects::id(object);
            state.add(format!("{kind}/{name}"), object, ignored);
        }
        state.add("outside".into(), &self.scenario.outside().await?, ignored);
        objects.retain(|object| self.objects.is_resource(object));
        objects.iter().try_for_each(check_conditions)?;
        Ok((state, objects))
    }

    async fn is_idle(&mut self) -> Result<()> {
        self.operator()?.ensure_running()?;
        self.operator()?.ensure_idle().await
    }

    /// Also fails if the operator has panicked.
    pub async fn check_for_leaks(&self) -> Result<()> {
        let Some(operator) = &self.operator else { return Ok(()) };
        let (log, metrics) = (operator.log(), operator.metrics().await?);
        ensure!(!log.contains("panicked"), "the operator has panicked");
        let objects = self.objects.all_but_secrets().await?;
        for secret in self.scenario.other_secrets().iter().map(String::as_str).chain([MARKER]) {
            leaks::check("the log", &log, secret)?;
            leaks::check("the metrics", &metrics, secret)?;
            leaks::check("an object or an Event", &objects, secret)?;
        }
        Ok(())
    }
}

fn is_current(resource: &Value) -> bool {
    let observed = &resource["status"]["observedGeneration"];
    observed.is_null() || *observed == resource["metadata"]["generation"]
}

/// kstatus must read from `Reconciling` and `Stalled` what `Ready` says.
fn check_conditions(resource: &Value) -> Result<()> {
    let [ready, reconciling, stalled] =
        ["Ready", "Reconciling", "Stalled"].map(|it| &e2e::condition(resource, it)["status"]);
    let holding = [ready, reconciling, stalled].iter().filter(|it| ***it == "True").count();
    let is_unseen = resource["status"]["conditions"].is_null();
    ensure!(holding == 1 || is_unseen, "its conditions disagree: {}", resource["status"]);
    Ok(())
}
