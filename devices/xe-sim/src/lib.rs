//! A functional simulator of Intel Xe machine code.
