//! Mutations of whole words and commands, which get past the parser more often than those of bytes.

use std::ops::Range;

use fastrand::Rng;

/// Arguments at the edges of what commands take, and ones that depend on the settings.
const ODD_WORDS: &str = "\"\" 0 1 -1 2 9223372036854775807 -9223372036854775808 x ${x} \"${x}\" \
    ${ARGN} ${ARGV1} ${${x}} $ENV{x} @x@ ; \\; [ ( ) . .. / * \u{e9} \"(.*)\" \"\\\\1\" -D -I -l a::b \
    $< > $<1:x> $<BUILD_INTERFACE:x> $<$<CONFIG:x>:y;z> NOT AND OR WIN32 ${CMAKE_BUILD_TYPE} \
    ${BUILD_SHARED_LIBS} ${CMAKE_SOURCE_DIR} ${CMAKE_INSTALL_LIBDIR} ${CMAKE_INSTALL_PREFIX}";

/// libFuzzer's hook: changes the first `size` bytes of `data`, and returns their new number.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let (rng, text) = (&mut Rng::with_seed(seed.into()), &data[..size]);
    let (old, other) = (line(text, rng), &text[line(text, rng)]);
    let (place, new) = match rng.u8(..10) {
        0 => (old, Vec::new()),
        1 => (old.start..old.start, other.to_vec()),
        2 => (old.clone(), [b"if(WIN32)\n", &text[old], b"else()\n", other, b"endif()\n"].concat()),
        3 | 4 => (old.start..old.start, command(text, rng)),
        5 | 6 => (word(text, rng), argument(text, rng)),
        7 => {
            let end = word(text, rng).end;
            (end..end, [vec![b' '], argument(text, rng)].concat())
        }
        _ => return libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    };
    let changed = [&text[..place.start], &new, &text[place.end..]].concat();
    let size = changed.len().min(max_size);
    data[..size].copy_from_slice(&changed[..size]);
    size
}

/// One of a builtin's signatures, with most of its keywords kept and its placeholders filled.
fn command(text: &[u8], rng: &mut Rng) -> Vec<u8> {
    let signatures = cmakelint_knowledge::commands().flat_map(|command| command.signatures);
    let signature = rng.choice(signatures.collect::<Vec<_>>()).and_then(|it| it.split_once('('));
    let Some((name, parameters)) = signature else { return Vec::new() };
    let words = parameters.split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c));
    let mut arguments = Vec::new();
    for word in words.filter(|word| !word.is_empty()) {
        match rng.u8(..6) {
            0 => {}
            _ if word == word.to_ascii_uppercase() => arguments.push(word.into()),
            _ => arguments.push(argument(text, rng)),
        }
    }
    [name.as_bytes(), b"(", &arguments.join(&b' '), b")\n"].concat()
}

fn argument(text: &[u8], rng: &mut Rng) -> Vec<u8> {
    match rng.u8(..8) {
        0 => [argument(text, rng), argument(text, rng)].concat(),
        1..=3 => text[word(text, rng)].to_vec(),
        _ => rng.choice(ODD_WORDS.split(' ').collect::<Vec<_>>()).unwrap_or_default().into(),
    }
}

fn line(text: &[u8], rng: &mut Rng) -> Range<usize> {
    let Range { start, end } = between(b"\n", text, rng);
    start..text.len().min(end + 1)
}

fn word(text: &[u8], rng: &mut Rng) -> Range<usize> {
    between(b" \n()\"", text, rng)
}

/// A random run of bytes that has none of the `marks`.
fn between(marks: &[u8], text: &[u8], rng: &mut Rng) -> Range<usize> {
    let (before, after) = text.split_at(rng.usize(..=text.len()));
    let is_plain = |byte: &&u8| !marks.contains(byte);
    let start = before.len() - before.iter().rev().take_while(is_plain).count();
    start..before.len() + after.iter().take_while(is_plain).count()
}
