//! What ptxe does where an entry applies.

use serde::{Deserialize, Serialize};

/// An entry from a stranger must not choose the libraries that a compiler loads.
const VARIABLE_PREFIXES: [&str; 2] = ["IGC_", "CL_CONFIG_"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    /// Adds a build flag.
    Flag(String),
    /// Sets a variable for the native compiler. Several values of one are joined by spaces.
    Environment(String, String),
    /// Rows with a `tree` ask for the entry.
    Pattern,
    /// Other rows ask for the entry.
    Row,
    /// The compiler's own code does it, under this name.
    Rewrite(String),
    /// ptxe makes no code that has the bug, so there is nothing to switch.
    NeverEmitted,
    /// A flag or a variable that only some kernels need.
    When(Need, Box<Action>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Need {
    /// The kernel uses f64 on a platform without it.
    EmulatedFp64,
    /// The kernel changes the rounding mode.
    FloatModes,
    /// The native compiler failed on the usual code.
    Recovery,
    /// A thread of the kernel may spin until another has written something.
    Spins,
}

impl Action {
    /// The action inside any conditions.
    pub fn inner(&self) -> &Self {
        match self {
            Self::When(_, inner) => inner.inner(),
            other => other,
        }
    }

    /// Gives the bad value, and what is wrong with it.
    pub(crate) fn validate(&self) -> Result<(), (&str, &'static str)> {
        let is_plain = |c: char| c == ' ' || c.is_ascii_graphic();
        match self.inner() {
            Self::Environment(name, _) if !is_compiler_variable(name) => {
                Err((name, "is no compiler's variable: those start with IGC_ or CL_CONFIG_"))
            }
            Self::Environment(_, value)
                if !value.chars().all(|c| is_plain(c) && !"',".contains(c)) =>
            {
                Err((value, "must be plain text, without a quote or a comma"))
            }
            Self::Flag(flag) if !flag.starts_with('-') || !flag.chars().all(is_plain) => {
                Err((flag, "is no build flag: write plain text that starts with a hyphen"))
            }
            _ => Ok(()),
        }
    }
}

/// Whether IGC or the CPU runtime takes a switch by this name.
pub fn is_compiler_variable(name: &str) -> bool {
    VARIABLE_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
