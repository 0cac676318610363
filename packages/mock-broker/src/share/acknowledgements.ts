// Checks a member's acknowledgements for one partition. They take effect together or not at all.
import { KafkaError } from '@tidemark/shared'
import type { Delivery, InFlight } from './in-flight.ts'

/** In the order of their numbers on the wire. */
const VERDICTS = ['gap', 'accept', 'release', 'reject', 'renew'] as const

export type Verdict = (typeof VERDICTS)[number]

/** One type stands for the whole range. Otherwise there is one for each offset. */
export interface AcknowledgedRange {
  readonly firstOffset: bigint
  readonly lastOffset: bigint
  readonly acknowledgeTypes: readonly number[]
}

/** The checks that need no state. `mayRenew` is whether the request says that it renews. */
export function checkRanges(ranges: readonly AcknowledgedRange[], mayRenew: boolean): void {
  let previousLast = -1n
  for (const { firstOffset, lastOffset, acknowledgeTypes: types } of ranges) {
    const invalid = (problem: string): KafkaError =>
      new KafkaError('INVALID_REQUEST', `The acknowledgement of ${firstOffset} to ${lastOffset} ${problem}.`)
    if (firstOffset > lastOffset || firstOffset < previousLast) throw invalid('is out of order')
    if (types.length !== 1 && BigInt(types.length) !== lastOffset - firstOffset + 1n)
      throw invalid('needs one type, or one for each offset')
    if (types.some((type) => VERDICTS[type] === undefined)) throw invalid('has an unknown type')
    if (!mayRenew && types.includes(VERDICTS.indexOf('renew'))) throw invalid('renews without IsRenewAck')
    previousLast = lastOffset
  }
}

/** What the member says of each record, in order. Offsets below the start offset are passed over. */
export function readVerdicts(
  inFlight: InFlight,
  memberId: string,
  ranges: readonly AcknowledgedRange[],
): Map<Delivery, Verdict> {
  const verdicts = new Map<Delivery, Verdict>()
  for (const { firstOffset, lastOffset, acknowledgeTypes: types } of ranges) {
    if (lastOffset < inFlight.startOffset) continue
    if (inFlight.endOffset === inFlight.startOffset) throw notHeld(lastOffset)
    if (inFlight.spans(lastOffset, lastOffset).length === 0) {
      if (inFlight.spans(0n, lastOffset).length === 0) throw notHeld(lastOffset)
      throw new KafkaError('INVALID_REQUEST', `Offset ${lastOffset} has not been handed out.`)
    }
    for (const delivery of inFlight.deliveries(firstOffset, lastOffset)) {
      const settled = (verdicts.get(delivery) ?? 'renew') !== 'renew'
      if (delivery.lock?.memberId !== memberId || settled) throw notHeld(delivery.offset)
      const type = types[types.length === 1 ? 0 : Number(delivery.offset - firstOffset)] as number
      verdicts.set(delivery, VERDICTS[type] as Verdict)
    }
  }
  return verdicts
}

function notHeld(offset: bigint): KafkaError {
  return new KafkaError('INVALID_RECORD_STATE', `The member does not hold the lock of offset ${offset}.`)
}
