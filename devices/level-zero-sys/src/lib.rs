//! Raw bindings to Level Zero.
