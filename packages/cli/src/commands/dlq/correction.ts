// The flags with which `dlq replay` delivers a letter with other contents. The letter itself stays as it is.
import type { DeadLetter } from '@tidemark/client'
import { type Command, Option } from 'commander'
import { readBytes } from '../../files/text.ts'
import { assignment, each, name } from '../../terminal/arguments.ts'
import { UsageError } from '../../terminal/exit-status.ts'
import { shortened } from '../../terminal/wording.ts'
import { bytesText } from '../../views/record.ts'

export interface CorrectionFlags {
  id?: string[]
  setKey?: string
  setValue?: string
  setValueFile?: string
  setHeader?: [name: string, value: string][]
  removeHeader?: string[]
}

export interface Correction {
  apply(letter: DeadLetter): DeadLetter
  /** What changes, a line each. */
  readonly lines: string[]
}

export function addCorrectionFlags(command: Command): Command {
  return command
    .option('--set-key <text>', 'with one --id: deliver it with this key')
    .option('--set-value <text>', 'with one --id: deliver it with this value')
    .addOption(
      new Option(
        '--set-value-file <file>',
        "with one --id: deliver it with this file's exact bytes",
      ).conflicts('setValue'),
    )
    .option('--set-header <name=value>', 'with --id: add or replace a header; repeatable', each(assignment))
    .option('--remove-header <name>', 'with --id: leave a header out; repeatable', each(name))
}

/** Null if no flag asks for a correction. */
export async function correctionOf(flags: CorrectionFlags): Promise<Correction | null> {
  const { id, setKey, setValue, setValueFile, setHeader = [], removeHeader = [] } = flags
  const replacesContents = (setKey ?? setValue ?? setValueFile) !== undefined
  if (!replacesContents && setHeader.length + removeHeader.length === 0) return null
  if (id === undefined) throw new UsageError('A correction needs --id')
  if (replacesContents && id.length > 1) throw new UsageError('A new key or value needs exactly one --id')
  const bytesOf = (text: string | undefined): Buffer | undefined =>
    text === undefined ? text : Buffer.from(text)
  const key = bytesOf(setKey)
  const value = setValueFile === undefined ? bytesOf(setValue) : await readBytes(setValueFile)
  const added = setHeader.map(([key, text]) => ({ key, value: Buffer.from(text) }))
  const dropped = new Set([...removeHeader, ...added.map((header) => header.key)])
  return {
    apply({ record, ...letter }) {
      const headers = [...record.headers.filter((header) => !dropped.has(header.key)), ...added]
      return {
        ...letter,
        record: { ...record, key: key ?? record.key, value: value ?? record.value, headers },
      }
    },
    lines: [
      ...(key ? [`New key: ${shortened(bytesText(key))}`] : []),
      ...(value ? [`New value of ${value.length} bytes: ${shortened(bytesText(value))}`] : []),
      ...added.map((header) => `Sets the header ${header.key}`),
      ...removeHeader.map((header) => `Leaves out the header ${header}`),
    ],
  }
}
