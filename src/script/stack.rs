//! Room on the stack for scripts, whatever the caller's thread has.

/// Enough for a runaway script's deep calls, and for dropping its long chains of closures.
const LARGE: usize = 64 << 20;
/// Enough for a shallow script: a bundled game, whose tests show that it nests only a few calls
/// deep, or a short expression with no function in it.
const SMALL: usize = 1 << 20;

/// Making a stack takes longer than most commands, and costs nothing if there is room already. So
/// work that runs many scripts goes inside one of these.
pub fn with_stack<T>(is_shallow: bool, work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(if is_shallow { SMALL } else { LARGE / 2 }, LARGE, work)
}
