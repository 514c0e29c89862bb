//! An object's text, compressed against a sample of its kind.
//!
//! Objects of one kind differ in little but their names, so each takes a fraction of its length.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use lz4_flex::block::{compress_with_dict, decompress_with_dict};
use parking_lot::Mutex;

use crate::Kind;

/// Each packing reads the whole sample.
const SAMPLE_LIMIT: usize = 8 << 10;

pub(super) struct Packed {
    sample: Arc<[u8]>,
    bytes: Box<[u8]>,
    length: usize,
}

/// The longest text so far has the most fields to offer. A sample goes with its last user.
fn sample_for(kind: Kind, text: &[u8]) -> Arc<[u8]> {
    static SAMPLES: Mutex<BTreeMap<Kind, Weak<[u8]>>> = Mutex::new(BTreeMap::new());
    let (mut samples, start) = (SAMPLES.lock(), &text[..text.len().min(SAMPLE_LIMIT)]);
    let known = samples.get(&kind).and_then(Weak::upgrade);
    let sample = known.filter(|it| it.len() >= start.len()).unwrap_or_else(|| start.into());
    samples.insert(kind, Arc::downgrade(&sample));
    sample
}

impl Packed {
    pub fn new(kind: Kind, text: &str) -> Self {
        let sample = sample_for(kind, text.as_bytes());
        // A fresh copy, so that the larger buffer is given back whole.
        let bytes = compress_with_dict(text.as_bytes(), &sample).as_slice().into();
        Self { sample, bytes, length: text.len() }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    /// What was packed here always unpacks.
    pub fn text(&self) -> String {
        let bytes = decompress_with_dict(&self.bytes, self.length, &self.sample);
        String::from_utf8(bytes.unwrap_or_default()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn texts_unpack_whatever_sample_came_later(
            parts in prop::collection::vec(("[abé]{0,9}", ".{0,40}", 0..9000_usize), 1..6),
        ) {
            let texts = parts.iter().map(|(often, once, times)| often.repeat(*times) + once);
            let pack = |text: String| (Packed::new(Kind::named("v1", "Any"), &text), text);
            for (packed, text) in Vec::from_iter(texts.map(pack)) {
                prop_assert_eq!((packed.len(), packed.text()), (text.len(), text));
            }
        }
    }

    #[test]
    fn a_like_object_takes_little_and_the_sample_goes_with_the_last() {
        let mut random = fastrand::Rng::with_seed(1);
        let common = String::from_iter((0..2000).map(|_| random.alphanumeric()));
        let pack = |name| Packed::new(Kind::named("v1", "Alike"), &format!("{name}{common}"));
        let [first, second] = ["one", "two"].map(pack);
        assert!(second.bytes.len() < 100, "{}", second.bytes.len());
        let sample = Arc::downgrade(&second.sample);
        drop((first, second));
        assert!(sample.upgrade().is_none());
    }
}
