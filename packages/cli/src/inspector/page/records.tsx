import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { counted, digits } from '../../terminal/numbers.ts'
import type { LogView, RecordView } from '../view.ts'
import { ArrowList } from './arrow-list.tsx'
import type { Act } from './mock-controls.tsx'
import { ActionButton, Empty, Panel, Scroller, Search } from './panel.tsx'
import { fetchFields, reasonOf } from './server.ts'
import { moment } from './time-text.ts'

interface Props {
  groupId: string
  log: LogView
  search: string
  onSearch(search: string): void
  act: Act
}

export function Records({ groupId, log, search, onSearch, act }: Props): JSX.Element {
  // A record that the user has opened stays, even when newer ones push it off the list.
  const [opened, setOpened] = useState<readonly RecordView[]>([])
  const { records, matching, compacted, partial, partition } = log
  const listed = new Set(records.map(({ offset }) => offset))
  const rows = [...records, ...(search === '' ? opened.filter(({ offset }) => !listed.has(offset)) : [])]
  rows.sort((a, b) => Number(BigInt(b.offset) - BigInt(a.offset)))
  const toggle = (record: RecordView, open: boolean): void =>
    setOpened((others) => [
      ...others.filter(({ offset }) => offset !== record.offset),
      ...(open ? [record] : []),
    ])
  const facts = [
    partition === null ? 'The topic does not exist yet' : `Partition ${partition}`,
    `${records.length < matching ? `newest ${records.length} of ` : ''}${counted(matching, 'record')}`,
    compacted > 0 && `${digits(compacted)} compacted away`,
    partial && 'older records are not shown',
  ]
  const tools = (
    <>
      <Search label="Search records" value={search} onInput={onSearch} />
      <ActionButton title="Shows what compaction has removed" onPress={() => act({ action: 'read-again' })}>
        Read again
      </ActionButton>
    </>
  )
  return (
    <Panel title="__consumer_offsets" tools={tools}>
      {rows.length === 0 ? (
        <Empty>{search === '' ? 'No records of this group have been seen.' : 'No record matches.'}</Empty>
      ) : (
        <Scroller label="Record list">
          <ArrowList class="records">
            {rows.map((record) => (
              <RecordRow key={record.offset} groupId={groupId} record={record} onToggle={toggle} />
            ))}
          </ArrowList>
        </Scroller>
      )}
      <p class="note">{facts.filter(Boolean).join(' · ')}</p>
    </Panel>
  )
}

/** `ConsumerGroupMemberMetadata` becomes `Member metadata`, which can wrap. */
function typeInWords(type: string): string {
  return type
    .replace(/^ConsumerGroup(?!Metadata)/, '')
    .replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
}

interface RowProps {
  groupId: string
  record: RecordView
  onToggle(record: RecordView, open: boolean): void
}

function RecordRow({ groupId, record, onToggle }: RowProps): JSX.Element {
  const { offset, atMs, type, key, value, backwards } = record
  const [fields, setFields] = useState<string | null>(null)
  function toggled({ open }: HTMLDetailsElement): void {
    onToggle(record, open)
    if (open) void fetchFields(groupId, offset).catch(reasonOf).then(setFields)
  }
  return (
    <li class={backwards ? 'backwards' : ''}>
      <details onToggle={(event) => toggled(event.currentTarget)}>
        <summary>
          <span class="number muted">{digits(offset)}</span>
          <span class="type">{typeInWords(type)}</span>
          <span>
            {key && <strong>{key} </strong>}
            {value ?? <em>tombstone</em>} {backwards && <span class="kind">Backwards</span>}
          </span>
        </summary>
        <time>Written {moment(atMs)}</time>
        <pre>{fields}</pre>
      </details>
    </li>
  )
}
