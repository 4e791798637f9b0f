//! A file that is put to a native compiler: PTX, or SPIR-V as text or as a binary.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ptxe_lab::program::{Argument, Header, Launch, Program};
use ptxe_lab::site::Site;
use ptxe_runtime::Settings;
use ptxe_runtime::compiler::{self, Config, KernelInfo, Module, Variant};

use crate::files;

pub struct Subject {
    pub name: String,
    pub text: String,
    pub is_ptx: bool,
}

impl Subject {
    pub fn read(path: &Path) -> Result<Self> {
        const SPIRV_MAGIC: [u8; 4] = 0x0723_0203_u32.to_le_bytes();
        let (name, bytes) = (files::name(path), files::read(path)?);
        ensure!(!bytes.is_empty(), "{name} is empty");
        let text = match bytes.starts_with(&SPIRV_MAGIC) {
            true => disassemble(&bytes).with_context(|| name.clone())?,
            false => ptxe_syntax::decode(&bytes)
                .ok()
                .with_context(|| format!("{name} is neither PTX nor SPIR-V"))?,
        };
        Ok(Self { name, is_ptx: !text.contains("OpMemoryModel"), text })
    }

    /// What `site` gets for `text`, which is the subject's own or a part of it.
    pub fn program(&self, text: &str, translator: &Translator) -> Result<(Program, Header)> {
        if !self.is_ptx {
            let (program, header) = Program::assemble(text).with_context(|| self.name.clone())?;
            return Ok((program, header));
        }
        let header = Header::parse(text).with_context(|| self.name.clone())?;
        let is_chosen = |kernel: &str| header.kernel.as_ref().is_none_or(|it| it == kernel);
        let launch = |kernel: &str| header.launch(kernel).filter(|_| is_chosen(kernel));
        let program = translator.translate(&self.name, text, launch)?;
        Ok((program, header))
    }
}

/// Text that keeps the module's version, and little else of the disassembler's comments.
pub fn disassemble(spirv: &[u8]) -> Result<String> {
    let text = ptxe_igc::spirv::disassemble(spirv)?;
    let code = text.lines().skip_while(|line| line.starts_with(';'));
    let version = format!("; Version: 1.{}\n", spirv.get(5).unwrap_or(&0));
    Ok(code.fold(version, |text, line| text + line.trim_start() + "\n"))
}

/// ptxe's compiler, set up for one site.
pub struct Translator {
    pub site: Site,
    pub config: Config,
}

impl Translator {
    pub fn new(settings: &Settings, site: Site) -> Result<Self> {
        Ok(Self { config: settings.config(&site.platform, Some(site.version.clone()))?, site })
    }

    /// Translates all kernels into one module. `launch` describes a kernel's launch, if it has
    /// one, with the PTX parameters as its arguments.
    pub fn translate(
        &self,
        name: &str,
        ptx: &str,
        launch: impl Fn(&str) -> Option<Launch>,
    ) -> Result<Program> {
        let module = Module::link(&[(name, ptx.as_bytes())])?;
        let names: Vec<_> = module.kernels().iter().map(|kernel| kernel.name.as_str()).collect();
        ensure!(!names.is_empty(), "{name} has no kernel (`.entry`)");
        let compiled = compiler::compile(&module, &names, &self.config, Variant::default())?;
        let launches = compiled
            .kernels
            .iter()
            .filter_map(|info| Some(adapt(launch(&info.signature.name)?, info)));
        let (name, value) = ptxe_software_driver::CPU_COMPILER_ENVIRONMENT;
        Ok(Program {
            spirv: ptxe_igc::spirv::to_bytes(&compiled.spirv),
            flags: compiled.build_flags.join(" "),
            verbatim: false,
            environment: Some((name.into(), value.into())),
            launches: launches.collect::<Result<_>>()?,
        })
    }
}

/// Turns the PTX parameters into the SPIR-V kernel's arguments.
fn adapt(launch: Launch, info: &KernelInfo) -> Result<Launch> {
    let name = &info.signature.name;
    ensure!(
        info.signature.parameters.iter().map(|it| it.size).eq([8, 8])
            && !info.needs_flattening(launch.threads),
        "to be run here, `{name}` must take two pointers, `in` and `out`, and a 1-D block"
    );
    let arguments = info.arguments.iter().map(|argument| {
        Ok(match argument {
            compiler::Argument::Parameter { offset, .. } => {
                launch.arguments[*offset as usize / 8].clone()
            }
            compiler::Argument::SharedMemory => {
                Argument::SharedMemory(info.static_shared_bytes.max(1) as usize)
            }
            compiler::Argument::DynamicSharedBytes => Argument::Value(vec![0; 4]),
            compiler::Argument::GridId | compiler::Argument::GridWorkspace => {
                Argument::Value(vec![0; 8])
            }
            compiler::Argument::Services => Argument::Input(Vec::new()),
            other => {
                bail!("`{name}` needs {other:?} from the runtime, which does not take part here")
            }
        })
    });
    let arguments = arguments.collect::<Result<_>>()?;
    Ok(Launch {
        kernel: info.entry_point.clone(),
        arguments,
        resident: info.needs_residency,
        ..launch
    })
}
