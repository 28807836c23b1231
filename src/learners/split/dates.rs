//! Reads a column of dates and times, as users spell them.

use itertools::Itertools;
use jiff::civil::Date;
use jiff::fmt::strtime::BrokenDownTime;

use crate::error::{Error, Result};

const EPOCH: Date = Date::constant(1970, 1, 1);

// In all formats, a space stands for any separator.
const UNAMBIGUOUS: [&str; 13] = [
    "%Y %m %d", "%Y %b %d", "%Y %B %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%Y%m%d", "%Y %m",
    "%m %Y", "%b %Y", "%B %Y",
];
const DAY_FIRST: [&str; 2] = ["%d %m %Y", "%d %m %y"];
const MONTH_FIRST: [&str; 2] = ["%m %d %Y", "%m %d %y"];
const CLOCKS: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// Whether `03/04/2025` has its day or its month first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateStyle {
    DayFirst,
    MonthFirst,
}

impl DateStyle {
    /// The style that a whole column shows, and its times.
    pub fn of(texts: &[&str]) -> Result<(Self, Vec<i64>)> {
        let read_all = |style: Self| -> Result<(Self, Vec<i64>), usize> {
            Ok((style, texts.iter().enumerate().map(|(at, text)| style.read(text).ok_or(at)).try_collect()?))
        };
        let order = |times: &[i64]| (0..times.len()).sorted_by_key(|at| times[*at]).collect_vec();
        // Dates with dots, as 03.04.2025, have their day first wherever they are in use.
        let is_dotted = texts.iter().all(|text| text.split(' ').next().is_some_and(|date| date.contains('.')));
        match (read_all(Self::DayFirst), read_all(Self::MonthFirst)) {
            (Ok(one), Ok(other)) if !is_dotted && order(&one.1) != order(&other.1) => {
                Err(Error::input("its dates could have the day or the month first, and their order depends on which")
                    .help("write them year first, as 2025-04-03"))
            }
            (Ok(found), _) | (_, Ok(found)) => Ok(found),
            (Err(one), Err(other)) => Err(Error::input(format!("cannot read `{}` as a date", texts[one.max(other)]))
                .help("use numbers, or dates in one style such as 2025-04-03, 3/4/2025 14:30 or 3 Apr 2025")),
        }
    }

    /// Microseconds since 1970, or since midnight if there is only a clock.
    pub fn read(self, text: &str) -> Option<i64> {
        microseconds(text, if self == Self::DayFirst { &DAY_FIRST } else { &MONTH_FIRST })
    }
}

fn microseconds(text: &str, numeric_formats: &[&str]) -> Option<i64> {
    // The clock starts with the digits before the first colon.
    let clock_start = text.find(':').map(|colon| text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let (date, clock) = text.split_at(clock_start.unwrap_or(text.len()));
    let day = if date.is_empty() { EPOCH } else { read_date(date.trim_end_matches('T'), numeric_formats)? };
    let since_midnight = if clock.is_empty() { 0 } else { read_clock(clock.trim())? };
    Some(day.duration_since(EPOCH).as_micros() as i64 + since_midnight)
}

fn read_date(text: &str, numeric_formats: &[&str]) -> Option<Date> {
    let words = text.split(['-', '/', '.', ',', ' ']).filter(|word| !word.is_empty()).join(" ");
    let words = first_month_of_quarter(&words).unwrap_or(words);
    UNAMBIGUOUS.iter().chain(numeric_formats).find_map(|format| {
        let parts = BrokenDownTime::parse(format, &words).ok()?;
        // A space in a format also matches nothing, which would read `2025 12` as the 2nd of January.
        let has_every_part = format.split(' ').count() == words.split(' ').count();
        let year = parts.year().filter(|year| *year >= 1000 && has_every_part)?;
        Date::new(year, parts.month()?, parts.day().unwrap_or(1)).ok()
    })
}

/// `2025 Q2` or `Q2 2025` as `2025 4`.
fn first_month_of_quarter(words: &str) -> Option<String> {
    let (before, after) = words.split_once(['Q', 'q'])?;
    let (quarter, after) = after.split_at_checked(1)?;
    let quarter = quarter.parse::<u8>().ok().filter(|quarter| (1..=4).contains(quarter))?;
    Some(format!("{}{} {}", before.trim(), after.trim(), 3 * quarter - 2))
}

/// Microseconds since midnight, less the offset from UTC if there is one.
fn read_clock(text: &str) -> Option<i64> {
    CLOCKS.iter().find_map(|format| {
        let (parts, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
        let offset = match text.get(length..)?.trim() {
            "" | "Z" | "UTC" | "GMT" => 0,
            zone => {
                ["%:z", "%z"].iter().find_map(|format| BrokenDownTime::parse(format, zone).ok()?.offset())?.seconds()
            }
        };
        let since_midnight = parts.to_time().ok()?.duration_since(jiff::civil::Time::midnight());
        Some(since_midnight.as_micros() as i64 - 1_000_000 * i64::from(offset))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_ordered_as_people_read_them() {
        let ascending: [&[&str]; 11] = [
            &["2024-9-30", "2024-10-01", "2024-10-01T08:00:00.25Z", "2024-10-01 08:00:01", "2025/01/01"],
            &["2024-10-01T12:00:00+02:00", "2024-10-01T11:00:00Z", "2024-10-01 07:00:00-0500"],
            &["31/12/2023", "02/01/2024", "01/02/2024"],
            &["12/31/99", "1/2/24 12:05 AM", "1/2/24 9:00 AM", "1/2/24 1:00 PM", "2/1/24"],
            &["02.01.2024", "01.02.2024"],
            &["5 Dec 2023", "March 5, 2024", "06-Apr-24", "1 august 2024"],
            &["2023-12", "2024-02", "2024-10"],
            &["Dec 2023", "April 2024", "05/2024"],
            &["2023Q4", "Q1 2024", "2024-Q2"],
            &["9:05", "10:00:30"],
            &["01/01/2024", "01/02/2024", "01/03/2024"],
        ];
        for texts in ascending {
            assert!(DateStyle::of(texts).unwrap().1.is_sorted_by(|a, b| a < b), "{texts:?}");
        }
    }

    #[test]
    fn doubtful_dates_are_refused() {
        let refusal = |texts| DateStyle::of(texts).unwrap_err().to_string();
        assert!(refusal(&["02/01/2024", "01/02/2024"]).contains("the day or the month first"));
        assert!(refusal(&["2024-02-28", "2024-02-30"]).contains("`2024-02-30`"));
        assert!(refusal(&["2024-02-28", "é:Qé"]).contains("as a date"));
    }
}
