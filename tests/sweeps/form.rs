//! A form: a few lines of PTX, the values that its operands take, and what the ISA makes of them.

use std::sync::Arc;

use crate::exact::{F32, F64, Format};
use crate::values::{Domain, mask};

/// The registers that a form's text reads and writes, in the order of its inputs and outputs.
pub const INPUTS: [&str; 5] = ["$a", "$b", "$c", "$e", "$f"];
pub const OUTPUTS: [&str; 4] = ["$d", "$p", "$q", "$r"];

type Model = dyn Fn(&[u64]) -> Vec<Expected> + Send + Sync;

#[derive(Clone)]
pub struct Form {
    /// The opcode and its modifiers, then words for what else sets this form apart.
    pub name: String,
    pub text: String,
    pub inputs: Vec<Domain>,
    /// The width of each result.
    pub outputs: Vec<u32>,
    pub model: Arc<Model>,
}

/// What the ISA allows a result to be.
#[derive(Clone, Debug)]
pub enum Expected {
    /// Bits beyond the result's width are ignored.
    Bits(u64),
    Anything,
    AnyNan(Format),
    Between {
        format: Format,
        low: f64,
        high: f64,
        ftz: bool,
    },
    Either(Vec<Expected>),
    /// Lanes of equal width, lowest first.
    Lanes(Vec<Expected>),
}

impl Expected {
    pub fn integer(value: i128) -> Self {
        Self::Bits(value as u64)
    }

    pub fn truth(holds: bool) -> Self {
        Self::Bits(holds.into())
    }

    /// The result of arithmetic, whose NaNs the ISA leaves open.
    pub fn float(format: Format, bits: u64) -> Self {
        if format.is_nan(bits) { Self::AnyNan(format) } else { Self::Bits(bits) }
    }

    /// Applies `model` to each of the `lanes` lanes of the inputs, which are `width` bits wide.
    pub fn by_lane(lanes: u32, width: u32, inputs: &[u64], model: impl Fn(&[u64]) -> Self) -> Self {
        if lanes == 1 {
            return model(inputs);
        }
        let lane =
            |lane| inputs.iter().map(|input| (input >> (lane * width)) & mask(width)).collect();
        Self::Lanes((0..lanes).map(lane).map(|inputs: Vec<u64>| model(&inputs)).collect())
    }

    pub fn allows(&self, actual: u64, width: u32) -> bool {
        match self {
            Self::Bits(bits) => bits & mask(width) == actual,
            Self::Anything => true,
            Self::AnyNan(format) => format.is_nan(actual),
            Self::Between { format, low, high, ftz } => {
                (*low..=*high).contains(&format.to_f64(actual))
                    && !(*ftz && format.is_subnormal(actual))
            }
            Self::Either(choices) => choices.iter().any(|choice| choice.allows(actual, width)),
            Self::Lanes(lanes) => {
                let width = width / lanes.len() as u32;
                (0..).zip(lanes).all(|(index, lane)| {
                    lane.allows((actual >> (index * width)) & mask(width), width)
                })
            }
        }
    }

    pub fn describe(&self, width: u32) -> String {
        let all = |parts: &[Self], width| {
            parts.iter().map(|part| part.describe(width)).collect::<Vec<_>>()
        };
        match self {
            Self::Bits(bits) => format!("{:#x}", bits & mask(width)),
            Self::Anything => "anything".into(),
            Self::AnyNan(_) => "a NaN".into(),
            Self::Between { format, low, high, .. } => {
                format!("{:#x}..{:#x}", format.nearest(*low), format.nearest(*high))
            }
            Self::Either(choices) => all(choices, width).join(" or "),
            Self::Lanes(lanes) => {
                format!("{{{}}}", all(lanes, width / lanes.len() as u32).join(", "))
            }
        }
    }
}

#[derive(Default)]
pub struct Forms(pub Vec<Form>);

impl Forms {
    /// Adds `name d, a, b, …`.
    pub fn add(
        &mut self,
        name: impl Into<String>,
        output: u32,
        inputs: &[Domain],
        model: impl Fn(&[u64]) -> Expected + Send + Sync + 'static,
    ) {
        let name = name.into();
        let text = format!("{name} $d, {};", INPUTS[..inputs.len()].join(", "));
        self.add_text(name, text, &[output], inputs, move |inputs| vec![model(inputs)]);
    }

    pub fn add_text(
        &mut self,
        name: impl Into<String>,
        text: impl Into<String>,
        outputs: &[u32],
        inputs: &[Domain],
        model: impl Fn(&[u64]) -> Vec<Expected> + Send + Sync + 'static,
    ) {
        let (inputs, outputs, model) = (inputs.to_vec(), outputs.to_vec(), Arc::new(model));
        self.0.push(Form { name: name.into(), text: text.into(), inputs, outputs, model });
    }

    /// Repeats the last form with its final inputs as immediates, which compilers treat apart.
    pub fn repeat_with_constants<const N: usize>(&mut self, choices: &[[u64; N]]) {
        let base = self.0.last().expect("a form was added").clone();
        let kept = base.inputs.len() - N;
        for constants in choices {
            let mut form = base.clone();
            let mut constants = *constants;
            for (index, constant) in (kept..).zip(&mut constants) {
                *constant &= mask(base.inputs[index].bits());
                let literal = match base.inputs[index] {
                    Domain::Float(F32) => format!("0f{constant:08x}"),
                    Domain::Float(F64) => format!("0d{constant:016x}"),
                    _ => format!("{constant:#x}"),
                };
                form.text = form.text.replace(INPUTS[index], &literal);
            }
            let model = base.model.clone();
            form.model = Arc::new(move |inputs| model(&[inputs, &constants].concat()));
            form.inputs.truncate(kept);
            form.name += " constant";
            self.0.push(form);
        }
    }
}

impl Form {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.name.split(['.', ' '])
    }

    pub fn opcode(&self) -> &str {
        self.words().next().expect("a form has a name")
    }
}
