import * as api from './api.ts'

export * from './api.ts'

/** kafkajs is CommonJS, so programs also take the whole module as a default import. */
export default api
