//! The layout of a term table: each block is a bucket with the postings of the terms whose hashes start alike.
//!
//! No vocabulary is kept, and buckets are not sorted, so one counting sort builds a segment.

use bytes::Bytes;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::counter::COUNT_MASK;
use crate::store::flat::items;
use crate::store::{Document, Layout, Segment};

const POSTINGS_PER_BUCKET: usize = 256;

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C, packed)]
struct Posting {
    occurrence: u32,
    document: u16,
}

/// A document is its occurrences.
pub(crate) struct Postings;

impl Postings {
    /// Calls `visit` with the position and count of each document that has a term. `None` if the bucket is damaged.
    pub(super) fn find(segment: &Segment, hash: u32, mut visit: impl FnMut(usize, u8)) -> Option<()> {
        let bucket = segment.block(bucket_of(hash, segment.block_count()))?;
        for posting in items::<Posting>(&bucket).filter(|posting| posting.occurrence & !COUNT_MASK == hash) {
            visit(posting.document.into(), (posting.occurrence & COUNT_MASK) as u8);
        }
        Some(())
    }
}

impl Layout for Postings {
    const FULL_BYTES: usize = 2 << 20;

    fn encode(documents: &[Document]) -> Vec<u8> {
        let total: usize = documents.iter().map(|(_, occurrences)| occurrences.len() / size_of::<u32>()).sum();
        let bucket_count = total / POSTINGS_PER_BUCKET + 1;
        let mut sizes = vec![0; bucket_count];
        for (_, occurrences) in documents {
            items(occurrences)
                .for_each(|occurrence| sizes[bucket_of(occurrence, bucket_count)] += size_of::<Posting>());
        }
        Segment::encode(documents, &sizes, |body| {
            let starts = sizes.iter().scan(0, |end, size| Some(std::mem::replace(end, *end + size)));
            let mut next: Vec<usize> = starts.collect();
            for (position, (_, occurrences)) in documents.iter().enumerate() {
                for occurrence in items(occurrences) {
                    let at = &mut next[bucket_of(occurrence, bucket_count)];
                    let posting = Posting { occurrence, document: position as u16 };
                    body[*at..*at + size_of::<Posting>()].copy_from_slice(posting.as_bytes());
                    *at += size_of::<Posting>();
                }
            }
        })
    }

    fn decode(segment: &Segment) -> Vec<Document> {
        let mut documents = vec![Vec::new(); segment.keys.len()];
        for index in 0..segment.block_count() {
            let Some(bucket) = segment.block(index) else { return Vec::new() };
            for Posting { occurrence, document } in items(&bucket) {
                documents[usize::from(document)].extend_from_slice(occurrence.as_bytes());
            }
        }
        segment.keys.iter().zip(documents.into_iter().map(Bytes::from)).collect()
    }
}

fn bucket_of(occurrence: u32, bucket_count: usize) -> usize {
    ((u64::from(occurrence & !COUNT_MASK) * bucket_count as u64) >> 32) as usize
}
