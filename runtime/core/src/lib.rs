//! Loads and launches PTX through Level Zero.
