//! Any project is evaluated and held to every rule, without a panic.

#![no_main]

use cmakelint_fuzz::{assert_in_bounds, mutate, with_project};
use cmakelint_workspace::{Job, analyze};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    with_project(input, "default,modern,distro", |job| {
        let job = Job { symbols: input.len().is_multiple_of(2), ..job };
        analyze(job).map(|analysis| assert_in_bounds(&analysis.report))
    });
});
