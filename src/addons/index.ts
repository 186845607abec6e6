// Every add-on. A new one is a file of its own, and its lines here.
import { idOf, describeReference } from '../cluster/api/objects.ts';
import { partsOf, referenceOf, type AddOn, type PlatformSpec } from '../cluster/platform/add-on.ts';
import type { Component } from '../cluster/spec.ts';
import { parseName } from '../cluster/values.ts';
import { clashes, unique } from '../system/collections.ts';
import { issue, parsed, type Issue, type Path } from '../system/fields.ts';
import { orList } from '../system/text.ts';
import { certManager, certManagerInputs } from './cert-manager.ts';
import { charts, chartsKeys } from './charts.ts';
import { cilium, ciliumInputs, ciliumKeys } from './cilium.ts';
import { flux, fluxKeys } from './flux.ts';
import { ingress, ingressInputs, ingressKeys } from './ingress.ts';
import { type Kind, type SettingsOf, type Surroundings } from './kind.ts';
import { loadBalancer, loadBalancerInputs } from './load-balancer.ts';
import { LOCAL_PATH, localPath, localPathKeys } from './local-path.ts';
import { longhorn, longhornInputs, type LonghornSettings } from './longhorn.ts';
import { manifests, manifestsKeys } from './manifests.ts';
import { nfs, nfsInputs, nfsKeys } from './nfs.ts';
import { CLOUD_CONTROLLER, proxmox, type ProxmoxAddOnSettings } from './proxmox.ts';
import { secrets, secretsKeys } from './secrets.ts';
import { traefikCrds } from './traefik-crds.ts';
import { tunDevice, tunDeviceKeys } from './tun-device.ts';

export const addOnInputs = {
  ...ciliumInputs,
  ...longhornInputs,
  ...nfsInputs,
  ...certManagerInputs,
  ...loadBalancerInputs,
  ...ingressInputs,
};

export const addOnKeys = {
  ...{ ...ciliumKeys, ...nfsKeys, ...localPathKeys },
  'default-storage-class': parsed(parseName)
    .optional()
    .describe(
      'The one default StorageClass. Default: the first there is of longhorn, proxmox, local-path and the NFS shares.',
    ),
  ...{ ...ingressKeys, ...tunDeviceKeys, ...fluxKeys, ...secretsKeys, ...chartsKeys, ...manifestsKeys },
};

export type AddOnSettings = SettingsOf<typeof addOnInputs & typeof addOnKeys> & LonghornSettings & ProxmoxAddOnSettings;
export type Ground = Omit<Surroundings, 'defaultStorageClass'>;

// Each comes after those that it waits for, and storage in the order of preference for the default class.
const KINDS: readonly Kind<AddOnSettings>[] = [
  cilium,
  longhorn,
  proxmox,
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
];

/** No other pod runs before these do. */
const GROUNDWORK = ['cilium', CLOUD_CONTROLLER];

export const storageGuards = KINDS.flatMap(({ guard }) => guard ?? []);

const storageClassesOf = (settings: AddOnSettings, ground: Ground): string[] =>
  KINDS.flatMap((kind) => kind.storageClasses?.(settings, ground) ?? []);

function surroundingsOf(settings: AddOnSettings, ground: Ground): Surroundings {
  return { ...ground, defaultStorageClass: settings['default-storage-class'] ?? storageClassesOf(settings, ground)[0] };
}

function addOnsOf(settings: AddOnSettings, surroundings: Surroundings): AddOn[] {
  const all = KINDS.flatMap((kind) => kind.define(settings, surroundings));
  const isGroundwork = ({ name }: AddOn): boolean => GROUNDWORK.includes(name);
  const rest = all.filter((addOn) => !isGroundwork(addOn));
  return [
    ...all.filter(isGroundwork),
    ...rest.map((addOn) => ({ ...addOn, after: [...GROUNDWORK, ...(addOn.after ?? [])] })),
  ];
}

