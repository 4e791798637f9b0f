#!/usr/bin/env python3
"""Regenerates src/generated/ from what CUDA's public headers declare: names, layouts and values.

Usage: generate.py INCLUDE_13 INCLUDE_12 INCLUDE..., the include folders of two toolkits, and those with the
headers of the libraries in src/stand_ins.rs, for both. Needs pycparser and gcc.
"""

import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from pycparser import c_ast, c_generator, c_parser

OUTPUT = Path(__file__).parent / "src/generated"
NOTICE = "// Written by generate.py.\n\n"
KEYWORDS = {"type", "fn", "in", "ref", "mod", "loop", "match", "use", "box"}
SCALARS = {
    **{f"uint{bits}_t": f"u{bits}" for bits in (8, 16, 32, 64)},
    **{f"int{bits}_t": f"i{bits}" for bits in (8, 16, 32, 64)},
    **dict.fromkeys(["long", "long int", "long long", "long long int"], "i64"),
    **dict.fromkeys(
        ["unsigned long", "unsigned long int", "unsigned long long", "unsigned long long int"], "u64"
    ),
    **dict.fromkeys(["unsigned", "unsigned int"], "u32"),
    "void": "c_void",
    "char": "c_char",
    "signed char": "i8",
    "unsigned char": "u8",
    "short": "i16",
    "unsigned short": "u16",
    "int": "i32",
    "float": "f32",
    "double": "f64",
    "size_t": "usize",
    "uintptr_t": "usize",
}
# Declarations that exist only for libraries we lack the headers of, so they are read as text.
INTEROP_HEADERS = ["cudaGL.h", "cudaEGL.h", "cudaVDPAU.h"]
RUNTIME_INTEROP_HEADERS = ["cuda_gl_interop.h", "cuda_egl_interop.h", "cuda_vdpau_interop.h"]
# The only records with an alignment attribute, which the parser cannot read.
ALIGNED = {"CUtensorMap": 128}
# For each library, the names of its headers and of its functions.
LIBRARIES = {
    "cublas": (r"cublas(_api|Xt)?", r"cublas(?!Lt|MigrateComputeType)[A-Z]"),
    "cublas_lt": ("cublasLt", "cublasLt"),
    "curand": ("curand", "curand[A-Z]"),
    "cufft": ("cufft(Xt)?", "cufft[A-Z]"),
    "nvml": ("nvml", "nvml[A-Z]"),
    "cudnn": (r"cudnn\w*", "cudnn[A-Z]"),
    "cusparse": ("cusparse", "cusparse[A-Z]"),
    "cusolver": (r"cusolver(?!Mg)\w+", "cusolver[A-Z]"),
    "nccl": ("nccl", "p?nccl[A-Z]"),
    "cudss": ("cudss", "cudss[A-Z]"),
    "cufile": ("cufile", "cuFile[A-Z]"),
    "cupti": (r"cupti\w*", "cupti[A-Z]"),
}


def parse(includes: list[Path], header: str, *defines: str) -> list[c_ast.Node]:
    """The declarations that `header` makes or takes from its own toolkit."""
    erased = ["__attribute__(x)", "__extension__", "__restrict", "__restrict__", "__inline", "__inline__"]
    erased += ["__asm__(x)", "_Alignas(x)"]
    command = ["gcc", "-E", "-xc", "-std=c99", *(f"-I{path}" for path in includes), str(includes[0] / header)]
    command += [f"-D{name}=" for name in erased] + [f"-D{name}" for name in defines]
    parsed = c_parser.CParser().parse(subprocess.check_output(command, text=True)).ext
    nodes = [node for node in parsed if not isinstance(node, c_ast.Pragma)]
    return [
        node
        for node in nodes
        if not node.coord.file.startswith("/usr/include") and "/gcc/" not in node.coord.file
    ]


def evaluate(includes: list[Path], header: str, expressions: list[str]) -> dict[str, int]:
    prints = "".join(f'printf("%lld\\n", (long long)({expression}));' for expression in expressions)
    source = f"#include <stdio.h>\n#include <{header}>\nint main(void) {{ {prints} }}"
    with tempfile.TemporaryDirectory() as folder:
        command = ["gcc", "-w", "-xc", "-", "-o", f"{folder}/values", *(f"-I{path}" for path in includes)]
        subprocess.run(command, input=source, text=True, check=True)
        output = subprocess.check_output([f"{folder}/values"], text=True)
    return dict(zip(expressions, map(int, output.split()), strict=True))


