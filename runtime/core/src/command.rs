//! Work that is described once, to be submitted or recorded any number of times.

use std::sync::Arc;

use crate::encoder::Encoder;
use crate::error::{Result, ensure};
use crate::recording::Conditional;
use crate::{Arg, Buffer, Context, Kernel, Launch, launch};

/// One step for [`Stream::submit`](crate::Stream::submit) or [`Context::record`].
#[derive(Clone)]
pub struct Command {
    pub(crate) operation: Operation,
    /// Keeps the operation's addresses valid.
    buffers: Vec<Buffer>,
    pub(crate) is_listable: bool,
}

#[derive(Clone)]
pub(crate) enum Operation {
    Launch { kernel: Kernel, launch: Launch, parameters: Vec<u8> },
    Transfer(Transfer),
    Host(Callback),
    Conditional(Arc<Conditional>),
}

/// Its own failure ends the context.
pub(crate) type Callback = Arc<dyn Fn(Result<()>) -> Result<()> + Send + Sync>;

#[derive(Clone)]
pub(crate) enum Transfer {
    Copy { to: Pitched, from: Pitched, extent: [usize; 3] },
    Fill { to: Pitched, pattern: Vec<u8>, width: usize, height: usize },
}

/// The start of a box in memory, and the distances in bytes between its rows and slices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pitched {
    pub address: u64,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Pitched {
    /// For a box of one row.
    pub fn linear(address: u64) -> Self {
        Self { address, row_pitch: 0, slice_pitch: 0 }
    }

    /// The bytes from the box's first to its last, or `usize::MAX` if they cannot be counted.
    pub fn span(self, [width, height, depth]: [usize; 3]) -> usize {
        if width == 0 || height == 0 || depth == 0 {
            return 0;
        }
        let rows = self.row_pitch.saturating_mul(height - 1);
        self.slice_pitch.saturating_mul(depth - 1).saturating_add(rows).saturating_add(width)
    }

    /// The address of a row.
    pub fn row(self, row: usize, slice: usize) -> u64 {
        self.address + (row * self.row_pitch + slice * self.slice_pitch) as u64
    }
}

