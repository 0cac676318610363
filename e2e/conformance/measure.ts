// Runs the broker suite against one target and prints the report, for the table in docs/conformance.md.
// Usage: tsx e2e/conformance/measure.ts TARGET [CASE_OR_GROUP...]
import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { type ConformanceOptions, formatReport, formatResult, runConformance } from '@tidemark/conformance'
import { KAFKA_3_VERSION, startKafka } from '../kafka/index.ts'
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

const TARGETS: Record<string, () => Promise<Target>> = {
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
  librdkafka: () => startProgram("librdkafka's mock", '', process.env.PYTHON ?? 'python3', ['librdkafka.py']),
  kfake: () => startProgram('kfake', 'kfake', 'go', ['run', '.']),
}

const [name = '', ...only] = process.argv.slice(2)
const start = TARGETS[name]
if (!start) throw new Error(`Name a target: ${Object.keys(TARGETS).join(', ')}`)
await using target = await start()
const report = await runConformance({
  ...target.options,
  only: only.length > 0 ? only : undefined,
  onProgress: ({ result, finished, total }) => console.error(`${finished}/${total} ${formatResult(result)}`),
})
process.stdout.write(formatReport(report))
