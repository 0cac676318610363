import { invalidOption } from '@tidemark/shared'
import type { BrokerConfig } from '../cluster/broker-config.ts'
import { AclStore } from './acl-store.ts'
import { Authorizer } from './authorizer.ts'
import { QuotaStore } from './quota-store.ts'
import { ScramStore } from './scram-store.ts'

/** The second is that of ZooKeeper's time, which decided in the same way. */
const KAFKAS_AUTHORIZERS =
  /^(org\.apache\.kafka\.metadata\.authorizer\.Standard|kafka\.security\.authorizer\.Acl)Authorizer$/

/** Who may log in to a cluster, what they may do, and how fast. */
export class Access {
  readonly acls: AclStore = new AclStore()
  readonly quotas: QuotaStore = new QuotaStore()
  readonly scram: ScramStore = new ScramStore()
  /** Null if everyone may do everything. */
  readonly authorizer: Authorizer | null

  constructor(config: BrokerConfig) {
    const name = config['authorizer.class.name']
    if (name !== '' && !KAFKAS_AUTHORIZERS.test(name)) {
      throw invalidOption(
        'startMockCluster',
        'config "authorizer.class.name" must be org.apache.kafka.metadata.authorizer.StandardAuthorizer, since the mock cannot run a Java class',
      )
    }
    const settings = {
      superUsers: config['super.users'],
      allowIfNoAcl: config['allow.everyone.if.no.acl.found'],
    }
    this.authorizer = name === '' ? null : new Authorizer(this.acls, settings)
  }
}
