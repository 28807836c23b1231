//! Finds the metrics in what a program prints: a bare number, `name=value` lines or a JSON object.

use serde_json::{Map, Value};

use super::lines::LONGEST_LINE;
use super::printed;
use crate::history::Metrics;
use crate::stats::UNNAMED_METRIC;

const MOST_METRICS: usize = 256;
const LONGEST_NAME: usize = 200;
const ESCAPE: u8 = 0x1b;

pub struct Reports<'a> {
    /// The goal's metric, if the study names it.
    metric: Option<&'a str>,
    named: Metrics,
    /// The last line that was one number, unless a named report came after it.
    bare: Option<f64>,
    bare_is_last_line: bool,
    /// A JSON object that spans lines, and how many of its braces are open.
    object: Vec<u8>,
    depth: isize,
}

impl<'a> Reports<'a> {
    pub fn new(metric: Option<&'a str>) -> Self {
        Self { metric, named: Metrics::new(), bare: None, bare_is_last_line: false, object: Vec::new(), depth: 0 }
    }

    pub fn read(&mut self, line: &[u8]) {
        if line.contains(&ESCAPE) {
            self.read_plain(&anstream::adapter::strip_bytes(line).into_vec());
        } else {
            self.read_plain(line);
        }
    }

    /// Records an object's numbers. Those of an inner object are named as in `test.error`.
    pub fn read_object(&mut self, prefix: &str, object: &Map<String, Value>) {
        for (key, value) in object {
            let name = format!("{prefix}{key}");
            match value {
                Value::Object(inner) => self.read_object(&(name + "."), inner),
                Value::String(text) if self.metric == Some(&name) => self.record(&name, printed::named_number(text)),
                other => self.record(&name, other.as_f64()),
            }
        }
    }

    /// The last report of each metric, unless there was none at all.
    pub fn metrics(mut self) -> Option<Metrics> {
        match (self.bare, self.metric) {
            (Some(number), None) => return Some([(UNNAMED_METRIC.into(), number)].into()),
            // A stray number amid other output does not override a report by name.
            (Some(number), Some(metric)) if self.bare_is_last_line || !self.named.contains_key(metric) => {
                self.named.insert(metric.into(), number);
            }
            _ => {}
        }
        Some(self.named).filter(|named| !named.is_empty())
    }

    fn read_plain(&mut self, whole_line: &[u8]) {
        let line = whole_line.trim_ascii();
        if line.is_empty() {
            return;
        }
        self.bare_is_last_line = false;
        if self.depth > 0 || line.starts_with(b"{") {
            self.gather_object(whole_line);
        }
        let Ok(line) = str::from_utf8(line) else { return };
        if let Some(number) = printed::bare_number(line) {
            (self.bare, self.bare_is_last_line) = (Some(number), true);
        } else if line.starts_with("{'") {
            // Scripts print their settings in this way too, so only the goal's metric marks a report.
            let has_goal = |pairs: &Vec<(&str, &str)>| pairs.iter().any(|(name, _)| self.metric == Some(name));
            self.read_pairs(printed::dictionary(line).filter(has_goal));
        } else if line.contains('=') {
            self.read_pairs(printed::pairs(line, self.metric));
        }
    }

    fn gather_object(&mut self, line: &[u8]) {
        if self.depth <= 0 || line.starts_with(b"{") || self.object.len() > LONGEST_LINE {
            self.object.clear();
            self.depth = 0;
        }
        self.object.extend_from_slice(line);
        self.depth += line.iter().map(|byte| isize::from(*byte == b'{') - isize::from(*byte == b'}')).sum::<isize>();
        // A brace within text upsets the count, so a line that may be a whole object is always tried.
        if (self.depth <= 0 || self.object.len() == line.len())
            && let Some(object) = printed::object(&self.object)
        {
            self.depth = 0;
            self.read_object("", &object);
        }
    }

    fn read_pairs(&mut self, pairs: Option<Vec<(&str, &str)>>) {
        pairs.into_iter().flatten().for_each(|(name, value)| self.record(name, printed::named_number(value)));
    }

