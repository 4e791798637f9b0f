use ptxe_syntax::decode;

use crate::{kernel, parse_valid};

#[test]
fn every_way_of_saving_gives_the_clean_text() {
    let clean = kernel("ret; // é");
    let windows = clean.replace('\n', "\r\n");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let files: [Vec<u8>; 7] = [
        windows.clone().into(),
        clean.replace('\n', "\r").into(),
        format!("\u{feff}{clean}").into(),
        format!("{clean}\0\0").into(),
        format!("{clean}\0\n").into(),
        utf16(&format!("\u{feff}{windows}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{windows}\0"), u16::to_be_bytes),
    ];
    for bytes in files {
        assert_eq!(decode(&bytes).as_ref(), Ok(&clean));
    }
}

#[test]
fn a_comment_may_hold_any_bytes() {
    let bytes = [b"// caf\xe9 \xff\n", kernel("ret;").trim_end().as_bytes()].concat();
    assert_eq!(parse_valid(&decode(&bytes).unwrap()).1.len(), 1);
}

#[test]
fn banners_of_cuobjdump_become_blank_lines() {
    let banner = "\nFatbin elf code:\n================\narch = sm_80\ncode version = [1,7]\n\n\
                  Fatbin ptx code:\n================\narch = sm_80\ncompressed\nptxasOptions = \n\n";
    let clean = kernel("ret;");
    let decoded = decode(format!("{banner}{clean}").as_bytes());
    assert_eq!(decoded, Ok("\n".repeat(banner.lines().count()) + &clean));
}

#[test]
fn binary_files_are_named() {
    for (bytes, name) in [
        (&b"\x7fELF\x02\x01"[..], "ELF"),
        (&0xba55_ed50_u32.to_le_bytes(), "fat binary"),
        (&0x0723_0203_u32.to_le_bytes(), "SPIR-V"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary file"),
        (&[0; 64], "binary file"),
        (b"//\n// \0 x\n", "line 2 has a NUL"),
        (b"/\0/\0\n\0", "UTF-16 without a byte order mark"),
        (b"\0/\0/\0\n", "UTF-16 without a byte order mark"),
    ] {
        assert!(decode(bytes).unwrap_err().contains(name), "{name}");
    }
}
