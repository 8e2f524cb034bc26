//! Runs commands, shortens their logs and picks the tests that matter.
