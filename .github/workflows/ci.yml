name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: Node ${{ matrix.node }}, Kafka ${{ matrix.kafka }}
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        node: [20, 22, 24]
        kafka: [jvm]
        include:
          - node: 24
            kafka: container
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/setup-go@v5
        with:
          go-version-file: e2e/compatibility/interop/programs/franz-go/go.mod
          cache: false
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
        env:
          TIDEMARK_KAFKA: ${{ matrix.kafka }}
