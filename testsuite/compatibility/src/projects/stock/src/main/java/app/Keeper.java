package app;

import java.io.File;
import java.net.InetSocketAddress;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** ZooKeeper's server and client, set to Netty. The server keeps its data in the property {@code folder}. */
public final class Keeper {
    public static void main(String[] args) throws Exception {
        System.setProperty("zookeeper.serverCnxnFactory", "org.apache.zookeeper.server.NettyServerCnxnFactory");
        System.setProperty("zookeeper.clientCnxnSocket", "org.apache.zookeeper.ClientCnxnSocketNetty");
        System.setProperty("zookeeper.forceSync", "no");
        if (args.length == 0) {
            File folder = new File(System.getProperty("folder"));
            ServerCnxnFactory factory = ServerCnxnFactory.createFactory(new InetSocketAddress("127.0.0.1", 0), 10);
            factory.startup(new ZooKeeperServer(folder, folder, 2000));
            System.out.println("port=" + factory.getLocalPort());
            factory.join();
            return;
        }
        ZooKeeper client = new ZooKeeper("127.0.0.1:" + args[0], 30_000, event -> {});
        client.create("/echo", new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL);
        Requests.send(request -> {
            client.setData("/echo", request, -1);
            return client.getData("/echo", false, null);
        });
    }
}
