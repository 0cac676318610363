import { KafkaError, type KafkaErrorDetails } from '@tidemark/shared'

export function storeError(message: string, details: KafkaErrorDetails = {}): KafkaError {
  return new KafkaError('OFFSET_STORE_FAILED', message, details)
}
