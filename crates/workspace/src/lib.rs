//! Settings, project discovery and the analysis entry point of cmakelint.

pub mod inputs;
pub mod live;
