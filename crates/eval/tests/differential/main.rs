//! Seeded comparisons with real CMake. `DIFFERENTIAL_CASES` sets how many cases run, and
//! `DIFFERENTIAL_SEED` the first one's seed.

#![cfg(test)]

mod builtins;
mod calls;
mod cmake;
mod corners;
mod random;
mod scripts;

use std::ops::Range;

fn seeds(default_count: u64) -> Range<u64> {
    let number = |name| std::env::var(name).ok().map(|text| text.parse().unwrap());
    let first = number("DIFFERENTIAL_SEED").unwrap_or(0);
    first..first + number("DIFFERENTIAL_CASES").unwrap_or(default_count)
}

/// Fails with the shortest differences, which are the easiest to read.
fn assert_none(mut differences: Vec<String>) {
    differences.sort_by_key(String::len);
    let shown = differences[..differences.len().min(40)].join("\n");
    assert!(differences.is_empty(), "{} cases differ from CMake:\n{shown}", differences.len());
}
