/** The value of OpenTelemetry's `error.type` attribute. */
export function errorType(error: unknown): string {
  const { code, name } = Object(error) as { code?: unknown; name?: unknown }
  const type = code ?? name
  return typeof type === 'string' || typeof type === 'number' ? String(type) : '_OTHER'
}
