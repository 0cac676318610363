import type { Position } from '@tidemark/shared'
import { invalidArgument } from '@tidemark/shared'
import type { MockTopicConfig } from '../cluster-options.ts'
import type { MockGroup } from '../inspect/group.ts'
import type { MockCluster } from '../mock-cluster.ts'
import { type ControlCall, type Routes, required } from './control-call.ts'
import { isObject, offsetFrom } from './control-json.ts'

export function groupRoutes(cluster: MockCluster): Routes {
  const group = (call: ControlCall): MockGroup => cluster.group(call.text('group'))
  return {
    'GET /groups': () => cluster.groups().map(({ id }) => id),
    'GET /groups/:group': (call) => group(call).describe(),
    'GET /groups/:group/log': (call) => group(call).log(),
    'GET /groups/:group/committed/:topic/:partition': (call) => ({
      nextOffset: group(call).committed(call.text('topic'), call.number('partition')),
    }),
    'GET /groups/:group/deliveries/:topic/:partition': (call) =>
      group(call).deliveries(call.text('topic'), call.number('partition')),
    'POST /groups/:group/configure': (call) => {
      const { config } = call.json<{ config: MockTopicConfig }>('config')
      if (!isObject(config)) throw invalidArgument('The body needs the field "config", an object')
      return group(call).configure(config)
    },
    'POST /groups/:group/expire-locks': (call) =>
      group(call).expireLocks(call.json<{ memberId?: string }>('memberId').memberId),
    'POST /groups/:group/wait-for-commit': (call) => {
      const { positions, ...options } = call.wait<{ positions: unknown }>('positions')
      if (!Array.isArray(positions)) throw invalidArgument('The body needs the field "positions", an array')
      return group(call).waitForCommit(positions.map(positionFrom), options)
    },
    'POST /groups/:group/wait-until-stable': (call) =>
      group(call).waitUntilStable(call.wait<{ members?: number }>('members')),
    'POST /groups/:group/move-coordinator': (call) => {
      const { node, ...options } = call.json<{ node: number; loadingMs?: number }>('node', 'loadingMs')
      return group(call).moveCoordinator(required('node', 'number', node), options)
    },
    'POST /groups/:group/expire-member': (call) => {
      const { memberId } = call.json<{ memberId: string }>('memberId')
      group(call).expireMember(required('memberId', 'string', memberId))
    },

    'GET /findings': () => cluster.findings(),
    'DELETE /findings': () => cluster.clearFindings(),
    'GET /findings/assert-none': () => cluster.assertNoFindings(),
  }
}

function positionFrom(position: unknown, index: number): Position {
  if (!isObject(position)) throw invalidArgument(`"positions.${index}" must be an object`)
  const nextOffset = offsetFrom('waitForCommit', `positions.${index}.nextOffset`, position.nextOffset)
  return { ...position, nextOffset } as Position
}
