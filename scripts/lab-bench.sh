# shellcheck shell=bash
# Part of ./smc: the RDMA benchmarks between two lab guests.
# shellcheck disable=SC2154 # ./smc defines the variables.

# Whether these options of bench ask for a run on RDMA, and name no address of this host's own.
wants_lab() {
    local option rdma=''
    for option; do
        case $option in
            --rdma) rdma=yes ;;
            --host | --host=* | --peer | --peer=* | --listen | --stand-in | --help | --list) return 1 ;;
        esac
    done
    [ -n "$rdma" ]
}

# lab_bench OPTION...
lab_bench() {
    local option previous='' output='' writable=()
    for option; do
        [ "$previous" != --output ] || output=$option
        [[ $option != --output=* ]] || output=${option#*=}
        previous=$option
    done
    # What a guest writes anywhere else is lost with it.
    [ -z "$output" ] || { mkdir -p "$output" && writable=(--writable "$output"); }
    need_lab_packages || true
    "$lab" check
    # Under emulation, the optimising compiler and parallel collectors cost more than they gain.
    local flags=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC)
    # Compiling is slow there too. So is an upgrade while a stream keeps the only core busy: it is made first instead.
    local both=(--rdma --jvm=-Dio.nettysmc.upgrade=required "${flags[@]/#/--jvm=}")
    local sources=$project/testsuite/benchmarks/src/main/c tools=$project/testsuite/benchmarks/target
    ${CC:-cc} -O2 -Wall -Werror -shared -fPIC -o "$tools/af-smc.so" "$sources/af-smc.c"
    ${CC:-cc} -O2 -Wall -Werror -o "$tools/kernel-smc" "$sources/kernel-smc.c"
    # The probe counts the kernel's work requests.
    local bench
    bench="set -e; $(printf %q "$tools/kernel-smc") set-up eth0 rxe0
        mount -t tracefs none /sys/kernel/tracing
        echo p:posts rxe_post_send >/sys/kernel/tracing/kprobe_events
        echo 1 >/sys/kernel/tracing/events/kprobes/posts/enable
        exec $(printf '%q ' "${java[@]}" "${flags[@]}" "-Dsmc.kernelTools=$tools" io.nettysmc.benchmarks.Bench "${both[@]}")"
    echo "Starting two emulated hosts with Soft-RoCE. Their times say nothing of real adapters."
    exec "$lab" pair --deadline 3600 --memory 3072 --port 8099 "${writable[@]}" \
        "$bench --listen --host 10.99.0.1" "$bench --peer 10.99.0.1 --warmup 40 --duration 1 --counters $(printf '%q ' "$@")"
}
