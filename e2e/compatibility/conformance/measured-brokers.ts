// The brokers whose results are published, and how to start each.
import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import type { ConformanceOptions } from '@tidemark/conformance'
import { KAFKA_3_VERSION, startKafka } from '../../support/kafka/index.ts'
import { installPython } from '../interop/toolchains.ts'
import { startKafkaTarget } from './kafka-target.ts'

type Target = AsyncDisposable & { options: ConformanceOptions }

/** Starts a program in `targets/` that prints its brokers and runs until its input ends. */
async function startProgram(name: string, folder: string, command: string, args: string[]): Promise<Target> {
  const cwd = fileURLToPath(new URL(`./targets/${folder}`, import.meta.url))
  const child = spawn(command, args, { cwd, stdio: ['pipe', 'pipe', 'inherit'] })
  for await (const brokers of createInterface({ input: child.stdout })) {
    return { options: { name, brokers }, [Symbol.asyncDispose]: async () => void child.stdin.end() }
  }
  throw new Error(`${command} ended without printing its brokers`)
}

export const TARGETS: Record<string, () => Promise<Target>> = {
  mock: async () => (await import('./mock-target.ts')).startMockTarget(),
  kafka: () => startKafkaTarget(),
  async 'kafka-defaults'() {
    const kafka = await startKafka()
    return {
      options: { name: 'Apache Kafka with its defaults', brokers: kafka.brokers },
      [Symbol.asyncDispose]: kafka.close,
    }
  },
  'kafka-3': () => startKafkaTarget(KAFKA_3_VERSION),
  async librdkafka() {
    return startProgram("librdkafka's mock", '', process.env.PYTHON ?? (await installPython()), [
      '-B',
      'librdkafka.py',
    ])
  },
  kfake: () => startProgram('kfake', 'kfake', 'go', ['run', '.']),
}
