//! CUTLASS's kernels for Hopper and Blackwell, as it chooses them by default.

use ptxe_tests::{Run, is_full_run, nvcc};

use crate::{exec, source};

/// nvcc takes about a minute for each, so a quick run has only the first.
const KERNELS: [(&str, [u32; 5], &str); 6] = [
    ("90a", [128, 128, 64, 2, 1], "DENSE"),
    ("90a", [128, 128, 128, 1, 2], "SPARSE"),
    ("100a", [256, 128, 64, 2, 2], "DENSE"),
    ("100a", [128, 128, 64, 2, 1], "DENSE"),
    ("100a", [256, 128, 64, 2, 1], "SPARSE"),
    ("100a", [256, 128, 256, 2, 1], "SCALED"),
];

#[test]
fn cutlass_multiplies_as_the_host_does() {
    let packages =
        ptxe_setup::pinned_python_packages("cutlass", include_str!("python/cutlass.txt"));
    let headers = packages.expect("they can be fetched").join("cutlass_library/source");
    let count = if is_full_run() { KERNELS.len() } else { 1 };
    for (index, (arch, shapes, kind)) in KERNELS[..count].iter().enumerate() {
        let names = ["TILE_M", "TILE_N", "TILE_K", "CLUSTER_M", "CLUSTER_N"];
        let mut flags = vec![
            format!("-gencode=arch=compute_{arch},code=compute_{arch}"),
            format!("-DARCH=Sm{}", arch.trim_end_matches('a')),
            format!("-DIS_{kind}"),
        ];
        flags.extend(names.iter().zip(shapes).map(|(name, size)| format!("-D{name}={size}")));
        let folders = ["include", "tools/util/include"].map(|it| headers.join(it));
        flags.extend(folders.map(|folder| format!("-I{}", folder.display())));
        let usual = ["-std=c++17", "--expt-relaxed-constexpr", "-DNDEBUG", "-w"];
        let flags: Vec<&str> = flags.iter().map(String::as_str).chain(usual).collect();
        let program = nvcc(&source("cutlass_gemm.cu"), &flags, "cutlass_gemm");
        // `cpu` takes minutes to compile each.
        let runs_everywhere = is_full_run() && index == 0;
        for device in ptxe_tests::devices().iter().filter(|it| runs_everywhere || *it == "sim:bmg")
        {
            let output = exec(device, &program).run().success();
            assert_eq!(output, "passed\n", "{arch} {shapes:?} {kind} on {device}");
        }
    }
}
