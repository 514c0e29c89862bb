//! Reads a zone, or recalls it if nothing calls for a new look.

use std::sync::Arc;

use k8s_openapi::api::core::v1::{Namespace, Secret};
use kube::ResourceExt;
use kube_builders::Digest;
use operator_runtime::{Mode, PAUSED_ANNOTATION, Problem, Reader, is_switched_on, json};

use super::effects::Access;
use super::failure::{Setback, permission};
use super::memory::{Memory, Part, SharedMemory};
use super::secret::{self, Follower};
use super::settings::ZoneFlags;
use crate::api::Networking;
use crate::cipher::MasterKey;
use crate::cloudflare::{Client, Ruleset, Session};
use crate::plan::{self, Desired, Job, LiveZone, Owner, Seen, Trouble, credentials, reason, zone};

/// Any new value has the zone read again at once.
const RESYNC_ANNOTATION: &str = "quintet-operators.dev/resync";

pub struct Observer<'a> {
    pub networking: &'a Networking,
    pub desired: &'a Desired,
    pub reader: &'a Reader<'a>,
    pub client: &'a Arc<Client>,
    pub flags: &'a Arc<ZoneFlags>,
    pub memory: SharedMemory,
    pub master_key: MasterKey,
    pub hold: Option<Trouble>,
}

