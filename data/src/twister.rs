//! The Mersenne Twister (MT19937), seeded and sampled so that it gives the choices of Python's `random`.

use std::collections::HashSet;

use sha2::{Digest, Sha512};

// These and the other numbers in this file are the algorithm's own.
const WORDS: usize = 624;
const MIDDLE: usize = 397;
const HIGH_BIT: u32 = 1 << 31;

pub struct Twister {
    state: [u32; WORDS],
    next: usize,
}

impl Twister {
    /// As `random.seed(text)`, which takes the text followed by its SHA-512 as one number.
    pub fn seeded(seed: &str) -> Self {
        Self::from_number(&[seed.as_bytes(), &Sha512::digest(seed)].concat())
    }

    /// The seed is a whole number of any size, with its highest byte first.
    pub fn from_number(bytes: &[u8]) -> Self {
        let key = key_words(bytes);
        let mut state = [19_650_218; WORDS];
        for index in 1..WORDS {
            state[index] = spread(state[index - 1], 1_812_433_253).wrapping_add(index as u32);
        }

        // The second pass goes on from where the first one stopped.
        let mut indices = (1..WORDS).cycle();
        let repeated_key = key.iter().enumerate().cycle().take(WORDS.max(key.len()));
        for ((position, word), index) in repeated_key.zip(&mut indices) {
            mix(&mut state, index, 1_664_525, word.wrapping_add(position as u32));
        }
        for index in indices.take(WORDS - 1) {
            mix(&mut state, index, 1_566_083_941, (index as u32).wrapping_neg());
        }
        state[0] = HIGH_BIT;
        Self { state, next: 0 }
    }

    fn word(&mut self) -> u32 {
        let index = self.next;
        self.next = (index + 1) % WORDS;
        let joined = (self.state[index] & HIGH_BIT) | (self.state[self.next] & !HIGH_BIT);
        self.state[index] = self.state[(index + MIDDLE) % WORDS] ^ (joined >> 1) ^ ((joined & 1) * 0x9908_b0df);

        let mut word = self.state[index];
        word ^= word >> 11;
        word ^= word << 7 & 0x9d2c_5680;
        word ^= word << 15 & 0xefc6_0000;
        word ^ word >> 18
    }

    /// `bound` is above 0 and fits in 32 bits.
    pub fn below(&mut self, bound: usize) -> usize {
        loop {
            let drawn = (self.word() >> (bound as u32).leading_zeros()) as usize;
            if drawn < bound {
                return drawn;
            }
        }
    }

    /// `count` is at most the number of items. Python draws in one of two ways, by which would need less memory.
    pub fn sample<T: Clone>(&mut self, mut items: Vec<T>, count: usize) -> Vec<T> {
        let mut drawn = Vec::new();
        let table_size = if count > 5 { 4usize.pow((count * 3 - 1).ilog(4) + 1) } else { 0 };
        if items.len() <= 21 + table_size {
            for _ in 0..count {
                let position = self.below(items.len());
                drawn.push(items.swap_remove(position));
            }
            return drawn;
        }

        let mut taken = HashSet::new();
        while taken.len() < count {
            let position = self.below(items.len());
            if taken.insert(position) {
                drawn.extend(items.get(position).cloned());
            }
        }
        drawn
    }
}

/// The number in words of 32 bits, with the lowest first. Zero has one word.
fn key_words(bytes: &[u8]) -> Vec<u32> {
    let Some(start) = bytes.iter().position(|byte| *byte != 0) else { return vec![0] };
    let word = |bytes: &[u8]| bytes.iter().fold(0, |word, byte| word << 8 | u32::from(*byte));
    bytes[start..].rchunks(4).map(word).collect()
}

fn spread(word: u32, factor: u32) -> u32 {
    (word ^ (word >> 30)).wrapping_mul(factor)
}

fn mix(state: &mut [u32; WORDS], index: usize, factor: u32, added: u32) {
    state[index] = (state[index] ^ spread(state[index - 1], factor)).wrapping_add(added);
    if index == WORDS - 1 {
        state[0] = state[index];
    }
}
