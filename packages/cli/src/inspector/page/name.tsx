import type { JSX } from 'preact'

const END_CHARACTERS = 12

/** A name that loses its middle if there is no room. Its end has the partition's number, or tells it from its siblings. */
export function Name({ text }: { text: string }): JSX.Element {
  const characters = [...text]
  if (characters.length <= END_CHARACTERS) return <bdi class="name">{text}</bdi>
  return (
    <bdi class="name" title={text}>
      <span class="start">{characters.slice(0, -END_CHARACTERS).join('')}</span>
      <span class="end">{characters.slice(-END_CHARACTERS).join('')}</span>
    </bdi>
  )
}
