import * as client from 'tidemark/client'
import * as mock from 'tidemark/mock-broker'
import { test } from 'vitest'
import scenarios from '../shared/scenarios.cjs'

export function register(): void {
  for (const [name, scenario] of Object.entries<() => Promise<void>>(scenarios(client, mock)))
    test(name, scenario)
}
