//! One allocator for Rust and for tree-sitter, which spends much of a parse on small allocations.

use mimalloc::MiMalloc;
use mimalloc::sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// # Safety
///
/// No other thread may have started, and nothing may have been parsed.
pub(crate) unsafe fn set_up() {
    let allocator = tree_sitter::Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
    // SAFETY: the four functions are one family, aligned as `malloc` is; the caller vouches for the timing.
    unsafe { tree_sitter::set_allocator(Some(allocator)) }
}

/// Gives the system what this thread has freed, which an idle process would otherwise keep.
pub(crate) fn release_free_memory() {
    mimalloc::collect(true);
}

/// Huge pages make a command faster, but triple what an idle server holds. Forbidding them to the whole process would
/// pass on to the commands that it runs, so this takes back the allocator's advice on the range that it has reserved.
#[cfg(target_os = "linux")]
pub(crate) fn use_small_pages() {
    const HUGE_PAGE_BYTES: usize = 2 << 20;
    const RESERVED_BYTES: usize = 1 << 30;
    mimalloc::option_set_enabled(mimalloc::sys::mi_option_allow_thp, false);
    let early = std::hint::black_box(Box::new(0u8));
    let start = std::ptr::from_ref(&*early).map_addr(|address| address & !(HUGE_PAGE_BYTES - 1));
    // SAFETY: this advice changes no memory's content, whatever is mapped there.
    unsafe { libc::madvise(start.cast_mut().cast(), RESERVED_BYTES, libc::MADV_NOHUGEPAGE) };
}