impl Observer<'_> {
    /// There is no access in `render`, which starts from an empty zone.
    pub async fn observe(&self) -> Result<(LiveZone, Option<Access>), Trouble> {
        if self.reader.mode() == Mode::Render {
            let owner = self.desired.owner_id.as_deref().unwrap_or("derived-in-the-cluster");
            return Ok((self.empty_zone(Owner(owner.into())), None));
        }
        let is_dry_run = self.networking.spec.networking.spec.dry_run == Some(true);
        let (session, owner) = (self.session().await?, self.owner().await?);
        self.begin_round(&session);
        let zone_id = self.zone_id(&session).await?;
        let base = LiveZone {
            id: Some(zone_id.clone()),
            is_dry_run,
            hold: self.hold.clone(),
            ..self.empty_zone(owner)
        };
        let mut zone = self.look(&session, &zone_id, &base).await?;
        if self.drop_stale_grounds(&zone) {
            zone = self.look(&session, &zone_id, &base).await?;
        }
        let (memory, flags) = (self.memory.clone(), self.flags.clone());
        let outside = self.reader.outside();
        Ok((zone, Some(Access { session, zone_id, memory, flags, outside })))
    }

    fn empty_zone(&self, owner: Owner) -> LiveZone {
        LiveZone {
            now: self.reader.now(),
            id: None,
            owner,
            records: Seen::new(Ok(Vec::new())),
            rules: Seen::new(Ok(Ruleset::default())),
            may_do_without_rules: false,
            certificates: Seen::new(Ok(Vec::new())),
            secret: None,
            revoke_after: self.flags.revoke_after,
            is_dry_run: false,
            hold: None,
        }
    }

    async fn session(&self) -> Result<Session, Trouble> {
        let (document, mut secrets) = (&self.networking.spec, Vec::new());
        let given = &document.networking.spec.credentials;
        for name in credentials::secret_names(given) {
            let unreadable = |problem| Trouble::new(reason::CREDENTIALS_UNAVAILABLE, problem);
            secrets.extend(self.reader.referenced::<Secret>(name).await.map_err(unreadable)?);
        }
        let credential = credentials::resolve(given, &secrets, &self.master_key)?;
        let is_verbose = document.spec.verbose == Some(true);
        Ok(Session { client: self.client.clone(), credential, is_verbose })
    }

    async fn owner(&self) -> Result<Owner, Trouble> {
        let known = self.memory.lock().derived_owner.clone();
        if let Some(owner) = self.desired.owner_id.clone().map(Owner).or(known) {
            return Ok(owner);
        }
        let unreadable = |cause: &str| {
            let text = "could not read Namespace kube-system, from which the ownerId is derived";
            let problem =
                Problem::transient(format!("{text}: {cause}; allow that, or set ownerId"));
            Trouble::new(reason::RECONCILE_FAILED, problem)
        };
        let found = self.reader.outside().home().get::<Namespace>("", "kube-system").await;
        let uid = found.map_err(|error| unreadable(&error.message))?.and_then(|it| it.uid());
        let uid = uid.ok_or_else(|| unreadable("there is none"))?;
        let namespace = self.networking.namespace().unwrap_or_default();
        let owner = Owner::derived(&uid, &namespace, &self.networking.name_any());
        Ok(self.memory.lock().derived_owner.insert(owner).clone())
    }

    fn begin_round(&self, session: &Session) {
        let Networking { metadata, spec, .. } = self.networking;
        let spec = Digest::new()
            .add(metadata.uid.as_deref().unwrap_or_default())
            .add([u8::from(metadata.deletion_timestamp.is_some())])
            .add(json::of(&spec.networking).to_string());
        let resync = self.networking.annotations().get(RESYNC_ANNOTATION);
        let triggers = Digest::new()
            .add(session.credential.digest())
            .add(resync.map_or("", String::as_str))
            .add([u8::from(self.is_paused()), u8::from(self.hold.is_some())]);
        let now = self.reader.now();
        self.memory.lock().begin_round(spec.finish(), triggers.finish(), now, self.flags);
    }

    fn is_paused(&self) -> bool {
        is_switched_on(&self.networking.metadata, PAUSED_ANNOTATION)
    }

    async fn zone_id(&self, session: &Session) -> Result<String, Trouble> {
        if let Some(id) = &self.desired.zone_id {
            return Ok(id.clone());
        }
        let domain = &self.desired.domain;
        let look_up = async {
            let failed = |error| Setback::of(error, "look up the zone", permission::ZONE);
            Ok(zone::only_id(domain, &session.zones(domain).await.map_err(failed)?)?)
        };
        self.recall(|memory| &mut memory.zone_id, look_up).await.listing.map(|id| id.to_string())
    }

    async fn look(
        &self,
        session: &Session,
        id: &str,
        base: &LiveZone,
    ) -> Result<LiveZone, Trouble> {
        let list_records = async {
            let failed = |error| Setback::of(error, "list the records", permission::DNS);
            let records = session.records(id).await.map_err(failed)?;
            Ok(match self.desired.zone_id {
                Some(_) => zone::of_domain(&self.desired.domain, records)?,
                None => records,
            })
        };
        let records = self.recall(|memory| &mut memory.records, list_records).await;
        if let Some(it) =
            records.listing.as_ref().err().filter(|it| it.reason == reason::ZONE_MISMATCH)
        {
            return Err(it.clone());
        }
        let list_rules = async {
            let failed = |error| Setback::of(error, "list the rules", permission::RULES);
            session.ruleset(id).await.map_err(failed)
        };
        let rules = self.recall(|memory| &mut memory.rules, list_rules).await;
        let mut zone = LiveZone { records, rules, ..base.clone() };
        zone.may_do_without_rules = self.has_no_rules_to_miss();

        let Some(wanted) = &self.desired.certificate else {
            self.memory.lock().follower = None;
            return Ok(zone);
        };
        match self.secret(wanted).await {
            Ok(secret) => zone.secret = secret,
            Err(trouble) => return Ok(LiveZone { certificates: Seen::new(Err(trouble)), ..zone }),
        }
        let list_certificates = async {
            let failed = |it| Setback::of(it, "list the certificates", permission::CERTIFICATES);
            session.certificates(id).await.map_err(failed)
        };
        zone.certificates = self.recall(|memory| &mut memory.certificates, list_certificates).await;
        Ok(zone)
    }

    fn has_no_rules_to_miss(&self) -> bool {
        let counts = self.networking.status.as_ref().and_then(|status| status.rules);
        self.memory.lock().rules.state.is_forbidden
            && counts.is_none_or(|counts| counts.in_sync == 0)
    }

    /// Read live each time: an old view would have a second certificate issued.
    async fn secret(&self, wanted: &plan::WantedCertificate) -> Result<Option<Secret>, Trouble> {
        let outside = self.reader.outside();
        let secret = outside.home().get::<Secret>(&wanted.namespace, &wanted.secret_name).await;
        let mut memory = self.memory.lock();
        let is_followed = memory.follower.as_ref().is_some_and(|it| it.place == wanted.place());
        if !is_followed && self.reader.mode() == Mode::Run {
            let interval = self.flags.secret_poll_interval;
            memory.follower = Some(Follower::start(outside, self.networking, wanted, interval));
        }
        let secret = secret.map_err(|error| secret::trouble("read", wanted, &error))?;
        let version = secret.as_ref().and_then(ResourceExt::resource_version);
        if version != std::mem::replace(&mut memory.secret_version, version.clone()) {
            memory.drop_listing(Job::Certificate);
        }
        Ok(secret)
    }

    /// Makes the calls of `list` only if the listing is not in memory.
    async fn recall<T>(
        &self,
        part: fn(&mut Memory) -> &mut Part<T>,
        list: impl Future<Output = Result<T, Setback>>,
    ) -> Seen<T> {
        let known = part(&mut self.memory.lock()).listing.clone();
        let listing = match known {
            Some(listing) => listing,
            None => {
                let listed = list.await;
                part(&mut self.memory.lock()).store(listed, self.flags)
            }
        };
        part(&mut self.memory.lock()).seen(listing)
    }

    /// Drops each listing of an earlier pass that a write would rest on. Says if there was one.
    fn drop_stale_grounds(&self, zone: &LiveZone) -> bool {
        let mut memory = self.memory.lock();
        let mut stale = Vec::from(Job::ALL);
        stale.retain(|job| !memory.state(*job).is_fresh);
        if stale.is_empty() || self.is_paused() {
            return false;
        }
        let decision = plan::decide(self.desired, zone);
        stale.retain(|job| decision.writes(*job));
        stale.iter().for_each(|job| memory.drop_listing(*job));
        !stale.is_empty()
    }
}
