//! OpenShift Templates: reading one, and filling in its parameters.

use std::cell::Cell;
use std::collections::BTreeMap;

use operator_runtime::{json, parse_documents};
use serde::Deserialize;
use serde_json::{Map, Value};

/// What fits in the ConfigMap that a template is mounted from.
pub const FILE_LIMIT: usize = 1 << 20;
/// The most text that parameters may add.
const EXPANSION_LIMIT: usize = 4 * FILE_LIMIT;

#[derive(Clone, Debug, Deserialize)]
pub struct Template {
    objects: Vec<Map<String, Value>>,
    parameters: Option<Vec<Parameter>>,
    labels: Option<BTreeMap<String, String>>,
}

#[derive(Clone, Debug, Deserialize)]
struct Parameter {
    name: String,
    value: Option<String>,
    generate: Option<String>,
    required: Option<bool>,
}

impl Template {
    pub fn parse(origin: &str, bytes: &[u8]) -> Result<Self, String> {
        if bytes.len() > FILE_LIMIT {
            return Err(format!("{origin}: it is larger than 1 MiB; shorten it"));
        }
        match &parse_documents(origin, bytes).map_err(|error| format!("{error:#}"))?[..] {
            [only] if only["kind"] == "Template" => {
                json::parse(&only.to_string()).map_err(|cause| format!("{origin}: {cause}"))
            }
            _ => Err(format!("{origin}: expected one document, of kind Template")),
        }
    }

    pub fn declares(&self, name: &str) -> bool {
        self.parameters.iter().flatten().any(|parameter| parameter.name == name)
    }

    /// The objects, each with a `metadata` map. A supplied value beats the declared one.
    pub fn process(&self, supplied: &[(&str, &str)]) -> Result<Vec<Value>, String> {
        let values =
            self.parameters.iter().flatten().map(|it| Ok((&*it.name, it.value(supplied)?)));
        let values =
            Values { by_name: values.collect::<Result<_, String>>()?, added: Cell::new(0) };
        let objects = self.objects.iter().enumerate().map(|(index, object)| {
            self.fill(object, &values).map_err(|cause| format!("objects[{index}].{cause}"))
        });
        let objects = objects.collect();
        match values.added.get() {
            ..=EXPANSION_LIMIT => objects,
            _ => Err("its parameters add more than 4 MiB of text; shorten them".into()),
        }
    }

    fn fill(&self, object: &Map<String, Value>, values: &Values<'_>) -> Result<Value, String> {
        let mut object = Value::Object(object.clone());
        if let Some(Value::Object(meta)) = object.get_mut("metadata") {
            let has_reference = |text: &str| references(text).next().is_some();
            meta.retain(|key, it| key != "namespace" || it.as_str().is_some_and(has_reference));
        }
        let mut object = values.in_tree(&object);
        if !object["metadata"].is_object() {
            return Err("metadata: expected a map with a name".into());
        }
        for field in ["labels", "annotations"] {
            let map = &object["metadata"][field];
            if !(map.is_null()
                || map.as_object().is_some_and(|it| it.values().all(Value::is_string)))
            {
                return Err(format!(
                    "metadata.{field}: expected a map of strings; quote the values"
                ));
            }
        }
        for (key, value) in self.labels.iter().flatten() {
            object["metadata"]["labels"][values.in_key(key)] = values.in_key(value).into();
        }
        if object["apiVersion"] == "v1" && object["kind"] == "Route" {
            object["apiVersion"] = "route.openshift.io/v1".into();
        }
        Ok(object)
    }
}

impl Parameter {
    fn value<'a>(&'a self, supplied: &[(&str, &'a str)]) -> Result<&'a str, String> {
        let name = &self.name;
        let given = supplied.iter().find(|(given, _)| given == name).map(|(_, value)| *value);
        let value = given.or(self.value.as_deref()).unwrap_or_default();
        let is_generated = self.generate.as_ref().is_some_and(|how| !how.is_empty());
        match value {
            "" if is_generated && given.is_none() => Err(format!(
                "parameter {name}: a generated value would change on every pass; give it a value"
            )),
            "" if self.required == Some(true) => {
                Err(format!("parameter {name} is required; give it a value"))
            }
            value => Ok(value),
        }
    }
}

struct Values<'a> {
    by_name: BTreeMap<&'a str, &'a str>,
    added: Cell<usize>,
}

/// Each `${NAME}` in `text`: where it starts, and the name.
fn references(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices("${").filter_map(|(start, _)| {
        let rest = &text[start + 2..];
        let (name, after) =
            rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
        (!name.is_empty() && after.starts_with('}')).then_some((start, name))
    })
}

impl Values<'_> {
    fn get(&self, name: &str) -> Option<&str> {
        let value = *self.by_name.get(name)?;
        self.added.set(self.added.get().saturating_add(value.len()));
        (self.added.get() <= EXPANSION_LIMIT).then_some(value)
    }

    /// The value that `text` stands for, if it is `${{NAME}}` and nothing else.
    fn whole(&self, text: &str) -> Option<&str> {
        self.get(text.strip_prefix("${{")?.strip_suffix("}}")?)
    }

    fn in_text(&self, text: &str) -> String {
        let (mut filled, mut done) = (String::new(), 0);
        for (start, name) in references(text) {
            if let Some(value) = self.get(name) {
                filled.extend([&text[done..start], value]);
                done = start + name.len() + "${}".len();
            }
        }
        filled + &text[done..]
    }

    fn in_key(&self, key: &str) -> String {
        self.whole(key).map_or_else(|| self.in_text(key), String::from)
    }

    /// Drops fields that are `null`, as the API server does.
    fn in_tree(&self, tree: &Value) -> Value {
        match tree {
            Value::String(text) => match self.whole(text) {
                Some(value) => serde_json::from_str(value).unwrap_or_else(|_| value.into()),
                None => self.in_text(text).into(),
            },
            Value::Array(items) => items.iter().map(|item| self.in_tree(item)).collect(),
            Value::Object(fields) => {
                let fields =
                    fields.iter().map(|(key, value)| (self.in_key(key), self.in_tree(value)));
                fields.filter(|(_, value)| !value.is_null()).collect()
            }
            scalar => scalar.clone(),
        }
    }
}
