//! Plans, checks and commits edits.
