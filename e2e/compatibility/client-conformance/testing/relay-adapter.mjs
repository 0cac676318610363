// A command adapter that runs Tidemark in a child process. Its argument says what is wrong with it, if anything.
import { fork } from 'node:child_process'
import { createInterface } from 'node:readline'

const flaw = process.argv[2]
const host = new URL('../../../../packages/conformance/dist/client-host.cjs', import.meta.url)
const busyThread = `data:text/javascript,import { Worker } from 'node:worker_threads'
  new Worker('const cell = new Int32Array(new SharedArrayBuffer(4)); for (;;) Atomics.wait(cell, 0, 0, 0.1)', { eval: true, execArgv: [] })`
const preloads = { busy: busyThread, large: 'data:text/javascript,globalThis.kept = Buffer.alloc(300e6, 1)' }

const child = fork(host, ['tidemark'], {
  detached: flaw === 'elsewhere',
  execArgv: flaw in preloads ? ['--import', preloads[flaw].replace('\n', ';')] : [],
})
child.on('message', (message) => console.log(JSON.stringify(message)))
createInterface({ input: process.stdin }).on('line', (line) => child.send(JSON.parse(line)))
