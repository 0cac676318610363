// The parts that every section of the page is built from.
import type { ComponentChildren, JSX } from 'preact'

interface Children {
  children: ComponentChildren
}

export function Panel(props: { title: string; tools?: ComponentChildren } & Children): JSX.Element {
  return (
    <section class="panel" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.tools}
      </header>
      {props.children}
    </section>
  )
}

/** Acts once for a double click or a held key. By the second click, another member's button may be in the same place. */
export function ActionButton(
  props: { label?: string; title?: string; onPress(): void } & Children,
): JSX.Element {
  return (
    <button
      type="button"
      aria-label={props.label}
      title={props.title}
      onClick={({ detail }) => detail <= 1 && props.onPress()}
      onKeyDown={(event) => event.repeat && event.key === 'Enter' && event.preventDefault()}
    >
      {props.children}
    </button>
  )
}

export function Empty({ children }: Children): JSX.Element {
  return <p class="empty">{children}</p>
}

export function Problem({
  text,
  note,
}: {
  text: string | null
  note?: string | null | undefined
}): JSX.Element | null {
  if (text === null) return null
  return (
    <div class="problem" role="alert">
      <p>{text}</p>
      {note && <p class="muted">{note}</p>}
    </div>
  )
}

/** Scrolls its content, by keyboard too. */
export function Scroller({ label, children }: { label: string } & Children): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: without focus, a keyboard cannot scroll it
    <section class="scroller" aria-label={label} tabIndex={0}>
      {children}
    </section>
  )
}

export function Search(props: { label: string; value: string; onInput(value: string): void }): JSX.Element {
  return (
    <input
      type="search"
      aria-label={props.label}
      placeholder={props.label}
      value={props.value}
      onInput={(event) => props.onInput(event.currentTarget.value)}
    />
  )
}

interface ChooserProps<Value extends string> {
  label: string
  value: Value
  options: readonly Value[]
  onChange(value: NoInfer<Value>): void
}

export function Chooser<Value extends string>({
  label,
  value,
  options,
  onChange,
}: ChooserProps<Value>): JSX.Element {
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value as Value)}
    >
      {options.map((option) => (
        <option key={option} value={option}>
          {option}
        </option>
      ))}
    </select>
  )
}

/** Each entry is a swatch's class and its meaning. */
export function Legend({ entries }: { entries: Readonly<Record<string, string>> }): JSX.Element {
  return (
    <ul class="legend" aria-label="Legend">
      {Object.entries(entries).map(([kind, meaning]) => (
        <li key={kind}>
          <span class={`swatch ${kind}`} />
          {meaning}
        </li>
      ))}
    </ul>
  )
}

export function contains(text: string, search: string): boolean {
  return text.toLowerCase().includes(search.trim().toLowerCase())
}
