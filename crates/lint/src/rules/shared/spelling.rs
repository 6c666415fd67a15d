//! Tells a slip of the hand from a different name.

/// Shorter words are one letter away from too many others.
const MIN_WORD: usize = 4;
/// Two words of this length are hardly ever one letter apart on purpose.
const LONG_WORD: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slip {
    Case,
    /// A separator or a plural, as two names for one thing have.
    Form,
    /// Swapped letters, a letter in a long word, or one that is dropped or doubled within a word.
    Likely,
    /// Another letter in a short word, which also tells `WITH_MPI` from `WITH_MPIT`.
    Possible,
}

/// How two different names are nearly the same. Numbers tell things apart, so a slip never
/// concerns a digit.
pub fn slip(written: &str, meant: &str) -> Option<Slip> {
    let (left, right) = (written.as_bytes(), meant.as_bytes());
    if left.len().abs_diff(right.len()) > 1 || left == right {
        return None;
    }
    let same = |(a, b): &(&u8, &u8)| a.eq_ignore_ascii_case(b);
    let head = left.iter().zip(right).take_while(same).count();
    let tail = left[head..].iter().rev().zip(right[head..].iter().rev()).take_while(same).count();
    let is_letter = |byte: &&u8| byte.is_ascii_alphabetic();
    let longer = if left.len() > right.len() { left } else { right };
    let rest_of_word = longer[head..].iter().take_while(is_letter).count();
    let word = longer[..head].iter().rev().take_while(is_letter).count() + rest_of_word;
    // What follows `lib` is a name of its own, as in `libz` and `libbz`.
    let start = &longer[head + rest_of_word - word..];
    let is_short_library =
        word == "libbz".len() && start.get(..3).is_some_and(|it| it.eq_ignore_ascii_case(b"lib"));
    let by_length = if word >= LONG_WORD { Slip::Likely } else { Slip::Possible };
    match (&left[head..left.len() - tail], &right[head..right.len() - tail]) {
        ([], []) => Some(Slip::Case),
        ([b'_' | b'-'], [] | [b'_' | b'-']) | ([], [b'_' | b'-']) => {
            (head > 0 && tail > 0).then_some(Slip::Form)
        }
        _ if word < MIN_WORD || is_short_library => None,
        ([b's' | b'S'], []) | ([], [b's' | b'S']) if rest_of_word == 1 => Some(Slip::Form),
        // A letter in front makes another word, as in `NDEBUG`.
        ([_], []) if word == rest_of_word => None,
        ([], [letter]) if is_letter(&letter) && (2..word).contains(&rest_of_word) => {
            Some(Slip::Likely)
        }
        ([letter], [])
            if is_letter(&letter) && left[..head].last() == Some(letter) && rest_of_word > 1 =>
        {
            Some(Slip::Likely)
        }
        ([letter], []) | ([], [letter]) if is_letter(&letter) => Some(by_length),
        ([a], [b]) if is_letter(&a) && is_letter(&b) => Some(by_length),
        ([a, b], [c, d]) if is_letter(&a) && same(&(a, d)) && same(&(b, c)) => Some(Slip::Likely),
        _ => None,
    }
}

/// The name that `written` most likely stands for.
pub fn meant<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let near = names.into_iter().filter_map(|name| Some((slip(written, name)?, name)));
    near.min().map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_one_letter_in_a_word_of_some_length() {
        for (written, other, expected) in [
            ("Foo_X", "FOO_X", Some(Slip::Case)),
            ("my_definitons", "my_definitions", Some(Slip::Likely)),
            ("A::Brien", "A::Brine", Some(Slip::Likely)),
            ("WITH_TEST", "WITH_TESTS", Some(Slip::Form)),
            ("WITH_CDA", "WITH_CUDA", Some(Slip::Likely)),
            ("WITH_CUDDA", "WITH_CUDA", Some(Slip::Likely)),
            ("LIBBZ_DIR", "LIBZ_DIR", None),
            ("MY_LIBS", "MY_LIB", Some(Slip::Form)),
            ("NDEBUG", "DEBUG", None),
            ("WITH_MPIT", "WITH_MPI", Some(Slip::Possible)),
            ("USE_C_FLAGS", "USE_F_FLAGS", None),
            ("HAVE_AVX2", "HAVE_AVX", None),
            ("_name", "name", None),
        ] {
            assert_eq!(slip(written, other), expected, "{written}");
        }
    }
}