def identifier(name: str) -> str:
    return f"{name}_" if name in KEYWORDS else name


class Translator:
    """Turns C declarations into calls of the macros in src/declare.rs."""

    def __init__(self, includes: list[Path], header: str) -> None:
        self.includes, self.header = includes, header
        self.known: set[str] = set()
        self.aliases: list[str] = []
        self.records: dict[str, str] = {}
        self.enums: dict[str, list[str]] = {}
        self.lengths: list[str] = []
        self.nodes = parse(includes, header, "CUDA_ENABLE_DEPRECATED")
        # A tag goes by the name of its first typedef.
        self.tags: dict[str, str] = {}
        for node in self.nodes:
            inner: Any = getattr(getattr(node, "type", None), "type", None)
            is_tagged = isinstance(inner, c_ast.Struct | c_ast.Union | c_ast.Enum) and inner.name
            if (
                isinstance(node, c_ast.Typedef)
                and is_tagged
                and inner.name.endswith(("_st", "_enum", "_union"))
            ):
                self.tags.setdefault(inner.name, node.name)
        for node in self.nodes:
            self.declare(node)

    def declare(self, node: c_ast.Node) -> None:
        if node.coord.file.endswith("vector_types.h") and getattr(node.type, "name", None) != "dim3":
            return
        if isinstance(node, c_ast.Typedef) and node.name not in self.known:
            target = self.type(node.type, node.name, node.name)
            if target != node.name:
                self.aliases.append(f"pub type {node.name} = {target};\n")
            self.known.add(node.name)
        elif isinstance(node, c_ast.Decl) and node.name is None:
            self.type(node.type, "", "")

    def type(self, node: c_ast.Node, name: str = "", spelling: str = "") -> str:
        """The Rust type. `name` and its C `spelling` are for a record or enum with no tag."""
        match node:
            case c_ast.TypeDecl() | c_ast.Typename():
                return self.type(node.type, name, spelling)
            case c_ast.IdentifierType():
                return SCALARS.get(" ".join(node.names), node.names[0])
            case c_ast.ArrayDecl():
                self.lengths.append(c_generator.CGenerator().visit(node.dim))
                element = self.type(node.type, name, spelling.removesuffix(")") + "[0])")
                return f"[{element}; <{len(self.lengths) - 1}>]"
            case c_ast.PtrDecl(type=c_ast.FuncDecl() as function):
                types = ", ".join(rust for _, rust in self.parameters(function))
                result = self.type(function.type)
                return f'Option<unsafe extern "C" fn({types}){"" if result == "c_void" else f" -> {result}"}>'
            case c_ast.PtrDecl():
                access = "const" if "const" in getattr(node.type, "quals", []) else "mut"
                return f"*{access} {self.type(node.type)}"
        if node.name:
            name = self.tags.get(node.name, node.name)
            spelling = f"{type(node).__name__.lower()} {node.name}"
        if isinstance(node, c_ast.Enum):
            if node.values:
                self.enums[name] = [value.name for value in node.values.enumerators]
        elif node.decls:
            self.record(node, name, spelling)
        elif name not in self.records and name not in self.known:
            return "c_void" if node.name not in self.defined_tags() else name
        return name

    def defined_tags(self) -> set[str]:
        inners: list[Any] = [inner for node in self.nodes for inner in (node.type, getattr(node.type, "type", None))]
        return {inner.name for inner in inners if getattr(inner, "decls", None)}

    def record(self, node: c_ast.Struct | c_ast.Union, name: str, spelling: str) -> None:
        fields = []
        for field in node.decls:
            field_name = field.name or "variant"
            if field.bitsize:
                raise ValueError(f"{name} has a bit field")
            inner = f"__typeof__((({spelling} *)0)->{field.name})" if field.name and spelling else ""
            rust = self.type(field.type, f"{name}_{field_name}", inner)
            fields.append(f"        {identifier(field_name)}: {rust},\n")
        align = f" align {ALIGNED[name]}" if name in ALIGNED else ""
        self.records[name] = (
            f'    {type(node).__name__.lower()} {name} = "{spelling}"{align} {{\n{"".join(fields)}    }}\n'
        )

    def parameters(self, function: c_ast.FuncDecl) -> list[tuple[str, str]]:
        parameters = []
        for parameter in function.args.params if function.args else []:
            is_array = isinstance(parameter.type, c_ast.ArrayDecl)
            rust = f"*mut {self.type(parameter.type.type)}" if is_array else self.type(parameter.type)
            if rust != "c_void":
                parameters.append((identifier(parameter.name or "_"), rust))
        return parameters

    def with_lengths(self, text: str) -> str:
        values = evaluate(self.includes, self.header, self.lengths)
        return re.sub(r"<(\d+)>\]", lambda found: f"{values[self.lengths[int(found[1])]]}]", text)

    def defines(self, file: str, pattern: str) -> list[str]:
        text = (self.includes[0] / file).read_text()
        return list(
            dict.fromkeys(
                re.findall(
                    rf"^#define ({pattern})[ \t]+\(?(?:0x[\dA-Fa-f]+|-?\d+)[Uu]?\)?\s", text, re.MULTILINE
                )
            )
        )

    def module(self, defines: list[str]) -> str:
        values = evaluate(
            self.includes, self.header, [*defines, *(n for names in self.enums.values() for n in names)]
        )
        groups = [("", defines), *self.enums.items()]
        lines = []
        for name, members in groups:
            is_signed = any(values[member] < 0 for member in members)
            rows = "".join(f"        {member} = {values[member]},\n" for member in members)
            if not name:
                rows = re.sub(r".* = -\d+,\n", "", rows)
            lines.append(
                f"    {name or 'Define'}: {'i32' if name and is_signed else 'u32'} {{\n{rows}    }}\n"
            )
        records = self.with_lengths("".join(self.records.values()))
        aliases = self.with_lengths("".join(self.aliases))
        return f"{NOTICE}{aliases}\nenums! {{\n{''.join(lines)}}}\n\nrecords! {{\n{records}}}\n"


