//! Finds and fetches the outside tools that ptxe uses.
