// Runs one job of the benchmark with franz-go, and prints what it measured. The job is JSON on standard input.
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"encoding/json"
	"log"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

type job struct {
	Kind, Topic, GroupID, CA string
	Brokers, Keys, Values    []string
	Count                    int
	Batching                 struct{ Records, InFlight int }
}

type meter struct {
	startedAt time.Time
	cpuMicros float64
}

func startMeter() meter {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return meter{time.Now(), float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1000}
}

func (start meter) read(records int) map[string]float64 {
	end := startMeter()
	seconds := end.startedAt.Sub(start.startedAt).Seconds()
	return map[string]float64{
		"ms":               seconds * 1000,
		"recordsPerSecond": float64(records) / seconds,
		"cpuMicros":        (end.cpuMicros - start.cpuMicros) / float64(records),
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func connect(work job, options ...kgo.Opt) *kgo.Client {
	options = append(options, kgo.SeedBrokers(work.Brokers...))
	if work.CA != "" {
		authorities := x509.NewCertPool()
		authorities.AppendCertsFromPEM([]byte(work.CA))
		options = append(options, kgo.DialTLSConfig(&tls.Config{RootCAs: authorities}))
	}
	client, err := kgo.NewClient(options...)
	check(err)
	return client
}

func toBytes(texts []string) (all [][]byte) {
	for _, text := range texts {
		all = append(all, []byte(text))
	}
	return all
}

func produce(work job) map[string]float64 {
	client := connect(work, kgo.ProducerBatchCompression(kgo.NoCompression()))
	defer client.Close()
	keys, values := toBytes(work.Keys), toBytes(work.Values)
	send := func(from, to int) {
		records := make([]*kgo.Record, 0, to-from)
		for index := from; index < to; index++ {
			records = append(records, &kgo.Record{Topic: work.Topic, Key: keys[index%len(keys)], Value: values[index%len(values)]})
		}
		check(client.ProduceSync(context.Background(), records...).FirstErr())
	}
	send(0, 1)
	start := startMeter()
	var calls atomic.Int64
	var lanes sync.WaitGroup
	for range work.Batching.InFlight {
		lanes.Go(func() {
			for {
				from := 1 + int(calls.Add(1)-1)*work.Batching.Records
				if from >= work.Count {
					return
				}
				send(from, min(work.Count, from+work.Batching.Records))
			}
		})
	}
	lanes.Wait()
	return start.read(work.Count - 1)
}

// The hash of Tally in workload.ts.
func hash(key, value []byte) uint32 {
	word := binary.LittleEndian.Uint32
	valueHash := word(value)*31 + word(value[len(value)-4:]) + uint32(len(value))
	mixed := (word(key[len(key)-4:])*0x5bd1e995 ^ valueHash) * 0x2c1b3c6d
	return mixed ^ mixed>>15
}

func consume(work job) map[string]float64 {
	var start atomic.Pointer[meter]
	assigned := func(context.Context, *kgo.Client, map[string][]int32) {
		now := startMeter()
		start.CompareAndSwap(nil, &now)
	}
	client := connect(work, kgo.ConsumerGroup(work.GroupID), kgo.ConsumeTopics(work.Topic), kgo.OnPartitionsAssigned(assigned))
	defer client.Close()
	var count int
	var checksum uint32
	for count < work.Count {
		fetches := client.PollFetches(context.Background())
		check(fetches.Err())
		fetches.EachRecord(func(record *kgo.Record) {
			checksum += hash(record.Key, record.Value)
			count++
		})
	}
	sample := start.Load().read(work.Count)
	sample["count"], sample["checksum"] = float64(count), float64(checksum&0x3fffffff)
	return sample
}

func main() {
	var work job
	check(json.NewDecoder(os.Stdin).Decode(&work))
	run := map[string]func(job) map[string]float64{"produce": produce, "consume": consume}[work.Kind]
	check(json.NewEncoder(os.Stdout).Encode(run(work)))
}
