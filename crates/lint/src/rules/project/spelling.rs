//! Tells a slip of the hand from a different name.

/// Shorter words are one letter away from too many others.
const MIN_WORD: usize = 4;

/// Whether two different names are the same but for case, or for one slip in a word of some length.
/// Numbers tell things apart, so a slip never concerns a digit.
pub fn is_near_miss(written: &str, meant: &str) -> bool {
    let (left, right) = (written.as_bytes(), meant.as_bytes());
    if left == right || left.len().abs_diff(right.len()) > 1 {
        return false;
    }
    let same = |(a, b): &(&u8, &u8)| a.eq_ignore_ascii_case(b);
    let head = left.iter().zip(right).take_while(same).count();
    let tail = left[head..].iter().rev().zip(right[head..].iter().rev()).take_while(same).count();
    let is_slip = match (&left[head..left.len() - tail], &right[head..right.len() - tail]) {
        ([], []) => return true,
        ([b'_' | b'-'], [] | [b'_' | b'-']) | ([], [b'_' | b'-']) => return head > 0 && tail > 0,
        ([letter], []) | ([], [letter]) => letter.is_ascii_alphabetic(),
        ([a], [b]) => a.is_ascii_alphabetic() && b.is_ascii_alphabetic(),
        ([a, b], [c, d]) => a.is_ascii_alphabetic() && same(&(a, d)) && same(&(b, c)),
        _ => false,
    };
    let word = |name: &[u8]| {
        let before =
            name[..head].iter().rev().take_while(|byte| byte.is_ascii_alphabetic()).count();
        before + name[head..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count()
    };
    is_slip && word(left).max(word(right)) >= MIN_WORD
}

/// The name that `written` most likely stands for. A difference in case alone comes first.
pub fn meant<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let near = names.into_iter().filter(|name| is_near_miss(written, name));
    near.min_by_key(|name| (!name.eq_ignore_ascii_case(written), *name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_one_letter_in_a_long_word() {
        for (written, right) in
            [("my_definitons", "my_definitions"), ("A::Brien", "A::Brine"), ("Foo_X", "FOO_X")]
        {
            assert!(is_near_miss(written, right), "{written}");
        }
        for (written, other) in
            [("USE_C_FLAGS", "USE_F_FLAGS"), ("HAVE_AVX2", "HAVE_AVX"), ("_name", "name")]
        {
            assert!(!is_near_miss(written, other), "{written}");
        }
    }
}
