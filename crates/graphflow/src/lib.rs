//! A surgical code engine for coding agents.
