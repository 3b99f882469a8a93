//! Randomness as a pure function of the seed, so that runs share none and devices agree.

use rand::SeedableRng;

/// A generator that gives the same numbers on every platform.
pub type Rng = rand_pcg::Pcg32;

/// The numbers for one `purpose` at one `step`.
pub fn stream(seed: u32, purpose: &str, step: u32) -> Rng {
    Rng::seed_from_u64(hash(purpose) ^ (u64::from(seed) << 32 | u64::from(step)))
}

/// FNV-1a. Unlike the standard library's hash, it is the same in every release.
pub fn hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}
