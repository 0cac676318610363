import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** For each line "brokers topic group count maxPollRecords" it consumes that many records, and prints "seconds S". */
public class JavaMember {
    public static void main(String[] args) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] words = line.split(" ");
            System.out.println("seconds " + consume(words[0], words[1], words[2], Integer.parseInt(words[3]), words[4]));
        }
    }

    static double consume(String brokers, String topic, String group, int count, String maxPollRecords) {
        Map<String, Object> settings = Map.of("bootstrap.servers", brokers, "group.id", group, "max.poll.records", maxPollRecords);
        try (var consumer = new KafkaShareConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.subscribe(List.of(topic));
            var seen = new BitSet(count);
            long startedAt = 0;
            for (int done = 0; done < count; ) {
                for (var record : consumer.poll(Duration.ofSeconds(1))) {
                    if (done++ == 0) startedAt = System.nanoTime();
                    if (seen.get((int) record.offset())) throw new IllegalStateException("Offset " + record.offset() + " came twice");
                    seen.set((int) record.offset());
                }
            }
            double seconds = (System.nanoTime() - startedAt) / 1e9;
            consumer.commitSync();
            return seconds;
        }
    }
}
