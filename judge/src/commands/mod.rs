//! The subcommands, each in a module of its own.

mod add_test;
mod check;
mod completions;
mod doctor;
mod export;
mod generate;
mod grade;
mod harden;
mod import;
mod input;
mod list;
mod listen;
mod new;
mod remove_test;
pub mod results;
mod run;
mod scoreboard;
mod show;
mod similar;
#[cfg(feature = "client")]
mod site;
mod statement;
mod stress;
mod test;
mod verify;

use anyhow::Result;
use clap::Subcommand;

use crate::context::Context;
use crate::status::Status;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Judge programs against a problem
    Run(run::Args),
    /// Judge a source on the tests that lie beside it
    Test(test::Args),
    /// Receive problems from the Competitive Companion browser extension
    Listen(listen::Args),
    /// Say whether an output is valid for an input
    Check(check::Args),
    /// List the problems
    List,
    /// Show a problem's statement, limits and samples
    Show(show::Args),
    /// Show what this host can enforce, which languages work, and how to mend the rest
    Doctor,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Write the manual pages into a folder, for packaging
    #[command(hide = true)]
    ManPages { dir: std::path::PathBuf },
    /// Write a small working problem to edit
    New(new::Args),
    /// Store inputs as tests, validated and answered by the problem's programs if it has any
    AddTest(add_test::Args),
    /// Delete tests, and keep generated ones from being written again
    RemoveTest(remove_test::Args),
    /// Write the tests that [[generate]] describes
    Generate(generate::Args),
    /// Prove problems sound
    Verify(verify::Args),
    /// Find an input on which a submission fails, and shrink it
    Stress(stress::Args),
    /// Find what a problem's tests miss, and the tests that catch it
    Harden(harden::Args),
    /// Convert a package to the judge's own format
    Import(import::Args),
    /// Write a problem as an ICPC or DOMjudge package
    Export(export::Args),
    /// Write statements as one HTML file for printing
    Statement(statement::Args),
    /// Judge a folder or a zip file of students' files, and add up their points
    Grade(grade::Args),
    /// Compute the scoreboard of a CLICS event feed or contest package
    Scoreboard(scoreboard::Args),
    /// List the pairs of solutions that share unusual code
    Similar(similar::Args),
    #[cfg(feature = "client")]
    #[command(flatten)]
    Site(site::Command),
}

impl Command {
    /// `definition` builds the whole command line, for completions and manual pages.
    pub fn run(self, context: &Context, definition: fn() -> clap::Command) -> Result<Status> {
        match self {
            Self::Run(args) => run::run(context, args),
            Self::Test(args) => test::run(context, args),
            Self::Listen(args) => listen::run(context, &args),
            Self::Check(args) => check::run(context, args),
            Self::Completions { shell } => Ok(completions::print_script(definition(), shell)),
            Self::ManPages { dir } => completions::write_man_pages(definition(), &dir),
            Self::List => list::run(context),
            Self::Show(args) => show::run(context, &args),
            Self::Doctor => doctor::run(context),
            Self::New(args) => new::run(context, &args),
            Self::AddTest(args) => add_test::run(context, args),
            Self::RemoveTest(args) => remove_test::run(context, &args),
            Self::Generate(args) => generate::run(context, &args),
            Self::Verify(args) => verify::run(context, args),
            Self::Stress(args) => stress::run(context, args),
            Self::Harden(args) => harden::run(context, &args),
            Self::Import(args) => import::run(context, &args),
            Self::Export(args) => export::run(context, &args),
            Self::Statement(args) => statement::run(context, &args),
            Self::Grade(args) => grade::run(context, &args),
            Self::Scoreboard(args) => scoreboard::run(context, &args),
            Self::Similar(args) => similar::run(context, &args),
            #[cfg(feature = "client")]
            Self::Site(command) => command.run(context),
        }
    }
}
