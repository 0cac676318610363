// franz-go, driven by the commands in ../../README.md.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

var (
	input  = bufio.NewScanner(os.Stdin)
	always = context.Background()
	codecs = map[string]kgo.CompressionCodec{
		"none":   kgo.NoCompression(),
		"gzip":   kgo.GzipCompression(),
		"snappy": kgo.SnappyCompression(),
		"lz4":    kgo.Lz4Compression(),
		"zstd":   kgo.ZstdCompression(),
	}
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func options(more ...kgo.Opt) []kgo.Opt {
	logger := kgo.BasicLogger(os.Stderr, kgo.LogLevelWarn, nil)
	return append(more, kgo.SeedBrokers(strings.Split(os.Args[1], ",")...), kgo.WithLogger(logger))
}

func memberOptions(topic, group string, more ...kgo.Opt) []kgo.Opt {
	return options(append(more,
		kgo.ConsumeTopics(topic),
		kgo.ConsumerGroup(group),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.FetchMaxWait(100*time.Millisecond),
		kgo.HeartbeatInterval(200*time.Millisecond),
	)...)
}

func produce(topic, codec string, from, count int) {
	client := must(kgo.NewClient(options(kgo.ProducerBatchCompression(codecs[codec]))...))
	defer client.Close()
	var records []*kgo.Record
	for n := from; n < from+count; n++ {
		records = append(records, &kgo.Record{
			Topic:   topic,
			Key:     fmt.Appendf(nil, "key-%d", n),
			Value:   []byte(strings.Repeat(fmt.Sprintf("value-%d;", n), 20)),
			Headers: []kgo.RecordHeader{{Key: "n", Value: []byte(strconv.Itoa(n))}},
		})
	}
	check(client.ProduceSync(always, records...).FirstErr())
}

func join(topic, group, protocol string) {
	owned := map[int32]bool{}
	report := func() { fmt.Println("assigned", strings.Trim(fmt.Sprint(slices.Sorted(maps.Keys(owned))), "[]")) }
	more := []kgo.Opt{
		kgo.DisableAutoCommit(),
		kgo.BlockRebalanceOnPoll(),
		kgo.OnPartitionsAssigned(func(_ context.Context, _ *kgo.Client, added map[string][]int32) {
			for _, partition := range added[topic] {
				owned[partition] = true
			}
			report()
		}),
		kgo.OnPartitionsRevoked(func(_ context.Context, _ *kgo.Client, removed map[string][]int32) {
			for _, partition := range removed[topic] {
				delete(owned, partition)
			}
			report()
		}),
	}
	if protocol == "consumer" {
		more = append(more, kgo.ServerSideBalancer())
	}
	client := must(kgo.NewClient(memberOptions(topic, group, more...)...))
	defer client.CloseAllowingRebalance()
	staying, leave := context.WithCancel(always)
	go func() { input.Scan(); leave() }()
	for staying.Err() == nil {
		fetches := client.PollFetches(staying)
		if err := fetches.Err(); !errors.Is(err, context.Canceled) {
			check(err)
		}
		for _, record := range fetches.Records() {
			fmt.Printf("record %d %d %s %s %s\n", record.Partition, record.Offset, record.Key, record.Value, record.Headers[0].Value)
		}
		check(client.CommitUncommittedOffsets(always))
		client.AllowRebalance()
	}
}

func share(topic, group string) {
	client := must(kgo.NewClient(options(
		kgo.ConsumeTopics(topic),
		kgo.ShareGroup(group),
		kgo.FetchMaxWait(100*time.Millisecond),
		kgo.ShareAckCallback(func(_ *kgo.Client, results kgo.ShareAckResults) {
			for _, result := range results {
				check(result.Err)
			}
		}),
	)...))
	defer client.Close()
	staying, leave := context.WithCancel(always)
	go func() { input.Scan(); leave() }()
	for staying.Err() == nil {
		fetches := client.PollFetches(staying)
		if err := fetches.Err(); !errors.Is(err, context.Canceled) {
			check(err)
		}
		for _, record := range fetches.Records() {
			n := must(strconv.Atoi(strings.TrimPrefix(string(record.Key), "key-")))
			if n%4 == 3 {
				record.Ack(kgo.AckRenew)
				check(client.FlushAcks(always))
			}
			fmt.Println("delivery", n, record.DeliveryCount())
			switch {
			case n%4 == 1 && record.DeliveryCount() == 1:
				record.Ack(kgo.AckRelease)
			case n%4 == 2:
				record.Ack(kgo.AckReject)
			default:
				record.Ack(kgo.AckAccept)
			}
		}
		check(client.FlushAcks(always))
	}
}

func copyRecords(source, target, group string, count int, outcome string) {
	session := must(kgo.NewGroupTransactSession(memberOptions(source, group, kgo.TransactionalID(group))...))
	defer session.Close()
	check(session.Begin())
	for count > 0 {
		fetches := session.PollFetches(always)
		check(fetches.Err())
		for _, record := range fetches.Records() {
			copied := &kgo.Record{Topic: target, Key: record.Key, Value: record.Value, Headers: record.Headers}
			check(session.ProduceSync(always, copied).FirstErr())
			count--
		}
	}
	wanted := outcome == "commit"
	if must(session.End(always, kgo.TransactionEndTry(wanted))) != wanted {
		log.Fatal("the transaction did not ", outcome)
	}
}

func main() {
	for input.Scan() {
		word := strings.Fields(input.Text())
		switch word[0] {
		case "produce":
			produce(word[1], word[2], must(strconv.Atoi(word[3])), must(strconv.Atoi(word[4])))
		case "join":
			join(word[1], word[2], word[3])
		case "share":
			share(word[1], word[2])
		case "copy":
			copyRecords(word[1], word[2], word[3], must(strconv.Atoi(word[4])), word[5])
		default:
			log.Fatal("unknown command ", word[0])
		}
		fmt.Println("done")
	}
}
