//! Resource quantities such as `500m` and `1Gi`, compared by value.
//!
//! The API server rewrites a quantity in its own spelling, so the text that comes back may differ
//! from the text that was sent.

use std::cmp::Ordering;

/// The API server keeps nine decimal places.
const NANO: i64 = -9;

/// Whether `text` is a quantity: a decimal number, then optionally an exponent (`e3`), a decimal
/// suffix (`n`, `u`, `m`, `k`, `M` … `E`) or a binary one (`Ki` … `Ei`).
///
/// ```
/// use kube_builders::quantity::is_valid;
///
/// assert!(is_valid("1.5Gi"));
/// assert!(!is_valid("1.5GB"));
/// ```
#[must_use]
pub fn is_valid(text: &str) -> bool {
    Amount::parse(text).is_some()
}

/// Whether two quantities stand for the same amount. Text that is no quantity equals only itself.
///
/// ```
/// use kube_builders::quantity::same_value;
///
/// assert!(same_value("0.5", "500m"));
/// assert!(same_value("1Gi", "1024Mi"));
/// assert!(!same_value("1Gi", "1G"));
/// ```
#[must_use]
pub fn same_value(left: &str, right: &str) -> bool {
    left == right || compare(left, right) == Some(Ordering::Equal)
}

/// Orders two quantities by amount, or gives `None` if either is no quantity.
///
/// The arithmetic is exact at any size. Like the API server, it first rounds anything finer than
/// `1n` away from zero.
///
/// ```
/// use kube_builders::quantity::compare;
/// use std::cmp::Ordering;
///
/// assert_eq!(compare("1G", "1Gi"), Some(Ordering::Less));
/// assert_eq!(compare("1G", "plenty"), None);
/// ```
#[must_use]
pub fn compare(left: &str, right: &str) -> Option<Ordering> {
    Some(Amount::parse(left)?.cmp(&Amount::parse(right)?))
}

/// `digits × 10^exponent`, with no zero at either end of `digits`, so that each amount has one form.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Amount {
    negative: bool,
    /// Least significant first; empty for zero.
    digits: Vec<u8>,
    exponent: i64,
}

impl Amount {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, rest) = split_digits(unsigned);
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let (power_of_ten, power_of_1024) = scale(suffix)?;
        let mut amount = Self {
            negative: text.starts_with('-'),
            digits: whole.bytes().chain(fraction.bytes()).rev().map(|digit| digit - b'0').collect(),
            exponent: i64::from(power_of_ten) - i64::try_from(fraction.len()).ok()?,
        };
        for _ in 0..power_of_1024 {
            amount.multiply_and_add(1024, 0);
        }
        Some(amount.normalized().rounded_up_to(NANO))
    }

    /// Rounds away from zero to a multiple of `10^exponent`.
    pub(crate) fn rounded_up_to(mut self, exponent: i64) -> Self {
        if self.digits.is_empty() || self.exponent >= exponent {
            return self;
        }
        let dropped = usize::try_from(exponent - self.exponent).unwrap_or(usize::MAX);
        self.digits.drain(..dropped.min(self.digits.len()));
        self.exponent = exponent;
        // The lowest digit is never zero, so something was lost.
        self.multiply_and_add(1, 1);
        self.normalized()
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.negative
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.exponent >= 0
    }

    /// The size rounded up to a whole number, if that fits.
    pub(crate) fn to_whole(&self) -> Option<u64> {
        let whole = self.clone().rounded_up_to(0);
        let scale = 10_u64.checked_pow(whole.exponent.try_into().ok()?)?;
        let push_digit = |sum: u64, &digit: &u8| sum.checked_mul(10)?.checked_add(digit.into());
        whole.digits.iter().rev().try_fold(0, push_digit)?.checked_mul(scale)
    }

    fn multiply_and_add(&mut self, factor: u32, mut carry: u32) {
        for digit in &mut self.digits {
            carry += u32::from(*digit) * factor;
            *digit = (carry % 10) as u8;
            carry /= 10;
        }
        while carry > 0 {
            self.digits.push((carry % 10) as u8);
            carry /= 10;
        }
    }

    fn normalized(mut self) -> Self {
        while self.digits.last() == Some(&0) {
            self.digits.pop();
        }
        let Some(low_zeros) = self.digits.iter().position(|&digit| digit != 0) else {
            return Self::default();
        };
        self.digits.drain(..low_zeros);
        self.exponent += low_zeros as i64;
        self
    }

    fn sign(&self) -> i8 {
        if self.negative { -1 } else { i8::from(!self.digits.is_empty()) }
    }

    fn order_of_magnitude(&self) -> i64 {
        self.digits.len() as i64 + self.exponent
    }
}

impl Ord for Amount {
    fn cmp(&self, other: &Self) -> Ordering {
        let size = (self.order_of_magnitude().cmp(&other.order_of_magnitude()))
            .then_with(|| self.digits.iter().rev().cmp(other.digits.iter().rev()));
        self.sign().cmp(&other.sign()).then(if self.negative { size.reverse() } else { size })
    }
}

impl PartialOrd for Amount {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The powers of 10 and of 1024 that a suffix stands for.
fn scale(suffix: &str) -> Option<(i32, u8)> {
    Some(match suffix {
        "n" => (-9, 0),
        "u" => (-6, 0),
        "m" => (-3, 0),
        "" => (0, 0),
        "k" => (3, 0),
        "M" => (6, 0),
        "G" => (9, 0),
        "T" => (12, 0),
        "P" => (15, 0),
        "E" => (18, 0),
        "Ki" => (0, 1),
        "Mi" => (0, 2),
        "Gi" => (0, 3),
        "Ti" => (0, 4),
        "Pi" => (0, 5),
        "Ei" => (0, 6),
        _ => (suffix.strip_prefix(['e', 'E'])?.parse().ok()?, 0),
    })
}
