//! Warp instructions under partial masks, in blocks of odd shapes, and after some lanes have left.

use std::fmt::Write;

use bytemuck::cast_slice_mut;
use ptxe_runtime::Launch;
use ptxe_tests::Machine;
use ptxe_tests::Random;

/// A lane, and the lanes of its mask that exist and have not exited.
struct View<'a> {
    lane: usize,
    members: u32,
    values: &'a [u32],
}

/// The result and the predicate; `None` where the ISA leaves the result undefined.
type Outcome = (Option<u32>, bool);
type Model = Box<dyn Fn(&View<'_>) -> Outcome>;

impl View<'_> {
    fn lanes(&self) -> impl Iterator<Item = usize> {
        (0..32).filter(|lane| self.members >> lane & 1 == 1)
    }

    fn ballot(&self, test: impl Fn(u32) -> bool) -> u32 {
        self.lanes().filter(|&lane| test(self.values[lane])).map(|lane| 1 << lane).sum()
    }

    fn own(&self) -> u32 {
        self.values[self.lane]
    }

    fn shuffle(&self, mode: &str, offset: u32, control: u32) -> Outcome {
        let (lane, offset) = (self.lane as i32, offset as i32 & 31);
        let segment = (control >> 8 & 31) as i32;
        let bound = lane & segment | control as i32 & 31 & !segment;
        let source = match mode {
            "up" => lane - offset,
            "down" => lane + offset,
            "bfly" => lane ^ offset,
            _ => lane & segment | offset & !segment,
        };
        let in_range = if mode == "up" { source >= bound } else { source <= bound };
        let source = if in_range { source } else { lane } as usize;
        ((self.members >> source & 1 == 1).then(|| self.values[source]), in_range)
    }

    fn matching(&self, key: u32, needs_all: bool) -> Outcome {
        let equals = self.ballot(|value| value & key == self.own() & key);
        let all = equals == self.members;
        (Some(if needs_all && !all { 0 } else { equals }), needs_all && all)
    }
}

/// Each writes `%d`, `%p` or both. `%odd` is the value's last bit, and the keys are some of its bits.
fn instructions() -> Vec<(String, Model)> {
    let mut all: Vec<(String, Model)> = Vec::new();
    let mut add = |text: &str, model: Model| all.push((text.to_owned(), model));
    for (mode, offset, control) in [
        ("up", 1, 0),
        ("up", 2, 0x1800),
        ("down", 35, 0x1f),
        ("down", 2, 0x1c1f),
        ("bfly", 6, 0x1f),
        ("idx", 9, 0x101f),
    ] {
        let text = format!("shfl.sync.{mode}.b32 %d|%p, %value, {offset}, {control}");
        add(&text, Box::new(move |view| view.shuffle(mode, offset, control)));
    }
    for mode in ["up", "down", "bfly", "idx"] {
        let text = format!("shfl.sync.{mode}.b32 %d|%p, %value, %value, %value");
        add(&text, Box::new(move |view| view.shuffle(mode, view.own(), view.own())));
    }

    let odd = |view: &View<'_>| view.ballot(|value| value & 1 == 1);
    add("vote.sync.ballot.b32 %d, %odd", Box::new(move |view| (Some(odd(view)), false)));
    add("vote.sync.all.pred %p, %odd", Box::new(move |view| (Some(0), odd(view) == view.members)));
    add("vote.sync.any.pred %p, !%odd", Box::new(move |view| (Some(0), odd(view) != view.members)));
    add(
        "vote.sync.uni.pred %p, %odd",
        Box::new(move |view| (Some(0), [0, view.members].contains(&odd(view)))),
    );
    add("match.any.sync.b32 %d, %key", Box::new(|view| view.matching(5, false)));
    add("match.any.sync.b64 %d, %wide_key", Box::new(|view| view.matching(7, false)));
    add("match.all.sync.b32 %d|%p, %key", Box::new(|view| view.matching(5, true)));
    add("match.all.sync.b64 %d|%p, %wide_key", Box::new(|view| view.matching(7, true)));
    add(
        "elect.sync %d|%p",
        Box::new(|view| {
            (Some(view.members.trailing_zeros()), view.lanes().next() == Some(view.lane))
        }),
    );

    type Combine = fn(u32, u32) -> u32;
    let reductions: [(&str, Combine); 10] = [
        ("add.s32", u32::wrapping_add),
        ("min.u32", u32::min),
        ("max.u32", u32::max),
        ("min.s32", |a, b| (a as i32).min(b as i32) as u32),
        ("max.s32", |a, b| (a as i32).max(b as i32) as u32),
        ("and.b32", |a, b| a & b),
        ("or.b32", |a, b| a | b),
        ("xor.b32", |a, b| a ^ b),
        ("min.f32", |a, b| f32::from_bits(a).min(f32::from_bits(b)).to_bits()),
        ("max.abs.f32", |a, b| f32::from_bits(a).abs().max(f32::from_bits(b).abs()).to_bits()),
    ];
    for (name, combine) in reductions {
        let kept = if name.contains("abs") { u32::MAX >> 1 } else { u32::MAX };
        let model = move |view: &View<'_>| {
            (view.lanes().map(|lane| view.values[lane] & kept).reduce(combine), false)
        };
        add(&format!("redux.sync.{name} %d, %value"), Box::new(model));
    }
    all
}

