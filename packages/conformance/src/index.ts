export { builtInAdapter } from './adapters/built-in.ts'
export type {
  AdapterConsumer,
  AdapterProducer,
  AdapterProgram,
  AdapterSettings,
  ClientAdapter,
  ClientFeature,
} from './adapters/client-adapter.ts'
export type { ConformanceOptions, ConformanceSasl } from './broker-options.ts'
export { CONFORMANCE_BROKER_CONFIG } from './cases/broker/suite-config.ts'
export { type CatalogueEntry, listBrokerCases, listClientCases } from './catalogue.ts'
export type { AdapterSource, ClientConformanceOptions, CommandAdapter } from './client-options.ts'
export { type ControlCommands, commandControls } from './command-controls.ts'
export { mockControls, type SteerableMock } from './mock-controls.ts'
export type { BrokerControls } from './probe/controls.ts'
export {
  type ComparedCase,
  compareReports,
  formatComparison,
  type ReportComparison,
} from './report/comparison.ts'
export { parseExpectedFailures, unexpectedResults } from './report/expected-failures.ts'
export { formatReport, type ReportFormat } from './report/format.ts'
export {
  type CaseResult,
  type CaseStatus,
  type ConformanceReport,
  type ExchangeEntry,
  parseReport,
  summarize,
} from './report/report.ts'
export { formatResult } from './report/text.ts'
export type { TestFunction } from './run/register-cases.ts'
export type { Progress, RunOptions } from './run/run-cases.ts'
export { registerClientConformance, runClientConformance } from './run-client-conformance.ts'
export { registerConformance, runConformance } from './run-conformance.ts'
