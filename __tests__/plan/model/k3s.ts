// What k3s does by itself as time passes, by its documentation and not by what the product expects.
import { copyOf, emptyContents, nodeObject, type Datastore } from './datastore.ts';
import { Simulation } from './simulation.ts';
import type { Files, Host, Service } from './host.ts';

const UNINITIALIZED = { key: 'node.cloudprovider.kubernetes.io/uninitialized', effect: 'NoSchedule' };

export class K3s extends Simulation {
  /** Set when the kubelets rely on an external cloud controller. */
  cloudController?: 'missing' | 'running';

  protected advance(host: Host) {
    const { service } = host;
    // systemd starts a service that exits again, and it then reads its files afresh.
    if (service && host.files && host.crashes(service.files)) service.files = host.files;
    if (!service || service.files.nodeIp !== host.address || host.crashes(service.files)) return;
    if (service.state === 'starting') {
      this.safety.noteStart(host, service.version);
      host.lastVersion = service.version;
      service.state = 'waiting';
    }
    if (service.files.role === 'control-plane') this.advanceServer(host, service);

    const store = this.storeServing(host);
    if (!store || host.service !== service) return;
    if (host.etcd) service.state = 'active';
    if (!service.registered) this.register(host, service, store);

    // An agent reports ready only once its Node is without the cloud provider's taint.
    const node = store.contents.nodes[service.files.name] as { spec: { taints?: { key: string }[] } } | undefined;
    const isTaint = ({ key }: { key: string }) => key === UNINITIALIZED.key;
    if (node && this.cloudController === 'running') node.spec.taints = node.spec.taints?.filter((one) => !isTaint(one));
    if (service.registered && !node?.spec.taints?.some(isTaint)) service.state = 'active';
  }

  private advanceServer(host: Host, { files }: Service) {
    if (host.etcd?.tombstone) host.etcd = undefined;
    if (!host.etcd) return files.server ? this.join(host, files) : this.found(host, files);

    const { store, memberId } = host.etcd;
    if (files.firstStart === 'found') store.lone = false;
    if (this.voters(store).up.length > 0) host.etcd.members = copyOf(store.members);
    if (host.etcd.members.some(({ id }) => id === memberId)) return;
    // It has learnt that it was removed, and exits. systemd starts it again.
    host.etcd.tombstone = true;
    host.service = undefined;
    if (!host.held) host.start();
  }

  private found(host: Host, { secrets }: Files) {
    this.safety.noteFounding(host);
    this.seed(host, emptyContents(++this.clusters, secrets));
  }

  private join(host: Host, files: Files) {
    const store = this.storeBehind(files);
    if (!store || store.lone) return;
    const { up, size } = this.voters(store);
    const mismatches = up.some(({ service }) => sharedKeys(service?.files) !== sharedKeys(files));
    const others = store.members.filter(({ node, address }) => node !== '' || address !== host.address);
    const isTaken = others.some(
      ({ node, address, learner }) => learner || node === files.name || address === host.address,
    );
    if (up.length < size || mismatches || isTaken) return;
    store.members = others;
    this.enrol(host, store);
  }

  /** The cluster that `server` leads to, if it takes the token. */
  private storeBehind({ server, authority, secrets }: Files) {
    const store = this.hosts().find((host) => host.address === server && this.votes(host))?.etcd?.store;
    const { contents } = store ?? {};
    return contents?.authority === authority && contents?.secrets.token === secrets.token ? store : undefined;
  }

  /** An agent that has once got in knows every server. */
  protected storeServing(host: Host) {
    const files = host.service?.files;
    if (!files || host.service?.state === 'starting') return undefined;
    if (files.role === 'control-plane') return this.votes(host) ? host.etcd?.store : undefined;
    const known = () => this.stores().find((one) => one.contents.authority === host.trusts && this.voters(one).quorate);
    return this.storeBehind(files) ?? known();
  }

  private register(host: Host, service: Service, { contents }: Datastore) {
    const { name, role, cluster, unmarked } = service.files;
    host.password ??= `password-${++this.serial}`;
    if ((contents.passwords[name] ??= host.password) !== host.password) return;

    const fresh = nodeObject(name, host.address, role, service.version, unmarked ? undefined : cluster);
    if (this.cloudController) Object.assign(fresh.spec, { taints: [UNINITIALIZED] });
    contents.nodes[name] = { ...(contents.nodes[name] ?? fresh), status: fresh.status };
    host.trusts = contents.authority;
    service.registered = true;
    this.safety.noteRegistration(host, contents);
  }
}

const sharedKeys = (files?: Files) => files?.drift.some(({ mustMatch }) => mustMatch);
