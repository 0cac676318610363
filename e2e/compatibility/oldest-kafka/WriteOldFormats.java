import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Arguments: a broker, then topics. With each codec in turn, writes three records to each topic as one batch.
 * Record n has the time 1000 + n. The first of a batch has no key, and the last has no value.
 */
public class WriteOldFormats {
  public static void main(String[] args) throws Exception {
    int first = 0;
    for (String codec : new String[] {"none", "gzip", "snappy", "lz4"}) {
      Map<String, Object> config =
          Map.of("bootstrap.servers", args[0], "compression.type", codec, "linger.ms", 60_000);
      try (var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
        for (int topic = 1; topic < args.length; topic++) {
          for (int n = first; n < first + 3; n++) {
            String key = n == first ? null : "key " + n;
            String value = n == first + 2 ? null : codec + " " + n;
            producer.send(new ProducerRecord<>(args[topic], 0, 1000L + n, key, value), (stored, error) -> {
              if (error == null) return;
              error.printStackTrace();
              Runtime.getRuntime().halt(1);
            });
          }
        }
      }
      first += 3;
    }
  }
}
