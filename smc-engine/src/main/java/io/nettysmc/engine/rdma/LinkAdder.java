package io.nettysmc.engine.rdma;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.wire.LinkEnd;
import io.nettysmc.engine.wire.Llc;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The ADD LINK exchange, which gives a group its standby. The server offers one whenever there is none, with back-off.
 *
 * <pre>
 *  server:  IDLE --timer--> OPENING --> OFFERED --reply--> CONNECTING --> ADDED
 *  client:  IDLE --offer--> OPENING ---------------------> CONNECTING --> ADDED      (and replies)
 * </pre>
 *
 * A failure, or the loss of a link, leads back to IDLE. No step has a deadline: a path that does not work fails the new
 * link, and a peer that is paused is waited for.
 */
final class LinkAdder {
    /** The wait before the first offer, which spares a short-lived group the cost of a standby. */
    private static final long FIRST_DELAY_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long LONGEST_DELAY_NANOS = TimeUnit.SECONDS.toNanos(64);
    private static final int LAST_NUMBER = 255;

    private enum State {
        IDLE,
        OPENING,
        OFFERED,
        CONNECTING,
        ADDED,
        STOPPED
    }

    private final RdmaFabric fabric;
    private final LinkGroup.Key key;
    private final Links links;
    private final FaultScope scope;
    private final LoopTimer timer;

    private State state = State.ADDED;
    private @Nullable LinkOpener opener;
    private @Nullable Port port;
    /** What the peer must be told if this attempt fails now. */
    private @Nullable Llc failureReply;

    private int number = Link.FIRST;
    private int offers;
    private long delay = FIRST_DELAY_NANOS;

    LinkAdder(RdmaFabric fabric, LinkGroup.Key key, Links links, FaultScope scope) {
        this.scope = scope;
        this.timer = new LoopTimer(scope, this::offer);
        this.fabric = fabric;
        this.key = key;
        this.links = links;
    }

    /** The group has one link, so the server offers another after a delay. That doubles unless it is reset. */
    void onSingle(boolean resetDelay) {
        if (state == State.STOPPED) {
            return;
        }
        state = State.IDLE;
        delay = resetDelay ? FIRST_DELAY_NANOS : Math.min(2 * delay, LONGEST_DELAY_NANOS);
        if (!key.client()) {
            fabric.loop.schedule(timer, delay);
        }
    }

    private void offer() {
        do {
            number = number == LAST_NUMBER ? Link.FIRST + 1 : number + 1;
        } while (number == links.current().number);
        failureReply = null;
        withOtherPorts(ports -> open(ports.isEmpty() ? null : ports.get(Math.floorMod(offers++, ports.size())), own -> {
            state = State.OFFERED;
            links.send(Llc.AddLink.request(own.end(), number));
        }));
    }

    void onRequest(Link from, Llc.AddLink offer) {
        LinkEnd peer = offer.link();
        boolean inTurn = key.client() && state == State.IDLE && from == links.current();
        if (!inTurn || offer.linkNumber() <= Link.FIRST || offer.linkNumber() == from.number || !peer.hasValidMtu()) {
            from.send(offer.reject());
            return;
        }
        number = offer.linkNumber();
        failureReply = offer.reject();
        withOtherPorts(ports -> open(
                ports.stream().filter(other -> reaches(other, peer)).findFirst().orElse(null),
                own -> connect(peer, link -> links.send(offer.accept(own.end())))));
    }

    void onReply(Llc.AddLink reply) throws Refusal {
        if (state != State.OFFERED) {
            return;
        }
        if (reply.isRejected()) {
            giveUp();
            return;
        }
        if (reply.linkNumber() != number || !reply.link().hasValidMtu()) {
            throw Refusal.violation("an ADD LINK describes another link than was offered, or has a reserved MTU code");
        }
        failureReply = Llc.DeleteLink.one(number, true, Llc.DeleteLink.PATH_LOST);
        if (reaches(requireNonNull(port), reply.link())) {
            connect(reply.link(), Link::askToConfirm);
        } else {
            giveUp();
        }
    }

    private boolean reaches(Port own, LinkEnd peer) {
        return own.obstacleTo(peer.gid(), peer.mac(), fabric.settings) == null;
    }

    private void withOtherPorts(Consumer<List<Port>> user) {
        state = State.OPENING;
        fabric.host.ports.findOthers(fabric.loop, scope, fabric.settings, links.current().resources.port, ports -> {
            if (state == State.OPENING) {
                user.accept(ports);
            }
        });
    }

    private void open(@Nullable Port chosen, Consumer<LinkResources> onOpened) {
        if (chosen == null || !fabric.budget.hasLinksToSpare()) {
            giveUp();
            return;
        }
        port = chosen;
        opener = new LinkOpener(fabric, key.host(), scope, why -> giveUp());
        try {
            opener.open(chosen, 0, onOpened);
        } catch (Refusal e) {
            giveUp();
        }
    }

    private void connect(LinkEnd peer, Consumer<Link> onAdded) {
        state = State.CONNECTING;
        requireNonNull(opener).connect(peer, true, own -> {
            try {
                Link link = links.add(new LinkKeys(own), number, peer);
                state = State.ADDED;
                onAdded.accept(link);
            } catch (IOException e) {
                giveUp();
            }
        });
    }

    private void giveUp() {
        cancelOpener();
        onSingle(false);
        if (failureReply != null) {
            links.send(failureReply);
        }
    }

    void stop() {
        state = State.STOPPED;
        timer.cancel();
        cancelOpener();
    }

    private void cancelOpener() {
        if (opener != null) {
            opener.cancel();
            opener = null;
        }
    }
}
