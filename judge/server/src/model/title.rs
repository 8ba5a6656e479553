//! A problem's title in each of its languages.

use problem::natural_language::closest;
use protocol::ProblemMetadata;
use serde::{Serialize, Serializer};

/// The original title, and then a line for each translation: its language, a tab and its text. It is
/// stored so, since no title has a line break or a tab. JSON has only the original.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Title(String);

impl Title {
    pub fn of(metadata: &ProblemMetadata) -> Self {
        let lines =
            (metadata.titles.iter()).map(|(language, text)| format!("\n{language}\t{text}"));
        Self(metadata.title.clone() + &String::from_iter(lines))
    }

    pub fn from_stored(text: String) -> Self {
        Self(text)
    }

    pub fn stored(&self) -> &str {
        &self.0
    }

    pub fn original(&self) -> &str {
        self.0.split('\n').next().unwrap_or_default()
    }

    fn translations(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.0.split('\n').skip(1)).filter_map(|line| line.split_once('\t'))
    }

    pub fn in_language(&self, tag: &str) -> &str {
        closest(tag, self.translations()).unwrap_or(self.original())
    }

    /// The original and the translations.
    pub fn all(&self) -> impl Iterator<Item = &str> {
        let translations = self.translations().map(|(_, text)| text);
        [self.original()].into_iter().chain(translations)
    }
}

impl Serialize for Title {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.original())
    }
}
