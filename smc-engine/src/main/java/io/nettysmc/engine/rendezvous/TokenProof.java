package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.util.List;
import java.util.UUID;

/**
 * The proof between network namespaces. Each end writes a token to the TCP stream, with a secret that the other must
 * answer on the side channel. So it is not enough to make the real peer send chosen bytes: a stranger would have to
 * read the stream.
 *
 * <pre>
 *  client                                      server, if the {@link Syn} was marked
 *  nonce                        ---------&gt;
 *                               &lt;---------     nonce, echo, the SYN's timestamp
 *  echo, if that was its SYN    ---------&gt;
 *                               &lt;=========     token, at a place that the client has acknowledged
 *  answer                       ---------&gt;
 *  token, likewise              =========&gt;
 *                               &lt;---------     answer
 * </pre>
 *
 * A connection passes its tokens once, in a {@link TokenExchange}. A later meeting answers the same secrets anew.
 *
 * <p>An answer is the first 16 bytes of the SHA-256 of the secret, the nonce of the token's writer and the side
 * channel's <b>binding</b>. Over UDP that is zero. In a directory it is the socket's device and inode, and which end
 * listened. A relay meets the ends at different sockets, or listens for both, so its answers are wrong.
 */
final class TokenProof implements Proof {
    static final Refusal OTHER_CONNECTION = new Refusal(
            Reason.PEER_UNPROVEN,
            "The end that answered belongs to another connection with the same addresses, as it may behind a NAT. A new"
                    + " connection gets another port.");
    private static final Refusal LEFT_UNMATCHED = new Refusal(
            Reason.NO_ANSWER,
            "The end that was met in the shared directory left before it had matched its connection with this one. The"
                    + " reason that it gives for its own connection says why.");
    private static final Refusal WRONG_ANSWER = new Refusal(
            Reason.PEER_UNPROVEN,
            "The end that was met could not answer this end's token. A process that is not the peer has posed as it, or"
                    + " has relayed between the ends, and was given nothing.");

    /** A client's test of the timestamp that a server has seen. */
    @FunctionalInterface
    interface SynCheck {
        boolean couldHaveSent(int timestamp) throws IOException;
    }

    private final Endpoints ends;
    private final SynCheck ownSyn;
    private final TokenExchange tokens;
    private final UUID binding;
    private final UUID nonce = Secrets.random();
    private UUID echo = TokenState.ZERO;
    private boolean matched;
    private boolean answered;

    /** Answers count only if the other end has the same {@code binding}, which identifies the side channel. */
    TokenProof(Endpoints ends, TokenExchange tokens, UUID binding) throws IOException {
        this(ends, tokens, binding, timestamp -> ends.syn().couldHaveSent(tokens.fd(), timestamp));
    }

    TokenProof(Endpoints ends, TokenExchange tokens, UUID binding, SynCheck ownSyn) throws IOException {
        this.ownSyn = ownSyn;
        this.ends = ends;
        this.tokens = tokens;
        this.binding = binding;
        tokens.prepare();
    }

    /** What the reader of a token with {@code secret} says to the end that has chosen {@code nonce}. */
    private static UUID answer(UUID secret, UUID nonce, UUID binding) {
        return Secrets.hash(secret, nonce, binding);
    }

    @Override
    public Progress progress() {
        return answered && tokens.peerSecret() != null
                ? Progress.COMPLETE
                : matched ? Progress.MATCHED : Progress.UNKNOWN;
    }

    @Override
    public TokenState state() {
        UUID secret = matched ? tokens.peerSecret() : null;
        return new TokenState(
                nonce,
                echo,
                tokens.tag(),
                secret == null ? TokenState.ZERO : answer(secret, echo, binding),
                ends.serverChecksum(),
                ends.syn().timestamp(),
                tokens.announcement(),
                tokens.acknowledged(),
                tokens.place());
    }

    @Override
    public void onMessage(TokenState theirs, List<Integer> fds, Steps.Step onProgress) throws IOException {
        // Only somebody who receives this end's messages can echo it. Others can at most be echoed by a server.
        boolean echoed = theirs.echo().equals(nonce);
        if (echoed && ends.client() && !ownSyn.couldHaveSent(theirs.synTimestamp())) {
            throw OTHER_CONNECTION;
        }
        if (echoed || !ends.client()) {
            echo = theirs.nonce();
        }
        if (!echoed) {
            return;
        }
        if (!matched) {
            tokens.begin();
            matched = true;
        }
        if (!answered && !theirs.answer().equals(TokenState.ZERO)) {
            if (!theirs.answer().equals(answer(tokens.secret(), nonce, binding))) {
                throw WRONG_ANSWER;
            }
            answered = true;
        }
        // The server takes a token only from a client that has answered, so the fabric's messages never come earlier.
        if (ends.client() || answered) {
            tokens.onPeerPlace(theirs.announcement(), theirs.place());
        }
        if (mayWrite()) {
            tokens.onAcknowledged(theirs.acknowledged(), theirs.tag());
        }
    }

    /** The client writes only to a server whose token it has taken, and so never to a plain one. */
    private boolean mayWrite() {
        return matched && (!ends.client() || tokens.peerSecret() != null);
    }

    @Override
    public void step(boolean timePassed) {
        if (mayWrite()) {
            tokens.offerPlace(timePassed);
        }
    }

    @Override
    public Refusal whyLeft() {
        return LEFT_UNMATCHED;
    }

    /** If it serves another meeting, the other end must be heard again there. */
    @Override
    public void close() {
        matched = false;
        answered = false;
    }
}
