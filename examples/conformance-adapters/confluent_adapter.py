"""confluent-kafka-python for the conformance suite: the usual poll loop.

tidemark conformance --mock --client-command 'python3 confluent_adapter.py'
"""

import itertools
import json
import os
import queue
import sys
import threading
import time
from concurrent.futures import Future

import confluent_kafka
from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition

FEATURES = [
    "commit", "commit-async", "seek", "pause", "start-or-fail", "revoke-callback", "loss-report",
    "processing-deadline", "static-membership", "manual-assignment", "consumer-protocol", "producer",
]
PROPERTIES = {
    "groupId": "group.id",
    "autoCommit": "enable.auto.commit",
    "isolation": "isolation.level",
    "commitIntervalMs": "auto.commit.interval.ms",
    "fetchMaxWaitMs": "fetch.wait.max.ms",
    "instanceId": "group.instance.id",
    "protocol": "group.protocol",
    "rebalanceTimeoutMs": "max.poll.interval.ms",
    "maxPollIntervalMs": "max.poll.interval.ms",
}
CLASSIC_PROPERTIES = {"sessionTimeoutMs": "session.timeout.ms", "heartbeatIntervalMs": "heartbeat.interval.ms"}

output = threading.Lock()


def tell(**message):
    with output:
        print(json.dumps(message), flush=True)


def reply(call, error=None):
    tell(type="result", id=call["id"], **({"error": str(error)} if error else {}))


def first_error(partitions):
    return next((each.error for each in partitions or [] if each.error), None)


class Loop:
    """A consumer and its thread. Calls and the suite's answers wait in the inbox, in order."""

    def __init__(self, settings):
        self.settings = settings
        self.inbox = queue.Queue()
        self.closing = False
        self.closed = Future()
        self.ids = itertools.count(1)
        self.commits = {}
        names = PROPERTIES if "protocol" in settings else PROPERTIES | CLASSIC_PROPERTIES
        self.consumer = Consumer({
            "bootstrap.servers": ",".join(settings["brokers"]),
            "auto.offset.reset": settings["startFrom"].replace("fail", "error"),
            "on_commit": self.committed,
            **{name: settings[given] for given, name in names.items() if given in settings},
        })

    def run(self, start):
        try:
            self.subscribe()
            reply(start)
            while not self.closing:
                while not self.inbox.empty():
                    self.perform(self.inbox.get())
                self.handle(self.consumer.poll(0.1))
        except Exception as failure:
            tell(type="stopped", error=str(failure))
        self.close()

    def subscribe(self):
        topic = self.settings["topic"]
        if "partitions" in self.settings:
            self.consumer.assign([TopicPartition(topic, index) for index in self.settings["partitions"]])
        else:
            self.consumer.subscribe(
                [topic], on_revoke=lambda *_: self.ask(type="revoked"), on_lost=lambda *_: tell(type="lost")
            )

    def handle(self, record):
        if record is None:
            return
        if error := record.error():
            # Other errors are for information, and the client goes on.
            if error.fatal() or error.code() == KafkaError._AUTO_OFFSET_RESET:
                raise KafkaException(error)
            return
        value = None if record.value() is None else record.value()[:64].decode(errors="replace")
        delivery = {"partition": record.partition(), "offset": record.offset(), "value": value}
        handling = self.ask(type="record", delivery=delivery)
        if handling == "throw":
            raise RuntimeError("The handler fails, as its case asks")
        if handling == "close":
            self.close()
            tell(type="closed-in-handler")
        elif handling:
            time.sleep(handling["blockMs"] / 1000)

    def ask(self, **question):
        """Waits for the suite's answer, and meanwhile makes the calls that it asks for."""
        tell(id=next(self.ids), **question)
        while (message := self.inbox.get())["type"] != "answer":
            self.perform(message)
        return message.get("handling")

    def perform(self, call):
        method, place = call["method"], TopicPartition(self.settings["topic"], *call["args"])
        try:
            if method == "commitAsync":
                self.commits[place.partition, place.offset] = call
                self.consumer.commit(offsets=[place], asynchronous=True)
            elif method == "commit":
                reply(call, first_error(self.consumer.commit(offsets=[place], asynchronous=False)))
            else:
                getattr(self.consumer, method)(place if method == "seek" else [place])
                reply(call)
        except Exception as failure:
            reply(call, failure)

    def committed(self, error, partitions):
        for each in partitions:
            if call := self.commits.pop((each.partition, each.offset), None):
                reply(call, error or each.error)

    def close(self):
        self.closing = True
        if self.closed.done():
            return
        try:
            self.consumer.close()
            self.closed.set_result(None)
        except Exception as failure:
            self.closed.set_exception(failure)


def start_producer(settings):
    idempotence = {"enable.idempotence": True} if "idempotent" in settings else {}
    producer = Producer({"bootstrap.servers": ",".join(settings["brokers"]), **idempotence})

    def report_deliveries():
        while True:
            producer.poll(0.1)

    threading.Thread(target=report_deliveries, daemon=True).start()
    return producer


def main():
    loop = producer = None
    for line in sys.stdin:
        call = json.loads(line)
        method = call.get("method")
        try:
            if method == "letGo":
                return
            if method == "describe":
                name = f"confluent-kafka-python {confluent_kafka.__version__}"
                tell(type="result", id=call["id"], value={"name": name, "features": FEATURES})
            elif method == "ping":
                reply(call)
            elif method == "start":
                loop = Loop(*call["args"])
                threading.Thread(target=loop.run, args=[call]).start()
            elif method == "close":
                loop.closing = True
                loop.closed.add_done_callback(lambda closed, call=call: reply(call, closed.exception()))
            elif method == "startProducer":
                producer = start_producer(*call["args"])
                reply(call)
            elif method == "send":
                producer.produce(**call["args"][0], on_delivery=lambda error, _, call=call: reply(call, error))
            else:
                loop.inbox.put(call)
        except Exception as failure:
            reply(call, failure)
    os._exit(1)


main()
