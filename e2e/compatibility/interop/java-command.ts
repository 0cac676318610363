import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readFile, rename, rm } from 'node:fs/promises'
import { delimiter } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { kafkaClasspath } from '../../support/kafka/index.ts'

const CACHE = fileURLToPath(new URL('../../../.cache/interop/java', import.meta.url))

/** The command that runs a class, by default one of `programs/`. It is compiled once: a source launch costs seconds. */
export async function javaCommand(
  name: string,
  folder = new URL('./programs/', import.meta.url),
): Promise<[string, ...string[]]> {
  const source = fileURLToPath(new URL(`${name}.java`, folder))
  const jars = await kafkaClasspath()
  const digest = createHash('sha256')
    .update(await readFile(source))
    .update(jars)
    .digest('hex')
  const classes = `${CACHE}/${digest.slice(0, 16)}`
  if (!existsSync(classes)) {
    await mkdir(CACHE, { recursive: true })
    const staging = await mkdtemp(`${classes}.partial-`)
    try {
      await promisify(execFile)('javac', ['-proc:none', '-cp', jars, '-d', staging, source])
      await rename(staging, classes)
    } catch (error) {
      // Another test file may have won the rename.
      if (!existsSync(classes)) throw error
    } finally {
      await rm(staging, { recursive: true, force: true })
    }
  }
  return [
    'java',
    '-Xmx256m',
    '-XX:TieredStopAtLevel=1',
    '-XX:+UseSerialGC',
    '-Dorg.slf4j.simpleLogger.defaultLogLevel=error',
    '-cp',
    classes + delimiter + jars,
    name,
  ]
}
