//! Designs that fit a curved response: central composite, Box-Behnken and definitive screening.

use itertools::Itertools;

use super::catalogue::{self, BOX_BEHNKEN};
use super::hadamard::{MOST_ORDER, conference};
use super::kind::squeezed;
use super::regular::{self, Word};
use super::{Brief, Draft, levels, listing};
use crate::error::{Error, Result};
use crate::space::{Factor, Kind, Value};

/// Where a central composite design puts its axial points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Axial {
    FaceCentered,
    Rotatable,
    /// Rotatable, and shrunk until the axial points lie on the factors' ends.
    Inscribed,
    Distance(f64),
}

impl Axial {
    pub fn read(given: &Value) -> Result<Self> {
        let axial = match (given.as_f64(), squeezed(&given.to_string()).as_str()) {
            (Some(distance), _) if distance > 0.0 && distance <= 100.0 => Ok(Self::Distance(distance)),
            (Some(_), _) => Err(Error::input("the axial distance must be above 0 and at most 100")),
            (_, "facecentered" | "facecentred" | "face" | "faced" | "ccf") => Ok(Self::FaceCentered),
            (_, "rotatable" | "circumscribed" | "ccc") => Ok(Self::Rotatable),
            (_, "inscribed" | "cci") => Ok(Self::Inscribed),
            _ => Err(Error::unknown("choice", &given.to_string(), ["face-centered", "rotatable", "inscribed"])),
        };
        axial.map_err(|error| error.at("axial"))
    }
}

/// The factors that have a middle. The others are crossed with the design of these.
fn curved<'a>(brief: Brief<'a>, design: &str, least: usize) -> Result<Vec<&'a Factor>> {
    let curved = brief.space.varying().map(|(_, factor)| factor).filter(|factor| levels::middle(factor).is_some());
    let curved = curved.collect_vec();
    if curved.len() < least {
        let message = format!("a {design} design needs {least} or more factors with a number between their ends");
        return Err(Error::input(format!("{message}, and this study has {}", curved.len()))
            .help("whole numbers stay whole: write 1.0 for a factor that takes fractions")
            .at("kind"));
    }
    Ok(curved)
}

/// The rows for these coded points of the curved factors, at every combination of the other factors' levels.
fn crossed(brief: Brief<'_>, points: &[Vec<f64>]) -> Result<Vec<Vec<Value>>> {
    let middles = brief.space.varying().map(|(_, factor)| levels::middle(factor)).collect_vec();
    let others = brief.space.varying().zip(&middles).filter(|(_, middle)| middle.is_none());
    let combinations = others.fold(1usize, |count, ((_, factor), _)| count.saturating_mul(factor.levels.len()));
    brief.check_size(combinations.saturating_mul(points.len()))?;
    let row = |(mut turn, point): (usize, &Vec<f64>)| {
        let mut point = point.iter();
        levels::row(brief.space, |column, factor| {
            let Some(middle) = &middles[column] else { return levels::in_turn(factor, &mut turn) };
            match point.next() {
                None | Some(0.0) => middle.clone(),
                Some(end @ (-1.0 | 1.0)) => levels::end(factor, *end > 0.0),
                Some(coded) => levels::at_coded(factor, *coded),
            }
        })
    };
    Ok((0..combinations).cartesian_product(points).map(row).collect())
}

fn with_centers(brief: Brief<'_>, name: String, points: &[Vec<f64>], usual: usize) -> Result<Draft> {
    let count = brief.spec.center_points.unwrap_or(usual.div_ceil(brief.spec.blocks()));
    let center = vec![0.0; points.first().map_or(0, Vec::len)];
    let mut draft = Draft::new(name, crossed(brief, points)?);
    draft.centers = Some(crossed(brief, &vec![center; count])?);
    if brief.spec.center_points.is_none() {
        draft.notes.push(format!("By default it has `center_points = {count}`."));
    }
    Ok(draft)
}

/// Box and Wilson (1951): a cube of resolution V, and two points on each factor's axis.
pub fn central_composite(brief: Brief<'_>) -> Result<Draft> {
    let factors = curved(brief, "central composite", 1)?;
    let (cube, _) = regular::choose(Brief { room: None, ..brief }, factors.len(), 5)?;
    let axial = brief.spec.axial.as_ref().map(Axial::read).transpose()?;
    let rotatable = (cube.runs as f64).powf(0.25);
    let (variant, corner, reach) = match axial.unwrap_or(Axial::FaceCentered) {
        Axial::FaceCentered => ("face-centred", 1.0, 1.0),
        Axial::Rotatable => ("rotatable", 1.0, rotatable),
        Axial::Inscribed => ("inscribed", 1.0 / rotatable, 1.0),
        Axial::Distance(distance) => ("custom", 1.0, distance),
    };
    check_limits(&factors, reach)?;
    let sign = |word: &Word, run| if word.is_high(run) { corner } else { -corner };
    let corners = (0..cube.runs).map(|run| cube.columns.iter().map(|word| sign(word, run)).collect());
    let on_axis = |(axis, side)| (0..factors.len()).map(|other| if other == axis { side } else { 0.0 }).collect();
    let points = corners.chain((0..factors.len()).cartesian_product([-reach, reach]).map(on_axis)).collect_vec();

    let mut draft = with_centers(brief, format!("{variant} central composite design"), &points, 3)?;
    draft.notes.push(format!("Its cube is the {}, and the axial distance is {:.4}.", cube.name(), reach / corner));
    if axial.is_none() {
        draft
            .notes
            .push("By default it stays within the factors' ranges; `axial = \"rotatable\"` goes past them.".into());
    } else if reach > 1.0 {
        draft.notes.push("Axial points lie outside the factors' ranges; `axial = \"inscribed\"` stays within.".into());
    }
    let whole = listing(factors.iter().filter(|factor| levels::is_whole(factor)).map(|factor| factor.name.as_str()));
    if reach != corner && !whole.is_empty() {
        draft
            .notes
            .push(format!("Values of {whole} are rounded to whole numbers; write 80.0 for 80 to allow fractions."));
    }
    // The axial points are the last block.
    let cube_blocks = match brief.spec.inner_blocks() - 1 {
        1 => Some(vec![0; cube.runs]),
        count => cube.blocks(count, &[]).map(|(blocks, _)| blocks),
    };
    let last = brief.spec.inner_blocks() as u32 - 1;
    let block_of =
        |blocks: Vec<u32>| (0..draft.rows.len()).map(|row| *blocks.get(row % points.len()).unwrap_or(&last)).collect();
    draft.blocks = cube_blocks.map(block_of);
    Ok(draft)
}

