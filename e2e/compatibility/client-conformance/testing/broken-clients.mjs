// Tidemark's adapter with one deliberate fault, which a test names by passing `--conditions=FAULT` in `execArgv`.
import { setTimeout as delay } from 'node:timers/promises'
import { builtInAdapter } from '@tidemark/conformance'

const sound = builtInAdapter('tidemark')

/** A consumer whose automatic commits are replaced by what `onFinished` and `onClose` do. */
function committingByHand(settings, program, { onFinished, onClose }) {
  const consumer = sound.consumer(
    { ...settings, autoCommit: false },
    {
      ...program,
      async onRecord(record) {
        await program.onRecord(record)
        await onFinished(consumer, record)
      },
    },
  )
  return { ...consumer, close: () => Promise.resolve(onClose?.(consumer)).then(consumer.close) }
}

const FAULTS = {
  'commits-on-fetch'(settings, program) {
    let queue = Promise.resolve()
    // Taking a record into a queue counts as finishing it, so everything fetched is committed.
    const onRecord = async (record) => {
      queue = queue.then(() => program.onRecord(record))
    }
    return sound.consumer({ ...settings, commitIntervalMs: 50 }, { ...program, onRecord })
  },
  'one-too-low': (settings, program) =>
    committingByHand(settings, program, {
      onFinished: (consumer, { partition, offset }) => consumer.commit(partition, offset),
    }),
  'one-too-high': (settings, program) =>
    committingByHand(settings, program, {
      onFinished(consumer, { partition, offset }) {
        // The client refuses to pass a record whose handler still runs.
        if (offset === 41n) void delay(10).then(() => consumer.commit(partition, offset + 2n))
      },
    }),
  'retries-async-commits'(settings, program) {
    const consumer = sound.consumer(settings, program)
    const commitAsync = (...position) =>
      consumer.commitAsync(...position).catch(() => delay(50).then(() => commitAsync(...position)))
    return { ...consumer, commitAsync }
  },
  'commits-only-on-close'(settings, program) {
    const finished = new Map()
    return committingByHand(settings, program, {
      onFinished: (_, { partition, offset }) => finished.set(partition, offset + 1n),
      onClose: (consumer) =>
        Promise.allSettled([...finished].map((position) => consumer.commit(...position))),
    })
  },
  'hides-commit-errors'(settings, program) {
    const consumer = sound.consumer(settings, program)
    return { ...consumer, commit: (...position) => consumer.commit(...position).catch(() => {}) }
  },
  'delivers-aborted-records': (settings, program) =>
    sound.consumer({ ...settings, isolation: 'read_uncommitted' }, program),
  'spins-a-timer'(settings, program) {
    for (let count = 0; count < 50; count++) setInterval(() => {}, 1)
    return sound.consumer(settings, program)
  },
}

const fault = process.execArgv.find((flag) => flag.startsWith('--conditions='))?.split('=')[1]

export default { ...sound, name: `Tidemark that ${fault}`, consumer: FAULTS[fault] }
