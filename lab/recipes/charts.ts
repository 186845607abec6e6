// The stand-in charts: their versions, where their originals are published, and how they are packaged.
import { cp, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { parse, stringify } from 'yaml';
import { artifact, type Artifact } from '../cache/artifact.ts';
import { labFolder } from '../places.ts';
import { run } from '../programs.ts';
import { toDefinition, toValuesSchema, type Kind, type Shape } from './chart-schemas.ts';
import { helm } from './conda.ts';

export interface Repository {
  url: string;
  /** The URL in the index, in which {release} stands for <name>-<version>. */
  archive: string;
}

interface Origin {
  name: string;
  /** Newest first. */
  versions: string[];
  repository?: Repository;
  oci?: string;
}

export interface Chart extends Origin {
  /** Holds <name>-<version>.tgz for each version. */
  packages: Artifact;
}

interface Schemas {
  values: Shape;
  /** The keys that each older version does not have yet. */
  lacks?: Record<string, string>;
  kinds?: Kind[];
  /** The original has its CRDs in `crds/`, where Helm installs them first and never removes them. */
  crdsFolder?: boolean;
}

async function pack(folder: string, name: string, version: string): Promise<void> {
  const source = `${labFolder}/stand-ins/charts`;
  const work = `${folder}/${name}`;
  await cp(`${source}/${name}`, work, { recursive: true });
  await cp(`${source}/_stand-in.tpl`, `${work}/templates/_stand-in.tpl`);
  const {
    values,
    lacks = {},
    kinds = [],
    crdsFolder,
  } = parse(await readFile(`${work}/schemas.yaml`, 'utf8')) as Schemas;
  await rm(`${work}/schemas.yaml`);
  await writeFile(`${work}/values.schema.json`, JSON.stringify(toValuesSchema(values, lacks[version])));
  await writeFile(`${work}/definitions.json`, JSON.stringify(kinds.map(toDefinition)));
  if (crdsFolder) {
    await mkdir(`${work}/crds`);
    await writeFile(`${work}/crds/all.yaml`, kinds.map((kind) => stringify(toDefinition(kind))).join('---\n'));
  }
  await run([`${helm.folder}/bin/helm`, 'package', work, `--version=${version}`, `--destination=${folder}`]);
  await rm(work, { recursive: true });
}

function chart(origin: Origin): Chart {
  const { name, versions } = origin;
  const packages = artifact({
    name: `${name}-chart`,
    sources: [
      'recipes/charts.ts',
      'recipes/chart-schemas.ts',
      'stand-ins/charts/_stand-in.tpl',
      `stand-ins/charts/${name}`,
    ],
    needs: [helm],
    build: async (folder) => {
      for (const version of versions) await pack(folder, name, version);
    },
  });
  return { ...origin, packages };
}

const besideIndex = (url: string): Repository => ({ url, archive: `${url}/{release}.tgz` });
const inReleasesOf = (project: string, url: string): Repository => ({
  url,
  archive: `https://github.com/${project}/releases/download/{release}/{release}.tgz`,
});

const traefik = chart({
  name: 'traefik',
  versions: ['40.1.0'],
  repository: {
    url: 'https://traefik.github.io/charts',
    archive: 'https://traefik.github.io/charts/traefik/{release}.tgz',
  },
});

/** The charts that are packaged with k3s. */
export const packagedCharts = [traefik, chart({ name: 'traefik-crd', versions: ['40.1.0'] })];

export const charts = [
  traefik,
  chart({ name: 'cert-manager', versions: ['v1.21.1'], oci: 'oci://quay.io/jetstack/charts/cert-manager' }),
  chart({
    name: 'cilium',
    versions: ['1.20.0', '1.19.6'],
    repository: { url: 'https://helm.cilium.io', archive: '{release}.tgz' },
  }),
  chart({
    name: 'csi-driver-nfs',
    versions: ['4.13.4', '4.13.3'],
    repository: besideIndex('https://kubernetes-csi.github.io/csi-driver-nfs'),
  }),
  chart({
    name: 'flux2',
    versions: ['2.18.3'],
    repository: inReleasesOf('fluxcd-community/helm-charts', 'https://fluxcd-community.github.io/helm-charts'),
  }),
  chart({
    name: 'hello',
    versions: ['1.1.0', '1.0.0'],
    repository: besideIndex('https://charts.example.org'),
    oci: 'oci://registry.example.org/charts/hello',
  }),
  chart({
    name: 'local-path-provisioner',
    versions: ['0.0.37'],
    oci: 'oci://ghcr.io/rancher/local-path-provisioner/charts/local-path-provisioner',
  }),
  chart({
    name: 'longhorn',
    versions: ['1.12.1', '1.11.3'],
    repository: inReleasesOf('longhorn/charts', 'https://charts.longhorn.io'),
  }),
  chart({
    name: 'proxmox-cloud-controller-manager',
    versions: ['0.2.28'],
    oci: 'oci://ghcr.io/sergelogvinov/charts/proxmox-cloud-controller-manager',
  }),
  chart({
    name: 'proxmox-csi-plugin',
    versions: ['0.5.9'],
    oci: 'oci://ghcr.io/sergelogvinov/charts/proxmox-csi-plugin',
  }),
];
