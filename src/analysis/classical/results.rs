//! What the classical methods find. A number that is undefined is NaN, which JSON shows as `null`.

use indexmap::IndexMap;
use serde::Serialize;

use crate::space::{Scale, Settings, Value};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Classical {
    /// Tests are at this level, and intervals cover one minus it.
    pub alpha: f64,
    pub anova: Option<Anova>,
    /// For a two-level design: the effects on MEAN, then on the spread and on the goal's SN ratio.
    pub effects: Vec<Effects>,
    pub taguchi: Option<Taguchi>,
    pub surface: Option<Surface>,
    pub dual_response: Option<DualResponse>,
    /// The methods that the results do not support.
    pub skipped: Vec<Skipped>,
    /// What to bear in mind while reading the rest.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Skipped {
    pub method: String,
    pub reason: String,
}

/// One figure of a configuration's trials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Statistic {
    Mean,
    Std,
    /// ln(STD²)
    LnVariance,
    /// -10 log10(mean of y²)
    SnSmaller,
    /// -10 log10(mean of 1/y²)
    SnLarger,
    /// 10 log10(MEAN² / STD²)
    SnNominal,
    /// -10 log10(STD²)
    SnVariance,
    /// 10 log10(MEAN² / STD² - 1/n)
    SnNominalUnbiased,
}

impl Statistic {
    pub fn label(self) -> &'static str {
        match self {
            Self::Mean => "MEAN",
            Self::Std => "STD",
            Self::LnVariance => "ln variance",
            Self::SnSmaller => "SN, smaller is better",
            Self::SnLarger => "SN, larger is better",
            Self::SnNominal => "SN, nominal is best",
            Self::SnVariance => "SN, variance only",
            Self::SnNominalUnbiased => "SN, nominal is best, unbiased",
        }
    }
}

/// A fitted number with its t test. All but `estimate` are NaN when no residual is left.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Estimate {
    pub estimate: f64,
    pub se: f64,
    pub t: f64,
    pub p: f64,
    pub interval: [f64; 2],
}

#[derive(Clone, Debug, Serialize)]
pub struct Coefficient {
    pub term: String,
    #[serde(flatten)]
    pub value: Estimate,
}

/// A least-squares fit, with the outer points as blocks.
#[derive(Clone, Debug, Serialize)]
pub struct Regression {
    /// In coded units. The first is the intercept, averaged over the blocks.
    pub coefficients: Vec<Coefficient>,
    /// Empty without blocks, and with very many.
    pub blocks: Vec<Block>,
    pub r2: f64,
    pub adj_r2: f64,
    pub residual_sd: f64,
    pub residual_df: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Block {
    pub point: Settings,
    pub intercept: Estimate,
    /// From the first block.
    pub shift: Estimate,
}

/// What a row of an ANOVA table stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Block,
    Term,
    Residual,
    LackOfFit,
    PureError,
}

#[derive(Clone, Debug, Serialize)]
pub struct AnovaRow {
    pub term: String,
    pub source: Source,
    pub df: usize,
    pub ss: f64,
    pub ms: f64,
    pub f: f64,
    pub p: f64,
}

/// The analysis of variance of the trials. Each table has the block, the terms, the residual and,
/// where configurations repeat, the residual's parts.
#[derive(Clone, Debug, Serialize)]
pub struct Anova {
    /// Each term after those above it.
    pub type1: Vec<AnovaRow>,
    /// Each term after all that do not contain it. This is the one to show.
    pub type2: Vec<AnovaRow>,
    /// Each term after all others, with sum-to-zero contrasts.
    pub type3: Vec<AnovaRow>,
    /// The three types agree.
    pub orthogonal: bool,
    pub total_ss: f64,
    pub aliased: Vec<Aliased>,
    pub model: Regression,
    /// How far each level lies from the average of its factor's levels.
    pub level_effects: Vec<LevelEffect>,
}

