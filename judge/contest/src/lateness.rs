//! What homework is worth after its deadline.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Span;

/// Work that is less than `until` late, and in no earlier tier, earns `factor` times its score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LateTier {
    pub until: Span,
    pub factor: f64,
}

/// The tiers after a deadline, the earliest first. Nothing counts after the last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Lateness(pub Vec<LateTier>);

impl Lateness {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The time from the deadline to the end.
    pub fn grace(&self) -> Span {
        self.0.last().map_or(Span::ZERO, |tier| tier.until)
    }

    /// The factor for work that arrives this long before the end. The deadline itself is late.
    pub fn factor(&self, remaining: Span) -> f64 {
        if remaining > self.grace() {
            return 1.0;
        }
        let lateness = self.grace() - remaining;
        let tier = self.0.iter().find(|tier| lateness < tier.until);
        tier.map_or(0.0, |tier| tier.factor)
    }

    pub(crate) fn validate(&self) -> Result<(), &'static str> {
        let mut previous = LateTier {
            until: Span::ZERO,
            factor: 1.0,
        };
        for &tier in &self.0 {
            if tier.until <= previous.until {
                return Err(
                    "each `until` is counted from the deadline, and is longer than the one before",
                );
            }
            if !(0.0..=previous.factor).contains(&tier.factor) {
                return Err("each `factor` is from 0 to 1, and no larger than the one before");
            }
            previous = tier;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tier_starts_with_its_first_millisecond() {
        let tier = |ms, factor| LateTier {
            until: Span::from_ms(ms),
            factor,
        };
        let late = Lateness(vec![tier(24, 0.8), tier(72, 0.5)]);
        let factors = [73, 72, 49, 48, 1, 0].map(|ms| late.factor(Span::from_ms(ms)));
        assert_eq!(factors, [1.0, 0.8, 0.8, 0.5, 0.5, 0.0]);
        assert_eq!(Lateness::default().factor(Span::from_ms(1)), 1.0);
        assert!(late.validate().is_ok());
        for wrong in [
            [tier(72, 0.8), tier(24, 0.5)],
            [tier(24, 0.5), tier(72, 0.8)],
            [tier(24, 80.0), tier(72, 0.5)],
        ] {
            assert!(Lateness(wrong.into()).validate().is_err());
        }
    }
}