/// A thread whose mask is 0 exits at once.
fn kernel_text(instructions: &[(String, Model)], mask: &str) -> String {
    let mut body = String::new();
    for (index, (text, _)) in instructions.iter().enumerate() {
        let offset = 8 * index;
        writeln!(body, "mov.b32 %d, 0; setp.ne.b32 %p, 0, 0; {text}, {mask};").unwrap();
        writeln!(
            body,
            "selp.b32 %flag, 1, 0, %p; st.global.v2.b32 [%out + {offset}], {{%d, %flag}};"
        )
        .unwrap();
    }
    let (header, record) = (crate::HEADER, 8 * instructions.len());
    format!(
        "{header}.visible .entry warps(.param .u64 inputs, .param .u64 results) {{
            .reg .b32 %thread, %extent, %index, %mask, %value, %key, %high, %d, %flag;
            .reg .b64 %in, %out, %wide_key;
            .reg .pred %p, %odd;
            mov.u32 %thread, %ctaid.x;
            mov.u32 %extent, %ntid.z; mov.u32 %index, %tid.z; mad.lo.u32 %thread, %thread, %extent, %index;
            mov.u32 %extent, %ntid.y; mov.u32 %index, %tid.y; mad.lo.u32 %thread, %thread, %extent, %index;
            mov.u32 %extent, %ntid.x; mov.u32 %index, %tid.x; mad.lo.u32 %thread, %thread, %extent, %index;
            ld.param.u64 %in, [inputs];
            ld.param.u64 %out, [results];
            mad.wide.u32 %in, %thread, 8, %in;
            mad.wide.u32 %out, %thread, {record}, %out;
            ld.global.v2.b32 {{%mask, %value}}, [%in];
            setp.eq.b32 %p, %mask, 0;
            @%p exit;
            and.b32 %key, %value, 1;
            setp.ne.b32 %odd, %key, 0;
            and.b32 %key, %value, 5;
            and.b32 %high, %value, 2;
            mov.b64 %wide_key, {{%key, %high}};
            {body}
            ret;
        }}"
    )
}

/// Each thread's mask and value. Block `n` splits its warps by `partitions[n / 2]`, and in odd blocks
/// a quarter of the threads leave.
fn inputs(threads: usize, partitions: &[&[u32]]) -> Vec<[u32; 2]> {
    let mut random = Random::new(threads as u64);
    let mut inputs = Vec::new();
    for block in 0..2 * partitions.len() {
        for thread in 0..threads {
            let masks = partitions[block / 2];
            let mask = masks
                .iter()
                .find(|&mask| mask >> (thread % 32) & 1 == 1)
                .expect("masks cover the warp");
            let leaves = block % 2 == 1 && random.below(4) == 0;
            // As floats they are finite and not zero. Second warps agree in their keys.
            let value = random.bits() as u32 & 0xbfff_ffff
                | 0x1000_0000
                | if thread / 32 == 1 { 7 } else { 0 };
            inputs.push([if leaves { 0 } else { *mask }, value]);
        }
    }
    inputs
}

fn check(machine: &Machine, mask: &str, partitions: &[&[u32]]) {
    let (device, instructions) = (&machine.name, instructions());
    let text = kernel_text(&instructions, mask);
    for block in [[64, 1, 1], [1, 1, 1], [77, 1, 1], [7, 3, 2]] {
        let threads = block.iter().product::<u32>() as usize;
        let mut inputs = inputs(threads, partitions);
        let mut results = vec![0_u32; 2 * instructions.len() * inputs.len()];
        let launch = Launch::new([2 * partitions.len() as u32, 1, 1], block);
        let mut buffers = [cast_slice_mut(&mut inputs), cast_slice_mut(&mut results)];
        (machine.run(&text, "warps", &launch, &mut buffers))
            .unwrap_or_else(|error| panic!("{device}: {error}"));
        let mut records = results.chunks(2 * instructions.len());
        for warp in inputs.chunks(threads).flat_map(|block| block.chunks(32)) {
            let values: Vec<u32> = warp.iter().map(|[_, value]| *value).collect();
            let present: u32 =
                (0..warp.len()).filter(|&lane| warp[lane][0] != 0).map(|lane| 1 << lane).sum();
            for (lane, record) in records.by_ref().take(warp.len()).enumerate() {
                let view = View { lane, members: warp[lane][0] & present, values: &values };
                for ((text, model), got) in
                    instructions.iter().zip(record.chunks(2)).filter(|_| view.members != 0)
                {
                    let (result, predicate) = model(&view);
                    let wanted = [result.unwrap_or(got[0]), predicate.into()];
                    assert_eq!(
                        got, wanted,
                        "{device}, block {block:?}: `{text}` in lane {lane} of {:#x}",
                        view.members
                    );
                }
            }
        }
    }
}

#[test]
fn lanes_with_different_masks_share_one_instruction() {
    let partitions: [&[u32]; 4] = [
        &[u32::MAX],
        &[0xffff, 0xffff_0000],
        &[0x5555_5555, 0xaaaa_aaaa],
        &[0x8001_0f31, 0x40, 0x7ffe_f08e],
    ];
    for machine in Machine::all() {
        check(&machine, "%mask", &partitions);
    }
}

#[test]
fn the_full_mask_leaves_out_lanes_that_are_gone() {
    for machine in Machine::all() {
        check(&machine, "0xffffffff", &[&[u32::MAX]]);
    }
}
