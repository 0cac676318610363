import { afterEach, beforeEach, vi } from 'vitest'
import { register } from './register.ts'

beforeEach(() => void vi.useFakeTimers({ now: 0 }))
afterEach(() => void vi.useRealTimers())
register()
