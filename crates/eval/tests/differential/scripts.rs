//! Whole scripts with variables, conditions, loops, calls and scopes, against `cmake -P`.

use std::path::Path;

use cmakelint_eval::{Request, STACK_SIZE, run_script};
use cmakelint_model::{MemoryFiles, Scope};

use crate::cmake;
use crate::random::{Grammar, Random};

const PRELUDE: &str = "cmake_minimum_required(VERSION 3.25)\n";

/// No script recurs: `main` calls `f` and `m`, `f` calls `m`, and `m` calls nothing.
const SCRIPT: &str = "\
macro(m p)
«in macro»
«in macro»
endmacro()
function(f p)
«in function»
«in function»
«leave»
endfunction()
function(main)
set(a «argument»)
set(b «arguments»)
«in main»
«in main»
«in main»
«in main»
foreach(name a b c i j CMAKE_MATCH_1 o_A o_B o_C o_UNPARSED_ARGUMENTS o_KEYWORDS_MISSING_VALUES)
if(DEFINED ${name})
message(\"${name}=${${name}}\")
endif()
endforeach()
endfunction()
main()
unset(c CACHE)
unset(ENV{DIFFERENTIAL})";

#[rustfmt::skip]
const GRAMMAR: &Grammar = &[
    ("in main", &["«statement»", "«statement»", "«statement»", "f(«word» «arguments»)", "m(«word» «arguments»)",
        "cmake_language(CALL f «word» «arguments»)", "foreach(i «word» «quoted»)\nf(x ${i})\nendforeach()"]),
    ("in function", &["«statement»", "m(«word» ${ARGN})", "«parameters»", "set(«variable» «arguments» PARENT_SCOPE)",
        "unset(«variable» PARENT_SCOPE)", "cmake_parse_arguments(PARSE_ARGV 1 o A B C)\nmessage(\"${o_A}|${o_B}|${o_C}|${o_UNPARSED_ARGUMENTS}\")"]),
    ("in macro", &["«statement»", "«parameters»"]),
    ("parameters", &["message(\"${p}|${ARGC}|${ARGV}|${ARGN}|${ARGV0}\")", "set(«variable» ${ARGN})",
        "list(APPEND «variable» \"${p}\")", "if(p)\nmessage(p)\nendif()", "foreach(i IN LISTS ARGN)\nmessage(\"<${i}>\")\nendforeach()"]),
    ("leave", &["", "", "return(PROPAGATE «variable»)", "if(«condition»)\nreturn()\nendif()\nmessage(stayed)"]),
    ("statement", &[
        "message(\"«text»\")", "message(\":\" «arguments»)", "«assignment»", "«assignment»", "«assignment»", "«builtin»", "«builtin»", "«builtin»",
        "if(«condition»)\nmessage(yes)\nelse()\nmessage(no)\nendif()",
        "if(«condition»)\n«statement»\nelseif(«condition»)\n«statement»\nelse()\n«statement»\nendif()",
        "foreach(i «items»)\nmessage(\"[${i}]\")\n«bound»\n«jump»\n«statement»\nendforeach()",
        "foreach(i j IN ZIP_LISTS «variable» «variable»)\nmessage(\"${i}/${j}\")\nendforeach()",
        "foreach(i IN ZIP_LISTS «variable» «variable»)\nmessage(\"${i_0}/${i_1}\")\nendforeach()",
        "set(n 0)\nwhile(n LESS 3)\nmath(EXPR n \"${n} + 1\")\n«jump»\n«assignment»\nendwhile()",
        "block(«scoping»)\n«statement»\n«assignment»\nendblock()",
        "cmake_language(EVAL CODE [=[«assignment»]=])",
        "cmake_parse_arguments(o A B C «arguments» «keyword» «arguments» «keyword»)",
    ]),
    ("assignment", &["set(«variable» «arguments»)", "set(«variable» «argument»)", "set(«variable» «argument»)", "set(«variable»)", "unset(«variable»)",
        "set(c «word» CACHE STRING \"\")", "set(c «word» CACHE INTERNAL \"\")", "set(ENV{DIFFERENTIAL} «word»)\nset(a $ENV{DIFFERENTIAL})",
        "list(APPEND «variable» «arguments»)", "string(APPEND «variable» «argument»)"]),
    ("builtin", &[
        "list(LENGTH «variable» «variable»)", "list(PREPEND «variable» «arguments»)", "list(REMOVE_ITEM «variable» «arguments»)",
        "list(REMOVE_DUPLICATES «variable»)", "list(FIND «variable» «quoted» «variable»)", "list(JOIN «variable» «quoted» «variable»)",
        "list(FILTER «variable» INCLUDE REGEX «regex»)", "list(FILTER «variable» EXCLUDE REGEX «regex»)", "list(REVERSE «variable»)",
        "list(SORT «variable»)", "list(POP_FRONT «variable» «variable»)", "list(POP_BACK «variable»)", "list(GET «variable» -1 «variable»)",
        "list(INSERT «variable» 0 «quoted»)", "list(TRANSFORM «variable» PREPEND «word»)", "list(TRANSFORM «variable» TOUPPER)",
        "string(REPLACE «quoted» «quoted» «variable» «quoted»)", "string(REGEX REPLACE «regex» <\\\\0> «variable» «quoted»)",
        "string(REGEX MATCH «regex» «variable» «quoted» «arguments»)", "string(PREPEND «variable» «arguments»)",
        "string(CONCAT «variable» «arguments»)", "string(JOIN «quoted» «variable» «arguments»)", "string(TOUPPER «quoted» «variable»)",
        "string(LENGTH «quoted» «variable»)", "string(STRIP «quoted» «variable»)", "separate_arguments(«variable»)",
        "string(CONFIGURE [[@a@ ${b}]] «variable»)", "string(CONFIGURE [[@a@ ${b}]] «variable» @ONLY ESCAPE_QUOTES)",
    ]),
    ("items", &["«arguments»", "IN LISTS «variable»", "IN LISTS «variable» «variable» ITEMS «arguments»", "RANGE 2", "RANGE 1 6 2", "RANGE 3 1 -1"]),
    // Keeps values from doubling in every round of a long loop.
    ("bound", &["string(LENGTH \"${a}${b}${c}\" size)\nif(size GREATER 99)\nbreak()\nendif()"]),
    ("jump", &["", "", "if(«condition»)\nbreak()\nendif()", "if(«condition»)\ncontinue()\nendif()"]),
    ("scoping", &["", "PROPAGATE «variable»", "SCOPE_FOR VARIABLES", "SCOPE_FOR POLICIES"]),
    ("condition", &["«operand»", "«operand»", "NOT «operand»", "NOT («condition»)", "«condition» AND «condition»", "«condition» OR «condition»",
        "(«condition»)", "DEFINED «variable»", "DEFINED CACHE{c}", "COMMAND «word»", "«operand» «comparison» «operand»", "«operand» «comparison» «operand»",
        "«operand» MATCHES «regex»", "«operand» IN_LIST «variable»", "${«variable»}"]),
    ("operand", &["«variable»", "«variable»", "«word»", "«quoted»"]),
    ("comparison", &["STREQUAL", "STREQUAL", "EQUAL", "LESS", "GREATER_EQUAL", "STRLESS", "VERSION_LESS", "VERSION_EQUAL", "PATH_EQUAL"]),
    ("regex", &["\"a\"", "\"^(a|b)\"", "\"([0-9]+)\"", "\"(x)?;(.)\"", "\"^.$\""]),
    ("arguments", &["«argument»", "«argument» «arguments»", "«argument» «argument»"]),
    ("argument", &["«word»", "«word»", "«quoted»", "${«variable»}", "«word»${«variable»}", "${«variable»}${«variable»}", "«word»;«word»",
        "«word»\\;«word»", "[[«word»;${a}]]", "«keyword»", "-D«word»=\"«word» y\""]),
    ("quoted", &["\"«word»\"", "\"${«variable»}\"", "\"«text»\"", "\"\""]),
    ("text", &["x", "«word»", "${«variable»}", "${«variable»}", "«text»«text»", "«text»;«text»", ";", " ", "\\;", "[«text»]", "\\\"", "${«variable»${j}}"]),
    ("word", &["a", "b", "c", "x", "f", "0", "1", "2", "10", "1.2", "ON", "off", "x-NOTFOUND"]),
    ("keyword", &["A", "B", "C"]),
    ("variable", &["a", "b", "c"]),
];

pub fn real(directory: &Path, scripts: &[String]) -> Vec<Option<String>> {
    cmake::run(directory, &["-P", "CMakeLists.txt"], PRELUDE, scripts)
}

pub fn evaluate(script: &str) -> Option<String> {
    let file = MemoryFiles::path("CMakeLists.txt");
    let root = file.parent().unwrap().to_owned();
    let files = MemoryFiles::new(&[PRELUDE, script].concat());
    let transcript = run_script(&Request::new(Scope::File { root, file }), &files);
    transcript
        .error
        .is_none()
        .then(|| transcript.messages.iter().map(|line| format!("{line}\n")).collect())
}

#[test]
fn scripts_print_what_cmake_prints() {
    let directory = tempfile::tempdir().unwrap();
    let scripts: Vec<_> =
        crate::seeds(300).map(|seed| Random::new(seed).expand(SCRIPT, GRAMMAR)).collect();
    let results = real(directory.path(), &scripts);
    assert!(results.iter().flatten().count() > scripts.len() / 2, "most scripts should be valid");
    let compare = move || {
        let differences = scripts.iter().zip(results).filter_map(|(script, theirs)| {
            let ours = evaluate(script);
            (ours != theirs).then(|| format!("{script}\nCMake: {theirs:?}\nwe:    {ours:?}\n"))
        });
        differences.collect()
    };
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(compare).unwrap();
    crate::assert_none(thread.join().unwrap());
}
