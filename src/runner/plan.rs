//! The stages of one command: trials to repeat, then a design or a search, then confirmation.

use std::collections::VecDeque;

use clap::ValueEnum;
use clap::builder::PossibleValue;

use super::confirming::{Candidate, Confirming};
use super::stopping::Stopping;
use crate::analysis;
use crate::error::{Error, Result};
use crate::history::{History, Phase, Request, Round};
use crate::strategy::{self, Crossing, Room, Step, Strategy};
use crate::study::{Seeds, Study};

pub enum Next {
    Start(Request),
    Begin(Round),
    /// The search has ended for this reason; confirmation may follow.
    Stopped(String),
    /// Something that the user should hear.
    Note(String),
    /// Nothing can start now. With no trial pending, the plan is done.
    Idle,
}

#[derive(Default)]
pub struct Plan {
    /// Failed trials to run again, which cost no budget.
    repeats: VecDeque<Request>,
    queue: VecDeque<Request>,
    search: Option<Search>,
    confirming: Option<Confirming>,
    budget: Option<usize>,
}

struct Search {
    strategy: Box<dyn Strategy>,
    stopping: Stopping,
    /// The size of the study at which the search must leave the rest to confirmation.
    ceiling: usize,
}

impl Plan {
    /// The study's design, and its baseline on the same outer array.
    pub fn design(study: &Study, history: &History, crossing: &Crossing<'_>) -> Result<Self> {
        let mut queue = VecDeque::from(crossing.requests()?);
        if let Some(baseline) = &study.baseline {
            let on_baseline =
                queue.iter().filter(|request| request.trial.config == *baseline && request.trial.replicate == 0);
            let covered: rustc_hash::FxHashSet<_> = on_baseline.map(|request| request.trial.point.clone()).collect();
            let points = study.outer.points(study.seed()).into_iter().filter(|point| !covered.contains(point));
            queue.extend(points.map(|point| Request::new(baseline.clone(), point, Phase::Baseline)));
        }
        queue.retain(|request| !history.contains(&request.trial));
        Ok(Self { queue, ..Self::default() })
    }

    /// The search of the study's `[search]`, then confirmation of its winner.
    pub fn search(study: &Study) -> Result<Self> {
        let budget = study.search.budget;
        let confirming = Confirming::after_search(study)?;
        let ceiling = budget.map_or(usize::MAX, |budget| budget - confirming.cost(study));
        let search = Search { strategy: strategy::of(study)?, stopping: Stopping::of(&study.search)?, ceiling };
        Ok(Self { search: Some(search), confirming: Some(confirming), budget, ..Self::default() })
    }

    /// As `search`, for a command that would otherwise never end.
    pub fn bounded_search(study: &Study) -> Result<Self> {
        let spec = &study.search;
        if spec.budget.is_none() && spec.time.is_none() && spec.stop_at.is_none() && spec.patience.is_none() {
            return Err(Error::input("a search needs to know when to stop")
                .help("give a budget of trials, as `--budget 60` or as `budget = 60` under [search]"));
        }
        Self::search(study)
    }

    pub fn confirmation(study: &Study, history: &History, candidate: Candidate, seeds: usize) -> Result<Self> {
        if analysis::winner(study, history)?.is_none() {
            return Err(Error::input("no trial has succeeded, so there is nothing to confirm")
                .help("run or tune the study first"));
        }
        Ok(Self { confirming: Some(Confirming::new(candidate, seeds)?), ..Self::default() })
    }

    /// The choices of a search in words, defaults included.
    pub fn describe(&self, study: &Study) -> String {
        let strategy = study.search.strategy.unwrap_or_default().to_possible_value();
        let budget = self
            .search
            .as_ref()
            .filter(|_| self.budget.is_some())
            .map(|search| format!(", up to {} trials", search.ceiling));
        let seeds = match study.outer.seeds {
            Seeds::Open => "seeds drawn as needed".into(),
            _ => format!("{} fixed seeds", study.outer.seed_count()),
        };
        let confirmation = match self.confirming.as_ref().map_or(0, Confirming::seeds) {
            0 => "no confirmation".into(),
            seeds => format!("then confirmation on {seeds} fresh seeds"),
        };
        let name = strategy.as_ref().map_or("", PossibleValue::get_name);
        format!("Search: {name}{}, {seeds}; {confirmation}.", budget.unwrap_or_default())
    }

    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    pub fn repeat(&mut self, requests: impl IntoIterator<Item = Request>) {
        self.repeats.extend(requests);
    }

    /// How many trials the study will hold at most, or 0 if that is open.
    pub fn size(&self, study: &Study, history: &History) -> usize {
        match &self.search {
            Some(_) => self.budget.map_or(0, |budget| budget.max(history.used())),
            None => history.used() + self.queue.len() + self.confirming.as_ref().map_or(0, |stage| stage.cost(study)),
        }
    }

    pub fn next(&mut self, study: &Study, history: &History, idle: usize) -> Result<Next> {
        if let Some(request) = self.repeats.pop_front() {
            return Ok(Next::Start(request));
        }
        if self.search.is_some() {
            let next = self.next_of_search(study, history, idle)?;
            if matches!(next, Next::Stopped(_)) {
                (self.search, self.queue) = (None, VecDeque::new());
            }
            return Ok(next);
        }
        // The winner is known only once every trial that may choose it has finished.
        let is_choosing = || history.pending().any(|job| !job.phase.is_fresh());
        if let Some(confirming) = self.confirming.take_if(|_| !is_choosing()) {
            self.queue = confirming.requests(study, history)?.into();
        }
        let has_room = self.budget.is_none_or(|budget| history.used() < budget);
        Ok(match pop_new(&mut self.queue, history) {
            Some(request) if has_room => Next::Start(request),
            Some(_) => {
                self.queue.clear();
                Next::Note("Earlier trials left too little of the budget to confirm on every seed: `doe confirm` runs the rest.".into())
            }
            None => Next::Idle,
        })
    }

    fn next_of_search(&mut self, study: &Study, history: &History, idle: usize) -> Result<Next> {
        let Some(search) = &mut self.search else { return Ok(Next::Idle) };
        let left = if self.budget.is_some() { search.ceiling.saturating_sub(history.used()) } else { usize::MAX };
        if left == 0 {
            return Ok(Next::Stopped("the budget is used up".into()));
        }
        if let Some(reason) = search.stopping.reason(study, history)? {
            return Ok(Next::Stopped(reason));
        }
        if let Some(request) = pop_new(&mut self.queue, history) {
            return Ok(Next::Start(request));
        }
        match search.strategy.next(study, history, Room { idle, left }).map_err(|error| study.locate(error))? {
            Step::Run(requests) => self.queue = requests.into(),
            Step::Begin(round) => return Ok(Next::Begin(round)),
            Step::Stop(reason) => return Ok(Next::Stopped(reason)),
            Step::Wait => {}
        }
        Ok(match pop_new(&mut self.queue, history) {
            Some(request) => Next::Start(request),
            None if history.pending().len() > 0 => Next::Idle,
            None => Next::Stopped("the strategy has nothing new to try".into()),
        })
    }
}

fn pop_new(queue: &mut VecDeque<Request>, history: &History) -> Option<Request> {
    std::iter::from_fn(|| queue.pop_front()).find(|request| !history.contains(&request.trial))
}
