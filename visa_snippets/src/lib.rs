//! Inline vISA snippets.
