//! The functions that ptxe lacks. Each is exported, says so once, and fails.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use crate::prelude::*;

pub(crate) fn refuse(what: &'static str) -> cudaError {
    static REPORTED: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    if REPORTED.lock().unwrap_or_else(PoisonError::into_inner).insert(what) {
        crate::entry::warn(format_args!("{what} is not supported"));
    }
    cudaErrorNotSupported
}

macro_rules! unsupported {
    ($($name:ident)*) => {
        api! { $(nothing fn $name() { Err(refuse(stringify!($name))) })* }
    };
}

cuda_abi::for_each_unsupported_runtime_symbol!(unsupported);
