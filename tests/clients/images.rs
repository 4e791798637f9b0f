//! The image readers, on what NVIDIA's tools write.

use std::fs;

use ptxe_runtime::image::{self, HostBinary, ImageError, Ptx};

use crate::triple;

fn built(flags: &[&str], name: &str) -> Vec<u8> {
    fs::read(triple(flags, name)).unwrap()
}

fn fatbin(compression: &str) -> Vec<u8> {
    built(&["-fatbin", "-arch=sm_80", &format!("--compress-mode={compression}")], "triple.fatbin")
}

fn cubin_with_ptx() -> Vec<u8> {
    built(&["-cubin", "-arch=sm_80", "-lineinfo"], "triple.cubin")
}

/// The PTX's words, less comments and line information, which images may drop.
fn words(ptx: &[u8]) -> Vec<String> {
    let text = String::from_utf8(ptx.to_vec()).unwrap();
    let code = text.split(".section").next().unwrap().lines();
    let lines = code.map(|line| line.split("//").next().unwrap().trim());
    lines
        .filter(|line| !line.starts_with(".loc\t") && !line.starts_with(".file"))
        .flat_map(str::split_whitespace)
        .map(Into::into)
        .collect()
}

fn only_source(bytes: &[u8]) -> Vec<String> {
    let sources = image::read("image", bytes).unwrap();
    // SAFETY: the image is whole.
    assert_eq!(unsafe { image::read_pointer("image", bytes.as_ptr().cast()) }.unwrap(), sources);
    assert_eq!(sources.len(), 1);
    words(&sources[0].text)
}

#[test]
fn every_container_gives_the_ptx_that_nvcc_wrote() {
    let expected = words(&built(&["-ptx", "-arch=compute_80"], "triple.ptx"));
    let [plain, lz4, zstd] = ["none", "speed", "size"].map(fatbin);
    assert!(plain.len() > lz4.len() && lz4.len() > zstd.len());
    for fatbin in [plain, lz4, zstd] {
        assert_eq!(only_source(&fatbin), expected);
    }
    assert_eq!(only_source(&built(&["-c", "-arch=compute_80"], "triple.o")), expected);

    let with_lines = words(&built(&["-ptx", "-arch=compute_80", "-lineinfo"], "triple.ptx"));
    assert_eq!(only_source(&cubin_with_ptx()), with_lines);
    let flags = [
        "-fatbin",
        "-gencode=arch=compute_80,code=sm_80",
        "-lineinfo",
        "-Xfatbin",
        "-compress-all",
    ];
    assert_eq!(only_source(&built(&flags, "triple.fatbin")), with_lines);
}

#[test]
fn the_ptx_nearest_below_our_capability_is_chosen() {
    for (offered, chosen) in [([90, 75], "sm_75"), ([75, 80], "sm_80"), ([90, 86], "sm_86")] {
        let [first, second] =
            offered.map(|arch| format!("-gencode=arch=compute_{arch},code=compute_{arch}"));
        let words = only_source(&built(&["-fatbin", &first, &second], "triple.fatbin"));
        assert!(words.iter().any(|word| word == chosen), "{offered:?}");
    }
}

#[test]
fn a_cubin_without_ptx_names_the_flag() {
    let error =
        image::read("a.cubin", &built(&["-cubin", "-arch=sm_80"], "triple.cubin")).unwrap_err();
    assert!(matches!(&error, ImageError::NoPtx(text) if text.contains("-lineinfo")), "{error}");
}

#[test]
fn packed_sources_come_back() {
    let sources = ["a", "bb"].map(|name| Ptx { name: name.into(), text: name.repeat(5).into() });
    assert_eq!(image::read("linked", &image::pack(&sources)).unwrap(), sources);
}

#[test]
fn an_entry_cannot_claim_more_than_it_holds() {
    const CLAIM: std::ops::Range<usize> = 16 + 56..16 + 64;
    for compression in ["speed", "size"] {
        let mode = format!("--compress-mode={compression}");
        let mut bytes = built(&["-fatbin", "-arch=compute_80", &mode], "triple.fatbin");
        for claim in [10_u64, 1 << 29, 1 << 40] {
            bytes[CLAIM].copy_from_slice(&claim.to_le_bytes());
            assert!(matches!(image::read("image", &bytes), Err(ImageError::Damaged(_))), "{claim}");
        }
    }
}

#[test]
fn a_program_names_its_libraries() {
    let program = built(&["-arch=compute_80", "-cudart", "shared"], "triple");
    assert_eq!(HostBinary::read("triple", &program).unwrap().libraries[0], "libcudart.so.13");
}

#[test]
fn the_entries_of_one_file_share_the_limit_on_their_size() {
    let flags = ["-c", "-arch=compute_80", "--compress-mode=size"];
    let mut object = built(&flags, "triple.o");
    let is_magic = |bytes: &[u8]| bytes == 0xBA55_ED50_u32.to_le_bytes();
    let claim = object.windows(4).position(is_magic).unwrap() + 16 + 56;
    object[claim..][..8].copy_from_slice(&(600_u64 << 20).to_le_bytes());
    object.resize(object.len().next_multiple_of(2), 0);
    let header = format!("{:16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", "a.o/", 0, 0, 0, 644, object.len());
    let archive = [b"!<arch>\n", header.as_bytes(), &object, header.as_bytes(), &object].concat();
    let modules = HostBinary::read("a.a", &archive).unwrap().modules;
    let messages: Vec<_> = modules.into_iter().map(|one| one.unwrap_err().to_string()).collect();
    assert!(messages[0].contains("does not decompress"), "{messages:?}");
    assert!(messages[1].contains("the limit is 1073741824"), "{messages:?}");
}
