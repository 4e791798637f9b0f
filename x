#!/bin/sh
# Builds and runs the tasks in xtask/. `./x` alone lists them.
set -eu
root=$(dirname "$0")
target=${CARGO_TARGET_DIR:-$root/target}
if ! command -v cargo > /dev/null; then
    echo "error: cargo is not installed; ptxe needs Rust 1.88 or later" >&2
    exit 1
fi
[ -x "$target/debug/xtask" ] || echo "Building the task runner" >&2
cargo build --quiet --manifest-path "$root/xtask/Cargo.toml" --target-dir "$target"
# Not `cargo run`, whose library path and variables would reach the user's programs.
exec "$target/debug/xtask" "$@"
