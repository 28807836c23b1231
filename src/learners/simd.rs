//! Loops that the compiler turns into the widest SIMD that the processor has.

pub use crate::numerics::simd::vectorized;

/// Replaces each number by `function` of it.
#[inline(always)]
pub fn map<T: Copy>(numbers: &mut [T], function: impl Fn(T) -> T) {
    vectorized(
        #[inline(always)]
        || {
            for number in numbers {
                *number = function(*number);
            }
        },
    );
}

/// Copies the numbers at `rows`, which are about in order.
pub fn gather(numbers: &[f64], rows: &[usize], gathered: &mut [f64]) {
    const NUMBERS_A_LINE: usize = 8;
    if let Some(span) = rows.first().zip(rows.last()).and_then(|(first, last)| numbers.get(*first..*last)) {
        fetch(span.iter().step_by(NUMBERS_A_LINE).take(rows.len()).map(|number| number.to_bits()));
    }
    gathered.iter_mut().zip(rows).for_each(|(cell, row)| *cell = numbers[*row]);
}

/// Reads a cell of each cache line that is about to be used. So tight a loop overlaps many more waits for memory
/// than the work itself would.
#[inline(always)]
pub fn fetch(cells: impl Iterator<Item = u64>) {
    std::hint::black_box(cells.fold(0, |all, bits| all | bits));
}

/// e^x for x within ±30, and its bound beyond. Unlike the library's, it has no branch or call, so it vectorises:
/// e^x = 2^n e^r with |r| ≤ ln(2) / 2, and e^r comes from its Taylor series.
#[inline(always)]
pub fn exp(exponent: f32) -> f32 {
    // Adding this rounds to a whole number, and leaves that in the low bits.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    let exponent = exponent.clamp(-30.0, 30.0);
    let shifted = exponent * std::f32::consts::LOG2_E + ROUNDER;
    let rest = exponent - (shifted - ROUNDER) * std::f32::consts::LN_2;
    let tail = 1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0 + rest * (1.0 / 720.0)));
    let series = 1.0 + rest * (1.0 + rest * (0.5 + rest * tail));
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// The same in double precision, for x within ±700.
#[inline(always)]
pub fn precise_exp(exponent: f64) -> f64 {
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    const TERMS: u8 = 13;
    let exponent = exponent.clamp(-700.0, 700.0);
    let shifted = exponent * std::f64::consts::LOG2_E + ROUNDER;
    let rest = exponent - (shifted - ROUNDER) * std::f64::consts::LN_2;
    let series = (1..TERMS).rev().fold(1.0, |tail, power| 1.0 + tail * (rest * f64::from(power).recip()));
    series * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

/// ln(1 + x) for x from 0 to 1, likewise: it is 2 artanh(x / (2 + x)), whose series has the odd powers.
#[inline(always)]
pub fn ln_1p(number: f64) -> f64 {
    const TERMS: u8 = 16;
    let ratio = number / (2.0 + number);
    2.0 * ratio * (0..TERMS).rev().fold(0.0, |tail, term| f64::from(2 * term + 1).recip() + tail * (ratio * ratio))
}

const LANES: usize = 16;

/// The sum of `term` over pairs. Several running sums let it vectorise, and fix the order of rounding.
#[inline(always)]
pub fn sum_of<A: Copy, B: Copy>(left: &[A], right: &[B], term: impl Fn(A, B) -> f64) -> f64 {
    let ((left_chunks, left_rest), (right_chunks, right_rest)) =
        (left.as_chunks::<LANES>(), right.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (left, right) in left_chunks.iter().zip(right_chunks) {
        for lane in 0..LANES {
            sums[lane] += term(left[lane], right[lane]);
        }
    }
    left_rest.iter().zip(right_rest).map(|(left, right)| term(*left, *right)).chain(sums).sum()
}

#[inline(always)]
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    sum_of(left, right, |left, right| left * right)
}

/// The greatest `term` of any number. NaN is never the greatest.
#[inline(always)]
pub fn max_of(numbers: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let larger = |best: f64, number: f64| if number > best { number } else { best };
    let (chunks, rest) = numbers.as_chunks::<LANES>();
    let mut bests = [f64::NEG_INFINITY; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            bests[lane] = larger(bests[lane], term(chunk[lane]));
        }
    }
    rest.iter().copied().map(term).chain(bests).fold(f64::NEG_INFINITY, larger)
}

/// The position of the first of the largest numbers, and that number.
#[inline(always)]
pub fn largest(numbers: &[f64]) -> (usize, f64) {
    let (best, (chunks, _)) = (max_of(numbers, |number| number), numbers.as_chunks::<LANES>());
    let lacks_best = |chunk: &&[f64; LANES]| chunk.iter().fold(true, |lacks, number| lacks & (*number != best));
    let start = chunks.iter().take_while(lacks_best).count() * LANES;
    (numbers[start..].iter().position(|number| *number == best).map_or(0, |at| start + at), best)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_exponential_agrees_with_the_library() {
        for exponent in (-3000..=3000).map(|step| step as f32 / 100.0) {
            assert!((exp(exponent) / exponent.exp() - 1.0).abs() < 2e-6, "at {exponent}");
        }
        assert!(exp(f32::NAN).is_nan());
    }

    #[test]
    fn the_precise_functions_agree_with_the_library() {
        for share in (1..=1000).map(|step| f64::from(step) / 1000.0) {
            assert!((ln_1p(share) / share.ln_1p() - 1.0).abs() < 1e-15, "at {share}");
            for (exponent, tolerance) in [(-share, 1e-15), (1400.0 * share - 700.0, 2e-13)] {
                assert!((precise_exp(exponent) / exponent.exp() - 1.0).abs() < tolerance, "at {exponent}");
            }
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn reductions_agree_with_plain_loops(wholes in prop::collection::vec(-20..20, 1..100)) {
            let numbers: Vec<f64> = wholes.iter().copied().map(f64::from).collect();
            let best = *wholes.iter().max().unwrap();
            prop_assert_eq!(largest(&numbers), (wholes.iter().position(|whole| *whole == best).unwrap(), f64::from(best)));
            prop_assert_eq!(dot(&numbers, &numbers), f64::from(wholes.iter().map(|whole| whole * whole).sum::<i32>()));
        }
    }
}
