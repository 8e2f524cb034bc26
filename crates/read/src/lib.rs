//! Slices, skeletons and search.
