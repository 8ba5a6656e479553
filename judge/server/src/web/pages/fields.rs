//! The typed values of a form's fields, and forms that are filled in before they are shown.
//!
//! A template reads its fields from a [`Form`], so a refused one comes back as it was typed.

use std::fmt::Display;
use std::str::FromStr;

use contest::Points;
use protocol::Digest;

use super::form::{Form, MAX_FIELDS};
use crate::error::{Result, SiteError};

/// The hidden field that has a hash of each field as it was first shown.
const SHOWN: &str = "shown";
const MAX_POINTS: f64 = 1e9;

fn fingerprint(name: &str, text: &str) -> String {
    let digest = Digest::of(text.trim().as_bytes()).to_string();
    format!("{name}:{}", &digest[..12])
}

impl Form {
    pub fn set_some(&mut self, name: &str, value: Option<impl Display>) {
        self.set(name, value.map(|it| it.to_string()).unwrap_or_default());
    }

    /// A checkbox, which a browser sends only if it is checked.
    pub fn set_flag(&mut self, name: &str, is_checked: bool) {
        self.set_some(name, is_checked.then_some("yes"));
    }

    /// Records the fields as they are now, for [`is_edited`](Self::is_edited).
    pub fn remember_shown(&mut self) {
        let shown = Vec::from_iter(self.texts().map(|(name, text)| fingerprint(name, text)));
        self.set(SHOWN, shown.join(" "));
    }

    /// Whether a field differs from what was shown. One that was not shown counts as empty.
    pub fn is_edited(&self, name: &str) -> bool {
        let mut shown = self.text(SHOWN).split(' ');
        match shown.find(|it| it.split(':').next() == Some(name)) {
            Some(shown) => shown != fingerprint(name, self.text(name)),
            None => !self.text(name).trim().is_empty(),
        }
    }

    /// Whether the field `key` or one such as `key.0.label` was edited, even if it is a checkbox that
    /// is no longer sent.
    pub fn is_key_edited(&self, key: &str) -> bool {
        let shown = self.text(SHOWN).split(' ');
        let shown = shown.filter_map(|it| Some(it.split_once(':')?.0));
        let mut names = shown
            .take(MAX_FIELDS)
            .chain(self.texts().map(|(name, _)| name));
        names.any(|name| name.split('.').next() == Some(key) && self.is_edited(name))
    }

    /// Whether a field has this value, as a `select` asks of each option.
    pub fn holds(&self, name: &str, value: impl Display) -> bool {
        self.text(name) == value.to_string()
    }

    /// A field's value, or `None` if it is blank. `label` names the field in an error.
    pub fn parse<T: FromStr<Err: Display>>(&self, name: &str, label: &str) -> Result<Option<T>> {
        let text = Some(self.text(name).trim()).filter(|text| !text.is_empty());
        (text.map(str::parse).transpose())
            .map_err(|cause| SiteError::invalid(format!("{label}: {cause}")))
    }

    pub fn parse_number<T: FromStr<Err: Display>>(
        &self,
        name: &str,
        label: &str,
    ) -> Result<Option<T>> {
        let invalid = |_| {
            SiteError::invalid(format!(
                "{label}: this is not a whole number that fits here"
            ))
        };
        self.parse(name, label).map_err(invalid)
    }

    pub fn parse_points(&self, name: &str) -> Result<Option<Points>> {
        match self.parse::<f64>(name, "Points") {
            Ok(points) if points.is_none_or(|it| it.abs() <= MAX_POINTS) => {
                Ok(points.map(Points::from))
            }
            _ => Err(SiteError::invalid(
                "points are a number, such as 100 or 12.5",
            )),
        }
    }

    /// A list of names, which spaces, commas or semicolons separate.
    pub fn words(&self, name: &str) -> Vec<String> {
        let words = (self.text(name)).split(|c: char| c.is_whitespace() || ",;，；、".contains(c));
        words
            .filter(|word| !word.is_empty())
            .map(Into::into)
            .collect()
    }
}
