//! Arrays that are read in place, and the checksum that guards them. A cache never leaves its machine, so numbers are
//! in native byte order.

use std::marker::PhantomData;
use std::ops::Range;

use bytes::Bytes;
use xxhash_rust::xxh3::xxh3_64;
use zerocopy::{FromBytes, Immutable, IntoBytes};

/// Laid out as its length in bytes, then the items.
#[derive(Clone)]
pub(crate) struct Array<Item>(Bytes, PhantomData<Item>);

impl<Item: FromBytes + IntoBytes + Immutable> Array<Item> {
    pub(crate) fn write(out: &mut Vec<u8>, items: impl IntoIterator<Item = Item>) {
        write_framed(out, |out| items.into_iter().for_each(|item| out.extend_from_slice(item.as_bytes())));
    }

    /// Splits an array off the front of `bytes`.
    pub(crate) fn take(bytes: &mut Bytes) -> Option<Array<Item>> {
        let (length, rest) = u32::read_from_prefix(bytes).ok()?;
        let items = bytes.slice_ref(rest.get(..length as usize)?);
        *bytes = bytes.slice(size_of::<u32>() + items.len()..);
        Some(Array(items, PhantomData))
    }

    pub(crate) fn bytes(&self) -> &Bytes {
        &self.0
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len() / size_of::<Item>()
    }

    pub(crate) fn get(&self, index: usize) -> Item {
        Item::read_from_prefix(&self.0[index * size_of::<Item>()..]).expect("the index is in range").0
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Item> {
        items(&self.0)
    }
}

impl Array<u8> {
    pub(crate) fn write_bytes<'a>(out: &mut Vec<u8>, parts: impl Iterator<Item = &'a [u8]>) {
        write_framed(out, |out| parts.for_each(|part| out.extend_from_slice(part)));
    }
}

impl Array<u64> {
    /// The first position, at or after `start`, whose item is not below `key`. It is quickest when that is near.
    pub(crate) fn seek(&self, start: usize, key: u64) -> usize {
        let mut reach = 1;
        while start + reach <= self.len() && self.get(start + reach - 1) < key {
            reach *= 2;
        }
        partition_point(start + reach / 2..self.len().min(start + reach - 1), |index| self.get(index) < key)
    }

    pub(crate) fn position(&self, key: u64) -> Option<usize> {
        let index = partition_point(0..self.len(), |index| self.get(index) < key);
        (index < self.len() && self.get(index) == key).then_some(index)
    }
}

fn write_framed(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len() + size_of::<u32>();
    out.resize(start, 0);
    write(out);
    let length = (out.len() - start) as u32;
    out[start - size_of::<u32>()..start].copy_from_slice(length.as_bytes());
}

pub(crate) fn items<Item: FromBytes>(bytes: &[u8]) -> impl Iterator<Item = Item> {
    bytes.chunks_exact(size_of::<Item>()).map(|item| Item::read_from_bytes(item).expect("the size is exact"))
}

/// The first index in `range` for which `is_before` is false.
pub(crate) fn partition_point(mut range: Range<usize>, is_before: impl Fn(usize) -> bool) -> usize {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        range = if is_before(middle) { middle + 1..range.end } else { range.start..middle };
    }
    range.start
}

pub(crate) fn seal(mut bytes: Vec<u8>) -> Bytes {
    let checksum = xxh3_64(&bytes);
    bytes.reserve_exact(size_of_val(&checksum));
    bytes.extend_from_slice(checksum.as_bytes());
    bytes.into()
}

/// What was given to [`seal`]; `None` if it has been damaged since.
pub(crate) fn unseal(sealed: &Bytes) -> Option<Bytes> {
    let (bytes, checksum) = u64::read_from_suffix(sealed).ok()?;
    (xxh3_64(bytes) == checksum).then(|| sealed.slice(..bytes.len()))
}
