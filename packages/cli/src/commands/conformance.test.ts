import { readFileSync } from 'node:fs'
import { CONFORMANCE_BROKER_CONFIG } from '@tidemark/conformance'
import { expect, test } from 'vitest'
import { launch, scratch, tidemark, withMock } from '../testing/commands.ts'

test('runs the chosen cases on the mock, in each format', async () => {
  const args = 'conformance --mock --only commit-01,FETCH-01'
  const { status, stdout } = await tidemark(`${args} --json`)
  expect(status).toBe(0)
  expect(JSON.parse(stdout).results).toMatchObject([
    { id: 'COMMIT-01', status: 'passed' },
    { id: 'FETCH-01', status: 'passed' },
  ])
  expect((await tidemark(`${args} --format markdown`)).stdout).toContain('| COMMIT-01')
  const file = scratch('report.xml')
  expect((await tidemark([...args.split(' '), '-o', file])).stdout).toContain('2 passed')
  expect(readFileSync(file, 'utf8')).toContain('<testsuite')
})

test('fails on a broken broker, and the comparison shows where', async () => {
  const { cluster } = await withMock()
  const [good, bad] = [scratch('good.json'), scratch('bad.json')]
  const run = (file) => tidemark(['conformance', '-b', cluster.brokers[0], '--only', 'COMMIT-01', '-o', file])
  expect((await run(good)).status).toBe(0)
  cluster.fault({ api: 'OffsetCommit' }, { error: 'INVALID_REQUEST' })
  expect(await run(bad)).toMatchObject({ status: 1, stderr: expect.stringContaining('1 case failed') })
  expect((await tidemark(['conformance', 'compare', good, good, '--json'])).stdout).toContain(
    '"same":["COMMIT-01"]',
  )
  expect(await tidemark(['conformance', 'compare', good, bad])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('1 different'),
  })
  expect((await tidemark(['conformance', 'compare', good, scratch('x.json', '{}')])).status).toBe(2)
})

test('takes no target from the environment, and checks its flags before it starts', async () => {
  const { cli, cluster } = await withMock()
  expect((await cli('conformance')).status).toBe(2)
  expect((await cli('conformance --mock --only NOPE')).status).toBe(2)
  expect(
    (await cli(['conformance', '-b', cluster.brokers[0], '-o', scratch('absent/report.json')])).status,
  ).toBe(2)
  expect(cluster.requests()).toEqual([])
})

test.each(['--only FETCH --except FETCH', '--client nosuch'])('%s is a mistake of usage', async (flags) => {
  expect((await tidemark(`conformance --mock ${flags}`)).status).toBe(2)
})

test('a target that cannot be reached is told apart from one that fails a case', async () => {
  const { cluster } = await withMock()
  const [address] = cluster.brokers
  await cluster.close()
  expect((await tidemark(['conformance', '-b', address, '--only', 'COMMIT-01'])).status).toBe(3)
})

test('an expected failure does not fail the command, and an expected failure that passes does', async () => {
  const { cluster } = await withMock()
  const run = (list) =>
    tidemark([
      'conformance',
      '-b',
      cluster.brokers[0],
      '--only',
      'COMMIT-01',
      '--expected-failures',
      scratch('known.txt', list),
    ])
  expect(await run('commit-01')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('take them off'),
  })
  cluster.fault({ api: 'OffsetCommit' }, { error: 'INVALID_REQUEST' })
  expect(await run('# ours\r\nCOMMIT-01 not yet\r\n')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('(expected: not yet)'),
  })
  expect((await run('FETCH-01')).status).toBe(1)
  expect(await run('COMMIT-99')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no case has that id'),
  })
  expect(await run('\nall of them')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('known.txt: Line 2'),
  })
})

test('commands act as controls, and one that fails fails its case', async () => {
  const { cluster } = await withMock({ nodes: 2, control: true })
  const poster = scratch(
    'post.mjs',
    `const [path, node] = process.argv.slice(2)
    const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(node ? { node: +node } : {}) }
    const reply = await fetch(new URL('/v1' + path, '${cluster.controlUrl}'), request)
    if (!reply.ok) throw new Error(await reply.text())`,
  )
  const post = `"${process.execPath}" "${poster}"`
  const run = (restart) =>
    tidemark([
      ...[
        'conformance',
        '-b',
        cluster.brokers[0],
        '--only',
        'STORE-12,SHARE-34',
        '--restart-command',
        restart,
      ],
      ...['--move-coordinator-command', `${post} "/groups/$GROUP_ID/move-coordinator" $NODE_ID`],
      ...['--move-leader-command', `${post} "/topics/$TOPIC/partitions/$PARTITION/move-leader" $NODE_ID`],
    ])
  const restart = `${post} /nodes/$NODE_ID/stop && ${post} /nodes/$NODE_ID/start`
  expect((await run(restart)).stdout).toContain('2 passed, 0 failed, 0 skipped')
  expect((await run('echo "no node $NODE_ID" >&2; exit 3')).stdout).toMatch(
    /restartNode command ended with status 3. no node \d/,
  )
})

test('prints the settings that the suite needs', async () => {
  expect((await tidemark('conformance settings')).stdout).toContain('offsets.retention.minutes=1\n')
  expect((await tidemark('conformance settings --format env')).stdout).toContain(
    'KAFKA_OFFSETS_RETENTION_MINUTES=1\n',
  )
  expect(JSON.parse((await tidemark('conformance settings --json')).stdout)).toEqual(
    CONFORMANCE_BROKER_CONFIG,
  )
})

test('after Ctrl-C the report has the cases that had ended', async () => {
  const { cluster } = await withMock()
  const file = scratch('report.json')
  const hold = cluster.hold({ api: 'ShareFetch' })
  const running = launch([
    'conformance',
    '-b',
    cluster.brokers[0],
    '--only',
    'COMMIT-01,SHARE-10',
    '--concurrency',
    '1',
    '-o',
    file,
  ])
  await hold.reached
  running.interrupt()
  expect(await running.done).toMatchObject({
    status: 130,
    stdout: expect.stringContaining('1 passed, 0 failed, 1 skipped'),
  })
  expect(JSON.parse(readFileSync(file, 'utf8')).results).toMatchObject([
    { id: 'COMMIT-01', status: 'passed' },
    { id: 'SHARE-10', status: 'skipped', reason: 'the run ended before this case did' },
  ])
  expect(cluster.groups()).toEqual([])
})