    fn record(&mut self, name: &str, number: Option<f64>) {
        let is_goal = self.metric == Some(name);
        // The last report counts even if it is no number: an earlier one would pass for the result.
        let Some(number) = number.or((is_goal || self.named.contains_key(name)).then_some(f64::NAN)) else { return };
        self.bare = None;
        if let Some(known) = self.named.get_mut(name) {
            *known = number;
        } else if is_goal || (self.named.len() < MOST_METRICS && name.len() <= LONGEST_NAME) {
            self.named.insert(name.into(), number);
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;

    use super::super::lines::Lines;
    use super::*;

    fn read(output: &[u8], metric: Option<&str>, chunk: usize) -> String {
        let (mut lines, mut reports) = (Lines::default(), Reports::new(metric));
        output.chunks(chunk).chain([&b"\n"[..]]).for_each(|bytes| lines.feed(bytes, |line| reports.read(line)));
        reports.metrics().into_iter().flatten().map(|(name, value)| format!("{name}={value}")).join(" ")
    }

    #[test]
    fn reports_are_read_however_the_output_is_cut() {
        let error = Some("error");
        for (output, metric, expected) in [
            ("-2.5e-05", None, "value=-0.000025"),
            ("412.75\n", None, "value=412.75"),
            (" 3E2 \r\n\n", None, "value=300"),
            ("1\n7\nDone\n", error, "error=7"),
            ("nan", None, "value=NaN"),
            ("Finished epoch 10\naccuracy: 0.9", None, ""),
            ("rate=0.1\n0.3", None, "value=0.3"),
            ("error=0.9\n0.3", error, "error=0.3"),
            ("error=0.9\n42\nDone", error, "error=0.9"),
            ("100\nloss=0.5", error, "loss=0.5"),
            ("epoch=1, error = 0.5\nepoch=2 error=0.25 net=wide", error, "epoch=2 error=0.25"),
            ("starting with rate=0.1\nerror=0.5\n=====", None, "error=0.5"),
            ("error=0.5\nerror=None", error, "error=NaN"),
            ("test error=0.5", Some("test error"), "test error=0.5"),
            (" 50%|##  |\r\x1b[32merror=0.5\x1b[0m", None, "error=0.5"),
            (r#"{"error": 0.5, "net": "a{", "ok": true, "test": {"auc": 1}}"#, None, "error=0.5 test.auc=1"),
            (r#"{"error": 0.5, "NaNs": 2, "loss": NaN}"#, None, "error=0.5 NaNs=2"),
            ("{\"error\": 0.5}\n{\"error\": -Infinity}", None, "error=NaN"),
            ("{\n  \"error\": 0.5,\n  \"sizes\": [\n    3\n  ]\n}", None, "error=0.5"),
            ("loss=0.5\nloss=None", None, "loss=NaN"),
            ("error=0.5\nerror=0,25", error, "error=NaN"),
            ("error=0.5\nerror=0.25 (best)", error, "error=0.25"),
            ("error=0.5\nerror=0 would be perfect", error, "error=0.5"),
            ("epoch=2 | error=0.25 ± 0.1", error, "epoch=2 error=0.25"),
            ("accuracy=93.5%\n100%\n[64]", None, "accuracy=93.5"),
            ("error=np.float64(0.25) auc=[0.5] sizes=[1, 2]", error, "error=0.25 auc=0.5"),
            ("error=tensor(0.2500, device='cuda:0', grad_fn=<MeanBackward0>), n=2", error, "error=0.25 n=2"),
            ("tf.Tensor(0.25, shape=(), dtype=float32)", None, "value=0.25"),
            ("array([0.25], dtype=float32)", None, "value=0.25"),
            ("tensor([0.25, 0.5])", None, ""),
            ("[1] 0.25", None, "value=0.25"),
            ("[1] 0.25 0.5", None, ""),
            ("{'error': np.float32(0.25), 'sizes': [1, 2], 'epoch': 3.0}", error, "error=0.25 epoch=3"),
            ("error=0.5\n{'error': nan}", error, "error=NaN"),
            ("0.5\n{'rate': 0.1}", None, "value=0.5"),
            ("{ never closed\n{\"error\": \"0.5\"}", error, "error=0.5"),
        ] {
            for chunk in [1, 3, 1000] {
                assert_eq!(read(output.as_bytes(), metric, chunk), expected, "{output}");
            }
        }
    }

    #[test]
    fn the_end_of_an_overlong_line_is_no_report() {
        let output = format!("0.5\n{}7\n", " ".repeat(3 * LONGEST_LINE));
        assert_eq!(read(output.as_bytes(), None, 4096), "value=0.5");
    }

    #[test]
    fn endless_names_do_not_crowd_out_the_goal() {
        let output = (0..1000).map(|step| format!("loss{step}=1\n")).join("") + "error=2";
        let found = read(output.as_bytes(), Some("error"), 4096);
        assert!(found.ends_with("error=2") && found.split(' ').count() == MOST_METRICS + 1);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_last_number_survives_any_bytes_before_it(noise: Vec<u8>, number in prop::num::f64::NORMAL) {
            let output = [noise, format!("\n{number:e}\n").into_bytes()].concat();
            prop_assert_eq!(read(&output, None, 7), format!("value={number}"));
        }
    }
}
