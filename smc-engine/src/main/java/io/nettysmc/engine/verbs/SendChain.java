package io.nettysmc.engine.verbs;

import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvSendWR;
import com.ibm.disni.verbs.IbvSge;
import com.ibm.disni.verbs.SVCPostSend;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A list of send requests of one fixed shape, changed in place. Segments are numbered through the whole list. */
final class SendChain {
    private final SVCPostSend call;
    private final SVCPostSend.SendWRMod[] requests;
    private final SVCPostSend.SgeMod[] segments;

    /** Makes one RDMA write for each count of segments, and then, if wanted, a send of one segment. */
    SendChain(IbvQP pair, boolean endsWithSend, int... writeSegments) throws IOException {
        List<IbvSendWR> shape = new ArrayList<>();
        for (int count : writeSegments) {
            shape.add(request(IbvSendWR.IBV_WR_RDMA_WRITE, count));
        }
        if (endsWithSend) {
            shape.add(request(IbvSendWR.IBV_WR_SEND, 1));
        }
        call = pair.postSend(shape, null);
        requests = new SVCPostSend.SendWRMod[shape.size()];
        List<SVCPostSend.SgeMod> all = new ArrayList<>();
        for (int i = 0; i < requests.length; i++) {
            requests[i] = call.getWrMod(i);
            for (int segment = 0; segment < requests[i].getNum_sge(); segment++) {
                all.add(requests[i].getSgeMod(segment));
            }
        }
        segments = all.toArray(new SVCPostSend.SgeMod[0]);
    }

    private static IbvSendWR request(int opcode, int segments) {
        IbvSendWR request = new IbvSendWR();
        request.setOpcode(opcode);
        request.setNum_sge(segments);
        for (int i = 0; i < segments; i++) {
            request.getSg_list().add(new IbvSge());
        }
        return request;
    }

    int requests() {
        return requests.length;
    }

    int segments() {
        return segments.length;
    }

    void setRequest(int index, long wrId, int flags) {
        requests[index].setWr_id(wrId);
        requests[index].setSend_flags(flags);
    }

    void setTarget(int index, long remoteAddress, int rkey) {
        SVCPostSend.RdmaMod target = requests[index].getRdmaMod();
        target.setRemote_addr(remoteAddress);
        target.setRkey(rkey);
    }

    void setSegment(int index, long address, int length, int lkey) {
        SVCPostSend.SgeMod segment = segments[index];
        segment.setAddr(address);
        segment.setLength(length);
        segment.setLkey(lkey);
    }

    void post() throws IOException {
        call.execute();
    }
}
