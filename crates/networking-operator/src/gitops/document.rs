//! The document in a file: `networking.yml` as it is, or the spec of a Networking.

use anyhow::{Result, anyhow, bail};
use operator_runtime::{json, parse_documents};

use crate::api::NetworkingSpec;

pub fn parse(file: &str, bytes: &[u8]) -> Result<NetworkingSpec> {
    let mut documents = parse_documents(file, bytes)?;
    if documents.len() > 1 {
        // A manifest may hold its Secret too.
        documents.retain(|document| document["kind"] == "Networking");
        if documents.len() != 1 {
            bail!("{file} has several documents; keep one");
        }
    }
    let Some(mut document) = documents.pop() else {
        bail!("{file} is empty; put a document in it")
    };
    if document["kind"] == "Networking" {
        document = document["spec"].take();
    }
    json::parse(&document.to_string()).map_err(|cause| anyhow!("{file}: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_document_and_a_resource_read_alike() {
        let bare = parse("f", b"spec: {version: v1}").unwrap();
        assert_eq!(bare.spec.version.as_deref(), Some("v1"));
        let resource = "kind: Secret\n---\nkind: Networking\nspec: {spec: {version: v1}}";
        assert_eq!(parse("f", resource.as_bytes()).unwrap(), bare);
    }

    #[test]
    fn a_file_without_one_sound_document_is_an_error() {
        for (text, expected) in [
            ("", "f is empty"),
            ("# nothing\n---\n", "f is empty"),
            ("a: 1\n---\na: 2", "several documents"),
            ("a: [", "not valid YAML"),
            ("just text", "expected an object"),
            ("spec: {version: [hunter2]}", "f: spec"),
        ] {
            let error = format!("{:#}", parse("f", text.as_bytes()).unwrap_err());
            assert!(error.contains(expected) && !error.contains("hunter2"), "{error}");
        }
    }
}
