// What Talos does by itself as time passes, by its source and not by what the product expects.
import { authorityHash } from '../../../../src/distributions/talos/secrets.ts';
import { copyOf, emptyContents, nodeObject, type Contents, type Datastore } from '../datastore.ts';
import { Simulation } from '../simulation.ts';
import type { Host, Service } from '../host.ts';
import type { TalosHost } from './host.ts';

export const builtInsOf = ({ system, binary }: TalosHost) => `${system} ${binary}`;

export class TalosSimulation extends Simulation {
  /** Each forced cluster, with the one whose other members it has removed. */
  private readonly ousted = new Map<Datastore, Datastore>();

  /** A member tells the others of a new address by itself, and one that was removed exits whenever it starts. */
  override runsEtcd({ service, etcd }: Host) {
    return service !== undefined && service.state !== 'starting' && etcd !== undefined && !etcd.tombstone;
  }

  /** It looks only at its own disk. */
  bootstrap(host: TalosHost, snapshot?: Contents) {
    const { secrets = {} } = host.files ?? {};
    if (snapshot) return this.seed(host, snapshot);
    this.safety.noteFounding(host);
    const authority = authorityHash(btoa(secrets.bundle));
    this.seed(host, { ...emptyContents(++this.clusters, secrets), authority, builtIns: builtInsOf(host) });
  }

  protected advance(host: Host) {
    const { service, etcd, binary = '' } = host;
    if ((host as TalosHost).isStuck) return;
    if (!service || (service.state === 'starting' && host.crashes(service.files))) return;
    if (service.state === 'starting' && etcd && service.files.forcesNewCluster) this.force(host, etcd);
    if (service.state === 'starting' || service.version !== binary) {
      this.safety.noteStart(host, binary);
      Object.assign(service, { state: 'active', version: binary, isNew: binary !== host.lastVersion });
      host.lastVersion = binary;
    }
    if (service.files.role === 'control-plane') this.advanceEtcd(host);

    const store = this.storeServing(host);
    if (store) this.report(host, service, store);
  }

  /** The secrets are all that it takes, so of two clusters that share them a node may reach either. */
  protected storeServing(host: Host) {
    const { service, etcd } = host;
    if (service?.state !== 'active' || host.crashes(service.files)) return undefined;
    return this.votes(host) ? etcd?.store : this.storeOpenTo(host);
  }

  private storeOpenTo({ files }: Host) {
    return this.stores()
      .filter((store) => store.contents.secrets.bundle === files?.secrets.bundle && this.voters(store).quorate)
      .sort((a, b) => a.etcdClusterId.localeCompare(b.etcdClusterId, 'en', { numeric: true }))
      .at(-1);
  }

  /** It keeps its own ID and the cluster's. */
  private force(host: Host, { store, memberId }: NonNullable<Host['etcd']>) {
    const forced = { etcdClusterId: store.etcdClusterId, members: [], contents: copyOf(store.contents) };
    this.ousted.set(forced, store);
    this.enrol(host, forced, memberId);
  }

  private advanceEtcd(host: Host) {
    const { etcd } = host;
    if (!etcd) return this.join(host);
    const own = etcd.store.members.find(({ id }) => id === etcd.memberId);
    const isOusted = [...this.ousted].some(([forced, old]) => old === etcd.store && this.voters(forced).up.length > 0);
    if (isOusted || (!own && this.voters(etcd.store).up.length > 0)) etcd.tombstone = true;
    if (own && this.votes(host)) own.address = host.address;
  }

  /** It first removes a member of its own name. etcd takes a new one only while all others are up. */
  private join(host: Host) {
    const store = this.storeOpenTo(host);
    if (!store) return;
    const namesake = store.members.find(({ node }) => node === host.files?.name);
    if (namesake) this.safety.noteEtcdLoss(this.hostOf(store, namesake.id), 'lost its member to a namesake');
    store.members = store.members.filter((member) => member !== namesake);
    const { up, size } = this.voters(store);
    const isTaken = store.members.some(({ address, learner }) => learner || address === host.address);
    if (up.length === size && !isTaken) this.enrol(host, store);
  }

  /** A kubelet makes its Node only as it starts. */
  private report(host: Host, service: Service, { contents }: Datastore) {
    const { name, role, cluster, unmarked } = service.files;
    const fresh = nodeObject(name, host.address, role, service.version, unmarked ? undefined : cluster);
    const node = contents.nodes[name] ?? (service.registered ? undefined : fresh);
    if (node) contents.nodes[name] = { ...node, status: fresh.status };
    host.trusts = contents.authority;
    if (!service.registered) this.safety.noteRegistration(host, contents);
    service.registered = true;
  }
}
