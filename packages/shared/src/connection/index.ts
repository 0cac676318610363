export * from './connection.ts'
export { diagnose, isTlsFailure } from './diagnosis.ts'
export { authenticate } from './handshake.ts'
export * from './versions.ts'
