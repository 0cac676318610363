// franz-go for the conformance suite: the usual PollFetches loop.
//
//	go build -o adapter . && tidemark conformance --mock --client-command ./adapter
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

type object = map[string]any

type message struct {
	Type, Method string
	ID           int64
	Args         []json.RawMessage
	Handling     any
}

type settings struct {
	Brokers                                              []string
	GroupID, Topic, Isolation, InstanceID, Protocol      string
	StartFrom                                            any
	AutoCommit                                           bool
	SessionTimeoutMs, HeartbeatIntervalMs                time.Duration
	CommitIntervalMs, RebalanceTimeoutMs, FetchMaxWaitMs time.Duration
}

var (
	features = []string{"commit", "commit-async", "seek", "pause", "start-from-time", "start-or-fail",
		"revoke-callback", "loss-report", "static-membership", "consumer-protocol", "producer"}
	always  = context.Background()
	output  sync.Mutex
	lastID  atomic.Int64
	answers sync.Map

	client        *kgo.Client
	given         settings
	running, stop = context.WithCancel(always)
	closed        = make(chan struct{})
	// Offsets may be set only between polls, so the loop does it.
	seeks = make(chan message, 16)
)

func tell(fields object) {
	output.Lock()
	defer output.Unlock()
	json.NewEncoder(os.Stdout).Encode(fields)
}

func reply(call message, err error) {
	result := object{"type": "result", "id": call.ID}
	if err != nil {
		result["error"] = err.Error()
	}
	tell(result)
}

func ask(question object) any {
	id, answer := lastID.Add(1), make(chan any, 1)
	answers.Store(id, answer)
	question["id"] = id
	tell(question)
	return <-answer
}

func argument[T any](call message, index int) (value T) {
	if err := json.Unmarshal(call.Args[index], &value); err != nil {
		log.Fatal(err)
	}
	return value
}

func position(call message) map[string]map[int32]kgo.EpochOffset {
	offset := kgo.EpochOffset{Epoch: -1, Offset: argument[int64](call, 1)}
	return map[string]map[int32]kgo.EpochOffset{given.Topic: {argument[int32](call, 0): offset}}
}

func startOffset() kgo.Offset {
	switch given.StartFrom {
	case "earliest":
		return kgo.NewOffset().AtStart()
	case "latest":
		return kgo.NewOffset().AtEnd()
	case "fail":
		return kgo.NewOffset().AtCommitted()
	}
	return kgo.NewOffset().AfterMilli(int64(given.StartFrom.(object)["timestampMs"].(float64)))
}

