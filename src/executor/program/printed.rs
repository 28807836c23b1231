//! Numbers and named values, in the forms in which programs print them.

use serde_json::{Map, Value};

/// How NumPy, PyTorch, JAX and TensorFlow show one number, as in `np.float32(0.25)`.
const WRAPPERS: [&str; 8] =
    ["np.float", "np.int", "numpy.float", "numpy.int", "array(", "Array(", "tensor(", "tf.Tensor("];
/// What R prints before one number.
const R_INDEX: &str = "[1] ";
/// What may follow pairs as a remark, as in `error=0.25 (best so far)`.
const REMARKS: [&str; 5] = ["(", "[", "#", "±", "+/-"];

/// A line that is one number.
pub fn bare_number(line: &str) -> Option<f64> {
    let line = line.strip_prefix(R_INDEX).unwrap_or(line).trim();
    line.parse().ok().or_else(|| unwrapped(line))
}

/// A value that has a name. On a line of their own, `[64]` and `50%` would more likely be chatter.
pub fn named_number(value: &str) -> Option<f64> {
    bare_number(value.trim().trim_start_matches('[').trim_end_matches([']', '%']))
}

fn unwrapped(text: &str) -> Option<f64> {
    let (_, inside) = text.split_once('(').filter(|_| WRAPPERS.iter().any(|wrapper| text.starts_with(wrapper)))?;
    let (first, _details) = split_outside_brackets(inside.strip_suffix(')')?, |rest| rest.starts_with(','));
    first.trim_matches(['[', ']', ' ']).parse().ok()
}

/// The names and values of a line that holds nothing but pairs, as `epoch=3, loss = 0.25`.
/// The goal's `metric` may be any name, and only a line that reports it may end in a remark.
pub fn pairs<'a>(line: &'a str, metric: Option<&str>) -> Option<Vec<(&'a str, &'a str)>> {
    let is_gap = |letter: char| letter.is_whitespace() || matches!(letter, ',' | ';' | '|');
    // A decimal comma stays within its value, which is then no number, and not a wrong one.
    let is_decimal_comma = |rest: &str| rest.strip_prefix(',').is_some_and(|after| after.starts_with(char::is_numeric));
    let (mut rest, mut pairs) = (line, Vec::new());
    while !rest.is_empty() {
        if REMARKS.iter().any(|start| rest.starts_with(start)) && pairs.iter().any(|(name, _)| metric == Some(*name)) {
            break;
        }
        let (name, after) = rest.split_once('=')?;
        let name = Some(name.trim_end()).filter(|name| is_name(name) || metric == Some(name))?;
        let (value, after) =
            split_outside_brackets(after.trim_start(), |rest| rest.starts_with(is_gap) && !is_decimal_comma(rest));
        pairs.push((name, value));
        rest = after.trim_start_matches(is_gap);
    }
    Some(pairs)
}

/// The names and values of a dictionary as Python prints it.
pub fn dictionary(line: &str) -> Option<Vec<(&str, &str)>> {
    let (mut rest, mut pairs) = (line.strip_prefix('{')?.strip_suffix('}')?, Vec::new());
    while !rest.is_empty() {
        let (name, after) = rest.strip_prefix('\'')?.split_once("': ")?;
        let (value, after) = split_outside_brackets(after, |rest| rest.starts_with(", '"));
        pairs.push((name, value));
        rest = after.trim_start_matches(", ");
    }
    Some(pairs)
}

/// A JSON object, in which Python's `NaN` and `Infinity` are read as `null`.
pub fn object(text: &[u8]) -> Option<Map<String, Value>> {
    let text = str::from_utf8(text.trim_ascii()).ok().filter(|text| text.starts_with('{') && text.ends_with('}'))?;
    serde_json::from_str(text).ok().or_else(|| {
        // Pieces between quotes are text, and stay as they are.
        let mend = |(at, piece): (usize, &str)| match at % 2 {
            0 => piece.replace("-Infinity", "null").replace("Infinity", "null").replace("NaN", "null"),
            _ => piece.to_owned(),
        };
        serde_json::from_str(&itertools::join(text.replace("\\\"", "'").split('"').enumerate().map(mend), "\"")).ok()
    })
}

/// Splits at the first place that no brackets enclose, and from which the rest of the text `is_end`.
fn split_outside_brackets(text: &str, is_end: impl Fn(&str) -> bool) -> (&str, &str) {
    let mut depth = 0usize;
    for (at, letter) in text.char_indices() {
        match letter {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 && is_end(&text[at..]) => return text.split_at(at),
            _ => {}
        }
    }
    (text, "")
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(|letter| letter.is_alphanumeric() || "_-./@".contains(letter))
}
