use crate::{HEADER, kernel, parse_all, render};

fn errors(text: &str) -> Vec<String> {
    render(text, &parse_all(text).2)
}

#[test]
fn one_fault_in_a_body_gives_one_error() {
    for (body, expected) in [
        ("add.u32 a, b, c\nmov.u32 a, b;", "5:16: expected `;`"),
        ("ret\nmov.u32 a, b;", "5:4: expected `;`"),
        (".reg .b32 a\n.reg .b32 b;", "5:12: expected `;`"),
        ("{ ret } ret;", "5:6: expected `;`"),
        ("add.u32 a, , c;", "5:12: expected an operand, found `,`"),
        ("add.u32 a b, c;", "5:11: expected `,` or `;`, found `b`"),
        ("ld.u32 a, [b;", "5:13: expected `,` or `]`, found `;`"),
        ("mov.b64 {a b}, c;", "5:12: expected `,` or `}`, found `b`"),
        ("ld.u32 a, [b+c];", "5:12: expected a constant"),
        ("call f,\n(a b);", "6:4: expected `,` or `)`, found `b`"),
        ("mov.u32 a, 1 / (2 - 2);", "5:12: division by zero in a constant expression"),
        (
            "mov.f32 a, 1 + 1.0;",
            "5:12: a constant expression cannot mix integers with floating-point numbers",
        ),
        ("mov.f32 a, 1.0f;", "5:12: `1.0f` is not a valid number"),
        (
            "mov.f32 a, 0f3f80;",
            "5:12: `0f3f80` is not a valid number: `0f` needs exactly 8 hexadecimal digits",
        ),
        (
            "mov.u64 a, 18446744073709551616;",
            "5:12: `18446744073709551616` does not fit in 64 bits",
        ),
        ("mov.u32 a, \u{201c}b;", "5:12: unexpected character U+201C"),
        ("@ ;", "5:3: expected a name, found `;`"),
        (".reg a;", "5:6: the declaration of `a` has no type"),
        (".local .align 3 .b8 a;", "5:8: an alignment must be a power of two"),
        (".local .b8 a[-1];", "5:14: expected an integer that is not negative"),
        (".rge .b32 a;", "5:1: unknown directive `.rge` in a function"),
        (".loc 1 x\nret;", "5:8: expected a line number, found `x`"),
        ("t: .branchtargets L<2>;\nL0:", "5:19: there is no label `L1`"),
        (
            "#define N 4\nret;",
            "5:1: a preprocessor directive is not PTX: run the C preprocessor first",
        ),
        ("ret", "5:4: expected an operand or `;`, found the end of the function"),
    ] {
        assert_eq!(errors(&kernel(body)), [expected], "{body}");
    }
}

#[test]
fn one_fault_at_the_top_level_gives_one_error() {
    for (item, expected) in [
        (".global .u32 a", "4:15: expected `;`"),
        (".global .u32 a[] = {1, 2 3};", "4:26: expected `,` or `}`, found `3`"),
        (
            ".entry f(\n.param .u32 a\n.param .u32 b)\n{\n.shared .b8 c;\n}",
            "6:1: expected `,` or `)`, found `.param`",
        ),
        (".entry f .maxntids 1 { ret; }", "4:10: unknown directive `.maxntids`"),
        (".entry f .maxntid { ret; }", "4:10: `.maxntid` takes one to three numbers"),
        (".kernel f() { ret; }", "4:1: unknown directive `.kernel`"),
        (".entry f { } }", "4:14: this `}` closes nothing"),
        (".address_size 48", "4:15: expected 32 or 64, found `48`"),
    ] {
        let text = format!("{HEADER}{item}\n.visible .entry last() {{ ret; }}");
        assert_eq!(errors(&text), [expected], "{item}");
        assert_eq!(parse_all(&text).0.functions.last().unwrap().name.text, "last");
    }
}

#[test]
fn whole_files_are_named_for_what_they_are() {
    for (text, expected) in [
        ("", "1:1: the file is empty: it holds no PTX"),
        ("// nothing\n", "1:1: the file is empty: it holds no PTX"),
        (
            "int main() {}\nint x;",
            "1:1: this is not PTX: a module begins with a `.version` directive",
        ),
        (".target sm_80\n.entry k {}", "1:1: a module must begin with a `.version` directive"),
        (".version 8.0\n.entry k {}", "1:1: the module has no `.target` directive"),
        (".version 8\n.target sm_80", "1:10: expected a version such as `8.0`, found `8`"),
        (&HEADER.repeat(2), "4:1: a second `.version`: a file can hold only one module"),
    ] {
        assert_eq!(errors(text), [expected], "{text}");
    }
}

#[test]
fn a_file_cut_inside_an_item_is_called_truncated() {
    let item =
        ".visible .entry k(.param .u64 a, .param .u32 b) .maxntid 1 { /* c */ mov.f32 a, 1.0; }";
    for length in 1..item.len() {
        let errors = errors(&format!("{HEADER}{}", &item[..length]));
        assert!(errors.len() == 1 && errors[0].contains("truncated"), "at {length}: {errors:?}");
    }
}

#[test]
fn several_faults_are_reported_in_one_run() {
    let text = kernel("add.u32 a, b,;\nmov.u32 a, b\nmov.u32 a, 09;\nret;");
    let expected = [
        "5:14: expected an operand, found `;`",
        "6:13: expected `;`",
        "7:12: `09` is not a valid number",
    ];
    assert_eq!(errors(&text), expected);
}
