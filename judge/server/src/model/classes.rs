//! Classes and their members, as they are stored.

use protocol::{ClassId, Slug, UserId, UserName};

/// A class, and the place in it of the user whom it was read for.
#[derive(Clone, Debug)]
pub struct ClassRecord {
    pub id: ClassId,
    pub slug: Slug,
    pub title: String,
    pub code: Option<String>,
    pub show_grades: bool,
    /// Whether that user teaches it, if they are a member.
    pub teaches: Option<bool>,
    pub display_name: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ClassMember {
    pub user_id: UserId,
    pub name: UserName,
    pub teacher: bool,
    pub display_name: Option<String>,
    pub student_id: Option<String>,
    /// Whether the class's roster created the account.
    pub managed: bool,
}

impl ClassMember {
    pub fn new(user_id: UserId, name: UserName) -> Self {
        Self {
            user_id,
            name,
            teacher: false,
            display_name: None,
            student_id: None,
            managed: false,
        }
    }

    pub fn shown_name(&self) -> &str {
        self.display_name.as_deref().unwrap_or(self.name.as_str())
    }
}
