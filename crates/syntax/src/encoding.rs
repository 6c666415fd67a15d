//! The marks with which a file says how it is encoded.

/// What some editors put at the start of a UTF-8 file.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Where the text of a file starts: after its byte order mark, if it has one.
pub fn text_start(source: &[u8]) -> usize {
    if source.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK.len() } else { 0 }
}

/// Whether a file starts with the byte order mark of UTF-16 or UTF-32.
pub fn is_wide(source: &[u8]) -> bool {
    matches!(source, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, 0, 0xFE, 0xFF, ..])
}
