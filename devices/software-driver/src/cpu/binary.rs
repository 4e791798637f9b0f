//! The `cpu` device's native binaries: the runtime's own, wrapped with what we know of them.
//!
//! Layout: [`MAGIC`], a checksum of the rest, a line of JSON, and the runtime's binary.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::backend::KernelInfo;
use crate::error::{Result, error};

/// It ends in the format's version.
const MAGIC: &[u8] = b"ptxe cpu binary 1\n";

#[derive(Serialize, Deserialize)]
pub struct Header {
    /// The runtime and the processor that the code was made for.
    pub runtime: String,
    pub flags: String,
    pub kernels: Vec<KernelInfo>,
}

fn checksum(bytes: &[u8]) -> [u8; 8] {
    FxBuildHasher.hash_one(bytes).to_le_bytes()
}

pub fn wrap(header: &Header, code: &[u8]) -> Result<Vec<u8>> {
    let header = serde_json::to_vec(header)
        .map_err(|cause| error!(ZE_RESULT_ERROR_UNKNOWN, "cannot describe a binary: {cause}"))?;
    let body = [&header[..], b"\n", code].concat();
    Ok([MAGIC, &checksum(&body), &body].concat())
}

pub fn unwrap(binary: &[u8]) -> Result<(Header, &[u8])> {
    let parse = || {
        let (sum, body) = binary.strip_prefix(MAGIC)?.split_first_chunk()?;
        let end = body.iter().position(|byte| *byte == b'\n').filter(|_| *sum == checksum(body))?;
        Some((serde_json::from_slice(&body[..end]).ok()?, &body[end + 1..]))
    };
    parse().ok_or_else(|| {
        error!(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, "this is not an intact binary for `cpu`")
    })
}
