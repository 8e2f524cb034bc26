//! The formats, each recognised from the output alone. A new one is a module and a row in one of the tables.

mod cargo;
mod compiler;
mod ctest;
mod dotnet;
mod eslint;
mod go;
mod googletest;
mod javascript;
mod jest;
mod mocha;
mod native;
mod nextest;
mod node;
mod pytest;
mod python;
mod rustc;
mod unittest;
mod vitest;

use super::report::{Report, Test};
use super::rerun::Rerun;
use crate::words::any_of;

pub(super) struct Format {
    /// A log with none of these is not in the format. They spare most logs every regular expression.
    pub(super) marks: &'static [&'static str],
    pub(super) parse: fn(&[&str]) -> Report,
    pub(super) rerun: Option<Rerun>,
}

/// In each row only the first that matches counts, since its log quotes the other's.
pub(super) const RUNNERS: &[&[Format]] = &[
    &[pytest::FORMAT, unittest::FORMAT],
    &[vitest::FORMAT],
    &[jest::FORMAT],
    &[mocha::FORMAT],
    &[node::FORMAT],
    &[go::FORMAT],
    &[nextest::FORMAT, cargo::FORMAT],
    &[ctest::FORMAT, googletest::FORMAT],
    &[dotnet::FORMAT],
];

pub(super) const DIAGNOSTICS: &[Format] = &[rustc::FORMAT, compiler::FORMAT, eslint::FORMAT];

/// Stack traces outside any test. They count only where nothing else explains a failure.
pub(super) const CRASHES: &[Format] = &[python::FORMAT, javascript::FORMAT, go::CRASH, cargo::CRASH];

/// A line that `header` accepts, with the lines after it.
struct Block<'a, H> {
    header: H,
    start: usize,
    body: &'a [&'a str],
}

impl<H> Block<'_, H> {
    fn end(&self) -> usize {
        self.start + 1 + self.body.len()
    }
}

/// Each block runs up to the next header, or to the first line that `ends` accepts.
fn blocks<'a, H>(
    lines: &'a [&'a str],
    header: impl Fn(&'a str) -> Option<H>,
    ends: impl Fn(&str) -> bool,
) -> Vec<Block<'a, H>> {
    let headers: Vec<_> = lines.iter().enumerate().filter_map(|(index, line)| Some((index, header(line)?))).collect();
    let limits: Vec<_> = headers.iter().skip(1).map(|header| header.0).chain([lines.len()]).collect();
    let with_limits = headers.into_iter().zip(limits);
    with_limits
        .map(|((start, header), limit)| Block { header, start, body: until(&lines[start + 1..limit], &ends) })
        .collect()
}

fn until<'a>(lines: &'a [&'a str], ends: impl Fn(&str) -> bool) -> &'a [&'a str] {
    &lines[..lines.iter().position(|line| ends(line)).unwrap_or(lines.len())]
}

/// The first group of a pattern.
fn group<'a>(pattern: &regex::Regex, text: &'a str) -> Option<&'a str> {
    Some(pattern.captures(text)?.get(1)?.as_str())
}

fn names<'a>(tests: &[&'a Test]) -> impl Iterator<Item = &'a str> {
    tests.iter().map(|test| test.name.as_str())
}

/// The distinct containers, in order.
fn containers(tests: &[&Test]) -> Vec<String> {
    let mut containers: Vec<_> = tests.iter().map(|test| test.container.clone()).collect();
    containers.retain(|container| !container.is_empty());
    containers.sort();
    containers.dedup();
    containers
}
