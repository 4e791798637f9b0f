//! Random kernels whose threads exit between barriers, against a model that runs them in lockstep.

use ptxe_compiler::{Config, Module, Tables};
use ptxe_tests::Random;

use crate::harness::*;

const THREADS: usize = 80;
/// What loops and branches of the whole block load.
const COUNTS: [u32; 4] = [2, 0, 3, 1];

enum Step {
    Mix(u32),
    /// Adds the word that another thread has left.
    Pass(usize),
    /// Adds the number of odd values, and keeps it for `IfOddVote`.
    Vote,
    /// Threads from this one on exit, and may first leave a word.
    ExitFrom(usize, bool),
    /// Holds no barrier.
    IfBit(u32, Vec<Step>),
    IfOddVote(Vec<Step>),
    Repeat(usize, Vec<Step>),
}

fn steps(random: &mut Random, depth: u32, may_wait: bool) -> Vec<Step> {
    let step = |random: &mut Random| match random.index(if depth > 0 { 9 } else { 5 }) {
        0 | 1 if may_wait => Step::Pass(random.index(THREADS)),
        2 if may_wait => Step::Vote,
        3 => Step::ExitFrom(*random.pick(&[0, 20, 32, 50, 64, 70, 75]), random.index(2) == 0),
        5 => Step::IfBit(random.index(5) as u32, steps(random, depth - 1, false)),
        6 => Step::IfOddVote(steps(random, depth - 1, may_wait)),
        7 | 8 => Step::Repeat(random.index(COUNTS.len()), steps(random, depth - 1, may_wait)),
        _ => Step::Mix(random.index(1000) as u32),
    };
    (0..1 + random.index(3)).map(|_| step(random)).collect()
}

fn text_of(steps: &[Step]) -> String {
    let text = |step: &Step| match step {
        Step::Mix(term) => format!("mad.lo.u32 v, v, 5, {term};"),
        Step::Pass(offset) => format!(
            "st.shared.u32 words[t], v; bar.sync 0; add.u32 x, t, {offset}; rem.u32 x, x, {THREADS};
            ld.shared.u32 x, words[x]; bar.sync 0; add.u32 v, v, x;"
        ),
        Step::Vote => "and.b32 x, v, 1; setp.ne.u32 p, x, 0; bar.red.popc.u32 votes, 0, p;
            add.u32 v, v, votes;"
            .to_owned(),
        Step::ExitFrom(first, false) => format!("setp.ge.u32 p, t, {first}; @p ret;"),
        Step::ExitFrom(first, true) => format!(
            "setp.lt.u32 p, t, {first}; @p bra end; st.shared.u32 words[t], v;
            st.global.u32 [out], v; ret; end:"
        ),
        Step::IfBit(bit, body) => {
            format!(
                "bfe.u32 x, v, {bit}, 1; setp.eq.u32 p, x, 0; @p bra end; {} end:",
                text_of(body)
            )
        }
        Step::IfOddVote(body) => {
            format!("and.b32 x, votes, 1; setp.eq.u32 p, x, 0; @p bra end; {} end:", text_of(body))
        }
        Step::Repeat(index, body) => format!(
            ".reg .u32 left; ld.global.u32 left, [counts+{}];
            start: setp.eq.u32 p, left, 0; @p bra end; {} sub.u32 left, left, 1; bra start; end:",
            4 * index,
            text_of(body)
        ),
    };
    steps.iter().map(|step| format!("{{ {} }}\n", text(step))).collect()
}

fn source(steps: &[Step]) -> String {
    format!(
        ".version 8.0 .target sm_80 .address_size 64
        .entry k(.param .u64 in, .param .u64 results) {{
        .shared .u32 words[{THREADS}];
        .reg .u32 t, v, x, votes; .reg .u64 counts, out; .reg .pred p;
        ld.param.u64 counts, [in]; ld.param.u64 out, [results];
        mov.u32 t, %tid.x; mad.wide.u32 out, t, 4, out; mul.lo.u32 v, t, 77; mov.u32 votes, 1;
        {} st.global.u32 [out], v; }}",
        text_of(steps)
    )
}