/// An interval's bounds are the cube, as in other tools, but the `limits` of a list hold.
fn check_limits(factors: &[&Factor], reach: f64) -> Result<()> {
    for (factor, coded) in factors.iter().cartesian_product([-reach, reach]) {
        let value = levels::at_coded(factor, coded);
        let is_limited = factor.kind == Kind::Ordered && factor.limits.is_some();
        if factor.to_unit(&value).is_none() || (is_limited && !factor.admits(&value)) {
            return Err(Error::input(format!("the axial point {value} lies past the limits of `{}`", factor.name))
                .help("`axial = \"inscribed\"` or \"face-centered\" stays within the levels")
                .at("axial"));
        }
    }
    Ok(())
}

/// Box and Behnken (1960): small groups of factors run as a factorial while the others stay at their middle.
pub fn box_behnken(brief: Brief<'_>) -> Result<Draft> {
    let count = curved(brief, "Box-Behnken", 3)?.len();
    brief.check_size(2 * count * count)?;
    let groups: Vec<Vec<usize>> = match catalogue::entries(BOX_BEHNKEN, count).next() {
        Some(groups) => groups.into_iter().map(catalogue::digits).collect(),
        None => (0..count).combinations(2).collect(),
    };
    let point = |group: &[usize], run: usize| {
        let mut point = vec![0.0; count];
        group
            .iter()
            .enumerate()
            .for_each(|(bit, factor)| point[*factor] = if run >> bit & 1 == 1 { 1.0 } else { -1.0 });
        point
    };
    let points = groups.iter().flat_map(|group| (0..1 << group.len()).map(|run| point(group, run))).collect_vec();
    with_centers(brief, "Box-Behnken design".into(), &points, if count < 5 { 3 } else { 6 })
}

/// Jones and Nachtsheim (2011), from a conference matrix and its mirror image (Xiao, Lin and Bai, 2012).
/// A factor of two levels has a sign in place of its zeros, and doubles the centre point (Jones and Nachtsheim, 2013).
pub fn definitive_screening(brief: Brief<'_>) -> Result<Draft> {
    levels::refuse_nominal(brief.space, "definitive screening")?;
    let centers = if curved(brief, "definitive screening", 1)?.len() < brief.factor_count() { 2 } else { 1 };
    let least = brief.factor_count().max(4).max(brief.spec.runs.unwrap_or(0).saturating_sub(centers).div_ceil(2));
    let matrix = match (least..=MOST_ORDER).find_map(conference) {
        Some(matrix) if brief.spec.runs.is_none_or(|runs| runs == 2 * matrix.len() + centers) => matrix,
        next => {
            let error = Error::input("no definitive screening design for these factors has that many runs");
            let order = next.map_or(MOST_ORDER, |matrix| matrix.len());
            return Err(error.help(format!("the nearest has {}", 2 * order + centers)).at("runs"));
        }
    };
    let middles = brief.space.varying().map(|(_, factor)| levels::middle(factor)).collect_vec();
    let row = |(signs, side): (&[i8], i8)| {
        levels::row(brief.space, |column, factor| match (signs[column], &middles[column]) {
            (0, Some(middle)) => middle.clone(),
            (0, None) => levels::end(factor, side > 0),
            (sign, _) => levels::end(factor, sign * side > 0),
        })
    };
    let zeros = vec![0; matrix.len()];
    let mirrored = matrix.iter().map(Vec::as_slice).cartesian_product([1, -1]);
    let central = [(zeros.as_slice(), 1), (zeros.as_slice(), -1)].into_iter().take(centers);
    let mut draft = Draft::new("definitive screening design", mirrored.chain(central).map(row).collect());
    // A run and its mirror image share a block, which keeps the blocks orthogonal to the main effects.
    let blocks = brief.spec.inner_blocks();
    draft.blocks =
        (blocks <= matrix.len()).then(|| (0..draft.rows.len()).map(|row| (row / 2 % blocks) as u32).collect());
    Ok(draft)
}
