//! One allocator for Rust and for tree-sitter, which spends much of a parse on small allocations.

use mimalloc::MiMalloc;
use mimalloc::sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// # Safety
///
/// No other thread may have started, and nothing may have been parsed.
pub(crate) unsafe fn set_up() {
    #[cfg(target_os = "linux")]
    allow_huge_pages();
    let allocator = tree_sitter::Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
    // SAFETY: the four functions are one family, aligned as `malloc` is; the caller vouches for the timing.
    unsafe { tree_sitter::set_allocator(Some(allocator)) }
}

/// Gives the system what this thread has freed, which an idle process would otherwise keep.
pub(crate) fn release_free_memory() {
    mimalloc::collect(true);
}

/// Huge pages gain us nothing and triple what an idle server holds, so the allocator is built without them. It then
/// forbids them to the process, which the commands that we run would inherit.
#[cfg(target_os = "linux")]
fn allow_huge_pages() {
    // SAFETY: this changes a flag of the process and touches no memory.
    unsafe { libc::prctl(libc::PR_SET_THP_DISABLE, 0, 0, 0, 0) };
}
