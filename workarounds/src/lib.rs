//! The catalogue of compiler bugs and their remedies.
