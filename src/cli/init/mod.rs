//! `doe init`.

mod data;
mod examples;
mod sweep;

use std::path::{Path, PathBuf};

use super::output::{check_is_new, note, print};
use crate::error::{Error, Result};
use crate::files;
use crate::study::Study;
use crate::{runner, table};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  doe init\n  doe init credit\n  doe init --data customers.csv --target churned\n  doe init --from sweep.yaml"
)]
pub struct Args {
    /// The example to write; `--list` shows them
    #[arg(default_value = "study", conflicts_with_all = ["data", "from"])]
    example: String,
    /// Write a study that tunes the built-in learners on this table
    #[arg(long, value_name = "FILE", requires = "target", conflicts_with = "from")]
    data: Option<PathBuf>,
    /// The column of `--data` to predict
    #[arg(long, value_name = "COLUMN", requires = "data")]
    target: Option<String>,
    /// Translate a Weights & Biases sweep
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The study file to write [default: study.toml, or the example's name]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// List the examples
    #[arg(long, exclusive = true)]
    list: bool,
}

pub fn main(args: Args) -> Result<()> {
    if args.list {
        return print(&examples::listing());
    }
    let named = |name: &str| args.output.clone().unwrap_or_else(|| format!("{name}.toml").into());
    let (mut companions, mut next) = (&[][..], "tune");
    let (path, text) = if let Some((data, target)) = args.data.as_ref().zip(args.target.as_ref()) {
        let path = named("study");
        let text = data::study_for(&table::read(data)?, &as_seen_from(&path, data)?, target)?;
        (path, text)
    } else if let Some(file) = &args.from {
        let translation = sweep::translate(&runner::read_text(file)?).map_err(|error| error.context(file.display()))?;
        next = translation.next;
        translation.notes.iter().for_each(note);
        (named("study"), translation.study)
    } else {
        let example = examples::find(&args.example)?;
        (companions, next) = (example.companions, example.next);
        (named(example.name), example.study())
    };
    Study::parse_at(&text, &path)?;

    let beside = companions.iter().map(|(name, contents)| (path.with_file_name(name), *contents));
    let mut files = Vec::from_iter([(path.clone(), text.as_str())].into_iter().chain(beside));
    files.retain(|(file, contents)| !std::fs::read(file).is_ok_and(|present| present == contents.as_bytes()));
    files.iter().try_for_each(|(file, _)| check_is_new(file))?;
    for (file, contents) in files {
        files::write(&file, contents)?;
        note(format_args!("Wrote {}", file.display()));
    }
    let path = path.to_string_lossy();
    note(format_args!("Next: doe {next} {}", shlex::try_quote(&path).unwrap_or_default()));
    Ok(())
}

/// The path of `file` as the study must spell it, since its paths are relative to itself.
fn as_seen_from(study: &Path, file: &Path) -> Result<String> {
    let absolute = |path: &Path| std::path::absolute(path).map_err(|cause| Error::unreadable(path, cause));
    let (study, whole) = (absolute(study)?, absolute(file)?);
    let below = study.parent().and_then(|folder| whole.strip_prefix(folder).ok());
    Ok(below.unwrap_or(&whole).to_string_lossy().into_owned())
}
