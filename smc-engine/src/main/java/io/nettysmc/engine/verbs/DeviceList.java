package io.nettysmc.engine.verbs;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The devices that libibverbs has a provider for. A context that is opened from the list outlives it. */
final class DeviceList implements AutoCloseable {
    private final long list;
    private final List<String> names = new ArrayList<>();

    DeviceList() throws VerbsException {
        list = Native.getDeviceList();
        for (String name = Native.deviceName(list, 0); name != null; name = Native.deviceName(list, names.size())) {
            names.add(name);
        }
    }

    List<String> names() {
        return names;
    }

    /** See {@link Native#deviceTransport}. */
    int transportOf(String name) {
        return Native.deviceTransport(list, names.indexOf(name));
    }

    long open(String name) throws IOException {
        int index = names.indexOf(name);
        if (index < 0) {
            throw new IOException("There is no RDMA device " + name + ". This host has " + names);
        }
        return Native.openDevice(list, index);
    }

    @Override
    public void close() {
        Native.freeDeviceList(list);
    }
}
