// Every add-on, distribution and machine source. src/definitions/ has the interface that each implements.
import { certManager } from './addons/cert-manager.ts';
import { charts } from './addons/charts.ts';
import { cilium } from './addons/cilium.ts';
import { flux } from './addons/flux.ts';
import { ingress } from './addons/ingress.ts';
import { loadBalancer } from './addons/load-balancer.ts';
import { localPath } from './addons/local-path.ts';
import { longhorn } from './addons/longhorn.ts';
import { manifests } from './addons/manifests.ts';
import { nfs } from './addons/nfs.ts';
import { proxmoxAddOns } from './addons/proxmox.ts';
import { secrets } from './addons/secrets.ts';
import { tunDevice } from './addons/tun-device.ts';
import { k3s } from './distributions/k3s/definition.ts';
import { talos } from './distributions/talos/definition.ts';
import { openstack } from './machines/openstack/definition.ts';
import { proxmox } from './machines/proxmox/definition.ts';

/** An add-on comes after those that it waits for. The first that has a StorageClass provides the default one. */
export const addOns = [
  cilium,
  longhorn,
  proxmoxAddOns,
  localPath,
  nfs,
  certManager,
  ingress,
  loadBalancer,
  tunDevice,
  secrets,
  flux,
  charts,
  manifests,
] as const;

/** The first is the default. It also prepares the hosts of `distribution: none`. */
export const distributions = [k3s, talos] as const;

export const machineSources = [proxmox, openstack] as const;
