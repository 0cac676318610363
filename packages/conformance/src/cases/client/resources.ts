import { setTimeout as delay } from 'node:timers/promises'
import { isConnected, usageOf } from '../../harness/process-usage.ts'
import { inBackground } from '../../probe/timeline.ts'
import { equal, Unsupported, within } from '../../run/verdict.ts'
import type { ClientCase, ClientContext, Consumer } from './client-context.ts'
import { serveBacklog, withoutFetchSessions } from './staged-logs.ts'

const MEMORY_LIMIT_MB = 256
const WATCH_MS = 4000
const CLOSE_LIMIT_MS = 20_000
const MAX_TIMERS_A_SECOND = 100
const MAX_WAKE_UPS_A_SECOND = 500
const MAX_PROCESSOR_PERCENT = 20
/** A runtime may go on compiling for a while after the first record. */
const IDLE_ATTEMPTS = 3

/** Skips the case unless the processes that the suite measures are those that talk to the cluster. */
async function requireMeasurable(t: ClientContext, consumer: Consumer): Promise<void> {
  if (process.platform !== 'linux') throw new Unsupported("needs Linux, to measure the client's processes")
  await t.until('the consumer fetches', () => consumer.wire.seen('Fetch').length > 0)
  if (!(await t.within(2000, 'finding the client', () => isConnected(consumer.pid, consumer.wire.ports))))
    throw new Unsupported("needs a client that runs in the adapter's process, or in one that it starts")
}

async function idleLoad(t: ClientContext, consumer: Consumer): Promise<{ wakeUps: number; percent: number }> {
  const [before, startedAt] = [usageOf(consumer.pid), performance.now()]
  await t.within(WATCH_MS / 2, 'on a quiet topic', () => false)
  const [after, ms] = [usageOf(consumer.pid), performance.now() - startedAt]
  return {
    wakeUps: Math.round(((after.wakeUps - before.wakeUps) * 1000) / ms),
    percent: Math.round(((after.processorMs - before.processorMs) * 100) / ms),
  }
}

const consuming = (t: ClientContext, consumer: Consumer): Promise<void> => {
  consumer.start()
  return t.delivers('the record', consumer, [0])
}

/** Each brings a consumer to the moment at which it is closed. */
const MOMENTS: Record<string, (t: ClientContext, consumer: Consumer) => Promise<void>> = {
  async 'during a join'(t, consumer) {
    const gate = consumer.wire.hold('JoinGroup')
    consumer.start()
    await t.until('the consumer joins', () => gate.reached)
  },
  'during a long poll': consuming,
  async 'with the brokers gone'(t, consumer) {
    await consuming(t, consumer)
    consumer.mustLive = false
    await consumer.wire.close()
  },
  async 'inside a handler'(t, consumer) {
    consumer.handler = () => 'close'
    consumer.mustLive = false
    await consuming(t, consumer)
  },
}

/** What goes wrong when a consumer is closed twice at that moment, or null. */
async function closingFault(t: ClientContext, moment: string, consumer: Consumer): Promise<string | null> {
  consumer.mustLive = false
  const inTime = (isMet: () => boolean): Promise<boolean> =>
    t.within(CLOSE_LIMIT_MS, `closing ${moment}`, isMet)
  if (moment === 'inside a handler' && !(await inTime(() => consumer.closedInHandler))) return 'close hangs'
  for (const which of ['close', 'a second close']) {
    // With no broker to tell, a close may well reject. It must only end.
    const call = consumer.call('close')
    if (!(await inTime(() => call.state !== 'pending'))) return `${which} hangs`
  }
  if (consumer.hasExited) return `the process dies: ${consumer.stoppedBy}`
  consumer.call('letGo')
  return (await inTime(() => consumer.hasExited)) ? null : 'the process stays alive'
}

export const resourceCases: ClientCase[] = [
  {
    id: 'F16',
    title: 'A backlog does not fill the memory',
    rule: `With 500 MB waiting in 50 partitions and a slow handler, the adapter's processes together stay under ${MEMORY_LIMIT_MB} MB for the first seconds, also if the records are highly compressed.`,
    slow: true,
    async run(t) {
      const scene = await t.scene({ partitions: 50 })
      for (const compression of ['none', 'gzip'] as const) {
        const consumer = await t.consumer({ ...scene, group: await t.group() })
        withoutFetchSessions(consumer.wire)
        serveBacklog(consumer.wire, compression)
        consumer.handler = () => delay(100, undefined)
        consumer.start()
        await requireMeasurable(t, consumer)
        let peakMb = 0
        const isOverLimit = (): boolean => {
          peakMb = Math.max(peakMb, Math.round(usageOf(consumer.pid).residentBytes / 2 ** 20))
          return peakMb > MEMORY_LIMIT_MB
        }
        // A client may take long to unpack its first fetch, so growing counts as progress.
        while (consumer.deliveries.length === 0 && peakMb <= MEMORY_LIMIT_MB) {
          const before = peakMb
          await t.until(
            'the backlog is being read',
            () => isOverLimit() || peakMb > before || consumer.deliveries.length > 0,
          )
        }
        await t.within(WATCH_MS, 'with a backlog', isOverLimit)
        within(`the resident megabytes with compression ${compression}`, peakMb, { max: MEMORY_LIMIT_MB })
        consumer.mustLive = false
        await consumer.kill()
      }
    },
  },
  {
    id: 'F20',
    title: 'Closing ends, and lets the process end',
    rule: `A consumer is closed during a join, during a long poll, with the brokers gone, and inside a handler. Each close, a second one and then the process end within ${CLOSE_LIMIT_MS / 1000} seconds each.`,
    slow: true,
    async run(t) {
      const faults: Promise<string[]>[] = []
      for (const [moment, reach] of Object.entries(MOMENTS)) {
        const consumer = await t.consumer(await t.scene({ records: 1 }), { fetchMaxWaitMs: undefined })
        await reach(t, consumer)
        const fault = closingFault(t, moment, consumer).then((what) =>
          what === null ? [] : [`${moment}, ${what}`],
        )
        faults.push(inBackground(fault))
      }
      equal('the faults in closing', (await Promise.all(faults)).flat(), [])
    },
  },
  {
    id: 'F21',
    title: 'An idle consumer is idle',
    rule: `On a quiet topic, the threads of the adapter's processes wake at most ${MAX_WAKE_UPS_A_SECOND} times a second in all, and use at most ${MAX_PROCESSOR_PERCENT}% of a core. A Node client also runs at most ${MAX_TIMERS_A_SECOND} timer callbacks a second.`,
    async run(t) {
      const consumer = await t.consumer(await t.scene({ records: 1 }), {
        commitIntervalMs: undefined,
        fetchMaxWaitMs: undefined,
      })
      await consuming(t, consumer)
      if (t.isNodeAdapter) {
        const count = await t.succeeds('counting timers', consumer.call('countTimers', WATCH_MS))
        within('the timer callbacks a second', Math.round(count / (WATCH_MS / 1000)), {
          max: MAX_TIMERS_A_SECOND,
        })
      }
      await requireMeasurable(t, consumer)
      let load = await idleLoad(t, consumer)
      for (let attempt = 1; attempt < IDLE_ATTEMPTS; attempt++) {
        if (load.wakeUps <= MAX_WAKE_UPS_A_SECOND && load.percent <= MAX_PROCESSOR_PERCENT) break
        load = await idleLoad(t, consumer)
      }
      within('the wake-ups a second', load.wakeUps, { max: MAX_WAKE_UPS_A_SECOND })
      within('the percentage of a core', load.percent, { max: MAX_PROCESSOR_PERCENT })
    },
  },
]
