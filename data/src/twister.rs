//! The Mersenne Twister (MT19937), seeded and sampled so that it gives the choices of Python's `random`.

use std::collections::HashSet;

use sha2::{Digest, Sha512};

const WORDS: usize = 624;
const MIDDLE: usize = 397;

pub struct Twister {
    state: [u32; WORDS],
    next: usize,
}

impl Twister {
    pub fn seeded(seed: &str) -> Self {
        Self::from_number(&[seed.as_bytes(), &Sha512::digest(seed)].concat())
    }

    /// The seed is a whole number of any size, with its highest byte first.
    pub fn from_number(bytes: &[u8]) -> Self {
        let bytes = bytes.iter().position(|byte| *byte != 0).map_or(&[0][..], |start| &bytes[start..]);
        let word = |bytes: &[u8]| bytes.iter().fold(0, |word, byte| word << 8 | u32::from(*byte));
        let key: Vec<_> = bytes.rchunks(4).map(word).collect();
        let spread = |word: u32, factor: u32| (word ^ word >> 30).wrapping_mul(factor);
        let mut state = [19_650_218; WORDS];
        for at in 1..WORDS {
            state[at] = spread(state[at - 1], 1_812_433_253).wrapping_add(at as u32);
        }
        let mut places = (1..WORDS).cycle();
        let mut mix = |at: usize, factor, added: u32| {
            state[at] = (state[at] ^ spread(state[at - 1], factor)).wrapping_add(added);
            if at == WORDS - 1 {
                state[0] = state[at];
            }
        };
        for ((position, word), at) in key.iter().enumerate().cycle().take(WORDS.max(key.len())).zip(&mut places) {
            mix(at, 1_664_525, word.wrapping_add(position as u32));
        }
        for at in places.take(WORDS - 1) {
            mix(at, 1_566_083_941, (at as u32).wrapping_neg());
        }
        state[0] = 1 << 31;
        Self { state, next: 0 }
    }

    fn word(&mut self) -> u32 {
        let at = self.next;
        self.next = (at + 1) % WORDS;
        let joined = self.state[at] & 1 << 31 | self.state[self.next] & !(1 << 31);
        self.state[at] = self.state[(at + MIDDLE) % WORDS] ^ joined >> 1 ^ ((joined & 1) * 0x9908_b0df);
        let mut word = self.state[at];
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
        let table = if count > 5 { 4usize.pow((count * 3 - 1).ilog(4) + 1) } else { 0 };
        if items.len() <= 21 + table {
            return (0..count).map(|_| items.swap_remove(self.below(items.len()))).collect();
        }
        let mut taken = HashSet::new();
        let fresh = std::iter::repeat_with(|| self.below(items.len())).filter(|position| taken.insert(*position));
        fresh.take(count).filter_map(|position| items.get(position).cloned()).collect()
    }
}
