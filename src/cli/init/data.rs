//! A study that tunes the built-in learners on a user's table.

use itertools::Itertools;
use statrs::statistics::Statistics;

use crate::error::{Error, Result};
use crate::executor::builtin::Data;
use crate::learners::{Dataset, Target, Task};
use crate::study::{LearnerSpec, Names, quoted};
use crate::table::Table;

/// Up to this many rows, the learners whose time grows with the square of the rows take part.
const MOST_ROWS_FOR_PAIRS: usize = 10_000;
/// From this many rows on, a fifth of them is a holdout large enough to tell models apart.
const FEWEST_ROWS_FOR_HOLDOUT: usize = 5000;
const FEWEST_ROWS: usize = 10;

/// A learner, and the range of each setting that is worth tuning.
type Candidate = (&'static str, Vec<(&'static str, String)>);

/// The text of a study in which the learner is a factor, and each learner's settings depend on it.
pub fn study_for(table: &Table, data_path_as_written: &str, target: &str) -> Result<String> {
    let target = &table.column(target)?.name;
    let data = Data::new(table.clone(), &LearnerSpec { target: Names::One(target.clone()), ..LearnerSpec::default() })?;
    let (dataset, rows) = (&*data.dataset, data.dataset.height());
    if rows < FEWEST_ROWS {
        return Err(Error::input(format!("only {rows} rows have a target, and tuning needs at least {FEWEST_ROWS}")));
    }
    let summary = data.summary().iter().map(|line| format!("# {line}")).join("\n");
    let factors = factors(&candidates(dataset));
    let (path, target) = (quoted(data_path_as_written), quoted(target));
    let options = trial_options(dataset).join("\n");
    let goal = goal(dataset.target());
    let budget = if rows > MOST_ROWS_FOR_PAIRS { 120 } else { 300 };
    Ok(format!(
        r#"{summary}

[factors]
{factors}

[trial]
data = {path}
target = {target}
{options}

[goal]
{goal}

# The winner is compared with a random forest at its defaults.
[baseline]
learner = "forest"

[search]
budget = {budget}
"#
    ))
}

fn candidates(dataset: &Dataset) -> Vec<Candidate> {
    let log = |low: &str, high: &str| format!("min = {low}, max = {high}, scale = \"log\"");
    let (linear, svm) = match dataset.target() {
        Target::Classes { .. } => (("logistic", vec![("C", log("1e-3", "1e2"))]), vec![("C", log("0.1", "1e2"))]),
        Target::Values { values, .. } => {
            // An SVM's `C` and `epsilon` are in the target's units.
            let spread = Some(values.cells().std_dev()).filter(|spread| spread.is_normal()).unwrap_or(1.0);
            let in_spreads =
                |low: f64, high: f64| log(&format!("{:.0e}", low * spread), &format!("{:.0e}", high * spread));
            let svm = vec![("C", in_spreads(0.1, 100.0)), ("epsilon", in_spreads(0.01, 0.5))];
            (("linear", vec![("alpha", log("1e-3", "1e3"))]), svm)
        }
    };
    let forest = vec![("min_samples_leaf", log("1", "20")), ("max_features", "min = 0.1, max = 1.0".into())];
    let boosting = vec![
        ("n_estimators", log("50", "400")),
        ("learning_rate", log("0.02", "0.3")),
        ("max_depth", "min = 2, max = 8".into()),
    ];
    let mut network =
        vec![("hidden", log("8", "128")), ("learning_rate", log("3e-4", "3e-2")), ("alpha", log("1e-4", "10.0"))];
    let mut of_pairs = Vec::new();
    if dataset.height() > MOST_ROWS_FOR_PAIRS {
        network.push(("early_stopping", "levels = [true]".into()));
    } else {
        let most_neighbours = (dataset.height() / 4).clamp(2, 50).to_string();
        of_pairs.extend([("svm", svm), ("knn", vec![("n_neighbors", log("1", &most_neighbours))])]);
    }
    [vec![linear, ("forest", forest), ("boosting", boosting), ("mlp", network)], of_pairs].concat()
}

fn factors(candidates: &[Candidate]) -> String {
    let learners = candidates.iter().map(|(learner, _)| quoted(learner)).join(", ");
    let settings = candidates.iter().flat_map(|(learner, settings)| {
        settings.iter().map(move |(name, range)| {
            format!("{:23} = {{ {range}, when = 'learner == \"{learner}\"' }}", format!("{learner}_{name}"))
        })
    });
    format!("{:23} = [{learners}]\n{}", "learner", settings.format("\n"))
}

/// The further keys of `[trial]`. Those that only the user can decide on are comments.
fn trial_options(dataset: &Dataset) -> Vec<String> {
    let switch = if dataset.height() >= FEWEST_ROWS_FOR_HOLDOUT { "" } else { "# " };
    let mut lines = vec![format!("{switch}holdout = 0.2  # rows that only the final confirmation sees")];
    let are_numbers = dataset.target().names().iter().all(|name| name.parse::<f64>().is_ok());
    if dataset.task() == Task::Multiclass && are_numbers {
        lines.push("# task = \"regression\"  # if the target's numbers are quantities, not classes".into());
    }
    let hints = [
        "# time = \"date\"  # if the model is to predict the future: train on earlier rows only",
        "# group = \"customer\"  # if several rows belong together: keep them on one side of each split",
        "# ignore = [\"note\"]  # columns that are not known when a prediction is needed",
        "# keep = [\"date\"]  # columns to learn from as they are, whatever the first lines of this file make of them",
    ];
    lines.extend(hints.map(String::from));
    lines
}

/// Where one class holds nearly all rows, always naming it gives a low error, so another metric must judge.
fn goal(target: &Target) -> &'static str {
    const LOPSIDED: f64 = 0.85;
    const FEWEST_FOR_AUC: usize = 10;
    let Target::Classes { labels, .. } = target else { return "metric = \"rmse\"  # or mae, r2, max_error" };
    let sizes = labels.iter().counts().into_values().sorted().collect_vec();
    match sizes[..] {
        [.., largest] if (largest as f64) < LOPSIDED * labels.len() as f64 => {
            "metric = \"error\"  # or log_loss, auc, balanced_accuracy"
        }
        [rarer, _] if rarer >= FEWEST_FOR_AUC => "metric = \"auc\"  # not error, as one class is rare",
        _ => "metric = \"balanced_accuracy\"  # not error, as one class holds nearly all rows",
    }
}
