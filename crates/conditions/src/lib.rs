//! Boolean conditions over inputs, and the nearest setting that satisfies one.
