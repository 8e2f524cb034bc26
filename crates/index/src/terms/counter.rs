//! Counts the terms of one document by their hashes.

use bytes::Bytes;
use xxhash_rust::xxh3::xxh3_64;
use zerocopy::IntoBytes;

/// An occurrence is a term's hash in its high 28 bits, and in the rest how often the document has it.
pub(super) const COUNT_MASK: u32 = 0xf;
const SHORT_TERM: usize = 16;
const MIN_SLOTS: usize = 1 << 8;
const MAX_FIRST_SLOTS: usize = 1 << 15;

/// Collects the terms of one document.
#[derive(Default)]
pub struct TermCounter {
    /// An open-addressed set of occurrences, of which the first `mask + 1` slots are in use. 0 is a free slot.
    slots: Vec<u32>,
    mask: usize,
    /// The first `count` are the slots that have been filled.
    filled: Vec<u32>,
    count: usize,
}

impl TermCounter {
    pub fn add(&mut self, term: &[u8]) {
        self.add_hash(hash(term));
    }

    /// Adds a term that is padded with zeros, more quickly than [`TermCounter::add`].
    #[inline]
    pub fn add_padded(&mut self, term: [u8; SHORT_TERM]) {
        self.add_hash(hash_short(u128::from_le_bytes(term)));
    }

    /// Adds `text[start..end]`, more quickly than [`TermCounter::add`], since it may read past the end.
    #[inline]
    pub(crate) fn add_within(&mut self, text: &[u8], start: usize, end: usize) {
        match text[start..].first_chunk() {
            Some(bytes) if end - start <= SHORT_TERM => {
                self.add_hash(hash_short(u128::from_le_bytes(*bytes) & KEPT_BYTES[end - start]));
            }
            _ => self.add(&text[start..end]),
        }
    }

    /// The occurrences that `tokenize` adds. `size` is that of the text, from which their number is guessed.
    pub(crate) fn collect(&mut self, size: usize, tokenize: impl FnOnce(&mut TermCounter)) -> Bytes {
        self.use_slots((size / 4).next_power_of_two().clamp(MIN_SLOTS, MAX_FIRST_SLOTS));
        tokenize(self);
        Bytes::copy_from_slice(self.drain().as_bytes())
    }

    /// Whether a term is new cannot be predicted, so this does not branch on it.
    #[inline]
    fn add_hash(&mut self, hash: u32) {
        let index = self.slot_of(hash);
        let occurrence = self.slots[index];
        self.slots[index] = hash | ((occurrence & COUNT_MASK) + 1).min(COUNT_MASK);
        self.filled[self.count] = index as u32;
        self.count += usize::from(occurrence == 0);
        if self.count > self.mask / 2 {
            self.grow();
        }
    }

    #[inline]
    fn slot_of(&self, hash: u32) -> usize {
        let mut index = (hash >> COUNT_MASK.count_ones()) as usize & self.mask;
        while self.slots[index].min((self.slots[index] ^ hash) & !COUNT_MASK) != 0 {
            index = (index + 1) & self.mask;
        }
        index
    }

    #[cold]
    fn grow(&mut self) {
        let occurrences = self.drain();
        self.use_slots(4 * (self.mask + 1));
        for occurrence in occurrences {
            let index = self.slot_of(occurrence & !COUNT_MASK);
            (self.slots[index], self.filled[self.count]) = (occurrence, index as u32);
            self.count += 1;
        }
    }

    fn use_slots(&mut self, count: usize) {
        self.mask = count - 1;
        self.slots.resize(count.max(self.slots.len()), 0);
        self.filled.resize(self.slots.len() / 2, 0);
    }

    fn drain(&mut self) -> Vec<u32> {
        let filled = &self.filled[..std::mem::take(&mut self.count)];
        filled.iter().map(|&index| std::mem::take(&mut self.slots[index as usize])).collect()
    }
}

/// For each length, the mask that keeps so many bytes.
const KEPT_BYTES: [u128; SHORT_TERM + 1] = {
    let mut masks = [0; SHORT_TERM + 1];
    let mut length = 1;
    while length <= SHORT_TERM {
        masks[length] = masks[length - 1] << 8 | 0xff;
        length += 1;
    }
    masks
};

pub(super) fn hash(term: &[u8]) -> u32 {
    if term.len() > SHORT_TERM {
        return xxh3_64(term) as u32 & !COUNT_MASK;
    }
    let mut padded = [0; SHORT_TERM];
    padded[..term.len()].copy_from_slice(term);
    hash_short(u128::from_le_bytes(padded))
}

/// One wide multiplication, folded. The constants are digits of pi.
#[inline]
fn hash_short(bytes: u128) -> u32 {
    let (low, high) = (bytes as u64 ^ 0x243f_6a88_85a3_08d3, (bytes >> 64) as u64 ^ 0x1319_8a2e_0370_7344);
    let product = u128::from(low) * u128::from(high);
    let folded = (product >> 64) as u64 ^ product as u64;
    (folded ^ folded >> 32) as u32 & !COUNT_MASK
}
