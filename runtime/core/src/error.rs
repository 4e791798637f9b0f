//! The one error type of the runtime.

use std::fmt;
use std::sync::Arc;

use ptxe_compiler::Diagnostics;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in a message that names the cause.
#[derive(Clone)]
pub struct Error(Arc<Details>);

struct Details {
    kind: ErrorKind,
    message: String,
    diagnostics: Option<Diagnostics>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option or an environment variable has a value that means nothing.
    InvalidSetting,
    InvalidArgument,
    NoDevice,
    MissingTool,
    OutOfMemory,
    /// The module has no kernel or variable of that name.
    NotFound,
    InvalidPtx,
    /// The PTX or the request is valid, but ptxe cannot do it on this device.
    Unsupported,
    /// IGC or the CPU runtime's compiler crashed, hung or refused, and recovery did not help.
    CompilerFailed,
    /// This kernel cannot run with a block that the device itself allows, or its local memory does
    /// not fit.
    OutOfResources,
    CooperativeLaunchTooLarge,
    /// A cluster's shape does not suit the grid or the kernel.
    InvalidCluster,
    /// A thread executed `trap` or `brkpt`.
    Trap,
    Assertion,
    StackOverflow,
    /// An indirect call or branch had no valid target.
    BadJump,
    /// The driver lost the context, as it does after a bad memory access.
    DeviceFault,
    /// The process is exiting, and takes apart a GPU's driver that it had loaded before ptxe did.
    Exiting,
    /// This process was forked from one that had used a device.
    Forked,
    /// Any other failure of Level Zero or of the system.
    Driver,
}

impl ErrorKind {
    /// Whether a kernel failed while it ran. All later work in its context gets the same error.
    pub fn is_sticky(self) -> bool {
        use ErrorKind::*;
        matches!(self, Trap | Assertion | StackOverflow | BadJump | DeviceFault)
    }
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self(Arc::new(Details { kind, message, diagnostics: None }))
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The places and causes, if the fault lies in PTX or in a table.
    pub fn diagnostics(&self) -> Option<&Diagnostics> {
        self.0.diagnostics.as_ref()
    }
}

impl From<Diagnostics> for Error {
    fn from(diagnostics: Diagnostics) -> Self {
        let is_valid = diagnostics.0.iter().all(|diagnostic| diagnostic.is_unsupported);
        let kind = if is_valid { ErrorKind::Unsupported } else { ErrorKind::InvalidPtx };
        let message = diagnostics.to_string();
        Self(Arc::new(Details { kind, message, diagnostics: Some(diagnostics) }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.0.kind, self.0.message)
    }
}

impl std::error::Error for Error {}

macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}

macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        if !$condition {
            return Err($crate::error::error!($kind, $($message)+));
        }
    };
}

pub(crate) use {ensure, error};

impl From<ptxe_emulator::Error> for Error {
    fn from(cause: ptxe_emulator::Error) -> Self {
        match cause {
            ptxe_emulator::Error::Missing => error!(MissingTool, "{cause}"),
            ptxe_emulator::Error::Setting(_) => error!(InvalidSetting, "{cause}"),
            ptxe_emulator::Error::Loading { .. } => error!(NoDevice, "{cause}"),
        }
    }
}
