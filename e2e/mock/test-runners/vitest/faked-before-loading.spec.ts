import { vi } from 'vitest'

vi.useFakeTimers({ now: 0 })
const { register } = await import('./register.ts')
register()
