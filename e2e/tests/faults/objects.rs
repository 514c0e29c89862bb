//! A site's namespace, as its user and its garbage collector work on it.

use futures::future::try_join_all;
use kube::api::{DynamicObject, GetParams, Preconditions};

use super::*;

/// A kind and a name.
type Id = (String, String);

pub struct Objects {
    home: Namespace,
    resources: &'static [Kind],
    children: &'static [Kind],
    /// What was there before any trial.
    of_the_chart: BTreeSet<Id>,
    applied: Spec,
}

pub fn id(object: &Value) -> Id {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    (text(&object["kind"]), text(&object["metadata"]["name"]))
}

impl Objects {
    pub async fn new(
        home: &Namespace,
        resources: &'static [Kind],
        children: &'static [Kind],
    ) -> Result<Self> {
        let (of_the_chart, applied) = Default::default();
        let mut objects = Self { home: home.clone(), resources, children, of_the_chart, applied };
        objects.of_the_chart = objects.all().await?.iter().map(id).collect();
        Ok(objects)
    }

    /// Leaves an object out of every list from now on.
    pub fn ignore(&mut self, object: &Value) {
        self.of_the_chart.insert(id(object));
    }

    pub fn is_resource(&self, object: &Value) -> bool {
        self.resources.iter().any(|(_, kind)| object["kind"] == *kind)
    }

    /// Whether it is a user's own Secret or ConfigMap.
    pub fn is_input(&self, object: &Value) -> bool {
        !self.is_resource(object) && self.applied.iter().any(|it| id(it) == id(object))
    }

    /// Deletes what the last spec had and this one lacks, and applies the rest in order.
    pub async fn move_to(&mut self, spec: &Spec) -> Result<()> {
        for old in std::mem::replace(&mut self.applied, spec.clone()).iter().rev() {
            if !spec.iter().any(|new| id(new) == id(old)) {
                self.delete(old).await?;
            }
        }
        for object in spec {
            self.write(object).await.with_context(|| format!("writing {:?}", id(object)))?;
        }
        Ok(())
    }

    /// A resource's spec is replaced whole. An apply that empties a map leaves a `null` there,
    /// which the server then refuses.
    async fn write(&self, object: &Value) -> Result<()> {
        let api = self.home.objects_like(object);
        eventually("a write with no conflict", async || {
            let live = api.get_opt(&id(object).1).await?;
            let Some(mut live) = live.filter(|_| self.is_resource(object)) else {
                return Ok(self.home.put_json(object).await.map(drop));
            };
            let wanted: DynamicObject = serde_json::from_value(object.clone())?;
            (live.metadata.labels, live.metadata.annotations) =
                (wanted.metadata.labels, wanted.metadata.annotations);
            live.data = wanted.data;
            match api.replace(&id(object).1, &PostParams::default(), &live).await {
                Err(kube::Error::Api(status)) if status.is_conflict() || status.is_not_found() => {
                    Err(status.into())
                }
                outcome => Ok(outcome.map(drop).map_err(Into::into)),
            }
        })
        .await?
    }

    /// Watches are served from the API server's cache, which a busy server fills late. A read that
    /// names a version waits for that cache.
    pub async fn wait_until_watches_have_inputs(&self) -> Result<()> {
        for input in self.applied.iter().filter(|it| !self.is_resource(it)) {
            let (api, (_, name)) = (self.home.objects_like(input), id(input));
            let stored = api.get_metadata_opt(&name).await?;
            if let Some(version) = stored.and_then(|it| it.metadata.resource_version) {
                api.get_metadata_with(&name, &GetParams::at(&version)).await?;
            }
        }
        Ok(())
    }

    /// Deletes the resources, and takes off their finalizers.
    pub async fn force_out_resources(&self) -> Result<()> {
        eventually("the resources to go", async || self.force_out(self.resources).await).await
    }

    pub async fn wipe(&mut self) -> Result<()> {
        self.applied.clear();
        let kinds = [self.resources, self.children].concat();
        eventually("the namespace to be empty", async || self.force_out(&kinds).await).await?;
        let events = self.home.objects("Event");
        events.delete_collection(&DeleteParams::default(), &ListParams::default()).await?;
        Ok(())
    }

    async fn force_out(&self, kinds: &[Kind]) -> Result<()> {
        let objects = self.list(kinds).await?;
        for object in &objects {
            self.delete(object).await?;
            if object["metadata"]["finalizers"].is_array() {
                let patch = Patch::Merge(json!({"metadata": {"finalizers": null}}));
                self.home
                    .objects_like(object)
                    .patch(&id(object).1, &PatchParams::default(), &patch)
                    .await?;
            }
        }
        ensure!(objects.is_empty(), "{:?}", Vec::from_iter(objects.iter().map(id)));
        Ok(())
    }

    /// Deletes what has lost its owner, and returns all objects as they were before that.
    ///
    /// The real collector would take half a minute to notice the CRDs.
    pub async fn collect_garbage(&self) -> Result<Vec<Value>> {
        // Owners are listed after their children, so that a new child's owner is seen.
        let children = self.list(self.children).await?;
        let objects = [children, self.list(self.resources).await?].concat();
        let exists = |owner: &Value| objects.iter().any(|it| it["metadata"]["uid"] == owner["uid"]);
        for object in &objects {
            let owners = object["metadata"]["ownerReferences"].as_array();
            if owners.is_some_and(|owners| !owners.iter().any(exists)) {
                self.delete(object).await?;
            }
        }
        Ok(objects)
    }

    pub async fn delete(&self, object: &Value) -> Result<()> {
        let uid = object["metadata"]["uid"].as_str().map(String::from);
        let this_one = Preconditions { uid, resource_version: None };
        let params = DeleteParams::background().preconditions(this_one);
        match self.home.objects_like(object).delete(&id(object).1, &params).await {
            Err(kube::Error::Api(status)) if status.is_not_found() || status.is_conflict() => {
                Ok(())
            }
            outcome => Ok(outcome.map(drop)?),
        }
    }

    pub async fn all(&self) -> Result<Vec<Value>> {
        self.list(&[self.resources, self.children].concat()).await
    }

    /// With the Events, and one object a line.
    pub async fn all_but_secrets(&self) -> Result<String> {
        let mut kinds = [self.resources, self.children, &[("v1", "Event")]].concat();
        kinds.retain(|(_, kind)| *kind != "Secret");
        Ok(self.list(&kinds).await?.iter().map(|object| object.to_string() + "\n").collect())
    }

    async fn list(&self, kinds: &[Kind]) -> Result<Vec<Value>> {
        let mut lists = Vec::new();
        for &(api_version, kind) in kinds {
            let api = self.home.objects((api_version, kind));
            lists.push(async move {
                let listed = api.list(&ListParams::default()).await?;
                anyhow::Ok(listed.into_iter().map(move |mut object| {
                    object.metadata.managed_fields = None;
                    let mut object = json!(object);
                    (object["apiVersion"], object["kind"]) = (json!(api_version), json!(kind));
                    object
                }))
            });
        }
        let objects = try_join_all(lists).await?.into_iter().flatten();
        Ok(objects.filter(|object| !self.of_the_chart.contains(&id(object))).collect())
    }
}
