// Node 20 defines Symbol.asyncDispose only in its main realm; Jest's sandbox lacks it.
const symbols = Symbol as { asyncDispose?: symbol }
symbols.asyncDispose ??= Symbol.for('nodejs.asyncDispose')
