// The program of the heartbeat thread. All members of a process share it.
import { parentPort } from 'node:worker_threads'
import type { Appointment } from './messages.ts'
import { Watchman } from './watchman.ts'

parentPort?.on('message', (appointment: Appointment) => new Watchman(appointment))
