export * from './connection.ts'
export * from './versions.ts'
