package io.nettysmc.engine.verbs;

import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvSendWR;
import com.ibm.disni.verbs.IbvSge;
import com.ibm.disni.verbs.SVCPostSend;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** A list of send requests of one fixed shape, changed in place. Each request has at most one segment. */
final class SendChain {
    private final SVCPostSend call;
    private final SVCPostSend.SendWRMod[] requests;
    private final SVCPostSend.SgeMod[] segments;

    private SendChain(IbvQP pair, List<IbvSendWR> shape) throws IOException {
        call = pair.postSend(shape, null);
        requests = new SVCPostSend.SendWRMod[shape.size()];
        segments = new SVCPostSend.SgeMod[shape.size()];
        for (int i = 0; i < requests.length; i++) {
            requests[i] = call.getWrMod(i);
            if (requests[i].getNum_sge() > 0) {
                segments[i] = requests[i].getSgeMod(0);
            }
        }
    }

    /** Some RDMA writes, and then a send. */
    static SendChain ofMessage(IbvQP pair, int numWrites) throws IOException {
        return new SendChain(
                pair,
                IntStream.rangeClosed(0, numWrites)
                        .mapToObj(i -> request(i < numWrites ? IbvSendWR.IBV_WR_RDMA_WRITE : IbvSendWR.IBV_WR_SEND, 1))
                        .toList());
    }

    static SendChain ofEmptyWrite(IbvQP pair) throws IOException {
        return new SendChain(pair, List.of(request(IbvSendWR.IBV_WR_RDMA_WRITE, 0)));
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
