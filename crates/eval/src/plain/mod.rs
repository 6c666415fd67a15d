//! The scripting builtins on plain strings. The evaluator lifts them over conditional values.