def functions(nodes: list[c_ast.Node]) -> dict[str, c_ast.FuncDecl]:
    return {n.name: n.type for n in nodes if isinstance(n, c_ast.Decl) and isinstance(n.type, c_ast.FuncDecl)}


def interop_functions(include: Path, headers: list[str], convention: str) -> set[str]:
    texts = [(include / header).read_text() for header in headers]
    found = {name for text in texts for name in re.findall(rf"{convention} (cu\w+)\s*\(", text)}
    for text in texts:
        found.update(re.findall(r"#define cu\w+\s+(cu\w+_v\d)\b", text))
        for suffix, name in re.findall(r"#define cu\w+\s+__CUDA_API_(PT..)\((\w+)\)", text):
            found.update([name, f"{name}_{suffix.lower()}"])
    return found


def driver_symbols(include: Path) -> set[str]:
    symbols = interop_functions(include, INTEROP_HEADERS, "CUDAAPI")
    symbols.update(["cuProfilerInitialize", "cuProfilerStart", "cuProfilerStop"])
    for defines in [(), ("CUDA_API_PER_THREAD_DEFAULT_STREAM",), ("__CUDA_API_VERSION_INTERNAL",)]:
        symbols.update(functions(parse([include], "cuda.h", *defines)))
    return symbols


def entry_points(include: Path, symbols: set[str]) -> list[tuple[str, int, bool, str]]:
    """Pairs each function's typedefs with its symbols. Both are numbered in order of age."""
    text = "".join(path.read_text() for path in include.glob("cuda*Typedefs.h"))
    versions = defaultdict(set)
    for name, version, suffix in re.findall(r"\*\s*PFN_(\w+?)_v(\d{4,5})(_pt..)?\)", text):
        versions[name, bool(suffix)].add(int(version))
    rows = []
    for (name, is_per_thread), numbers in sorted(versions.items()):
        pattern = re.compile(rf"{name}(_v\d)?{'_pt..' if is_per_thread else ''}")
        candidates = sorted(
            filter(pattern.fullmatch, symbols), key=lambda symbol: re.sub("_pt..", "", symbol)
        )
        if len(candidates) != len(numbers):
            print(f"{name}: versions {sorted(numbers)}, symbols {candidates}", file=sys.stderr)
        pairs = zip(sorted(numbers, reverse=True), reversed(candidates), strict=False)
        rows += sorted((name, number, is_per_thread, symbol) for number, symbol in pairs)
    return rows


