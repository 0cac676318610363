// The command loop of ../README.md, for the JavaScript clients.
import { createInterface } from 'node:readline'

export const brokers = process.argv[2].split(',')
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]()

export const say = (...words) => console.log(words.join(' '))
export const nextLine = async () => (await lines.next()).value

export function numbered(first, count) {
  return Array.from({ length: Number(count) }, (_, index) => {
    const n = Number(first) + index
    return { key: `key-${n}`, value: `value-${n};`.repeat(20), headers: { n: String(n) } }
  })
}

export async function serve(commands) {
  for (let line = await nextLine(); line !== undefined; line = await nextLine()) {
    const [name, ...words] = line.split(' ')
    await commands[name](...words)
    say('done')
  }
}
