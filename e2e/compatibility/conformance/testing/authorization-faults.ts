// Mistakes that a broker's authorization could make, each with the case and the check that must catch it.
import { type BROKER_FAULTS, type BrokerFault, swapError } from './broker-faults.ts'

const TYPE = { topic: 2, group: 3, transactionalId: 5 }
const ALLOW = 3

/** Takes the denials on one type of resource for allowances. */
function ignoresDenialsOn(resourceType: number): () => BrokerFault {
  return () => ({
    request: {
      CreateAcls({ creations }) {
        for (const acl of creations) if (acl.resourceType === resourceType) acl.permissionType = ALLOW
      },
    },
  })
}

export const AUTHORIZATION_FAULTS: typeof BROKER_FAULTS = [
  ['lets anyone commit to a group', 'AUTH-01', /commit to a denied group/, ignoresDenialsOn(TYPE.group)],
  [
    'checks only the group of a commit',
    'AUTH-02',
    /denied, allowed and missing/,
    ignoresDenialsOn(TYPE.topic),
  ],
  [
    'tells a denied client that its group does not exist',
    'AUTH-03',
    /OffsetFetch of a denied group/,
    () => swapError('OffsetFetch', 'GROUP_AUTHORIZATION_FAILED', 'GROUP_ID_NOT_FOUND'),
  ],
  [
    'answers that a denied topic has no offset',
    'AUTH-04',
    /offset of a denied topic/,
    () => swapError('OffsetFetch', 'TOPIC_AUTHORIZATION_FAILED', 'NONE'),
  ],
  [
    'hands out the records of a denied topic',
    'AUTH-05',
    /fetch from a denied topic/,
    ignoresDenialsOn(TYPE.topic),
  ],
  [
    'says that a denied topic is unknown',
    'AUTH-05',
    /Metadata of a denied topic/,
    () => swapError('Metadata', 'TOPIC_AUTHORIZATION_FAILED', 'UNKNOWN_TOPIC_OR_PARTITION'),
  ],
  [
    'goes on serving a session after a denial',
    'AUTH-06',
    /next fetch of the session/,
    ignoresDenialsOn(TYPE.topic),
  ],
  [
    'accepts the heartbeats of a denied member',
    'AUTH-07',
    /heartbeat to a denied group/,
    () => swapError('Heartbeat', 'GROUP_AUTHORIZATION_FAILED', 'NONE'),
  ],
  [
    'does not check the topics of a subscription',
    'AUTH-08',
    /subscribing to a denied topic/,
    ignoresDenialsOn(TYPE.topic),
  ],
  ['lets anyone delete a group', 'AUTH-09', /deleting a denied group/, ignoresDenialsOn(TYPE.group)],
  [
    'does not check the transactional id of a commit',
    'AUTH-10',
    /under a denied transactional id/,
    ignoresDenialsOn(TYPE.transactionalId),
  ],
]
