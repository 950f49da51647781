package io.nettysmc.engine.rdma;

import io.nettysmc.engine.wire.Llc;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The keys by which one link reaches both ends' rings. A ring has the same address on every link, and is known by it.
 * Each link carries the announcements of its own keys, so none can be lost with another link.
 */
final class LinkKeys {
    private static final int MAX_PEER_KEYS = 4 * LinkGroup.MAX_CONNECTIONS;

    final LinkResources resources;

    private final Map<RingBuffers, Registration> own = new HashMap<>();
    private final Set<Integer> unanswered = new HashSet<>();
    private final Map<Long, Integer> peerKeys = new HashMap<>();
    /** Does nothing until the link is confirmed. Only a first contact's ring comes earlier, and CLC has its key. */
    private Consumer<Llc> announcer = message -> {};

    LinkKeys(LinkResources resources) {
        this.resources = resources;
    }

    void announceTo(Consumer<Llc> link) {
        announcer = link;
    }

    void add(RingBuffers buffers, Registration registration) {
        own.put(buffers, registration);
        unanswered.add(registration.rmb.rkey());
        announcer.accept(Llc.ConfirmRkey.request(registration.rmb.rkey(), registration.rmb.address()));
    }

    void remove(RingBuffers buffers) {
        Registration registration = own.remove(buffers);
        if (registration != null) {
            unanswered.remove(registration.rmb.rkey());
            announcer.accept(Llc.DeleteRkey.request(registration.rmb.rkey()));
        }
    }

    @Nullable
    Registration get(RingBuffers buffers) {
        return own.get(buffers);
    }

    void onAnswered(int rkey) {
        unanswered.remove(rkey);
    }

    boolean isKnownToPeer(RingBuffers buffers) {
        Registration registration = own.get(buffers);
        return registration != null && !unanswered.contains(registration.rmb.rkey());
    }

    @Nullable
    Integer peerKey(long address) {
        return peerKeys.get(address);
    }

    /** Returns the reply, which refuses a key or an address that is known already. */
    Llc onConfirmRkey(Llc.ConfirmRkey request) {
        boolean fits = peerKeys.size() < MAX_PEER_KEYS
                && !peerKeys.containsKey(request.address())
                && !peerKeys.containsValue(request.rkey());
        if (fits) {
            peerKeys.put(request.address(), request.rkey());
        }
        return request.reply(fits);
    }

    /** Returns the reply. */
    Llc onDeleteRkey(Llc.DeleteRkey request) {
        return Llc.DeleteRkey.reply(peerKeys.values().remove(request.rkey()));
    }
}
