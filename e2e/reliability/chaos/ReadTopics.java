import java.io.BufferedOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Takes the brokers and any number of "topic:isolation", and prints each record with its argument's index. */
public class ReadTopics {
  public static void main(String[] args) {
    try (var out = new PrintStream(new BufferedOutputStream(System.out))) {
      for (int index = 1; index < args.length; index++) {
        String[] source = args[index].split(":");
        try (var all = open(args[0], "read_uncommitted"); var consumer = open(args[0], source[1])) {
          var partitions = all.partitionsFor(source[0]).stream()
              .map(info -> new TopicPartition(info.topic(), info.partition()))
              .toList();
          // The log's real end, so that a transaction that was left open cannot hide what follows it.
          var ends = all.endOffsets(partitions);
          consumer.assign(partitions);
          consumer.seekToBeginning(partitions);
          while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
            for (var record : consumer.poll(Duration.ofMillis(200))) {
              out.println((index - 1) + "\t" + record.partition() + "\t" + record.offset() + "\t" + record.key()
                  + "\t" + record.value());
            }
          }
        }
      }
    }
  }

  private static KafkaConsumer<String, String> open(String brokers, String isolation) {
    Map<String, Object> config =
        Map.of("bootstrap.servers", brokers, "isolation.level", isolation, "allow.auto.create.topics", false);
    return new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer());
  }
}
