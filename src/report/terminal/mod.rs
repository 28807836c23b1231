//! The analysis as text, with ANSI styles that the caller strips where they are unwanted.

mod classical;
mod details;
mod layout;
mod ranking;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use layout::{BODY, BOLD, CHOSEN, DIM, WIDTH, elided, harmless, headed, packed, shortened, styled, wrapped};

use super::answers;
use crate::analysis::Analysis;
use crate::stats::{Direction, listed, plural};

const SCREEN_LINES: usize = 40;

/// How much of each part is shown.
#[derive(Clone, Copy)]
struct Room {
    /// Of the ranking, and of the importances.
    rows: usize,
    /// Of a name or a value in a table.
    name_width: usize,
    /// Of a name or a value in the recommendation or in a sentence.
    setting_width: usize,
    /// Of one answer or one piece of advice.
    lines: usize,
    advice: usize,
}

/// The summary takes the first of these that fits the screen.
const ROOMS: [Room; 5] = [
    Room { rows: 6, name_width: 28, setting_width: 70, lines: 4, advice: 5 },
    Room { rows: 5, name_width: 28, setting_width: 70, lines: 3, advice: 4 },
    Room { rows: 4, name_width: 24, setting_width: 32, lines: 3, advice: 3 },
    Room { rows: 3, name_width: 24, setting_width: 32, lines: 2, advice: 3 },
    Room { rows: 2, name_width: 18, setting_width: 20, lines: 2, advice: 2 },
];

/// The answers, on one screen.
pub fn summary(analysis: &Analysis) -> String {
    let screens = ROOMS.iter().map(|room| screen(analysis, *room));
    screens.find_or_last(|screen| screen.lines().count() <= SCREEN_LINES).unwrap_or_default()
}

/// The summary, then every table.
pub fn full(analysis: &Analysis) -> String {
    let room = Room { setting_width: usize::MAX, lines: usize::MAX, advice: usize::MAX, ..ROOMS[0] };
    screen(analysis, room) + &details::of(analysis) + &classical::tables(&analysis.classical)
}

fn screen(analysis: &Analysis, room: Room) -> String {
    let answers = answers::of(analysis);
    let under = |headings: &[&str]| -> String {
        let chosen = answers.iter().filter(|answer| headings.contains(&answer.heading));
        chosen
            .map(|answer| {
                headed(answer.heading, wrapped(&shortened(&answer.text, room.setting_width), BODY, room.lines))
            })
            .collect()
    };
    let has_a_choice = analysis.recommended.is_some() && analysis.configurations.len() > 1;
    let leaders = if has_a_choice { ranking::leaders(analysis, room.rows, room.name_width) } else { Vec::new() };
    let bars = ranking::importances(analysis, room.rows, room.name_width);
    let blocks = [
        title(analysis),
        recommendation(analysis, room) + &under(&["Expect", "Confirmed", "Baseline", "Also"]),
        headed("Ranking", leaders) + &under(&["Metrics", "Subsample", "Criteria", "Seeds"]),
        if bars.is_empty() { under(&["Matters"]) } else { headed("Matters", bars) }
            + &classical::headline(&analysis.classical)
            + &under(&["Models", "Predicted"]),
        advice(analysis, room),
    ];
    blocks.into_iter().filter(|block| !block.is_empty()).join("\n")
}

/// What was analysed, and to what end.
fn title(analysis: &Analysis) -> String {
    let Analysis { name, counts, goal, .. } = analysis;
    let mut facts = vec![plural(counts.trials, "trial"), plural(counts.configurations, "configuration")];
    facts.extend((counts.outer_points > 1).then(|| plural(counts.outer_points, answers::seed(analysis))));
    facts.extend((counts.failed > 0).then(|| format!("{} failed", counts.failed)));
    let name = if name.is_empty() { String::new() } else { styled(BOLD, &elided(name, 28)) + "  " };

    let metric = elided(&goal.metric, 28);
    let aim = match (goal.direction, goal.target) {
        (Direction::Minimize, _) => format!("Minimising {metric}"),
        (Direction::Maximize, _) => format!("Maximising {metric}"),
        (Direction::Target, Some(target)) => format!("Aiming {metric} at {target}"),
        (Direction::Target, None) => format!("Steadying {metric}"),
    };
    let criterion = [goal.label().to_string(), goal.definition()].into_iter().dedup().join(" = ");
    let defaults = goal.defaults.iter().filter(|key| **key != "metric").map(|key| key.to_string()).collect_vec();
    let defaults = if defaults.is_empty() { String::new() } else { format!(" (default {})", listed(&defaults)) };
    let goal = wrapped(&format!("{aim} by {criterion}{defaults}"), WIDTH, 2);
    format!("{name}{}\n{}\n", facts.join(", "), goal.iter().map(|line| styled(DIM, line)).join("\n"))
}

fn recommendation(analysis: &Analysis, room: Room) -> String {
    let Some(winner) = &analysis.recommended else {
        let cause = if analysis.counts.trials == 0 { "no trial has finished" } else { "no trial succeeded" };
        return headed("Use", [format!("Nothing to recommend: {cause}.")]);
    };
    let setting = |(name, value): (&str, String)| match room.setting_width {
        usize::MAX => harmless(&format!("{name}={value}")),
        width => elided(&ranking::setting(name, &value, width), BODY),
    };
    let mut lines = packed(winner.factors.spelled().map(setting), "  ", BODY);
    let most = room.lines.saturating_mul(4);
    if lines.len() > most {
        lines.splice(most - 1.., ["… --full has the other factors".into()]);
    }
    if lines.is_empty() {
        lines.push("The only configuration.".into());
    }
    let command = analysis.command.as_deref().map(command_lines).unwrap_or_default();
    let fits =
        room.lines == usize::MAX || (command.len() <= room.lines && command.iter().all(|line| line.len() <= BODY));
    headed("Use", lines.iter().map(|line| styled(CHOSEN, line)))
        + &headed("Command", command.into_iter().filter(|_| fits))
}

/// The command, continued over lines between its arguments so that it can still be pasted.
fn command_lines(command: &str) -> Vec<String> {
    let command = harmless(command);
    let is_whole = |argument: &str| shlex::split(argument).is_some();
    let join =
        |start: String, rest: String| if is_whole(&start) { Err((start, rest)) } else { Ok(start + " " + &rest) };
    let lines = packed(command.split(' ').map(String::from).coalesce(join), " ", BODY - 2);
    lines.join(" \\\n").lines().map(String::from).collect()
}

fn advice(analysis: &Analysis, room: Room) -> String {
    let item = |text: &str| {
        let marks = ["- "].into_iter().chain(std::iter::repeat("  "));
        marks
            .zip(wrapped(&shortened(text, room.setting_width), BODY - 2, room.lines))
            .map(|(mark, line)| mark.to_string() + &line)
    };
    headed("Next", analysis.advice.iter().take(room.advice).flat_map(|advice| item(&advice.text)))
}
