//! Replies to reads of small projects.
