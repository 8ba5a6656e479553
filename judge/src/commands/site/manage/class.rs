//! `judge class`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use contest::Roster;
use problem::Error;
use problem::text::{pluralize, read_bounded};
use server::manage::{self, ClassImport, MAX_ROSTER_SIZE, Manager};

use super::database::DatabaseFlags;
use crate::context::Context;
use crate::terminal::{self, note, plain, say};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Make a class and its students' accounts from a CSV file; safe to repeat
    Import {
        /// The class's name in URLs, such as cs101
        class: String,
        /// A CSV file with the column `name`, and optionally `display_name`, `student_id` and `password`
        roster: PathBuf,
        /// The title of a new class [default: its name]
        #[arg(long)]
        title: Option<String>,
        #[command(flatten)]
        storage: DatabaseFlags,
    },
    /// Make a user a teacher of a class
    Teacher {
        /// The class's name
        class: String,
        /// The user's name
        name: String,
        #[command(flatten)]
        storage: DatabaseFlags,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Import {
                class,
                roster,
                title,
                storage,
            } => {
                let bytes = read_bounded(&roster, MAX_ROSTER_SIZE)?;
                let roster = Roster::read(&roster.to_string_lossy(), &bytes)?;
                let title = title.unwrap_or_default();
                let import = manage::import_class(&storage.location()?, &class, &title, &roster)?;
                // The passwords exist nowhere else.
                terminal::print_despite_interrupt();
                report(context, &import);
                import.error.map_or(Ok(()), |cause| {
                    Err(anyhow!(
                        "the accounts are made, but the class is unchanged: {cause}"
                    ))
                })
            }
            Self::Teacher {
                class,
                name,
                storage,
            } => {
                Manager::open_existing(&storage.location()?)?.add_teacher(&class, &name)?;
                if context.flags.json {
                    terminal::json(&serde_json::json!({ "class": class, "teacher": name }));
                } else {
                    note(plain(format!("{name} teaches {class}")));
                }
                Ok(())
            }
        }
    }
}

fn report(context: &Context, import: &ClassImport) {
    if context.flags.json {
        return terminal::json(import);
    }
    let width = terminal::column_width(import.added.iter().map(|it| it.name.as_str()));
    for account in &import.added {
        let name = terminal::pad(account.name.as_str(), width);
        let shown = account.display_name.as_deref().unwrap_or_default();
        say(plain(
            format!("{name}  {}  {shown}", account.password).trim_end(),
        ));
    }
    for text in &import.notes {
        terminal::warning(&Error::new(text));
    }
    if !import.enrolled.is_empty() {
        let names = Vec::from_iter(import.enrolled.iter().map(|name| name.as_str())).join(", ");
        let warning = Error::new(format!(
            "these accounts existed, and are now in the class: {names}"
        ));
        terminal::warning(&warning.help("check that they belong to the same people".to_owned()));
    }
    let added = pluralize(import.added.len(), "account");
    let hint = if import.added.is_empty() {
        ""
    } else {
        "; the passwords are shown only this once"
    };
    note(format!(
        "{}: {added} made, {} there already{hint}",
        import.class, import.unchanged
    ));
}
