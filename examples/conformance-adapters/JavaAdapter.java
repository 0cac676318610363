import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.*;

/**
 * Kafka's own client for the conformance suite: the usual poll loop. It needs the jars of a Kafka 4 release.
 *
 * <p>tidemark conformance --mock --client-command 'java -cp "kafka/libs/*" JavaAdapter.java'
 */
public class JavaAdapter {
  static final ObjectMapper JSON = new ObjectMapper();
  static final Properties RELEASE = new Properties();
  static final List<String> FEATURES = List.of("commit", "commit-async", "seek", "pause", "start-from-time",
      "start-or-fail", "revoke-callback", "loss-report", "processing-deadline", "static-membership",
      "manual-assignment", "consumer-protocol", "producer");

  /** A consumer belongs to one thread, so its calls and the suite's answers wait here, in order. */
  static final BlockingQueue<JsonNode> INBOX = new LinkedBlockingQueue<>();
  static final CompletableFuture<Void> CLOSED = new CompletableFuture<>();
  static volatile KafkaConsumer<byte[], String> consumer;
  static volatile boolean closing;
  static KafkaProducer<String, String> producer;
  static String topic;
  static int lastId;
  /** The partitions whose polled records a seek has made stale. */
  static final Set<Integer> SOUGHT = new HashSet<>();

