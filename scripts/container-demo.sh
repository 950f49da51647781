# shellcheck shell=bash
# Part of ./smc: the demo between two sets of namespaces.
# shellcheck disable=SC2154 # ./smc defines the variables.

container_demo() {
    local containers=$project/scripts/containers server client ports
    has ip || install_packages iproute2 || exit 1
    "$containers" check
    directory=$(mktemp -d)
    trap 'rm -rf "$directory"' EXIT
    # Both JVMs have pid 1, and would want the same file for their performance data.
    java+=("-Dio.nettysmc.sharedDirectory=$directory" -XX:-UsePerfData)
    # The namespaces and the servers end with their input, and so with this script.
    coproc NETWORK { exec "$containers" hold; }
    read -r server client <&"${NETWORK[0]}"
    exec {servers}< <("$containers" enter "$server" "${java[@]}" io.nettysmc.examples.demo.DemoServers \
        --child --host 10.199.0.1 < <(exec tail --pid=$$ -f /dev/null))
    ports=$(grep -m1 -oP '^Listening on ports \K.*' <&"$servers") || fail "the servers did not start"
    echo "The servers are at 10.199.0.1 and the client at 10.199.0.2, with network, pid, mount and IPC namespaces of"
    echo "their own. They share a veth pair, which epoll uses, and the directory $directory."
    "$containers" enter "$client" "${java[@]}" io.nettysmc.examples.demo.Demo --host 10.199.0.1 --ports "$ports"
}
