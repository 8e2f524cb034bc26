//! A sorted list of paths, each with a record, read in place from flat bytes.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Range;

use bytes::Bytes;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::store::flat::{Array, partition_point};

/// A list before it is written.
pub(crate) type Rows<'a, Record> = Vec<(Cow<'a, str>, Record)>;

pub(crate) struct PathList<Record> {
    /// Where each path starts, and where the last one ends.
    bounds: Array<u32>,
    text: Array<u8>,
    records: Array<u8>,
    record: PhantomData<Record>,
}

impl<Record: FromBytes + IntoBytes + Immutable> PathList<Record> {
    pub(super) fn write(out: &mut Vec<u8>, rows: &Rows<Record>) {
        let ends = rows.iter().scan(0, |end, (path, _)| {
            *end += path.len() as u32;
            Some(*end)
        });
        Array::write(out, std::iter::once(0).chain(ends));
        Array::write_bytes(out, rows.iter().map(|(path, _)| path.as_bytes()));
        Array::write_bytes(out, rows.iter().map(|(_, record)| record.as_bytes()));
    }

    pub(super) fn take(bytes: &mut Bytes) -> Option<Self> {
        let (bounds, text, records) = (Array::take(bytes)?, Array::take(bytes)?, Array::take(bytes)?);
        Some(PathList { bounds, text, records, record: PhantomData })
    }

    pub(crate) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub(crate) fn path(&self, index: usize) -> &str {
        str::from_utf8(self.path_bytes(index)).expect("paths are written from text")
    }

    /// The last component of a path.
    pub(crate) fn name_bytes(&self, index: usize) -> &[u8] {
        let path = self.path_bytes(index);
        &path[memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)..]
    }

    pub(crate) fn record(&self, index: usize) -> Record {
        Record::read_from_prefix(&self.records.bytes()[index * size_of::<Record>()..]).expect("each path has one").0
    }

    pub(crate) fn rows(&self, range: Range<usize>) -> impl Iterator<Item = (Cow<'_, str>, Record)> {
        range.map(|index| (self.path(index).into(), self.record(index)))
    }

    pub(crate) fn find(&self, path: &str) -> Option<usize> {
        let index = partition_point(0..self.len(), |index| self.path_bytes(index) < path.as_bytes());
        (index < self.len() && self.path_bytes(index) == path.as_bytes()).then_some(index)
    }

    pub(crate) fn starting_with(&self, prefix: &str) -> Range<usize> {
        let prefix = prefix.as_bytes();
        let start = partition_point(0..self.len(), |index| self.path_bytes(index) < prefix);
        start..partition_point(start..self.len(), |index| self.path_bytes(index).starts_with(prefix))
    }

    /// The paths in a folder, and not in one inside it.
    pub(crate) fn directly_in(&self, folder: &str) -> impl Iterator<Item = usize> + Clone + use<'_, Record> {
        let (mut rest, depth) = (self.starting_with(folder), folder.len());
        std::iter::from_fn(move || {
            loop {
                let index = rest.next()?;
                let path = self.path(index);
                match path[depth..].find('/') {
                    Some(slash) => rest.start = self.starting_with(&path[..=depth + slash]).end,
                    None => return Some(index),
                }
            }
        })
    }

    fn path_bytes(&self, index: usize) -> &[u8] {
        &self.text.bytes()[self.bounds.get(index) as usize..self.bounds.get(index + 1) as usize]
    }
}
