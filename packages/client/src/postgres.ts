export { type PostgresLedgerOptions, postgresLedger } from './postgres/postgres-ledger.ts'
