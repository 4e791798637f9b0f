//! SPIR-V with all that is needed to build and run it, and the comments in which a file says so.

use anyhow::{Context, Result, ensure};
use ptxe_arrays::{Array, parse_count};
use serde::{Deserialize, Serialize};

/// Global access is 64-bit in all that ptxe emits, so it is in reproducers too.
const LARGE_BUFFERS: &str = "-cl-intel-greater-than-4GB-buffer-required";

#[derive(Clone)]
pub struct Program {
    pub spirv: Vec<u8>,
    pub flags: String,
    /// IGC gets no help with fp64 emulation beyond the flags.
    pub verbatim: bool,
    /// A variable for the process in which the CPU runtime compiles.
    pub environment: Option<(String, String)>,
    pub launches: Vec<Launch>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub kernel: String,
    pub blocks: u32,
    pub threads: [u32; 3],
    pub arguments: Vec<Argument>,
    /// Whether the buffers are made resident. Otherwise only indirect access is allowed.
    pub resident: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Argument {
    /// The address of a buffer that starts with these bytes. Zeros follow, to at least 64 KiB.
    Input(Vec<u8>),
    /// The address of this many zeros, whose final contents are the launch's result.
    Output(usize),
    Value(Vec<u8>),
    SharedMemory(usize),
}

/// The `key: value` lines among the comments that open a file.
#[derive(Clone, Default)]
pub struct Header {
    pub flags: String,
    pub environment: Option<(String, String)>,
    pub kernel: Option<String>,
    /// The platforms that have the instructions it uses; all, if empty.
    pub needs: Vec<String>,
    pub blocks: u32,
    pub threads: [u32; 3],
    pub input: Vec<u8>,
    /// A file without it is only compiled.
    pub expected: Option<Array>,
    pub resident: bool,
    /// The size of a third argument, a pointer to shared memory.
    pub shared: Option<usize>,
}

/// The comment lines with which PTX or SPIR-V text starts.
pub fn opening_comments(text: &str) -> impl Iterator<Item = &str> {
    text.lines().take_while(|line| line.starts_with("//") || line.starts_with(';'))
}

impl Header {
    pub fn parse(text: &str) -> Result<Self> {
        let mut header = Self { blocks: 1, threads: [1; 3], ..Self::default() };
        for (line, comment) in (1..).zip(opening_comments(text)) {
            if let Some((key, value)) =
                comment.trim_start_matches(['/', ';']).trim().split_once(':')
            {
                header.apply(key, value.trim()).with_context(|| format!("line {line}"))?;
            }
        }
        Ok(header)
    }

    fn apply(&mut self, key: &str, value: &str) -> Result<()> {
        let array = || {
            let (element, values) = value.split_once(' ').context("write a type, then values")?;
            Array::parse(&format!(
                "{element}:{}",
                values.split_whitespace().collect::<Vec<_>>().join(",")
            ))
        };
        match key {
            "flags" => self.flags = value.into(),
            "needs" => self.needs = value.split_whitespace().map(Into::into).collect(),
            "environment" => {
                let (name, value) = value.split_once('=').context("write NAME=VALUE")?;
                // A reproducer from a stranger must not choose the libraries that we load.
                ensure!(
                    name.starts_with("CL_CONFIG_"),
                    "only the CPU runtime's CL_CONFIG_ variables can be set"
                );
                self.environment = Some((name.into(), value.into()));
            }
            "kernel" => self.kernel = Some(value.into()),
            "blocks" => self.blocks = parse_count(value)?,
            "threads" => {
                ensure!(value.split(',').count() <= 3, "a block has at most three dimensions");
                for (extent, text) in self.threads.iter_mut().zip(value.split(',')) {
                    *extent = parse_count(text.trim())?;
                }
            }
            "shared" => self.shared = Some(parse_count(value)?),
            "resident" => self.resident = value == "yes",
            // A long list goes on in further lines.
            "in" => self.input.extend(array()?.bytes),
            "out" => match &mut self.expected {
                Some(expected) => expected.bytes.extend(array()?.bytes),
                None => self.expected = Some(array()?),
            },
            _ => {}
        }
        Ok(())
    }

    /// The launch of a kernel whose two arguments are the input and the output.
    pub fn launch(&self, kernel: &str) -> Option<Launch> {
        let output = Argument::Output(self.expected.as_ref()?.bytes.len());
        let buffers = [Argument::Input(self.input.clone()), output];
        Some(Launch {
            kernel: kernel.into(),
            blocks: self.blocks,
            threads: self.threads,
            arguments: buffers.into_iter().chain(self.shared.map(Argument::SharedMemory)).collect(),
            resident: self.resident,
        })
    }

    /// Describes the first element of `output` that is not the expected one.
    pub fn mismatch(&self, output: &[u8]) -> Option<String> {
        let expected = self.expected.as_ref()?;
        let found = Array { bytes: output.to_vec(), ..expected.clone() };
        let mut pairs = found.bits().zip(expected.bits()).enumerate();
        let (index, (found, wanted)) = pairs.find(|(_, (found, wanted))| found != wanted)?;
        let [found, wanted] = [found, wanted].map(|bits| expected.element.format(bits));
        Some(format!("element {index} is {found}, and should be {wanted}"))
    }
}

impl Program {
    /// Assembles and validates a reproducer.
    pub fn assemble(text: &str) -> Result<(Self, Header)> {
        let header = Header::parse(text)?;
        let key = ptxe_tools::cache::Key::of(["assembled 1", text]);
        let spirv = ptxe_tools::cache::Cache::named("trials").get_or_make(key, || {
            let spirv = ptxe_igc::spirv::assemble(text)?;
            ptxe_igc::spirv::validate(&spirv).map(|()| spirv)
        })?;
        let flags = format!("{LARGE_BUFFERS} {}", header.flags);
        let launches = header.launch(header.kernel.as_deref().unwrap_or("k")).into_iter().collect();
        let environment = header.environment.clone();
        Ok((Self { spirv, flags, verbatim: false, environment, launches }, header))
    }
}
