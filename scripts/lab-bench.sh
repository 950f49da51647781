# shellcheck shell=bash
# Part of ./smc: the RDMA benchmarks in a lab guest.
# shellcheck disable=SC2154 # ./smc defines the variables.

# Whether these options of bench ask for a run on RDMA, and name no address of this host's own.
wants_lab() {
    local option rdma=''
    for option; do
        case $option in
            --rdma) rdma=yes ;;
            --host | --host=* | --help | --list) return 1 ;;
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
    local defaults=(--host 10.99.0.1 --warmup 40 --duration 1 --jvm=-Dio.nettysmc.upgrade=required)
    echo "Starting an emulated host with Soft-RoCE. Its times say nothing of real adapters."
    exec "$lab" run --deadline 3600 --memory 4096 "${writable[@]}" -- "${java[@]}" "${flags[@]}" \
        io.nettysmc.benchmarks.Bench "${defaults[@]}" "${flags[@]/#/--jvm=}" "$@"
}
