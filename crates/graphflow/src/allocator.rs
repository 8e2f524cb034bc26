//! One allocator for Rust and for tree-sitter, which spends much of a parse on small allocations.

use mimalloc::MiMalloc;
use mimalloc::sys::{mi_calloc, mi_free, mi_malloc, mi_option_allow_thp, mi_realloc};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// # Safety
///
/// No other thread may have started, and nothing may have been parsed.
pub(crate) unsafe fn set_up() {
    // Huge pages gain us nothing, and triple what an idle server holds. The crate's feature would switch them off for
    // the commands that we run too. This counts only before the first allocation.
    mimalloc::option_set_enabled(mi_option_allow_thp, false);
    let allocator = tree_sitter::Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
    // SAFETY: the four functions are one family, aligned as `malloc` is; the caller vouches for the timing.
    unsafe { tree_sitter::set_allocator(Some(allocator)) }
}

/// Gives the system what this thread has freed, which an idle process would otherwise keep.
pub(crate) fn release_free_memory() {
    mimalloc::collect(true);
}
