//! Adding to the optional lists and maps of API objects, which stay absent while they are empty.

use std::collections::BTreeMap;

pub(crate) fn push<T>(list: &mut Option<Vec<T>>, item: T) {
    list.get_or_insert_default().push(item);
}

pub(crate) fn extend<T>(list: &mut Option<Vec<T>>, items: impl IntoIterator<Item = impl Into<T>>) {
    for item in items {
        push(list, item.into());
    }
}

/// Appends the items that the list doesn't hold yet.
pub(crate) fn extend_distinct<T: PartialEq>(
    list: &mut Option<Vec<T>>,
    items: impl IntoIterator<Item = impl Into<T>>,
) {
    for item in items {
        upsert(list, item.into(), T::eq);
    }
}

/// Replaces in place the entry that is the `same` as `item`, or else appends `item`.
pub(crate) fn upsert<T>(list: &mut Option<Vec<T>>, item: T, same: impl Fn(&T, &T) -> bool) {
    let list = list.get_or_insert_default();
    match list.iter_mut().find(|present| same(present, &item)) {
        Some(present) => *present = item,
        None => list.push(item),
    }
}

pub(crate) fn insert_all<V>(
    map: &mut Option<BTreeMap<String, V>>,
    entries: impl IntoIterator<Item = (impl Into<String>, impl Into<V>)>,
) {
    for (key, value) in entries {
        map.get_or_insert_default().insert(key.into(), value.into());
    }
}

pub(crate) fn remove<V>(map: &mut Option<BTreeMap<String, V>>, key: &str) {
    map.take_if(|map| map.remove(key).is_some() && map.is_empty());
}

pub(crate) fn strings(items: impl IntoIterator<Item = impl Into<String>>) -> Option<Vec<String>> {
    let mut list = None;
    extend(&mut list, items);
    list
}

pub(crate) fn items<T>(list: &Option<Vec<T>>) -> &[T] {
    list.as_deref().unwrap_or_default()
}

pub(crate) fn lookup<'a, V>(map: &'a Option<BTreeMap<String, V>>, key: &str) -> Option<&'a V> {
    map.as_ref()?.get(key)
}
