//! Loops that the compiler turns into the widest SIMD that the processor has.

/// Runs `work`, which must be marked `#[inline(always)]`, compiled for this processor.
///
/// The `FnOnce` bound matters. A closure that is handed to `pulp` directly is called through a shim that is not
/// inlined, and then silently gets only the baseline's instructions.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
