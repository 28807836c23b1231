//! How an analysis is shown: the flags that `run`, `tune`, `confirm` and `analyze` share.

use std::path::PathBuf;

use super::output::{note, print, print_json};
use crate::analysis::Analysis;
use crate::error::Result;
use crate::files;
use crate::history::History;
use crate::report::{html, terminal};
use crate::runner;
use crate::study::Study;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct View {
    /// Print everything as one JSON object
    #[arg(long)]
    json: bool,
    /// Print every table, not just the answers
    #[arg(long, conflicts_with = "json")]
    full: bool,
    /// Write a report that opens offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write each chart as SVG
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
}

impl View {
    /// Whether a program or a file gets the analysis, which is then worth giving even if it holds only failures.
    pub fn is_for_a_file(&self) -> bool {
        self.json || self.html.is_some()
    }

    pub fn show_study(&self, study: &Study, history: &History) -> Result<()> {
        self.show(&runner::analyse(study, history)?)
    }

    pub fn show(&self, analysis: &Analysis) -> Result<()> {
        if self.json {
            print_json(analysis)?;
        } else {
            print(&if self.full { terminal::full(analysis) } else { terminal::summary(analysis) })?;
        }
        if let Some(file) = &self.html {
            files::write(file, html::page(analysis)?)?;
            note(format_args!("Wrote the report to {}", file.display()));
        }
        if let Some(folder) = &self.plots {
            let plots = html::plots(analysis)?;
            plots.iter().try_for_each(|(name, svg)| files::write(&folder.join(name), svg))?;
            note(format_args!("Wrote {} charts to {}", plots.len(), folder.display()));
        }
        Ok(())
    }
}
