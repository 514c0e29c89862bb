//! The mark that says whose a record or rule is.

use sha2::{Digest, Sha256};

const OPENING: &str = "[networking-operator:";
/// The longest comment on the Free plan, and on the others.
const COMMENT_LIMITS: [usize; 2] = [100, 500];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner(pub String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whose<'a> {
    Ours,
    Unmarked,
    /// With that owner's id.
    Another(&'a str),
}

impl Owner {
    pub fn derived(cluster_uid: &str, namespace: &str, name: &str) -> Self {
        Self(hex::encode(&Sha256::digest(format!("{cluster_uid}/{namespace}/{name}"))[..6]))
    }

    pub fn mark(&self) -> String {
        format!("{OPENING}{}]", self.0)
    }

    /// The mark opens a record's comment.
    pub fn of_comment<'a>(&self, comment: Option<&'a str>) -> Whose<'a> {
        let marked = comment.and_then(|text| text.strip_prefix(OPENING)?.split_once(']'));
        marked.map_or(Whose::Unmarked, |(id, _)| self.compare(id))
    }

    /// The mark closes a rule's description. What goes before it is the rule's name.
    pub fn of_description<'a>(&self, description: Option<&'a str>) -> (&'a str, Whose<'a>) {
        let text = description.unwrap_or_default().trim();
        match text.strip_suffix(']').and_then(|text| text.rsplit_once(OPENING)) {
            Some((name, id)) if !id.contains(']') => (name.trim(), self.compare(id)),
            _ => (text, Whose::Unmarked),
        }
    }

    /// The comment of an adopted record: the mark, then as much of the old one as is sure to fit.
    pub fn before_comment(&self, old: Option<&str>) -> String {
        let old = old.unwrap_or_default();
        let limit = COMMENT_LIMITS[usize::from(old.chars().count() > COMMENT_LIMITS[0])];
        let whole: String = format!("{} {old}", self.mark()).chars().take(limit).collect();
        whole.trim_end().into()
    }

    fn compare<'a>(&self, id: &'a str) -> Whose<'a> {
        if id == self.0 { Whose::Ours } else { Whose::Another(id) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_mark_in_its_place_counts() {
        let owner = Owner("a".into());
        let of = |comment| owner.of_comment(Some(comment));
        assert_eq!(of("[networking-operator:a] mail"), Whose::Ours);
        assert_eq!(of("[networking-operator:ab]"), Whose::Another("ab"));
        assert_eq!(of("was [networking-operator:a]"), Whose::Unmarked);
        let of = |description| owner.of_description(Some(description));
        assert_eq!(of(" office [networking-operator:a]"), ("office", Whose::Ours));
        assert_eq!(of("x [networking-operator:a] [networking-operator:b]").1, Whose::Another("b"));
        assert_eq!(of("x [networking-operator:a] [copy]").1, Whose::Unmarked);
    }

    #[test]
    fn an_adopted_comment_stays_within_the_limit_that_it_kept() {
        let comment = |old: &str| Owner("a".into()).before_comment(Some(old));
        assert_eq!(comment(""), "[networking-operator:a]");
        assert_eq!(comment("mail"), "[networking-operator:a] mail");
        assert_eq!(comment(&"é".repeat(100)).chars().count(), 100);
        assert!(comment(&"x".repeat(101)).ends_with(&"x".repeat(101)));
    }

    #[test]
    fn the_derived_id_is_the_start_of_a_sha_256() {
        assert_eq!(Owner::derived("uid", "ns", "name").0, "77c5170e28ec");
    }
}
