#!/bin/sh
# Stands in for the `ptxe` program as the runtime's compiler child. It is started through a link,
# whose name says how it fails, and whose folder has a link to `ptxe`.
folder=${0%/*}
input=$(mktemp "$folder/input.XXXXXX")
cat >"$input"
echo $$ >>"$folder/runs"

# It goes on only once a second one has started. One that gives up leaves the file `alone`.
if [ "${0##*/}" = meet ]; then
    turns=0
    while [ "$(wc -l <"$folder/runs")" -lt 2 ]; do
        [ $((turns += 1)) -gt 1200 ] && : >"$folder/alone" && break
        sleep 0.1
    done
fi

# Inline vISA for a directed rounding sets the control register cr0.
if [ "${0##*-}" = always ] || grep -q cr0 "$input"; then
    case ${0##*/} in
    segfault*) kill -SEGV $$ ;;
    exit*) exit 1 ;;
    signal-*)
        # As in signal-TERM-always. The file `times` says how often.
        name=${0##*/signal-}
        if [ "$(wc -l <"$folder/runs")" -le "$(cat "$folder/times")" ]; then
            kill -s "${name%-*}" $$
        fi
        ;;
    # Our parent is ptxe's keeper.
    suspend*) kill -STOP "$(cut -d' ' -f4 /proc/$PPID/stat)" ;;
    stall*) exec sleep 1000 ;;
    sleep*)
        sleep 1000 &
        echo $! >>"$folder/runs"
        wait
        ;;
    esac
fi
exec "$folder/ptxe" "$@" <"$input"
