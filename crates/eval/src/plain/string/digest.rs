//! Hashes, and the UUIDs that are made from them.

use sha2::Digest;

type Hasher = fn(&[u8]) -> Vec<u8>;

pub const HASHES: &[(&str, Hasher)] = &[
    ("MD5", digest::<md5::Md5>),
    ("SHA1", digest::<sha1::Sha1>),
    ("SHA224", digest::<sha2::Sha224>),
    ("SHA256", digest::<sha2::Sha256>),
    ("SHA384", digest::<sha2::Sha384>),
    ("SHA512", digest::<sha2::Sha512>),
    ("SHA3_224", digest::<sha3::Sha3_224>),
    ("SHA3_256", digest::<sha3::Sha3_256>),
    ("SHA3_384", digest::<sha3::Sha3_384>),
    ("SHA3_512", digest::<sha3::Sha3_512>),
];

fn digest<D: Digest>(bytes: &[u8]) -> Vec<u8> {
    D::digest(bytes).to_vec()
}

/// The hash of `bytes` in hexadecimal, if CMake has an algorithm of that name.
pub fn hash(algorithm: &str, bytes: &[u8]) -> Option<String> {
    HASHES.iter().find(|(name, _)| *name == algorithm).map(|(_, hasher)| hex(&hasher(bytes)))
}

pub fn hex(bytes: &[u8]) -> String {
    let nibbles = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    nibbles.filter_map(|nibble| char::from_digit(nibble.into(), 16)).collect()
}

pub fn uuid(mut options: &[&str]) -> Result<String, String> {
    let (mut namespace, mut name, mut algorithm, mut upper) = ("", "", "", false);
    loop {
        match *options {
            [] => break,
            ["NAMESPACE", value, ref rest @ ..] => (namespace, options) = (value, rest),
            ["NAME", value, ref rest @ ..] => (name, options) = (value, rest),
            ["TYPE", value, ref rest @ ..] => (algorithm, options) = (value, rest),
            ["UPPER", ref rest @ ..] => (upper, options) = (true, rest),
            [other, ..] => return Err(format!("`string(UUID)` cannot use `{other}` here")),
        }
    }
    let seed = u128::from_str_radix(&namespace.replace('-', ""), 16)
        .ok()
        .filter(|_| namespace.split('-').map(str::len).eq([8, 4, 4, 4, 12]))
        .ok_or_else(|| format!("the namespace `{namespace}` is not a UUID"))?;
    let input = [&seed.to_be_bytes(), name.as_bytes()].concat();
    let (mut bytes, version) = match algorithm {
        "MD5" => (digest::<md5::Md5>(&input), 0x30),
        "SHA1" => (digest::<sha1::Sha1>(&input), 0x50),
        _ => return Err("`string(UUID)` needs `TYPE MD5` or `TYPE SHA1`".to_owned()),
    };
    bytes[6] = bytes[6] & 0x0f | version;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    let text = [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex(&bytes[group])).join("-");
    Ok(if upper { text.to_ascii_uppercase() } else { text })
}
