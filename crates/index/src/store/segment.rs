//! An immutable file of checksummed blocks that describes some documents, each known by the key of its content.
//!
//! Laid out as the sorted keys, the end and checksum of each block, a checksum of the keys, and the blocks. A block is
//! verified when it is read, so a question pays only for what it touches.

use bytes::Bytes;
use xxhash_rust::xxh3::xxh3_64_with_seed;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::flat::Array;

/// What is derived from one file, under the key of its content.
pub(crate) type Document = (u64, Bytes);

/// How documents are spread over the blocks of a segment.
pub(crate) trait Layout {
    /// Documents of about this size in all make a full segment.
    const FULL_BYTES: usize;

    /// `documents` are sorted by key.
    fn encode(documents: &[Document]) -> Vec<u8>;

    /// The documents that are not damaged.
    fn decode(segment: &Segment) -> Vec<Document>;
}

#[derive(Clone)]
pub(crate) struct Segment {
    pub(crate) name: String,
    pub(crate) keys: Array<u64>,
    blocks: Array<Block>,
    /// Seeds the checksum of each block, which ties it to this segment.
    checksum: u64,
    body: Bytes,
}

#[derive(Clone, Copy, Default, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct Block {
    end: u32,
    checksum: u32,
}

impl Segment {
    /// `fill` writes the blocks, one after another, into a slice of the right size.
    pub(crate) fn encode(documents: &[Document], block_sizes: &[usize], fill: impl FnOnce(&mut [u8])) -> Vec<u8> {
        let keys: Vec<u64> = documents.iter().map(|document| document.0).collect();
        let checksum = xxh3_64_with_seed(keys.as_bytes(), block_sizes.len() as u64);
        let head_size = 3 * size_of::<u32>() + size_of_val(&keys[..]) + size_of::<Block>() * block_sizes.len() + 8;
        let mut bytes = vec![0; head_size + block_sizes.iter().sum::<usize>()];
        let (head_space, body) = bytes.split_at_mut(head_size);
        fill(body);
        let blocks = block_sizes.iter().enumerate().scan(0, |end, (index, size)| {
            *end += size;
            Some(Block { end: *end as u32, checksum: block_checksum(&body[*end - size..*end], checksum, index) })
        });
        let mut head = Vec::with_capacity(head_size);
        Array::write(&mut head, keys);
        Array::write(&mut head, blocks);
        Array::write(&mut head, [checksum]);
        head_space.copy_from_slice(&head);
        bytes
    }

    /// `None` if it is cut short or its keys are damaged.
    pub(crate) fn open(name: String, mut body: Bytes) -> Option<Segment> {
        let (keys, blocks) = (Array::<u64>::take(&mut body)?, Array::<Block>::take(&mut body)?);
        let checksum = Array::<u64>::take(&mut body)?.iter().next()?;
        let is_whole = blocks.get(blocks.len().checked_sub(1)?).end as usize == body.len();
        let is_sound = is_whole && checksum == xxh3_64_with_seed(keys.bytes(), blocks.len() as u64);
        is_sound.then_some(Segment { name, keys, blocks, checksum, body })
    }

    pub(crate) fn position(&self, key: u64) -> Option<usize> {
        self.keys.position(key)
    }

    pub(crate) fn size(&self) -> usize {
        self.body.len() + self.keys.bytes().len() + self.blocks.bytes().len()
    }

    pub(crate) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// `None` if it is damaged.
    pub(crate) fn block(&self, index: usize) -> Option<Bytes> {
        let start = index.checked_sub(1).map_or(0, |before| self.blocks.get(before).end);
        let Block { end, checksum } = self.blocks.get(index);
        let bytes = self.body.get(start as usize..end as usize)?;
        (block_checksum(bytes, self.checksum, index) == checksum).then(|| self.body.slice_ref(bytes))
    }
}

fn block_checksum(bytes: &[u8], segment: u64, index: usize) -> u32 {
    xxh3_64_with_seed(bytes, segment.wrapping_add(index as u64)) as u32
}
