//! conda-forge's llama.cpp, beside its own CPU backend.

use ptxe_tests::{Random, Run, exec, fuzz_seeds, git_checkout, gxx, is_full_run, llama};

/// The backends round differently, so each prompt needs a clear next token. The long one has its own words to repeat.
const PROMPTS: [(&str, u32); 2] = [
    ("The capital of France is", 5),
    (
        "The river rises in the northern hills, runs south through a wide valley of farms and orchards, passes \
        under eleven stone bridges, and feeds three old mills. Let me say that once more. The river rises in the \
        northern hills, runs south through a",
        50,
    ),
];
/// The one that llama.cpp 7880 holds.
const GGML: &str = "a8db410a252c8c8f2d120c6f2e7133ebe032f35d";

fn gives_the_tokens_of_its_cpu_backend(device: &str, offload: &[&str], layers: &str) {
    if !is_full_run() {
        return;
    }
    let mut differences = Vec::new();
    for attention in ["off", "on"] {
        for (format, (prompt, length)) in
            ["F16", "Q8_0", "Q4_K_M"].into_iter().flat_map(|it| PROMPTS.map(|prompt| (it, prompt)))
        {
            let run = |backend: &[&str]| {
                llama::complete(device, format, prompt, 8)
                    .args(["--no-warmup", "-fa", attention])
                    .args(backend)
                    .run()
            };
            let (expected, found) = (run(&["-dev", "none"]).success(), run(offload));
            assert!(found.stderr.contains(&format!("offloaded {layers}/31 layers")), "{found}");
            let timing = found.stderr.lines().find(|line| line.contains("prompt eval time"));
            assert!(
                timing.is_some_and(|line| line.contains(&format!(" {length} tokens"))),
                "{found}"
            );
            assert!(expected.split_whitespace().count() > 2, "{expected}");
            println!(
                "{device}, {format}, attention {attention}, {length} tokens: {:?}",
                found.stdout
            );
            if found.stdout != expected {
                differences.push((format, attention, length, expected, found.stdout));
            }
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn all_layers_on_cpu_in_a_full_run() {
    gives_the_tokens_of_its_cpu_backend("cpu", &["-ngl", "99"], "31");
}

#[test]
fn two_layers_on_simulated_cards_in_a_full_run() {
    for device in ["sim:bmg", "sim:dg2", "emu:bmg"] {
        // The output layer counts among the three, and stays on the host with the embeddings that it shares.
        gives_the_tokens_of_its_cpu_backend(
            device,
            &["-ngl", "3", "-ot", "token_embd=CPU", "--no-op-offload"],
            "3",
        );
    }
}

/// None of NVIDIA's libraries is installed for this. `PTXE_FUZZ_SEEDS` takes a part of the sample.
#[test]
fn a_sample_of_ggmls_own_tests_passes_in_a_full_run() {
    if !is_full_run() {
        return;
    }
    let installed = llama::installed_alone().display().to_string();
    let paths = [
        format!("-I{installed}/include"),
        format!("-L{installed}/lib"),
        format!("-Wl,--allow-shlib-undefined,-rpath,{installed}/lib"),
    ];
    let flags: Vec<&str> =
        paths.iter().map(String::as_str).chain(["-std=c++17", "-lggml", "-lggml-base"]).collect();
    let program = gxx(
        &git_checkout("ggml-org/ggml", GGML).join("tests/test-backend-ops.cpp"),
        &flags,
        "test-backend-ops",
    );
    let listing = exec("sim:bmg", &program)
        .args(["support", "-b", "CUDA0", "--output", "csv"])
        .run()
        .success();
    let (sample, seeds) = (sample_of(&listing), fuzz_seeds(0, 1000));
    let (mut sample, mut passed, mut failures) =
        (sample[seeds.start as usize..].chunks(25), 0, Vec::new());
    while passed + failures.len() < seeds.clone().count() {
        let cases = sample.next().unwrap();
        let output = exec("sim:bmg", &program).args(["-b", "CUDA0", "-o", &cases.join(",")]).run();
        let has = |case: &String, verdict| {
            output.stdout.lines().any(|line| line.contains(case) && line.contains(verdict))
        };
        // For a few, the backend lacks another operation of the test's graph.
        for case in cases.iter().filter(|case| !has(case, "not supported")) {
            if has(case, "OK") { passed += 1 } else { failures.push(case) }
        }
        println!("{passed} pass, and {} fail", failures.len());
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

/// Each operation's supported cases are shuffled, and the operations then take turns. The simulator would take minutes
/// over a large case, so an operation has one only if it has no other.
fn sample_of(listing: &str) -> Vec<String> {
    let (mut random, mut operations) =
        (Random::new(1), std::collections::BTreeMap::<_, Vec<_>>::new());
    for line in listing.lines() {
        if let [_, operation, parameters, "support", "1", ..] =
            line.split("\",\"").collect::<Vec<_>>()[..]
        {
            let longest_list =
                parameters.split('[').skip(1).filter_map(|it| it.split(']').next()).map(bits).max();
            let excess =
                bits(parameters).saturating_sub(27) + longest_list.unwrap_or(0).saturating_sub(16);
            operations.entry(operation).or_default().push((
                excess,
                random.below(1 << 30),
                format!("{operation}({parameters})"),
            ));
        }
    }
    let mut turns = Vec::new();
    for cases in operations.values_mut() {
        cases.sort();
        let is_worth = |(turn, case): &(usize, &(u32, _, String))| *turn == 0 || case.0 == 0;
        turns.extend(
            cases.iter().enumerate().filter(is_worth).map(|(turn, case)| (turn, case.2.clone())),
        );
    }
    turns.sort();
    turns.into_iter().map(|(_, case)| case).collect()
}

/// Of the product of all numbers in the text.
fn bits(text: &str) -> u32 {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && !"_.".contains(it));
    words.filter_map(|it| it.parse::<u64>().ok()?.checked_ilog2()).sum()
}
