//! Ranges of integers. A truth value is 0 or 1, so `0..=1` is "unknown".

use crate::exact::Int;

/// The integers from `low` to `high`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Interval {
    /// The least value.
    pub low: Int,
    /// The greatest value.
    pub high: Int,
}

impl Interval {
    /// One value.
    pub fn point(value: Int) -> Self {
        Self { low: value.clone(), high: value }
    }

    /// The truth values of a claim that surely holds, or may hold.
    pub fn truth(surely: bool, maybe: bool) -> Self {
        Self { low: i64::from(surely).into(), high: i64::from(maybe).into() }
    }

    /// Whether this truth value is known to be true.
    pub fn surely(&self) -> bool {
        self.low.is_positive()
    }

    /// Whether this truth value can be true.
    pub fn maybe(&self) -> bool {
        self.high.is_positive()
    }

    /// The greatest value less the least.
    pub fn width(&self) -> Int {
        &self.high - &self.low
    }

    /// Holds every product of a value of each.
    pub fn times(&self, other: &Self) -> Self {
        let mut corners = [
            &self.low * &other.low,
            &self.low * &other.high,
            &self.high * &other.low,
            &self.high * &other.high,
        ];
        corners.sort();
        let [low, _, _, high] = corners;
        Self { low, high }
    }

    /// Holds both.
    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}
