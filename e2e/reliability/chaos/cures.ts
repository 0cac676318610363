// Stands for the repair that lets a dead letter succeed when it is replayed. It is a file, so that every process sees it.
import { readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

export function cureBelow(directory: string, id: number): void {
  writeFileSync(join(directory, 'cured.next'), String(id))
  renameSync(join(directory, 'cured.next'), join(directory, 'cured'))
}

export function isCured(directory: string, id: number): boolean {
  return id < Number(readFileSync(join(directory, 'cured'), 'utf8'))
}
