// The program of a client's process: it loads one adapter, and does what the suite says. It is not an API.
import { createHook, executionAsyncResource } from 'node:async_hooks'
import { setTimeout as delay } from 'node:timers/promises'
import { inspect } from 'node:util'
import { BUILT_IN_ADAPTERS } from './adapters/built-in.ts'
import type {
  AdapterConsumer,
  AdapterProducer,
  AdapterProgram,
  ClientAdapter,
} from './adapters/client-adapter.ts'
import type { FromHost, Handling, HostCalls, ToHost } from './harness/messages.ts'

const MAX_VALUE_BYTES = 64

const answers = new Map<number, (handling: Handling) => void>()
let nextId = 0
let consumer: AdapterConsumer | undefined
let producer: AdapterProducer | undefined

function tell(message: FromHost): void {
  process.send?.(message, () => {})
}

function ask(message: (id: number) => FromHost): Promise<Handling> {
  return new Promise((resolve) => {
    answers.set(++nextId, resolve)
    tell(message(nextId))
  })
}

function describeError(error: unknown): string {
  if (!(error instanceof Error)) return inspect(error)
  const inner = (error as Partial<AggregateError>).errors?.[0] ?? error.cause
  return inner instanceof Error && !error.message.includes(inner.message)
    ? `${error.message} (${describeError(inner)})`
    : error.message
}

async function importAdapter(source: string): Promise<ClientAdapter> {
  const builtIn = BUILT_IN_ADAPTERS.get(source)
  if (builtIn) return builtIn()
  // The build turns a plain import() into require(), which refuses a module with a top-level await.
  const loaded = await new Function('url', 'return import(url)')(source)
  const adapter = (loaded.default?.default ?? loaded.default) as Partial<ClientAdapter> | undefined
  if (
    typeof adapter?.name !== 'string' ||
    !Array.isArray(adapter.features) ||
    typeof adapter.consumer !== 'function'
  )
    throw new Error('its default export must be an object with "name", "features" and "consumer"')
  return adapter as ClientAdapter
}

const program: AdapterProgram = {
  async onRecord({ partition, offset, value: bytes }) {
    const value = bytes ? Buffer.from(bytes.subarray(0, MAX_VALUE_BYTES)).toString() : null
    const handling = await ask((id) => ({
      type: 'record',
      id,
      delivery: { partition, offset: Number(offset), value },
    }))
    if (handling === 'throw') throw new Error('The handler fails, as its case asks')
    if (handling === 'close') {
      await consumer?.close()
      tell({ type: 'closed-in-handler' })
    } else if (handling) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, handling.blockMs)
  },
  onRevoked: async () => void (await ask((id) => ({ type: 'revoked', id }))),
  onLost: () => tell({ type: 'lost' }),
  onError: (error) => tell({ type: 'stopped', error: describeError(error) }),
}

async function use(method: keyof AdapterConsumer, ...args: unknown[]): Promise<void> {
  if (typeof consumer?.[method] !== 'function') {
    // A mere rejection could pass for the client's refusal of a commit.
    const error = new Error(`the adapter's consumer has no method "${method}"`)
    program.onError(error)
    throw error
  }
  await Reflect.apply(consumer[method], consumer, args)
}

type Calls = {
  [Name in keyof HostCalls]: (...args: Parameters<HostCalls[Name]>) => Promise<ReturnType<HostCalls[Name]>>
}

function callsOn(adapter: ClientAdapter): Calls {
  return {
    describe: async () => ({ name: adapter.name, features: [...adapter.features] }),
    start(settings) {
      consumer = adapter.consumer(settings, program)
      return use('start')
    },
    close: () => use('close'),
    commit: (partition, nextOffset) => use('commit', partition, BigInt(nextOffset)),
    commitAsync: (partition, nextOffset) => use('commitAsync', partition, BigInt(nextOffset)),
    seek: (partition, nextOffset) => use('seek', partition, BigInt(nextOffset)),
    pause: (partition) => use('pause', partition),
    resume: (partition) => use('resume', partition),
    async startProducer(settings) {
      if (!adapter.producer) throw new Error('the adapter has no method "producer"')
      producer = await adapter.producer(settings)
    },
    send: async (record) => void (await producer?.send(record)),
    async ping() {},
    async countTimers(ms) {
      let count = 0
      const hook = createHook({
        before: () => void (executionAsyncResource().constructor?.name === 'Timeout' && count++),
      })
      hook.enable()
      await delay(ms)
      hook.disable()
      return count
    },
    letGo: async () => process.channel?.unref(),
  }
}

function serve(source: string): void {
  let calls: Promise<Calls> | undefined
  async function answer({ id, method, args }: Extract<ToHost, { type: 'call' }>): Promise<void> {
    try {
      calls ??= importAdapter(source).then(callsOn)
      tell({ type: 'result', id, value: await Reflect.apply((await calls)[method], undefined, args) })
    } catch (error) {
      tell({ type: 'result', id, error: describeError(error) })
    }
  }
  process.on('message', (message: ToHost) => {
    // A call waits a turn, so that the client has seen the end of each handler that was answered before it.
    if (message.type === 'call') return void setImmediate(answer, message)
    answers.get(message.id)?.(message.handling)
    answers.delete(message.id)
  })
  // The suite has died. A native client can hold up an ordinary exit.
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'))
  process.on('uncaughtExceptionMonitor', (error) =>
    program.onError(new Error('an uncaught exception', { cause: error })),
  )
}

if (require.main === module && process.argv[2] !== undefined) serve(process.argv[2])
