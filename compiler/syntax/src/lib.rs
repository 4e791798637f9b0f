//! The PTX lexer, grammar and syntax tree.
