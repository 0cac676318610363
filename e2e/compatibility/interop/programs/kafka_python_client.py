"""kafka-python, driven by the commands in ../README.md."""

from commands import BROKERS, numbered, say, serve, until_next_line
from kafka import ConsumerRebalanceListener, KafkaConsumer, KafkaProducer, OffsetAndMetadata


class Reporter(ConsumerRebalanceListener):
    def __init__(self):
        self.owned = set()

    def on_partitions_assigned(self, assigned):
        self.owned.update(each.partition for each in assigned)
        say("assigned", *sorted(self.owned))

    def on_partitions_revoked(self, revoked):
        self.owned.difference_update(each.partition for each in revoked)
        say("assigned", *sorted(self.owned))


def new_consumer(group):
    return KafkaConsumer(
        bootstrap_servers=BROKERS,
        group_id=group,
        auto_offset_reset="earliest",
        enable_auto_commit=False,
        isolation_level="read_committed",
        heartbeat_interval_ms=200,
        fetch_max_wait_ms=100,
    )


def poll(consumer):
    return [record for records in consumer.poll(timeout_ms=500).values() for record in records]


def produce(topic, codec, first, count):
    producer = KafkaProducer(bootstrap_servers=BROKERS, compression_type=None if codec == "none" else codec)
    for receipt in [producer.send(topic, **record) for record in numbered(first, count)]:
        receipt.get()
    producer.close()


def join(topic, group, _protocol):
    consumer = new_consumer(group)
    consumer.subscribe([topic], listener=Reporter())
    for _ in until_next_line():
        records = poll(consumer)
        for each in records:
            say("record", each.partition, each.offset, each.key, each.value, each.headers[0][1])
        if records:
            consumer.commit()
    consumer.close()


def copy(source, target, group, count, outcome):
    producer = KafkaProducer(bootstrap_servers=BROKERS, transactional_id=group)
    producer.init_transactions()
    consumer = new_consumer(group)
    consumer.subscribe([source])
    producer.begin_transaction()
    remaining = int(count)
    while remaining > 0:
        for each in poll(consumer):
            producer.send(target, key=each.key, value=each.value, headers=each.headers).get()
            remaining -= 1
    offsets = {each: OffsetAndMetadata(consumer.position(each), "", -1) for each in consumer.assignment()}
    producer.send_offsets_to_transaction(offsets, consumer.group_metadata())
    if outcome == "commit":
        producer.commit_transaction()
    else:
        producer.abort_transaction()
    consumer.close()
    producer.close()


serve(produce=produce, join=join, copy=copy)
