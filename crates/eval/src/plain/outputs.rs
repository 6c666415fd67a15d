//! Which variables a call writes, for when its inputs are not known.

use super::string::HASHES;

/// The variables that `command`, in lower case, sets when it is called with `args`.
pub fn outputs<'a>(command: &str, args: &[&'a str]) -> Vec<&'a str> {
    let at = |index: usize| args.get(index).copied();
    let last = args.last().copied();
    let redirected = || match args {
        [_, _, .., "OUTPUT_VARIABLE", output] => Some(*output),
        _ => {
            args.windows(2).find(|pair| pair[0] == "OUTPUT_VARIABLE").map(|pair| pair[1]).or(at(1))
        }
    };
    let output = match (command, args) {
        ("list", ["POP_BACK" | "POP_FRONT", names @ ..]) => return names.to_vec(),
        ("list", ["LENGTH" | "GET" | "JOIN" | "SUBLIST" | "FIND", _, _, ..]) => last,
        ("list", ["TRANSFORM", ..]) => redirected(),
        ("list" | "math", _) => at(1),

        ("string", ["JSON", output, "ERROR_VARIABLE", error, ..]) => return vec![output, error],
        ("string", ["REGEX", "REPLACE", ..]) => at(4),
        ("string", ["REGEX", "QUOTE", ..] | ["JOIN" | "CONFIGURE", ..]) => at(2),
        ("string", ["REGEX" | "REPLACE" | "FIND", ..]) => at(3),
        ("string", ["APPEND" | "PREPEND" | "CONCAT" | "JSON" | "UUID" | "TIMESTAMP", ..]) => at(1),
        ("string", [form, ..]) if HASHES.iter().any(|hash| hash.0 == *form) => at(1),
        ("string", [_, _, ..]) => last,

        ("cmake_path", ["CONVERT", ..]) => at(3),
        ("cmake_path", ["SET", ..]) => at(1),
        ("cmake_path", ["GET" | "COMPARE" | "HASH" | "NATIVE_PATH", _, _, ..]) => last,
        ("cmake_path", [form, _, _, ..]) if form.starts_with("HAS_") || form.starts_with("IS_") => {
            last
        }
        ("cmake_path", _) => redirected(),

        ("file", ["RELATIVE_PATH", ..]) => at(1),
        ("file", ["TO_CMAKE_PATH" | "TO_NATIVE_PATH" | "REAL_PATH", ..]) => at(2),
        ("get_filename_component", [output, _, "PROGRAM", "PROGRAM_ARGS", arguments, ..]) => {
            return vec![output, arguments];
        }
        ("get_filename_component" | "separate_arguments", _) => at(0),
        _ => None,
    };
    output.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_names_its_output() {
        for call in [
            "list APPEND out a",
            "list GET in 0 out",
            "list TRANSFORM in STRIP OUTPUT_VARIABLE out",
            "string REGEX REPLACE a b out c",
            "string FIND a b out REVERSE",
            "string SHA1 out a",
            "string TOUPPER a out",
            "cmake_path APPEND out a",
            "cmake_path HAS_STEM in out",
            "file REAL_PATH a out",
        ] {
            let words: Vec<_> = call.split(' ').collect();
            assert_eq!(outputs(words[0], &words[1..]), ["out"], "{call}");
        }
    }
}
