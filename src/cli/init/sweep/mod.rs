//! Translates a Weights & Biases sweep into a study.

mod parameter;
#[cfg(test)]
mod tests;

use indexmap::IndexMap;
use itertools::Itertools;
use parameter::{Parameter, Values};
use serde::Deserialize;
use serde_json::Value as Yaml;
use toml::{Table, Value as Toml};

use crate::error::{Error, Result};
use crate::study::{self, SEED};
use crate::text::harmless;

const DEFAULT_BUDGET: i64 = 60;

#[derive(Deserialize)]
struct Sweep {
    program: Option<String>,
    command: Option<Vec<Yaml>>,
    method: Option<String>,
    metric: Option<Metric>,
    run_cap: Option<i64>,
    parameters: IndexMap<String, Parameter>,
    #[serde(flatten)]
    others: IndexMap<String, Yaml>,
}

#[derive(Deserialize)]
struct Metric {
    name: String,
    goal: Option<String>,
    target: Option<f64>,
    #[serde(flatten)]
    others: IndexMap<String, Yaml>,
}

pub struct Translation {
    pub study: String,
    /// What was not carried over, and what the user must still do.
    pub notes: Vec<String>,
    /// The command that runs it as the sweep would.
    pub next: &'static str,
}

/// The study as it is being put together.
#[derive(Default)]
struct Draft {
    factors: Table,
    outer: Table,
    /// The parameters that the program gets, each with whether it is true or false.
    passed: Vec<(String, bool)>,
    /// Those parameters as JSON, with a placeholder for each value.
    json: String,
    as_json: bool,
    as_switches: bool,
    lost: Vec<String>,
}

pub fn translate(yaml: &str) -> Result<Translation> {
    let mut sweep: Sweep = serde_saphyr::from_str_with_options(yaml, serde_saphyr::options! { strict_booleans: true })
        .map_err(|cause| Error::input(format!("not a sweep: {cause}")))?;
    sweep.method = sweep.method.map(|method| method.to_lowercase());
    let usual = ["${env}", "${interpreter}", "${program}", "${args}"].map(String::from).to_vec();
    let words = sweep.command.as_ref().map_or(usual, |words| words.iter().map(as_python_prints).collect());
    let uses = |name: &str| words.iter().any(|word| word == name);
    let mut draft =
        Draft { as_json: uses("${args_json}"), as_switches: uses("${args_no_boolean_flags}"), ..Draft::default() };
    draft.json = draft.add_parameters("", &sweep.parameters)?;
    let command = words
        .iter()
        .map(|word| draft.expand(word, sweep.program.as_deref()))
        .flatten_ok()
        .map_ok(Toml::from)
        .try_collect();
    let has_program = sweep.program.is_some() || sweep.command.is_some();
    let trial = if has_program { Table::from_iter([("command".into(), Toml::Array(command?))]) } else { Table::new() };
    let (goal, search) = goal_and_search(&sweep, &mut draft.lost);
    draft.lost.extend(sweep.others.keys().map(|key| format!("`{key}`")));

    let mut notes = draft.lost.iter().map(|lost| format!("Not carried over: {lost}")).collect_vec();
    let metric = sweep.metric.as_ref().map_or("its score".into(), |metric| format!("`{}=VALUE`", metric.name));
    notes.push(if has_program {
        format!("The program must print {metric} on standard output.")
    } else {
        "The sweep names no program: add a `command` under [trial].".into()
    });
    if !draft.passed.iter().any(|(name, _)| name == SEED) {
        notes.push(
            "The program must take its seed from DOE_SEED, or from an argument such as \"--seed={seed}\" that you add."
                .into(),
        );
    }
    let comments = notes.iter().map(|note| format!("# {}\n", harmless(note))).join("");
    // A budget would cut short a grid that the sweep runs whole.
    let is_whole_grid = sweep.method.as_deref() == Some("grid") && sweep.run_cap.is_none();
    let (design, next) =
        if is_whole_grid { (toml::toml! { kind = "full-factorial" }, "run") } else { (Table::new(), "tune") };
    let sections = [
        ("factors", draft.factors),
        ("outer", draft.outer),
        ("design", design),
        ("trial", trial),
        ("goal", goal),
        ("search", search),
    ];
    let sections = sections.map(|(name, keys)| (name.to_string(), keys));
    Ok(Translation { study: comments + &study::compose(&sections.into()), notes, next })
}

fn goal_and_search(sweep: &Sweep, lost: &mut Vec<String>) -> (Table, Table) {
    let (mut goal, mut search) = (Table::new(), Table::new());
    match sweep.method.as_deref() {
        Some(method @ ("grid" | "random")) => search.extend([("strategy".into(), method.into())]),
        Some(method) => {
            lost.push(format!("`method: {method}` (the default strategy, which allows for noise, takes its place)"))
        }
        None => {}
    }
    search.insert("budget".into(), sweep.run_cap.unwrap_or(DEFAULT_BUDGET).into());
    if let Some(metric) = &sweep.metric {
        goal.insert("metric".into(), metric.name.as_str().into());
        // A sweep minimises unless it says otherwise, whatever the metric is called.
        goal.insert("direction".into(), metric.goal.as_deref().unwrap_or("minimize").to_lowercase().into());
        search.extend(metric.target.map(|target| ("stop_at".into(), target.into())));
        lost.extend(metric.others.keys().map(|key| format!("`{key}` of the metric")));
    }
    (goal, search)
}

