import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HexFormat;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;

/** Reads keys in hexadecimal, one a line, and prints the partition that Kafka's producer gives each. */
public class KeyPartitions {
  public static void main(String[] args) {
    int partitions = Integer.parseInt(args[0]);
    new BufferedReader(new InputStreamReader(System.in))
        .lines()
        .forEach(key -> System.out.println(BuiltInPartitioner.partitionForKey(HexFormat.of().parseHex(key), partitions)));
  }
}
