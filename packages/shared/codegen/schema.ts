// Reads Kafka's JSON message schemas out of its jars.
import { readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { unzipSync } from 'fflate'

export interface FieldSchema {
  name: string
  type: string
  versions: string
  nullableVersions?: string
  taggedVersions?: string
  tag?: number
  /** Whether a version that lacks the field means the same without it. */
  ignorable?: boolean
  default?: string | number | boolean | null
  fields?: FieldSchema[]
}

export interface MessageSchema {
  name: string
  type: string
  apiKey?: number
  validVersions: string
  flexibleVersions: string
  latestVersionUnstable?: boolean
  fields: FieldSchema[]
  commonStructs?: { name: string; fields: FieldSchema[] }[]
}

export interface VersionRange {
  min: number
  max: number
}

/** Parses `3`, `3-7`, `3+` or `none`; the last gives a range that holds nothing. */
export function parseRange(text: string | undefined): VersionRange {
  if (text === undefined || text === 'none') return { min: Infinity, max: -1 }
  if (text.endsWith('+')) return { min: Number.parseInt(text, 10), max: Infinity }
  const [min, max = min] = text.split('-')
  return { min: Number(min), max: Number(max) }
}

export function readSchemas(jarDirectory: string): Map<string, MessageSchema> {
  const jars = readdirSync(jarDirectory).filter((name) =>
    /^kafka-(clients|(group|share)-coordinator)-\d/.test(name),
  )
  if (jars.length !== 3) {
    throw new Error(
      `${jarDirectory} must hold one jar each of kafka-clients, kafka-group-coordinator and kafka-share-coordinator`,
    )
  }
  const schemas = new Map<string, MessageSchema>()
  for (const jar of jars) {
    const files = unzipSync(readFileSync(join(jarDirectory, jar)), {
      filter: (file) => /^common\/message\/\w+\.json$/.test(file.name),
    })
    for (const [path, bytes] of Object.entries(files)) {
      const json = Buffer.from(bytes)
        .toString()
        .replace(/^\s*\/\/.*$/gm, '')
      schemas.set(basename(path, '.json'), JSON.parse(json) as MessageSchema)
    }
  }
  return schemas
}
