//! Runs one kernel over buffers: on a device of ptxe's, or on an NVIDIA card without ptxe.

use anyhow::Result;
use ptxe_runtime::{Arg, Context, Device, Launch, Settings};

use crate::nvidia::{self, Argument};

pub struct Machine {
    pub name: String,
    /// An NVIDIA card has none.
    device: Option<Device>,
}

impl Machine {
    /// One for each of [`devices`](crate::devices).
    pub fn all() -> Vec<Self> {
        crate::devices()
            .iter()
            .map(|name| Self::open(name, &crate::strict_settings(name)))
            .collect()
    }

    pub fn open(name: &str, settings: &Settings) -> Self {
        let open = || Device::open(settings).unwrap_or_else(|error| panic!("{name}: {error}"));
        Self { name: name.to_owned(), device: (name != nvidia::NAME).then(open) }
    }

    /// The kernel takes the address of each buffer. They are read back afterwards.
    pub fn run(
        &self,
        text: &str,
        kernel: &str,
        launch: &Launch,
        buffers: &mut [&mut [u8]],
    ) -> Result<()> {
        let Some(device) = &self.device else {
            let mut arguments: Vec<_> = buffers.iter_mut().map(|it| Argument::Buffer(it)).collect();
            return nvidia::run(text, Some(kernel), launch, &mut arguments);
        };
        // A fault ends a context, so each kernel has its own.
        let context = Context::new(device)?;
        let kernel = context.load(&format!("{kernel}.ptx"), text.as_bytes())?.kernel(kernel)?;
        let copies = buffers.iter().map(|it| context.upload(it)).collect::<Result<Vec<_>, _>>()?;
        let stream = context.stream()?;
        stream.launch(&kernel, launch, &copies.iter().map(Arg::from).collect::<Vec<_>>())?;
        stream.synchronize()?;
        Ok(copies.iter().zip(buffers).try_for_each(|(copy, bytes)| copy.read(0, bytes))?)
    }
}
