package systems;

import java.io.File;
import java.net.InetSocketAddress;
import java.util.concurrent.Callable;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** ZooKeeper's server and client, set to Netty. An echo sets a node's data, and gets it. */
final class ZooKeeperEcho implements Server, Client {
    static {
        System.setProperty("zookeeper.serverCnxnFactory", "org.apache.zookeeper.server.NettyServerCnxnFactory");
        System.setProperty("zookeeper.clientCnxnSocket", "org.apache.zookeeper.ClientCnxnSocketNetty");
        System.setProperty("zookeeper.forceSync", "no");
    }

    @Override
    public int start(String host) throws Exception {
        File folder = Scratch.newFolder().toFile();
        ServerCnxnFactory factory = ServerCnxnFactory.createFactory(new InetSocketAddress(host, 0), 10);
        factory.startup(new ZooKeeperServer(folder, folder, 2000));
        return factory.getLocalPort();
    }

    @Override
    public Callable<Caller> connect(String host, int port) throws Exception {
        ZooKeeper client = new ZooKeeper(host + ':' + port, 30_000, event -> {});
        return () -> {
            String node =
                    client.create("/echo", new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL_SEQUENTIAL);
            return request -> {
                client.setData(node, request, -1);
                return client.getData(node, false, null);
            };
        };
    }
}
