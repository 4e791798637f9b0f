//! SPIR-V with all that is needed to build and run it, and the comments in which a file says so.

use anyhow::{Context, Result, ensure};
use ptxe_arrays::{Array, parse_count};
use ptxe_tools::Version;
use ptxe_workarounds::is_compiler_variable;
use serde::{Deserialize, Serialize};

use crate::directive::{LaunchLine, key_and_value, opening_comments};

/// Global access is 64-bit in all that ptxe emits, so it is in reproducers too.
const LARGE_BUFFERS: &str = "-cl-intel-greater-than-4GB-buffer-required";

#[derive(Clone, PartialEq)]
pub struct Program {
    pub spirv: Vec<u8>,
    pub flags: String,
    /// IGC gets no help with fp64 emulation beyond the flags.
    pub verbatim: bool,
    /// Variables for the process in which the native compiler runs.
    pub environment: Vec<(String, String)>,
    pub launches: Vec<Launch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub kernel: String,
    pub blocks: u32,
    pub threads: [u32; 3],
    pub arguments: Vec<Argument>,
    /// Whether the buffers are made resident. Otherwise only indirect access is allowed.
    pub resident: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Argument {
    /// The address of a buffer that starts with these bytes. Zeros follow, to at least 64 KiB.
    Input(Vec<u8>),
    /// The address of this many zeros, whose final contents are the launch's result.
    Output(usize),
    Value(Vec<u8>),
    SharedMemory(usize),
    /// The address of a module's variables, some of which hold addresses among them.
    Data(Vec<u8>, Vec<Relocation>),
}

/// `size` bytes of `(start + target) >> shift` belong at `offset`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Relocation {
    pub offset: usize,
    pub target: u64,
    pub shift: u8,
    pub size: usize,
}

/// The `key: value` lines among the comments that open a file.
#[derive(Clone, Default)]
pub struct Header {
    pub flags: String,
    pub environment: Vec<(String, String)>,
    /// The words of `options:`, which are for ptxe.
    pub options: Vec<String>,
    pub kernel: Option<String>,
    /// The platforms that have the instructions it uses; all, if empty.
    pub needs: Vec<String>,
    pub blocks: u32,
    pub threads: [u32; 3],
    pub input: Vec<u8>,
    /// A file without it is only compiled.
    pub expected: Option<Array>,
    /// How many representable values each element may be off.
    pub ulps: u64,
    pub resident: bool,
    /// The size of a third argument, a pointer to shared memory.
    pub shared: Option<usize>,
}

impl Header {
    pub fn parse(text: &str) -> Result<Self> {
        let mut header = Self { blocks: 1, threads: [1; 3], ..Self::default() };
        for (line, comment) in (1..).zip(opening_comments(text)) {
            if let Some((key, value)) = key_and_value(comment) {
                header.apply(key, value).with_context(|| format!("line {line}"))?;
            }
        }
        Ok(header)
    }

    fn apply(&mut self, key: &str, value: &str) -> Result<()> {
        match LaunchLine::parse(key, value)? {
            Some(LaunchLine::Threads(extents)) => self.threads = extents,
            // A long list goes on in further lines.
            Some(LaunchLine::In { values, .. }) => self.input.extend(values.bytes),
            Some(LaunchLine::Out(values)) => match &mut self.expected {
                Some(expected) => expected.bytes.extend(values.bytes),
                None => self.expected = Some(values),
            },
            None => self.apply_other(key, value)?,
        }
        Ok(())
    }

    fn apply_other(&mut self, key: &str, value: &str) -> Result<()> {
        match key {
            "flags" => self.flags = value.into(),
            "needs" => self.needs = value.split_whitespace().map(Into::into).collect(),
            "devices" => {
                self.needs = value.split_whitespace().map(|it| it.replace("sim:", "")).collect()
            }
            "options" => self.options.extend(value.split_whitespace().map(Into::into)),
            "environment" => {
                let (name, value) = value.split_once('=').context("write NAME=VALUE")?;
                // A reproducer from a stranger must not choose the libraries that we load.
                ensure!(
                    is_compiler_variable(name),
                    "only IGC_ and CL_CONFIG_ variables can be set"
                );
                self.environment.push((name.into(), value.into()));
            }
            "ulps" => self.ulps = parse_count(value)?,
            "kernel" => self.kernel = Some(value.into()),
            "blocks" => self.blocks = parse_count(value)?,
            "shared" => self.shared = Some(parse_count(value)?),
            "resident" => self.resident = value == "yes",
            _ => {}
        }
        Ok(())
    }

    /// The value of each `--NAME VALUE` among the options.
    pub fn values_of(&self, option: &str) -> impl Iterator<Item = &str> {
        self.options.windows(2).filter(move |pair| pair[0] == option).map(|pair| pair[1].as_str())
    }

    /// Whether the file is meant for this platform, and this version of its compiler.
    pub fn allows(&self, platform: &str, version: &str) -> bool {
        let is_chosen = |prefix| Version::of(version).has_prefix(prefix);
        (self.needs.is_empty() || self.needs.iter().any(|needed| needed == platform))
            && (platform == "cpu" || self.values_of("--igc").all(is_chosen))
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
        self.difference(output, &self.expected.as_ref()?.bytes)
    }

    /// Compares two outputs in the type of `out:`. Any NaN stands for any other.
    pub fn difference(&self, found: &[u8], wanted: &[u8]) -> Option<String> {
        let element = self.expected.as_ref()?.element;
        let [found, wanted] = [found, wanted].map(|it| Array::from_bytes(element, it.to_vec()));
        let is_nan = |bits| element.to_f64(bits).is_some_and(f64::is_nan);
        let differs = |a: u64, b: u64| match (is_nan(a), is_nan(b)) {
            (false, false) => a.abs_diff(b) > self.ulps,
            (a, b) => a != b,
        };
        let mut pairs = found.bits().zip(wanted.bits()).enumerate();
        let (index, (found, wanted)) = pairs.find(|(_, (a, b))| differs(*a, *b))?;
        let [found, wanted] = [found, wanted].map(|bits| element.format(bits));
        Some(format!("element {index} is {found}, and should be {wanted}"))
    }
}

/// The file with these values in its `out:` line, or without the line.
pub fn with_expected(text: &str, output: Option<&[u8]>) -> Result<String> {
    let header = Header::parse(text)?;
    let Some(Array { element, .. }) = header.expected else { return Ok(text.into()) };
    if output.is_some_and(|output| header.mismatch(output).is_none()) {
        return Ok(text.into());
    }
    let mut values = output.map(|bytes| {
        let array = Array::from_bytes(element, bytes.to_vec());
        let texts: Vec<_> = array.texts().collect();
        let runs = texts.chunk_by(|a, b| a == b).map(|run| match run.len() {
            1..4 => run.join(" "),
            count => format!("{}*{count}", run[0]),
        });
        runs.collect::<Vec<_>>().join(" ")
    });
    let (comments, mut edited) = (opening_comments(text).count(), String::new());
    for (index, line) in text.split_inclusive('\n').enumerate() {
        let content = line.trim_start_matches(['/', ';']).trim_start();
        if index >= comments || !content.starts_with("out:") {
            edited += line;
        } else if let Some(values) = values.take() {
            edited += &format!("{}out: {element} {values}\n", &line[..line.len() - content.len()]);
        }
    }
    Ok(edited)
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
