import { spawnSync } from 'node:child_process'

/** Where real Kafka comes from. */
export type KafkaSource =
  | { kind: 'jvm' }
  | { kind: 'container' }
  | { kind: 'running'; brokers: string[] }
  | { kind: 'none'; reason: string }

const installed = new Map<string, boolean>()

function works(command: string, ...args: string[]): boolean {
  const known = installed.get(command) ?? spawnSync(command, args, { stdio: 'ignore' }).status === 0
  installed.set(command, known)
  return known
}

/** Whether Kafka's jars can be fetched and run here. It looks the commands up and starts no JVM. */
export function hasJava(): boolean {
  return works('sh', '-c', 'command -v java && command -v mvn')
}

/** Reads `TIDEMARK_KAFKA`, or picks a source from what is installed. */
export function kafkaSource(setting: string | undefined = process.env.TIDEMARK_KAFKA): KafkaSource {
  if (!setting) {
    if (hasJava()) return { kind: 'jvm' }
    // The containers share the host's network, which only Linux offers by default.
    if (process.platform === 'linux' && works('docker', 'info')) return { kind: 'container' }
    return { kind: 'none', reason: 'neither Java with Maven nor Docker on Linux was found' }
  }
  if (setting === 'jvm' || setting === 'container') return { kind: setting }
  if (setting === 'none') return { kind: 'none', reason: 'TIDEMARK_KAFKA=none' }
  const brokers = setting.split(',').map((address) => address.trim())
  if (brokers.every((address) => /^\S+:\d{1,5}$/.test(address))) return { kind: 'running', brokers }
  throw new Error(`TIDEMARK_KAFKA must be jvm, container, none or a list of host:port, not "${setting}"`)
}

/** Whether `startKafka` can start a cluster of its own. */
export function canStartKafka(): boolean {
  return ['jvm', 'container'].includes(kafkaSource().kind)
}
