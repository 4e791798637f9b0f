//! A Level Zero driver that needs no GPU.
