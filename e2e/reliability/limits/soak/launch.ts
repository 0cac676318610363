import { CappedProcess } from '../capped-process.ts'
import { plainProgram } from '../plain-program.ts'

/** Runs a program of this folder under the heap cap. */
export function launch(program: string, settings: object, limitMs: number): CappedProcess {
  const path = plainProgram(new URL(`./${program}.ts`, import.meta.url))
  return new CappedProcess([path, JSON.stringify(settings)], limitMs)
}
