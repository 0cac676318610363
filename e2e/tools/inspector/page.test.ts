import { encodeBatch, OFFSETS_TOPIC } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { clientFor } from '../../support/clients.ts'
import { mockScene } from './testing/mock-scene.ts'
import { cells, describeInBrowser, expectSoon, groupUrl, panel } from './testing/scene.ts'

describeInBrowser('the inspector of a mock', ({ inspect, open }) => {
  const scene = mockScene(inspect)
  const press = (page, name) => page.getByRole('button', { name }).press('Enter')
  const overflows = (page) => page.evaluate(() => document.documentElement.scrollWidth > innerWidth)

  test('an empty cluster says so, then shows what appears', async () => {
    const { mock, inspector, commit, append } = await scene({})
    const page = await open(inspector.url)
    await page.getByText('No topics yet.').waitFor()
    await page.getByText('No groups yet.').waitFor()
    await mock.createTopic('orders')
    await append(3)
    await expectSoon(() => cells(page, 'orders-0')).toEqual(['0', '3'])
    await commit('billing', 1n)
    await page.getByRole('heading', { name: 'billing' }).waitFor()
    await page.getByRole('link', { name: 'All topics' }).press('Enter')
    await page.getByRole('heading', { name: 'All topics' }).waitFor()
    await page.goBack()
    await page.getByRole('heading', { name: 'billing' }).waitFor()
  })

  test('the buttons compact, expire a member and jump the clock, from the keyboard', async () => {
    const { mock, inspector, commit, append } = await scene()
    await append(9)
    for (const offset of [5n, 2n, 7n]) await commit('g', offset)
    const page = await open(groupUrl(inspector, 'g'))
    const records = panel(page, '__consumer_offsets').locator('summary', { hasText: 'Offset commit' })
    await expectSoon(() => records.count()).toBe(3)

    await press(page, 'Compact')
    await page.getByText(`Compaction removed 2 records from ${OFFSETS_TOPIC}.`).waitFor()
    await expectSoon(() => records.allTextContents()).toEqual([expect.stringContaining('offset 7')])
    await panel(page, 'Timeline').getByText('orders-0: 5 → 2').waitFor()

    const options = { groupId: 'g', topics: ['orders'], autoCommit: false, heartbeatIntervalMs: 100 }
    const consumer = await clientFor(mock.brokers, { clientId: 'worker' }).pullConsumer(options)
    const { memberId } = consumer.groupMetadata()
    await press(page, 'Expire worker')
    await page.getByText(`Expired ${memberId}.`).waitFor()
    await panel(page, 'Timeline')
      .getByText(`worker left (…${memberId.slice(-6)} on 127.0.0.1)`)
      .waitFor()
    expect(Object.keys(mock.group('g').assignments())).not.toContain(memberId)
    await mock.group('g').waitUntilStable({ members: 1, timeoutMs: 30_000 })
    await consumer.close()

    await page.getByLabel('Time to jump').selectOption('8 days')
    await press(page, 'Jump clock')
    await page.getByText('This group does not exist').waitFor()
    await panel(page, 'Timeline').getByText('the offset of orders-0').waitFor()
    expect(Math.round((mock.now() - Date.now()) / 86_400_000)).toBe(8)
  })

  test('markup in names and metadata stays text, and the policy would stop it anyway', async () => {
    const { mock, inspector, commit } = await scene()
    const markup = (name) => `<img src=x onerror=alert(1)>"'&${name}#%</script>`
    await commit(markup('group'), 0n, { metadata: markup('metadata') })
    await clientFor(mock.brokers, { clientId: markup('client') }).pullConsumer({
      groupId: markup('group'),
      topics: ['orders'],
    })
    const page = await open(inspector.url)
    await expectSoon(() => page.locator('h1').textContent()).toBe(markup('group'))
    await panel(page, 'Members').getByText(markup('client'), { exact: true }).waitFor()
    await panel(page, '__consumer_offsets').getByText(markup('metadata')).click()
    await page.locator('pre', { hasText: JSON.stringify(markup('metadata')) }).waitFor()
    expect(await page.locator('img').count()).toBe(1)

    page.removeAllListeners('console')
    const writeMarkup = page.evaluate(() => document.body.insertAdjacentHTML('beforeend', '<b>'))
    await expect(writeMarkup).rejects.toThrow(/TrustedHTML/)
  })

  test('offsets above 2^53 are exact, and a commit outside the log is called out', async () => {
    const { mock, inspector, commit } = await scene()
    const baseOffset = 2n ** 53n
    const batch = encodeBatch(Array(3).fill({ value: 'v', timestampMs: 0 }), { baseOffset })
    await mock.appendBatches('orders', 0, batch.bytes)
    await commit('g', baseOffset + 1n)
    const page = await open(groupUrl(inspector, 'g'))
    await expectSoon(async () => (await cells(page, 'orders-0')).slice(1, 5)).toEqual([
      '9,007,199,254,740,995',
      '9,007,199,254,740,993',
      '2',
      '2',
    ])
    await commit('g', 2n ** 63n - 1n)
    await page.getByText('9,223,372,036,854,775,807past the end').waitFor()
  })

  test('with 1,000 partitions and 250 groups, updates keep scroll, focus and selection', async () => {
    const { inspector, admin, commit, append } = await scene({ orders: 1000 }, { intervalMs: 300 })
    const all = Array.from({ length: 1000 }, (_, partition) => ({
      topic: 'orders',
      partition,
      nextOffset: 0n,
    }))
    await admin.setOffsets('big', all)
    await admin.createTopics([{ topic: 'small' }])
    await Promise.all(Array.from({ length: 250 }, (_, n) => commit(`group-${n}`, 0n, { topic: 'small' })))
    const page = await open(groupUrl(inspector, 'big'))
    await page.getByText('200 of 251 groups').waitFor()
    await page.getByLabel('Filter groups').fill('group-99')
    await expectSoon(() => page.locator('nav li').count()).toBe(1)
    await page.getByLabel('Order', { exact: true }).selectOption('By name')
    await page.getByText('Show all').click()
    await expectSoon(() => page.locator('tbody tr').count()).toBe(1000)

    const table = page.getByLabel('Partition table')
    const lagOf = (partition) => page.locator(`tbody tr:nth-child(${partition + 1}) [data-label=Lag]`)
    await table.evaluate((element) => element.scrollTo(0, 14_000))
    await table.focus()
    await append(12, 500)
    await expectSoon(() => lagOf(500).textContent()).toBe('12')
    expect(await table.evaluate((element) => [element.scrollTop, element.matches(':focus')])).toEqual([
      14_000,
      true,
    ])

    await lagOf(500).selectText()
    await page.getByText('Held while text is selected').waitFor()
    await append(1, 500)
    await page.waitForResponse(async (reply) => (await reply.text()).includes('"lag":"13"'))
    await page.waitForResponse(/api\/view/)
    expect(await page.evaluate(() => String(getSelection()).trim())).toBe('12')
    await page.evaluate(() => getSelection().empty())
    await expectSoon(() => lagOf(500).textContent()).toBe('13')

    await page.getByLabel('Order', { exact: true }).selectOption('By lag')
    await expectSoon(() => page.locator('tbody th').first().textContent()).toBe('orders-500')
  })

  test('an open record keeps its place and focus as newer ones arrive, and Pause holds the page', async () => {
    const { inspector, commit, append } = await scene()
    await append(100)
    for (let offset = 1n; offset <= 40n; offset++) await commit('g', offset)
    const page = await open(groupUrl(inspector, 'g'))
    const record = page.locator('summary', { hasText: 'offset 20' })
    await record.press('Enter')
    await page.getByText('"offset": "20"').waitFor()
    const { y } = await record.boundingBox()
    for (const offset of [41n, 42n]) await commit('g', offset)
    await page.getByText('42 records').waitFor()
    expect((await record.boundingBox()).y).toBeCloseTo(y, -0.5)
    expect(await record.evaluate((each) => [each.matches(':focus'), each.parentElement.open])).toEqual([
      true,
      true,
    ])

    await press(page, 'Pause')
    await commit('g', 50n)
    await page.waitForResponse(async (reply) => (await reply.text()).includes('"committed":"50"'))
    await page.waitForResponse(/api\/view/)
    expect((await cells(page, 'orders-0'))[2]).toBe('42')
    await press(page, 'Resume')
    await expectSoon(async () => (await cells(page, 'orders-0'))[2]).toBe('50')
  })

  test('long names fit a narrow window, and dark mode is dark', async () => {
    const topic = 't'.repeat(249)
    const { inspector, commit } = await scene({ [topic]: 1 })
    await commit('g'.repeat(500), 2n ** 62n, { topic, metadata: 'm'.repeat(4000) })
    const page = await open(inspector.url)
    await page.locator('summary').click()
    for (const width of [320, 800, 1360]) {
      await page.setViewportSize({ width, height: 700 })
      expect({ width, overflows: await overflows(page) }).toEqual({ width, overflows: false })
    }
    const red = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)))
    expect(await red()).toBeGreaterThan(200)
    await page.emulateMedia({ colorScheme: 'dark' })
    expect(await red()).toBeLessThan(50)
  })

  test('a lost broker and a stopped inspector are named, and the last reading stays', async () => {
    const { mock, inspector, commit, append } = await scene()
    await append(5)
    await commit('g', 1n)
    const page = await open(groupUrl(inspector, 'g'))
    await page.getByText('4 now').waitFor()
    await mock.node(1).stop()
    await page.getByRole('alert').filter({ hasText: 'Trying again' }).getByText(mock.brokers[0]).waitFor()
    await page.getByText('Not updating').waitFor()
    expect((await cells(page, 'orders-0'))[3]).toBe('4')
    await mock.node(1).start()
    await append(1)
    await page.getByText('5 now').waitFor()
    await expectSoon(() => page.getByRole('alert').count()).toBe(0)
    await inspector.close()
    await page.getByText('The inspector does not answer').waitFor()
  })

  test('with a token, the page carries it from link to link, and says when it is missing', async () => {
    const { inspector, commit } = await scene({ orders: 1 }, { token: 'se+cret' })
    await commit('g', 0n)
    const page = await open(`${inspector.url}#token=se+cret`)
    await page.getByRole('heading', { name: 'g', exact: true }).waitFor()
    await page.reload()
    await page.getByRole('heading', { name: 'g', exact: true }).waitFor()
    await (await open(inspector.url)).getByText('with its token').waitFor()
  })
})
