//! The sums against plain least squares on every trial, and the methods on whatever results there may be.

use faer::Mat;
use itertools::{Itertools, chain};
use proptest::prelude::*;

use super::*;
use crate::history::{Observations, Row};
use crate::numerics::least_squares::LeastSquares;
use crate::space::{Factor, Space, Value};
use crate::stats::GoalSpec;

/// The levels of `a` and `b`, the seed, and the result.
type Trial = (usize, usize, usize, f64);
type Key = fn(&Trial) -> usize;

fn analyse(trials: &[Trial], numeric: bool, goal: &str, spec: &str) -> Classical {
    let level = |at: usize| if numeric { Value::Int(at as i64) } else { format!("l{at}").as_str().into() };
    let factor = |name: &str| Factor::listed(name, (0..5).map(level));
    let configs = trials.iter().map(|trial| (trial.0, trial.1)).unique().collect_vec();
    let row = |trial: &Trial| Row {
        config: configs.iter().position(|config| *config == (trial.0, trial.1)).unwrap() as u32,
        point: trial.2 as u32,
    };
    let observations = Observations {
        space: Space::plain(vec![factor("a"), factor("b")]),
        outer: Space::plain(vec![factor("seed")]),
        configs: configs.iter().map(|(a, b)| [level(*a), level(*b)].into()).collect(),
        points: (0..5).map(|seed| [level(seed)].into()).collect(),
        rows: trials.iter().map(row).collect(),
        metrics: [("y".to_string(), trials.iter().map(|trial| trial.3).collect())].into(),
        ..Observations::default()
    };
    let goal = toml::from_str::<GoalSpec>(goal).unwrap().resolve(&["y"]).unwrap();
    let results = Results::new(&observations, &goal, crate::analysis::results::Source::Table).unwrap();
    of(&results, &Blocks::of(&results), &toml::from_str(spec).unwrap())
}

/// The residual sum of squares and degrees of freedom of a model with an indicator for each value of each key.
fn residual(trials: &[Trial], keys: &[Key]) -> (f64, usize) {
    const VALUES: usize = 9;
    let matrix = Mat::from_fn(trials.len(), VALUES * keys.len(), |row, at| {
        f64::from(keys[at / VALUES](&trials[row]) == at % VALUES)
    });
    let fit = LeastSquares::new(matrix.as_ref()).fit(&trials.iter().map(|trial| trial.3).collect_vec());
    (fit.residual_ss, fit.residual_df)
}

fn trials(
    levels: usize,
    result: impl Strategy<Value = f64>,
    count: std::ops::Range<usize>,
) -> impl Strategy<Value = Vec<Trial>> {
    prop::collection::vec((0..levels, 0..levels, 0..levels, result), count)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..crate::testing::seeded() })]

    #[test]
    fn sums_of_squares_are_differences_of_plain_fits(trials in trials(3, -5.0..5.0, 22..50)) {
        let [a, b, seed, cell]: [Key; 4] =
            [|trial| trial.0, |trial| trial.1, |trial| trial.2, |trial| 3 * trial.0 + trial.1];
        let anova = analyse(&trials, false, "", "interactions = 1").anova.unwrap();
        let (full, saturated) = (residual(&trials, &[seed, a, b]), residual(&trials, &[seed, cell]));
        let gain = |without: (f64, usize), with: (f64, usize)| (without.0 - with.0, without.1 - with.1);
        let expected = [
            (&anova.type1, "a", gain(residual(&trials, &[seed]), residual(&trials, &[seed, a]))),
            (&anova.type2, "a", gain(residual(&trials, &[seed, b]), full)),
            (&anova.type2, "seed", gain(residual(&trials, &[a, b]), full)),
            (&anova.type3, "residual", full),
            (&anova.type3, "lack of fit", gain(full, saturated)),
            (&anova.type3, "pure error", saturated),
        ];
        for (table, term, (ss, df)) in expected {
            let row = table.iter().find(|row| row.term == term).unwrap();
            prop_assert!((row.ss - ss).abs() < 1e-8 && row.df == df, "{row:?} is not {ss} on {df}");
        }
    }

    #[test]
    fn no_results_give_a_panic_or_an_impossible_table(
        trials in (1..6usize).prop_flat_map(|levels| {
            trials(levels, prop_oneof![4 => Just(1.0), 1 => Just(0.0), 1 => Just(f64::NAN), 6 => -1.0..9.0], 0..40)
        }),
        numeric: bool,
        spec in prop::sample::select(vec!["", "interactions = 3", "terms = ['a:b', 'b']"]),
    ) {
        let classical = analyse(&trials, numeric, "direction = 'target'\ntarget = 3", spec);
        if let Some(anova) = &classical.anova {
            for row in chain(&anova.type1, &anova.type2) {
                prop_assert!(row.ss >= 0.0 && (row.p.is_nan() || (0.0..=1.0).contains(&row.p)), "{row:?}");
            }
            let parts = anova.type1.iter().filter(|row| !matches!(row.source, Source::LackOfFit | Source::PureError));
            prop_assert!((parts.map(|row| row.ss).sum::<f64>() - anova.total_ss).abs() < 1e-7);
        }
        prop_assert!(classical.anova.is_some() || !classical.skipped.is_empty());
    }

    #[test]
    fn the_path_and_the_dual_optima_beat_a_dense_grid(results in prop::collection::vec(0.0..10.0, 18)) {
        let trials = results.iter().enumerate().map(|(at, y)| (at % 3, at / 3 % 3, at / 9, *y)).collect_vec();
        let classical = analyse(&trials, true, "direction = 'maximize'\ntarget = 6", "");
        let at = |model: &Regression, [a, b]: [f64; 2]| {
            model.coefficients.iter().zip([1.0, a, b, a * b, a * a, b * b]).map(|(term, x)| term.value.estimate * x).sum::<f64>()
        };
        let (surface, dual) = (classical.surface.unwrap(), classical.dual_response.unwrap());
        let circle = (0..360).map(|degrees| f64::from(degrees).to_radians().sin_cos());
        let highest = circle.map(|(a, b)| at(&surface.model, [a, b])).fold(f64::MIN, f64::max);
        prop_assert!((surface.path[1].distance - 1.0).abs() < 1e-6 && surface.path[1].predicted >= highest - 1e-6);
        let steps = (-20..=20).map(|step| f64::from(step) / 20.0);
        let mse = |(a, b)| (at(&dual.mean_model, [a, b]) - 6.0).powi(2) + at(&dual.std_model, [a, b]).max(0.0).powi(2);
        prop_assert!(dual.lin_tu.mse <= steps.clone().cartesian_product(steps).map(mse).fold(f64::MAX, f64::min) + 1e-6);
        prop_assert!(dual.vining_myers.is_none_or(|on| (on.mean - 6.0).abs() < 1e-6 && on.mse >= dual.lin_tu.mse - 1e-6));
    }
}
