import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { type HttpReply, KafkaError, messageOf } from '@tidemark/shared'

const FILES = [
  { path: '/', name: 'index.html', type: 'text/html; charset=utf-8' },
  { path: '/main.js', name: 'main.js', type: 'text/javascript; charset=utf-8' },
  { path: '/main.css', name: 'main.css', type: 'text/css; charset=utf-8' },
  { path: '/icon.svg', name: 'icon.svg', type: 'image/svg+xml' },
]

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // With no policy allowed, the browser refuses every way of turning a string into markup.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
]
const headers = { 'content-security-policy': POLICY.join('; '), 'referrer-policy': 'same-origin' }

/** The built page by URL path. Nothing else on the disk can be asked for. */
export async function readPageFiles(directory: string = builtPage()): Promise<Map<string, HttpReply>> {
  const replies = new Map<string, HttpReply>()
  try {
    for (const { path, name, type } of FILES) {
      replies.set(path, { type, headers, body: await readFile(join(directory, name)) })
    }
  } catch (cause) {
    const message = `The inspector's page is not built; run "pnpm build" in the checkout (${messageOf(cause)})`
    throw new KafkaError('MISSING_DEPENDENCY', message, { cause })
  }
  return replies
}

/** The page lies beside the bundle in `dist`, which is also where this file looks when it runs as source. */
function builtPage(): string {
  const folder = import.meta.url.endsWith('.ts') ? '../../dist/inspector-page' : './inspector-page'
  return fileURLToPath(new URL(folder, import.meta.url))
}
