//! Numbers as people and spreadsheets write them.

use unicode_normalization::UnicodeNormalization;

/// The sign between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    pub(super) fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    fn sign(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }
}

/// What a number's spelling shows about the decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    /// Digits alone, or grouped by spaces.
    Whole,
    /// With an exponent, but no mark.
    Scientific,
    /// It is a number only with this decimal mark. `whole` if the other mark groups it and it has no fraction.
    Sure { mark: Mark, whole: bool },
    /// As in `1,234`: this sign is the decimal mark, or else the number is a thousand times larger.
    Doubtful(Mark),
}

/// As `parse`, but only for digits with at most a minus, a decimal mark and an exponent, which nearly all numbers are.
/// It reads as far as such a number goes and returns that length, so that one pass both splits and reads a row.
/// Whole numbers that are too long to be exact are left out.
#[inline(always)]
pub(super) fn parse_start(text: &str, may_have_comma: bool) -> (usize, Option<(f64, Spelling)>) {
    const POWERS: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let bytes = text.as_bytes();
    let first = usize::from(bytes.first() == Some(&b'-'));
    let mut digits = 0;
    let whole_end = read_digits(bytes, first, &mut digits);
    let mark = match bytes.get(whole_end) {
        Some(b'.') => Some(Mark::Point),
        Some(b',') if may_have_comma => Some(Mark::Comma),
        _ => None,
    };
    let fraction_start = whole_end + usize::from(mark.is_some());
    let end = if mark.is_some() { read_digits(bytes, fraction_start, &mut digits) } else { whole_end };
    let (places, decimals) = (whole_end - first, end - fraction_start);
    if places == 0 || mark.is_some() && decimals == 0 {
        return (end, None);
    }
    let has_exponent = matches!(bytes.get(end), Some(b'e' | b'E'));
    let spelling = match mark {
        None if has_exponent => Spelling::Scientific,
        None => Spelling::Whole,
        Some(mark) if decimals == 3 && places <= 3 && bytes[first] != b'0' && !has_exponent => Spelling::Doubtful(mark),
        Some(mark) => Spelling::Sure { mark, whole: false },
    };
    if places + decimals < POWERS.len() && !has_exponent {
        // Both numbers are exact, so their quotient is correctly rounded (Clinger 1990).
        return (end, Some((digits as f64 / POWERS[decimals] * [1.0, -1.0][first], spelling)));
    }
    let signs = || usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
    let end = if has_exponent { read_digits(bytes, end + 1 + signs(), &mut 0) } else { end };
    let value = if mark == Some(Mark::Comma) { text[..end].replace(',', ".").parse() } else { text[..end].parse() };
    let value = value.ok().filter(|value: &f64| value.is_finite() && spelling != Spelling::Whole);
    (end, value.map(|value| (value, spelling)))
}

/// Appends the digits from `at` on to a number, and returns where they end.
#[inline(always)]
fn read_digits(bytes: &[u8], mut at: usize, number: &mut i64) -> usize {
    while let Some(digit @ b'0'..=b'9') = bytes.get(at) {
        *number = number.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
        at += 1;
    }
    at
}

/// The finite number that text spells. A doubtful sign is read as the decimal mark.
pub(super) fn parse(text: &str) -> Option<(f64, Spelling)> {
    if text.ends_with(|last| ('０'..='９').contains(&last)) {
        return parse(&text.nfkc().collect::<String>());
    }
    let digits = text.strip_prefix(['-', '+', '−']).unwrap_or(text);
    if !digits.starts_with(|first: char| first.is_ascii_digit() || first == '.' || first == ',') {
        return None;
    }
    let (value, spelling) = match text.parse::<f64>() {
        Ok(value) if is_grouped(digits, '.') => (value, Spelling::Doubtful(Mark::Point)),
        Ok(value) if digits.contains('.') => (value, Spelling::Sure { mark: Mark::Point, whole: false }),
        Ok(value) if digits.contains(['e', 'E']) => (value, Spelling::Scientific),
        Ok(value) => (value, Spelling::Whole),
        Err(_) => {
            let (size, spelling) = parse_local(digits)?;
            (if text.starts_with(['-', '−']) { -size } else { size }, spelling)
        }
    };
    value.is_finite().then_some((value, spelling))
}

/// A negative number as accounts show it: `(1.5)` or `1.5-`.
pub(super) fn parse_debit(text: &str) -> Option<(f64, Spelling)> {
    let size = text.strip_suffix(['-', '−']).or_else(|| text.strip_prefix('(')?.strip_suffix(')'))?;
    parse(size).filter(|(size, _)| size.is_sign_positive()).map(|(size, spelling)| (-size, spelling))
}

