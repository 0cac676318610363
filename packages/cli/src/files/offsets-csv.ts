// The CSV of Kafka's reset tool: topic,partition,offset for one group, with the group in front for several.
import { MAX_INT32, MAX_OFFSET, type Position, partitionKey, topicNameProblem } from '@tidemark/shared'
import { CsvError, parse } from 'csv-parse/sync'
import { UsageError } from '../terminal/exit-status.ts'
import { lineError } from './text.ts'

export interface OffsetRow extends Position {
  /** Null in a file for one group. */
  groupId: string | null
  line: number
}

interface Row {
  cells: string[]
  line: number
}

type Field = 'group' | 'topic' | 'partition' | 'offset'
/** What each column holds; null for one that is of no interest. */
type Layout = (Field | null)[]

const DELIMITERS = [',', ';', '\t', '|']
const HEADINGS: Record<Field, RegExp> = {
  group: /^(consumer)?group(id|name)?$/,
  topic: /^topic(name)?$/,
  partition: /^partition(id|number)?$/,
  offset: /^((new|next|current|committed)?offset|committed)$/,
}
const LAYOUTS: Record<number, Layout> = {
  3: ['topic', 'partition', 'offset'],
  4: ['group', 'topic', 'partition', 'offset'],
}
/** What a spreadsheet would run as a formula, behind any apostrophes that are already there. */
const FORMULA = /^'*\s*[=+\-@]/
/** A name and then a bare number: an offset row, however damaged, and never a title. */
const DAMAGED_ROW = /[,;\t|]\s*"?-?\d+"?\s*([,;\t|]|$)|^\S+(\s+\S+)?\s+\d+\s+\d+$/

/** Whether the group's name is written behind an apostrophe, which Kafka's tool does not remove. */
export function needsGuard(groupId: string): boolean {
  return FORMULA.test(groupId)
}

export function formatOffsetsCsv(
  rows: readonly (Position & { groupId: string })[],
  withGroups: boolean,
): string {
  const lines = rows.map(({ groupId, topic, partition, nextOffset }) => {
    const text = needsGuard(groupId) ? `'${groupId}` : groupId
    const group = /^[\w.-]+$/.test(text) ? text : `"${text.replaceAll('"', '""')}"`
    return `${withGroups ? `${group},` : ''}${topic},${partition},${nextOffset}\n`
  })
  return lines.join('')
}

/** Reads every row or throws. Lines taken for a title are reported through `note`. */
export function parseOffsetsCsv(source: string, text: string, note: (message: string) => void): OffsetRow[] {
  const rows = splitRows(source, text.replace(/^"?sep=."?[^\S\n]*$/im, ''))
  const start = rows.findIndex(({ cells }) => headerLayout(cells) !== null || !isTitle(cells))
  const first = rows[start]
  if (first === undefined)
    throw new UsageError(`${source} holds no offsets: expected rows of topic,partition,offset`)
  for (const { line } of rows.slice(0, start)) note(`${source}, line ${line}: skipped as a title`)

  const body = withoutEmptyColumns(rows.slice(start))
  const [{ cells: top }] = body as [Row]
  const header = headerLayout(top)
  const layout = header ?? LAYOUTS[top.length]
  if (layout === undefined)
    throw lineError(
      source,
      first.line,
      `expected topic,partition,offset or group,topic,partition,offset, but found ${top.length} column(s)`,
    )
  const repeated = layout.find((field, index) => field !== null && layout.indexOf(field) !== index)
  if (repeated) throw lineError(source, first.line, `two columns could be the ${repeated}; remove one`)

  const offsets = new Map<string, OffsetRow>()
  for (const row of body) {
    if (header !== null && row.cells.join() === top.join()) continue
    const parsed = offsetRow(source, row, layout, top.length, row === body[0])
    const key = `${partitionKey(parsed)} ${parsed.groupId}`
    const earlier = offsets.get(key) ?? parsed
    if (earlier.nextOffset !== parsed.nextOffset)
      throw lineError(source, row.line, `${partitionKey(parsed)} has another offset on line ${earlier.line}`)
    offsets.set(key, earlier)
  }
  if (offsets.size === 0) throw new UsageError(`${source} has a header but no offsets`)
  return [...offsets.values()]
}

