//! Runs Intel's graphics compiler and reads its binaries.
