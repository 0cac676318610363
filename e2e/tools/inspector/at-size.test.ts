// What goes wrong only with many groups, long names or a hurried hand.
import { expect, test } from 'vitest'
import { clientFor } from '../../support/clients.ts'
import { mockScene } from './testing/mock-scene.ts'
import { describeInBrowser, expectSoon, groupUrl, panel } from './testing/scene.ts'

describeInBrowser('the inspector at a real size', ({ inspect, open }) => {
  const scene = mockScene(inspect)
  const listed = (page) => page.locator('nav li .name').allTextContents()
  const focused = (page) => page.evaluate(() => document.activeElement.textContent)

  test('of 300 groups the worst opens, all can be listed, Tab passes them, and a reload keeps the order', async () => {
    const { inspector, commit, append } = await scene()
    await append(1000)
    const names = Array.from({ length: 300 }, (_, n) => `g${100 + n}`)
    await Promise.all(names.map((name, n) => commit(name, BigInt(999 - n))))
    const page = await open(inspector.url)
    await page.getByRole('heading', { name: 'g399' }).waitFor()
    await page.getByRole('button', { name: 'List all' }).click()
    await expectSoon(() => listed(page)).toEqual(names.toReversed())

    await page.getByLabel('Order of groups').focus()
    const visited = []
    for (const key of ['Tab', 'ArrowDown', 'End', 'ArrowUp', 'Tab']) {
      await page.keyboard.press(key)
      visited.push(await focused(page))
    }
    expect(visited).toEqual(['g399300', 'g398299', 'g1001', 'g1012', 'List fewer'])

    const choices = { 'Order of groups': 'By name', Order: 'By age', 'Events to list': 'Rebalances' }
    for (const [label, option] of Object.entries(choices))
      await page.getByLabel(label, { exact: true }).selectOption(option)
    await page.getByRole('link', { name: 'g101' }).click()
    await page.reload()
    await page.getByRole('heading', { name: 'g101' }).waitFor()
    expect((await listed(page))[0]).toBe('g100')
    for (const [label, option] of Object.entries(choices))
      expect(await page.getByLabel(label, { exact: true }).inputValue()).toBe(option)
  })

  test('groups do not change places under the pointer', async () => {
    const { inspector, commit, append } = await scene()
    await append(10)
    await Promise.all([commit('a', 1n), commit('b', 2n)])
    const page = await open(inspector.url)
    await page.getByRole('heading', { name: 'a', exact: true }).waitFor()
    await page.locator('nav li').first().hover()
    await commit('a', 7n)
    await expectSoon(() => page.locator('nav li').allTextContents()).toEqual(['a3', 'b8'])
    await page.mouse.move(700, 5)
    await expectSoon(() => listed(page)).toEqual(['b', 'a'])
  })

  test('a reset of six partitions opens, outlives compaction, and "Backwards" stays in one piece', async () => {
    const { inspector, admin, commit } = await scene({ orders: 6 })
    const partitions = [0, 1, 2, 3, 4, 5]
    const setAll = (nextOffset) =>
      admin.setOffsets(
        'g',
        partitions.map((partition) => ({ topic: 'orders', partition, nextOffset })),
      )
    await setAll(9n)
    await setAll(2n)
    await commit('other', 0n)
    // The group is opened only after the commits before its reset have gone.
    const page = await open(groupUrl(inspector, 'other'))
    await page.getByRole('button', { name: 'Compact' }).click()
    await page.getByText('Compaction removed 6 records').waitFor()
    await page.goto(groupUrl(inspector, 'g'))
    const reset = panel(page, 'Timeline').locator('li.backwards')
    await reset.getByText('and 3 more').click()
    await expectSoon(async () => (await reset.innerText()).match(/orders-\d: 9 → 2/g)).toEqual(
      partitions.map((partition) => `orders-${partition}: 9 → 2`),
    )

    await page.evaluate(() => document.body.style.setProperty('font-family', 'DejaVu Sans'))
    for (const width of [320, 360, 400, 900, 1180]) {
      await page.setViewportSize({ width, height: 700 })
      const lines = await page.locator('.backwards .kind').evaluateAll((labels) =>
        labels.map((label) => {
          const range = document.createRange()
          range.selectNodeContents(label)
          return range.getClientRects().length
        }),
      )
      expect({ width, lines }).toEqual({ width, lines: Array(7).fill(1) })
    }
  })

  test('a double click expires one member, and jumps the clock once', async () => {
    const { mock, inspector } = await scene({ orders: 2 })
    const options = { groupId: 'g', topics: ['orders'], heartbeatIntervalMs: 100, protocol: 'consumer' }
    for (const clientId of ['a', 'b']) await clientFor(mock.brokers, { clientId }).pullConsumer(options)
    // The first member must not be back in its place before the second click.
    const held = mock.hold({ api: 'ConsumerGroupHeartbeat', clientId: 'a' })
    const page = await open(groupUrl(inspector, 'g'))
    const sent = []
    page.on('request', (request) => request.method() === 'POST' && sent.push(request.postDataJSON().action))
    async function slowDoubleClick(name, between) {
      await page.getByRole('button', { name }).click()
      await between()
      await page.mouse.down({ clickCount: 2 })
      await page.mouse.up({ clickCount: 2 })
      await page.waitForResponse(/api\/view/)
    }
    await slowDoubleClick('Expire a', async () => {
      await page.getByRole('button', { name: 'Expire a' }).waitFor({ state: 'detached' })
      await page.getByText(/^Expired/).waitFor()
      expect(await page.locator('button:hover').getAttribute('aria-label')).toBe('Expire b')
    })
    await slowDoubleClick('Jump clock', () => page.getByText("The cluster's clock now says").waitFor())
    expect(sent).toEqual(['expire-member', 'jump-clock'])
    held.release()
  })

  test('long names keep their ends in sight', async () => {
    const long = 'eu-west-1.payments.settlement.reconciliation.events'
    const { mock, inspector, commit } = await scene({ [long]: 12 })
    await commit(`${long}-green`, 0n, { topic: long })
    const options = { groupId: `${long}-blue`, topics: [long] }
    await clientFor(mock.brokers, { clientId: `${long}-7f9c4` }).pullConsumer(options)
    const page = await open(groupUrl(inspector, `${long}-blue`))
    await page.locator('.owner', { hasText: '7f9c4' }).first().waitFor()
    /** Whether what is drawn at the name's last character is the name. */
    const endShows = (name) =>
      name.evaluate((element) => {
        element.scrollIntoView({ block: 'center' })
        const text = element.lastChild.lastChild
        const range = document.createRange()
        range.setStart(text, text.length - 1)
        range.setEnd(text, text.length)
        const { x, y, width, height } = range.getBoundingClientRect()
        const within = x + width <= element.getBoundingClientRect().right + 1
        return within && element.contains(document.elementFromPoint(x + width / 2, y + height / 2))
      })
    for (const width of [360, 1360]) {
      await page.setViewportSize({ width, height: 900 })
      for (const end of ['events-11', '-green', '-blue', '7f9c4']) {
        const shows = await endShows(page.locator('.name', { hasText: end }).first())
        expect({ width, end, shows }).toEqual({ width, end, shows: true })
      }
    }
  })
})
