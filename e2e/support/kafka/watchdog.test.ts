import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { expect, onTestFinished, test } from 'vitest'

test('a frozen process is killed when the one that guards it is killed', async () => {
  const guarded = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 120_000)'])
  onTestFinished(() => void guarded.kill('SIGKILL'))
  guarded.kill('SIGSTOP')
  const program = `
    import { runWhenOrphaned } from ${JSON.stringify(new URL('./watchdog.ts', import.meta.url).href)}
    runWhenOrphaned(['kill', '-9', '${guarded.pid}'])
    process.kill(process.pid, 'SIGKILL')`
  spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', program])
  expect(await once(guarded, 'exit')).toEqual([null, 'SIGKILL'])
})
