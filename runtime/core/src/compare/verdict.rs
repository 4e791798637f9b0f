//! Runs a case with both builds, and judges what they leave.

use std::mem::ManuallyDrop;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::case::{Case, Home};
use super::stage::{Outcome, Stage};
use crate::build::Build;
use crate::error::Result;
use crate::{Device, ErrorKind};

/// The further runs of the usual build and of the reference: if their first runs agree, and if not.
const REPEATS: [[u64; 2]; 2] = [[3, 0], [7, 3]];

#[derive(Debug, Serialize, Deserialize)]
pub struct Comparison {
    pub verdict: Verdict,
    pub slowest_run: Duration,
}

/// The texts give the place of a difference, or a cause.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Verdict {
    /// The heap is left out if it differs from run to run, as `malloc` serves threads in any order.
    Same {
        is_heap_left_out: bool,
    },
    /// Each build agrees with itself, and not with the other.
    Differs(Difference, String),
    DiffersFromItself(String),
    /// The unoptimised build cannot be made, or does not run.
    NoReference {
        cause: String,
        is_slow: bool,
    },
    NotCompared(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Difference {
    Values,
    Fault,
    Hang,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Same { is_heap_left_out: false } => f.write_str("agrees"),
            Self::Same { .. } => {
                f.write_str("agrees, but its heap varies from run to run and was not compared")
            }
            Self::Differs(_, place) => write!(f, "differs from its unoptimised build: {place}"),
            Self::DiffersFromItself(place) => write!(
                f,
                "differs from itself, as with a race, float atomics, a clock or unwritten memory: {place}"
            ),
            Self::NoReference { cause, .. } | Self::NotCompared(cause) => {
                write!(f, "was not compared: {cause}")
            }
        }
    }
}

/// A kernel may still be running afterwards, so the process must end without cleaning up.
pub(super) fn judge(
    device: &Device,
    case: &Case,
    ptx: &str,
    reference: Build,
    limit: Duration,
) -> Result<Comparison> {
    let new_stage = || Stage::new(device, case, ptx, reference).map(ManuallyDrop::new);
    let mut stage = new_stage()?;
    stage.prepare(false)?;
    let no_reference = |is_slow, cause| Verdict::NoReference {
        cause: format!("its unoptimised build {cause}"),
        is_slow,
    };
    let fault = |text| Verdict::Differs(Difference::Fault, text);
    let verdict = match stage.prepare(true).and_then(|()| stage.run(true, 0, limit)) {
        Err(error) => no_reference(false, format!("cannot run: {error}")),
        Ok(Outcome::Running) => no_reference(
            true,
            format!(
                "did not end in {limit:?}: it waits for the host or another kernel, or needs a longer \
             PTXE_COMPARE_TIMEOUT"
            ),
        ),
        Ok(Outcome::Faulted(error)) => match new_stage()?.run(false, 0, limit)? {
            // That may be no more than the larger frames.
            Outcome::Ended(_) if error.kind() == ErrorKind::DeviceFault => {
                no_reference(false, format!("fails: {error}"))
            }
            Outcome::Ended(_) => fault(format!("only that build fails: {error}")),
            _ => Verdict::NotCompared(format!("both builds fail on a copy of its memory: {error}")),
        },
        Ok(Outcome::Ended(expected)) => match stage.run(false, 0, limit)? {
            Outcome::Ended(found) => judge_values(&mut stage, [&found, &expected], limit)?,
            Outcome::Faulted(error) => fault(format!("only the usual build fails: {error}")),
            Outcome::Running => Verdict::Differs(
                Difference::Hang,
                format!("only the usual build did not end in {limit:?}"),
            ),
        },
    };
    Ok(Comparison { verdict, slowest_run: stage.slowest_run })
}

/// `first` is what the usual build and the reference left.
fn judge_values(stage: &mut Stage, first: [&[Vec<u8>]; 2], limit: Duration) -> Result<Verdict> {
    let [usual, reference] = first;
    let (mut varies, mut own_difference) = (vec![false; usual.len()], None);
    let repeats = REPEATS[usize::from(usual != reference)];
    for ((first, count), is_reference) in first.into_iter().zip(repeats).zip([false, true]) {
        for seed in 1..=count {
            let again = match stage.run(is_reference, seed, limit)? {
                Outcome::Ended(again) => again,
                Outcome::Faulted(error) => {
                    return Ok(Verdict::DiffersFromItself(format!("only some runs fail: {error}")));
                }
                Outcome::Running => {
                    return Ok(Verdict::DiffersFromItself("only some runs end".to_owned()));
                }
            };
            for index in (0..first.len()).filter(|&index| first[index] != again[index]) {
                varies[index] = true;
                if stage.region(index).is_none_or(|region| region.home != Home::Heap) {
                    let run = if is_reference { "in one unoptimised run" } else { "in one run" };
                    let sides = [(&first[index][..], run), (&again[index], "in another")];
                    own_difference.get_or_insert_with(|| describe(stage, index, sides));
                }
            }
        }
    }
    let difference = (0..usual.len()).find(|&it| !varies[it] && usual[it] != reference[it]);
    let difference = difference.map(|index| {
        describe(stage, index, [(&usual[index], "as usual"), (&reference[index], "unoptimised")])
    });
    Ok(match (own_difference, difference) {
        (None, None) => Verdict::Same { is_heap_left_out: varies.contains(&true) },
        (None, Some(place)) => Verdict::Differs(Difference::Values, place),
        (Some(place), None) => Verdict::DiffersFromItself(place),
        (Some(place), Some(steady)) => Verdict::DiffersFromItself(format!(
            "{place}. The builds also differ where no run varied: {steady}"
        )),
    })
}

/// The first place at which two versions of one part of an outcome differ.
fn describe(stage: &Stage, index: usize, sides: [(&[u8], &str); 2]) -> String {
    let [(left, left_name), (right, right_name)] = sides;
    let Some(region) = stage.region(index) else {
        let [left, right] = [left, right].map(String::from_utf8_lossy);
        let [left, right] = [&left, &right].map(|text| text.split('\n').map(Some).chain([None]));
        let (left, right) = left.zip(right).find(|(left, right)| left != right).unwrap_or_default();
        let [left, right] = [left, right].map(Option::unwrap_or_default);
        return format!("it prints {left:?} {left_name}, and {right:?} {right_name}");
    };
    let pairs = left.chunks(4).zip(right.chunks(4)).enumerate();
    let mut differing = pairs.filter(|(_, (left, right))| left != right);
    let (word, (left, right)) = differing.next().unwrap_or_default();
    let [left, right] =
        [left, right].map(|it| it.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)));
    format!(
        "at byte {} of {}, the word is {left:#010x} {left_name} and {right:#010x} {right_name} \
         ({} of its {} words)",
        4 * word,
        region.name,
        1 + differing.count(),
        region.size.div_ceil(4)
    )
}
