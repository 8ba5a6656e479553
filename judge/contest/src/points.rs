//! Scores as integers, so that equal sums are equal in any order of adding.

use std::fmt;
use std::iter::Sum;
use std::ops::Add;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const PER_POINT: f64 = 1e6;

/// A number of points, exact to six decimal places.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
)]
#[serde(from = "f64", into = "f64")]
#[schema(value_type = f64)]
pub struct Points(i64);

impl Points {
    pub const ZERO: Self = Self(0);
    /// What a problem that can only be passed or failed is worth.
    pub const PASS: Self = Self(100 * PER_POINT as i64);

    pub fn times(self, factor: f64) -> Self {
        Self((self.0 as f64 * factor).round() as i64)
    }
}

impl From<f64> for Points {
    fn from(points: f64) -> Self {
        Self((points * PER_POINT).round() as i64)
    }
}

impl From<Points> for f64 {
    fn from(points: Points) -> Self {
        points.0 as f64 / PER_POINT
    }
}

impl Add for Points {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sum for Points {
    fn sum<I: Iterator<Item = Self>>(points: I) -> Self {
        points.fold(Self::ZERO, Add::add)
    }
}

/// Writes at most two decimal places.
impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ((f64::from(*self) * 100.0).round() / 100.0).fmt(f)
    }
}
