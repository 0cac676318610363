import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A member of a share group that prints each value before it is accepted. Arguments: brokers, group and topic. */
public class JavaMember {
    public static void main(String[] args) throws Exception {
        Map<String, Object> settings = Map.of(
            "bootstrap.servers", args[0], "group.id", args[1], "share.acquire.mode", "record_limit", "max.poll.records", "4");
        var consumer = new KafkaShareConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
        consumer.subscribe(List.of(args[2]));
        while (true) {
            try {
                for (var record : consumer.poll(Duration.ofSeconds(1))) {
                    Thread.sleep(5);
                    System.out.println("handled " + record.value());
                }
            } catch (org.apache.kafka.common.KafkaException error) {
                System.err.println(error);
            }
        }
    }
}
