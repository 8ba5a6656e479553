//! The language of the pages. `docs/translating.md` tells how to write and translate a message.
//!
//! The middleware sets the locale for the task that handles a request, so templates and labels need
//! not pass it around. Outside such a task, as in the API, everything is English.

/// A [`Message`] in the reader's language: `t!("Save")`, `t!("{count} try", "{count} tries")` with
/// a plural, or `t!("Start" in "button")` with a context that tells two meanings apart.
macro_rules! t {
    ($english:literal) => {
        t!($english in "")
    };
    ($english:literal in $context:literal) => {
        $crate::web::pages::locale::Message::new($english, $context, None)
    };
    ($english:literal, $plural:literal) => {
        $crate::web::pages::locale::Message::new($english, "", Some($plural))
    };
}

mod errors;
mod message;
mod plural;

use std::fmt;

use problem::natural_language::{closeness, normalize};

pub use errors::translate_error;
pub use message::Message;

/// A message's English text and its context.
type Key = (&'static str, &'static str);

/// The files of one folder in `locales`, as `build.rs` has compiled them.
struct Catalogue {
    tag: &'static str,
    /// The `plural` expression of the header `Plural-Forms`.
    plural_rule: &'static str,
    /// The plural forms of each message, sorted by key.
    messages: &'static [(Key, &'static [&'static str])],
    /// English patterns with their translations.
    errors: &'static [(&'static str, &'static str)],
}

static ENGLISH: Catalogue = Catalogue {
    tag: "en",
    plural_rule: "n != 1",
    messages: &[],
    errors: &[],
};
static TRANSLATIONS: &[Catalogue] = include!(concat!(env!("OUT_DIR"), "/catalogues.rs"));

tokio::task_local! {
    static CURRENT: Locale;
}

/// A language that the site speaks. It is displayed as its BCP 47 tag.
#[derive(Clone, Copy)]
pub struct Locale(&'static Catalogue);

impl Locale {
    pub fn all() -> impl Iterator<Item = Self> {
        [&ENGLISH].into_iter().chain(TRANSLATIONS).map(Self)
    }

    pub fn current() -> Self {
        CURRENT.try_with(|locale| *locale).unwrap_or(Self(&ENGLISH))
    }

    pub fn from_tag(tag: &str) -> Option<Self> {
        Self::all().find(|locale| locale.tag().eq_ignore_ascii_case(tag))
    }

    /// The best locale for the value of an `Accept-Language` header.
    pub fn negotiate(header: &str) -> Self {
        const MAX_RANGES: usize = 32;
        let weighted = |range: &str| {
            let (tag, weight) = range.split_once(';').unwrap_or((range, "q=1"));
            let weight = weight.trim().strip_prefix(['q', 'Q'])?.strip_prefix('=')?;
            let weight = weight.parse().ok().filter(|&it: &f32| it > 0.0)?;
            Some((normalize(tag.trim()), weight))
        };
        let mut ranges = Vec::from_iter(header.split(',').take(MAX_RANGES).filter_map(weighted));
        ranges.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let closest = |(tag, _): &(String, f32)| {
            let rated = Self::all().filter_map(|it| Some((closeness(tag, it.tag())?, it)));
            rated.max_by_key(|(rating, _)| *rating).map(|(_, it)| it)
        };
        ranges.iter().find_map(closest).unwrap_or(Self(&ENGLISH))
    }

    /// Runs a request's handler in this locale.
    pub async fn scope<T>(self, handler: impl Future<Output = T>) -> T {
        CURRENT.scope(self, handler).await
    }

    /// Runs work in this locale, as is needed on a thread other than the request's.
    pub fn apply<T>(self, work: impl FnOnce() -> T) -> T {
        CURRENT.sync_scope(self, work)
    }

    pub fn tag(&self) -> &'static str {
        self.0.tag
    }

    pub fn is_current(&self) -> bool {
        self.tag() == Self::current().tag()
    }

    /// The language's name in that language.
    pub fn name(&self) -> &'static str {
        self.apply(|| t!("English" in "the name of this catalogue's language").as_str())
    }

    fn forms(self, key: Key) -> Option<&'static [&'static str]> {
        let index = self.0.messages.binary_search_by(|(it, _)| it.cmp(&key));
        Some(self.0.messages[index.ok()?].1)
    }
}

impl fmt::Display for Locale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.tag())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_chooses_by_weight_script_and_region() {
        for (header, tag) in [
            ("", "en"),
            ("*", "en"),
            ("zh", "zh-Hans"),
            ("zh-CN,zh;q=0.9,en;q=0.8", "zh-Hans"),
            ("zh-SG", "zh-Hans"),
            ("zh-Hans-HK", "zh-Hans"),
            ("ZH-tw", "zh-Hant"),
            ("zh-HK, zh", "zh-Hant"),
            ("zh-MO", "zh-Hant"),
            ("zh-Hant-CN", "zh-Hant"),
            ("en-GB,zh", "en"),
            ("en;q=0.5, tlh, zh-TW ; Q=0.7", "zh-Hant"),
            ("zh;q=0", "en"),
            ("zh;q=NaN,;;,迷宫", "en"),
        ] {
            assert_eq!(Locale::negotiate(header).tag(), tag, "{header}");
        }
    }

    #[test]
    fn each_plural_rule_can_be_evaluated() {
        for Locale(catalogue) in Locale::all() {
            assert!(
                plural::form(catalogue.plural_rule, 2).is_some(),
                "{}",
                catalogue.tag
            );
        }
    }
}
