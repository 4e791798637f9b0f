//! A kernel's SPIR-V with its description, and their form in the cache.

use ptxe_compiler::{Argument, KernelInfo, KernelSignature, is_compiler_variable};

pub(crate) struct Translation {
    pub info: KernelInfo,
    pub(super) spirv: Vec<u8>,
}

impl Translation {
    pub(super) fn flags(&self) -> String {
        // Any allocation may be that large, and a driver looks for the flag's Level Zero name.
        let others = self.info.build_flags.iter().filter(|flag| !flag.contains("greater-than-4GB"));
        others.fold("-ze-opt-greater-than-4GB-buffer-required".to_owned(), |all, flag| {
            all + " " + flag
        })
    }

    /// A line of JSON, then the SPIR-V.
    pub(super) fn encode(&self) -> Option<Vec<u8>> {
        Some([&serde_json::to_vec(&self.info).ok()?, &b"\n"[..], &self.spirv].concat())
    }

    pub(super) fn decode(entry: &[u8]) -> Option<Self> {
        let end = entry.iter().position(|&byte| byte == b'\n')?;
        let info = serde_json::from_slice(&entry[..end]).ok()?;
        Some(Self { info, spirv: entry[end + 1..].to_vec() })
    }

    /// Whether a launch can believe it: the launch path checks no offset again.
    pub(super) fn is_of(&self, kernels: &[KernelSignature]) -> bool {
        let signature = &self.info.signature;
        let is_sound = |argument: &Argument| match *argument {
            Argument::Parameter { offset, size, padded_size } => {
                signature.parameters.iter().any(|own| (own.offset, own.size) == (offset, size))
                    && (size..=size.next_multiple_of(8)).contains(&padded_size)
            }
            Argument::BlockExtent { axis } => axis < 3,
            _ => true,
        };
        kernels.contains(signature)
            && self.info.arguments.iter().all(is_sound)
            && self.info.environment.iter().all(|(name, _)| is_compiler_variable(name))
    }
}