def driver_functions(include: Path, driver: Translator) -> str:
    current = functions(driver.nodes)
    rows = []
    for name in sorted(current):
        parameters = ", ".join(f"{parameter}: {rust}" for parameter, rust in driver.parameters(current[name]))
        rows.append(f"            fn {name}({parameters});\n")
    symbols = driver_symbols(include)
    names = "".join(f"            {symbol}\n" for symbol in sorted(symbols))
    entries = "".join(
        f'    ("{name}", {version}, {str(is_per_thread).lower()}, "{symbol}"),\n'
        for name, version, is_per_thread, symbol in entry_points(include, symbols)
    )
    return (
        f"{NOTICE}/// Calls a macro with the signature of each driver function that `cuda.h` selects by default.\n"
        "#[macro_export]\nmacro_rules! for_each_driver_function {\n    ($callback:ident) => {\n"
        f"        $callback! {{\n{''.join(rows)}        }}\n    }};\n}}\n\n"
        "/// Calls a macro with every symbol of the driver API: old versions and per-thread variants too.\n"
        "#[macro_export]\nmacro_rules! for_each_driver_symbol {\n    ($callback:ident) => {\n"
        f"        $callback! {{\n{names}        }}\n    }};\n}}\n\n"
        "/// For `cuGetProcAddress`: a base name, the first CUDA version with this form of it, whether\n"
        "/// it is the per-thread variant, and the symbol.\n"
        f"pub const ENTRY_POINTS: &[(&str, i32, bool, &str)] = &[\n{entries}];\n"
    )


def runtime_symbols(includes: list[Path]) -> str:
    symbols = interop_functions(includes[0], RUNTIME_INTEROP_HEADERS, "CUDARTAPI")
    symbols.update(["cudaProfilerStart", "cudaProfilerStop"])
    for defines in [(), ("CUDA_API_PER_THREAD_DEFAULT_STREAM",)]:
        symbols.update(functions(parse(includes, "cuda_runtime_api.h", *defines)))
    return "".join(f"{symbol}\n" for symbol in sorted(symbols))


def declared(includes: list[Path], headers: str, prefix: str) -> str:
    """A library's functions, whichever of them a macro would hide, each with the mark of what it returns."""
    paths = [path for include in includes for path in include.glob("*.h") if re.fullmatch(headers, path.stem)]
    text = "\n".join(path.read_text(errors="replace") for path in paths)
    text = re.sub(r"/\*.*?\*/|//[^\n]*|^\s*#(\\\n|[^\n])*", " ", text, flags=re.DOTALL | re.MULTILINE)
    text = re.sub(r"\w*DEPRECATED\w*(\([^()]*\))?", " ", text)
    found = {}
    for result, name in re.findall(rf"(?<=[;{{}}])([\w\s*]+?)\b((?:{prefix})\w*)\s*\([^;{{}}]*\)\s*(?=;)", text):
        if result.strip() and not re.search(r"\b(return|typedef|static)\b", result):
            is_value = re.search(r"\*|\b(size_t|int|unsigned|long)\b", result)
            found[name] = '"' if re.search(r"char[\s\w]*\*", result) else "=" if is_value else ""
    return "".join(f"{found[name]}{name}\n" for name in sorted(found))


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    new, old, *others = map(Path, sys.argv[1:])
    OUTPUT.mkdir(exist_ok=True)
    driver = Translator([new], "cuda.h")
    (OUTPUT / "driver.rs").write_text(driver.module(driver.defines("cuda.h", r"CU\w+")))
    (OUTPUT / "functions.rs").write_text(driver_functions(new, driver))
    runtime = Translator([new], "cuda_runtime_api.h")
    defines = runtime.defines("driver_types.h", r"cuda\w+") + runtime.defines("texture_types.h", r"cuda\w+")
    (OUTPUT / "runtime.rs").write_text(runtime.module(defines))
    # CUDA 12's wheels lack the `crt` folder, which declares nothing that is read here.
    runtime_12 = Translator([old, new], "cuda_runtime_api.h")
    properties = runtime_12.with_lengths(runtime_12.records["cudaDeviceProp"])
    (OUTPUT / "runtime_12.rs").write_text(f"{NOTICE}records! {{\n{properties}}}\n")
    (OUTPUT / "runtime_13.txt").write_text(runtime_symbols([new]))
    (OUTPUT / "runtime_12.txt").write_text(runtime_symbols([old, new]))
    for library, (headers, prefix) in LIBRARIES.items():
        (OUTPUT / f"{library}.txt").write_text(declared([new, old, *others], headers, prefix))


if __name__ == "__main__":
    main()
