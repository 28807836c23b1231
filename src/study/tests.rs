use super::*;
use crate::space::{Kind, Value};

fn mistake(text: &str) -> String {
    text.parse::<Study>().unwrap_err().to_string()
}

#[test]
fn factors_get_their_types() {
    let study: Study = r#"
        [factors]
        net = ["a", "b", "c"]
        skip = [true, false]
        batch = [64, 16, 32]
        depth = { min = 1, max = 9 }
        share = { min = 0.0, max = 1.0, when = 'net != "a"' }
        epochs = 10
        machine = { levels = [3, 1, 2], nominal = true }
    "#
    .parse()
    .unwrap();
    let kinds = study.space.factors().iter().map(|factor| factor.kind).collect_vec();
    use Kind::*;
    assert_eq!(kinds, [Nominal, Binary, Ordered, Integer, Interval, Constant, Nominal]);
    assert_eq!(study.space.factors()[4].levels, [0.0, 0.5, 1.0].map(Value::Float));
}

#[test]
fn values_keep_their_spelling() {
    let study: Study = "[factors]\nrate = [1e-3, 0.10, 1e-8, 16, 1.0]".parse().unwrap();
    let rate = &study.space.factors()[0];
    assert_eq!(rate.levels.iter().map(|level| rate.spell(level)).collect_vec(), ["1e-8", "1e-3", "0.10", "1.0", "16"]);
}

#[test]
fn a_larger_seed_count_keeps_the_earlier_seeds() {
    let points = |count| format!("[factors]\nx = 1\n[outer]\nseed = {count}").parse::<Study>().unwrap().outer.points(0);
    assert_eq!(points(3), points(7)[..3]);
}

#[test]
fn mistakes_are_shown_at_their_line_with_their_cause() {
    for (last_lines, cause) in [
        ("y = []", "the list of levels is empty"),
        ("y = [1, 1.0]", "listed twice"),
        ("y = [1, nan]", "a finite number"),
        ("y = { min = 0, max = 1 }", "min = 0.0, max = 1.0"),
        ("y = { min = 3, max = 1 }", "above the upper bound"),
        ("y = { min = 0.0, max = 1.0, scale = 'log' }", "above 0"),
        ("y = { mni = 1, max = 5 }", "did you mean `min`"),
        ("y = { min = 1, maxx = 5 }", "did you mean `max`"),
        ("y = { min = 1, max = 5, scale = 'logg' }", "did you mean `log`"),
        ("y = { levels = [1, 9], limits = [2, 20] }", "enclose"),
        ("y = { levels = [1, 9], when = 'y > 1' }", "circle"),
        ("y = { levels = [1, 9], when = 'wdth > 1' }", "did you mean `width`"),
        ("seed = [1, 2]", "belongs under [outer]"),
        ("y = [“a”, “b”]", "curly quotes"),
        ("y\u{a0}= [1, 2]", "no ordinary one"),
        ("y = [None, 5]", "text in quotes"),
        ("y = [.1, .5]", "starts with a digit"),
        ("y = (1, 2)", "square brackets"),
        ("y = 1, 2", "square brackets"),
        ("y = [[64, 64], [32]]", "a list as text"),
        (r#"y = "C:\data""#, "single quotes"),
        ("model.rate = [1, 2]", "\"model.rate\""),
        ("[trial]\ncommand = ['run']\nmetric = 'error'", "belongs under [goal]"),
        ("[goal]\nbudget = 50", "belongs under [search] or [design]"),
        ("[goal]\ntimeout = 50", "belongs under [trial]"),
        ("y = ['adam', 'sgd']\n[baseline]\nwidth = 1\ny = 'Adam'", "but `adam` is"),
        ("[gaol]", "did you mean `goal`"),
        ("[outer]\nseeds = 5", "did you mean `seed`"),
        ("[outer]\nseed = 0", "a count from 1"),
        ("[outer]\nWidth = [1, 2]", "two factors"),
        ("[design]\nexclude = ['width >']", "cannot read the condition"),
        ("[baseline]\nwidht = 1", "did you mean `width`"),
        ("[baseline]", "needs a value for `width`"),
    ] {
        let text = format!("[factors]\nwidth = [1, 2]\n{last_lines}");
        let message = mistake(&text);
        assert!(message.contains(cause), "{message}");
        assert!(message.contains(&format!("study.toml:{}:", text.lines().count())), "{message}");
    }
}
