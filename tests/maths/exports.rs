//! What the libraries export, what they say of the rest, and the page that lists both.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::{env, fs};

use cuda_abi::{STAND_INS, StandIn};
use ptxe_setup::stand_ins::stubs_of;
use ptxe_tests::{Run, built, exec, in_repository, ptxe};

fn stubs(library: &StandIn) -> HashSet<String> {
    stubs_of(&built("lib").join(library.plain_name())).unwrap()
}

#[test]
fn each_function_is_exported_under_its_version_and_a_stub_refuses() {
    let call_all = r#"import ctypes, sys
file, version, *names = sys.argv[1:]
library, libc = ctypes.CDLL("/nowhere/" + file), ctypes.CDLL(None)
libc.dlvsym.restype = ctypes.c_void_p
for name in names:
    assert not version or libc.dlvsym(ctypes.c_void_p(library._handle), name.lstrip("+").encode(), version.encode()), name
print(*{getattr(library, name)() for name in names if name[0] != "+"})"#;
    for library in STAND_INS.iter().filter(|it| !it.is_probed) {
        let stubs = stubs(library);
        let is_called = |(name, answer): &(&str, _)| {
            stubs.contains(*name) && *answer == cuda_abi::Answer::Status
        };
        let called: Vec<&str> = library.functions().filter(is_called).map(|it| it.0).collect();
        let names = library
            .functions()
            .map(|it| format!("{}{}", if is_called(&it) { "" } else { "+" }, it.0));
        let names: Vec<String> = names.collect();
        for &(soname, _) in library.sonames {
            let version = if library.is_versioned { soname } else { "" };
            let output =
                exec("cpu", "python3").args(["-c", call_all, soname, version]).args(&names).run();
            let said = if library.works { &called[..] } else { &called[..1] };
            let lines =
                output.stderr.lines().map(|line| line.split(" is not supported").next().unwrap());
            assert!(lines.eq(said.iter().map(|name| format!("ptxe: {name}"))), "{}", output.stderr);
            assert_eq!(output.success(), format!("{}\n", library.not_supported));
        }
    }
}

#[test]
fn a_program_links_and_runs_with_none_of_nvidias_libraries_and_check_names_what_it_lacks() {
    let text = r#"printf %s 'int cublasGetVersion_v2(void *, int *), cublasSsbmv_v2(void), cusparseCreate(void **);
        const char *cusparseGetErrorString(int);
        int main(void) {
            int version, status = cusparseCreate(0);
            cublasGetVersion_v2(0, &version);
            __builtin_printf("%d %d %s\n", version / 10000, cublasSsbmv_v2(), cusparseGetErrorString(status));
        }' > main.c
        cc main.c -lcublas -lcusparse -o new && cc main.c -l:libcublas.so.12 -lcusparse -o old && ./new && ./old"#;
    let folder = tempfile::tempdir().unwrap();
    let output = exec("cpu", "sh").args(["-ec", text]).current_dir(&folder).run().success();
    assert_eq!(
        output,
        "13 15 ptxe does not support cuSPARSE\n12 15 ptxe does not support cuSPARSE\n"
    );
    let verdict = ptxe().arg("check").arg(folder.path().join("new")).run().stdout;
    assert!(
        verdict.contains("it links libcusparse.so.12, which")
            && verdict.contains("it imports cublasSsbmv_v2, which"),
        "{verdict}"
    );
}

/// `./x bless` writes it.
#[test]
fn the_page_of_functions_is_golden() {
    let mut page = "# The maths libraries' functions\n\nWritten by `./x bless`, from the libraries as they are linked. Each function of the headers \
        of CUDA 12.9 and 13.5 is exported.\nOne that is missing prints its name, and [returns a status](maths.md#what-is-missing). \
        A name also stands for its `_64` form.\n"
        .to_owned();
    for library in STAND_INS.iter().filter(|it| it.works && !it.is_probed) {
        let (stubs, mut groups) = (stubs(library), BTreeMap::<_, Vec<_>>::new());
        for (name, _) in library.functions() {
            let short = name.trim_end_matches("_64");
            assert_eq!(stubs.contains(name), stubs.contains(short), "{name}");
            groups
                .entry(stubs.contains(name))
                .or_default()
                .extend((name == short).then(|| format!("`{name}`")));
        }
        writeln!(page, "\n## {}", library.title).unwrap();
        for (is_missing, names) in groups {
            let lines: Vec<String> = names.chunks(5).map(|line| line.join(", ")).collect();
            let state = if is_missing { "Missing" } else { "Working" };
            writeln!(page, "\n**{state}, {}:**\n{}.", names.len(), lines.join(",\n")).unwrap();
        }
    }
    let path = in_repository("docs/maths-functions.md");
    if env::var_os("INSTA_UPDATE").is_some_and(|it| it == "always") {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "run `./x bless`");
}
