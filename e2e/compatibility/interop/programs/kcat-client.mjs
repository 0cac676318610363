// kcat, driven by the commands in ../README.md.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { brokers, nextLine, numbered, say, serve } from './commands.mjs'

function kcat(words, settings) {
  const options = Object.entries(settings).flatMap(([name, value]) => ['-X', `${name}=${value}`])
  const child = spawn('kcat', ['-b', brokers.join(','), ...options, ...words])
  process.once('SIGTERM', () => {
    child.kill('SIGKILL')
    process.exit(1)
  })
  child.stderr.pipe(process.stderr)
  const ended = once(child, 'close').then(([code]) => {
    if (code !== 0) throw new Error(`kcat ended with code ${code}`)
  })
  return { child, ended }
}

const member = { 'auto.offset.reset': 'earliest', 'heartbeat.interval.ms': 200, 'fetch.wait.max.ms': 100 }

async function send(topic, first, count, settings) {
  const { child, ended } = kcat(['-P', '-t', topic, '-K', ' '], settings)
  const lines = numbered(first, count).map(({ key, value }) => `${key} ${value}\n`)
  child.stdin.end(lines.join(''))
  await ended
}

await serve({
  produce: (topic, codec, first, count) => send(topic, first, count, { 'compression.type': codec }),
  transact: (topic, id, first, count) => send(topic, first, count, { 'transactional.id': id }),

  async join(topic, group) {
    const settings = { ...member, 'auto.commit.interval.ms': 100 }
    const { child, ended } = kcat(['-u', '-f', 'record %p %o %k %s\\n', '-G', group, topic], settings)
    createInterface({ input: child.stdout }).on('line', say)
    createInterface({ input: child.stderr }).on('line', (line) => {
      const [, change, list] = /rebalanced .*: (assigned|revoked): (.*)/.exec(line) ?? []
      if (change) say('assigned', ...((change === 'assigned' && list.match(/(?<=\[)\d+/g)) || []))
    })
    await Promise.race([nextLine(), ended])
    child.kill('SIGTERM')
    await ended
  },
})
