//! How well the models predict.

use itertools::Itertools;

use super::{CONFIGURATION, GUIDE, MEAN_INK, STD_INK};
use crate::analysis::{CheckedPoint, ModelCheck, Trust};
use crate::report::answers;
use crate::report::html::chart::{Axis, Figure, Ink, Panel, Pen, Tip};
use crate::report::html::view::{Kept, View, evenly, thinned};

const MOST_POINTS: usize = 400;

pub fn figures(view: &View<'_>) -> Vec<Figure> {
    let Some(models) = &view.analysis.models else { return Vec::new() };
    let checks = [("MEAN", MEAN_INK, Some(&models.mean)), ("STD", STD_INK, models.std.as_ref())];
    checks.into_iter().filter_map(|(statistic, ink, check)| figure(view, statistic, ink, check?)).collect()
}

fn figure(view: &View<'_>, statistic: &str, ink: Ink, check: &ModelCheck) -> Option<Figure> {
    let usable = check.points.iter().filter(|point| point.residual.is_finite()).collect_vec();
    let points = evenly(usable.into_iter(), MOST_POINTS.min(view.room)).collect_vec();
    if points.len() < 2 {
        return None;
    }
    let both = |title: &str| {
        Axis::bulk(format!("{title} {statistic}"), points.iter().flat_map(|point| [point.actual, point.predicted]))
    };
    let mut fit = Panel::new(both("Actual"), both("Predicted")).titled("Predicted against actual");
    fit.add(GUIDE, [fit.x.low, fit.x.high].map(|both| (both, both)));
    let predicted = Axis::bulk(format!("Predicted {statistic}"), points.iter().map(|point| point.predicted));
    let errors = Axis::bulk("Actual less predicted", points.iter().flat_map(|point| [point.residual, -point.residual]));
    let mut residuals = Panel::new(predicted, errors).titled("Residuals");
    residuals.horizontal(GUIDE, 0.0);
    for &&CheckedPoint { configuration, actual, predicted, residual } in &points {
        let tip = Tip::new(format!("Rank {}", configuration + 1)).fact("Actual", view.number(actual));
        let tip = tip
            .fact("Predicted", view.number(predicted))
            .of(&view.analysis.configurations[configuration].factors.config);
        fit.add_with_tip(Pen { ink, ..CONFIGURATION }, [(actual, predicted)], tip.clone());
        residuals.add_with_tip(Pen { ink, ..CONFIGURATION }, [(predicted, residual)], tip);
    }
    let verdict = match check.trust {
        Trust::Good => "It predicts well",
        Trust::Fair => "It predicts fairly",
        Trust::Poor => "It is too weak to act on",
    };
    let score = check.cv_r2.map(|r2| format!(" (cross-validated R² {})", answers::r2(Some(r2)))).unwrap_or_default();
    let caption = format!(
        "Each configuration as predicted without its own results. {verdict}{score}. A curve or a funnel in the residuals \
         is something that the model misses."
    );
    let title = format!("The model of {statistic} ({})", answers::kind(check.kind));
    let figure = Figure::new(format!("model-{}", statistic.to_lowercase()), title, caption).note(fit.outliers());
    let total = if points.len() < check.points.len() { check.configurations } else { check.points.len() };
    Some(figure.with([fit, residuals]).note(thinned(points.len(), total, "configuration", Kept::Evenly)))
}
