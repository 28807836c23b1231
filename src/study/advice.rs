//! What to write instead, for the slips that people make in TOML. Most are habits from Python or a word processor.

use super::file::schema;

/// `found` is the text that the parser's `message` points at.
pub fn for_syntax(message: &str, found: &str, line: &str) -> Option<&'static str> {
    let value = line.split_once('=').map_or("", |(_, value)| value.trim());
    Some(if line.contains(['“', '”', '‘', '’']) {
        "replace the curly quotes with straight ones"
    } else if line.contains(|letter: char| letter.is_whitespace() && !letter.is_ascii()) {
        "this line holds a space that is no ordinary one: type its spaces again"
    } else if matches!(found, "None" | "none" | "null" | "NULL") {
        "TOML has no such value: write it as text in quotes, which reaches the program as typed"
    } else if message.contains("mantissa") {
        "a number starts with a digit, as in 0.5"
    } else if message.contains("escaped value") {
        r"text with backslashes goes in single quotes, as in 'data\train.csv'"
    } else if message.contains("sequence, expected a finite number") {
        r#"a level is one value: write a list as text, as in ["64,64", "32"]"#
    } else if value.starts_with('(') || (value.contains(',') && message.contains("expected newline")) {
        "a list goes in square brackets, as in [16, 32, 64]"
    } else {
        return None;
    })
}

/// For a key that is unknown where it stands, on this line.
pub fn for_key(key: &str, line: &str) -> Option<String> {
    let typed = line.split_once('=').map_or("", |(typed, _)| typed.trim());
    if typed.ends_with(&format!(".{key}")) {
        return Some(format!("a name with a dot goes in quotes: \"{typed}\""));
    }
    let schema = schema();
    let sections = [("goal", "GoalSpec"), ("search", "SearchSpec"), ("trial", "ProgramSpec"), ("design", "DesignSpec")];
    let has_key = |(_, spec): &(&str, &str)| !schema["definitions"][spec]["properties"][key].is_null();
    let homes: Vec<String> = sections.into_iter().filter(has_key).map(|(section, _)| format!("[{section}]")).collect();
    (!homes.is_empty()).then(|| format!("`{key}` belongs under {}", homes.join(" or ")))
}
