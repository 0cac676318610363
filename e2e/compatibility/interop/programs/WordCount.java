import java.util.*;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.*;
import org.apache.kafka.streams.kstream.*;

/** Counts words exactly once until standard input ends. Arguments: brokers, source, target, state directory. */
public class WordCount {
  public static void main(String[] args) throws Exception {
    Properties config = new Properties();
    config.putAll(Map.of(
        "application.id", args[2],
        "bootstrap.servers", args[0],
        "state.dir", args[3],
        "processing.guarantee", "exactly_once_v2",
        "default.key.serde", Serdes.StringSerde.class,
        "default.value.serde", Serdes.StringSerde.class,
        "consumer.heartbeat.interval.ms", 200,
        "consumer.fetch.max.wait.ms", 100));
    StreamsBuilder builder = new StreamsBuilder();
    builder.<String, String>stream(args[1])
        .flatMapValues(line -> Arrays.asList(line.split(" ")))
        .groupBy((key, word) -> word)
        .count(Materialized.as("counts"))
        .toStream()
        .mapValues(count -> count.toString())
        .to(args[2]);
    KafkaStreams streams = new KafkaStreams(builder.build(), config);
    streams.setStateListener((state, previous) -> {
      if (state == KafkaStreams.State.ERROR) Runtime.getRuntime().halt(1);
    });
    streams.start();
    System.in.readAllBytes();
    streams.close(CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
  }
}
