//! Bounds on what a project can make the evaluator do. Each is far above what real projects need.

/// Calls, includes and subdirectories inside one another. CMake has the same limit.
pub const DEPTH: usize = 1000;
/// Rounds of one loop.
pub const ROUNDS: usize = 100_000;
/// Bytes of one text.
pub const TEXT_BYTES: usize = 16 << 20;
/// Items of one list, or arguments of one command.
pub const ITEMS: usize = 1 << 20;
/// Steps in all. Commands, arguments, text, operations on conditions and the size of the model count.
pub const STEPS: usize = 24_000_000;
/// Steps of all the packages' consumers together.
pub const STEPS_OF_CONSUMERS: usize = 2 * STEPS;
/// Packages whose configs are run.
pub const PACKAGES: usize = 4000;
/// Items of targets' properties that are exported more than once, for each further time.
pub const REEXPORTED_ITEMS: usize = 100_000;
/// Steps of one `while`.
pub const WHILE_STEPS: usize = 8_000_000;
/// How often a directory may be added within itself.
pub const REENTRIES: usize = 2;
pub const STEPS_PER_NODE: usize = 3;
pub const OPERATIONS_PER_STEP: usize = 8;
pub const STEPS_PER_FACT: usize = 64;
pub const STEPS_PER_FILE: usize = 200;
pub const BYTES_PER_STEP: usize = 16;
pub const BYTES_READ_PER_STEP: usize = 64;
/// Directory entries that one glob visits.
pub const GLOB_ENTRIES: usize = 200_000;

// The rest bound precision, not work: past them a value is unknown.

/// Rounds of a loop, or levels of a recursion, whose end depends on the settings.
pub const OPEN_ROUNDS: usize = 64;
/// The same, where the end depends on text that is not known.
pub const BLIND_ROUNDS: usize = 2;
/// Alternatives of a text for which there is also a form with pieces.
pub const FEW_ALTERNATIVES: usize = 12;
/// Problems that are kept of one command, and of those the ones with an inexact condition.
pub const PROBLEMS: usize = 256;
pub const DOUBTFUL_PROBLEMS: usize = 4;
/// With more nodes than this, and far more than commands, the evaluation starts again with fewer
/// cache entries open.
pub const ENTANGLED_NODES: usize = 600_000;
pub const OPEN_ENTRIES: [usize; 3] = [usize::MAX, 48, 0];
