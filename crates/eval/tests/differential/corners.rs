//! Corners of the language where the evaluator once differed, with what CMake 4.5 prints there.

use crate::{cmake, scripts};

/// `None` where CMake refuses the script.
#[rustfmt::skip]
const CORNERS: &[(&str, Option<&str>)] = &[
    ("set(l a b)\nfunction(f)\ncmake_parse_arguments(PARSE_ARGV 0 o \"\" \"\" \"\")\nmessage(\"${o_UNPARSED_ARGUMENTS}\")\nendfunction()\nf(\"${l}\" c)", Some(r"a\;b;c")),
    ("function(f p)\ncmake_parse_arguments(PARSE_ARGN o \"\" K \"\")\nmessage(${o_K})\nendfunction()\nf(K K v)", Some("v")),
    ("set(l a b)\nlist(REMOVE_ITEM l \"a;b\")\nmessage(${l})", Some("ab")),
    ("set(l \"a\\;b\")\nlist(INSERT l 0 x)\nmessage(\"${l}\")", Some("x;a;b")),
    ("set(l \"[\" a \"]\")\nlist(LENGTH l n)\nmessage(${n})", Some("1")),
    ("function(long x o)\nstring(LENGTH ${x} n)\nset(${o} ${n} PARENT_SCOPE)\nendfunction()\nset(l a bcd)\nlist(TRANSFORM l APPLY long)\nmessage(${l})", Some("13")),
    ("macro(m x o)\nset(${o} 1)\nendmacro()\nset(l a)\nlist(FILTER l INCLUDE PREDICATE m)", None),
    ("set(l \"\")\nif(\"\" IN_LIST l)\nmessage(in)\nendif()", Some("in")),
    ("set(l a b)\nif(${l} STREQUAL \"${l}\")\nendif()", None),
    ("string(REGEX MATCH \"(x)?(a)\" o a)\nif(NOT DEFINED CMAKE_MATCH_1)\nmessage(undefined)\nendif()", Some("undefined")),
    ("set(q [[\"]])\nstring(CONFIGURE @q@ o ESCAPE_QUOTES)\nmessage(\"${o}\")", Some("\\\"")),
    ("cmake_policy(VERSION 3.20)\nwhile(a b)\nendwhile()\nmessage(skipped)", Some("skipped")),
    ("while()\nendwhile()", None),
    ("string(REGEX MATCHALL \"(x)?a\" o xaa)\nif(DEFINED CMAKE_MATCH_1)\nmessage(defined)\nendif()", Some("defined")),
    ("foreach(x IN ZIP_LISTS a LISTS b)\nendforeach()", None),
    ("file(WRITE t.txt \"aé1\\nb2\")\ncmake_policy(SET CMP0159 NEW)\nfile(STRINGS ${CMAKE_CURRENT_SOURCE_DIR}/t.txt o REGEX [[([0-9])]])\nmessage(\"${o} ${CMAKE_MATCH_1}\")", Some("1;b2 2")),
    ("set(ENV{SOURCE_DATE_EPOCH} soon)\nstring(TIMESTAMP o)", None),
];

#[test]
fn corners_give_cmakes_answers() {
    let directory = tempfile::tempdir().unwrap();
    for &(script, printed) in CORNERS {
        let expected = printed.map(|line| format!("{line}\n"));
        assert_eq!(scripts::evaluate(script), expected, "{script}");
        if *cmake::VERSION >= cmake::NEWEST {
            assert_eq!(
                scripts::real(directory.path(), &[script.to_owned()]),
                [expected],
                "{script}"
            );
        }
    }
}
