//! The routing table: which PTX forms exist and how each is lowered.
