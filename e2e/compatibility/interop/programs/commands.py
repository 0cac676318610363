"""The command loop of ../README.md, for the Python clients."""

import sys
import threading

BROKERS = sys.argv[1]


def say(*words):
    print(*(word.decode() if isinstance(word, bytes) else word for word in words), flush=True)


def numbered(first, count):
    for n in range(int(first), int(first) + int(count)):
        yield {
            "key": f"key-{n}".encode(),
            "value": f"value-{n};".encode() * 20,
            "headers": [("n", str(n).encode())],
        }


def until_next_line():
    reader = threading.Thread(target=sys.stdin.readline, daemon=True)
    reader.start()
    while reader.is_alive():
        yield


def serve(**commands):
    while line := sys.stdin.readline():
        name, *arguments = line.split()
        commands[name](*arguments)
        say("done")
