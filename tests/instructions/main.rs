//! Instructions whose results depend on other threads, show only in the machine code, or are refused.

mod atomics;
mod machine_code;
mod refusals;
mod warps;

const HEADER: &str = ".version 8.8\n.target sm_100\n.address_size 64\n";
