//! The answers in plain words. The sentences are the terminal's; the page adds a headline to each.

use indexmap::IndexMap;
use itertools::Itertools;

use super::chart::elide;
use super::view::{LONGEST_TEXT, View, duration};
use crate::analysis::confirmation::Verdict;
use crate::analysis::{Analysis, Basis, Recommended};
use crate::report::answers;
use crate::stats::{Direction, plural};

const LONGEST_SENTENCE: usize = 2000;
const LONGEST_WORD: usize = 40;
const LONGEST_HEADLINE: usize = 30;
/// Past this share, the headline names one factor alone.
const DOMINANT_SHARE: f64 = 0.6;

pub struct FirstScreen {
    pub summary: String,
    pub choice: Option<Choice>,
    pub cards: Vec<Card>,
}

/// What to use.
pub struct Choice {
    pub settings: Vec<(String, String)>,
    pub why: String,
    /// Each format's name, and the text to copy.
    pub snippets: Vec<(&'static str, String)>,
}

pub struct Card {
    pub question: &'static str,
    /// Without one, the sentences are a list.
    pub headline: String,
    pub class: &'static str,
    pub sentences: Vec<Sentence>,
}

pub struct Sentence(String);

impl Choice {
    pub fn is_dense(&self) -> bool {
        self.settings.iter().map(|(factor, value)| factor.len().max(2 * value.len()) + 4).sum::<usize>() > 120
    }
}

impl Sentence {
    fn of(text: &str) -> Self {
        // A command has to stay whole.
        let longest_word = if text.contains('`') { LONGEST_SENTENCE } else { LONGEST_WORD };
        Self(elide(&text.split(' ').map(|word| elide(word, longest_word)).join(" "), LONGEST_SENTENCE))
    }

