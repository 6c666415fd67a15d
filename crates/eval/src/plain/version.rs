//! The order of `VERSION_LESS` and its like.

use std::cmp::Ordering;

/// Compares the leading numeric components; a missing one is zero.
pub fn compare(mut left: &str, mut right: &str) -> Ordering {
    let has_more = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    while has_more(left) || has_more(right) {
        let order = component(&mut left).cmp(&component(&mut right));
        if order.is_ne() {
            return order;
        }
    }
    Ordering::Equal
}

/// Takes the next component, as a key that orders numbers of any length.
fn component<'a>(text: &mut &'a str) -> (usize, &'a str) {
    let number = text.trim_start_matches('0');
    let (digits, rest) = number.split_at(number.bytes().take_while(u8::is_ascii_digit).count());
    *text = rest.strip_prefix('.').unwrap_or(rest);
    (digits.len(), digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn components_are_numbers_and_suffixes_are_ignored() {
        assert!(compare("1.10", "1.9").is_gt());
        assert!(compare("1.02.0", "1.2").is_eq());
        assert!(compare("1.2-rc1", "1.2").is_eq());
        assert!(compare("v2", "1").is_lt());
    }
}
