import type { MockCluster, MockNode } from '../mock-cluster.ts'
import { type ControlCall, type Routes, required } from './control-call.ts'

export function clusterRoutes(cluster: MockCluster): Routes {
  const node = (call: ControlCall): MockNode => cluster.node(call.number('node'))
  return {
    'GET /cluster': () => {
      const { clusterId, brokers, nodeIds, listeners } = cluster
      return { clusterId, brokers, nodeIds, listeners, nowMs: cluster.now() }
    },
    'POST /advance-time': (call) => {
      const { durationMs } = call.json<{ durationMs: number }>('durationMs')
      return cluster.advanceTime(required('durationMs', 'number', durationMs))
    },
    'GET /snapshot': () => cluster.snapshot(),
    'GET /nodes/:node': (call) => {
      const { id, address, running, connections } = node(call)
      return { id, address, running, connections }
    },
    'POST /nodes/:node/stop': (call) => node(call).stop(),
    'POST /nodes/:node/start': (call) => node(call).start(),
    'POST /nodes/:node/disconnect': (call) => node(call).disconnect(),
  }
}
