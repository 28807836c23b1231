//! Picks a design for a budget, and lists the designs to pick from.

use super::DesignKind::{self, *};
use super::regular::{self, roman};
use super::taguchi::{self, arrays::STANDARD};
use super::terms::{Model, Terms};
use super::{Brief, Design, DesignSpec, Grid, build, build_kind, full_factorial, hadamard, optimal};
use crate::error::Result;
use crate::space::{Config, Space, Value};

/// The largest full factorial that is run unasked.
const MOST_DEFAULT_COMBINATIONS: usize = 1024;
/// The size of the design that replaces a larger one, unless the factors need more.
const DEFAULT_RUNS: usize = 128;

pub fn choose(brief: Brief<'_>, done: &[Vec<Config>]) -> Result<Design> {
    let size = Grid::new(brief.space)?.size();
    let fits_all = size <= brief.size().unwrap_or(MOST_DEFAULT_COMBINATIONS) as f64;
    let limit = match (brief.spec.runs, brief.spec.budget) {
        (Some(runs), _) => format!("`runs = {runs}`"),
        (None, Some(budget)) => format!("the budget of {budget} trials"),
        (None, None) => format!("the default limit of {MOST_DEFAULT_COMBINATIONS} combinations"),
    };
    let (mut design, why) = if fits_all {
        (full_factorial(brief)?, format!("Chosen because every combination fits within {limit}."))
    } else {
        let needed = Terms::of_model(brief.space, Model::MainEffects, &[]).width;
        let room = brief.size().unwrap_or(DEFAULT_RUNS.max((needed + 1).next_power_of_two())).min(size as usize);
        let (design, why) = fraction_for(brief, room, done)?;
        let all = if size < 1e9 { size.to_string() } else { format!("{size:.1e}") };
        let remedy = if brief.size().is_none() { " Set `budget` or `kind` under [design] to change that." } else { "" };
        (design, format!("Chosen because a full factorial of {all} runs exceeds {limit}, and {why}.{remedy}"))
    };
    design.notes.insert(0, why);
    Ok(design)
}

/// The best design of at most `room` runs, and why.
fn fraction_for(brief: Brief<'_>, room: usize, done: &[Vec<Config>]) -> Result<(Design, String)> {
    let space = brief.space;
    let sized = |kind, runs, model| {
        let spec = DesignSpec { kind: Some(kind), runs: Some(runs), model, ..brief.spec.clone() };
        build_kind(kind, Brief { spec: &spec, ..brief }, done)
    };
    let named = brief.spec.interactions(space)?;
    if !space.has_conditions() {
        if let Some((kind, runs, why)) = two_level(brief, room, named.is_empty()) {
            return Ok((sized(kind, runs, None)?, why));
        }
        // An array that leaves half of the room unused loses to a design that uses it all.
        let fitting: Vec<_> =
            STANDARD.into_iter().filter(|array| (room / 2 + 1..=room).contains(&array.runs)).collect();
        let affords_more = room >= Terms::of_model(space, Model::Quadratic, &[]).width;
        let balanced = taguchi::layouts(brief, &fitting)?.filter(|layout| layout.unbalanced == 0);
        if let Some(layout) = balanced.last().filter(|_| !affords_more) {
            let why = "this is the largest array that fits and keeps all main effects orthogonal";
            return Ok((layout.draft(brief).finish(brief)?, why.into()));
        }
    }
    // A parabola needs only three levels, and would leave any others untried.
    let has_few_levels = space.varying().all(|(_, factor)| !factor.is_numeric() || factor.levels.len() <= 3);
    let models = has_few_levels.then_some(Model::Quadratic).into_iter().chain([Model::MainEffects, Model::Linear]);
    let mut sized_models = models.map(|model| (model, Terms::of_model(space, model, &named).width));
    match sized_models.find(|(_, terms)| *terms <= room && optimal::is_quick(room, *terms, brief)) {
        // An optimal design spends runs far beyond its terms on repeats.
        Some((model, terms)) if !named.is_empty() || room <= 2 * terms => {
            let why = format!("the {} model is the richest that {room} runs can estimate", model.name());
            Ok((sized(DOptimal, room, Some(model))?, why))
        }
        _ => Ok((
            sized(RandomFraction, room, None)?,
            format!("this spreads {room} different runs evenly over all levels"),
        )),
    }
}

fn two_level(brief: Brief<'_>, room: usize, is_screening: bool) -> Option<(DesignKind, usize, String)> {
    if brief.space.varying().any(|(_, factor)| factor.levels.len() > 2) {
        return None;
    }
    let (factors, runs) = (brief.factor_count(), 1 << room.ilog2());
    let spec = DesignSpec { runs: Some(runs), ..brief.spec.clone() };
    let fraction = regular::choose(Brief { spec: &spec, ..brief }, factors, 3).ok();
    let resolution = fraction.and_then(|(fraction, _)| fraction.resolution());
    let mut sizes = (factors + 1..=room.min(hadamard::MOST_ORDER)).rev();
    let mut screening = || sizes.find(|runs| hadamard::orthogonal_signs(*runs).is_some());
    if resolution < Some(4)
        && is_screening
        && let Some(larger) = screening().filter(|larger| *larger > runs)
    {
        return Some((PlackettBurman, larger, "this is the largest orthogonal two-level design that fits".into()));
    }
    let why =
        format!("resolution {} is the highest that a regular fraction reaches in {room} runs", roman(resolution?));
    Some((FractionalFactorial, runs, why))
}

/// Each kind of design at its usual size, with the keys that ask for it, or why it does not suit the factors.
pub fn candidates(space: &Space, seed: u64) -> Vec<(String, Result<Design>)> {
    let of = |kind: DesignKind| (kind.name().to_string(), DesignSpec::of(kind, seed));
    let fraction = |resolution| {
        let (name, spec) = of(FractionalFactorial);
        (format!("{name}, resolution = {resolution}"), DesignSpec { resolution: Some(Value::Int(resolution)), ..spec })
    };
    let optimal = |model: Model| {
        let (name, spec) = of(DOptimal);
        (format!("{name}, model = {}", model.name()), DesignSpec { model: Some(model), ..spec })
    };
    let is_quick = |model: &Model| {
        let terms = Terms::of_model(space, *model, &[]).width;
        optimal::is_quick(terms, terms, Brief { space, spec: &DesignSpec::default(), room: None })
    };
    let specs = [FullFactorial, RandomFraction].map(of).into_iter().chain([3, 4, 5].map(fraction));
    let specs = specs.chain([PlackettBurman, Taguchi, DefinitiveScreening, BoxBehnken, CentralComposite].map(of));
    let specs = specs.chain([Model::MainEffects, Model::Quadratic].into_iter().filter(is_quick).map(optimal));
    specs.chain([LatinHypercube, Sobol].map(of)).map(|(keys, spec)| (keys, build(space, &spec, 1, &[]))).collect()
}
