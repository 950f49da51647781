package systems;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.config.Config;
import com.hazelcast.config.NetworkConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.map.IMap;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One Hazelcast member, and its client. An echo sets a map's entry, and gets it. By default they would look for a cloud
 * and for other members, and report to their maker, so all of that is off.
 */
final class HazelcastEcho implements Server, Client {
    static {
        System.setProperty("hazelcast.phone.home.enabled", "false");
        System.setProperty("hazelcast.socket.bind.any", "false");
        System.setProperty("hazelcast.logging.type", "slf4j");
    }

    @Override
    public int start(String host) {
        Config config = new Config();
        NetworkConfig network = config.getNetworkConfig().setPort(0);
        network.getInterfaces().setEnabled(true).addInterface(host);
        network.getJoin().getAutoDetectionConfig().setEnabled(false);
        network.getJoin().getMulticastConfig().setEnabled(false);
        return Hazelcast.newHazelcastInstance(config)
                .getCluster()
                .getLocalMember()
                .getAddress()
                .getPort();
    }

    @Override
    public Callable<Caller> connect(String host, int port) {
        ClientConfig config = new ClientConfig();
        config.getNetworkConfig()
                .addAddress(host + ':' + port)
                .getAutoDetectionConfig()
                .setEnabled(false);
        IMap<Integer, byte[]> map = HazelcastClient.newHazelcastClient(config).getMap("echo");
        AtomicInteger keys = new AtomicInteger();
        return () -> {
            int key = keys.getAndIncrement();
            return request -> {
                map.set(key, request);
                return map.get(key);
            };
        };
    }
}