export function platformOf(
  settings: AddOnSettings,
  ground: Ground,
  afterUp: readonly string[],
  run: Pick<PlatformSpec, 'confirm' | 'timeoutSeconds'>,
): PlatformSpec {
  const surroundings = surroundingsOf(settings, ground);
  const addOns = addOnsOf(settings, surroundings);
  const hooks: AddOn = {
    name: 'after-up',
    keys: [],
    after: addOns.map(({ name }) => name),
    prerequisite: traefikCrds(settings, surroundings),
    stages: unique(afterUp).map((run) => [{ type: 'hook', run }]),
  };
  const isOn = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  return {
    addOns: afterUp.length > 0 ? [...addOns, hooks] : addOns,
    switches: new Map(
      Object.entries<unknown>({
        ...settings,
        'flux.token': settings.flux?.token,
        'proxmox.cloud-controller': settings.proxmox?.['cloud-controller'],
        'proxmox.csi': settings.proxmox?.csi,
        'longhorn.backups': settings.longhorn?.backups,
      }).flatMap(([key, value]) => (value === undefined ? [] : [[key, isOn(value)]])),
    ),
    droppedStorage: settings['local-path'] === null ? [LOCAL_PATH] : [],
    defaultStorageClass: surroundings.defaultStorageClass,
    beforeRemoval: new Map(KINDS.flatMap((kind) => Object.entries(kind.beforeRemoval ?? {}))),
    disabledComponents: KINDS.flatMap((kind) => kind.disabledComponents?.(settings, surroundings) ?? []),
    afterRemoval: new Map(KINDS.flatMap((kind) => Object.entries(kind.afterRemoval ?? {}))),
    ...run,
  };
}

/** The distribution's own components that are turned off, or that an add-on takes the place of. */
export function replacedComponents(settings: AddOnSettings, { addOns }: PlatformSpec): Component[] {
  return unique<Component>([
    ...(settings['local-path'] === null ? (['local-storage'] as const) : []),
    ...(settings.traefik === null ? (['traefik'] as const) : []),
    ...addOns.flatMap(({ replaces = [] }) => replaces),
  ]).sort();
}

/** The user's own charts and manifests may bring anything, such as a StorageClass. */
export function bringsOwnObjects({ flux, charts = [], manifests = [] }: AddOnSettings): boolean {
  return Boolean(flux) || charts.length + manifests.length > 0;
}

export function addOnIssues(settings: AddOnSettings, ground: Ground): Issue[] {
  const surroundings = surroundingsOf(settings, ground);
  const addOns = addOnsOf(settings, surroundings);
  const classes = storageClassesOf(settings, ground);
  const chosen = settings['default-storage-class'];
  const owned = addOns.flatMap((addOn) => partsOf(addOn).map((part) => ({ addOn, reference: referenceOf(part) })));
  const builtIn = [
    ...Object.keys({ ...addOnInputs, ...addOnKeys }),
    'ingress',
    'load-balancer',
    'after-up',
    CLOUD_CONTROLLER,
    'proxmox-csi',
  ];
  const userCharts = settings.charts ?? [];

  return [
    ...KINDS.flatMap((kind) => kind.issues?.(settings, surroundings) ?? []),
    ...issue(
      ['default-storage-class'],
      chosen && !classes.includes(chosen) && !bringsOwnObjects(settings),
      `expected ${orList(classes) || 'no value, since there is no storage'}`,
    ),
    ...issue(
      ['nfs'],
      settings.nfs?.some(({ name }) => ['longhorn', LOCAL_PATH.name].includes(name)),
      'a share cannot be named longhorn or local-path',
    ),
    ...issue(
      ['nfs'],
      settings.proxmox?.csi && settings.nfs?.some(({ name }) => name === 'proxmox'),
      "a share cannot be named proxmox, which is the CSI driver's StorageClass",
    ),
    ...userCharts.flatMap(({ name }, index) =>
      issue(
        ['charts', index, 'name'],
        builtIn.includes(name) || userCharts.findIndex((other) => other.name === name) < index,
        `${name} is the name of an add-on or of another chart`,
      ),
    ),
    ...clashes(owned, ({ reference }) => idOf(reference)).flatMap(([, [, second]]) =>
      second
        ? issue(second.addOn.keys.slice(0, 1), true, `${describeReference(second.reference)} is defined twice`)
        : [],
    ),
  ];
}

export function holdsAddOnSecret(path: Path): boolean {
  const place = path
    .map((part) => (typeof part === 'number' || /^\d+$/.test(String(part)) ? '*' : String(part)))
    .join('.');
  return place === 'flux.token' || (place.startsWith('secrets.*.data.') && path.length === 4);
}
