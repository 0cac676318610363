// What passes between a consumer and its workers. Records and outputs travel through `v8.serialize`, which copies
// only a Buffer's own bytes. Posting a Buffer would copy the whole frame that it is a view of.

export interface Job {
  module: string
  /** A record and its attempt. Without it, the worker only loads the module. */
  call?: Uint8Array
  sends?: boolean
}

/** An error in a form that keeps its name, its code and a handler's verdict across threads. */
export interface Thrown {
  message: string
  fields: { name?: string; stack?: string; code?: unknown }
  /** Set for `retryAfter` and `giveUp`. */
  delayMs?: number | null
  cause?: Thrown
}

export type Result = { outputs: Uint8Array[] } | { thrown: Thrown }
