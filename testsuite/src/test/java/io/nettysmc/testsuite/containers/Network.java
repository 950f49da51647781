package io.nettysmc.testsuite.containers;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A router, and a veth pair to each container. Container N has the addresses 10.77.N.2 and fd77:N::2. */
final class Network implements AutoCloseable {
    /** An address that no container has. A rule can make it a service's address. */
    static final String SERVICE = "10.96.0.1";

    final Namespace router = new Namespace();
    private final List<Container> containers = new ArrayList<>();

    Network() {
        router.run("sysctl -q net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1 net.ipv6.conf.default.accept_dad=0");
    }

    /** A container that mounts {@code directory} at a path of its own. */
    Container add(Path directory, Container.User user, String... jvmOptions) {
        int number = containers.size() + 1;
        Namespace namespace = new Namespace();
        router.run("""
                ip link add name to# type veth peer name eth0 netns %d
                ip address add 10.77.#.1/24 dev to#
                ip address add fd77:#::1/64 dev to# nodad
                ip link set to# up""".formatted(namespace.id()).replace("#", Integer.toString(number)));
        namespace.run("""
                ip address add 10.77.#.2/24 dev eth0
                ip address add fd77:#::2/64 dev eth0 nodad
                ip link set eth0 up
                ip route add default via 10.77.#.1
                ip route add default via fd77:#::1""".replace("#", Integer.toString(number)));
        containers.add(new Container(namespace, number, directory, user, List.of(jvmOptions)));
        return containers.get(number - 1);
    }

    /** A container that has the router's addresses, as one on its host's network does. */
    Container addOnRouter(Path directory) {
        containers.add(new Container(router, containers.size() + 1, directory, Container.User.ROOT, List.of()));
        return containers.get(containers.size() - 1);
    }

    /** Returns the service address that now leads to {@code server}, with the same port. */
    InetSocketAddress expose(InetSocketAddress server) {
        router.addRule(
                "nat",
                "prerouting",
                "ip daddr %s tcp dport %d dnat ip to %s".formatted(SERVICE, server.getPort(), server.getHostString()));
        return new InetSocketAddress(SERVICE, server.getPort());
    }

    /** Gives each container a new node, and removes the rules. */
    void reset() {
        containers.forEach(Container::reset);
        router.removeRules();
    }

    @Override
    public void close() {
        try (router) {
            containers.forEach(Container::close);
        }
    }
}
