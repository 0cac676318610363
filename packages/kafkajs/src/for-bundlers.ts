// kafkajs is CommonJS, so its users also take the whole module as a default import. Node gives that by itself.
export * from './index.ts'
export * as default from './index.ts'
