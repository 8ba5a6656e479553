//! The little YAML that a package needs: maps in block style, whose values are JSON.

use serde::Serialize;

use crate::convert::tree::{Contents, Tree};

#[derive(Clone, Default, PartialEq)]
pub struct Yaml(String);

impl Yaml {
    pub fn set(&mut self, key: &str, value: impl Serialize) {
        self.0 += &format!("{key}: {}\n", serde_json::json!(value));
    }

    pub fn nest(&mut self, key: &str, inner: &Self) {
        self.0 += &format!("{key}:\n");
        inner
            .0
            .lines()
            .for_each(|line| self.0 += &format!("  {line}\n"));
    }

    pub fn append(&mut self, other: &Self) {
        self.0 += &other.0;
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    /// Adds it as a file, unless it is empty.
    pub fn save(&self, path: &str, tree: &mut Tree) -> problem::Result<()> {
        if self.0.is_empty() {
            Ok(())
        } else {
            tree.add(path, Contents::text(self.0.as_str()))
        }
    }
}
