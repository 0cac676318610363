"""Runs three nodes of librdkafka's mock cluster, prints their addresses, and ends with its input."""

import sys

from confluent_kafka import Producer, libversion

owner = Producer({"test.mock.num.brokers": 3, "log_level": 0})
brokers = owner.list_topics(timeout=30).brokers.values()
print(f"librdkafka {libversion()[0]}", file=sys.stderr)
print(",".join(f"{broker.host}:{broker.port}" for broker in brokers), flush=True)
sys.stdin.read()
