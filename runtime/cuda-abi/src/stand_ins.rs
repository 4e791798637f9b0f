//! NVIDIA's libraries, beside the driver and the runtime, whose place ptxe's take.

pub struct StandIn {
    pub title: &'static str,
    /// Its file for each major release of CUDA, the newest last.
    pub sonames: &'static [(&'static str, u32)],
    /// Whether its symbols have the soname as their version.
    pub is_versioned: bool,
    /// Whether ptxe does its work, and does not just let programs load.
    pub works: bool,
    /// Programs try its functions as a matter of course, so one that ptxe lacks prints nothing.
    pub is_probed: bool,
    /// What a function that ptxe lacks returns.
    pub not_supported: i64,
    /// Those of its headers, one on each line. The name of one that returns no status has a mark before it.
    functions: &'static str,
}

/// What a function returns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Status,
    Text,
    /// A size, a version or a pointer, for which zero stands for none.
    Value,
}

impl StandIn {
    pub fn functions(&self) -> impl Iterator<Item = (&'static str, Answer)> {
        self.functions.lines().map(|line| match line.split_at(1) {
            ("\"", name) => (name, Answer::Text),
            ("=", name) => (name, Answer::Value),
            _ => (line, Answer::Status),
        })
    }

    /// The name that a linker looks for.
    pub fn plain_name(&self) -> &'static str {
        self.sonames[0].0.trim_end_matches(char::is_numeric).trim_end_matches('.')
    }
}

macro_rules! stand_ins {
    ($($title:literal $list:literal $sonames:expr, $is_versioned:literal $works:literal $is_probed:literal $not_supported:literal;)*) => {
        &[$(StandIn {
            title: $title,
            sonames: &$sonames,
            is_versioned: $is_versioned,
            works: $works,
            is_probed: $is_probed,
            not_supported: $not_supported,
            functions: include_str!(concat!("generated/", $list, ".txt")),
        }),*]
    };
}

// cuRAND and NCCL have no "not supported": theirs are `CURAND_STATUS_TYPE_ERROR` and `ncclInvalidUsage`.
pub const STAND_INS: &[StandIn] = stand_ins! {
    "cuBLAS" "cublas" [("libcublas.so.12", 12), ("libcublas.so.13", 13)], true true false 15;
    "cuBLASLt" "cublas_lt" [("libcublasLt.so.12", 12), ("libcublasLt.so.13", 13)], true true false 15;
    "cuRAND" "curand" [("libcurand.so.10", 13)], true true false 103;
    "cuFFT" "cufft" [("libcufft.so.11", 12), ("libcufft.so.12", 13)], true true false 16;
    "NVML" "nvml" [("libnvidia-ml.so.1", 13)], false true true 3;
    "cuDNN" "cudnn" [("libcudnn.so.9", 13)], true false false 3000;
    "cuSPARSE" "cusparse" [("libcusparse.so.12", 13)], true false false 10;
    "cuSOLVER" "cusolver" [("libcusolver.so.11", 12), ("libcusolver.so.12", 13)], true false false 9;
    "NCCL" "nccl" [("libnccl.so.2", 13)], false false false 5;
    "cuDSS" "cudss" [("libcudss.so.0", 13)], false false false 4;
    "cuFile" "cufile" [("libcufile.so.0", 13)], true false false 5007;
    "CUPTI" "cupti" [("libcupti.so.12", 12), ("libcupti.so.13", 13)], true false false 27;
};
