package io.nettysmc.engine.verbs;

import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvRecvWR;
import com.ibm.disni.verbs.IbvSge;
import com.ibm.disni.verbs.SVCPostRecv;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;

/** A fixed chain of receive requests, which one call posts. Post it again once all of them have completed. */
public final class Receives {
    private final SVCPostRecv call;

    @SuppressWarnings("JdkObsolete") // DiSNI asks for a LinkedList.
    Receives(IbvQP pair, MemoryRegion buffers, int offset, int size, int count, long firstWrId) throws IOException {
        if (count < 1 || size < 1) {
            throw new IllegalArgumentException("count and size must be positive, not " + count + " and " + size);
        }
        long address = buffers.addressOf(offset, Math.multiplyExact(size, count));
        List<IbvRecvWR> requests = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            IbvSge segment = new IbvSge();
            segment.setAddr(address + (long) i * size);
            segment.setLength(size);
            segment.setLkey(buffers.lkey());
            IbvRecvWR request = new IbvRecvWR();
            request.setWr_id(firstWrId + i);
            request.setSg_list(new LinkedList<>(List.of(segment)));
            requests.add(request);
        }
        call = pair.postRecv(requests, null);
    }

    public void post() throws IOException {
        call.execute();
    }
}
