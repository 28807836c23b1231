//! Arguments and exit status.

mod analyze;
mod ask;
mod confirm;
mod design;
mod export;
mod init;
mod output;
mod predict;
mod run;
mod running;
mod sheet;
mod signals;
mod status;
mod task;
mod tell;
mod tune;
mod view;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::{ErrorKind, Result};

const EXAMPLES: &str = "\
Examples:
  doe init && doe tune study.toml                   try it
  doe init --data customers.csv --target churned    a study for your table, with no code
  doe run study.toml --html report.html             run a fixed design, and write a report
  doe analyze results.csv --response y --outer seed";

/// Find the configuration that is good and repeatable, and confirm it on fresh seeds
#[derive(Parser)]
#[command(name = "doe", bin_name = "doe", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a starting study: an example, one for your table, or one from a sweep
    Init(init::Args),
    /// Print a study's trial matrix, or write it as a run sheet
    Design(design::Args),
    /// Run the trials of the design that are not yet done, then analyse them
    Run(run::Args),
    /// Search adaptively, then confirm the winner on fresh seeds
    Tune(tune::Args),
    /// Run the winner, and the baseline, on seeds that had no part in choosing it
    Confirm(confirm::Args),
    /// Show how far a running or stopped study has come
    Status(status::Args),
    /// Analyse a study, or a table of results made elsewhere
    #[command(alias = "analyse")]
    Analyze(Box<analyze::Args>),
    /// Write a study's trials or its ranking as a table
    Export(Box<export::Args>),
    /// Score new rows with the winner of a built-in learner's study
    Predict(predict::Args),
    /// Get the next trials of a search, to run by hand or from another program
    Ask(ask::Args),
    /// Record the result of a trial that `doe ask` gave
    Tell(tell::Args),
    /// Print the JSON Schema of the study file, for editors
    #[command(
        after_help = "Example:\n  doe schema > doe.schema.json     then begin the study with:  #:schema ./doe.schema.json"
    )]
    Schema,
    /// Print completions for a shell
    #[command(after_help = "Example:\n  source <(doe completions bash)")]
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    Task(task::Args),
}

/// Runs the `doe` command with these arguments, the first being its name, and returns its exit status.
/// `launcher` is the program and first arguments that start the command again, as on a cluster's nodes.
pub fn main(launcher: Vec<OsString>, arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    let done = match cli.command {
        Command::Init(args) => init::main(args),
        Command::Ask(args) => ask::main(args),
        Command::Tell(args) => tell::main(args),
        Command::Schema => output::print(&crate::Study::schema()),
        Command::Completions { shell } => print_completions(shell),
        Command::Design(args) => design::main(args),
        Command::Run(args) => run::main(args, launcher),
        Command::Tune(args) => tune::main(args, launcher),
        Command::Confirm(args) => confirm::main(args, launcher),
        Command::Status(args) => status::main(args),
        Command::Analyze(args) => analyze::main(*args),
        Command::Export(args) => export::main(*args),
        Command::Predict(args) => predict::main(args),
        Command::Task(args) => task::main(args),
    };
    let Err(error) = done else { return 0 };
    output::report_error(&error);
    match error.kind() {
        ErrorKind::Failed => 1,
        ErrorKind::Input => 2,
        ErrorKind::Interrupted => signals::INTERRUPTED,
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    // The generator panics if its reader has gone, so it writes to memory first.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "doe", &mut script);
    output::write_data(|out| out.write_all(&script))
}
