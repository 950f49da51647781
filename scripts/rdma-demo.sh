# shellcheck shell=bash
# Part of ./smc: the demo between two lab guests.
# shellcheck disable=SC2154 # ./smc defines the variables.

# Adds up one field over the packets that match. sum_packets PCAP FILTER FIELD
sum_packets() {
    tshark -r "$1" -Y "$2" -T fields -e "$3" 2>/dev/null | awk '{ sum += $1 } END { printf "%.0f", sum }'
}

# rdma_demo PCAP_OR_NOTHING
rdma_demo() {
    local pcap=$1 jvm servers='--host 10.99.0.1 --ports 8001,8002,8003,8004'
    need_lab_packages || true
    "$lab" check
    [ -z "$pcap" ] || : >"$pcap"
    # Under emulation, the optimising compiler and parallel collectors cost more than they gain.
    jvm=$(printf '%q ' "${java[@]}" -Dio.nettysmc.fabrics=rdma -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData)
    echo "Starting two emulated hosts with Soft-RoCE. This takes a few minutes."
    "$lab" pair --port 8004 ${pcap:+--pcap "$pcap"} \
        "exec $jvm io.nettysmc.examples.demo.DemoServers $servers" \
        "exec $jvm io.nettysmc.examples.demo.Demo $servers --expect RDMA --round-millis 500"
    echo "These times are emulated: the processors and the RDMA adapters are software. They say nothing of real ones."
    if [ -n "$pcap" ] && has tshark; then
        echo "In $pcap, the SMC connections carried" \
            "$(sum_packets "$pcap" infiniband.reth infiniband.reth.dmalen) bytes in RDMA writes, and" \
            "$(sum_packets "$pcap" 'tcp.port == 8001 || tcp.port == 8002' tcp.len) bytes in TCP," \
            "counting the warm-up, during which they left TCP."
    fi
}
