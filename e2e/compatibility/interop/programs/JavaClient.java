import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.*;

/** Kafka's own client, driven by the commands in ../README.md. */
public class JavaClient {
  static final BufferedReader INPUT = new BufferedReader(new InputStreamReader(System.in));
  static final Duration POLL = Duration.ofMillis(50);
  static String brokers;

  public static void main(String[] args) throws Exception {
    brokers = args[0];
    for (String line; (line = INPUT.readLine()) != null; ) {
      String[] word = line.split(" ");
      switch (word[0]) {
        case "produce" -> produce(word[1], word[2], Integer.parseInt(word[3]), Integer.parseInt(word[4]));
        case "join" -> join(word[1], word[2], word[3], word.length > 4 ? word[4] : null);
        case "share" -> share(word[1], word[2]);
        case "copy" -> copy(word[1], word[2], word[3], Integer.parseInt(word[4]), word[5]);
        default -> throw new IllegalArgumentException("unknown command " + word[0]);
      }
      System.out.println("done");
    }
  }

  static KafkaProducer<String, String> producer(String setting, String value) {
    Map<String, Object> config = Map.of("bootstrap.servers", brokers, setting, value);
    return new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
  }

  static KafkaConsumer<String, String> consumer(String group, String protocol, String assignor) {
    Map<String, Object> config = new HashMap<>(Map.of(
        "bootstrap.servers", brokers,
        "client.id", "java",
        "group.id", group,
        "group.protocol", protocol,
        "auto.offset.reset", "earliest",
        "enable.auto.commit", false,
        "isolation.level", "read_committed",
        "fetch.max.wait.ms", 100));
    if (protocol.equals("classic")) config.put("heartbeat.interval.ms", 200);
    if (assignor != null) config.put("partition.assignment.strategy", "org.apache.kafka.clients.consumer." + assignor);
    return new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer());
  }

  static void produce(String topic, String codec, int from, int count) throws Exception {
    try (var producer = producer("compression.type", codec)) {
      List<Future<RecordMetadata>> receipts = new ArrayList<>();
      for (int n = from; n < from + count; n++) {
        var record = new ProducerRecord<>(topic, "key-" + n, ("value-" + n + ";").repeat(20));
        record.headers().add("n", String.valueOf(n).getBytes(StandardCharsets.UTF_8));
        receipts.add(producer.send(record));
      }
      for (var receipt : receipts) receipt.get();
    }
  }

  static Future<String> nextLine() {
    var line = new FutureTask<>(INPUT::readLine);
    Thread reader = new Thread(line);
    reader.setDaemon(true);
    reader.start();
    return line;
  }

  static void share(String topic, String group) {
    var leave = nextLine();
    Map<String, Object> config = Map.of(
        "bootstrap.servers", brokers,
        "client.id", "java",
        "group.id", group,
        "share.acknowledgement.mode", "explicit",
        "fetch.max.wait.ms", 100);
    Set<String> renewed = new HashSet<>();
    try (var consumer = new KafkaShareConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of(topic));
      while (!leave.isDone()) {
        for (var record : consumer.poll(POLL)) {
          int n = Integer.parseInt(record.key().substring("key-".length()));
          short count = record.deliveryCount().orElseThrow();
          // The next poll returns a renewed record again.
          if (n % 4 == 3 && renewed.add(record.key())) {
            consumer.acknowledge(record, AcknowledgeType.RENEW);
            continue;
          }
          System.out.printf("delivery %d %d%n", n, count);
          if (n % 4 == 1 && count == 1) consumer.acknowledge(record, AcknowledgeType.RELEASE);
          else consumer.acknowledge(record, n % 4 == 2 ? AcknowledgeType.REJECT : AcknowledgeType.ACCEPT);
        }
        for (var outcome : consumer.commitSync().values()) if (outcome.isPresent()) throw outcome.get();
      }
    }
  }

  static void join(String topic, String group, String protocol, String assignor) {
    var leave = nextLine();
    Set<Integer> owned = new TreeSet<>();
    Map<TopicPartition, OffsetAndMetadata> uncommitted = new HashMap<>();
    try (var consumer = consumer(group, protocol, assignor)) {
      consumer.subscribe(List.of(topic), new ConsumerRebalanceListener() {
        public void onPartitionsAssigned(Collection<TopicPartition> added) {
          added.forEach(partition -> owned.add(partition.partition()));
          report(owned);
        }

        public void onPartitionsRevoked(Collection<TopicPartition> removed) {
          commit(consumer, uncommitted);
          removed.forEach(partition -> owned.remove(partition.partition()));
          report(owned);
        }
      });
      while (!leave.isDone()) {
        var records = consumer.poll(POLL);
        for (var record : records) {
          String header = new String(record.headers().lastHeader("n").value(), StandardCharsets.UTF_8);
          System.out.printf("record %d %d %s %s %s%n", record.partition(), record.offset(), record.key(), record.value(), header);
        }
        uncommitted.putAll(records.nextOffsets());
        commit(consumer, uncommitted);
      }
    }
  }

  static void commit(Consumer<?, ?> consumer, Map<TopicPartition, OffsetAndMetadata> uncommitted) {
    try {
      if (!uncommitted.isEmpty()) consumer.commitSync(uncommitted);
      uncommitted.clear();
    } catch (org.apache.kafka.common.errors.RebalanceInProgressException stillJoining) {
      // A cooperative member gets records in mid-rebalance; they are committed once it has rejoined.
    }
  }

  static void report(Set<Integer> owned) {
    System.out.println("assigned " + owned.stream().map(String::valueOf).collect(Collectors.joining(" ")));
  }

  static void copy(String source, String target, String group, int count, String outcome) {
    try (var consumer = consumer(group, "classic", null); var producer = producer("transactional.id", group)) {
      producer.initTransactions();
      consumer.subscribe(List.of(source));
      producer.beginTransaction();
      Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
      while (count > 0) {
        var records = consumer.poll(POLL);
        for (var record : records) {
          producer.send(new ProducerRecord<>(target, null, record.key(), record.value(), record.headers()));
        }
        count -= records.count();
        offsets.putAll(records.nextOffsets());
      }
      producer.sendOffsetsToTransaction(offsets, consumer.groupMetadata());
      producer.flush();
      if (outcome.equals("commit")) producer.commitTransaction();
      else producer.abortTransaction();
    }
  }
}