func consumerOptions() []kgo.Opt {
	options := []kgo.Opt{
		kgo.SeedBrokers(given.Brokers...),
		kgo.ConsumerGroup(given.GroupID),
		kgo.ConsumeTopics(given.Topic),
		kgo.ConsumeResetOffset(startOffset()),
		kgo.SessionTimeout(given.SessionTimeoutMs * time.Millisecond),
		kgo.HeartbeatInterval(given.HeartbeatIntervalMs * time.Millisecond),
		kgo.OnPartitionsLost(func(context.Context, *kgo.Client, map[string][]int32) { tell(object{"type": "lost"}) }),
	}
	add := func(wanted bool, option kgo.Opt) {
		if wanted {
			options = append(options, option)
		}
	}
	add(given.Isolation == "read_committed", kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	add(given.AutoCommit && given.CommitIntervalMs > 0, kgo.AutoCommitInterval(given.CommitIntervalMs*time.Millisecond))
	add(given.RebalanceTimeoutMs > 0, kgo.RebalanceTimeout(given.RebalanceTimeoutMs*time.Millisecond))
	add(given.FetchMaxWaitMs > 0, kgo.FetchMaxWait(given.FetchMaxWaitMs*time.Millisecond))
	add(given.InstanceID != "", kgo.InstanceID(given.InstanceID))
	add(given.Protocol == "consumer", kgo.ServerSideBalancer())
	add(!given.AutoCommit, kgo.DisableAutoCommit())
	// A callback would replace the one with which the client commits by itself.
	add(!given.AutoCommit, kgo.OnPartitionsRevoked(func(context.Context, *kgo.Client, map[string][]int32) {
		ask(object{"type": "revoked"})
	}))
	return options
}

func consume() {
	defer close(closed)
	defer client.Close()
	for running.Err() == nil {
		for len(seeks) > 0 {
			call := <-seeks
			client.SetOffsets(position(call))
			reply(call, nil)
		}
		poll, cancel := context.WithTimeout(running, 100*time.Millisecond)
		fetches := client.PollFetches(poll)
		cancel()
		// The client retries by itself after most errors, so a program only logs them.
		if err := fetches.Err(); err != nil && !errors.Is(err, poll.Err()) && !errors.Is(err, context.DeadlineExceeded) {
			log.Print(err)
			if given.StartFrom == "fail" {
				tell(object{"type": "stopped", "error": err.Error()})
				return
			}
		}
		for records := fetches.RecordIter(); !records.Done() && len(seeks) == 0; {
			if !handle(records.Next()) {
				return
			}
		}
	}
}

// handle returns whether the loop goes on.
func handle(record *kgo.Record) bool {
	delivery := object{"partition": record.Partition, "offset": record.Offset, "value": nil}
	if record.Value != nil {
		delivery["value"] = string(record.Value[:min(64, len(record.Value))])
	}
	handling := ask(object{"type": "record", "delivery": delivery})
	if block, ok := handling.(object); ok {
		time.Sleep(time.Duration(block["blockMs"].(float64)) * time.Millisecond)
		return true
	}
	switch handling {
	case "throw":
		tell(object{"type": "stopped", "error": "The handler fails, as its case asks"})
	case "close":
		client.Close()
		tell(object{"type": "closed-in-handler"})
	}
	return handling == nil
}

func commit(call message) {
	done := func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, response *kmsg.OffsetCommitResponse, err error) {
		if err == nil && len(response.Topics) > 0 {
			err = kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
		}
		reply(call, err)
	}
	if call.Method == "commit" {
		client.CommitOffsetsSync(always, position(call), done)
	} else {
		client.CommitOffsets(always, position(call), done)
	}
}

func name() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if module.Path == "github.com/twmb/franz-go" {
				return "franz-go " + module.Version[1:]
			}
		}
	}
	return "franz-go"
}

func perform(call message) {
	var err error
	switch call.Method {
	case "describe":
		tell(object{"type": "result", "id": call.ID, "value": object{"name": name(), "features": features}})
	case "ping":
		reply(call, nil)
	case "start":
		given = argument[settings](call, 0)
		if client, err = kgo.NewClient(consumerOptions()...); err == nil {
			go consume()
		}
		reply(call, err)
	case "close":
		stop()
		go func() { <-closed; reply(call, nil) }()
	case "commit", "commitAsync":
		go commit(call)
	case "seek":
		seeks <- call
	case "pause":
		client.PauseFetchPartitions(map[string][]int32{given.Topic: {argument[int32](call, 0)}})
		reply(call, nil)
	case "resume":
		client.ResumeFetchPartitions(map[string][]int32{given.Topic: {argument[int32](call, 0)}})
		reply(call, nil)
	case "startProducer":
		// The producer is idempotent by default.
		client, err = kgo.NewClient(kgo.SeedBrokers(argument[settings](call, 0).Brokers...))
		reply(call, err)
	case "send":
		fields := argument[map[string]*string](call, 0)
		record := &kgo.Record{Topic: *fields["topic"], Value: []byte(*fields["value"])}
		if key := fields["key"]; key != nil {
			record.Key = []byte(*key)
		}
		client.Produce(always, record, func(_ *kgo.Record, err error) { reply(call, err) })
	default:
		reply(call, errors.New("unknown call "+call.Method))
	}
}

func main() {
	for input := json.NewDecoder(os.Stdin); ; {
		var next message
		if input.Decode(&next) != nil || next.Method == "letGo" {
			return
		}
		if next.Type == "call" {
			perform(next)
		} else if answer, ok := answers.LoadAndDelete(next.ID); ok {
			answer.(chan any) <- next.Handling
		}
	}
}
