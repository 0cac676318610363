import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises'
import { delimiter, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'

/** The release that tests run unless they name another. */
export const KAFKA_VERSION = '4.4.0'
/** The last 3.x line, for tests of older protocol versions. */
export const KAFKA_3_VERSION = '3.9.1'
/** The oldest release that the README claims. It needs ZooKeeper. */
export const OLDEST_KAFKA_VERSION = '2.4.1'

const POM = fileURLToPath(new URL('./pom.xml', import.meta.url))
const CACHE = fileURLToPath(new URL('../../../.cache/kafka', import.meta.url))
// Kafka's own logging bindings would compete with slf4j-simple, which needs no configuration file.
const RIVAL_BINDING = /^(slf4j-reload4j|slf4j-log4j|log4j-slf4j)/

const classpaths = new Map<string, Promise<string>>()

/** The class path of a Kafka release, fetched from Maven Central on first use. */
export function kafkaClasspath(version: string = KAFKA_VERSION): Promise<string> {
  const classpath = classpaths.get(version) ?? resolveClasspath(version)
  classpaths.set(version, classpath)
  return classpath
}

async function resolveClasspath(version: string): Promise<string> {
  if (!/^\d+\.\d+\.\d+$/.test(version)) throw new Error(`"${version}" is not a Kafka version such as 4.4.0`)
  const directory = join(CACHE, version)
  if (!existsSync(directory)) await download(version, directory)
  const jars = (await readdir(directory)).filter((name) => name.endsWith('.jar') && !RIVAL_BINDING.test(name))
  return jars.map((name) => join(directory, name)).join(delimiter)
}

/** The directory appears by one rename, so concurrent callers see all of the jars or none. */
async function download(version: string, directory: string): Promise<void> {
  await mkdir(CACHE, { recursive: true })
  const staging = await mkdtemp(`${directory}.partial-`)
  const properties = [`-Dkafka.version=${version}`, `-DoutputDirectory=${staging}`]
  try {
    await promisify(execFile)('mvn', ['-q', '-B', '-f', POM, 'dependency:copy-dependencies', ...properties])
    await rename(staging, directory)
  } catch (cause) {
    if (existsSync(directory)) return
    const output = (cause as { stdout?: string }).stdout ?? ''
    throw new Error(`Maven could not fetch Kafka ${version}. Is \`mvn\` installed?\n${output}`, { cause })
  } finally {
    await rm(staging, { recursive: true, force: true })
  }
}