    /// Its pieces, each with whether it stood between backticks.
    pub fn parts(&self) -> Vec<(bool, &str)> {
        match self.0.matches('`').count() % 2 {
            0 => [false, true].into_iter().cycle().zip(self.0.split('`')).collect(),
            _ => vec![(false, &self.0)],
        }
    }
}

pub fn of(view: &View<'_>) -> FirstScreen {
    let analysis = view.analysis;
    let mut answers = answers::of(analysis);
    let mut take = |headings: &[&str]| {
        let taken = answers.extract_if(.., |answer| headings.is_empty() || headings.contains(&answer.heading));
        taken.map(|answer| Sentence::of(&answer.text)).collect_vec()
    };
    let card = |question, headline, class, sentences| Card { question, headline, class, sentences };
    let mut cards = match &analysis.recommended {
        Some(recommended) => {
            let (verdict, tone) = against_baseline(analysis);
            vec![
                card(
                    "What to expect on a new seed",
                    expectation(view, recommended),
                    "",
                    take(&["Expect", "Confirmed"]),
                ),
                card("Against the baseline", verdict, tone, take(&["Baseline"])),
                card("What matters", leading_factor(analysis), "", take(&["Matters"])),
            ]
        }
        None => {
            let cause = match analysis.counts {
                counts if counts.trials == 0 => "No trial has finished yet.",
                counts if counts.failed == counts.trials => "Every trial failed. The reasons are below.",
                _ => "No configuration has a result.",
            };
            vec![card("What to use", "Nothing to recommend".into(), "bad", vec![Sentence::of(cause)])]
        }
    };
    cards.push(card("What to try next", String::new(), "wide", advice(analysis)));
    if analysis.recommended.is_some() {
        cards.push(card("Good to know", String::new(), "wide", take(&[])));
    }
    cards.retain(|card| !card.sentences.is_empty());
    let choice = analysis.recommended.as_ref().map(|recommended| choice(view, recommended));
    FirstScreen { summary: summary(view), choice, cards }
}

fn advice(analysis: &Analysis) -> Vec<Sentence> {
    let mut advice = analysis.advice.iter().map(|advice| advice.text.as_str()).collect_vec();
    if analysis.recommended.is_some() {
        if advice.is_empty() {
            advice.push("Nothing in the results asks for more trials.");
        }
        if analysis.course.is_some() && analysis.baseline.is_none() {
            advice.push("Add a `[baseline]` to see whether the winner beats what you run today.");
        }
    }
    advice.into_iter().map(Sentence::of).collect()
}

fn summary(view: &View<'_>) -> String {
    let Analysis { goal, counts, course, .. } = view.analysis;
    let aim = match (goal.direction, goal.target) {
        (Direction::Minimize, _) => format!("Minimising {}", view.metric()),
        (Direction::Maximize, _) => format!("Maximising {}", view.metric()),
        (Direction::Target, Some(target)) => format!("Aiming {} at {target}", view.metric()),
        (Direction::Target, None) => format!("Steadying {}", view.metric()),
    };
    let mut facts = vec![
        format!("{aim} by {}", view.criterion_name()),
        plural(counts.configurations, "configuration"),
        plural(counts.trials, "trial"),
    ];
    let troubles = [(counts.failed, "failed"), (counts.pending, "unfinished")];
    facts.extend(troubles.iter().filter(|(count, _)| *count > 0).map(|(count, state)| format!("{count} {state}")));
    facts.extend(course.iter().filter(|course| course.seconds > 0.0).map(|course| duration(course.seconds)));
    facts.join(" · ")
}

fn choice(view: &View<'_>, recommended: &Recommended) -> Choice {
    let Analysis { counts, command, .. } = view.analysis;
    let settings =
        recommended.factors.spelled().map(|(name, value)| (elide(name, LONGEST_TEXT), elide(&value, LONGEST_TEXT)));
    let active: IndexMap<_, _> =
        recommended.factors.settings().into_iter().filter(|(_, value)| !value.is_absent()).collect();
    let mut snippets = vec![("TOML", recommended.toml.clone()), ("JSON", format!("{:#}", serde_json::json!(active)))];
    snippets.extend(command.iter().map(|command| ("Command", command.clone())));
    let criterion = view.definition();
    let judge = if recommended.basis == Basis::Model { ", as the model of all trials expects it" } else { "" };
    let why = format!("It ranks first of {} by {criterion}{judge}.", plural(counts.configurations, "configuration"));
    Choice { settings: settings.collect(), why, snippets }
}

fn expectation(view: &View<'_>, recommended: &Recommended) -> String {
    recommended.new_seed.map_or_else(|| format!("About {}", view.number(recommended.mean)), |range| view.range(range))
}

/// The verdict of fresh seeds if there is one, and the class that colours it. The criterion has the last word,
/// since a winner may give up some MEAN for less spread.
fn against_baseline(analysis: &Analysis) -> (String, &'static str) {
    let Some(baseline) = &analysis.baseline else { return ("No baseline".into(), "") };
    if analysis.recommended.as_ref().is_some_and(|best| best.factors.config == baseline.factors.config) {
        return ("The baseline wins".into(), "");
    }
    let confirmed = analysis.confirmation.as_ref().and_then(|confirmation| confirmation.baseline.as_ref());
    let Some(comparison) = confirmed.or(baseline.comparison.as_ref()) else { return ("Not compared".into(), "") };
    let (verdict, within) = match (comparison.criterion_verdict, comparison.verdict) {
        (Verdict::NotDistinguishable, Verdict::Worse) => (Verdict::Worse, " in MEAN".into()),
        (Verdict::NotDistinguishable, of_mean) => (of_mean, String::new()),
        (of_criterion, of_mean) if of_criterion == of_mean => (of_mean, String::new()),
        (of_criterion, _) => (of_criterion, format!(" in {}", analysis.goal.label())),
    };
    let evidence = if confirmed.is_some() { "on fresh seeds" } else { "unconfirmed" };
    match verdict {
        Verdict::Better => (format!("Better{within}, {evidence}"), if confirmed.is_some() { "good" } else { "" }),
        Verdict::Worse => (format!("Worse{within}, {evidence}"), "bad"),
        Verdict::NotDistinguishable => ("Not distinguishable".into(), ""),
    }
}

fn leading_factor(analysis: &Analysis) -> String {
    match analysis.importance.mean.first().filter(|_| analysis.importance.mean_is_clear) {
        Some((name, _)) if analysis.importance.mean.len() == 1 => elide(name, LONGEST_HEADLINE),
        Some(_) if analysis.importance.is_rough => "Only a rough guess".into(),
        Some((name, share)) if *share > DOMINANT_SHARE => format!("Mostly {}", elide(name, LONGEST_HEADLINE)),
        Some((name, _)) => format!("Several, led by {}", elide(name, LONGEST_HEADLINE)),
        None if analysis.importance.std_is_clear => "Only the spread differs".into(),
        None => "No factor stands out".into(),
    }
}