impl Draft {
    /// Adds each parameter, nested ones under dotted names, and returns them as JSON.
    fn add_parameters(&mut self, prefix: &str, parameters: &IndexMap<String, Parameter>) -> Result<String> {
        let mut members = Vec::new();
        for (key, parameter) in parameters {
            let name = format!("{prefix}{key}");
            let json = match &parameter.parameters {
                Some(nested) => {
                    self.lost.extend(
                        (!self.as_json)
                            .then(|| format!("the nesting of `{name}` (its parts are passed as `{name}.NAME`)")),
                    );
                    self.add_parameters(&format!("{name}."), nested)?
                }
                None => self
                    .add_parameter(&name, parameter)
                    .map_err(|error| error.context(format_args!("parameter `{name}`")))?,
            };
            members.push(format!("{}: {json}", Yaml::from(key.as_str())));
        }
        Ok(["{{ ", &members.join(", "), " }}"].concat())
    }

    fn add_parameter(&mut self, name: &str, parameter: &Parameter) -> Result<String> {
        let values = parameter.values(&mut |lost| self.lost.push(format!("{lost} of `{name}`")))?;
        let (mut is_switch, mut json) = (false, format!("{{{name}}}"));
        match values {
            Values::Listed(seeds) if name == SEED && seeds.len() > 1 && seeds.iter().all(Yaml::is_u64) => {
                self.outer.insert(SEED.into(), seeds.iter().filter_map(Yaml::as_i64).collect_vec().into());
            }
            _ if name == SEED => self.lost.push("the values of `seed` (seeds are drawn, and never tuned)".into()),
            Values::Numeric(factor) => self.factors.extend([(name.into(), factor)]),
            Values::Listed(values) => {
                is_switch = self.as_switches && values.iter().all(Yaml::is_boolean);
                let needs_no_escape =
                    |value: &Yaml| value.as_str().is_some_and(|text| value.to_string().len() == text.len() + 2);
                let in_quotes = self.as_json && values.iter().all(needs_no_escape);
                if in_quotes {
                    json = format!("\"{json}\"");
                }
                let level = |value: &Yaml| match value {
                    Yaml::Number(number) => {
                        number.as_i64().map_or(number.as_f64().unwrap_or(f64::NAN).into(), Toml::Integer)
                    }
                    Yaml::Bool(switch) if is_switch || self.as_json => Toml::Boolean(*switch),
                    _ if self.as_json && !in_quotes => value.to_string().into(),
                    _ => as_python_prints(value).into(),
                };
                let factor =
                    values.iter().map(level).exactly_one().unwrap_or_else(|levels| Toml::Array(levels.collect()));
                self.factors.insert(name.into(), factor);
            }
        }
        self.passed.push((name.into(), is_switch));
        Ok(json)
    }

    /// The arguments that one word of the sweep's command stands for.
    fn expand(&mut self, word: &str, program: Option<&str>) -> Result<Vec<String>> {
        let literal = |text: &str| text.replace('{', "{{").replace('}', "}}");
        let each =
            |prefix: &str| self.passed.iter().map(|(name, _)| format!("{prefix}{name}={{{name}}}")).collect_vec();
        Ok(match word {
            "${env}" => vec!["env".into()],
            "${interpreter}" => vec!["python".into()],
            "${program}" => vec![literal(
                program.ok_or_else(|| Error::input("the command names `${program}`, but the sweep has none"))?,
            )],
            "${args}" => each("--"),
            "${args_no_hyphens}" => each(""),
            "${args_append_hydra}" => each("+"),
            "${args_override_hydra}" => each("++"),
            "${args_no_equals}" => {
                self.passed.iter().flat_map(|(name, _)| [format!("--{name}"), format!("{{{name}}}")]).collect()
            }
            "${args_json}" => vec![self.json.clone()],
            "${args_no_boolean_flags}" => self.arguments_with_switches(),
            _ if word.contains("${") => {
                self.lost.push(format!("`{word}` in the command"));
                Vec::new()
            }
            _ => vec![literal(word)],
        })
    }

    /// A switch is a constant that is active only where its factor is true, so that it is left out elsewhere.
    fn arguments_with_switches(&mut self) -> Vec<String> {
        let argument = |(name, is_switch): &(String, bool)| {
            if !is_switch {
                return format!("--{name}={{{name}}}");
            }
            let (level, when) = (name.as_str(), format!("`{name}` == true"));
            self.factors.insert(format!("{name}_flag"), toml::toml! { levels = [level] when = when }.into());
            format!("--{{{name}_flag}}")
        };
        self.passed.iter().map(argument).collect()
    }
}

/// A value as the sweep's agent puts it in an argument.
fn as_python_prints(value: &Yaml) -> String {
    match value {
        Yaml::Null => "None".into(),
        Yaml::Bool(switch) => if *switch { "True" } else { "False" }.into(),
        Yaml::String(text) => text.clone(),
        _ => value.to_string(),
    }
}
