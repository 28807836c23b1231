//! Response surfaces and dual response.

use itertools::{Itertools, chain};

use super::factorial::{anova_table, estimates, fit};
use super::{Section, level, settings};
use crate::analysis::classical::{Canonical, DualResponse, Shape, Source, Surface, SurfacePoint};
use crate::space::Scale;
use crate::stats::figure;

/// The stationary point, where it is the optimum that the goal seeks and the quadratic describes the trials well.
pub(super) fn headline(surface: &Surface) -> Option<String> {
    const LEAST_R2: f64 = 0.8;
    let canonical = surface.canonical.as_ref()?;
    let sought = if surface.ascent { Shape::Maximum } else { Shape::Minimum };
    let point = canonical.stationary_point.as_ref().filter(|point| point.inside && canonical.kind == sought)?;
    let lacks_fit = surface.anova.iter().any(|row| row.source == Source::LackOfFit && row.p < 0.01);
    (surface.model.adj_r2 >= LEAST_R2 && !lacks_fit)
        .then(|| format!("A quadratic has {}.", stationary(canonical, point)))
}

pub(super) fn dual_headline(dual: &DualResponse) -> String {
    match &dual.vining_myers {
        Some(at) => format!("Least STD on target, by polynomials: {} at {}.", figure(at.std), settings(&at.factors)),
        None => format!("By a polynomial, MEAN does not reach {} within the levels that ran.", dual.target),
    }
}

pub(super) fn sections(surface: &Surface, alpha: f64) -> Vec<Section> {
    let coefficients = &surface.model.coefficients;
    let title =
        format!("Response surface, {}, in coded units", if surface.order == 2 { "quadratic" } else { "a plane" });
    let section = Section::new(title).names("term", coefficients.iter().map(|coefficient| &coefficient.term));
    let natural = coefficients.iter().map(|coded| {
        let natural = surface.natural_coefficients.iter().find(|natural| natural.term == coded.term);
        natural.map_or(String::new(), |natural| figure(natural.value.estimate))
    });
    let mut codings = surface.coding.iter().map(|(name, by)| {
        let value = if by.scale == Scale::Log { format!("ln {name}") } else { name.clone() };
        let sign = if by.centre < 0.0 { '+' } else { '-' };
        let [centre, half_range] =
            [by.centre.abs(), by.half_range].map(|number| level(&number.into()).trim_end_matches(".0").to_string());
        format!("({value} {sign} {centre}) / {half_range}")
    });
    let held = (!surface.held.is_empty()).then(|| format!("Predictions hold {}.", settings(&surface.held)));
    let model = estimates(section, "coefficient", coefficients.iter().map(|coefficient| &coefficient.value), alpha)
        .cells("uncoded", natural)
        .notes(chain([format!("Coded as {}.", codings.join(", ")), fit(&surface.model)], held));
    let canonical = surface.canonical.as_ref().map(|canonical| of_canonical(canonical, surface));
    let path = (!surface.path.is_empty()).then(|| of_path(surface));
    chain!([model, anova_table("ANOVA of the surface, sequential", &surface.anova)], canonical, path).collect()
}

fn of_canonical(canonical: &Canonical, surface: &Surface) -> Section {
    let mut section = Section::new("Canonical analysis")
        .names("axis", 1..=canonical.eigenvalues.len())
        .numbers("eigenvalue", canonical.eigenvalues.iter().copied());
    for (at, name) in surface.coding.keys().enumerate() {
        section = section.cells(name, canonical.eigenvectors.iter().map(|vector| format!("{:.3}", vector[at])));
    }
    section.notes([match &canonical.stationary_point {
        Some(point) if point.inside => format!("The surface has {}.", stationary(canonical, point)),
        Some(point) => format!("The surface has {}, beyond the levels that ran.", stationary(canonical, point)),
        None => "The surface is a ridge, with no single stationary point.".into(),
    }])
}

fn stationary(canonical: &Canonical, point: &SurfacePoint) -> String {
    let shape = match canonical.kind {
        Shape::Maximum => "maximum",
        Shape::Minimum => "minimum",
        Shape::Saddle | Shape::Ridge => "saddle point",
    };
    let place = point.natural.iter().map(|(name, value)| format!("{name}={}", figure(*value))).join(" ");
    format!("a {shape} of {} at {place}", figure(point.predicted))
}

fn of_path(surface: &Surface) -> Section {
    let mut section = Section::new(format!("Path of steepest {}", if surface.ascent { "ascent" } else { "descent" }))
        .names("distance", surface.path.iter().map(|point| format!("{:.1}", point.distance)));
    for (at, name) in surface.coding.keys().enumerate() {
        section = section.numbers(name, surface.path.iter().map(|point| point.natural[at]));
    }
    section
        .numbers("predicted", surface.path.iter().map(|point| point.predicted))
        .cells("extrapolated", surface.path.iter().map(|point| if point.inside { "" } else { "yes" }.into()))
}

pub(super) fn of_dual_response(dual: &DualResponse) -> Section {
    let optima = chain(dual.vining_myers.iter().map(|at| ("Vining-Myers", at)), [("Lin-Tu", &dual.lin_tu)]);
    let quality = format!(
        "R² is {:.3} for MEAN and {:.3} for STD. Confirm these settings by running them.",
        dual.mean_model.r2, dual.std_model.r2
    );
    Section::new(format!("Dual response, aiming at {}", dual.target))
        .names("method", optima.clone().map(|(method, _)| method))
        .names("settings", optima.clone().map(|(_, at)| settings(&at.factors)))
        .numbers("MEAN", optima.clone().map(|(_, at)| at.mean))
        .numbers("STD", optima.clone().map(|(_, at)| at.std))
        .numbers("MSE", optima.map(|(_, at)| at.mse))
        .notes(chain(dual.vining_myers.is_none().then(|| dual_headline(dual)), [quality]))
}
