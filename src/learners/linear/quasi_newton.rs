//! Limited-memory BFGS with a preconditioner, and with an L1 penalty by the orthant-wise method of Andrew and
//! Gao (2007), "Scalable training of L1-regularized log-linear models". A good preconditioner makes it need
//! about as few passes over the data as Newton's method, each far cheaper.

use std::collections::VecDeque;

use itertools::izip;

use crate::error::Result;
use crate::learners::Stop;
use crate::learners::simd::dot;

const MEMORY: usize = 20;
const MOST_HALVINGS: usize = 40;
/// A step must achieve this share of the fall that its slope promises.
const SUFFICIENT_FALL: f64 = 1e-4;

/// The smooth part of what is minimised.
pub trait Smooth {
    /// Its value, which may be infinite, with the `gradient` filled in.
    fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64;

    /// Multiplies by a guess of the inverse of its Hessian.
    fn precondition(&self, vector: &mut [f64]);
}

pub struct Minimizer<'a, S> {
    pub smooth: &'a S,
    /// The L1 penalty of each coordinate.
    pub l1: Vec<f64>,
    /// It ends once gᵀH⁻¹g, about twice the fall that remains, is no more than this.
    pub least_fall: f64,
    pub max_iter: usize,
}

struct Place {
    point: Vec<f64>,
    value: f64,
    gradient: Vec<f64>,
}

/// A step, the change of the gradient along it, and their product.
struct Secant {
    step: Vec<f64>,
    change: Vec<f64>,
    product: f64,
}

impl<S: Smooth> Minimizer<'_, S> {
    /// The point that it reaches, and whether that is the minimum.
    pub fn minimize(&self, start: Vec<f64>, stop: Stop) -> Result<(Vec<f64>, bool)> {
        let mut here = self.visit(start);
        let mut secants = VecDeque::new();
        for steps in 0.. {
            let slopes = self.steepest_slopes(&here);
            let direction = self.direction(&slopes, &secants);
            if -dot(&slopes, &direction) <= self.least_fall && self.preconditioned_square(&slopes) <= self.least_fall {
                break;
            }
            if steps == self.max_iter {
                return Ok((here.point, false));
            }
            let Some(next) = self.line_search(&here, &slopes, &direction, stop)? else {
                // Where even the steepest descent gains nothing, only rounding is left.
                if secants.is_empty() {
                    break;
                }
                secants.clear();
                continue;
            };
            let (step, mut change) = (difference(&next.point, &here.point), difference(&next.gradient, &here.gradient));
            // Coordinates that the penalty holds at zero are no part of the problem whose curvature is learnt.
            izip!(&mut change, &step, &self.l1)
                .filter(|(_, step, l1)| **step == 0.0 && **l1 > 0.0)
                .for_each(|held| *held.0 = 0.0);
            let product = dot(&step, &change);
            if product > 0.0 {
                secants.push_front(Secant { step, change, product });
                secants.truncate(MEMORY);
            }
            here = next;
        }
        Ok((here.point, true))
    }

    fn visit(&self, point: Vec<f64>) -> Place {
        let mut gradient = vec![0.0; point.len()];
        let penalty: f64 = point.iter().zip(&self.l1).map(|(coordinate, l1)| coordinate.abs() * l1).sum();
        Place { value: self.smooth.evaluate(&point, &mut gradient) + penalty, point, gradient }
    }

    /// The gradient with the penalty's. At zero the penalty cancels as much of the slope as it can.
    fn steepest_slopes(&self, place: &Place) -> Vec<f64> {
        let slope = |(coordinate, slope, l1): (&f64, &f64, &f64)| {
            if *coordinate == 0.0 { slope - slope.clamp(-l1, *l1) } else { slope + l1.copysign(*coordinate) }
        };
        izip!(&place.point, &place.gradient, &self.l1).map(slope).collect()
    }

    fn preconditioned_square(&self, vector: &[f64]) -> f64 {
        let mut image = vector.to_vec();
        self.smooth.precondition(&mut image);
        dot(vector, &image)
    }

    /// The two-loop recursion, over secants that are newest first.
    fn direction(&self, slopes: &[f64], secants: &VecDeque<Secant>) -> Vec<f64> {
        let mut direction: Vec<f64> = slopes.iter().map(|slope| -slope).collect();
        let mut shares = Vec::with_capacity(secants.len());
        for secant in secants {
            let share = dot(&secant.step, &direction) / secant.product;
            add_multiple(&mut direction, -share, &secant.change);
            shares.push(share);
        }
        self.smooth.precondition(&mut direction);
        if let Some(newest) = secants.front() {
            let scale = newest.product / self.preconditioned_square(&newest.change);
            direction.iter_mut().for_each(|entry| *entry *= scale);
        }
        for (secant, share) in secants.iter().zip(shares).rev() {
            let correction = share - dot(&secant.change, &direction) / secant.product;
            add_multiple(&mut direction, correction, &secant.step);
        }
        direction
    }

    /// Halves the step until the value falls enough. A penalised coordinate stops at zero.
    fn line_search(&self, here: &Place, slopes: &[f64], direction: &[f64], stop: Stop) -> Result<Option<Place>> {
        for length in std::iter::successors(Some(1.0), |length| Some(length / 2.0)).take(MOST_HALVINGS) {
            stop.check()?;
            let advance = |(from, slope, direction, l1): (&f64, &f64, &f64, &f64)| {
                let (to, side) = (from + length * direction, if *from == 0.0 { -slope } else { *from });
                if *l1 > 0.0 && to * side <= 0.0 { 0.0 } else { to }
            };
            let next = self.visit(izip!(&here.point, slopes, direction, &self.l1).map(advance).collect());
            let promised = dot(slopes, &difference(&next.point, &here.point));
            if next.value < here.value + SUFFICIENT_FALL * promised.min(0.0) {
                return Ok(Some(next));
            }
        }
        Ok(None)
    }
}

fn difference(left: &[f64], right: &[f64]) -> Vec<f64> {
    left.iter().zip(right).map(|(left, right)| left - right).collect()
}

pub fn add_multiple(sum: &mut [f64], factor: f64, vector: &[f64]) {
    sum.iter_mut().zip(vector).for_each(|(sum, entry)| *sum += factor * entry);
}