fn parse_local(digits: &str) -> Option<(f64, Spelling)> {
    let marks = digits.contains(['.', ',']);
    let sure = |mark: Mark| Spelling::Sure { mark, whole: !digits.contains(mark.sign()) };
    match (with_mark(digits, Mark::Point), with_mark(digits, Mark::Comma)) {
        (Some(value), _) if !marks => {
            Some((value, if digits.contains(['e', 'E']) { Spelling::Scientific } else { Spelling::Whole }))
        }
        (Some(_), Some(value)) if digits.contains(',') => Some((value, Spelling::Doubtful(Mark::Comma))),
        (Some(value), Some(_)) => Some((value, Spelling::Doubtful(Mark::Point))),
        (Some(value), None) => Some((value, sure(Mark::Point))),
        (None, value) => Some((value?, sure(Mark::Comma))),
    }
}

fn with_mark(digits: &str, mark: Mark) -> Option<f64> {
    let (whole, fraction) = digits.split_once(mark.sign()).unwrap_or((digits, ""));
    let mut groupers = [mark.other().sign(), ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'].into_iter();
    let mut plain = match groupers.find(|sign| is_grouped(whole, *sign)) {
        Some(sign) => whole.replace(sign, ""),
        None if whole.contains(['.', '-', '+']) && !whole.contains(['e', 'E']) => return None,
        None => whole.to_string(),
    };
    if whole.len() < digits.len() {
        // A list such as `64,` is no number.
        fraction.starts_with(|first: char| first.is_ascii_digit()).then_some(())?;
        plain.push('.');
        plain.push_str(fraction);
    }
    plain.parse().ok()
}

/// Whether `sign` parts these digits into thousands.
fn is_grouped(digits: &str, sign: char) -> bool {
    let Some((first, rest)) = digits.split_once(sign) else { return false };
    let all_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && all_digits(first)
        && rest.split(sign).all(|group| group.len() == 3 && all_digits(group))
}

/// A number's text and the unit beside it, as in `12.5 mm`, `40%` or `$3`.
pub(super) fn split_unit(text: &str) -> Option<(&str, &str)> {
    const SIGNS: [char; 5] = ['%', '°', '€', '$', '£'];
    if let Some(number) = text.strip_prefix(SIGNS) {
        return Some((number.trim_start(), &text[..text.len() - number.len()]));
    }
    let (number, unit) = text.find(SIGNS).map(|at| text.split_at(at)).or_else(|| text.rsplit_once([' ', '\u{a0}']))?;
    (!unit.starts_with(|first: char| first.is_ascii_digit())).then_some((number.trim_end(), unit))
}

/// Whether text among numbers says that there is none.
pub fn is_missing(text: &str) -> bool {
    const WORDS: [&str; 13] = ["", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "null", "-", "–", "—", "?", "."];
    let is_spreadsheet_error = text.starts_with('#') && (text.ends_with(['!', '?']) || text == "#N/A");
    is_spreadsheet_error || WORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Whether text is what people write in place of the result of a trial that has none.
pub(super) fn is_failure(text: &str) -> bool {
    const WORDS: &str = "none missing fail failed failure error crash crashed timeout oom diverged pruned";
    WORDS.split(' ').any(|word| text.eq_ignore_ascii_case(word))
}

pub(super) fn is_infinite(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(f64::is_infinite) || text.trim_start_matches(['-', '+']) == "∞"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_convention() {
        let sure = |mark, whole| Spelling::Sure { mark, whole };
        for (text, value, spelling) in [
            ("-2.5e-05", -2.5e-5, sure(Mark::Point, false)),
            ("3E2", 300.0, Spelling::Scientific),
            ("7", 7.0, Spelling::Whole),
            ("０．２５", 0.25, sure(Mark::Point, false)),
            ("−0,125", -0.125, sure(Mark::Comma, false)),
            ("1,5E-03", 0.0015, sure(Mark::Comma, false)),
            ("1.234,5", 1234.5, sure(Mark::Comma, false)),
            ("1,234,567", 1234567.0, sure(Mark::Point, true)),
            ("1\u{a0}234", 1234.0, Spelling::Whole),
            ("1,234", 1.234, Spelling::Doubtful(Mark::Comma)),
            ("−1.234", -1.234, Spelling::Doubtful(Mark::Point)),
        ] {
            assert_eq!(parse(text), Some((value, spelling)), "{text}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn the_quick_reading_is_the_same(text in "-?[0-9]{1,6}(\\.[0-9]{1,3}|\\.[0-9]{4,20})?([eE][-+]?[0-9]{1,3})?") {
            proptest::prop_assert_eq!(parse_start(&format!("{text},5"), false), (text.len(), parse(&text)));
            let text = text.replace('.', ",");
            proptest::prop_assert_eq!(parse_start(&format!("{text};5"), true), (text.len(), parse(&text)));
        }
    }

    #[test]
    fn leaves_other_text_alone() {
        for text in ["", "-", ".", ",", "64,", "64, 32", "1.2.3", "12,34,5", "2024-01-02", "1e999", "nan", "1 2", "3e"]
        {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
