import { test } from 'node:test'
import * as client from 'tidemark/client'
import * as mock from 'tidemark/mock-broker'
import scenarios from '../shared/scenarios.cjs'

export function register(prepare = () => undefined) {
  for (const [name, scenario] of Object.entries(scenarios(client, mock))) {
    test(name, (t) => {
      prepare(t)
      return scenario()
    })
  }
}
