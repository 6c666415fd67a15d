//! Reads a file that may be anything: a FIFO, a device, or gigabytes long.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::Path;

use cmakelint_model::ReadError;
use cmakelint_syntax::{is_wide, text_start};

use crate::{Error, paths};

/// The largest real listfiles have a few hundred kilobytes.
const MAX_FILE_SIZE: u64 = 16 << 20;

/// The bytes of a regular file.
pub fn bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    known(path, &fs::metadata(path).map_err(error)?)
}

/// The same, where the caller has the metadata.
pub(crate) fn known(path: &Path, metadata: &Metadata) -> Result<Vec<u8>, ReadError> {
    if !metadata.is_file() {
        return Err(ReadError::Refused("it is not a regular file".into()));
    }
    within_limit(metadata.len())?;
    // Stopping at the known length saves the call that would find the end.
    stream(File::open(path).map_err(error)?.take(metadata.len()), metadata.len() as usize)
}

/// All of a stream, which is expected to have about `size` bytes.
pub fn stream(reader: impl Read, size: usize) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::with_capacity(size);
    reader.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes).map_err(error)?;
    within_limit(bytes.len() as u64).map(|()| bytes)
}

fn within_limit(size: u64) -> Result<(), ReadError> {
    if size > MAX_FILE_SIZE {
        let limit = MAX_FILE_SIZE >> 20;
        return Err(ReadError::Refused(format!("it passes the limit of {limit} MiB for a file")));
    }
    Ok(())
}

pub(crate) fn error(error: io::Error) -> ReadError {
    use io::ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    match error.kind() {
        NotFound | NotADirectory | InvalidFilename | InvalidInput => ReadError::Missing,
        _ => ReadError::Refused(error.to_string()),
    }
}

pub(crate) fn outside() -> ReadError {
    ReadError::Refused("it lies outside the repository".into())
}

/// The text of one of the tool's own files, without its byte order mark.
pub fn text(path: &Path) -> Result<String, Error> {
    let bytes = bytes(path).map_err(|error| Error::file(path, error))?;
    if is_wide(&bytes) {
        return Err(Error::file(path, "the file is UTF-16; save it as UTF-8"));
    }
    Ok(String::from_utf8_lossy(&bytes[text_start(&bytes)..]).into())
}

/// Fails if a path that the project chose leads out of `root`.
pub fn confine(path: &Path, root: &Path) -> Result<(), Error> {
    if paths::is_inside(path, root) { Ok(()) } else { Err(Error::file(path, outside())) }
}
