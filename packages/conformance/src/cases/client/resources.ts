import { setTimeout as delay } from 'node:timers/promises'
import { inBackground } from '../../probe/timeline.ts'
import { equal, within } from '../../run/verdict.ts'
import type { ClientCase, ClientContext, Consumer } from './client-context.ts'
import { serveBacklog, withoutFetchSessions } from './staged-logs.ts'

const MEMORY_LIMIT_MB = 256
const WATCH_MS = 4000
const CLOSE_LIMIT_MS = 20_000
const MAX_TIMERS_A_SECOND = 100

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
    rule: `With 500 MB waiting in 50 partitions and a slow handler, the process stays under ${MEMORY_LIMIT_MB} MB for the first seconds, also if the records are highly compressed.`,
    slow: true,
    async run(t) {
      const scene = await t.scene({ partitions: 50 })
      for (const compression of ['none', 'gzip'] as const) {
        const consumer = await t.consumer({ ...scene, group: await t.group() })
        withoutFetchSessions(consumer.wire)
        serveBacklog(consumer.wire, compression)
        consumer.handler = () => delay(100, undefined)
        consumer.start()
        let peakMb = 0
        const isOverLimit = async (): Promise<boolean> => {
          const bytes = await t.succeeds('reading the memory in use', consumer.call('residentBytes'))
          peakMb = Math.max(peakMb, Math.round(bytes / 2 ** 20))
          return peakMb > MEMORY_LIMIT_MB
        }
        // A client may take long to unpack its first fetch, so growing counts as progress.
        while (consumer.deliveries.length === 0 && peakMb <= MEMORY_LIMIT_MB) {
          const before = peakMb
          await t.until(
            'the backlog is being read',
            async () => (await isOverLimit()) || peakMb > before || consumer.deliveries.length > 0,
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
    rule: `On a quiet topic, the process runs at most ${MAX_TIMERS_A_SECOND} timer callbacks a second.`,
    async run(t) {
      const consumer = await t.consumer(await t.scene({ records: 1 }), {
        commitIntervalMs: undefined,
        fetchMaxWaitMs: undefined,
      })
      await consuming(t, consumer)
      const count = await t.succeeds('counting timers', consumer.call('countTimers', WATCH_MS))
      within('the timer callbacks a second', Math.round(count / (WATCH_MS / 1000)), {
        max: MAX_TIMERS_A_SECOND,
      })
    },
  },
]
