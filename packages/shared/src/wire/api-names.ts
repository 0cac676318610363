import { type ApiName, apis } from '../generated/index.ts'
import type { Api } from './codec.ts'

export type RequestOf<Name extends ApiName> = ReturnType<(typeof apis)[Name]['request']['read']>
export type ResponseOf<Name extends ApiName> = ReturnType<(typeof apis)[Name]['response']['read']>

const byKey = new Map(Object.values(apis).map((api) => [api.key, api as Api<unknown, unknown>]))

export function apiByKey(key: number): Api<unknown, unknown> | undefined {
  return byKey.get(key)
}
