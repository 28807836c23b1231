//! Users' text, made safe to show.

use itertools::Itertools;

/// The text on one line, with every character that could steer a terminal, or reorder what it shows, spelled out.
pub fn harmless(text: &str) -> String {
    let steers =
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut safe = String::with_capacity(text.len());
    text.chars()
        .for_each(|letter| if steers(letter) { safe.extend(letter.escape_default()) } else { safe.push(letter) });
    safe
}

/// As `harmless`, but line breaks and tabs stay.
pub fn harmless_lines(text: &str) -> String {
    text.split('\n').map(|line| line.split('\t').map(harmless).join("\t")).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_steers_a_terminal_is_spelled_out() {
        let text = "naïve\x1b[2J\u{202e}\tb\nc\r";
        assert_eq!(harmless(text), r"naïve\u{1b}[2J\u{202e}\tb\nc\r");
        assert_eq!(harmless_lines(text), "naïve\\u{1b}[2J\\u{202e}\tb\nc\\r");
    }
}
