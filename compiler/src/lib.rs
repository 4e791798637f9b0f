//! Translates PTX to SPIR-V.
