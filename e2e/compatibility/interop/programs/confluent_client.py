"""confluent-kafka, driven by the commands in ../README.md."""

from commands import BROKERS, numbered, say, serve, until_next_line
from confluent_kafka import Consumer, KafkaException, Producer


def check(error, _message=None):
    if error:
        raise KafkaException(error)


def new_consumer(group, protocol):
    return Consumer({
        "bootstrap.servers": BROKERS,
        "group.id": group,
        "group.protocol": protocol,
        "auto.offset.reset": "earliest",
        "enable.auto.commit": False,
        "isolation.level": "read_committed",
        "fetch.wait.max.ms": 100,
        **({"heartbeat.interval.ms": 200} if protocol == "classic" else {}),
    })


def poll(consumer):
    messages = consumer.consume(100, 0.05)
    for message in messages:
        check(message.error())
    return messages


def produce(topic, codec, first, count):
    producer = Producer({"bootstrap.servers": BROKERS, "compression.type": codec, "enable.idempotence": True})
    for record in numbered(first, count):
        producer.produce(topic, **record, on_delivery=check)
    producer.flush()


def join(topic, group, protocol):
    owned = set()

    def reporting(change):
        def listener(_consumer, partitions):
            change(each.partition for each in partitions)
            say("assigned", *sorted(owned))

        return listener

    consumer = new_consumer(group, protocol)
    consumer.subscribe([topic], on_assign=reporting(owned.update), on_revoke=reporting(owned.difference_update))
    for _ in until_next_line():
        messages = poll(consumer)
        for each in messages:
            say("record", each.partition(), each.offset(), each.key(), each.value(), each.headers()[0][1])
        if messages:
            consumer.commit(asynchronous=False)
    consumer.close()


def copy(source, target, group, count, outcome):
    producer = Producer({"bootstrap.servers": BROKERS, "transactional.id": group})
    producer.init_transactions()
    consumer = new_consumer(group, "classic")
    consumer.subscribe([source])
    producer.begin_transaction()
    remaining = int(count)
    while remaining > 0:
        for each in poll(consumer):
            producer.produce(target, key=each.key(), value=each.value(), headers=each.headers(), on_delivery=check)
            remaining -= 1
    positions = consumer.position(consumer.assignment())
    producer.send_offsets_to_transaction(positions, consumer.consumer_group_metadata())
    producer.flush()
    if outcome == "commit":
        producer.commit_transaction()
    else:
        producer.abort_transaction()
    consumer.close()


serve(produce=produce, join=join, copy=copy)
