package systems;

import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.IntegerDeserializer;
import org.apache.kafka.common.serialization.IntegerSerializer;
import org.apache.kafka.common.utils.Time;

/**
 * A Kafka broker that is its own controller. The callers share one producer, and an echo ends when the consumer has its
 * record. The property {@code linger.ms}, if set, goes to the producer.
 */
final class KafkaEcho implements Server, Client {
    private static final String TOPIC = "echo";
    private static final String PROTOCOL = Keys.FILE == null ? "PLAINTEXT" : "SSL";

    /** A record's key is its caller's place in this list. */
    private final List<BlockingQueue<byte[]>> inboxes = new CopyOnWriteArrayList<>();

    @Override
    public int start(String host) throws Exception {
        Path folder = Scratch.newFolder();
        int port = Scratch.freePort(host);
        String controller = "127.0.0.1:" + Scratch.freePort("127.0.0.1");
        Properties settings = new Properties();
        settings.putAll(keyStores());
        settings.putAll(Map.of(
                "process.roles",
                "broker,controller",
                "node.id",
                "1",
                "listeners",
                PROTOCOL + "://" + host + ':' + port + ",CONTROLLER://" + controller,
                "listener.security.protocol.map",
                PROTOCOL + ':' + PROTOCOL + ",CONTROLLER:PLAINTEXT",
                "inter.broker.listener.name",
                PROTOCOL,
                "controller.listener.names",
                "CONTROLLER",
                "controller.quorum.voters",
                "1@" + controller,
                "offsets.topic.replication.factor",
                "1",
                "log.dirs",
                folder.resolve("logs").toString()));
        Path file = folder.resolve("server.properties");
        try (Writer writer = Files.newBufferedWriter(file)) {
            settings.store(writer, null);
        }
        String[] format = {"format", "--cluster-id=" + Uuid.randomUuid(), "--config=" + file};
        StorageTool.execute(format, new PrintStream(OutputStream.nullOutputStream()));
        new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM).startup();
        return port;
    }

    @Override
    public Callable<Caller> connect(String host, int port) throws Exception {
        Map<String, Object> common = new HashMap<>(keyStores());
        common.putAll(Map.of("bootstrap.servers", host + ':' + port, "security.protocol", PROTOCOL));
        try (Admin admin = Admin.create(common)) {
            admin.createTopics(List.of(new NewTopic(TOPIC, 1, (short) 1))).all().get();
        }
        Map<String, Object> consuming = new HashMap<>(common);
        consuming.putAll(Map.of("group.id", TOPIC, "auto.offset.reset", "earliest"));
        new Thread(() -> consume(consuming), "consumer").start();

        Map<String, Object> producing = new HashMap<>(common);
        producing.computeIfAbsent("linger.ms", System::getProperty);
        var producer = new KafkaProducer<>(producing, new IntegerSerializer(), new ByteArraySerializer());
        return () -> {
            int key = inboxes.size();
            BlockingQueue<byte[]> inbox = new LinkedBlockingQueue<>();
            inboxes.add(inbox);
            return request -> {
                producer.send(new ProducerRecord<>(TOPIC, key, request)).get();
                return inbox.take();
            };
        };
    }

    private void consume(Map<String, Object> settings) {
        var consumer = new KafkaConsumer<>(settings, new IntegerDeserializer(), new ByteArrayDeserializer());
        consumer.subscribe(List.of(TOPIC));
        while (true) {
            consumer.poll(Duration.ofSeconds(1))
                    .forEach(record -> inboxes.get(record.key()).add(record.value()));
        }
    }

    private static Map<String, String> keyStores() {
        Map<String, String> settings = new HashMap<>();
        if (Keys.FILE != null) {
            for (String store : List.of("ssl.keystore", "ssl.truststore")) {
                settings.put(store + ".location", Keys.FILE);
                settings.put(store + ".password", Keys.PASSWORD);
            }
        }
        return settings;
    }
}
