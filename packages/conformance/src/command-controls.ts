import { spawn } from 'node:child_process'
import { once } from 'node:events'
import type { Socket } from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'
import { checkOptions, nonEmptyText, optionalSignal } from '@tidemark/shared'
import * as v from 'valibot'
import type { BrokerControls } from './probe/controls.ts'

/** Shell commands that act on a cluster. Each gets its subject in environment variables, and ends when it is done. */
export interface ControlCommands {
  /** Stops the node `NODE_ID`, and starts it again with its data. */
  restartNode?: string
  /** Makes `NODE_ID` the leader of `PARTITION` of `TOPIC`. */
  moveLeader?: string
  /** Makes `NODE_ID` the coordinator of `GROUP_ID`. */
  moveCoordinator?: string
  /** Ends a command that is running. */
  signal?: AbortSignal
}

const KEPT_OUTPUT = 400
const TIMEOUT_MS = 240_000
const command = v.optional(nonEmptyText)
const SCHEMA = v.strictObject({
  restartNode: command,
  moveLeader: command,
  moveCoordinator: command,
  signal: optionalSignal,
})

/** Controls that run commands. A command that ends with a status other than 0 fails its case. */
export function commandControls(commands: ControlCommands): BrokerControls {
  checkOptions('commandControls', SCHEMA, commands)
  const { restartNode, moveLeader, moveCoordinator, signal } = commands

  async function run(name: string, text: string, variables: Record<string, string>): Promise<void> {
    const env = { ...process.env, ...variables }
    const child = spawn(text, {
      shell: true,
      env,
      signal,
      timeout: TIMEOUT_MS,
      stdio: ['ignore', 'ignore', 'pipe'],
    })
    let output = ''
    child.stderr.on('data', (chunk) => {
      output = (output + chunk).slice(-KEPT_OUTPUT)
    })
    // A broker that the command starts may inherit its standard error, and must not keep this process alive.
    ;(child.stderr as Socket).unref()
    const [status, killedBy] = await once(child, 'exit')
    if (status === 0) return
    await Promise.race([once(child, 'close'), delay(100)])
    throw new Error(`The ${name} command ended with ${killedBy ?? `status ${status}`}. ${output}`.trim())
  }

  return {
    ...(restartNode && {
      restartNode: (nodeId) => run('restartNode', restartNode, { NODE_ID: `${nodeId}` }),
    }),
    ...(moveLeader && {
      moveLeader: (topic, partition, nodeId) =>
        run('moveLeader', moveLeader, { TOPIC: topic, PARTITION: `${partition}`, NODE_ID: `${nodeId}` }),
    }),
    ...(moveCoordinator && {
      moveCoordinator: (groupId, nodeId) =>
        run('moveCoordinator', moveCoordinator, { GROUP_ID: groupId, NODE_ID: `${nodeId}` }),
    }),
  }
}
