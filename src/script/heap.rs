//! Counts each thread's heap, so that a script's memory can be limited however it is spent.
#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

thread_local! {
    static IN_USE: Cell<isize> = const { Cell::new(0) };
}

/// Wraps an allocator so that the limit on a script's memory is enforced.
///
/// The `allocator` feature installs one. A program that does without that feature declares
/// `#[global_allocator] static HEAP: Metered<System> = Metered(System);`.
pub struct Metered<A>(pub A);

#[cfg(feature = "allocator")]
#[global_allocator]
static HEAP: Metered<mimalloc::MiMalloc> = Metered(mimalloc::MiMalloc);

/// Bytes that this thread has allocated, less those that it has freed.
pub(super) fn in_use() -> isize {
    IN_USE.get()
}

#[inline]
fn count(bytes: isize) {
    IN_USE.set(IN_USE.get().wrapping_add(bytes));
}

// SAFETY: each call goes to the inner allocator unchanged, and counting neither allocates nor
// panics, since the counter is constant-initialised and has no destructor.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Metered<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { self.0.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { self.0.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { self.0.dealloc(pointer, layout) }
    }
}