/// A term that the trials cannot tell from others.
#[derive(Clone, Debug, Serialize)]
pub struct Aliased {
    pub term: String,
    pub with: Vec<String>,
    /// Only some of its degrees of freedom are lost, and the table tests the rest.
    pub partly: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct LevelEffect {
    pub factor: String,
    pub level: Value,
    #[serde(flatten)]
    pub value: Estimate,
}

/// The effects of two-level factors and their interactions on one statistic.
#[derive(Clone, Debug, Serialize)]
pub struct Effects {
    pub statistic: Statistic,
    pub mean: f64,
    /// Each factor's low and high level.
    pub levels: IndexMap<String, [Value; 2]>,
    /// In the order of the model.
    pub effects: Vec<Effect>,
    /// Present where the statistic has no replicates.
    pub lenth: Option<Lenth>,
}

/// The change from low to high, which is twice the coefficient.
#[derive(Clone, Debug, Serialize)]
pub struct Effect {
    pub term: String,
    /// The terms that the estimate also stands for; a minus sign marks one that counts against it.
    pub aliases: Vec<String>,
    #[serde(flatten)]
    pub value: Estimate,
    /// The quantile against which a half-normal plot shows the estimate's size.
    pub half_normal: f64,
    /// Beyond Lenth's margin of error where that is given, or else significant by its t test.
    pub active: bool,
}

/// Lenth's (1989) yardsticks for effects without replicates.
#[derive(Clone, Debug, Serialize)]
pub struct Lenth {
    pub s0: f64,
    /// The pseudo standard error, which is also the slope of the half-normal plot's line.
    pub pse: f64,
    pub df: f64,
    /// The margin of error of one effect.
    pub me: f64,
    /// The simultaneous margin of error of all effects.
    pub sme: f64,
    pub active_me: Vec<String>,
    pub active_sme: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Taguchi {
    /// The SN ratio that suits the goal, or MEAN where the results leave that undefined.
    pub sn: Statistic,
    /// Each configuration's statistics as observed; empty with very many.
    pub runs: Vec<Run>,
    /// One for each statistic that the results define.
    pub tables: Vec<ResponseTable>,
    /// The additive prediction at the levels with the best SN ratio.
    pub prediction: Option<Prediction>,
    pub two_step: Option<TwoStep>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Run {
    pub factors: Settings,
    pub n: usize,
    #[serde(flatten)]
    pub statistics: IndexMap<Statistic, f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ResponseTable {
    pub statistic: Statistic,
    pub grand_mean: f64,
    pub factors: Vec<FactorResponse>,
    /// Main effects on the configurations' statistic, of type II.
    pub anova: Vec<AnovaRow>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FactorResponse {
    pub factor: String,
    pub levels: Vec<Value>,
    /// The statistic's mean at each level, adjusted for the other factors and the blocks if the design is not orthogonal.
    pub means: Vec<f64>,
    /// The largest mean less the smallest.
    pub delta: f64,
    /// 1 for the largest delta.
    pub rank: usize,
    pub best_level: Value,
}

#[derive(Clone, Debug, Serialize)]
pub struct Prediction {
    pub factors: Settings,
    /// Whether this configuration is among those that ran.
    pub was_run: bool,
    #[serde(flatten)]
    pub statistics: IndexMap<Statistic, f64>,
}

/// First make the SN ratio high; then move MEAN with the factors that leave that ratio alone.
#[derive(Clone, Debug, Serialize)]
pub struct TwoStep {
    /// The nominal-is-best ratio of the first step.
    pub sn: Statistic,
    pub dispersion_factors: Vec<String>,
    pub adjustment_factors: Vec<String>,
    pub prediction: Prediction,
}

/// A polynomial in the numeric factors, fitted to the trials.
#[derive(Clone, Debug, Serialize)]
pub struct Surface {
    /// 1 for a plane, 2 for a full quadratic.
    pub order: usize,
    pub coding: IndexMap<String, Coding>,
    /// The levels at which predictions hold the other factors.
    pub held: Settings,
    pub model: Regression,
    /// The polynomial in the factors' own units, or in their natural logarithms on a log scale.
    pub natural_coefficients: Vec<Coefficient>,
    /// Sequential, with the polynomial's terms grouped by kind.
    pub anova: Vec<AnovaRow>,
    pub canonical: Option<Canonical>,
    /// Whether the path climbs or descends.
    pub ascent: bool,
    /// The path of steepest ascent or descent from the centre.
    pub path: Vec<SurfacePoint>,
}

/// A coded unit is (value - centre) / half_range, all on the factor's scale.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Coding {
    pub centre: f64,
    pub half_range: f64,
    pub scale: Scale,
}

#[derive(Clone, Debug, Serialize)]
pub struct SurfacePoint {
    /// From the centre, in coded units.
    pub distance: f64,
    pub coded: IndexMap<String, f64>,
    pub natural: IndexMap<String, f64>,
    pub predicted: f64,
    /// Whether each factor is within the range that ran.
    pub inside: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Maximum,
    Minimum,
    Saddle,
    /// The surface is straight along some axis.
    Ridge,
}

#[derive(Clone, Debug, Serialize)]
pub struct Canonical {
    pub kind: Shape,
    /// A ridge has none.
    pub stationary_point: Option<SurfacePoint>,
    /// Descending.
    pub eigenvalues: Vec<f64>,
    /// One per eigenvalue, in the order of `Surface::coding`.
    pub eigenvectors: Vec<Vec<f64>>,
}

/// Polynomials of MEAN and of STD, and their optima within the range that ran.
#[derive(Clone, Debug, Serialize)]
pub struct DualResponse {
    pub target: f64,
    pub mean_model: Regression,
    pub std_model: Regression,
    /// The least STD with MEAN on target (Vining and Myers 1990), unless the target is out of reach.
    pub vining_myers: Option<DualOptimum>,
    /// The least mean squared error (Lin and Tu 1995).
    pub lin_tu: DualOptimum,
}

#[derive(Clone, Debug, Serialize)]
pub struct DualOptimum {
    pub factors: Settings,
    pub mean: f64,
    pub std: f64,
    pub mse: f64,
}
