//! The `key: value` comments in which a test case, a trigger or a reproducer states its launch.

use anyhow::{Context, Result};
use ptxe_arrays::{Array, parse_extents};

/// The comment lines with which PTX or SPIR-V text starts.
pub fn opening_comments(text: &str) -> impl Iterator<Item = &str> {
    text.lines().take_while(|line| is_comment(line))
}

fn is_comment(line: &str) -> bool {
    line.starts_with("//") || line.starts_with(';')
}

/// The key and the value of a comment that starts with one lower-case word and a colon.
pub fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.trim_start_matches(['/', ';']).trim().split_once(':')?;
    let is_key = key.bytes().all(|letter| letter.is_ascii_lowercase());
    (is_comment(line) && is_key).then_some((key, value.trim()))
}

/// The lines that every such file has.
pub enum LaunchLine {
    Threads([u32; 3]),
    /// `word` is the values as `ptxe run` takes them.
    In {
        values: Array,
        word: String,
    },
    Out(Array),
}

impl LaunchLine {
    /// `None` for any other key.
    pub fn parse(key: &str, value: &str) -> Result<Option<Self>> {
        Ok(Some(match key {
            "threads" => Self::Threads(parse_extents(value)?),
            "in" => {
                let word = as_one_word(value)?;
                Self::In { values: Array::parse(&word)?, word }
            }
            "out" => Self::Out(Array::parse(&as_one_word(value)?)?),
            _ => return Ok(None),
        }))
    }
}

/// `u32 1 2` as `u32:1,2`.
fn as_one_word(text: &str) -> Result<String> {
    let (element, values) = text.split_once(' ').context("write a type, then values")?;
    Ok(format!("{element}:{}", values.split_whitespace().collect::<Vec<_>>().join(",")))
}
