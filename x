#!/bin/sh
# Builds and runs the tasks in xtask/. `./x` alone lists them.
if ! command -v cargo > /dev/null; then
    echo "error: cargo is not installed; ptxe needs Rust 1.88 or later" >&2
    exit 1
fi
exec cargo run --quiet --manifest-path "$(dirname "$0")/xtask/Cargo.toml" -- "$@"
