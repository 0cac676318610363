import type { Terminal } from '../terminal/terminal.ts'

/** Says how to open the inspector. The user's own token is not printed, since output often ends in a log. */
export function inspectorAddress(url: string, terminal: Terminal): string {
  const hint = terminal.streams.env.TIDEMARK_UI_TOKEN
    ? ' (add #token= and the value of TIDEMARK_UI_TOKEN)'
    : ''
  return `The inspector is at ${terminal.paint(url, 'bold')}${hint}`
}
