use ptxe_syntax::{MAX_ERRORS, MAX_NESTING, decode};

use crate::accepted::EVERYTHING;
use crate::{HEADER, kernel, parse_all};

/// The messages for `text`, parsed on a small stack.
fn messages(text: String) -> Vec<String> {
    let parse = move || parse_all(&text).2.into_iter().map(|error| error.message).collect();
    std::thread::Builder::new().stack_size(256 << 10).spawn(parse).unwrap().join().unwrap()
}

#[test]
fn depth_costs_no_stack() {
    const DEPTH: usize = 10_000;
    for body in [
        "{".repeat(DEPTH) + &"}".repeat(DEPTH),
        format!("op {}1;", "-~!".repeat(DEPTH)),
        format!("op {}1;", "1 ? 1 : ".repeat(DEPTH)),
        format!("op a{};", "+1".repeat(DEPTH)),
    ] {
        assert_eq!(messages(kernel(&body)), [""; 0]);
    }
    for body in [format!("op {}p;", "!".repeat(DEPTH)), format!("op p{};", "|p".repeat(DEPTH))] {
        assert_eq!(messages(kernel(&body)).len(), 1);
    }
}

#[test]
fn brackets_nest_up_to_the_limit() {
    let too_deep = [format!("brackets nest more than {MAX_NESTING} deep")];
    for (depth, expected) in
        [(MAX_NESTING, &[][..]), (MAX_NESTING + 1, &too_deep), (10_000, &too_deep)]
    {
        let nest =
            |open: &str, close: &str| format!("{}1{}", open.repeat(depth), close.repeat(depth));
        for (open, close) in [("(", ")"), ("[", "]"), ("{", "}"), ("a[", "]")] {
            assert_eq!(messages(kernel(&format!("op {};", nest(open, close)))), expected);
        }
        assert_eq!(messages(format!("{HEADER}.global .u32 a = {};", nest("{", "}"))), expected);
    }
}

#[test]
fn errors_are_limited() {
    assert_eq!(messages(kernel(&"?;".repeat(1000))).len(), MAX_ERRORS + 1);
}

#[test]
fn mutated_text_gives_errors_within_the_text() {
    const SPLICES: &[u8] = b"{}[]();,.:\"/*\\<>@!|-_%#0x9e \n\0\xc3\xa9";
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let rounds = if std::env::var_os("PTXE_TEST_FULL").is_some() { 100_000 } else { 1000 };
    let mut rejected = 0;
    for _ in 0..rounds {
        let mut bytes = EVERYTHING.as_bytes().to_vec();
        for _ in 0..=below(4) {
            let start = below(bytes.len());
            let end = bytes.len().min(start + below(12));
            let from = below(EVERYTHING.len() - 12);
            let splice = match below(2) {
                0 => &SPLICES[below(SPLICES.len())..][..1],
                _ => &EVERYTHING.as_bytes()[from..][..below(12)],
            };
            bytes.splice(start..end, splice.iter().copied());
        }
        let Ok(text) = decode(&bytes) else { continue };
        let errors = parse_all(&text).2;
        rejected += usize::from(!errors.is_empty());
        for error in errors {
            assert!(
                text.get(error.span.start as usize..error.span.end as usize).is_some(),
                "{text}"
            );
        }
    }
    assert!(rejected > rounds / 2 && rejected < rounds);
}
