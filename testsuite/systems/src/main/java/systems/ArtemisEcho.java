package systems;

import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.concurrent.Callable;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

/**
 * An Artemis broker with no journal, and its JMS client. The callers share one connection. Each has a session, which
 * sends a message to its own queue, and receives it.
 */
final class ArtemisEcho implements Server, Client {
    @Override
    public int start(String host) throws Exception {
        int port = Scratch.freePort(host);
        new EmbeddedActiveMQ()
                .setConfiguration(new ConfigurationImpl()
                        .setPersistenceEnabled(false)
                        .setSecurityEnabled(false)
                        .addAddressSetting(
                                "#",
                                new AddressSettings()
                                        .setDeadLetterAddress(SimpleString.of("DLQ"))
                                        .setExpiryAddress(SimpleString.of("ExpiryQueue")))
                        .addAcceptorConfiguration("tcp", "tcp://" + host + ':' + port))
                .start();
        return port;
    }

    @Override
    public Callable<Caller> connect(String host, int port) throws Exception {
        Connection connection = new ActiveMQConnectionFactory("tcp://" + host + ':' + port).createConnection();
        connection.start();
        return () -> {
            Session session = connection.createSession();
            Queue queue = session.createTemporaryQueue();
            MessageProducer producer = session.createProducer(queue);
            producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
            MessageConsumer consumer = session.createConsumer(queue);
            return request -> {
                BytesMessage message = session.createBytesMessage();
                message.writeBytes(request);
                producer.send(message);
                return consumer.receive().getBody(byte[].class);
            };
        };
    }
}
