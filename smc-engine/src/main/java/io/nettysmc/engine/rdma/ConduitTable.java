package io.nettysmc.engine.rdma;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A link group's conduits by token. There are few, and the look-up for each CDC must not allocate. */
final class ConduitTable {
    /** In the order of their tokens. */
    private final List<RdmaConduit> conduits = new ArrayList<>();

    int size() {
        return conduits.size();
    }

    @Nullable
    RdmaConduit get(int token) {
        int index = firstFrom(token);
        return index < conduits.size() && conduits.get(index).token == token ? conduits.get(index) : null;
    }

    void add(RdmaConduit conduit) {
        conduits.add(firstFrom(conduit.token), conduit);
    }

    void remove(RdmaConduit conduit) {
        conduits.remove(conduit);
    }

    boolean anyMatch(Predicate<RdmaConduit> test) {
        return conduits.stream().anyMatch(test);
    }

    /** The action may add and remove conduits. */
    void forEach(Consumer<RdmaConduit> action) {
        List.copyOf(conduits).forEach(action);
    }

    /** The index of the first conduit whose token is not below {@code token}. */
    private int firstFrom(int token) {
        int low = 0;
        int high = conduits.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (conduits.get(middle).token < token) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
