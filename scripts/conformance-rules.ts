// Writes docs/conformance-rules.md from the cases. Usage: pnpm conformance-rules
import { writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { type CatalogueEntry, listBrokerCases, listClientCases } from '@tidemark/conformance'
import { escapeMarkdown, markdownTable } from '../packages/conformance/src/report/escape.ts'
import { groupOf } from '../packages/conformance/src/run/run-cases.ts'

export const RULES_PAGE = fileURLToPath(new URL('../docs/conformance-rules.md', import.meta.url))

const SUBJECTS: Record<string, string> = {
  COMMIT: 'Committing offsets',
  FETCH: 'Fetching offsets',
  STORE: 'The offsets topic',
  COMPACT: 'Log compaction',
  EXPIRE: 'Expiry',
  DELETE: 'Deletion',
  GROUP: 'Classic groups',
  NEXT: 'KIP-848 groups',
  SHARE: 'Share groups',
  TXN: 'Transactions',
  LIST: 'Log positions and leader epochs',
  AUTH: 'Authorization',
  WIRE: 'The wire protocol',
  CLIENT: 'Clients: a correct consumer',
  F: 'Clients: faults met in the field',
}

const INTRODUCTION = `<!-- Generated from the cases by \`pnpm conformance-rules\`. Edit the cases, not this page. -->

# Conformance rules

These are the rules that the [conformance suite](conformance.md) checks, one case each. Ids are stable. A target that lacks
something under "Needs" has that case skipped. The last two sections are the [client cases](client-conformance.md).

A *memberless* commit has generation -1 and an empty member id. A *simple* group has only ever had such commits. A
*classic* group uses JoinGroup and SyncGroup; a *KIP-848* group uses ConsumerGroupHeartbeat. A *share* group locks single
records instead of owning partitions, and its *start offset* in a partition is that of its first unfinished record.`

function sections(entries: CatalogueEntry[]): string[] {
  return [...new Set(entries.map(({ id }) => groupOf(id)))].map((group) => {
    const rows = entries
      .filter(({ id }) => groupOf(id) === group)
      .map(({ id, title, rule, needs }) => [
        id,
        `**${escapeMarkdown(title)}.** ${escapeMarkdown(rule)}`,
        escapeMarkdown(needs.join(', ')),
      ])
    return `## ${SUBJECTS[group] ?? group}\n\n${markdownTable(['Id', 'Rule', 'Needs'], rows)}`
  })
}

export function rulesPage(): string {
  return `${[INTRODUCTION, ...sections([...listBrokerCases(), ...listClientCases()])].join('\n\n')}\n`
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(RULES_PAGE, rulesPage())
