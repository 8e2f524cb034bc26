//! Which files a file sees through its `#include`s. Every branch of an `#if` counts.

use std::sync::Arc;

use graphflow_index::FileId;
use rustc_hash::FxHashSet;

use crate::infer::Inference;
use crate::memo::{Key, Query};
use crate::types::{Place, Ty};

pub(super) fn direct(cx: &Inference, file: FileId) -> Arc<[FileId]> {
    cx.memo.shared(Query::Rules("includes", file, Key::name("")), || {
        let included = cx.facts(file).modules().iter().filter_map(|&module| match cx.module(file, module) {
            Ty::Module(Place::Scope(included, _)) => Some(included),
            _ => None,
        });
        included.collect()
    })
}

/// The file, then all that it includes at any depth, the nearest first.
pub(super) fn closure(cx: &Inference, file: FileId) -> Arc<[FileId]> {
    cx.memo.shared(Query::Rules("include closure", file, Key::name("")), || {
        let (mut files, mut seen) = (vec![file], FxHashSet::from_iter([file]));
        let mut next = 0;
        while let Some(&includer) = files.get(next) {
            files.extend(direct(cx, includer).iter().filter(|&&included| seen.insert(included)));
            next += 1;
        }
        files.into()
    })
}

pub(super) fn sees(cx: &Inference, file: FileId, other: FileId) -> bool {
    file == other || closure(cx, file).contains(&other)
}

/// Whether one is compiled as part of the other.
pub(super) fn share_a_unit(cx: &Inference, one: FileId, other: FileId) -> bool {
    sees(cx, one, other) || sees(cx, other, one)
}

pub(super) fn is_header(cx: &Inference, file: FileId) -> bool {
    let extension = cx.snapshot.path(file).rsplit('.').next();
    !matches!(extension, Some("c" | "cc" | "cpp" | "cxx" | "c++"))
}

/// Whether some file includes both headers itself, as when it picks one for each platform.
pub(super) fn are_alternatives(cx: &Inference, one: FileId, other: FileId) -> bool {
    let includers = |header: FileId| -> Arc<[FileId]> {
        cx.memo.shared(Query::Rules("includers", header, Key::name("")), || {
            let name = cx.snapshot.path(header).rsplit('/').next().unwrap_or_default();
            let words = name.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            let files = cx.snapshot.files_with_word(words.max_by_key(|word| word.len()).unwrap_or_default());
            files.into_iter().filter(|&file| cx.is_in_family(file) && direct(cx, file).contains(&header)).collect()
        })
    };
    is_header(cx, one) && is_header(cx, other) && includers(one).iter().any(|&file| direct(cx, file).contains(&other))
}
