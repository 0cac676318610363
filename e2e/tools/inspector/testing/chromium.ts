// Finds and starts the machine's own Chromium. Playwright downloads nothing.
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { type Browser, chromium } from 'playwright-core'

const NAMES = ['chromium', 'google-chrome', 'chromium-browser']

/** `TIDEMARK_CHROMIUM` if it is set, whether or not it exists, so that a wrong path fails instead of skipping. */
export function chromiumPath(): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter)
  const candidates = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)))
  return process.env.TIDEMARK_CHROMIUM || candidates.find((path) => existsSync(path))
}

export function launchChromium(): Promise<Browser> {
  const executablePath = chromiumPath()
  if (executablePath === undefined) throw new Error('Install Chromium, or name it in TIDEMARK_CHROMIUM')
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic', '--disable-lcd-text'] })
}