#[derive(Clone, Copy, Default)]
struct Thread {
    value: u32,
    word: u32,
    votes: u32,
    result: u32,
    has_exited: bool,
}

fn run(steps: &[Step], threads: &mut [Thread], active: &[usize]) {
    for step in steps {
        let mut active = active.to_vec();
        active.retain(|&it| !threads[it].has_exited);
        match step {
            Step::Mix(term) => {
                for &it in &active {
                    threads[it].value = threads[it].value.wrapping_mul(5).wrapping_add(*term);
                }
            }
            Step::Pass(offset) => {
                active.iter().for_each(|&it| threads[it].word = threads[it].value);
                for &it in &active {
                    let word = threads[(it + offset) % THREADS].word;
                    threads[it].value = threads[it].value.wrapping_add(word);
                }
            }
            Step::Vote => {
                let votes = active.iter().map(|&it| threads[it].value & 1).sum();
                for &it in &active {
                    threads[it] = Thread {
                        votes,
                        value: threads[it].value.wrapping_add(votes),
                        ..threads[it]
                    };
                }
            }
            Step::ExitFrom(first, leaves_word) => {
                for &it in active.iter().filter(|it| *it >= first) {
                    threads[it].has_exited = true;
                    if *leaves_word {
                        (threads[it].word, threads[it].result) =
                            (threads[it].value, threads[it].value);
                    }
                }
            }
            Step::IfBit(bit, body) => {
                active.retain(|&it| threads[it].value >> bit & 1 == 1);
                run(body, threads, &active);
            }
            Step::IfOddVote(body) => {
                active.retain(|&it| threads[it].votes & 1 == 1);
                run(body, threads, &active);
            }
            Step::Repeat(index, body) => {
                (0..COUNTS[*index]).for_each(|_| run(body, threads, &active))
            }
        }
    }
}

fn model(steps: &[Step]) -> Vec<u32> {
    let start = |t: usize| Thread { value: 77 * t as u32, votes: 1, ..Thread::default() };
    let mut threads: Vec<Thread> = (0..THREADS).map(start).collect();
    run(steps, &mut threads, &Vec::from_iter(0..THREADS));
    threads.iter().map(|it| if it.has_exited { it.result } else { it.value }).collect()
}

fn programs() -> impl Iterator<Item = Vec<Step>> {
    ptxe_tests::fuzz_seeds(12, 400).map(|seed| {
        let mut random = Random::new(seed);
        let exit = Step::ExitFrom(THREADS - 1 - random.index(40), false);
        let [before, after] = [(); 2].map(|()| steps(&mut random, 2, true));
        let mut all = vec![Step::Pass(1)];
        all.extend(before.into_iter().chain([exit]).chain(after).chain([Step::Pass(7)]));
        all
    })
}

#[test]
fn threads_that_have_exited_count_as_arrived() {
    on_each_device(|context| {
        let (counts, stream) = (context.upload(&COUNTS).unwrap(), context.stream().unwrap());
        for steps in programs() {
            let (source, out) = (source(&steps), context.zeroed(4 * THREADS).unwrap());
            let kernel = context.load("k.ptx", source.as_bytes()).unwrap().kernel("k").unwrap();
            let arguments = [(&counts).into(), (&out).into()];
            stream.launch(&kernel, &Launch::linear(1, THREADS as u32), &arguments).unwrap();
            assert_eq!(out.to_vec::<u32>().unwrap(), model(&steps), "{source}");
        }
    });
}

#[test]
fn exits_seldom_need_rounds() {
    let config = Config::new(Tables::builtin(), "bmg").unwrap();
    let is_in_rounds = |steps: &Vec<Step>| {
        let module = Module::parse("k.ptx", source(steps).as_bytes()).unwrap();
        let explanation = ptxe_compiler::explain(&module, "k", &config);
        explanation.unwrap().facts.iter().any(|fact| fact.name == "in_rounds")
    };
    let in_rounds = programs().filter(is_in_rounds).count();
    assert!(4 * in_rounds <= programs().count(), "{in_rounds}");
}