function splitRows(source: string, text: string): Row[] {
  const lines = text.replace(/"[^"]*"/g, 'x').split('\n')
  const fitting = (delimiter: string): number =>
    lines.filter((line) => line.split(delimiter).filter((cell) => cell.trim() !== '').length >= 3).length
  const delimiter = DELIMITERS.reduce((best, next) => (fitting(next) > fitting(best) ? next : best))
  const rows: Row[] = []
  try {
    parse(text, {
      delimiter,
      record_delimiter: '\n',
      comment: '#',
      comment_no_infix: true,
      relax_column_count: true,
      relax_quotes: true,
      trim: true,
      on_record(cells: string[], { lines: line }) {
        if (cells.some((cell) => cell.trim() !== '')) rows.push({ cells, line })
        return null
      },
    })
  } catch (error) {
    if (!(error instanceof CsvError)) throw error
    throw lineError(
      source,
      (rows.at(-1)?.line ?? 0) + 1,
      'a quotation mark here or just below is not closed properly',
    )
  }
  return rows
}

function isTitle(cells: readonly string[]): boolean {
  const filled = cells.filter((cell) => cell !== '')
  return filled.length < 3 && !DAMAGED_ROW.test(filled.join(','))
}

function headerLayout(cells: readonly string[]): Layout | null {
  const fields = Object.keys(HEADINGS) as Field[]
  const layout = cells.map((cell) => {
    const heading = cell.toLowerCase().replace(/[^a-z]/g, '')
    return fields.find((field) => HEADINGS[field].test(heading)) ?? null
  })
  return LAYOUTS[3]?.every((field) => layout.includes(field)) ? layout : null
}

/** Spreadsheets pad rows to the width of the sheet, on either side. */
function withoutEmptyColumns(rows: readonly Row[]): Row[] {
  const margin = rows.reduce(
    (least, { cells }) =>
      Math.min(
        least,
        cells.findIndex((cell) => cell !== ''),
      ),
    Infinity,
  )
  return rows.map(({ cells, line }) => ({
    cells: cells.slice(margin, cells.findLastIndex((cell) => cell !== '') + 1),
    line,
  }))
}

function offsetRow(
  source: string,
  { cells, line }: Row,
  layout: Layout,
  width: number,
  isFirst: boolean,
): OffsetRow {
  const fail = (problem: string): UsageError => lineError(source, line, problem)
  if (cells.length > width)
    throw fail(
      `there are ${cells.length} columns, not ${width}. If a number has a thousands separator, remove it`,
    )
  const cell = (field: Field): string => {
    const text = cells[layout.indexOf(field)] ?? ''
    if (text.trim() === '')
      throw fail(`the ${field} is missing; expected ${layout.filter(Boolean).join(',')}`)
    return text
  }
  const number = (field: Field, max: bigint): bigint => {
    // An apostrophe or ="…" is how people keep a spreadsheet from rounding a number.
    const text = cell(field)
      .trim()
      .replace(/^'|^="(.*)"$/, '$1')
    if (!/^\d+$/.test(text)) throw fail(`the ${field} "${text}" ${numberProblem(text, isFirst)}`)
    if (BigInt(text) > max) throw fail(`the ${field} ${text} is above the largest, ${max}`)
    return BigInt(text)
  }
  const group = layout.includes('group') ? cell('group') : null
  const groupId = group?.startsWith("'") && needsGuard(group) ? group.slice(1) : group
  const topic = cell('topic').trim()
  const partition = Number(number('partition', BigInt(MAX_INT32)))
  const nextOffset = number('offset', MAX_OFFSET)
  const problem = topicNameProblem(topic)
  if (problem !== null) throw fail(`"${topic}" is not a topic name: ${problem}`)
  return { groupId, topic, partition, nextOffset, line }
}

function numberProblem(text: string, mayBeHeader: boolean): string {
  if (/^[\d.,]+e[+-]?\d+$/i.test(text))
    return 'has an exponent, so a spreadsheet may have dropped digits. Export it again, with the column as text'
  if (/^\d[\d.,'’\s]+$/.test(text)) return 'has a separator or decimals. Write digits only'
  if (/^-\d+$/.test(text)) return 'is negative'
  const advice = '. A header row must name the columns topic, partition and offset'
  return `is not a whole number${mayBeHeader ? advice : ''}`
}
