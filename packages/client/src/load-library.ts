export * from './libraries/load-library.ts'
