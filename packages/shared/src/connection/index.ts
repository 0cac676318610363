export * from './connection.ts'
export { diagnose } from './diagnosis.ts'
export { authenticate } from './handshake.ts'
export * from './versions.ts'
