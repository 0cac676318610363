// The page must not claim more than it knows.
import { startMockCluster } from '@tidemark/mock-broker'
import { silentLogger } from '@tidemark/shared'
import { expect, onTestFinished, test } from 'vitest'
import { clientFor } from '../../support/clients.ts'
import { mockScene } from './testing/mock-scene.ts'
import { cells, describeInBrowser, expectSoon, groupUrl, panel } from './testing/scene.ts'

describeInBrowser('the inspector of a cluster in trouble', ({ inspect, open }) => {
  const scene = mockScene(inspect)
  const pulse = (page) => page.locator('.pulse').textContent()

  test('an outage shows through a selection, fails "Read again", and leaves a gap in the chart', async () => {
    const { mock, inspector, commit, append } = await scene()
    await append(5)
    await commit('g', 1n)
    const page = await open(groupUrl(inspector, 'g'))
    const stretches = async () => (await page.locator('.chart .line').getAttribute('d')).match(/M/g).length
    await page.getByRole('heading', { name: 'g', exact: true }).selectText()
    await expectSoon(() => pulse(page)).toBe('Held while text is selected')
    expect(await stretches()).toBe(1)

    await mock.node(1).stop()
    await expectSoon(() => pulse(page)).toBe('Not updating')
    await page.getByRole('alert').filter({ hasText: 'Trying again' }).waitFor()
    expect(await page.evaluate(() => String(getSelection()).trim())).toBe('g')
    await page.evaluate(() => getSelection().empty())
    await page.getByRole('button', { name: 'Read again' }).click()
    await page.locator('.outcome.failed').getByText('Could not read __consumer_offsets again').waitFor()

    await mock.node(1).start()
    await expectSoon(() => pulse(page)).toBe('Live')
    await expectSoon(stretches).toBe(2)
  })

  test('the header is not "Live" while one node is slow, or the group cannot be read', async () => {
    const { mock, commit, append } = await scene({ orders: 2 }, {}, { nodes: 2 })
    const inspector = await inspect({ connection: { brokers: mock.brokers, requestTimeoutMs: 60_000 } })
    await append(5)
    await commit('g', 1n)
    const page = await open(groupUrl(inspector, 'g'))
    await expectSoon(() => pulse(page)).toBe('Live')
    const slow = mock.hold({ api: 'ListOffsets', node: mock.topic('orders').partitions[0].leader })
    await append(1)
    await expectSoon(() => pulse(page)).toMatch(/^Slow to answer: last read at \d\d:\d\d:\d\d$/)
    slow.release()
    await expectSoon(() => pulse(page)).toBe('Live')
    await expectSoon(async () => (await cells(page, 'orders-0'))[3]).toBe('5')

    mock.fault({ api: 'OffsetFetch', groupId: 'g' }, { error: 'GROUP_AUTHORIZATION_FAILED' })
    await expectSoon(() => pulse(page)).toBe('Not updating')
  })

  test.each([
    ['another id', {}],
    ['the same id', { clusterId: 'AAECAwQFBgcICQoLDA0ODw' }],
  ])('a cluster that is replaced under %s shows nothing of the old one', async (_, same) => {
    const { mock, commit, append } = await scene({ orders: 1 }, {}, same)
    const { brokers } = mock
    const inspector = await inspect({ connection: { brokers, requestTimeoutMs: 1000 } })
    await append(900)
    await commit('g', 123n)
    const page = await open(groupUrl(inspector, 'g'))
    await page.locator('summary', { hasText: 'offset 123' }).click()
    await page.getByText('"offset": "123"').waitFor()

    await mock.close()
    const port = Number(brokers[0].split(':')[1])
    const next = await startMockCluster({ topics: { orders: 1 }, port, logger: silentLogger, ...same })
    onTestFinished(() => next.close())
    await page.getByText('This group does not exist').waitFor()
    expect(await page.locator('main').innerText()).not.toMatch(/\b123\b|777/)

    await clientFor(brokers).admin.setOffsets('g', [{ topic: 'orders', partition: 0, nextOffset: 0n }])
    await panel(page, 'Lag over time').getByRole('img', { name: 'Lag went from 0 to 0' }).waitFor()
    await panel(page, 'Timeline').getByText('orders-0: at 0').waitFor()
    expect(await page.locator('.records li, .events li').count()).toBe(2)
  })
})
