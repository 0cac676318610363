// A browser, a freshly built page and inspectors, for one test file.

import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Browser, Locator, Page } from 'playwright-core'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import {
  type Inspector,
  type InspectorOptions,
  startInspector,
} from '../../../../packages/cli/src/inspector/start-inspector.ts'
import { buildInspectorPage } from '../../../../scripts/build/inspector-page.ts'
import { describeUnless } from '../../../support/describe-unless.ts'
import { chromiumPath, launchChromium } from './chromium.ts'

const TIMEOUT_MS = 30_000

export interface Stage {
  /** Starts an inspector that stops with the test. */
  inspect(options: InspectorOptions): Promise<Inspector>
  /** The test fails if the page throws, opens a dialog, breaks its policy or asks another origin for anything. */
  open(url: string): Promise<Page>
}

export function describeInBrowser(name: string, body: (stage: Stage) => void): void {
  const missing = chromiumPath() === undefined ? 'no Chromium on the PATH or in TIDEMARK_CHROMIUM' : null
  describeUnless(missing, name, () => {
    let browser: Browser
    let pageDirectory: string
    beforeAll(async () => {
      pageDirectory = mkdtempSync(join(tmpdir(), 'tidemark-page-'))
      await buildInspectorPage(pageDirectory)
      browser = await launchChromium()
    })
    afterAll(async () => {
      await browser?.close()
      rmSync(pageDirectory, { recursive: true, force: true })
    })
    body({
      async inspect(options): Promise<Inspector> {
        const inspector = await startInspector({ intervalMs: 100, ...options, pageDirectory })
        onTestFinished(inspector.close)
        return inspector
      },
      open: (url) => openPage(browser, url),
    })
  })
}

async function openPage(browser: Browser, url: string): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 } })
  const wrong: string[] = []
  page.setDefaultTimeout(TIMEOUT_MS)
  page.on('pageerror', (error) => wrong.push(error.message))
  page.on('dialog', (dialog) => wrong.push(`a dialog: ${dialog.message()}`))
  page.on(
    'console',
    (message) => /Content.Security.Policy|Trusted/i.test(message.text()) && wrong.push(message.text()),
  )
  page.on(
    'request',
    (request) => new URL(request.url()).origin !== new URL(url).origin && wrong.push(request.url()),
  )
  onTestFinished(async () => {
    await page.close()
    expect(wrong).toEqual([])
  })
  await page.goto(url)
  return page
}

export function groupUrl({ url }: Pick<Inspector, 'url'>, group: string): string {
  return `${url}#${new URLSearchParams({ group })}`
}

export function panel(page: Page, name: string): Locator {
  return page.getByRole('region', { name, exact: true })
}

export function expectSoon<T>(read: () => T | Promise<T>): ReturnType<typeof expect.poll<T>> {
  return expect.poll(read, { timeout: TIMEOUT_MS, interval: 25 })
}

/** A partition's row: its log start, log end, commit, lag, work left, age, blocking record and owner. */
export function cells(page: Page, partition: string): Promise<string[]> {
  return row(page, partition).locator('td:not(.bar)').allTextContents()
}

export function row(page: Page, name: string): Locator {
  return page.locator('tr', { has: page.getByRole('rowheader', { name, exact: true }) })
}
