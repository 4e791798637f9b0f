//! The flags and variables with which the device's compiler must build a kernel.

use ptxe_intrinsics::Feature;
use ptxe_workarounds::{Action, Compiler, Entry, Need};

use crate::Config;
use crate::analysis::needs_more_words_than;
use crate::facts::KernelFacts;
use crate::ir::{Effects, Function};
use crate::passes::calls_helper;

/// Without AVX-512, the CPU runtime makes a branch for each lane of a warp's access. Two of its
/// passes take the square of their number.
const MANY_ACCESSES: usize = 32;
const QUADRATIC_PASSES_OFF: &str = "-enable-tail-merge=false -disable-machine-cse";
/// These take two fifths of its time for a kernel so large that it calls helpers.
const SCHEDULERS_OFF: &str =
    "-disable-machine-sink -enable-misched=false -x86-machine-combiner=false";

/// A lane has 32 words in 128 registers of 32 bytes, and 64 in those of 64 bytes.
const ROOMY_WORDS: u32 = 40;

/// What one kernel needs, or several together.
#[derive(Clone, Debug, Default)]
pub struct Switches {
    flags: Vec<String>,
    pub environment: Vec<(String, String)>,
}

impl Switches {
    pub fn of(
        config: &Config,
        function: &Function,
        facts: &KernelFacts,
        flushes: bool,
        emulates_fp64: bool,
    ) -> Self {
        let mut switches = Self::default();
        let flags = [
            ("-cl-std=CL2.0", !config.is_for(Compiler::CpuRuntime)),
            ("-cl-fp32-correctly-rounded-divide-sqrt", true),
            ("-cl-intel-greater-than-4GB-buffer-required", config.is_for(Compiler::Igc)),
            ("-cl-fp64-gen-emu", emulates_fp64),
            ("-cl-denorms-are-zero", flushes),
        ];
        flags.iter().filter(|(_, is_needed)| *is_needed).for_each(|it| switches.add_flag(it.0));
        for entry in config.tables().catalogue() {
            let is_met = |need: &Need| match need {
                Need::EmulatedFp64 => emulates_fp64,
                Need::FloatModes => function.contains(|op| op.does(Effects::SETS_FLOAT_MODE)),
                Need::Spins => facts.spins.is_some(),
                Need::Recovery => config.applies_in_recovery(&entry.id),
            };
            match action_if(entry, is_met) {
                Some(Action::Flag(flag)) if config.applies(&entry.id) => switches.add_flag(flag),
                Some(Action::Environment(name, value)) if config.applies(&entry.id) => {
                    add_variable(&mut switches.environment, name, value);
                }
                _ => {}
            }
        }
        let accesses = function.placed().filter(|&value| function[value].op.access().is_some());
        if config.is_for(Compiler::CpuRuntime)
            && facts.observes_warp.is_some()
            && accesses.count() > MANY_ACCESSES
        {
            add_variable(&mut switches.environment, "CL_CONFIG_LLVM_OPTIONS", QUADRATIC_PASSES_OFF);
        }
        if function.contains(calls_helper) {
            for options in [QUADRATIC_PASSES_OFF, SCHEDULERS_OFF] {
                add_variable(&mut switches.environment, "CL_CONFIG_LLVM_OPTIONS", options);
            }
        }
        // The software driver would choose 2.0, which is the catalogue's to ask for.
        if !switches.flags.iter().any(|flag| flag.starts_with("-cl-std=")) {
            switches.add_flag("-cl-std=CL1.2");
        }
        switches
    }

    /// For a kernel of subgroup size 32, whose largest block fits with either number of registers.
    /// Twice as many halve the threads that a core holds.
    pub fn choose_registers(&mut self, config: &Config, function: &Function) {
        if config.has(Feature::LargeRegisterFile) && needs_more_words_than(function, ROOMY_WORDS) {
            match config.has(Feature::WideRegisters) {
                // Here IGC can choose, from its own count.
                true => self.add_flag("-cl-intel-enable-auto-large-GRF-mode"),
                false => self.take_large_register_file(),
            }
        }
    }

    pub fn take_large_register_file(&mut self) {
        self.add_flag("-cl-intel-256-GRF-per-thread");
    }

    pub fn merge(&mut self, other: &Self) {
        other.flags.iter().for_each(|flag| self.add_flag(flag));
        for (name, value) in &other.environment {
            add_variable(&mut self.environment, name, value);
        }
    }

    /// IGC's variables are flags too. A driver may drop those, but its cache is keyed by them.
    pub fn build_flags(&self, config: &Config) -> Vec<String> {
        let repeated = self.environment.iter().filter(|_| config.is_for(Compiler::Igc)).filter_map(
            |(name, value)| Some(format!("-igc_opts '{}={value}'", name.strip_prefix("IGC_")?)),
        );
        self.flags.iter().cloned().chain(repeated).collect()
    }

    fn add_flag(&mut self, flag: &str) {
        if !self.flags.iter().any(|own| own == flag) {
            self.flags.push(flag.to_owned());
        }
    }
}

/// A variable that holds a list of options gets those that it lacks. Any other keeps its value.
pub fn add_variable(environment: &mut Vec<(String, String)>, name: &str, value: &str) {
    match environment.iter_mut().find(|(own, _)| own == name) {
        None => environment.push((name.to_owned(), value.to_owned())),
        Some((_, list)) if name.to_ascii_lowercase().ends_with("options") => {
            for option in options_in(value) {
                if !options_in(list).any(|own| own == option) {
                    *list = format!("{list} {option}");
                }
            }
        }
        Some(_) => {}
    }
}

/// Each option with its arguments, as in `-a 1 -b`.
fn options_in(list: &str) -> impl Iterator<Item = &str> {
    let starts = list.match_indices(" -").map(|(position, _)| position);
    let bounds: Vec<usize> = [0].into_iter().chain(starts).chain([list.len()]).collect();
    (1..bounds.len()).map(move |index| list[bounds[index - 1]..bounds[index]].trim())
}

fn action_if(entry: &Entry, is_met: impl Fn(&Need) -> bool) -> Option<&Action> {
    let mut action = entry.action.as_ref()?;
    while let Action::When(need, inner) = action {
        action = Some(inner).filter(|_| is_met(need))?;
    }
    Some(action)
}

#[cfg(test)]
mod tests {
    use super::add_variable;

    #[test]
    fn lists_of_options_are_joined_and_other_variables_keep_their_first_value() {
        let mut environment = Vec::new();
        for value in ["-a 1 -b", "-c 1", "-b"] {
            add_variable(&mut environment, "IGC_VISAOptions", value);
            add_variable(&mut environment, "IGC_Other", value);
        }
        let values: Vec<&str> = environment.iter().map(|(_, value)| value.as_str()).collect();
        assert_eq!(values, ["-a 1 -b -c 1", "-a 1 -b"]);
    }
}
