//! The seeded source of every choice in a case.

use std::cell::RefCell;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub struct Dice {
    rng: RefCell<fastrand::Rng>,
    mistake_rate: f64,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        // Mostly low, since one mistake hides the next.
        let mistake_rate = [0.0, 0.02, 0.05, 0.25][rng.usize(..4)];
        Self { rng: RefCell::new(rng), mistake_rate }
    }

    pub fn flip(&self) -> bool {
        self.rng.borrow_mut().bool()
    }

    /// Whether to make a mistake here.
    pub fn slips(&self) -> bool {
        self.rng.borrow_mut().f64() < self.mistake_rate
    }

    pub fn any<T: Clone>(&self, choices: &[T]) -> T {
        choices[self.rng.borrow_mut().usize(..choices.len())].clone()
    }

    /// Usually one of `good`. Which is which only steers the odds: the server is the judge.
    pub fn pick<T: Clone>(&self, good: &[T], bad: &[T]) -> T {
        self.any(if self.slips() { bad } else { good })
    }

    /// As [`pick`](Self::pick). `x*64` stands for 64 times `x`.
    pub fn text(&self, good: &[&str], bad: &[&str]) -> String {
        let text = self.pick(good, bad);
        match text.split_once('*').and_then(|(unit, times)| Some((unit, times.parse().ok()?))) {
            Some((unit, times)) => unit.repeat(times),
            None => text.to_owned(),
        }
    }

    pub fn maybe<T>(&self, make: impl FnOnce() -> T) -> Option<T> {
        self.flip().then(make)
    }

    /// One to `most` values, or none by mistake.
    pub fn some<T>(&self, most: usize, make: impl Fn() -> T) -> Vec<T> {
        let count = if self.slips() { 0 } else { self.rng.borrow_mut().usize(1..=most) };
        (0..count).map(|_| make()).collect()
    }

    pub fn one_of<T>(&self, makers: &[&dyn Fn() -> T]) -> T {
        self.any(makers)()
    }

    /// Calls up to `most` of a builder's methods, in any order and with repeats.
    pub fn steps<B>(&self, builder: B, most: usize, steps: &[&dyn Fn(B) -> B]) -> B {
        let count = self.rng.borrow_mut().usize(..=most);
        (0..count).fold(builder, |builder, _| self.any(steps)(builder))
    }

    pub fn count(&self) -> i32 {
        self.pick(&[0, 1, 2, 30, 599], &[-1, i32::MIN, 600, i32::MAX])
    }

    pub fn port(&self) -> i32 {
        self.pick(&[1, 53, 80, 443, 8080, 9090, 10250, 65535], &[0, -1, 65536])
    }

    pub fn port_name(&self) -> String {
        self.text(
            &["http", "dns", "grpc", "web-2", "8a", "metrics", "p*15"],
            &["", "80", "a--b", "HTTP", "-a", "a.b", "p*16", "p*64"],
        )
    }

    pub fn name(&self) -> String {
        self.text(
            &["web", "db-0", "x", "n*63"],
            &[
                "", "Web", "a.b", "1st", "-a", "a_b", "a..b", "..", "a/b", "a%b", "a:b", "é",
                "n*64", "n*253", "n*254",
            ],
        )
    }

    pub fn data_key(&self) -> String {
        self.text(
            &["key", "tls.crt", "tls.key", "A_b-c", ".hidden", "k*253"],
            &["", ".", "..", "..data", "a/b", "a b", "é", "k*254"],
        )
    }

    pub fn quantity(&self) -> String {
        self.text(
            &[
                "0", "1", "2", "0.5", "500m", "4Mi", "1Gi", "1024Mi", "1e3", "+2", ".5", "5.",
                "1E", "0.1m", "0.2m",
            ],
            &["", "-1", "1GB", "1 Gi", "1.2.3", "1K", "1e", "1e1.5", "one", " 1 ", "-0"],
        )
    }
}

/// A value as a user would write it in a custom resource. Nulls stand for absent fields.
pub fn users<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).expect("the generators write JSON of the right shape")
}
