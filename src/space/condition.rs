//! A condition on factors, checked against their names and levels, and its evaluation.

use std::cmp::Ordering;

use super::grammar::{self, Arithmetic, Comparison, Expression};
use super::{Factor, Value};
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub struct Condition {
    text: String,
    expression: Expression,
    reads: Vec<usize>,
}

impl Condition {
    pub fn parse(text: &str, factors: &[Factor]) -> Result<Self> {
        let mut expression = grammar::parse(text)?;
        let mut reads = Vec::new();
        look_up(&mut expression, factors, &mut reads)?;
        check_is_test(&expression, factors)?;
        reads.sort_unstable();
        reads.dedup();
        Ok(Self { text: text.into(), expression, reads })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The positions of the factors that the condition names.
    pub fn reads(&self) -> &[usize] {
        &self.reads
    }

    /// Whether it is true of these values, one per factor. A comparison on an absent value is false.
    pub fn holds(&self, values: &[Value]) -> bool {
        holds(&self.expression, values)
    }
}

fn look_up(expression: &mut Expression, factors: &[Factor], reads: &mut Vec<usize>) -> Result<()> {
    let parts: Vec<&mut Expression> = match expression {
        Expression::Literal(_) => Vec::new(),
        Expression::Factor(name, position) => {
            let found = factors.iter().position(|factor| factor.name == *name);
            *position = found.ok_or_else(|| unknown_name(name, factors))?;
            reads.push(*position);
            Vec::new()
        }
        Expression::Calculate(first, rest) => rest.iter_mut().map(|(_, part)| part).chain([&mut **first]).collect(),
        Expression::Compare(left, _, right) => vec![left, right],
        Expression::Not(inner) => vec![inner],
        Expression::All(parts) | Expression::Any(parts) => parts.iter_mut().collect(),
    };
    parts.into_iter().try_for_each(|part| look_up(part, factors, reads))
}

fn unknown_name(name: &str, factors: &[Factor]) -> Error {
    let error = Error::unknown("factor", name, factors.iter().map(|factor| &factor.name));
    if factors.iter().any(|factor| factor.levels.contains(&name.into())) {
        error.help(format!("a level needs quotes: \"{name}\""))
    } else if let Some(factor) =
        factors.iter().find(|factor| factor.name.starts_with(name) && factor.name.contains(['-', ' ']))
    {
        error.help(format!("a name with a hyphen or a space needs backticks: `{}`", factor.name))
    } else {
        error
    }
}

/// Refuses what could only ever be false by mistake, such as a misspelt level.
fn check_is_test(expression: &Expression, factors: &[Factor]) -> Result<()> {
    match expression {
        Expression::Not(inner) => check_is_test(inner, factors),
        Expression::All(parts) | Expression::Any(parts) => {
            parts.iter().try_for_each(|part| check_is_test(part, factors))
        }
        Expression::Compare(left, Comparison::Equal | Comparison::Unequal, right) => {
            check_can_equal(left, right, factors).and_then(|()| check_can_equal(right, left, factors))
        }
        Expression::Compare(left, _, right) => {
            check_is_number(left, factors).and_then(|()| check_is_number(right, factors))
        }
        Expression::Literal(Value::Bool(_)) => Ok(()),
        Expression::Factor(_, at) if factors[*at].levels.iter().any(|level| level.as_bool().is_some()) => Ok(()),
        _ => {
            Err(Error::input("a condition must be true or false")
                .help("compare the value with another, as in `depth > 2`"))
        }
    }
}

fn check_can_equal(side: &Expression, other: &Expression, factors: &[Factor]) -> Result<()> {
    match (side, other) {
        (Expression::Calculate(..), _) => check_is_number(side, factors).and_then(|()| check_is_number(other, factors)),
        (Expression::Factor(name, at), Expression::Literal(value)) => {
            let factor = &factors[*at];
            // A list that was cut down to one level keeps the conditions written for the others.
            if !factor.varies() || factor.admits(value) || (factor.is_numeric() && value.as_f64().is_some()) {
                return Ok(());
            }
            let levels = factor.levels.iter().map(Value::to_string);
            Err(Error::unknown("level", &value.to_string(), levels).context(format_args!("factor `{name}`")))
        }
        _ => Ok(()),
    }
}

fn check_is_number(expression: &Expression, factors: &[Factor]) -> Result<()> {
    match expression {
        Expression::Literal(value) if value.as_f64().is_some() => Ok(()),
        Expression::Factor(_, at) if factors[*at].levels.iter().any(|level| level.as_f64().is_some()) => Ok(()),
        Expression::Factor(name, _) => {
            Err(Error::input(format!("factor `{name}` is not a number, so it takes only ==, != and `in`")))
        }
        Expression::Calculate(first, rest) => {
            rest.iter().map(|(_, part)| part).chain([&**first]).try_for_each(|part| check_is_number(part, factors))
        }
        _ => Err(Error::input("arithmetic and the comparisons < <= > >= need numbers")),
    }
}

fn holds(expression: &Expression, values: &[Value]) -> bool {
    match expression {
        Expression::Not(inner) => !holds(inner, values),
        Expression::All(parts) => parts.iter().all(|part| holds(part, values)),
        Expression::Any(parts) => parts.iter().any(|part| holds(part, values)),
        Expression::Compare(left, how, right) => {
            let calculated = [left, right].iter().any(|side| matches!(***side, Expression::Calculate(..)));
            compare(&evaluate(left, values), *how, &evaluate(right, values), calculated)
        }
        _ => evaluate(expression, values) == Value::Bool(true),
    }
}

fn evaluate(expression: &Expression, values: &[Value]) -> Value {
    match expression {
        Expression::Literal(value) => value.clone(),
        Expression::Factor(_, at) => values[*at].clone(),
        Expression::Calculate(first, rest) => {
            let number = |part: &Expression| evaluate(part, values).as_f64().unwrap_or(f64::NAN);
            let result = rest.iter().fold(number(first), |left, (how, right)| calculate(left, *how, number(right)));
            if result.is_nan() { Value::Absent } else { Value::Float(result) }
        }
        _ => Value::Bool(holds(expression, values)),
    }
}

fn calculate(left: f64, how: Arithmetic, right: f64) -> f64 {
    match how {
        Arithmetic::Add => left + right,
        Arithmetic::Subtract => left - right,
        Arithmetic::Multiply => left * right,
        Arithmetic::Divide => left / right,
        Arithmetic::Remainder => left.rem_euclid(right),
        Arithmetic::Power if left.is_nan() || right.is_nan() => f64::NAN,
        Arithmetic::Power => left.powf(right),
    }
}

fn compare(left: &Value, how: Comparison, right: &Value, calculated: bool) -> bool {
    if left.is_absent() || right.is_absent() {
        return false;
    }
    let order = match left.as_f64().zip(right.as_f64()) {
        // To the user, 0.1 + 0.2 is 0.3.
        Some((a, b)) if calculated && (a - b).abs() <= 1e-12 * a.abs().min(b.abs()) => Some(Ordering::Equal),
        Some((a, b)) => a.partial_cmp(&b),
        None => (left == right).then_some(Ordering::Equal),
    };
    match how {
        Comparison::Equal => order.is_some_and(Ordering::is_eq),
        Comparison::Unequal => !order.is_some_and(Ordering::is_eq),
        Comparison::Less => order.is_some_and(Ordering::is_lt),
        Comparison::AtMost => order.is_some_and(Ordering::is_le),
        Comparison::Greater => order.is_some_and(Ordering::is_gt),
        Comparison::AtLeast => order.is_some_and(Ordering::is_ge),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn factors() -> Vec<Factor> {
        vec![
            Factor::listed("net", ["logistic".into(), "deep".into()]),
            Factor::listed("batch", [Value::Int(32), Value::Int(64)]),
            Factor::listed("drop-out", [0.1.into(), 0.2.into()]),
            Factor::listed("normalise", [true.into(), false.into()]),
            Factor::listed("inflate", [1.0.into(), 2.0.into()]),
        ]
    }

    fn truth(text: &str) -> bool {
        let values = ["deep".into(), Value::Int(32), 0.1.into(), true.into(), Value::Absent];
        Condition::parse(text, &factors()).unwrap().holds(&values)
    }

    #[test]
    fn conditions_mean_what_they_say() {
        for text in [
            r#"net == "deep" and batch > 3"#,
            "net not in ['logistic'] && !(batch < 32)",
            "batch / 64 == 0.5 and `drop-out` * batch > 3",
            "`drop-out` + 0.2 == 0.3",
            "16 < batch <= 32 and batch in [16, 32]",
            "normalise or batch == 1 and batch == 2",
            "-2^2 == -4 and 2 ** -1 == 0.5 and batch % 5 == 2 and 10 - 3 - 2 == 5",
            "not inflate == 1",
        ] {
            assert!(truth(text), "{text}");
        }
    }

    #[test]
    fn comparisons_on_an_inactive_factor_are_false() {
        for text in ["inflate == 1", "inflate != 1", "inflate + 1 > 0", "inflate not in [2]", "inflate ^ 0 == 1"] {
            assert!(!truth(text), "{text}");
        }
    }

    #[test]
    fn mistakes_name_their_cause() {
        let deep = format!("{}1{} > 0", "(".repeat(40), ")".repeat(40));
        let nested = |around: &str| (0..32).fold("batch".to_string(), |inner, _| around.replace('_', &inner));
        for (text, cause) in [
            ("bacth > 3", "did you mean `batch`"),
            ("net == deep", "needs quotes"),
            ("net == 'logistc'", "did you mean `logistic`"),
            ("net > 3", "not a number"),
            ("batch = 3", "from `= 3`"),
            ("batch", "true or false"),
            ("drop-out > 0", "unknown factor"),
            (&deep, "at most 32"),
            (&nested("1 < (_) < 2"), "cannot read"),
            (&nested("(_) in [1, 2]"), "cannot read"),
        ] {
            let message = Condition::parse(text, &factors()).unwrap_err().to_string();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn arithmetic_agrees_with_the_language(a in -50..50i32, b in 1..50i32, c in -50..50i32) {
            let expected = f64::from(a) - 32.0 / f64::from(b) * f64::from(c) > 0.25;
            prop_assert_eq!(truth(&format!("{a} - batch / {b} * {c} > 0.25")), expected);
        }
    }
}
