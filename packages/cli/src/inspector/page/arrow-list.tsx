import type { ComponentChildren, JSX } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'

const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Number.POSITIVE_INFINITY,
  Home: Number.NEGATIVE_INFINITY,
}

/** A list whose links and openers take one stop of the Tab key between them. The arrow keys move among them. */
export function ArrowList(props: { class: string; children: ComponentChildren }): JSX.Element {
  const list = useRef<HTMLOListElement>(null)
  const items = (): HTMLElement[] => [...(list.current?.querySelectorAll<HTMLElement>('a, summary') ?? [])]

  function placeStop(): void {
    const all = items()
    const stop =
      all.find((item) => item === document.activeElement) ??
      all.find((item) => item.hasAttribute('aria-current')) ??
      all[0]
    for (const item of all) item.tabIndex = item === stop ? 0 : -1
  }
  useLayoutEffect(placeStop)

  function move(event: KeyboardEvent): void {
    const all = items()
    const [step, from] = [STEPS[event.key], all.indexOf(event.target as HTMLElement)]
    if (step === undefined || from < 0 || event.altKey || event.ctrlKey || event.metaKey) return
    event.preventDefault()
    all[Math.max(0, Math.min(all.length - 1, from + step))]?.focus()
  }

  return (
    <ol class={props.class} ref={list} onKeyDown={move} onFocusIn={placeStop}>
      {props.children}
    </ol>
  )
}
