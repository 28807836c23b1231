use approx::assert_relative_eq;

use super::*;
use crate::space::{Factor, Kind, Scale, Value};
use crate::study::Study;

fn factor(parameter: &str) -> Factor {
    let translation = translate(&format!("program: train.py\nparameters:\n  x: {parameter}")).unwrap();
    translation.study.parse::<Study>().unwrap().space.factors()[0].clone()
}

fn command(translation: &Translation) -> Vec<String> {
    translation.study.parse::<Study>().unwrap();
    translation.study.parse::<Table>().unwrap()["trial"]["command"].clone().try_into().unwrap()
}

#[test]
fn distributions_keep_their_documented_ranges() {
    let e = std::f64::consts::E;
    for (parameter, kind, scale, low, high) in [
        ("{min: 1, max: 8}", Kind::Integer, Scale::Linear, 1.0, 8.0),
        ("{min: 1e-5, max: 1}", Kind::Interval, Scale::Linear, 1e-5, 1.0),
        ("{distribution: uniform, min: 0, max: 1}", Kind::Interval, Scale::Linear, 0.0, 1.0),
        ("{distribution: log_uniform, min: -2, max: 1}", Kind::Interval, Scale::Log, e.powi(-2), e),
        ("{distribution: log_uniform_values, min: 1e-5, max: 1e-1}", Kind::Interval, Scale::Log, 1e-5, 0.1),
        ("{distribution: inv_log_uniform, min: 1, max: 2}", Kind::Interval, Scale::Log, e.powi(-2), 1.0 / e),
        ("{distribution: q_log_uniform_values, min: 8, max: 256}", Kind::Integer, Scale::Log, 8.0, 256.0),
        ("{distribution: normal, mu: 100, sigma: 10}", Kind::Interval, Scale::Linear, 60.0, 140.0),
        ("{distribution: log_normal}", Kind::Interval, Scale::Log, e.powi(-4), e.powi(4)),
    ] {
        let factor = factor(parameter);
        assert_eq!((factor.kind, factor.scale), (kind, scale), "{parameter}");
        assert_relative_eq!(factor.limits.unwrap().low, low, max_relative = 1e-9);
        assert_relative_eq!(factor.limits.unwrap().high, high, max_relative = 1e-9);
    }
}

#[test]
fn steps_and_lists_become_levels() {
    assert_eq!(
        factor("{distribution: q_uniform, min: 0.1, max: 0.3, q: 0.1}").levels,
        [0.1, 0.2, 0.3].map(Value::from)
    );
    assert_eq!(factor("{distribution: q_uniform, min: 30, max: 66, q: 16}").levels, [32, 48, 64].map(Value::Int));
    assert_eq!(factor("{min: 0, max: 1}").levels, [0, 1].map(Value::Int));
    assert_eq!(factor("{values: [1e-5, 1e-4]}").levels, [1e-5, 1e-4].map(Value::from));
    assert_eq!(factor("{values: [true, null, 'no', y]}").levels, ["True", "None", "no", "y"].map(Value::from));
}

#[test]
fn the_command_passes_parameters_as_the_agent_would() {
    let with = |args: &str| {
        let parameters = "{opt: {values: [adam, sgd]}, aug: {values: [true, false]}, seed: {values: [1, 2]}}";
        command(&translate(&format!("command: ['./t', '{{x}}', '${{{args}}}']\nparameters: {parameters}")).unwrap())
    };
    assert_eq!(with("args"), ["./t", "{{x}}", "--opt={opt}", "--aug={aug}", "--seed={seed}"]);
    assert_eq!(with("args_no_hyphens")[2..], ["opt={opt}", "aug={aug}", "seed={seed}"]);
    assert_eq!(with("args_no_boolean_flags")[3], "--{aug_flag}");
    assert_eq!(with("args_json")[2], r#"{{ "opt": "{opt}", "aug": {aug}, "seed": {seed} }}"#);
}

#[test]
fn what_cannot_be_carried_over_is_named() {
    let sweep = "
program: train.py
method: bayes
metric: {name: accuracy, target: 0.9}
early_terminate: {type: hyperband, min_iter: 3}
parameters:
  net:
    parameters:
      depth: {values: [1, 2], probabilities: [0.9, 0.1]}
";
    let translation = translate(sweep).unwrap();
    assert_eq!(command(&translation), ["env", "python", "train.py", "--net.depth={net.depth}"]);
    for lost in ["early_terminate", "probabilities", "method: bayes", "nesting"] {
        assert!(translation.notes.iter().any(|note| note.contains(lost)), "{lost}");
    }
    assert!(translation.study.contains("direction = \"minimize\""));
}

#[test]
fn a_grid_without_a_cap_is_run_whole() {
    let sweep = "method: grid\nparameters: {x: {values: [1, 2]}}";
    let whole = translate(sweep).unwrap();
    assert!(whole.next == "run" && whole.study.contains("full-factorial") && whole.study.parse::<Study>().is_ok());
    assert_eq!(translate(&format!("{sweep}\nrun_cap: 30")).unwrap().next, "tune");
}

#[test]
fn a_parameter_without_values_is_refused() {
    for parameter in ["{valuse: [1, 2]}", "{max: 3}"] {
        let refusal = translate(&format!("parameters: {{x: {parameter}}}")).err().unwrap();
        assert!(refusal.to_string().contains("parameter `x`: it needs"), "{refusal}");
    }
}