impl Command {
    /// Translates the kernel if need be, and checks the launch. Unless that is cooperative, the
    /// native compiler waits until the command is submitted or recorded.
    pub fn launch(kernel: &Kernel, launch: &Launch, arguments: &[Arg<'_>]) -> Result<Command> {
        let command = Self::launch_packed(kernel, launch, &launch::pack(kernel, arguments)?)?;
        Ok(Self { buffers: arguments.iter().filter_map(Arg::buffer).cloned().collect(), ..command })
    }

    /// As [`launch`](Self::launch), with the whole parameter block.
    pub fn launch_packed(kernel: &Kernel, launch: &Launch, parameters: &[u8]) -> Result<Command> {
        kernel.check_early(launch, parameters)?;
        let (kernel, launch, parameters) = (kernel.clone(), *launch, parameters.to_vec());
        Ok(Self::new(Operation::Launch { kernel, launch, parameters }))
    }

    /// Copies between buffers of the same length that do not overlap.
    pub fn copy(to: &Buffer, from: &Buffer) -> Result<Command> {
        let length = to.len();
        ensure!(
            length == from.len(),
            InvalidArgument,
            "cannot copy {} bytes to a buffer of {length}",
            from.len()
        );
        let distance = to.address().abs_diff(from.address());
        ensure!(distance >= length as u64, InvalidArgument, "the buffers of a copy overlap");
        let [to_box, from_box] = [to, from].map(|buffer| Pitched::linear(buffer.address()));
        // SAFETY: the command holds both buffers.
        let command = unsafe { Self::copy_box(to_box, from_box, [length, 1, 1]) };
        Ok(Self { buffers: vec![to.clone(), from.clone()], ..command })
    }

    /// Copies a box whose `extent` is bytes per row, rows and slices. Either side may be any
    /// memory of the process.
    ///
    /// # Safety
    /// Both boxes are valid whenever the command runs.
    pub unsafe fn copy_box(to: Pitched, from: Pitched, extent: [usize; 3]) -> Command {
        Self::new(Operation::Transfer(Transfer::Copy { to, from, extent }))
    }

    /// Repeats a pattern of 1, 2, 4 or 8 bytes over a buffer.
    pub fn fill(buffer: &Buffer, pattern: &[u8]) -> Result<Command> {
        let to = Pitched::linear(buffer.address());
        // SAFETY: the command holds the buffer.
        let command = unsafe { Self::fill_rows(to, pattern, buffer.len(), 1) }?;
        Ok(Self { buffers: vec![buffer.clone()], ..command })
    }

    /// Repeats a pattern over `height` rows of `width` bytes.
    ///
    /// # Safety
    /// The rows lie in a buffer of the context whenever the command runs.
    pub unsafe fn fill_rows(
        to: Pitched,
        pattern: &[u8],
        width: usize,
        height: usize,
    ) -> Result<Command> {
        let size = pattern.len();
        ensure!(matches!(size, 1 | 2 | 4 | 8), InvalidArgument, "a pattern has 1, 2, 4 or 8 bytes");
        let pitch = if height > 1 { to.row_pitch } else { 0 };
        ensure!(
            (to.address as usize | pitch | width).is_multiple_of(size),
            InvalidArgument,
            "the address and length of a fill must be multiples of its {size}-byte pattern"
        );
        let (width, height) = if pitch == width { (width * height, 1) } else { (width, height) };
        Ok(Self::new(Operation::Transfer(Transfer::Fill {
            to,
            pattern: pattern.to_vec(),
            width,
            height,
        })))
    }

    /// Calls `callback` on another thread, with the outcome of the work before it. Later work in
    /// the stream waits for it to return, so it must not wait for that stream.
    pub fn host(callback: impl Fn(Result<()>) + Send + Sync + 'static) -> Command {
        Self::new(Operation::Host(Arc::new(move |status| {
            callback(status);
            Ok(())
        })))
    }

    /// Work that the host does in a stream's order. It does not follow a failure, and its own ends
    /// the context.
    #[doc(hidden)]
    pub fn on_host(work: impl Fn() -> Result<()> + Send + Sync + 'static) -> Command {
        Self::new(Operation::Host(Arc::new(move |status| status.and_then(|()| work()))))
    }

    /// For memory that is mapped anew between replays. A command list would keep the old mapping.
    #[doc(hidden)]
    pub fn never_listed(self) -> Command {
        Self { is_listable: false, ..self }
    }

    pub(crate) fn can_fail(&self) -> Result<bool> {
        let Operation::Launch { kernel, launch, parameters } = &self.operation else {
            return Ok(false);
        };
        kernel.with_variant(launch, parameters, |variant| Ok(variant.can_fail()))
    }

    /// Whether the stream's thread takes part in it.
    pub(crate) fn needs_host(&self) -> Result<bool> {
        match &self.operation {
            Operation::Launch { kernel, launch, parameters } => {
                kernel.with_variant(launch, parameters, |variant| Ok(variant.has_children()))
            }
            Operation::Transfer(_) => Ok(false),
            Operation::Host(_) | Operation::Conditional(_) => Ok(true),
        }
    }

    pub(crate) fn new(operation: Operation) -> Self {
        Self { operation, buffers: Vec::new(), is_listable: true }
    }

    pub(crate) fn check_context(&self, context: &Context) -> Result<()> {
        let kernel_fits = match &self.operation {
            Operation::Launch { kernel, .. } => kernel.context() == context,
            Operation::Conditional(conditional) => conditional.value.context() == context,
            _ => true,
        };
        let buffers_fit = self.buffers.iter().all(|buffer| buffer.context() == context);
        ensure!(
            kernel_fits && buffers_fit,
            InvalidArgument,
            "the command belongs to another context"
        );
        Ok(())
    }
}

impl Transfer {
    pub fn encode(&self, encoder: &mut Encoder) -> Result<()> {
        match *self {
            Self::Copy { extent, .. } if extent.contains(&0) => Ok(()),
            Self::Fill { width: 0, .. } => Ok(()),
            // SAFETY: promised by whoever made the command.
            Self::Copy { to, from, extent } => unsafe { encoder.copy(to, from, extent) },
            // SAFETY: as above.
            Self::Fill { to, ref pattern, width, height } => (0..height)
                .try_for_each(|row| unsafe { encoder.list.fill(to.row(row, 0), pattern, width) }),
        }
    }
}