  public static void main(String[] args) throws Exception {
    RELEASE.load(KafkaConsumer.class.getResourceAsStream("/kafka/kafka-version.properties"));
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      JsonNode message = JSON.readTree(line);
      if (message.path("method").asText().equals("letGo")) return;
      try {
        receive(message, message.path("args").path(0));
      } catch (RuntimeException failure) {
        reply(message, failure);
      }
    }
    Runtime.getRuntime().halt(1);
  }

  static void receive(JsonNode message, JsonNode first) {
    switch (message.path("method").asText()) {
      case "describe" -> tell(Map.of("type", "result", "id", message.get("id"), "value",
          Map.of("name", "Apache Kafka's Java client " + RELEASE.getProperty("version"), "features", FEATURES)));
      case "ping" -> reply(message, null);
      case "start" -> {
        consumer = new KafkaConsumer<>(consumerConfig(first), new ByteArrayDeserializer(), new StringDeserializer());
        new Thread(() -> consume(message, first)).start();
      }
      case "close" -> {
        if (!closing) consumer.wakeup();
        closing = true;
        CLOSED.whenComplete((done, failure) -> reply(message, failure));
      }
      case "startProducer" -> {
        Map<String, Object> config = new HashMap<>(Map.of("bootstrap.servers", brokers(first)));
        if (first.has("idempotent")) config.put("enable.idempotence", true);
        producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
        reply(message, null);
      }
      case "send" -> producer.send(
          new ProducerRecord<>(first.get("topic").asText(), first.get("key").textValue(), first.get("value").asText()),
          (stored, failure) -> reply(message, failure));
      default -> INBOX.add(message);
    }
  }

  static List<String> brokers(JsonNode settings) {
    return List.of(JSON.convertValue(settings.get("brokers"), String[].class));
  }

  static Map<String, Object> consumerConfig(JsonNode settings) {
    Map<String, String> names = new LinkedHashMap<>(Map.of(
        "groupId", "group.id",
        "autoCommit", "enable.auto.commit",
        "isolation", "isolation.level",
        "commitIntervalMs", "auto.commit.interval.ms",
        "fetchMaxWaitMs", "fetch.max.wait.ms",
        "instanceId", "group.instance.id",
        "protocol", "group.protocol",
        "rebalanceTimeoutMs", "max.poll.interval.ms"));
    names.put("maxPollIntervalMs", "max.poll.interval.ms");
    if (!settings.has("protocol"))
      names.putAll(Map.of("sessionTimeoutMs", "session.timeout.ms", "heartbeatIntervalMs", "heartbeat.interval.ms"));
    Map<String, Object> config = new HashMap<>(Map.of("bootstrap.servers", brokers(settings)));
    names.forEach((given, name) -> {
      if (settings.has(given)) config.put(name, settings.get(given).asText());
    });
    JsonNode start = settings.get("startFrom");
    config.put("auto.offset.reset", start.isObject()
        ? "by_duration:" + Duration.ofMillis(System.currentTimeMillis() - start.get("timestampMs").asLong())
        : start.asText().replace("fail", "none"));
    return config;
  }

  static void consume(JsonNode start, JsonNode settings) {
    try {
      subscribe(settings);
      reply(start, null);
      while (!closing) {
        for (JsonNode call; (call = INBOX.poll()) != null; ) perform(call);
        SOUGHT.clear();
        for (var record : consumer.poll(Duration.ofMillis(100))) {
          if (!SOUGHT.contains(record.partition()) && !CLOSED.isDone()) handle(record);
        }
      }
    } catch (RuntimeException failure) {
      if (!(failure instanceof WakeupException)) tell(Map.of("type", "stopped", "error", failure.toString()));
    }
    close();
  }

  static void subscribe(JsonNode settings) {
    topic = settings.get("topic").asText();
    if (settings.has("partitions")) {
      List<TopicPartition> partitions = new ArrayList<>();
      settings.get("partitions").forEach(index -> partitions.add(new TopicPartition(topic, index.asInt())));
      consumer.assign(partitions);
      return;
    }
    consumer.subscribe(List.of(topic), new ConsumerRebalanceListener() {
      public void onPartitionsAssigned(Collection<TopicPartition> partitions) {}

      public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        ask(Map.of("type", "revoked", "id", ++lastId));
      }

      public void onPartitionsLost(Collection<TopicPartition> partitions) {
        tell(Map.of("type", "lost"));
      }
    });
  }

  static void handle(ConsumerRecord<byte[], String> record) {
    Map<String, Object> delivery = new HashMap<>(Map.of("partition", record.partition(), "offset", record.offset()));
    String value = record.value();
    delivery.put("value", value == null ? null : value.substring(0, Math.min(64, value.length())));
    JsonNode handling = ask(Map.of("type", "record", "id", ++lastId, "delivery", delivery));
    if (handling.asText().equals("throw")) throw new IllegalStateException("The handler fails, as its case asks");
    if (handling.asText().equals("close")) {
      close();
      tell(Map.of("type", "closed-in-handler"));
    }
    if (handling.has("blockMs")) {
      new CompletableFuture<>().completeOnTimeout(null, handling.get("blockMs").asLong(), TimeUnit.MILLISECONDS).join();
    }
  }

  /** Waits for the suite's answer, and meanwhile makes the calls that it asks for. */
  static JsonNode ask(Map<String, Object> question) {
    tell(question);
    try {
      for (JsonNode message = INBOX.take(); ; message = INBOX.take()) {
        if (message.get("type").asText().equals("answer")) return message.path("handling");
        perform(message);
      }
    } catch (InterruptedException interruption) {
      throw new IllegalStateException(interruption);
    }
  }

  static void perform(JsonNode call) {
    var partition = new TopicPartition(topic, call.get("args").path(0).asInt());
    long offset = call.get("args").path(1).asLong();
    var position = Map.of(partition, new OffsetAndMetadata(offset));
    try {
      switch (call.get("method").asText()) {
        case "commitAsync" -> {
          consumer.commitAsync(position, (stored, failure) -> reply(call, failure));
          return;
        }
        case "commit" -> consumer.commitSync(position);
        case "seek" -> {
          consumer.seek(partition, offset);
          SOUGHT.add(partition.partition());
        }
        case "pause" -> consumer.pause(List.of(partition));
        case "resume" -> consumer.resume(List.of(partition));
        default -> throw new IllegalArgumentException("unknown call " + call.get("method"));
      }
      reply(call, null);
    } catch (RuntimeException failure) {
      reply(call, failure);
    }
  }

  static void close() {
    closing = true;
    try {
      consumer.close();
      CLOSED.complete(null);
    } catch (RuntimeException failure) {
      CLOSED.completeExceptionally(failure);
    }
  }

  static void reply(JsonNode call, Throwable failure) {
    Map<String, Object> result = new HashMap<>(Map.of("type", "result", "id", call.get("id")));
    if (failure != null) result.put("error", failure.toString());
    tell(result);
  }

  static void tell(Map<String, Object> message) {
    System.out.println(JSON.valueToTree(message).toString());
  }
}
