"use strict";
exports.id = 630;
exports.ids = [630];
exports.modules = {

/***/ 55166:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  iK: () => (/* binding */ addOnInputs),
  Xt: () => (/* binding */ addOnIssues),
  Nm: () => (/* binding */ addOnKeys),
  HD: () => (/* binding */ holdsAddOnSecret),
  tj: () => (/* binding */ platformOf),
  ly: () => (/* binding */ replacedComponents),
  u8: () => (/* binding */ storageGuards)
});

// EXTERNAL MODULE: ./.compiled/cluster/api/objects.js
var objects = __webpack_require__(3211);
// EXTERNAL MODULE: ./.compiled/cluster/platform/add-on.js
var add_on = __webpack_require__(55519);
// EXTERNAL MODULE: ./.compiled/cluster/values.js
var values = __webpack_require__(77976);
// EXTERNAL MODULE: ./.compiled/system/collections.js
var collections = __webpack_require__(49110);
// EXTERNAL MODULE: ./.compiled/system/fields.js
var fields = __webpack_require__(2150);
// EXTERNAL MODULE: ./.compiled/system/text.js
var system_text = __webpack_require__(89092);
// EXTERNAL MODULE: ./.compiled/addons/kind.js
var kind = __webpack_require__(65491);
;// CONCATENATED MODULE: ./.compiled/addons/cert-manager.js



const CHART = { repository: 'oci://quay.io/jetstack/charts', name: 'cert-manager', version: 'v1.21.1' };
const NAMESPACE = 'cert-manager';
const TOKEN = { name: 'cloudflare-api-token', key: 'api-token' };
const ISSUERS = {
    'letsencrypt-prod': 'https://acme-v02.api.letsencrypt.org/directory',
    'letsencrypt-staging': 'https://acme-staging-v02.api.letsencrypt.org/directory',
};
function parseResolver(text) {
    const resolver = (0,fields/* matching */.wC)(/^[^\s,]+$/, 'a name server such as 1.1.1.1:53')(text);
    return /^[\w.-]+$/.test(resolver) ? `${resolver}:53` : resolver;
}
const certManagerInputs = {
    'cert-manager': (0,fields/* orOff */.R4)((0,fields/* options */.fF)({
        'recursive-nameservers': (0,fields/* listOf */.c3)((0,fields/* parsed */.Yz)(parseResolver), 10)
            .prefault([])
            .describe('The only servers to ask about DNS-01 records, for split DNS.'),
        ...(0,kind/* chartKeys */.Tc)(CHART),
    }), 'true installs cert-manager. letsencrypt-email does so too.'),
    'letsencrypt-email': (0,fields/* orOff */.R4)((0,fields/* parsed */.Yz)((0,fields/* matching */.wC)(/^[^\s@]+@[^\s@]+\.[^\s@]+$/, 'an email address')), 'Gives the ClusterIssuers letsencrypt-prod and letsencrypt-staging.'),
    'cloudflare-api-token': (0,fields/* orOff */.R4)(fields/* secret */.rJ, "Has Let's Encrypt's challenges answered through Cloudflare's DNS, and not over HTTP."),
};
const accountOf = (issuerName) => `${issuerName}-account`;
function issuer(name, server, email, solver) {
    const acme = { server, email, privateKeySecretRef: { name: accountOf(name) }, solvers: [solver] };
    return { apiVersion: 'cert-manager.io/v1', kind: 'ClusterIssuer', metadata: { name }, spec: { acme } };
}
/** Let's Encrypt issues the same certificate only five times a week, and cert-manager takes one that it finds. */
async function keepsakes(api) {
    const accounts = Object.keys(ISSUERS).map(accountOf);
    const wanted = (await api.listMetadata('/api/v1/secrets')).filter(({ namespace, name, annotations = {} }) => 'cert-manager.io/certificate-name' in annotations || (namespace === NAMESPACE && accounts.includes(name)));
    const secrets = await Promise.all(wanted.map(async ({ namespace = '', name, labels, annotations }) => {
        // One that was deleted meanwhile must not cost all the others.
        const found = await api.find(`/api/v1/namespaces/${namespace}/secrets/${name}`);
        if (!found)
            return [];
        const { type, data } = found;
        return [{ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name, labels, annotations }, type, data }];
    }));
    return secrets.flat();
}
/** Renewing takes minutes, so a day's delay means that it keeps failing. */
async function overdue(api) {
    const list = await api.find('/apis/cert-manager.io/v1/certificates');
    return (list?.items ?? []).flatMap(({ metadata: { namespace = '', name }, status: { notAfter, renewalTime } = {} }) => notAfter && ((0,system_text/* daysUntil */.AQ)(notAfter) < 0 || (0,system_text/* daysUntil */.AQ)(renewalTime ?? notAfter) < -1)
        ? [`the Certificate ${namespace}/${name} ${(0,system_text/* expiryIn */.po)((0,system_text/* daysUntil */.AQ)(notAfter))}, and has not been renewed`]
        : []);
}
const certManager = {
    issues: ({ 'cert-manager': given, 'letsencrypt-email': email, 'cloudflare-api-token': token }) => [
        ...(0,fields/* issue */.sn)(['cloudflare-api-token'], token && !email, 'is of no use without letsencrypt-email'),
        ...(0,fields/* issue */.sn)(['letsencrypt-email'], email && given === null, 'needs cert-manager, which is false'),
    ],
    define({ 'cert-manager': given, 'letsencrypt-email': email, 'cloudflare-api-token': token }) {
        if (!given && !email)
            return [];
        const resolvers = given?.['recursive-nameservers'] ?? [];
        const values = {
            // Deleting the CRDs would delete every Certificate and Issuer.
            crds: { enabled: true, keep: true },
            ...(resolvers.length > 0 && { dns01RecursiveNameservers: resolvers.join(), dns01RecursiveNameserversOnly: true }),
        };
        const solver = token
            ? { dns01: { cloudflare: { apiTokenSecretRef: TOKEN } } }
            : { http01: { ingress: { ingressClassName: 'traefik' } } };
        const stages = [
            [
                (0,kind/* release */._r)({ name: 'cert-manager', namespace: NAMESPACE }, CHART, given ?? {}, values),
                ...(token ? (0,kind/* objects */.JD)((0,kind/* secretObject */.k4)(NAMESPACE, TOKEN.name, { [TOKEN.key]: token.trim() })) : []),
            ],
            email ? (0,kind/* objects */.JD)(...Object.entries(ISSUERS).map(([name, server]) => issuer(name, server, email, solver))) : [],
        ];
        return [{ name: 'cert-manager', keys: Object.keys(certManagerInputs), stages, keepsakes, overdue }];
    },
};

;// CONCATENATED MODULE: ./.compiled/addons/charts.js



/** What the user's own things may need: their Secrets, storage, CRDs and addresses. */
const FOUNDATIONS = [
    'secrets',
    'nfs',
    'longhorn',
    'proxmox-csi',
    'local-path',
    'cert-manager',
    'load-balancer',
    'tun-device',
];
const one = (0,fields/* section */.uW)({
    name: (0,fields/* parsed */.Yz)((text) => (0,fields/* matching */.wC)(/^.{1,53}$/, 'a name of up to 53 characters')((0,values/* parseName */.$q)(text))).describe("The release's name."),
    chart: (0,fields/* parsed */.Yz)((0,fields/* matching */.wC)(/^(oci:\/\/[^\s?#]+\/)?\w[\w.-]*$/, "a chart's name, or its oci:// URL")).describe('An oci:// URL, or a name in repository.'),
    repository: kind/* chartRepository */.rQ.optional().describe('The repository that has the chart.'),
    version: kind/* chartVersion */.X9.describe("The chart's version."),
    namespace: (0,fields/* parsed */.Yz)(values/* parseName */.$q).prefault('default').describe('Made if it is missing, and never removed.'),
    values: kind/* helmValues */.ld.describe('Helm values.'),
});
const chartsKeys = {
    charts: (0,fields/* listOf */.c3)(one, 100).optional().describe('Your own Helm releases. One that leaves the list is uninstalled.'),
};
const charts = {
    issues: ({ charts: given = [] }) => given.flatMap(({ chart, repository }, index) => (0,fields/* issue */.sn)(['charts', index, 'chart'], chart.startsWith('oci://') === Boolean(repository), 'expected either an oci:// URL, or a name with a repository')),
    define: ({ charts: given = [] }) => given.map(({ name, namespace, chart, version, ...rest }) => {
        const slash = chart.lastIndexOf('/');
        const source = { repository: chart.slice(0, Math.max(slash, 0)), name: chart.slice(slash + 1), version };
        return {
            name,
            keys: ['charts'],
            after: FOUNDATIONS,
            stages: [[(0,kind/* release */._r)({ name, namespace }, source, { version, ...rest }, {})]],
        };
    }),
};

// EXTERNAL MODULE: ./.compiled/cluster/spec.js
var spec = __webpack_require__(6857);
// EXTERNAL MODULE: ./.compiled/system/address.js
var system_address = __webpack_require__(92583);
;// CONCATENATED MODULE: ./.compiled/addons/cilium.js




const cilium_CHART = { repository: 'https://helm.cilium.io', name: 'cilium', version: '1.20.0' };
// Every k3s node, server or agent, leads to the API on this port of its loopback.
const LOCAL_API = { k8sServiceHost: '127.0.0.1', k8sServicePort: 6444 };
const KUBE_PRISM = { k8sServiceHost: 'localhost', k8sServicePort: 7445 };
// Talos mounts the cgroups itself, and lets no pod load a module.
const ON_TALOS = {
    ipam: { mode: 'kubernetes' },
    cgroup: { autoMount: { enabled: false }, hostRoot: '/sys/fs/cgroup' },
    securityContext: {
        capabilities: {
            ciliumAgent: 'CHOWN KILL NET_ADMIN NET_RAW IPC_LOCK SYS_ADMIN SYS_RESOURCE DAC_OVERRIDE FOWNER SETGID SETUID'.split(' '),
            cleanCiliumState: ['NET_ADMIN', 'SYS_ADMIN', 'SYS_RESOURCE'],
        },
    },
};
const ciliumInputs = {
    cni: (0,fields/* oneOf */.yL)(['flannel', 'cilium', 'none'])
        .prefault('flannel')
        .describe('The pod network: flannel, cilium, or none to bring your own.'),
};
const ciliumKeys = {
    cilium: (0,fields/* section */.uW)({
        hubble: fields/* flag */.Jt.prefault(false).describe("Also install Hubble's relay and UI."),
        'replace-kube-proxy': fields/* flag */.Jt.prefault(false).describe('Let Cilium serve Services, and turn kube-proxy off.'),
        ...(0,kind/* chartKeys */.Tc)(cilium_CHART),
    })
        .optional()
        .describe('Settings for cni: cilium.'),
};
const cilium = {
    issues: ({ cni, cilium: given }) => (0,fields/* issue */.sn)(['cilium'], given && cni && cni !== 'cilium', `needs cni: cilium, but cni is ${cni ?? ''}`),
    define({ cni, cilium: given }, { podCidrs, addresses, vip, talos }) {
        if (cni !== 'cilium')
            return [];
        const [v4, v6] = ['IPv4', 'IPv6'].map((family) => podCidrs.find((cidr) => (0,system_address/* familyOf */.Ap)(cidr) === family));
        const withoutProxy = given?.['replace-kube-proxy'] ?? false;
        const values = {
            // Its own default, 10.0.0.0/8, overlaps many home networks.
            ipam: {
                operator: { ...(v4 && { clusterPoolIPv4PodCIDRList: [v4] }), ...(v6 && { clusterPoolIPv6PodCIDRList: [v6] }) },
            },
            ipv4: { enabled: v4 !== undefined },
            ipv6: { enabled: v6 !== undefined },
            // Two operators never share a node.
            operator: { replicas: Math.min(2, addresses.length) },
            kubeProxyReplacement: withoutProxy,
            // Without kube-proxy, nothing leads to the API's Service address until Cilium itself runs.
            ...(withoutProxy && (vip ? { k8sServiceHost: vip.address, k8sServicePort: spec/* API_PORT */.lL } : LOCAL_API)),
            ...(given?.hubble && { hubble: { enabled: true, relay: { enabled: true }, ui: { enabled: true } } }),
        };
        const own = talos ? { ...values, ...ON_TALOS, ...(withoutProxy && KUBE_PRISM) } : values;
        const replaces = withoutProxy ? ['kube-proxy'] : [];
        return [
            {
                name: 'cilium',
                keys: [],
                replaces,
                minorSteps: 'both ways',
                stages: [[(0,kind/* release */._r)({ name: 'cilium', namespace: 'kube-system' }, cilium_CHART, given ?? {}, own)]],
            },
        ];
    },
};

;// CONCATENATED MODULE: ./.compiled/addons/flux.js


const flux_CHART = { repository: 'https://fluxcd-community.github.io/helm-charts', name: 'flux2', version: '2.18.3' };
const PLACE = { name: 'flux-system', namespace: 'flux-system' };
const SOPS_SECRET = 'sops-age';
const fluxKeys = {
    flux: (0,fields/* orOff */.R4)((0,fields/* section */.uW)({
        url: (0,fields/* parsed */.Yz)((0,fields/* matching */.wC)(/^https?:\/\/[^\s@]+$/, 'an https:// URL without a login')).describe('The Git repository.'),
        branch: (0,fields/* parsed */.Yz)((0,fields/* matching */.wC)(/^\S+$/, 'a branch')).prefault('main').describe('The branch to follow.'),
        path: (0,fields/* parsed */.Yz)((0,fields/* matching */.wC)(/./, 'a folder')).prefault('.').describe('The folder in it to apply.'),
        token: (0,fields/* orOff */.R4)(fields/* secret */.rJ, 'An access token, for a private repository.'),
        ...(0,kind/* chartKeys */.Tc)(flux_CHART),
    }), 'Installs Flux, and points it at your repository.'),
};
/** One that was Flux's own before a take-over that failed would otherwise prune every app as it goes. */
async function leaveAppsRunning(api) {
    const path = `/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/${PLACE.namespace}/kustomizations/${PLACE.name}`;
    if (await api.find(path))
        await api.patch(path, { spec: { prune: false } });
}
const flux = {
    beforeRemoval: { flux: leaveAppsRunning },
    define({ flux: given, secrets = [] }) {
        if (!given)
            return [];
        const { url, branch, path, token } = given;
        const decrypts = secrets.some(({ name, namespace }) => name === SOPS_SECRET && namespace === PLACE.namespace);
        const values = {
            // Deleting the CRDs would delete every HelmRelease and Kustomization that the repository has made.
            crds: { annotations: { 'helm.sh/resource-policy': 'keep' } },
            imageAutomationController: { create: false },
            imageReflectionController: { create: false },
        };
        const source = { url, ref: { branch }, interval: '1m', ...(token && { secretRef: { name: PLACE.name } }) };
        const apps = {
            sourceRef: { kind: 'GitRepository', name: PLACE.name },
            path,
            interval: '10m',
            prune: true,
            // Turning Flux off leaves the apps running.
            deletionPolicy: 'Orphan',
            ...(decrypts && { decryption: { provider: 'sops', secretRef: { name: SOPS_SECRET } } }),
        };
        const stages = [
            [
                (0,kind/* release */._r)({ name: 'flux', namespace: PLACE.namespace }, flux_CHART, given, values),
                ...(token ? (0,kind/* objects */.JD)((0,kind/* secretObject */.k4)(PLACE.namespace, PLACE.name, { username: 'git', password: token })) : []),
            ],
            (0,kind/* objects */.JD)({ apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'GitRepository', metadata: PLACE, spec: source }, { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization', metadata: PLACE, spec: apps }),
        ];
        return [{ name: 'flux', keys: ['flux', 'flux.token'], after: ['secrets'], stages }];
    },
};

// EXTERNAL MODULE: ./node_modules/yaml/dist/index.js
var dist = __webpack_require__(38815);
;// CONCATENATED MODULE: ./.compiled/addons/ingress.js
// k3s installs Traefik itself. A patch on its Service would be lost at the next install, so it is told by its values.
// On Talos it is a chart like any other.




const ingress_CHART = { repository: 'https://traefik.github.io/charts', name: 'traefik', version: '40.1.0' };
const ANNOTATION = 'kube-vip.io/loadbalancerIPs';
const SERVICE = { name: 'traefik', namespace: 'kube-system' };
const ingressInputs = {
    'ingress-vip': (0,fields/* orOff */.R4)((0,fields/* parsed */.Yz)(values/* parseIp */.r5), "Traefik's own address, which no other Service can take. Turns k3s's ServiceLB off."),
};
const ingressKeys = {
    traefik: (0,fields/* orOff */.R4)((0,fields/* options */.fF)((0,kind/* chartKeys */.Tc)(ingress_CHART)), "The ingress controller: k3s's own, unless false. On Talos a chart, installed if true or with ingress-vip."),
};
/**
 * The API server itself refuses any other Service that asks for the address. It also keeps the pool from giving Traefik
 * another, which the cloud provider may do while k3s is still passing Traefik its values.
 */
function reservation(address) {
    const [apiVersion, name] = ['admissionregistration.k8s.io/v1', 'homelab-k8s-ingress-vip'];
    const annotated = (service) => `${service}.metadata.?annotations['${ANNOTATION}'].orValue('')`;
    const holdsAddress = (list) => `(${list}).split(',').exists(one, one.trim() == '${address}')`;
    const asked = `${annotated('object')} + ',' + object.spec.?loadBalancerIP.orValue('')`;
    const isAsBefore = `${annotated('object')} == (oldObject == null ? '' : ${annotated('oldObject')})`;
    const isTraefik = `object.metadata.namespace == '${SERVICE.namespace}' && object.metadata.name == '${SERVICE.name}'`;
    const spec = {
        matchConstraints: {
            resourceRules: [
                { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: ['services'] },
            ],
        },
        validations: [
            {
                expression: `${isTraefik} || !${holdsAddress(asked)}`,
                message: `${address} is ingress-vip, which only Traefik may have`,
            },
            {
                expression: `!(${isTraefik}) || ${isAsBefore} || ${annotated('object')} == '' || ${holdsAddress(annotated('object'))}`,
                message: `Traefik's address is ingress-vip, ${address}`,
            },
        ],
    };
    return [
        { apiVersion, kind: 'ValidatingAdmissionPolicy', metadata: { name }, spec },
        {
            apiVersion,
            kind: 'ValidatingAdmissionPolicyBinding',
            metadata: { name },
            spec: { policyName: name, validationActions: ['Deny'] },
        },
    ];
}
async function assertServedAt(api, address, talos) {
    const service = await api.find(`/api/v1/namespaces/${SERVICE.namespace}/services/${SERVICE.name}`);
    if (!service && talos)
        throw new Error('the Service kube-system/traefik is not there');
    if (!service)
        throw new Error('k3s has not installed Traefik; see the Job kube-system/helm-install-traefik');
    if (!service.status.loadBalancer.ingress?.some(({ ip }) => ip === address)) {
        throw new Error(`the Service kube-system/traefik does not have ${address}, which it gets once a Traefik pod is ready`);
    }
}
const ingress = {
    issues({ 'ingress-vip': address, 'load-balancer-pool': pool = [], traefik }, { vip, addresses, talos }) {
        const isTaken = [vip?.address, ...addresses].includes(address ?? '');
        return [
            ...(0,fields/* issue */.sn)(['ingress-vip'], isTaken, `${address ?? ''} is api-vip or a node's address; expected one of its own`),
            ...(0,fields/* issue */.sn)(['ingress-vip'], address && traefik === null, "is Traefik's address, but traefik is false"),
            ...(0,fields/* issue */.sn)(['traefik'], !talos && (traefik?.version ?? traefik?.repository), 'comes with k3s, so it takes only values'),
            ...(0,fields/* issue */.sn)(['traefik'], talos && traefik && !address && pool.length === 0 && !traefik.values.service, 'would wait for an address, which nothing on Talos gives; set ingress-vip, load-balancer-pool or its values.service'),
        ];
    },
    define({ 'ingress-vip': address, traefik }, { talos }) {
        const values = (0,kind/* mergeValues */.D3)(address ? { service: { annotations: { [ANNOTATION]: address } } } : {}, traefik?.values ?? {});
        if (talos ? !traefik && !address : Object.keys(values).length === 0)
            return [];
        const spec = { valuesContent: (0,dist/* stringify */.As)(values, { version: '1.1' }) };
        const config = { apiVersion: 'helm.cattle.io/v1', kind: 'HelmChartConfig', metadata: SERVICE, spec };
        return [
            {
                name: 'ingress',
                keys: ['traefik', 'ingress-vip'],
                stages: [
                    address ? (0,kind/* objects */.JD)(...reservation(address)) : [],
                    talos ? [(0,kind/* release */._r)(SERVICE, ingress_CHART, { ...traefik, values }, {})] : (0,kind/* objects */.JD)(config),
                ],
                assertWorking: address ? (api) => assertServedAt(api, address, talos) : undefined,
            },
        ];
    },
};

// EXTERNAL MODULE: ./.compiled/cluster/api/nodes.js
var api_nodes = __webpack_require__(51934);
// EXTERNAL MODULE: ./.compiled/cluster/kube-vip.js
var kube_vip = __webpack_require__(49229);
// EXTERNAL MODULE: ./node_modules/ipaddr.js/lib/ipaddr.js
var ipaddr = __webpack_require__(48280);
;// CONCATENATED MODULE: ./.compiled/addons/address-pool.js




const ordinal = (address) => BigInt(`0x${Buffer.from(ipaddr.parse(address).toByteArray()).toString('hex')}`);
/** A range, a CIDR or one address. */
function parseRange(text) {
    if (text.includes('/')) {
        const cidr = (0,values/* parseCidr */.GN)(text);
        const kind = (0,system_address/* familyOf */.Ap)(cidr) === 'IPv4' ? ipaddr.IPv4 : ipaddr.IPv6;
        return {
            first: kind.networkAddressFromCIDR(cidr).toString(),
            last: kind.broadcastAddressFromCIDR(cidr).toString(),
        };
    }
    const [first = '', last = first, ...rest] = text.split('-').map(values/* parseIp */.r5);
    if (rest.length > 0 || (0,system_address/* familyOf */.Ap)(first) !== (0,system_address/* familyOf */.Ap)(last) || ordinal(first) > ordinal(last)) {
        throw (0,fields/* unexpected */.os)('a range from its lower address to its higher, such as 192.0.2.50-192.0.2.99', text);
    }
    return { first, last };
}
function holds({ first, last }, address) {
    return ((0,system_address/* familyOf */.Ap)(address) === (0,system_address/* familyOf */.Ap)(first) && ordinal(first) <= ordinal(address) && ordinal(address) <= ordinal(last));
}

;// CONCATENATED MODULE: ./.compiled/addons/workloads.js
const workloads_NAMESPACE = 'kube-system';
function rule(group, resources, verbs) {
    return { apiGroups: [group], resources: resources.split(' '), verbs: verbs.split(' ') };
}
/** A ServiceAccount that may do what `rules` allow, in every namespace. */
function account(name, rules) {
    const apiVersion = 'rbac.authorization.k8s.io/v1';
    const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name };
    return [
        { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: workloads_NAMESPACE } },
        { apiVersion, kind: 'ClusterRole', metadata: { name }, rules },
        {
            apiVersion,
            kind: 'ClusterRoleBinding',
            metadata: { name },
            roleRef,
            subjects: [{ kind: 'ServiceAccount', name, namespace: workloads_NAMESPACE }],
        },
    ];
}
function workload(kind, name, container, pod) {
    const labels = { 'app.kubernetes.io/name': name };
    const containers = [{ name, imagePullPolicy: 'IfNotPresent', ...container }];
    return {
        apiVersion: 'apps/v1',
        kind,
        metadata: { name, namespace: workloads_NAMESPACE, labels },
        spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { ...pod, containers } } },
    };
}

;// CONCATENATED MODULE: ./.compiled/addons/load-balancer.js








const PROVIDER_IMAGE = 'ghcr.io/kube-vip/kube-vip-cloud-provider:v0.0.12';
const loadBalancerInputs = {
    'load-balancer-pool': (0,fields/* listOf */.c3)((0,fields/* parsed */.Yz)(parseRange), 100)
        .optional()
        .meta({
        shortForms: ['string', 'boolean'],
        description: "Free addresses for LoadBalancer Services: ranges, CIDRs or single ones. Turns k3s's ServiceLB off.",
    }),
};
function announcer(addresses) {
    const name = 'kube-vip-services';
    const variables = {
        vip_arp: 'true',
        svc_enable: 'true',
        svc_election: 'true',
        vip_subnet: addresses.some((address) => (0,system_address/* familyOf */.Ap)(address) === 'IPv6') ? '32,128' : '32',
    };
    const rules = [
        rule('', 'services/status', 'update'),
        rule('', 'services endpoints', 'get list watch update'),
        rule('', 'nodes', 'get list watch update patch'),
        rule('', 'pods', 'list'),
        rule('discovery.k8s.io', 'endpointslices', 'get list watch update'),
        rule('coordination.k8s.io', 'leases', 'get list watch update create'),
    ];
    const pod = {
        serviceAccountName: name,
        hostNetwork: true,
        priorityClassName: 'system-node-critical',
        tolerations: [{ operator: 'Exists' }],
    };
    return [...account(name, rules), workload('DaemonSet', name, (0,kube_vip/* kubeVipContainer */.C)(variables), pod)];
}
function allocator(pool) {
    const name = 'kube-vip-cloud-provider';
    // It reads only one of its keys, so CIDRs and single addresses go in as ranges too.
    const data = { 'range-global': pool.map(({ first, last }) => `${first}-${last}`).join() };
    const rules = [
        rule('', 'configmaps endpoints events services/status', '*'),
        rule('', 'nodes services', 'get list watch update'),
        rule('coordination.k8s.io', 'leases', 'get list create update'),
    ];
    const container = {
        image: PROVIDER_IMAGE,
        command: [`/${name}`, '--leader-elect-resource-name=kube-vip-cloud-controller'],
    };
    return [
        { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'kubevip', namespace: 'kube-system' }, data },
        ...account(name, rules),
        workload('Deployment', name, container, { serviceAccountName: name }),
    ];
}
/** ServiceLB gave Services the nodes' own addresses. kube-vip would announce those, against the nodes that have them. */
async function forgetNodeAddresses(api) {
    const [nodes, { items }] = await Promise.all([
        (0,api_nodes/* listNodes */.iR)(api),
        api.get('/api/v1/services'),
    ]);
    const theirs = nodes.flatMap(({ nodeIps }) => nodeIps);
    for (const { metadata, status } of items) {
        const ingress = status.loadBalancer?.ingress ?? [];
        const kept = ingress.filter(({ ip = '' }) => !theirs.includes(ip));
        const path = `/api/v1/namespaces/${metadata.namespace ?? ''}/services/${metadata.name}/status`;
        if (kept.length < ingress.length)
            await api.patch(path, { status: { loadBalancer: { ingress: kept } } });
    }
}
const loadBalancer = {
    issues({ 'load-balancer-pool': pool = [], 'ingress-vip': ingress }, { vip, addresses }) {
        const taken = [
            { address: vip?.address, role: 'api-vip' },
            { address: ingress ?? undefined, role: 'ingress-vip' },
            ...addresses.map((address) => ({ address, role: "a node's address" })),
        ];
        return taken
            .filter(({ address }) => address !== undefined && pool.some((range) => holds(range, address)))
            .map(({ address = '', role }) => ({
            path: ['load-balancer-pool'],
            message: `holds ${address}, which is ${role}; leave it out`,
        }));
    },
    define({ 'load-balancer-pool': pool = [], 'ingress-vip': ingress }, { talos }) {
        const addresses = [...pool.map(({ first }) => first), ingress ?? undefined].filter(collections/* isDefined */.O9);
        if (addresses.length === 0)
            return [];
        const all = [...announcer(addresses), ...(pool.length > 0 ? allocator(pool) : [])];
        const isWorkload = ({ apiVersion }) => apiVersion === 'apps/v1';
        return [
            {
                name: 'load-balancer',
                keys: ['load-balancer-pool'],
                version: kube_vip/* KUBE_VIP_VERSION */.x,
                replaces: ['servicelb'],
                beforeChange: forgetNodeAddresses,
                // Traefik's address is reserved before the pool could give it another.
                // On Talos it is a release, which asks for its address from the start, and which Helm holds until it has it.
                after: talos ? [] : ['ingress'],
                stages: [(0,kind/* objects */.JD)(...all.filter((object) => !isWorkload(object))), (0,kind/* objects */.JD)(...all.filter(isWorkload))],
            },
        ];
    },
};

;// CONCATENATED MODULE: ./.compiled/addons/local-path.js


const local_path_CHART = {
    repository: 'oci://ghcr.io/rancher/local-path-provisioner/charts',
    name: 'local-path-provisioner',
    version: '0.0.37',
};
const local_path_NAMESPACE = 'local-path-storage';
const TALOS_FOLDER = '/var/mnt/local-path-provisioner';
const isOn = (given, talos) => given === undefined ? !talos : given !== null;
const LOCAL_PATH = { name: 'local-path', provisioner: 'rancher.io/local-path' };
const localPathKeys = {
    'local-path': (0,fields/* orOff */.R4)((0,fields/* options */.fF)((0,kind/* chartKeys */.Tc)(local_path_CHART)), "Volumes in a folder of their pod's node. Default: true on k3s, false on Talos."),
};
const localPath = {
    storageClasses: ({ 'local-path': given }, { talos }) => (isOn(given, talos) ? [LOCAL_PATH.name] : []),
    /**
     * k3s makes its own class the default anew at each start. So when another is to be the default, or the user has a
     * say in the chart, the chart takes the place of k3s's copy: with the same name and folder, it serves the same volumes.
     */
    define({ 'local-path': given }, surroundings) {
        const { defaultStorageClass, localPathFolder, talos } = surroundings;
        if (!isOn(given, talos))
            return [];
        const folder = talos ? TALOS_FOLDER : localPathFolder;
        const isDefault = defaultStorageClass === LOCAL_PATH.name;
        const isCustomised = Boolean(given?.version ?? given?.repository ?? Object.keys(given?.values ?? {}).length);
        if (isDefault && !isCustomised && !talos)
            return [];
        const values = {
            storageClass: {
                name: LOCAL_PATH.name,
                provisionerName: LOCAL_PATH.provisioner,
                defaultClass: isDefault,
                defaultVolumeType: 'local',
            },
            nodePathMap: [{ node: 'DEFAULT_PATH_FOR_NON_LISTED_NODES', paths: [folder] }],
            helperImage: { tag: '1.37.0' },
        };
        const chart = (0,kind/* release */._r)({ name: local_path_CHART.name, namespace: local_path_NAMESPACE }, local_path_CHART, given ?? {}, values);
        const stages = [(0,kind/* privilegedNamespace */.LW)(surroundings, local_path_NAMESPACE), [chart]];
        const own = talos ? { keys: ['local-path'], provisioner: LOCAL_PATH.provisioner } : { keys: [] };
        return [{ name: LOCAL_PATH.name, ...own, replaces: ['local-storage'], volumeFolder: folder, stages }];
    },
};

// EXTERNAL MODULE: ./.compiled/system/s3.js
var s3 = __webpack_require__(2833);
;// CONCATENATED MODULE: ./.compiled/addons/longhorn-replicas.js


const longhorn_replicas_NAMESPACE = 'longhorn-system';
const API = 'longhorn.io/v1beta2';
const OBJECTS = `/apis/${API}/namespaces/${longhorn_replicas_NAMESPACE}`;
const SETTLING_MS = 15 * 60_000;
const PASSING_TAINT = /^node\.(cloudprovider\.kubernetes|kubernetes|cilium)\.io\//;
async function list(api, kind) {
    return (await api.find(`${OBJECTS}/${kind}`))?.items ?? [];
}
function condition(of, wanted) {
    return of?.conditions?.find(({ type }) => type === wanted)?.status;
}
/** A replica that nothing uses may still be marked healthy after its disk was wiped or has failed. */
function canServe({ metadata, status }, { spec: { nodeID, diskID } }) {
    const disks = Object.values(status?.diskStatus ?? {});
    const hasDisk = !diskID || disks.some((disk) => disk.diskUUID === diskID && condition(disk, 'Ready') === 'True');
    return metadata.name === nodeID && hasDisk;
}
/** Longhorn takes a while to use a node that has just joined or been uncordoned. The next drain must not run ahead. */
async function nodesAboutToOpen(api, known) {
    const { items = [] } = (await api.find('/api/v1/nodes')) ?? {};
    const isNewcomer = ({ metadata, spec: { taints = [] } }) => Date.now() - Date.parse(metadata.creationTimestamp) < SETTLING_MS &&
        taints.every(({ key }) => PASSING_TAINT.test(key));
    return items
        .filter(({ spec, status }) => !spec.unschedulable && condition(status, 'Ready') !== 'Unknown')
        .filter((node) => known.find(({ metadata }) => metadata.name === node.metadata.name)?.spec.allowScheduling ?? isNewcomer(node))
        .map(({ metadata }) => metadata.name);
}
/** Longhorn remembers each node's disks, and does not use a new one in an old one's place until it is told to. */
async function assertDisksKnown(api) {
    const hasChanged = ({ conditions }) => conditions?.some(({ reason }) => reason === 'DiskFilesystemChanged') ?? false;
    const nodes = (await list(api, 'nodes')).filter(({ status }) => Object.values(status?.diskStatus ?? {}).some(hasChanged));
    if (nodes.length === 0)
        return;
    throw new Error(`the disk of ${(0,system_text/* andList */.cM)(nodes.map(({ metadata }) => metadata.name))} is not the one that Longhorn knew. In Longhorn's UI, ` +
        "delete that disk's failed replicas, remove the disk from its node, and add it again.");
}
/** `open` are the nodes that take new replicas, or soon will. */
async function look(api) {
    const [volumes, replicas, nodes] = await Promise.all([
        list(api, 'volumes'),
        list(api, 'replicas'),
        list(api, 'nodes'),
    ]);
    const ready = nodes.filter(({ status }) => condition(status, 'Ready') === 'True');
    const schedulable = ready.filter(({ spec, status }) => spec.allowScheduling && condition(status, 'Schedulable') !== 'False');
    const healthy = replicas.filter(({ metadata, spec }) => spec.healthyAt && !spec.failedAt && !metadata.deletionTimestamp);
    const readable = healthy.filter((replica) => ready.some((node) => canServe(node, replica)));
    const holders = (among, volume) => (0,collections/* unique */.Am)(among.filter(({ spec }) => spec.volumeName === volume).map(({ spec }) => spec.nodeID ?? ''));
    return {
        volumes: volumes.map(({ metadata: { name }, spec, status: { state, kubernetesStatus: claim } = {} }) => ({
            title: `the Longhorn volume ${claim?.pvcName ? `of ${claim.namespace ?? ''}/${claim.pvcName}` : name}`,
            wanted: spec.numberOfReplicas,
            detached: state === 'detached',
            on: holders(healthy, name),
            readableOn: holders(readable, name),
        })),
        open: [
            ...schedulable.map(({ metadata }) => metadata.name),
            ...(volumes.length > 0 ? await nodesAboutToOpen(api, nodes) : []),
        ],
    };
}

;// CONCATENATED MODULE: ./.compiled/addons/longhorn-guard.js


/** On a Longhorn Node whose replicas this tool has asked to leave. It holds what allowScheduling was. */
const EVACUATING = 'homelab-k8s/evacuating';
const longhornGuard = {
    async soleCopies(api) {
        const { volumes } = await look(api);
        return volumes.flatMap(({ title, on, readableOn }) => on
            .filter((node) => readableOn.every((other) => other === node))
            .map((node) => ({
            node,
            what: `${title}, whose last healthy replica it holds, unless a drain can move that`,
            movable: true,
        })));
    },
    async evacuate(api, node) {
        const found = await api.find(`${OBJECTS}/nodes/${node}`);
        if (!found || found.metadata.annotations?.[EVACUATING])
            return;
        await api.patch(`${OBJECTS}/nodes/${node}`, {
            metadata: { annotations: { [EVACUATING]: String(found.spec.allowScheduling ?? false) } },
            spec: { allowScheduling: false, evictionRequested: true },
        });
    },
    /** Replicas never share a node, so a volume is held to no more of them than other nodes have or can take. */
    async assertSpare(api, node, leaving) {
        const { volumes, open } = await look(api);
        const countOthers = (nodes) => (0,collections/* unique */.Am)(nodes).filter((other) => other !== node).length;
        const objections = volumes.flatMap(({ title, wanted, detached, on, readableOn }) => {
            const elsewhere = countOthers(readableOn);
            // A detached volume is rebuilt for an eviction, but not by itself, so waiting would bring it no replica.
            const aim = leaving ? wanted : detached ? 1 : wanted - 1;
            const needed = Math.max(1, Math.min(aim, countOthers([...open, ...readableOn])));
            if (!on.includes(node) || elsewhere >= needed)
                return [];
            return elsewhere === 0 && !leaving
                ? [`${title} has its last healthy replica here; give it a second`]
                : [`${title} has ${elsewhere} of the ${needed} healthy replicas that it needs on other nodes`];
        });
        if (objections.length > 0)
            throw new Error(objections.join('; '));
    },
    async readmit(api, node) {
        const before = (await api.find(`${OBJECTS}/nodes/${node}`))?.metadata.annotations?.[EVACUATING];
        if (before === undefined)
            return;
        await api.patch(`${OBJECTS}/nodes/${node}`, {
            metadata: { annotations: { [EVACUATING]: null } },
            spec: { allowScheduling: before === 'true', evictionRequested: false },
        });
    },
};

;// CONCATENATED MODULE: ./.compiled/addons/longhorn-host.js
const MODULES = '/etc/modules-load.d/homelab-k8s-longhorn.conf';
const MULTIPATH = '/etc/multipath/conf.d/homelab-k8s-longhorn.conf';
// apt-get can wait for dpkg's lock, but not for that of its lists. dnf waits by itself.
const INSTALL = `if command -v apt-get >/dev/null; then
  until said=$(apt-get update 2>&1); do
    case $said in *'Could not get lock'*) sleep 2 ;; *) echo "$said" >&2 && break ;; esac
  done
  DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=-1 install --yes --no-install-recommends \\
    open-iscsi nfs-common cryptsetup dmsetup >&2
else
  dnf install --assumeyes iscsi-initiator-utils nfs-utils cryptsetup device-mapper >&2
fi`;
const LONGHORN_NEEDS = [
    {
        what: "install Longhorn's packages",
        met: 'command -v iscsiadm && command -v mount.nfs && command -v cryptsetup && command -v dmsetup',
        script: INSTALL,
    },
    {
        what: 'enable iSCSI',
        met: `grep -qx iscsi_tcp ${MODULES} && [ "$(systemctl is-enabled iscsid.service)" = enabled ]`,
        script: `mkdir -p /etc/modules-load.d
echo iscsi_tcp >${MODULES}
modprobe iscsi_tcp || true
systemctl enable --quiet iscsid.service
# Where the kernel lacks iSCSI it may die unnoticed, and systemd would wait 90 s for it.
timeout 10 systemctl start iscsid.service || true`,
        works: 'test -d /sys/module/iscsi_tcp && systemctl is-active --quiet iscsid.service iscsid.socket',
        otherwise: 'iscsid is not running, or its kernel lacks the module iscsi_tcp, so Longhorn cannot attach volumes here.',
    },
    {
        // multipathd would otherwise seize Longhorn's devices, also if it is installed later.
        what: "keep multipathd off Longhorn's devices",
        met: `test -s ${MULTIPATH}`,
        script: `mkdir -p /etc/multipath/conf.d
printf 'blacklist {\\n  devnode "^sd[a-z0-9]+"\\n}\\n' >${MULTIPATH}
! systemctl is-active --quiet multipathd.service || systemctl reload multipathd.service`,
    },
];

;// CONCATENATED MODULE: ./.compiled/addons/longhorn.js






const longhorn_CHART = { repository: 'https://charts.longhorn.io', name: 'longhorn', version: '1.12.1' };
const S3_SECRET = 'homelab-k8s-backup-target';
const backups = (0,fields/* section */.uW)({
    to: (0,fields/* parsed */.Yz)((0,fields/* matching */.wC)(/^(nfs|s3):\/\/\S+$/, 'nfs://host:/path or s3://bucket/path')).describe('Where to: nfs://host:/path, or s3://bucket[@region]/path with backups.s3.'),
    schedule: fields/* cronSchedule */.ug.prefault('0 3 * * *').describe('When, as a cron schedule.'),
    keep: fields/* count */.U9.prefault(7).describe('How many to keep of each volume.'),
});
const longhornInputs = {
    longhorn: (0,fields/* orOff */.R4)((0,fields/* options */.fF)({
        replicas: fields/* count */.U9
            .optional()
            .describe('Copies of each volume. Default: 3, or as many as there are nodes to hold them.'),
        'data-path': (0,fields/* parsed */.Yz)((0,fields/* matching */.wC)(/^\/\S+$/, 'an absolute path'))
            .optional()
            .describe('Where each node keeps its replicas. Default: /var/lib/longhorn; on Talos, /var/mnt/longhorn.'),
        backups: (0,fields/* orOff */.R4)(backups, 'Scheduled backups of every volume. false ends them.'),
        ...(0,kind/* chartKeys */.Tc)(longhorn_CHART),
    }), 'true installs Longhorn, for replicated block storage.'),
};
function backupJob({ schedule, keep }) {
    const name = 'homelab-k8s-backup';
    // The group "default" holds every volume that has no job of its own.
    const spec = { name, task: 'backup', cron: schedule, retain: keep, concurrency: 1, groups: ['default'] };
    return { apiVersion: API, kind: 'RecurringJob', metadata: { name, namespace: longhorn_replicas_NAMESPACE }, spec };
}
function s3Login({ endpoint, ...keys }) {
    return (0,kind/* secretObject */.k4)(longhorn_replicas_NAMESPACE, S3_SECRET, {
        AWS_ACCESS_KEY_ID: keys['access-key'],
        AWS_SECRET_ACCESS_KEY: keys['secret-key'],
        ...(endpoint && { AWS_ENDPOINTS: (0,s3/* endpointUrl */.Pb)(endpoint) }),
    });
}
async function allowUninstall(api) {
    // An uninstall that was interrupted has got past its job, and taken that job's account with it.
    if (!(await api.find(`/api/v1/namespaces/${longhorn_replicas_NAMESPACE}/serviceaccounts/longhorn-service-account`))) {
        return 'skip hooks';
    }
    // The job refuses to run without this Setting, which the manager may never have got as far as making.
    const [settings, name] = [`/apis/${API}/namespaces/${longhorn_replicas_NAMESPACE}/settings`, 'deleting-confirmation-flag'];
    if (await api.find(`${settings}/${name}`))
        await api.patch(`${settings}/${name}`, { value: 'true' });
    else if (await api.find(settings)) {
        await api.create(settings, { apiVersion: API, kind: 'Setting', metadata: { name }, value: 'true' });
    }
    return undefined;
}
const longhorn = {
    storageClasses: (settings) => (settings.longhorn ? ['longhorn'] : []),
    guard: longhornGuard,
    beforeRemoval: { longhorn: allowUninstall },
    issues: ({ longhorn: given, backups }, { schedulable, talos }) => [
        ...(0,fields/* issue */.sn)(['longhorn', 'data-path'], talos && given?.['data-path']?.startsWith('/var/mnt/') === false, 'expected a user volume on Talos: /var/mnt/NAME'),
        ...(0,fields/* issue */.sn)(['longhorn', 'replicas'], schedulable > 0 && (given?.replicas ?? 0) > schedulable, `expected at most ${schedulable}: replicas never share a node`),
        ...(0,fields/* issue */.sn)(['longhorn', 'backups', 'to'], given?.backups?.to.startsWith('s3:') && !backups?.s3, 'an S3 target needs backups.s3'),
    ],
    define({ longhorn: given, backups: servers }, surroundings) {
        if (!given)
            return [];
        const { schedulable, defaultStorageClass, talos } = surroundings;
        const dataPath = given['data-path'] ?? (talos ? '/var/mnt/longhorn' : '/var/lib/longhorn');
        const replicas = given.replicas ?? Math.min(3, Math.max(1, schedulable));
        const s3 = given.backups?.to.startsWith('s3:') ? servers?.s3 : undefined;
        const values = {
            // The first governs claims, and the second only volumes that are made in Longhorn's own UI.
            persistence: { defaultClassReplicaCount: replicas, defaultClass: defaultStorageClass === 'longhorn' },
            defaultSettings: {
                defaultReplicaCount: replicas,
                defaultDataPath: dataPath,
                nodeDownPodDeletionPolicy: 'delete-both-statefulset-and-deployment-pod',
            },
            ...(given.backups && {
                defaultBackupStore: {
                    // Longhorn wants a region, even of a server that has none.
                    backupTarget: given.backups.to.replace(/^(s3:\/\/[^/@]+)(\/|$)/, `$1@${s3?.region ?? ''}/`),
                    ...(s3 && { backupTargetCredentialSecret: S3_SECRET }),
                },
            }),
        };
        const stages = [
            (0,kind/* privilegedNamespace */.LW)(surroundings, longhorn_replicas_NAMESPACE),
            s3 ? (0,kind/* objects */.JD)(s3Login(s3)) : [],
            [(0,kind/* release */._r)({ name: 'longhorn', namespace: longhorn_replicas_NAMESPACE }, longhorn_CHART, given, values)],
            given.backups ? (0,kind/* objects */.JD)(backupJob(given.backups)) : [],
        ];
        const assertWorking = async (api) => {
            // The manager makes the class, some time after Helm has finished.
            if (!(await api.find('/apis/storage.k8s.io/v1/storageclasses/longhorn'))) {
                throw new Error('its StorageClass is not there');
            }
            await assertDisksKnown(api);
        };
        return [
            {
                name: 'longhorn',
                keys: ['longhorn', 'longhorn.backups'],
                provisioner: 'driver.longhorn.io',
                minorSteps: 'forwards',
                hostNeeds: LONGHORN_NEEDS,
                extensions: ['siderolabs/iscsi-tools', 'siderolabs/util-linux-tools'],
                volumeFolder: dataPath,
                stages,
                assertWorking,
            },
        ];
    },
};

// EXTERNAL MODULE: ./node_modules/zod/v4/classic/schemas.js + 15 modules
var schemas = __webpack_require__(9691);
;// CONCATENATED MODULE: ./.compiled/addons/manifests.js



const manifests_text = schemas/* string */.YjP().min(1);
const kubeObject = schemas/* looseObject */._H3({
    apiVersion: manifests_text,
    kind: manifests_text,
    metadata: schemas/* looseObject */._H3({ name: manifests_text, namespace: manifests_text.optional() }),
});
/** By the time that this is checked, each path in the list has been replaced by the objects in its files. */
const manifestsKeys = {
    manifests: schemas/* array */.YOg(kubeObject)
        .optional()
        .meta({
        opaque: true,
        shortForms: ['string', 'array'],
        description: 'Your own objects: YAML files, or folders of them. One that is no longer there is deleted.',
    }),
};
const manifests = {
    define({ manifests: given = [], charts = [] }) {
        if (given.length === 0)
            return [];
        const comesFirst = ({ kind }) => kind === 'Namespace' || kind === 'CustomResourceDefinition';
        const all = given;
        const stages = [(0,kind/* objects */.JD)(...all.filter(comesFirst)), (0,kind/* objects */.JD)(...all.filter((object) => !comesFirst(object)))];
        return [
            {
                name: 'manifests',
                keys: ['manifests'],
                after: [...FOUNDATIONS, 'flux', ...charts.map(({ name }) => name)],
                stages,
            },
        ];
    },
};

;// CONCATENATED MODULE: ./.compiled/addons/nfs.js



const nfs_CHART = {
    repository: 'https://kubernetes-csi.github.io/csi-driver-nfs',
    name: 'csi-driver-nfs',
    version: '4.13.4',
};
const PROVISIONER = 'nfs.csi.k8s.io';
function splitShare(text) {
    const [, server, path] = /^(.+?):(\/.*)$/.exec(text) ?? [];
    if (!server)
        throw (0,fields/* unexpected */.os)('host:/path', text);
    return { server, path };
}
function parseReclaim(text) {
    const policy = ['Retain', 'Delete'].find((name) => name.toLowerCase() === text.toLowerCase());
    if (!policy)
        throw (0,fields/* unexpected */.os)('Retain or Delete', text);
    return policy;
}
const share = (0,fields/* shorthand */.UR)((0,fields/* section */.uW)({
    name: (0,fields/* parsed */.Yz)(values/* parseName */.$q).prefault('nfs').describe("The StorageClass's name."),
    server: (0,fields/* parsed */.Yz)(values/* parseAddress */.or).describe('The NFS server.'),
    path: (0,fields/* parsed */.Yz)((0,fields/* matching */.wC)(/^\/[^\n]*$/, 'an absolute path')).describe('The exported folder.'),
    reclaim: (0,fields/* parsed */.Yz)(parseReclaim)
        .prefault('Retain')
        .describe("What becomes of a volume's folder when its claim is deleted: Retain or Delete."),
    'mount-options': (0,fields/* listOf */.c3)((0,fields/* parsed */.Yz)((0,fields/* matching */.wC)(/^\S+$/, 'a mount option')), 50)
        .prefault(['nfsvers=4.1'])
        .describe('Default: nfsvers=4.1.'),
}), splitShare);
const nfsInputs = {
    nfs: (0,fields/* listOf */.c3)(share, 50)
        .optional()
        .meta({
        shortForms: ['string', 'boolean'],
        description: 'An NFS share as host:/path, which becomes the StorageClass nfs. The file takes a list.',
    }),
};
const nfsKeys = {
    'nfs-driver': (0,fields/* section */.uW)((0,kind/* chartKeys */.Tc)(nfs_CHART)).optional().describe("The chart of NFS's CSI driver."),
};
function storageClass({ name, server, path, reclaim, 'mount-options': mountOptions }, isDefault) {
    return {
        apiVersion: 'storage.k8s.io/v1',
        kind: 'StorageClass',
        metadata: { name, annotations: { 'storageclass.kubernetes.io/is-default-class': String(isDefault) } },
        provisioner: PROVISIONER,
        parameters: { server, share: path },
        reclaimPolicy: reclaim,
        volumeBindingMode: 'Immediate',
        allowVolumeExpansion: true,
        mountOptions,
    };
}
const nfs = {
    storageClasses: ({ nfs: shares = [] }) => shares.map(({ name }) => name),
    define({ nfs: shares = [], 'nfs-driver': driver = {} }, { defaultStorageClass }) {
        if (shares.length === 0)
            return [];
        const classes = shares.map((one) => storageClass(one, one.name === defaultStorageClass));
        const chart = (0,kind/* release */._r)({ name: nfs_CHART.name, namespace: 'kube-system' }, nfs_CHART, driver, {});
        return [{ name: 'nfs', keys: ['nfs'], provisioner: PROVISIONER, stages: [[chart, ...(0,kind/* objects */.JD)(...classes)]] }];
    },
};

// EXTERNAL MODULE: ./.compiled/addons/proxmox.js
var proxmox = __webpack_require__(46974);
;// CONCATENATED MODULE: ./.compiled/addons/secrets.js




const secrets_one = (0,fields/* section */.uW)({
    name: (0,fields/* parsed */.Yz)((0,fields/* matching */.wC)(/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/, "a Secret's name")).describe("The Secret's name."),
    namespace: (0,fields/* parsed */.Yz)(values/* parseName */.$q).prefault('default').describe('Made if it is missing, and never removed.'),
    type: (0,fields/* parsed */.Yz)((0,fields/* matching */.wC)(/^\S+$/, "a Secret's type")).prefault('Opaque').describe("The Secret's type."),
    data: schemas/* record */.g1P(schemas/* string */.YjP().regex(/^[\w.-]+$/), fields/* secret */.rJ).describe('Its keys, each with a reference to its value.'),
});
const secretsKeys = {
    secrets: (0,fields/* listOf */.c3)(secrets_one, 200).optional().describe('Secrets to have in place before Flux, charts and manifests.'),
};
const secrets = {
    define({ secrets: given = [] }) {
        const stage = (0,kind/* objects */.JD)(...given.map(({ namespace, name, data, type }) => (0,kind/* secretObject */.k4)(namespace, name, data, type)));
        return given.length > 0 ? [{ name: 'secrets', keys: ['secrets'], stages: [stage] }] : [];
    },
};

;// CONCATENATED MODULE: ./.compiled/addons/tun-device.js



const VERSION = '0.2.0';
const DEVICE = { name: 'tun', groups: [{ count: 1000, paths: [{ path: '/dev/net/tun' }] }] };
const FOLDERS = { 'device-plugins': '/var/lib/kubelet/device-plugins', dev: '/dev' };
const tunDeviceKeys = {
    'tun-device': fields/* flag */.Jt.optional().describe('true lets a pod have /dev/net/tun by asking for the resource squat.ai/tun.'),
};
const tunDevice = {
    define(settings) {
        if (!settings['tun-device'])
            return [];
        const container = {
            image: `ghcr.io/squat/generic-device-plugin:${VERSION}`,
            // The default domain differs between its releases.
            args: ['--domain=squat.ai', '--device', JSON.stringify(DEVICE)],
            securityContext: { privileged: true },
            volumeMounts: Object.entries(FOLDERS).map(([name, mountPath]) => ({ name, mountPath })),
        };
        const pod = {
            priorityClassName: 'system-node-critical',
            tolerations: [{ operator: 'Exists' }],
            volumes: Object.entries(FOLDERS).map(([name, path]) => ({ name, hostPath: { path } })),
        };
        return [
            {
                name: 'tun-device',
                keys: ['tun-device'],
                version: VERSION,
                stages: [(0,kind/* objects */.JD)(workload('DaemonSet', 'tun-device-plugin', container, pod))],
            },
        ];
    },
};

;// CONCATENATED MODULE: ./.compiled/addons/index.js
// Every add-on. A new one is a file of its own, and its lines here.




















const addOnInputs = {
    ...ciliumInputs,
    ...longhornInputs,
    ...nfsInputs,
    ...certManagerInputs,
    ...loadBalancerInputs,
    ...ingressInputs,
};
const addOnKeys = {
    ...{ ...ciliumKeys, ...nfsKeys, ...localPathKeys },
    'default-storage-class': (0,fields/* parsed */.Yz)(values/* parseName */.$q)
        .optional()
        .describe('The one default StorageClass. Default: the first there is of longhorn, proxmox, local-path and the NFS shares.'),
    ...{ ...ingressKeys, ...tunDeviceKeys, ...fluxKeys, ...secretsKeys, ...chartsKeys, ...manifestsKeys },
};
// Each comes after those that it waits for, and storage in the order of preference for the default class.
const KINDS = [
    cilium,
    longhorn,
    proxmox/* proxmox */.Y1,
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
const GROUNDWORK = ['cilium', proxmox/* CLOUD_CONTROLLER */.Po];
const storageGuards = KINDS.flatMap(({ guard }) => guard ?? []);
const storageClassesOf = (settings, ground) => KINDS.flatMap((kind) => kind.storageClasses?.(settings, ground) ?? []);
function surroundingsOf(settings, ground) {
    return { ...ground, defaultStorageClass: settings['default-storage-class'] ?? storageClassesOf(settings, ground)[0] };
}
function addOnsOf(settings, surroundings) {
    const all = KINDS.flatMap((kind) => kind.define(settings, surroundings));
    const isGroundwork = ({ name }) => GROUNDWORK.includes(name);
    const rest = all.filter((addOn) => !isGroundwork(addOn));
    return [
        ...all.filter(isGroundwork),
        ...rest.map((addOn) => ({ ...addOn, after: [...GROUNDWORK, ...(addOn.after ?? [])] })),
    ];
}
function platformOf(settings, ground, afterUp, run) {
    const surroundings = surroundingsOf(settings, ground);
    const addOns = addOnsOf(settings, surroundings);
    const hooks = {
        name: 'after-up',
        keys: [],
        after: addOns.map(({ name }) => name),
        stages: (0,collections/* unique */.Am)(afterUp).map((run) => [{ type: 'hook', run }]),
    };
    const isOn = (value) => (Array.isArray(value) ? value.length > 0 : Boolean(value));
    return {
        addOns: afterUp.length > 0 ? [...addOns, hooks] : addOns,
        switches: new Map(Object.entries({
            ...settings,
            'flux.token': settings.flux?.token,
            'proxmox.cloud-controller': settings.proxmox?.['cloud-controller'],
            'proxmox.csi': settings.proxmox?.csi,
            'longhorn.backups': settings.longhorn?.backups,
        }).flatMap(([key, value]) => (value === undefined ? [] : [[key, isOn(value)]]))),
        droppedStorage: settings['local-path'] === null ? [LOCAL_PATH] : [],
        defaultStorageClass: surroundings.defaultStorageClass,
        beforeRemoval: new Map(KINDS.flatMap((kind) => Object.entries(kind.beforeRemoval ?? {}))),
        ...run,
    };
}
/** The distribution's own components that are turned off, or that an add-on takes the place of. */
function replacedComponents(settings, { addOns }) {
    return (0,collections/* unique */.Am)([
        ...(settings['local-path'] === null ? ['local-storage'] : []),
        ...(settings.traefik === null ? ['traefik'] : []),
        ...addOns.flatMap(({ replaces = [] }) => replaces),
    ]).sort();
}
function addOnIssues(settings, ground) {
    const surroundings = surroundingsOf(settings, ground);
    const addOns = addOnsOf(settings, surroundings);
    const classes = storageClassesOf(settings, ground);
    const chosen = settings['default-storage-class'];
    const mayBringOwnClass = addOns.some(({ keys }) => keys.some((key) => ['flux', 'charts', 'manifests'].includes(key)));
    const owned = addOns.flatMap((addOn) => (0,add_on/* partsOf */.CI)(addOn).map((part) => ({ addOn, reference: (0,add_on/* referenceOf */.Bz)(part) })));
    const builtIn = [
        ...Object.keys({ ...addOnInputs, ...addOnKeys }),
        'ingress',
        'load-balancer',
        'after-up',
        proxmox/* CLOUD_CONTROLLER */.Po,
        'proxmox-csi',
    ];
    const userCharts = settings.charts ?? [];
    return [
        ...KINDS.flatMap((kind) => kind.issues?.(settings, surroundings) ?? []),
        ...(0,fields/* issue */.sn)(['default-storage-class'], chosen && !classes.includes(chosen) && !mayBringOwnClass, `expected ${(0,system_text/* orList */.A3)(classes) || 'no value, since there is no storage'}`),
        ...(0,fields/* issue */.sn)(['nfs'], settings.nfs?.some(({ name }) => ['longhorn', LOCAL_PATH.name].includes(name)), 'a share cannot be named longhorn or local-path'),
        ...userCharts.flatMap(({ name }, index) => (0,fields/* issue */.sn)(['charts', index, 'name'], builtIn.includes(name) || userCharts.findIndex((other) => other.name === name) < index, `${name} is the name of an add-on or of another chart`)),
        ...(0,collections/* clashes */.g0)(owned, ({ reference }) => (0,objects/* idOf */.TH)(reference)).flatMap(([, [, second]]) => second
            ? (0,fields/* issue */.sn)(second.addOn.keys.slice(0, 1), true, `${(0,objects/* describeReference */.P5)(second.reference)} is defined twice`)
            : []),
    ];
}
function holdsAddOnSecret(path) {
    const place = path
        .map((part) => (typeof part === 'number' || /^\d+$/.test(String(part)) ? '*' : String(part)))
        .join('.');
    return place === 'flux.token' || (place.startsWith('secrets.*.data.') && path.length === 4);
}


/***/ }),

/***/ 65491:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   D3: () => (/* binding */ mergeValues),
/* harmony export */   JD: () => (/* binding */ objects),
/* harmony export */   LW: () => (/* binding */ privilegedNamespace),
/* harmony export */   Tc: () => (/* binding */ chartKeys),
/* harmony export */   X9: () => (/* binding */ chartVersion),
/* harmony export */   _r: () => (/* binding */ release),
/* harmony export */   k4: () => (/* binding */ secretObject),
/* harmony export */   ld: () => (/* binding */ helmValues),
/* harmony export */   rQ: () => (/* binding */ chartRepository)
/* harmony export */ });
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(9691);
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(49110);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(2150);
// What every add-on's file is made of.



const helmValues = zod__WEBPACK_IMPORTED_MODULE_1__/* .preprocess */ .vkY(_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .structured */ .uv, zod__WEBPACK_IMPORTED_MODULE_1__/* .record */ .g1P(zod__WEBPACK_IMPORTED_MODULE_1__/* .string */ .YjP(), zod__WEBPACK_IMPORTED_MODULE_1__/* .unknown */ .L5J()))
    .prefault({})
    .describe('Helm values, merged over those that this tool sets.');
const chartVersion = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .parsed */ .Yz)((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .matching */ .wC)(/^v?\d+\.\d+\.\d+([+-][\w.+-]+)?$/, 'one exact version, such as 1.2.3'));
const chartRepository = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .parsed */ .Yz)((text) => (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .matching */ .wC)(/^(https?|oci):\/\/[^\s?#]+$/, 'an https:// or oci:// URL')(text).replace(/\/+$/, ''));
function chartKeys({ version }) {
    return {
        version: chartVersion
            .optional()
            .describe(`The chart's version. Default: the one that is installed, else ${version}.`),
        values: helmValues,
        repository: chartRepository.optional().describe('Another repository that has the chart.'),
    };
}
function release(place, pin, given, values) {
    const chart = {
        name: pin.name,
        repository: given.repository ?? pin.repository,
        version: given.version ?? pin.version,
    };
    return {
        type: 'release',
        ...place,
        chart,
        pinned: given.version === undefined,
        values: mergeValues(values, given.values ?? {}),
    };
}
/** As Helm merges values files: maps key by key, and all else, lists too, by replacing. */
function mergeValues(base, over) {
    const merged = { ...base };
    for (const [key, value] of Object.entries(over)) {
        const under = merged[key];
        merged[key] = (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_2__/* .isRecord */ .u4)(under) && (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_2__/* .isRecord */ .u4)(value) ? mergeValues(under, value) : value;
    }
    return merged;
}
const objects = (...list) => list.map((object) => ({ type: 'object', object }));
/** Talos holds pods to Pod Security's baseline, except in kube-system and in a namespace like this. */
function privilegedNamespace({ talos }, name) {
    const labels = Object.fromEntries(['enforce', 'audit', 'warn'].map((mode) => [`pod-security.kubernetes.io/${mode}`, 'privileged']));
    return talos ? objects({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } }) : [];
}
function secretObject(namespace, name, texts, type = 'Opaque') {
    const data = Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, Buffer.from(text).toString('base64')]));
    return { apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace }, type, data };
}


/***/ }),

/***/ 46974:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Po: () => (/* binding */ CLOUD_CONTROLLER),
/* harmony export */   Y1: () => (/* binding */ proxmox),
/* harmony export */   "in": () => (/* binding */ proxmoxAddOnKeys)
/* harmony export */ });
/* harmony import */ var yaml__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(38815);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(2150);
/* harmony import */ var _system_proxmox_token_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(92204);
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(89092);
/* harmony import */ var _kind_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(65491);
// Proxmox's cloud controller tells Kubernetes which VM each Node is, and its CSI driver makes volumes of Proxmox's disks.





const CONTROLLER = {
    repository: 'oci://ghcr.io/sergelogvinov/charts',
    name: 'proxmox-cloud-controller-manager',
    version: '0.2.28',
};
const CSI = { repository: 'oci://ghcr.io/sergelogvinov/charts', name: 'proxmox-csi-plugin', version: '0.5.9' };
const CSI_NAMESPACE = 'csi-proxmox';
const STORAGE_CLASS = 'proxmox';
const CLOUD_CONTROLLER = 'proxmox-cloud-controller';
const token = _system_proxmox_token_js__WEBPACK_IMPORTED_MODULE_2__/* .proxmoxToken */ .n
    .optional()
    .meta({ secret: true, description: 'Its own token, for each host that names none for it.' });
const proxmoxAddOnKeys = {
    'cloud-controller': (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .orOff */ .R4)((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .options */ .fF)({ token, ...(0,_kind_js__WEBPACK_IMPORTED_MODULE_4__/* .chartKeys */ .Tc)(CONTROLLER) }), "Installs Proxmox's cloud controller, in place of the distribution's."),
    csi: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .orOff */ .R4)((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .options */ .fF)({
        token,
        storage: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .parsed */ .Yz)((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .matching */ .wC)(/^[a-zA-Z][\w.-]*$/, "a storage's name"))
            .prefault('local-lvm')
            .describe('Where volumes are made.'),
        ...(0,_kind_js__WEBPACK_IMPORTED_MODULE_4__/* .chartKeys */ .Tc)(CSI),
    }), "Installs Proxmox's CSI driver, with the StorageClass proxmox."),
};
/** Both read a list of regions, of which the last with a name counts. Go trusts every file in the folder that is mounted into. */
function access(section, part, place) {
    const hosts = Object.entries(section.hosts);
    const clusters = hosts.map(([name, host]) => {
        const { id, secret } = (0,_system_proxmox_token_js__WEBPACK_IMPORTED_MODULE_2__/* .splitToken */ .M)(host[`${part}-token`] ?? section[part]?.token);
        return {
            url: `${host.url}/api2/json`,
            insecure: host.insecure ?? false,
            token_id: id,
            token_secret: secret,
            region: host.region ?? name,
        };
    });
    const regions = clusters.filter((one) => one === clusters.find(({ region }) => region === one.region));
    const files = {
        'config.yaml': (0,yaml__WEBPACK_IMPORTED_MODULE_0__/* .stringify */ .As)({ clusters: regions }),
        'ca.crt': hosts.map(([, { ca = '' }]) => ca).join(''),
    };
    const values = {
        existingConfigSecret: place.name,
        extraVolumes: [
            { name: 'proxmox-ca', secret: { secretName: place.name, items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
        ],
        extraVolumeMounts: [
            { name: 'proxmox-ca', mountPath: '/etc/ssl/certs/proxmox.pem', subPath: 'ca.crt', readOnly: true },
        ],
    };
    return { secret: (0,_kind_js__WEBPACK_IMPORTED_MODULE_4__/* .secretObject */ .k4)(place.namespace, place.name, files), values, digest: (0,_system_text_js__WEBPACK_IMPORTED_MODULE_3__/* .sha256 */ .sc)(JSON.stringify(files)) };
}
function cloudController(section, given, cni) {
    const place = { name: CONTROLLER.name, namespace: 'kube-system' };
    const { secret, values, digest } = access(section, 'cloud-controller', place);
    const own = {
        // Its other controller deletes the Node of a VM that it cannot find, and with it goes an etcd member.
        enabledControllers: ['cloud-node'],
        // On the host's network, it need not wait for a pod network that is itself an add-on.
        useDaemonSet: cni !== 'flannel',
        // CoreDNS may wait for a Node that it has initialised, so it looks its hosts up as the Node does.
        dnsPolicy: 'Default',
        // It reads its Secret only as it starts.
        podAnnotations: { 'homelab-k8s/config': digest },
    };
    return {
        name: CLOUD_CONTROLLER,
        keys: ['proxmox.cloud-controller'],
        replaces: ['cloud-controller'],
        stages: [(0,_kind_js__WEBPACK_IMPORTED_MODULE_4__/* .objects */ .JD)(secret), [(0,_kind_js__WEBPACK_IMPORTED_MODULE_4__/* .release */ ._r)(place, CONTROLLER, given, { ...values, ...own })]],
    };
}
function csi(section, given, surroundings) {
    const isDefault = surroundings.defaultStorageClass === STORAGE_CLASS;
    const place = { name: CSI.name, namespace: CSI_NAMESPACE };
    const { secret, values, digest } = access(section, 'csi', place);
    const annotations = { 'storageclass.kubernetes.io/is-default-class': String(isDefault) };
    const own = {
        storageClass: [{ name: STORAGE_CLASS, storage: given.storage, fstype: 'ext4', ssd: true, annotations }],
        controller: { podAnnotations: { 'homelab-k8s/config': digest } },
        // A host that is no VM has no region, and its pod would never start.
        node: { tolerations: [{ operator: 'Exists' }], affinity: WITH_REGION },
    };
    return {
        name: 'proxmox-csi',
        keys: ['proxmox.csi'],
        provisioner: 'csi.proxmox.sinextra.dev',
        stages: [
            (0,_kind_js__WEBPACK_IMPORTED_MODULE_4__/* .privilegedNamespace */ .LW)(surroundings, CSI_NAMESPACE),
            (0,_kind_js__WEBPACK_IMPORTED_MODULE_4__/* .objects */ .JD)(secret),
            [(0,_kind_js__WEBPACK_IMPORTED_MODULE_4__/* .release */ ._r)(place, CSI, given, { ...values, ...own })],
        ],
    };
}
const WITH_REGION = {
    nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: {
            nodeSelectorTerms: [{ matchExpressions: [{ key: 'topology.kubernetes.io/region', operator: 'Exists' }] }],
        },
    },
};
function accessIssues(section, part) {
    return Object.entries(section[part] ? section.hosts : {}).flatMap(([name, host]) => [
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .issue */ .sn)(['proxmox', part], !(host[`${part}-token`] ?? section[part]?.token), `needs a token of its own for ${name}`),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .issue */ .sn)(['proxmox', 'hosts', name, 'fingerprint'], host.fingerprint, `${part} cannot check one; give ca in its place`),
    ]);
}
const proxmox = {
    storageClasses: (settings) => (settings.proxmox?.csi ? [STORAGE_CLASS] : []),
    issues: ({ proxmox: section }) => section
        ? [
            ...accessIssues(section, 'cloud-controller'),
            ...accessIssues(section, 'csi'),
            ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .issue */ .sn)(['proxmox', 'csi'], section.csi && !section['cloud-controller'], 'needs cloud-controller, which labels the Nodes for it'),
        ]
        : [],
    define({ proxmox: section, cni }, surroundings) {
        if (!section?.['cloud-controller'])
            return [];
        return [
            cloudController(section, section['cloud-controller'], cni),
            ...(section.csi ? [csi(section, section.csi, surroundings)] : []),
        ];
    },
};


/***/ }),

/***/ 78295:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   D: () => (/* binding */ unseal),
/* harmony export */   o: () => (/* binding */ seal)
/* harmony export */ });
/* harmony import */ var node_util__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(57975);
/* harmony import */ var node_zlib__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(38522);
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(9691);
/* harmony import */ var _cluster_api_etcd_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(1108);
/* harmony import */ var _cluster_record_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(31491);
/* harmony import */ var _system_errors_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(72804);
// A backup as one file: a line of JSON and then the snapshot, compressed with gzip and encrypted with age.






const FORMAT = 1;
/** Of a file that was encrypted with a passphrase, and not to somebody's key. */
const AGE_HEADER = 'age-encryption.org/v1\n-> scrypt ';
const texts = zod__WEBPACK_IMPORTED_MODULE_5__/* .record */ .g1P(zod__WEBPACK_IMPORTED_MODULE_5__/* .string */ .YjP(), zod__WEBPACK_IMPORTED_MODULE_5__/* .string */ .YjP());
const manifest = zod__WEBPACK_IMPORTED_MODULE_5__/* .object */ .Ikc({
    distribution: zod__WEBPACK_IMPORTED_MODULE_5__/* ["enum"] */ .k5n(['k3s', 'talos']),
    cluster: zod__WEBPACK_IMPORTED_MODULE_5__/* .string */ .YjP(),
    version: zod__WEBPACK_IMPORTED_MODULE_5__/* .string */ .YjP(),
    secrets: texts,
    fixed: texts,
    record: _cluster_record_js__WEBPACK_IMPORTED_MODULE_3__/* .clusterRecord */ .Y,
});
async function seal({ snapshot, ...rest }, passphrase) {
    const line = `${JSON.stringify({ format: FORMAT, ...rest })}\n`;
    const encrypter = new (await __webpack_require__.e(/* import() */ 583).then(__webpack_require__.bind(__webpack_require__, 45583))).Encrypter();
    encrypter.setPassphrase(passphrase);
    return Buffer.from(await encrypter.encrypt(await (0,node_util__WEBPACK_IMPORTED_MODULE_0__.promisify)(node_zlib__WEBPACK_IMPORTED_MODULE_1__.gzip)(Buffer.concat([Buffer.from(line), snapshot]))));
}
/** What it throws completes a sentence that begins with the file's name. */
async function unseal(file, passphrase) {
    const content = await decrypt(file, passphrase);
    const end = content.indexOf('\n');
    const line = attempt(() => JSON.parse(content.subarray(0, end).toString()));
    if (zod__WEBPACK_IMPORTED_MODULE_5__/* .object */ .Ikc({ format: zod__WEBPACK_IMPORTED_MODULE_5__/* .number */ .aig().gt(FORMAT) }).safeParse(line).success) {
        throw new Error('was written by a newer release of homelab-k8s. Use that release.');
    }
    const described = attempt(() => manifest.parse(line));
    const snapshot = content.subarray(end + 1);
    if (!(0,_cluster_api_etcd_js__WEBPACK_IMPORTED_MODULE_2__/* .isWholeSnapshot */ .s)(snapshot)) {
        throw new Error('is damaged: its snapshot does not match its digest. Name another backup.');
    }
    return { ...described, snapshot };
}
async function decrypt(file, passphrase) {
    if (file.subarray(0, AGE_HEADER.length).toString() !== AGE_HEADER)
        throw notABackup();
    const decrypter = new (await __webpack_require__.e(/* import() */ 583).then(__webpack_require__.bind(__webpack_require__, 45583))).Decrypter();
    decrypter.addPassphrase(passphrase);
    const compressed = await decrypter.decrypt(file).catch((error) => {
        throw new Error((0,_system_errors_js__WEBPACK_IMPORTED_MODULE_4__/* .messageOf */ .bD)(error).startsWith('no identity matched')
            ? 'does not open with state-passphrase. Give the passphrase that it was taken with.'
            : 'is damaged, or was cut short. Name another backup.');
    });
    return (0,node_util__WEBPACK_IMPORTED_MODULE_0__.promisify)(node_zlib__WEBPACK_IMPORTED_MODULE_1__.gunzip)(compressed).catch(() => Promise.reject(notABackup()));
}
/** A parser's own message might quote the secrets. */
function attempt(parse) {
    try {
        return parse();
    }
    catch {
        throw notABackup();
    }
}
function notABackup() {
    return new Error('is not a file that `backup` wrote, or its beginning is damaged.');
}


/***/ }),

/***/ 23268:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Fh: () => (/* binding */ isS3),
/* harmony export */   ln: () => (/* binding */ backupsSection),
/* harmony export */   n_: () => (/* binding */ s3PlaceOf),
/* harmony export */   oK: () => (/* binding */ DEFAULT_KEEP),
/* harmony export */   vM: () => (/* binding */ holdsBackupSecret),
/* harmony export */   vq: () => (/* binding */ backupIssues),
/* harmony export */   xp: () => (/* binding */ DEFAULT_MAX_AGE_DAYS)
/* harmony export */ });
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(2150);
/* harmony import */ var _system_s3_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(2833);


const DEFAULT_KEEP = 5;
const DEFAULT_MAX_AGE_DAYS = 8;
const isS3 = (location) => /^s3:\/\//i.test(location ?? '');
const withoutLogin = (url) => url.replace(/^(\w+:\/\/)?.*:.*@/, '$1…@');
function parseDestination(text) {
    // Neither nas:/backups nor s3:/bucket is meant as a folder on the runner.
    const isFolder = text !== '' && !/^(?!file:\/\/)[\w.@-]+:\/|[\n\0]/.test(text);
    if (!isFolder && !/^s3:\/\/[\w.-]+(\/[^\s?]*)?$/i.test(text)) {
        throw (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .unexpected */ .os)('a folder, or s3://bucket/path', withoutLogin(text));
    }
    return text;
}
function parseEndpoint(text) {
    const isServer = /^(https?:\/\/)?[^\s/@]+\/?$/.test(text) && URL.canParse((0,_system_s3_js__WEBPACK_IMPORTED_MODULE_1__/* .endpointUrl */ .Pb)(text));
    if (!isServer)
        throw (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .unexpected */ .os)('a host with its port, or a URL without a path', withoutLogin(text));
    return text;
}
function parseDays(text) {
    const [, days] = /^([1-9]\d{0,2}) ?d(ays?)?$/i.exec(text) ?? [];
    if (days === undefined)
        throw (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .unexpected */ .os)('a number of days with its unit, such as 2d, or false', text);
    return Number(days);
}
const backupsSection = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .section */ .uW)({
    to: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .parsed */ .Yz)(parseDestination)
        .optional()
        .describe('Where backups are written: a folder, or s3://bucket/path. Default: beside the state.'),
    keep: _system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .count */ .U9
        .optional()
        .describe(`How many to keep of each kind, and of k3s's own snapshots. Default: ${DEFAULT_KEEP}.`),
    'max-age': (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .orOff */ .R4)((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .parsed */ .Yz)(parseDays), `From what age the newest backup counts as drift; false for never. Default: ${DEFAULT_MAX_AGE_DAYS}d.`),
    schedule: _system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .cronSchedule */ .ug
        .optional()
        .describe("When k3s takes its own snapshots, as a cron schedule. Default: k3s's, every 12 hours."),
    s3: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .section */ .uW)({
        endpoint: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .parsed */ .Yz)(parseEndpoint)
            .optional()
            .describe("The server, unless it is Amazon's. HTTPS, unless it starts with http://."),
        region: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .parsed */ .Yz)((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .matching */ .wC)(/^[\w-]+$/, 'a region such as eu-west-1'))
            .prefault('us-east-1')
            .describe('The region.'),
        'access-key': _system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .secret */ .rJ.meta({ secret: true, description: 'The access key.' }),
        'secret-key': _system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .secret */ .rJ.meta({ secret: true, description: 'The secret key.' }),
    })
        .optional()
        .describe("The S3 server, for backups.to and for Longhorn's backups."),
});
function backupIssues({ to, s3 } = {}) {
    return (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .issue */ .sn)(['backups', 'to'], isS3(to) && !s3, 'an S3 target needs backups.s3');
}
function s3PlaceOf({ to = '', s3 } = {}) {
    return s3 && isS3(to) ? (0,_system_s3_js__WEBPACK_IMPORTED_MODULE_1__/* .s3Place */ .wS)(to, s3) : undefined;
}
function holdsBackupSecret(path) {
    return /^backups\.s3\.(access|secret)-key$/.test(path.map(String).join('.'));
}


/***/ }),

/***/ 1108:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  E: () => (/* binding */ etcdAt),
  s: () => (/* binding */ isWholeSnapshot)
});

// EXTERNAL MODULE: ./node_modules/protobufjs/index.js
var protobufjs = __webpack_require__(23928);
// EXTERNAL MODULE: ./.compiled/system/address.js
var address = __webpack_require__(92583);
// EXTERNAL MODULE: ./.compiled/system/errors.js
var errors = __webpack_require__(72804);
// EXTERNAL MODULE: ./.compiled/system/text.js
var system_text = __webpack_require__(89092);
// EXTERNAL MODULE: external "node:events"
var external_node_events_ = __webpack_require__(78474);
// EXTERNAL MODULE: external "node:http2"
var external_node_http2_ = __webpack_require__(32467);
// EXTERNAL MODULE: external "node:stream/consumers"
var consumers_ = __webpack_require__(38321);
// EXTERNAL MODULE: ./.compiled/system/tls.js
var tls = __webpack_require__(81986);
// EXTERNAL MODULE: ./.compiled/system/wait.js
var wait = __webpack_require__(7922);
;// CONCATENATED MODULE: ./.compiled/cluster/api/grpc.js
// gRPC over plain HTTP/2, since grpc-js cannot be handed a connection that runs inside SSH.





const CONNECT_TIMEOUT_MS = 5000;
const FRAME_HEADER_BYTES = 5;
/** Resolves to the messages of the answer: one, unless the method streams. */
async function callGrpc(target, { path, message, timeoutMs, signal }) {
    const socket = await (0,wait/* within */.ux)(CONNECT_TIMEOUT_MS, signal, (0,tls/* connectTls */.o)(target, 'h2'));
    const session = (0,external_node_http2_.connect)('https://grpc', { createConnection: () => socket }).on('error', () => undefined);
    try {
        const stream = session.request({
            ':method': 'POST',
            ':path': path,
            'content-type': 'application/grpc',
            te: 'trailers',
        });
        const outcome = {};
        const note = (headers) => Object.assign(outcome, headers);
        stream.on('response', note).on('trailers', note).end(framed(message));
        const [answer] = await (0,wait/* within */.ux)(timeoutMs, signal, Promise.all([(0,consumers_.buffer)(stream), (0,external_node_events_.once)(stream, 'close')]));
        if (outcome['grpc-status'] === '0')
            return unframed(answer);
        throw new Error(decodeURIComponent(String(outcome['grpc-message'] ?? 'the answer broke off')));
    }
    finally {
        session.destroy();
    }
}
function framed(message) {
    const header = Buffer.alloc(FRAME_HEADER_BYTES);
    header.writeUInt32BE(message.length, 1);
    return Buffer.concat([header, message]);
}
function unframed(frames) {
    const messages = [];
    for (let offset = 0; offset < frames.length;) {
        const start = offset + FRAME_HEADER_BYTES;
        offset = start + frames.readUInt32BE(offset + 1);
        messages.push(frames.subarray(start, offset));
    }
    return messages;
}

;// CONCATENATED MODULE: ./.compiled/cluster/api/etcd.js





const CALL_TIMEOUT_MS = 5000;
const DIGEST_BYTES = 32;
// The fields of etcd's etcdserverpb/rpc.proto that are used here.
const { root: messages } = protobufjs.parse(`
  syntax = "proto3";
  message Header { uint64 cluster_id = 1; uint64 member_id = 2; }
  message Member { uint64 id = 1; string name = 2; repeated string peer_urls = 3; bool is_learner = 5; }
  message StatusRequest {}
  message StatusResponse { Header header = 1; string version = 2; uint64 leader = 4; bool is_learner = 10; }
  enum AlarmType { NONE = 0; NOSPACE = 1; CORRUPT = 2; }
  message AlarmMember { uint64 member_id = 1; AlarmType alarm = 2; }
  message AlarmRequest {}
  message AlarmResponse { repeated AlarmMember alarms = 2; }
  message MemberListRequest {}
  message MemberListResponse { repeated Member members = 2; }
  message MemberRemoveRequest { uint64 id = 1; }
  message MemberRemoveResponse {}
  message RangeRequest { bytes key = 1; bool count_only = 9; }
  message RangeResponse { int64 count = 4; }
  message SnapshotRequest {}
  message SnapshotResponse { bytes blob = 3; }
`);
/** One member's gRPC API. `nodeOf` tells a node's name from its member's. */
function etcdAt(run, target, nodeOf) {
    const ask = async (method, fields = {}) => {
        const [response] = await call(target, method, fields, { timeoutMs: CALL_TIMEOUT_MS });
        if (!response)
            throw new Error('etcd answered nothing');
        return response;
    };
    return {
        async status() {
            const { header, version, leader, isLearner } = await ask('Maintenance/Status');
            const voting = leader !== '0' && !isLearner;
            return { etcdClusterId: header.clusterId, memberId: header.memberId, etcdVersion: version, voting };
        },
        async members() {
            return (await ask('Cluster/MemberList')).members.map(({ id, name, peerUrls, isLearner }) => ({
                id,
                node: nodeOf(name),
                address: (0,address/* addressIn */._Q)(peerUrls[0] ?? '') ?? '',
                learner: isLearner,
            }));
        },
        async alarms() {
            return (await ask('Maintenance/Alarm')).alarms;
        },
        async remove({ id }) {
            await ask('Cluster/MemberRemove', { id });
        },
        async has(key) {
            return (await ask('KV/Range', { key: Buffer.from(key), countOnly: true })).count !== '0';
        },
        async snapshot() {
            const snapshot = Buffer.concat((await call(target, 'Maintenance/Snapshot', {}, run)).map(({ blob }) => blob));
            if (!isWholeSnapshot(snapshot))
                throw new Error("etcd's snapshot does not match its own digest");
            return snapshot;
        },
    };
}
function isWholeSnapshot(snapshot) {
    const digest = snapshot.subarray(-DIGEST_BYTES).toString('hex');
    return snapshot.length > DIGEST_BYTES && (0,system_text/* sha256 */.sc)(snapshot.subarray(0, -DIGEST_BYTES)) === digest;
}
async function call(target, method, fields, { timeoutMs, signal }) {
    const typeOf = (part) => messages.lookupType(method.replace(/.*\//, '') + part);
    const [request, response] = [typeOf('Request'), typeOf('Response')];
    const message = request.encode(request.fromObject(fields)).finish();
    const answers = await callGrpc(target, { path: `/etcdserverpb.${method}`, message, timeoutMs, signal }).catch((error) => {
        throw new Error(`etcd: ${(0,errors/* messageOf */.bD)(error)}`, { cause: error });
    });
    return answers.map((answer) => response.toObject(response.decode(answer), { longs: String, enums: String, defaults: true }));
}


/***/ }),

/***/ 98067:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   d7: () => (/* binding */ isApiError),
/* harmony export */   hD: () => (/* binding */ ApiError),
/* harmony export */   tF: () => (/* binding */ KubernetesApi)
/* harmony export */ });
/* harmony import */ var node_events__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(78474);
/* harmony import */ var node_http__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(37067);
/* harmony import */ var node_stream_consumers__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(38321);
/* harmony import */ var node_timers_promises__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(58500);
/* harmony import */ var _system_tls_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(81986);
/* harmony import */ var _system_wait_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(7922);






const REQUEST_TIMEOUT_MS = 10_000;
const MOST_TRIES = 10;
const RETRY_PAUSE_MS = 500;
const MERGE_PATCH = 'application/merge-patch+json';
const STRATEGIC_PATCH = 'application/strategic-merge-patch+json';
class ApiError extends Error {
    status;
    constructor(status, body) {
        super(`the Kubernetes API answered ${status}: ${summarise(body)}`);
        this.status = status;
    }
}
function isApiError(error, status) {
    return error instanceof ApiError && error.status === status;
}
/** The few verbs of Kubernetes' REST API that building a cluster takes. */
class KubernetesApi {
    agent = new node_http__WEBPACK_IMPORTED_MODULE_1__.Agent({ keepAlive: true, maxSockets: 8 });
    constructor(target) {
        this.agent.createConnection = (_options, done) => {
            (0,_system_tls_js__WEBPACK_IMPORTED_MODULE_4__/* .connectTls */ .o)(target, 'http/1.1').then((socket) => done?.(null, socket), (error) => done?.(error, undefined));
            return undefined;
        };
    }
    async assertReady() {
        await this.send('GET', '/readyz');
    }
    /** An API server that is filling its caches, as after a start or for a new kind, asks to be tried again. */
    async get(path, triesLeft = MOST_TRIES) {
        try {
            return JSON.parse(await this.send('GET', path));
        }
        catch (error) {
            if (!isApiError(error, 429) || triesLeft === 1)
                throw error;
            await (0,node_timers_promises__WEBPACK_IMPORTED_MODULE_3__.setTimeout)(RETRY_PAUSE_MS);
            return this.get(path, triesLeft - 1);
        }
    }
    async find(path) {
        return this.get(path).catch(ignoreNotFound);
    }
    /** Without their content, which for Helm's Secrets and for CRDs runs to megabytes. */
    async listMetadata(path) {
        const list = await this.send('GET', path, undefined, {
            accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1',
        });
        return (JSON.parse(list).items?.map(({ metadata }) => metadata) ?? []);
    }
    async create(path, object) {
        await this.send('POST', path, object);
    }
    /** A JSON merge patch. With a resourceVersion in it, it fails if the object has changed since. */
    async patch(path, patch) {
        await this.send('PATCH', path, patch, { type: MERGE_PATCH });
    }
    /** Lays `object` over the live one as Helm does, list item by list item where the kind allows. Resolves to the result. */
    async overlay(path, object, { dryRun = false } = {}) {
        const send = (type) => this.send('PATCH', dryRun ? `${path}?dryRun=All` : path, object, { type });
        const answer = await send(STRATEGIC_PATCH).catch((error) => {
            if (!isApiError(error, 415))
                throw error;
            return send(MERGE_PATCH);
        });
        return JSON.parse(answer);
    }
    async delete(path, options) {
        await this.send('DELETE', path, options).catch(ignoreNotFound);
    }
    async send(method, path, content, { accept = 'application/json, */*', type = 'application/json' } = {}) {
        const body = content ? JSON.stringify(content) : '';
        const headers = {
            accept,
            'content-type': type,
            'content-length': Buffer.byteLength(body),
            'user-agent': 'homelab-k8s',
        };
        const outgoing = (0,node_http__WEBPACK_IMPORTED_MODULE_1__.request)({ agent: this.agent, method, path, headers }).end(body);
        const exchange = async () => {
            const [response] = (await (0,node_events__WEBPACK_IMPORTED_MODULE_0__.once)(outgoing, 'response'));
            const answer = await (0,node_stream_consumers__WEBPACK_IMPORTED_MODULE_2__.text)(response);
            const status = response.statusCode ?? 0;
            if (status >= 300)
                throw new ApiError(status, answer);
            return answer;
        };
        try {
            return await (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_5__/* .within */ .ux)(REQUEST_TIMEOUT_MS, undefined, exchange());
        }
        catch (error) {
            outgoing.on('error', () => undefined).destroy();
            throw error;
        }
    }
}
function ignoreNotFound(error) {
    if (!isApiError(error, 404))
        throw error;
    return undefined;
}
/** A Status object's message and causes, or the failed checks of a health endpoint. */
function summarise(body) {
    const failedChecks = body.match(/(?<=^\[-\])\S+/gm);
    if (failedChecks)
        return `not ready: ${failedChecks.slice(0, 3).join(', ')}`;
    const messages = [...body.matchAll(/"message":\s*"((?:[^"\\]|\\.)*)"/g)].map(([, message]) => message);
    return (messages.join(' ') || body.trim()).slice(0, 300);
}


/***/ }),

/***/ 51934:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Ie: () => (/* binding */ nodePath),
/* harmony export */   Jz: () => (/* binding */ uncordon),
/* harmony export */   Kq: () => (/* binding */ cordon),
/* harmony export */   cy: () => (/* binding */ findNode),
/* harmony export */   eq: () => (/* binding */ CLUSTER_LABEL),
/* harmony export */   fW: () => (/* binding */ NODE_ANNOTATION),
/* harmony export */   g3: () => (/* binding */ readFoundingTime),
/* harmony export */   hR: () => (/* binding */ lastHeartbeat),
/* harmony export */   iR: () => (/* binding */ listNodes),
/* harmony export */   mI: () => (/* binding */ readClusterId)
/* harmony export */ });
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(9691);
/* harmony import */ var _system_address_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(92583);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(2150);



const CLUSTER_LABEL = 'homelab-k8s/cluster';
const NODE_ANNOTATION = 'homelab-k8s/node';
/** On a Node that this tool is draining. Its value says whether this tool also cordoned it. */
const DRAIN_ANNOTATION = 'homelab-k8s/drained';
/** How to reach a managed Node, and which of its labels and taints are this tool's. */
const annotation = zod__WEBPACK_IMPORTED_MODULE_2__/* .object */ .Ikc({
    format: zod__WEBPACK_IMPORTED_MODULE_2__/* .literal */ .euz(1),
    address: zod__WEBPACK_IMPORTED_MODULE_2__/* .string */ .YjP(),
    port: zod__WEBPACK_IMPORTED_MODULE_2__/* .number */ .aig(),
    user: zod__WEBPACK_IMPORTED_MODULE_2__/* .string */ .YjP(),
    labels: zod__WEBPACK_IMPORTED_MODULE_2__/* .array */ .YOg(zod__WEBPACK_IMPORTED_MODULE_2__/* .string */ .YjP()),
    taints: zod__WEBPACK_IMPORTED_MODULE_2__/* .array */ .YOg(zod__WEBPACK_IMPORTED_MODULE_2__/* .string */ .YjP()),
});
const nodePath = (name) => `/api/v1/nodes/${name}`;
async function listNodes(api) {
    return (await api.get('/api/v1/nodes')).items.map(toRegistration);
}
async function findNode(api, name) {
    const node = await api.find(nodePath(name));
    return node && toRegistration(node);
}
/** When the node's kubelet last called in, by the node's own clock. */
async function lastHeartbeat(api, name) {
    const path = `/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/${name}`;
    return new Date((await api.find(path))?.spec.renewTime ?? 0);
}
async function cordon(api, name) {
    const node = await findNode(api, name);
    if (!node || (node.cordoned && node.drained))
        return;
    const annotations = { [DRAIN_ANNOTATION]: node.cordoned ? 'found-cordoned' : 'cordoned' };
    await api.patch(nodePath(name), { metadata: { annotations }, spec: { unschedulable: true } });
}
/** A Node that somebody else had cordoned stays so. */
async function uncordon(api, name) {
    const { drained } = (await findNode(api, name)) ?? {};
    if (!drained)
        return;
    const spec = drained === 'cordoned' ? { unschedulable: null } : {};
    await api.patch(nodePath(name), { metadata: { annotations: { [DRAIN_ANNOTATION]: null } }, spec });
}
async function readKubeSystem(api) {
    return (await api.get('/api/v1/namespaces/kube-system'))
        .metadata;
}
async function readClusterId(api) {
    return (await readKubeSystem(api)).uid;
}
async function readFoundingTime(api) {
    return new Date((await readKubeSystem(api)).creationTimestamp);
}
function toRegistration({ metadata, spec, status }) {
    const labels = metadata.labels ?? {};
    const ready = status?.conditions?.find(({ type }) => type === 'Ready');
    return {
        name: metadata.name,
        role: 'node-role.kubernetes.io/control-plane' in labels ? 'control-plane' : 'worker',
        nodeIps: (status?.addresses ?? [])
            .filter(({ type }) => type === 'InternalIP')
            .map(({ address }) => (0,_system_address_js__WEBPACK_IMPORTED_MODULE_0__/* .canonical */ .$N)(address)),
        version: status?.nodeInfo?.kubeletVersion ?? '',
        machineId: status?.nodeInfo?.machineID ?? '',
        notReady: ready?.status === 'True' ? undefined : (ready?.message ?? 'it has not reported yet'),
        silent: ready?.status === 'Unknown',
        labels,
        taints: spec?.taints ?? [],
        managed: annotation.safeParse((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .structured */ .uv)(metadata.annotations?.[NODE_ANNOTATION])).data,
        cordoned: spec?.unschedulable ?? false,
        drained: zod__WEBPACK_IMPORTED_MODULE_2__/* ["enum"] */ .k5n(['cordoned', 'found-cordoned']).safeParse(metadata.annotations?.[DRAIN_ANNOTATION]).data,
        resourceVersion: metadata.resourceVersion,
    };
}


/***/ }),

/***/ 3211:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   $e: () => (/* binding */ isKubeObject),
/* harmony export */   Gv: () => (/* binding */ ensureNamespace),
/* harmony export */   P5: () => (/* binding */ describeReference),
/* harmony export */   Po: () => (/* binding */ referenceTo),
/* harmony export */   TF: () => (/* binding */ remove),
/* harmony export */   TH: () => (/* binding */ idOf),
/* harmony export */   fl: () => (/* binding */ locator),
/* harmony export */   t2: () => (/* binding */ exists)
/* harmony export */ });
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(49110);
// Kubernetes objects of any kind.

function isKubeObject(item) {
    return ((0,_system_collections_js__WEBPACK_IMPORTED_MODULE_0__/* .isRecord */ .u4)(item) &&
        (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_0__/* .isRecord */ .u4)(item.metadata) &&
        [item.apiVersion, item.kind, item.metadata.name].every((field) => typeof field === 'string'));
}
function referenceTo({ apiVersion, kind, metadata: { name, namespace = 'default' } }) {
    return { apiVersion, kind, namespace, name };
}
/** The same for every version of a kind. */
function idOf({ apiVersion, kind, namespace, name }) {
    return [apiVersion.includes('/') ? apiVersion.split('/')[0] : 'core', kind, namespace, name].join('/');
}
function describeReference({ kind, namespace, name }) {
    return `${kind} ${namespace === 'default' ? '' : `${namespace}/`}${name}`;
}
/** Asks the API about each group once. */
function locator(api) {
    const listings = new Map();
    return async ({ apiVersion, kind, namespace, name }) => {
        const base = apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
        if (!listings.has(base))
            listings.set(base, api.find(base));
        const resource = (await listings.get(base))?.resources.find((one) => one.kind === kind && !one.name.includes('/'));
        return (resource &&
            `${base}${resource.namespaced ? `/namespaces/${namespace}` : ''}/${resource.name}/${encodeURIComponent(name)}`);
    };
}
async function exists(api, reference) {
    const path = await locator(api)(reference);
    return path !== undefined && (await api.find(path)) !== undefined;
}
/** Throws while the object lingers, as it does until its finalizers have run. */
async function remove(api, reference) {
    const path = await locator(api)(reference);
    if (path === undefined)
        return;
    await api.delete(path, { propagationPolicy: 'Background' });
    if (await api.find(path))
        throw new Error('it is still being deleted');
}
async function ensureNamespace(api, name) {
    if (await api.find(`/api/v1/namespaces/${name}`))
        return;
    await api.create('/api/v1/namespaces', { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
}


/***/ }),

/***/ 25957:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   H: () => (/* binding */ releaseReference),
/* harmony export */   Sk: () => (/* binding */ chartVersionOf),
/* harmony export */   ZY: () => (/* binding */ markFailed),
/* harmony export */   bf: () => (/* binding */ ownerOf),
/* harmony export */   iZ: () => (/* binding */ objectsOf),
/* harmony export */   tH: () => (/* binding */ listReleases)
/* harmony export */ });
/* harmony import */ var node_zlib__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(38522);
/* harmony import */ var _system_kube_yaml_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(85876);
/* harmony import */ var _objects_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(3211);
// Helm's own records: one Secret for each revision of a release.



function releaseReference({ namespace, name }) {
    return { apiVersion: 'helm.sh/v3', kind: 'Release', namespace, name };
}
/** The release that made an object, by the annotations that Helm puts on it. */
function ownerOf({ annotations = {} }) {
    const { 'meta.helm.sh/release-namespace': namespace, 'meta.helm.sh/release-name': name } = annotations;
    return namespace && name ? releaseReference({ namespace, name }) : undefined;
}
/** The newest revision of each, by its ID. */
async function listReleases(api) {
    const revisions = (await api.listMetadata('/api/v1/secrets?labelSelector=owner%3Dhelm'))
        .map(({ namespace = '', labels: { name = '', version, status = '' } = {} }) => ({
        namespace,
        name,
        revision: Number(version),
        status,
    }))
        .sort((a, b) => a.revision - b.revision);
    return new Map(revisions.map((release) => [(0,_objects_js__WEBPACK_IMPORTED_MODULE_2__/* .idOf */ .TH)(releaseReference(release)), release]));
}
async function chartVersionOf(api, release) {
    return (await readRecord(api, release)).chart.metadata.version;
}
/** The objects as Helm made them, without those of its hooks. */
async function objectsOf(api, release) {
    const { manifest = '' } = await readRecord(api, release);
    const owner = { 'meta.helm.sh/release-namespace': release.namespace, 'meta.helm.sh/release-name': release.name };
    return (0,_system_kube_yaml_js__WEBPACK_IMPORTED_MODULE_1__/* .parseKubeYaml */ .C)(manifest)
        .map((document) => document.toJS())
        .filter(_objects_js__WEBPACK_IMPORTED_MODULE_2__/* .isKubeObject */ .$e)
        .map(({ metadata, ...object }) => ({
        ...object,
        metadata: {
            ...metadata,
            // A template may render an empty one.
            namespace: [metadata.namespace].find(Boolean) ?? release.namespace,
            labels: { ...metadata.labels, 'app.kubernetes.io/managed-by': 'Helm' },
            annotations: { ...metadata.annotations, ...owner },
        },
    }));
}
/** Helm refuses to touch a release that it takes to be in another process's hands, but it does upgrade a failed one. */
async function markFailed(api, release) {
    const record = await readRecord(api, release);
    record.info = { ...record.info, status: 'failed', description: `Interrupted while ${release.status}` };
    const data = { release: btoa((0,node_zlib__WEBPACK_IMPORTED_MODULE_0__.gzipSync)(JSON.stringify(record)).toString('base64')) };
    await api.patch(pathOf(release), { metadata: { labels: { status: 'failed' } }, data });
}
function pathOf({ namespace, name, revision }) {
    return `/api/v1/namespaces/${namespace}/secrets/sh.helm.release.v1.${name}.v${revision}`;
}
// Helm encodes the record once itself, and the Secret does so again.
async function readRecord(api, release) {
    const { data } = await api.get(pathOf(release));
    return JSON.parse((0,node_zlib__WEBPACK_IMPORTED_MODULE_0__.gunzipSync)(Buffer.from(atob(data.release), 'base64')).toString());
}


/***/ }),

/***/ 32597:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   _C: () => (/* binding */ assertApiAt),
/* harmony export */   f5: () => (/* binding */ VIP_ADVICE),
/* harmony export */   gG: () => (/* binding */ checkUp),
/* harmony export */   k3: () => (/* binding */ awaitReady)
/* harmony export */ });
/* harmony import */ var _system_address_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(92583);
/* harmony import */ var _system_errors_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(72804);
/* harmony import */ var _system_wait_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(7922);
/* harmony import */ var _api_kubernetes_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(98067);
/* harmony import */ var _api_nodes_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(51934);
/* harmony import */ var _perform_service_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(73485);
/* harmony import */ var _record_js__WEBPACK_IMPORTED_MODULE_6__ = __webpack_require__(31491);
/* harmony import */ var _spec_js__WEBPACK_IMPORTED_MODULE_7__ = __webpack_require__(6857);








async function awaitReady(run, controlPlane, nodes) {
    const notReady = new Map((await (0,_api_nodes_js__WEBPACK_IMPORTED_MODULE_4__/* .listNodes */ .iR)((await controlPlane.serving()).api)).map(({ name, notReady }) => [name, notReady !== undefined]));
    const awaitOne = async (node) => {
        try {
            await (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_2__/* .waitFor */ .fm)(run, node.name, 'its Node to be Ready', async () => {
                const registration = await (0,_api_nodes_js__WEBPACK_IMPORTED_MODULE_4__/* .findNode */ .cy)((await controlPlane.serving()).api, node.name);
                if (!registration || registration.notReady !== undefined) {
                    throw new Error(registration?.notReady ?? 'it has no Node');
                }
            });
            return [];
        }
        catch (error) {
            run.signal.throwIfAborted();
            return [{ subject: node.name, message: await (0,_perform_service_js__WEBPACK_IMPORTED_MODULE_5__/* .withJournal */ .u0)(controlPlane.handleOf(node), (0,_system_errors_js__WEBPACK_IMPORTED_MODULE_1__/* .messageOf */ .bD)(error)) }];
        }
    };
    return (await Promise.all(nodes.filter(({ name }) => notReady.get(name) !== false).map(awaitOne))).flat();
}
const VIP_ADVICE = 'See why with `kubectl -n kube-system describe pods -l app.kubernetes.io/name=kube-vip`.';
function assertApiAt(host, credentials, dial) {
    return new _api_kubernetes_js__WEBPACK_IMPORTED_MODULE_3__/* .KubernetesApi */ .tF({ host, credentials, dial: () => dial({ address: host, port: _spec_js__WEBPACK_IMPORTED_MODULE_7__/* .API_PORT */ .lL }) }).assertReady();
}
/** The first of api-names, else the VIP; without one, or while it is down, a control plane that is serving. */
async function chooseEndpoint(run, { vip, apiNames }, { node, credentials }, dial) {
    const urlOf = (address) => (0,_system_address_js__WEBPACK_IMPORTED_MODULE_0__/* .httpsUrl */ .N3)({ address, port: _spec_js__WEBPACK_IMPORTED_MODULE_7__/* .API_PORT */ .lL });
    const reach = (host) => assertApiAt(host, credentials, dial);
    if (vip?.managed) {
        try {
            await (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_2__/* .waitFor */ .fm)(run, 'api-vip', `the API to answer on ${vip.address}`, () => reach(vip.address));
        }
        catch (error) {
            run.signal.throwIfAborted();
            const message = `${(0,_system_errors_js__WEBPACK_IMPORTED_MODULE_1__/* .messageOf */ .bD)(error)}. The kubeconfig names ${node.name} instead. ${VIP_ADVICE}`;
            return { endpoint: urlOf(node.spec.address), vipFailure: { subject: 'api-vip', message }, findings: [] };
        }
    }
    const address = apiNames[0] ?? vip?.address ?? node.spec.address;
    const findings = await reach(address).then(() => [], (error) => [
        (0,_system_errors_js__WEBPACK_IMPORTED_MODULE_1__/* .warning */ .$e)('endpoint', `the kubeconfig names ${address}, which the runner cannot use: ${(0,_system_errors_js__WEBPACK_IMPORTED_MODULE_1__/* .messageOf */ .bD)(error)}`),
    ]);
    return { endpoint: urlOf(address), findings };
}
async function describeLive(spec, serving, endpoint) {
    const { api, authority, credentials } = serving;
    const [clusterId, registrations] = await Promise.all([(0,_api_nodes_js__WEBPACK_IMPORTED_MODULE_4__/* .readClusterId */ .mI)(api), (0,_api_nodes_js__WEBPACK_IMPORTED_MODULE_4__/* .listNodes */ .iR)(api)]);
    return {
        access: { clusterName: spec.name, endpoint, credentials },
        record: { clusterId, authority, nodes: (0,_record_js__WEBPACK_IMPORTED_MODULE_6__/* .knownNodes */ .z)(registrations) },
        registrations,
    };
}
async function checkUp(run, { spec, controlPlane, dial, expected, doubtful }) {
    const waiting = doubtful ? (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_2__/* .briefly */ .m_)(run) : run;
    const awaitApi = () => (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_2__/* .waitFor */ .fm)((0,_system_wait_js__WEBPACK_IMPORTED_MODULE_2__/* .briefly */ .m_)(run), 'cluster', 'the API', () => controlPlane.serving());
    let serving;
    try {
        serving = await awaitApi();
    }
    catch (error) {
        run.signal.throwIfAborted();
        return {
            errors: [{ subject: 'cluster', message: `${(0,_system_errors_js__WEBPACK_IMPORTED_MODULE_1__/* .messageOf */ .bD)(error)}, so there is no kubeconfig.` }],
            findings: [],
        };
    }
    const [notReady, { endpoint, vipFailure, findings }] = await Promise.all([
        awaitReady(waiting, controlPlane, expected),
        chooseEndpoint(waiting, spec, serving, dial),
    ]);
    const live = await describeLive(spec, await awaitApi(), endpoint);
    return { live, errors: vipFailure ? [...notReady, vipFailure] : notReady, findings };
}


/***/ }),

/***/ 47112:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   D: () => (/* binding */ EMPTY_HOST)
/* harmony export */ });
/** Those of a host that holds nothing, as far as they are the same for all. */
const EMPTY_HOST = {
    ...{ hostName: '', machineId: '', addresses: [], subnets: [], cautions: [], chores: [], hooksDone: [], labels: {} },
    ...{ holds: 'nothing', vipAnswers: false, touched: false, loneDatastore: false },
    ...{ running: false, founding: false, certificateExpired: false },
};


/***/ }),

/***/ 14031:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  _: () => (/* binding */ executeStage),
  x: () => (/* binding */ isHalted)
});

// EXTERNAL MODULE: ./.compiled/system/errors.js
var errors = __webpack_require__(72804);
// EXTERNAL MODULE: ./.compiled/system/progress.js
var progress = __webpack_require__(52136);
// EXTERNAL MODULE: ./.compiled/system/text.js
var system_text = __webpack_require__(89092);
// EXTERNAL MODULE: ./.compiled/system/wait.js
var wait = __webpack_require__(7922);
// EXTERNAL MODULE: ./.compiled/cluster/surveyed.js
var surveyed = __webpack_require__(67441);
;// CONCATENATED MODULE: ./.compiled/cluster/backup.js

async function takeBackup({ spec, distribution }, survey, controlPlane) {
    const serving = await controlPlane.serving();
    const { etcd, node } = serving;
    const { secrets, fixed = {} } = node.facts;
    const [record, version] = [(0,surveyed/* recordOf */.zv)(survey), (0,surveyed/* runningVersion */.c1)(survey)];
    if (!secrets || !record || !version)
        throw new Error(`${node.name} does not show the cluster's secrets and version`);
    const snapshot = await etcd.snapshot();
    await serving.assertUnlocks?.(secrets);
    return { distribution: distribution.name, cluster: spec.name, version, secrets, fixed, record, snapshot };
}

// EXTERNAL MODULE: ./.compiled/cluster/spec.js
var cluster_spec = __webpack_require__(6857);
// EXTERNAL MODULE: ./.compiled/cluster/api/nodes.js
var nodes = __webpack_require__(51934);
// EXTERNAL MODULE: ./.compiled/cluster/api/kubernetes.js
var kubernetes = __webpack_require__(98067);
;// CONCATENATED MODULE: ./.compiled/cluster/api/pods.js


/** Those that have not finished. */
async function listPodsOn(api, node) {
    const { items } = await api.get(`/api/v1/pods?fieldSelector=spec.nodeName%3D${node}`);
    return items
        .filter(({ status }) => !['Succeeded', 'Failed'].includes(status.phase))
        .map(({ metadata: { namespace, name, uid, ownerReferences } }) => ({
        namespace,
        name,
        uid,
        ownerKind: ownerReferences?.[0]?.kind,
    }));
}
/** Asks for the pod to go, within its disruption budget, and resolves to why it is still there. */
async function evict(api, { namespace, name, uid }) {
    const eviction = {
        apiVersion: 'policy/v1',
        kind: 'Eviction',
        metadata: { namespace, name },
        deleteOptions: { preconditions: { uid } },
    };
    return api.create(`/api/v1/namespaces/${namespace}/pods/${name}/eviction`, eviction).then(() => 'it is still stopping', (error) => ((0,kubernetes/* isApiError */.d7)(error, 404) ? 'it has just gone' : (0,errors/* messageOf */.bD)(error)));
}

// EXTERNAL MODULE: ./.compiled/cluster/perform/task.js
var perform_task = __webpack_require__(19681);
;// CONCATENATED MODULE: ./.compiled/cluster/perform/drain.js





const MOST_NAMED = 10;
/** One that is blocked leaves the node as it was. One that is cancelled is undone by the next run. */
async function drain(errand) {
    const { run, guards, step } = errand;
    const { subject: name, leaving = false } = step;
    try {
        await (0,perform_task/* awaitApi */.ZN)(errand, 'it to be cordoned', async (api) => {
            await (0,nodes/* cordon */.Kq)(api, name);
            if (leaving)
                await Promise.all(guards.map((guard) => guard.evacuate(api, name)));
        });
        await (0,perform_task/* awaitApi */.ZN)(errand, 'storage to be able to spare it', (api) => Promise.all(guards.map((guard) => guard.assertSpare(api, name, leaving))));
        // Pods that tolerate the cordon may come back, so only those that are there now count.
        const pods = (await (0,perform_task/* awaitApi */.ZN)(errand, 'a list of its pods', (api) => listPodsOn(api, name))).filter((pod) => mustGo(pod, leaving));
        await (0,perform_task/* awaitApi */.ZN)(errand, 'its pods to go', (api) => evictAll(api, name, pods));
    }
    catch (error) {
        run.signal.throwIfAborted();
        await undrain({ ...errand, run: (0,wait/* briefly */.m_)(run) });
        throw new Error(`${(0,errors/* messageOf */.bD)(error)}\nThe drain was given up, and the node takes pods again.`, { cause: error });
    }
}
async function undrain(errand) {
    const { guards, step } = errand;
    await (0,perform_task/* awaitApi */.ZN)(errand, 'it to be uncordoned', async (api) => {
        await Promise.all(guards.map((guard) => guard.readmit(api, step.subject)));
        await (0,nodes/* uncordon */.Jz)(api, step.subject);
    });
}
/** Nothing would bring a pod without an owner back, and on a node that stays it outlives the restart. */
function mustGo({ ownerKind }, leaving) {
    return ownerKind === undefined ? leaving : !['DaemonSet', 'Node'].includes(ownerKind);
}
async function evictAll(api, node, pods) {
    const left = (await listPodsOn(api, node)).filter(({ uid }) => pods.some((pod) => pod.uid === uid));
    const causes = await Promise.all(left.map(async (pod) => `\n${pod.namespace}/${pod.name}: ${await evict(api, pod)}`));
    if (left.length > 0)
        throw new Error(`${left.length} left${causes.slice(0, MOST_NAMED).join('')}`);
}

// EXTERNAL MODULE: ./.compiled/cluster/node-metadata.js
var node_metadata = __webpack_require__(1654);
// EXTERNAL MODULE: ./.compiled/cluster/perform/service.js
var service = __webpack_require__(73485);
;// CONCATENATED MODULE: ./.compiled/cluster/perform/joining.js
// A node's first start.








async function found(task) {
    await startFirst(task, 'found', task.assignment);
    if (task.node.facts.joinsUnasked)
        await assertOnlyListed(task);
}
/** A cluster that the survey could not know of may have the same secrets. */
async function assertOnlyListed({ survey, handle }) {
    const members = await (await handle.controlPlane()).etcd.members();
    const others = members.filter(({ node }) => node !== '' && !(0,surveyed/* namesOf */.eZ)(survey.nodes).includes(node));
    if (others.length === 0)
        return;
    const names = (0,system_text/* andList */.cM)(others.map(({ node, address }) => `${node} at ${address}`));
    throw new Error(`it has founded nothing, but joined the cluster of ${names}, which has the same secrets.`);
}
async function join(task) {
    const { run, node, controlPlane, assignment } = task;
    const seed = await (0,wait/* waitFor */.fm)(run, node.name, 'a control plane to join through', () => controlPlane.serving());
    const controlPlaneIps = [seed.node.nodeIp, ...assignment.controlPlaneIps];
    await startFirst(task, 'join', { ...assignment, authority: seed.authority, controlPlaneIps });
    // Storage may still remember the node that had this name as one that is leaving.
    await undrain(task);
}
/** Founding etcd on a host that has a database of its own moves the data over. */
async function migrate(task) {
    await task.handle.stop();
    (0,perform_task/* tellFolder */.mt)(task, 'its old database, unit and configuration are', await task.handle.copyAside('data'));
    await found(task);
}
async function startFirst(task, firstStart, assignment) {
    const { node, handle, controlPlane } = task;
    await handle.configure(assignment, firstStart);
    const since = await handle.restart();
    if (firstStart === 'found')
        controlPlane.admit(node);
    await (0,service/* awaitHealthy */.iX)(task, since);
    if ((0,surveyed/* isControlPlane */.gx)(node))
        controlPlane.admit(node);
    const authority = assignment.authority ?? (await handle.controlPlane()).authority;
    await handle.configure({ ...task.assignment, authority });
    await label(task);
}
async function label(task) {
    const { spec, node } = task;
    // The kubelet and the controllers write to the same Node, so a conflict is ordinary.
    await (0,perform_task/* awaitApi */.ZN)(task, 'its Node to take the labels and taints', async (api) => {
        const registration = await (0,nodes/* findNode */.cy)(api, node.name);
        if (!registration)
            throw new Error('it has no Node');
        const change = (0,node_metadata/* metadataChange */.q)(spec.name, node, registration);
        if (change)
            await api.patch((0,nodes/* nodePath */.Ie)(node.name), change.patch);
    });
}

// EXTERNAL MODULE: ./.compiled/cluster/identify.js
var identify = __webpack_require__(48126);
;// CONCATENATED MODULE: ./.compiled/cluster/perform/leaving.js
// Taking a node, or only its etcd member, out of the cluster.





/** The member goes before the service stops, since one of two cannot vote alone; and it must not restart in between. */
async function retire(task) {
    await task.handle.hold();
    await removeOwnMember(task);
    task.controlPlane.dismiss(task.node);
    await task.handle.stop();
}
async function stop({ node, handle, controlPlane }) {
    controlPlane.dismiss(node);
    await handle.hold();
    await handle.stop();
}
async function setAside(task) {
    // No step comes between this and its joining, which must be at the restored version, and without an earlier restore's flags.
    if (task.node.facts.joinsUnasked)
        await task.handle.configure(task.assignment);
    (0,perform_task/* tellFolder */.mt)(task, 'its old data is', await task.handle.setAside());
    await (0,perform_task/* observeAgain */.pC)(task);
}
async function wipe(task) {
    const { run, step, node, handle, controlPlane } = task;
    controlPlane.dismiss(node);
    const mounts = await handle.wipe();
    for (const mount of mounts)
        run.progress.say(step.subject, `left alone, as it is mounted: ${mount}`);
    // Without its configuration, a machine may have another address. That matters only if it is to join again.
    const isAwaited = task.survey.nodes.includes(node) && task.goal.kind !== 'destroy';
    const wiped = await (0,perform_task/* observeAgain */.pC)(task).catch((error) => isAwaited ? Promise.reject(error) : undefined);
    if (wiped && wiped.node.facts.holds !== 'nothing') {
        throw new Error(`cluster data is still there. Unmount or empty ${(0,system_text/* andList */.cM)(mounts) || 'its data folder'}.`);
    }
}
/** Clears all that would make the cluster refuse a known name from a fresh machine. */
async function forget(errand) {
    const { step, distribution } = errand;
    await removeOwnMember(errand);
    await (0,perform_task/* awaitApi */.ZN)(errand, 'the cluster to forget it', async (api) => {
        await distribution.forget?.(api, step.subject);
        await api.delete((0,nodes/* nodePath */.Ie)(step.subject));
        if (await (0,nodes/* findNode */.cy)(api, step.subject))
            throw new Error('its Node is still being deleted');
    });
}
function expel(errand) {
    return removeMember(errand, (members) => members.find(({ id }) => id === errand.step.memberId));
}
function removeOwnMember(errand) {
    const node = { name: errand.step.subject, nodeIp: (0,perform_task/* subjectOf */.N7)(errand)?.nodeIp ?? '' };
    return removeMember(errand, (members) => (0,identify/* memberOf */.C)(node, members));
}
function removeMember({ run, step, controlPlane }, find) {
    return (0,wait/* waitFor */.fm)(run, step.subject, 'its member to leave etcd', () => controlPlane.removeMember(find));
}

// EXTERNAL MODULE: ./.compiled/cluster/machines/arrival.js
var arrival = __webpack_require__(15014);
;// CONCATENATED MODULE: ./.compiled/cluster/perform/machines.js
// Steps on a node's machine.





async function have(errand, verb) {
    const { fleet, spec } = errand;
    const key = (0,perform_task/* subjectOf */.N7)(errand)?.machine?.key;
    if (!fleet || key === undefined)
        throw new Error('it has no machine');
    const machine = await fleet.perform({ verb, key });
    return { fleet, key, machine, listed: spec.nodes.find((node) => node.machine === key) };
}
async function boot(errand, verb) {
    const { fleet, listed, machine } = await have(errand, verb);
    if (!listed || !machine)
        throw new Error('its machine has vanished');
    return (0,arrival/* awaitArrival */.K)(errand, fleet, listed, machine);
}
async function create(errand) {
    await boot(errand, 'create');
}
async function powerOn(errand) {
    await boot(errand, 'power-on');
}
async function adjust(errand) {
    const { run, step, controlPlane } = errand;
    const node = (0,perform_task/* subjectOf */.N7)(errand);
    await have(errand, 'adjust');
    if (!node || !(0,surveyed/* isSeen */.U4)(node))
        return;
    await controlPlane
        .handleOf(node)
        .fillDisk?.()
        .catch((error) => {
        run.progress.say(step.subject, `its file system grows only at its next boot: ${(0,errors/* messageOf */.bD)(error)}`);
    });
}
async function resize(errand) {
    const task = (0,perform_task/* taskOf */.Xb)(errand);
    const { address } = await boot(errand, 'resize');
    if (address !== task.node.spec.address) {
        throw new Error(`it has come back at ${address}. Reserve an address for it on the DHCP server.`);
    }
    const rebooted = await (0,perform_task/* observeAgain */.pC)(task);
    if (errand.survey.live && (0,surveyed/* holdsData */.VU)(task.node))
        await (0,service/* awaitHealthy */.iX)(rebooted, rebooted.node.facts.bootedAt);
}
async function remove(errand) {
    const node = (0,perform_task/* subjectOf */.N7)(errand);
    if (node && (0,surveyed/* isSeen */.U4)(node))
        errand.controlPlane.dismiss(node);
    const { fleet, listed, key } = await have(errand, 'delete');
    if (!listed)
        fleet.forget(key);
}

;// CONCATENATED MODULE: ./.compiled/cluster/perform/restore.js




/** Makes the node the one member of the restored cluster, and starts it. */
async function restore(stopped) {
    const { goal, survey, node, distribution, controlPlane } = stopped;
    const backup = goal.kind === 'restore' ? goal.source.backup : undefined;
    await assertOthersEmpty(stopped);
    if (!backup)
        (0,perform_task/* tellFolder */.mt)(stopped, 'a copy of its data is', await stopped.handle.copyAside('data'));
    const assignment = { ...stopped.assignment, authority: backup?.record.authority ?? node.facts.authority };
    await stopped.handle.reset(assignment, backup?.snapshot);
    const task = { ...stopped, handle: (await (0,perform_task/* observeAgain */.pC)(stopped)).handle };
    await task.handle.configure(assignment);
    const since = await task.handle.restart();
    // Control planes that were given up may still serve the old cluster.
    controlPlane.admitAlone(node);
    // The data knows each name by the password of the machine that had it then.
    await (0,service/* awaitOnNode */.KK)(task, 'it to serve the API', async () => {
        const { api } = await controlPlane.serving();
        await Promise.all((0,surveyed/* namesOf */.eZ)(survey.nodes).map((name) => Promise.resolve(distribution.forget?.(api, name))));
    });
    await (0,service/* awaitHealthy */.iX)(task, since);
}
/** One that was cleared early may have joined those that were still going down, and would carry the old cluster on. */
async function assertOthersEmpty({ survey, node, distribution }) {
    const others = (0,surveyed/* controlPlanesOf */.IZ)(survey).filter((other) => other !== node && other.facts?.joinsUnasked);
    const observations = await Promise.all(others.map(({ spec }) => distribution.observe(spec)));
    const rejoined = others.filter((_other, index) => {
        const observation = observations[index];
        return observation && 'facts' in observation && observation.facts.holds === 'data';
    });
    if (rejoined.length > 0) {
        throw new Error(`${(0,system_text/* andList */.cM)((0,surveyed/* namesOf */.eZ)(rejoined))} joined the old cluster again before all of it was down.`);
    }
}

;// CONCATENATED MODULE: ./.compiled/cluster/perform/index.js
// How each verb of the plan is carried out.











const throughApis = {
    backup,
    drain: drain,
    uncordon: undrain,
    forget: forget,
    expel: expel,
    refresh,
    ...{ create: create, 'power-on': powerOn, adjust: adjust, resize: resize, delete: remove },
};
const onNode = {
    prepare: ({ handle, assignment }) => handle.prepare(assignment),
    'run-hook': runHook,
    install: ({ handle, assignment }) => handle.deliver(assignment),
    update: ({ handle, assignment }) => handle.configure(assignment),
    mark: () => Promise.resolve(),
    ...{ found: found, join: join, label: label, migrate: migrate },
    ...{ start: service/* start */.ni, wake: service/* wake */.rH, await: service/* awaitAndSettle */.nX, restart: service/* restart */.S8, reboot: service/* reboot */.Eh, upgrade: service/* upgrade */.fG, adopt: service/* adopt */.di },
    ...{ retire: retire, wipe: wipe, stop: stop, 'set-aside': setAside, restore: restore },
};
const isClusterVerb = (verb) => verb in throughApis;
async function perform(errand) {
    const { step } = errand;
    if (isClusterVerb(step.verb))
        return throughApis[step.verb](errand);
    await onNode[step.verb]((0,perform_task/* taskOf */.Xb)(errand));
    // The step may have replaced the handle.
    if (step.mark)
        await (0,perform_task/* taskOf */.Xb)(errand).handle.mark(step.mark);
}
async function backup(errand) {
    const { survey, controlPlane, step } = errand;
    const taken = await takeBackup(errand, survey, controlPlane);
    await errand.storeBackup(taken, step.occasion ?? 'on-request').catch((error) => {
        const advice = 'If that place cannot be mended now, set backups.to to a folder for this run.';
        throw new Error(`it could not be stored: ${(0,errors/* messageOf */.bD)(error)}\n${advice}`, { cause: error });
    });
}
async function refresh({ run, step, controlPlane }) {
    await (0,wait/* waitFor */.fm)(run, step.subject, 'its own workloads to be updated', async () => (await controlPlane.serving()).builtIns?.refresh());
}
async function runHook({ spec, step, handle }) {
    const hook = spec.hooks.find((candidate) => (0,cluster_spec/* hookId */.Xw)(candidate) === step.hook);
    if (hook)
        await handle.runHook(hook);
}

;// CONCATENATED MODULE: ./.compiled/cluster/execute.js






/** Whatever follows one of these in a plan counts on it. */
const DECISIVE = [
    ...['found', 'backup', 'drain', 'upgrade', 'reboot', 'adopt', 'migrate', 'resize', 'delete'],
    ...['retire', 'wipe', 'mark', 'stop', 'set-aside', 'restore'],
];
async function executeStage({ cluster, survey, controlPlane, ledger }, stage) {
    const allows = allowance(ledger, survey);
    await Promise.all(stage.map(async (step) => {
        if (allows(step) && !cluster.run.signal.aborted) {
            await executeStep({ ...cluster, step, survey, controlPlane }, ledger);
        }
        else
            ledger.skip(step);
    }));
}
/** What one control plane has rejected is offered to no other node, either. */
function isHalted({ steps }) {
    return steps.some(({ verb, status, disturbs }) => DECISIVE.includes(verb)
        ? status !== 'done'
        : status === 'failed' && disturbs === 'control-plane' && verb !== 'join');
}
/** Which steps still make sense, after those that have failed or been skipped. */
function allowance(ledger, survey) {
    const failed = new Set(ledger.steps.filter(({ status }) => status === 'failed').map(({ subject }) => subject));
    const halted = isHalted(ledger);
    // A control plane that does not start may have been given a bad configuration by a run that was then killed.
    const isShaken = (0,surveyed/* namesOf */.eZ)((0,surveyed/* controlPlanesOf */.IZ)(survey)).some((name) => failed.has(name));
    return ({ subject, verb, disturbs, mark }) => {
        if (halted || failed.has(subject) || (isShaken && disturbs !== 'nothing'))
            return false;
        // While one node is in trouble, no other is taken out of service, and no restore is called finished.
        return failed.size === 0 || (verb !== 'drain' && mark?.phase !== 'finished');
    };
}
async function executeStep(errand, ledger) {
    const { run, step } = errand;
    const elapsed = (0,progress/* stopwatch */.sX)();
    run.progress.say(step.subject, `${step.verb}: ${step.reason}`);
    try {
        await (0,perform_task/* awaitTurn */.et)(errand);
        await run.progress.during(step.subject, `at ${step.verb}`, () => perform(errand));
        ledger.succeed(step, elapsed());
        run.progress.say(step.subject, `${step.verb} done in ${(0,system_text/* formatSeconds */.Xo)(elapsed())}`);
    }
    catch (error) {
        ledger.fail(step, elapsed(), (0,errors/* messageOf */.bD)(error));
        run.progress.say(step.subject, `${step.verb} failed after ${(0,system_text/* formatSeconds */.Xo)(elapsed())}`);
    }
}


/***/ }),

/***/ 19777:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   L: () => (/* binding */ isToRebuild)
/* harmony export */ });
/** Whether the goal names the node for rebuilding, by any of these names or addresses. */
function isToRebuild(goal, ...names) {
    return goal.kind === 'rebuild' && goal.nodes.some((wanted) => names.includes(wanted));
}


/***/ }),

/***/ 48126:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   C: () => (/* binding */ memberOf),
/* harmony export */   l: () => (/* binding */ identify)
/* harmony export */ });
/* harmony import */ var _system_address_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(92583);
/* harmony import */ var _record_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(31491);


/** Names each node, and finds its Node and its etcd member. Its place in the list plays no part. */
function identify(sightings, { record, live, members }) {
    // The cluster's word comes last, so that it overrides the state's.
    const known = [...(record?.nodes ?? []), ...(0,_record_js__WEBPACK_IMPORTED_MODULE_1__/* .knownNodes */ .z)(live?.registrations ?? [])];
    const knownByName = new Map(known.map((node) => [node.name, node]));
    const knownByAddress = new Map([...knownByName.values()].map((node) => [(0,_system_address_js__WEBPACK_IMPORTED_MODULE_0__/* .hostPort */ .QL)(node), node]));
    const registrations = new Map(live?.registrations.map((registration) => [registration.name, registration]));
    const namesByIp = new Map(live?.registrations.flatMap(({ name, nodeIps }) => nodeIps.map((ip) => [ip, name])));
    return sightings.map((sighting) => {
        const { spec, facts } = sighting;
        const listedIp = facts?.nodeIp ?? spec.nodeIp ?? spec.address;
        const expectedName = spec.name ?? knownByAddress.get((0,_system_address_js__WEBPACK_IMPORTED_MODULE_0__/* .hostPort */ .QL)(spec))?.name;
        const ownName = facts?.marker?.name ?? facts?.foreign?.name;
        const name = spec.name ?? ownName ?? expectedName ?? namesByIp.get(listedIp) ?? shortName(facts) ?? spec.address;
        const knownAs = ownName ?? name;
        const nodeIp = facts?.nodeIp ?? knownByName.get(name)?.nodeIp ?? listedIp;
        const member = memberOf({ name: knownAs, nodeIp }, members ?? []);
        return {
            ...sighting,
            name,
            knownAs,
            expectedName,
            nodeIp,
            registration: registrations.get(knownAs),
            member,
            unfit: [],
            differences: [],
        };
    });
}
/** A member that has never started has no name yet, only its address. */
function memberOf(node, members) {
    return (members.find((member) => member.node === node.name) ??
        members.find((member) => member.node === '' && member.address === node.nodeIp));
}
function shortName(facts) {
    return facts?.hostName.split('.')[0]?.toLowerCase();
}


/***/ }),

/***/ 49229:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   C: () => (/* binding */ kubeVipContainer),
/* harmony export */   x: () => (/* binding */ KUBE_VIP_VERSION)
/* harmony export */ });
// kube-vip serves both the API's address and those of Services, each from a DaemonSet of its own.
const KUBE_VIP_VERSION = 'v1.2.3';
/** Without metrics, for whose port the two would compete. */
function kubeVipContainer(variables) {
    return {
        image: `ghcr.io/kube-vip/kube-vip:${KUBE_VIP_VERSION}`,
        imagePullPolicy: 'IfNotPresent',
        args: ['manager', '--prometheusHTTPServer='],
        env: [
            ...Object.entries(variables).map(([name, value]) => ({ name, value })),
            { name: 'vip_nodename', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } },
        ],
        securityContext: { capabilities: { add: ['NET_ADMIN', 'NET_RAW'], drop: ['ALL'] } },
    };
}


/***/ }),

/***/ 40905:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   K3: () => (/* binding */ base64),
/* harmony export */   hS: () => (/* binding */ formatKubeconfig),
/* harmony export */   no: () => (/* binding */ adminIn)
/* harmony export */ });
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(9691);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(2150);


const base64 = (text) => Buffer.from(text).toString('base64');
/** One line of JSON. Masking YAML would mask each of its lines, "kind: Config" too, for the rest of the job. */
function formatKubeconfig({ clusterName: name, endpoint, credentials, serverName }) {
    const cluster = {
        server: endpoint,
        'certificate-authority-data': base64(credentials.ca),
        'tls-server-name': serverName,
    };
    const user = { 'client-certificate-data': base64(credentials.cert), 'client-key-data': base64(credentials.key) };
    return JSON.stringify({
        apiVersion: 'v1',
        kind: 'Config',
        'current-context': name,
        clusters: [{ name, cluster }],
        users: [{ name, user }],
        contexts: [{ name, context: { cluster: name, user: name } }],
    });
}
const pem = zod__WEBPACK_IMPORTED_MODULE_1__/* .base64 */ .K39().transform((data) => Buffer.from(data, 'base64').toString());
const login = zod__WEBPACK_IMPORTED_MODULE_1__/* .object */ .Ikc({ 'client-certificate-data': pem, 'client-key-data': pem });
/** The first user of a kubeconfig's text. */
function adminIn(kubeconfig) {
    const found = zod__WEBPACK_IMPORTED_MODULE_1__/* .object */ .Ikc({ users: zod__WEBPACK_IMPORTED_MODULE_1__/* .tuple */ .PVZ([zod__WEBPACK_IMPORTED_MODULE_1__/* .object */ .Ikc({ user: login })], zod__WEBPACK_IMPORTED_MODULE_1__/* .unknown */ .L5J()) }).safeParse((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .structured */ .uv)(kubeconfig))
        .data?.users[0].user;
    return found && { cert: found['client-certificate-data'], key: found['client-key-data'] };
}


/***/ }),

/***/ 9562:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Hz: () => (/* binding */ assertLeaseFree),
/* harmony export */   Uo: () => (/* binding */ breakLease),
/* harmony export */   nD: () => (/* binding */ Lease)
/* harmony export */ });
/* harmony import */ var _system_errors_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(72804);
/* harmony import */ var _system_process_identity_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(66589);
/* harmony import */ var _system_wait_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(7922);
/* harmony import */ var _api_kubernetes_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(98067);
// Pulumi's lock covers one backend. This Lease, in the cluster itself, also keeps out runs that use another.




const LEASES = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases';
const NAME = 'homelab-k8s';
const PATH = `${LEASES}/${NAME}`;
const DURATION_SECONDS = 45;
const RENEW_EVERY_MS = 10_000;
function identity() {
    const { host, pid } = (0,_system_process_identity_js__WEBPACK_IMPORTED_MODULE_1__/* .thisProcess */ .W)();
    return `${host} (pid ${pid})`;
}
/** Throws NotYet if another run holds the Lease, and is still alive as far as can be told. */
async function assertLeaseFree(api) {
    const lease = await api.find(PATH);
    const { holderIdentity: holder, renewTime = 0, leaseDurationSeconds = 0 } = lease?.spec ?? {};
    if (!holder || holder === identity())
        return lease;
    const [, host, pid] = /^(.*) \(pid (\d+)\)$/.exec(holder) ?? [];
    const expired = new Date(renewTime).getTime() + leaseDurationSeconds * 1000 < Date.now();
    if (expired || (host !== undefined && (0,_system_process_identity_js__WEBPACK_IMPORTED_MODULE_1__/* .hasDied */ .$)({ host, pid: Number(pid) })))
        return lease;
    throw heldBy(holder);
}
function heldBy(holder) {
    const message = `another run holds the cluster's Lease: ${holder}. Let it finish. If it is dead, run \`unlock\`.`;
    return new _system_wait_js__WEBPACK_IMPORTED_MODULE_2__/* .NotYet */ .QH([{ subject: 'lock', message }]);
}
/** Resolves to who held it. */
async function breakLease(api) {
    const lease = await api.find(PATH);
    await api.delete(PATH);
    return lease?.spec.holderIdentity;
}
class Lease {
    run;
    controlPlane;
    renewal;
    /** Claims take turns, or they would collide with each other. */
    claiming = Promise.resolve();
    constructor(run) {
        this.run = run;
    }
    /** Takes the Lease, or makes sure of it, and keeps renewing it. Waits a while if another run has it. */
    async hold(controlPlane) {
        this.controlPlane = controlPlane;
        await (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_2__/* .patiently */ .d_)(this.run, () => this.claim());
        // A renewal that fails is made up for, or noticed, at the next `hold`.
        this.renewal ??= setInterval(() => void this.claim().catch(() => undefined), RENEW_EVERY_MS);
    }
    /** If that fails, the Lease expires. */
    async release() {
        if (!this.renewal)
            return;
        clearInterval(this.renewal);
        await this.claiming;
        const letGo = async ({ api }) => {
            const lease = await api.find(PATH);
            if (lease?.spec.holderIdentity !== identity())
                return;
            await api.delete(PATH, { preconditions: { resourceVersion: lease.metadata.resourceVersion } });
        };
        await this.controlPlane
            ?.serving()
            .then(letGo)
            .catch(() => undefined);
    }
    claim() {
        const claiming = this.claiming.then(async () => {
            // While the API is down, no other run can take the Lease either.
            const serving = await this.controlPlane?.serving().catch(() => undefined);
            if (serving)
                await claimAt(serving.api);
        });
        this.claiming = claiming.catch(() => undefined);
        return claiming;
    }
}
async function claimAt(api) {
    // Kubernetes wants microseconds here.
    const renewTime = new Date().toISOString().replace('Z', '000Z');
    const spec = { holderIdentity: identity(), leaseDurationSeconds: DURATION_SECONDS, renewTime };
    const fresh = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: NAME }, spec };
    try {
        const lease = await assertLeaseFree(api);
        if (lease)
            await api.patch(PATH, { metadata: { resourceVersion: lease.metadata.resourceVersion }, spec });
        else
            await api.create(LEASES, fresh);
    }
    catch (error) {
        if (error instanceof _system_wait_js__WEBPACK_IMPORTED_MODULE_2__/* .NotYet */ .QH)
            throw error;
        if ((0,_api_kubernetes_js__WEBPACK_IMPORTED_MODULE_3__/* .isApiError */ .d7)(error, 409))
            throw heldBy('one that took it just now');
        // Requests fail for a moment while etcd elects a leader.
        throw new _system_wait_js__WEBPACK_IMPORTED_MODULE_2__/* .NotYet */ .QH([{ subject: 'lock', message: `the cluster's Lease cannot be taken: ${(0,_system_errors_js__WEBPACK_IMPORTED_MODULE_0__/* .messageOf */ .bD)(error)}` }]);
    }
}


/***/ }),

/***/ 15014:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   K: () => (/* binding */ awaitArrival),
/* harmony export */   P: () => (/* binding */ wakeMachines)
/* harmony export */ });
/* harmony import */ var _system_errors_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(72804);
/* harmony import */ var _system_wait_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(7922);
// Waiting for a machine that has just been started.


/** Resolves to the node at the address where it answers. */
async function awaitArrival({ run, distribution }, fleet, node, machine) {
    const { key } = machine;
    const address = node.leased
        ? await (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_1__/* .waitFor */ .fm)(run, key, 'its guest agent to tell its address', () => fleet.leaseOf(key))
        : (machine.address ?? node.address);
    const located = fleet.locate(node, { ...machine, address });
    // A system refuses logins for the first moments of its boot.
    let lockedOutSince;
    await (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_1__/* .waitFor */ .fm)(run, key, `${machine.title} to answer at ${address}`, async () => {
        const observation = await distribution.observe(located);
        if (!('absence' in observation))
            return;
        const { kind, cause } = observation.absence;
        if (kind === 'locked-out')
            lockedOutSince ??= Date.now();
        const isLasting = kind === 'new-key' || Date.now() - (lockedOutSince ?? Infinity) > (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_1__/* .briefly */ .m_)(run).timeoutMs;
        throw new (isLasting ? _system_wait_js__WEBPACK_IMPORTED_MODULE_1__/* .Hopeless */ .ml : Error)(cause);
    });
    return located;
}
/** Powers the listed machines on, which is no change, and waits for those that are booting. One may fail. */
async function wakeMachines(cluster, fleet) {
    const { run, spec, goal } = cluster;
    await fleet.settle();
    const machines = await fleet.survey();
    const isDoomed = ({ owned }) => owned && (goal.kind === 'destroy' || goal.kind === 'clear');
    const sleepers = spec.nodes.flatMap((node) => {
        const machine = machines.get(node.machine ?? '');
        const isAwaited = machine && !node.away && !isDoomed(machine) && (machine.state === 'off' || machine.booting);
        return isAwaited ? [{ node, machine }] : [];
    });
    const obstacles = await fleet.preflight(sleepers.flatMap(({ machine: { key, state } }) => (state === 'off' ? [{ verb: 'power-on', key }] : [])));
    if (obstacles.length > 0)
        throw new _system_errors_js__WEBPACK_IMPORTED_MODULE_0__/* .Refusal */ .P_(obstacles);
    const wake = async (node, machine) => {
        const { key, title, state } = machine;
        if (state === 'off') {
            run.progress.say(key, `powering on ${title}`);
            await fleet.perform({ verb: 'power-on', key });
        }
        await awaitArrival(state === 'off' ? cluster : { ...cluster, run: (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_1__/* .briefly */ .m_)(run) }, fleet, node, machine);
    };
    await Promise.all(sleepers.map(({ node, machine }) => wake(node, machine).catch((error) => {
        run.signal.throwIfAborted();
        run.progress.say(machine.key, (0,_system_errors_js__WEBPACK_IMPORTED_MODULE_0__/* .messageOf */ .bD)(error));
    })));
}


/***/ }),

/***/ 91059:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   P: () => (/* binding */ Fleet),
/* harmony export */   o: () => (/* binding */ machineRecords)
/* harmony export */ });
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(9691);
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(49110);
/* harmony import */ var _system_errors_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(72804);
// The cluster's machines, with what the state knows of them. A host key belongs to a machine, not to its address.



const machineRecord = zod__WEBPACK_IMPORTED_MODULE_1__/* .object */ .Ikc({
    identity: zod__WEBPACK_IMPORTED_MODULE_1__/* .string */ .YjP(),
    address: zod__WEBPACK_IMPORTED_MODULE_1__/* .string */ .YjP().optional(),
    hostKey: zod__WEBPACK_IMPORTED_MODULE_1__/* .string */ .YjP().optional(),
    traits: zod__WEBPACK_IMPORTED_MODULE_1__/* .record */ .g1P(zod__WEBPACK_IMPORTED_MODULE_1__/* .string */ .YjP(), zod__WEBPACK_IMPORTED_MODULE_1__/* .string */ .YjP()),
});
const machineRecords = zod__WEBPACK_IMPORTED_MODULE_1__/* .record */ .g1P(zod__WEBPACK_IMPORTED_MODULE_1__/* .string */ .YjP(), machineRecord);
class Fleet {
    source;
    doorway;
    known;
    stored;
    /** Where each machine's key is pinned in this run. */
    pinnedAt = new Map();
    /** What could not be made or started is not tried twice, so that the other nodes get their turn. */
    failures = new Map();
    constructor(source, doorway, records) {
        this.source = source;
        this.doorway = doorway;
        this.known = new Map(Object.entries(records));
        this.stored = new Set(this.known.keys());
    }
    get records() {
        return Object.fromEntries([...this.known].map(([key, record]) => [key, this.withHostKey(key, record)]));
    }
    /** By their keys. */
    async survey() {
        const found = await this.source.survey(new Map([...this.known].map(([key, { traits }]) => [key, traits])));
        for (const machine of found)
            this.takeAddressFromOthers(machine);
        return new Map(found.map((machine) => {
            const cause = this.failures.get(machine.key);
            const failure = cause === undefined ? {} : { state: 'unknown', cause };
            return [machine.key, { ...machine, ...failure, remembered: this.stored.has(machine.key) }];
        }));
    }
    /** The node at the address that its machine has now, with that machine's host key pinned for it. */
    locate(node, machine) {
        const { key, identity, owned, traits = {} } = machine;
        this.takeAddressFromOthers(machine);
        const record = this.known.get(key);
        const earlier = record && this.withHostKey(key, record);
        const isSame = earlier !== undefined && (identity ?? earlier.identity) === earlier.identity;
        // Only its host key can tell whether it still has its last lease.
        const address = machine.address ?? (node.leased && isSame && earlier.hostKey ? earlier.address : undefined);
        const located = address === undefined ? node : { ...node, address, leased: false };
        if (identity === undefined)
            return located;
        // Of somebody else's machine that is new to the state, a key that was pinned before still counts.
        const firstKey = earlier || owned ? undefined : this.doorway.pinOf(located);
        const hostKey = isSame ? earlier.hostKey : firstKey;
        this.known.set(key, { identity, address: located.leased ? undefined : located.address, hostKey, traits });
        this.pinnedAt.delete(key);
        if (!located.leased) {
            this.doorway.setPin(located, hostKey);
            this.pinnedAt.set(key, located);
        }
        return located;
    }
    async isTaken({ address, port }) {
        const ports = [port, this.doorway.systemPort].filter(_system_collections_js__WEBPACK_IMPORTED_MODULE_2__/* .isDefined */ .O9);
        return (await Promise.all(ports.map((one) => this.doorway.knock({ address, port: one })))).includes(true);
    }
    settle() {
        return this.source.settle();
    }
    preflight(work) {
        return work.length === 0 ? Promise.resolve([]) : this.source.preflight(work);
    }
    /** Resolves to the machine as it then is. */
    async perform(work) {
        try {
            return await this.source.perform(work);
        }
        catch (error) {
            if (work.verb === 'create' || work.verb === 'power-on')
                this.failures.set(work.key, (0,_system_errors_js__WEBPACK_IMPORTED_MODULE_0__/* .messageOf */ .bD)(error));
            throw error;
        }
    }
    leaseOf(key) {
        return this.source.leaseOf(key);
    }
    /** For a machine that is gone for good. */
    forget(key) {
        this.known.delete(key);
    }
    /** A lease may pass from one machine to another, whose host keys must not be mixed up. */
    takeAddressFromOthers({ key: holder, address }) {
        for (const [key, record] of this.known) {
            if (key === holder || address === undefined || record.address !== address)
                continue;
            this.known.set(key, { ...this.withHostKey(key, record), address: undefined });
            this.pinnedAt.delete(key);
        }
    }
    withHostKey(key, record) {
        const host = this.pinnedAt.get(key);
        return host ? { ...record, hostKey: this.doorway.pinOf(host) } : record;
    }
}


/***/ }),

/***/ 11062:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   H: () => (/* binding */ isDeletable),
/* harmony export */   h: () => (/* binding */ isUnmade)
/* harmony export */ });
const isUnmade = (machine) => machine?.state === 'missing' || machine?.state === 'unfinished';
const isDeletable = (machine) => machine?.owned === true && ['unfinished', 'off', 'on'].includes(machine.state);


/***/ }),

/***/ 1654:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   q: () => (/* binding */ metadataChange)
/* harmony export */ });
/* harmony import */ var node_util__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(57975);
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(49110);
/* harmony import */ var _api_nodes_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(51934);



const taintId = ({ key, effect }) => `${key}:${effect}`;
/** Brings a Node's labels and taints in step with the settings. Those that others set are kept. */
function metadataChange(clusterName, { spec, facts }, registration) {
    const labels = { ...spec.labels, ...facts.labels, [_api_nodes_js__WEBPACK_IMPORTED_MODULE_1__/* .CLUSTER_LABEL */ .eq]: clusterName };
    const annotation = {
        format: 1,
        address: spec.address,
        port: spec.port,
        user: spec.user,
        labels: Object.keys(labels).sort(),
        taints: spec.taints.map(taintId).sort(),
    };
    const ourLabels = (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_2__/* .unique */ .Am)([...annotation.labels, ...(registration.managed?.labels ?? [])]);
    const ourTaints = (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_2__/* .unique */ .Am)([...annotation.taints, ...(registration.managed?.taints ?? [])]);
    const taintValue = (taints, id) => taints.filter((taint) => taintId(taint) === id).map(({ value }) => value ?? '')[0];
    const staleLabels = ourLabels.filter((key) => labels[key] !== registration.labels[key]);
    const staleTaints = ourTaints.filter((id) => taintValue(spec.taints, id) !== taintValue(registration.taints, id));
    const changed = [...staleLabels.map((key) => `label ${key}`), ...staleTaints.map((id) => `taint ${id}`)];
    if (changed.length === 0 && (0,node_util__WEBPACK_IMPORTED_MODULE_0__.isDeepStrictEqual)(annotation, registration.managed))
        return undefined;
    return {
        changed: changed.length > 0 ? changed : [`annotation ${_api_nodes_js__WEBPACK_IMPORTED_MODULE_1__/* .NODE_ANNOTATION */ .fW}`],
        patch: {
            metadata: {
                resourceVersion: registration.resourceVersion,
                labels: Object.fromEntries(staleLabels.map((key) => [key, labels[key] ?? null])),
                annotations: { [_api_nodes_js__WEBPACK_IMPORTED_MODULE_1__/* .NODE_ANNOTATION */ .fW]: JSON.stringify(annotation) },
            },
            spec: { taints: [...registration.taints.filter((taint) => !ourTaints.includes(taintId(taint))), ...spec.taints] },
        },
    };
}


/***/ }),

/***/ 73485:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Eh: () => (/* binding */ reboot),
/* harmony export */   KK: () => (/* binding */ awaitOnNode),
/* harmony export */   S8: () => (/* binding */ restart),
/* harmony export */   di: () => (/* binding */ adopt),
/* harmony export */   fG: () => (/* binding */ upgrade),
/* harmony export */   iX: () => (/* binding */ awaitHealthy),
/* harmony export */   nX: () => (/* binding */ awaitAndSettle),
/* harmony export */   ni: () => (/* binding */ start),
/* harmony export */   rH: () => (/* binding */ wake),
/* harmony export */   u0: () => (/* binding */ withJournal)
/* harmony export */ });
/* harmony import */ var _system_errors_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(72804);
/* harmony import */ var _system_wait_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(7922);
/* harmony import */ var _api_nodes_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(51934);
/* harmony import */ var _plan_ways_out_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(25653);
/* harmony import */ var _surveyed_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(67441);
/* harmony import */ var _task_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(19681);
// Starting and restarting a node that has joined.






async function start(task) {
    const { run, survey, node } = task;
    try {
        if (node.differences.some(({ effect }) => effect === 'restart'))
            await restart(task);
        else
            await startAsConfigured(task);
    }
    catch (error) {
        if (run.signal.aborted || !survey.live || !(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_3__/* .isControlPlane */ .gx)(node))
            throw error;
        const offer = node.facts.volumesGoWithEtcd
            ? `To erase it, local volumes included, and have it join afresh: ${(0,_plan_ways_out_js__WEBPACK_IMPORTED_MODULE_5__/* .rebuilding */ .M7)([node.name])}.`
            : `To move its etcd data aside, keeping its volumes, and have it join afresh, give confirm: ${node.name}`;
        throw new Error(`${(0,_system_errors_js__WEBPACK_IMPORTED_MODULE_0__/* .messageOf */ .bD)(error)}\n${offer}`, { cause: error });
    }
}
async function startAsConfigured(task) {
    await task.handle.configure(task.assignment);
    // A service that hangs as it starts has read older files. Only a worker can be stopped without asking.
    await ((0,_surveyed_js__WEBPACK_IMPORTED_MODULE_3__/* .isControlPlane */ .gx)(task.node) ? task.handle.start() : task.handle.restart());
    await awaitHealthy(task);
}
/** As it is, since the settings no longer describe it. */
async function wake({ run, node, handle, controlPlane }) {
    await handle.start();
    await (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_1__/* .waitFor */ .fm)(run, node.name, 'etcd to have a quorum', () => controlPlane.serving());
}
async function awaitAndSettle(task) {
    await awaitHealthy(task);
    await task.handle.configure(task.assignment);
}
/** A kubelet makes its Node, and forgets what it knew, only as it starts. */
function restartService({ goal, survey, node, handle }) {
    return handle.restart(goal.kind === 'restore' || (survey.live !== undefined && !node.registration));
}
/** A node that rejects its new configuration gets the old one back. */
async function restart(task, again = () => restartService(task)) {
    const { run, node, handle, assignment } = task;
    await handle.configure(assignment);
    // Sending a release can take minutes, in which another member may have failed.
    await (0,_task_js__WEBPACK_IMPORTED_MODULE_4__/* .awaitTurn */ .et)(task);
    try {
        await awaitHealthy(task, await again());
    }
    catch (error) {
        run.signal.throwIfAborted();
        if (node.differences.length === 0)
            throw error;
        run.progress.say(node.name, 'did not come up; putting the old configuration back');
        throw new Error(`${(0,_system_errors_js__WEBPACK_IMPORTED_MODULE_0__/* .messageOf */ .bD)(error)}\n${await revert(task)}`, { cause: error });
    }
}
function reboot(task) {
    const { handle, assignment } = task;
    return restart(task, () => handle.reboot?.(assignment) ?? handle.restart());
}
/** The release is never taken back: etcd may already have written what the old one cannot read. */
async function upgrade(task) {
    const { run, node, handle, assignment, controlPlane } = task;
    await handle.deliver(assignment);
    await restart(task);
    await (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_1__/* .waitFor */ .fm)(run, node.name, `it to run ${assignment.version}`, async () => {
        const { version, notReady } = (await (0,_api_nodes_js__WEBPACK_IMPORTED_MODULE_2__/* .findNode */ .cy)((await controlPlane.serving()).api, node.name)) ?? {};
        if (version !== assignment.version)
            throw new Error(`its Node says ${version ?? 'nothing'}`);
        // One that was not Ready before may be waiting for a pod network that is no business of this step.
        if (notReady !== undefined && node.registration?.notReady === undefined)
            throw new Error(notReady);
    });
}
async function adopt(task) {
    (0,_task_js__WEBPACK_IMPORTED_MODULE_4__/* .tellFolder */ .mt)(task, 'its old unit and configuration are', await task.handle.copyAside('files'));
    await restart(task);
}
async function revert(task) {
    try {
        await task.handle.revert();
        await awaitHealthy(task, await task.handle.restart());
        return 'The old configuration was put back, and the node is healthy again.';
    }
    catch (error) {
        return `Putting the old configuration back did not heal it either: ${(0,_system_errors_js__WEBPACK_IMPORTED_MODULE_0__/* .messageOf */ .bD)(error).split('\n')[0] ?? ''}`;
    }
}
/** `since` is when it was restarted: what its kubelet said before then proves nothing. */
async function awaitHealthy(task, since = new Date(1)) {
    const { node, handle, controlPlane } = task;
    await awaitOnNode(task, 'its service to come up', () => Promise.resolve());
    await awaitOnNode(task, (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_3__/* .isControlPlane */ .gx)(node) ? 'it to vote and serve the API' : 'it to register', async () => {
        if ((0,_surveyed_js__WEBPACK_IMPORTED_MODULE_3__/* .isControlPlane */ .gx)(node)) {
            await controlPlane.assertVoting(node);
            await (await handle.controlPlane()).api.assertReady();
        }
        const { api } = await controlPlane.serving();
        const called = (await (0,_api_nodes_js__WEBPACK_IMPORTED_MODULE_2__/* .findNode */ .cy)(api, node.name)) && (await (0,_api_nodes_js__WEBPACK_IMPORTED_MODULE_2__/* .lastHeartbeat */ .hR)(api, node.name)) >= since;
        if (!called)
            throw new Error('its kubelet has not called in');
    });
}
/** Gives up as soon as the service keeps failing, and shows its journal. */
async function awaitOnNode({ run, node, handle }, awaited, check) {
    try {
        await (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_1__/* .waitFor */ .fm)(run, node.name, awaited, () => handle.assertRunning().then(check));
    }
    catch (error) {
        run.signal.throwIfAborted();
        throw new Error(await withJournal(handle, (0,_system_errors_js__WEBPACK_IMPORTED_MODULE_0__/* .messageOf */ .bD)(error)), { cause: error });
    }
}
async function withJournal(handle, message) {
    return handle.journal().then((journal) => `${message}\nThe end of its journal:\n${journal.replace(/^/gm, '  ')}`, () => `${message}\nIts journal cannot be read.`);
}


/***/ }),

/***/ 19681:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   N7: () => (/* binding */ subjectOf),
/* harmony export */   Xb: () => (/* binding */ taskOf),
/* harmony export */   ZN: () => (/* binding */ awaitApi),
/* harmony export */   et: () => (/* binding */ awaitTurn),
/* harmony export */   mt: () => (/* binding */ tellFolder),
/* harmony export */   pC: () => (/* binding */ observeAgain)
/* harmony export */ });
/* harmony import */ var _system_wait_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(7922);
/* harmony import */ var _surveyed_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(67441);


function subjectOf({ survey, step }) {
    const nodes = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .everyone */ .sz)(survey);
    return nodes.find(({ name }) => name === step.subject) ?? nodes.find(({ knownAs }) => knownAs === step.subject);
}
function taskOf(errand) {
    const node = subjectOf(errand);
    if (!node || !(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isSeen */ .U4)(node))
        throw new Error('it was not reached by the survey');
    const { version } = errand.step;
    const assignment = { ...(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .sharedAssignment */ .rj)(errand.survey), name: node.name, ...(version && { version }) };
    return { ...errand, node, handle: errand.controlPlane.handleOf(node), assignment };
}
function tellFolder({ run, node }, what, folder) {
    if (folder !== undefined)
        run.progress.say(node.name, `${what} in ${folder}`);
}
/** The plan saw the others healthy, but that was a while ago. */
async function awaitTurn(errand) {
    const { run, step, controlPlane } = errand;
    const node = subjectOf(errand);
    if (!node || step.disturbs !== 'control-plane')
        return;
    await (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_0__/* .waitFor */ .fm)(run, step.subject, 'the other control planes to be healthy', () => controlPlane.assertOthersVote(node));
}
/** For after a step that leaves the survey's picture of the host behind. */
async function observeAgain(task) {
    const observation = await task.distribution.observe(task.node.spec);
    if ('absence' in observation)
        throw new Error(`it no longer answers: ${observation.absence.cause}`);
    task.controlPlane.replaceHandle(task.node, observation.handle);
    return { ...task, handle: observation.handle, node: { ...task.node, facts: observation.facts } };
}
/** Repeats `check` with whichever API server is ready, until it stops throwing. */
function awaitApi({ run, step, controlPlane }, awaited, check) {
    return (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_0__/* .waitFor */ .fm)(run, step.subject, awaited, async () => check((await controlPlane.serving()).api));
}


/***/ }),

/***/ 7417:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Bw: () => (/* binding */ labelling),
/* harmony export */   Dt: () => (/* binding */ uncordoning),
/* harmony export */   JL: () => (/* binding */ hooks),
/* harmony export */   Pj: () => (/* binding */ isDown),
/* harmony export */   Q2: () => (/* binding */ hasMoved),
/* harmony export */   U7: () => (/* binding */ rebooting),
/* harmony export */   WW: () => (/* binding */ forgetting),
/* harmony export */   bU: () => (/* binding */ joining),
/* harmony export */   d_: () => (/* binding */ needsNewSystem),
/* harmony export */   eu: () => (/* binding */ service),
/* harmony export */   pK: () => (/* binding */ installation),
/* harmony export */   u$: () => (/* binding */ preparation)
/* harmony export */ });
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(89092);
/* harmony import */ var _node_metadata_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(1654);
/* harmony import */ var _spec_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(6857);
/* harmony import */ var _surveyed_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(67441);
/* harmony import */ var _step_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(56430);
// What each node needs, taken by itself. Whether and when it may have it is decided in upkeep.ts.





function preparation(node) {
    return node.facts.chores.length > 0 ? [(0,_step_js__WEBPACK_IMPORTED_MODULE_4__/* .step */ .PM)(node, 'prepare', (0,_system_text_js__WEBPACK_IMPORTED_MODULE_0__/* .andList */ .cM)(node.facts.chores))] : [];
}
function hooks(spec, node) {
    // A hook may do anything, so on a node that is at work it counts as a disturbance.
    const disturbs = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_3__/* .holdsData */ .VU)(node) ? node.spec.role : 'nothing';
    return spec.hooks.flatMap((hook, index) => hook.roles.includes(node.spec.role) && !node.facts.hooksDone.includes((0,_spec_js__WEBPACK_IMPORTED_MODULE_2__/* .hookId */ .Xw)(hook))
        ? [{ ...(0,_step_js__WEBPACK_IMPORTED_MODULE_4__/* .step */ .PM)(node, 'run-hook', `before-join hook ${index + 1} has not run here`, disturbs), hook: (0,_spec_js__WEBPACK_IMPORTED_MODULE_2__/* .hookId */ .Xw)(hook) }]
        : []);
}
function installation(node) {
    const missing = node.differences.filter(({ needsDelivery }) => needsDelivery).map(({ what }) => what);
    return missing.length > 0 ? [{ ...(0,_step_js__WEBPACK_IMPORTED_MODULE_4__/* .step */ .PM)(node, 'install', (0,_system_text_js__WEBPACK_IMPORTED_MODULE_0__/* .andList */ .cM)(missing)), version: node.version }] : [];
}
function forgetting(node) {
    const wasWiped = node.facts.holds === 'nothing' && (node.registration ?? node.member);
    return wasWiped ? [(0,_step_js__WEBPACK_IMPORTED_MODULE_4__/* .step */ .PM)(node, 'forget', 'the host is empty, but the cluster still lists it')] : [];
}
function joining(node) {
    const reason = node.facts.holds === 'unfinished' ? 'an earlier run began to' : `it is to be a ${node.spec.role}`;
    return (0,_step_js__WEBPACK_IMPORTED_MODULE_4__/* .step */ .PM)(node, 'join', reason, (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_3__/* .isControlPlane */ .gx)(node) ? 'control-plane' : 'nothing');
}
/** A control plane's address is part of its membership in etcd. */
function hasMoved({ differences }) {
    return differences.some(({ effect }) => effect === 'rejoin');
}
function needsNewSystem({ differences }) {
    return differences.some(({ replacesSystem }) => replacesSystem);
}
function uncordoning(node) {
    return node.registration?.drained ? [(0,_step_js__WEBPACK_IMPORTED_MODULE_4__/* .step */ .PM)(node, 'uncordon', 'an earlier run began to drain it')] : [];
}
/** The one step that gets a node that has data running as configured, if it is not. */
function service(survey, node) {
    return serviceStep(survey, node).map((one) => ({ ...one, version: node.version }));
}
/** It also writes the configuration, so the node needs no other step for that. */
function rebooting(node) {
    const reasons = node.differences.filter(({ effect }) => effect === 'reboot').map(({ what }) => what);
    return reasons.length > 0
        ? [{ ...(0,_step_js__WEBPACK_IMPORTED_MODULE_4__/* .step */ .PM)(node, 'reboot', reasons.join('; '), node.spec.role), version: node.version }]
        : [];
}
function serviceStep(survey, node) {
    const { facts, health } = node;
    const ownTurn = rebooting(node).length > 0 ? [] : node.differences;
    const stale = ownTurn.filter(({ needsDelivery, effect }) => !needsDelivery || effect === 'restart');
    const differences = stale.map(({ what }) => what);
    // Nothing relies on a node that is down, so it costs nothing to start.
    if (isDown(survey, node)) {
        const reason = facts.running ? 'it is not a voting member of etcd' : 'its service is not running';
        return [(0,_step_js__WEBPACK_IMPORTED_MODULE_4__/* .step */ .PM)(node, 'start', [reason, ...differences].join('; '))];
    }
    const restartReasons = [
        ...(stale.some(({ effect }) => effect === 'restart') ? differences : []),
        ...(survey.live && !node.registration && facts.running ? ['it has no Node, and registers only as it starts'] : []),
    ];
    if (restartReasons.length > 0)
        return [(0,_step_js__WEBPACK_IMPORTED_MODULE_4__/* .step */ .PM)(node, 'restart', restartReasons.join('; '), node.spec.role)];
    if ((0,_surveyed_js__WEBPACK_IMPORTED_MODULE_3__/* .isControlPlane */ .gx)(node) && !(health?.voting && health.serving && facts.running)) {
        return [(0,_step_js__WEBPACK_IMPORTED_MODULE_4__/* .step */ .PM)(node, 'await', 'it is not ready yet')];
    }
    return differences.length > 0 ? [(0,_step_js__WEBPACK_IMPORTED_MODULE_4__/* .step */ .PM)(node, 'update', differences.join('; '))] : [];
}
function isDown(survey, node) {
    const { members = [] } = survey;
    const { facts, health } = node;
    if (!(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_3__/* .isControlPlane */ .gx)(node))
        return !facts.running;
    if (health?.voting)
        return false;
    if (!facts.running || facts.certificateExpired)
        return true;
    // It runs, so the fault may be in the asking, and it may vote all the same. The others must be a quorum without it.
    const voting = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_3__/* .keepersOf */ .Pb)(survey).filter((other) => other.health?.voting).length;
    return members.length > 0 && voting * 2 > members.length;
}
function labelling(spec, node) {
    if (!node.registration)
        return [(0,_step_js__WEBPACK_IMPORTED_MODULE_4__/* .step */ .PM)(node, 'label', 'its Node will be new')];
    const change = (0,_node_metadata_js__WEBPACK_IMPORTED_MODULE_1__/* .metadataChange */ .q)(spec.name, node, node.registration);
    return change ? [(0,_step_js__WEBPACK_IMPORTED_MODULE_4__/* .step */ .PM)(node, 'label', `${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_0__/* .andList */ .cM)(change.changed)} to bring in step`)] : [];
}


/***/ }),

/***/ 22820:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Dy: () => (/* binding */ missingConsent),
/* harmony export */   Jm: () => (/* binding */ localDataOn),
/* harmony export */   X9: () => (/* binding */ isRefusedOutright),
/* harmony export */   je: () => (/* binding */ lossOf),
/* harmony export */   z3: () => (/* binding */ withConsent)
/* harmony export */ });
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(49110);
/* harmony import */ var _step_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(56430);
// Nothing is lost without consent, and consent names the thing.


function lossOf(subject, loses, preface = '') {
    return { subject, message: `${preface && `${preface}, and `}this would be lost:\n${loses.join('\n')}` };
}
function missingConsent(losses, confirm) {
    const lacking = losses.filter(({ subject }) => !confirm.includes(subject));
    const value = (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_0__/* .unique */ .Am)(losses.map(({ subject }) => subject)).join(',');
    return lacking.length === 0
        ? []
        : [...lacking, { subject: 'confirm', message: `to go ahead, give confirm: ${value}` }];
}
/** The plan, or its refusal if it loses what `confirm` does not name. */
function withConsent(plan, confirm) {
    const { losses, findings } = plan;
    const refusals = missingConsent(losses, confirm);
    return refusals.length > 0 ? (0,_step_js__WEBPACK_IMPORTED_MODULE_1__/* .planOf */ .XC)({ refusals, losses, findings }) : plan;
}
/** For more than a lack of consent, which is better told along with what the add-ons need. */
function isRefusedOutright({ refusals, losses }) {
    return refusals.length > 0 && losses.length === 0;
}
function localDataOn({ live }, name) {
    const known = live?.localData.filter(({ node = name }) => node === name).map(({ what }) => what);
    return known ?? ['any local volumes, which cannot be listed while the API is down'];
}


/***/ }),

/***/ 88781:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   R5: () => (/* binding */ vacate),
/* harmony export */   Y6: () => (/* binding */ departureSteps),
/* harmony export */   hO: () => (/* binding */ strandedReplicas),
/* harmony export */   ln: () => (/* binding */ unexplainedMembers),
/* harmony export */   pG: () => (/* binding */ isAtWork),
/* harmony export */   rl: () => (/* binding */ lossOfDeparture)
/* harmony export */ });
/* harmony import */ var _distribution_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(47112);
/* harmony import */ var _goal_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(19777);
/* harmony import */ var _machines_source_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(11062);
/* harmony import */ var _surveyed_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(67441);
/* harmony import */ var _consent_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(22820);
/* harmony import */ var _machines_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(88246);
/* harmony import */ var _step_js__WEBPACK_IMPORTED_MODULE_6__ = __webpack_require__(56430);







function vacate(spec, goal, survey) {
    const losesOf = (node) => [
        `the node ${node.name} and its pods`,
        ...(0,_consent_js__WEBPACK_IMPORTED_MODULE_3__/* .localDataOn */ .Jm)(survey, node.name),
        ...(0,_machines_js__WEBPACK_IMPORTED_MODULE_2__/* .lostWithMachine */ .qq)(node),
    ];
    const replacements = new Map(survey.nodes.flatMap((listed) => {
        const reason = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isSeen */ .U4)(listed) ? whyReplaced(spec, goal, listed) : whyMadeAnew(goal, survey, listed);
        if (reason === undefined)
            return [];
        const role = listed.facts?.installedAs ?? listed.registration?.role ?? listed.spec.role;
        const node = { ...listed, name: listed.knownAs, spec: { ...listed.spec, role } };
        return [[listed, { node, reason, loses: losesOf(node), successor: emptied(survey, listed) }]];
    }));
    const removals = survey.leavers.map((node) => {
        const offered = node.registration !== undefined && !node.registration.managed;
        const reason = offered ? 'it has registered again, and is not listed' : 'it is no longer listed';
        return { node, reason, loses: losesOf(node), offered };
    });
    const departures = [...replacements.values(), ...removals];
    const nodes = survey.nodes.map((node) => replacements.get(node)?.successor ?? node);
    return { survey: { ...survey, nodes, leavers: departures.map(({ node }) => node) }, departures };
}
function whyReplaced({ name: cluster }, goal, node) {
    const { name, knownAs, spec, facts } = node;
    const isOurs = facts.marker?.cluster === cluster;
    if ((0,_goal_js__WEBPACK_IMPORTED_MODULE_4__/* .isToRebuild */ .L)(goal, name, knownAs, spec.address) &&
        (isOurs || facts.holds === 'nothing') &&
        !(0,_machines_source_js__WEBPACK_IMPORTED_MODULE_5__/* .isUnmade */ .h)(node.machine)) {
        return node.estranged ? 'it is to be rebuilt, and holds the data of another cluster' : 'it is to be rebuilt';
    }
    if (!isOurs || node.estranged)
        return undefined;
    if (knownAs !== name)
        return `it is to be named ${name}`;
    return facts.installedAs === spec.role ? undefined : `it is to be a ${spec.role}`;
}
/** A machine that this tool made need not answer to be replaced, while the cluster is known to live without it. */
function whyMadeAnew(goal, { live }, { name, spec, machine }) {
    const canBe = live && (0,_machines_source_js__WEBPACK_IMPORTED_MODULE_5__/* .isDeletable */ .H)(machine) && !spec.away;
    return canBe && (0,_goal_js__WEBPACK_IMPORTED_MODULE_4__/* .isToRebuild */ .L)(goal, name, spec.address) ? 'it is to be rebuilt' : undefined;
}
function emptied({ version }, node) {
    const { hostName, machineId, addresses, subnets, cautions, chores, labels } = node.facts ?? _distribution_js__WEBPACK_IMPORTED_MODULE_0__/* .EMPTY_HOST */ .D;
    const host = { hostName, machineId, addresses, nodeIp: node.nodeIp, subnets, cautions, chores, labels };
    const isKept = !(0,_machines_source_js__WEBPACK_IMPORTED_MODULE_5__/* .isDeletable */ .H)(node.machine);
    return {
        spec: node.spec,
        name: node.name,
        knownAs: node.name,
        nodeIp: node.nodeIp,
        machine: node.machine && { ...node.machine, differences: [] },
        unfit: isKept ? node.unfit : [],
        facts: { ..._distribution_js__WEBPACK_IMPORTED_MODULE_0__/* .EMPTY_HOST */ .D, ...host },
        differences: [{ what: `${version} is to be installed afresh`, effect: 'restart', needsDelivery: true }],
    };
}
function lossOfDeparture({ node, reason, loses }) {
    return (0,_consent_js__WEBPACK_IMPORTED_MODULE_3__/* .lossOf */ .je)(node.name, loses, reason);
}
/** One that is not can go at once, and should, since a dead member counts against the quorum. */
function isAtWork(node) {
    if (!(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .holdsData */ .VU)(node) || node.estranged)
        return false;
    return (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isControlPlane */ .gx)(node) ? node.health?.voting === true : node.facts.running;
}
function canBeDrained(node) {
    return isAtWork(node) && node.registration !== undefined && node.registration.notReady === undefined;
}
/** Storage has a quorum too. A node that is dead is past saving, but one that answers is not wiped with a last replica. */
function strandedReplicas({ live }, departures) {
    return departures.flatMap(({ node }) => {
        const stranded = live?.localData.filter(({ node: holder, movable }) => movable && holder === node.name) ?? [];
        if (stranded.length === 0 || !(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isSeen */ .U4)(node) || node.facts.holds === 'nothing' || canBeDrained(node))
            return [];
        const message = 'is not at work, so its replicas cannot be moved, and it is not wiped while it holds the last one of a volume. ' +
            `Get it Ready with \`up\` first, listed as it was, or delete what is lost for good:\n${stranded.map(({ what }) => what).join('\n')}`;
        return [{ subject: node.name, message }];
    });
}
function departureSteps(departure) {
    const { node, reason, successor } = departure;
    const replacement = successor && (0,_machines_source_js__WEBPACK_IMPORTED_MODULE_5__/* .isDeletable */ .H)(node.machine) ? [(0,_machines_js__WEBPACK_IMPORTED_MODULE_2__/* .creation */ .Ix)(successor)] : [];
    return [...stepsToLeave(departure), ...(0,_machines_js__WEBPACK_IMPORTED_MODULE_2__/* .deletion */ .jo)(node, reason), ...replacement];
}
/** The Node goes last: while it is there, the next run knows that the job is unfinished, and how to reach the host. */
function stepsToLeave({ node, reason, loses: all }) {
    const loses = all.filter((loss) => !(0,_machines_js__WEBPACK_IMPORTED_MODULE_2__/* .lostWithMachine */ .qq)(node).includes(loss));
    const isWorking = isAtWork(node);
    const drain = { ...(0,_step_js__WEBPACK_IMPORTED_MODULE_6__/* .step */ .PM)(node, 'drain', reason, node.spec.role), leaving: true };
    const onHost = [
        (0,_step_js__WEBPACK_IMPORTED_MODULE_6__/* .step */ .PM)(node, 'retire', reason, isWorking ? node.spec.role : 'nothing'),
        { ...(0,_step_js__WEBPACK_IMPORTED_MODULE_6__/* .step */ .PM)(node, 'wipe', reason), loses },
    ];
    const forget = (0,_step_js__WEBPACK_IMPORTED_MODULE_6__/* .step */ .PM)(node, 'forget', reason);
    return (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isSeen */ .U4)(node) && node.facts.holds !== 'nothing'
        ? [...(canBeDrained(node) ? [drain] : []), ...onHost, forget]
        : [{ ...forget, loses }];
}
/** Members that no Node explains either, each with the name that `confirm` calls it by. */
function unexplainedMembers(survey) {
    const { live } = survey;
    return (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .strayMembers */ .lm)(survey)
        .filter(({ node }) => live?.registrations.every(({ name }) => name !== node))
        .map((member) => ({ name: member.node || `etcd-${BigInt(member.id).toString(16)}`, member }));
}


/***/ }),

/***/ 88246:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Fx: () => (/* binding */ machineWork),
/* harmony export */   Ix: () => (/* binding */ creation),
/* harmony export */   JC: () => (/* binding */ impossibleChanges),
/* harmony export */   Ki: () => (/* binding */ machineFindings),
/* harmony export */   jo: () => (/* binding */ deletion),
/* harmony export */   ln: () => (/* binding */ withMachines),
/* harmony export */   qq: () => (/* binding */ lostWithMachine),
/* harmony export */   w4: () => (/* binding */ resizing)
/* harmony export */ });
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(49110);
/* harmony import */ var _system_errors_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(72804);
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(89092);
/* harmony import */ var _machines_source_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(11062);
/* harmony import */ var _surveyed_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(67441);
/* harmony import */ var _step_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(56430);
// The machines' part of a plan.






const MACHINE_VERBS = ['create', 'power-on', 'adjust', 'resize', 'delete'];
function differing({ machine, spec }, wanted) {
    return (spec.away ? [] : (machine?.differences ?? [])).flatMap(({ what, effect }) => (effect === wanted ? what : []));
}
function creation(node) {
    const reason = node.machine?.state === 'unfinished' ? 'an earlier run began to' : 'it needs a machine';
    return (0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .step */ .PM)(node, 'create', reason);
}
function resizing(node, disturbs) {
    const differences = differing(node, 'reboot');
    return differences.length > 0 ? [(0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .step */ .PM)(node, 'resize', differences.join('; '), disturbs)] : [];
}
function lostWithMachine({ machine }) {
    return (0,_machines_source_js__WEBPACK_IMPORTED_MODULE_4__/* .isDeletable */ .H)(machine) ? [`${machine.title}, with its disks`] : [];
}
function deletion(node, reason, disturbs = 'nothing') {
    return (0,_machines_source_js__WEBPACK_IMPORTED_MODULE_4__/* .isDeletable */ .H)(node.machine) ? [{ ...(0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .step */ .PM)(node, 'delete', reason, disturbs), loses: lostWithMachine(node) }] : [];
}
function impossibleChanges({ nodes }) {
    return nodes.flatMap((node) => differing(node, 'impossible').map((message) => ({ subject: node.name, message })));
}
/**
 * Puts first what the machines need and disturbs nothing. Nothing is known of a machine before it runs, so the plan
 * ends with the first stage that starts one, and the rest is only foreseen.
 */
function withMachines(plan, survey) {
    const present = survey.nodes.filter(({ spec }) => !spec.away);
    const wakes = present
        .filter(({ machine }) => machine?.state === 'off')
        .map((node) => (0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .step */ .PM)(node, 'power-on', 'it is off, so what else it needs is unknown until on'));
    if (wakes.length > 0) {
        const refusals = plan.refusals.filter((refusal) => outlastsWaking(refusal, wakes, survey));
        if (refusals.length > 0)
            return (0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .planOf */ .XC)({ refusals, findings: plan.findings });
        return (0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .planOf */ .XC)({ stages: [wakes], foreseen: plan.stages, provisional: true, findings: plan.findings });
    }
    if (plan.refusals.length > 0)
        return plan;
    const staying = present.filter(({ name }) => !(0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .stepsOf */ .B_)(plan).some((one) => one.verb === 'delete' && one.subject === name));
    const adjustment = (node) => differing(node, 'live').length > 0 ? [(0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .step */ .PM)(node, 'adjust', differing(node, 'live').join('; '))] : [];
    const stages = [
        staying.flatMap(adjustment),
        [
            ...present.filter(({ machine }) => (0,_machines_source_js__WEBPACK_IMPORTED_MODULE_4__/* .isUnmade */ .h)(machine)).map(creation),
            ...staying
                .filter((node) => (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_2__/* .isJoining */ .xv)(node) && !hasResize(plan, node))
                .flatMap((node) => resizing(node, 'nothing')),
        ],
        ...plan.stages,
    ];
    const end = stages.findIndex((stage) => stage.some(({ verb }) => verb === 'create')) + 1;
    if (end === 0)
        return (0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .planOf */ .XC)({ ...plan, stages });
    return (0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .planOf */ .XC)({ ...plan, stages: stages.slice(0, end), foreseen: stages.slice(end), provisional: true });
}
/** A machine's shape is known while it is off. While the API answers, so is all that is not about that machine. */
function outlastsWaking({ subject, message }, wakes, survey) {
    if (impossibleChanges(survey).some((one) => one.subject === subject && one.message === message))
        return true;
    return survey.live !== undefined && !wakes.some((wake) => wake.subject === subject);
}
function hasResize(plan, { name }) {
    return (0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .stepsOf */ .B_)(plan).some(({ verb, subject }) => verb === 'resize' && subject === name);
}
/** All that the machines' source will be asked to do, now or later in the run. */
function machineWork(goal, plan, survey) {
    const keys = new Map((0,_surveyed_js__WEBPACK_IMPORTED_MODULE_2__/* .everyone */ .sz)(survey).map(({ name, machine }) => [name, machine?.key]));
    const afresh = goal.kind === 'clear' ? survey.nodes.filter(({ machine }) => machine?.owned).map(creation) : [];
    return [...(0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .stepsOf */ .B_)(plan), ...afresh].flatMap(({ verb, subject }) => {
        const [key, known] = [keys.get(subject), MACHINE_VERBS.find((candidate) => candidate === verb)];
        return key !== undefined && known ? [{ verb: known, key }] : [];
    });
}
function machineFindings(survey) {
    const controlPlanes = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_2__/* .controlPlanesOf */ .IZ)(survey);
    const crowded = [...(0,_system_collections_js__WEBPACK_IMPORTED_MODULE_5__/* .groupBy */ .$z)(controlPlanes, ({ machine }) => machine?.place)].filter(([, together]) => together.length > 1 && together.length * 2 >= controlPlanes.length);
    return [
        ...crowded.map(([place, together]) => (0,_system_errors_js__WEBPACK_IMPORTED_MODULE_0__/* .warning */ .$e)('control-planes', `${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .andList */ .cM)((0,_surveyed_js__WEBPACK_IMPORTED_MODULE_2__/* .namesOf */ .eZ)(together))} are on ${place}, so etcd loses its quorum when that fails.`)),
        ...survey.nodes.flatMap(({ name, machine, absence }) => machine?.cause && !absence ? [(0,_system_errors_js__WEBPACK_IMPORTED_MODULE_0__/* .warning */ .$e)(name, machine.cause)] : []),
    ];
}


/***/ }),

/***/ 59767:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   MU: () => (/* binding */ isOurs),
/* harmony export */   TR: () => (/* binding */ notOurs),
/* harmony export */   dD: () => (/* binding */ ownershipRefusals),
/* harmony export */   fy: () => (/* binding */ swaps),
/* harmony export */   i5: () => (/* binding */ identityRefusals),
/* harmony export */   kH: () => (/* binding */ refusalOfStranger),
/* harmony export */   rK: () => (/* binding */ isRemembered),
/* harmony export */   vU: () => (/* binding */ whose),
/* harmony export */   wJ: () => (/* binding */ membershipRefusals)
/* harmony export */ });
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(49110);
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(89092);
/* harmony import */ var _surveyed_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(67441);
/* harmony import */ var _ways_out_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(25653);
// Touch only what is ours: is every machine the one that it is listed as, and are they all of this one cluster?




/** Each check means something only once those before it have passed. */
function firstOf(...checks) {
    return (spec, survey) => checks.reduce((found, check) => (found.length > 0 ? found : check(spec, survey)), []);
}
const identityRefusals = firstOf(strangers, swaps);
const membershipRefusals = firstOf(splitControlPlanes, strayNodes, anotherClustersState);
const ownershipRefusals = firstOf(identityRefusals, membershipRefusals, unadopted);
/** By its marker, or should that be gone, by state. */
function isOurs(spec, survey, node) {
    return node.facts.marker ? node.facts.marker.cluster === spec.name : isRemembered(survey, node);
}
function isRemembered({ record }, { facts, name }) {
    return facts.authority === record?.authority && record?.nodes.some((node) => node.name === name) === true;
}
function whose(spec, { facts: { marker } }) {
    return marker
        ? `belongs to another cluster, named ${marker.cluster}, and this one is ${spec.name}`
        : 'holds another cluster, which this tool did not make';
}
/** What another installer made can be adopted, but only along with a control plane that holds its data. */
function strangers(spec, survey) {
    const mayAdopt = ({ facts }) => facts.foreign !== undefined && !(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isUnfounded */ .fi)(survey);
    return notOurs(spec, survey)
        .filter((node) => !mayAdopt(node))
        .map((node) => refusalOfStranger(spec, node));
}
function refusalOfStranger(spec, node) {
    const message = `${whose(spec, node)}. Correct the address or cluster-name. To reuse the host, ${_ways_out_js__WEBPACK_IMPORTED_MODULE_2__/* .UNINSTALL */ .Xh}.`;
    return { subject: node.name, message };
}
function unadopted(spec, survey) {
    return notOurs(spec, survey).map((node) => ({
        subject: node.name,
        message: `${whose(spec, node)}. \`up\` can adopt it.`,
    }));
}
function notOurs(spec, survey) {
    return survey.nodes.filter(_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isSeen */ .U4).filter((node) => node.facts.holds !== 'nothing' && !isOurs(spec, survey, node));
}
function swaps(_spec, { nodes }) {
    const expected = new Map(nodes.map((node) => [node.expectedName, node]));
    return nodes.flatMap(({ spec, facts, expectedName }) => {
        const found = facts?.marker?.name;
        const other = found === undefined || found === expectedName ? undefined : expected.get(found);
        if (!other || found === undefined)
            return [];
        const message = `${spec.address} now shows the node ${found}, which is listed at ${other.spec.address}. ` +
            'The addresses seem to have been swapped, as DHCP can do. Give each machine its own address back.';
        return [{ subject: expectedName ?? spec.address, message }];
    });
}
function splitControlPlanes(_spec, survey) {
    const members = (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_3__/* .unique */ .Am)([...(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .controlPlanesOf */ .IZ)(survey).filter(_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .holdsData */ .VU), ...(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .keepersOf */ .Pb)(survey)]);
    const describe = (sides) => (0,_system_text_js__WEBPACK_IMPORTED_MODULE_0__/* .andList */ .cM)(sides.map((side) => `(${(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .namesOf */ .eZ)(side).join(', ')})`));
    const authorities = [...(0,_system_collections_js__WEBPACK_IMPORTED_MODULE_3__/* .groupBy */ .$z)(members, ({ facts }) => facts.authority).values()];
    if (authorities.length > 1) {
        const message = `they belong to different clusters: ${describe(authorities)} disagree on the certificate authority. ` +
            `List only one cluster's hosts. To reuse one of the others, \`rebuild\` it, or ${_ways_out_js__WEBPACK_IMPORTED_MODULE_2__/* .UNINSTALL */ .Xh}.`;
        return [{ subject: 'control-planes', message }];
    }
    const sides = [(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .keepersOf */ .Pb)(survey), members.filter(({ estranged }) => estranged)];
    if (sides.some((side) => side.length === 0))
        return [];
    const restoredAt = (side) => side
        .map(({ facts }) => facts.restore?.at ?? '')
        .sort()
        .at(-1) ?? '';
    const [restored = [], old = []] = sides.toSorted((a, b) => restoredAt(b).localeCompare(restoredAt(a)));
    const advice = restoredAt(restored) === restoredAt(old)
        ? 'Decide which side to keep, and `rebuild` the nodes of the other.'
        : `${describe([restored])} is the restored side. To keep it: ${(0,_ways_out_js__WEBPACK_IMPORTED_MODULE_2__/* .rebuilding */ .M7)((0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .namesOf */ .eZ)(old))}.`;
    const message = `${describe(sides)} share a certificate authority but not an etcd cluster, as when old members return ` +
        `after a restore. ${advice}`;
    return [{ subject: 'control-planes', message }];
}
function strayNodes(_spec, survey) {
    return survey.nodes
        .filter(({ estranged }) => estranged)
        .map(({ name, facts }) => ({
        subject: name,
        message: "belongs to another cluster: it trusts another certificate authority than the control planes'. " +
            `Take it off the list, or to reuse it, ${facts?.marker ? (0,_ways_out_js__WEBPACK_IMPORTED_MODULE_2__/* .rebuilding */ .M7)([name]) : _ways_out_js__WEBPACK_IMPORTED_MODULE_2__/* .UNINSTALL */ .Xh}.`,
    }));
}
function anotherClustersState(spec, survey) {
    const { record, live } = survey;
    const authority = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .authorityOf */ .vO)(survey);
    if (!record || authority === undefined)
        return [];
    if (live ? live.clusterId === record.clusterId : authority === record.authority)
        return [];
    const found = live ? `the cluster ${live.clusterId}` : 'one with another certificate authority';
    const message = `the state of ${spec.name} is that of the cluster ${record.clusterId}, but these hosts run ${found}. ` +
        `Check state-backend and the addresses. If the hosts are right and their cluster is not: ${_ways_out_js__WEBPACK_IMPORTED_MODULE_2__/* .RESTORE_OR_REBUILD */ .xj}.`;
    return [{ subject: 'state', message }];
}


/***/ }),

/***/ 50566:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  C: () => (/* binding */ makePlan),
  l: () => (/* binding */ planAssumingConsent)
});

// EXTERNAL MODULE: ./.compiled/system/collections.js
var collections = __webpack_require__(49110);
// EXTERNAL MODULE: ./.compiled/cluster/machines/source.js
var source = __webpack_require__(11062);
// EXTERNAL MODULE: ./.compiled/cluster/surveyed.js
var surveyed = __webpack_require__(67441);
// EXTERNAL MODULE: ./.compiled/system/text.js
var system_text = __webpack_require__(89092);
// EXTERNAL MODULE: ./.compiled/cluster/plan/ownership.js
var plan_ownership = __webpack_require__(59767);
// EXTERNAL MODULE: ./.compiled/cluster/plan/quorum.js
var quorum = __webpack_require__(12021);
// EXTERNAL MODULE: ./.compiled/cluster/plan/stages.js
var plan_stages = __webpack_require__(26383);
// EXTERNAL MODULE: ./.compiled/cluster/plan/step.js
var step = __webpack_require__(56430);
;// CONCATENATED MODULE: ./.compiled/cluster/plan/adoption.js






/** A node that was cut off on its way to etcd has a marker already, and still belongs here. */
function isAdoptable(survey, node) {
    return ((0,surveyed/* isSeen */.U4)(node) && (node.facts.loneDatastore || (node.facts.foreign !== undefined && !(0,plan_ownership/* isRemembered */.rK)(survey, node))));
}
/** Nothing else changes meanwhile: the rest is planned once every node is this tool's. */
function planAdoption(spec, survey) {
    const adoptable = (0,plan_stages/* ailingFirst */.zq)(survey.nodes.filter((node) => isAdoptable(survey, node)));
    const interrupted = adoptable.filter(({ facts }) => !facts.foreign);
    const nodes = interrupted.length > 0 ? interrupted : adoptable;
    const foreign = nodes.filter(({ facts }) => facts.foreign);
    const isLone = nodes.some(({ facts }) => facts.loneDatastore);
    // The move to etcd begins by stopping the server, so one that was cut off there is found stopped.
    const mustBeHealthy = foreign.length > 0 && !(isLone && nodes.filter(surveyed/* isControlPlane */.gx).every(({ facts }) => !facts.running));
    const refusals = [...foreign.flatMap(hindrances), ...(mustBeHealthy ? illHealth(spec, survey) : [])];
    if (refusals.length > 0)
        return (0,step/* planOf */.XC)({ refusals });
    const rebooted = foreign.filter(({ differences }) => differences.some(({ effect, replacesSystem }) => effect === 'reboot' && !replacesSystem));
    const message = `is a cluster that this tool did not make. Adopting it replaces the configuration of ` +
        `${(0,system_text/* andList */.cM)((0,surveyed/* namesOf */.eZ)(foreign))}, and restarts each in turn. ` +
        (rebooted.length > 0
            ? `Data stays; that drains and reboots ${(0,system_text/* andList */.cM)((0,surveyed/* namesOf */.eZ)(rebooted))}.`
            : 'Data and pods stay.');
    const steps = (node) => rebooted.includes(node) ? (0,plan_stages/* drained */.oB)(survey, node, [adoption(node)], 'rebooted') : [adoption(node)];
    return (0,step/* planOf */.XC)({
        losses: foreign.length > 0 ? [{ subject: spec.name, message }] : [],
        stages: [
            isLone ? [] : (0,plan_stages/* backupStage */.rO)(spec, 'before-adoption'),
            ...(0,step/* singly */.Zw)(nodes.filter(surveyed/* isControlPlane */.gx).flatMap(steps)),
            ...(0,step/* singly */.Zw)(nodes.filter((node) => !(0,surveyed/* isControlPlane */.gx)(node)).flatMap(steps)),
        ],
        provisional: true,
    });
}
function adoption(node) {
    return node.facts.loneDatastore
        ? (0,step/* step */.PM)(node, 'migrate', 'its data is not in etcd yet', 'cluster')
        : { ...(0,step/* step */.PM)(node, 'adopt', 'another installer made it', node.spec.role), version: node.version };
}
function hindrances({ name, knownAs, spec, facts, differences, member }) {
    const unstated = differences.filter(({ effect }) => effect === 'unstated').map(({ what }) => what);
    const asItIs = [
        ...(facts.holds === 'data' || unstated.length > 0 ? [] : ['it has never started']),
        ...(name === knownAs ? [] : [`it is named ${knownAs}`]),
        ...(facts.installedAs === spec.role ? [] : [`it is a ${facts.installedAs ?? ''}`]),
        ...(member && member.address !== facts.nodeIp ? [`its node-ip is ${member.address}`] : []),
    ];
    return [
        ...(facts.foreign?.obstacles ?? []).map((obstacle) => `cannot be adopted: ${obstacle}`),
        ...asItIs.map((fact) => `is adopted only as it is, and ${fact}. Correct its entry, or take it off the list.`),
        ...unstated.map((lines) => `runs with what the settings lack, and would lose it. Add to them:\n${lines}`),
    ].map((message) => ({ subject: name, message }));
}
function illHealth(spec, survey) {
    const down = (0,quorum/* downMembers */.ec)({ ...spec, confirm: [] }, survey, []);
    if (survey.live && down.length === 0)
        return [];
    const cause = survey.live ? `${(0,system_text/* andList */.cM)(down)} cannot be seen. List every control plane` : 'its API is down. Start it';
    return [{ subject: spec.name, message: `can be adopted only in good health, and ${cause}, then run again.` }];
}

// EXTERNAL MODULE: ./.compiled/cluster/goal.js
var cluster_goal = __webpack_require__(19777);
// EXTERNAL MODULE: ./.compiled/system/address.js
var address = __webpack_require__(92583);
// EXTERNAL MODULE: ./.compiled/cluster/plan/care.js
var care = __webpack_require__(7417);
// EXTERNAL MODULE: ./.compiled/cluster/plan/departures.js
var plan_departures = __webpack_require__(88781);
// EXTERNAL MODULE: ./.compiled/cluster/plan/ways-out.js
var ways_out = __webpack_require__(25653);
;// CONCATENATED MODULE: ./.compiled/cluster/plan/changes.js
// Changes that the settings ask for and that must not be made.









const NOT_OFF = 'A mistyped variable looks like this, so nothing is removed: give the setting again. Only false or [] turns one off.';
function absentSettings({ absent }, { nodes, leavers }) {
    const workers = leavers.filter((node) => !(0,surveyed/* isControlPlane */.gx)(node) && (node.registration?.managed ?? !node.registration));
    const vip = nodes.find((node) => (0,surveyed/* holdsData */.VU)(node) && node.facts.marker?.vip)?.facts?.marker?.vip;
    const installed = { workers: (0,system_text/* andList */.cM)((0,surveyed/* namesOf */.eZ)(workers)), 'api-vip': vip };
    return absent.flatMap((key) => installed[key]
        ? [{ subject: key, message: `is absent or empty, but the cluster has ${installed[key]}. ${NOT_OFF}` }]
        : []);
}
function takenNames(goal, { nodes, live }) {
    return nodes.filter(surveyed/* isSeen */.U4).flatMap((node) => {
        const { name, knownAs, spec, registration, member } = node;
        if (name !== knownAs && live?.registrations.some((other) => other.name === name)) {
            return [
                { subject: name, message: `is the name of another node, so ${knownAs} cannot take it. Remove that one first.` },
            ];
        }
        if (!isAnotherMachine(node) || (0,cluster_goal/* isToRebuild */.L)(goal, name, spec.address))
            return [];
        const message = `is empty, but the cluster has a node of that name at ${registration?.nodeIps[0] ?? member?.address ?? ''}. ` +
            `Give it another name, or let it take that node's place: ${(0,ways_out/* rebuilding */.M7)([name])}.`;
        return [{ subject: name, message }];
    });
}
/** Clearing a name for an empty host is safe only if the node that had the name was at this very place. */
function isAnotherMachine({ spec, facts, registration, member, machine }) {
    if (facts.holds !== 'nothing' || machine?.remembered)
        return false;
    const oldIps = registration?.nodeIps ?? (member ? [member.address] : []);
    if (oldIps.length === 0 || facts.addresses.map(address/* withoutPrefix */.Z7).some((address) => oldIps.includes(address))) {
        return false;
    }
    return !registration?.managed || (0,address/* hostPort */.QL)(registration.managed) !== (0,address/* hostPort */.QL)(spec);
}
function unrebuildable(goal, { nodes }, canMakeAnew) {
    return (goal.kind === 'rebuild' ? goal.nodes : []).flatMap((wanted) => {
        const node = nodes.find(({ name, knownAs, spec }) => [name, knownAs, spec.address].includes(wanted));
        if (!node) {
            return [
                {
                    subject: 'nodes',
                    message: `${wanted} is not a listed node. Name some of ${(0,system_text/* andList */.cM)((0,surveyed/* namesOf */.eZ)(nodes))}, or all.`,
                },
            ];
        }
        if (!(0,surveyed/* isUnheard */.Yu)(node) || (canMakeAnew && (0,source/* isDeletable */.H)(node.machine) && !node.spec.away))
            return [];
        const message = `cannot be rebuilt: ${node.absence.cause}. Bring it back, or take it off the list and run \`up\`.`;
        return [{ subject: node.name, message }];
    });
}
/** A control plane can leave etcd and come back only while another keeps the data. */
function irreplaceable({ survey, departures }) {
    const [only, ...others] = (0,surveyed/* keepersOf */.Pb)(survey).filter((node) => !survey.live || (0,plan_departures/* isAtWork */.pG)(node));
    const successor = departures.find(({ node }) => node === only)?.successor;
    const hasHeir = survey.nodes.some((node) => (0,surveyed/* isControlPlane */.gx)(node) && (0,surveyed/* isSeen */.U4)(node) && node !== only && node !== successor);
    if (!only || others.length > 0 || hasHeir || !(successor ?? (0,care/* hasMoved */.Q2)(only)))
        return [];
    const wayOut = successor
        ? 'Add another first, or make the cluster afresh: `rebuild` with `nodes: all`.'
        : `To move it with its data: \`restore\` with \`snapshot: ${only.name}\`.`;
    return [{ subject: only.name, message: `is the only control plane, so it cannot leave and join again. ${wayOut}` }];
}
function immutableChanges({ nodes }) {
    const fixed = nodes.flatMap(({ differences }) => differences.filter(({ effect }) => effect === 'immutable'));
    const impossible = nodes.flatMap(({ name, differences }) => differences.filter(({ effect }) => effect === 'impossible').map(({ what }) => ({ subject: name, message: what })));
    const immutable = (0,collections/* unique */.Am)(fixed.map(({ what }) => what)).map((subject) => ({
        subject,
        message: `differs from what the cluster was made with, and cannot change on a running cluster. ${ways_out/* REBUILD_ALL */.AN}`,
    }));
    const shared = [...(0,collections/* groupBy */.$z)(impossible, ({ message }) => message)].map(([message, group]) => ({
        subject: (0,system_text/* andList */.cM)(group.map(({ subject }) => subject)),
        message,
    }));
    return [...immutable, ...shared];
}

// EXTERNAL MODULE: ./.compiled/cluster/plan/consent.js
var consent = __webpack_require__(22820);
// EXTERNAL MODULE: ./.compiled/cluster/plan/machines.js
var plan_machines = __webpack_require__(88246);
// EXTERNAL MODULE: ./.compiled/cluster/plan/preflight.js
var preflight = __webpack_require__(93433);
// EXTERNAL MODULE: ./node_modules/semver/index.js
var semver = __webpack_require__(62088);
// EXTERNAL MODULE: ./.compiled/system/errors.js
var errors = __webpack_require__(72804);
;// CONCATENATED MODULE: ./.compiled/cluster/plan/remarks.js
// What a plan has to say beside its steps.








/** What is wrong, and is left alone. */
function leftAlone({ nodes }) {
    return nodes.flatMap(({ name, absence, facts }) => {
        if (absence?.kind === 'silent') {
            const message = `does not answer (${absence.cause}). Bring it back and run again, or mark it "away: true".`;
            return [{ subject: name, message }];
        }
        if (facts?.holds !== 'lost-data')
            return [];
        const message = 'had joined the cluster, but its data is missing, as when a disk is not mounted. It was left alone. ' +
            `Mount the disk and run again. If the data is gone for good: ${(0,ways_out/* rebuilding */.M7)([name])}.`;
        return [{ subject: name, message }];
    });
}
/** What the run would remove with consent. The user asked for no loss, so it does not stop the rest. */
function offers({ confirm }, { survey, departures }) {
    const members = (0,plan_departures/* unexplainedMembers */.ln)(survey).map(({ name, member }) => ({
        subject: name,
        message: `is a member of etcd at ${member.address} that no node explains. List its host under control-planes`,
    }));
    const returned = departures
        .filter(({ offered }) => offered)
        .map(({ node, reason, loses }) => ({
        subject: node.name,
        message: `${reason}. Removing it would lose ${(0,system_text/* andList */.cM)(loses)}. List it`,
    }));
    return [...members, ...returned]
        .filter(({ subject }) => !confirm.includes(subject))
        .map(({ subject, message }) => ({ subject, message: `${message}, or to remove it, give confirm: ${subject}` }));
}
function unreachedLeavers(nodes) {
    return nodes.flatMap(({ name, absence, machine }) => {
        if (!absence || absence.kind === 'gone' || (0,source/* isDeletable */.H)(machine) || (0,source/* isUnmade */.h)(machine))
            return [];
        const message = `cannot be wiped (${absence.cause.split('. ')[0] ?? ''}), so its disk may still hold the cluster's secrets. ` +
            `Erase that disk, or should the machine come back, ${ways_out/* UNINSTALL */.Xh}.`;
        return [(0,errors/* warning */.$e)(name, message)];
    });
}
function findingsOf(spec, survey) {
    const findings = survey.nodes.filter(surveyed/* isSeen */.U4).flatMap((node) => {
        // What keeps a host from joining is no reason to stop looking after one that has.
        const troubles = [...node.facts.cautions, ...(node.facts.overrides ?? []), ...((0,surveyed/* holdsData */.VU)(node) ? node.unfit : [])];
        return troubles.map((trouble) => (0,errors/* warning */.$e)(node.name, trouble));
    });
    const count = (0,surveyed/* controlPlanesOf */.IZ)(survey).length;
    if (count % 2 === 0) {
        const message = `${count} is an even number, and survives no more failures than ${count - 1}. Use an odd number.`;
        findings.push((0,errors/* warning */.$e)('control-planes', message));
    }
    if (spec.version === undefined && semver.compareBuild(survey.pinnedVersion, survey.version) > 0) {
        findings.push((0,errors/* notice */.lm)('version', `the cluster keeps ${survey.version}; this release pins the newer ${survey.pinnedVersion}.`));
    }
    return [
        ...findings,
        ...(0,plan_machines/* machineFindings */.Ki)(survey),
        ...survey.nodes
            .filter(({ spec }) => spec.away)
            .map(({ name }) => (0,errors/* notice */.lm)(name, 'is marked away, and was not asked.')),
        ...(survey.live?.registrations ?? [])
            .filter(({ name }) => (0,surveyed/* everyone */.sz)(survey).every((node) => node.name !== name && node.knownAs !== name))
            .map(({ name }) => (0,errors/* notice */.lm)(name, 'is a Node that this tool never managed. It was left alone.')),
    ];
}

;// CONCATENATED MODULE: ./.compiled/cluster/plan/bare.js
// Machines without Kubernetes, for another installer to use.











/** What runs on them is not known, so they are disturbed one at a time. */
function planBare(goal, spec, survey) {
    const rebuilt = survey.nodes.filter((node) => (0,cluster_goal/* isToRebuild */.L)(goal, node.name, node.spec.address) && (0,source/* isDeletable */.H)(node.machine));
    const kept = { ...survey, nodes: survey.nodes.filter((node) => !rebuilt.includes(node)) };
    const hasCluster = survey.record ?? survey.nodes.find(({ facts }) => facts?.marker?.cluster === spec.name);
    const refusals = [
        ...(hasCluster
            ? [{ subject: 'distribution', message: `is none, but ${spec.name} is a cluster. ${ways_out/* REBUILD_ALL */.AN}` }]
            : []),
        ...(0,preflight/* lockedOut */.zX)(kept),
        ...(0,plan_machines/* impossibleChanges */.JC)(kept),
        ...unrebuildable(goal, survey, true),
        ...absentSettings(spec, survey),
    ];
    if (refusals.length > 0)
        return (0,step/* planOf */.XC)({ refusals });
    const reasonOf = (node) => rebuilt.includes(node) ? 'it is to be rebuilt' : 'it is no longer listed';
    const present = kept.nodes.filter(surveyed/* isSeen */.U4);
    return (0,step/* planOf */.XC)({
        losses: [...rebuilt, ...survey.leavers].map((node) => (0,consent/* lossOf */.je)(node.name, (0,plan_machines/* lostWithMachine */.qq)(node), reasonOf(node))),
        stages: [
            ...(0,step/* singly */.Zw)(present.flatMap((node) => (0,plan_machines/* resizing */.w4)(node, 'worker'))),
            ...(0,step/* singly */.Zw)(rebuilt.flatMap((node) => [...(0,plan_machines/* deletion */.jo)(node, reasonOf(node), 'worker'), (0,plan_machines/* creation */.Ix)(node)])),
            ...(0,plan_stages/* groundwork */.Xu)(spec, present),
            survey.leavers.flatMap((node) => (0,plan_machines/* deletion */.jo)(node, reasonOf(node))),
        ],
        errors: leftAlone(kept),
        findings: (0,plan_machines/* machineFindings */.Ki)(survey),
    });
}

// EXTERNAL MODULE: ./.compiled/cluster/plan/restore-marks.js
var restore_marks = __webpack_require__(65395);
// EXTERNAL MODULE: ./.compiled/cluster/spec.js
var cluster_spec = __webpack_require__(6857);
;// CONCATENATED MODULE: ./.compiled/cluster/plan/teardown.js
// Wiping the whole cluster: for good, or to make it afresh. It needs neither etcd nor the API.











function planTeardown(goal, spec, survey) {
    // A machine that this tool made is deleted, whatever state it is in.
    // One that is missing cannot be made afresh while another machine has its address.
    const isMade = ({ machine, absence }) => (0,source/* isDeletable */.H)(machine) || ((0,source/* isUnmade */.h)(machine) && (goal === 'destroy' || absence?.kind !== 'locked-out'));
    const hosts = { ...survey, nodes: survey.nodes.filter((node) => !isMade(node)) };
    const refusals = goal === 'clear' ? hindrancesToFounding(spec, hosts) : hindrancesToDestroying(spec, hosts);
    if (refusals.length > 0)
        return (0,step/* planOf */.XC)({ refusals });
    const machines = (0,surveyed/* everyone */.sz)(survey).filter(({ machine }) => (0,source/* isDeletable */.H)(machine));
    const nodes = (0,surveyed/* everyone */.sz)(survey)
        .filter(surveyed/* isSeen */.U4)
        .filter((node) => (node.facts.holds === 'nothing' ? node.facts.touched : (0,plan_ownership/* isOurs */.MU)(spec, survey, node)));
    const unreached = (0,surveyed/* everyone */.sz)(survey).filter((node) => !(0,surveyed/* isSeen */.U4)(node));
    const loses = (0,collections/* unique */.Am)([
        `the cluster ${spec.name}, and all that it holds`,
        ...nodes.flatMap(({ knownAs }) => (0,consent/* localDataOn */.Jm)(survey, knownAs)),
        ...machines.flatMap(plan_machines/* lostWithMachine */.qq),
    ]);
    const reason = goal === 'clear' ? 'the cluster is to be made afresh' : 'the cluster is to be destroyed';
    const hasCluster = nodes.length + machines.length > 0 || survey.record !== undefined;
    const wipe = (node) => ({
        ...(0,step/* step */.PM)(node, 'wipe', reason, 'cluster'),
        loses: (0,consent/* localDataOn */.Jm)(survey, node.knownAs),
    });
    return (0,step/* planOf */.XC)({
        losses: [
            ...(hasCluster ? [(0,consent/* lossOf */.je)(spec.name, loses)] : []),
            ...namesakes(survey, nodes, []),
            ...unknownMachines(survey),
            ...outOfReach(survey),
        ],
        stages: [
            [
                ...nodes.filter((node) => !isMade(node)).map(wipe),
                ...machines.flatMap((node) => (0,plan_machines/* deletion */.jo)(node, reason, 'cluster')),
            ],
        ],
        findings: [
            ...unreachedLeavers(unreached),
            ...(0,plan_ownership/* notOurs */.TR)(spec, hosts).map((node) => (0,errors/* notice */.lm)(node.name, `${(0,plan_ownership/* whose */.vU)(spec, node)}. It was left alone.`)),
        ],
    });
}
/** Their tag has only the cluster's name, which another cluster on the same hypervisor may share. */
function unknownMachines({ leavers }) {
    return leavers
        .filter(({ machine, registration }) => (0,source/* isDeletable */.H)(machine) && !machine.remembered && !registration)
        .map((node) => (0,consent/* lossOf */.je)(node.name, (0,plan_machines/* lostWithMachine */.qq)(node), 'it may belong to another cluster of the same name'));
}
function outOfReach({ nodes }) {
    // With not one answer, the fault is more likely the runner's, and the state is all that would go.
    if (!nodes.some((node) => (0,surveyed/* isSeen */.U4)(node) || (0,source/* isDeletable */.H)(node.machine))) {
        return nodes.map(({ name }) => giveUp(name, 'no node answers'));
    }
    return nodes.flatMap(({ name, machine }) => machine?.owned && machine.state === 'unknown'
        ? [giveUp(name, `its machine cannot be deleted: ${machine.cause ?? ''}`)]
        : []);
}
function giveUp(subject, cause) {
    return { subject, message: `${cause}. To go on without it, give it up by naming it in confirm.` };
}
/** Two clusters may well share a name, so that name is no consent to erase a node whose authority is in doubt. */
function namesakes({ record }, nodes, alsoOurs) {
    const found = (0,collections/* unique */.Am)(nodes.flatMap(({ facts }) => facts.authority ?? []));
    const known = [...(record ? [record.authority] : []), ...alsoOurs];
    const ours = known.length === 0 && found.length === 1 ? found : known;
    return nodes
        .filter(({ facts: { authority } }) => authority !== undefined && !ours.includes(authority))
        .map(({ name }) => (0,consent/* lossOf */.je)(name, ['its cluster data'], 'it may belong to another cluster of the same name'));
}
/** A host with a new key has been reinstalled, and holds nothing of the cluster. */
function hindrancesToDestroying(spec, survey) {
    const nodes = survey.nodes.filter(({ absence }) => absence?.kind !== 'new-key');
    return [...(0,plan_ownership/* swaps */.fy)(spec, survey), ...(0,preflight/* lockedOut */.zX)({ ...survey, nodes })];
}
/** Nothing is wiped unless a cluster can be founded afterwards. */
function hindrancesToFounding(spec, survey) {
    const silent = (0,surveyed/* controlPlanesOf */.IZ)(survey)
        .filter(surveyed/* isUnheard */.Yu)
        .map(({ name, absence }) => ({
        subject: name,
        message: `does not answer (${absence.cause}). Bring it back, or take it off the list.`,
    }));
    return [
        ...(0,plan_ownership/* swaps */.fy)(spec, survey),
        ...(0,plan_ownership/* notOurs */.TR)(spec, survey).map((node) => (0,plan_ownership/* refusalOfStranger */.kH)(spec, node)),
        ...(0,preflight/* lockedOut */.zX)(survey),
        ...silent,
        ...(0,preflight/* unfitHosts */.us)(survey, surveyed/* isSeen */.U4),
        ...(0,preflight/* doubles */.V_)(survey),
        ...(0,preflight/* unusableVip */.Jm)(spec, survey),
        ...absentSettings(spec, survey).filter(({ subject }) => subject === 'workers'),
    ];
}

;// CONCATENATED MODULE: ./.compiled/cluster/plan/restore.js
// Bringing a cluster back.














function planRestore(goal, spec, survey) {
    const { source } = goal;
    const controlPlanes = (0,surveyed/* controlPlanesOf */.IZ)(survey).filter(surveyed/* isSeen */.U4);
    const pending = (0,restore_marks/* pendingRestore */.oU)(survey);
    const restored = (0,restore_marks/* resumable */.P6)(source, survey);
    const seed = restored ?? (source.backup ? controlPlanes[0] : controlPlanes.find(({ name }) => name === source.name));
    const refusals = [
        ...restore_hindrances(spec, survey),
        ...(seed && (source.backup ?? (0,surveyed/* holdsData */.VU)(seed)) ? [] : [noSeed(goal, survey)]),
    ];
    if (!seed || refusals.length > 0)
        return (0,step/* planOf */.XC)({ refusals });
    const at = restored?.facts.restore?.at ?? goal.at;
    const marked = (one, phase) => ({
        ...one,
        mark: { source: source.name, at, phase },
    });
    const stale = controlPlanes.filter((node) => !restored || mayHoldOldData(survey, node, at));
    const survivor = source.backup ? undefined : seed;
    const losses = lossesOf(goal, spec, survey, seed);
    if (!restored || stale.length > 0) {
        const opening = [
            ...(0,plan_stages/* groundwork */.Xu)(spec, (0,surveyed/* isJoining */.xv)(seed) ? [seed] : []),
            survey.live && !pending ? (0,plan_stages/* backupStage */.rO)(spec, 'before-restore') : [],
        ];
        const reset = marked((0,step/* step */.PM)(seed, 'restore', `from ${source.name}`, 'cluster'), 'restored');
        const clearing = clearingStages(stale, survivor, marked);
        const stages = restored ? clearing : [...opening, ...clearing, care/* installation */.pK(seed), [reset]];
        return (0,step/* planOf */.XC)({ losses, stages, provisional: true });
    }
    if (!survey.live) {
        return (0,step/* planOf */.XC)({
            losses,
            stages: [(0,plan_stages/* serviceSteps */.Xc)(survey, controlPlanes.filter(surveyed/* holdsData */.VU)).starts],
            provisional: true,
        });
    }
    const finish = (node) => marked((0,step/* step */.PM)(node, 'mark', 'the restore is finished'), 'finished');
    return (0,step/* planOf */.XC)({
        losses,
        stages: [...regrowth(spec, survey), controlPlanes.filter((node) => node !== seed).map(finish), [finish(seed)]],
        errors: leftAlone(survey).filter(({ subject }) => !spec.confirm.includes(subject)),
        findings: whatUpWillDo(spec, survey),
    });
}
/** By its mark. One that joins unasked may have joined either cluster since, so there etcd has the last word. */
function mayHoldOldData({ members }, { facts, health }, at) {
    if (facts.joinsUnasked && facts.holds === 'data' && members && health?.memberId !== undefined) {
        return members.every(({ id }) => id !== health.memberId);
    }
    return facts.restore?.at !== at || facts.restore.phase === 'begun';
}
/** Every control plane is marked before any is stopped, and stopped before any loses its data. */
function clearingStages(nodes, survivor, marked) {
    const installed = nodes.filter(({ facts }) => facts.holds !== 'nothing');
    const reason = 'the cluster is being restored';
    return [
        nodes.map((node) => marked((0,step/* step */.PM)(node, 'mark', reason), installed.includes(node) ? 'begun' : 'cleared')),
        installed.map((node) => (0,step/* step */.PM)(node, 'stop', reason, 'cluster')),
        installed.filter((node) => node !== survivor).map((node) => marked((0,step/* step */.PM)(node, 'set-aside', reason), 'cleared')),
    ];
}
/** The other nodes join the one that has the data. Workers are restarted, since what they remember is of the future. */
function regrowth(spec, survey) {
    const joining = survey.nodes.filter(surveyed/* isJoining */.xv);
    const members = survey.nodes.filter(surveyed/* holdsData */.VU);
    const workers = members.filter((node) => !(0,surveyed/* isControlPlane */.gx)(node));
    const { starts, updates } = (0,plan_stages/* serviceSteps */.Xc)(survey, members.filter(surveyed/* isControlPlane */.gx));
    return [
        ...(0,plan_stages/* groundwork */.Xu)(spec, joining),
        [...joining, ...workers].flatMap(care/* installation */.pK),
        [...starts, ...updates],
        ...(0,step/* singly */.Zw)(joining.flatMap(care/* forgetting */.WW)),
        ...(0,step/* singly */.Zw)((0,plan_stages/* learnerFirst */.Si)(joining.filter(surveyed/* isControlPlane */.gx)).map(care/* joining */.bU)),
        [
            ...workers.map((node) => (0,step/* step */.PM)(node, 'restart', 'the cluster was restored', 'worker')),
            ...joining.filter((node) => !(0,surveyed/* isControlPlane */.gx)(node)).map(care/* joining */.bU),
        ],
        members.flatMap((node) => care/* labelling */.Bw(spec, node)),
    ];
}
function restore_hindrances(spec, survey) {
    const recast = survey.nodes
        .filter(surveyed/* isSeen */.U4)
        .filter(({ name, knownAs, spec, facts }) => facts.marker && (name !== knownAs || facts.installedAs !== spec.role))
        .map(({ name, knownAs, facts }) => ({
        subject: name,
        message: `is the ${facts.installedAs ?? ''} ${knownAs}. List it as that until the cluster is restored.`,
    }));
    return [
        ...(0,plan_ownership/* swaps */.fy)(spec, survey),
        ...(0,plan_ownership/* notOurs */.TR)(spec, survey).map((node) => (0,plan_ownership/* refusalOfStranger */.kH)(spec, node)),
        ...(0,preflight/* lockedOut */.zX)(survey),
        ...(0,preflight/* unfitHosts */.us)(survey),
        ...(0,preflight/* doubles */.V_)(survey),
        ...(0,preflight/* unusableVip */.Jm)(spec, survey),
        ...immutableChanges(survey),
        ...recast,
        ...rivals(survey),
    ];
}
/** Giving these up is not enough where a control plane that is cleared would join them. */
function rivals({ leavers }) {
    const message = 'still holds the cluster, and is not listed, so the others would join it again. ' +
        'List it until the cluster is restored, or shut it down.';
    return leavers
        .filter((node) => (0,surveyed/* isControlPlane */.gx)(node) && (0,surveyed/* holdsData */.VU)(node) && node.facts.joinsUnasked)
        .map(({ name }) => ({ subject: name, message }));
}
function noSeed({ source }, { nodes }) {
    if (source.backup) {
        return { subject: 'control-planes', message: 'none of them answers. Bring one back, or list other hosts.' };
    }
    const { absence } = nodes.find(({ name }) => name === source.name) ?? {};
    const message = absence
        ? `does not answer (${absence.cause}). Bring it back, or name another control plane or a backup.`
        : "does not hold the cluster's data. Name a control plane that does, or a backup.";
    return { subject: source.name, message };
}
/** A control plane that is not stopped might carry the old cluster on beside the restored one. */
function lossesOf({ source }, spec, survey, seed) {
    const since = source.backup ? `since ${source.name} was taken` : `that ${source.name} had not yet received`;
    const unstopped = (0,surveyed/* everyone */.sz)(survey)
        .filter(surveyed/* isControlPlane */.gx)
        .flatMap((node) => {
        if (node.absence && node.absence.kind !== 'gone') {
            return [giveUp(node.name, `does not answer (${node.absence.cause})`)];
        }
        return survey.leavers.includes(node) && (0,surveyed/* holdsData */.VU)(node)
            ? [giveUp(node.name, 'still holds the cluster, and is not listed, so it would not be stopped')]
            : [];
    });
    const erased = (0,surveyed/* controlPlanesOf */.IZ)(survey).filter((node) => node.facts?.volumesGoWithEtcd && node.facts.holds !== 'nothing' && (source.backup ?? node !== seed));
    const authority = source.backup?.record.authority ?? seed.facts.authority ?? '';
    return [
        (0,consent/* lossOf */.je)(spec.name, [
            `every change to the cluster's objects ${since}`,
            ...erased.map(({ name }) => `all that ${name} keeps on its system disk, local volumes included`),
        ]),
        ...erased.flatMap((node) => lossOfVolumes(spec, survey, node)),
        ...namesakes(survey, survey.nodes.filter(surveyed/* isSeen */.U4), [authority]),
        ...unstopped,
    ];
}
/** No backup brings these back, so consent to the restore does not cover them. */
function lossOfVolumes({ volumeFolders }, survey, { name, spec }) {
    const loses = [
        ...((0,cluster_spec/* takesPods */.XY)(spec) ? volumeFolders : []).map((folder) => `its volumes and replicas in ${folder}, unless that is a disk of its own`),
        ...(survey.live ? (0,consent/* localDataOn */.Jm)(survey, name) : []),
    ];
    return loses.length > 0 ? [(0,consent/* lossOf */.je)(name, loses)] : [];
}
function whatUpWillDo({ version }, survey) {
    const unlisted = (0,system_text/* andList */.cM)(survey.leavers.map(({ name }) => name));
    return [
        ...(version === undefined || version === survey.version
            ? []
            : [
                (0,errors/* warning */.$e)('version', `the restored cluster runs ${survey.version}. The next \`up\` would take it to ${version}.`),
            ]),
        ...(unlisted
            ? [(0,errors/* warning */.$e)(unlisted, 'is in the restored cluster, and is not listed. `up` removes it, with consent.')]
            : []),
    ];
}

// EXTERNAL MODULE: ./.compiled/cluster/plan/upgrade.js
var plan_upgrade = __webpack_require__(72694);
;// CONCATENATED MODULE: ./.compiled/cluster/plan/upkeep.js
// The order of the work on a cluster whose API answers.








const isWorker = (node) => !(0,surveyed/* isControlPlane */.gx)(node);
const alone = (one) => [[one]];
/** The first job takes nothing away. After it, what is dead goes first, and what is at work goes only after the joins. */
function upkeepJobs(spec, survey, departures) {
    const members = survey.nodes.filter(surveyed/* holdsData */.VU);
    const lagging = (0,plan_stages/* ailingFirst */.zq)(members.filter((node) => (0,plan_upgrade/* lags */.eU)(survey, node)));
    const rejoining = members.filter((node) => mustRejoin(spec, survey, node));
    const outcasts = rejoining.filter((node) => !(0,plan_departures/* isAtWork */.pG)(node));
    const service = (0,plan_stages/* serviceSteps */.Xc)(survey, members.filter((node) => !rejoining.includes(node)));
    const disruptive = service.starts.filter((one) => members.some((node) => rebootsUnderPods(node, one)));
    // An upgrade restarts the node anyway.
    const isUpToDate = ({ subject }) => lagging.every(({ name }) => name !== subject);
    const upgrade = (node) => (0,step/* singly */.Zw)((0,plan_upgrade/* upgradeSteps */.Ch)(survey, node));
    const working = departures.filter(({ node }) => (0,plan_departures/* isAtWork */.pG)(node));
    const ailing = departures.filter(({ node }) => !(0,plan_departures/* isAtWork */.pG)(node));
    const joining = survey.nodes.filter(surveyed/* isJoining */.xv).filter((node) => working.every(({ successor }) => successor !== node));
    const empty = joining.filter((node) => ailing.every(({ successor }) => successor !== node));
    const joins = [...(0,plan_stages/* learnerFirst */.Si)(joining.filter(surveyed/* isControlPlane */.gx)), ...outcasts].map(care/* joining */.bU).map(alone);
    const restarts = service.controlPlaneRestarts.filter(isUpToDate).map(alone);
    // The members change first, since a newcomer must match them. But two cannot spare one, so a third goes first if it can.
    const staying = (0,surveyed/* keepersOf */.Pb)(survey).filter((node) => !outcasts.includes(node) && ailing.every((one) => one.node !== node));
    const wouldMismatch = staying.some(({ differences }) => differences.some(({ mustMatch }) => mustMatch));
    const joinFirst = joining.some(plan_stages/* isLearner */.Wd) || (staying.length === 2 && !wouldMismatch);
    return [
        [
            ...(0,plan_stages/* groundwork */.Xu)(spec, empty),
            members.flatMap(care/* preparation */.u$),
            [...members, ...empty].flatMap(care/* installation */.pK),
            [...service.starts.filter((one) => !disruptive.includes(one)), ...service.updates],
        ],
        ...members.map((node) => drainedStart(survey, node, disruptive)),
        ...ailing.map((departure) => leaving(spec, departure)),
        ...expulsions(spec, survey).map(alone),
        ...empty.flatMap(care/* forgetting */.WW).map(alone),
        ...outcasts.map((node) => (0,step/* singly */.Zw)(leavingEtcd(node))),
        ...(joinFirst ? [...joins, ...restarts] : [...restarts, ...joins]),
        ...rejoining.filter(plan_departures/* isAtWork */.pG).map((node) => (0,step/* singly */.Zw)([...leavingEtcd(node), care/* joining */.bU(node)])),
        // The system comes first, since it limits which Kubernetes can run.
        ...[...(0,plan_stages/* ailingFirst */.zq)(members.filter(surveyed/* isControlPlane */.gx)), ...members.filter(isWorker)].map((node) => (0,step/* singly */.Zw)((0,plan_stages/* drained */.oB)(survey, node, care/* rebooting */.U7(node), 'rebooted'))),
        ...lagging.filter(surveyed/* isControlPlane */.gx).map(upgrade),
        [service.workerRestarts.filter(isUpToDate)],
        ...turnover(spec, survey, working, joining.filter(isWorker)),
        ...lagging.filter(isWorker).map(upgrade),
        ...members.map((node) => (0,step/* singly */.Zw)((0,plan_stages/* drained */.oB)(survey, node, (0,plan_machines/* resizing */.w4)(node, node.spec.role), 'resized'))),
        ...refreshing(spec, survey, members).map(alone),
        ...members.filter(surveyed/* isControlPlane */.gx).flatMap((node) => care/* hooks */.JL(spec, node).map(alone)),
        (0,plan_stages/* hookStages */.Hn)(spec, members.filter(isWorker)),
        [members.flatMap((node) => care/* labelling */.Bw(spec, node))],
        [members.filter((node) => !lagging.includes(node)).flatMap(care/* uncordoning */.Dt)],
    ];
}
/** A member that is down may still run pods, and starting it with its new configuration takes a reboot. */
function rebootsUnderPods(node, { verb, subject }) {
    const runsPods = node.registration !== undefined && node.registration.notReady === undefined;
    return verb === 'start' && subject === node.name && runsPods && care/* rebooting */.U7(node).length > 0;
}
/** etcd does not count on it, so it need not wait for the other members. */
function drainedStart(survey, node, starts) {
    const own = starts.filter(({ subject }) => subject === node.name);
    return (0,step/* singly */.Zw)((0,plan_stages/* drained */.oB)(survey, node, own, 'rebooted').map((one) => (one.verb === 'drain' ? { ...one, disturbs: 'worker' } : one)));
}
/** New workers come first, so that pods have somewhere to go, unless they would be newer than a control plane that leaves. */
function turnover(spec, survey, working, workers) {
    const inTurn = working.toSorted((a, b) => turnOf(a) - turnOf(b));
    const replace = (departure) => replacing(spec, departure);
    if (!inTurn.some(({ node }) => (0,surveyed/* isControlPlane */.gx)(node) && (0,surveyed/* holdsData */.VU)(node) && (0,plan_upgrade/* lags */.eU)(survey, node))) {
        return [[workers.map(care/* joining */.bU)], ...inTurn.map(replace)];
    }
    const early = inTurn.filter((departure) => [departure.node, departure.successor ?? departure.node].some(surveyed/* isControlPlane */.gx));
    const demoted = early.flatMap(({ successor }) => (successor && isWorker(successor) ? [successor] : []));
    return [
        ...early.map((one) => (one.successor && isWorker(one.successor) ? leaving(spec, one) : replace(one))),
        [[...workers, ...demoted].map(care/* joining */.bU)],
        ...inTurn.slice(early.length).map(replace),
    ];
}
/** Up to the point at which its successor, if it has one, can join. */
function leaving(spec, departure) {
    const successors = departure.successor ? [departure.successor] : [];
    return [...(0,step/* singly */.Zw)((0,plan_departures/* departureSteps */.Y6)(departure)), ...(0,plan_stages/* groundwork */.Xu)(spec, successors), successors.flatMap(care/* installation */.pK)];
}
function replacing(spec, departure) {
    return [...leaving(spec, departure), departure.successor ? [care/* joining */.bU(departure.successor)] : []];
}
/** etcd gains members before it loses any. */
function turnOf({ node, successor }) {
    if (successor && (0,surveyed/* isControlPlane */.gx)(successor))
        return (0,surveyed/* isControlPlane */.gx)(node) ? 1 : 0;
    return (0,surveyed/* isControlPlane */.gx)(node) ? 2 : successor ? 3 : 4;
}
/** Like a control plane, it waits for those that are down, whose version it must not get ahead of. */
function refreshing(spec, survey, members) {
    const { outdatedBuiltIns: outdated } = survey.live ?? {};
    const willAge = members.some((node) => (0,surveyed/* isControlPlane */.gx)(node) && ((0,plan_upgrade/* lags */.eU)(survey, node) || care/* rebooting */.U7(node).length > 0));
    if (!outdated || (outdated.length === 0 && !willAge))
        return [];
    return [
        (0,step/* step */.PM)(spec, 'refresh', `${(0,system_text/* andList */.cM)(outdated) || 'its own workloads'} must follow the control planes`, 'control-plane'),
    ];
}
function expulsions({ confirm }, survey) {
    return (0,plan_departures/* unexplainedMembers */.ln)(survey)
        .filter(({ name }) => confirm.includes(name))
        .map((stray) => ({ ...(0,step/* step */.PM)(stray, 'expel', 'no node explains this member of etcd'), memberId: stray.member.id }));
}
/** Where that would cost its volumes, it takes `rebuild`, which lists them and spares a last replica. */
function mustRejoin({ confirm }, survey, node) {
    const mayGo = confirm.includes(node.name) && !node.facts.volumesGoWithEtcd;
    return care/* hasMoved */.Q2(node) || ((0,surveyed/* isControlPlane */.gx)(node) && care/* isDown */.Pj(survey, node) && mayGo);
}
function leavingEtcd(node) {
    const reason = care/* hasMoved */.Q2(node) ? 'its address has changed' : 'it is not a healthy member of etcd';
    return [(0,step/* step */.PM)(node, 'retire', reason, (0,plan_departures/* isAtWork */.pG)(node) ? 'control-plane' : 'nothing'), (0,step/* step */.PM)(node, 'set-aside', reason)];
}

;// CONCATENATED MODULE: ./.compiled/cluster/plan/plan.js





















/** What to do with what the survey found. A pure function: `preview` prints the same plan that `up` carries out. */
function makePlan(goal, spec, survey) {
    return (0,consent/* withConsent */.z3)(planAssumingConsent(goal, spec, survey), spec.confirm);
}
function planAssumingConsent(goal, spec, survey) {
    if (goal.kind === 'destroy' || goal.kind === 'clear')
        return planTeardown(goal.kind, spec, survey);
    if (goal.kind === 'restore')
        return (0,plan_machines/* withMachines */.ln)(planRestore(goal, spec, survey), survey);
    const plan = (0,plan_machines/* withMachines */.ln)((spec.bare ? planBare : planUp)(goal, spec, survey), survey);
    // A host that already has a system joins with that one, and gets the right one afterwards.
    const joinsAsItIs = survey.nodes.filter(surveyed/* isJoining */.xv).some((node) => (0,care/* rebooting */.U7)(node).length > 0 && isToJoin(plan, node));
    return joinsAsItIs ? { ...plan, provisional: true } : plan;
}
function isToJoin({ stages }, { name }) {
    return stages.flat().some(({ verb, subject }) => subject === name && (verb === 'join' || verb === 'found'));
}
/** `rebuild` with `nodes` is `up` with those nodes leaving first. */
function planUp(goal, spec, found) {
    const vacated = (0,plan_departures/* vacate */.R5)(spec, goal, found);
    const { survey } = vacated;
    const findings = findingsOf(spec, found);
    const unheard = (0,quorum/* unheardControlPlanes */.M7)(survey);
    const lasting = refusalsOf(goal, spec, found, vacated);
    if (unheard.length + lasting.length > 0) {
        const worthWaiting = lasting.length === 0 && !(0,surveyed/* controlPlanesOf */.IZ)(survey).some(({ spec }) => spec.away);
        return (0,step/* planOf */.XC)({ refusals: [...lasting, ...unheard], worthWaiting, findings });
    }
    if (survey.nodes.some((node) => isAdoptable(survey, node)))
        return { ...planAdoption(spec, survey), findings };
    const departures = vacated.departures.filter(({ node, offered }) => !offered || spec.confirm.includes(node.name));
    const stranded = (0,plan_departures/* strandedReplicas */.hO)(survey, departures);
    if (stranded.length > 0)
        return (0,step/* planOf */.XC)({ refusals: stranded, findings });
    const losses = departures.map(plan_departures/* lossOfDeparture */.rl);
    if ((0,surveyed/* isUnfounded */.fi)(survey)) {
        // A host that was half set up under another name or role might still go on to found a cluster of its own.
        const begun = departures.filter(({ node }) => node.facts?.holds === 'unfinished');
        const wipes = begun.map(({ node, reason, loses }) => ({ ...(0,step/* step */.PM)(node, 'wipe', reason), loses }));
        const spare = departures.filter(({ node, successor }) => !successor && (0,source/* isDeletable */.H)(node.machine));
        const stages = [
            wipes,
            spare.flatMap(({ node, reason }) => (0,plan_machines/* deletion */.jo)(node, reason)),
            ...(0,plan_stages/* foundingStages */.Yq)(spec, survey),
        ];
        return (0,step/* planOf */.XC)({
            losses: (0,collections/* unique */.Am)([...begun, ...spare]).map(plan_departures/* lossOfDeparture */.rl),
            stages,
            errors: leftAlone(survey),
            findings,
        });
    }
    const jobs = survey.live ? upkeepJobs(spec, survey, departures) : (0,plan_stages/* revivalStages */.nC)(survey).map((stage) => [stage]);
    const down = (0,quorum/* downMembers */.ec)(spec, survey, departures);
    const { allowed, postponed } = (0,quorum/* spareQuorum */.t8)(survey, jobs, down, (0,quorum/* pairedUpgrades */.TB)(survey, departures));
    const [opening = [], ...rest] = allowed;
    return (0,step/* planOf */.XC)({
        losses,
        stages: [...opening, backupBefore(spec, survey, rest.flat()), ...rest.flat()],
        provisional: !survey.live,
        errors: [...leftAlone(survey), ...offers(spec, vacated), ...postponed, ...(0,quorum/* doubtfulQuorum */.Pp)(survey)],
        findings: [...findings, ...unreachedLeavers(departures.map(({ node }) => node))],
    });
}
function refusalsOf(goal, spec, found, vacated) {
    const { survey } = vacated;
    const hosts = [...(0,preflight/* lockedOut */.zX)(survey), ...(0,preflight/* unfitHosts */.us)(survey)];
    // Until it is clear whose the machines are, comparing them with the settings would only mislead.
    const ownership = [(0,restore_marks/* unfinishedRestore */.un)(found), (0,plan_ownership/* identityRefusals */.i5)(spec, found), (0,plan_ownership/* membershipRefusals */.wJ)(spec, survey)].find((problems) => problems.length > 0);
    if (ownership)
        return [...ownership, ...hosts];
    return [
        ...hosts,
        ...(0,preflight/* doubles */.V_)(found),
        ...(0,preflight/* unusableVip */.Jm)(spec, found),
        ...(0,quorum/* vanishedCluster */.Jb)(spec, survey),
        ...(0,quorum/* lostQuorum */.iR)(survey),
        ...immutableChanges(found),
        ...(0,plan_machines/* impossibleChanges */.JC)(survey),
        ...(0,plan_upgrade/* versionRefusals */.kS)(survey),
        ...takenNames(goal, found),
        ...unrebuildable(goal, found, found.live !== undefined),
        ...irreplaceable(vacated),
        ...absentSettings(spec, found),
    ];
}
function backupBefore(spec, survey, stages) {
    const steps = stages.flat();
    const upgrades = steps.some(({ verb }) => verb === 'upgrade') && (0,plan_upgrade/* upgradeIsNew */.LI)(survey);
    const upgradesSystem = steps.some(({ verb, disturbs }) => verb === 'reboot' && disturbs === 'control-plane') &&
        (0,surveyed/* controlPlanesOf */.IZ)(survey).filter(surveyed/* holdsData */.VU).every(care/* needsNewSystem */.d_);
    if (upgrades || upgradesSystem)
        return (0,plan_stages/* backupStage */.rO)(spec, 'before-upgrade');
    const removes = steps.some(({ verb, loses }) => verb === 'retire' || verb === 'expel' || loses);
    return removes ? (0,plan_stages/* backupStage */.rO)(spec, 'before-removal') : [];
}


/***/ }),

/***/ 93433:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   BM: () => (/* binding */ NODE_NAME),
/* harmony export */   Jm: () => (/* binding */ unusableVip),
/* harmony export */   V_: () => (/* binding */ doubles),
/* harmony export */   us: () => (/* binding */ unfitHosts),
/* harmony export */   zX: () => (/* binding */ lockedOut)
/* harmony export */ });
/* harmony import */ var _system_address_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(92583);
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(49110);
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(89092);
/* harmony import */ var _surveyed_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(67441);
// Can the hosts that are to join do so? Every failure of every host is listed at once.




const NODE_NAME = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;
function isLockedOut(absence) {
    return absence?.kind === 'locked-out' || absence?.kind === 'new-key';
}
function lockedOut({ nodes }) {
    return nodes.flatMap(({ name, absence }) => isLockedOut(absence) ? [{ subject: name, message: absence.cause }] : []);
}
function unfitHosts({ nodes }, isToJoin = _surveyed_js__WEBPACK_IMPORTED_MODULE_2__/* .isJoining */ .xv) {
    return nodes.filter(isToJoin).flatMap(({ name, unfit }) => {
        const badName = NODE_NAME.test(name) && name !== 'localhost' ? [] : [`its host name is no usable node name. ${NAME_THEM}`];
        return [...unfit, ...badName].map((message) => ({ subject: name, message }));
    });
}
const NAME_THEM = 'Give names in the list, as in cp1=192.0.2.11.';
function doubles({ nodes }) {
    const addressesOf = (group) => (0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .andList */ .cM)(group.map(({ spec }) => spec.address));
    const sameMachine = (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_3__/* .clashes */ .g0)(nodes, ({ facts }) => facts?.machineId || undefined)
        .filter(([, group]) => group.some(_surveyed_js__WEBPACK_IMPORTED_MODULE_2__/* .isJoining */ .xv))
        .map(([, group]) => ({
        subject: (0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .andList */ .cM)((0,_surveyed_js__WEBPACK_IMPORTED_MODULE_2__/* .namesOf */ .eZ)(group)),
        message: `${addressesOf(group)} have the same machine ID. List each machine once. If one is a clone, ` +
            'delete its /etc/machine-id and /var/lib/dbus/machine-id, and run systemd-machine-id-setup; on Talos, give its VM a new UUID.',
    }));
    const sameName = (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_3__/* .clashes */ .g0)(nodes, ({ name, facts, expectedName }) => (facts || expectedName ? name : undefined)).map(([name, group]) => ({ subject: name, message: `${addressesOf(group)} have the same name. ${NAME_THEM}` }));
    return [...sameMachine, ...sameName];
}
function unusableVip({ vip }, survey) {
    if (!vip?.managed)
        return [];
    const problem = (message) => [{ subject: 'api-vip', message: `${vip.address} ${message}` }];
    const controlPlanes = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_2__/* .controlPlanesOf */ .IZ)(survey).filter(_surveyed_js__WEBPACK_IMPORTED_MODULE_2__/* .isSeen */ .U4);
    const inUse = survey.nodes.some(({ facts }) => facts?.marker?.vip === vip.address);
    const owner = survey.nodes
        .filter(_surveyed_js__WEBPACK_IMPORTED_MODULE_2__/* .isSeen */ .U4)
        .find(({ facts }) => facts.marker?.vip !== vip.address && facts.addresses.map(_system_address_js__WEBPACK_IMPORTED_MODULE_0__/* .withoutPrefix */ .Z7).includes(vip.address));
    if (owner)
        return problem(`is an address of ${owner.name}. Choose one that no machine has.`);
    const elsewhere = controlPlanes.filter(({ facts: { subnets: [subnet], }, }) => subnet && !(0,_system_address_js__WEBPACK_IMPORTED_MODULE_0__/* .contains */ .gR)(subnet, vip.address));
    if (elsewhere.length > 0) {
        const subnets = (0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .andList */ .cM)(elsewhere.map(({ name, facts }) => `${name} (${facts.subnets.join(', ')})`));
        return problem(`is not on the subnet of ${subnets}. Choose a free address that all control planes can announce.`);
    }
    if (!inUse && controlPlanes.some(({ facts }) => facts.vipAnswers)) {
        return problem('is taken: another machine answers on it. Choose a free address, outside the range of DHCP.');
    }
    return [];
}


/***/ }),

/***/ 12021:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Jb: () => (/* binding */ vanishedCluster),
/* harmony export */   M7: () => (/* binding */ unheardControlPlanes),
/* harmony export */   Pp: () => (/* binding */ doubtfulQuorum),
/* harmony export */   TB: () => (/* binding */ pairedUpgrades),
/* harmony export */   ec: () => (/* binding */ downMembers),
/* harmony export */   iR: () => (/* binding */ lostQuorum),
/* harmony export */   t8: () => (/* binding */ spareQuorum)
/* harmony export */ });
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(89092);
/* harmony import */ var _surveyed_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(67441);
/* harmony import */ var _care_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(7417);
/* harmony import */ var _departures_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(88781);
/* harmony import */ var _upgrade_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(72694);
/* harmony import */ var _ways_out_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(25653);






/** While no control plane shows a cluster, each that does not answer might hold one. */
function unheardControlPlanes(survey) {
    if (!(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isUnfounded */ .fi)(survey))
        return [];
    return (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .controlPlanesOf */ .IZ)(survey)
        .filter(_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isUnheard */ .Yu)
        .map(({ name, absence }) => {
        const message = `does not answer (${absence.cause}). It might hold a cluster, so none is founded without it. ` +
            'Bring it back, or correct control-planes.';
        return { subject: name, message };
    });
}
function vanishedCluster(spec, survey) {
    if (!(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isUnfounded */ .fi)(survey) || !(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .controlPlanesOf */ .IZ)(survey).every(_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isSeen */ .U4))
        return [];
    const witnesses = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .everyone */ .sz)(survey).filter((node) => (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isSeen */ .U4)(node) && (!(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isJoining */ .xv)(node) || (node.facts.authority !== undefined && !node.facts.founding)));
    if (!survey.record && witnesses.length === 0)
        return [];
    const evidence = survey.record
        ? `state knows the cluster ${spec.name}`
        : `${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_0__/* .andList */ .cM)((0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .namesOf */ .eZ)(witnesses))} once joined the cluster ${spec.name}`;
    const message = `${evidence}, but no control plane holds its data, and a second cluster is never founded in its place. ` +
        `Check the addresses and that every disk is mounted. If the cluster is gone: ${_ways_out_js__WEBPACK_IMPORTED_MODULE_5__/* .RESTORE_OR_REBUILD */ .xj}; ` +
        'or start afresh on empty hosts under another cluster-name.';
    return [{ subject: 'cluster', message }];
}
function lostQuorum(survey) {
    const keepers = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .keepersOf */ .Pb)(survey);
    if (keepers.length === 0 || survey.live || keepers.some(({ health }) => health?.voting))
        return [];
    const voters = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .everyone */ .sz)(survey).filter((node) => isMember(survey, node) && !node.member?.learner);
    const size = voters.length + (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .strayMembers */ .lm)(survey).filter(({ learner }) => !learner).length;
    const missing = voters.filter((node) => !keepers.includes(node) || (0,_care_js__WEBPACK_IMPORTED_MODULE_2__/* .hasMoved */ .Q2)(node) || isAnotherMember(node));
    const left = voters.length - missing.length;
    if (left * 2 > size)
        return [];
    const causeOf = (node) => `${node.name} ${node.absence ? 'does not answer' : (0,_care_js__WEBPACK_IMPORTED_MODULE_2__/* .hasMoved */ .Q2)(node) ? 'has a new address' : 'has lost its data'}`;
    const message = `etcd has lost its quorum: only ${left} of its ${size} members can run (${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_0__/* .andList */ .cM)(missing.map(causeOf)) || 'others are not listed'}). ` +
        waysToQuorum(survey);
    return [{ subject: 'cluster', message }];
}
/** Members that run without a leader may not tell who the others are. Then only trying shows whether they are enough. */
function doubtfulQuorum(survey) {
    const keepers = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .keepersOf */ .Pb)(survey);
    if (survey.members || keepers.some(({ health }) => health?.voting) || !keepers.some(runsEtcd))
        return [];
    const message = `etcd has no leader. Unless it is only starting, it has lost its quorum. ${waysToQuorum(survey)}`;
    return [{ subject: 'cluster', message }];
}
const runsEtcd = ({ health }) => health?.memberId !== undefined;
function waysToQuorum(survey) {
    // One whose etcd does not run may have been removed long ago.
    const listed = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .keepersOf */ .Pb)(survey).filter((node) => survey.nodes.includes(node));
    const survivor = listed.find(runsEtcd) ?? listed[0];
    const fromSurvivor = survivor && `\`restore\` with \`snapshot: ${survivor.name}\` goes on from that node's own data. Or `;
    return `Bring the missing control planes back. If they are gone for good: ${fromSurvivor ?? ''}${_ways_out_js__WEBPACK_IMPORTED_MODULE_5__/* .RESTORE_OR_REBUILD */ .xj}.`;
}
/** After a restore, one name may stand for a member on each side. */
function isAnotherMember({ health, member }) {
    return health?.memberId !== undefined && member !== undefined && health.memberId !== member.id;
}
/** Members that are down, and that this run can neither bring back nor remove. */
function downMembers({ confirm }, survey, departures) {
    const isSettled = (node) => {
        if (!survey.live)
            return (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .holdsData */ .VU)(node) && !(0,_care_js__WEBPACK_IMPORTED_MODULE_2__/* .hasMoved */ .Q2)(node);
        if (departures.some((departure) => departure.node === node))
            return true;
        // One that is neither listed nor removed would be left behind by an upgrade.
        if (survey.leavers.includes(node))
            return (0,_departures_js__WEBPACK_IMPORTED_MODULE_3__/* .isAtWork */ .pG)(node) && (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .holdsData */ .VU)(node) && !(0,_upgrade_js__WEBPACK_IMPORTED_MODULE_4__/* .lags */ .eU)(survey, node);
        return (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .holdsData */ .VU)(node) || (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isJoining */ .xv)(node);
    };
    const expelled = (0,_departures_js__WEBPACK_IMPORTED_MODULE_3__/* .unexplainedMembers */ .ln)(survey).flatMap(({ name, member }) => (confirm.includes(name) ? [member] : []));
    const strays = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .strayMembers */ .lm)(survey).filter((member) => !expelled.includes(member));
    // A control plane at work leaves only once all that are listed are there, since one may be its replacement.
    const awaited = departures.some(({ node }) => (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isControlPlane */ .gx)(node) && (0,_departures_js__WEBPACK_IMPORTED_MODULE_3__/* .isAtWork */ .pG)(node)) ? (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .controlPlanesOf */ .IZ)(survey) : [];
    const down = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .everyone */ .sz)(survey).filter((node) => (isMember(survey, node) || awaited.includes(node)) && !isSettled(node));
    return [...(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .namesOf */ .eZ)(down), ...strays.map(({ node, address }) => node || address)];
}
/** By etcd's own list. When no member answers, by what the nodes and state show, and in doubt it is one. */
function isMember({ members, record, leavers }, node) {
    if (members)
        return node.member !== undefined;
    if (!(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isControlPlane */ .gx)(node))
        return false;
    if ((0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isSeen */ .U4)(node) && !(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isJoining */ .xv)(node))
        return true;
    // A host that is to be wiped stands twice, and its membership is the leaver's.
    if (!leavers.includes(node) && leavers.some(({ name }) => name === node.name))
        return false;
    return record ? record.nodes.some(({ name, role }) => name === node.name && role === 'control-plane') : !(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isSeen */ .U4)(node);
}
/** Control planes that would be one of two members when their turn came to get a new system. */
function pairedUpgrades(survey, departures) {
    // Empty hosts join before that turn, and what is at work leaves after it.
    const working = departures.filter(({ node }) => (0,_departures_js__WEBPACK_IMPORTED_MODULE_3__/* .isAtWork */ .pG)(node));
    const listed = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .controlPlanesOf */ .IZ)(survey)
        .filter((node) => (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isSeen */ .U4)(node) || node.member !== undefined)
        .filter((node) => working.every(({ successor }) => successor !== node));
    const size = listed.length + working.filter(({ node }) => (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isControlPlane */ .gx)(node)).length;
    return survey.live && size === 2 ? (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .namesOf */ .eZ)(listed.filter(_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .holdsData */ .VU).filter(_care_js__WEBPACK_IMPORTED_MODULE_2__/* .needsNewSystem */ .d_)) : [];
}
/**
 * While a member is down, no other control plane is disturbed, and no node gets ahead of them. Nor does Kubernetes
 * get ahead of the system of those that are `paired`. The rest is done.
 */
function spareQuorum({ live, version }, jobs, down, paired) {
    const isBehind = live?.registrations.some((node) => node.role === 'control-plane' && node.version !== version);
    const getsAhead = ({ verb }) => isBehind === true && (verb === 'upgrade' || verb === 'join');
    const makesPair = ({ verb, disturbs }) => verb === 'join' && disturbs === 'control-plane';
    const needsSystem = ({ verb, subject }) => verb === 'refresh' || (verb === 'reboot' && paired.includes(subject));
    const mustWait = (one) => down.length > 0
        ? one.disturbs === 'control-plane' || getsAhead(one)
        : paired.length > 0 && !makesPair(one) && (getsAhead(one) || needsSystem(one));
    const wayOut = down.length > 0
        ? `Run again once ${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_0__/* .andList */ .cM)(down)} can be seen healthy.`
        : 'The system of one of two members cannot be upgraded. Add a third control plane, or go down to one.';
    const waiting = jobs.flat(2).filter((one) => mustWait(one) && one.verb !== 'drain');
    return {
        allowed: jobs.filter((job) => !job.flat().some(mustWait)),
        postponed: waiting.map(({ subject, verb, reason }) => ({
            subject,
            message: `${verb} (${reason}) is put off, to spare etcd's quorum. ${wayOut}`,
        })),
    };
}


/***/ }),

/***/ 65395:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   P6: () => (/* binding */ resumable),
/* harmony export */   oU: () => (/* binding */ pendingRestore),
/* harmony export */   un: () => (/* binding */ unfinishedRestore)
/* harmony export */ });
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(49110);
/* harmony import */ var _surveyed_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(67441);
/* harmony import */ var _quorum_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(12021);
// Marks on the control planes keep `up` away during a restore, and tell a second run how far the first has got.



/** The newest restore, unless it has finished. A node that missed its end may still bear an early mark of it. */
function pendingRestore(survey) {
    const marks = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_0__/* .everyone */ .sz)(survey)
        .map(({ facts }) => facts?.restore)
        .filter(_system_collections_js__WEBPACK_IMPORTED_MODULE_2__/* .isDefined */ .O9);
    const newest = marks
        .map(({ at }) => at)
        .sort()
        .at(-1);
    const inPhase = (wanted) => marks.find(({ at, phase }) => at === newest && phase === wanted);
    if (!inPhase('finished'))
        return inPhase('restored') ?? inPhase('begun') ?? inPhase('cleared');
    // Only the last mark is missing. A node that has left etcd since would hold the restore up for ever.
    const seed = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_0__/* .everyone */ .sz)(survey).find(({ facts }) => facts?.restore === inPhase('restored'));
    return survey.live && !seed?.member ? undefined : inPhase('restored');
}
function unfinishedRestore(survey) {
    const { source } = pendingRestore(survey) ?? {};
    const message = `a restore from ${source ?? ''} was left unfinished, so nothing is started. Run \`restore\` again: it resumes.`;
    return source === undefined ? [] : [{ subject: 'cluster', message }];
}
/** The node that an earlier run has restored. If that cluster has lost its quorum since, the restore begins again. */
function resumable(source, survey) {
    const pending = pendingRestore(survey);
    const troubles = [...(0,_quorum_js__WEBPACK_IMPORTED_MODULE_1__/* .lostQuorum */ .iR)(survey), ...(0,_quorum_js__WEBPACK_IMPORTED_MODULE_1__/* .doubtfulQuorum */ .Pp)(survey)];
    if (pending?.phase !== 'restored' || pending.source !== source.name || troubles.length > 0)
        return undefined;
    return (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_0__/* .controlPlanesOf */ .IZ)(survey)
        .filter(_surveyed_js__WEBPACK_IMPORTED_MODULE_0__/* .holdsData */ .VU)
        .find(({ facts }) => facts.restore === pending);
}


/***/ }),

/***/ 26383:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Hn: () => (/* binding */ hookStages),
/* harmony export */   Si: () => (/* binding */ learnerFirst),
/* harmony export */   Wd: () => (/* binding */ isLearner),
/* harmony export */   Xc: () => (/* binding */ serviceSteps),
/* harmony export */   Xu: () => (/* binding */ groundwork),
/* harmony export */   Yq: () => (/* binding */ foundingStages),
/* harmony export */   nC: () => (/* binding */ revivalStages),
/* harmony export */   oB: () => (/* binding */ drained),
/* harmony export */   rO: () => (/* binding */ backupStage),
/* harmony export */   zq: () => (/* binding */ ailingFirst)
/* harmony export */ });
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(49110);
/* harmony import */ var _spec_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(6857);
/* harmony import */ var _surveyed_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(67441);
/* harmony import */ var _care_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(7417);
/* harmony import */ var _step_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(56430);
// Runs of stages that several plans are made of.





function foundingStages(spec, survey) {
    const nodes = survey.nodes.filter(_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isSeen */ .U4);
    const controlPlanes = nodes.filter(_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isControlPlane */ .gx);
    // A founder that was interrupted may already have made the certificate authority.
    const founder = controlPlanes.find(({ facts }) => facts.founding) ?? controlPlanes[0];
    if (!founder)
        return [];
    const others = nodes.filter((node) => node !== founder);
    const reason = founder.facts.founding ? 'an earlier run began to' : 'no control plane holds a cluster';
    return [
        ...groundwork(spec, nodes),
        _care_js__WEBPACK_IMPORTED_MODULE_2__/* .installation */ .pK(founder),
        [(0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .step */ .PM)(founder, 'found', reason), ...others.flatMap(_care_js__WEBPACK_IMPORTED_MODULE_2__/* .installation */ .pK)],
        ...withLast((0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .singly */ .Zw)(others.filter(_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isControlPlane */ .gx).map(_care_js__WEBPACK_IMPORTED_MODULE_2__/* .joining */ .bU)), others.filter((node) => !(0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .isControlPlane */ .gx)(node)).map(_care_js__WEBPACK_IMPORTED_MODULE_2__/* .joining */ .bU)),
    ];
}
/** While the API is down, nothing is known of Nodes, so only the members are brought back, each at its own version. */
function revivalStages(survey) {
    const nodes = survey.nodes.filter(_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .holdsData */ .VU).filter((node) => !_care_js__WEBPACK_IMPORTED_MODULE_2__/* .hasMoved */ .Q2(node));
    const service = serviceSteps(survey, nodes);
    const wakes = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .keepersOf */ .Pb)(survey)
        .filter((node) => survey.leavers.includes(node) && !node.health?.voting)
        .map((node) => (0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .step */ .PM)(node, 'wake', 'it is to leave, but etcd may need it for a quorum until then'));
    return [nodes.flatMap(_care_js__WEBPACK_IMPORTED_MODULE_2__/* .installation */ .pK), [...service.starts, ...wakes], ...(0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .singly */ .Zw)(service.controlPlaneRestarts)];
}
function serviceSteps(survey, nodes) {
    const steps = ailingFirst(nodes).flatMap((node) => _care_js__WEBPACK_IMPORTED_MODULE_2__/* .service */ .eu(survey, node));
    return {
        starts: steps.filter(({ verb }) => verb === 'start' || verb === 'await'),
        updates: steps.filter(({ verb }) => verb === 'update'),
        controlPlaneRestarts: steps.filter(({ disturbs }) => disturbs === 'control-plane'),
        workerRestarts: steps.filter(({ disturbs }) => disturbs === 'worker'),
    };
}
/** Restarting a control plane that is already ailing costs the least. */
function ailingFirst(nodes) {
    return nodes.toSorted((a, b) => Number(a.health?.serving ?? true) - Number(b.health?.serving ?? true));
}
/** etcd takes one learner at a time, so a join that was interrupted goes first. */
function learnerFirst(nodes) {
    return nodes.toSorted((a, b) => Number(isLearner(b)) - Number(isLearner(a)));
}
function isLearner({ facts, member }) {
    return facts.holds === 'unfinished' && member !== undefined;
}
function groundwork(spec, nodes) {
    return [nodes.flatMap(_care_js__WEBPACK_IMPORTED_MODULE_2__/* .preparation */ .u$), ...hookStages(spec, nodes)];
}
/** Each hook on all its nodes together, in the order of the settings. */
function hookStages(spec, nodes) {
    const byHook = (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_4__/* .groupBy */ .$z)(nodes.flatMap((node) => _care_js__WEBPACK_IMPORTED_MODULE_2__/* .hooks */ .JL(spec, node)), ({ hook }) => hook);
    return spec.hooks.map((hook) => byHook.get((0,_spec_js__WEBPACK_IMPORTED_MODULE_0__/* .hookId */ .Xw)(hook)) ?? []);
}
/** The steps, with the node's pods out of the way meanwhile. Those of a lone node have nowhere to go. */
function drained(survey, node, steps, done) {
    if (steps.length === 0 || (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_1__/* .everyone */ .sz)(survey).length === 1)
        return [...steps];
    return [
        (0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .step */ .PM)(node, 'drain', `it is to be ${done}`, node.spec.role),
        ...steps,
        (0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .step */ .PM)(node, 'uncordon', `it was ${done}`),
    ];
}
function backupStage(spec, occasion) {
    return [{ ...(0,_step_js__WEBPACK_IMPORTED_MODULE_3__/* .step */ .PM)(spec, 'backup', occasion.replace('-', ' the ')), occasion }];
}
function withLast(stages, steps) {
    return [...stages.slice(0, -1), [...(stages.at(-1) ?? []), ...steps]];
}


/***/ }),

/***/ 56430:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   B_: () => (/* binding */ stepsOf),
/* harmony export */   PM: () => (/* binding */ step),
/* harmony export */   XC: () => (/* binding */ planOf),
/* harmony export */   Y6: () => (/* binding */ reported),
/* harmony export */   Zw: () => (/* binding */ singly)
/* harmony export */ });
function planOf({ stages = [], ...parts }) {
    const blank = {
        refusals: [],
        worthWaiting: false,
        losses: [],
        provisional: false,
        foreseen: [],
        errors: [],
        findings: [],
    };
    return { ...blank, ...parts, stages: stages.filter((stage) => stage.length > 0) };
}
function step({ name }, verb, reason, disturbs = 'nothing') {
    return { subject: name, verb, reason, disturbs };
}
function stepsOf({ stages, foreseen }) {
    return [...stages, ...foreseen].flat();
}
function singly(steps) {
    return steps.map((one) => [one]);
}
function reported({ subject, verb, reason, disturbs, loses }) {
    return { subject, verb, reason, disturbs, loses };
}


/***/ }),

/***/ 72694:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Ch: () => (/* binding */ upgradeSteps),
/* harmony export */   LI: () => (/* binding */ upgradeIsNew),
/* harmony export */   eU: () => (/* binding */ lags),
/* harmony export */   kS: () => (/* binding */ versionRefusals),
/* harmony export */   x4: () => (/* binding */ versionsOf)
/* harmony export */ });
/* harmony import */ var semver__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(62088);
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(49110);
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(89092);
/* harmony import */ var _surveyed_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(67441);
/* harmony import */ var _departures_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(88781);
/* harmony import */ var _stages_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(26383);
/* harmony import */ var _step_js__WEBPACK_IMPORTED_MODULE_6__ = __webpack_require__(56430);
/* harmony import */ var _ways_out_js__WEBPACK_IMPORTED_MODULE_7__ = __webpack_require__(25653);
// Which nodes lag behind the version that is wanted, and whether they may take it.








/** Two, when an upgrade was cut off between sending the release and restarting. */
function versionsOf(node) {
    const reportedVersion = node.facts.running ? node.registration?.version : undefined;
    return (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_5__/* .unique */ .Am)([reportedVersion, (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_2__/* .installedVersion */ .nU)(node)].filter(_system_collections_js__WEBPACK_IMPORTED_MODULE_5__/* .isDefined */ .O9)).filter((version) => semver__WEBPACK_IMPORTED_MODULE_0__.valid(version));
}
function lags(survey, node) {
    return versionsOf(node).some((version) => version !== survey.version);
}
/** No control plane has begun. Later, a backup would no longer be one to go back to. */
function upgradeIsNew(survey) {
    return (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_2__/* .keepersOf */ .Pb)(survey).every((node) => !versionsOf(node).includes(survey.version));
}
function upgradeSteps(survey, node) {
    const reason = `it goes from ${versionsOf(node)[0] ?? 'no version'} to ${survey.version}`;
    return (0,_stages_js__WEBPACK_IMPORTED_MODULE_4__/* .drained */ .oB)(survey, node, [(0,_step_js__WEBPACK_IMPORTED_MODULE_6__/* .step */ .PM)(node, 'upgrade', reason, node.spec.role)], 'upgraded');
}
function versionRefusals(survey) {
    const nodes = survey.nodes.filter(_surveyed_js__WEBPACK_IMPORTED_MODULE_2__/* .holdsData */ .VU).filter(({ estranged }) => !estranged);
    // Those that leave serve beside the upgraded ones for a while. For one that is left behind, leaving is the cure.
    const serving = (0,_surveyed_js__WEBPACK_IMPORTED_MODULE_2__/* .keepersOf */ .Pb)(survey).filter((node) => (0,_departures_js__WEBPACK_IMPORTED_MODULE_3__/* .isAtWork */ .pG)(node) && !versionsOf(node).some((version) => isLeftBehind(survey, version)));
    const obstacles = (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_5__/* .groupBy */ .$z)((0,_system_collections_js__WEBPACK_IMPORTED_MODULE_5__/* .unique */ .Am)([...nodes, ...serving]), (node) => versionsOf(node).flatMap((version) => obstacleFrom(survey, node, version) ?? [])[0]);
    return [...obstacles].map(([message, group]) => ({ subject: (0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .andList */ .cM)((0,_surveyed_js__WEBPACK_IMPORTED_MODULE_2__/* .namesOf */ .eZ)(group)), message }));
}
/** As when a node was off during two upgrades: no version in the settings would suit both it and the others. */
function isLeftBehind(survey, version) {
    return semver__WEBPACK_IMPORTED_MODULE_0__.minor((0,_surveyed_js__WEBPACK_IMPORTED_MODULE_2__/* .runningVersion */ .c1)(survey) ?? version) > semver__WEBPACK_IMPORTED_MODULE_0__.minor(version) + 1;
}
function obstacleFrom(survey, { name, health }, running) {
    const { version, leastEtcd } = survey;
    const [from, to] = [semver__WEBPACK_IMPORTED_MODULE_0__.minor(running), semver__WEBPACK_IMPORTED_MODULE_0__.minor(version)];
    const newestOf = (minor) => `the newest v${semver__WEBPACK_IMPORTED_MODULE_0__.major(running)}.${minor}`;
    if (semver__WEBPACK_IMPORTED_MODULE_0__.compareBuild(version, running) < 0) {
        return (`the version is ${running}, and a cluster cannot go back to ${version}. ` +
            `Ask for ${running} or later, or \`restore\` a backup from before the upgrade.`);
    }
    if (to > from + 1) {
        const wayOut = isLeftBehind(survey, running)
            ? `The control planes are past ${newestOf(from + 1)}, so it must join afresh: ${(0,_ways_out_js__WEBPACK_IMPORTED_MODULE_7__/* .rebuilding */ .M7)([name])}.`
            : `Upgrade to ${newestOf(from + 1)} first.`;
        return `the version is ${running}, and ${version} would skip a minor version. ${wayOut}`;
    }
    const { etcdVersion } = health ?? {};
    if (to > from && leastEtcd !== undefined && etcdVersion !== undefined && semver__WEBPACK_IMPORTED_MODULE_0__.lt(etcdVersion, leastEtcd)) {
        return (`etcd is ${etcdVersion}, and the etcd of ${version} can follow only ${leastEtcd} or later. ` +
            `Upgrade to ${newestOf(from)} first.`);
    }
    return undefined;
}


/***/ }),

/***/ 25653:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   AN: () => (/* binding */ REBUILD_ALL),
/* harmony export */   M7: () => (/* binding */ rebuilding),
/* harmony export */   Xh: () => (/* binding */ UNINSTALL),
/* harmony export */   xj: () => (/* binding */ RESTORE_OR_REBUILD)
/* harmony export */ });
// The advice that several refusals share.
const RESTORE_OR_REBUILD = '`restore` a backup, or start over with `rebuild` and `nodes: all`';
const REBUILD_ALL = 'Put the setting back, or make the cluster afresh: `rebuild` with `nodes: all`.';
const UNINSTALL = 'run the uninstall script in its /usr/local/bin (on Talos, `talosctl reset`), which erases its cluster data';
const rebuilding = (names) => `\`rebuild\` with \`nodes: ${names.join(',')}\``;


/***/ }),

/***/ 55519:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Bz: () => (/* binding */ referenceOf),
/* harmony export */   CI: () => (/* binding */ partsOf),
/* harmony export */   E4: () => (/* binding */ versionOf),
/* harmony export */   MU: () => (/* binding */ isRelease),
/* harmony export */   QP: () => (/* binding */ typeOf)
/* harmony export */ });
/* harmony import */ var _api_objects_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(3211);
/* harmony import */ var _api_releases_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(25957);
/* harmony import */ var _spec_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(6857);



const partsOf = ({ stages }) => stages.flat();
const isRelease = (part) => part.type === 'release';
function referenceOf(part) {
    if (part.type === 'hook') {
        return { apiVersion: 'homelab-k8s/v1', kind: 'Hook', namespace: 'default', name: (0,_spec_js__WEBPACK_IMPORTED_MODULE_1__/* .hookId */ .Xw)(part) };
    }
    return isRelease(part) ? (0,_api_releases_js__WEBPACK_IMPORTED_MODULE_0__/* .releaseReference */ .H)(part) : (0,_api_objects_js__WEBPACK_IMPORTED_MODULE_2__/* .referenceTo */ .Po)(part.object);
}
function typeOf({ apiVersion }) {
    return apiVersion === 'homelab-k8s/v1' ? 'hook' : apiVersion === 'helm.sh/v3' ? 'release' : 'object';
}
function versionOf(addOn) {
    return addOn.version ?? partsOf(addOn).find(isRelease)?.chart.version;
}


/***/ }),

/***/ 18373:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  F: () => (/* binding */ findEdits),
  B: () => (/* binding */ undoEditsTo)
});

// EXTERNAL MODULE: external "node:path/posix"
var posix_ = __webpack_require__(53916);
// EXTERNAL MODULE: ./.compiled/system/errors.js
var errors = __webpack_require__(72804);
// EXTERNAL MODULE: ./.compiled/system/text.js
var system_text = __webpack_require__(89092);
// EXTERNAL MODULE: ./.compiled/cluster/api/kubernetes.js
var kubernetes = __webpack_require__(98067);
// EXTERNAL MODULE: ./.compiled/cluster/api/objects.js
var api_objects = __webpack_require__(3211);
// EXTERNAL MODULE: ./.compiled/cluster/api/releases.js
var api_releases = __webpack_require__(25957);
// EXTERNAL MODULE: ./.compiled/cluster/platform/add-on.js
var add_on = __webpack_require__(55519);
// EXTERNAL MODULE: external "node:util"
var external_node_util_ = __webpack_require__(57975);
// EXTERNAL MODULE: ./.compiled/system/collections.js
var collections = __webpack_require__(49110);
;// CONCATENATED MODULE: ./.compiled/cluster/platform/fields.js
// The fields of a Kubernetes object: which differ, and who wrote them. It names fields, never values.


/** By the names that they go by in managedFields. Within k3s, Kubernetes' own controllers are all "k3s". */
const CONTROLLER = /controller|manager|operator|injector|webhook|^k3s$|^kube-(apiserver|vip)/i;
/** Other kubectl commands, such as apply and rollout, also write fields that nobody chose. */
const HAND = /^kubectl-(edit|patch|set)$/;
const WORKLOAD_APIS = ['v1', 'apps/v1', 'batch/v1'];
function writtenBy(writer, { metadata: { managedFields = [] } }) {
    return managedFields.flatMap(({ manager, fieldsV1 = {} }) => (writer.test(manager) ? [{ ...fieldsV1 }] : []));
}
function keysIn(step) {
    return step.startsWith('k:') ? JSON.parse(step.slice(2)) : {};
}
/** A manifest may leave out a key that has a default, such as a port's protocol. */
function isItem(step, item) {
    const keys = Object.entries(keysIn(step));
    return (0,collections/* isRecord */.u4)(item) && keys.length > 0 && keys.every(([key, value]) => (item[key] ?? value) === value);
}
/** What is this tool's to keep of an object: no status, no nulls, and no field that a controller has taken over. */
function ownPart(wanted, live) {
    const content = withoutNulls({ ...wanted, status: null, metadata: { ...wanted.metadata, namespace: null } });
    return writtenBy(CONTROLLER, live).reduce((rest, owned) => without(rest, owned), content);
}
function withoutNulls(value) {
    if (Array.isArray(value))
        return value.map(withoutNulls);
    if (!(0,collections/* isRecord */.u4)(value))
        return value;
    const entries = Object.entries(value).filter(([, field]) => field !== null && field !== undefined);
    return Object.fromEntries(entries.map(([name, field]) => [name, withoutNulls(field)]));
}
function without(value, owned, keys = []) {
    if (Array.isArray(value)) {
        return value.map((item) => {
            const [step, within] = Object.entries(owned).find(([candidate]) => isItem(candidate, item)) ?? [];
            return step && (0,collections/* isRecord */.u4)(within) ? without(item, within, Object.keys(keysIn(step))) : item;
        });
    }
    if (!(0,collections/* isRecord */.u4)(value))
        return value;
    const entries = Object.entries(value).flatMap(([name, field]) => {
        const within = owned[`f:${name}`];
        if (!(0,collections/* isRecord */.u4)(within) || keys.includes(name))
            return [[name, field]];
        return Object.keys(within).length === 0 ? [] : [[name, without(field, within)]];
    });
    return Object.fromEntries(entries);
}
const below = (path, name) => (path === '' ? name : `${path}.${name}`);
function byName(list) {
    const names = list.flatMap((item) => ((0,collections/* isRecord */.u4)(item) && typeof item.name === 'string' ? [item.name] : []));
    return (0,collections/* unique */.Am)(names).length === list.length ? new Map(names.map((name, index) => [name, list[index]])) : undefined;
}
/** Whether `live` has all that `wanted` says, letter for letter. It may have more, as the API fills defaults in. */
function covers(live, wanted) {
    if (Array.isArray(wanted)) {
        const items = Array.isArray(live) ? live : [];
        return items.length === wanted.length && wanted.every((item, index) => covers(items[index], item));
    }
    if (!(0,collections/* isRecord */.u4)(wanted))
        return live === wanted;
    return Object.entries(wanted).every(([name, field]) => covers((0,collections/* isRecord */.u4)(live) ? live[name] : undefined, field));
}
/**
 * The part of `wanted` that a patch must carry. A patch merges ports by their number alone, so one that repeated
 * port 53 for TCP and for UDP would spoil a list that is as it should be.
 */
function patchFor(live, wanted) {
    // Other kinds take a list whole, so its items must stay whole.
    return lacking(live, wanted, WORKLOAD_APIS.includes(live.apiVersion) ? ['containers', 'initContainers'] : []);
}
/** The items of the lists in `merged` are matched by name. */
function lacking(live, wanted, merged) {
    const partOf = (name, has, wants) => {
        if ((0,collections/* isRecord */.u4)(wants))
            return (0,collections/* isRecord */.u4)(has) ? lacking(has, wants, merged) : wants;
        if (!merged.includes(name) || !Array.isArray(has) || !Array.isArray(wants))
            return wants;
        const present = byName(has);
        return wants.filter(collections/* isRecord */.u4).map((item) => {
            const counterpart = present?.get(String(item.name));
            return counterpart ? { name: item.name, ...lacking(counterpart, item, []) } : item;
        });
    };
    const entries = Object.entries(wanted).flatMap(([name, wants]) => {
        const has = (0,collections/* isRecord */.u4)(live) ? live[name] : undefined;
        return covers(has, wants) ? [] : [[name, partOf(name, has, wants)]];
    });
    return Object.fromEntries(entries);
}
/** Between two versions of an object that both come from the API. */
function differingFields(one, other) {
    const content = ({ metadata: { labels, annotations }, ...rest }) => ({
        ...rest,
        metadata: { labels: { ...labels }, annotations: { ...annotations } },
        status: undefined,
    });
    return differences(content(one), content(other), '');
}
function differences(one, other, path) {
    if ((0,external_node_util_.isDeepStrictEqual)(one, other))
        return [];
    if ((0,collections/* isRecord */.u4)(one) && (0,collections/* isRecord */.u4)(other)) {
        return Object.keys({ ...one, ...other }).flatMap((name) => differences(one[name], other[name], below(path, name)));
    }
    const [these, those] = [one, other].map((list) => (Array.isArray(list) ? byName(list) : undefined));
    if (!these || !those)
        return [path];
    return (0,collections/* unique */.Am)([...these.keys(), ...those.keys()]).flatMap((name) => differences(these.get(name), those.get(name), `${path}[${name}]`));
}
/** What kubectl has added beside the wanted fields. Labels and annotations are anybody's to add. */
function addedFields(wanted, live) {
    // The API keeps a Secret's stringData as data.
    const content = (0,collections/* isRecord */.u4)(wanted.stringData)
        ? { ...wanted, data: { ...wanted.data, ...wanted.stringData } }
        : wanted;
    return (0,collections/* unique */.Am)(writtenBy(HAND, live).flatMap((owned) => beyond(content, { ...owned, 'f:metadata': null, 'f:status': null }, '')));
}
function beyond(wanted, owned, path) {
    return Object.entries(owned).flatMap(([step, within]) => {
        if (!(0,collections/* isRecord */.u4)(within) || !/^[fk]:/.test(step))
            return [];
        const [value, place] = step.startsWith('f:')
            ? [(0,collections/* isRecord */.u4)(wanted) ? wanted[step.slice(2)] : undefined, below(path, step.slice(2))]
            : [[wanted].flat().find((item) => isItem(step, item)), `${path}[${Object.values(keysIn(step)).join()}]`];
        return value === undefined || value === null ? [place] : beyond(value, within, place);
    });
}

;// CONCATENATED MODULE: ./.compiled/cluster/platform/edits.js
// What has been done by hand to the add-ons' objects. Pulumi sees nothing inside a Helm release.








/** These are cleared away once they have run. */
const PASSING_KINDS = ['Job', 'Pod'];
const AT_ONCE = 8;
/** By the IDs of the parts. */
async function findEdits(api, parts, releases) {
    const locate = (0,api_objects/* locator */.fl)(api);
    const objectsIn = async (part, id) => {
        const release = releases.get(id);
        return part.type === 'object' ? [part.object] : release?.status === 'deployed' ? (0,api_releases/* objectsOf */.iZ)(api, release) : [];
    };
    const ids = parts.map((part) => (0,api_objects/* idOf */.TH)((0,add_on/* referenceOf */.Bz)(part)));
    const objects = await Promise.all(parts.map((part, index) => objectsIn(part, ids[index] ?? '')));
    const found = objects.map((list) => list.map((object) => ({ object, edits: [] })));
    // A request's time runs while it waits for a connection, so hundreds must not be sent at once.
    const queue = found.flat().values();
    await Promise.all(Array.from({ length: AT_ONCE }, async () => {
        for (const one of queue)
            one.edits = await editsOf(api, locate, one.object);
    }));
    return new Map(ids.map((id, index) => [id, found[index]?.flatMap(({ edits }) => edits) ?? []]));
}
async function undoEditsTo(api, objects) {
    const locate = (0,api_objects/* locator */.fl)(api);
    for (const object of objects) {
        for (const { what, undo, uncertain } of await editsOf(api, locate, object)) {
            if (uncertain)
                throw new Error(what);
            await undo?.();
        }
    }
}
async function editsOf(api, locate, wanted) {
    const reference = (0,api_objects/* referenceTo */.Po)(wanted);
    const name = (0,api_objects/* describeReference */.P5)(reference);
    try {
        const path = await locate(reference);
        const live = path === undefined ? undefined : await api.find(path);
        if (path === undefined || !live) {
            return PASSING_KINDS.includes(wanted.kind)
                ? []
                : [{ what: `${name} was deleted`, undo: () => recreate(api, wanted) }];
        }
        const added = addedFields(wanted, live);
        const edits = [
            ...(await changesTo(api, path, live, ownPart(wanted, live))),
            ...(added.length > 0
                ? [{ what: `has gained ${(0,system_text/* some */.zN)(added, ', ')}. Remove that, or put it in the settings` }]
                : []),
        ];
        const title = (0,api_objects/* describeReference */.P5)((0,api_objects/* referenceTo */.Po)({ ...wanted, metadata: live.metadata }));
        return edits.map((edit) => ({ ...edit, what: `${title} ${edit.what}` }));
    }
    catch (error) {
        return [{ what: `${name} cannot be compared: ${(0,errors/* messageOf */.bD)(error)}`, uncertain: true }];
    }
}
async function changesTo(api, path, live, wanted) {
    if (covers(live, wanted))
        return [];
    const patch = patchFor(live, wanted);
    try {
        // Only the API knows that 0.5 and 500m are the same, so it is asked what putting the object back would change.
        const fields = differingFields(live, await api.overlay(path, patch, { dryRun: true }));
        return fields.length > 0
            ? [{ what: `differs in ${(0,system_text/* some */.zN)(fields, ', ')}`, undo: () => api.overlay(path, patch) }]
            : [];
    }
    catch (error) {
        if (!(error instanceof kubernetes/* ApiError */.hD))
            throw error;
        // The API's own words, or those of a webhook that it asked, would quote the values.
        // eslint-disable-next-line preserve-caught-error
        if (error.status !== 422)
            throw new Error(`the Kubernetes API answered ${error.status} to a dry run`);
        return [{ what: 'differs in a way that cannot be undone in place. Delete it, and `up` makes it anew' }];
    }
}
async function recreate(api, object) {
    // Its definition may have been put back only now.
    const path = await (0,api_objects/* locator */.fl)(api)((0,api_objects/* referenceTo */.Po)(object));
    if (path === undefined)
        throw new Error(`the cluster does not know the kind ${object.kind}`);
    await api.create((0,posix_.dirname)(path), object).catch((error) => {
        if (!(0,kubernetes/* isApiError */.d7)(error, 409))
            throw error;
    });
}


/***/ }),

/***/ 31491:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Y: () => (/* binding */ clusterRecord),
/* harmony export */   z: () => (/* binding */ knownNodes)
/* harmony export */ });
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(9691);

const knownNode = zod__WEBPACK_IMPORTED_MODULE_0__/* .object */ .Ikc({
    name: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP(),
    role: zod__WEBPACK_IMPORTED_MODULE_0__/* ["enum"] */ .k5n(['control-plane', 'worker']),
    address: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP(),
    port: zod__WEBPACK_IMPORTED_MODULE_0__/* .number */ .aig(),
    user: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP(),
    nodeIp: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP(),
});
/** What state remembers of a cluster. It helps to recognise things, and is never trusted to say what runs. */
const clusterRecord = zod__WEBPACK_IMPORTED_MODULE_0__/* .object */ .Ikc({
    clusterId: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP(),
    authority: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP(),
    nodes: zod__WEBPACK_IMPORTED_MODULE_0__/* .array */ .YOg(knownNode),
});
function knownNodes(registrations) {
    return registrations.flatMap(({ name, role, managed, nodeIps: [nodeIp = ''] }) => managed ? [{ name, role, address: managed.address, port: managed.port, user: managed.user, nodeIp }] : []);
}


/***/ }),

/***/ 6857:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   TN: () => (/* binding */ keyOf),
/* harmony export */   XY: () => (/* binding */ takesPods),
/* harmony export */   Xw: () => (/* binding */ hookId),
/* harmony export */   eh: () => (/* binding */ formatTaint),
/* harmony export */   lL: () => (/* binding */ API_PORT),
/* harmony export */   o9: () => (/* binding */ CONTROL_PLANE_TAINT)
/* harmony export */ });
/* harmony import */ var _system_address_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(92583);
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(89092);


const API_PORT = 6443;
/** Tells listed nodes apart, wherever DHCP has put them. */
function keyOf(node) {
    return node.name ?? (node.port === 22 ? node.address : (0,_system_address_js__WEBPACK_IMPORTED_MODULE_0__/* .hostPort */ .QL)(node));
}
const CONTROL_PLANE_TAINT = { key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' };
function takesPods({ taints }) {
    return taints.every(({ key }) => key !== CONTROL_PLANE_TAINT.key);
}
/** A hook is known by its text, so that it runs again when that changes. */
function hookId({ run }) {
    return (0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .sha256 */ .sc)(run).slice(0, 16);
}
function formatTaint({ key, value, effect }) {
    return `${key}${value ? `=${value}` : ''}:${effect}`;
}


/***/ }),

/***/ 67441:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   IZ: () => (/* binding */ controlPlanesOf),
/* harmony export */   Pb: () => (/* binding */ keepersOf),
/* harmony export */   U4: () => (/* binding */ isSeen),
/* harmony export */   VU: () => (/* binding */ holdsData),
/* harmony export */   Yu: () => (/* binding */ isUnheard),
/* harmony export */   c1: () => (/* binding */ runningVersion),
/* harmony export */   eZ: () => (/* binding */ namesOf),
/* harmony export */   fi: () => (/* binding */ isUnfounded),
/* harmony export */   gx: () => (/* binding */ isControlPlane),
/* harmony export */   lm: () => (/* binding */ strayMembers),
/* harmony export */   nU: () => (/* binding */ installedVersion),
/* harmony export */   rj: () => (/* binding */ sharedAssignment),
/* harmony export */   sz: () => (/* binding */ everyone),
/* harmony export */   vO: () => (/* binding */ authorityOf),
/* harmony export */   xv: () => (/* binding */ isJoining),
/* harmony export */   zv: () => (/* binding */ recordOf)
/* harmony export */ });
/* harmony import */ var semver__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(62088);
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(49110);
/* harmony import */ var _record_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(31491);
// What a survey found, as plain data, and the small questions that the plan asks of it.



const isControlPlane = (node) => node.spec.role === 'control-plane';
const isSeen = (node) => node.facts !== undefined;
const holdsData = (node) => node.facts?.holds === 'data';
const isJoining = (node) => node.facts?.holds === 'nothing' || node.facts?.holds === 'unfinished';
/** It may be anything, since it did not answer or was not asked. */
const isUnheard = (node) => node.absence?.kind === 'silent' || node.absence?.kind === 'away';
const namesOf = (nodes) => nodes.map(({ name }) => name);
function everyone({ nodes, leavers }) {
    return [...nodes, ...leavers];
}
/** Those that are listed as such. */
function controlPlanesOf({ nodes }) {
    return nodes.filter(isControlPlane);
}
/** The hosts that hold the cluster's own data now, whatever the settings would make of them. */
function keepersOf(roster) {
    return everyone(roster)
        .filter(holdsData)
        .filter(({ health, estranged }) => health !== undefined && !estranged);
}
/** No control plane that answers holds cluster data. */
function isUnfounded(roster) {
    return keepersOf(roster).length === 0;
}
function authorityOf(roster) {
    return keepersOf(roster).find(({ facts }) => facts.authority)?.facts.authority;
}
/** The newest that a control plane has. */
function runningVersion(roster) {
    const versions = everyone(roster)
        .filter(({ facts, estranged }) => isInstalledControlPlane(facts) && !estranged)
        .map(installedVersion)
        .filter(_system_collections_js__WEBPACK_IMPORTED_MODULE_2__/* .isDefined */ .O9);
    return versions.sort((a, b) => semver__WEBPACK_IMPORTED_MODULE_0__.compareBuild(b, a))[0];
}
function isInstalledControlPlane(facts) {
    return facts?.installedAs === 'control-plane' && facts.holds !== 'nothing';
}
function installedVersion({ facts, registration }) {
    return [facts?.version, registration?.version].find((version) => semver__WEBPACK_IMPORTED_MODULE_0__.valid(version));
}
/** What state should remember of the cluster as it was found. */
function recordOf(survey) {
    const { live } = survey;
    return (live && { clusterId: live.clusterId, authority: authorityOf(survey) ?? '', nodes: (0,_record_js__WEBPACK_IMPORTED_MODULE_1__/* .knownNodes */ .z)(live.registrations) });
}
/** etcd members that run on no node that is known. */
function strayMembers(survey) {
    return (survey.members ?? []).filter(({ id }) => !everyone(survey).some(({ member }) => member?.id === id));
}
/** Everything in an assignment but the node's name. */
function sharedAssignment(survey) {
    return {
        version: survey.version,
        secrets: survey.secrets,
        fixed: survey.fixed,
        authority: authorityOf(survey),
        controlPlaneIps: controlPlanesOf(survey)
            .sort((a, b) => Number(b.health?.serving ?? false) - Number(a.health?.serving ?? false))
            .map(({ nodeIp }) => nodeIp),
        subnets: [...new Set(survey.nodes.flatMap(({ facts }) => facts?.subnets ?? []))].sort(),
    };
}


/***/ }),

/***/ 77976:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   $q: () => (/* binding */ parseName),
/* harmony export */   DB: () => (/* binding */ parseSize),
/* harmony export */   E9: () => (/* binding */ parseDuration),
/* harmony export */   GN: () => (/* binding */ parseCidr),
/* harmony export */   J5: () => (/* binding */ parseLabelValue),
/* harmony export */   OY: () => (/* binding */ parseInterfaceName),
/* harmony export */   V4: () => (/* binding */ parsePublicKeys),
/* harmony export */   VM: () => (/* binding */ parseLabelKey),
/* harmony export */   Xq: () => (/* binding */ formatSize),
/* harmony export */   be: () => (/* binding */ splitNode),
/* harmony export */   dF: () => (/* binding */ parseMac),
/* harmony export */   kR: () => (/* binding */ parseTaint),
/* harmony export */   or: () => (/* binding */ parseAddress),
/* harmony export */   pz: () => (/* binding */ parsePort),
/* harmony export */   r5: () => (/* binding */ parseIp),
/* harmony export */   tN: () => (/* binding */ parseUser)
/* harmony export */ });
/* harmony import */ var _plan_preflight_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(93433);
/* harmony import */ var _system_address_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(92583);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(2150);
// Parsers of single values. Each returns one spelling for all the ways of writing it, or throws what it expected.



const DNS_NAME = /^(?=.{1,253}$)([a-z0-9_]([a-z0-9_-]{0,61}[a-z0-9])?\.)*[a-z]([a-z0-9_-]{0,61}[a-z0-9])?$/i;
// Whoever writes `ssh-jump: none` does not mean a host of that name.
const NOT_A_HOST = /^(true|false|yes|no|on|off|none|null)$/i;
const LABEL_NAME = '[A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?';
const LABEL_KEY = new RegExp(`^([a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?/)?${LABEL_NAME}$`);
const LABEL_VALUE = new RegExp(`^(${LABEL_NAME})?$`);
const EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];
const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000 };
const LONGEST_DURATION_MS = 24 * 3_600_000;
function parseIp(text) {
    const bare = text.replace(/^\[(.*)\]$/, '$1');
    if ((0,_system_address_js__WEBPACK_IMPORTED_MODULE_1__/* .familyOf */ .Ap)(bare) && !/[/%]/.test(bare))
        return (0,_system_address_js__WEBPACK_IMPORTED_MODULE_1__/* .canonical */ .$N)(bare);
    if (/^[\d.]+$/.test(bare) && /(^|\.)0\d/.test(bare)) {
        throw new Error(`${bare} has a leading zero, which some programs read as octal; write it without`);
    }
    throw (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .unexpected */ .os)('an IP address', text);
}
function parseAddress(text) {
    if (/^[\d.]+$|:/.test(text))
        return parseIp(text);
    const name = text.replace(/\.$/, '');
    if (!DNS_NAME.test(name) || NOT_A_HOST.test(name))
        throw (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .unexpected */ .os)('an IP address or a DNS name', text);
    return name.toLowerCase();
}
function parseCidr(text) {
    const [, address = '', prefix = ''] = /^(.+)\/(\d{1,3})$/.exec(text) ?? [];
    if (!(0,_system_address_js__WEBPACK_IMPORTED_MODULE_1__/* .familyOf */ .Ap)(address) || Number(prefix) > ((0,_system_address_js__WEBPACK_IMPORTED_MODULE_1__/* .familyOf */ .Ap)(address) === 'IPv4' ? 32 : 128)) {
        throw (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .unexpected */ .os)('a range such as 10.42.0.0/16', text);
    }
    const cidr = `${parseIp(address)}/${Number(prefix)}`;
    if ((0,_system_address_js__WEBPACK_IMPORTED_MODULE_1__/* .networkOf */ .Af)(cidr) !== cidr)
        throw (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .unexpected */ .os)(`the start of its range, ${(0,_system_address_js__WEBPACK_IMPORTED_MODULE_1__/* .networkOf */ .Af)(cidr)}`, text);
    return cidr;
}
function parsePort(text) {
    if (!/^[1-9]\d*$/.test(text) || Number(text) > 65535)
        throw (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .unexpected */ .os)('a port from 1 to 65535', text);
    return Number(text);
}
function parseName(text) {
    if (!_plan_preflight_js__WEBPACK_IMPORTED_MODULE_0__/* .NODE_NAME */ .BM.test(text.toLowerCase())) {
        throw (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .unexpected */ .os)('a name of up to 63 letters, digits and inner hyphens', text);
    }
    return text.toLowerCase();
}
const parseUser = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .matching */ .wC)(/^\w[\w.@-]{0,63}$/, 'a user name');
const parseLabelKey = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .matching */ .wC)(LABEL_KEY, 'a label key such as rack or example.org/rack');
const parseLabelValue = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .matching */ .wC)(LABEL_VALUE, 'a label value: up to 63 letters, digits and inner "-", "_" or "."');
const parseInterfaceName = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .matching */ .wC)(/^\w[\w.@-]{0,14}$/, 'an interface name such as enp2s0');
function parseMac(text) {
    return (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .matching */ .wC)(/^[0-9a-f]{2}(:[0-9a-f]{2}){5}$/, 'a MAC address')(text.toLowerCase().replaceAll('-', ':'));
}
function parseTaint(text) {
    const [, key = '', value = '', written = ''] = /^([^=:]+)(?:=([^:]*))?:(\w+)$/.exec(text) ?? [];
    const effect = EFFECTS.find((name) => name.toLowerCase() === written.toLowerCase());
    if (!effect || !LABEL_KEY.test(key) || !LABEL_VALUE.test(value)) {
        throw (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .unexpected */ .os)(`key[=value]:effect, where the effect is one of ${EFFECTS.join(', ')}`, text);
    }
    return { key, ...(value && { value }), effect };
}
/** In milliseconds. A bare number is refused: GitHub would mean minutes by it, and most programs seconds. */
function parseDuration(text) {
    const compact = text.toLowerCase().replace(/\s+/g, '');
    const parts = [...compact.matchAll(/(\d+(?:\.\d+)?)(?:(s)(?:ec(?:ond)?s?)?|(m)(?:in(?:ute)?s?)?|(h)(?:ours?)?)/gy)];
    const ms = parts.reduce((sum, [, count, s, m, h]) => sum + Number(count) * (UNIT_MS[s ?? m ?? h ?? ''] ?? 0), 0);
    if (parts.map(([part]) => part).join('') !== compact || ms < 1000 || ms > LONGEST_DURATION_MS) {
        throw (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .unexpected */ .os)('a time from 1s to 24h with its unit, such as 90s or 10m', text);
    }
    return Math.round(ms);
}
/** Splits `[name=][user@]address[:port]`. An IPv6 address needs brackets only before a port. */
function splitNode(text) {
    const [, name, user, place = ''] = /^(?:([^=@]*)=)?(?:(.*)@)?(.*)$/s.exec(text) ?? [];
    const [, address = place, port] = /^(\[.*\]|[^:]*):([^:]*)$/.exec(place) ?? [];
    if (/\s/.test(text) || place === '')
        throw (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .unexpected */ .os)('[name=][user@]address[:port]', text);
    return { name, user, address, port };
}
const MIB_PER_UNIT = { m: 1, g: 1024, t: 1024 ** 2 };
/** In MiB. Hypervisors count in powers of two, so 8G, 8GB and 8GiB are the same. A bare number has no unit to go by. */
function parseSize(text) {
    const [, amount, unit = ''] = /^(\d{1,7}(?:\.\d+)?) ?([mgt])i?b?$/.exec(text.toLowerCase()) ?? [];
    const mib = Number(amount) * (MIB_PER_UNIT[unit] ?? 0);
    if (!(mib >= 1))
        throw (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .unexpected */ .os)('a size with its unit, such as 8GiB or 512MiB', text);
    return Math.ceil(mib);
}
function formatSize(mib) {
    return mib % 1024 === 0 || mib > 10 * 1024 ? `${Math.round((mib / 1024) * 10) / 10} GiB` : `${mib} MiB`;
}
/** A line of an authorized_keys file, or several. */
function parsePublicKeys(text) {
    const lines = text
        .split(/\r\n?|\n/)
        .map((line) => line.trim())
        .filter((line) => line !== '' && !line.startsWith('#'));
    // It is not quoted, since it may be the private key.
    if (lines.length === 0 || !lines.every((line) => /^(ssh|ecdsa|sk)-\S+ AAAA\S+( |$)/.test(line))) {
        throw new Error('expected a public key, as in a file that ends in ".pub"');
    }
    return lines;
}


/***/ }),

/***/ 69328:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   W: () => (/* binding */ reachableAccess),
/* harmony export */   m: () => (/* binding */ installClients)
/* harmony export */ });
/* harmony import */ var semver__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(62088);
/* harmony import */ var _cluster_spec_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(6857);
/* harmony import */ var _system_address_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(92583);
/* harmony import */ var _system_downloads_tools_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(11150);
/* harmony import */ var _system_errors_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(72804);
/* harmony import */ var _site_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(52151);
// What a user needs to work with the cluster, in a job's later steps or in a shell: the programs, and a way there.






/** Behind a jump host, clients go through a port on loopback, which `forward` opens. */
async function reachableAccess({ access, pins }, context, forward) {
    if (!context.settings['ssh-jump'])
        return access;
    const address = (0,_system_address_js__WEBPACK_IMPORTED_MODULE_2__/* .addressIn */ ._Q)(access.endpoint) ?? '';
    const port = await forward({ ssh: (0,_site_js__WEBPACK_IMPORTED_MODULE_5__/* .sshAccessOf */ .om)(context, pins), target: { address, port: _cluster_spec_js__WEBPACK_IMPORTED_MODULE_1__/* .API_PORT */ .lL } });
    return { ...access, endpoint: (0,_system_address_js__WEBPACK_IMPORTED_MODULE_2__/* .httpsUrl */ .N3)({ address: '127.0.0.1', port }), serverName: address };
}
/** Resolves to the folders of kubectl, Helm and, for Talos, talosctl. One that cannot be had is only a warning. */
async function installClients({ registrations, system }, { downloads, outcome }) {
    const version = semver__WEBPACK_IMPORTED_MODULE_0__.clean(registrations.find(({ role }) => role === 'control-plane')?.version ?? '');
    const tools = [
        (0,_system_downloads_tools_js__WEBPACK_IMPORTED_MODULE_3__/* .helm */ .Fs)(process),
        ...(version ? [(0,_system_downloads_tools_js__WEBPACK_IMPORTED_MODULE_3__/* .kubectl */ .Lr)(process, version)] : []),
        ...(system ? [(0,_system_downloads_tools_js__WEBPACK_IMPORTED_MODULE_3__/* .talosctl */ .L1)(process)] : []),
    ];
    const folders = await Promise.all(tools.map((tool) => (0,_system_downloads_tools_js__WEBPACK_IMPORTED_MODULE_3__/* .install */ .ai)(downloads, tool).catch((error) => {
        outcome.findings.push((0,_system_errors_js__WEBPACK_IMPORTED_MODULE_4__/* .warning */ .$e)(tool.name, `is not put on PATH: ${(0,_system_errors_js__WEBPACK_IMPORTED_MODULE_4__/* .messageOf */ .bD)(error)}`));
        return [];
    })));
    return folders.flat();
}


/***/ }),

/***/ 85624:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  vT: () => (/* binding */ libraryOf),
  vJ: () => (/* binding */ stateLocation),
  A1: () => (/* binding */ storeBackup)
});

// EXTERNAL MODULE: external "node:os"
var external_node_os_ = __webpack_require__(48161);
// EXTERNAL MODULE: external "node:path"
var external_node_path_ = __webpack_require__(76760);
// EXTERNAL MODULE: ./.compiled/system/errors.js
var errors = __webpack_require__(72804);
// EXTERNAL MODULE: ./.compiled/backups/archive.js
var archive = __webpack_require__(78295);
;// CONCATENATED MODULE: ./.compiled/backups/library.js


const EXTENSION = '.backup';
/** What a restore replaced is seldom what the next one should bring back. */
const APART = 'before-restore/';
const timeIn = (stamp) => new Date(stamp.replace(/(.{4})(..)(..)T(..)(..)/, '$1-$2-$3T$4:$5:'));
class Library {
    options;
    constructor(options) {
        this.options = options;
    }
    get location() {
        return this.options.shelf.locate('');
    }
    /** The newest first. Files under other names are not this library's, and are never touched. */
    async entries() {
        const { shelf, cluster } = this.options;
        const pattern = new RegExp(`^(${cluster}-(\\d{8}T\\d{6}Z)(?:-(before-[a-z]+))?)\\${EXTENSION}$`);
        const inFolder = async (folder) => (await shelf.list(folder)).flatMap((file) => {
            const [, name, time = '', occasion = 'on-request'] = pattern.exec(file) ?? [];
            return name ? [{ name, occasion, key: folder + file, taken: timeIn(time) }] : [];
        });
        return (await Promise.all(['', APART].map(inFolder))).flat().sort((a, b) => (a.name < b.name ? 1 : -1));
    }
    /** By its name, with or without its folder and extension, or as `latest`. */
    async find(wanted) {
        return (await this.entries()).find(({ name, occasion, key }) => wanted.toLowerCase() === 'latest'
            ? occasion !== 'before-restore'
            : [name, name + EXTENSION, key, this.options.shelf.locate(key)].includes(wanted));
    }
    read({ key }) {
        return this.options.shelf.get(key);
    }
    /** It counts as written only once it has been read back and opened. */
    async add(backup, occasion, now = new Date()) {
        const { shelf, cluster, passphrase } = this.options;
        const time = now.toISOString().replace(/[-:]|\.\d+/g, '');
        const name = `${cluster}-${time}${occasion === 'on-request' ? '' : `-${occasion}`}`;
        const key = (occasion === 'before-restore' ? APART : '') + name + EXTENSION;
        const file = await (0,archive/* seal */.o)(backup, passphrase);
        await shelf.put(key, file);
        try {
            if (!file.equals(await shelf.get(key)))
                throw new Error('differs from what was written');
            await (0,archive/* unseal */.D)(file, passphrase);
        }
        catch (error) {
            await shelf.delete(key).catch(() => undefined);
            throw new Error(`${shelf.locate(key)}, read back, ${(0,errors/* messageOf */.bD)(error).split('. ')[0] ?? ''}`, { cause: error });
        }
        return { name, occasion, key, taken: timeIn(time), location: shelf.locate(key) };
    }
    /**
     * Each occasion counts by itself, so that nightly backups do not push out the one from before an upgrade.
     * `inUse` is the name or path of one that is being restored.
     */
    async pruneAround(newest, inUse = '') {
        const others = (await this.entries()).filter(({ name, occasion }) => occasion === newest.occasion && name !== newest.name);
        const surplus = others.slice(this.options.keep - 1).filter(({ name }) => !inUse.includes(name));
        await Promise.all(surplus.map(({ key }) => this.options.shelf.delete(key)));
        return surplus;
    }
}

// EXTERNAL MODULE: ./.compiled/backups/settings.js
var backups_settings = __webpack_require__(23268);
// EXTERNAL MODULE: external "node:fs/promises"
var promises_ = __webpack_require__(51455);
// EXTERNAL MODULE: ./.compiled/system/files.js
var files = __webpack_require__(2340);
// EXTERNAL MODULE: ./.compiled/system/s3.js
var s3 = __webpack_require__(2833);
;// CONCATENATED MODULE: ./.compiled/backups/shelf.js
// Where backups are kept: a folder or an S3 bucket.





function folderShelf(root) {
    return {
        locate: (key) => (0,external_node_path_.join)(root, key),
        list: (folder) => (0,promises_.readdir)((0,external_node_path_.join)(root, folder)).catch((error) => {
            if (!(0,errors/* hasCode */.up)(error, 'ENOENT'))
                throw error;
            return [];
        }),
        get: (key) => (0,promises_.readFile)((0,external_node_path_.join)(root, key)),
        async put(key, content) {
            await (0,promises_.mkdir)((0,external_node_path_.dirname)((0,external_node_path_.join)(root, key)), { recursive: true, mode: 0o700 });
            await (0,files/* makeAtomically */.gJ)((0,external_node_path_.join)(root, key), (draft) => (0,promises_.writeFile)(draft, content, { mode: 0o600, flush: true }));
        },
        delete: (key) => (0,promises_.rm)((0,external_node_path_.join)(root, key), { force: true }),
    };
}
function bucketShelf(run, place) {
    return Object.assign(new s3/* Bucket */.fW(run, place), {
        locate: (key) => `s3://${place.bucket}/${place.prefix}${key}`,
    });
}

// EXTERNAL MODULE: ./.compiled/settings/load.js + 1 modules
var load = __webpack_require__(508);
// EXTERNAL MODULE: ./.compiled/stacks/export.js
var stacks_export = __webpack_require__(35081);
;// CONCATENATED MODULE: ./.compiled/commands/places.js
// Where the state and the backups are kept.









function stateLocation(settings) {
    return {
        backend: settings['state-backend'] ?? (0,load/* backendUrl */.EV)('.homelab-k8s/state', (0,external_node_os_.homedir)()),
        passphrase: settings['state-passphrase'] ?? '',
    };
}
function libraryOf(context) {
    const { settings, spec } = context;
    const { passphrase } = stateLocation(settings);
    return new Library({
        shelf: shelfOf(context),
        cluster: spec.name,
        passphrase,
        keep: settings.backups?.keep ?? backups_settings/* DEFAULT_KEEP */.oK,
    });
}
function shelfOf({ settings, environment, run }) {
    const { backend } = stateLocation(settings);
    const to = settings.backups?.to;
    const bucket = to === undefined ? besideStateInS3(backend, environment) : (0,backups_settings/* s3PlaceOf */.n_)(settings.backups);
    if (bucket)
        return bucketShelf(run, bucket);
    return folderShelf(to ?? (0,external_node_path_.join)((0,stacks_export/* folderOf */.yS)(backend) ?? (0,external_node_path_.join)((0,external_node_os_.homedir)(), '.homelab-k8s'), 'backups'));
}
/** By the URL's parameters and the variables that Pulumi's own backend reads. */
function besideStateInS3(backend, environment) {
    const { AWS_ACCESS_KEY_ID: access, AWS_SECRET_ACCESS_KEY: secret, AWS_SESSION_TOKEN: sessionToken } = environment;
    if (!(0,backups_settings/* isS3 */.Fh)(backend) || !access || !secret)
        return undefined;
    const [place = '', query] = backend.split('?');
    const parameters = new URLSearchParams(query);
    const host = parameters.get('endpoint') ?? undefined;
    const isPlain = ['disableSSL', 'disable_https'].some((name) => parameters.get(name) === 'true');
    const endpoint = host && isPlain && !host.includes('://') ? `http://${host}` : host;
    const region = parameters.get('region') ?? environment.AWS_REGION ?? 'us-east-1';
    return {
        ...(0,s3/* s3Place */.wS)(`${place}/backups`, { endpoint, region, 'access-key': access, 'secret-key': secret }),
        sessionToken,
    };
}
/** Nothing is pruned before the new one is known to be good. */
async function storeBackup(context, backup, occasion) {
    const { run, spec, outcome } = context;
    const library = libraryOf(context);
    const entry = await library.add(backup, occasion);
    outcome.backups.push({ name: entry.name, location: entry.location });
    run.progress.say(spec.name, `wrote ${entry.location}`);
    try {
        for (const { name } of await library.pruneAround(entry, context.request.snapshot)) {
            run.progress.say(spec.name, `pruned ${name}`);
        }
    }
    catch (error) {
        outcome.findings.push((0,errors/* warning */.$e)('backups', `older ones could not be pruned: ${(0,errors/* messageOf */.bD)(error)}`));
    }
}


/***/ }),

/***/ 38535:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  d: () => (/* binding */ runCommand)
});

// EXTERNAL MODULE: external "node:events"
var external_node_events_ = __webpack_require__(78474);
// EXTERNAL MODULE: external "node:os"
var external_node_os_ = __webpack_require__(48161);
// EXTERNAL MODULE: external "node:path"
var external_node_path_ = __webpack_require__(76760);
// EXTERNAL MODULE: ./.compiled/report/report.js
var report = __webpack_require__(74116);
// EXTERNAL MODULE: ./.compiled/addons/index.js + 17 modules
var addons = __webpack_require__(55166);
// EXTERNAL MODULE: ./.compiled/backups/settings.js
var backups_settings = __webpack_require__(23268);
// EXTERNAL MODULE: ./.compiled/cluster/spec.js
var spec = __webpack_require__(6857);
// EXTERNAL MODULE: ./.compiled/distributions/k3s/settings.js
var k3s_settings = __webpack_require__(79960);
// EXTERNAL MODULE: ./.compiled/system/collections.js
var collections = __webpack_require__(49110);
// EXTERNAL MODULE: ./.compiled/system/errors.js
var system_errors = __webpack_require__(72804);
// EXTERNAL MODULE: ./.compiled/settings/consistency.js
var consistency = __webpack_require__(94551);
// EXTERNAL MODULE: ./.compiled/settings/roster.js
var settings_roster = __webpack_require__(29492);
// EXTERNAL MODULE: ./.compiled/settings/talos.js
var settings_talos = __webpack_require__(46572);
;// CONCATENATED MODULE: ./.compiled/settings/derive.js
// From the settings as users write them to what the rest of the program works with.









const HOOK_ROLES = {
    all: ['control-plane', 'worker'],
    'control-planes': ['control-plane'],
    workers: ['worker'],
};
function derive(settings, confirm = []) {
    const { k3s, backups } = settings;
    const roster = (0,settings_roster/* rosterOf */.ru)(settings);
    const hasWorkers = roster.some(({ role }) => role === 'worker');
    const nodeConfigs = new Map(roster.map((node) => [(0,spec/* keyOf */.TN)(node), node.k3s]));
    const configs = [k3s.config, k3s['control-planes'], k3s.workers, ...nodeConfigs.values()];
    const talos = (0,settings_talos/* talosOf */.X)(settings, roster);
    const afterUp = settings.hooks['after-up'].map(({ run }) => run);
    const platform = (0,addons/* platformOf */.tj)(settings, (0,consistency/* groundOf */.Jx)(settings), afterUp, {
        confirm,
        timeoutSeconds: Math.ceil(settings.timeout / 1000),
    });
    return {
        platform,
        talos,
        proxmox: (0,settings_roster/* proxmoxOf */.pg)(settings, roster),
        spec: {
            name: settings['cluster-name'],
            version: talos ? talos.settings['kubernetes-version'] : settings['k3s-version'],
            bare: settings.distribution === 'none',
            nodes: roster.map((node) => nodeSpec(settings, node, hasWorkers)),
            vip: settings['api-vip'] ?? undefined,
            absent: ['workers', 'api-vip'].filter((key) => settings[key] === undefined),
            apiNames: settings['api-names'],
            ...(0,consistency/* cidrsOf */.Fm)(settings),
            cni: settings.cni,
            disabled: (0,addons/* replacedComponents */.ly)(settings, platform),
            hostNeeds: platform.addOns.flatMap(({ hostNeeds = [] }) => hostNeeds),
            volumeFolders: platform.addOns.flatMap(({ volumeFolder }) => volumeFolder ?? []),
            extensions: platform.addOns.flatMap(({ extensions = [] }) => extensions),
            hooks: hooksOf(settings),
            defaultUser: settings['ssh-user'],
            confirm,
        },
        k3s: {
            settings: k3s,
            nodeConfigs,
            token: settings['k3s-token'],
            online: !settings.mirror && !k3s['air-gap'],
            snapshots: { schedule: backups?.schedule, keep: backups?.keep, s3: (0,backups_settings/* s3PlaceOf */.n_)(backups) },
        },
        findings: (0,collections/* unique */.Am)(configs.flatMap(k3s_settings/* unknownKeyWarnings */.HX)).map((message) => (0,system_errors/* warning */.$e)('k3s', message)),
    };
}
function nodeSpec(settings, node, hasWorkers) {
    const { role, name, address, leased, port, user = settings['ssh-user'], 'node-ip': nodeIp, away, labels } = node;
    const keptFree = role === 'control-plane' && !(0,consistency/* schedulesOnControlPlanes */.Or)(settings) && hasWorkers;
    const taints = [...(keptFree ? [spec/* CONTROL_PLANE_TAINT */.o9] : []), ...node.taints];
    const lastOfEach = new Map(taints.map((taint) => [`${taint.key}:${taint.effect}`, taint]));
    return {
        role,
        name,
        address,
        port,
        user,
        nodeIp,
        interface: node.interface,
        ...(node.vm && { machine: (0,spec/* keyOf */.TN)(node), leased }),
        away,
        labels,
        taints: [...lastOfEach.values()],
    };
}
/** The same text under two entries is one hook, which runs once on a node. */
function hooksOf({ hooks }) {
    const all = hooks['before-join'].map(({ run, on }) => ({ run, roles: HOOK_ROLES[on] }));
    return [...(0,collections/* groupBy */.$z)(all, spec/* hookId */.Xw).values()].flatMap((same) => same.slice(0, 1).map(({ run }) => ({ run, roles: (0,collections/* unique */.Am)(same.flatMap(({ roles }) => roles)) })));
}

// EXTERNAL MODULE: external "node:fs"
var external_node_fs_ = __webpack_require__(73024);
// EXTERNAL MODULE: ./.compiled/system/fields.js
var fields = __webpack_require__(2150);
// EXTERNAL MODULE: ./.compiled/settings/file.js
var settings_file = __webpack_require__(3181);
// EXTERNAL MODULE: ./.compiled/settings/issues.js
var settings_issues = __webpack_require__(30579);
// EXTERNAL MODULE: ./.compiled/settings/references.js
var references = __webpack_require__(78873);
// EXTERNAL MODULE: ./.compiled/settings/schema.js + 1 modules
var schema = __webpack_require__(72657);
;// CONCATENATED MODULE: ./.compiled/settings/gather.js
// Collects what the user gave for each key: an input, else its variable, else the file.








const DEFAULT_FILE = 'cluster.yaml';
function gather(invocation, redactor) {
    const { environment, folder } = invocation;
    const problems = [...invocation.problems];
    const given = new Map();
    const variables = Object.keys(schema/* inputs */.QL).map((name) => ({
        name,
        text: environment[(0,schema/* variableOf */.Qn)(name)] ?? '',
        label: (0,schema/* variableOf */.Qn)(name),
    }));
    for (const { name, text, label } of [...variables, ...invocation.inputs].filter(({ text }) => text.trim() !== '')) {
        if ((0,schema/* isSecretInput */.pX)(name) && !(0,schema/* isSwitchedOff */.r5)([name], text))
            redactor.add(text);
        if (!Object.hasOwn(schema/* inputs */.QL, name)) {
            problems.push({ subject: label, message: (0,settings_issues/* unknownKey */.a)(name, Object.keys(schema/* inputs */.QL), 'input') });
        }
        else {
            given.set(name, { value: text, folder, stackOutputs: [], brokenAt: [], placeOf: () => ({ subject: label }) });
        }
    }
    const report = (issues, source) => {
        // Finding a key's line takes a search, so those that will not be shown are not looked for.
        for (const { path, message } of issues.slice(0, Math.max(schema/* LIMITS */.b1.problems - problems.length, 0))) {
            problems.push({ ...(source?.placeOf(path) ?? { subject: (0,settings_issues/* formatPath */.jV)(path) }), message });
        }
    };
    const runInput = (name, schema) => {
        const { value, issues } = (0,settings_issues/* check */.z6)(schema, given.get(name)?.value, [name]);
        report(issues, given.get(name));
        return value;
    };
    const confirm = runInput('confirm', schema/* runInputs */.HM.confirm) ?? [];
    const command = runInput('command', schema/* runInputs */.HM.command);
    const config = runInput('config', schema/* runInputs */.HM.config);
    const nodes = runInput('nodes', schema/* runInputs */.HM.nodes);
    const snapshot = runInput('snapshot', schema/* runInputs */.HM.snapshot);
    report(misdirected(command, nodes, snapshot), {
        placeOf: ([name]) => given.get(String(name))?.placeOf([]) ?? { subject: String(name) },
    });
    const before = problems.length;
    const fileName = config ?? DEFAULT_FILE;
    const file = readFile(config, folder, problems);
    const fileFolder = file ? (0,external_node_path_.dirname)((0,settings_file/* resolvePath */.o1)(folder, file.name)) : folder;
    const incomplete = problems.length > before;
    const placeOf = (path) => {
        const place = (0,settings_file/* placeIn */.VV)(fileName, file?.lineOf(path));
        return { ...place, subject: `${place.subject}: ${(0,settings_issues/* formatPath */.jV)(path)}` };
    };
    for (const [key, written] of Object.entries(file?.content ?? {})) {
        const message = problems.length < schema/* LIMITS */.b1.problems ? misplaced(key) : undefined;
        if (message)
            report([{ path: [key], message }], { placeOf });
        if (!Object.hasOwn(schema/* settingKeys */.Rf, key) || written === null || written === '')
            continue;
        const { value, issues, stackOutputs, brokenAt } = (0,references/* resolveReferences */.d)(written, [key], {
            environment,
            folder: fileFolder,
            redactor,
        });
        // What an input overrides need not resolve, but a secret in the file is wrong all the same.
        report(given.has(key) ? issues.filter(({ message }) => message === references/* LITERAL_SECRET */.Td) : issues, { placeOf });
        if (!given.has(key))
            given.set(key, { value, folder: fileFolder, stackOutputs, brokenAt, placeOf });
    }
    const run = {
        command,
        confirm,
        nodes: nodes ?? [],
        snapshot,
        file: (0,settings_file/* resolvePath */.o1)(folder, fileName),
        folder: fileFolder,
    };
    return { ...run, given, problems, findings: strayVariables(environment), incomplete };
}
/** Running `up` on all nodes when a few were named would be a bad surprise, and so would the reverse. */
function misdirected(command, nodes, snapshot) {
    if (command === undefined || (0,schema/* isOffline */.aK)(command))
        return [];
    return [
        ...(0,fields/* issue */.sn)(['nodes'], command === 'rebuild' && nodes?.length === 0, 'is required by rebuild: name the nodes to wipe, or give all'),
        ...(0,fields/* issue */.sn)(['nodes'], command !== 'rebuild' && nodes?.length, `is for rebuild, not for ${command}`),
        ...(0,fields/* issue */.sn)(['nodes'], nodes?.includes('all') && nodes.length > 1, 'expected either all, or names'),
        ...(0,fields/* issue */.sn)(['snapshot'], command !== 'restore' && snapshot, `is for restore, not for ${command}`),
    ];
}
function readFile(named, folder, problems) {
    const name = named ?? DEFAULT_FILE;
    const path = (0,settings_file/* resolvePath */.o1)(folder, name);
    try {
        return named !== undefined || (0,external_node_fs_.existsSync)(path) ? (0,settings_file/* parseSettingsFile */.x1)(name, (0,settings_file/* readText */.yR)(path)) : undefined;
    }
    catch (error) {
        problems.push(...(error instanceof system_errors/* Refusal */.P_ ? error.problems : [{ ...(0,settings_file/* placeIn */.VV)(name), message: (0,system_errors/* messageOf */.bD)(error) }]));
        return undefined;
    }
}
function misplaced(key) {
    // A key under x- is the user's own, as a place for YAML anchors.
    if (Object.hasOwn(schema/* settingKeys */.Rf, key) || key.startsWith('x-'))
        return undefined;
    if (Object.hasOwn(schema/* runInputs */.HM, key))
        return 'belongs to one run; give it as an input or on the command line';
    return (0,settings_issues/* unknownKey */.a)(key, Object.keys(schema/* settingKeys */.Rf));
}
function strayVariables(environment) {
    const prefix = (0,schema/* variableOf */.Qn)('');
    const known = Object.keys(schema/* inputs */.QL).map(schema/* variableOf */.Qn);
    return Object.keys(environment)
        .filter((name) => name.startsWith(prefix) && !known.includes(name))
        .map((name) => (0,system_errors/* warning */.$e)(name, `is ignored: ${(0,settings_issues/* unknownKey */.a)(name.slice(prefix.length), Object.keys(schema/* inputs */.QL), 'setting')}`));
}

// EXTERNAL MODULE: ./.compiled/settings/load.js + 1 modules
var load = __webpack_require__(508);
// EXTERNAL MODULE: ./.compiled/stacks/pulumi.js
var pulumi = __webpack_require__(97073);
// EXTERNAL MODULE: external "node:crypto"
var external_node_crypto_ = __webpack_require__(77598);
// EXTERNAL MODULE: external "node:fs/promises"
var promises_ = __webpack_require__(51455);
// EXTERNAL MODULE: external "node:stream/consumers"
var consumers_ = __webpack_require__(38321);
// EXTERNAL MODULE: external "node:stream/promises"
var external_node_stream_promises_ = __webpack_require__(46466);
// EXTERNAL MODULE: ./.compiled/system/files.js
var files = __webpack_require__(2340);
// EXTERNAL MODULE: ./.compiled/system/wait.js
var wait = __webpack_require__(7922);
// EXTERNAL MODULE: ./.compiled/system/downloads/source.js
var source = __webpack_require__(69052);
;// CONCATENATED MODULE: ./.compiled/system/downloads/downloads.js










const RETRY_PAUSES_MS = [1000, 3000, 9000];
/** Gets each artifact once, and hands out only what matches its published digest. */
class Downloads {
    run;
    options;
    started = new Map();
    constructor(run, options) {
        this.run = run;
        this.options = options;
    }
    folderOf({ name, version, platform }) {
        return (0,external_node_path_.join)(this.options.folder, name, version, platform);
    }
    get(artifact) {
        const path = (0,external_node_path_.join)(this.folderOf(artifact), 'file' in artifact ? artifact.file : (0,external_node_path_.basename)(artifact.url));
        const getting = this.started.get(path) ??
            this.run.progress.during(artifact.name, `getting ${artifact.version}`, () => this.obtain(artifact, path));
        this.started.set(path, getting);
        return getting;
    }
    async obtain(artifact, path) {
        const digestPath = `${path}.sha256`;
        const noted = (0,external_node_fs_.existsSync)(digestPath) ? await (0,promises_.readFile)(digestPath, 'utf8') : undefined;
        if (noted !== undefined && noted === (await digestOf(path)))
            return { path, sha256: noted };
        const publication = await this.lookUp(artifact);
        const { sha256 } = publication;
        const cacheKey = `homelab-k8s-${artifact.name}-${sha256}`;
        await this.options.remoteCache?.restore(path, cacheKey);
        if ((await digestOf(path)) !== sha256) {
            await this.download(publication, path);
            this.run.progress.say(artifact.name, `downloaded ${(0,external_node_path_.basename)(path)} of ${artifact.version}; its digest matches`);
            await this.options.remoteCache?.save(path, cacheKey);
        }
        await (0,files/* makeAtomically */.gJ)(digestPath, (draft) => (0,promises_.writeFile)(draft, sha256));
        return { path, sha256 };
    }
    async lookUp(artifact) {
        if ('lookUp' in artifact) {
            return artifact.lookUp((url, headers, where) => this.read(where ? url : this.locate(url), consumers_.text, headers));
        }
        const { url, checksumsUrl } = artifact;
        const digestIn = async (body) => publishedDigest(await (0,consumers_.text)(body), (0,external_node_path_.basename)(url));
        return { url, sha256: await this.read(this.locate(checksumsUrl), digestIn) };
    }
    locate(url) {
        return (0,source/* locate */.x5)(url, this.options.mirror);
    }
    async download({ url, sha256, headers }, path) {
        await (0,files/* makeAtomically */.gJ)(path, async (draft) => {
            const save = (body) => (0,external_node_stream_promises_.pipeline)(body, (0,external_node_fs_.createWriteStream)(draft), { signal: this.run.signal });
            await this.read(this.locate(url), save, headers);
            const actual = await digestOf(draft);
            if (actual === sha256)
                return;
            throw new Error(`${this.locate(url)} has the SHA-256 ${actual ?? ''}, but its checksum file says ${sha256}. ` +
                'It was not used. Check the mirror or proxy, and run again.');
        });
    }
    async read(location, consume, headers) {
        const { signal, timeoutMs } = this.run;
        for (let attempt = 0;; attempt += 1) {
            try {
                return await (0,wait/* within */.ux)(timeoutMs, signal, (0,source/* open */.ho)(location, headers).then(consume));
            }
            catch (error) {
                signal.throwIfAborted();
                const pauseMs = error instanceof source/* NotThere */.W2 || (0,system_errors/* hasCode */.up)(error, 'ENOENT') ? undefined : RETRY_PAUSES_MS[attempt];
                if (pauseMs === undefined) {
                    const advice = 'Check the version, and that the runner can reach that source; mirror names another.';
                    throw new Error(`cannot get ${location}: ${(0,system_errors/* messageOf */.bD)(error)}. ${advice}`, { cause: error });
                }
                await (0,wait/* pause */.v7)(this.run, pauseMs);
            }
        }
    }
}
/** Reads sha256sum's format, or a lone digest. The whole name must match: "k3s" is not "k3s-arm64". */
function publishedDigest(checksums, fileName) {
    for (const line of checksums.split('\n')) {
        const [, digest, name = fileName] = /^([0-9a-f]{64})(?:\s+\*?(\S+))?$/i.exec(line.trim()) ?? [];
        if (digest && (0,external_node_path_.basename)(name) === fileName)
            return digest.toLowerCase();
    }
    throw new source/* NotThere */.W2(`it lists no digest for ${fileName}`);
}
async function digestOf(path) {
    if (!(0,external_node_fs_.existsSync)(path))
        return undefined;
    const hash = (0,external_node_crypto_.createHash)('sha256');
    await (0,external_node_stream_promises_.pipeline)((0,external_node_fs_.createReadStream)(path, { highWaterMark: 1 << 20 }), hash);
    return hash.digest('hex');
}

// EXTERNAL MODULE: ./.compiled/system/progress.js
var system_progress = __webpack_require__(52136);
// EXTERNAL MODULE: ./.compiled/system/redaction.js
var redaction = __webpack_require__(68406);
// EXTERNAL MODULE: ./.compiled/cluster/execute.js + 8 modules
var execute = __webpack_require__(14031);
// EXTERNAL MODULE: ./.compiled/cluster/plan/ownership.js
var ownership = __webpack_require__(59767);
// EXTERNAL MODULE: ./.compiled/cluster/plan/preflight.js
var preflight = __webpack_require__(93433);
// EXTERNAL MODULE: ./.compiled/cluster/plan/restore-marks.js
var restore_marks = __webpack_require__(65395);
// EXTERNAL MODULE: ./.compiled/cluster/plan/step.js
var plan_step = __webpack_require__(56430);
// EXTERNAL MODULE: ./.compiled/cluster/surveyed.js
var surveyed = __webpack_require__(67441);
// EXTERNAL MODULE: ./.compiled/commands/site.js + 51 modules
var commands_site = __webpack_require__(52151);
;// CONCATENATED MODULE: ./.compiled/commands/kubeconfig.js





async function kubeconfig(context) {
    const { run, outcome } = context;
    await (0,commands_site/* atSite */.Zj)(controlPlanesOnly(context), async (site) => {
        run.progress.enter('Survey');
        const situation = await (0,commands_site/* survey */.Fr)(site, 'listed nodes');
        const found = situation.survey;
        (0,commands_site/* tellSurvey */.Y$)(site, situation);
        const refusals = [...(0,ownership/* ownershipRefusals */.dD)(context.spec, found), ...(found.live ? [] : (0,preflight/* lockedOut */.zX)(found))];
        if (refusals.length > 0)
            throw new system_errors/* Refusal */.P_(refusals);
        if ((0,surveyed/* isUnfounded */.fi)(found) && (0,surveyed/* controlPlanesOf */.IZ)(found).every(surveyed/* isSeen */.U4)) {
            (0,system_errors/* refuse */.TR)('cluster', 'no control plane holds one. Run `up` first.');
        }
        for (const { name, absence } of found.nodes)
            if (absence)
                outcome.findings.push((0,system_errors/* warning */.$e)(name, absence.cause));
        run.progress.enter('Check health');
        await (0,commands_site/* checkHealth */.Ns)(site, { controlPlane: situation.controlPlane, expected: [], doubtful: true });
    });
}
/** Workers hold no credentials, and one that is off would only cost time. */
function controlPlanesOnly(context) {
    return {
        ...context,
        spec: { ...context.spec, nodes: context.spec.nodes.filter(({ role }) => role === 'control-plane') },
    };
}

;// CONCATENATED MODULE: ./.compiled/commands/backup.js









/** It only reads the cluster, so it takes no lock. */
async function backup(context) {
    const { run, spec, outcome } = context;
    await (0,commands_site/* atSite */.Zj)(controlPlanesOnly(context), async (site) => {
        run.progress.enter('Survey');
        const situation = await (0,commands_site/* survey */.Fr)(site, 'listed nodes');
        const { survey: found, controlPlane } = situation;
        (0,commands_site/* tellSurvey */.Y$)(site, situation);
        const refusals = [
            ...(0,restore_marks/* unfinishedRestore */.un)(found),
            ...(0,ownership/* ownershipRefusals */.dD)(spec, found),
            ...(found.live ? [] : (0,preflight/* lockedOut */.zX)(found)),
        ];
        if (refusals.length > 0)
            throw new system_errors/* Refusal */.P_(refusals);
        for (const { name, absence } of found.nodes)
            if (absence)
                outcome.findings.push((0,system_errors/* warning */.$e)(name, absence.cause));
        if (!found.live) {
            const cause = (0,surveyed/* isUnfounded */.fi)(found) ? 'no control plane that answers holds a cluster' : 'its API is down';
            throw new Error(`${spec.name} cannot be backed up: ${cause}. \`preview\` says what would bring it back.`);
        }
        run.progress.enter('Back up');
        await (0,execute/* executeStage */._)({ ...situation, cluster: site.cluster, ledger: outcome.ledger }, [
            (0,plan_step/* step */.PM)(spec, 'backup', 'on request'),
        ]);
        if (context.wantsKubeconfig) {
            run.progress.enter('Check health');
            await (0,commands_site/* checkHealth */.Ns)(site, { controlPlane, expected: [], doubtful: true });
        }
    });
}

;// CONCATENATED MODULE: ./.compiled/cluster/ledger.js

/** What a run has done so far. It outlasts one plan, so that what failed is not tried twice. */
class Ledger {
    steps = [];
    failures = [];
    get changed() {
        return this.steps.some(({ status }) => status === 'done' || status === 'failed');
    }
    hasMet(subject, verb) {
        return this.steps.some((step) => step.subject === subject && step.verb === verb);
    }
    succeed(step, seconds) {
        this.steps.push({ ...(0,plan_step/* reported */.Y6)(step), status: 'done', seconds });
    }
    skip(step) {
        this.steps.push({ ...(0,plan_step/* reported */.Y6)(step), status: 'skipped' });
    }
    fail(step, seconds, cause) {
        const advice = 'Mend the cause and run again: it goes on from here.';
        this.steps.push({ ...(0,plan_step/* reported */.Y6)(step), status: 'failed', seconds });
        this.failures.push({ subject: step.subject, message: `${step.verb} failed: ${cause}\n${advice}` });
    }
}

;// CONCATENATED MODULE: ./.compiled/commands/context.js

/** What a command has found and done so far. It is reported even if the command then throws. */
class Outcome {
    ledger = new Ledger();
    findings = [];
    errors = [];
    addOns = [];
    backups = [];
    /** Stays unset while it is not known. */
    drift;
    planned = [];
    nodes = [];
    files;
    live;
}

// EXTERNAL MODULE: ./.compiled/cluster/machines/source.js
var machines_source = __webpack_require__(11062);
// EXTERNAL MODULE: ./.compiled/stacks/platform-state.js
var platform_state = __webpack_require__(95804);
// EXTERNAL MODULE: ./.compiled/stacks/export.js
var stacks_export = __webpack_require__(35081);
// EXTERNAL MODULE: ./.compiled/stacks/lock.js
var lock = __webpack_require__(20804);
;// CONCATENATED MODULE: ./.compiled/stacks/remove.js


/** Forgets a stack without deleting its resources, and resolves to whether there was one. */
async function removeStack(run, workspace, name) {
    if (!(await (0,stacks_export/* exportStack */.t6)(workspace, name)))
        return false;
    await (0,lock/* whenUnlocked */.A)(run, workspace, name, () => workspace.ask('stack', 'rm', '--force', '--yes', '--stack', name));
    return true;
}

// EXTERNAL MODULE: ./.compiled/system/text.js
var system_text = __webpack_require__(89092);
// EXTERNAL MODULE: ./.compiled/commands/places.js + 2 modules
var commands_places = __webpack_require__(85624);
// EXTERNAL MODULE: ./.compiled/cluster/lease.js
var lease = __webpack_require__(9562);
// EXTERNAL MODULE: ./.compiled/cluster/machines/arrival.js
var arrival = __webpack_require__(15014);
// EXTERNAL MODULE: ./.compiled/cluster/plan/consent.js
var consent = __webpack_require__(22820);
// EXTERNAL MODULE: ./.compiled/cluster/plan/machines.js
var machines = __webpack_require__(88246);
;// CONCATENATED MODULE: ./.compiled/commands/up/decide.js









function hasWork({ plan }) {
    return plan.stages.length > 0;
}
/** Surveys until there is a plan, or a refusal that time will not lift. The plan may still lack consent. */
async function decide(site) {
    const { run, outcome } = site.context;
    const { fleet } = site.cluster;
    let latest;
    if (fleet)
        await (0,arrival/* wakeMachines */.P)(site.cluster, fleet);
    try {
        return await (0,wait/* patiently */.d_)(run, async () => {
            const { plan, controlPlane, survey: found } = (latest = await (0,commands_site/* survey */.Fr)(site));
            if ((0,consent/* isRefusedOutright */.X9)(plan))
                throw new (plan.worthWaiting ? wait/* NotYet */.QH : system_errors/* Refusal */.P_)(plan.refusals);
            if (found.live && plan.refusals.length === 0)
                await (0,lease/* assertLeaseFree */.Hz)((await controlPlane.serving()).api);
            await checkMachineWork(site, latest);
            return latest;
        });
    }
    finally {
        if (latest)
            (0,commands_site/* tellSurvey */.Y$)(site, latest);
        outcome.findings.push(...(latest?.plan.findings ?? []));
    }
}
async function checkMachineWork({ cluster: { fleet, goal } }, { plan, survey: found }) {
    const problems = (await fleet?.preflight((0,machines/* machineWork */.Fx)(goal, plan, found))) ?? [];
    if (problems.length > 0)
        throw new system_errors/* Refusal */.P_(problems);
}
function requireConsent({ plan }) {
    if (plan.refusals.length > 0)
        throw new system_errors/* Refusal */.P_(plan.refusals);
}
/** Before the first change, so that a version that cannot be had leaves the nodes untouched. */
async function download({ survey: found, plan, controlPlane }) {
    const deliveries = plan.stages.flat().filter(({ verb }) => verb === 'install' || verb === 'upgrade');
    await Promise.all(found.nodes
        .filter(surveyed/* isSeen */.U4)
        .flatMap((node) => deliveries
        .filter(({ subject }) => subject === node.name)
        .map(({ version = found.version }) => controlPlane.handleOf(node).download(version))));
}
/** For a goal whose later steps cannot be planned yet. */
async function downloadForAll({ survey: found, controlPlane }) {
    const hosts = found.nodes.filter(surveyed/* isSeen */.U4).filter(({ machine }) => !(0,machines_source/* isUnmade */.h)(machine));
    await Promise.all(hosts.map((node) => controlPlane.handleOf(node).download(found.version)));
}

// EXTERNAL MODULE: external "node:util"
var external_node_util_ = __webpack_require__(57975);
// EXTERNAL MODULE: ./.compiled/cluster/kubeconfig.js
var cluster_kubeconfig = __webpack_require__(40905);
;// CONCATENATED MODULE: ./.compiled/commands/up/in-stack.js





/** Runs `work` as the bootstrap stack's Cluster. Whatever it throws is thrown once the state is saved. */
async function inBootstrapStack(site, situation, work, { keepsakes = site.state.record ? [] : site.state.keepsakes, ends = false, keepsSecrets } = {}) {
    const { run, spec, outcome } = site.context;
    let finished = Promise.resolve();
    const settle = async () => {
        const [{ status }] = await Promise.allSettled([(finished = work())]);
        const { live, nodes, ledger } = outcome;
        if (ends && status === 'fulfilled' && ledger.failures.length === 0) {
            return { record: null, outputs: {}, failures: [] };
        }
        if (!live)
            return { failures: ledger.failures, outputs: spec.bare ? { nodes } : undefined };
        const { access, record, system } = live;
        const outputs = {
            kubeconfig: (0,cluster_kubeconfig/* formatKubeconfig */.hS)(access),
            endpoint: access.endpoint,
            'cluster-id': record.clusterId,
            nodes,
            ...(system && { talosconfig: system.talosconfig, 'talos-secrets': system.secrets }),
        };
        return { record, outputs, failures: ledger.failures };
    };
    // Pulumi's SDK takes half a second to load, which no other command should pay.
    const { runBootstrap } = await Promise.all(/* import() */[__webpack_require__.e(561), __webpack_require__.e(806)]).then(__webpack_require__.bind(__webpack_require__, 1806));
    await runBootstrap({
        run,
        workspace: site.workspace,
        name: spec.name,
        state: site.state,
        // A cluster that is made afresh must not let the old one's nodes in.
        secrets: ends && !keepsSecrets ? {} : situation.survey.secrets,
        keepsakes,
        machines: () => site.cluster.fleet?.records ?? site.state.machines,
        pins: site.ssh.options.hostKeys.pins,
        outdated: ends || hasWork(situation) || !(0,external_node_util_.isDeepStrictEqual)((0,surveyed/* recordOf */.zv)(situation.survey), site.state.record),
        work: settle,
    });
    await finished;
}
/** Carries out a plan that ends the cluster. The state then knows none, and holds only host keys and `keepsakes`. */
async function wipeInStack(site, situation, keepsakes) {
    const { progress } = site.context.run;
    const keepsSecrets = site.cluster.distribution.secretsAreTheWayIn && hasWork(situation);
    const wipe = async () => {
        progress.enter('Wipe');
        await (0,commands_site/* carryOut */.u0)(site, situation);
    };
    progress.enter('Lock the state');
    await inBootstrapStack(site, situation, wipe, { ends: true, keepsakes, keepsSecrets });
}

;// CONCATENATED MODULE: ./.compiled/commands/destroy.js











function destroy(context) {
    return (0,commands_site/* changingSite */.jP)(context, (site) => destroyAt((0,commands_site/* towards */.dl)(site, { kind: 'destroy' })));
}
async function destroyAt(site) {
    const { run, outcome } = site.context;
    run.progress.enter('Survey');
    const situation = await decide(site);
    requireConsent(situation);
    if (hasWork(situation))
        await wipeInStack(site, situation, []);
    if (outcome.ledger.failures.length > 0)
        return;
    outcome.nodes = [];
    const unreached = (0,surveyed/* everyone */.sz)(situation.survey).filter(mayComeBack);
    if (site.cluster.distribution.secretsAreTheWayIn && unreached.length > 0) {
        outcome.findings.push((0,system_errors/* warning */.$e)('state', `is kept, as the only way into ${(0,system_text/* andList */.cM)((0,surveyed/* namesOf */.eZ)(unreached))}. Take what is gone for good off the list, and repeat \`destroy\`.`));
        return;
    }
    run.progress.enter('Remove the state');
    await removeState(site);
}
function mayComeBack({ absence, machine }) {
    return (absence?.kind === 'silent' || absence?.kind === 'away') && !(0,machines_source/* isDeletable */.H)(machine);
}
/** Backups stay. */
async function removeState({ context, workspace }) {
    const { run, spec, settings, pulumi, outcome } = context;
    const elapsed = (0,system_progress/* stopwatch */.sX)();
    const platform = await pulumi.workspace({ ...(0,commands_places/* stateLocation */.vJ)(settings), project: platform_state/* PLATFORM_PROJECT */.wz });
    const removed = await Promise.all([platform, workspace].map((stacks) => removeStack(run, stacks, spec.name)));
    if (!removed.includes(true))
        return;
    outcome.ledger.succeed({ subject: 'state', verb: 'remove', reason: 'the cluster is gone', disturbs: 'nothing' }, elapsed());
}

// EXTERNAL MODULE: ./.compiled/cluster/node-metadata.js
var node_metadata = __webpack_require__(1654);
// EXTERNAL MODULE: ./.compiled/cluster/plan/departures.js
var departures = __webpack_require__(88781);
// EXTERNAL MODULE: ./.compiled/cluster/plan/upgrade.js
var upgrade = __webpack_require__(72694);
;// CONCATENATED MODULE: ./.compiled/cluster/drift/lapse.js
/** Makes lapses of one layer and subject. */
function lapsesOf(layer, subject) {
    return (message, ...curedBy) => ({ layer, subject, message, curedBy });
}
function when(condition, lapse) {
    return condition ? [lapse] : [];
}

;// CONCATENATED MODULE: ./.compiled/cluster/drift/cluster.js






function clusterLapses(spec, survey) {
    if (!survey.live)
        return when(!(0,surveyed/* isUnfounded */.fi)(survey), lapsesOf('cluster', spec.name)('its API does not answer'));
    const strays = (0,departures/* unexplainedMembers */.ln)(survey).map(({ name, member }) => ({
        ...lapsesOf('cluster', name)(`is a member of etcd at ${member.address} that no node explains`),
        offered: true,
    }));
    const leavers = survey.leavers
        .filter(({ registration, member }) => registration ?? member)
        .map(({ name, registration }) => ({
        ...lapsesOf('cluster', name)('is in the cluster, and is not listed', 'forget'),
        offered: registration !== undefined && !registration.managed,
    }));
    return [
        ...survey.nodes.filter(({ spec }) => !spec.away).flatMap(ofRegistration),
        ...survey.nodes.filter(surveyed/* holdsData */.VU).flatMap((node) => ofMember(spec, survey, node)),
        ...(survey.live.outdatedBuiltIns ?? []).map((name) => lapsesOf('cluster', spec.name)(`${name} runs another image than the control planes have for it`, 'refresh')),
        ...strays,
        ...leavers,
    ];
}
function ofRegistration(node) {
    const { notReady, cordoned, drained } = node.registration ?? {};
    const lapse = lapsesOf('cluster', node.name);
    return [
        ...when((0,surveyed/* holdsData */.VU)(node) && !node.registration, lapse('its Node is missing', 'start', 'restart', 'upgrade', 'join')),
        ...when(notReady !== undefined, lapse(`its Node is NotReady: ${notReady ?? ''}`, 'start', 'join', 'power-on')),
        ...when(drained, lapse('its Node is still drained by a run that did not finish', 'uncordon')),
        ...when(cordoned && drained !== 'cordoned', lapse(`its Node is cordoned. When it may take pods again: kubectl uncordon ${node.name}`)),
    ];
}
function ofMember(spec, survey, node) {
    const { facts, health, registration } = node;
    const lapse = lapsesOf('cluster', node.name);
    const stale = (registration && !facts.foreign && (0,node_metadata/* metadataChange */.q)(spec.name, node, registration)?.changed) || [];
    const isUp = (0,surveyed/* isControlPlane */.gx)(node) && facts.running && health !== undefined;
    return [
        ...stale.map((what) => lapse(`its ${what} differs`, 'label', 'join')),
        ...when((0,upgrade/* lags */.eU)(survey, node), lapse(`runs ${(0,system_text/* andList */.cM)((0,upgrade/* versionsOf */.x4)(node))}, not ${survey.version}`, 'upgrade')),
        ...when(isUp && !health.voting, lapse('is not a voting member of etcd', 'start', 'join')),
        ...when(isUp && health.voting && !health.serving, lapse('its API server is not ready')),
    ];
}
function alarmLapses({ members = [] }, alarms) {
    return alarms.map(({ memberId, alarm }) => {
        const node = members.find(({ id }) => id === memberId)?.node ?? 'etcd';
        return lapsesOf('cluster', node)(`etcd has raised the alarm ${alarm}, and takes no writes until it is disarmed`);
    });
}

// EXTERNAL MODULE: ./.compiled/cluster/plan/care.js
var care = __webpack_require__(7417);
;// CONCATENATED MODULE: ./.compiled/cluster/drift/hosts.js




function hostLapses(spec, survey) {
    const ofNode = (node) => {
        if (node.spec.away)
            return [];
        if (node.machine?.state === 'off' || ((0,machines_source/* isUnmade */.h)(node.machine) && (0,surveyed/* isSeen */.U4)(node)))
            return ofMachine(node);
        return [...ofMachine(node), ...((0,surveyed/* isSeen */.U4)(node) ? onHost(spec, survey, node) : unseen(node))];
    };
    const spare = survey.leavers
        .filter(({ machine, registration }) => machine && !registration)
        .map(({ name, machine }) => lapsesOf('hosts', name)(`${machine?.title ?? ''} is not listed`, 'delete'));
    return [...survey.nodes.flatMap(ofNode), ...spare];
}
function ofMachine({ name, machine, absence }) {
    if (!machine)
        return [];
    const { title, state, cause = '', remembered, differences } = machine;
    const lapse = lapsesOf('hosts', name);
    return [
        ...when((0,machines_source/* isUnmade */.h)(machine), lapse(remembered ? 'its machine was deleted' : 'its machine is not made yet', 'create')),
        ...when(state === 'off', lapse(`${title} is stopped`, 'power-on')),
        ...when(state === 'unknown' && absence?.cause !== cause, lapse(cause)),
        ...differences.map(({ what, effect }) => lapse(what, effect === 'live' ? 'adjust' : 'resize', 'power-on')),
    ];
}
function unseen({ name, absence }) {
    if (!absence)
        return [];
    return [lapsesOf('hosts', name)(absence.kind === 'silent' ? `does not answer (${absence.cause})` : absence.cause)];
}
function onHost(spec, { record }, node) {
    const { name, knownAs, facts, registration, member } = node;
    const [lapse, wear] = [lapsesOf('hosts', name), lapsesOf('time', name)];
    const unrun = (0,care/* hooks */.JL)(spec, node).map(({ reason }) => lapse(reason, 'run-hook'));
    if (spec.bare)
        return unrun;
    if (facts.holds === 'lost-data')
        return [lapse('its data is missing, as when a disk is not mounted')];
    if (facts.holds === 'unfinished')
        return [lapse('is half set up', 'found', 'join')];
    if (facts.holds === 'nothing') {
        const hadJoined = registration ?? member ?? record?.nodes.find((known) => known.name === name);
        return [lapse(hadJoined ? 'was wiped: it holds nothing of the cluster' : 'has not joined', 'found', 'join')];
    }
    // What differs on another installer's node would be all of it, and may quote its flags.
    if (facts.foreign) {
        return [lapse('was set up by another installer, and is not adopted', 'adopt', 'migrate', 'restart')];
    }
    const differences = node.differences
        .filter(({ effect }) => effect !== 'immutable' && effect !== 'impossible')
        .map(({ what, lapses }) => (lapses ? wear : lapse)(what, 'start', 'await', 'restart', 'reboot', 'update', 'upgrade', 'join'));
    return [
        ...when(name !== knownAs, lapse(`has joined as ${knownAs}`, 'join')),
        ...when(facts.installedAs !== node.spec.role, lapse(`is a ${facts.installedAs ?? ''}`, 'join')),
        ...when(!facts.running, lapse('its service is not running', 'start', 'await', 'restart', 'join')),
        ...differences,
        ...facts.chores.map((chore) => lapse(`an add-on needs this done: ${chore}`, 'prepare')),
        ...unrun,
        ...(facts.overrides ?? []).map((override) => lapse(override)),
        ...(facts.wear ?? []).map((what) => wear(what)),
    ];
}

;// CONCATENATED MODULE: ./.compiled/cluster/drift/verdict.js

function judge(lapses, { nodes, addOns, obstacles = [], confirm }) {
    const addOnRefusals = addOns?.refusals ?? [];
    const lacksConsent = addOnRefusals.some(isAboutConsent) || needsMoreThan(confirm, nodes);
    const refusals = [...nodes.refusals, ...obstacles, ...(addOnRefusals.some(isAboutConsent) ? [] : addOnRefusals)];
    const steps = new Set((0,plan_step/* stepsOf */.B_)(nodes).map(({ subject, verb }) => `${verb} ${subject}`));
    const repairOf = ({ layer, subject, curedBy, offered }) => {
        // One refusal stops the whole run, and so does one loss without consent.
        if (refusals.length > 0)
            return 'manual';
        if (offered)
            return 'consent';
        // `up` does that before it plans.
        if (curedBy.length === 1 && curedBy[0] === 'power-on')
            return 'up';
        const isCured = curedBy.some((verb) => layer === 'add-ons' || steps.has(`${verb} ${subject}`));
        return isCured ? (lacksConsent ? 'consent' : 'up') : 'manual';
    };
    const untold = refusals
        .filter((refusal) => !lapses.some(({ subject, message }) => subject === refusal.subject && message === refusal.message))
        // The lines after the first may quote a node's settings.
        .map(({ subject, message }) => ({
        layer: 'cluster',
        subject,
        message: message.split('\n')[0] ?? '',
        curedBy: [],
    }));
    return [...lapses, ...untold].map((lapse) => {
        const { layer, subject, message } = lapse;
        return { severity: 'warning', subject, message, layer, repair: repairOf(lapse) };
    });
}
/** A plan that begins by powering machines on lists no losses yet, but foresees the steps that have them. */
function needsMoreThan(confirm, { losses, foreseen }) {
    const atStake = losses.length > 0 ? losses : foreseen.flat().filter(({ loses }) => loses);
    return atStake.some(({ subject }) => !confirm.includes(subject));
}
function isAboutConsent({ subject }) {
    return subject === 'confirm';
}

// EXTERNAL MODULE: ./.compiled/cluster/plan/plan.js + 7 modules
var plan_plan = __webpack_require__(50566);
// EXTERNAL MODULE: ./.compiled/cluster/api/nodes.js
var api_nodes = __webpack_require__(51934);
// EXTERNAL MODULE: ./.compiled/cluster/checkup.js
var checkup = __webpack_require__(32597);
// EXTERNAL MODULE: ./node_modules/semver/index.js
var semver = __webpack_require__(62088);
// EXTERNAL MODULE: ./.compiled/cluster/api/objects.js
var objects = __webpack_require__(3211);
// EXTERNAL MODULE: ./.compiled/cluster/platform/add-on.js
var add_on = __webpack_require__(55519);
;// CONCATENATED MODULE: ./.compiled/cluster/platform/removals.js
// Nothing is lost without consent, and absent is not off.



const VALUABLE_KINDS = [
    'Namespace',
    'PersistentVolumeClaim',
    'PersistentVolume',
    'CustomResourceDefinition',
    'StorageClass',
];
function missingSettings({ switches }, { inventory }) {
    // Of longhorn and longhorn.backups, naming the first says it all.
    const isMissing = (key, main) => !switches.has(key) && (key === main || !key.includes('.') || switches.has(key.split('.')[0] ?? ''));
    const missing = inventory.flatMap(({ name, keys, switch: main = '' }) => switches.get(main) === false ? [] : keys.filter((key) => isMissing(key, main)).map((key) => ({ name, key })));
    return [...new Map(missing.map(({ key, name }) => [key, name]))].map(([key, name]) => ({
        subject: key,
        message: `is absent or empty, but ${name} was installed with it. A mistyped variable looks like this, so nothing is ` +
            'removed: give the setting again. Only false or [] turns one off.',
    }));
}
function removalsOf(spec, survey) {
    const wanted = new Set(spec.addOns.flatMap(add_on/* partsOf */.CI).map((part) => (0,objects/* idOf */.TH)((0,add_on/* referenceOf */.Bz)(part))));
    // Storage that the distribution brought is in no inventory, and losing it needs consent all the same.
    const builtIn = spec.droppedStorage
        .filter(({ name }) => !survey.inventory.some((installed) => installed.name === name))
        .filter(({ provisioner }) => survey.storageClasses.some((found) => found.provisioner === provisioner))
        .map((dropped) => ({ ...dropped, keys: [], entries: [] }));
    // What was installed last may use what came before it.
    return [...survey.inventory, ...builtIn].toReversed().flatMap((installed) => {
        const whole = !spec.addOns.some(({ name }) => name === installed.name);
        const references = installed.entries
            .map(({ reference }) => reference)
            .filter((reference) => !wanted.has((0,objects/* idOf */.TH)(reference)));
        if (!whole && references.length === 0)
            return [];
        const { provisioner } = spec.droppedStorage.find(({ name }) => name === installed.name) ?? installed;
        const loses = lossesOf(survey, references, whole ? provisioner : undefined);
        return [{ name: installed.name, whole, references: references.toReversed(), loses }];
    });
}
function lossesOf({ storageClasses, valuables }, references, provisioner) {
    const named = (kind) => references.filter((reference) => reference.kind === kind).map(({ name }) => name);
    const classes = [
        ...named('StorageClass'),
        ...storageClasses.filter((found) => found.provisioner === provisioner).map(({ name }) => name),
    ];
    const ids = references.map(objects/* idOf */.TH);
    const namespaces = [
        ...named('Namespace'),
        ...valuables.filter((found) => found.kind === 'Namespace' && goes(found)).map(({ name }) => name),
    ];
    function goes({ goesWith, owners, namespace }) {
        // Which objects a release holds is not known here, so any owner in its namespace may be one of them.
        const takesAlong = (reference) => reference.namespace === namespace &&
            ((0,add_on/* typeOf */.QP)(reference) === 'release' || owners?.includes(`${reference.kind}/${reference.name}`) === true);
        return (goesWith !== undefined && ids.includes(goesWith)) || (owners !== undefined && references.some(takesAlong));
    }
    const isStranded = ({ kind, namespace, storageClass = '' }) => kind === 'PersistentVolumeClaim' && (classes.includes(storageClass) || namespaces.includes(namespace));
    return (0,collections/* unique */.Am)([
        ...(provisioner === undefined ? [] : [`the storage that ${provisioner} provides`]),
        ...references.filter(({ kind }) => VALUABLE_KINDS.includes(kind)).map(objects/* describeReference */.P5),
        ...valuables
            .filter((found) => isStranded(found) || goes(found))
            .map((found) => (0,objects/* describeReference */.P5)({ ...found, apiVersion: '' })),
    ]);
}

;// CONCATENATED MODULE: ./.compiled/cluster/platform/plan.js
// What `up` does with the add-ons. Pure, like the plan for the nodes.







/** `nodeLosses` are those of the plan for the nodes, so that one refusal names all that `confirm` must have. */
function planPlatform(spec, survey, nodeLosses = []) {
    const entries = new Map(survey.inventory.flatMap(({ entries }) => entries.map((entry) => [(0,objects/* idOf */.TH)(entry.reference), entry])));
    const addOns = spec.addOns.map((addOn) => planAddOn(addOn, { ...survey, entries, timeout: spec.timeoutSeconds }));
    const removals = removalsOf(spec, survey);
    const forbidden = [...missingSettings(spec, survey), ...addOns.flatMap(skippedMinors)];
    const losses = [
        ...nodeLosses,
        ...takeOvers(spec, survey),
        ...removals.flatMap(({ name, loses }) => (loses.length > 0 ? [(0,consent/* lossOf */.je)(name, loses)] : [])),
    ];
    const findings = spec.addOns.flatMap((addOn, index) => newerPin(addOn, addOns[index]?.addOn ?? addOn));
    return {
        refusals: forbidden.length > 0 ? forbidden : (0,consent/* missingConsent */.Dy)(losses, spec.confirm),
        removals,
        addOns,
        findings,
    };
}
function removalStep({ name, whole, references, loses }) {
    const reason = whole ? 'it is turned off' : `${(0,system_text/* some */.zN)(references.map(objects/* describeReference */.P5))} no longer wanted`;
    return { subject: name, verb: 'remove', reason, disturbs: 'add-on', loses };
}
function planAddOn(given, survey) {
    const keepVersion = (part) => {
        const id = (0,objects/* idOf */.TH)((0,add_on/* referenceOf */.Bz)(part));
        const running = survey.entries.get(id)?.version ?? survey.strangers.get(id);
        return (0,add_on/* isRelease */.MU)(part) && part.pinned && running ? { ...part, chart: { ...part.chart, version: running } } : part;
    };
    const addOn = { ...given, stages: given.stages.map((stage) => stage.map(keepVersion)) };
    const parts = (0,add_on/* partsOf */.CI)(addOn).map((part) => planPart(part, survey));
    const changes = parts.flatMap(({ change, edits }) => change ?? edits.flatMap(({ what, undo }) => (undo ? what : [])));
    if (changes.length === 0)
        return { addOn, parts };
    const isNew = !survey.inventory.some(({ name }) => name === addOn.name);
    const verb = parts.some(({ id }) => survey.strangers.has(id)) ? 'take-over' : isNew ? 'install' : 'update';
    const version = (0,add_on/* versionOf */.E4)(addOn);
    const reason = verb === 'install' && version ? `version ${version} is not installed` : (0,system_text/* some */.zN)(changes);
    return {
        addOn,
        parts,
        step: { subject: addOn.name, verb, reason, disturbs: verb === 'install' ? 'nothing' : 'add-on' },
    };
}
function planPart(part, { releases, strangers, edits, entries, timeout }) {
    const reference = (0,add_on/* referenceOf */.Bz)(part);
    const id = (0,objects/* idOf */.TH)(reference);
    const known = entries.get(id);
    const digest = (0,system_text/* sha256 */.sc)(JSON.stringify((0,add_on/* isRelease */.MU)(part) ? [part.chart, part.values] : part));
    const version = (0,add_on/* isRelease */.MU)(part) ? part.chart.version : undefined;
    const damage = damageTo(releases.get(id), known);
    const repairs = (0,add_on/* isRelease */.MU)(part) ? (known?.repairs ?? 0) + Number(damage !== undefined) : undefined;
    const entry = { reference, digest, version, repairs };
    const change = strangers.has(id) ? "is somebody else's" : (damage ?? departure(entry, known));
    const running = known?.version ?? strangers.get(id);
    const timed = (0,add_on/* isRelease */.MU)(part) ? { ...entry, timeout: change ? timeout : known?.timeout } : entry;
    const planned = { id, part, entry: timed, running };
    return change
        ? { ...planned, change: `${(0,objects/* describeReference */.P5)(reference)} ${change}`, edits: [] }
        : { ...planned, edits: edits.get(id) ?? [] };
}
function damageTo(live, known) {
    if (live && live.status !== 'deployed')
        return `is ${live.status}`;
    if (known?.revision === undefined || known.revision === live?.revision)
        return undefined;
    return `was ${live ? 'changed' : 'uninstalled'} by hand`;
}
function departure({ version = '', digest }, known) {
    if (!known)
        return 'is new';
    if (known.digest === undefined)
        return 'is unfinished';
    if (known.digest === digest)
        return undefined;
    return (known.version ?? version) === version ? 'differs' : `goes from ${known.version ?? ''} to ${version}`;
}
function takeOvers(spec, { strangers }) {
    return spec.addOns.flatMap((addOn) => {
        const theirs = (0,add_on/* partsOf */.CI)(addOn)
            .map(add_on/* referenceOf */.Bz)
            .filter((reference) => strangers.has((0,objects/* idOf */.TH)(reference)));
        const message = `would take over and overwrite what this tool did not install: ${(0,system_text/* andList */.cM)(theirs.map(objects/* describeReference */.P5))}.`;
        return theirs.length > 0 ? [{ subject: addOn.name, message }] : [];
    });
}
function skippedMinors({ addOn, parts }) {
    return parts.flatMap(({ entry: { version }, running }) => {
        const [from, to] = [semver.parse(running), semver.parse(version)];
        if (!addOn.minorSteps || !from || !to)
            return [];
        const distance = to.major === from.major ? to.minor - from.minor : (to.major - from.major) * Infinity;
        const refusal = (message) => [
            { subject: addOn.name, message: `runs ${from.raw}, and ${message}` },
        ];
        if (addOn.minorSteps === 'forwards' && semver.lt(to, from)) {
            return refusal(`cannot go back to ${to.raw}. Ask for ${from.raw} or later.`);
        }
        const between = `${from.major}.${from.minor + Math.sign(distance)}`;
        return Math.abs(distance) > 1
            ? refusal(`${to.raw} would skip a minor version. Go to the newest ${between} first.`)
            : [];
    });
}
function newerPin(pinned, running) {
    const [pin = '', kept = ''] = [(0,add_on/* versionOf */.E4)(pinned), (0,add_on/* versionOf */.E4)(running)];
    if (!semver.valid(pin) || !semver.valid(kept) || !semver.gt(pin, kept))
        return [];
    return [(0,system_errors/* notice */.lm)(pinned.name, `keeps ${kept}; this release pins the newer ${pin}. Set its version to upgrade.`)];
}

;// CONCATENATED MODULE: ./.compiled/cluster/drift/add-ons.js


/** `troubles` are those of the add-ons' workloads, by name. */
function addOnLapses({ addOns, removals }, troubles) {
    const unwanted = removals.map(removalStep).map(({ subject, reason }) => {
        return lapsesOf('add-ons', subject)(`is still installed, although ${reason}`, 'remove');
    });
    const wanted = addOns.flatMap(({ addOn: { name }, parts, step }) => {
        const lapse = lapsesOf('add-ons', name);
        if (step?.verb === 'install')
            return [lapse('is not installed', 'apply')];
        const edits = parts.flatMap(({ edits }) => edits).filter(({ uncertain }) => !uncertain);
        const [trouble] = troubles.get(name)?.split('\n') ?? [];
        return [
            ...parts.flatMap(({ change }) => (change ? [lapse(change, 'apply')] : [])),
            ...edits.map(({ what, undo }) => (undo ? lapse(what, 'apply') : lapse(what))),
            ...(trouble ? [lapse(trouble)] : []),
        ];
    });
    return [...wanted, ...unwanted];
}

// EXTERNAL MODULE: ./.compiled/cluster/api/releases.js
var api_releases = __webpack_require__(25957);
;// CONCATENATED MODULE: ./.compiled/cluster/platform/health.js





const WORKLOAD_KINDS = ['Deployment', 'DaemonSet', 'StatefulSet'];
const LAST_EVENTS = 4;
/** What is wrong with each add-on that is not healthy, by its name. */
async function troublesOf(api, addOns) {
    const unready = (await Promise.all(WORKLOAD_KINDS.map((kind) => listWorkloads(api, kind)))).flat().filter(isUnready);
    const troubleOf = async (addOn) => {
        const ids = (0,add_on/* partsOf */.CI)(addOn).map((part) => (0,objects/* idOf */.TH)((0,add_on/* referenceOf */.Bz)(part)));
        const own = unready.filter(({ kind, metadata }) => ids.includes((0,objects/* idOf */.TH)((0,api_releases/* ownerOf */.bf)(metadata) ?? (0,objects/* referenceTo */.Po)({ apiVersion: 'apps/v1', kind, metadata }))));
        try {
            for (const workload of own)
                await assertExcused(api, workload);
            await addOn.assertWorking?.(api);
            return [];
        }
        catch (error) {
            return [[addOn.name, (0,system_errors/* messageOf */.bD)(error)]];
        }
    };
    return new Map((await Promise.all(addOns.map(troubleOf))).flat());
}
async function listWorkloads(api, kind) {
    const { items } = await api.get(`/apis/apps/v1/${kind.toLowerCase()}s`);
    return items.map((workload) => ({ ...workload, kind }));
}
function isUnready({ kind, metadata, spec, status }) {
    const wanted = spec.replicas ?? status.desiredNumberScheduled ?? 0;
    const isRolling = kind === 'Deployment' && (status.updatedReplicas ?? 0) < Math.max(wanted, status.replicas ?? 0);
    return ((status.observedGeneration ?? 0) < metadata.generation ||
        isRolling ||
        (status.readyReplicas ?? status.numberReady ?? 0) < wanted);
}
/** A pod on a node that is down is that node's trouble, which is reported as such. Any other is thrown. */
async function assertExcused(api, { kind, metadata: { namespace = '', name }, spec }) {
    const selector = Object.entries(spec.selector.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`);
    const [{ items }, nodes] = await Promise.all([
        api.get(`/api/v1/namespaces/${namespace}/pods?labelSelector=${encodeURIComponent(selector.join())}`),
        (0,api_nodes/* listNodes */.iR)(api),
    ]);
    const waiting = items.filter(({ metadata, status }) => {
        return (!metadata.deletionTimestamp &&
            !status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True'));
    });
    const pod = waiting.find(({ spec }) => !nodes.some((node) => node.name === spec.nodeName && node.silent));
    if (!pod && waiting.length > 0)
        return;
    const state = pod?.status.containerStatuses?.find(({ state }) => state.waiting)?.state.waiting?.reason ?? pod?.status.phase;
    const what = pod
        ? `the pod ${namespace}/${pod.metadata.name} is not ready (${state ?? ''})`
        : `${kind} ${namespace}/${name} lacks pods`;
    throw new Error([what, ...(await lastEvents(api, namespace, pod?.metadata.name ?? name))].join('\n'));
}
async function lastEvents(api, namespace, name) {
    const { items } = await api.get(`/api/v1/namespaces/${namespace}/events?fieldSelector=involvedObject.name%3D${name}`);
    return items
        .sort((a, b) => (a.lastTimestamp ?? '').localeCompare(b.lastTimestamp ?? ''))
        .slice(-LAST_EVENTS)
        .map(({ reason, message }) => `  ${reason}: ${message.slice(0, 300)}`);
}

// EXTERNAL MODULE: ./.compiled/cluster/platform/edits.js + 1 modules
var platform_edits = __webpack_require__(18373);
// EXTERNAL MODULE: ./node_modules/zod/v4/classic/schemas.js + 15 modules
var schemas = __webpack_require__(9691);
;// CONCATENATED MODULE: ./.compiled/cluster/platform/inventory.js
// What this tool has installed, kept in the cluster itself, so that it is known without state and without Pulumi.


const FORMAT = 1;
const NAME = 'homelab-k8s-add-ons';
// A Secret, because a digest of values could help to guess a password among them.
const SECRETS = '/api/v1/namespaces/kube-system/secrets';
const entry = schemas/* object */.Ikc({
    reference: schemas/* object */.Ikc({ apiVersion: schemas/* string */.YjP(), kind: schemas/* string */.YjP(), namespace: schemas/* string */.YjP(), name: schemas/* string */.YjP() }),
    /** Of the part as it was last seen working. Missing while it is claimed, but not yet in place. */
    digest: schemas/* string */.YjP().optional(),
    /** For a release: its chart's version, the revision that this tool left, and how often it has been repaired. */
    version: schemas/* string */.YjP().optional(),
    revision: schemas/* number */.aig().optional(),
    repairs: schemas/* number */.aig().optional(),
    /** The time-out that it was last applied with, in seconds. To Pulumi, another would be a reason to upgrade it. */
    timeout: schemas/* number */.aig().optional(),
});
const installed = schemas/* object */.Ikc({
    name: schemas/* string */.YjP(),
    /** The settings that it was installed with, and the one that turns all of it off. */
    keys: schemas/* array */.YOg(schemas/* string */.YjP()),
    switch: schemas/* string */.YjP().optional(),
    provisioner: schemas/* string */.YjP().optional(),
    entries: schemas/* array */.YOg(entry),
});
async function readInventory(api) {
    const secret = await api.find(`${SECRETS}/${NAME}`);
    if (!secret)
        return [];
    const content = JSON.parse(Buffer.from(secret.data.inventory, 'base64').toString());
    if (schemas/* object */.Ikc({ format: schemas/* number */.aig() }).parse(content).format > FORMAT) {
        (0,system_errors/* refuse */.TR)('add-ons', 'a newer release of homelab-k8s installed them. Use that release.');
    }
    return schemas/* object */.Ikc({ addOns: schemas/* array */.YOg(installed) }).parse(content).addOns;
}
async function writeInventory(api, addOns) {
    const path = `${SECRETS}/${NAME}`;
    if (addOns.length === 0)
        return api.delete(path);
    const data = { inventory: Buffer.from(JSON.stringify({ format: FORMAT, addOns })).toString('base64') };
    const stored = await api.find(path);
    if (!stored)
        await api.create(SECRETS, { apiVersion: 'v1', kind: 'Secret', metadata: { name: NAME }, data });
    else if (stored.data.inventory !== data.inventory)
        await api.patch(path, { data });
}

;// CONCATENATED MODULE: ./.compiled/cluster/platform/survey.js





const NO_PLATFORM = {
    inventory: [],
    releases: new Map(),
    strangers: new Map(),
    edits: new Map(),
    storageClasses: [],
    valuables: [],
};
async function surveyPlatform(api, spec) {
    const inventory = await readInventory(api);
    if (inventory.length + spec.addOns.length + spec.droppedStorage.length === 0)
        return NO_PLATFORM;
    const [releases, storageClasses, valuables] = await Promise.all([
        (0,api_releases/* listReleases */.tH)(api),
        listStorageClasses(api),
        listValuables(api),
    ]);
    const ours = new Set(inventory.flatMap(({ entries }) => entries.map(({ reference }) => (0,objects/* idOf */.TH)(reference))));
    const strangers = new Map();
    const wanted = spec.addOns.flatMap(add_on/* partsOf */.CI);
    const unclaimed = wanted.filter((part) => !ours.has((0,objects/* idOf */.TH)((0,add_on/* referenceOf */.Bz)(part))));
    await Promise.all(unclaimed.map(async (part) => {
        const reference = (0,add_on/* referenceOf */.Bz)(part);
        const release = (0,add_on/* isRelease */.MU)(part) ? releases.get((0,objects/* idOf */.TH)(reference)) : undefined;
        if (release && release.status !== 'uninstalled') {
            strangers.set((0,objects/* idOf */.TH)(reference), await (0,api_releases/* chartVersionOf */.Sk)(api, release));
        }
        // A Namespace is shared ground, which this tool itself makes for a chart or a Secret.
        const isOwnable = part.type === 'object' && reference.kind !== 'Namespace';
        if (isOwnable && (await (0,objects/* exists */.t2)(api, reference)))
            strangers.set((0,objects/* idOf */.TH)(reference), undefined);
    }));
    const claimed = wanted.filter((part) => !unclaimed.includes(part));
    const edits = await (0,platform_edits/* findEdits */.F)(api, claimed, releases);
    return { inventory, releases, strangers, edits, storageClasses, valuables };
}
async function listStorageClasses(api) {
    const { items } = await api.get('/apis/storage.k8s.io/v1/storageclasses');
    return items.map(({ metadata: { name, annotations }, provisioner }) => ({
        name,
        provisioner,
        isDefault: annotations?.['storageclass.kubernetes.io/is-default-class'] === 'true',
    }));
}
async function listValuables(api) {
    const [claims, namespaces, definitions] = await Promise.all([
        api.get('/api/v1/persistentvolumeclaims'),
        api.listMetadata('/api/v1/namespaces'),
        api.listMetadata('/apis/apiextensions.k8s.io/v1/customresourcedefinitions'),
    ]);
    const valuable = (kind, metadata) => {
        const owner = metadata.annotations?.['helm.sh/resource-policy'] === 'keep' ? undefined : (0,api_releases/* ownerOf */.bf)(metadata);
        // A pod's own claim is scratch space.
        const owners = metadata.ownerReferences
            ?.filter((one) => one.kind !== 'Pod')
            .map((one) => `${one.kind}/${one.name}`);
        const place = { kind, namespace: metadata.namespace ?? 'default', name: metadata.name };
        return {
            ...place,
            goesWith: owner && (0,objects/* idOf */.TH)(owner),
            owners: owners?.length && kind === 'PersistentVolumeClaim' ? owners : undefined,
        };
    };
    return [
        ...claims.items.map(({ metadata, spec }) => ({
            ...valuable('PersistentVolumeClaim', metadata),
            storageClass: spec.storageClassName,
        })),
        ...namespaces.map((metadata) => valuable('Namespace', metadata)),
        ...definitions.map((metadata) => valuable('CustomResourceDefinition', metadata)),
    ];
}

;// CONCATENATED MODULE: ./.compiled/commands/drift/live.js
// What `drift` asks of a cluster beyond the survey. What cannot be asked is an error, and never a clean bill.













// Long enough for a lost packet, and short of a failover, which is worth knowing of.
const VIP_PATIENCE_MS = 3000;
async function orUnseen({ run, outcome }, subject, nothing, look) {
    return look.catch((error) => {
        run.signal.throwIfAborted();
        outcome.errors.push({ subject, message: `could not be looked at: ${(0,system_errors/* messageOf */.bD)(error)}` });
        return nothing;
    });
}
async function inspectControlPlane(site, situation) {
    const { survey, controlPlane } = situation;
    const hasVoter = (0,surveyed/* keepersOf */.Pb)(survey).some(({ health }) => health?.voting);
    const [alarms, ofApi] = await Promise.all([
        hasVoter ? orUnseen(site.context, 'etcd', [], controlPlane.alarms()) : [],
        survey.live ? orUnseen(site.context, 'cluster', [], inspectApi(site, situation)) : [],
    ]);
    return [...alarmLapses(survey, alarms), ...ofApi];
}
async function inspectApi({ context, ssh }, { controlPlane }) {
    const { run, spec, outcome } = context;
    const { api, credentials } = await controlPlane.serving();
    await (0,lease/* assertLeaseFree */.Hz)(api).catch((error) => {
        if (!(error instanceof wait/* NotYet */.QH))
            throw error;
        outcome.findings.push((0,system_errors/* notice */.lm)('cluster', 'another run is changing it, so what was found may be passing.'));
    });
    const { address, managed } = spec.vip ?? {};
    if (address === undefined)
        return [];
    const reach = () => (0,checkup/* assertApiAt */._C)(address, credentials, (target) => ssh.dial(target));
    return (0,wait/* waitFor */.fm)({ ...run, timeoutMs: VIP_PATIENCE_MS }, 'api-vip', 'an answer', reach).then(() => [], () => [
        lapsesOf('cluster', 'api-vip')(`the API does not answer on ${address}. ${managed ? checkup/* VIP_ADVICE */.f5 : ''}`.trim()),
    ]);
}
/** `up` refuses what the machines' source could not do, as for want of room or of a privilege. */
async function inspectMachineWork({ context, cluster }, plan, survey) {
    const { fleet, goal } = cluster;
    return fleet ? orUnseen(context, 'machines', [], fleet.preflight((0,machines/* machineWork */.Fx)(goal, plan, survey))) : [];
}
function inspectAddOns({ context }, situation) {
    if (situation.survey.live)
        return orUnseen(context, 'add-ons', { lapses: [] }, compareAddOns(context, situation));
    if (context.platform.addOns.length > 0) {
        context.outcome.findings.push((0,system_errors/* notice */.lm)('add-ons', 'were not looked at, since no API answers.'));
    }
    return Promise.resolve({ lapses: [] });
}
async function compareAddOns({ platform, outcome }, { controlPlane }) {
    const { api } = await controlPlane.serving();
    const overdue = platform.addOns.map(async ({ name, overdue }) => ((await overdue?.(api)) ?? []).map((what) => lapsesOf('time', name)(what)));
    const [found, troubles, ...expiring] = await Promise.all([
        surveyPlatform(api, platform),
        troublesOf(api, platform.addOns),
        ...overdue,
    ]);
    const plan = planPlatform(platform, found);
    outcome.findings.push(...plan.findings);
    for (const { addOn, parts, step } of plan.addOns) {
        const health = step?.verb === 'install' ? undefined : troubles.has(addOn.name) ? 'unhealthy' : 'healthy';
        const uncertain = parts.flatMap(({ edits }) => edits).filter((edit) => edit.uncertain);
        outcome.addOns.push({ ...(0,report/* listedAddOn */.gk)(addOn), health });
        outcome.errors.push(...uncertain.map(({ what }) => ({ subject: addOn.name, message: what })));
    }
    return { plan, lapses: [...addOnLapses(plan, troubles), ...expiring.flat()] };
}

;// CONCATENATED MODULE: ./.compiled/commands/drift/backups.js
// Would the cluster outlive a bad night?









function inspectBackups(context, situation) {
    return orUnseen(context, 'backups', [], checkAge(context, situation));
}
async function checkAge(context, { survey, controlPlane }) {
    const { 'max-age': mostDays = backups_settings/* DEFAULT_MAX_AGE_DAYS */.xp } = context.settings.backups ?? {};
    if (mostDays === null || context.spec.bare)
        return [];
    const lapse = lapsesOf('time', 'backups');
    const daysSince = (time) => (Date.now() - time.getTime()) / system_text/* DAY_MS */.sO;
    const tooOld = (days, what) => when(days > mostDays, lapse(`${what} is ${(0,system_text/* plural */.LS)(Math.floor(days), 'day')} old. Run \`backup\` on a schedule.`));
    const newest = await (0,commands_places/* libraryOf */.vT)(context).find('latest');
    if (newest)
        return tooOld(daysSince(newest.taken), `the newest, ${newest.name},`);
    if (!survey.live)
        return [];
    const founded = await (0,api_nodes/* readFoundingTime */.g3)((await controlPlane.serving()).api);
    const lapses = tooOld(daysSince(founded), 'there is none, and the cluster');
    if (lapses.length === 0)
        context.outcome.findings.push((0,system_errors/* notice */.lm)('backups', 'there is none yet.'));
    return lapses;
}
async function keptOnRunner(context) {
    const { location } = (0,commands_places/* libraryOf */.vT)(context);
    const places = [
        { subject: 'state', key: 'state-backend', folder: (0,stacks_export/* folderOf */.yS)((0,commands_places/* stateLocation */.vJ)(context.settings).backend) },
        { subject: 'backups', key: 'backups.to', folder: location.startsWith('s3:') ? undefined : location },
    ];
    const findings = places.map(async ({ subject, key, folder }) => folder !== undefined && (await (0,files/* isOnLocalDisk */.Ue)(folder))
        ? [(0,system_errors/* notice */.lm)(subject, `only this runner's disk holds ${folder}. Point ${key} at S3 or a network share.`)]
        : []);
    return (await Promise.all(findings)).flat();
}

;// CONCATENATED MODULE: ./.compiled/commands/drift.js








/** It only reads, so it takes no lock. */
async function drift(context) {
    const { run, spec, outcome } = context;
    await (0,commands_site/* atSite */.Zj)(context, async (site) => {
        run.progress.enter('Survey');
        const situation = await (0,commands_site/* survey */.Fr)(site);
        const { survey: found, controlPlane } = situation;
        (0,commands_site/* tellSurvey */.Y$)(site, situation);
        assertInSight(found);
        run.progress.enter('Compare');
        const plan = (0,plan_plan/* planAssumingConsent */.l)(site.cluster.goal, spec, found);
        const [ofControlPlane, addOns, ofBackups, obstacles] = await Promise.all([
            inspectControlPlane(site, situation),
            inspectAddOns(site, situation),
            inspectBackups(context, situation),
            inspectMachineWork(site, plan, found),
        ]);
        const lapses = [hostLapses(spec, found), clusterLapses(spec, found), ofControlPlane, addOns.lapses, ofBackups];
        const drifted = judge(lapses.flat(), { nodes: plan, addOns: addOns.plan, obstacles, confirm: spec.confirm });
        const remarks = plan.findings.filter((remark) => !drifted.some(({ subject, message }) => subject === remark.subject && message === remark.message));
        outcome.findings.unshift(...drifted);
        outcome.findings.push(...remarks, ...(await keptOnRunner(context)));
        // What could not be looked at is never called free of drift.
        if (drifted.length > 0 || outcome.errors.length === 0)
            outcome.drift = drifted.length > 0;
        if (context.wantsKubeconfig && found.live)
            await (0,commands_site/* checkHealth */.Ns)(site, { controlPlane, expected: [], doubtful: true });
    });
}
/** With not one answer, the fault is as likely the runner's. */
function assertInSight({ nodes }) {
    if (nodes.some((node) => (0,surveyed/* isSeen */.U4)(node) || node.absence?.kind === 'new-key' || node.machine?.state === 'off'))
        return;
    const causes = nodes.map(({ name, absence }) => `${name}: ${absence?.cause ?? ''}`);
    throw new Error(['no node can be looked at, so nothing is known of drift.', ...causes].join('\n'));
}

// EXTERNAL MODULE: ./.compiled/system/address.js
var system_address = __webpack_require__(92583);
// EXTERNAL MODULE: ./.compiled/system/tunnel.js
var system_tunnel = __webpack_require__(50197);
;// CONCATENATED MODULE: ./.compiled/commands/add-ons/bench.js
// What work on the add-ons needs at hand: the API, a kubeconfig for other programs, and a plan made under the Lease.










/** Before the first change, so that every loss is refused or consented to by then. */
async function planAddOns({ platform, outcome }, { survey, controlPlane, plan: { losses } }) {
    const found = survey.live ? await surveyPlatform((await controlPlane.serving()).api, platform) : NO_PLATFORM;
    const plan = planPlatform(platform, found, losses);
    outcome.findings.push(...plan.findings);
    if (plan.refusals.length > 0)
        throw new system_errors/* Refusal */.P_(plan.refusals);
    return plan;
}
async function atBench({ context, lease }, controlPlane, work) {
    const { spec, platform, settings, pulumi } = context;
    await lease.hold(controlPlane);
    const { api, node, credentials, dial } = await controlPlane.serving();
    const survey = await surveyPlatform(api, platform);
    const plan = planPlatform(platform, survey);
    if (plan.refusals.length > 0)
        throw new system_errors/* Refusal */.P_(plan.refusals);
    if (plan.addOns.length + plan.removals.length === 0)
        return;
    // Helm and Pulumi take the same way as this process, which needs neither the VIP nor a route of their own.
    const tunnel = await (0,system_tunnel/* openTunnel */.X)(dial);
    try {
        const workspace = await pulumi.workspace({ ...(0,commands_places/* stateLocation */.vJ)(settings), project: platform_state/* PLATFORM_PROJECT */.wz });
        const kubeconfigPath = (0,external_node_path_.join)(workspace.folder, 'kubeconfig');
        const endpoint = (0,system_address/* httpsUrl */.N3)({ address: '127.0.0.1', port: tunnel.port });
        await (0,files/* writePrivateFile */.Pl)(kubeconfigPath, (0,cluster_kubeconfig/* formatKubeconfig */.hS)({ clusterName: spec.name, endpoint, credentials, serverName: node.nodeIp }));
        await work({ context, api, workspace, kubeconfigPath, survey, plan });
    }
    finally {
        tunnel.close();
    }
}

;// CONCATENATED MODULE: ./.compiled/commands/preview.js








async function preview(context) {
    const { run, outcome } = context;
    await (0,commands_site/* atSite */.Zj)(context, async (site) => {
        run.progress.enter('Survey');
        const situation = await (0,commands_site/* survey */.Fr)(site);
        const { plan, controlPlane } = situation;
        (0,commands_site/* tellSurvey */.Y$)(site, situation);
        outcome.findings.push(...plan.findings);
        if ((0,consent/* isRefusedOutright */.X9)(plan))
            throw new system_errors/* Refusal */.P_(plan.refusals);
        await checkMachineWork(site, situation);
        const { removals, addOns } = await planAddOns(context, situation);
        const installs = plan.provisional && plan.foreseen.length === 0 ? [] : addOns.flatMap(({ step }) => step ?? []);
        const steps = [...removals.map(removalStep), ...(0,plan_step/* stepsOf */.B_)(plan), ...installs];
        outcome.planned = steps.map((step) => ({ ...(0,plan_step/* reported */.Y6)(step), status: 'planned' }));
        outcome.addOns.push(...addOns.map(({ addOn }) => (0,report/* listedAddOn */.gk)(addOn)));
        outcome.errors.push(...plan.errors);
        if (plan.provisional) {
            outcome.findings.push((0,system_errors/* notice */.lm)('cluster', 'more steps may follow, which can be planned only once these are done.'));
        }
        if (context.wantsKubeconfig && situation.survey.live) {
            run.progress.enter('Check health');
            await (0,commands_site/* checkHealth */.Ns)(site, { controlPlane, expected: [], doubtful: true });
        }
    });
}

// EXTERNAL MODULE: ./.compiled/cluster/goal.js
var cluster_goal = __webpack_require__(19777);
// EXTERNAL MODULE: ./node_modules/yaml/dist/index.js
var dist = __webpack_require__(38815);
;// CONCATENATED MODULE: ./.compiled/system/downloads/charts.js
// Helm charts, from a repository or an OCI registry. Either one states the digest that the archive must have.




const CHART_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';
const MANIFEST = { accept: 'application/vnd.oci.image.manifest.v1+json' };
const index = schemas/* object */.Ikc({ entries: schemas/* record */.g1P(schemas/* string */.YjP(), schemas/* array */.YOg(schemas/* unknown */.L5J())) });
const listing = schemas/* object */.Ikc({ version: schemas/* string */.YjP(), urls: schemas/* array */.YOg(schemas/* string */.YjP()), digest: schemas/* string */.YjP().optional() });
const manifest = schemas/* object */.Ikc({ layers: schemas/* array */.YOg(schemas/* object */.Ikc({ mediaType: schemas/* string */.YjP(), digest: schemas/* string */.YjP() })) });
const grant = schemas/* object */.Ikc({ token: schemas/* string */.YjP().optional(), access_token: schemas/* string */.YjP().optional() });
function chartArchive(chart) {
    const { repository, name, version } = chart;
    return {
        name,
        version,
        platform: `chart-${(0,system_text/* sha256 */.sc)(repository).slice(0, 8)}`,
        file: `${name}-${version}.tgz`,
        lookUp: (read) => (repository.startsWith('oci://') ? inRegistry(chart, read) : inRepository(chart, read)),
    };
}
async function inRepository({ repository, name, version }, read) {
    const indexUrl = `${repository}/index.yaml`;
    const content = (0,dist/* parse */.qg)(await read(indexUrl), { schema: 'failsafe', uniqueKeys: false, logLevel: 'error' });
    const listed = (index.safeParse(content).data?.entries[name] ?? []).flatMap((item) => listing.safeParse(item).data ?? []);
    const found = listed.find((item) => item.version.replace(/^v/, '') === version.replace(/^v/, ''));
    if (!found?.urls[0]) {
        const others = listed.slice(0, 5).map((item) => item.version);
        throw new Error(`${indexUrl} does not list ${name} ${version}${others.length > 0 ? `; it has ${others.join(', ')}` : ''}`);
    }
    if (!found.digest)
        throw new Error(`${indexUrl} gives no digest for ${name} ${version}, so it cannot be checked`);
    return { url: new URL(found.urls[0], indexUrl).href, sha256: found.digest.replace(/^sha256:/, '') };
}
async function inRegistry({ repository, name, version }, read) {
    const { host, pathname } = new URL(`${repository}/${name}`);
    const base = `https://${host === 'docker.io' ? 'registry-1.docker.io' : host}/v2${pathname}`;
    // A tag cannot hold a plus sign, so Helm writes an underscore.
    const manifestUrl = `${base}/manifests/${version.replace('+', '_')}`;
    let headers = {};
    const text = await read(manifestUrl, MANIFEST).catch(async (error) => {
        if (!(error instanceof Error && error.cause instanceof source/* Unauthorized */.hR))
            throw error;
        headers = await anonymousLogin(error.cause.challenge, read);
        return read(manifestUrl, { ...MANIFEST, ...headers });
    });
    const layer = manifest.safeParse(JSON.parse(text)).data?.layers.find(({ mediaType }) => mediaType === CHART_LAYER);
    if (!layer)
        throw new Error(`${repository}/${name}:${version} is not a Helm chart`);
    return { url: `${base}/blobs/${layer.digest}`, sha256: layer.digest.replace(/^sha256:/, ''), headers };
}
/** Registries want a token even for what is public, and their refusal says where to get one. */
async function anonymousLogin(challenge, read) {
    const { realm, ...query } = Object.fromEntries([...challenge.matchAll(/(\w+)="([^"]*)"/g)].map(([, key = '', value = '']) => [key, value]));
    if (!/^bearer /i.test(challenge) || !realm) {
        throw new Error('the registry wants a login; only public charts can be fetched');
    }
    const { token, access_token: accessToken } = grant.parse(JSON.parse(await read(`${realm}?${new URLSearchParams(query).toString()}`, {}, 'as is')));
    return { authorization: `Bearer ${token ?? accessToken ?? ''}` };
}

// EXTERNAL MODULE: ./.compiled/system/downloads/tools.js
var tools = __webpack_require__(11150);
;// CONCATENATED MODULE: ./.compiled/commands/add-ons/supplies.js



/** Downloads what the platform stack needs for this plan. The command plugin is needed only while a hook has to run. */
async function suppliesFor(downloads, { addOns }) {
    const parts = addOns.flatMap((addOn) => addOn.parts);
    const hasHookToRun = parts.some(({ part, change }) => part.type === 'hook' && change !== undefined);
    const plugins = [tools/* KUBERNETES_PLUGIN */.bd, ...(hasHookToRun ? [tools/* COMMAND_PLUGIN */.kp] : [])].map(async (plugin) => {
        const tool = (0,tools/* pulumiPlugin */.Ql)(process, plugin);
        return [plugin, (0,external_node_path_.join)(await (0,tools/* install */.ai)(downloads, tool), tool.name)];
    });
    const charts = parts.flatMap(({ id, part }) => part.type === 'release' ? [downloads.get(chartArchive(part.chart)).then(({ path }) => [id, path])] : []);
    const [programs, archives] = await Promise.all([Promise.all(plugins), Promise.all(charts)]);
    return { plugins: new Map(programs), charts: new Map(archives) };
}

;// CONCATENATED MODULE: ./.compiled/cluster/platform/bookkeeping.js
// The inventory at each point of a run. A part is claimed before it is made, so a killed run leaves no stranger.

function afterRemoval(inventory, { name, whole, references }) {
    const gone = references.map(objects/* idOf */.TH);
    return inventory
        .filter((installed) => !(whole && installed.name === name))
        .map((installed) => ({
        ...installed,
        entries: installed.entries.filter(({ reference }) => !gone.includes((0,objects/* idOf */.TH)(reference))),
    }));
}
/** `working` are the add-ons whose changes are in place. What failed to be removed stays listed, to be tried again. */
function afterApplying({ switches }, inventory, planned, working, releases) {
    const wanted = new Set(planned.flatMap(({ parts }) => parts.map(({ id }) => id)));
    const leftOver = inventory.map((installed) => ({
        ...installed,
        entries: installed.entries.filter(({ reference }) => !wanted.has((0,objects/* idOf */.TH)(reference))),
    }));
    const current = planned.map(({ addOn: { name, keys, provisioner }, parts }) => {
        const entryOf = ({ id, entry, running, change }) => change === undefined || working.includes(name)
            ? { ...entry, revision: releases.get(id)?.revision }
            : { ...entry, digest: undefined, version: running ?? entry.version };
        const stale = leftOver.find((installed) => installed.name === name)?.entries ?? [];
        return {
            name,
            keys: keys.filter((key) => switches.get(key)),
            switch: keys[0],
            provisioner,
            entries: [...stale, ...parts.map(entryOf)],
        };
    });
    return [...current, ...leftOver.filter(({ name }) => !current.some((installed) => installed.name === name))];
}

;// CONCATENATED MODULE: ./.compiled/commands/add-ons/undo.js


/** Puts back what was edited or deleted by hand, and resolves to the failures by the IDs of their parts. */
async function undoEdits({ context: { run }, plan }, type) {
    const failures = new Map();
    for (const { addOn, parts } of plan.addOns) {
        for (const { id, edits } of parts.filter(({ part }) => part.type === type)) {
            for (const { what, undo } of edits) {
                if (!undo)
                    continue;
                await (0,wait/* waitFor */.fm)((0,wait/* briefly */.m_)(run), addOn.name, 'an object to be put back', undo).catch((error) => {
                    run.signal.throwIfAborted();
                    failures.set(id, `${what}: ${(0,system_errors/* messageOf */.bD)(error)}`);
                });
            }
        }
    }
    return failures;
}

;// CONCATENATED MODULE: ./.compiled/commands/add-ons/apply.js














async function applyAddOns(bench, inventory, clusterId) {
    const { context, api, survey, plan } = bench;
    const elapsed = (0,system_progress/* stopwatch */.sX)();
    await writeInventory(api, afterApplying(context.platform, inventory, plan.addOns, [], survey.releases));
    await clearTheWay(bench);
    const steps = new Map(plan.addOns.flatMap(({ addOn, step }) => (step ? [[addOn.name, step]] : [])));
    // A release's missing webhook could hold Pulumi up. Its own objects are left to it first, so that it stays their owner.
    const unmended = await undoEdits(bench, 'release');
    const stack = await runStack(bench, clusterId, steps);
    const applied = {
        ...stack,
        failures: new Map([...stack.failures, ...unmended, ...(await undoEdits(bench, 'object'))]),
    };
    const placed = plan.addOns.filter((planned) => isInPlace(planned, applied));
    const troubles = await awaitHealth(bench, placed.filter(({ addOn }) => steps.has(addOn.name)));
    const working = placed.map(({ addOn }) => addOn.name).filter((name) => !troubles.has(name));
    const releases = await (0,api_releases/* listReleases */.tH)(api);
    await writeInventory(api, afterApplying(context.platform, inventory, plan.addOns, working, releases));
    for (const planned of plan.addOns) {
        note(bench, planned, { applied, step: steps.get(planned.addOn.name), troubles, seconds: elapsed() });
    }
    await checkDefaultClass(bench);
}
function isInPlace({ parts }, { inPlace, failures }) {
    return parts.every(({ id, part, change }) => !failures.has(id) && (inPlace.has(id) || (part.type === 'hook' && !change)));
}
/** Does what Pulumi would trip over. */
async function clearTheWay({ context: { run }, api, survey, plan }) {
    const parts = plan.addOns.flatMap((planned) => planned.parts);
    await Promise.all((0,collections/* unique */.Am)(parts.map(({ entry }) => entry.reference.namespace)).map((name) => (0,objects/* ensureNamespace */.Gv)(api, name)));
    for (const { addOn, step } of plan.addOns)
        if (step)
            await addOn.beforeChange?.(api);
    for (const { id, entry } of parts.filter(({ change }) => change)) {
        // The Lease is held, so no other run can still be at work on it.
        const release = survey.releases.get(id);
        if (release && /^(pending|uninstalling)/.test(release.status))
            await (0,api_releases/* markFailed */.ZY)(api, release);
        // A StorageClass cannot be changed, and deleting one leaves its volumes alone.
        if (entry.reference.kind === 'StorageClass') {
            await (0,wait/* waitFor */.fm)(run, entry.reference.name, 'the old StorageClass to go', () => (0,objects/* remove */.TF)(api, entry.reference));
        }
    }
}
/** Adds to `steps` what Pulumi's refresh finds beyond the plan. */
async function runStack({ context, workspace, kubeconfigPath, survey, plan }, clusterId, steps) {
    const { run, spec, downloads, folder } = context;
    const begun = new Set();
    const onChange = (id) => {
        const subject = plan.addOns.find(({ parts }) => parts.some((part) => part.id === id))?.addOn.name;
        if (subject === undefined || begun.has(subject))
            return;
        const step = steps.get(subject) ?? {
            subject,
            verb: 'update',
            reason: 'the cluster and the state differ',
            disturbs: 'add-on',
        };
        steps.set(subject, step);
        begun.add(subject);
        run.progress.say(subject, `${step.verb}: ${step.reason}`);
    };
    const [{ runPlatform }, supplies] = await Promise.all([
        Promise.all(/* import() */[__webpack_require__.e(561), __webpack_require__.e(607)]).then(__webpack_require__.bind(__webpack_require__, 46607)),
        suppliesFor(downloads, plan),
    ]);
    const { addOns } = plan;
    return runPlatform({
        run,
        workspace,
        name: spec.name,
        clusterId,
        addOns,
        releases: survey.releases,
        ...supplies,
        kubeconfigPath,
        hookFolder: folder,
        onChange,
    });
}
/** Waits for those that were changed, and resolves to what is then wrong with any add-on. */
async function awaitHealth({ context: { run }, api, plan }, changed) {
    const addOns = plan.addOns.map(({ addOn }) => addOn);
    let troubles = new Map();
    const check = async () => {
        troubles = await troublesOf(api, addOns);
        if (changed.some(({ addOn }) => troubles.has(addOn.name)))
            throw new Error('not yet');
    };
    await (0,wait/* waitFor */.fm)(run, 'add-ons', 'them to be healthy', check).catch((error) => {
        if (troubles.size === 0 || run.signal.aborted)
            throw error;
    });
    return troubles;
}
function note({ context: { run, outcome } }, planned, { applied, step, troubles, seconds }) {
    const { name } = planned.addOn;
    const trouble = troubles.get(name);
    const causes = [...planned.parts.flatMap(({ id }) => applied.failures.get(id) ?? []), ...(trouble ? [trouble] : [])];
    const hasFailed = planned.parts.some(({ id }) => applied.failures.has(id));
    const wasSkipped = step && !hasFailed && !isInPlace(planned, applied);
    const health = wasSkipped ? 'skipped' : causes.length > 0 ? 'unhealthy' : 'healthy';
    outcome.addOns.push({ ...(0,report/* listedAddOn */.gk)(planned.addOn), health });
    run.progress.say(name, health);
    if (wasSkipped)
        outcome.ledger.skip(step);
    else if (step && causes.length === 0)
        outcome.ledger.succeed(step, seconds);
    else if (step)
        outcome.ledger.fail(step, seconds, causes.join('\n'));
    else if (hasFailed)
        outcome.errors.push({ subject: name, message: causes.join('\n') });
    else if (trouble)
        outcome.findings.push((0,system_errors/* warning */.$e)(name, trouble));
}
async function checkDefaultClass({ context: { platform, outcome }, api }) {
    const others = (await listStorageClasses(api)).filter(({ name, isDefault }) => isDefault !== (name === platform.defaultStorageClass));
    if (others.length === 0)
        return;
    const message = `is ${platform.defaultStorageClass ?? 'none'}, but the default annotation on ${(0,system_text/* andList */.cM)(others.map(({ name }) => name))} disagrees. Correct it there.`;
    outcome.findings.push((0,system_errors/* warning */.$e)('default-storage-class', message));
}

// EXTERNAL MODULE: external "node:child_process"
var external_node_child_process_ = __webpack_require__(31421);
;// CONCATENATED MODULE: ./.compiled/commands/add-ons/remove.js
// Removing is done here and not by Pulumi, so that it works without state, in order, and only after consent.













/** Resolves to the inventory that is left. */
async function removeAddOns(bench) {
    const { run, outcome } = bench.context;
    let { inventory } = bench.survey;
    for (const removal of bench.plan.removals.filter(({ name }) => !outcome.ledger.hasMet(name, 'remove'))) {
        const step = removalStep(removal);
        const elapsed = (0,system_progress/* stopwatch */.sX)();
        run.progress.say(step.subject, `${step.verb}: ${step.reason}`);
        try {
            await run.progress.during(step.subject, 'being removed', () => removeOne(bench, removal));
            inventory = afterRemoval(inventory, removal);
            await writeInventory(bench.api, inventory);
            outcome.ledger.succeed(step, elapsed());
        }
        catch (error) {
            run.signal.throwIfAborted();
            outcome.ledger.fail(step, elapsed(), (0,system_errors/* messageOf */.bD)(error));
        }
    }
    return inventory;
}
async function removeOne(bench, { name, whole, references }) {
    const { api, context } = bench;
    const advice = whole ? await context.platform.beforeRemoval.get(name)?.(api) : undefined;
    for (const reference of references) {
        if ((0,add_on/* typeOf */.QP)(reference) === 'release') {
            await uninstall(bench, reference, advice === 'skip hooks' ? ['--no-hooks'] : []);
        }
        if ((0,add_on/* typeOf */.QP)(reference) === 'object') {
            await (0,wait/* waitFor */.fm)(context.run, name, `${(0,objects/* describeReference */.P5)(reference)} to go`, () => (0,objects/* remove */.TF)(api, reference));
        }
    }
}
async function uninstall({ context: { run, downloads }, workspace, kubeconfigPath }, { namespace, name }, flags) {
    const program = (0,external_node_path_.join)(await (0,tools/* install */.ai)(downloads, (0,tools/* helm */.Fs)(process)), 'helm');
    const words = [
        'uninstall',
        name,
        '--namespace',
        namespace,
        '--ignore-not-found',
        '--wait',
        '--timeout',
        `${run.timeoutMs}ms`,
    ];
    // Helm's timeout holds for its hooks and for the wait after them, each by itself.
    const options = {
        env: { HOME: workspace.folder, KUBECONFIG: kubeconfigPath },
        signal: run.signal,
        timeout: 3 * run.timeoutMs,
    };
    await (0,external_node_util_.promisify)(external_node_child_process_.execFile)(program, [...words, ...flags], options).catch((error) => {
        throw new Error(`Helm could not uninstall ${name}: ${(0,system_text/* lastLines */.w$)((0,system_errors/* messageOf */.bD)(error).replace(/^Command failed.*\n/, ''), 5)}`);
    });
}

;// CONCATENATED MODULE: ./.compiled/commands/up/conclude.js
// How `up` checks what it has done.






/** The nodes that ought to be Ready by now, and whether anything has gone wrong that makes a long wait pointless. */
function prospects({ context: { outcome } }, { survey: found }) {
    const unfinished = new Set(outcome.ledger.steps.filter(({ status }) => status !== 'done').map(({ subject }) => subject));
    const expected = found.nodes
        .filter(surveyed/* isSeen */.U4)
        .filter(({ name, facts }) => !unfinished.has(name) && facts.holds !== 'lost-data');
    return { expected, doubtful: outcome.errors.length + unfinished.size > 0 };
}
async function conclude(site, situation) {
    const { spec, outcome } = site.context;
    const { plan, controlPlane } = situation;
    outcome.errors.push(...plan.errors);
    const { expected, doubtful } = prospects(site, situation);
    // Another pod network comes with the add-ons, or from the user, and no new node is Ready before it.
    if (controlPlane.exists) {
        await (0,commands_site/* checkHealth */.Ns)(site, { controlPlane, expected: spec.cni === 'flannel' ? expected : [], doubtful });
    }
}
async function awaitNodes(site, situation) {
    const { run, outcome } = site.context;
    const { expected, doubtful } = prospects(site, situation);
    outcome.errors.push(...(await (0,checkup/* awaitReady */.k3)(doubtful ? (0,wait/* briefly */.m_)(run) : run, situation.controlPlane, expected)));
    outcome.nodes = (0,report/* registeredNodes */.GN)(await (0,api_nodes/* listNodes */.iR)((await situation.controlPlane.serving()).api), outcome.nodes);
}

// EXTERNAL MODULE: ./.compiled/cluster/api/kubernetes.js
var kubernetes = __webpack_require__(98067);
;// CONCATENATED MODULE: ./.compiled/commands/up/keepsakes.js
// What a cluster that is made afresh takes over from the old one. It waits in the state meanwhile.





/** An earlier run may have collected them, and wiped the cluster since. */
async function collectKeepsakes({ context, state }, { controlPlane }) {
    const collectors = context.platform.addOns.flatMap(({ keepsakes }) => keepsakes ?? []);
    try {
        const found = await Promise.all(collectors.map(async (collect) => collect((await controlPlane.serving()).api)));
        return found.flat().length > 0 ? found.flat() : state.keepsakes;
    }
    catch (error) {
        const message = `cannot be read from the old cluster, so they will be issued anew: ${(0,system_errors/* messageOf */.bD)(error)}`;
        if (state.keepsakes.length === 0)
            context.outcome.findings.push((0,system_errors/* warning */.$e)('certificates', message));
        return state.keepsakes;
    }
}
/** Before the add-ons, which would otherwise ask for new ones. Until this has worked, state records no cluster. */
async function handOverKeepsakes({ context, state }, { controlPlane }) {
    const { run, outcome } = context;
    const { live } = outcome;
    if (!live || state.record || state.keepsakes.length === 0)
        return;
    outcome.live = undefined;
    await (0,wait/* waitFor */.fm)(run, 'certificates', 'the new cluster to take them', async () => {
        const { api } = await controlPlane.serving();
        for (const secret of state.keepsakes) {
            const { namespace = 'default' } = secret.metadata;
            await (0,objects/* ensureNamespace */.Gv)(api, namespace);
            await api.create(`/api/v1/namespaces/${namespace}/secrets`, secret).catch((error) => {
                if (!(0,kubernetes/* isApiError */.d7)(error, 409))
                    throw error;
            });
        }
    });
    outcome.live = live;
    run.progress.say('certificates', `carried ${(0,system_text/* plural */.LS)(state.keepsakes.length, 'Secret')} over`);
}

;// CONCATENATED MODULE: ./.compiled/commands/up.js









function up(context) {
    return (0,commands_site/* changingSite */.jP)(context, upAt);
}
async function upAt(site) {
    const { run, spec, downloads, outcome } = site.context;
    run.progress.enter('Survey');
    const situation = await decide(site);
    const addOns = await planAddOns(site.context, situation);
    const hasAddOns = addOns.addOns.length > 0;
    if (hasAddOns || hasWork(situation)) {
        run.progress.enter('Download');
        await Promise.all([download(situation), hasAddOns && suppliesFor(downloads, addOns)]);
    }
    let last = situation;
    run.progress.enter('Lock the state');
    await inBootstrapStack(site, situation, async () => {
        // Before the nodes change, since k3s may then bring back what an add-on had replaced.
        if (addOns.removals.length > 0) {
            run.progress.enter('Remove add-ons');
            await atBench(site, situation.controlPlane, removeAddOns);
        }
        if (hasWork(situation)) {
            run.progress.enter('Apply');
            last = await (0,commands_site/* carryOut */.u0)(site, situation);
        }
        run.progress.enter('Check health');
        await conclude(site, last);
        await handOverKeepsakes(site, last);
        run.progress.enter('Save the state');
    });
    if (!outcome.live)
        return;
    // While the API was down, nothing could be known of the add-ons.
    if (hasAddOns || situation.plan.provisional) {
        const { clusterId } = outcome.live.record;
        run.progress.enter('Add-ons');
        await atBench(site, last.controlPlane, async (bench) => applyAddOns(bench, await removeAddOns(bench), clusterId));
    }
    if (spec.cni === 'cilium') {
        run.progress.enter('Await the nodes');
        await awaitNodes(site, last);
    }
}

;// CONCATENATED MODULE: ./.compiled/commands/rebuild.js












async function rebuild(context) {
    const { nodes } = context.request;
    if (!nodes.includes('all')) {
        await (0,commands_site/* changingSite */.jP)(context, (site) => upAt(expectingNewKeys(site, { kind: 'rebuild', nodes })));
        return;
    }
    const version = await (0,commands_site/* changingSite */.jP)(context, (site) => clear(expectingNewKeys(site, { kind: 'clear' })));
    if (context.outcome.ledger.failures.length > 0)
        return;
    if (context.talos)
        await (0,commands_site/* changingSite */.jP)(context, (site) => forgetSecrets((0,commands_site/* towards */.dl)(site, { kind: 'clear' })));
    await up({ ...context, spec: { ...context.spec, version } });
}
/** They had to outlast the wipe, and must not let an old node into the new cluster. */
async function forgetSecrets(site) {
    const situation = await decide(site);
    await wipeInStack(site, situation, site.state.keepsakes);
}
/** A host that is to be rebuilt may well have been reinstalled. */
function expectingNewKeys(site, goal) {
    for (const node of site.cluster.spec.nodes) {
        const known = site.state.record?.nodes.find((other) => (0,system_address/* hostPort */.QL)(other) === (0,system_address/* hostPort */.QL)(node));
        if (goal.kind === 'clear' || (0,cluster_goal/* isToRebuild */.L)(goal, node.name ?? known?.name, node.address)) {
            site.ssh.options.hostKeys.expectNewKey(node);
        }
    }
    return (0,commands_site/* towards */.dl)(site, goal);
}
/** Wipes every node, and resolves to the version that the new cluster is to have. */
async function clear(site) {
    const { run, platform, downloads } = site.context;
    run.progress.enter('Survey');
    const situation = await decide(site);
    await refuseAbsentAddOns(site, situation);
    requireConsent(situation);
    run.progress.enter('Download');
    const [keepsakes] = await Promise.all([
        collectKeepsakes(site, situation),
        downloadForAll(situation),
        platform.addOns.length > 0 && suppliesFor(downloads, planPlatform(platform, NO_PLATFORM)),
    ]);
    await wipeInStack(site, situation, keepsakes);
    return situation.survey.version;
}
/** Absent is not off here either, as far as a cluster that may be broken can tell. */
async function refuseAbsentAddOns({ context: { platform } }, { controlPlane }) {
    const found = await controlPlane
        .serving()
        .then(({ api }) => surveyPlatform(api, platform))
        .catch(() => NO_PLATFORM);
    const refusals = missingSettings(platform, found);
    if (refusals.length > 0)
        throw new system_errors/* Refusal */.P_(refusals);
}

;// CONCATENATED MODULE: ./.compiled/cluster/platform/sketch.js





/** A part as text, for `render`. Redacted before it is written, since YAML would respell a secret. */
function sketchPart(part, redactor) {
    const path = (0,objects/* describeReference */.P5)((0,add_on/* referenceOf */.Bz)(part));
    if (part.type === 'hook')
        return { path, content: `${part.run.trimEnd()}\n` };
    const content = part.type === 'release' ? { chart: part.chart, values: part.values } : withoutSecretData(part.object);
    return { path, content: (0,dist/* stringify */.As)(redactor.redactData(content), { lineWidth: 0 }) };
}
function withoutSecretData(object) {
    const hide = (field) => {
        const data = object[field];
        return (0,collections/* isRecord */.u4)(data) ? { [field]: Object.fromEntries(Object.keys(data).map((key) => [key, redaction/* REDACTED */.X])) } : {};
    };
    return object.kind === 'Secret' ? { ...object, ...hide('data'), ...hide('stringData') } : object;
}

// EXTERNAL MODULE: ./.compiled/distributions/k3s/blueprint.js
var blueprint = __webpack_require__(1498);
// EXTERNAL MODULE: ./.compiled/distributions/k3s/release.js
var release = __webpack_require__(72620);
// EXTERNAL MODULE: ./.compiled/distributions/k3s/render.js
var render = __webpack_require__(86261);
;// CONCATENATED MODULE: ./.compiled/distributions/k3s/sketch.js





/** A node's files, made without asking any host. What only a host can tell stands in angle brackets. */
function sketchFiles(cluster, options, node) {
    const nodeIpOf = ({ nodeIp, address }) => nodeIp ?? ((0,system_address/* familyOf */.Ap)(address) ? address : '<node-ip>');
    return (0,render/* renderFiles */.g)({
        blueprint: (0,blueprint/* blueprintOf */.b)(cluster, options, node),
        attachment: { nodeIps: [nodeIpOf(node)], interface: node.interface?.name ?? '<interface>' },
        assignment: {
            name: node.name ?? '<host-name>',
            version: cluster.version ?? release/* PINNED_VERSION */._4,
            secrets: { token: redaction/* REDACTED */.X, agentToken: redaction/* REDACTED */.X },
            fixed: {},
            authority: undefined,
            controlPlaneIps: cluster.nodes.filter(({ role }) => role === 'control-plane').map(nodeIpOf),
            subnets: [],
        },
    });
}

// EXTERNAL MODULE: ./.compiled/distributions/talos/blueprint.js
var talos_blueprint = __webpack_require__(70370);
// EXTERNAL MODULE: ./.compiled/distributions/talos/documents.js
var documents = __webpack_require__(34535);
// EXTERNAL MODULE: ./.compiled/distributions/talos/factory.js
var factory = __webpack_require__(83095);
// EXTERNAL MODULE: ./.compiled/distributions/talos/render.js
var talos_render = __webpack_require__(31789);
// EXTERNAL MODULE: ./.compiled/distributions/talos/versions.js
var versions = __webpack_require__(4608);
;// CONCATENATED MODULE: ./.compiled/distributions/talos/sketch.js






/** A node's patches, in their order, made without talosctl or the node. What only those can tell stands in angle brackets. */
function sketchPatches(cluster, options, node) {
    const blueprint = (0,talos_blueprint/* blueprintOf */.b)(cluster, options, node);
    const { version = versions/* PINNED_TALOS */.hV, secureBoot = false, schematic, installDisk } = blueprint;
    const platform = node.machine ? 'nocloud' : 'metal';
    const own = (0,talos_render/* renderPatch */.hY)({
        blueprint,
        platform,
        assignment: {
            ...{ name: node.name ?? '<host-name>', version: cluster.version ?? versions/* PINNED_KUBERNETES */.S4, secrets: {}, fixed: {} },
            ...{ authority: undefined, subnets: [] },
            controlPlaneIps: cluster.nodes.filter(({ role }) => role === 'control-plane').map(({ address }) => address),
        },
        attachment: {
            link: { name: node.interface?.name ?? '<link>', mac: node.interface?.mac ?? '<mac>' },
            nodeIp: node.nodeIp ?? ((0,system_address/* familyOf */.Ap)(node.address) ? node.address : '<address>'),
            subnet: undefined,
        },
        disk: installDisk?.path ?? '<disk>',
        installer: (0,factory/* installerOf */.k2)({
            version,
            platform,
            secureBoot,
            schematic: typeof schematic === 'string' ? schematic : '<schematic>',
        }),
    });
    return [
        { path: 'its settings', content: (0,documents/* formatDocuments */.Cy)(own) },
        ...blueprint.patches.map(({ name, text }) => ({ path: name, content: `${text.trimEnd()}\n` })),
    ];
}

;// CONCATENATED MODULE: ./.compiled/commands/validate.js

/** Every command checks the settings first, so all that is left to do is to show how they were read. */
function validate({ spec, platform, outcome }) {
    outcome.nodes = spec.nodes.map(report/* listedNode */.YF);
    outcome.addOns.push(...platform.addOns.map(report/* listedAddOn */.gk));
}

;// CONCATENATED MODULE: ./.compiled/commands/render.js






function render_render(context) {
    const { spec, platform, run, outcome } = context;
    validate(context);
    outcome.files = [
        ...(spec.bare ? [] : spec.nodes).flatMap((node) => sketchNode(context, node).map((file) => ({ node: (0,report/* listedNode */.YF)(node).name, ...file }))),
        ...platform.addOns.flatMap((addOn) => (0,add_on/* partsOf */.CI)(addOn).map((part) => ({ node: addOn.name, ...sketchPart(part, run.redactor) }))),
    ];
}
function sketchNode({ spec, k3s, talos }, node) {
    return talos
        ? sketchPatches(spec, talos, node)
        : [...sketchFiles(spec, k3s, node)].map(([path, { content }]) => ({ path, content }));
}

// EXTERNAL MODULE: ./.compiled/backups/archive.js
var archive = __webpack_require__(78295);
;// CONCATENATED MODULE: ./.compiled/commands/restore/source.js
// What `snapshot` names. A backup is opened and checked here, before any node is touched.









const MOST_LISTED = 30;
async function sourceOf(site) {
    const { snapshot } = site.context.request;
    const library = (0,commands_places/* libraryOf */.vT)(site.context);
    const given = snapshot === undefined ? undefined : await findBackup(site, library, snapshot);
    if (given)
        return given;
    // It may name a control plane, and without it, an unfinished restore goes on.
    const { survey: found } = await (0,commands_site/* survey */.Fr)(site, 'listed nodes');
    const survivors = (0,surveyed/* namesOf */.eZ)((0,surveyed/* keepersOf */.Pb)(found));
    const wanted = snapshot ?? (0,restore_marks/* pendingRestore */.oU)(found)?.source;
    if (wanted !== undefined && survivors.includes(wanted.toLowerCase()))
        return { name: wanted.toLowerCase() };
    const pending = wanted === snapshot || wanted === undefined ? undefined : await findBackup(site, library, wanted);
    return (pending ??
        (0,system_errors/* refuse */.TR)('snapshot', `${wanted === undefined ? 'is required by restore' : `there is no ${wanted}`}. ${await choices(library, survivors)}`));
}
/** A file is found even while the place for backups does not answer. */
async function findBackup(site, library, wanted) {
    const path = (0,settings_file/* resolvePath */.o1)(site.context.request.folder, wanted);
    if (/[./]/.test(wanted) && (0,external_node_fs_.existsSync)(path))
        return source_open(site, path, () => (0,promises_.readFile)(path));
    const entry = await library.find(wanted).catch(() => undefined);
    return entry && source_open(site, entry.name, () => library.read(entry));
}
async function source_open({ context, cluster }, name, read) {
    const { run, spec, settings } = context;
    const file = await read().catch((error) => (0,system_errors/* refuse */.TR)('snapshot', `${name} cannot be read: ${(0,system_errors/* messageOf */.bD)(error)}`));
    const backup = await (0,archive/* unseal */.D)(file, (0,commands_places/* stateLocation */.vJ)(settings).passphrase).catch((error) => (0,system_errors/* refuse */.TR)('snapshot', `${name} ${(0,system_errors/* messageOf */.bD)(error)}`));
    for (const secret of Object.values(backup.secrets))
        run.redactor.add(secret);
    if (backup.cluster !== spec.name) {
        (0,system_errors/* refuse */.TR)('snapshot', `${name} is of the cluster ${backup.cluster}, and this one is ${spec.name}. Correct it, or cluster-name.`);
    }
    if (backup.distribution !== cluster.distribution.name) {
        (0,system_errors/* refuse */.TR)('distribution', `must be ${backup.distribution}, which ${name} was taken from.`);
    }
    const conflicts = cluster.distribution.conflictsWith(backup.fixed, backup.secrets).map((subject) => ({
        subject,
        message: `differs from what the cluster in ${name} was made with, and cannot change. Put the setting back.`,
    }));
    if (conflicts.length > 0)
        throw new system_errors/* Refusal */.P_(conflicts);
    run.progress.say('snapshot', `${name} is whole; it is of ${backup.record.clusterId} at ${backup.version}`);
    return { name, backup };
}
async function choices(library, survivors) {
    const backups = await library.entries().then((entries) => entries.length > 0
        ? [`${library.location} has, newest first:`, ...entries.slice(0, MOST_LISTED).map(({ name }) => name)]
        : [`${library.location} has no backup of this cluster.`], (error) => [`${library.location} cannot be listed: ${(0,system_errors/* messageOf */.bD)(error)}`]);
    const fromNodes = `To go on from a control plane's own data, name one of: ${survivors.join(', ')}`;
    return [...backups, ...(survivors.length > 0 ? [fromNodes] : [])].join('\n');
}

;// CONCATENATED MODULE: ./.compiled/commands/restore.js





/** The add-ons come back with the data, so the platform stack does not run. */
function restore(context) {
    return (0,commands_site/* changingSite */.jP)(context, async (site) => {
        context.run.progress.enter('Find the snapshot');
        const source = await sourceOf(site);
        await restoreAt((0,commands_site/* towards */.dl)(site, { kind: 'restore', source, at: new Date().toISOString() }));
    });
}
async function restoreAt(site) {
    const { run, spec, outcome } = site.context;
    run.progress.enter('Survey');
    const situation = await decide(site);
    requireConsent(situation);
    run.progress.enter('Download');
    await downloadForAll(situation);
    run.progress.enter('Lock the state');
    await inBootstrapStack(site, situation, async () => {
        run.progress.enter('Restore');
        const last = await (0,commands_site/* carryOut */.u0)(site, situation);
        outcome.findings.push(...last.plan.findings);
        run.progress.enter('Check health');
        await conclude(site, last);
        if (outcome.live && spec.cni === 'cilium')
            await awaitNodes(site, last);
        run.progress.enter('Save the state');
    });
}

;// CONCATENATED MODULE: ./.compiled/stacks/other-stacks.js



class OtherStacks {
    pulumi;
    redactor;
    snapshots = new Map();
    constructor(pulumi, redactor) {
        this.pulumi = pulumi;
        this.redactor = redactor;
    }
    /** `output` may go into the value, as in `vmIds.worker1` or `addresses[0]`. */
    async read({ stack, output }, place) {
        const snapshot = await this.snapshotOf(stack, place);
        if (!snapshot)
            throw new Error(`there is no stack ${stack} in ${place.backend}`);
        const outputs = snapshot.outputsOf('pulumi:pulumi:Stack') ?? {};
        let value = outputs;
        let secret = false;
        for (const part of Object.hasOwn(outputs, output) ? [output] : output.split(/[.[\]]+/).filter(Boolean)) {
            if ((0,stacks_export/* isMarkedSecret */.r1)(value))
                [value, secret] = [(0,stacks_export/* reveal */._c)(value), true];
            const entries = new Map((0,collections/* isRecord */.u4)(value) || Array.isArray(value) ? Object.entries(value) : []);
            if (!entries.has(part)) {
                const guess = secret ? undefined : (0,system_text/* nearest */.pA)(part, [...entries.keys()]);
                throw new Error(`the stack ${stack} has no output ${output}${guess ? `; did you mean ${guess}?` : ''}`);
            }
            value = entries.get(part);
        }
        this.conceal(value, secret);
        return (0,stacks_export/* reveal */._c)(value);
    }
    snapshotOf(stack, place) {
        const key = JSON.stringify([stack, place]);
        const reading = this.snapshots.get(key) ??
            this.pulumi
                .workspace({ ...place, project: stack.split('/')[1] ?? '' })
                .then((workspace) => (0,stacks_export/* exportStack */.t6)(workspace, stack));
        this.snapshots.set(key, reading);
        return reading;
    }
    /** A value that arrives as a secret stays one. */
    conceal(value, secret) {
        if ((0,stacks_export/* isMarkedSecret */.r1)(value))
            this.conceal((0,stacks_export/* reveal */._c)(value), true);
        else if ((0,collections/* isRecord */.u4)(value) || Array.isArray(value)) {
            for (const item of Object.values(value))
                this.conceal(item, secret);
        }
        else if (secret && (typeof value === 'string' || typeof value === 'number'))
            this.redactor.add(String(value));
    }
}

;// CONCATENATED MODULE: ./.compiled/commands/stack-outputs.js




function referencesIn({ given }) {
    return [...given.values()].flatMap((source) => source.stackOutputs.map((output) => ({ source, output })));
}
function unreadStackOutputs(gathered) {
    return referencesIn(gathered).map(({ source, output: { path, reference } }) => (0,system_errors/* notice */.lm)(source.placeOf(path).subject, `comes from the stack ${reference.stack}, which is not read offline.`));
}
/** Resolves to the settings with every stack reference filled in, and checked again. */
async function readStackOutputs(gathered, offlineSettings, { run, pulumi }) {
    const references = referencesIn(gathered);
    if (references.length === 0)
        return offlineSettings;
    run.progress.enter('Read other stacks');
    const stacks = new OtherStacks(pulumi, run.redactor);
    const defaults = (0,commands_places/* stateLocation */.vJ)(offlineSettings);
    const values = new Map();
    const problems = [];
    await Promise.all(references.map(async ({ source, output }) => {
        const { backend, passphrase = defaults.passphrase } = output.reference;
        const place = {
            backend: backend === undefined ? defaults.backend : (0,load/* backendUrl */.EV)(backend, source.folder),
            passphrase,
        };
        try {
            values.set(output, await stacks.read(output.reference, place));
        }
        catch (error) {
            problems.push({ ...source.placeOf(output.path), message: (0,system_errors/* messageOf */.bD)(error) });
        }
    }));
    await pulumi.close();
    if (problems.length > 0)
        throw new system_errors/* Refusal */.P_(problems);
    return (0,load/* loadSettings */.M5)(gathered, values, run.redactor);
}

;// CONCATENATED MODULE: ./.compiled/commands/unlock.js









async function unlock(context) {
    const { run, spec, settings, pulumi, outcome } = context;
    await (0,commands_site/* atSite */.Zj)(controlPlanesOnly(context), async (site) => {
        run.progress.enter('Unlock');
        if (site.state.exists)
            await (0,lock/* breakLock */.N)(site.workspace, spec.name);
        const platform = await pulumi.workspace({ ...(0,commands_places/* stateLocation */.vJ)(settings), project: platform_state/* PLATFORM_PROJECT */.wz });
        if (await (0,stacks_export/* exportStack */.t6)(platform, spec.name))
            await (0,lock/* breakLock */.N)(platform, spec.name);
        run.progress.say('state', 'is not locked now');
        const { survey: found, controlPlane } = await (0,commands_site/* survey */.Fr)(site, 'listed nodes');
        if (!found.live || (0,ownership/* ownershipRefusals */.dD)(spec, found).length > 0) {
            outcome.findings.push((0,system_errors/* notice */.lm)('cluster', 'its API cannot be reached. If a run held its Lease, that expires by itself.'));
            return;
        }
        const holder = await (0,lease/* breakLease */.Uo)((await controlPlane.serving()).api);
        run.progress.say('cluster', holder === undefined ? 'nobody held its Lease' : `took its Lease from ${holder}`);
    });
}

;// CONCATENATED MODULE: ./.compiled/commands/run-command.js
// The one way into the engine, for the action and the command line alike.


























const commands = {
    validate: validate,
    render: render_render,
    preview: preview,
    drift: drift,
    up: up,
    backup: backup,
    restore: restore,
    rebuild: rebuild,
    destroy: destroy,
    kubeconfig: kubeconfig,
    // The command line opens the shell, with the credentials that this publishes.
    shell: kubeconfig,
    unlock: unlock,
};
async function runCommand(front) {
    const redactor = new redaction/* Redactor */.p();
    const progress = new system_progress/* Progress */.ke(front.display, redactor);
    const outcome = new Outcome();
    const gathered = gather(front.invocation, redactor);
    const { command = 'unknown' } = gathered;
    outcome.findings.push(...gathered.findings);
    front.onSettings?.(gathered);
    let settings;
    let refused = false;
    const cancellation = cancelOnSignals();
    try {
        settings = (0,load/* loadSettings */.M5)(gathered, new Map(), redactor);
        await perform(front, gathered, settings, outcome, { progress, redactor, signal: cancellation.signal });
    }
    catch (error) {
        const cause = cancellation.signal.aborted ? cancellation.signal.reason : error;
        // Once its settings have passed, all that can stop `drift` is that it could not look.
        refused = cause instanceof system_errors/* Refusal */.P_ && !outcome.ledger.changed && !(command === 'drift' && settings);
        outcome.errors.push(...problemsIn(cause, command, front.debug));
    }
    finally {
        cancellation.release();
        progress.finish();
    }
    const { ledger, live, nodes, files } = outcome;
    const errors = [...ledger.failures, ...outcome.errors];
    const drifted = outcome.drift && settings?.['fail-on-drift'];
    return redactor.redactData({
        format: 1,
        command,
        cluster: settings?.['cluster-name'],
        exitCode: refused ? report/* EXIT */.dc.refused : errors.length > 0 ? report/* EXIT */.dc.failed : drifted ? report/* EXIT */.dc.drift : report/* EXIT */.dc.done,
        changed: ledger.changed,
        drift: outcome.drift,
        endpoint: live?.access.endpoint,
        clusterId: live?.record.clusterId,
        nodes,
        addOns: outcome.addOns,
        backups: outcome.backups,
        steps: [...outcome.planned, ...ledger.steps],
        findings: [...new Map(outcome.findings.map((finding) => [JSON.stringify(finding), finding])).values()],
        errors,
        phases: progress.phases,
        files,
    });
}
async function perform(front, gathered, offlineSettings, outcome, shared) {
    const { command = 'up' } = gathered;
    const { environment } = front.invocation;
    const toolsFor = ({ timeout, mirror }) => {
        const run = { ...shared, timeoutMs: timeout };
        const downloads = new Downloads(run, { folder: toolCache(environment), mirror, remoteCache: front.remoteCache });
        return { run, downloads, pulumi: new pulumi/* Pulumi */.X(run, downloads) };
    };
    let settings = offlineSettings;
    if ((0,schema/* isOffline */.aK)(command))
        outcome.findings.push(...unreadStackOutputs(gathered));
    else
        settings = await readStackOutputs(gathered, settings, toolsFor(settings));
    front.onSettings?.(gathered, settings);
    const { findings, ...derived } = derive(settings, gathered.confirm);
    outcome.findings.push(...findings);
    const context = {
        ...derived,
        ...toolsFor(settings),
        settings,
        environment,
        folder: gathered.folder,
        request: { command, nodes: gathered.nodes, snapshot: gathered.snapshot, folder: front.invocation.folder },
        outcome,
        wantsKubeconfig: front.wantsKubeconfig,
    };
    try {
        await commands[command](context);
    }
    finally {
        await context.pulumi.close();
        if (outcome.live && !shared.signal.aborted)
            await front.publish(outcome.live, context);
    }
}
function toolCache({ RUNNER_TOOL_CACHE, XDG_CACHE_HOME }) {
    return (0,external_node_path_.join)([RUNNER_TOOL_CACHE, XDG_CACHE_HOME].find(Boolean) ?? (0,external_node_path_.join)((0,external_node_os_.homedir)(), '.cache'), 'homelab-k8s');
}
/**
 * The first signal lets the run stop in order and release its locks; a second ends it at once. The listener stays
 * meanwhile, or that of Pulumi's SDK would find itself alone and end the process.
 */
function cancelOnSignals() {
    const controller = new AbortController();
    (0,external_node_events_.setMaxListeners)(0, controller.signal);
    const release = () => void process.off('SIGINT', cancel).off('SIGTERM', cancel);
    const cancel = (name) => {
        if (controller.signal.aborted)
            process.exit(report/* EXIT */.dc.failed);
        controller.abort(new Error(`cancelled by ${name}`));
    };
    process.on('SIGINT', cancel).on('SIGTERM', cancel);
    return { signal: controller.signal, release };
}
function problemsIn(error, subject, debug) {
    if (error instanceof system_errors/* Refusal */.P_)
        return error.problems;
    return [{ subject, message: (debug && error instanceof Error ? error.stack : undefined) ?? (0,system_errors/* messageOf */.bD)(error) }];
}


/***/ }),

/***/ 52151:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  Zj: () => (/* binding */ atSite),
  u0: () => (/* binding */ site_carryOut),
  jP: () => (/* binding */ changingSite),
  Ns: () => (/* binding */ checkHealth),
  om: () => (/* binding */ sshAccessOf),
  Fr: () => (/* binding */ survey),
  Y$: () => (/* binding */ tellSurvey),
  dl: () => (/* binding */ towards)
});

// EXTERNAL MODULE: ./.compiled/addons/index.js + 17 modules
var addons = __webpack_require__(55166);
// EXTERNAL MODULE: ./.compiled/cluster/checkup.js
var checkup = __webpack_require__(32597);
// EXTERNAL MODULE: ./.compiled/system/errors.js
var errors = __webpack_require__(72804);
// EXTERNAL MODULE: ./.compiled/cluster/identify.js
var identify = __webpack_require__(48126);
// EXTERNAL MODULE: ./.compiled/cluster/surveyed.js
var surveyed = __webpack_require__(67441);
;// CONCATENATED MODULE: ./.compiled/cluster/control-plane.js



/** The control planes as they are now, for a run that is changing them. */
class ControlPlane {
    seen;
    handles;
    /** Those that may be up, the one that answered last first. */
    candidates;
    constructor({ survey, handles }) {
        this.seen = (0,surveyed/* everyone */.sz)(survey).filter(surveyed/* isSeen */.U4);
        this.handles = new Map(handles);
        this.candidates = (0,surveyed/* keepersOf */.Pb)(survey).sort((a, b) => Number(b.health?.serving) - Number(a.health?.serving));
    }
    get exists() {
        return this.candidates.length > 0;
    }
    handleOf({ spec, name }) {
        const handle = this.handles.get(spec);
        if (!handle)
            throw new Error(`${name} was not reached by the survey`);
        return handle;
    }
    replaceHandle({ spec }, handle) {
        this.handles.set(spec, handle);
    }
    admit(node) {
        if (!this.candidates.includes(node))
            this.candidates.push(node);
    }
    admitAlone(node) {
        this.candidates = [node];
    }
    dismiss(node) {
        this.candidates = this.candidates.filter((other) => other !== node);
    }
    /** A control plane whose API server is ready. */
    async serving() {
        const causes = [];
        for (const node of [...this.candidates]) {
            try {
                const access = await this.handleOf(node).controlPlane();
                await access.api.assertReady();
                this.candidates.sort((a, b) => Number(b === node) - Number(a === node));
                return { ...access, node };
            }
            catch (error) {
                causes.push(`${node.name}: ${(0,errors/* messageOf */.bD)(error)}`);
            }
        }
        throw new Error(`no control plane serves the API (${causes.join('; ') || 'none holds a cluster'})`);
    }
    async assertVoting(node) {
        const { etcd } = await this.handleOf(node).controlPlane();
        if (!(await etcd.status()).voting)
            throw new Error(`${node.name} is not a voting member of etcd`);
    }
    /** Throws unless every member but `node`'s own says, right now, that it votes. */
    async assertOthersVote(node) {
        const members = await this.members();
        const own = (0,identify/* memberOf */.C)(node, members) ?? (0,identify/* memberOf */.C)({ ...node, name: node.knownAs }, members);
        await Promise.all(members.filter((member) => member !== own).map((member) => this.voterBehind(member)));
    }
    alarms() {
        return this.askVoter((etcd) => etcd.alarms());
    }
    /** Takes a member out of etcd, if it is still in, and only if those that stay are a quorum right now. */
    async removeMember(find) {
        const members = await this.members();
        const member = find(members);
        if (!member)
            return;
        const staying = members.filter((other) => other !== member && !other.learner);
        const answers = await Promise.allSettled(staying.map((other) => this.voterBehind(other)));
        const voters = answers.flatMap((answer) => (answer.status === 'fulfilled' ? [answer.value] : []));
        const [voter] = voters;
        if (!voter || voters.length * 2 <= staying.length) {
            throw new Error(`only ${voters.length} of the ${staying.length} members that would stay can be seen to vote`);
        }
        await (await this.handleOf(voter).controlPlane()).etcd.remove(member);
    }
    async voterBehind(member) {
        const node = this.seen.find(({ name, knownAs }) => name === member.node || knownAs === member.node);
        if (!node)
            throw new Error(`the member at ${member.address} cannot be asked`);
        await this.assertVoting(node).catch((error) => {
            throw new Error(`${node.name}: ${(0,errors/* messageOf */.bD)(error)}`);
        });
        return node;
    }
    members() {
        return this.askVoter((etcd) => etcd.members());
    }
    askVoter(ask) {
        return Promise.any(this.candidates.map(async (node) => {
            await this.assertVoting(node);
            return ask((await this.handleOf(node).controlPlane()).etcd);
        })).catch(() => {
            throw new Error('etcd has no voting member that answers');
        });
    }
}

// EXTERNAL MODULE: ./.compiled/cluster/execute.js + 8 modules
var execute = __webpack_require__(14031);
// EXTERNAL MODULE: ./.compiled/cluster/plan/plan.js + 7 modules
var plan = __webpack_require__(50566);
// EXTERNAL MODULE: ./.compiled/system/address.js
var system_address = __webpack_require__(92583);
// EXTERNAL MODULE: ./.compiled/cluster/api/nodes.js
var nodes = __webpack_require__(51934);
;// CONCATENATED MODULE: ./.compiled/cluster/leavers.js
// Nodes of this cluster that the settings no longer list.

/** By the cluster's word, without that by the state's, and by the machines that are tagged as this cluster's. */
function unlistedSpecs(spec, accounted, { live, record }, machines) {
    const names = new Set(accounted.flatMap(({ name, knownAs }) => [name, knownAs]));
    const nodes = live?.registrations.flatMap((registration) => wayTo(spec, registration)) ?? record?.nodes ?? [];
    const ways = new Map(nodes.map((node) => [node.name, node]));
    for (const machine of machines.values()) {
        // One that is listed as a plain host is no longer this tool's to delete.
        const isListed = spec.nodes.some((node) => !node.machine && node.address === machine.address);
        if (machine.owned && !isListed)
            ways.set(machine.key, wayInto(spec, machine, ways.get(machine.key)));
    }
    return [...ways.values()]
        .filter(({ name }) => !names.has(name))
        .map(({ name, role, address, port, user, machine, leased }) => ({
        ...{ name, role, address, port, user, machine, leased },
        ...{ away: false, labels: {}, taints: [] },
    }));
}
function wayInto({ defaultUser }, machine, known) {
    const { key, role = 'worker', user = defaultUser, address = known?.address } = machine;
    return { name: key, role, user, port: 22, ...known, address: address ?? key, machine: key, leased: !address };
}
/** A machine that registers again after its removal brings the label along, but not the annotation. */
function wayTo({ name: cluster, defaultUser }, { name, role, managed, labels, nodeIps: [address = name] }) {
    if (managed)
        return [{ ...managed, name, role }];
    return labels[nodes/* CLUSTER_LABEL */.eq] === cluster ? [{ name, role, address, port: 22, user: defaultUser }] : [];
}
/** An address may since have passed to another machine, or its host to another cluster. Such a host is never touched. */
function isStillTheNode(cluster, { spec, facts }, authority) {
    const trustsAnother = authority !== undefined && (facts?.authority ?? authority) !== authority;
    return facts?.marker?.cluster === cluster.name && facts.marker.name === spec.name && !trustsAnother;
}

// EXTERNAL MODULE: ./.compiled/cluster/distribution.js
var distribution = __webpack_require__(47112);
// EXTERNAL MODULE: ./.compiled/cluster/goal.js
var cluster_goal = __webpack_require__(19777);
// EXTERNAL MODULE: ./.compiled/cluster/machines/source.js
var source = __webpack_require__(11062);
;// CONCATENATED MODULE: ./.compiled/cluster/api/volumes.js
/** The PersistentVolumes that are folders or disks of one node. */
async function listLocalVolumes(api) {
    const { items } = await api.get('/api/v1/persistentvolumes');
    return items.flatMap(({ metadata, spec: { claimRef, hostPath, local, nodeAffinity } }) => {
        const terms = (hostPath ?? local) ? (nodeAffinity?.required?.nodeSelectorTerms ?? []) : [];
        const nodes = terms
            .flatMap(({ matchExpressions = [] }) => matchExpressions)
            .flatMap(({ key, values = [] }) => (key === 'kubernetes.io/hostname' ? values : []));
        const what = `the local volume ${claimRef ? `of ${claimRef.namespace}/${claimRef.name}` : metadata.name}`;
        return nodes.map((node) => ({ node, what }));
    });
}

;// CONCATENATED MODULE: ./.compiled/cluster/storage.js


async function listLocalData(api, guards) {
    const unknown = (error) => [{ what: `volumes that cannot be listed: ${(0,errors/* messageOf */.bD)(error)}` }];
    const lists = [listLocalVolumes(api), ...guards.map((guard) => guard.soleCopies(api))];
    return (await Promise.all(lists.map((list) => list.catch(unknown)))).flat();
}

;// CONCATENATED MODULE: ./.compiled/cluster/visit.js
// Asking one node, and asking the cluster through the best of them.





async function visit(cluster, listed, machine) {
    const { fleet } = cluster;
    const spec = fleet && machine ? fleet.locate(listed, machine) : listed;
    const absent = (kind, cause) => ({ spec, machine, absence: { kind, cause } });
    if (spec.away)
        return absent('away', 'it is marked away');
    if (!machine)
        return ask(cluster, spec);
    const { title, state, subnet, cause = 'its guest agent has not told its address' } = machine;
    if (state === 'off')
        return absent('silent', `${title} is off, so what it holds is unknown until it is on`);
    if (state === 'missing' && !listed.leased && (await fleet?.isTaken(spec))) {
        const advice = 'Choose a free address. If that is its VM, give it its tag back, or let the token see it.';
        return absent('locked-out', `its VM is not to be found, but some machine answers at ${spec.address}. ${advice}`);
    }
    if ((0,source/* isUnmade */.h)(machine)) {
        return {
            spec,
            machine,
            facts: { ...distribution/* EMPTY_HOST */.D, nodeIp: spec.nodeIp ?? spec.address, subnets: subnet ? [subnet] : [] },
        };
    }
    if (spec.leased)
        return absent('silent', cause);
    const found = await ask(cluster, spec);
    return found.absence?.kind === 'silent' && state === 'unknown' ? absent('silent', cause) : { ...found, machine };
}
function ask(cluster, spec) {
    const { goal, distribution, run } = cluster;
    return run.progress.during(spec.name ?? spec.address, 'answering', async () => {
        const observation = await distribution.observe(spec);
        if ('absence' in observation)
            return { spec, ...observation };
        const { facts, handle } = observation;
        // Only `destroy` goes on past another cluster's host, and must then neither believe its API nor write to it.
        const isPassedOver = cluster.spec.bare || (goal.kind === 'destroy' && facts.marker?.cluster !== cluster.spec.name);
        if (facts.holds !== 'data' || facts.installedAs !== 'control-plane' || isPassedOver)
            return { spec, facts, handle };
        const access = await handle.controlPlane().catch(() => undefined);
        return { spec, facts, handle, access, health: await healthOf(access) };
    });
}
async function healthOf(access) {
    if (!access)
        return { voting: false, serving: false };
    const [status, ready] = await Promise.allSettled([access.etcd.status(), access.api.assertReady()]);
    return { voting: false, ...(status.status === 'fulfilled' && status.value), serving: ready.status === 'fulfilled' };
}
async function viewThrough({ goal, guards }, visits) {
    const keepers = visits.filter(({ health }) => health).sort((a, b) => compareWitnesses(goal, a, b));
    const [witness] = keepers;
    // A member without a leader may be out of date, but it still tells how many a quorum takes.
    const members = witness?.health?.etcdClusterId
        ? await witness.access?.etcd.members().catch(() => undefined)
        : undefined;
    const { api, builtIns } = keepers.find((one) => one.health?.serving && !isEstranged(one, { witness, members }))?.access ?? {};
    if (!api)
        return { witness, members };
    const [clusterId, registrations, localData, outdatedBuiltIns] = await Promise.all([
        (0,nodes/* readClusterId */.mI)(api),
        (0,nodes/* listNodes */.iR)(api),
        listLocalData(api, guards),
        builtIns?.outdated(),
    ]);
    return { witness, members, live: { clusterId, registrations, localData, outdatedBuiltIns } };
}
/** Where control planes disagree, the side that is to stay speaks. Otherwise the healthiest does. */
function compareWitnesses(goal, one, other) {
    const merits = ({ spec, facts, health }) => [
        goal.kind === 'restore' && facts?.restore?.phase === 'restored',
        goal.kind === 'restore' && facts?.marker?.name === goal.source.name,
        !(0,cluster_goal/* isToRebuild */.L)(goal, spec.name, spec.address, facts?.marker?.name),
        health?.voting === true,
        health?.etcdClusterId !== undefined,
    ];
    const score = (candidate) => merits(candidate).reduce((sum, merit) => sum * 2 + Number(merit), 0);
    return score(other) - score(one);
}
/** A restore may leave etcd's cluster ID as it was, so a member that votes unknown to the witness counts too. */
function isEstranged({ facts, health }, { witness, members }) {
    const differ = (own, theirs) => own !== undefined && theirs !== undefined && own !== theirs;
    return (differ(facts?.authority, witness?.facts?.authority) ||
        differ(health?.etcdClusterId, witness?.health?.etcdClusterId) ||
        (health?.voting === true && members?.every(({ id }) => id !== health.memberId) === true));
}

;// CONCATENATED MODULE: ./.compiled/cluster/survey.js





const GONE = { kind: 'gone', cause: 'its address no longer leads to it' };
/** Asks every node at once, then etcd and Kubernetes, then the nodes that only those know of. It changes nothing. */
async function takeSurvey(cluster, remembered, reach = 'all nodes') {
    const { spec, goal, run } = cluster;
    const record = remembered.record ?? (goal.kind === 'restore' ? goal.source.backup?.record : undefined);
    await cluster.distribution.unlock?.((goal.kind === 'restore' ? goal.source.backup?.secrets : undefined) ?? remembered.secrets);
    const machines = (await cluster.fleet?.survey()) ?? new Map();
    const machineOf = (node) => machines.get(node.machine ?? '');
    const listed = await Promise.all(spec.nodes.map((node) => visit(cluster, node, machineOf(node))));
    const unlisted = [];
    let view = await viewThrough(cluster, listed);
    const identified = (visits) => (0,identify/* identify */.l)(visits.map(({ spec, machine, facts, absence, health }) => ({ spec, machine, facts, absence, health })), { ...view, record }).map((node) => ({ ...node, estranged: isEstranged(node, view) }));
    while (reach === 'all nodes') {
        const more = unlistedSpecs(spec, identified([...listed, ...unlisted]), { ...view, record }, machines);
        if (more.length === 0)
            break;
        const authority = view.witness?.facts?.authority ?? record?.authority;
        const visits = more.map((node) => visitUnlisted(cluster, listed, { spec: node, machine: machineOf(node) }, authority));
        unlisted.push(...(await Promise.all(visits)));
        // The control planes that are being replaced may be the only ones that hold the cluster.
        if (!view.live)
            view = await viewThrough(cluster, [...listed, ...unlisted]);
    }
    run.signal.throwIfAborted();
    const { members, live } = view;
    const leavers = identified(unlisted).filter(({ registration, member, machine }) => !live || (registration ?? member ?? machine));
    const found = { nodes: identified(listed), leavers, record, members, live };
    const handles = new Map([...listed, ...unlisted].flatMap(({ spec, handle }) => (handle ? [[spec, handle]] : [])));
    return { survey: await compared(goal, { ...found, ...basis(cluster, found, remembered) }, handles), handles };
}
async function visitUnlisted(cluster, listed, { spec, machine }, authority) {
    const gone = { spec, machine, absence: GONE };
    if (listed.some((other) => (0,system_address/* hostPort */.QL)(other.spec) === (0,system_address/* hostPort */.QL)(spec)))
        return gone;
    const found = await visit(cluster, spec, machine);
    return found.absence || isStillTheNode(cluster.spec, found, authority) ? found : gone;
}
/** What every node is to share. */
function basis({ spec, goal, distribution }, found, stored) {
    const { pinnedVersion } = distribution;
    const source = goal.kind === 'restore' ? goal.source : undefined;
    const survivor = (0,surveyed/* keepersOf */.Pb)(found).find(({ name }) => name === source?.name);
    const holders = [...(0,surveyed/* keepersOf */.Pb)(found), ...(0,surveyed/* controlPlanesOf */.IZ)(found)].filter(({ facts }) => facts?.secrets);
    const { facts } = survivor ?? holders.find(({ health }) => health?.serving) ?? holders[0] ?? {};
    const restored = source?.backup?.version ?? (survivor && (0,surveyed/* installedVersion */.nU)(survivor));
    const version = restored ?? spec.version ?? (0,surveyed/* runningVersion */.c1)(found) ?? pinnedVersion;
    return {
        version,
        pinnedVersion,
        leastEtcd: distribution.leastEtcdFor?.(version),
        secrets: source?.backup?.secrets ?? facts?.secrets ?? distribution.chooseSecrets(stored.secrets),
        fixed: source?.backup?.fixed ?? (facts?.holds === 'data' ? facts.fixed : undefined) ?? {},
    };
}
async function compared(goal, survey, handles) {
    const shared = (0,surveyed/* sharedAssignment */.rj)(survey);
    const nodes = survey.nodes.map(async (node) => {
        const handle = handles.get(node.spec);
        const keepsVersion = (0,surveyed/* holdsData */.VU)(node) && goal.kind !== 'restore';
        const version = (keepsVersion ? ((0,surveyed/* installedVersion */.nU)(node) ?? (0,surveyed/* runningVersion */.c1)(survey)) : undefined) ?? survey.version;
        const assignment = { ...shared, name: node.name };
        return handle
            ? {
                ...node,
                version,
                unfit: handle.preflight(assignment),
                differences: await handle.compare({ ...assignment, version }, survey.version),
            }
            : node;
    });
    return { ...survey, nodes: await Promise.all(nodes) };
}

;// CONCATENATED MODULE: ./.compiled/cluster/converge.js





// A restore may have to make machines, clear a latecomer and start etcd before it can see the rest.
const MOST_ROUNDS = 5;
function assess({ goal, spec }, contact) {
    return {
        survey: contact.survey,
        plan: (0,plan/* makePlan */.C)(goal, spec, contact.survey),
        controlPlane: new ControlPlane(contact),
    };
}
/**
 * Brings the nodes to the goal, and resolves to the last situation that it acted on.
 * `first` was seen before the locks were taken, so the work is planned afresh under them.
 */
async function converge(convergence, first) {
    const { cluster, ledger } = convergence;
    let { goal } = cluster;
    let situation = first;
    for (let rounds = 1, idle = 0;; rounds++) {
        situation = await round({ ...convergence, cluster: { ...cluster, goal } }, situation);
        const isStuck = (0,execute/* isHalted */.x)(ledger) || (rounds > 1 && ledger.failures.length > 0);
        if (!situation.plan.provisional || isStuck)
            return situation;
        const rest = whatIsLeftOf(goal, situation.survey, ledger);
        if (rest === goal && ++idle === MOST_ROUNDS) {
            throw new Error(`${cluster.spec.name} does not settle. Run again to see what is left.`);
        }
        goal = rest;
    }
}
/** Each machine that is rebuilt takes a round, and must not be rebuilt again in the next. */
function whatIsLeftOf(goal, { nodes }, ledger) {
    if (goal.kind !== 'rebuild')
        return goal;
    const done = nodes
        .filter(({ name, knownAs }) => ledger.hasMet(name, 'create') || ledger.hasMet(knownAs, 'forget'))
        .flatMap(({ name, knownAs, spec }) => [name, knownAs, spec.address]);
    const left = goal.nodes.filter((wanted) => !done.includes(wanted));
    return left.length < goal.nodes.length ? { ...goal, nodes: left } : goal;
}
async function round({ cluster, remembered, lease, ledger }, earlier) {
    await lease.hold(earlier.controlPlane);
    const situation = assess(cluster, await takeSurvey(cluster, remembered));
    const refusals = [...situation.plan.refusals, ...newLosses(earlier.plan, situation.plan)];
    if (refusals.length > 0)
        throw new errors/* Refusal */.P_(refusals);
    for (const stage of situation.plan.stages) {
        if (!cluster.run.signal.aborted)
            await lease.hold(situation.controlPlane);
        await (0,execute/* executeStage */._)({ ...situation, cluster, ledger }, stage);
    }
    cluster.run.signal.throwIfAborted();
    return situation;
}
/** Consent was checked against the earlier list. A provisional plan could not make one. */
function newLosses(earlier, plan) {
    const lossesIn = ({ stages }) => stages.flat().flatMap(({ subject, loses = [] }) => loses.map((message) => ({ subject, message })));
    const listed = lossesIn(earlier);
    return (earlier.provisional ? [] : lossesIn(plan))
        .filter((loss) => !listed.some(({ subject, message }) => subject === loss.subject && message === loss.message))
        .map(({ subject, message }) => ({
        subject,
        message: `would now also lose ${message}. If that may go too, run again.`,
    }));
}

// EXTERNAL MODULE: ./.compiled/cluster/lease.js
var cluster_lease = __webpack_require__(9562);
// EXTERNAL MODULE: ./.compiled/report/report.js
var report = __webpack_require__(74116);
// EXTERNAL MODULE: ./.compiled/stacks/state.js
var stacks_state = __webpack_require__(87574);
// EXTERNAL MODULE: ./.compiled/system/ssh/access.js + 2 modules
var ssh_access = __webpack_require__(79521);
// EXTERNAL MODULE: external "node:path"
var external_node_path_ = __webpack_require__(76760);
// EXTERNAL MODULE: ./.compiled/cluster/plan/ways-out.js
var ways_out = __webpack_require__(25653);
// EXTERNAL MODULE: ./node_modules/semver/index.js
var semver = __webpack_require__(62088);
// EXTERNAL MODULE: ./.compiled/system/collections.js
var collections = __webpack_require__(49110);
// EXTERNAL MODULE: ./.compiled/system/ssh/errors.js
var ssh_errors = __webpack_require__(19587);
// EXTERNAL MODULE: ./.compiled/system/wait.js
var wait = __webpack_require__(7922);
// EXTERNAL MODULE: ./.compiled/distributions/k3s/blueprint.js
var k3s_blueprint = __webpack_require__(1498);
// EXTERNAL MODULE: external "node:util"
var external_node_util_ = __webpack_require__(57975);
// EXTERNAL MODULE: ./.compiled/system/text.js
var system_text = __webpack_require__(89092);
// EXTERNAL MODULE: ./node_modules/yaml/dist/index.js
var dist = __webpack_require__(38815);
// EXTERNAL MODULE: ./.compiled/cluster/spec.js
var spec = __webpack_require__(6857);
// EXTERNAL MODULE: ./.compiled/system/fields.js
var fields = __webpack_require__(2150);
// EXTERNAL MODULE: ./.compiled/distributions/k3s/keys.js
var keys = __webpack_require__(10605);
// EXTERNAL MODULE: ./.compiled/distributions/k3s/paths.js
var paths = __webpack_require__(69429);
;// CONCATENATED MODULE: ./.compiled/distributions/k3s/live-flags.js




const OTHER_NAMES = new Map(Object.entries({
    ...{ t: 'token', s: 'server', i: 'node-ip', d: 'data-dir', o: 'write-kubeconfig', c: 'config' },
    ...{ url: 'server', 'kubeconfig-mode': 'write-kubeconfig-mode', 'kubeconfig-group': 'write-kubeconfig-group' },
    ...{ 'kubeconfig-output': 'write-kubeconfig', 'config-file': 'config', 'cluster-secret': 'token' },
}));
const COMMA_SEPARATED = ['disable', 'tls-san', 'node-ip', 'cluster-cidr', 'service-cidr'];
const REPEATABLE = /-arg$|^node-(label|taint|external-ip|\w+-dns)$|^cluster-dns$|^airgap-extra-registry$/;
const SECRETS = ['token', 'agent-token', ...keys/* SECRET_KEYS */.GR];
// The installer copies every K3S_ variable of its shell, but only these stand for flags.
const VARIABLE_NAMES = String.raw `(?:AGENT_)?TOKEN(?:_FILE)? URL CLUSTER_(?:SECRET|INIT|RESET) NODE_NAME DATA_DIR
  CONFIG_FILE KUBECONFIG_(?:OUTPUT|MODE|GROUP) DATASTORE_(?:ENDPOINT|CAFILE|CERTFILE|KEYFILE) KINE_TLS DEBUG SELINUX
  RESOLV_CONF VPN_AUTH(?:_FILE)? SYSTEM_DEFAULT_REGISTRY (?:LB_SERVER|SUPERVISOR|APISERVER)_PORT APISERVER_BIND_ADDRESS`;
const VARIABLE = new RegExp(`^K3S_(${VARIABLE_NAMES.replace(/\s+/g, '|')})=(.*)\\n?`, 'gm');
const QUOTED = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/g;
const WORD = new RegExp(`(?:${QUOTED.source}|[^\\s'"\\\\])+`, 'g');
/** All that k3s runs with. */
function liveFlags(files, role) {
    return combined(files, role, [paths/* CONFIG */.PI, ...dropIns(files)]);
}
/** From the unit, its variables and config.yaml, which adoption replaces. config.yaml.d stays. */
function replacedFlags(files, role) {
    return combined(files, role, [paths/* CONFIG */.PI]);
}
/** The unit's flags that a drop-in would override, were they moved to config.yaml. */
function overriddenFlags(files, role) {
    const kept = inFiles(files, dropIns(files));
    const isReplaced = (name) => dropIns(files).some((path) => inConfig((0,fields/* structured */.uv)(textOf(files, path))).some(([key]) => key === name));
    return Object.entries(flagsOf(inUnit(textOf(files, paths/* unitOf */.uF(role)))))
        .filter(([name, values]) => isReplaced(name) && values.some((value) => !kept[name]?.includes(value)))
        .map(([name]) => name);
}
function flagsIn(config) {
    return flagsOf(inConfig(config));
}
/** Proxy settings and the like stay. */
function withoutK3sVariables(environment) {
    return environment.replace(VARIABLE, '');
}
const textOf = (files, path) => files.get(path)?.content ?? '';
function dropIns(files) {
    return [...files.keys()].filter((path) => path.startsWith(`${paths/* DROP_INS */.BH}/`) && path !== paths/* JOIN */.Ng).sort();
}
/** k3s puts its files' keys in front of the unit's flags, and falls back on a variable. */
function combined(files, role, configs) {
    return {
        ...flagsOf(inVariables(textOf(files, paths/* environmentOf */.p7(role)))),
        ...flagsOf([...inConfig(inFiles(files, configs)), ...inUnit(textOf(files, paths/* unitOf */.uF(role)))]),
    };
}
/** A later file's key replaces an earlier one's, unless it ends in a plus. */
function inFiles(files, configs) {
    return configs.reduce((earlier, path) => {
        const entries = inConfig((0,fields/* structured */.uv)(textOf(files, path)));
        return flagsOf([...inConfig(earlier).filter(([name]) => !entries.some(([key]) => key === name)), ...entries]);
    }, {});
}
function flagsOf(entries) {
    const flags = new Map();
    for (const [given, value] of entries) {
        const name = fullName(given);
        const earlier = flags.get(name) ?? [];
        if (COMMA_SEPARATED.includes(name))
            flags.set(name, (0,collections/* unique */.Am)([...earlier, ...(value.match(/[^\s,]+/g) ?? [])]));
        else if (REPEATABLE.test(name))
            flags.set(name, (0,collections/* unique */.Am)([...earlier, value]));
        else
            flags.set(name, [name === 'node-name' ? value : String((0,fields/* switched */.uE)(value))]);
    }
    return Object.fromEntries(flags);
}
function fullName(given) {
    const name = given.replace(/\+$/, '');
    return OTHER_NAMES.get(name) ?? name;
}
function inConfig(config) {
    return Object.entries((0,collections/* isRecord */.u4)(config) ? config : {}).flatMap(([name, value]) => [value]
        .flat()
        .flatMap((item) => ['string', 'number', 'boolean'].includes(typeof item) ? [[name, String(item)]] : []));
}
function inVariables(environment) {
    return [...environment.matchAll(VARIABLE)]
        .map(([, name = '', value = '']) => [name.toLowerCase().replaceAll('_', '-'), unquoted(value.trim())])
        .filter(([, value]) => value !== '');
}
function inUnit(unit) {
    const command = /^ExecStart=(.*)$/m.exec(unit.replace(/\\\n/g, ' '))?.[1] ?? '';
    const words = (command.match(WORD) ?? []).map(unquoted);
    const entries = [];
    for (let word = words.shift(); word !== undefined; word = words.shift()) {
        const [, name, value] = /^--?([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
        if (name === undefined)
            continue;
        // The value of --kubelet-arg, or a token, may itself look like a flag.
        const takesNext = name.endsWith('-arg') || SECRETS.includes(fullName(name)) || !words[0]?.startsWith('-');
        entries.push([name, value ?? (takesNext ? words.shift() : undefined) ?? 'true']);
    }
    return entries;
}
function unquoted(word) {
    return word.replace(QUOTED, (_whole, single, double, escaped) => single ?? double?.replace(/\\(.)/g, '$1') ?? escaped ?? '');
}

;// CONCATENATED MODULE: ./.compiled/distributions/k3s/adoption.js
// What must be true of the settings before a node of another installer can be adopted as it is.







/** Owned keys that this tool has its own way of giving. */
const TAKEN_OVER = [
    ...['token', 'token-file', 'agent-token', 'agent-token-file', 'server', 'cluster-init', 'node-name', 'node-label'],
    ...['node-taint', 'node-ip', 'flannel-iface', 'tls-san', 'cluster-cidr', 'service-cidr'],
];
/** Owned keys that change nothing while they have these values. */
const DEFAULTS = {
    config: paths/* CONFIG */.PI,
    'write-kubeconfig': paths/* KUBECONFIG */.en,
    'private-registry': paths/* REGISTRIES */.K1,
    'https-listen-port': String(spec/* API_PORT */.lL),
};
/** Keys whose value is one node's, and must not reach the others. */
const PER_NODE = /^node-|(advertise|bind)-address$/;
function foreignOf({ files, readings }, role) {
    const flags = liveFlags(files, role);
    const isInUse = (key) => flags[key]?.some((value) => value !== (DEFAULTS[key] ?? 'false')) ?? false;
    const owned = [...keys/* OWNED_KEYS */.J1].filter(([key]) => isInUse(key) && !TAKEN_OVER.includes(key));
    return {
        name: (flags['node-name']?.at(-1) ?? readings.hostName.trim()).toLowerCase(),
        obstacles: [
            ...owned.map(([key, advice]) => `it runs with ${key}, which this tool does not allow: ${advice}.`),
            ...overriddenFlags(files, role).map((key) => `both its unit and a file in ${paths/* DROP_INS */.BH} set ${key}. Keep it in one place.`),
        ],
    };
}
function fixedAsFound({ files, readings }, role) {
    const flags = liveFlags(files, role);
    const backend = flags['flannel-backend']?.at(-1) ?? 'vxlan';
    const ofServers = {
        'pod-cidr': flags['cluster-cidr']?.join(',') ?? '10.42.0.0/16',
        'service-cidr': flags['service-cidr']?.join(',') ?? '10.43.0.0/16',
        ...(backend === 'none' ? { cni: 'none' } : { cni: 'flannel', 'flannel-backend': backend }),
        'secrets-encryption': String(/^(true|t|1)$/i.test(flags['secrets-encryption']?.at(-1) ?? '')),
    };
    const dataDir = (flags['data-dir']?.at(-1) ?? readings.dataDir).replace(/\/+$/, '');
    return { 'data-dir': dataDir, ...(role === 'control-plane' && ofServers) };
}
/** `config` and `fixed` are what the node would be given. */
function unstatedSettings(inspection, config, fixed) {
    const { blueprint, files, network, installedAs: role = blueprint.node.role } = inspection;
    const live = replacedFlags(files, role);
    const wanted = flagsIn(config);
    // An agent makes no use of a server's keys, and the settings would refuse them for it.
    const isIgnored = (key) => role === 'worker' && [...keys/* SERVER_ONLY_KEYS */.yR, 'tls-san'].includes(key);
    const lacking = (key) => (isIgnored(key) ? [] : (live[key] ?? []))
        .map((value) => (['tls-san', 'node-ip'].includes(key) ? (0,system_address/* canonical */.$N)(value) : value))
        .filter((value) => !wanted[key]?.includes(value));
    const misfits = misfitsOf(inspection.fixed ?? {}, fixed);
    const isOwnSetting = ([key]) => ['pod-cidr', 'service-cidr', 'cni'].includes(key);
    const names = lacking('tls-san').filter((name) => !network.addresses.some(({ ip }) => ip === name));
    const passedOn = Object.keys(live)
        .filter((key) => !keys/* OWNED_KEYS */.J1.has(key) && !(key in fixed) && key !== 'flannel-backend' && lacking(key).length > 0)
        .map((key) => [key, shown(key, lacking(key))]);
    const k3sKeys = [
        ...misfits.filter((entry) => !isOwnSetting(entry)),
        ...passedOn.filter(([key]) => !PER_NODE.test(key)),
    ];
    const nodeKeys = passedOn.filter(([key]) => PER_NODE.test(key));
    const settings = {
        ...Object.fromEntries(misfits.filter(isOwnSetting)),
        ...(names.length > 0 && { 'api-names': [...blueprint.cluster.apiNames, ...names] }),
        ...(k3sKeys.length > 0 && {
            k3s: { [role === 'worker' ? 'workers' : 'control-planes']: Object.fromEntries(k3sKeys) },
        }),
    };
    const [[nodeIp], [link]] = [lacking('node-ip'), lacking('flannel-iface')];
    const entry = {
        ...(nodeIp && { 'node-ip': nodeIp }),
        ...(link && { interface: link }),
        ...(nodeKeys.length > 0 && { k3s: Object.fromEntries(nodeKeys) }),
    };
    const lines = [
        ...(Object.keys(settings).length > 0 ? [(0,dist/* stringify */.As)(settings).trimEnd()] : []),
        ...(Object.keys(entry).length > 0 ? [`# in this node's entry:\n${(0,dist/* stringify */.As)(entry).trimEnd()}`] : []),
    ];
    return lines.length > 0 ? [{ what: lines.join('\n'), effect: 'unstated' }] : [];
}
function misfitsOf(found, fixed) {
    const given = { ...('cni' in fixed && { 'flannel-backend': 'vxlan' }), ...fixed };
    // Any pod network but flannel looks the same to k3s.
    return Object.entries(found).filter(([key, value]) => key in given && given[key] !== value && !(key === 'cni' && value === 'none' && given.cni !== 'flannel'));
}
function shown(key, values) {
    if (keys/* SECRET_KEYS */.GR.includes(key))
        return { env: key.toUpperCase().replaceAll('-', '_') };
    const safe = values.map((value) => value.replace(/(secret|password|token)=.*/is, '$1=…').replace(/:\/\/.*@/s, '://…@'));
    return safe.length > 1 || key === 'disable' || key.endsWith('-arg') ? safe : (0,fields/* switched */.uE)(safe[0]);
}
/** The installer's variables would override the configuration, and hold a copy of the token. */
function clearedEnvironment({ foreign, files, installedAs }) {
    const path = foreign && installedAs ? (0,paths/* environmentOf */.p7)(installedAs) : '';
    const file = files.get(path);
    return new Map(file && [[path, { ...file, content: withoutK3sVariables(file.content) }]]);
}

// EXTERNAL MODULE: ./.compiled/system/tls.js
var tls = __webpack_require__(81986);
// EXTERNAL MODULE: ./.compiled/distributions/k3s/marker.js
var k3s_marker = __webpack_require__(80763);
// EXTERNAL MODULE: ./node_modules/zod/v4/classic/schemas.js + 15 modules
var schemas = __webpack_require__(9691);
;// CONCATENATED MODULE: ./.compiled/distributions/k3s/network.js
// Which of a host's addresses and interfaces the node uses. No interface name is ever assumed.




const ipAddressOutput = schemas/* array */.YOg(schemas/* object */.Ikc({
    ifname: schemas/* string */.YjP(),
    address: schemas/* string */.YjP().default(''),
    addr_info: schemas/* array */.YOg(schemas/* object */.Ikc({
        local: schemas/* string */.YjP(),
        prefixlen: schemas/* number */.aig(),
        scope: schemas/* string */.YjP(),
        temporary: schemas/* boolean */.zMY().optional(),
        dynamic: schemas/* boolean */.zMY().optional(),
    }))
        .default([]),
}));
function chooseNetwork(blueprint, readings, marker) {
    const { cluster, node } = blueprint;
    const addresses = hostAddresses(readings);
    const unusable = (problem) => {
        return { nodeIps: [node.nodeIp ?? node.address], interface: '', subnets: [], addresses, problem };
    };
    const { name, mac } = node.interface ?? {};
    const eligible = addresses
        .filter(({ ip }) => ip !== marker?.vip)
        .filter((address) => (name ?? address.interface) === address.interface && (mac ?? address.mac) === address.mac);
    const where = node.interface ? `the interface ${name ?? mac ?? ''}` : 'the host';
    const held = `It has ${addresses.map(({ ip, interface: link }) => `${ip} on ${link}`).join(', ') || 'no address'}.`;
    const anchor = chooseAnchor(blueprint, readings, marker, eligible);
    if (!anchor) {
        return unusable(`${where} lacks ${node.nodeIp ? `the node-ip ${node.nodeIp}` : 'a usable address'}. ${held}`);
    }
    const beside = eligible.filter((address) => address.interface === anchor.interface);
    const onLink = [anchor, ...beside.filter(({ ip }) => ip === marker?.secondIp), ...beside];
    const chosen = cluster.podCidrs.map((cidr) => onLink.find(({ ip }) => (0,system_address/* familyOf */.Ap)(ip) === (0,system_address/* familyOf */.Ap)(cidr)));
    const [primary, secondary] = chosen;
    if (!primary || chosen.includes(undefined)) {
        const family = (0,system_address/* familyOf */.Ap)(cluster.podCidrs[chosen.indexOf(undefined)] ?? '') ?? '';
        return unusable(`${anchor.interface} has no ${family} address, which pod-cidr needs. ${held}`);
    }
    const nodeIps = secondary ? [primary.ip, secondary.ip] : [primary.ip];
    return {
        nodeIps,
        interface: anchor.interface,
        subnets: chosen.filter(collections/* isDefined */.O9).map(({ cidr }) => (0,system_address/* networkOf */.Af)(cidr)),
        addresses,
    };
}
function chooseAnchor({ cluster: { vip }, node }, readings, marker, eligible) {
    const holding = (ip, among = eligible) => among.find((held) => held.ip === ip);
    if (node.nodeIp)
        return holding(node.nodeIp);
    const reachedAt = (0,system_address/* canonical */.$N)(readings.sshConnection.split(' ')[2] ?? '');
    const besideVip = eligible.filter(({ cidr, ip }) => vip && ip !== vip.address && (0,system_address/* contains */.gR)(cidr, vip.address));
    const defaultLink = /\bdev (\S+)/.exec(readings.defaultRoutes)?.[1];
    return (holding(marker?.nodeIp) ??
        holding(reachedAt, besideVip) ??
        besideVip[0] ??
        holding(reachedAt) ??
        eligible.find((address) => address.interface === defaultLink) ??
        eligible[0]);
}
function hostAddresses({ links }) {
    return (ipAddressOutput.safeParse((0,fields/* structured */.uv)(links)).data ?? []).flatMap(({ ifname, address: mac, addr_info }) => addr_info
        .filter(({ scope, temporary }) => scope === 'global' && !temporary)
        // An address that was set by hand outlasts one that a router hands out.
        .sort((a, b) => Number(a.dynamic ?? false) - Number(b.dynamic ?? false))
        .map(({ local, prefixlen }) => ({
        ip: (0,system_address/* canonical */.$N)(local),
        cidr: `${(0,system_address/* canonical */.$N)(local)}/${prefixlen}`,
        interface: ifname,
        mac,
    })));
}

// EXTERNAL MODULE: ./.compiled/distributions/k3s/tokens.js
var tokens = __webpack_require__(98103);
;// CONCATENATED MODULE: ./.compiled/distributions/k3s/inspection.js










function inspect(blueprint, probe, [sentMs, answeredMs]) {
    const { readings, files } = probe;
    const written = (0,k3s_marker/* readMarker */.t7)(files.get(paths/* MARKER */.tl)?.content);
    const installedAs = installedRole(probe);
    const holds = holdings(probe, written, written?.role ?? installedAs);
    const marker = holds === 'nothing' ? undefined : written;
    const hostMs = Number(readings.time) * 1000;
    const expiries = (0,tls/* certificatesIn */.Y)(readings.certificates).flatMap(({ ca, validTo }) => ca ? [] : [Date.parse(validTo)]);
    const strangerRole = holds !== 'nothing' && !marker ? installedAs : undefined;
    return {
        ...probe,
        blueprint,
        marker,
        network: chooseNetwork(blueprint, readings, marker),
        holds,
        installedAs: marker?.role ?? installedAs,
        foreign: strangerRole && foreignOf(probe, strangerRole),
        fixed: marker?.fixed ?? (strangerRole && fixedAsFound(probe, strangerRole)),
        loneDatastore: isLone(probe, written),
        authority: readings.authority ? (0,tokens/* authorityHash */.gm)(readings.authority) : undefined,
        secrets: holds === 'nothing' ? undefined : secretsOf(probe),
        version: /^k3s version (v\S+)/.exec(readings.version)?.[1],
        running: /^ActiveState=active$/m.test(readings.service),
        enabled: /^UnitFileState=enabled$/m.test(readings.service),
        certificateDaysLeft: Math.floor((Math.min(...expiries) - answeredMs) / system_text/* DAY_MS */.sO),
        clockSkewSeconds: Math.round((hostMs - Math.min(Math.max(hostMs, sentMs), answeredMs)) / 1000),
    };
}
function installedRole({ readings, files }) {
    if (readings.etcdData || readings.sqliteData || files.has(paths/* unitOf */.uF('control-plane')))
        return 'control-plane';
    return readings.agentData || files.has(paths/* unitOf */.uF('worker')) ? 'worker' : undefined;
}
function holdings(probe, marker, role) {
    const { readings } = probe;
    if (installedRole(probe) === undefined && !readings.authority)
        return 'nothing';
    if (role === 'control-plane' ? readings.etcdData || isLone(probe, marker) : readings.agentData)
        return 'data';
    return marker?.joined ? 'lost-data' : 'unfinished';
}
/** On a node that has joined, SQLite can only be an accident of lost data. */
function isLone({ readings }, marker) {
    return readings.sqliteData !== '' && readings.etcdData === '' && !marker?.joined;
}
function yamlKeys(files, path) {
    const content = (0,fields/* structured */.uv)(files.get(path)?.content);
    return (0,collections/* isRecord */.u4)(content) ? content : {};
}
function seedIn(files) {
    return (0,system_address/* addressIn */._Q)(String(yamlKeys(files, paths/* JOIN */.Ng).server));
}
/** k3s's own token files are the truth. Before it has written them, the node's configuration is. */
function secretsOf({ readings, files }) {
    const configured = yamlKeys(files, paths/* JOIN */.Ng);
    const [token, agentToken] = [readings.token || configured.token, readings.agentToken || configured['agent-token']];
    if (typeof token !== 'string' || typeof agentToken !== 'string')
        return undefined;
    return { token: (0,tokens/* passwordIn */.JZ)(token), agentToken: (0,tokens/* passwordIn */.JZ)(agentToken) };
}

// EXTERNAL MODULE: ./.compiled/distributions/k3s/render.js
var render = __webpack_require__(86261);
;// CONCATENATED MODULE: ./.compiled/distributions/k3s/compare.js
// How a node departs from what it is to be, and what closing each gap takes.









// k3s renews a certificate as it starts, once it has under 120 days left.
const RENEW_UNDER_DAYS = 90;
function compare(inspection, assignment) {
    const running = inspection.holds === 'data' ? upkeep(inspection, assignment) : [];
    return [
        ...irreversible(inspection),
        ...(inspection.foreign ? unstated(inspection, assignment) : []),
        ...deliveries(inspection, assignment.version),
        ...running,
    ];
}
function unstated(inspection, assignment) {
    const { blueprint, network } = inspection;
    const config = yamlKeys((0,render/* renderFiles */.g)({ blueprint, attachment: network, assignment }), paths/* CONFIG */.PI);
    return unstatedSettings(inspection, config, (0,render/* fixedSettings */.K)(blueprint, assignment.fixed));
}
/** The names of the settings that differ from what a node or a backup was made with. */
function conflicts(blueprint, fixed, secrets) {
    const { token } = blueprint.options;
    const changed = Object.entries((0,render/* fixedSettings */.K)(blueprint, fixed)).filter(([key, value]) => (fixed[key] ?? value) !== value);
    const isOtherToken = token !== undefined && secrets !== undefined && secrets.token !== token;
    return [...changed.map(([key]) => key), ...(isOtherToken ? ['k3s-token'] : [])];
}
/** The paths to write, and those of this tool's own files that are no longer wanted. */
function changedPaths(found, wanted) {
    const isOurs = (path) => path === paths/* MARKER */.tl || found.get(path)?.content.startsWith(paths/* HEADER */.El) === true;
    return {
        write: [...wanted.keys()].filter((path) => !(0,external_node_util_.isDeepStrictEqual)(found.get(path), wanted.get(path))),
        remove: [...found.keys()].filter((path) => !wanted.has(path) && isOurs(path)),
    };
}
function lacksBinary({ readings, holds, version: installed }, version) {
    const [deliveredVersion, deliveredDigest] = readings.deliveredBinary.trim().split(' ');
    if (deliveredVersion === version)
        return deliveredDigest !== readings.binaryDigest.split(' ')[0];
    // A working node that someone upgraded by hand keeps its binary.
    return holds !== 'data' || installed !== version;
}
function lacksImages({ readings, blueprint }, version) {
    return blueprint.options.settings['air-gap'] && !readings.deliveredImages.startsWith(`${version} `);
}
function deliveries(inspection, version) {
    const binary = inspection.readings.binaryDigest && inspection.holds === 'data' ? 'is not as released' : 'is missing';
    return [
        ...(lacksBinary(inspection, version) ? [`k3s ${version} ${binary}`] : []),
        ...(lacksImages(inspection, version) ? [`the images of k3s ${version} are missing`] : []),
    ].map((what) => ({ what, effect: 'restart', needsDelivery: true }));
}
function irreversible({ blueprint, marker, network, secrets, holds }) {
    const isSettled = marker?.role === blueprint.node.role && (marker.joined || holds === 'data');
    const changed = conflicts(blueprint, isSettled ? marker.fixed : {}, secrets);
    // A control plane's address is part of its membership in etcd.
    const moved = isSettled && marker.role === 'control-plane' && holds === 'data' && marker.nodeIp !== network.nodeIps[0];
    return [
        ...changed.map((what) => ({ what, effect: 'immutable' })),
        ...(moved ? [{ what: `node-ip (${marker.nodeIp})`, effect: 'rejoin' }] : []),
    ];
}
function upkeep(inspection, assignment) {
    const { blueprint, network, readings, files, running, marker, certificateDaysLeft: days } = inspection;
    const wanted = (0,render/* renderFiles */.g)({ blueprint, attachment: network, assignment, currentSeed: seedIn(files) });
    const { write, remove } = changedPaths(files, wanted);
    const loadedAtStart = [paths/* CONFIG */.PI, paths/* REGISTRIES */.K1, paths/* unitOf */.uF(blueprint.node.role)];
    // A node that cannot get in may be held up by what it was told about joining.
    if (marker?.joined && !running)
        loadedAtStart.push(paths/* JOIN */.Ng);
    const differences = [...write, ...remove].map((path) => {
        const sameText = files.get(path)?.content === wanted.get(path)?.content;
        const effect = loadedAtStart.includes(path) && !sameText ? 'restart' : 'live';
        const mustMatch = path === paths/* CONFIG */.PI && changedKeys(path, files, wanted).some((key) => keys/* SHARED_SERVER_KEYS */.bK.includes(key));
        return { what: describe(path, files, wanted), effect, mustMatch };
    });
    if (running &&
        readings.startedWith !== readings.filesDigest &&
        differences.every(({ effect }) => effect === 'live')) {
        differences.push({ what: 'the service still runs an older configuration', effect: 'restart' });
    }
    if (days < RENEW_UNDER_DAYS) {
        differences.push({
            what: `a certificate ${(0,system_text/* expiryIn */.po)(days)}`,
            effect: 'restart',
            lapses: true,
        });
    }
    if (!inspection.enabled)
        differences.push({ what: 'the service is not enabled', effect: 'live' });
    return differences;
}
function describe(path, found, wanted) {
    const name = (0,external_node_path_.basename)(path);
    if (!found.has(path))
        return `${name} is missing`;
    if (!wanted.has(path))
        return `${name} is no longer needed`;
    if (found.get(path)?.content === wanted.get(path)?.content)
        return `${name} has the wrong mode`;
    const keys = changedKeys(path, found, wanted);
    const nameable = /\.(yaml|json)$/.test(name) && keys.length > 0 && keys.every((key) => /^[a-zA-Z][\w-]{0,40}$/.test(key));
    return nameable ? `${name} differs in ${keys.join(', ')}` : `${name} differs`;
}
function changedKeys(path, found, wanted) {
    const [was, is] = [yamlKeys(found, path), yamlKeys(wanted, path)];
    return (0,collections/* unique */.Am)([...Object.keys(was), ...Object.keys(is)]).filter((key) => !(0,external_node_util_.isDeepStrictEqual)(was[key], is[key]));
}

;// CONCATENATED MODULE: ./.compiled/cluster/wear.js
// What runs out on a node over the years.



// From here on the kubelet deletes images, and soon after it evicts pods.
const FULL_FROM_PERCENT = 85;
const AUTHORITY_NOTICE_DAYS = 180;
/** `renewal` is the command that renews the authorities, which are PEM texts. */
function wearOf(disks, authorities, renewal) {
    return (0,collections/* unique */.Am)([
        ...disks
            .filter(({ percent }) => percent >= FULL_FROM_PERCENT)
            .map(({ mount, percent }) => `the disk at ${mount} is ${percent}% full`),
        ...(0,tls/* certificatesIn */.Y)(authorities)
            .map(({ validTo }) => (0,system_text/* daysUntil */.AQ)(validTo))
            .filter((days) => days < AUTHORITY_NOTICE_DAYS)
            .map((days) => `a certificate authority ${(0,system_text/* expiryIn */.po)(days)}. Renew it with \`${renewal}\`.`),
    ]);
}

// EXTERNAL MODULE: ./.compiled/system/shell.js
var shell = __webpack_require__(21181);
;// CONCATENATED MODULE: ./.compiled/distributions/k3s/chores.js
// What some hosts need before k3s can run on them.



function needsSelinuxPolicy({ readings }) {
    return readings.selinuxEnforcing.trim() === '1' && readings.selinuxPolicy === '';
}
/** `subnets` are those of all the cluster's nodes. */
function choresOf(inspection, subnets) {
    const { blueprint, readings, holds } = inspection;
    const forAddOns = blueprint.cluster.hostNeeds.filter((_need, index) => isListed(readings.unmetNeeds, index));
    return [...(holds === 'data' ? [] : beforeJoining(inspection, subnets)), ...forAddOns];
}
/** Needs that have been seen to, and still do not work. */
function brokenNeeds({ blueprint, readings }) {
    return blueprint.cluster.hostNeeds.flatMap(({ otherwise = [] }, index) => isListed(readings.brokenNeeds, index) && !isListed(readings.unmetNeeds, index) ? otherwise : []);
}
function isListed(indexes, index) {
    return indexes.split('\n').includes(String(index));
}
function beforeJoining(inspection, subnets) {
    const { readings } = inspection;
    const chores = [];
    // Status 2 means that it finished, with errors that it could recover from.
    if (readings.cloudInitBusy) {
        chores.push({ what: 'wait for cloud-init', script: 'cloud-init status --wait || [ $? = 2 ]' });
    }
    if (needsSelinuxPolicy(inspection)) {
        chores.push({ what: 'install k3s-selinux', script: selinuxPolicy(readings.osRelease) });
    }
    if (readings.firewall.includes('firewalld')) {
        chores.push({ what: "open the cluster's ports in firewalld", script: firewalld(inspection, subnets) });
    }
    if (readings.firewall.includes('ufw')) {
        chores.push({ what: "open the cluster's ports in ufw", script: ufw(inspection, subnets) });
    }
    return chores;
}
function selinuxPolicy(osRelease) {
    const release = /^VERSION_ID="?8\b/m.test(osRelease) ? 8 : 9;
    return `cat >/etc/yum.repos.d/rancher-k3s-common.repo <<EOF
[rancher-k3s-common-stable]
name=k3s's SELinux policy
baseurl=https://rpm.rancher.io/k3s/stable/common/centos/${release}/noarch
gpgcheck=1
gpgkey=https://rpm.rancher.io/public.key
EOF
dnf install --assumeyes container-selinux k3s-selinux`;
}
/** etcd, the kubelet and flannel's tunnel are opened to the nodes' subnets only: the tunnel has no authentication. */
function openings({ blueprint: { node } }, subnets) {
    const ports = [
        ...(node.role === 'control-plane' ? [{ ports: '2379-2380', protocol: 'tcp' }] : []),
        { ports: '10250', protocol: 'tcp' },
        { ports: '8472', protocol: 'udp' },
        { ports: '51820-51821', protocol: 'udp' },
    ];
    return subnets.flatMap((from) => ports.map((opening) => ({ from, ...opening })));
}
function firewalld(inspection, subnets) {
    const { cluster, node } = inspection.blueprint;
    const changes = [
        ...(node.role === 'control-plane' ? [[`--add-port=${spec/* API_PORT */.lL}/tcp`]] : []),
        ...[...cluster.podCidrs, ...cluster.serviceCidrs].map((cidr) => ['--zone=trusted', `--add-source=${cidr}`]),
        ...openings(inspection, subnets).map(({ from, ports, protocol }) => {
            const family = (0,system_address/* familyOf */.Ap)(from) === 'IPv6' ? 'ipv6' : 'ipv4';
            return [
                `--add-rich-rule=rule family=${family} source address=${from} port port=${ports} protocol=${protocol} accept`,
            ];
        }),
    ];
    // Twice rather than with a reload, which would drop the rules that others have added for now.
    return changes.flatMap((change) => [(0,shell.sh) `firewall-cmd ${change}`, (0,shell.sh) `firewall-cmd --permanent ${change}`]).join('\n');
}
function ufw(inspection, subnets) {
    const { cluster, node } = inspection.blueprint;
    return [
        ...(node.role === 'control-plane' ? [`ufw allow ${spec/* API_PORT */.lL}/tcp`] : []),
        ...[...cluster.podCidrs, ...cluster.serviceCidrs].map((cidr) => (0,shell.sh) `ufw allow from ${cidr} to any`),
        ...openings(inspection, subnets).map(({ from, ports, protocol }) => (0,shell.sh) `ufw allow from ${from} to any port ${ports.replace('-', ':')} proto ${protocol}`),
    ].join('\n');
}

// EXTERNAL MODULE: ./.compiled/distributions/k3s/kube-vip.js
var kube_vip = __webpack_require__(86902);
// EXTERNAL MODULE: ./.compiled/distributions/k3s/release.js
var release = __webpack_require__(72620);
;// CONCATENATED MODULE: ./.compiled/distributions/k3s/preflight.js
// What k3s needs of a host. Each check answers with what is wrong and what to do, or with nothing.






const LEAST_FREE_GIB = 2;
const LARGEST_CLOCK_SKEW_SECONDS = 30;
const PORTS = { 'control-plane': [2379, 2380, 6443, 6444, 10250], worker: [6444, 10250] };
const FIRST_VERSION_WITHOUT_CGROUP_V1 = '1.35.0';
const architecture = ({ readings }) => (0,release/* architectureOf */.NJ)(readings.machine.trim())
    ? undefined
    : `its architecture is ${readings.machine.trim()}, and only amd64 and arm64 are supported. Install a 64-bit system.`;
const systemd = ({ readings }) => readings.systemd ? undefined : 'it does not run systemd. Use Debian, Ubuntu, Raspberry Pi OS or the RHEL family.';
const disk = ({ readings, blueprint }) => {
    const freeGib = Number(/\d+/.exec(readings.freeKib)?.[0]) / 1024 ** 2;
    return freeGib < LEAST_FREE_GIB
        ? `its disk has ${freeGib.toFixed(1)} GiB free for ${blueprint.dataDir}, and k3s needs ${LEAST_FREE_GIB}. Make room.`
        : undefined;
};
// The live controllers are checked, not a boot file: an edit there may never have taken effect.
const cgroupControllers = ({ readings: { cgroupsV1, cgroupsV2, piBootFile } }) => {
    const present = (cgroupsV2 || cgroupsV1).split(/\s+/);
    const missing = (cgroupsV2 ? ['cpu', 'cpuset', 'memory'] : ['memory']).filter((name) => !present.includes(name));
    if (missing.length === 0)
        return undefined;
    const place = piBootFile ? `the line in ${piBootFile.trim()}` : "the kernel's command line";
    const flags = missing.map((name) => `cgroup_enable=${name}`).join(' ');
    return `its cgroups lack ${(0,system_text/* andList */.cM)(missing)}. Add "cgroup_memory=1 ${flags}" to ${place}, and reboot.`;
};
const cgroupVersion = ({ readings, blueprint }, version) => {
    const allowed = String(blueprint.config['kubelet-arg']).includes('fail-cgroupv1=false');
    if (readings.cgroupsV2 || allowed || semver.lt(version, FIRST_VERSION_WITHOUT_CGROUP_V1))
        return undefined;
    return (`it uses cgroup v1, which k3s ${version} refuses. Boot it with systemd.unified_cgroup_hierarchy=1, ` +
        'or add fail-cgroupv1=false to kubelet-arg.');
};
const kernelModules = ({ readings }) => readings.missingModules
    ? `its kernel lacks ${(0,system_text/* andList */.cM)(readings.missingModules.trim().split('\n'))}, which the pod network needs. ` +
        'Install kernel-modules-extra on the RHEL family, or linux-modules-extra-raspi on Ubuntu for the Raspberry Pi.'
    : undefined;
const clock = ({ clockSkewSeconds: skew }) => Math.abs(skew) > LARGEST_CLOCK_SKEW_SECONDS
    ? `its clock is ${(0,system_text/* formatSeconds */.Xo)(Math.abs(skew))} ${skew > 0 ? 'ahead of' : 'behind'} the runner's, ` +
        'so certificates may be rejected. Run `timedatectl set-ntp true` on whichever is wrong.'
    : undefined;
const ports = ({ readings, blueprint, holds }) => {
    const listeners = readings.listeners.split('\n');
    const taken = (holds === 'nothing' ? PORTS[blueprint.node.role] : []).flatMap((port) => {
        const listener = listeners.find((line) => line.split(/\s+/)[3]?.endsWith(`:${port}`));
        return listener ? [`port ${port} is in use by ${/"([^"]+)"/.exec(listener)?.[1] ?? 'another program'}`] : [];
    });
    return taken.length > 0 ? `${(0,system_text/* andList */.cM)(taken)}. Stop and disable what listens there.` : undefined;
};
const addresses = ({ network }) => network.problem;
const defaultRoute = ({ readings }) => readings.defaultRoutes
    ? undefined
    : 'it has no default route, which Services need. Add one, even if it leads nowhere.';
const foreignConfig = ({ files, holds }) => holds === 'nothing' && files.get(paths/* CONFIG */.PI)?.content.startsWith(paths/* HEADER */.El) === false
    ? `it has a ${paths/* CONFIG */.PI} that this tool did not write. Move its keys under "k3s" in the settings, and delete it.`
    : undefined;
const cloudSetup = ({ readings }) => readings.cloudSetup.trim() === 'enabled'
    ? "nm-cloud-setup would break the pods' routes. Run `systemctl disable nm-cloud-setup.service nm-cloud-setup.timer`, and reboot."
    : undefined;
const selinux = (inspection) => needsSelinuxPolicy(inspection) && !inspection.blueprint.options.online
    ? 'SELinux is enforcing, and with mirror or air-gap its policy for k3s cannot be fetched. Install k3s-selinux there.'
    : undefined;
const CHECKS = [
    ...[architecture, systemd, disk, cgroupControllers, cgroupVersion, kernelModules, clock],
    ...[ports, addresses, defaultRoute, foreignConfig, cloudSetup, selinux],
];
function preflight(inspection, version) {
    return CHECKS.map((check) => check(inspection, version)).filter(collections/* isDefined */.O9);
}
/** What may well work, but should be known. */
function cautionsOf({ readings }) {
    const supported = /^ID(_LIKE)?=.*\b(debian|ubuntu|raspbian|rhel|centos|fedora)\b/m.test(readings.osRelease);
    return supported ? [] : ['its system is none of Debian, Ubuntu, Raspberry Pi OS and the RHEL family.'];
}
function overridesOf({ readings }) {
    const dropIns = readings.dropIns.split('\n').filter((path) => path !== '' && path !== paths/* JOIN */.Ng);
    return dropIns.map((path) => `${path} is not from this tool, and may override the settings.`);
}

;// CONCATENATED MODULE: ./.compiled/distributions/k3s/facts.js







/** An inspection, in the terms that the plan has for every distribution. */
function factsOf(inspection) {
    const { blueprint, readings, files, network, marker, holds, installedAs, authority, secrets, version, running } = inspection;
    const announcesVip = blueprint.cluster.vip?.managed && blueprint.node.role === 'control-plane';
    const diskUse = [...readings.diskUse.matchAll(/^ *(\d+)% (.+)$/gm)].map(([, percent, mount = '']) => ({
        mount,
        percent: Number(percent),
    }));
    return {
        hostName: readings.hostName.trim(),
        machineId: readings.machineId.trim(),
        bootedAt: new Date(Number(readings.bootTime) * 1000),
        addresses: network.addresses.map(({ cidr }) => cidr),
        nodeIp: network.nodeIps[0],
        subnets: network.subnets,
        cautions: [...cautionsOf(inspection), ...brokenNeeds(inspection)],
        overrides: overridesOf(inspection),
        wear: wearOf(diskUse, installedAs === 'control-plane' ? readings.authority : '', 'k3s certificate rotate-ca'),
        chores: choresOf(inspection, []).map(({ what }) => what),
        hooksDone: readings.hooksDone.split('\n'),
        vipAnswers: readings.vipAnswers !== '',
        labels: announcesVip ? { [kube_vip/* INTERFACE_LABEL */.hC]: (0,kube_vip/* interfaceSlug */.Nx)(network.interface) } : {},
        holds,
        installedAs,
        marker,
        foreign: inspection.foreign,
        touched: readings.notes !== '',
        restore: (0,k3s_marker/* readRestoreMark */.gr)(readings.restoreMark),
        fixed: inspection.fixed,
        loneDatastore: inspection.loneDatastore,
        authority,
        secrets,
        version,
        running,
        founding: holds !== 'nothing' && yamlKeys(files, paths/* JOIN */.Ng)['cluster-init'] === true,
        certificateExpired: inspection.certificateDaysLeft < 0,
    };
}

// EXTERNAL MODULE: external "node:fs"
var external_node_fs_ = __webpack_require__(73024);
// EXTERNAL MODULE: external "node:stream"
var external_node_stream_ = __webpack_require__(57075);
// EXTERNAL MODULE: ./.compiled/cluster/api/etcd.js + 1 modules
var api_etcd = __webpack_require__(1108);
// EXTERNAL MODULE: ./.compiled/cluster/api/kubernetes.js
var kubernetes = __webpack_require__(98067);
// EXTERNAL MODULE: ./.compiled/cluster/kubeconfig.js
var kubeconfig = __webpack_require__(40905);
;// CONCATENATED MODULE: ./.compiled/distributions/k3s/access.js






const ETCD_PORT = 2379;
/** Clients for one server's API and etcd, with the credentials that k3s keeps on it. */
function accessFrom(readings, { nodeIp, dial }, run) {
    const admin = (0,kubeconfig/* adminIn */.no)(readings.kubeconfig);
    if (!admin)
        throw new Error(`k3s has not written ${paths/* KUBECONFIG */.en}`);
    const credentials = { ca: readings.authority, ...admin };
    const etcdCredentials = { ca: readings.etcdCa, cert: readings.etcdCert, key: readings.etcdKey };
    run.redactor.add(credentials.key);
    run.redactor.add(etcdCredentials.key);
    const etcd = (0,api_etcd/* etcdAt */.E)(run, { host: nodeIp, credentials: etcdCredentials, dial: () => dial(ETCD_PORT) }, nodeNameOf);
    return {
        credentials,
        dial: () => dial(spec/* API_PORT */.lL),
        authority: (0,tokens/* authorityHash */.gm)(readings.authority),
        api: new kubernetes/* KubernetesApi */.tF({ host: nodeIp, credentials, dial: () => dial(spec/* API_PORT */.lL) }),
        etcd,
        async assertUnlocks({ token = '' }) {
            if (await etcd.has((0,tokens/* bootstrapKey */.Ou)(token)))
                return;
            throw new Error("the node's token does not open the cluster's data, so a snapshot could not be restored with it. " +
                'After `k3s token rotate`, every control plane must be restarted with the new token.');
        },
    };
}
function nodeNameOf(memberName) {
    return memberName.replace(/-[0-9a-f]{8}$/, '');
}

;// CONCATENATED MODULE: ./.compiled/distributions/k3s/datastore.js


const RESET_UNIT = 'homelab-k8s-reset';
/** Beneath k3s's server folder. k3s refuses to start with authorities that are newer than its datastore's. */
const CLUSTER_DATA = ['db/etcd', 'db/state.db*', 'tls', 'cred', 'token', 'agent-token', 'node-token'];
/** Its name is the script's output. */
function makeFolder(dataDir) {
    return (0,shell.sh) `mkdir -p ${`${dataDir}/aside`}
aside=$(mktemp -d ${`${dataDir}/aside/`}"$(date -u +%Y%m%dT%H%M%SZ)".XXXX)
echo "$aside"`;
}
function eachItem(dataDir, command) {
    return `${(0,shell.sh) `cd ${`${dataDir}/server`} || exit 0`}
mkdir "$aside/db"
for item in ${CLUSTER_DATA.join(' ')}; do
  if [ -e "$item" ] || [ -L "$item" ]; then ${command} "$item" "$aside/$item"; fi
done
sync`;
}
function copyAside(role, dataDir, withData) {
    return `${makeFolder(dataDir)}
${(0,shell.sh) `for file in ${[paths/* unitOf */.uF(role), paths/* environmentOf */.p7(role), paths/* CONFIG */.PI]}; do`}
  [ ! -e "$file" ] || cp -p "$file" "$aside"
done
${withData ? eachItem(dataDir, 'cp -a') : ''}`;
}
function moveAside(dataDir) {
    return `${makeFolder(dataDir)}\n${eachItem(dataDir, 'mv')}`;
}
/**
 * In a unit of its own, so that it does not hang on the connection. A snapshot comes on standard input.
 * k3s notes a reset and refuses the next, which would keep an interrupted restore from being repeated.
 */
function datastore_reset(dataDir, snapshotDigest) {
    const snapshot = `${dataDir}/server/homelab-k8s-restore.db`;
    const receive = (0,shell.sh) `(umask 077 && cat >${snapshot})
[ "$(sha256sum <${snapshot} | cut -d ' ' -f 1)" = ${snapshotDigest ?? ''} ] || { echo 'the snapshot arrived damaged' >&2; exit 1; }`;
    const flags = snapshotDigest === undefined ? [] : [`--cluster-reset-restore-path=${snapshot}`, '--etcd-s3=false'];
    return `${(0,shell.sh) `snapshot=${snapshot}`}
trap 'rm -f "$snapshot"' EXIT
${snapshotDigest === undefined ? '' : receive}
${(0,shell.sh) `rm -f ${`${dataDir}/server/db/reset-flag`}
systemd-run --quiet --wait --collect --unit ${RESET_UNIT} --property ${`EnvironmentFile=-${paths/* environmentOf */.p7('control-plane')}`} ${[paths/* BINARY */.eW, 'server', '--cluster-reset', ...flags]} || {
  journalctl --unit ${RESET_UNIT} --lines 300 --output cat --no-pager | grep -v '^{"level":"info"' | cut -c 1-400 | tail -n 12 >&2
  exit 1
}`}`;
}

;// CONCATENATED MODULE: ./.compiled/distributions/k3s/scripts.js
// The scripts that change a node. Each runs as root, under `set -eu`.





// k3s reads only *.yaml in its folders, so it never meets a draft.
const draftOf = (path) => `${path}.homelab-k8s-draft`;
/** Every file is written out in full before any is moved into place, so a full disk leaves the node as it was. */
function writeFiles(files, remove) {
    const drafts = [...files.keys()].map(draftOf);
    return [
        `trap ${(0,shell/* quote */.h)((0,shell.sh) `rm -f ${drafts}`)} EXIT`,
        ...[...files].flatMap(([path, { mode, content }]) => [
            (0,shell.sh) `mkdir -p ${(0,external_node_path_.dirname)(path)}`,
            // printf is built into the shell, so the content is in no process's arguments.
            (0,shell.sh) `(umask 077 && printf %s ${content} >${draftOf(path)})`,
            (0,shell.sh) `chmod ${mode} ${draftOf(path)}`,
            (0,shell.sh) `sync ${draftOf(path)}`,
        ]),
        ...[...files.keys()].map((path) => (0,shell.sh) `mv -f ${draftOf(path)} ${path}`),
        (0,shell.sh) `rm -f ${remove}`,
    ].join('\n');
}
function makeDataFolder(dataDir) {
    return (0,shell.sh) `mkdir -p ${dataDir} && install -d -m 700 ${`${dataDir}/server`}`;
}
/** The file comes on standard input. */
function receiveFile({ path, mode, version, sha256, receipt }) {
    return (0,shell.sh) `draft=${draftOf(path)}
trap 'rm -f "$draft"' EXIT
mkdir -p ${[(0,external_node_path_.dirname)(path), (0,external_node_path_.dirname)(receipt)]}
cat >"$draft"
[ "$(sha256sum <"$draft" | cut -d ' ' -f 1)" = ${sha256} ] || { echo 'the upload arrived damaged' >&2; exit 1; }
chmod ${mode} "$draft"
sync "$draft"
mv -f "$draft" ${path}
echo ${[version, sha256]} >${receipt}`;
}
const FINISH_BINARY = `
[ ! -e /sys/fs/selinux/enforce ] || chcon -u system_u -r object_r -t container_runtime_exec_t ${paths/* BINARY */.eW} ||
  [ "$(cat /sys/fs/selinux/enforce)" = 0 ]
for alias in kubectl crictl ctr; do
  command -v "$alias" >/dev/null || ln -sf k3s "/usr/local/bin/$alias"
done`;
/** What cloud-init would do at the next boot. */
const FILL_DISK = `command -v cloud-init >/dev/null || { echo 'it has no cloud-init' >&2; exit 1; }
for module in growpart resizefs; do cloud-init single --name "$module" --frequency always >&2; done`;
/** The hook's text comes on standard input. bash reads the file itself, so a noexec mount does not matter. */
function runHook(hook) {
    return (0,shell.sh) `hook=$(mktemp -p /run)
trap 'rm -f "$hook"' EXIT
cat >"$hook"
DEBIAN_FRONTEND=noninteractive bash -eo pipefail "$hook" </dev/null >&2
mkdir -p ${paths/* HOOKS_DONE */.EX}
touch ${`${paths/* HOOKS_DONE */.EX}/${(0,spec/* hookId */.Xw)(hook)}`}`;
}
function enable(role) {
    return (0,shell.sh) `rm -f ${paths/* holdOf */.nv(role)}
systemctl enable --quiet ${paths/* serviceOf */.z5(role)}`;
}
function hold(role) {
    return (0,shell.sh) `[ -e ${paths/* unitOf */.uF(role)} ] || exit 0
mkdir -p ${(0,external_node_path_.dirname)(paths/* holdOf */.nv(role))}
printf '[Service]\nRestart=no\n' >${paths/* holdOf */.nv(role)}
systemctl disable --quiet ${paths/* serviceOf */.z5(role)}`;
}
/** A reset that an earlier run began may still be going on. */
function stop(role) {
    return (0,shell.sh) `for unit in ${[paths/* serviceOf */.z5(role), RESET_UNIT]}; do
  [ "$(systemctl show --value -p LoadState "$unit")" = not-found ] || systemctl stop "$unit"
done`;
}
/** Without blocking: a server is not "started" until it has a quorum. Resetting makes NRestarts count from here. */
function start(role) {
    const service = paths/* serviceOf */.z5(role);
    return (0,shell.sh) `rm -f ${paths/* holdOf */.nv(role)}
systemctl daemon-reload
systemctl reset-failed ${service} 2>/dev/null || true
systemctl start --no-block ${service}`;
}
/** Prints the time between stop and start. It prints last, so that a lost connection cannot leave the service stopped. */
function restart(role) {
    return `${(0,shell.sh) `systemctl stop ${paths/* serviceOf */.z5(role)} 2>/dev/null || true`}
stopped=$(date +%s)
${start(role)}
echo "$stopped"`;
}
/** Waits up to two seconds on the node, which is cheaper than asking again through sudo. */
function serviceState(role) {
    const service = paths/* serviceOf */.z5(role);
    return (0,shell.sh) `for _ in 1 2 3 4 5 6 7 8; do
  ! systemctl is-active --quiet ${service} || break
  sleep 0.25
done
systemctl show -p ActiveState -p SubState -p NRestarts ${service}`;
}
/** A service that keeps restarting buries its last words, so those come first. etcd's chatter is left out. */
function journal(role) {
    return (0,shell.sh) `lines=$(journalctl --unit ${paths/* serviceOf */.z5(role)} --lines 3000 --output cat --no-pager | grep -v '^{"level":"info"' | cut -c 1-400)
printf '%s\n' "$lines" | head -n -12 | grep -E 'level=fatal|^F[0-9]{4} |^Error: |command failed' | tail -n 4
printf '%s\n' "$lines" | tail -n 12`;
}

;// CONCATENATED MODULE: ./.compiled/distributions/k3s/parcels.js




function parcelsFor({ blueprint, readings }, version) {
    const architecture = (0,release/* architectureOf */.NJ)(readings.machine.trim());
    if (!architecture)
        throw new Error(`there is no k3s for ${readings.machine.trim()}`);
    const binary = { path: paths/* BINARY */.eW, mode: '755', receipt: paths/* DELIVERED_BINARY */.he, afterwards: FINISH_BINARY };
    const images = { path: paths/* imagesOf */.IC(blueprint.dataDir), mode: '644', receipt: paths/* DELIVERED_IMAGES */.E };
    // The images go first, so that a node which has the new binary also has what that needs.
    return [
        ...(blueprint.options.settings['air-gap'] ? [{ ...images, artifact: (0,release/* imageArchiveOf */.Dj)(version, architecture) }] : []),
        { ...binary, artifact: (0,release/* binaryOf */.np)(version, architecture) },
    ];
}
function lackingParcels(inspection, version) {
    return parcelsFor(inspection, version).filter(({ path }) => (path === paths/* BINARY */.eW ? lacksBinary : lacksImages)(inspection, version));
}

// EXTERNAL MODULE: ./.compiled/distributions/k3s/unit.js
var unit = __webpack_require__(12351);
;// CONCATENATED MODULE: ./.compiled/distributions/k3s/probe.js
// Reads all that the plan needs to know of a host, in one round trip, and writes nothing there.




const ROLES = ['control-plane', 'worker'];
/** Each reading is a shell command. One that fails reads as empty. */
function readingsFor({ cluster: { vip, hostNeeds, volumeFolders }, node: { role }, }) {
    const service = `${paths/* serviceOf */.z5(role)}.service`;
    return {
        ...READINGS,
        service: `systemctl show -p ActiveState -p UnitFileState ${service}`,
        filesDigest: (0,unit/* digestCommand */.e)(role),
        dropIns: `ls -d ${paths/* DROP_INS */.BH}/*.y*ml ${paths/* unitOf */.uF(role)}.d/*.conf`,
        diskUse: (0,shell.sh) `timeout 10 df --local --output=pcent,target / /var/log /var/lib/kubelet "$data" "$data/storage" ${volumeFolders}`,
        unmetNeeds: failing(hostNeeds.map(({ met }) => met)),
        brokenNeeds: failing(hostNeeds.map(({ works = 'true' }) => works)),
        vipAnswers: vip?.managed && role === 'control-plane' ? vipCheck(vip.address) : 'true',
    };
}
/** Prints the index of each condition that does not hold. */
function failing(conditions) {
    return conditions.map((condition, index) => `{ ${condition}; } >/dev/null || echo ${index}`).join('\n') || 'true';
}
/** What it takes to speak to a control plane's API server and etcd. */
const CREDENTIALS = {
    kubeconfig: `cat ${paths/* KUBECONFIG */.en}`,
    authority: 'cat "$data/server/tls/server-ca.crt" || cat "$data/agent/server-ca.crt"',
    etcdCa: 'cat "$data/server/tls/etcd/server-ca.crt"',
    etcdCert: 'cat "$data/server/tls/etcd/client.crt"',
    etcdKey: 'cat "$data/server/tls/etcd/client.key"',
};
const READINGS = {
    ...CREDENTIALS,
    time: 'date +%s',
    bootTime: "sed -n 's/^btime //p' /proc/stat",
    hostName: 'uname -n',
    machine: 'uname -m',
    machineId: 'cat /etc/machine-id',
    osRelease: 'cat /etc/os-release',
    systemd: 'ls -d /run/systemd/system',
    links: 'ip -json address',
    defaultRoutes: 'ip route show default; ip -6 route show default',
    sshConnection: 'echo "$SSH_CONNECTION"',
    listeners: 'ss -Hltnp',
    freeKib: 'folder=$data; until [ -d "$folder" ]; do folder=$(dirname "$folder"); done; df -k --output=avail "$folder"',
    cgroupsV2: 'cat /sys/fs/cgroup/cgroup.controllers',
    cgroupsV1: 'ls /sys/fs/cgroup',
    // A container has no modules of its own, and cannot tell which its host has.
    missingModules: '[ -d "/lib/modules/$(uname -r)" ] && command -v modprobe >/dev/null && ' +
        'for module in br_netfilter xt_conntrack vxlan; do modprobe --dry-run --quiet "$module" || echo "$module"; done',
    piBootFile: 'ls /boot/firmware/cmdline.txt || ls /boot/cmdline.txt',
    cloudInitBusy: '[ -e /run/cloud-init/status.json ] && [ ! -e /run/cloud-init/result.json ] && echo yes',
    firewall: 'systemctl is-active --quiet firewalld && echo firewalld; grep -qx ENABLED=yes /etc/ufw/ufw.conf && echo ufw',
    cloudSetup: '[ -e /usr/lib/systemd/system/nm-cloud-setup.service ] && systemctl is-enabled nm-cloud-setup.service',
    selinuxEnforcing: 'cat /sys/fs/selinux/enforce',
    selinuxPolicy: 'ls /usr/share/selinux/packages/k3s.pp',
    dataDir: 'printf %s "$data"',
    notes: `ls ${paths/* NOTES */.Y6}`,
    restoreMark: `cat ${paths/* RESTORE_MARK */.tH}`,
    version: `timeout 10 ${paths/* BINARY */.eW} --version`,
    binaryDigest: `sha256sum <${paths/* BINARY */.eW}`,
    deliveredBinary: `cat ${paths/* DELIVERED_BINARY */.he}`,
    deliveredImages: `[ -s "${paths/* imagesOf */.IC('$data')}" ] && cat ${paths/* DELIVERED_IMAGES */.E}`,
    startedWith: `cat ${paths/* STARTED_WITH */.df}`,
    hooksDone: `ls ${paths/* HOOKS_DONE */.EX}`,
    // Only the write-ahead log shows that etcd has ever started here.
    etcdData: 'ls "$data/server/db/etcd/member/wal"',
    sqliteData: 'ls "$data/server/db/state.db"',
    agentData: 'ls "$data/agent/client-kubelet.crt"',
    token: 'cat "$data/server/token"',
    agentToken: 'cat "$data/server/agent-token"',
    certificates: 'cd "$data" && cat agent/client-kubelet.crt agent/serving-kubelet.crt server/tls/client-admin.crt ' +
        'server/tls/serving-kube-apiserver.crt server/tls/etcd/client.crt server/tls/etcd/peer-server-client.crt',
};
/** Knocks only on a VIP that is new to this node, and on its own link. */
function vipCheck(address) {
    const [known, knock] = [`"vip": "${address}"`, `exec 3<>/dev/tcp/${address}/${spec/* API_PORT */.lL}`];
    // A refusal is an answer too, and a machine behind a firewall still shows in the neighbour table.
    return (0,shell.sh) `! grep -qF ${known} ${paths/* MARKER */.tl} || exit
! ip route get ${address} | grep -qw via || exit
said=$(timeout 1 bash -c ${knock} 2>&1) && echo yes
{ echo "$said"; ip neighbour show to ${address}; } | grep -E 'refused|REACHABLE'`;
}
/** k3s's folder is where the marker says, else where another installer's flags say, else where it is found or wanted. */
function script(dataDir, readings) {
    const reports = Object.entries(readings).map(([name, command]) => `(${command}) 2>/dev/null | report ${name}`);
    const flagFiles = [
        ...ROLES.map(paths/* environmentOf */.p7),
        paths/* CONFIG */.PI,
        `${paths/* DROP_INS */.BH}/*.y*ml`,
        ...ROLES.map(paths/* unitOf */.uF),
    ];
    return String.raw `set +e
report() { printf '%s %s\n' "$1" "$(base64 -w 0)"; }
data=$(sed -n 's/^ *"data-dir": "\([^"]*\)".*/\1/p' ${paths/* MARKER */.tl} 2>/dev/null)
[ -n "$data" ] || data=$(cat ${flagFiles.join(' ')} 2>/dev/null | grep -v '^ *#' |
  tr -s "\n\t'\"=:\\\\" ' ' | sed -n 's/.*\(data-dir\|K3S_DATA_DIR\| -d\) *\(\/[^ ]*\).*/\2/p')
[ -n "$data" ] || [ -d ${paths/* DEFAULT_DATA_DIR */.T6}/agent ] || data=${(0,shell/* quote */.h)(dataDir)}
[ -n "$data" ] || data=${paths/* DEFAULT_DATA_DIR */.T6}
${reports.join('\n')}
`;
}
function probeScript(blueprint) {
    const files = ROLES.flatMap((role) => [paths/* unitOf */.uF(role), paths/* environmentOf */.p7(role), paths/* uninstallerOf */.Ts(role)]);
    return `${script(blueprint.dataDir, readingsFor(blueprint))}
for file in ${[paths/* MARKER */.tl, paths/* CONFIG */.PI, `${paths/* DROP_INS */.BH}/*.y*ml`, paths/* REGISTRIES */.K1, paths/* KILLALL */.qG, ...files].join(' ')} \\
  ${paths/* manifestOf */.$V('"$data"', '*')}; do
  [ ! -f "$file" ] || report "$(stat -L -c %a "$file"):$file" <"$file"
done
`;
}
function credentialsScript({ dataDir }) {
    return script(dataDir, CREDENTIALS);
}
function parseProbe(output) {
    const readings = {};
    const files = new Map();
    for (const [, mode, name = '', encoded = ''] of output.matchAll(/^(?:(\d+):)?(\S+) (\S*)$/gm)) {
        const content = Buffer.from(encoded, 'base64').toString();
        if (mode)
            files.set(name, { mode, content });
        else
            readings[name] = content;
    }
    return { readings: readings, files };
}

// EXTERNAL MODULE: ./.compiled/distributions/k3s/teardown.js
var teardown = __webpack_require__(84201);
;// CONCATENATED MODULE: ./.compiled/distributions/k3s/node.js


















/** For scripts that have nothing to wait for. It outlasts the 90 s that systemd gives a service to stop. */
const COMMAND_TIMEOUT_MS = 120_000;
const MOST_FAILED_STARTS = 3;
/** One k3s node, over SSH. */
class K3sNode {
    inspection;
    services;
    /** That of the service which is on the host. */
    role;
    /** The node's files, as this run has left them. */
    files;
    /** Dropped when the service starts, since k3s may then make new credentials. */
    surveyedCredentials;
    access;
    constructor(inspection, services) {
        this.inspection = inspection;
        this.services = services;
        this.role = inspection.installedAs ?? inspection.blueprint.node.role;
        this.files = inspection.files;
        this.surveyedCredentials = inspection.readings;
    }
    preflight({ version }) {
        return preflight(this.inspection, version);
    }
    compare(assignment) {
        return compare(this.inspection, assignment);
    }
    async download(version) {
        await Promise.all(parcelsFor(this.inspection, version).map(({ artifact }) => this.services.downloads.get(artifact)));
    }
    async prepare({ subnets }) {
        for (const { script } of choresOf(this.inspection, subnets))
            await this.work({ script });
    }
    async runHook(hook) {
        await this.work({ script: runHook(hook), input: () => external_node_stream_.Readable.from([hook.run]) });
    }
    async fillDisk() {
        await this.ask(FILL_DISK);
    }
    async deliver({ version }) {
        for (const { artifact, afterwards = '', ...destination } of lackingParcels(this.inspection, version)) {
            const { path, sha256 } = await this.services.downloads.get(artifact);
            const script = receiveFile({ ...destination, version, sha256 }) + afterwards;
            await this.work({ script, input: () => (0,external_node_fs_.createReadStream)(path) });
        }
    }
    async configure(assignment, firstStart) {
        const { blueprint, network, enabled } = this.inspection;
        const rendered = (0,render/* renderFiles */.g)({
            blueprint,
            attachment: network,
            assignment,
            firstStart,
            currentSeed: seedIn(this.files),
        });
        const wanted = new Map([...rendered, ...clearedEnvironment(this.inspection)]);
        const before = firstStart && this.role === 'control-plane' ? [makeDataFolder(blueprint.dataDir)] : [];
        // Without data or a server to join, a reboot before the reset would have it start a cluster of its own.
        await this.write(wanted, before, enabled || firstStart === 'reset' ? [] : [enable(this.role)]);
    }
    async revert() {
        await this.write(this.inspection.files, [], []);
    }
    async start() {
        await this.launch(start(this.role));
    }
    async restart() {
        // Whole seconds, rounded up: not every `date` can tell fractions.
        return new Date((Number(await this.launch(restart(this.role))) + 1) * 1000);
    }
    async assertRunning() {
        const state = await this.ask(serviceState(this.role));
        const property = (name) => new RegExp(`^${name}=(.*)$`, 'm').exec(state)?.[1] ?? '';
        if (property('ActiveState') === 'active')
            return;
        const service = paths/* serviceOf */.z5(this.role);
        this.access = undefined;
        if (Number(property('NRestarts')) >= MOST_FAILED_STARTS) {
            throw new wait/* Hopeless */.ml(`${service} keeps exiting as it starts.`);
        }
        throw new Error(`${service} is ${property('ActiveState')} (${property('SubState')})`);
    }
    async journal() {
        return (await this.ask(journal(this.role))).trim();
    }
    async controlPlane() {
        if (this.access)
            return this.access;
        const { blueprint, network } = this.inspection;
        const [nodeIp] = network.nodeIps;
        const readings = this.surveyedCredentials ?? parseProbe(await this.ask(credentialsScript(blueprint))).readings;
        this.surveyedCredentials = undefined;
        const route = {
            nodeIp,
            dial: (port) => this.services.ssh.dialFrom(blueprint.node, { address: nodeIp, port }),
        };
        return (this.access = accessFrom(readings, route, this.services.run));
    }
    async hold() {
        await this.ask(hold(this.role));
    }
    async stop() {
        await this.launch(stop(this.role));
    }
    async mark(mark) {
        await this.ask(writeFiles(new Map([[paths/* RESTORE_MARK */.tH, { mode: '644', content: (0,k3s_marker/* formatRestoreMark */.Lj)(mark) }]]), []));
    }
    async copyAside(what) {
        return (await this.work({ script: copyAside(this.role, this.inspection.readings.dataDir, what === 'data') })).trim();
    }
    /** The marker changes first, so that the missing data is never taken for an unmounted disk. */
    async setAside() {
        const { marker, readings } = this.inspection;
        const unjoined = marker && { mode: '644', content: (0,k3s_marker/* formatMarker */.gJ)({ ...marker, joined: false }) };
        const note = unjoined ? writeFiles(new Map([[paths/* MARKER */.tl, unjoined]]), []) : '';
        return (await this.work({ script: `${note}\n${moveAside(readings.dataDir)}` })).trim();
    }
    async reset(assignment, snapshot) {
        await this.configure(assignment, 'reset');
        const script = `${stop(this.role)}\n${datastore_reset(this.inspection.blueprint.dataDir, snapshot && (0,system_text/* sha256 */.sc)(snapshot))}`;
        await this.work({ script, input: () => external_node_stream_.Readable.from(snapshot ?? []) });
    }
    async wipe() {
        const { readings, marker, files } = this.inspection;
        // The marker also names a VIP that something else serves.
        const vip = files.has(paths/* manifestOf */.$V(readings.dataDir, 'kube-vip-access')) ? marker?.vip : undefined;
        const script = `${stop(this.role)}\n${(0,teardown/* wipeScript */.$x)(this.role, readings.dataDir, vip)}`;
        return (await this.work({ script })).split('\n').filter((mount) => mount !== '');
    }
    async write(wanted, before, after) {
        const { write, remove } = changedPaths(this.files, wanted);
        const changed = new Map([...wanted].filter(([path]) => write.includes(path)));
        if (changed.size + remove.length + after.length === 0)
            return;
        await this.ask([...before, writeFiles(changed, remove), ...after].join('\n'));
        this.files = wanted;
    }
    async launch(script) {
        const output = await this.ask(script);
        this.surveyedCredentials = this.access = undefined;
        return output;
    }
    ask(script) {
        return this.services.ssh.run(this.inspection.blueprint.node, { script }, COMMAND_TIMEOUT_MS);
    }
    /** For what takes as long as the host or the network makes it. */
    work(script) {
        return this.services.ssh.run(this.inspection.blueprint.node, script, this.services.run.timeoutMs);
    }
}

;// CONCATENATED MODULE: ./.compiled/distributions/k3s/k3s.js
















class K3s {
    name = 'k3s';
    pinnedVersion = release/* PINNED_VERSION */._4;
    cluster;
    options;
    services;
    // Workers get a token of their own, because the server token is as good as an administrator's key.
    generated = { token: (0,tokens/* newToken */.uv)(), agentToken: (0,tokens/* newToken */.uv)() };
    constructor(cluster, options, services) {
        this.cluster = cluster;
        this.options = options;
        this.services = services;
    }
    chooseSecrets(stored) {
        const { token } = this.options;
        return this.concealed({ ...this.generated, ...stored, ...(token !== undefined && { token }) });
    }
    async observe(node) {
        const { ssh, run } = this.services;
        const blueprint = (0,k3s_blueprint/* blueprintOf */.b)(this.cluster, this.options, node);
        const sentMs = Date.now();
        let output;
        try {
            output = await ssh.run(node, { script: probeScript(blueprint) }, (0,wait/* briefly */.m_)(run).timeoutMs);
        }
        catch (error) {
            return { absence: this.absenceFrom(error, node) };
        }
        const probe = parseProbe(output);
        if ((0,k3s_marker/* isFromNewerRelease */.xV)(probe.files.get(paths/* MARKER */.tl)?.content)) {
            return { absence: { kind: 'locked-out', cause: 'a newer release of homelab-k8s set it up. Use that release.' } };
        }
        const inspection = inspect(blueprint, probe, [sentMs, Date.now()]);
        this.concealed(inspection.secrets ?? {});
        return { facts: factsOf(inspection), handle: new K3sNode(inspection, this.services) };
    }
    /** k3s refuses a known name from a machine that lacks the password kept in this Secret. */
    async forget(api, name) {
        await api.delete(`/api/v1/namespaces/kube-system/secrets/${name}.node-password.k3s`);
    }
    conflictsWith(fixed, secrets) {
        const blueprints = this.cluster.nodes
            .filter(({ role }) => role === 'control-plane')
            .map((node) => (0,k3s_blueprint/* blueprintOf */.b)(this.cluster, this.options, node));
        // Each node has a data folder of its own, which the snapshot knows nothing of.
        return (0,collections/* unique */.Am)(blueprints.flatMap((blueprint) => conflicts(blueprint, fixed, secrets))).filter((key) => key !== 'data-dir');
    }
    /** k3s 1.34 brings etcd 3.6. */
    leastEtcdFor(version) {
        return semver.minor(version) === 34 ? '3.5.26' : undefined;
    }
    absenceFrom(error, node) {
        if (!(error instanceof ssh_errors/* LockedOut */.L))
            return { kind: 'silent', cause: (0,errors/* messageOf */.bD)(error) };
        const { hostKeys } = this.services.ssh.options;
        const owner = this.cluster.nodes.find((other) => error instanceof ssh_errors/* UntrustedHostKey */.W &&
            (0,system_address/* hostPort */.QL)(other) !== (0,system_address/* hostPort */.QL)(node) &&
            hostKeys.isPinnedFor(other, error.key));
        const cause = owner
            ? `${node.address} shows the host key of the node listed at ${owner.address}. ` +
                'The addresses seem to have been swapped, as DHCP can do. Give each machine its own address back.'
            : error.message;
        return { kind: error instanceof ssh_errors/* UntrustedHostKey */.W && !owner ? 'new-key' : 'locked-out', cause };
    }
    concealed(secrets) {
        for (const secret of Object.values(secrets))
            this.services.run.redactor.add(secret);
        return secrets;
    }
}

// EXTERNAL MODULE: ./.compiled/distributions/talos/blueprint.js
var talos_blueprint = __webpack_require__(70370);
// EXTERNAL MODULE: ./.compiled/distributions/talos/documents.js
var documents = __webpack_require__(34535);
// EXTERNAL MODULE: ./.compiled/distributions/talos/factory.js
var factory = __webpack_require__(83095);
// EXTERNAL MODULE: ./.compiled/distributions/talos/render.js
var talos_render = __webpack_require__(31789);
// EXTERNAL MODULE: ./.compiled/distributions/talos/versions.js
var versions = __webpack_require__(4608);
;// CONCATENATED MODULE: ./.compiled/distributions/talos/compare.js





/** These say how it was installed, and have no effect on a node that is. */
const SPENT = /^machine\.install\.(disk|diskSelector|image)(\.|$)/;
/** A change in any other key may restart the kubelet or the API server, or move an address. */
const HARMLESS = /^(machine\.(nodeLabels|nodeAnnotations|install|certSANs|time|logging)\b|UserVolumeConfig\/)/;
/** Talos takes these at once, but etcd reads them only as it starts. */
const READ_AT_BOOT = /^cluster\.etcd\./;
/** Adding it only holds an adopted member to the address that it has. */
const ETCD_ADDRESS = 'cluster.etcd.advertisedSubnets';
/** What a configuration of an older dialect has, and this one has in another way. */
const SUPERSEDED = /^(HostnameConfig|machine\.(network\.hostname|features\.(rbac|stableHostname|apidCheckExtKeyUsage))|cluster\.(clusterName|apiServer\.disablePodSecurityPolicy))\b/;
function configChanges(found, wanted) {
    return (0,documents/* changedKeys */.F$)(found, wanted).filter(({ path }) => !SPENT.test(path));
}
const needsBoot = (changes) => changes.some(({ path, overwrites }) => READ_AT_BOOT.test(path) && (overwrites || path !== ETCD_ADDRESS));
function configDifference(changes, reboots) {
    if (changes.length === 0)
        return [];
    const paths = changes.map(({ path }) => path);
    const what = `its configuration differs in ${(0,system_text/* some */.zN)(paths, ', ')}, which takes ${reboots ? 'a' : 'no'} reboot`;
    return [{ what, effect: reboots ? 'reboot' : paths.every((path) => HARMLESS.test(path)) ? 'live' : 'restart' }];
}
/** What adopting it would take from it. */
function unstatedKeys(changes) {
    const lost = changes.filter(({ path, overwrites }) => overwrites && !SUPERSEDED.test(path)).map(({ path }) => path);
    return lost.length > 0
        ? [{ what: `talos.patches that give these keys as the node has them:\n${lost.join('\n')}`, effect: 'unstated' }]
        : [];
}
function imageDifferences(running, wanted) {
    const differences = [
        running.version !== wanted.version && `it runs Talos ${running.version}, not ${wanted.version}`,
        (running.schematic ?? factory/* PLAIN */.tZ) !== wanted.schematic &&
            `its extensions or schematic differ from ${wanted.schematic.slice(0, 12)}`,
    ];
    return differences.flatMap((what) => (what ? [{ what, effect: 'reboot', replacesSystem: true }] : []));
}
/** `installed` is the image on its disk, if it has one. */
function obstacles(installed, wanted, kubernetes) {
    const problems = [
        installed && (0,versions/* talosProblem */.pj)(installed.version)?.concat('. Upgrade it with talosctl first'),
        installed && (0,versions/* upgradeProblem */.Cf)(installed.version, wanted.version),
        installed &&
            installed.secureBoot !== wanted.secureBoot &&
            'secure-boot differs from how it boots, which only installing it anew can change',
        ...kubernetes.map((version) => (0,versions/* kubernetesProblem */.KC)(wanted.version, version)),
    ];
    return [...new Set(problems)].flatMap((problem) => (problem ? [{ what: `${problem}.`, effect: 'impossible' }] : []));
}
/** The names of the settings that differ from what a node or a backup was made with. */
function compare_conflicts(cluster, fixed) {
    return Object.entries((0,talos_render/* fixedSettings */.Ke)(cluster)).flatMap(([key, value]) => ((fixed[key] ?? value) === value ? [] : key));
}

;// CONCATENATED MODULE: ./.compiled/distributions/talos/inspection.js



async function inspection_inspect(api, configured) {
    const [image, links, hostName, system, disks, systemDisk, config] = await Promise.all([
        readImage(api),
        readLinks(api),
        api.one('hostnamestatuses'),
        api.one('systeminformations'),
        configured ? [] : api.list('disks'),
        api.one('systemdisks'),
        configured,
    ]);
    // Some boards all have the same one.
    const uuid = /^(0{8}|03000200|f{8})-/i.test(system?.uuid ?? '') ? '' : (system?.uuid ?? '');
    return {
        ...{ image, links, uuid, hostName: hostName?.hostname ?? '', configured: config },
        disks: disks.map(({ spec }) => spec),
        systemDisk: systemDisk?.devPath,
    };
}
async function readImage(api) {
    const [version, platform, security, extensions] = await Promise.all([
        api.one('versions'),
        api.one('platformmetadatas'),
        api.one('securitystates'),
        api.list('extensions'),
    ]);
    if (!version || !platform || !security)
        throw new Error('it is still booting');
    const loaded = extensions.map(({ spec }) => spec.metadata);
    return {
        version: version.version,
        platform: platform.platform,
        secureBoot: security.secureBoot,
        schematic: loaded.find(({ name }) => name === 'schematic')?.version,
        extensions: loaded
            .filter(({ name }) => !['schematic', 'modules.dep'].includes(name))
            .map(({ name }) => `siderolabs/${name}`),
    };
}
async function readLinks(api) {
    const [links, addresses] = await Promise.all([
        api.list('linkstatuses'),
        api.list('addressstatuses'),
    ]);
    return links.map(({ id, spec: { kind, permanentAddr } }) => ({
        name: id,
        mac: kind === '' && permanentAddr ? permanentAddr : undefined,
        cidrs: addresses
            .filter(({ spec }) => spec.linkName === id && spec.scope === 'global')
            .map(({ spec: { address } }) => address.replace(/^[^/]+/, (0,system_address/* canonical */.$N)((0,system_address/* withoutPrefix */.Z7)(address)))),
    }));
}
async function readConfigs(api) {
    const configs = await api.list('machineconfigs');
    const textOf = (wanted) => configs.find(({ id }) => id === wanted)?.spec;
    const active = textOf('v1alpha1');
    if (active === undefined)
        throw new Error('it is still booting');
    return { active: (0,documents/* parseDocuments */.eV)(active), persistent: (0,documents/* parseDocuments */.eV)(textOf('persistent') ?? active) };
}
async function runningServices(api) {
    return (await api.list('services.v1alpha1.talos.dev')).flatMap(({ id, spec }) => spec.running ? id : []);
}
const isControlPlane = (config) => (0,documents/* textAt */.$6)(config, 'machine', 'type') !== 'worker';
async function readConfigured(api, configs) {
    const services = await runningServices(api);
    // Its data partition is mounted before this starts. Until then, a disk that holds a cluster looks empty.
    if (!services.includes('cri'))
        throw new Error('it is still booting');
    const [hasEtcdData, mounts] = await Promise.all([
        isControlPlane(configs.active) && holdsEtcdData(api),
        api.table(['mounts']),
    ]);
    const diskUse = mounts.flatMap(({ 'PERCENT USED': used = '', 'MOUNTED ON': place = '' }) => /^\/var(\/mnt\/[^/]+)?$/.test(place) ? [{ mount: place, percent: Math.floor(parseFloat(used)) }] : []);
    return { ...configs, running: services.includes('kubelet'), hasEtcdData, diskUse };
}
function holdsEtcdData(api) {
    return api.text(['list', '/var/lib/etcd/member']).then(() => true, (error) => {
        if (!(0,errors/* messageOf */.bD)(error).includes('no such file or directory'))
            throw error;
        return false;
    });
}

// EXTERNAL MODULE: ./.compiled/distributions/talos/marker.js
var talos_marker = __webpack_require__(89283);
// EXTERNAL MODULE: ./.compiled/distributions/talos/secrets.js
var secrets = __webpack_require__(36196);
;// CONCATENATED MODULE: ./.compiled/distributions/talos/facts.js








/** An inspection, in the terms that the plan has for every distribution. */
function facts_factsOf({ inspection, attachment: { nodeIp, subnet }, bundle, mark }) {
    const { hostName, uuid, links, configured, image } = inspection;
    const host = {
        hostName,
        machineId: uuid,
        nodeIp,
        addresses: links.flatMap(({ cidrs }) => cidrs),
        subnets: subnet ? [subnet] : [],
    };
    const empty = { ...distribution/* EMPTY_HOST */.D, ...host, restore: mark, volumesGoWithEtcd: true, joinsUnasked: true };
    if (!configured)
        return empty;
    const { active, running, hasEtcdData, diskUse } = configured;
    const [marker, controls] = [(0,talos_marker/* markerIn */.AF)(active), isControlPlane(active)];
    // Without data, a control plane joins by itself if there is a cluster, and never founds one unasked.
    const holds = !controls || hasEtcdData ? 'data' : 'unfinished';
    const authorities = ['machine', 'cluster'].map((part) => (0,documents/* textAt */.$6)(active, part, 'ca', 'crt') ?? '');
    return {
        ...{ ...empty, holds, running, marker, touched: true },
        installedAs: controls ? 'control-plane' : 'worker',
        foreign: marker ? undefined : { name: hostName.toLowerCase(), obstacles: [] },
        restore: (0,talos_marker/* restoreMarkIn */.v6)(active),
        fixed: { ...(0,talos_render/* fixedAsFound */.Ft)(active), 'talos-version': image.version },
        authority: holds === 'data' ? (0,secrets/* authorityHash */.gm)(authorities[1] ?? '') : undefined,
        secrets: { bundle },
        version: kubernetesOf(active),
        founding: holds === 'unfinished',
        wear: wearOf(diskUse, controls ? authorities.map((one) => atob(one)).join('') : '', 'talosctl rotate-ca'),
    };
}
function kubernetesOf(config) {
    const version = semver.coerce((0,documents/* textAt */.$6)(config, 'machine', 'kubelet', 'image')?.replace(/@.*/, '').split(':').at(-1));
    return version ? `v${version.version}` : undefined;
}

;// CONCATENATED MODULE: ./.compiled/distributions/talos/generator.js
// Whole configurations, made by talosctl from the secrets, this tool's patch and the user's.





class Generator {
    bundle;
    talosctl;
    generated = new Map();
    constructor(talosctl, bundle) {
        this.talosctl = talosctl;
        this.bundle = bundle;
    }
    /** A fresh certificate for a year. One line of JSON, like the kubeconfig, so that it can be masked. */
    async talosconfig(cluster, endpoints = [], nodes = []) {
        const generated = (0,documents/* parseDocuments */.eV)(await this.generate([cluster, 'https://localhost', '--output-types', 'talosconfig']));
        const context = { ...(0,documents/* valueAt */.fK)(generated, 'contexts', cluster), endpoints, nodes };
        return JSON.stringify({ context: cluster, contexts: { [cluster]: context } });
    }
    /** If Talos would refuse it, the error names the first patch after which it would. */
    async config(rendering) {
        const { blueprint, assignment } = rendering;
        const { cluster, node, patches } = blueprint;
        const type = node.role === 'worker' ? 'worker' : 'controlplane';
        const versions = ['--kubernetes-version', assignment.version.slice(1), '--install-image', rendering.installer];
        const base = await this.generate([
            cluster.name,
            (0,talos_render/* endpointOf */.X5)(cluster, assignment),
            '--output-types',
            type,
            ...versions,
        ]);
        const all = [{ name: 'its settings', text: (0,documents/* formatDocuments */.Cy)((0,talos_render/* renderPatch */.hY)(rendering)) }, ...patches];
        const mode = rendering.platform === 'metal' ? 'metal' : 'cloud';
        const attempt = async (count) => {
            const config = await this.patched(base, all.slice(0, count));
            await this.talosctl.call(['validate', '--mode', mode, '--config', 'config'], { files: { config } });
            return config;
        };
        return attempt(all.length).catch(async (error) => {
            const outcomes = await Promise.allSettled(all.map((_patch, index) => attempt(index + 1)));
            // A later patch may complete an earlier one, so the culprit is the one after which none has worked.
            const culprit = all[outcomes.findLastIndex(({ status }) => status === 'fulfilled') + 1];
            throw new Error(`Talos refuses ${culprit?.name ?? 'its configuration'}: ${(0,errors/* messageOf */.bD)(error)}`, { cause: error });
        });
    }
    patched(config, patches) {
        const files = Object.fromEntries(patches.map((patch, index) => [`patch-${index}`, 'text' in patch ? patch.text : (0,dist/* stringify */.As)(patch.keys)]));
        const flags = Object.keys(files).flatMap((name) => ['--patch', `@${name}`]);
        return this.talosctl.text(['machineconfig', 'patch', 'config', ...flags], { files: { ...files, config } });
    }
    generate(words) {
        const flags = [
            '--with-secrets',
            'secrets',
            '--talos-version',
            versions/* DIALECT */.$p,
            '--with-docs=false',
            '--with-examples=false',
            '--output',
            '-',
        ];
        const text = this.generated.get(words.join(' ')) ??
            this.talosctl.text(['gen', 'config', ...words, ...flags], { files: { secrets: this.bundle } });
        this.generated.set(words.join(' '), text);
        return text;
    }
}

;// CONCATENATED MODULE: ./.compiled/distributions/talos/hardware.js
// Which of a machine's disks and links the node uses. Neither is ever guessed.


// A disk that is sold as 500 GB has 466 GiB.
const SIZE_TOLERANCE = 0.1;
function chooseDisk({ installDisk }, { disks, systemDisk }) {
    const usable = disks.filter((disk) => !disk.readonly && !disk.cdrom && !/^\/dev\/(loop|zram|dm-)/.test(disk.dev_path));
    const matches = usable.filter((disk) => isSelected(disk, installDisk ?? {})).map(({ dev_path }) => dev_path);
    const [chosen, ...others] = systemDisk ? [systemDisk] : matches;
    if (chosen !== undefined && others.length === 0)
        return { chosen };
    const has = usable.map(({ dev_path, pretty_size, model, serial }) => `${dev_path} (${[pretty_size, model, serial].filter(Boolean).join(', ')})`);
    const fault = installDisk
        ? `${others.length > 0 ? 'several disks match' : 'no disk matches'} talos.install-disk`
        : 'talos.install-disk must name the disk to erase';
    return { problem: `${fault}. It has ${(0,system_text/* andList */.cM)(has) || 'none'}.` };
}
function isSelected(disk, { path, serial, model, size }) {
    const fits = (pattern, text = '') => new RegExp(`^${pattern.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`, 'i').test(text.trim());
    const ratio = disk.size / 1024 ** 2 / (size?.mib ?? 1);
    const isAbout = Math.abs(ratio - 1) <= SIZE_TOLERANCE;
    const relations = {
        '': isAbout,
        '<': ratio < 1,
        '>': ratio > 1,
        '<=': ratio < 1 || isAbout,
        '>=': ratio > 1 || isAbout,
    };
    return ((path === undefined || [disk.dev_path, ...(disk.symlinks ?? [])].includes(path)) &&
        (serial === undefined || fits(serial, disk.serial)) &&
        (model === undefined || fits(model, disk.model)) &&
        (size === undefined || relations[size.relation] === true));
}
/** `reachedAt` is where it answers now, which in maintenance mode need not be where it will. */
function chooseAttachment({ node, network, cluster }, { links }, reachedAt) {
    const { name, mac } = node.interface ?? {};
    const eligible = links.filter((link) => (name ?? link.name) === link.name && (mac ?? link.mac) === link.mac);
    const holding = (ip) => eligible.find(({ cidrs }) => cidrs.map(system_address/* withoutPrefix */.Z7).includes(ip ?? ''));
    const addressed = eligible.filter((link) => link.mac !== undefined && (node.interface ?? link.cidrs.length > 0));
    const link = holding(node.nodeIp) ??
        holding(reachedAt) ??
        (eligible.length === 1 ? eligible[0] : addressed.length === 1 ? addressed[0] : undefined);
    const own = link?.cidrs.filter((cidr) => (0,system_address/* withoutPrefix */.Z7)(cidr) !== cluster.vip?.address) ?? [];
    const ofFamily = own.find((cidr) => (0,system_address/* familyOf */.Ap)(cidr) === (0,system_address/* familyOf */.Ap)(cluster.podCidrs[0] ?? ''));
    const nodeIp = node.nodeIp ?? ((0,system_address/* familyOf */.Ap)(node.address) ? node.address : ofFamily && (0,system_address/* withoutPrefix */.Z7)(ofFamily));
    if (!link || !nodeIp) {
        const has = links.flatMap((one) => (one.mac ? `${one.name} (${[one.mac, ...one.cidrs].join(', ')})` : []));
        return { problem: `its interface must name the link to use. It has ${(0,system_text/* andList */.cM)(has) || 'none'}.` };
    }
    const held = own.find((cidr) => (0,system_address/* contains */.gR)(cidr, nodeIp));
    return { chosen: { link, nodeIp, subnet: network?.subnet ?? (held && (0,system_address/* networkOf */.Af)(held)) } };
}

// EXTERNAL MODULE: external "node:child_process"
var external_node_child_process_ = __webpack_require__(31421);
// EXTERNAL MODULE: external "node:dns/promises"
var promises_ = __webpack_require__(71553);
// EXTERNAL MODULE: external "node:fs/promises"
var external_node_fs_promises_ = __webpack_require__(51455);
// EXTERNAL MODULE: external "node:os"
var external_node_os_ = __webpack_require__(48161);
// EXTERNAL MODULE: external "node:timers/promises"
var external_node_timers_promises_ = __webpack_require__(58500);
;// CONCATENATED MODULE: ./.compiled/distributions/talos/talosctl.js
// The real talosctl. It takes secrets only as files, which live in a private folder for the length of one call.












const TALOS_PORT = 50000;
const CALL_TIMEOUT_MS = 20_000;
const CLOCK_TOLERANCE_MS = 10_000;
class Talosctl {
    run;
    program;
    constructor(run, program) {
        this.run = run;
        this.program = program;
    }
    async text(words, call) {
        return (await this.call(words, call)).output.toString();
    }
    async call(words, { files = {}, writes, timeoutMs = CALL_TIMEOUT_MS } = {}) {
        const { signal } = this.run;
        const cwd = await (0,external_node_fs_promises_.mkdtemp)((0,external_node_path_.join)((0,external_node_os_.tmpdir)(), 'homelab-k8s-'));
        try {
            await Promise.all(Object.entries(files).map(([name, content]) => (0,external_node_fs_promises_.writeFile)((0,external_node_path_.join)(cwd, name), content, { mode: 0o600 })));
            // Neither the user's own contexts nor a proxy have a say.
            const env = { HOME: cwd, TALOSCONFIG: 'talosconfig' };
            const options = {
                cwd,
                env,
                signal,
                timeout: timeoutMs,
                killSignal: 'SIGKILL',
                maxBuffer: 2 ** 26,
                encoding: 'buffer',
            };
            const { stdout, stderr } = await (0,external_node_util_.promisify)(external_node_child_process_.execFile)(this.program, words, options);
            return { output: writes ? await (0,external_node_fs_promises_.readFile)((0,external_node_path_.join)(cwd, writes)) : stdout, remarks: stderr.toString() };
        }
        catch (error) {
            signal.throwIfAborted();
            const timedOut = (0,collections/* isRecord */.u4)(error) && error.killed === true;
            // The cause would carry all that it printed.
            // eslint-disable-next-line preserve-caught-error
            throw new Error(timedOut ? `no answer within ${(0,system_text/* formatSeconds */.Xo)(timeoutMs / 1000)}` : complaintIn(error));
        }
        finally {
            await (0,external_node_fs_promises_.rm)(cwd, { recursive: true, force: true });
        }
    }
}
/** Talos quotes a configuration after its complaint, as a diff or as the keys that it does not know. Only keys are kept. */
function complaintIn(error) {
    const said = (0,collections/* isRecord */.u4)(error) && Buffer.isBuffer(error.stderr) ? error.stderr.toString() : '';
    const [complaint = '', unknownKeys] = (said.split(/^\s*diff:|^Usage:/m)[0] ?? '').split(/(?<=unknown keys found during decoding:)/);
    const keys = firstPathIn((0,fields/* structured */.uv)(unknownKeys));
    const lines = complaint
        .replace(/rpc error: code = (\w+) desc =/g, '$1:')
        .replace(/\d+ errors? occurred:/g, '')
        .replace(/`[^]*?`(?= into)|`[^`]*`/g, 'a value')
        .replace(/\/\/[^\s/]*@/g, '//…@')
        .split('\n')
        .map((line) => line.replace(/^\s*\* /, '').trim())
        .filter((line) => line !== '' && !line.startsWith('WARNING'));
    return [...lines, keys.join('.')].join(' ').trim().slice(0, 600) || ((0,errors/* messageOf */.bD)(error).split('\n')[0] ?? '');
}
/** Ends at the first unknown key, or at a key inside its value. */
function firstPathIn(value) {
    if (Array.isArray(value))
        return firstPathIn(value[0]);
    const [entry] = (0,collections/* isRecord */.u4)(value) ? Object.entries(value) : [];
    return entry ? [entry[0], ...firstPathIn(entry[1])] : [];
}
/** One node's API: with the cluster's talosconfig, or without one in maintenance mode. */
class NodeApi {
    address;
    talosctl;
    talosconfig;
    constructor(talosctl, address, talosconfig) {
        this.talosctl = talosctl;
        this.address = address;
        this.talosconfig = talosconfig;
    }
    async call(words, call = {}) {
        const { talosconfig } = this;
        // A worker refuses a call to any name but its own host name, which it would have to forward.
        const { address } = await (0,promises_.lookup)(this.address, { order: 'ipv4first' });
        if (talosconfig === undefined)
            return this.talosctl.call([...words, '--insecure', '--nodes', address], call);
        const target = ['--endpoints', (0,system_address/* hostPort */.QL)({ address, port: TALOS_PORT }), '--nodes', address];
        // The run's certificate is valid from the second in which it was made, by the runner's clock.
        const deadline = Date.now() + CLOCK_TOLERANCE_MS;
        for (;;) {
            try {
                return await this.talosctl.call([...words, ...target], { ...call, files: { ...call.files, talosconfig } });
            }
            catch (error) {
                if (!(0,errors/* messageOf */.bD)(error).includes('tls: expired certificate'))
                    throw error;
                if (Date.now() > deadline) {
                    throw new Error("it finds a new certificate out of date; compare its clock with the runner's", {
                        cause: error,
                    });
                }
            }
            await (0,external_node_timers_promises_.setTimeout)(500);
        }
    }
    async text(words, call) {
        return (await this.call(words, call)).output.toString();
    }
    /** talosctl prints one object after another. */
    async list(type) {
        const output = await this.text(['get', type, '--output', 'json']);
        const objects = JSON.parse(`[${output.replace(/^\}\s*^\{/gm, '},{')}]`);
        return objects.map(({ metadata, spec }) => ({ id: String(metadata.id), version: String(metadata.version), spec }));
    }
    async one(type) {
        return (await this.list(type))[0]?.spec;
    }
    /** Each row by its headings. A cell may be empty or hold spaces, so columns are told by where they begin. */
    async table(words) {
        const [heading = '', ...rows] = (await this.text(words)).split('\n').filter((line) => line.trim() !== '');
        const columns = [...heading.matchAll(/\S+(?: \S+)*/g)];
        return rows.map((row) => Object.fromEntries(columns.map((column, index) => [column[0], row.slice(column.index, columns[index + 1]?.index).trim()])));
    }
}

;// CONCATENATED MODULE: ./.compiled/distributions/talos/machine.js




const STATIC_PODS = {
    'kube-apiserver': 'apiserverconfigs',
    'kube-controller-manager': 'controllermanagerconfigs',
    'kube-scheduler': 'schedulerconfigs',
};
class Machine {
    api;
    run;
    subject;
    /** Where it may wait without a configuration. */
    entrances;
    constructor(run, talosctl, talosconfig, { subject, address, firstAddress }) {
        this.run = run;
        this.subject = subject;
        this.api = new NodeApi(talosctl, address, talosconfig);
        this.entrances = [...new Set([address, firstAddress ?? address])].map((one) => new NodeApi(talosctl, one, undefined));
    }
    inMaintenance() {
        return Promise.any(this.entrances.map((api) => api.list('machinestatuses').then(() => api))).catch((error) => {
            throw new Error((0,errors/* messageOf */.bD)(error.errors[0]));
        });
    }
    /** One that runs from an ISO installs itself and reboots. */
    async install(config) {
        const entrance = await this.until('maintenance mode', () => this.inMaintenance());
        await entrance.call(['apply-config', '--file', 'config'], { files: { config } });
        await this.awaitBooted('it to install itself and boot');
    }
    /** Talos's own word, from a dry run. */
    async wouldReboot(config) {
        const { output, remarks } = await this.api.call(['apply-config', '--dry-run', '--file', 'config'], {
            files: { config },
        });
        return /^Applied configuration with a reboot/m.test(output.toString() + remarks);
    }
    async apply(config, mode) {
        await this.api.call(['apply-config', '--mode', mode, '--file', 'config'], { files: { config } });
    }
    reboot() {
        return this.throughReboot('it to reboot', ['reboot']);
    }
    upgrade(installer) {
        return this.throughReboot('it to upgrade and reboot', ['upgrade', '--image', installer]);
    }
    /** Its configuration stays, so it then tries to join. */
    eraseData() {
        return this.throughReboot('it to erase its data and reboot', resetWords('EPHEMERAL'));
    }
    /** Talos stays on its disk. `comesBack`: maintenance mode will be at an address that is known. */
    async reset(comesBack) {
        await this.api.call([...resetWords('STATE,EPHEMERAL'), '--wait=false']);
        if (comesBack)
            await this.until('maintenance mode', () => this.inMaintenance());
        else {
            await this.until('it to go down', () => this.bootId().then(() => Promise.reject(new Error('it still answers')), () => undefined));
        }
    }
    /** Talos asks only this node's disk whether there is a cluster, so the plan must have asked the others. */
    async bootstrap(snapshot) {
        const recovery = snapshot && { files: { snapshot }, timeoutMs: this.run.timeoutMs };
        await this.until('it to start etcd', async () => {
            await this.api
                .call(['bootstrap', ...(snapshot ? ['--recover-from', 'snapshot'] : [])], recovery)
                .catch((error) => {
                if (!(0,errors/* messageOf */.bD)(error).includes('etcd data directory is not empty'))
                    throw error;
                if (snapshot) {
                    throw new wait/* Hopeless */.ml('it has joined another control plane meanwhile. Stop that one, and run `restore` again.');
                }
            });
        });
        await this.awaitEtcd();
    }
    async awaitEtcd() {
        await this.until('etcd to answer', () => this.api.call(['etcd', 'members']));
    }
    async assertKubeletRuns() {
        if (!(await runningServices(this.api)).includes('kubelet'))
            throw new Error('its kubelet is not running');
    }
    /** The old pods serve on for some seconds after a change, which must not pass for health. */
    async assertRolledOut(api, name) {
        const checks = Object.entries(STATIC_PODS).map(async ([program, type]) => {
            const [[config], pod] = await Promise.all([
                this.api.list(type),
                api.find(`/api/v1/namespaces/kube-system/pods/${program}-${name}`),
            ]);
            const isCurrent = pod?.metadata.annotations?.['talos.dev/config-version'] === config?.version;
            const isReady = pod?.status.conditions?.some(({ type: kind, status }) => kind === 'Ready' && status === 'True');
            if (config?.spec.enabled !== false && !(isCurrent && isReady)) {
                throw new Error(`${program} does not run its new configuration yet`);
            }
        });
        await Promise.all(checks);
    }
    async journal() {
        const services = await this.api.table(['services']);
        const states = services.map((row) => `${row.SERVICE ?? ''}: ${row.STATE ?? ''}, ${row['LAST EVENT'] ?? ''}`);
        const log = await this.api.text(['logs', 'controller-runtime', '--tail', '8']).catch(() => '');
        return [...states, ...log.trim().split('\n')].map((line) => line.slice(0, 400)).join('\n');
    }
    /** talosctl's own wait is for a Ready Node, which a cluster without a pod network never has. */
    async throughReboot(awaited, words) {
        const before = await this.bootId();
        await this.api.call([...words, '--wait=false'], { timeoutMs: this.run.timeoutMs });
        await this.until(awaited, async () => {
            if ((await this.bootId()) === before)
                throw new Error('it has not gone down yet');
        });
        await this.awaitBooted(awaited);
    }
    async awaitBooted(awaited) {
        await this.until(awaited, async () => {
            if (!(await runningServices(this.api)).includes('cri'))
                throw new Error('it is still booting');
            await readConfigs(this.api);
        });
    }
    bootId() {
        return this.api.text(['read', '/proc/sys/kernel/random/boot_id'], { timeoutMs: 5000 });
    }
    until(awaited, check) {
        return (0,wait/* waitFor */.fm)(this.run, this.subject, awaited, check);
    }
}
/** The plan has drained it and seen to etcd, so Talos need do neither. */
function resetWords(partitions) {
    return ['reset', '--graceful=false', '--reboot', '--system-labels-to-wipe', partitions];
}

// EXTERNAL MODULE: ./.compiled/system/ssh/connect.js
var connect = __webpack_require__(44288);
// EXTERNAL MODULE: ./.compiled/cluster/api/objects.js
var api_objects = __webpack_require__(3211);
// EXTERNAL MODULE: ./.compiled/cluster/platform/edits.js + 1 modules
var edits = __webpack_require__(18373);
;// CONCATENATED MODULE: ./.compiled/distributions/talos/built-ins.js


const WORKLOADS = ['kube-proxy', 'kube-flannel', 'coredns'];
const imagesOf = ({ spec }) => spec?.template?.spec.containers.map(({ image }) => image).join() ?? '';
function builtInsOf(node, api) {
    /** Each with all the objects of its manifest, since a new release may need new rights. */
    const outdated = async () => {
        const locate = (0,api_objects/* locator */.fl)(api);
        const manifests = (await node.list('manifests.kubernetes.talos.dev')).map(({ spec }) => (spec ?? []).filter(api_objects/* isKubeObject */.$e));
        const found = manifests.map(async (objects) => {
            const wanted = objects.find((object) => WORKLOADS.includes(object.metadata.name) && imagesOf(object) !== '');
            const path = wanted && (await locate((0,api_objects/* referenceTo */.Po)(wanted)));
            const live = path === undefined ? undefined : await api.find(path);
            return wanted && live && imagesOf(live) !== imagesOf(wanted) ? [{ name: wanted.metadata.name, objects }] : [];
        });
        return (await Promise.all(found)).flat();
    };
    return {
        outdated: async () => (await outdated()).map(({ name }) => name),
        refresh: async () => (0,edits/* undoEditsTo */.B)(api, (await outdated()).flatMap(({ objects }) => objects)),
    };
}

;// CONCATENATED MODULE: ./.compiled/distributions/talos/access.js
// A control plane's API server and etcd. etcd is reached through Talos's API, which needs no port of its own.










const access_kubeconfig = schemas/* object */.Ikc({
    clusters: schemas/* tuple */.PVZ([schemas/* object */.Ikc({ cluster: schemas/* object */.Ikc({ 'certificate-authority-data': schemas/* base64 */.K39() }) })]),
});
const decimal = (hexadecimal = '0') => String(BigInt(`0x${hexadecimal}`));
async function accessThrough(node, run) {
    const text = await node.text(['kubeconfig', '-', '--merge=false']);
    const [admin, ca] = [
        (0,kubeconfig/* adminIn */.no)(text),
        access_kubeconfig.safeParse((0,fields/* structured */.uv)(text)).data?.clusters[0].cluster['certificate-authority-data'],
    ];
    if (!admin || !ca)
        throw new Error('Talos gave no kubeconfig');
    run.redactor.add(admin.key);
    const credentials = { ...admin, ca: atob(ca) };
    const dial = () => (0,connect/* dialDirectly */.FI)({ address: node.address, port: spec/* API_PORT */.lL });
    const api = new kubernetes/* KubernetesApi */.tF({ host: node.address, credentials, dial });
    return {
        api,
        credentials,
        dial,
        authority: (0,secrets/* authorityHash */.gm)(ca),
        etcd: etcdBehind(node, run),
        builtIns: builtInsOf(node, api),
    };
}
function etcdBehind(node, run) {
    return {
        async status() {
            const [row] = await node.table(['etcd', 'status']);
            if (!row)
                throw new Error('etcd answered nothing');
            return {
                // Talos does not tell it. Two sides of a cluster still show by their members.
                etcdClusterId: 'unknown',
                memberId: decimal(row.MEMBER),
                etcdVersion: row.PROTOCOL ?? '',
                voting: decimal(row.LEADER) !== '0' && row.LEARNER !== 'true',
            };
        },
        async members() {
            return (await node.table(['etcd', 'members'])).map((row) => ({
                id: decimal(row.ID),
                node: row.HOSTNAME ?? '',
                address: (0,system_address/* addressIn */._Q)(row['PEER URLS']?.split(',')[0] ?? '') ?? '',
                learner: row.LEARNER === 'true',
            }));
        },
        async alarms() {
            return (await node.table(['etcd', 'alarm', 'list'])).map((row) => ({
                memberId: decimal(row.MEMBER),
                alarm: row.ALARM ?? '',
            }));
        },
        async remove({ id }) {
            await node.call(['etcd', 'remove-member', BigInt(id).toString(16).padStart(16, '0')]);
        },
        async snapshot() {
            const { output } = await node.call(['etcd', 'snapshot', 'snapshot'], {
                writes: 'snapshot',
                timeoutMs: run.timeoutMs,
            });
            if (!(0,api_etcd/* isWholeSnapshot */.s)(output))
                throw new Error("etcd's snapshot does not match its own digest");
            return output;
        },
    };
}

;// CONCATENATED MODULE: ./.compiled/distributions/talos/design.js









/** Without a version in the settings, a node keeps its own, and a new one gets the cluster's. */
async function buildFor({ blueprint, inspection, factory }, { fixed }) {
    const { image, configured, systemDisk } = inspection;
    const installed = systemDisk && !(0,versions/* talosProblem */.pj)(image.version) ? image.version : versions/* PINNED_TALOS */.hV;
    return {
        version: blueprint.version ?? (configured ? image.version : (fixed['talos-version'] ?? installed)),
        platform: image.platform,
        secureBoot: blueprint.secureBoot ?? image.secureBoot,
        schematic: await factory.schematicFor(blueprint, image),
    };
}
async function configFor(subject, assignment, mark) {
    const { blueprint, inspection, attachment, generator } = subject;
    const disk = chooseDisk(blueprint, inspection);
    if (!attachment.chosen || !disk.chosen)
        throw new Error(attachment.problem ?? disk.problem);
    const installer = (0,factory/* installerOf */.k2)(await buildFor(subject, assignment));
    const { platform } = inspection.image;
    return generator.config({
        blueprint,
        assignment,
        attachment: attachment.chosen,
        platform,
        disk: disk.chosen,
        installer,
        mark,
    });
}
function unfitness({ blueprint, inspection, attachment }) {
    return [attachment.problem, chooseDisk(blueprint, inspection).problem].flatMap((problem) => problem ?? []);
}
/** `target` is the version of Kubernetes that it is to have in the end. */
async function differencesOf(subject, assignment, target, mark) {
    const { image, systemDisk, configured } = subject.inspection;
    if (!configured && unfitness(subject).length > 0)
        return [];
    try {
        const build = await buildFor(subject, assignment);
        const installed = systemDisk === undefined ? undefined : image;
        const inTheWay = obstacles(installed, build, [assignment.version, target]);
        if (inTheWay.length > 0)
            return inTheWay;
        const config = await configFor(subject, assignment, mark);
        return [...(installed ? imageDifferences(installed, build) : []), ...(await configDifferences(subject, config))];
    }
    catch (error) {
        return [{ what: (0,errors/* messageOf */.bD)(error), effect: 'impossible' }];
    }
}
async function configDifferences({ blueprint, inspection: { configured }, machine }, config) {
    if (!configured)
        return [];
    const { active, persistent } = configured;
    const immutable = compare_conflicts(blueprint.cluster, isControlPlane(active) ? (0,talos_render/* fixedAsFound */.Ft)(active) : {});
    if (immutable.length > 0)
        return immutable.map((what) => ({ what, effect: 'immutable' }));
    // A node that changes its role is wiped first.
    if (isControlPlane(active) !== (blueprint.node.role === 'control-plane'))
        return [];
    const changes = configChanges(active, (0,documents/* parseDocuments */.eV)(config));
    if (changes.length === 0) {
        const isStaged = configChanges(active, persistent).length > 0;
        return isStaged ? [{ what: 'another configuration is staged for its next boot', effect: 'live' }] : [];
    }
    const reboots = needsBoot(changes) || (await machine.wouldReboot(config));
    return [...((0,talos_marker/* markerIn */.AF)(active) ? [] : unstatedKeys(changes)), ...configDifference(changes, reboots)];
}

;// CONCATENATED MODULE: ./.compiled/distributions/talos/node.js








const done = () => Promise.resolve(undefined);
/** One Talos node. It brings its own programs, and has no service to stop: what does not apply to it does nothing. */
class TalosNode {
    download = done;
    prepare = done;
    runHook = done;
    deliver = done;
    hold = done;
    stop = done;
    copyAside = done;
    run;
    subject;
    notes;
    isConfigured;
    access;
    constructor(run, subject, notes) {
        this.run = run;
        this.subject = subject;
        this.notes = notes;
        this.isConfigured = subject.inspection.configured !== undefined;
    }
    preflight() {
        return unfitness(this.subject);
    }
    compare(assignment, target) {
        return differencesOf(this.subject, assignment, target, this.notes.mark);
    }
    async configure(assignment, firstStart) {
        const { subject, notes } = this;
        const config = await configFor(subject, assignment, notes.mark);
        if (this.isConfigured)
            await this.write(config);
        else
            await subject.machine.install(config);
        this.isConfigured = true;
        if (firstStart === 'found')
            notes.next = 'bootstrap';
        else if (firstStart)
            notes.next ??= 'nothing';
    }
    async revert() {
        const { configured } = this.subject.inspection;
        this.notes.next = 'nothing';
        if (configured)
            await this.write((0,documents/* formatDocuments */.Cy)(configured.active));
    }
    /** Talos keeps trying to start its services by itself. */
    async start() {
        if (this.notes.next === 'reboot')
            await this.restart();
    }
    async restart(inFull = false) {
        const { machine } = this.subject;
        const { next = 'reboot' } = this.notes;
        this.notes.next = undefined;
        if (next === 'bootstrap')
            await machine.bootstrap();
        else if (next === 'reboot' || inFull)
            await machine.reboot();
        return new Date();
    }
    /** Talos goes back to the old image if the new one does not boot. */
    async reboot(assignment) {
        const { machine } = this.subject;
        const build = await buildFor(this.subject, assignment);
        const lacking = async () => imageDifferences(await readImage(machine.api), build).map(({ what }) => what);
        this.notes.next = undefined;
        await ((await lacking()).length > 0 ? machine.upgrade((0,factory/* installerOf */.k2)(build)) : machine.reboot());
        const left = await lacking();
        if (left.length > 0)
            throw new Error(`the upgrade did not take: ${(0,system_text/* andList */.cM)(left)}`);
        return new Date();
    }
    async assertRunning() {
        const { subject, notes } = this;
        await subject.machine.assertKubeletRuns();
        if (notes.rollsOutAs !== undefined) {
            await subject.machine.assertRolledOut((await this.controlPlane()).api, notes.rollsOutAs);
        }
        notes.rollsOutAs = undefined;
    }
    journal() {
        return this.subject.machine.journal();
    }
    async controlPlane() {
        return (this.access ??= await accessThrough(this.subject.machine.api, this.run));
    }
    async mark(mark) {
        this.notes.mark = mark;
        if (this.isConfigured) {
            await this.amend({ machine: { nodeAnnotations: { [talos_marker/* RESTORE_MARK */.tH]: (0,talos_marker/* formatNote */.se)(mark) } } }, 'no-reboot');
        }
    }
    async setAside() {
        await this.subject.machine.eraseData();
        this.notes.next = undefined;
    }
    async reset(assignment, snapshot) {
        const { machine } = this.subject;
        if (snapshot) {
            await this.configure(assignment, 'reset');
            await machine.bootstrap(snapshot);
        }
        else {
            // In place, since the way through a snapshot would begin by erasing the only copy. The next `configure` undoes it.
            await this.amend({ cluster: { etcd: { extraArgs: { 'force-new-cluster': 'true' } } } }, 'staged');
            await machine.reboot();
            await machine.awaitEtcd();
        }
    }
    async wipe() {
        const { blueprint, inspection, machine } = this.subject;
        const isStatic = inspection.image.platform === 'metal' && inspection.configured?.active.some(({ kind }) => kind === 'LinkConfig');
        const isListed = blueprint.cluster.nodes.some(({ address }) => address === blueprint.node.address);
        await machine.reset(isListed || !isStatic);
        Object.assign(this.notes, { mark: undefined, next: undefined });
        return [];
    }
    async write(config) {
        const { subject: { machine }, notes, } = this;
        const wanted = (0,documents/* parseDocuments */.eV)(config);
        const { active, persistent } = await readConfigs(machine.api);
        const changes = configChanges(active, wanted);
        if (changes.length + configChanges(persistent, wanted).length === 0)
            return;
        const reboots = needsBoot(changes) || (await machine.wouldReboot(config));
        await machine.apply(config, reboots ? 'staged' : 'no-reboot');
        notes.next = reboots ? 'reboot' : 'nothing';
        if (isControlPlane(wanted) && changes.some(({ path }) => path.startsWith('cluster.'))) {
            notes.rollsOutAs = (0,documents/* textAt */.$6)(wanted, 'HostnameConfig', 'hostname');
        }
    }
    async amend(keys, mode) {
        const { machine, generator } = this.subject;
        const { active } = await readConfigs(machine.api);
        await machine.apply(await generator.patched((0,documents/* formatDocuments */.Cy)(active), [{ keys }]), mode);
    }
}

;// CONCATENATED MODULE: ./.compiled/distributions/talos/talos.js













const WANTS_CERTIFICATE = /certificate required|bad certificate/;
const OTHER_AUTHORITY = /unknown (certificate )?authority|bad certificate|certificate required/;
const LOCKED_OUT = "it is configured, and this cluster's secrets do not open it, so it was left alone. If it is this cluster's, give " +
    'talos.secrets or its state-backend, or `restore` a backup. To reuse it, reset it with its own talosconfig.';
class Talos {
    name = 'talos';
    pinnedVersion = versions/* PINNED_KUBERNETES */.S4;
    secretsAreTheWayIn = true;
    run;
    talosctl;
    cluster;
    options;
    factory;
    /** By address. */
    notes = new Map();
    keys;
    runningTalos;
    constructor(cluster, options, { run, talosctl }) {
        this.run = run;
        this.talosctl = talosctl;
        this.cluster = cluster;
        this.options = options;
        this.factory = new factory/* Factory */.$7(run, options.mirror);
    }
    async unlock(stored) {
        const bundle = this.options.settings.secrets ??
            stored?.bundle ??
            this.keys?.generator.bundle ??
            (await this.talosctl.text(['gen', 'secrets', '--talos-version', versions/* DIALECT */.$p, '--output-file', '-']));
        if (bundle === this.keys?.generator.bundle)
            return;
        const content = (0,secrets/* readBundle */.Bo)(bundle);
        if (!content)
            throw new Error('the machine secrets cannot be read');
        (0,secrets/* concealBundle */.OT)(this.run.redactor, content);
        const generator = new Generator(this.talosctl, bundle);
        this.keys = { generator, talosconfig: await generator.talosconfig(this.cluster.name) };
    }
    chooseSecrets() {
        return { bundle: this.unlocked.generator.bundle };
    }
    async observe(node) {
        const { generator, talosconfig } = this.unlocked;
        const blueprint = (0,talos_blueprint/* blueprintOf */.b)(this.cluster, this.options, node);
        const whereabouts = {
            subject: node.name ?? node.address,
            address: node.address,
            firstAddress: blueprint.firstAddress,
        };
        const machine = new Machine(this.run, this.talosctl, talosconfig, whereabouts);
        const found = await look(machine);
        if ('kind' in found)
            return { absence: found };
        const { inspection, reachedAt } = found;
        const { configured, image } = inspection;
        if (configured && (0,talos_marker/* isFromNewerRelease */.xV)(configured.active)) {
            return { absence: { kind: 'locked-out', cause: 'a newer release of homelab-k8s set it up. Use that release.' } };
        }
        const notes = this.notes.get(node.address) ?? {};
        this.notes.set(node.address, notes);
        if (configured)
            notes.mark = (0,talos_marker/* restoreMarkIn */.v6)(configured.active);
        if (configured?.hasEtcdData)
            this.runningTalos = image.version;
        const attachment = chooseAttachment(blueprint, inspection, reachedAt);
        const standing = attachment.chosen ?? { nodeIp: node.nodeIp ?? node.address, subnet: undefined };
        return {
            facts: facts_factsOf({ inspection, attachment: standing, bundle: generator.bundle, mark: notes.mark }),
            handle: new TalosNode(this.run, { blueprint, inspection, attachment, machine, generator, factory: this.factory }, notes),
        };
    }
    conflictsWith(fixed, { bundle }) {
        const given = (0,secrets/* readBundle */.Bo)(this.options.settings.secrets);
        const isOther = given !== undefined && given.certs.os.crt !== (0,secrets/* readBundle */.Bo)(bundle)?.certs.os.crt;
        return [...compare_conflicts(this.cluster, fixed), ...(isOther ? ['talos.secrets'] : [])];
    }
    /** The same version and schematic as its installer will have, so that a new VM needs no upgrade. */
    async diskImageFor(node) {
        const blueprint = (0,talos_blueprint/* blueprintOf */.b)(this.cluster, this.options, node);
        const { version = this.runningTalos ?? versions/* PINNED_TALOS */.hV, secureBoot = false } = blueprint;
        const schematic = await this.factory.schematicFor(blueprint, undefined);
        return { url: (0,factory/* diskImageOf */.aI)({ version, schematic, secureBoot, platform: 'nocloud' }), secureBoot };
    }
    async credentials(nodes) {
        const { generator } = this.unlocked;
        const endpoints = nodes.filter(({ role }) => role === 'control-plane').map(({ address }) => address);
        return {
            talosconfig: await generator.talosconfig(this.cluster.name, endpoints, endpoints.slice(0, 1)),
            secrets: generator.bundle,
        };
    }
    get unlocked() {
        if (!this.keys)
            throw new Error('the machine secrets are not at hand');
        return this.keys;
    }
}
/** With the secrets first: anybody can pretend to be a node in maintenance mode. */
async function look(machine) {
    const { api } = machine;
    const [configs, entrance] = await Promise.allSettled([readConfigs(api), machine.inMaintenance()]);
    try {
        if (configs.status === 'fulfilled') {
            return { inspection: await inspection_inspect(api, readConfigured(api, configs.value)), reachedAt: api.address };
        }
        if (entrance.status === 'fulfilled') {
            return { inspection: await inspection_inspect(entrance.value, undefined), reachedAt: entrance.value.address };
        }
    }
    catch (error) {
        return { kind: 'silent', cause: (0,errors/* messageOf */.bD)(error) };
    }
    const cause = (0,errors/* messageOf */.bD)(configs.reason);
    // Maintenance mode has an unknown authority too, but asks for no certificate.
    const isLocked = OTHER_AUTHORITY.test(cause) && WANTS_CERTIFICATE.test((0,errors/* messageOf */.bD)(entrance.reason));
    return isLocked ? { kind: 'locked-out', cause: LOCKED_OUT } : { kind: 'silent', cause };
}

// EXTERNAL MODULE: ./.compiled/system/downloads/tools.js
var tools = __webpack_require__(11150);
;// CONCATENATED MODULE: ./.compiled/commands/distribution.js
// Which distribution runs the nodes.







/** Machines without Kubernetes are reached over SSH just as those of k3s are. */
async function distributionOf(context, ssh, state) {
    const { spec, k3s, talos, run, downloads, request } = context;
    const wasTalos = state.secrets?.bundle !== undefined;
    const isEnding = request.command === 'destroy' || request.nodes.includes('all');
    const isAllVms = spec.nodes.every(({ machine }) => machine);
    // Going on would put new secrets in the place of the only way into those nodes.
    if (state.record && wasTalos !== (talos !== undefined) && !(isEnding && isAllVms)) {
        const wayOut = isAllVms ? ways_out/* REBUILD_ALL */.AN : 'Put the setting back. To change it, `destroy` the cluster first.';
        (0,errors/* refuse */.TR)('distribution', `differs from what ${spec.name} was made with, which is ${wasTalos ? 'talos' : 'k3s'}. ${wayOut}`);
    }
    if (!talos)
        return new K3s(spec, k3s, { run, ssh, downloads });
    const program = (0,external_node_path_.join)(await (0,tools/* install */.ai)(downloads, (0,tools/* talosctl */.L1)(process)), 'talosctl');
    const distribution = new Talos(spec, talos, { run, talosctl: new Talosctl(run, program) });
    await distribution.unlock(state.secrets);
    return distribution;
}

// EXTERNAL MODULE: ./.compiled/cluster/machines/fleet.js
var fleet = __webpack_require__(91059);
// EXTERNAL MODULE: external "node:events"
var external_node_events_ = __webpack_require__(78474);
// EXTERNAL MODULE: external "node:http"
var external_node_http_ = __webpack_require__(37067);
// EXTERNAL MODULE: external "node:stream/consumers"
var consumers_ = __webpack_require__(38321);
// EXTERNAL MODULE: external "node:tls"
var external_node_tls_ = __webpack_require__(41692);
// EXTERNAL MODULE: external "node:net"
var external_node_net_ = __webpack_require__(77030);
// EXTERNAL MODULE: ./.compiled/system/proxmox-token.js
var proxmox_token = __webpack_require__(92204);
;// CONCATENATED MODULE: ./.compiled/machines/proxmox/api.js
// One Proxmox host's REST API.










const CONNECT_TIMEOUT_MS = 5000;
// pveproxy gives a call up after 30 s itself.
const REQUEST_TIMEOUT_MS = 40_000;
/** Proxmox has answered, with an error. */
class ProxmoxError extends Error {
    status;
    constructor(status, message) {
        super(message);
        this.status = status;
    }
}
class ProxmoxApi {
    name;
    /** Without its secret. */
    tokenId;
    run;
    host;
    constructor(run, name, host) {
        this.run = run;
        this.name = name;
        this.host = host;
        this.tokenId = (0,proxmox_token/* splitToken */.M)(host.token).id;
    }
    get(path, parameters = {}) {
        return this.call('GET', path, parameters);
    }
    async call(method, path, parameters) {
        const { url, token = '' } = this.host;
        const form = formOf(parameters);
        // Proxmox refuses a body on DELETE, and any that is sent in chunks.
        const [query, body] = ['POST', 'PUT'].includes(method) ? ['', form] : [form && `?${form}`, ''];
        const headers = {
            host: new URL(url).host,
            authorization: `PVEAPIToken=${token}`,
            ...(body !== '' && { 'content-type': 'application/x-www-form-urlencoded' }),
            'content-length': Buffer.byteLength(body),
        };
        const socket = await this.open();
        const exchange = async () => {
            const outgoing = (0,external_node_http_.request)({ createConnection: () => socket, method, path: `/api2/json${path}${query}`, headers });
            const [response] = (await (0,external_node_events_.once)(outgoing.on('error', () => undefined).end(body), 'response'));
            return this.dataIn(response, await (0,consumers_.text)(response));
        };
        return (0,wait/* within */.ux)(REQUEST_TIMEOUT_MS, this.run.signal, exchange()).finally(() => socket.destroy());
    }
    /** The token is sent only once the certificate has passed. */
    async open() {
        const { url, ca, fingerprint, insecure } = this.host;
        const [host = '', port] = [(0,system_address/* addressIn */._Q)(url), Number(new URL(url).port || 443)];
        const socket = (0,external_node_tls_.connect)({ host, port, ca, servername: (0,external_node_net_.isIP)(host) ? undefined : host, rejectUnauthorized: false });
        try {
            await (0,wait/* within */.ux)(CONNECT_TIMEOUT_MS, this.run.signal, (0,external_node_events_.once)(socket, 'secureConnect'));
            const shown = socket.getPeerCertificate().fingerprint256;
            if (insecure === true || (fingerprint === undefined ? socket.authorized : fingerprint === shown))
                return socket;
            const fault = fingerprint === undefined ? String(socket.authorizationError) : 'it is not the one in fingerprint';
            return this.refuse(`${url} shows a certificate that is not trusted (${fault}), with the fingerprint ${shown}. ` +
                "Give the host's /etc/pve/pve-root-ca.pem as ca, or that fingerprint once you have seen it under System > Certificates.");
        }
        catch (error) {
            socket.on('error', () => undefined).destroy();
            throw error;
        }
    }
    dataIn({ statusCode = 0, statusMessage = '' }, body) {
        const answer = jsonIn(body);
        if (statusCode === 200 && 'data' in answer)
            return answer.data;
        if (statusCode === 401) {
            this.refuse(`does not accept the token ${this.tokenId}. Check its secret, and that it has not expired.`);
        }
        if (statusCode === 200) {
            this.refuse(`${this.host.url} does not answer as Proxmox does. Check the URL and its port.`);
        }
        // Older releases have the message in the status line alone.
        const message = typeof answer.message === 'string' ? answer.message.trim() : statusMessage;
        const details = Object.entries((0,collections/* isRecord */.u4)(answer.errors) ? answer.errors : {}).map(([key, error]) => ` ${key}: ${(0,errors/* messageOf */.bD)(error).trim()}`);
        throw new ProxmoxError(statusCode, `${this.name} answered ${statusCode}: ${message}${details.join(';')}`);
    }
    refuse(message) {
        return (0,errors/* refuse */.TR)(`proxmox.hosts.${this.name}`, message);
    }
}
function formOf(parameters) {
    const given = Object.entries(parameters).flatMap(([key, value]) => value === undefined ? [] : [[key, api_valueOf(value)]]);
    return new URLSearchParams(given).toString();
}
function api_valueOf(value) {
    return String(typeof value === 'boolean' ? Number(value) : value);
}
function jsonIn(body) {
    try {
        const content = JSON.parse(body);
        return (0,collections/* isRecord */.u4)(content) ? content : {};
    }
    catch {
        return {};
    }
}

// EXTERNAL MODULE: ./.compiled/cluster/values.js
var values = __webpack_require__(77976);
// EXTERNAL MODULE: ./.compiled/machines/proxmox/vm.js
var proxmox_vm = __webpack_require__(9935);
;// CONCATENATED MODULE: ./.compiled/machines/proxmox/render.js



function hardwareFor({ storage }, imageVolume, system) {
    return {
        ostype: 'l26',
        // Proxmox's default is too old for today's systems, and "host" would keep it from migrating.
        cpu: 'x86-64-v2-AES',
        scsihw: 'virtio-scsi-pci',
        scsi0: `${storage}:0,import-from=${imageVolume},discard=on,ssd=1`,
        boot: 'order=scsi0',
        // Some cloud images do not boot without one.
        serial0: 'socket',
        // Talos cannot follow a memory that changes while it runs.
        ...(system && { balloon: 0 }),
        // With no keys in its firmware, the image enrols its own.
        ...(system?.secureBoot && {
            machine: 'q35',
            bios: 'ovmf',
            efidisk0: `${storage}:1,efitype=4m,pre-enrolled-keys=0`,
        }),
    };
}
/** All but the system's disk. `inherited` is what a clone has from its template. */
function settingsFor(design, mac, runnerKeys, inherited = {}) {
    const { cluster, wish, profile } = design;
    const { tags = '', ...own } = profile.config ?? {};
    const keys = (0,collections/* unique */.Am)([...runnerKeys, ...(profile['public-keys'] ?? []).flat()]);
    const hasDrive = Object.values(inherited).some((value) => value?.includes('cloudinit'));
    const all = {
        ...keptInStep(design),
        sockets: 1,
        tags: (0,collections/* unique */.Am)([(0,proxmox_vm/* tagOf */.cO)(cluster), ...(0,proxmox_vm/* tagsIn */.bk)(String(tags)), ...(0,proxmox_vm/* tagsIn */.bk)(inherited.tags)]).join(';'),
        net0: cardFor(profile, `virtio${mac ? `=${mac.toUpperCase()}` : ''}`),
        ide2: hasDrive ? undefined : `${profile.storage}:cloudinit`,
        // Proxmox decodes the keys once more than any other value.
        ...(!profile.ownSystem && {
            ciuser: wish.node.user,
            ciupgrade: false,
            sshkeys: encodeURIComponent(keys.join('\n')),
        }),
        ipconfig0: addressFor(design),
        nameserver: profile.nameservers?.join(' '),
        ...own,
    };
    return Object.fromEntries(Object.entries(all).filter(([key]) => key === 'ide2' || !(proxmox_vm/* DISK_KEY */.mQ.test(key) && inherited[key])));
}
function keptInStep({ wish, profile }) {
    const { cores, memory, agent = wish.node.leased || profile.ownSystem, 'start-on-boot': onboot } = profile;
    return { cores, memory, onboot, agent };
}
function cardFor({ bridge, vlan }, card) {
    const others = card.split(',').filter((part) => !/^(bridge|tag)=/.test(part));
    return [...others, `bridge=${bridge}`, ...(vlan ? [`tag=${vlan}`] : [])].join();
}
function addressFor({ wish: { node }, profile: { subnet = '', gateway = '' } }) {
    if (node.leased)
        return 'ip=dhcp';
    const family = (0,system_address/* familyOf */.Ap)(node.address) === 'IPv6' ? '6' : '';
    return `ip${family}=${node.address}/${subnet.split('/')[1] ?? ''},gw${family}=${gateway}`;
}

;// CONCATENATED MODULE: ./.compiled/machines/proxmox/changes.js




const LIVE_KEYS = ['onboot', 'protection', 'startup'];
const WHEN_UNSET = { cores: '1', memory: '512', onboot: '0', agent: '0', protection: '0' };
/** A change in these would make cloud-init take the machine for a new one. */
const CLOUD_INIT_KEY = /^(ci\w+|ipconfig\d+|searchdomain)$/;
function changesOf(design, vm) {
    const { cluster, wish, profile } = design;
    const wanted = Object.entries({ ...keptInStep(design), ...profile.config }).filter(([key]) => key !== 'tags' && !CLOUD_INIT_KEY.test(key));
    const [tags, marker] = [(0,proxmox_vm/* tagsIn */.bk)(vm.config.tags), (0,proxmox_vm/* markerOf */.we)(vm, cluster)];
    const { bridge, tag } = (0,proxmox_vm/* propertiesOf */.P1)(vm.config.net0);
    const [address, wantedAddress] = [
        (0,proxmox_vm/* staticAddressOf */.mC)(vm.config) ?? 'dhcp',
        wish.node.leased ? 'dhcp' : wish.node.address,
    ];
    const changes = [
        ...wanted.flatMap(([key, value]) => (value === undefined ? [] : changeOfKey(vm, key, api_valueOf(value)))),
        ...changeOfDisk(profile, vm),
        (bridge !== profile.bridge || tag !== profile.vlan?.toString()) && {
            what: 'its bridge or VLAN differs',
            effect: 'reboot',
            set: { net0: cardFor(profile, vm.config.net0 ?? 'virtio') },
        },
        !tags.includes((0,proxmox_vm/* tagOf */.cO)(cluster)) && {
            what: 'its tag is missing',
            effect: 'live',
            set: { tags: [...tags, (0,proxmox_vm/* tagOf */.cO)(cluster)].join(';') },
        },
        // Otherwise it would pass for empty once it is off.
        marker?.finished === false &&
            tags.includes((0,proxmox_vm/* tagOf */.cO)(cluster)) && {
            what: 'it was started before it was finished',
            effect: 'live',
            set: { description: (0,proxmox_vm/* formatMarker */.gJ)({ ...marker, finished: true }) },
        },
        address !== wantedAddress && {
            what: `its VM was made with the address ${address}, not ${wantedAddress}. Put that back, or \`rebuild\` the node.`,
            effect: 'impossible',
        },
    ];
    return changes.filter((change) => change !== false);
}
/** Back to what the VM had. A disk that was added stays. */
function undoing(changes, { config }) {
    const keys = changes.flatMap(({ set = {} }) => Object.keys(set)).filter((key) => !proxmox_vm/* DISK_KEY */.mQ.test(key));
    const added = keys.filter((key) => config[key] === undefined);
    return { set: { ...Object.fromEntries(keys.map((key) => [key, config[key]])), delete: added.join() || undefined } };
}
function changeOfKey({ config, pending }, key, wanted) {
    // A disk is added, and never replaced.
    if (proxmox_vm/* DISK_KEY */.mQ.test(key) && config[key] !== undefined)
        return [];
    const isAsWanted = (value = WHEN_UNSET[key]) => value !== undefined && satisfies(key, value, wanted);
    const mac = (0,proxmox_vm/* macIn */.fO)(wanted) ? undefined : (0,proxmox_vm/* macIn */.fO)(config[key]);
    const set = proxmox_vm/* DISK_KEY */.mQ.test(key) && pending[key] ? {} : { [key]: mac ? `${wanted},macaddr=${mac}` : wanted };
    if (isAsWanted(config[key])) {
        return isAsWanted(pending[key] ?? config[key])
            ? []
            : [{ what: `a change of its ${key} is pending`, effect: 'live', set }];
    }
    const shown = (value = WHEN_UNSET[key] ?? '') => key === 'memory' ? (0,values/* formatSize */.Xq)(Number(/\d+/.exec(value)?.[0])) : value;
    const what = ['cores', 'memory'].includes(key)
        ? `its VM has ${key} ${shown(config[key])}, not ${shown(wanted)}`
        : `its VM differs in ${key}`;
    return [{ what, effect: LIVE_KEYS.includes(key) ? 'live' : 'reboot', set }];
}
/** Proxmox reorders a value's properties, names the first, and adds its own. */
function satisfies(key, found, wanted) {
    if (proxmox_vm/* DISK_KEY */.mQ.test(key))
        return false;
    const has = (0,proxmox_vm/* propertiesOf */.P1)(found.toLowerCase());
    const unnamed = [has[''], has.enabled, has.current, has.cputype, has.type, has.host, ...Object.keys(has)];
    return Object.entries((0,proxmox_vm/* propertiesOf */.P1)(wanted.toLowerCase())).every(([name, value]) => name === ''
        ? unnamed.includes(value)
        : [has[name], has[''], (0,proxmox_vm/* macIn */.fO)(found)].includes(value) || has[value ?? ''] !== undefined);
}
function changeOfDisk({ disk, diskIsGiven }, { config }) {
    const { key, size } = (0,proxmox_vm/* bootDiskOf */.RM)(config) ?? {};
    if (key === undefined || size === undefined || size === disk)
        return [];
    const what = `its disk has ${(0,values/* formatSize */.Xq)(size)}, not ${(0,values/* formatSize */.Xq)(disk)}`;
    if (size < disk)
        return [{ what, effect: 'live', grow: { disk: key, size: `${disk}M` } }];
    // A storage rounds a size up to its own units.
    if (!diskIsGiven || size - disk < 1024)
        return [];
    return [
        { what: `${what}, and a disk never shrinks. Put the size back, or \`rebuild\` the node.`, effect: 'impossible' },
    ];
}

// EXTERNAL MODULE: ./.compiled/machines/proxmox/wishes.js
var wishes = __webpack_require__(94581);
;// CONCATENATED MODULE: ./.compiled/machines/proxmox/estate.js






// A system that has been up for longer has had its chance to boot.
const BOOT_SECONDS = 180;
function estateOf(options, inventory, remembered) {
    const made = [...(0,collections/* groupBy */.$z)(inventory.vms, (vm) => (0,proxmox_vm/* markerOf */.we)(vm, options.cluster)?.name)].map(([name, [vm, ...others]]) => {
        if (vm && others.length === 0)
            return [name, vm];
        const titles = (0,system_text/* andList */.cM)([vm ?? [], others].flat().map(proxmox_vm/* titleOf */.Gg));
        return (0,errors/* refuse */.TR)(name, `${titles} are each marked as this node. Delete the one that is not, or clear its tag and notes.`);
    });
    const existing = options.wishes.flatMap(({ key, host, vm: { existing: id } }) => {
        const realm = inventory.places.get(host)?.realm;
        const vm = inventory.vms.find(({ id: other, place }) => other === id && (realm ? place.realm === realm : place.realm.split(',').includes(host)));
        return vm ? [[key, vm]] : [];
    });
    const isHandedOver = (vm) => existing.some(([, other]) => other === vm);
    const found = new Map([...made.filter(([, vm]) => !isHandedOver(vm)), ...existing]);
    return { ...inventory, options, found, remembered: new Map(remembered) };
}
function wishOf({ options }, key) {
    return options.wishes.find((wish) => wish.key === key);
}
/** A VM that is made anew goes where the old one was, if it may. */
function plotOf(estate, wish) {
    const vm = estate.found.get(wish.key);
    const { host = '', id, mac } = vm ? traitsOf(vm) : (estate.remembered.get(wish.key) ?? {});
    const stays = wish.hosts.includes(host);
    return { host: stays ? host : wish.host, id: wish.id ?? (stays ? Number(id) : undefined), mac: wish.mac ?? mac };
}
function designOf({ options }, wish, host) {
    return { cluster: options.cluster, wish, profile: (0,wishes/* profileOf */.dp)(options, wish, host) };
}
function traitsOf({ place, id, config }) {
    const mac = (0,proxmox_vm/* macIn */.fO)(config.net0);
    return { host: place.name, id: String(id), ...(mac && { mac }) };
}
/** For a VM that this tool made and that is still listed. */
function designFor(estate, key, vm) {
    const [wish, marker] = [wishOf(estate, key), (0,proxmox_vm/* markerOf */.we)(vm, estate.options.cluster)];
    return wish && marker && wish.vm.existing === undefined ? designOf(estate, wish, marker.host) : undefined;
}
function describeVm(estate, key, vm) {
    const owned = wishOf(estate, key)?.vm.existing === undefined;
    const [marker, design] = [(0,proxmox_vm/* markerOf */.we)(vm, estate.options.cluster), designFor(estate, key, vm)];
    const isUnfinished = design !== undefined && marker?.finished === false && !vm.running;
    const differences = design && !isUnfinished ? changesOf(design, vm).map(({ what, effect }) => ({ what, effect })) : [];
    // The MAC address of somebody else's VM is never given to a new one.
    const traits = owned ? traitsOf(vm) : { host: vm.place.name, id: String(vm.id) };
    return {
        ...{ key, owned, title: (0,proxmox_vm/* titleOf */.Gg)(vm), place: vm.place.name, traits, differences },
        state: isUnfinished ? 'unfinished' : vm.running ? 'on' : 'off',
        booting: vm.running && vm.uptime < BOOT_SECONDS,
        identity: (0,proxmox_vm/* identityOf */.cu)(vm),
        ...(owned && !isUnfinished && { address: (0,proxmox_vm/* staticAddressOf */.mC)(vm.config), role: marker?.role, user: vm.config.ciuser }),
    };
}
/** A VM counts as missing only if every host that might have it has answered. */
function describeAbsent(estate, wish) {
    const { key, vm } = wish;
    const { host } = plotOf(estate, wish);
    const last = estate.remembered.get(key);
    const owned = vm.existing === undefined;
    const known = [...estate.remembered.values()].map(({ id }) => Number(id));
    const dark = estate.dark.find(({ realm, id, tagged }) => realm.split(',').includes(host) &&
        (id === (vm.existing ?? Number(last?.id)) || (owned && !last && tagged && !known.includes(id))));
    const elsewhere = last ? [last.host ?? ''] : estate.stateIsLost ? wish.hosts : [];
    const lookalike = estate.vms.find(({ config }) => owned && last?.mac && (0,proxmox_vm/* macIn */.fO)(config.net0) === last.mac);
    const cause = (lookalike &&
        `${(0,proxmox_vm/* titleOf */.Gg)(lookalike)} has its MAC address, but is not marked as this node. ` +
            `If that is its VM, name it ${key}, clear its notes and tag it ${(0,proxmox_vm/* tagOf */.cO)(estate.options.cluster)}`) ??
        estate.down.get(host) ??
        elsewhere.map((other) => estate.down.get(other)).find(collections/* isDefined */.O9) ??
        (dark && `the Proxmox node ${dark.node}, which may have its VM, is down`) ??
        (owned
            ? undefined
            : `${host} has no VM ${wish.id ?? ''} that the token may see. Check the ID, and the privilege VM.Audit`);
    const subnet = wish.node.leased ? undefined : designOf(estate, wish, host).profile.subnet;
    return {
        key,
        owned,
        title: `its VM on ${host}`,
        place: host,
        state: cause ? 'unknown' : 'missing',
        cause,
        subnet,
        differences: [],
    };
}

;// CONCATENATED MODULE: ./.compiled/machines/proxmox/inventory.js
// What the hosts have. /cluster/resources may be ten seconds old, so each node is asked itself.





async function reach(apis) {
    const down = new Map();
    const answers = await Promise.all(apis.map((api) => placesBehind(api).catch(noteIn(down, api.name, []))));
    const all = answers.flat();
    const places = new Map();
    // A node's own entry is the best way to it. Any other member of its cluster passes calls on.
    for (const place of [...all.filter(({ name, api }) => name === api.name), ...all]) {
        const isKnown = [...places.values()].some(({ realm, node }) => realm === place.realm && node === place.node);
        if (!isKnown && !places.has(place.name) && (place.name === place.api.name || !down.has(place.name))) {
            places.set(place.name, place);
        }
    }
    return { places, down };
}
function noteIn(down, name, nothing) {
    return (error) => {
        if (error instanceof errors/* Refusal */.P_)
            throw error;
        down.set(name, `the Proxmox host ${name} does not answer (${(0,errors/* messageOf */.bD)(error)})`);
        return nothing;
    };
}
async function placesBehind(api) {
    const nodes = await api.get('/nodes');
    const names = nodes.map(({ node }) => node).sort();
    const [only] = names;
    if (only !== undefined && names.length === 1)
        return [{ api, node: only, name: api.name, realm: api.name }];
    if (!names.includes(api.name)) {
        (0,errors/* refuse */.TR)(`proxmox.hosts.${api.name}`, `is in a cluster, so its key must be its node's name: ${(0,system_text/* orList */.A3)(names)}.`);
    }
    return nodes
        .filter(({ node, status }) => status !== 'offline' || node === api.name)
        .map(({ node }) => ({ api, node, name: node, realm: names.join() }));
}
async function takeInventory(apis, tag, { ids, names }) {
    const reached = await reach(apis);
    const down = new Map(reached.down);
    const isTagged = ({ tags }) => (0,proxmox_vm/* tagsIn */.bk)(tags).includes(tag);
    const isWanted = ({ vmid, name = '' }) => ids.includes(Number(vmid)) || names.includes(name);
    const vmsOn = async (place) => {
        const listed = await place.api.get(`/nodes/${place.node}/qemu`);
        const relevant = listed.filter((vm) => isTagged(vm) || isWanted(vm) || vm.status !== 'running');
        return (await Promise.all(relevant.map((vm) => withConfig(place, vm).catch(ignoreGone)))).flatMap((vm) => vm ?? []);
    };
    const vms = await Promise.all([...reached.places.values()].map((place) => vmsOn(place).catch(noteIn(down, place.name, []))));
    const places = new Map([...reached.places].filter(([name]) => !down.has(name)));
    const darkIn = async ({ api, realm }) => {
        const lit = [...places.values()].filter((place) => place.realm === realm).map(({ node }) => node);
        if (lit.length === realm.split(',').length)
            return [];
        return (await api.get('/cluster/resources', { type: 'vm' }))
            .filter(({ node }) => !lit.includes(node))
            .map((vm) => ({ realm, node: vm.node, id: Number(vm.vmid), tagged: isTagged(vm) }));
    };
    const realms = new Map([...places.values()].map((place) => [place.realm, place]));
    return { places, down, vms: vms.flat(), dark: (await Promise.all([...realms.values()].map(darkIn))).flat() };
}
/** Proxmox answers 500 for a VM that has just been deleted or has migrated. */
function ignoreGone(error) {
    if (!(error instanceof ProxmoxError && error.message.includes('does not exist')))
        throw error;
    return undefined;
}
async function readVm(place, id) {
    return withConfig(place, { ...(await place.api.get(`${(0,proxmox_vm/* pathOf */.XM)({ place, id })}/status/current`)), vmid: id });
}
async function withConfig(place, { vmid, status, uptime = 0 }) {
    const id = Number(vmid);
    const keys = await place.api.get(`${(0,proxmox_vm/* pathOf */.XM)({ place, id })}/pending`);
    const column = (name) => Object.fromEntries(keys.flatMap((row) => (row[name] === undefined ? [] : [[row.key, String(row[name])]])));
    return { place, id, running: status === 'running', uptime, config: column('value'), pending: column('pending') };
}
/** The address on its first network card. A VIP that it holds is a network of one, and so passed over. */
async function leaseOf(vm, subnet) {
    const { result } = await vm.place.api.get(`${(0,proxmox_vm/* pathOf */.XM)(vm)}/agent/network-get-interfaces`);
    const lease = result
        .filter((card) => card['hardware-address']?.toLowerCase() === (0,proxmox_vm/* macIn */.fO)(vm.config.net0))
        .flatMap((card) => card['ip-addresses'] ?? [])
        .filter(({ prefix }) => prefix !== 32)
        .map((held) => held['ip-address'])
        .find((address) => subnet ? (0,system_address/* contains */.gR)(subnet, address) : (0,system_address/* familyOf */.Ap)(address) === 'IPv4' && !address.startsWith('169.254.'));
    if (lease === undefined)
        throw new Error(`${(0,proxmox_vm/* titleOf */.Gg)(vm)} has no address${subnet ? ` in ${subnet}` : ''} yet`);
    return lease;
}

;// CONCATENATED MODULE: ./.compiled/machines/proxmox/ids.js



async function isFree({ api }, vmid) {
    return api.get('/cluster/nextid', { vmid }).then(() => true, (error) => {
        if (error instanceof ProxmoxError && error.status === 400)
            return false;
        throw error;
    });
}
/** Hands out IDs to VMs that are made together. */
class Ids {
    /** Proxmox reserves no ID until a VM has it. */
    claimed = new Set();
    async choose(estate, place, wish, preferred) {
        if (wish.id !== undefined)
            return wish.id;
        const others = estate.options.wishes.filter((other) => other !== wish).map((other) => plotOf(estate, other));
        const claim = async (id) => {
            const name = `${place.realm}/${id}`;
            const isSpokenFor = others.some((other) => other.id === id && estate.places.get(other.host)?.realm === place.realm);
            if (this.claimed.has(name) || isSpokenFor || id === proxmox_vm/* CSI_ID */._j)
                return false;
            this.claimed.add(name);
            return isFree(place, id);
        };
        if (preferred !== undefined && (await claim(preferred)))
            return preferred;
        let id = Number(await place.api.get('/cluster/nextid'));
        while (!(await claim(id)))
            id += 1;
        return id;
    }
    release({ place, id }) {
        this.claimed.delete(`${place.realm}/${id}`);
    }
}

;// CONCATENATED MODULE: ./.compiled/machines/proxmox/privileges.js
// What the token must be allowed, and the commands that allow it.




const CONFIG = ['CPU', 'Memory', 'Disk', 'CDROM', 'Network', 'HWType', 'Options', 'Cloudinit'].map((part) => `VM.Config.${part}`);
const on = (path, ...privileges) => privileges.map((privilege) => [path, privilege]);
function toConfigure(vmPath, { profile: { storage, bridge, vlan } }) {
    return [
        ...on(vmPath, 'VM.Audit', 'VM.PowerMgmt', ...CONFIG),
        ...on(`/storage/${storage}`, 'Datastore.Audit', 'Datastore.AllocateSpace'),
        ...on(`/sdn/zones/localnetwork/${bridge}${vlan ? `/${vlan}` : ''}`, 'SDN.Use'),
    ];
}
/** The few of a VM's keys that reach beyond it. */
function toSet(keys = {}) {
    return Object.entries(keys).flatMap(([key, value]) => {
        if (key === 'startup')
            return on('/', 'Sys.Modify');
        const bus = /^(?:host)?(pci|usb)\d+$/.exec(key)?.[1];
        const { mapping } = (0,proxmox_vm/* propertiesOf */.P1)(String(value));
        return bus && mapping ? on(`/mapping/${bus}/${mapping}`, 'Mapping.Use') : [];
    });
}
function toCreate(vmPath, { node }, design) {
    const { template, config, 'image-storage': imageStorage } = design.profile;
    const source = template
        ? on(`/vms/${template}`, 'VM.Audit', 'VM.Clone')
        : [
            ...on(`/storage/${imageStorage}`, 'Datastore.Audit', 'Datastore.AllocateTemplate'),
            ...on(`/nodes/${node}`, 'Sys.AccessNetwork'),
        ];
    return [...on(vmPath, 'VM.Allocate'), ...toConfigure(vmPath, design), ...toSet(config), ...source];
}
async function toAskAgent({ api }, vmPath) {
    const { release } = await api.get('/version');
    return on(vmPath, parseInt(release) < 9 ? 'VM.Monitor' : 'VM.GuestAgent.Audit');
}
async function missingPrivileges(api, needs) {
    const checks = [...(0,collections/* groupBy */.$z)(needs, ([path]) => path)].map(async ([path, group]) => {
        const held = (await api.get('/access/permissions', { path }))[path] ?? {};
        const needed = (0,collections/* unique */.Am)(group.map(([, privilege]) => privilege)).sort();
        return { path, needed, held: Object.keys(held), missing: needed.filter((privilege) => !(privilege in held)) };
    });
    const lacking = (await Promise.all(checks)).filter(({ missing }) => missing.length > 0);
    if (lacking.length === 0)
        return [];
    const [user = ''] = api.tokenId.split('!');
    const grants = lacking.map(({ path, needed, held }) => {
        // An entry on a path replaces those above it, so the role has what was inherited, too.
        const privileges = (0,collections/* unique */.Am)([...needed, ...held])
            .sort()
            .join();
        const role = `HomelabK8s-${(0,system_text/* sha256 */.sc)(privileges).slice(0, 6)}`;
        return [
            (0,shell.sh) `pveum role add ${role} --privs ${privileges}`,
            (0,shell.sh) `pveum acl modify ${path} --roles ${role} --users ${user} --tokens ${api.tokenId}`,
        ];
    });
    const summary = (0,system_text/* andList */.cM)(lacking.map(({ path, missing }) => `${missing.join(', ')} on ${path}`));
    const message = `the token ${api.tokenId} lacks ${summary}. To grant that, run on the host:\n${(0,collections/* unique */.Am)(grants.flat()).join('\n')}`;
    return [{ subject: `proxmox.hosts.${api.name}`, message }];
}

;// CONCATENATED MODULE: ./.compiled/machines/proxmox/storage.js
/** Those that the token may see, by name. */
async function storagesOn({ api, node }) {
    const listed = await api.get(`/nodes/${node}/storage`);
    return new Map(listed.map(({ storage, content, active, shared, avail = 0 }) => [
        storage,
        {
            content: content.split(','),
            active: Boolean(active),
            shared: Boolean(shared),
            freeMib: Math.floor(avail / 1024 ** 2),
        },
    ]));
}

;// CONCATENATED MODULE: ./.compiled/machines/proxmox/preflight.js









async function preflight_preflight(estate, work) {
    const jobs = work.map((one) => jobOf(estate, one)).filter(collections/* isDefined */.O9);
    const unplaced = work
        .filter((one) => !jobOf(estate, one))
        .map(({ key }) => ({ subject: key, message: 'its Proxmox host does not answer.' }));
    const problems = await Promise.all([...(0,collections/* groupBy */.$z)(jobs, ({ place }) => place.name).values()].map((here) => onOneNode(estate, here)));
    return [...unplaced, ...problems.flat()];
}
function jobOf(estate, work) {
    const [wish, vm] = [wishOf(estate, work.key), estate.found.get(work.key)];
    if (work.verb !== 'create' || !wish) {
        return vm && { ...work, place: vm.place, vm, design: designFor(estate, work.key, vm) };
    }
    const { host } = plotOf(estate, wish);
    const place = estate.places.get(host);
    return place && { ...work, place, vm, design: designOf(estate, wish, host) };
}
async function onOneNode(estate, jobs) {
    const [place] = jobs.map((job) => job.place);
    if (!place)
        return [];
    // Without them, storages and bridges would only seem to be missing.
    const lacking = await missingPrivileges(place.api, (await Promise.all(jobs.map((job) => needsOf(estate, job)))).flat());
    if (lacking.length > 0)
        return lacking;
    const designs = jobs.flatMap(({ verb, design }) => design && (verb === 'create' || verb === 'resize') ? design : []);
    const [storages, bridges, ofVms] = await Promise.all([
        storagesOn(place),
        designs.length > 0
            ? place.api.get(`/nodes/${place.node}/network`, { type: 'any_bridge' })
            : [],
        Promise.all(jobs.map(async (job) => (await vmObstacles(estate, job)).map((message) => ({ subject: job.key, message })))),
    ]);
    const names = bridges.map(({ iface }) => iface);
    const messages = [
        ...jobs.flatMap((job) => storageObstacles(storages, job)),
        ...spaceObstacles(storages, jobs),
        ...designs.flatMap(({ profile: { bridge } }) => names.includes(bridge) ? [] : [`has no bridge ${bridge}. ${choices(names)}`]),
    ];
    return [...(0,collections/* unique */.Am)(messages).map((message) => ({ subject: `proxmox.hosts.${place.name}`, message })), ...ofVms.flat()];
}
const choices = (names) => `The token sees ${(0,system_text/* orList */.A3)(names) || 'none'}.`;
async function needsOf(estate, { key, verb, place, vm, design }) {
    const id = verb === 'create' ? design?.wish.id : vm?.id;
    const path = id === undefined ? '/vms' : `/vms/${id}`;
    if (verb === 'delete')
        return on(path, 'VM.PowerMgmt', 'VM.Allocate');
    const toFind = verb !== 'adjust' && wishOf(estate, key)?.node.leased ? await toAskAgent(place, path) : [];
    if (!design || verb === 'power-on')
        return [...on(path, 'VM.PowerMgmt'), ...toFind];
    if (verb === 'create')
        return [...toCreate(path, place, design), ...toFind];
    const changes = vm ? changesOf(design, vm) : [];
    return [...toConfigure(path, design), ...changes.flatMap(({ set }) => toSet(set)), ...toFind];
}
async function vmObstacles(estate, { verb, place, vm, design }) {
    if (verb === 'delete' && vm?.config.protection === '1') {
        return [`${(0,proxmox_vm/* titleOf */.Gg)(vm)} is protected, so it cannot be deleted. Lift that: qm set ${vm.id} --protection 0`];
    }
    if (verb !== 'create' || !design)
        return [];
    const { id } = design.wish;
    const isOwn = vm !== undefined && vm.id === id && vm.place.realm === place.realm;
    return [
        ...(id === undefined || isOwn || (await isFree(place, id))
            ? []
            : [`the ID ${id} is held by another VM on ${place.name}. Choose another vm-id.`]),
        ...(await templateObstacles(estate, place, design)),
    ];
}
async function templateObstacles({ vms }, place, { profile }) {
    const { template, storage, disk, diskIsGiven } = profile;
    if (!template)
        return [];
    const source = vms.find((vm) => vm.id === template && vm.place.realm === place.realm && vm.config.template === '1');
    if (!source)
        return [`${place.name} has no template ${template}.`];
    const { size = 0, storage: home = '' } = (0,proxmox_vm/* bootDiskOf */.RM)(source.config) ?? {};
    // Proxmox clones to another node only from a shared storage, and only onto one.
    const storages = source.place.node === place.node ? undefined : await storagesOn(source.place);
    const isLocal = (name) => storages?.get(name)?.shared === false;
    const obstacle = isLocal(home)
        ? `whose storage ${home} is not shared`
        : isLocal(storage) && `and the VM's storage ${storage} is not shared`;
    return [
        ...(obstacle
            ? [
                `the template is ${(0,proxmox_vm/* titleOf */.Gg)(source)}, ${obstacle}, so it cannot be cloned to ${place.name}. ` +
                    'Give each host a template of its own, or use an image.',
            ]
            : []),
        ...(diskIsGiven && size > disk
            ? [`the template's disk has ${(0,values/* formatSize */.Xq)(size)}, and a disk never shrinks. Ask for at least that.`]
            : []),
    ];
}
function storageObstacles(storages, { verb, design }) {
    if (verb !== 'create' || !design)
        return [];
    const { storage, template, 'image-storage': imageStorage } = design.profile;
    const uses = [[storage, 'images'], ...(template ? [] : [[imageStorage, 'import']])];
    return uses.flatMap(([name, content]) => {
        const found = storages.get(name);
        if (!found)
            return [`has no storage ${name}. ${choices([...storages.keys()])}`];
        if (!found.active)
            return [`its storage ${name} is not active.`];
        const remedy = `pvesm set ${name} --content ${[...found.content, content].join()}`;
        return found.content.includes(content)
            ? []
            : [`its storage ${name} does not take the content "${content}". Choose another, or run: ${remedy}`];
    });
}
/** A thin pool that runs full corrupts every disk on it, so what the disks may grow to is counted. */
function spaceObstacles(storages, jobs) {
    const claims = jobs.flatMap(({ key, verb, vm, design }) => {
        if (!design || design.profile.overcommit || (verb !== 'create' && verb !== 'adjust'))
            return [];
        const present = vm && (0,proxmox_vm/* bootDiskOf */.RM)(vm.config);
        const storage = verb === 'create' ? design.profile.storage : (present?.storage ?? '');
        const mib = design.profile.disk - (present?.storage === storage ? present.size : 0);
        return mib > 0 ? [{ key, storage, mib }] : [];
    });
    return [...(0,collections/* groupBy */.$z)(claims, ({ storage }) => storage)].flatMap(([name, group]) => {
        const [needed, free] = [group.reduce((sum, { mib }) => sum + mib, 0), storages.get(name)?.freeMib ?? Infinity];
        const who = (0,system_text/* andList */.cM)(group.map(({ key }) => key));
        return needed > free
            ? [
                `its storage ${name} has ${(0,values/* formatSize */.Xq)(free)} free, and ${who} would need ${(0,values/* formatSize */.Xq)(needed)}. Make room, or set overcommit: true.`,
            ]
            : [];
    });
}

;// CONCATENATED MODULE: ./.compiled/machines/proxmox/tasks.js
// Proxmox does all that takes time in tasks, which go on whether or not anybody waits for them.



const BUSY = /can't lock file|lock request timeout|VM is locked \((backup|snapshot|migrate)/;
const OWN_TYPES = /^(qm(create|clone|config|destroy|start|shutdown)|resize|download)$/;
const LOG_LINES = 12;
/** Makes a call, follows its task to the end if it starts one, and tries again as long as a lock is in the way. */
async function carryOut(run, { subject, api, method, path, parameters = {} }) {
    await (0,wait/* waitFor */.fm)(run, subject, api.name, async () => {
        try {
            const answer = await api.call(method, path, parameters);
            if (typeof answer === 'string' && answer.startsWith('UPID:'))
                await follow(run, subject, api, answer);
        }
        catch (error) {
            throw BUSY.test((0,errors/* messageOf */.bD)(error).split('\n')[0] ?? '') ? error : new wait/* Hopeless */.ml((0,errors/* messageOf */.bD)(error), { cause: error });
        }
    });
}
function tasks_describe(upid) {
    const [, node = '', , , , type = ''] = upid.split(':');
    return { path: `/nodes/${node}/tasks/${encodeURIComponent(upid)}`, title: `the task ${type} on ${node}` };
}
function awaitEnd(run, subject, api, upid) {
    const { path, title } = tasks_describe(upid);
    return (0,wait/* waitFor */.fm)(run, subject, title, async () => {
        const { status, exitstatus = '' } = await api.get(`${path}/status`);
        if (status !== 'stopped')
            throw new Error('it is still running');
        return exitstatus;
    });
}
async function follow(run, subject, api, upid) {
    const { path, title } = tasks_describe(upid);
    const result = await awaitEnd(run, subject, api, upid);
    if (result === 'OK')
        return;
    const lines = await api.get(`${path}/log`, { limit: 0 }).catch(() => []);
    const log = lines.map(({ t }) => t);
    if (!result.startsWith('WARNINGS:')) {
        throw new Error(`${title} failed: ${result}\nThe end of its log:\n${(0,system_text/* lastLines */.w$)(log.join('\n'), LOG_LINES).replace(/^/gm, '  ')}`);
    }
    for (const line of log.filter((said) => said.startsWith('WARN')))
        run.progress.say(subject, `${title} says: ${line}`);
}
/** A VM that is being made has no name yet, so a run that did not wait for it would make a second. */
async function awaitOwnTasks(run, api, node) {
    const tasks = await api.get(`/nodes/${node}/tasks`, {
        source: 'active',
        limit: 1000,
    });
    const own = tasks.filter(({ upid, type }) => upid.endsWith(`:${api.tokenId}:`) && OWN_TYPES.test(type));
    await Promise.all(own.map(({ upid }) => awaitEnd(run, api.name, api, upid)));
}

// EXTERNAL MODULE: external "node:path/posix"
var posix_ = __webpack_require__(53916);
// EXTERNAL MODULE: ./.compiled/system/downloads/source.js
var downloads_source = __webpack_require__(69052);
;// CONCATENATED MODULE: ./.compiled/machines/proxmox/images.js




/** The file is named after its digest, or else its URL, so a new image never takes the place of an old one. */
async function provideImage(run, mirror, { api, node, name }, { subject, image: { url, sha256, sha512 }, storage }) {
    const checksum = sha256 ?? sha512;
    const ending = (0,posix_.extname)(new URL(url).pathname);
    const filename = `homelab-k8s-${(checksum ?? (0,system_text/* sha256 */.sc)(url)).slice(0, 16)}${['.raw', '.vmdk'].includes(ending) ? ending : '.qcow2'}`;
    const [path, volume] = [`/nodes/${node}/storage/${storage}`, `${storage}:import/${filename}`];
    const present = await api.get(`${path}/content`, { content: 'import' });
    if (present.some(({ volid }) => volid === volume))
        return volume;
    const source = (0,downloads_source/* isUrl */.gU)(mirror) && !url.startsWith(mirror) ? (0,downloads_source/* locate */.x5)(url, mirror) : url;
    const check = checksum && { checksum, 'checksum-algorithm': sha256 ? 'sha256' : 'sha512' };
    run.progress.say(name, `downloading ${url}`);
    const parameters = { url: source, content: 'import', filename, ...check };
    await carryOut(run, { subject, api, method: 'POST', path: `${path}/download-url`, parameters });
    return volume;
}

;// CONCATENATED MODULE: ./.compiled/machines/proxmox/workshop.js











const SHUTDOWN_SECONDS = 120;
class Workshop {
    run;
    supplies;
    ids = new Ids();
    queues = new Map();
    constructor(run, supplies) {
        this.run = run;
        this.supplies = supplies;
    }
    async create(estate, wish) {
        const { cluster } = estate.options;
        const { key, node } = wish;
        const plot = plotOf(estate, wish);
        const begun = estate.found.get(key);
        const place = begun?.place ?? estate.places.get(plot.host);
        if (!place)
            throw new Error(estate.down.get(plot.host));
        const design = designOf(estate, wish, plot.host);
        const id = begun?.id ?? (await this.ids.choose(estate, place, wish, plot.id));
        const marker = { cluster, name: key, role: node.role, id, host: plot.host, finished: false };
        if (!begun)
            await this.begin(estate, design, { place, id }, marker, plot.mac);
        const vm = await readVm(place, id);
        if ((0,proxmox_vm/* markerOf */.we)(vm, cluster)?.name !== key)
            throw new Error(`VM ${id} has been taken by somebody else`);
        const { storage, template } = design.profile;
        if (template ?? begun) {
            const settings = settingsFor(design, plot.mac, this.supplies.runnerKeys, vm.config);
            await this.inTurn(place, storage, () => this.order(key, vm, 'POST', '/config', settings));
        }
        await this.apply(key, vm, changeOfDisk(design.profile, vm));
        await this.order(key, vm, 'PUT', '/config', { description: (0,proxmox_vm/* formatMarker */.gJ)({ ...marker, finished: true }) });
        return this.start(key, vm);
    }
    /** A run that died may have left it with a size that cannot start, and that the settings have since taken back. */
    async powerOn(key, vm, changes) {
        try {
            return await this.start(key, vm);
        }
        catch (error) {
            if (changes.length === 0)
                throw error;
            await this.apply(key, vm, changes);
            return this.start(key, vm);
        }
    }
    async resize(key, vm, changes) {
        // Set first, so that what Proxmox refuses leaves the machine running.
        await this.apply(key, vm, changes);
        await this.shutDown(key, vm);
        try {
            return await this.start(key, vm);
        }
        catch (error) {
            const outcome = await this.apply(key, vm, [undoing(changes, vm)])
                .then(() => this.start(key, vm))
                .then(() => 'It was started again as it was before.', (second) => `Nor does it start as it was before: ${(0,errors/* messageOf */.bD)(second)}`);
            throw new Error(`${(0,errors/* messageOf */.bD)(error)}\n${outcome}`, { cause: error });
        }
    }
    async start(key, vm) {
        if (!(await readVm(vm.place, vm.id)).running)
            await this.order(key, vm, 'POST', '/status/start');
        return readVm(vm.place, vm.id);
    }
    async shutDown(key, vm) {
        if (!(await readVm(vm.place, vm.id)).running)
            return;
        await this.order(key, vm, 'POST', '/status/shutdown', { timeout: SHUTDOWN_SECONDS, forceStop: true });
        // For a VM under Proxmox's HA manager, the task only files the request.
        await (0,wait/* waitFor */.fm)(this.run, key, `${(0,proxmox_vm/* titleOf */.Gg)(vm)} to stop`, async () => {
            if ((await readVm(vm.place, vm.id)).running)
                throw new Error('it is still running');
        });
    }
    async apply(key, vm, changes) {
        const settings = changes.reduce((all, { set }) => ({ ...all, ...set }), {});
        if (Object.keys(settings).length > 0)
            await this.order(key, vm, 'POST', '/config', settings);
        for (const { grow } of changes) {
            if (grow)
                await this.onItsStorage(vm, () => this.order(key, vm, 'PUT', '/resize', grow));
        }
    }
    /** Proxmox frees only the volumes that the VM owns, and those of the CSI driver belong to another ID. */
    async delete(key, vm) {
        await this.shutDown(key, vm);
        await this.onItsStorage(vm, () => this.order(key, vm, 'DELETE', '', { purge: true }));
        this.ids.release(vm);
    }
    async begin(estate, design, { place, id }, marker, mac) {
        const { wish, profile } = design;
        const named = { name: wish.key, description: (0,proxmox_vm/* formatMarker */.gJ)(marker) };
        const template = estate.vms.find((vm) => vm.id === profile.template && vm.place.realm === place.realm);
        if (template) {
            const target = template.place.node === place.node ? undefined : place.node;
            const clone = { ...named, newid: id, full: true, storage: profile.storage, target };
            return this.inTurn(place, profile.storage, () => this.order(wish.key, template, 'POST', '/clone', clone));
        }
        const system = await this.supplies.diskImageFor?.(wish.key);
        const image = system ?? profile.image;
        if (!image)
            throw new Error(`there is no template ${profile.template ?? ''}`);
        const storage = profile['image-storage'];
        const volume = await this.inTurn(place, storage, () => provideImage(this.run, this.supplies.mirror ?? '', place, { subject: wish.key, image, storage }));
        const parameters = {
            vmid: id,
            ...hardwareFor(profile, volume, system),
            ...settingsFor(design, mac, this.supplies.runnerKeys),
            ...named,
        };
        const order = { subject: wish.key, api: place.api, path: `/nodes/${place.node}/qemu`, parameters };
        return this.inTurn(place, profile.storage, () => carryOut(this.run, { ...order, method: 'POST' }));
    }
    order(subject, vm, method, below, parameters) {
        return carryOut(this.run, { subject, api: vm.place.api, method, path: (0,proxmox_vm/* pathOf */.XM)(vm) + below, parameters });
    }
    onItsStorage(vm, work) {
        return this.inTurn(vm.place, (0,proxmox_vm/* bootDiskOf */.RM)(vm.config)?.storage ?? '', work);
    }
    /** A storage has one lock, for which Proxmox waits only ten seconds. */
    async inTurn(place, storage, work) {
        const isShared = (await storagesOn(place)).get(storage)?.shared;
        const name = [place.realm, isShared ? '' : place.node, storage].join('/');
        const turn = (this.queues.get(name) ?? Promise.resolve()).then(work, work);
        this.queues.set(name, turn);
        return turn;
    }
}

;// CONCATENATED MODULE: ./.compiled/machines/proxmox/proxmox.js











class Proxmox {
    run;
    options;
    apis;
    workshop;
    surveyed;
    constructor(run, options) {
        this.run = run;
        this.options = options;
        this.apis = [...options.hosts].map(([name, host]) => new ProxmoxApi(run, name, host));
        this.workshop = new Workshop(run, options);
    }
    async survey(remembered) {
        const { cluster, wishes } = this.options;
        const ids = [
            ...wishes.map(({ id }) => id).filter(collections/* isDefined */.O9),
            ...[...remembered.values()].map(({ id }) => Number(id)),
        ];
        const inventory = await takeInventory(this.apis, (0,proxmox_vm/* tagOf */.cO)(cluster), { ids, names: wishes.map(({ key }) => key) });
        this.run.signal.throwIfAborted();
        const seen = estateOf(this.options, inventory, remembered);
        const stateIsLost = this.surveyed?.stateIsLost ?? (remembered.size === 0 && seen.found.size > 0);
        const estate = (this.surveyed = { ...seen, stateIsLost });
        const found = await Promise.all([...estate.found].map(([key, vm]) => this.withLease(describeVm(estate, key, vm))));
        return [
            ...found,
            ...wishes.filter(({ key }) => !estate.found.has(key)).map((wish) => describeAbsent(estate, wish)),
        ];
    }
    async settle() {
        const { places } = await reach(this.apis);
        const own = [...places.values()].filter(({ name, api }) => name === api.name);
        await Promise.all(own.map(({ api, node }) => awaitOwnTasks(this.run, api, node)));
    }
    preflight(work) {
        return preflight_preflight(this.estate, work);
    }
    async perform(work) {
        const { estate } = this;
        const vm = await this.bringAbout(work);
        if (vm)
            estate.found.set(work.key, vm);
        else
            estate.found.delete(work.key);
        return vm && describeVm(estate, work.key, vm);
    }
    leaseOf(key) {
        const wish = wishOf(this.estate, key);
        return leaseOf(this.vmOf(key), wish?.vm.existing ? undefined : wish && (0,wishes/* profileOf */.dp)(this.options, wish, wish.host).subnet);
    }
    async bringAbout({ verb, key }) {
        const { estate, workshop } = this;
        const wish = wishOf(estate, key);
        if (verb === 'create' && wish)
            return workshop.create(estate, wish);
        const vm = await this.readAgain(key);
        if (verb === 'delete') {
            estate.remembered.set(key, traitsOf(vm));
            await workshop.delete(key, vm);
            return undefined;
        }
        const design = designFor(estate, key, vm);
        const changes = (effect) => design ? changesOf(design, vm).filter((one) => one.effect === effect) : [];
        if (verb === 'adjust') {
            await workshop.apply(key, vm, changes('live'));
            return readVm(vm.place, vm.id);
        }
        return verb === 'resize'
            ? workshop.resize(key, vm, changes('reboot'))
            : workshop.powerOn(key, vm, changes('reboot'));
    }
    /** Much time may have passed since the survey, and its ID with it to another VM. */
    async readAgain(key) {
        const surveyed = this.vmOf(key);
        const vm = await readVm(surveyed.place, surveyed.id);
        if ((0,proxmox_vm/* identityOf */.cu)(vm) !== (0,proxmox_vm/* identityOf */.cu)(surveyed)) {
            throw new Error(`${(0,proxmox_vm/* titleOf */.Gg)(vm)} is another VM by now, and was left alone`);
        }
        return vm;
    }
    async withLease(machine) {
        const wish = wishOf(this.estate, machine.key);
        if (machine.state !== 'on' || machine.address !== undefined || (wish && !wish.node.leased))
            return machine;
        return this.leaseOf(machine.key).then((address) => ({ ...machine, address }), (error) => ({
            ...machine,
            cause: `its address cannot be read from its guest agent: ${(0,errors/* messageOf */.bD)(error)}`,
        }));
    }
    get estate() {
        if (!this.surveyed)
            throw new Error('the machines have not been surveyed');
        return this.surveyed;
    }
    vmOf(key) {
        const vm = this.estate.found.get(key);
        if (!vm)
            throw new Error('its VM was not found');
        return vm;
    }
}

// EXTERNAL MODULE: ./node_modules/ssh2/lib/index.js
var lib = __webpack_require__(85472);
;// CONCATENATED MODULE: ./.compiled/system/ssh/public-keys.js

/** The lines of an authorized_keys file that would let this identity in. */
async function publicKeysOf(identity) {
    const keys = identity.type === 'publickey' ? [identity.key] : await keysInAgent(identity.agent);
    return keys.map((key) => `${key.type} ${key.getPublicSSH().toString('base64')} homelab-k8s`);
}
/** An agent that does not work is reported when it is used to log in. */
function keysInAgent(socket) {
    return new Promise((resolve) => {
        lib.createAgent(socket).getIdentities((_error, keys = []) => resolve(keys));
    });
}

;// CONCATENATED MODULE: ./.compiled/commands/fleet.js




async function fleetOf(context, ssh, distribution, records) {
    const { run, spec, proxmox, talos, settings } = context;
    if (!proxmox)
        return undefined;
    const { identity, hostKeys } = ssh.options;
    const diskImageFor = async (key) => {
        const node = spec.nodes.find(({ machine }) => machine === key);
        return node && distribution.diskImageFor?.(node);
    };
    const source = new Proxmox(run, {
        ...proxmox,
        cluster: spec.name,
        mirror: settings.mirror,
        ...(distribution.diskImageFor ? { runnerKeys: [], diskImageFor } : { runnerKeys: await publicKeysOf(identity) }),
    });
    const doorway = {
        pinOf: hostKeys.pinOf.bind(hostKeys),
        setPin: hostKeys.setPin.bind(hostKeys),
        knock: ssh.knock.bind(ssh),
        systemPort: talos && TALOS_PORT,
    };
    return new fleet/* Fleet */.P(source, doorway, records);
}

// EXTERNAL MODULE: ./.compiled/commands/places.js + 2 modules
var places = __webpack_require__(85624);
;// CONCATENATED MODULE: ./.compiled/commands/site.js
// What the commands that reach the cluster have in common. This is where the implementations are chosen.














function sshAccessOf({ settings, environment }, pins) {
    const { 'ssh-private-key': privateKey, 'ssh-jump': jump } = settings;
    const agent = environment.SSH_AUTH_SOCK;
    if (privateKey === undefined && !agent && settings.distribution !== 'talos') {
        (0,errors/* refuse */.TR)('ssh-private-key', 'is required, since no SSH agent is running.');
    }
    return {
        privateKey,
        passphrase: settings['ssh-key-passphrase'],
        agent,
        knownHosts: settings['ssh-known-hosts'] ?? [],
        pins,
        jump: jump && { ...jump, user: jump.user ?? settings['ssh-user'] },
    };
}
async function atSite(context, work) {
    const { settings, spec, run } = context;
    const access = sshAccessOf(context, {});
    run.progress.enter('Read the state');
    const location = (0,places/* stateLocation */.vJ)(settings);
    const workspace = await context.pulumi.workspace({ ...location, project: stacks_state/* BOOTSTRAP_PROJECT */.db });
    const state = await (0,stacks_state/* readState */.un)(workspace, spec.name);
    for (const secret of Object.values(state.secrets ?? {}))
        run.redactor.add(secret);
    run.progress.say('state', `${state.exists ? 'found' : 'there is none yet'} for ${spec.name} in ${location.backend}`);
    const ssh = (0,ssh_access/* openPool */.x)({ ...access, pins: state.pins }, { sudoPassword: settings['sudo-password'], signal: run.signal });
    const lease = new cluster_lease/* Lease */.nD(run);
    try {
        const distribution = await distributionOf(context, ssh, state);
        const cluster = {
            fleet: await fleetOf(context, ssh, distribution, state.machines),
            ...{ spec, run, distribution, goal: { kind: 'up' }, guards: addons/* storageGuards */.u8 },
            storeBackup: (backup, occasion) => (0,places/* storeBackup */.A1)(context, backup, occasion),
        };
        return await work({ context, workspace, state, ssh, cluster, lease });
    }
    finally {
        await lease.release();
        ssh.close();
    }
}
/** The same, and once more if the run that held the lock before this one has changed things. */
async function changingSite(context, work) {
    try {
        return await atSite(context, work);
    }
    catch (error) {
        if (!(error instanceof stacks_state/* StateMoved */.zX))
            throw error;
        return atSite(context, work);
    }
}
function towards(site, goal) {
    return { ...site, cluster: { ...site.cluster, goal } };
}
async function survey({ context, cluster, state }, reach) {
    const situation = assess(cluster, await takeSurvey(cluster, state, reach));
    context.outcome.nodes = situation.survey.nodes.map(report/* surveyedNode */.qb);
    return situation;
}
async function site_carryOut({ context: { outcome }, cluster, state, lease }, situation) {
    const last = await converge({ cluster, remembered: state, lease, ledger: outcome.ledger }, situation);
    outcome.nodes = last.survey.nodes.map(report/* surveyedNode */.qb);
    return last;
}
function tellSurvey({ context }, { survey }) {
    for (const node of (0,surveyed/* everyone */.sz)(survey)) {
        const listing = survey.leavers.includes(node) ? ', not listed' : '';
        context.run.progress.say(node.name, `${node.spec.leased ? 'DHCP' : node.spec.address}, ${condition(node)}${listing}`);
    }
}
function condition({ facts, absence, registration, machine }) {
    if ((0,source/* isUnmade */.h)(machine))
        return 'no machine yet';
    if (machine?.state === 'off')
        return 'off';
    if (!facts) {
        const absences = {
            away: 'away',
            silent: 'no answer',
            gone: 'gone',
            'locked-out': 'cannot be used',
            'new-key': 'a new host key',
        };
        return absences[absence?.kind ?? 'silent'];
    }
    if (facts.holds !== 'data') {
        return { nothing: 'empty', unfinished: 'half set up', 'lost-data': 'its data is missing' }[facts.holds];
    }
    const readiness = registration ? (registration.notReady === undefined ? ', Ready' : ', NotReady') : '';
    return `${facts.version ?? 'no version'}, ${facts.running ? 'running' : 'not running'}${readiness}`;
}
/** Checks the cluster's health, and notes its fresh credentials in the outcome. */
async function checkHealth({ context: { run, spec, outcome }, ssh, cluster }, options) {
    const { live, errors, findings } = await (0,checkup/* checkUp */.gG)(run, { ...options, spec, dial: (target) => ssh.dial(target) });
    outcome.errors.push(...errors);
    outcome.findings.push(...findings);
    if (!live)
        return;
    outcome.live = {
        ...live,
        pins: ssh.options.hostKeys.pins,
        system: await cluster.distribution.credentials?.(live.record.nodes),
    };
    outcome.nodes = (0,report/* registeredNodes */.GN)(live.registrations, outcome.nodes);
    run.progress.say('cluster', `the API answers at ${live.access.endpoint}`);
}


/***/ }),

/***/ 1498:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   b: () => (/* binding */ blueprintOf)
/* harmony export */ });
/* harmony import */ var _cluster_spec_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(6857);
/* harmony import */ var _system_address_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(92583);
/* harmony import */ var _keys_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(10605);
/* harmony import */ var _paths_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(69429);
/* harmony import */ var _settings_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(79960);





function blueprintOf(cluster, options, node) {
    const { settings, nodeConfigs } = options;
    const own = nodeConfigs.get((0,_cluster_spec_js__WEBPACK_IMPORTED_MODULE_0__/* .keyOf */ .TN)(node)) ?? {};
    const config = node.role === 'control-plane'
        ? (0,_settings_js__WEBPACK_IMPORTED_MODULE_3__/* .mergeConfigs */ .SV)(serverDefaults(cluster), snapshotConfig(options.snapshots), settings.config, settings['control-planes'], own, componentsOff(cluster))
        : (0,_settings_js__WEBPACK_IMPORTED_MODULE_3__/* .mergeConfigs */ .SV)(withoutServerKeys(settings.config), settings.workers, own);
    return { cluster, node, options, config, dataDir: String(config['data-dir'] ?? _paths_js__WEBPACK_IMPORTED_MODULE_4__/* .DEFAULT_DATA_DIR */ .T6) };
}
function serverDefaults({ podCidrs, cni }) {
    // Pods with private IPv6 addresses reach the outside only through NAT.
    const privateIpv6 = podCidrs.some((cidr) => (0,_system_address_js__WEBPACK_IMPORTED_MODULE_1__/* .familyOf */ .Ap)(cidr) === 'IPv6' && /^f[cd]/.test(cidr));
    return privateIpv6 && cni === 'flannel' ? { 'flannel-ipv6-masq': true } : {};
}
function snapshotConfig({ schedule, keep, s3 }) {
    return {
        ...(schedule !== undefined && { 'etcd-snapshot-schedule-cron': schedule }),
        ...(keep !== undefined && { 'etcd-snapshot-retention': keep }),
        ...(s3 && {
            'etcd-s3': true,
            'etcd-s3-bucket': s3.bucket,
            'etcd-s3-folder': `${s3.prefix}k3s`,
            'etcd-s3-region': s3.region,
            'etcd-s3-access-key': s3.accessKey,
            'etcd-s3-secret-key': s3.secretKey,
            ...(s3.endpoint && { 'etcd-s3-endpoint': s3.endpoint.host }),
            ...(s3.endpoint?.protocol === 'http:' && { 'etcd-s3-insecure': true }),
        }),
    };
}
function componentsOff({ cni, disabled }) {
    const packaged = disabled.filter((component) => component !== 'kube-proxy' && component !== 'cloud-controller');
    return {
        ...(cni !== 'flannel' && { 'flannel-backend': 'none', 'disable-network-policy': true }),
        ...(disabled.includes('kube-proxy') && { 'disable-kube-proxy': true }),
        ...(disabled.includes('cloud-controller') && { 'disable-cloud-controller': true }),
        ...(packaged.length > 0 && { disable: packaged }),
    };
}
// An agent may refuse to start on a server's key, and some of them are secrets that a worker has no use for.
function withoutServerKeys(config) {
    return Object.fromEntries(Object.entries(config).filter(([key]) => !_keys_js__WEBPACK_IMPORTED_MODULE_2__/* .SERVER_ONLY_KEYS */ .yR.includes(key)));
}


/***/ }),

/***/ 10605:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   GR: () => (/* binding */ SECRET_KEYS),
/* harmony export */   J1: () => (/* binding */ OWNED_KEYS),
/* harmony export */   TQ: () => (/* binding */ AGENT_KEYS),
/* harmony export */   bK: () => (/* binding */ SHARED_SERVER_KEYS),
/* harmony export */   yR: () => (/* binding */ SERVER_ONLY_KEYS)
/* harmony export */ });
// The keys of k3s's config.yaml, from its pkg/cli/cmds/server.go and agent.go.
const words = (text) => text.trim().split(/\s+/);
const AGENT_KEYS = words(`
  airgap-extra-registry alsologtostderr bind-address container-runtime-endpoint data-dir debug default-runtime
  disable-apiserver-lb disable-default-registry-endpoint docker enable-pprof flannel-cni-conf flannel-conf
  image-credential-provider-bin-dir image-credential-provider-config image-service-endpoint kube-proxy-arg kubelet-arg
  lb-server-port log node-external-dns node-external-ip node-internal-dns nonroot-devices pause-image
  prefer-bundled-bin protect-kernel-defaults resolv-conf selinux snapshotter v vmodule vpn-auth vpn-auth-file`);
/** Servers that disagree on one of these refuse each other, or undo each other's work. */
const SHARED_SERVER_KEYS = words(`
  cluster-dns cluster-domain disable disable-cloud-controller disable-helm-controller disable-kube-proxy
  disable-network-policy egress-selector-mode embedded-registry flannel-backend flannel-external-ip flannel-ipv6-masq
  secrets-encryption secrets-encryption-provider supervisor-metrics`);
const SERVER_ONLY_KEYS = [
    ...SHARED_SERVER_KEYS,
    ...words(`
    advertise-address advertise-port apiserver-bind-address default-local-storage-path disable-controller-manager
    disable-scheduler etcd-arg etcd-disable-snapshots etcd-expose-metrics etcd-s3 etcd-s3-access-key etcd-s3-bucket
    etcd-s3-bucket-lookup-type etcd-s3-config-secret etcd-s3-endpoint etcd-s3-endpoint-ca etcd-s3-folder
    etcd-s3-insecure etcd-s3-proxy etcd-s3-region etcd-s3-retention etcd-s3-secret-key etcd-s3-session-token
    etcd-s3-skip-ssl-verify etcd-s3-timeout etcd-snapshot-compress etcd-snapshot-dir etcd-snapshot-name
    etcd-snapshot-reconcile-interval etcd-snapshot-retention etcd-snapshot-schedule-cron helm-controller-arg
    helm-job-image kube-apiserver-arg kube-cloud-controller-arg kube-cloud-controller-manager-arg kube-controller-arg
    kube-controller-manager-arg kube-scheduler-arg service-node-port-range servicelb-namespace system-default-registry
    tls-san-security write-kubeconfig-group write-kubeconfig-mode`),
];
const SECRET_KEYS = words('etcd-s3-access-key etcd-s3-secret-key etcd-s3-session-token vpn-auth');
const ownedAs = (advice, keys) => words(keys).map((key) => [key, advice]);
/** Keys that this tool sets or relies on, each with what to do instead. */
const OWNED_KEYS = new Map([
    ...ownedAs('use k3s-token', 'token t token-file'),
    ...ownedAs('the agent token is generated', 'agent-token agent-token-file'),
    ...ownedAs('founding and joining are planned on each run', 'server s cluster-init cluster-reset cluster-reset-restore-path'),
    ...ownedAs("use the node's name", 'node-name with-node-id'),
    ...ownedAs("use the node's node-ip", 'node-ip i'),
    ...ownedAs("use the node's interface", 'flannel-iface'),
    ...ownedAs("use the node's labels", 'node-label'),
    ...ownedAs("use the node's taints", 'node-taint'),
    ...ownedAs('use api-names', 'tls-san'),
    ...ownedAs('use pod-cidr', 'cluster-cidr'),
    ...ownedAs('use service-cidr', 'service-cidr'),
    ...ownedAs('use k3s.registries', 'private-registry'),
    ...ownedAs('write it as data-dir', 'd'),
    ...ownedAs('the API is on port 6443', 'https-listen-port supervisor-port apiserver-port'),
    ...ownedAs("the files stay at k3s's own paths", 'config c write-kubeconfig o'),
    ...ownedAs('every control plane runs embedded etcd, the API server and a kubelet, as root', 'datastore-endpoint datastore-cafile datastore-certfile datastore-keyfile kine-tls disable-etcd disable-apiserver disable-agent rootless'),
]);


/***/ }),

/***/ 86902:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Nx: () => (/* binding */ interfaceSlug),
/* harmony export */   d4: () => (/* binding */ kubeVipDaemonSet),
/* harmony export */   hC: () => (/* binding */ INTERFACE_LABEL),
/* harmony export */   nj: () => (/* binding */ kubeVipAccess)
/* harmony export */ });
/* harmony import */ var _cluster_kube_vip_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(49229);
/* harmony import */ var _cluster_spec_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(6857);
/* harmony import */ var _system_address_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(92583);
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(89092);
// kube-vip announces the API's address by ARP or NDP, from whichever control plane holds its Lease.




const NAME = 'homelab-k8s-kube-vip';
const NAMESPACE = 'kube-system';
/**
 * Control planes may name their interfaces differently, and a DaemonSet has one setting for all its pods. So there is
 * one DaemonSet for each name, and this label says which runs on a node. No node's files then depend on another node.
 */
const INTERFACE_LABEL = 'homelab-k8s/vip-interface';
/** An interface's name, fit for a label, an object and a file. */
function interfaceSlug(name) {
    return /^[a-z0-9]+$/.test(name) ? name : `link-${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_2__/* .sha256 */ .sc)(name).slice(0, 8)}`;
}
function kubeVipAccess() {
    const apiVersion = 'rbac.authorization.k8s.io/v1';
    const metadata = { name: NAME, namespace: NAMESPACE };
    const subjects = [{ kind: 'ServiceAccount', ...metadata }];
    const roleRef = (kind) => ({ apiGroup: 'rbac.authorization.k8s.io', kind, name: NAME });
    const leases = {
        apiGroups: ['coordination.k8s.io'],
        resources: ['leases'],
        verbs: ['get', 'list', 'watch', 'create', 'update'],
    };
    const nodes = { apiGroups: [''], resources: ['nodes'], verbs: ['get', 'list', 'watch'] };
    return [
        { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
        { apiVersion, kind: 'Role', metadata, rules: [leases] },
        { apiVersion, kind: 'RoleBinding', metadata, roleRef: roleRef('Role'), subjects },
        { apiVersion, kind: 'ClusterRole', metadata: { name: NAME }, rules: [nodes] },
        { apiVersion, kind: 'ClusterRoleBinding', metadata: { name: NAME }, roleRef: roleRef('ClusterRole'), subjects },
    ];
}
function kubeVipDaemonSet(address, interfaceName) {
    const slug = interfaceSlug(interfaceName);
    const labels = { 'app.kubernetes.io/name': 'kube-vip', 'app.kubernetes.io/instance': `api-${slug}` };
    const variables = {
        address,
        port: String(_cluster_spec_js__WEBPACK_IMPORTED_MODULE_0__/* .API_PORT */ .lL),
        vip_interface: interfaceName,
        vip_arp: 'true',
        vip_leaderelection: 'true',
        cp_enable: 'true',
        cp_namespace: NAMESPACE,
        // Through its own node's API server: when that one fails, it cannot renew the Lease, and the address moves on.
        KUBERNETES_SERVICE_HOST: (0,_system_address_js__WEBPACK_IMPORTED_MODULE_1__/* .familyOf */ .Ap)(address) === 'IPv6' ? '::1' : '127.0.0.1',
        KUBERNETES_SERVICE_PORT: String(_cluster_spec_js__WEBPACK_IMPORTED_MODULE_0__/* .API_PORT */ .lL),
    };
    return {
        apiVersion: 'apps/v1',
        kind: 'DaemonSet',
        metadata: { name: `kube-vip-api-${slug}`, namespace: NAMESPACE, labels },
        spec: {
            selector: { matchLabels: labels },
            template: {
                metadata: { labels },
                spec: {
                    serviceAccountName: NAME,
                    priorityClassName: 'system-cluster-critical',
                    hostNetwork: true,
                    nodeSelector: { [INTERFACE_LABEL]: slug },
                    tolerations: [{ operator: 'Exists' }],
                    containers: [{ name: 'kube-vip', ...(0,_cluster_kube_vip_js__WEBPACK_IMPORTED_MODULE_3__/* .kubeVipContainer */ .C)(variables) }],
                },
            },
        },
    };
}


/***/ }),

/***/ 80763:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Lj: () => (/* binding */ formatRestoreMark),
/* harmony export */   gJ: () => (/* binding */ formatMarker),
/* harmony export */   gr: () => (/* binding */ readRestoreMark),
/* harmony export */   lz: () => (/* binding */ MARKER_FORMAT),
/* harmony export */   t7: () => (/* binding */ readMarker),
/* harmony export */   xV: () => (/* binding */ isFromNewerRelease)
/* harmony export */ });
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(9691);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(2150);


const MARKER_FORMAT = 1;
const marker = zod__WEBPACK_IMPORTED_MODULE_1__/* .object */ .Ikc({
    format: zod__WEBPACK_IMPORTED_MODULE_1__/* .literal */ .euz(MARKER_FORMAT),
    cluster: zod__WEBPACK_IMPORTED_MODULE_1__/* .string */ .YjP(),
    name: zod__WEBPACK_IMPORTED_MODULE_1__/* .string */ .YjP(),
    role: zod__WEBPACK_IMPORTED_MODULE_1__/* ["enum"] */ .k5n(['control-plane', 'worker']),
    vip: zod__WEBPACK_IMPORTED_MODULE_1__/* .string */ .YjP().optional(),
    nodeIp: zod__WEBPACK_IMPORTED_MODULE_1__/* .string */ .YjP(),
    /** Of the other family, in a dual-stack cluster. */
    secondIp: zod__WEBPACK_IMPORTED_MODULE_1__/* .string */ .YjP().optional(),
    /** It has been a working node, so missing data now means lost data. */
    joined: zod__WEBPACK_IMPORTED_MODULE_1__/* .boolean */ .zMY(),
    /** The settings that cannot change, as they were when it joined. config.yaml cannot tell: people edit it. */
    fixed: zod__WEBPACK_IMPORTED_MODULE_1__/* .record */ .g1P(zod__WEBPACK_IMPORTED_MODULE_1__/* .string */ .YjP(), zod__WEBPACK_IMPORTED_MODULE_1__/* .string */ .YjP()),
});
function readMarker(text) {
    return marker.safeParse((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .structured */ .uv)(text)).data;
}
const restoreMark = zod__WEBPACK_IMPORTED_MODULE_1__/* .object */ .Ikc({
    format: zod__WEBPACK_IMPORTED_MODULE_1__/* .literal */ .euz(MARKER_FORMAT),
    source: zod__WEBPACK_IMPORTED_MODULE_1__/* .string */ .YjP(),
    at: zod__WEBPACK_IMPORTED_MODULE_1__/* .string */ .YjP(),
    phase: zod__WEBPACK_IMPORTED_MODULE_1__/* ["enum"] */ .k5n(['begun', 'cleared', 'restored', 'finished']),
});
function readRestoreMark(text) {
    return restoreMark.safeParse((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .structured */ .uv)(text)).data;
}
function formatRestoreMark({ source, at, phase }) {
    return `${JSON.stringify({ format: MARKER_FORMAT, source, at, phase }, null, 2)}\n`;
}
function isFromNewerRelease(text) {
    return zod__WEBPACK_IMPORTED_MODULE_1__/* .object */ .Ikc({ format: zod__WEBPACK_IMPORTED_MODULE_1__/* .number */ .aig().gt(MARKER_FORMAT) }).safeParse((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .structured */ .uv)(text)).success;
}
/** One key to a line: the probe finds "data-dir" in it with sed. */
function formatMarker(content) {
    return `${JSON.stringify(content, null, 2)}\n`;
}


/***/ }),

/***/ 69429:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   $V: () => (/* binding */ manifestOf),
/* harmony export */   BH: () => (/* binding */ DROP_INS),
/* harmony export */   E: () => (/* binding */ DELIVERED_IMAGES),
/* harmony export */   EX: () => (/* binding */ HOOKS_DONE),
/* harmony export */   El: () => (/* binding */ HEADER),
/* harmony export */   IC: () => (/* binding */ imagesOf),
/* harmony export */   K1: () => (/* binding */ REGISTRIES),
/* harmony export */   Ng: () => (/* binding */ JOIN),
/* harmony export */   PI: () => (/* binding */ CONFIG),
/* harmony export */   T6: () => (/* binding */ DEFAULT_DATA_DIR),
/* harmony export */   Ts: () => (/* binding */ uninstallerOf),
/* harmony export */   Y6: () => (/* binding */ NOTES),
/* harmony export */   df: () => (/* binding */ STARTED_WITH),
/* harmony export */   eW: () => (/* binding */ BINARY),
/* harmony export */   en: () => (/* binding */ KUBECONFIG),
/* harmony export */   he: () => (/* binding */ DELIVERED_BINARY),
/* harmony export */   nv: () => (/* binding */ holdOf),
/* harmony export */   p7: () => (/* binding */ environmentOf),
/* harmony export */   qG: () => (/* binding */ KILLALL),
/* harmony export */   tH: () => (/* binding */ RESTORE_MARK),
/* harmony export */   tl: () => (/* binding */ MARKER),
/* harmony export */   uF: () => (/* binding */ unitOf),
/* harmony export */   z5: () => (/* binding */ serviceOf)
/* harmony export */ });
const BINARY = '/usr/local/bin/k3s';
const KILLALL = '/usr/local/bin/k3s-killall.sh';
const CONFIG = '/etc/rancher/k3s/config.yaml';
const DROP_INS = '/etc/rancher/k3s/config.yaml.d';
const REGISTRIES = '/etc/rancher/k3s/registries.yaml';
const KUBECONFIG = '/etc/rancher/k3s/k3s.yaml';
const DEFAULT_DATA_DIR = '/var/lib/rancher/k3s';
/** How the node joins. k3s reads it only to get in, so it can change without a restart. */
const JOIN = `${DROP_INS}/50-homelab-k8s-join.yaml`;
// Inside k3s's folder, so that any uninstall script removes these notes with the rest.
const NOTES = '/etc/rancher/k3s/homelab-k8s';
const MARKER = `${NOTES}/node.json`;
const HOOKS_DONE = `${NOTES}/hooks`;
const DELIVERED_BINARY = `${NOTES}/binary`;
const RESTORE_MARK = `${NOTES}/restore.json`;
const DELIVERED_IMAGES = `${NOTES}/images`;
/** The digest of the files that the running service started with. */
const STARTED_WITH = '/run/homelab-k8s.started-with';
const serviceOf = (role) => (role === 'control-plane' ? 'k3s' : 'k3s-agent');
const unitOf = (role) => `/etc/systemd/system/${serviceOf(role)}.service`;
const environmentOf = (role) => `${unitOf(role)}.env`;
/** Keeps the service from restarting. A reboot clears it, and then the service is disabled as well. */
const holdOf = (role) => `/run/systemd/system/${serviceOf(role)}.service.d/homelab-k8s-hold.conf`;
const uninstallerOf = (role) => `/usr/local/bin/${serviceOf(role)}-uninstall.sh`;
const manifestOf = (dataDir, name) => `${dataDir}/server/manifests/homelab-k8s-${name}.yaml`;
const imagesOf = (dataDir) => `${dataDir}/agent/images/k3s-airgap-images.tar.zst`;
/** The first line of every file that this tool writes, which is also how it knows its own. */
const HEADER = '# Written by homelab-k8s. The next run undoes changes made here.';


/***/ }),

/***/ 72620:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Dj: () => (/* binding */ imageArchiveOf),
/* harmony export */   NJ: () => (/* binding */ architectureOf),
/* harmony export */   _4: () => (/* binding */ PINNED_VERSION),
/* harmony export */   np: () => (/* binding */ binaryOf),
/* harmony export */   ot: () => (/* binding */ parseVersion)
/* harmony export */ });
/* harmony import */ var semver__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(62088);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(2150);


const PINNED_VERSION = 'v1.36.5+k3s1';
function architectureOf(unameMachine) {
    return unameMachine === 'x86_64' ? 'amd64' : unameMachine === 'aarch64' ? 'arm64' : undefined;
}
/** "1.36.5" means v1.36.5+k3s1. */
function parseVersion(text) {
    const [, kubernetes, build = '1'] = /^v?(\d+\.\d+\.\d+(?:-rc\d+)?)(?:[+-]k3s(\d+))?$/.exec(text.toLowerCase()) ?? [];
    if (!kubernetes || !semver__WEBPACK_IMPORTED_MODULE_0__.valid(kubernetes))
        throw (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .unexpected */ .os)(`a whole version such as ${PINNED_VERSION}`, text);
    return `v${kubernetes}+k3s${build}`;
}
function asset(name, file, version, platform) {
    const release = `https://github.com/k3s-io/k3s/releases/download/${encodeURIComponent(version)}`;
    return { name, version, platform, url: `${release}/${file}`, checksumsUrl: `${release}/sha256sum-${platform}.txt` };
}
function binaryOf(version, architecture) {
    return asset('k3s', architecture === 'amd64' ? 'k3s' : `k3s-${architecture}`, version, architecture);
}
function imageArchiveOf(version, architecture) {
    return asset('k3s-images', `k3s-airgap-images-${architecture}.tar.zst`, version, architecture);
}


/***/ }),

/***/ 86261:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   K: () => (/* binding */ fixedSettings),
/* harmony export */   g: () => (/* binding */ renderFiles)
/* harmony export */ });
/* harmony import */ var yaml__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(38815);
/* harmony import */ var _cluster_api_nodes_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(51934);
/* harmony import */ var _cluster_spec_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(6857);
/* harmony import */ var _system_address_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(92583);
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_11__ = __webpack_require__(49110);
/* harmony import */ var _kube_vip_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(86902);
/* harmony import */ var _marker_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(80763);
/* harmony import */ var _paths_js__WEBPACK_IMPORTED_MODULE_8__ = __webpack_require__(69429);
/* harmony import */ var _settings_js__WEBPACK_IMPORTED_MODULE_6__ = __webpack_require__(79960);
/* harmony import */ var _teardown_js__WEBPACK_IMPORTED_MODULE_9__ = __webpack_require__(84201);
/* harmony import */ var _tokens_js__WEBPACK_IMPORTED_MODULE_7__ = __webpack_require__(98103);
/* harmony import */ var _unit_js__WEBPACK_IMPORTED_MODULE_10__ = __webpack_require__(12351);
// Every file that a node is to have. Pure: the survey, the steps and `render` all use it.












function renderFiles(rendering) {
    const { cluster, node, options, dataDir } = rendering.blueprint;
    const { registries } = options.settings;
    const vip = cluster.vip?.managed && node.role === 'control-plane' ? cluster.vip.address : undefined;
    const { interface: link } = rendering.attachment;
    // The marker comes first: whatever else is found on a host, it then says whose that is.
    const files = new Map([
        [_paths_js__WEBPACK_IMPORTED_MODULE_8__/* .MARKER */ .tl, { mode: '644', content: marker(rendering) }],
        [_paths_js__WEBPACK_IMPORTED_MODULE_8__/* .CONFIG */ .PI, yamlFile(config(rendering))],
        [_paths_js__WEBPACK_IMPORTED_MODULE_8__/* .JOIN */ .Ng, yamlFile(joining(rendering))],
    ]);
    if (registries)
        files.set(_paths_js__WEBPACK_IMPORTED_MODULE_8__/* .REGISTRIES */ .K1, yamlFile(registries));
    if (vip) {
        files.set(_paths_js__WEBPACK_IMPORTED_MODULE_8__/* .manifestOf */ .$V(dataDir, 'kube-vip-access'), yamlFile(...(0,_kube_vip_js__WEBPACK_IMPORTED_MODULE_4__/* .kubeVipAccess */ .nj)()));
        files.set(_paths_js__WEBPACK_IMPORTED_MODULE_8__/* .manifestOf */ .$V(dataDir, `kube-vip-on-${(0,_kube_vip_js__WEBPACK_IMPORTED_MODULE_4__/* .interfaceSlug */ .Nx)(link)}`), yamlFile((0,_kube_vip_js__WEBPACK_IMPORTED_MODULE_4__/* .kubeVipDaemonSet */ .d4)(vip, link)));
    }
    files.set(_paths_js__WEBPACK_IMPORTED_MODULE_8__/* .KILLALL */ .qG, { mode: '755', content: (0,_teardown_js__WEBPACK_IMPORTED_MODULE_9__/* .renderKillall */ ._2)(node.role, dataDir, vip) });
    files.set(_paths_js__WEBPACK_IMPORTED_MODULE_8__/* .uninstallerOf */ .Ts(node.role), { mode: '755', content: (0,_teardown_js__WEBPACK_IMPORTED_MODULE_9__/* .renderUninstaller */ .IA)(node.role, dataDir) });
    files.set(_paths_js__WEBPACK_IMPORTED_MODULE_8__/* .unitOf */ .uF(node.role), { mode: '644', content: (0,_unit_js__WEBPACK_IMPORTED_MODULE_10__/* .renderUnit */ .B)(node.role, dataDir) });
    return files;
}
/** By the names under which the user sets them. */
function fixedSettings(blueprint, inherited) {
    const { cluster, node, config, dataDir } = blueprint;
    if (node.role === 'worker')
        return { 'data-dir': dataDir };
    return {
        'data-dir': dataDir,
        'pod-cidr': cluster.podCidrs.join(','),
        'service-cidr': cluster.serviceCidrs.join(','),
        cni: cluster.cni,
        ...(cluster.cni === 'flannel' && { 'flannel-backend': String(config['flannel-backend'] ?? 'vxlan') }),
        'secrets-encryption': String(encryptsSecrets(blueprint, inherited)),
    };
}
/** An adopted cluster may have been made without. */
function encryptsSecrets({ config }, inherited) {
    return String(config['secrets-encryption'] ?? inherited['secrets-encryption']) !== 'false';
}
function marker({ blueprint, attachment, assignment, firstStart }) {
    const { cluster, node } = blueprint;
    return (0,_marker_js__WEBPACK_IMPORTED_MODULE_5__/* .formatMarker */ .gJ)({
        format: _marker_js__WEBPACK_IMPORTED_MODULE_5__/* .MARKER_FORMAT */ .lz,
        cluster: cluster.name,
        name: assignment.name,
        role: node.role,
        vip: node.role === 'control-plane' ? cluster.vip?.address : undefined,
        nodeIp: attachment.nodeIps[0],
        secondIp: attachment.nodeIps[1],
        joined: firstStart === undefined,
        fixed: fixedSettings(blueprint, assignment.fixed),
    });
}
function config({ blueprint, attachment, assignment }) {
    const { cluster, node } = blueprint;
    // k3s adds the node's own addresses by itself. The listed one may be a name, which a kubeconfig can fall back on.
    const listedAddress = attachment.nodeIps.includes(node.address) ? undefined : node.address;
    const names = (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_11__/* .unique */ .Am)([cluster.vip?.address, ...cluster.apiNames, listedAddress].filter(_system_collections_js__WEBPACK_IMPORTED_MODULE_11__/* .isDefined */ .O9)).sort();
    return {
        'node-name': assignment.name,
        'node-ip': attachment.nodeIps.join(','),
        'flannel-iface': attachment.interface,
        // A Node that registers by itself, as that of a removed machine may, is known by this.
        'node-label': [`${_cluster_api_nodes_js__WEBPACK_IMPORTED_MODULE_1__/* .CLUSTER_LABEL */ .eq}=${cluster.name}`],
        ...(node.role === 'control-plane' && {
            'cluster-cidr': cluster.podCidrs.join(','),
            'service-cidr': cluster.serviceCidrs.join(','),
            'secrets-encryption': encryptsSecrets(blueprint, assignment.fixed),
            ...(names.length > 0 && { 'tls-san': names }),
        }),
        ...(0,_settings_js__WEBPACK_IMPORTED_MODULE_6__/* .mergeConfigs */ .SV)(blueprint.config, forCloudProvider(blueprint, attachment)),
    };
}
/** Only the hypervisor's VMs wait for its controller. k3s then passes a pair of addresses on to no kubelet. */
function forCloudProvider({ cluster, node }, { nodeIps }) {
    if (!cluster.disabled.includes('cloud-controller') || !node.machine)
        return {};
    return { 'kubelet-arg': ['cloud-provider=external', ...(nodeIps.length > 1 ? [`node-ip=${nodeIps.join()}`] : [])] };
}
/** `cluster-init` and the taints are there for the first start alone. */
function joining(rendering) {
    const { blueprint, assignment, firstStart } = rendering;
    const { authority, secrets } = assignment;
    const { role, taints } = blueprint.node;
    const isAlone = firstStart === 'found' || firstStart === 'reset';
    const token = (user, password = '') => authority === undefined || isAlone ? password : (0,_tokens_js__WEBPACK_IMPORTED_MODULE_7__/* .secureToken */ .F4)(authority, user, password);
    return {
        // Even the founder ends up with `server`: without it, losing its data would make it start a cluster of its own.
        ...(!isAlone && { server: (0,_system_address_js__WEBPACK_IMPORTED_MODULE_3__/* .httpsUrl */ .N3)({ address: seed(rendering), port: _cluster_spec_js__WEBPACK_IMPORTED_MODULE_2__/* .API_PORT */ .lL }) }),
        ...(firstStart === 'found' && { 'cluster-init': true }),
        ...(role === 'control-plane'
            ? { token: token('server', secrets.token), 'agent-token': secrets.agentToken }
            : { token: token('node', secrets.agentToken) }),
        ...(firstStart && taints.length > 0 && { 'node-taint': taints.map(_cluster_spec_js__WEBPACK_IMPORTED_MODULE_2__/* .formatTaint */ .eh) }),
    };
}
/** A node learns the other control planes from the first that it reaches, so any listed one stays good. */
function seed({ attachment, assignment: { controlPlaneIps }, firstStart, currentSeed }) {
    if (!firstStart && currentSeed !== undefined && controlPlaneIps.includes(currentSeed))
        return currentSeed;
    return controlPlaneIps.find((address) => !attachment.nodeIps.includes(address)) ?? attachment.nodeIps[0];
}
// k3s reads YAML 1.1, in which a bare `no` or `0644` is not text. Sorted, the settings' order changes nothing.
function yamlFile(...documents) {
    const options = { version: '1.1', sortMapEntries: true, lineWidth: 0, aliasDuplicateObjects: false };
    return {
        mode: '600',
        content: `${_paths_js__WEBPACK_IMPORTED_MODULE_8__/* .HEADER */ .El}\n${documents.map((content) => (0,yaml__WEBPACK_IMPORTED_MODULE_0__/* .stringify */ .As)(content, options)).join('---\n')}`,
    };
}


/***/ }),

/***/ 79960:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   G6: () => (/* binding */ k3sVersion),
/* harmony export */   HX: () => (/* binding */ unknownKeyWarnings),
/* harmony export */   SV: () => (/* binding */ mergeConfigs),
/* harmony export */   WG: () => (/* binding */ holdsK3sSecret),
/* harmony export */   Wd: () => (/* binding */ k3sConfig),
/* harmony export */   dp: () => (/* binding */ k3sSection),
/* harmony export */   zf: () => (/* binding */ k3sToken)
/* harmony export */ });
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(9691);
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_6__ = __webpack_require__(49110);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(2150);
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(89092);
/* harmony import */ var _keys_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(10605);
/* harmony import */ var _release_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(72620);
/* harmony import */ var _tokens_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(98103);
// k3s's part of the settings schema.







const KNOWN_KEYS = [..._keys_js__WEBPACK_IMPORTED_MODULE_2__/* .AGENT_KEYS */ .TQ, ..._keys_js__WEBPACK_IMPORTED_MODULE_2__/* .SERVER_ONLY_KEYS */ .yR];
const REGISTRY_SECRETS = ['password', 'auth', 'identity_token'];
const scalar = zod__WEBPACK_IMPORTED_MODULE_5__/* .union */ .KCZ([zod__WEBPACK_IMPORTED_MODULE_5__/* .string */ .YjP(), zod__WEBPACK_IMPORTED_MODULE_5__/* .number */ .aig(), zod__WEBPACK_IMPORTED_MODULE_5__/* .boolean */ .zMY()]);
const configValue = zod__WEBPACK_IMPORTED_MODULE_5__/* .union */ .KCZ([scalar, zod__WEBPACK_IMPORTED_MODULE_5__/* .array */ .YOg(scalar)], { error: 'expected a value or a list of values' });
/** k3s reads a bare yes or off as a switch. Passed on as text, it would be quoted, and refused. */
function withSwitches(value, isSwitch) {
    if (!(0,_system_collections_js__WEBPACK_IMPORTED_MODULE_6__/* .isRecord */ .u4)(value))
        return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withSwitches(isSwitch(key) ? (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .switched */ .uE)(item) : item, isSwitch)]));
}
function keyProblem(key, value, scope) {
    const advice = _keys_js__WEBPACK_IMPORTED_MODULE_2__/* .OWNED_KEYS */ .J1.get(key);
    if (advice)
        return `this tool owns that key: ${advice}`;
    if (key.endsWith('+'))
        return 'leave out the "+": lists from every level are joined anyway';
    if (scope === 'workers' && _keys_js__WEBPACK_IMPORTED_MODULE_2__/* .SERVER_ONLY_KEYS */ .yR.includes(key))
        return 'only control planes have that key';
    if (scope === 'one control plane' && _keys_js__WEBPACK_IMPORTED_MODULE_2__/* .SHARED_SERVER_KEYS */ .bK.includes(key)) {
        return 'all control planes must agree on that key: set it under k3s.control-planes';
    }
    if (key === 'flannel-backend' && value === 'none')
        return 'use cni: cilium or cni: none';
    if (key === 'data-dir' && !/^(\/[\w@+-][\w@+.-]*){2,}$/.test(String(value))) {
        return 'expected a folder for k3s alone, such as /mnt/ssd/k3s, without spaces or a final slash';
    }
    return /^[a-z][a-z0-9-]*$/.test(key) ? undefined : "expected a key of k3s's config.yaml, without leading dashes";
}
function k3sConfig(scope) {
    return zod__WEBPACK_IMPORTED_MODULE_5__/* .preprocess */ .vkY((given) => withSwitches((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .structured */ .uv)(given), (key) => !_keys_js__WEBPACK_IMPORTED_MODULE_2__/* .SECRET_KEYS */ .GR.includes(key)), zod__WEBPACK_IMPORTED_MODULE_5__/* .record */ .g1P(zod__WEBPACK_IMPORTED_MODULE_5__/* .string */ .YjP(), configValue).superRefine((config, context) => {
        for (const [key, value] of Object.entries(config)) {
            const message = keyProblem(key, value, scope);
            if (message)
                context.addIssue({ code: 'custom', path: [key], message });
        }
    }));
}
/** A newer k3s may have keys that this release has not heard of, so these are passed on, with a warning. */
function unknownKeyWarnings(config) {
    return Object.keys(config)
        .filter((key) => !KNOWN_KEYS.includes(key))
        .map((key) => {
        const guess = (0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .nearest */ .pA)(key, KNOWN_KEYS);
        return `${key} is not a key of k3s that this release knows; it is passed on.${guess ? ` Did you mean ${guess}?` : ''}`;
    });
}
/** Whether a place in k3s's own configuration holds a secret. */
function holdsK3sSecret(path) {
    if (!path.includes('k3s'))
        return false;
    const key = String(path.at(-1));
    // A login is at configs.HOST.auth, or at the older auths.HOST.
    const isLogin = path.at(-2) === 'auth' || path.at(-3) === 'auths';
    return _keys_js__WEBPACK_IMPORTED_MODULE_2__/* .SECRET_KEYS */ .GR.includes(key) || (path.includes('registries') && isLogin && REGISTRY_SECRETS.includes(key));
}
const registries = zod__WEBPACK_IMPORTED_MODULE_5__/* .preprocess */ .vkY((given) => withSwitches((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .structured */ .uv)(given), (key) => key === 'insecure_skip_verify'), zod__WEBPACK_IMPORTED_MODULE_5__/* .strictObject */ .rej({
    mirrors: zod__WEBPACK_IMPORTED_MODULE_5__/* .record */ .g1P(zod__WEBPACK_IMPORTED_MODULE_5__/* .string */ .YjP(), zod__WEBPACK_IMPORTED_MODULE_5__/* .unknown */ .L5J()).nullish(),
    configs: zod__WEBPACK_IMPORTED_MODULE_5__/* .record */ .g1P(zod__WEBPACK_IMPORTED_MODULE_5__/* .string */ .YjP(), zod__WEBPACK_IMPORTED_MODULE_5__/* .unknown */ .L5J()).nullish(),
    auths: zod__WEBPACK_IMPORTED_MODULE_5__/* .record */ .g1P(zod__WEBPACK_IMPORTED_MODULE_5__/* .string */ .YjP(), zod__WEBPACK_IMPORTED_MODULE_5__/* .unknown */ .L5J()).nullish(),
}));
const k3sVersion = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .parsed */ .Yz)(_release_js__WEBPACK_IMPORTED_MODULE_3__/* .parseVersion */ .ot).describe(`The k3s release. Default: the one that the cluster runs; for a new cluster, ${_release_js__WEBPACK_IMPORTED_MODULE_3__/* .PINNED_VERSION */ ._4}.`);
const k3sToken = _system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .secret */ .rJ
    .transform((token) => token.trim())
    .superRefine((token, context) => {
    const message = (0,_tokens_js__WEBPACK_IMPORTED_MODULE_4__/* .tokenProblem */ .jV)(token);
    if (message)
        context.addIssue({ code: 'custom', message });
})
    .meta({ secret: true, description: "The cluster's server token. Default: generated, and kept in state." });
const k3sSection = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .section */ .uW)({
    config: k3sConfig('every node')
        .prefault({})
        .describe("Keys of k3s's config.yaml for every node. Workers are not given the keys that only servers have."),
    'control-planes': k3sConfig('control planes').prefault({}).describe('The same, for control planes.'),
    workers: k3sConfig('workers').prefault({}).describe('The same, for workers.'),
    registries: registries.optional().meta({ opaque: true, description: "The content of k3s's registries.yaml." }),
    'air-gap': _system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .flag */ .Jt.prefault(false).describe("Also send k3s's image archive from the runner to each node."),
});
/** Levels of configuration, the most general first. Lists are joined; other values are replaced. */
function mergeConfigs(...levels) {
    const merged = {};
    for (const [key, value] of levels.flatMap((level) => Object.entries(level))) {
        const earlier = merged[key];
        const isList = Array.isArray(value) || Array.isArray(earlier) || key.endsWith('-arg') || key === 'disable';
        merged[key] = isList ? [...new Set([earlier ?? [], value].flat())] : value;
    }
    return merged;
}


/***/ }),

/***/ 84201:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   $x: () => (/* binding */ wipeScript),
/* harmony export */   IA: () => (/* binding */ renderUninstaller),
/* harmony export */   _2: () => (/* binding */ renderKillall)
/* harmony export */ });
/* harmony import */ var _system_shell_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(21181);
/* harmony import */ var _paths_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(69429);


const LIST_MOUNTS = String.raw `mounts() {
  cut -d ' ' -f 2 /proc/self/mounts | while read -r escaped; do printf '%b\n' "$escaped"; done
}`;
function renderKillall(role, dataDir, vip) {
    return String.raw `#!/bin/sh
${_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .HEADER */ .El}
# Stops k3s and every pod, and takes down their mounts and network. The cluster's data stays.
set -u
[ "$(id -u)" = 0 ] || exec sudo "$0" "$@"
PATH="$PATH:/usr/sbin:/sbin:${dataDir}/data/current/bin:${dataDir}/data/current/bin/aux"
vip=${(0,_system_shell_js__WEBPACK_IMPORTED_MODULE_1__/* .quote */ .h)(vip ?? '')}

${LIST_MOUNTS}

family() {
  echo "$1"
  for child in $(pgrep -P "$1"); do family "$child"; done
}

pod_processes() {
  for shim in $(pgrep -f 'containerd-shim.* /run/k3s/containerd/containerd.sock'); do family "$shim"; done
}
announcers() {
  pod_processes | while read -r pid; do ! grep -qsx kube-vip "/proc/$pid/comm" || echo "$pid"; done
}

systemctl stop ${(0,_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .serviceOf */ .z5)(role)}.service
# kube-vip gives the addresses of Services back only if it is asked to end.
announcers | xargs -r kill -TERM 2>/dev/null
for _ in $(seq 50); do
  [ -n "$(announcers)" ] || break
  sleep 0.2
done
pod_processes | xargs -r kill -KILL 2>/dev/null

# A file system in memory loses its files when it is unmounted, so one that is not the kubelet's own stays.
is_somebodys_memory() {
  case $1 in /var/lib/kubelet/*) ;; *) return 1 ;; esac
  case $(findmnt --noheadings --output FSTYPE --mountpoint "$1" | tail -n 1) in tmpfs | ramfs) ;; *) return 1 ;; esac
  ! printf '%s\n' "$1" | grep -qE '/(volumes/kubernetes\.io~(secret|projected|downward-api|empty-dir)|volume-subpaths/[^/]+/[^/]+)/[^/]+$'
}

mounts | grep -E '^(/run/k3s/|/run/netns/cni-|/var/lib/kubelet/(pods|plugins)/)' | sort -r | while read -r mount; do
  # Detaching a mount would take those beneath it along. A share whose server is gone may never answer.
  is_somebodys_memory "$mount" || mounts | grep -qF "$mount/" || timeout 15 umount "$mount" || umount -l "$mount"
done
rm -rf /run/netns/cni-* /var/lib/cni

for link in $(ip -o link show master cni0 2>/dev/null | awk -F '[ :@]+' '{ print $2 }') \
  cni0 flannel.1 flannel-v6.1 flannel-wg flannel-wg-v6 kube-ipvs0 cilium_host cilium_net cilium_vxlan; do
  ip link delete "$link" 2>/dev/null
done
# A killed kube-vip cannot give its address back.
[ -z "$vip" ] || ip -o address show to "$vip" | while read -r _ link _ address _; do
  ip address delete "$address" dev "$link"
done

for tables in iptables ip6tables; do
  rules=$("$tables-save" 2>/dev/null) || continue
  printf '%s\n' "$rules" | grep -viE 'KUBE-|CNI-|flannel|cilium' | "$tables-restore"
done
exit 0
`;
}
function renderUninstaller(role, dataDir, killall = _paths_js__WEBPACK_IMPORTED_MODULE_0__/* .KILLALL */ .qG) {
    return String.raw `#!/bin/sh
${_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .HEADER */ .El}
# Removes k3s and its data from this host, local-path volumes and local snapshots included.
set -u
[ "$(id -u)" = 0 ] || exec sudo "$0" "$@"

${LIST_MOUNTS}

# Empties a folder around whatever is mounted inside it, which may be somebody's network share.
erase() {
  if mounts | grep -qF "$1/"; then
    find "$1" -mindepth 1 -maxdepth 1 | while read -r entry; do
      if mounts | grep -qxF "$entry"; then echo "Left alone, as it is mounted: $entry" >&2; else erase "$entry"; fi
    done
  elif mounts | grep -qxF "$1"; then
    find "$1" -xdev -mindepth 1 -delete
  else
    rm -rf --one-file-system "$1"
  fi
}

systemctl disable --quiet ${(0,_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .serviceOf */ .z5)(role)}.service
sh ${killall}
rm -f ${(0,_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .unitOf */ .uF)(role)} ${(0,_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .environmentOf */ .p7)(role)} ${(0,_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .holdOf */ .nv)(role)} ${_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .STARTED_WITH */ .df}
systemctl daemon-reload
systemctl reset-failed ${(0,_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .serviceOf */ .z5)(role)}.service 2>/dev/null

for folder in ${(0,_system_shell_js__WEBPACK_IMPORTED_MODULE_1__/* .quote */ .h)(dataDir)} /var/lib/kubelet /var/log/pods /var/log/containers /run/k3s /run/flannel; do
  erase "$(realpath -m "$folder")"
  # A link to another disk must still lead somewhere.
  [ ! -L "$folder" ] || mkdir -p "$(realpath -m "$folder")"
done
for alias in kubectl crictl ctr; do
  [ "$(readlink "/usr/local/bin/$alias")" != k3s ] || rm "/usr/local/bin/$alias"
done
rm -f ${_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .BINARY */ .eW} /etc/cni/net.d/05-cilium.conflist
# Last, since the notes in it say whose the host is, should this be cut off.
erase "$(realpath -m /etc/rancher/k3s)"
rm -f ${_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .KILLALL */ .qG} ${(0,_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .uninstallerOf */ .Ts)(role)}
`;
}
/**
 * Uninstalls with fresh copies of both, since those on the host may be edited, missing or another installer's. Nothing
 * is printed until the end, so a lost connection cannot cut it short. Its output is the mounts that were left alone.
 */
function wipeScript(role, dataDir, vip) {
    const scratch = '/run/homelab-k8s-wipe';
    return (0,_system_shell_js__WEBPACK_IMPORTED_MODULE_1__.sh) `trap '' HUP
exec 9>${scratch}.lock
flock 9
printf %s ${renderKillall(role, dataDir, vip)} >${scratch}.killall
printf %s ${renderUninstaller(role, dataDir, `${scratch}.killall`)} >${scratch}.uninstall
sh ${scratch}.uninstall >${scratch}.log 2>&1 </dev/null
rm -rf /etc/rancher/node
rmdir /etc/rancher /var/lib/rancher 2>/dev/null || true
sed -n 's/^Left alone, as it is mounted: //p' ${scratch}.log
rm -f ${scratch}.*`;
}


/***/ }),

/***/ 98103:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   F4: () => (/* binding */ secureToken),
/* harmony export */   JZ: () => (/* binding */ passwordIn),
/* harmony export */   Ou: () => (/* binding */ bootstrapKey),
/* harmony export */   gm: () => (/* binding */ authorityHash),
/* harmony export */   jV: () => (/* binding */ tokenProblem),
/* harmony export */   uv: () => (/* binding */ newToken)
/* harmony export */ });
/* harmony import */ var node_crypto__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(77598);
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(89092);
/* harmony import */ var _system_tls_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(81986);



function newToken() {
    return (0,node_crypto__WEBPACK_IMPORTED_MODULE_0__.randomBytes)(32).toString('hex');
}
function tokenProblem(token) {
    if (token.trim() === '' || /\s/.test(token))
        return 'expected one word, without spaces or line breaks';
    if (token.startsWith('K10'))
        return 'expected only the password: the part of a K10 token after "::server:"';
    if (/^[a-z0-9]{6}\.[a-z0-9]{16}$/.test(token))
        return 'k3s would take this for a bootstrap token; choose another';
    return undefined;
}
/** Only this form lets a joining node check that it has found the right cluster. */
function secureToken(authority, user, password) {
    return `K10${authority}::${user}:${password}`;
}
function passwordIn(token) {
    return token.trim().replace(/^K10[0-9a-f]*::[^:]*:/, '');
}
/** Where in etcd k3s keeps the cluster's authorities, encrypted with the server token (its pkg/cluster/encrypt.go). */
function bootstrapKey(password) {
    return `/bootstrap/${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .sha256 */ .sc)(password).slice(0, 12)}`;
}
/** The hash in a secure token: of the file when it holds one certificate, else of the chain's root. */
function authorityHash(bundle) {
    const chain = (0,_system_tls_js__WEBPACK_IMPORTED_MODULE_2__/* .certificatesIn */ .Y)(bundle);
    const root = chain.length > 1 ? chain.find((certificate) => certificate.checkIssued(certificate)) : undefined;
    return (0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .sha256 */ .sc)(root?.raw ?? bundle);
}


/***/ }),

/***/ 12351:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   B: () => (/* binding */ renderUnit),
/* harmony export */   e: () => (/* binding */ digestCommand)
/* harmony export */ });
/* harmony import */ var _paths_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(69429);

/** Run as the service starts and again by the survey, so that a file it has not loaded shows, whatever the clocks say. */
function digestCommand(role) {
    return `cat ${(0,_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .unitOf */ .uF)(role)} ${_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .CONFIG */ .PI} ${_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .REGISTRIES */ .K1} 2>/dev/null | sha256sum`;
}
function renderUnit(role, dataDir) {
    return `${_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .HEADER */ .El}
[Unit]
Description=k3s (${role})
Documentation=https://docs.k3s.io
Wants=network-online.target
After=network-online.target
RequiresMountsFor=${dataDir}

[Service]
Type=notify
EnvironmentFile=-/etc/default/%N
EnvironmentFile=-/etc/sysconfig/%N
EnvironmentFile=-${(0,_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .environmentOf */ .p7)(role)}
ExecStartPre=-/sbin/modprobe br_netfilter
ExecStartPre=-/sbin/modprobe overlay
ExecStartPre=-/bin/sh -c '${digestCommand(role)} >${_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .STARTED_WITH */ .df}'
ExecStart=${_paths_js__WEBPACK_IMPORTED_MODULE_0__/* .BINARY */ .eW} ${role === 'control-plane' ? 'server' : 'agent'}
Restart=always
RestartSec=5s
TimeoutStartSec=0
# Pods keep running while k3s restarts.
KillMode=process
Delegate=yes
LimitNOFILE=1048576
LimitNPROC=infinity
LimitCORE=infinity
TasksMax=infinity

[Install]
WantedBy=multi-user.target
`;
}


/***/ }),

/***/ 70370:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   b: () => (/* binding */ blueprintOf)
/* harmony export */ });
/* harmony import */ var _cluster_spec_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(6857);
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(49110);


function blueprintOf(cluster, { settings, version, nodes, guests }, node) {
    const own = nodes.get((0,_cluster_spec_js__WEBPACK_IMPORTED_MODULE_0__/* .keyOf */ .TN)(node));
    const role = node.role === 'worker' ? 'workers' : 'control-planes';
    const named = (place, texts = []) => texts.map((text, index) => ({ name: `${place}patches[${index}]`, text }));
    const { schematic, extensions } = (own?.schematic ?? own?.extensions) ? own : settings;
    // Settings say nothing of an address that a VM is leased.
    const isLeased = cluster.nodes.some((listed) => (0,_cluster_spec_js__WEBPACK_IMPORTED_MODULE_0__/* .keyOf */ .TN)(listed) === (0,_cluster_spec_js__WEBPACK_IMPORTED_MODULE_0__/* .keyOf */ .TN)(node) && listed.leased);
    return {
        ...{ cluster, node, version, schematic, extensions, isLeased },
        firstAddress: own?.['first-address'],
        installDisk: own?.['install-disk'] ?? settings['install-disk'],
        neededExtensions: (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_1__/* .unique */ .Am)([
            ...cluster.extensions,
            ...(guests.has((0,_cluster_spec_js__WEBPACK_IMPORTED_MODULE_0__/* .keyOf */ .TN)(node)) ? ['siderolabs/qemu-guest-agent'] : []),
        ]),
        secureBoot: own?.['secure-boot'] ?? settings['secure-boot'],
        network: isLeased ? undefined : (own?.network ?? settings.network),
        patches: [
            ...named('talos.', settings.patches),
            ...named(`talos.${role}.`, settings[role].patches),
            ...named('its own talos.', own?.patches),
        ],
    };
}


/***/ }),

/***/ 34535:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   $6: () => (/* binding */ textAt),
/* harmony export */   Cy: () => (/* binding */ formatDocuments),
/* harmony export */   F$: () => (/* binding */ changedKeys),
/* harmony export */   eV: () => (/* binding */ parseDocuments),
/* harmony export */   fK: () => (/* binding */ valueAt)
/* harmony export */ });
/* harmony import */ var node_util__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(57975);
/* harmony import */ var yaml__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(38815);
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(49110);
// A machine configuration as data.



function parseDocuments(text) {
    return (0,yaml__WEBPACK_IMPORTED_MODULE_1__/* .parseAllDocuments */ .hR)(text, { logLevel: 'silent', uniqueKeys: false })
        .map((document) => document.toJS())
        .filter(_system_collections_js__WEBPACK_IMPORTED_MODULE_2__/* .isRecord */ .u4);
}
function formatDocuments(documents) {
    return documents
        .map((document) => (0,yaml__WEBPACK_IMPORTED_MODULE_1__/* .stringify */ .As)(document, { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false }))
        .join('---\n');
}
/** The main document's keys, and beside them each other document under its kind and name. */
function asTree(documents) {
    const entries = documents.flatMap(({ kind, name, ...rest }) => typeof kind === 'string' ? [[typeof name === 'string' ? `${kind}/${name}` : kind, rest]] : Object.entries(rest));
    return Object.fromEntries(entries);
}
function valueAt(documents, ...path) {
    return path.reduce((value, key) => ((0,_system_collections_js__WEBPACK_IMPORTED_MODULE_2__/* .isRecord */ .u4)(value) ? value[key] : undefined), asTree(documents));
}
function textAt(documents, ...path) {
    const value = valueAt(documents, ...path);
    return typeof value === 'string' ? value : Array.isArray(value) ? value.join() : undefined;
}
/** Talos leaves out what is empty, or writes it, depending on its release. */
function isNothing(value) {
    return value === undefined || value === null || (typeof value === 'object' && Object.values(value).every(isNothing));
}
function changedKeys(found, wanted) {
    const walk = (was, is, path) => {
        if ((0,node_util__WEBPACK_IMPORTED_MODULE_0__.isDeepStrictEqual)(was, is) || (isNothing(was) && isNothing(is)))
            return [];
        const isWhole = path.length === 1 && /^[A-Z]/.test(path[0] ?? '') && (was === undefined || is === undefined);
        if (!isWhole && [was, is].every((value) => (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_2__/* .isRecord */ .u4)(value) || isNothing(value))) {
            const [old, fresh] = [(0,_system_collections_js__WEBPACK_IMPORTED_MODULE_2__/* .isRecord */ .u4)(was) ? was : {}, (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_2__/* .isRecord */ .u4)(is) ? is : {}];
            return (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_2__/* .unique */ .Am)([...Object.keys(old), ...Object.keys(fresh)]).flatMap((key) => walk(old[key], fresh[key], [...path, key]));
        }
        const isExtended = Array.isArray(was) &&
            Array.isArray(is) &&
            was.every((item) => is.some((other) => (0,node_util__WEBPACK_IMPORTED_MODULE_0__.isDeepStrictEqual)(item, other)));
        return [{ path: path.join('.'), overwrites: !isNothing(was) && !isExtended }];
    };
    return walk(asTree(found), asTree(wanted), []);
}


/***/ }),

/***/ 83095:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   $7: () => (/* binding */ Factory),
/* harmony export */   aI: () => (/* binding */ diskImageOf),
/* harmony export */   k2: () => (/* binding */ installerOf),
/* harmony export */   tZ: () => (/* binding */ PLAIN)
/* harmony export */ });
/* harmony import */ var _actions_http_client__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(44942);
/* harmony import */ var yaml__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(38815);
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(9691);
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_6__ = __webpack_require__(49110);
/* harmony import */ var _system_downloads_source_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(69052);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(2150);
/* harmony import */ var _system_wait_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(7922);
// The Image Factory builds an installer and a disk image for each schematic, which it names by its digest.







const HOST = 'factory.talos.dev';
const REQUEST_TIMEOUT_MS = 20_000;
/** Of the schematic that changes nothing. */
const PLAIN = '376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba';
const variantOf = ({ secureBoot }) => (secureBoot ? '-secureboot' : '');
/** Any installer but the platform's own would lose what the platform tells the node, such as its address. */
function installerOf(build) {
    return `${HOST}/${build.platform}-installer${variantOf(build)}/${build.schematic}:${build.version}`;
}
function diskImageOf(build) {
    return `https://${HOST}/image/${build.schematic}/${build.version}/${build.platform}-amd64${variantOf(build)}.qcow2`;
}
const listed = zod__WEBPACK_IMPORTED_MODULE_5__/* .object */ .Ikc({
    customization: zod__WEBPACK_IMPORTED_MODULE_5__/* .object */ .Ikc({ systemExtensions: zod__WEBPACK_IMPORTED_MODULE_5__/* .object */ .Ikc({ officialExtensions: zod__WEBPACK_IMPORTED_MODULE_5__/* .array */ .YOg(zod__WEBPACK_IMPORTED_MODULE_5__/* .string */ .YjP()) }) }),
});
const extensionsIn = (schematic) => listed.safeParse(schematic).data?.customization.systemExtensions.officialExtensions ?? [];
const isSameSet = (one, other) => (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_6__/* .unique */ .Am)(one).sort().join() === (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_6__/* .unique */ .Am)(other).sort().join();
function withExtensions(base, extensions) {
    const systemExtensions = { officialExtensions: (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_6__/* .unique */ .Am)(extensions).sort() };
    return { ...base, customization: { ...base.customization, systemExtensions } };
}
class Factory {
    run;
    url;
    answers = new Map();
    constructor(run, mirror) {
        this.run = run;
        this.url = (0,_system_downloads_source_js__WEBPACK_IMPORTED_MODULE_2__/* .locate */ .x5)(`https://${HOST}/schematics`, mirror !== undefined && (0,_system_downloads_source_js__WEBPACK_IMPORTED_MODULE_2__/* .isUrl */ .gU)(mirror) ? mirror : undefined);
    }
    /** A node keeps the schematic that it runs, with its overlay and kernel arguments, as far as the settings allow. */
    async schematicFor({ schematic, extensions, neededExtensions }, running) {
        const has = running?.extensions ?? [];
        const id = typeof schematic === 'string' ? schematic : (running?.schematic ?? PLAIN);
        // An image from elsewhere has no schematic, and the plain one would drop its extensions at the next upgrade.
        if (schematic === undefined && running?.schematic === undefined && has.length > 0) {
            return this.register(withExtensions({}, [...(extensions ?? has), ...neededExtensions]));
        }
        const isSettled = schematic === undefined
            ? isSameSet(has, [...(extensions ?? has), ...neededExtensions])
            : schematic === id && neededExtensions.length === 0;
        if (isSettled)
            return id;
        const base = (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_6__/* .isRecord */ .u4)(schematic) ? schematic : await this.read(id);
        const wanted = [...((schematic ? undefined : extensions) ?? extensionsIn(base)), ...neededExtensions];
        if (isSameSet(wanted, extensionsIn(base)))
            return (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_6__/* .isRecord */ .u4)(schematic) ? this.register(schematic) : id;
        return this.register(withExtensions(base, wanted));
    }
    async read(id) {
        const content = id === PLAIN ? {} : (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_3__/* .structured */ .uv)(await this.ask(`${this.url}/${id}`));
        if (!(0,_system_collections_js__WEBPACK_IMPORTED_MODULE_6__/* .isRecord */ .u4)(content)) {
            throw new Error(`the Image Factory does not show the schematic ${id}. Give its YAML as talos.schematic.`);
        }
        return content;
    }
    /** The factory builds only from schematics that it has been sent. */
    async register(schematic) {
        return zod__WEBPACK_IMPORTED_MODULE_5__/* .object */ .Ikc({ id: zod__WEBPACK_IMPORTED_MODULE_5__/* .string */ .YjP().regex(/^[0-9a-f]{64}$/) })
            .parse(JSON.parse(await this.ask(this.url, (0,yaml__WEBPACK_IMPORTED_MODULE_1__/* .stringify */ .As)(schematic)))).id;
    }
    ask(url, body) {
        const key = url + (body ?? '');
        const answer = this.answers.get(key) ??
            (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_4__/* .waitFor */ .fm)((0,_system_wait_js__WEBPACK_IMPORTED_MODULE_4__/* .briefly */ .m_)(this.run), 'talos', `the Image Factory at ${url}`, () => this.request(url, body));
        this.answers.set(key, answer);
        return answer;
    }
    async request(url, body) {
        const client = new _actions_http_client__WEBPACK_IMPORTED_MODULE_0__/* .HttpClient */ .Qq('homelab-k8s');
        const exchange = async () => {
            const response = await (body === undefined
                ? client.get(url)
                : client.post(url, body, { 'content-type': 'application/yaml' }));
            const [status = 0, text] = [response.message.statusCode, await response.readBody()];
            if (status < 300)
                return text;
            const message = `the Image Factory answered ${status} for ${url}: ${text.trim().slice(0, 300)}`;
            throw status >= 500 || status === 429 ? new Error(message) : new _system_wait_js__WEBPACK_IMPORTED_MODULE_4__/* .Hopeless */ .ml(message);
        };
        return (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_4__/* .within */ .ux)(REQUEST_TIMEOUT_MS, this.run.signal, exchange()).finally(() => client.dispose());
    }
}


/***/ }),

/***/ 89283:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   AF: () => (/* binding */ markerIn),
/* harmony export */   se: () => (/* binding */ formatNote),
/* harmony export */   tH: () => (/* binding */ RESTORE_MARK),
/* harmony export */   tl: () => (/* binding */ MARKER),
/* harmony export */   v6: () => (/* binding */ restoreMarkIn),
/* harmony export */   xV: () => (/* binding */ isFromNewerRelease)
/* harmony export */ });
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(9691);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(2150);
/* harmony import */ var _documents_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(34535);
// Talos has no place for a file, so this tool's notes on a node are annotations in its configuration.



const FORMAT = 1;
const MARKER = 'homelab-k8s/marker';
const RESTORE_MARK = 'homelab-k8s/restore';
const marker = zod__WEBPACK_IMPORTED_MODULE_2__/* .object */ .Ikc({
    format: zod__WEBPACK_IMPORTED_MODULE_2__/* .literal */ .euz(FORMAT),
    cluster: zod__WEBPACK_IMPORTED_MODULE_2__/* .string */ .YjP(),
    name: zod__WEBPACK_IMPORTED_MODULE_2__/* .string */ .YjP(),
    vip: zod__WEBPACK_IMPORTED_MODULE_2__/* .string */ .YjP().optional(),
});
const restoreMark = zod__WEBPACK_IMPORTED_MODULE_2__/* .object */ .Ikc({
    format: zod__WEBPACK_IMPORTED_MODULE_2__/* .literal */ .euz(FORMAT),
    source: zod__WEBPACK_IMPORTED_MODULE_2__/* .string */ .YjP(),
    at: zod__WEBPACK_IMPORTED_MODULE_2__/* .string */ .YjP(),
    phase: zod__WEBPACK_IMPORTED_MODULE_2__/* ["enum"] */ .k5n(['begun', 'cleared', 'restored', 'finished']),
});
const noteIn = (config, name) => (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .structured */ .uv)((0,_documents_js__WEBPACK_IMPORTED_MODULE_1__/* .textAt */ .$6)(config, 'machine', 'nodeAnnotations', name));
const markerIn = (config) => marker.safeParse(noteIn(config, MARKER)).data;
const restoreMarkIn = (config) => restoreMark.safeParse(noteIn(config, RESTORE_MARK)).data;
function isFromNewerRelease(config) {
    return zod__WEBPACK_IMPORTED_MODULE_2__/* .object */ .Ikc({ format: zod__WEBPACK_IMPORTED_MODULE_2__/* .number */ .aig().gt(FORMAT) }).safeParse(noteIn(config, MARKER)).success;
}
function formatNote(note) {
    return JSON.stringify({ format: FORMAT, ...note });
}


/***/ }),

/***/ 31789:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Ft: () => (/* binding */ fixedAsFound),
/* harmony export */   Ke: () => (/* binding */ fixedSettings),
/* harmony export */   X5: () => (/* binding */ endpointOf),
/* harmony export */   hY: () => (/* binding */ renderPatch)
/* harmony export */ });
/* harmony import */ var _cluster_api_nodes_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(51934);
/* harmony import */ var _cluster_spec_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(6857);
/* harmony import */ var _system_address_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(92583);
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(49110);
/* harmony import */ var _documents_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(34535);
/* harmony import */ var _marker_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(89283);
// What this tool lays over the configuration that talosctl generates. Pure: the survey, the steps and `render` use it.






const ALIAS = 'net0';
const USER_VOLUME = /^\/var\/mnt\/([^/]+)/;
function endpointOf({ vip, apiNames }, { controlPlaneIps }) {
    return (0,_system_address_js__WEBPACK_IMPORTED_MODULE_2__/* .httpsUrl */ .N3)({ address: vip?.address ?? apiNames[0] ?? controlPlaneIps[0] ?? '', port: _cluster_spec_js__WEBPACK_IMPORTED_MODULE_1__/* .API_PORT */ .lL });
}
/** By the names under which the user sets them. */
function fixedSettings({ podCidrs, serviceCidrs, cni }) {
    return { 'pod-cidr': podCidrs.join(), 'service-cidr': serviceCidrs.join(), cni: cni === 'flannel' ? cni : 'none' };
}
/** Also what later nodes take over from this one. */
function fixedAsFound(config) {
    const issuer = (0,_documents_js__WEBPACK_IMPORTED_MODULE_3__/* .textAt */ .$6)(config, 'cluster', 'apiServer', 'extraArgs', 'service-account-issuer');
    return {
        'pod-cidr': (0,_documents_js__WEBPACK_IMPORTED_MODULE_3__/* .textAt */ .$6)(config, 'cluster', 'network', 'podSubnets') ?? '10.244.0.0/16',
        'service-cidr': (0,_documents_js__WEBPACK_IMPORTED_MODULE_3__/* .textAt */ .$6)(config, 'cluster', 'network', 'serviceSubnets') ?? '10.96.0.0/12',
        cni: ((0,_documents_js__WEBPACK_IMPORTED_MODULE_3__/* .textAt */ .$6)(config, 'cluster', 'network', 'cni', 'name') ?? 'flannel') === 'flannel' ? 'flannel' : 'none',
        issuer: issuer ?? (0,_documents_js__WEBPACK_IMPORTED_MODULE_3__/* .textAt */ .$6)(config, 'cluster', 'controlPlane', 'endpoint') ?? '',
    };
}
function renderPatch(rendering) {
    const { blueprint, assignment } = rendering;
    const volumes = (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_5__/* .unique */ .Am)(blueprint.cluster.volumeFolders.flatMap((folder) => USER_VOLUME.exec(folder)?.[1] ?? []));
    const theirs = documentsOfUser(blueprint).flatMap(({ kind, name }) => kind === 'UserVolumeConfig' || kind === 'ExistingVolumeConfig' ? [name] : []);
    return [
        { machine: machineOf(rendering), cluster: clusterOf(rendering) },
        document('HostnameConfig', { hostname: assignment.name, auto: 'off' }),
        ...networkOf(rendering),
        ...volumes
            .filter((name) => !theirs.includes(name))
            .map((name) => document('UserVolumeConfig', { name, volumeType: 'directory' })),
    ];
}
const document = (kind, fields) => ({ apiVersion: 'v1alpha1', kind, ...fields });
const alone = (ip) => [`${ip}/${(0,_system_address_js__WEBPACK_IMPORTED_MODULE_2__/* .familyOf */ .Ap)(ip) === 'IPv6' ? 128 : 32}`];
const documentsOfUser = ({ patches }) => patches.flatMap(({ text }) => (0,_documents_js__WEBPACK_IMPORTED_MODULE_3__/* .parseDocuments */ .eV)(text));
/** With two families, the kubelet needs an address of the other too. */
function kubeletSubnets({ podCidrs }, nodeIp) {
    const others = podCidrs.map(_system_address_js__WEBPACK_IMPORTED_MODULE_2__/* .familyOf */ .Ap).filter((family) => family !== (0,_system_address_js__WEBPACK_IMPORTED_MODULE_2__/* .familyOf */ .Ap)(nodeIp));
    return [...alone(nodeIp), ...others.map((family) => (family === 'IPv6' ? '::/0' : '0.0.0.0/0'))];
}
/** Left alone, Talos takes the lowest address that the machine has, which may be another link's or a Service's. */
function fixedIpOf({ cluster, node, isLeased }) {
    const isUsable = !isLeased && cluster.podCidrs.map(_system_address_js__WEBPACK_IMPORTED_MODULE_2__/* .familyOf */ .Ap).includes((0,_system_address_js__WEBPACK_IMPORTED_MODULE_2__/* .familyOf */ .Ap)(node.address));
    return node.nodeIp ?? (isUsable ? node.address : undefined);
}
function machineOf({ blueprint, assignment: { name }, disk, installer, mark }) {
    const { cluster, node } = blueprint;
    const fixedIp = fixedIpOf(blueprint);
    const isControlPlane = node.role === 'control-plane';
    return {
        install: { disk, image: installer },
        ...((0,_system_address_js__WEBPACK_IMPORTED_MODULE_2__/* .familyOf */ .Ap)(node.address) === undefined && { certSANs: [node.address] }),
        ...(fixedIp && { kubelet: { nodeIP: { validSubnets: kubeletSubnets(cluster, fixedIp) } } }),
        nodeLabels: {
            // A Node that registers by itself, as that of a removed machine may, is known by this.
            [_cluster_api_nodes_js__WEBPACK_IMPORTED_MODULE_0__/* .CLUSTER_LABEL */ .eq]: cluster.name,
            ...(isControlPlane &&
                (0,_cluster_spec_js__WEBPACK_IMPORTED_MODULE_1__/* .takesPods */ .XY)(node) && { 'node.kubernetes.io/exclude-from-external-load-balancers': { $patch: 'delete' } }),
        },
        nodeAnnotations: {
            [_marker_js__WEBPACK_IMPORTED_MODULE_4__/* .MARKER */ .tl]: (0,_marker_js__WEBPACK_IMPORTED_MODULE_4__/* .formatNote */ .se)({ cluster: cluster.name, name, vip: isControlPlane ? cluster.vip?.address : undefined }),
            ...(mark && { [_marker_js__WEBPACK_IMPORTED_MODULE_4__/* .RESTORE_MARK */ .tH]: (0,_marker_js__WEBPACK_IMPORTED_MODULE_4__/* .formatNote */ .se)({ source: mark.source, at: mark.at, phase: mark.phase }) }),
        },
    };
}
function clusterOf({ blueprint, assignment }) {
    const { cluster, node } = blueprint;
    const fixedIp = fixedIpOf(blueprint);
    const shared = {
        network: {
            podSubnets: cluster.podCidrs,
            serviceSubnets: cluster.serviceCidrs,
            ...(cluster.cni !== 'flannel' && { cni: { name: 'none' } }),
        },
        ...(cluster.disabled.includes('cloud-controller') && node.machine && { externalCloudProvider: { enabled: true } }),
    };
    if (node.role === 'worker')
        return shared;
    const { issuer = endpointOf(cluster, assignment) } = assignment.fixed;
    return {
        ...shared,
        allowSchedulingOnControlPlanes: (0,_cluster_spec_js__WEBPACK_IMPORTED_MODULE_1__/* .takesPods */ .XY)(node),
        apiServer: {
            certSANs: (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_5__/* .unique */ .Am)([cluster.vip?.address, ...cluster.apiNames, node.address].filter(_system_collections_js__WEBPACK_IMPORTED_MODULE_5__/* .isDefined */ .O9)).sort(),
            // Talos signs tokens in the endpoint's name, so a new endpoint would void those of every pod.
            ...(issuer !== endpointOf(cluster, assignment) && {
                extraArgs: { 'service-account-issuer': issuer, 'api-audiences': issuer },
            }),
        },
        ...(fixedIp && { etcd: { advertisedSubnets: alone(fixedIp) } }),
        ...(cluster.disabled.includes('kube-proxy') && { proxy: { disabled: true } }),
    };
}
/** Talos asks for DHCP on every link until one has a LinkConfig. An alias or a VIP does not change that. */
function networkOf({ blueprint, attachment: { link, nodeIp } }) {
    const { cluster, node, network } = blueprint;
    const vip = cluster.vip?.managed && node.role === 'control-plane' ? cluster.vip.address : undefined;
    if (!vip && !network)
        return [];
    // A link's name may change, unlike its MAC. But it takes only one alias, and this one would displace the user's.
    const mac = documentsOfUser(blueprint).some(({ kind }) => kind === 'LinkAliasConfig') ? undefined : link.mac;
    const name = mac ? ALIAS : link.name;
    const { subnet = '', gateway, nameservers = [] } = network ?? {};
    const address = `${nodeIp}/${subnet.split('/')[1] ?? ''}`;
    return [
        mac && document('LinkAliasConfig', { name, selector: { match: `mac(link.permanent_addr) == "${mac}"` } }),
        network && document('LinkConfig', { name, addresses: [{ address }], routes: [{ gateway }] }),
        nameservers.length > 0 &&
            document('ResolverConfig', { nameservers: nameservers.map((server) => ({ address: server })) }),
        vip && document('Layer2VIPConfig', { name: vip, link: name }),
    ].filter((one) => typeof one === 'object');
}


/***/ }),

/***/ 36196:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Bo: () => (/* binding */ readBundle),
/* harmony export */   OT: () => (/* binding */ concealBundle),
/* harmony export */   gm: () => (/* binding */ authorityHash)
/* harmony export */ });
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(9691);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(2150);
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(89092);
// The machine secrets: a cluster's authorities and tokens, as `talosctl gen secrets` writes them.



const authority = zod__WEBPACK_IMPORTED_MODULE_2__/* .object */ .Ikc({ crt: zod__WEBPACK_IMPORTED_MODULE_2__/* .base64 */ .K39(), key: zod__WEBPACK_IMPORTED_MODULE_2__/* .base64 */ .K39() });
const bundle = zod__WEBPACK_IMPORTED_MODULE_2__/* .object */ .Ikc({
    cluster: zod__WEBPACK_IMPORTED_MODULE_2__/* .object */ .Ikc({ id: zod__WEBPACK_IMPORTED_MODULE_2__/* .string */ .YjP(), secret: zod__WEBPACK_IMPORTED_MODULE_2__/* .string */ .YjP() }),
    secrets: zod__WEBPACK_IMPORTED_MODULE_2__/* .record */ .g1P(zod__WEBPACK_IMPORTED_MODULE_2__/* .string */ .YjP(), zod__WEBPACK_IMPORTED_MODULE_2__/* .string */ .YjP()),
    trustdinfo: zod__WEBPACK_IMPORTED_MODULE_2__/* .object */ .Ikc({ token: zod__WEBPACK_IMPORTED_MODULE_2__/* .string */ .YjP() }),
    certs: zod__WEBPACK_IMPORTED_MODULE_2__/* .object */ .Ikc({
        ...{ etcd: authority, k8s: authority, k8saggregator: authority, os: authority },
        k8sserviceaccount: zod__WEBPACK_IMPORTED_MODULE_2__/* .object */ .Ikc({ key: zod__WEBPACK_IMPORTED_MODULE_2__/* .base64 */ .K39() }),
    }),
});
function readBundle(text) {
    return bundle.safeParse((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_0__/* .structured */ .uv)(text)).data;
}
/** Each by itself, since a machine configuration has them under other keys. */
function concealBundle(redactor, { cluster, secrets, trustdinfo, certs }) {
    const keys = Object.values(certs).map(({ key }) => key);
    for (const secret of [cluster.secret, trustdinfo.token, ...Object.values(secrets), ...keys])
        redactor.add(secret);
}
/** Of Kubernetes' certificate authority, as a configuration has it. */
function authorityHash(base64) {
    return (0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .sha256 */ .sc)(Buffer.from(base64, 'base64').toString().trim());
}


/***/ }),

/***/ 83968:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   QX: () => (/* binding */ holdsTalosSecret),
/* harmony export */   nm: () => (/* binding */ talosSection),
/* harmony export */   qE: () => (/* binding */ talosVersion),
/* harmony export */   r: () => (/* binding */ talosNodeSection)
/* harmony export */ });
/* harmony import */ var yaml__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(38815);
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(9691);
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_7__ = __webpack_require__(88532);
/* harmony import */ var _cluster_values_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(77976);
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_6__ = __webpack_require__(49110);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(2150);
/* harmony import */ var _secrets_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(36196);
/* harmony import */ var _versions_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(4608);
// Talos's part of the settings schema.







/** The settings keep 0o644 and 0644 as text, where Talos takes only a number. */
function withFileMode(key, value) {
    const isMode = key === 'permissions' && typeof value === 'string' && /^0o?[0-7]+$/.test(value);
    return isMode ? parseInt(value.replace('o', ''), 8) : value;
}
function contentsOf(text) {
    const documents = (0,yaml__WEBPACK_IMPORTED_MODULE_0__/* .parseAllDocuments */ .hR)(text, { logLevel: 'silent' });
    try {
        if (documents.some(({ errors }) => errors.length > 0))
            return [];
        return documents.map((one) => one.toJS());
    }
    catch {
        // A bad alias shows only now.
        return [];
    }
}
/** Its text is passed on as it is, so that Talos reads it just as talosctl would. */
const patch = zod__WEBPACK_IMPORTED_MODULE_5__/* .unknown */ .L5J().transform((given, context) => {
    const text = typeof given === 'string' ? given : (0,yaml__WEBPACK_IMPORTED_MODULE_0__/* .stringify */ .As)(given, withFileMode);
    const contents = contentsOf(text);
    if (contents.some(Array.isArray)) {
        context.addIssue({
            code: 'custom',
            message: 'is a JSON patch, which Talos refuses here; write the keys as they are to be',
        });
    }
    else if (!contents.some(_system_collections_js__WEBPACK_IMPORTED_MODULE_6__/* .isRecord */ .u4)) {
        context.addIssue({
            code: 'custom',
            message: 'expected YAML with keys of a machine configuration; to read a file, write {file: PATH}',
        });
    }
    return text;
});
const patches = zod__WEBPACK_IMPORTED_MODULE_5__/* .preprocess */ .vkY((value) => [value].flat(), zod__WEBPACK_IMPORTED_MODULE_5__/* .array */ .YOg(patch).max(100))
    .prefault([])
    .meta({
    opaque: true,
    shortForms: ['string', 'object'],
    description: 'Strategic merge patches of the machine configuration.',
});
function parseDiskSize(text) {
    const [, relation = '', size = ''] = /^([<>]=?)?\s*(.*)$/.exec(text) ?? [];
    return { relation, mib: _cluster_values_js__WEBPACK_IMPORTED_MODULE_1__/* .parseSize */ .DB(size) };
}
const text = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .matching */ .wC)(/./, 'some text'));
const installDisk = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .shorthand */ .UR)((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .section */ .uW)({
    path: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .matching */ .wC)(/^\/dev\/\S+$/, 'a path such as /dev/sda')).optional(),
    serial: text.optional(),
    model: text.optional(),
    size: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)(parseDiskSize).optional(),
}).refine((selector) => Object.keys(selector).length > 0, 'expected path, serial, model or size'), (path) => ({ path }));
function parseExtension(name) {
    const full = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .matching */ .wC)(/^([a-z0-9-]+\/)?[a-z0-9][\w.-]*$/, "an extension's name, such as siderolabs/intel-ucode")(name.toLowerCase());
    return full.includes('/') ? full : `siderolabs/${full}`;
}
const schematic = zod__WEBPACK_IMPORTED_MODULE_5__/* .unknown */ .L5J().transform((given, context) => {
    const content = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .structured */ .uv)(given);
    if ((0,_system_collections_js__WEBPACK_IMPORTED_MODULE_6__/* .isRecord */ .u4)(content) && ('customization' in content || 'overlay' in content))
        return content;
    const id = typeof content === 'string' ? content.trim().toLowerCase() : '';
    if (/^[0-9a-f]{64}$/.test(id))
        return id;
    context.addIssue({ code: 'custom', message: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .unexpected */ .os)("a schematic's ID, or its YAML", id).message });
    return zod__WEBPACK_IMPORTED_MODULE_7__/* .NEVER */ .tm;
});
const network = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .section */ .uW)({
    subnet: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)(_cluster_values_js__WEBPACK_IMPORTED_MODULE_1__/* .parseCidr */ .GN).describe("The nodes' network."),
    gateway: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)(_cluster_values_js__WEBPACK_IMPORTED_MODULE_1__/* .parseIp */ .r5).describe('Its router.'),
    nameservers: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .listOf */ .c3)((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)(_cluster_values_js__WEBPACK_IMPORTED_MODULE_1__/* .parseIp */ .r5), 3).optional().describe("Default: Talos's own."),
});
/** These may also stand on a node, where they override, and its patches come last. */
const nodeKeys = {
    'install-disk': installDisk.optional().meta({
        opaque: true,
        shortForms: ['string'],
        description: 'A path, or any of `{serial, model, size}`: a model may hold `*`, and a size `<` or `>`. Default: the only disk.',
    }),
    extensions: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .listOf */ .c3)((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)(parseExtension), 100)
        .optional()
        .describe('System extensions. Those that add-ons and Proxmox need are added. Default: those that the node has.'),
    schematic: schematic
        .optional()
        .meta({ shortForms: ['string', 'object'], description: 'In their place, an Image Factory schematic, or its ID.' }),
    'secure-boot': _system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .flag */ .Jt.optional().describe('Whether to install the Secure Boot image. Default: as the node has booted.'),
    network: network.optional().describe('Makes the listed addresses static. Default: DHCP.'),
    patches,
};
const talosNodeSection = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .section */ .uW)({
    ...nodeKeys,
    'first-address': (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)(_cluster_values_js__WEBPACK_IMPORTED_MODULE_1__/* .parseAddress */ .or)
        .optional()
        .describe('Where it waits in maintenance mode, if not at its address.'),
});
const bundle = _system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .secret */ .rJ.superRefine((given, context) => {
    if (!(0,_secrets_js__WEBPACK_IMPORTED_MODULE_3__/* .readBundle */ .Bo)(given)) {
        context.addIssue({ code: 'custom', message: 'expected the file that `talosctl gen secrets` writes' });
    }
});
const talosSection = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .section */ .uW)({
    'kubernetes-version': (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)((0,_versions_js__WEBPACK_IMPORTED_MODULE_4__/* .parseVersion */ .ot)(_versions_js__WEBPACK_IMPORTED_MODULE_4__/* .PINNED_KUBERNETES */ .S4))
        .optional()
        .describe(`Default: the one that the cluster runs; for a new cluster, ${_versions_js__WEBPACK_IMPORTED_MODULE_4__/* .PINNED_KUBERNETES */ .S4}.`),
    ...nodeKeys,
    'control-planes': (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .section */ .uW)({ patches }).prefault({}).describe('For control planes, after the patches for all.'),
    workers: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .section */ .uW)({ patches }).prefault({}).describe('The same, for workers.'),
    secrets: bundle.optional().meta({
        secret: true,
        description: "The cluster's secrets.yaml, to adopt it. Default: generated, and kept in state.",
    }),
});
const talosVersion = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)((given) => {
    const version = (0,_versions_js__WEBPACK_IMPORTED_MODULE_4__/* .parseVersion */ .ot)(_versions_js__WEBPACK_IMPORTED_MODULE_4__/* .PINNED_TALOS */ .hV)(given);
    const problem = (0,_versions_js__WEBPACK_IMPORTED_MODULE_4__/* .talosProblem */ .pj)(version);
    if (problem)
        throw new Error(problem);
    return version;
}).describe(`The Talos release. Default: the one that the cluster runs; for a new cluster, ${_versions_js__WEBPACK_IMPORTED_MODULE_4__/* .PINNED_TALOS */ .hV}.`);
function holdsTalosSecret(path) {
    return path.join('.') === 'talos.secrets';
}


/***/ }),

/***/ 4608:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   $p: () => (/* binding */ DIALECT),
/* harmony export */   Cf: () => (/* binding */ upgradeProblem),
/* harmony export */   KC: () => (/* binding */ kubernetesProblem),
/* harmony export */   S4: () => (/* binding */ PINNED_KUBERNETES),
/* harmony export */   hV: () => (/* binding */ PINNED_TALOS),
/* harmony export */   ot: () => (/* binding */ parseVersion),
/* harmony export */   pj: () => (/* binding */ talosProblem)
/* harmony export */ });
/* harmony import */ var semver__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(62088);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(2150);
// Talos, the dialect of its configuration, and Kubernetes, which must all suit each other.


const PINNED_TALOS = 'v1.12.6';
const PINNED_KUBERNETES = 'v1.35.2';
/** Talos 1.14 replaces much of it. */
const DIALECT = 'v1.12';
/** The releases of Talos that read the dialect, each with the minor versions of Kubernetes that it runs. */
const SUPPORTED = new Map([
    ['1.12', [30, 35]],
    ['1.13', [31, 36]],
]);
const seriesOf = (version) => `${semver__WEBPACK_IMPORTED_MODULE_0__.major(version)}.${semver__WEBPACK_IMPORTED_MODULE_0__.minor(version)}`;
function parseVersion(example) {
    return (text) => {
        const version = semver__WEBPACK_IMPORTED_MODULE_0__.valid(text.toLowerCase());
        if (!version)
            throw (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .unexpected */ .os)(`a whole version such as ${example}`, text);
        return `v${version}`;
    };
}
function talosProblem(talos) {
    const known = [...SUPPORTED.keys()].join(' and ');
    return SUPPORTED.has(seriesOf(talos)) ? undefined : `this release configures Talos ${known}, not ${talos}`;
}
function kubernetesProblem(talos, kubernetes) {
    const [least = 0, most = Infinity] = SUPPORTED.get(seriesOf(talos)) ?? [];
    const minor = semver__WEBPACK_IMPORTED_MODULE_0__.minor(kubernetes);
    return minor >= least && minor <= most
        ? undefined
        : `Talos ${talos} runs Kubernetes 1.${least} to 1.${most}, not ${kubernetes}`;
}
function upgradeProblem(running, wanted) {
    return semver__WEBPACK_IMPORTED_MODULE_0__.lt(wanted, running) && seriesOf(wanted) !== seriesOf(running)
        ? `it runs Talos ${running}, and cannot go back to ${wanted}. Ask for ${seriesOf(running)} or later`
        : undefined;
}


/***/ }),

/***/ 243:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   IL: () => (/* binding */ holdsProxmoxSecret),
/* harmony export */   Mj: () => (/* binding */ proxmoxKeys),
/* harmony export */   Z: () => (/* binding */ vmSettings),
/* harmony export */   zY: () => (/* binding */ DEFAULTS)
/* harmony export */ });
/* harmony import */ var node_crypto__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(77598);
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(9691);
/* harmony import */ var _cluster_values_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(77976);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(2150);
/* harmony import */ var _system_proxmox_token_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(92204);
// Proxmox's part of the settings schema.





const DEFAULTS = {
    ...{ cores: 2, memory: 4096, disk: 32 * 1024, 'start-on-boot': true },
    ...{ storage: 'local-lvm', 'image-storage': 'local', bridge: 'vmbr0' },
};
const OWNED_KEYS = /^(vmid|name|description|cores|memory|scsi0|ide2|net0|ipconfig0|nameserver|sshkeys|ciuser|onboot|agent|pool|smbios1)$/;
/** Proxmox takes these in the same calls, as orders. */
const ORDERS = /^(archive|delete|digest|force|lock|revert|skiplock|start|template|unique)$/;
const vmId = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .integer */ .nd)(100, 999_999_999);
const identifier = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .matching */ .wC)(/^[a-zA-Z][\w.-]*$/, "a name as Proxmox's own pages show it"));
const digest = (bits) => (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)((text) => (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .matching */ .wC)(new RegExp(`^[0-9a-f]{${bits / 4}}$`), `${bits / 4} hexadecimal digits`)(text.toLowerCase()));
function parseUrl(text) {
    const written = text.includes('://') ? text : `https://${/:\d+(\/|$)/.test(text) ? text : `${text}:8006`}`;
    if (!/^https:\/\/[^\s/@]+(\/(api2\/json\/?|#.*)?)?$/i.test(written) || !URL.canParse(written)) {
        throw (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .unexpected */ .os)('a URL such as https://192.0.2.2:8006', text.replace(/\/\/.*@/, '//…@'));
    }
    return new URL(written).origin;
}
function parseFingerprint(text) {
    const digits = text.replace(/^sha256 fingerprint=|:/gi, '').toUpperCase();
    if (!/^[0-9A-F]{64}$/.test(digits))
        throw (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .unexpected */ .os)('a SHA-256 fingerprint, such as AB:CD:…', text);
    return digits.replace(/..(?!$)/g, '$&:');
}
function parseCertificate(text) {
    try {
        new node_crypto__WEBPACK_IMPORTED_MODULE_0__.X509Certificate(text);
        return `${text}\n`;
    }
    catch {
        throw new Error('expected a certificate in PEM form; to read a file, write {file: pve-root-ca.pem}');
    }
}
const image = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .section */ .uW)({
    url: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .matching */ .wC)(/^https?:\/\/\S+(?<!\.(xz|gz|zst|bz2|zip|iso))$/, 'the URL of a disk image that is not compressed')).describe('Where Proxmox downloads it.'),
    sha256: digest(256).optional().describe('Its digest.'),
    sha512: digest(512).optional().describe('Or this one.'),
}).refine(({ sha256, sha512 }) => sha256 ?? sha512, 'expected sha256 or sha512, so that the download can be checked');
const config = zod__WEBPACK_IMPORTED_MODULE_4__/* .preprocess */ .vkY(_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .structured */ .uv, zod__WEBPACK_IMPORTED_MODULE_4__/* .record */ .g1P(zod__WEBPACK_IMPORTED_MODULE_4__/* .string */ .YjP(), zod__WEBPACK_IMPORTED_MODULE_4__/* .preprocess */ .vkY(_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .switched */ .uE, zod__WEBPACK_IMPORTED_MODULE_4__/* .union */ .KCZ([zod__WEBPACK_IMPORTED_MODULE_4__/* .string */ .YjP(), zod__WEBPACK_IMPORTED_MODULE_4__/* .number */ .aig(), zod__WEBPACK_IMPORTED_MODULE_4__/* .boolean */ .zMY()]))))
    .superRefine((given, context) => {
    for (const key of Object.keys(given).filter((name) => OWNED_KEYS.test(name))) {
        context.addIssue({ code: 'custom', path: [key], message: 'this tool sets that key; use its own settings' });
    }
    for (const key of Object.keys(given).filter((name) => ORDERS.test(name))) {
        context.addIssue({ code: 'custom', path: [key], message: 'is an order to Proxmox, not a setting of a VM' });
    }
});
/** These may stand in the defaults, on a host, on a group and on a node. The most specific counts. */
const profileKeys = {
    image: image.optional().describe('A cloud image, which Proxmox downloads once for each storage.'),
    template: vmId.optional().describe('In its place, the ID of a template to clone.'),
    cores: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .integer */ .nd)(1, 512).optional().describe(`Default: ${DEFAULTS.cores}.`),
    memory: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)(_cluster_values_js__WEBPACK_IMPORTED_MODULE_1__/* .parseSize */ .DB)
        .optional()
        .describe(`Default: ${_cluster_values_js__WEBPACK_IMPORTED_MODULE_1__/* .formatSize */ .Xq(DEFAULTS.memory)}.`),
    disk: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)(_cluster_values_js__WEBPACK_IMPORTED_MODULE_1__/* .parseSize */ .DB)
        .optional()
        .describe(`It grows, and never shrinks. Default: at least ${_cluster_values_js__WEBPACK_IMPORTED_MODULE_1__/* .formatSize */ .Xq(DEFAULTS.disk)}.`),
    storage: identifier.optional().describe(`For the disks. Default: ${DEFAULTS.storage}.`),
    'image-storage': identifier.optional().describe(`For the image. Default: ${DEFAULTS['image-storage']}.`),
    overcommit: _system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .flag */ .Jt.optional().describe('true lets the disks add up to more than the storage has free.'),
    bridge: identifier.optional().describe(`Default: ${DEFAULTS.bridge}.`),
    vlan: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .integer */ .nd)(1, 4094).optional().describe("The network card's VLAN tag."),
    subnet: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)(_cluster_values_js__WEBPACK_IMPORTED_MODULE_1__/* .parseCidr */ .GN).optional().describe('The network of static addresses.'),
    gateway: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)(_cluster_values_js__WEBPACK_IMPORTED_MODULE_1__/* .parseIp */ .r5).optional().describe('Its router.'),
    nameservers: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .listOf */ .c3)((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)(_cluster_values_js__WEBPACK_IMPORTED_MODULE_1__/* .parseIp */ .r5), 3).optional().describe("Default: Proxmox's own."),
    'public-keys': zod__WEBPACK_IMPORTED_MODULE_4__/* .preprocess */ .vkY((value) => [value].flat(), zod__WEBPACK_IMPORTED_MODULE_4__/* .array */ .YOg((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)(_cluster_values_js__WEBPACK_IMPORTED_MODULE_1__/* .parsePublicKeys */ .V4)).max(50))
        .optional()
        .meta({ shortForms: ['string'], description: "SSH keys to let in, beside the runner's." }),
    agent: _system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .flag */ .Jt
        .optional()
        .describe('Whether the image has the QEMU guest agent. Default: true on Talos, and for dhcp, which needs it.'),
    'start-on-boot': _system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .flag */ .Jt.optional().describe('Whether Proxmox starts it as the host boots. Default: true.'),
    config: config.optional().describe("Proxmox's own keys of a VM: more disks, network cards, PCI devices."),
};
const withoutDetail = (shape) => Object.fromEntries(Object.entries(shape).map(([key, schema]) => [key, schema.meta({ repeated: true })]));
const host = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .section */ .uW)({
    url: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)(parseUrl).describe('Its API, such as https://192.0.2.2:8006.'),
    token: _system_proxmox_token_js__WEBPACK_IMPORTED_MODULE_3__/* .proxmoxToken */ .n.optional().meta({ secret: true, description: 'Default: proxmox-api-token.' }),
    ca: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)(parseCertificate)
        .optional()
        .describe('The authority of its certificate: /etc/pve/pve-root-ca.pem. Default: the public ones.'),
    fingerprint: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)(parseFingerprint).optional().describe("In its place, its certificate's SHA-256."),
    insecure: _system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .flag */ .Jt.optional().describe('true sends the token without checking the certificate.'),
    region: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)(_cluster_values_js__WEBPACK_IMPORTED_MODULE_1__/* .parseLabelValue */ .J5)
        .optional()
        .describe("For the cloud controller; the same on a cluster's hosts. Default: its name."),
    'cloud-controller-token': _system_proxmox_token_js__WEBPACK_IMPORTED_MODULE_3__/* .proxmoxToken */ .n
        .optional()
        .meta({ secret: true, description: 'Default: proxmox.cloud-controller.token.' }),
    'csi-token': _system_proxmox_token_js__WEBPACK_IMPORTED_MODULE_3__/* .proxmoxToken */ .n.optional().meta({ secret: true, description: 'Default: proxmox.csi.token.' }),
    ...withoutDetail(profileKeys),
});
const profile = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .section */ .uW)(profileKeys);
const proxmoxKeys = {
    hosts: zod__WEBPACK_IMPORTED_MODULE_4__/* .preprocess */ .vkY(_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .structured */ .uv, zod__WEBPACK_IMPORTED_MODULE_4__/* .record */ .g1P(zod__WEBPACK_IMPORTED_MODULE_4__/* .string */ .YjP(), host))
        .refine((hosts) => Object.keys(hosts).length > 0, 'expected at least one host')
        .describe('Each Proxmox node under its name, clustered or separate. It may have any key of defaults.'),
    defaults: profile.prefault({}).describe('For every VM that this tool makes.'),
};
const vmSettings = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .orOff */ .R4)((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .options */ .fF)({
    host: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .listOf */ .c3)(identifier, 100).optional().describe('The hosts to make it on, taken in turn. Default: all.'),
    existing: vmId.optional().describe('The ID of a VM that something else made. It is only ever powered on.'),
    'vm-id': vmId.optional().describe('Counts up in a group. Default: a free one, which is then kept.'),
    mac: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .parsed */ .Yz)(_cluster_values_js__WEBPACK_IMPORTED_MODULE_1__/* .parseMac */ .dF)
        .optional()
        .describe("Counts up in a group. Default: Proxmox's choice, which is then kept."),
    ...withoutDetail(profileKeys),
}), 'Makes it a VM; it may have any key of proxmox.defaults. Default: true for a group, once there are hosts.');
function holdsProxmoxSecret(path) {
    const key = String(path.at(-1));
    const isToken = path[0] === 'proxmox' && /(^|-)token$/.test(key) && path.length === (path[1] === 'hosts' ? 4 : 3);
    return isToken || (key === 'cipassword' && path.includes('proxmox'));
}


/***/ }),

/***/ 9935:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Gg: () => (/* binding */ titleOf),
/* harmony export */   P1: () => (/* binding */ propertiesOf),
/* harmony export */   RM: () => (/* binding */ bootDiskOf),
/* harmony export */   XM: () => (/* binding */ pathOf),
/* harmony export */   _j: () => (/* binding */ CSI_ID),
/* harmony export */   bk: () => (/* binding */ tagsIn),
/* harmony export */   cO: () => (/* binding */ tagOf),
/* harmony export */   cu: () => (/* binding */ identityOf),
/* harmony export */   fO: () => (/* binding */ macIn),
/* harmony export */   gJ: () => (/* binding */ formatMarker),
/* harmony export */   mC: () => (/* binding */ staticAddressOf),
/* harmony export */   mQ: () => (/* binding */ DISK_KEY),
/* harmony export */   we: () => (/* binding */ markerOf)
/* harmony export */ });
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(9691);
/* harmony import */ var _system_address_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(92583);
/* harmony import */ var _system_errors_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(72804);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(2150);
// A VM's configuration as Proxmox writes it, and how this tool knows its own.




const MARKER_FORMAT = 1;
const MIB_PER_UNIT = { '': 1024 ** -2, K: 1 / 1024, M: 1, G: 1024, T: 1024 ** 2 };
/** The owner of the CSI driver's volumes. Deleting a VM with this ID would free them. */
const CSI_ID = 9999;
const DISK_KEY = /^(scsi|virtio|sata|ide|efidisk|tpmstate)\d+$/;
const pathOf = ({ place, id }) => `/nodes/${place.node}/qemu/${id}`;
const titleOf = ({ place, id }) => `VM ${id} on ${place.name}`;
const tagOf = (cluster) => `homelab-k8s.${cluster}`;
const tagsIn = (tags = '') => tags.split(/[;,\s]+/).filter(Boolean);
/** Of "virtio=MAC,bridge=vmbr0". A value without a name is under the empty one. */
function propertiesOf(text = '') {
    const parts = text.split(',').filter(Boolean);
    return Object.fromEntries(parts.map((part) => /^([\w-]+)=(.*)$/.exec(part)?.slice(1) ?? ['', part]));
}
/** Proxmox uses an ID again, but not a UUID. */
function identityOf({ id, config }) {
    return propertiesOf(config.smbios1).uuid ?? `VM ${id}`;
}
function macIn(card) {
    return /=((?:[0-9a-f]{2}:){5}[0-9a-f]{2})/i.exec(card ?? '')?.[1]?.toLowerCase();
}
function staticAddressOf({ ipconfig0 }) {
    const address = /\bip6?=([^,/]+)\//.exec(ipconfig0 ?? '')?.[1];
    return address && (0,_system_address_js__WEBPACK_IMPORTED_MODULE_0__/* .canonical */ .$N)(address);
}
/** The size is in MiB. */
function bootDiskOf(config) {
    const isDisk = (key) => DISK_KEY.test(key) && !/^$|media=cdrom/.test(config[key] ?? '');
    const key = [...(propertiesOf(config.boot).order?.split(';') ?? []), 'scsi0', 'virtio0', 'sata0', 'ide0'].find(isDisk);
    if (key === undefined)
        return undefined;
    const [, amount = 0, unit = ''] = /size=([\d.]+)([KMGT]?)/.exec(config[key] ?? '') ?? [];
    return {
        key,
        size: Math.ceil(Number(amount) * (MIB_PER_UNIT[unit] ?? 0)),
        storage: config[key]?.split(':')[0] ?? '',
    };
}
const marker = zod__WEBPACK_IMPORTED_MODULE_3__/* .object */ .Ikc({
    cluster: zod__WEBPACK_IMPORTED_MODULE_3__/* .string */ .YjP(),
    name: zod__WEBPACK_IMPORTED_MODULE_3__/* .string */ .YjP(),
    role: zod__WEBPACK_IMPORTED_MODULE_3__/* ["enum"] */ .k5n(['control-plane', 'worker']).optional(),
    /** A clone inherits tags and notes, but not the ID. */
    id: zod__WEBPACK_IMPORTED_MODULE_3__/* .number */ .aig(),
    /** The host whose settings it was made with, wherever it has migrated since. */
    host: zod__WEBPACK_IMPORTED_MODULE_3__/* .string */ .YjP(),
    finished: zod__WEBPACK_IMPORTED_MODULE_3__/* .boolean */ .zMY(),
});
/** In the VM's notes, which unlike its tags can be set by the very call that clones it. */
function formatMarker(content) {
    return `Made by homelab-k8s, which knows it by the next line.\n\n${JSON.stringify({ format: MARKER_FORMAT, ...content })}`;
}
/** Nothing, if it is not this cluster's. */
function markerOf(vm, cluster) {
    const { description = '', tags, name } = vm.config;
    const line = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .structured */ .uv)(/^\{"format":\d+,"cluster":.*\}/m.exec(description)?.[0]);
    if (zod__WEBPACK_IMPORTED_MODULE_3__/* .object */ .Ikc({ format: zod__WEBPACK_IMPORTED_MODULE_3__/* .number */ .aig().gt(MARKER_FORMAT), cluster: zod__WEBPACK_IMPORTED_MODULE_3__/* .literal */ .euz(cluster) }).safeParse(line).success) {
        (0,_system_errors_js__WEBPACK_IMPORTED_MODULE_1__/* .refuse */ .TR)(titleOf(vm), 'a newer release of homelab-k8s made it. Use that release.');
    }
    const isTagged = name !== undefined && tagsIn(tags).includes(tagOf(cluster));
    const found = marker.safeParse(line).data ??
        (isTagged ? { cluster, name, id: vm.id, host: vm.place.name, finished: true } : undefined);
    return found?.cluster === cluster && found.id === vm.id && vm.config.template !== '1' ? found : undefined;
}


/***/ }),

/***/ 94581:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   O: () => (/* binding */ proxmoxIssues),
/* harmony export */   dp: () => (/* binding */ profileOf),
/* harmony export */   qF: () => (/* binding */ proxmoxOptions)
/* harmony export */ });
/* harmony import */ var _cluster_spec_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(6857);
/* harmony import */ var _system_address_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(92583);
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_6__ = __webpack_require__(49110);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(2150);
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(89092);
/* harmony import */ var _settings_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(243);
/* harmony import */ var _vm_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(9935);
// What the settings say about each VM. Pure.







function proxmoxOptions(settings, token, tenants, ownSystem = false) {
    const hosts = new Map(Object.entries(settings.hosts).map(([name, host]) => [name, { token, ...host }]));
    const turns = { 'control-plane': 0, worker: 0 };
    const wishes = tenants.map((tenant) => {
        const { node, vm, member } = tenant;
        const choices = vm.host ?? [...hosts.keys()];
        const turn = member ?? turns[node.role]++;
        const id = vm.existing ?? vm['vm-id'];
        return {
            ...tenant,
            key: (0,_cluster_spec_js__WEBPACK_IMPORTED_MODULE_0__/* .keyOf */ .TN)(node),
            hosts: choices,
            host: choices[turn % choices.length] ?? '',
            id: id && id + (member ?? 0),
            mac: vm.mac && (0,_system_address_js__WEBPACK_IMPORTED_MODULE_1__/* .countMacUp */ .Um)(vm.mac, member ?? 0),
        };
    });
    return { hosts, defaults: settings.defaults, wishes, ownSystem };
}
function profileOf({ hosts, defaults, ownSystem }, { vm }, host) {
    const levels = [defaults, hosts.get(host) ?? {}, vm];
    const given = levels.reduce((all, level) => ({ ...all, ...level, config: { ...all.config, ...level.config } }));
    const { image, template } = levels.findLast((level) => level.image ?? level.template) ?? {};
    return { ..._settings_js__WEBPACK_IMPORTED_MODULE_4__/* .DEFAULTS */ .zY, ...given, image, template, ownSystem, diskIsGiven: given.disk !== undefined };
}
function proxmoxIssues(options) {
    const { hosts, wishes } = options;
    const twice = (what, valueOf) => (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_6__/* .clashes */ .g0)(wishes, valueOf).flatMap(([value, [, second]]) => (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)([...(second?.path ?? []), 'proxmox'], true, `${what} ${value} is given twice`));
    const all = [
        ...[...hosts].flatMap(([name, host]) => hostIssues(['proxmox', 'hosts', name], host)),
        ...wishes.flatMap((wish) => wishIssues(options, wish)),
        ...twice('the VM ID', ({ id, host }) => (id === undefined ? undefined : `${id} on ${host}`)),
        ...twice('the MAC address', ({ mac }) => mac),
    ];
    // A group's members share their faults.
    return [...new Map(all.map((one) => [JSON.stringify(one), one])).values()];
}
function hostIssues(path, { token, ca, fingerprint, insecure }) {
    return [
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)(path, token === undefined, 'needs a token: give proxmox-api-token, or its own token'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)(path, [ca, fingerprint, insecure].filter(Boolean).length > 1, 'expected only one of ca, fingerprint and insecure'),
    ];
}
function wishIssues(options, wish) {
    const { node, vm, member, hosts } = wish;
    const path = [...wish.path, 'proxmox'];
    const known = [...options.hosts.keys()];
    if (hosts.length === 0 || hosts.some((host) => !known.includes(host))) {
        return (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)([...path, 'host'], true, `expected ${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_3__/* .orList */ .A3)(known)}`);
    }
    if (vm.existing !== undefined) {
        const others = Object.keys(vm).filter((key) => key !== 'host' && key !== 'existing');
        return [
            ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)([...path, 'existing'], member !== undefined, 'is the ID of one VM; list each as a node of its own'),
            ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)([...path, 'host'], hosts.length > 1, 'expected the one host that has the VM'),
            ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)(wish.path, node.leased && !node.name, 'needs a name, since its address comes from DHCP'),
            ...others.flatMap((key) => (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)([...path, key], true, 'has no effect: a VM that something else made is never changed')),
        ];
    }
    const { image, template, subnet, gateway, agent, ownSystem, 'public-keys': keys, } = profileOf(options, wish, wish.host);
    const at = [...wish.path, 'address'];
    const isStatic = !node.leased && (0,_system_address_js__WEBPACK_IMPORTED_MODULE_1__/* .familyOf */ .Ap)(node.address) !== undefined;
    return [
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)(wish.path, !node.name, 'needs a name, by which its VM is found again'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)(path, ownSystem && (image ?? template ?? keys), 'takes no image, template or public-keys, since Talos brings its own image and has no SSH'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)([...path, 'agent'], ownSystem && agent === false, "cannot be off: Talos's image waits for it as it boots"),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)(path, !ownSystem && !image && !template, 'needs an image or a template, here or under proxmox.defaults'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)([...path, 'vm-id'], wish.id === _vm_js__WEBPACK_IMPORTED_MODULE_5__/* .CSI_ID */ ._j, `${_vm_js__WEBPACK_IMPORTED_MODULE_5__/* .CSI_ID */ ._j} is the ID that owns the CSI driver's volumes`),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)([...path, 'template'], vm.image && vm.template, 'expected either image or template'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)([...path, 'agent'], node.leased && agent === false, 'is needed to learn an address from DHCP'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)(at, !node.leased && !isStatic, 'expected an IP address for its VM to have, or dhcp'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)(at, isStatic && !(subnet && gateway), 'needs subnet and gateway, under proxmox or proxmox.defaults'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)(at, isStatic && subnet && !(0,_system_address_js__WEBPACK_IMPORTED_MODULE_1__/* .contains */ .gR)(subnet, node.address), `${node.address} is not in the subnet ${subnet ?? ''}`),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)(at, isStatic && node.address === gateway, `${node.address} is the gateway`),
    ];
}


/***/ }),

/***/ 74116:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   GN: () => (/* binding */ registeredNodes),
/* harmony export */   Vj: () => (/* binding */ verdictOf),
/* harmony export */   YF: () => (/* binding */ listedNode),
/* harmony export */   dc: () => (/* binding */ EXIT),
/* harmony export */   gk: () => (/* binding */ listedAddOn),
/* harmony export */   qb: () => (/* binding */ surveyedNode)
/* harmony export */ });
/* harmony import */ var _cluster_platform_add_on_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(55519);
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(89092);


const EXIT = { done: 0, failed: 1, drift: 2, refused: 3 };
function listedNode({ name, role, address, leased }) {
    return { name: name ?? address, role, address: leased ? 'dhcp' : address };
}
function listedAddOn(addOn) {
    return { name: addOn.name, version: (0,_cluster_platform_add_on_js__WEBPACK_IMPORTED_MODULE_0__/* .versionOf */ .E4)(addOn) };
}
/** With what `earlier` knew of their machines. */
function registeredNodes(registrations, earlier) {
    const vms = new Map(earlier.map(({ name, vm }) => [name, vm]));
    return registrations.map((registration) => ({ ...registeredNode(registration), vm: vms.get(registration.name) }));
}
function registeredNode({ name, role, managed, nodeIps, version, machineId, notReady }) {
    return {
        name,
        role,
        address: managed?.address ?? nodeIps[0] ?? '',
        version,
        machineId,
        ready: notReady === undefined,
    };
}
function surveyedNode({ name, spec, facts, registration, machine }) {
    const known = registration ? registeredNode(registration) : { version: facts?.version, machineId: facts?.machineId };
    return { ...known, ...listedNode(spec), name, vm: machine?.traits };
}
/** The outcome in one sentence. */
function verdictOf({ command, exitCode, changed, steps, errors, findings, nodes }) {
    const count = (status) => steps.filter((step) => step.status === status).length;
    if (exitCode === EXIT.refused)
        return `Refused, with ${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .plural */ .LS)(errors.length, 'problem')}. Nothing was changed.`;
    if (exitCode === EXIT.failed) {
        return `Failed, with ${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .plural */ .LS)(errors.length, 'error')}. ${changed ? `${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .plural */ .LS)(count('done'), 'step')} done.` : 'Nothing was changed.'}`;
    }
    switch (command) {
        case 'validate':
        case 'render':
            return 'The settings are valid.';
        case 'preview':
            return steps.length > 0 ? `up would take ${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .plural */ .LS)(steps.length, 'step')}.` : 'up would change nothing.';
        case 'drift': {
            const drifted = findings.filter(({ repair }) => repair);
            const repairable = drifted.filter(({ repair }) => repair === 'up').length;
            return drifted.length > 0
                ? `Drift: ${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .plural */ .LS)(drifted.length, 'finding')}, of which up repairs ${repairable}.`
                : 'No drift.';
        }
        case 'backup':
            return 'The backup was written, read back and verified.';
        case 'destroy':
            return changed ? 'The cluster is destroyed.' : 'There was nothing to destroy.';
        case 'unlock':
            return 'No lock is left.';
        default: {
            const ready = nodes.some((node) => node.ready !== undefined)
                ? `${nodes.filter((node) => node.ready).length} of ${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .plural */ .LS)(nodes.length, 'node')} Ready.`
                : `${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .plural */ .LS)(nodes.length, 'machine')}, without Kubernetes.`;
            return `${changed ? `Done in ${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_1__/* .plural */ .LS)(count('done'), 'step')}.` : 'Nothing was changed.'} ${ready}`;
        }
    }
}


/***/ }),

/***/ 37711:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Jy: () => (/* binding */ backupTable),
/* harmony export */   Ph: () => (/* binding */ stepTable),
/* harmony export */   fO: () => (/* binding */ nodeTable),
/* harmony export */   m0: () => (/* binding */ phaseTable),
/* harmony export */   xv: () => (/* binding */ addOnTable)
/* harmony export */ });
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(89092);
// The report as rows of plain text, for the terminal and for Markdown alike.

function nodeTable({ nodes }) {
    return withoutEmptyColumns({
        title: 'Nodes',
        heading: ['Node', 'Role', 'Address', 'Version', 'State'],
        rows: nodes.map(({ name, role, address, version = '', ready }) => [
            name,
            role,
            address,
            version,
            ready === undefined ? '' : ready ? 'Ready' : 'NotReady',
        ]),
    });
}
function addOnTable({ addOns }) {
    const rows = addOns.map(({ name, version = '', health = '' }) => [name, version, health]);
    return withoutEmptyColumns({ title: 'Add-ons', heading: ['Add-on', 'Version', 'Health'], rows });
}
function backupTable({ backups }) {
    return {
        title: 'Backups',
        heading: ['Backup', 'Location'],
        rows: backups.map(({ name, location }) => [name, location]),
    };
}
function stepTable({ steps }) {
    return withoutEmptyColumns({
        title: steps.every(({ status }) => status === 'planned') ? 'What would change' : 'What changed',
        heading: ['Subject', 'Step', 'Disturbs', 'Result', 'Time', 'Reason', 'Loses'],
        rows: steps.map(({ subject, verb, disturbs, status, seconds, reason, loses = [] }) => [
            subject,
            verb,
            disturbs,
            status === 'planned' ? '' : status,
            seconds === undefined ? '' : (0,_system_text_js__WEBPACK_IMPORTED_MODULE_0__/* .formatSeconds */ .Xo)(seconds),
            reason,
            loses.join('; '),
        ]),
    });
}
function phaseTable({ phases }) {
    return {
        title: 'Phases',
        heading: ['Phase', 'Time'],
        rows: phases.map(({ name, seconds }) => [name, (0,_system_text_js__WEBPACK_IMPORTED_MODULE_0__/* .formatSeconds */ .Xo)(seconds)]),
    };
}
function withoutEmptyColumns({ title, heading, rows }) {
    const used = heading.map((_name, column) => rows.some((row) => row[column] !== ''));
    const keep = (row) => row.filter((_cell, column) => used[column]);
    return { title, heading: keep(heading), rows: rows.map(keep) };
}


/***/ }),

/***/ 79437:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   HL: () => (/* binding */ formatFiles),
/* harmony export */   Vw: () => (/* binding */ formatProblem),
/* harmony export */   jM: () => (/* binding */ formatTables),
/* harmony export */   tf: () => (/* binding */ formatFinding)
/* harmony export */ });
/* harmony import */ var _system_progress_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(52136);
/* harmony import */ var _tables_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(37711);


/** The nodes, and the steps that the log has not already shown one by one. */
function formatTables(report) {
    const unseen = report.steps.filter(({ status }) => status === 'planned' || status === 'skipped');
    return [(0,_tables_js__WEBPACK_IMPORTED_MODULE_1__/* .nodeTable */ .fO)(report), (0,_tables_js__WEBPACK_IMPORTED_MODULE_1__/* .addOnTable */ .xv)(report), (0,_tables_js__WEBPACK_IMPORTED_MODULE_1__/* .backupTable */ .Jy)(report), (0,_tables_js__WEBPACK_IMPORTED_MODULE_1__/* .stepTable */ .Ph)({ ...report, steps: unseen })]
        .filter(({ rows }) => rows.length > 0)
        .flatMap((table) => ['', ...formatTable(table)]);
}
function formatTable({ heading, rows }) {
    const lines = [heading.map((name) => name.toUpperCase()), ...rows].map((row) => row.map(_system_progress_js__WEBPACK_IMPORTED_MODULE_0__/* .printable */ .g$));
    const widths = heading.map((_name, column) => Math.max(...lines.map((row) => row[column]?.length ?? 0)));
    return lines.map((row) => row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd());
}
function formatProblem({ subject, message }) {
    const [first = '', ...rest] = message.split(/\r\n?|\n/).map(_system_progress_js__WEBPACK_IMPORTED_MODULE_0__/* .printable */ .g$);
    return [`${(0,_system_progress_js__WEBPACK_IMPORTED_MODULE_0__/* .printable */ .g$)(subject)}: ${first}`, ...rest.map((line) => `  ${line}`)].join('\n');
}
const REPAIRS = { up: 'up repairs it', consent: 'up repairs it with confirm', manual: 'up does not repair it' };
function formatFinding({ subject, message, repair }) {
    return formatProblem({ subject, message: repair ? `${message} [${REPAIRS[repair]}]` : message });
}
function formatFiles(files) {
    return files.map(({ node, path, content }) => `==> ${node}: ${path} <==\n${content}`).join('\n');
}


/***/ }),

/***/ 94551:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Eu: () => (/* binding */ machineIssues),
/* harmony export */   Fm: () => (/* binding */ cidrsOf),
/* harmony export */   Jx: () => (/* binding */ groundOf),
/* harmony export */   Or: () => (/* binding */ schedulesOnControlPlanes),
/* harmony export */   ck: () => (/* binding */ inconsistencies)
/* harmony export */ });
/* harmony import */ var _addons_index_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(55166);
/* harmony import */ var _backups_settings_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(23268);
/* harmony import */ var _distributions_k3s_paths_js__WEBPACK_IMPORTED_MODULE_12__ = __webpack_require__(69429);
/* harmony import */ var _machines_proxmox_wishes_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(94581);
/* harmony import */ var _system_address_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(92583);
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_11__ = __webpack_require__(49110);
/* harmony import */ var _system_errors_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(72804);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(2150);
/* harmony import */ var _system_ssh_private_key_js__WEBPACK_IMPORTED_MODULE_6__ = __webpack_require__(65323);
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_7__ = __webpack_require__(89092);
/* harmony import */ var _roster_js__WEBPACK_IMPORTED_MODULE_8__ = __webpack_require__(29492);
/* harmony import */ var _schema_js__WEBPACK_IMPORTED_MODULE_9__ = __webpack_require__(72657);
/* harmony import */ var _talos_js__WEBPACK_IMPORTED_MODULE_10__ = __webpack_require__(46572);
// Settings that are each valid, and make no sense together. Keys that failed by themselves are simply missing here.













const DEFAULT_CIDRS = {
    IPv4: { pods: '10.42.0.0/16', services: '10.43.0.0/16' },
    IPv6: { pods: 'fd00:42::/56', services: 'fd00:43::/112' },
};
function cidrsOf(settings) {
    const { 'pod-cidr': pods, 'service-cidr': services, 'api-vip': vip } = settings;
    const controlPlanes = (0,_roster_js__WEBPACK_IMPORTED_MODULE_8__/* .rosterOf */ .ru)({ ...settings, workers: [] });
    const telling = vip?.managed ? [vip.address] : controlPlanes.map((node) => node['node-ip'] ?? node.address);
    const allIpv6 = telling.length > 0 && telling.every((address) => (0,_system_address_js__WEBPACK_IMPORTED_MODULE_3__/* .familyOf */ .Ap)(address) === 'IPv6');
    const families = (pods ?? services)?.map(_system_address_js__WEBPACK_IMPORTED_MODULE_3__/* .familyOf */ .Ap).filter(_system_collections_js__WEBPACK_IMPORTED_MODULE_11__/* .isDefined */ .O9) ?? [allIpv6 ? 'IPv6' : 'IPv4'];
    return {
        podCidrs: pods ?? families.map((family) => DEFAULT_CIDRS[family].pods),
        serviceCidrs: services ?? families.map((family) => DEFAULT_CIDRS[family].services),
    };
}
function schedulesOnControlPlanes(settings) {
    return settings['schedule-on-control-planes'] ?? settings.distribution !== 'talos';
}
/** The cluster, as far as the add-ons need to know it. */
function groundOf(settings) {
    const { k3s } = settings;
    const nodes = (0,_roster_js__WEBPACK_IMPORTED_MODULE_8__/* .rosterOf */ .ru)(settings);
    const workers = nodes.filter(({ role }) => role === 'worker');
    const hosts = !schedulesOnControlPlanes(settings) && workers.length > 0 ? workers : nodes;
    const ofServers = { ...k3s?.config, ...k3s?.['control-planes'] };
    const dataDir = ofServers['data-dir'] ?? _distributions_k3s_paths_js__WEBPACK_IMPORTED_MODULE_12__/* .DEFAULT_DATA_DIR */ .T6;
    return {
        addresses: nodes.map((node) => node['node-ip'] ?? node.address),
        talos: settings.distribution === 'talos',
        vip: settings['api-vip'] ?? undefined,
        podCidrs: cidrsOf(settings).podCidrs,
        schedulable: hosts.filter(({ taints }) => taints.every(({ effect }) => effect === 'PreferNoSchedule')).length,
        localPathFolder: String(ofServers['default-local-storage-path'] ?? `${String(dataDir)}/storage`),
    };
}
function inconsistencies(settings) {
    const nodes = (0,_roster_js__WEBPACK_IMPORTED_MODULE_8__/* .rosterOf */ .ru)(settings);
    const ofGroups = (0,_roster_js__WEBPACK_IMPORTED_MODULE_8__/* .groupIssues */ .ak)(settings);
    return [
        ...(ofGroups.length > 0 ? ofGroups : repeatedNodes(nodes)),
        ...vipIssues(settings, nodes),
        ...rangeIssues(settings, nodes),
        ...keyIssues(settings),
        ...(0,_talos_js__WEBPACK_IMPORTED_MODULE_10__/* .distributionIssues */ .d)(settings, nodes),
        ...(0,_backups_settings_js__WEBPACK_IMPORTED_MODULE_1__/* .backupIssues */ .vq)(settings.backups),
        ...(0,_addons_index_js__WEBPACK_IMPORTED_MODULE_0__/* .addOnIssues */ .Xt)(settings, groundOf(settings)),
        ...(settings.distribution === 'none' ? needsKubernetes(settings) : []),
    ];
}
/** These mean something only once every setting of the machines is at hand. */
function machineIssues(settings) {
    const nodes = (0,_roster_js__WEBPACK_IMPORTED_MODULE_8__/* .rosterOf */ .ru)(settings);
    const proxmox = (0,_roster_js__WEBPACK_IMPORTED_MODULE_8__/* .proxmoxOf */ .pg)(settings, nodes);
    const [homeless] = proxmox ? [] : nodes.filter(({ vm }) => vm);
    return [
        ...(proxmox ? (0,_machines_proxmox_wishes_js__WEBPACK_IMPORTED_MODULE_2__/* .proxmoxIssues */ .O)(proxmox) : []),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_5__/* .issue */ .sn)([...(homeless?.path ?? []), 'proxmox'], homeless, 'needs proxmox.hosts'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_5__/* .issue */ .sn)(['distribution'], settings.distribution === 'none' && !proxmox, 'none makes machines only, so it needs proxmox'),
    ];
}
function repeatedNodes(nodes) {
    const repeats = (what, keyOf) => (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_11__/* .clashes */ .g0)(nodes, keyOf).flatMap(([key, group]) => group.slice(1).map(({ path }) => ({ path, message: `the ${what} ${key} is listed twice` })));
    return [
        ...(nodes.length > _schema_js__WEBPACK_IMPORTED_MODULE_9__/* .LIMITS */ .b1.nodes
            ? [{ path: ['workers'], message: `expected at most ${_schema_js__WEBPACK_IMPORTED_MODULE_9__/* .LIMITS */ .b1.nodes} nodes in all` }]
            : []),
        ...repeats('address', (node) => (node.port === 22 ? node.address : (0,_system_address_js__WEBPACK_IMPORTED_MODULE_3__/* .hostPort */ .QL)(node))),
        ...repeats('name', ({ name }) => name),
        ...repeats('node-ip', (node) => node['node-ip']),
    ];
}
function vipIssues(settings, nodes) {
    const vip = settings['api-vip'];
    if (!vip?.managed)
        return [];
    const wrong = (message) => [{ path: ['api-vip'], message: `${vip.address} ${message}` }];
    if (nodes.some((node) => [node.address, node['node-ip']].includes(vip.address))) {
        return wrong("is a node's address; expected one that no machine has");
    }
    const [primary = ''] = cidrsOf(settings).podCidrs;
    return (0,_system_address_js__WEBPACK_IMPORTED_MODULE_3__/* .familyOf */ .Ap)(primary) === (0,_system_address_js__WEBPACK_IMPORTED_MODULE_3__/* .familyOf */ .Ap)(vip.address)
        ? []
        : wrong(`is not of the family of the first pod-cidr, ${primary}`);
}
function rangeIssues(settings, nodes) {
    const { podCidrs, serviceCidrs } = cidrsOf(settings);
    const addresses = [settings['api-vip']?.address, ...nodes.map((node) => node['node-ip'] ?? node.address)].filter(_system_collections_js__WEBPACK_IMPORTED_MODULE_11__/* .isDefined */ .O9);
    const issuesOf = (key, cidrs) => {
        const families = new Set(cidrs.map(_system_address_js__WEBPACK_IMPORTED_MODULE_3__/* .familyOf */ .Ap));
        const messages = [
            ...(cidrs.length === 0 || families.size < cidrs.length ? ['expected one range, or one of each family'] : []),
            ...cidrs.flatMap((cidr) => {
                const inside = addresses.find((address) => (0,_system_address_js__WEBPACK_IMPORTED_MODULE_3__/* .contains */ .gR)(cidr, address));
                return inside ? [`${cidr} holds ${inside}; expected a range that your network does not use`] : [];
            }),
        ];
        return messages.map((message) => ({ path: [key], message }));
    };
    const issues = [...issuesOf('pod-cidr', podCidrs), ...issuesOf('service-cidr', serviceCidrs)];
    if (podCidrs.map(_system_address_js__WEBPACK_IMPORTED_MODULE_3__/* .familyOf */ .Ap).join() !== serviceCidrs.map(_system_address_js__WEBPACK_IMPORTED_MODULE_3__/* .familyOf */ .Ap).join()) {
        issues.push({
            path: ['service-cidr'],
            message: 'expected the same address families as pod-cidr, in the same order',
        });
    }
    else if (podCidrs.some((pods) => serviceCidrs.some((services) => (0,_system_address_js__WEBPACK_IMPORTED_MODULE_3__/* .overlap */ .EF)(pods, services)))) {
        const key = settings['service-cidr'] ? 'service-cidr' : 'pod-cidr';
        issues.push({
            path: [key],
            message: `the pods' ${podCidrs.join(', ')} and the Services' ${serviceCidrs.join(', ')} overlap`,
        });
    }
    return issues;
}
function needsKubernetes(settings) {
    const { addOns } = (0,_addons_index_js__WEBPACK_IMPORTED_MODULE_0__/* .platformOf */ .tj)(settings, groundOf(settings), [], { confirm: [], timeoutSeconds: 0 });
    const wanted = [...addOns.map(({ name }) => name), ...(settings.hooks?.['after-up'].length ? ['after-up'] : [])];
    return (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_5__/* .issue */ .sn)(['distribution'], wanted.length > 0, `is none, so there is no Kubernetes for ${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_7__/* .andList */ .cM)(wanted)}`);
}
function keyIssues({ 'ssh-private-key': key, 'ssh-key-passphrase': passphrase }) {
    try {
        if (key !== undefined)
            (0,_system_ssh_private_key_js__WEBPACK_IMPORTED_MODULE_6__/* .readPrivateKey */ .$)(key, passphrase);
        return [];
    }
    catch (error) {
        return [{ path: ['ssh-private-key'], message: (0,_system_errors_js__WEBPACK_IMPORTED_MODULE_4__/* .messageOf */ .bD)(error) }];
    }
}


/***/ }),

/***/ 3181:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   VV: () => (/* binding */ placeIn),
/* harmony export */   o1: () => (/* binding */ resolvePath),
/* harmony export */   x1: () => (/* binding */ parseSettingsFile),
/* harmony export */   yR: () => (/* binding */ readText)
/* harmony export */ });
/* harmony import */ var node_fs__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(73024);
/* harmony import */ var node_os__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(48161);
/* harmony import */ var node_path__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(76760);
/* harmony import */ var yaml__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(38815);
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_8__ = __webpack_require__(49110);
/* harmony import */ var _system_errors_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(72804);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(2150);
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_6__ = __webpack_require__(89092);
/* harmony import */ var _schema_js__WEBPACK_IMPORTED_MODULE_7__ = __webpack_require__(72657);
// Reads the settings file, and remembers which line each key is on.









// What pasting from a web page leaves behind. YAML's own complaints would not name it.
const SLIPS = [
    [/^```/m, 'a Markdown fence; remove the lines that begin with ```'],
    [/^(?: *-?| *[\w-]+:)\u00a0/m, 'a no-break space, which YAML does not take for a space; type it again'],
];
function resolvePath(folder, path) {
    return (0,node_path__WEBPACK_IMPORTED_MODULE_2__.resolve)(folder, path.replace(/^~(?=\/|$)/, (0,node_os__WEBPACK_IMPORTED_MODULE_1__.homedir)()));
}
/** Reads no further than the limit, so that a pipe or a device cannot hold the run up. */
function readText(path, limit = _schema_js__WEBPACK_IMPORTED_MODULE_7__/* .LIMITS */ .b1.fileBytes) {
    const buffer = Buffer.allocUnsafe(limit + 1);
    let size = 0;
    try {
        const descriptor = (0,node_fs__WEBPACK_IMPORTED_MODULE_0__.openSync)(path, 'r');
        try {
            for (let read = -1; read !== 0 && size < buffer.length; size += read) {
                read = (0,node_fs__WEBPACK_IMPORTED_MODULE_0__.readSync)(descriptor, buffer, size, buffer.length - size, null);
            }
        }
        finally {
            (0,node_fs__WEBPACK_IMPORTED_MODULE_0__.closeSync)(descriptor);
        }
        if (size > limit)
            throw new Error(`it is larger than the limit of ${limit / 1024 ** 2} MiB`);
        return (0,_system_text_js__WEBPACK_IMPORTED_MODULE_6__/* .decodeText */ .g7)(buffer.subarray(0, size));
    }
    catch (error) {
        throw new Error((0,_system_errors_js__WEBPACK_IMPORTED_MODULE_4__/* .hasCode */ .up)(error, 'ENOENT') ? 'there is no such file' : (0,_system_errors_js__WEBPACK_IMPORTED_MODULE_4__/* .messageOf */ .bD)(error), { cause: error });
    }
}
function placeIn(file, line) {
    return line === undefined ? { subject: file, file } : { subject: `${file}:${line}`, file, line };
}
function refuseAt(place, message) {
    throw new _system_errors_js__WEBPACK_IMPORTED_MODULE_4__/* .Refusal */ .P_([{ ...place, message }]);
}
function parseSettingsFile(name, text) {
    const lines = new yaml__WEBPACK_IMPORTED_MODULE_3__/* .LineCounter */ .HN();
    const at = (offset, message) => ({
        ...placeIn(name, lines.linePos(offset).line),
        message,
    });
    // Repeated keys are looked for below: the library's own check takes quadratic time.
    const composer = new yaml__WEBPACK_IMPORTED_MODULE_3__/* .Composer */ .Dk({ merge: true, uniqueKeys: false, logLevel: 'silent' });
    const documents = [...composer.compose(tokensOf(text, lines, at), true, text.length)];
    const [document, second] = documents.filter((one, index) => !isEmpty(one) || index === documents.length - 1);
    if (!document)
        return refuseAt(placeIn(name), 'cannot be read as YAML');
    const problems = [
        ...syntaxFaults(document, text).map(({ offset, message }) => at(offset, message)),
        ...(second && !isEmpty(second)
            ? [at(second.range[0], 'expected one YAML document, but a second begins here')]
            : []),
        ...tidy(document).map(({ offset, message }) => at(offset, message)),
    ];
    // One slip in YAML sets off many errors on its line.
    const firstOfLine = new Map(problems.toReversed().map((problem) => [problem.subject, problem]));
    if (problems.length > 0)
        throw new _system_errors_js__WEBPACK_IMPORTED_MODULE_4__/* .Refusal */ .P_([...firstOfLine.values()].toReversed());
    const content = contentOf(document, name);
    if (!(0,_system_collections_js__WEBPACK_IMPORTED_MODULE_8__/* .isRecord */ .u4)(content))
        return refuseAt(placeIn(name, 1), 'expected keys and values, such as "control-planes: …"');
    return { name, content, lineOf: (path) => lines.linePos(offsetOf(document, path)).line };
}
/** Stops at the limits while reading, since going past them is what takes the time. */
function* tokensOf(text, lines, at) {
    const parser = new yaml__WEBPACK_IMPORTED_MODULE_3__/* .Parser */ .iX(lines.addNewLine);
    lines.addNewLine(0);
    let aliases = 0;
    let previous = '';
    for (const lexeme of new yaml__WEBPACK_IMPORTED_MODULE_3__/* .Lexer */ .JG().lex(text)) {
        yield* parser.next(lexeme);
        if (lexeme.startsWith('*') && previous !== yaml__WEBPACK_IMPORTED_MODULE_3__/* .CST */ .DB.SCALAR)
            aliases += 1;
        previous = lexeme;
        if (aliases > _schema_js__WEBPACK_IMPORTED_MODULE_7__/* .LIMITS */ .b1.aliases) {
            throw new _system_errors_js__WEBPACK_IMPORTED_MODULE_4__/* .Refusal */ .P_([at(parser.offset, `more than ${_schema_js__WEBPACK_IMPORTED_MODULE_7__/* .LIMITS */ .b1.aliases} aliases, which is the limit`)]);
        }
        if (parser.stack.filter(yaml__WEBPACK_IMPORTED_MODULE_3__/* .CST */ .DB.isCollection).length > _schema_js__WEBPACK_IMPORTED_MODULE_7__/* .LIMITS */ .b1.depth) {
            throw new _system_errors_js__WEBPACK_IMPORTED_MODULE_4__/* .Refusal */ .P_([at(parser.offset, `nested more than ${_schema_js__WEBPACK_IMPORTED_MODULE_7__/* .LIMITS */ .b1.depth} levels deep, which is the limit`)]);
        }
    }
    yield* parser.end();
}
function isEmpty({ contents, errors }) {
    return errors.length === 0 && (contents === null || (yaml__WEBPACK_IMPORTED_MODULE_3__/* .isScalar */ .jn(contents) && contents.value === null));
}
function syntaxFaults({ errors, warnings }, text) {
    const slips = SLIPS.map(([pattern, message]) => ({ offset: text.search(pattern), message }));
    const tabs = errors.filter(({ code }) => code === 'TAB_AS_INDENT');
    const causes = [
        ...slips.filter(({ offset }) => errors.length > 0 && offset >= 0),
        ...tabs.map(({ pos }) => ({ offset: pos[0], message: 'indented with a tab; YAML takes spaces only' })),
    ];
    if (causes.length > 0)
        return causes;
    // Some messages go on to quote the file, which may hold a secret that should not be there.
    return [...errors, ...warnings].map(({ pos, message }) => ({
        offset: pos[0],
        message: `not valid YAML: ${message.split(/: |\n/)[0] ?? ''}`,
    }));
}
/** Keeps numbers as they were written, and finds what is ambiguous. */
function tidy(document) {
    const faults = [];
    yaml__WEBPACK_IMPORTED_MODULE_3__/* .visit */ .YR(document, {
        Scalar: (_key, scalar) => (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_5__/* .keepNumberAsWritten */ .w9)(scalar),
        Alias(_key, alias, ancestors) {
            const target = alias.resolve(document);
            if (target && !ancestors.includes(target))
                return;
            faults.push({
                offset: alias.range?.[0] ?? 0,
                // Not named: it may be a password that begins with a star.
                message: 'an alias has no finished anchor before it; text that begins with "*" needs quotes',
            });
        },
        Map(_key, map) {
            const keys = map.items.map(({ key }) => key).filter(yaml__WEBPACK_IMPORTED_MODULE_3__/* .isScalar */ .jn);
            for (const [key, [, again]] of (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_8__/* .clashes */ .g0)(keys, ({ value, source }) => typeof value === 'symbol' ? undefined : source)) {
                faults.push({ offset: again?.range?.[0] ?? 0, message: `the key ${key} is repeated; keep one` });
            }
        },
    });
    return faults;
}
function contentOf(document, name) {
    try {
        return document.toJS({ maxAliasCount: _schema_js__WEBPACK_IMPORTED_MODULE_7__/* .LIMITS */ .b1.aliases + 1 }) ?? {};
    }
    catch (error) {
        const tooMany = (0,_system_errors_js__WEBPACK_IMPORTED_MODULE_4__/* .messageOf */ .bD)(error).includes('alias count');
        return refuseAt(placeIn(name), tooMany ? `its aliases expand to more than ${_schema_js__WEBPACK_IMPORTED_MODULE_7__/* .LIMITS */ .b1.aliases}, which is the limit` : (0,_system_errors_js__WEBPACK_IMPORTED_MODULE_4__/* .messageOf */ .bD)(error));
    }
}
/** Where the key at `path` is written, or else the nearest thing that holds it. */
function offsetOf(document, path) {
    let node = document.contents;
    let offset = 0;
    for (const part of path) {
        if (yaml__WEBPACK_IMPORTED_MODULE_3__/* .isAlias */ .Vj(node))
            node = node.resolve(document);
        const pair = yaml__WEBPACK_IMPORTED_MODULE_3__/* .isMap */ .jh(node)
            ? node.items.find(({ key }) => yaml__WEBPACK_IMPORTED_MODULE_3__/* .isScalar */ .jn(key) && String(key.value) === part)
            : undefined;
        const item = yaml__WEBPACK_IMPORTED_MODULE_3__/* .isSeq */ .oP(node) && typeof part === 'number' ? node.items[part] : undefined;
        const written = pair?.key ?? item;
        if (!yaml__WEBPACK_IMPORTED_MODULE_3__/* .isNode */ .Ll(written))
            break;
        offset = written.range?.[0] ?? offset;
        node = pair ? pair.value : item;
    }
    return offset;
}


/***/ }),

/***/ 30579:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   a: () => (/* binding */ unknownKey),
/* harmony export */   jV: () => (/* binding */ formatPath),
/* harmony export */   z6: () => (/* binding */ check)
/* harmony export */ });
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(49110);
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(89092);


const KINDS = {
    string: 'text',
    boolean: 'true or false',
    array: 'a list',
    object: 'keys and values',
    record: 'keys and values',
};
function unknownKey(key, valid, kind = 'key') {
    const guess = (0,_system_text_js__WEBPACK_IMPORTED_MODULE_0__/* .nearest */ .pA)(key, valid);
    if (guess)
        return `unknown ${kind}; did you mean ${guess}?`;
    return valid.length > 15
        ? `unknown ${kind}; docs/settings.md lists them all`
        : `unknown ${kind}; expected ${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_0__/* .orList */ .A3)(valid)}`;
}
function kindOf(value) {
    if (value === null)
        return 'nothing';
    // It may be a whole file that failed to parse, with secrets in it.
    if (typeof value === 'string' && /\n|:[\s"]/.test(value))
        return 'this text; if it is YAML, check its syntax';
    return Array.isArray(value) ? 'a list' : (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_1__/* .isRecord */ .u4)(value) ? 'keys and values' : JSON.stringify(value).slice(0, 60);
}
const phrase = (issue) => {
    switch (issue.code) {
        case 'invalid_type': {
            const expected = KINDS[issue.expected] ?? issue.expected;
            return issue.input === undefined ? 'is required' : `expected ${expected}, not ${kindOf(issue.input)}`;
        }
        case 'invalid_value': {
            const choices = issue.values.map(String);
            const guess = typeof issue.input === 'string' ? (0,_system_text_js__WEBPACK_IMPORTED_MODULE_0__/* .nearest */ .pA)(issue.input, choices) : undefined;
            return `expected ${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_0__/* .orList */ .A3)(choices)}, not ${kindOf(issue.input)}${guess ? `; did you mean ${guess}?` : ''}`;
        }
        case 'unrecognized_keys': {
            // One line for each key, which `check` takes apart again.
            const valid = Object.keys(issue.inst.shape);
            return issue.keys.map((key) => unknownKey(key, valid)).join('\n');
        }
        default:
            return undefined;
    }
};
function check(schema, value, at) {
    const result = schema.safeParse(value, { error: phrase });
    const issues = (result.error?.issues ?? []).flatMap((issue) => {
        const path = [...at, ...issue.path];
        if (issue.code !== 'unrecognized_keys')
            return [{ path, message: issue.message }];
        const messages = issue.message.split('\n');
        return issue.keys.map((key, index) => ({ path: [...path, key], message: messages[index] ?? 'unknown key' }));
    });
    return { value: result.data, issues };
}
function formatPath(path) {
    return path
        .map((part, index) => (typeof part === 'number' ? `[${part}]` : `${index > 0 ? '.' : ''}${String(part)}`))
        .join('');
}


/***/ }),

/***/ 508:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  EV: () => (/* binding */ backendUrl),
  M5: () => (/* binding */ loadSettings),
  IG: () => (/* binding */ salvageSetting)
});

// EXTERNAL MODULE: external "node:url"
var external_node_url_ = __webpack_require__(73136);
// EXTERNAL MODULE: ./.compiled/backups/settings.js
var backups_settings = __webpack_require__(23268);
// EXTERNAL MODULE: ./.compiled/system/collections.js
var collections = __webpack_require__(49110);
// EXTERNAL MODULE: ./.compiled/system/downloads/source.js
var source = __webpack_require__(69052);
// EXTERNAL MODULE: ./.compiled/system/errors.js
var errors = __webpack_require__(72804);
// EXTERNAL MODULE: ./.compiled/system/fields.js
var fields = __webpack_require__(2150);
// EXTERNAL MODULE: ./.compiled/system/proxmox-token.js
var proxmox_token = __webpack_require__(92204);
// EXTERNAL MODULE: ./.compiled/settings/consistency.js
var consistency = __webpack_require__(94551);
// EXTERNAL MODULE: ./.compiled/settings/file.js
var file = __webpack_require__(3181);
// EXTERNAL MODULE: ./.compiled/settings/issues.js
var settings_issues = __webpack_require__(30579);
// EXTERNAL MODULE: external "node:fs"
var external_node_fs_ = __webpack_require__(73024);
// EXTERNAL MODULE: external "node:path"
var external_node_path_ = __webpack_require__(76760);
// EXTERNAL MODULE: ./node_modules/yaml/dist/index.js
var dist = __webpack_require__(38815);
// EXTERNAL MODULE: ./.compiled/cluster/api/objects.js
var objects = __webpack_require__(3211);
// EXTERNAL MODULE: ./.compiled/system/kube-yaml.js
var kube_yaml = __webpack_require__(85876);
;// CONCATENATED MODULE: ./.compiled/settings/manifests.js
// Reads the files and folders under `manifests` into the objects that they hold.









// An operator's whole install manifest, with its CRDs, runs to several megabytes.
const LARGEST_FILE_BYTES = 16 * 1024 * 1024;
/** An entry is a path, the text of a file that a reference has read, or an object written in place. */
function readManifests(given, folder) {
    if (given === undefined || (0,fields/* isOff */.gK)(given))
        return { value: given === undefined ? undefined : [], issues: [] };
    const issues = [];
    const value = [given].flat().flatMap((entry, index) => {
        try {
            return typeof entry === 'string' ? objectsOf(entry, folder) : [entry];
        }
        catch (error) {
            issues.push({
                path: ['manifests', index],
                message: (0,errors/* hasCode */.up)(error, 'ENOENT') ? 'there is no such file or folder' : (0,errors/* messageOf */.bD)(error),
            });
            return [];
        }
    });
    return { value, issues };
}
function objectsOf(entry, folder) {
    const read = (path) => objectsIn((0,file/* readText */.yR)(path, LARGEST_FILE_BYTES), (0,external_node_path_.relative)(folder, path));
    const objects = entry.includes('\n')
        ? objectsIn(entry, 'the text')
        : filesAt((0,file/* resolvePath */.o1)(folder, entry)).flatMap(read);
    // That is more often a checkout or a build that went wrong than a wish to delete everything.
    if (objects.length === 0)
        throw new Error('it holds no object; take it off the list to remove those that it held');
    return objects;
}
function filesAt(path) {
    if (!(0,external_node_fs_.statSync)(path).isDirectory())
        return [path];
    const names = (0,external_node_fs_.readdirSync)(path, { recursive: true, encoding: 'utf8' }).filter((name) => /\.(ya?ml|json)$/i.test(name));
    return names.sort().map((name) => (0,external_node_path_.join)(path, name));
}
function objectsIn(text, name) {
    if (/^kustomization\.ya?ml$/.test((0,external_node_path_.basename)(name))) {
        throw new Error(`${name} needs Kustomize; list plain files, or leave it to Flux`);
    }
    const lineCounter = new dist/* LineCounter */.HN();
    return (0,kube_yaml/* parseKubeYaml */.C)(text, lineCounter).flatMap((document) => {
        const at = (offset) => `${name}:${lineCounter.linePos(offset).line}`;
        const [error] = document.errors;
        if (error)
            throw new Error(`${at(error.pos[0])}: not valid YAML: ${error.message.split(/: |\n/)[0] ?? ''}`);
        const content = document.toJS();
        const items = (0,collections/* isRecord */.u4)(content) && content.kind === 'List' && Array.isArray(content.items) ? content.items : [content];
        if (content === null)
            return [];
        if (items.every(objects/* isKubeObject */.$e))
            return items;
        throw new Error(`${at(document.contents?.range[0] ?? 0)}: expected a Kubernetes object, with apiVersion, kind and metadata.name`);
    });
}

// EXTERNAL MODULE: ./.compiled/settings/references.js
var references = __webpack_require__(78873);
// EXTERNAL MODULE: ./.compiled/settings/schema.js + 1 modules
var settings_schema = __webpack_require__(72657);
;// CONCATENATED MODULE: ./.compiled/settings/load.js













const MACHINE_KEYS = ['control-planes', 'workers', 'proxmox', 'proxmox-api-token'];
/** Checks everything that was given, and throws one Refusal that lists all that is wrong. */
function loadSettings(gathered, stackValues, redactor) {
    const { given, incomplete } = gathered;
    const parsed = {};
    const issues = [];
    for (const [key, schema] of Object.entries(settings_schema/* settingKeys */.Rf)) {
        const source = given.get(key);
        const result = checkKey(schema, key, source, stackValues);
        const reported = (issue) => source?.brokenAt.some((path) => related(path, issue.path)) ?? incomplete;
        issues.push(...result.issues.slice(0, settings_schema/* LIMITS */.b1.problems).filter((issue) => !reported(issue)));
        if (result.value !== undefined)
            parsed[key] = result.value;
    }
    concealSecrets(parsed, [], redactor);
    issues.push(...(0,consistency/* inconsistencies */.ck)(withoutUnreadKey(parsed, given)));
    if (!incomplete && MACHINE_KEYS.every((key) => isAtHand(key, parsed, given, stackValues))) {
        issues.push(...(0,consistency/* machineIssues */.Eu)(parsed));
    }
    issues.push(...withoutKubernetes(gathered, parsed), ...withoutBackend(gathered, parsed));
    const locate = ({ path, message }) => ({
        ...(given.get(String(path[0]))?.placeOf(path) ?? { subject: (0,settings_issues/* formatPath */.jV)(path) }),
        message,
    });
    const located = issues.slice(0, settings_schema/* LIMITS */.b1.problems).map(locate);
    const problems = [...gathered.problems, ...located, ...(incomplete ? [] : missingPassphrase(gathered))];
    if (problems.length > 0)
        throw new errors/* Refusal */.P_(problems.slice(0, settings_schema/* LIMITS */.b1.problems));
    return withAbsolutePaths(parsed, given, redactor);
}
/** One setting, however wrong the others are. A default is not assumed where the setting may have been unreadable. */
function salvageSetting(gathered, key) {
    const source = gathered.given.get(key);
    const unreadable = source ? source.brokenAt.length + source.stackOutputs.length > 0 : gathered.incomplete;
    return unreadable ? undefined : checkKey(settings_schema/* settingKeys */.Rf[key], key, source, new Map()).value;
}
/**
 * A stack output that has not been read stands as a made-up name, which fits an address or a text. Where that does not
 * fit, and for a whole setting that may be missing, it is left out. Nothing is held against the user for either.
 */
function checkKey(schema, key, source, values) {
    const unread = source?.stackOutputs.filter((output) => !values.has(output)) ?? [];
    const attempt = (leftOut) => {
        const standIn = (output) => leftOut.includes(output) ? undefined : `unread-${key}-${unread.indexOf(output) + 1}.invalid`;
        const filled = (0,references/* fillStackOutputs */.YY)(source?.value, (output) => values.has(output) ? values.get(output) : standIn(output));
        if (key !== 'manifests')
            return (0,settings_issues/* check */.z6)(schema, filled, [key]);
        const read = readManifests(filled, source?.folder ?? '');
        return read.issues.length > 0 ? { issues: read.issues } : (0,settings_issues/* check */.z6)(schema, read.value, [key]);
    };
    const concerns = (issue, output) => related(issue.path, output.path);
    const first = attempt(unread.filter(({ path }) => path.length === 1 && key !== 'control-planes'));
    const misfits = unread.filter((output) => first.issues.some((issue) => concerns(issue, output)));
    if (misfits.length === 0)
        return first;
    const second = attempt(misfits);
    return { ...second, issues: second.issues.filter((issue) => !misfits.some((output) => concerns(issue, output))) };
}
/** Either it is not given, or it has passed with every stack output in it read. */
function isAtHand(key, parsed, given, values) {
    const source = given.get(key);
    return (!source ||
        (key in parsed && source.brokenAt.length === 0 && source.stackOutputs.every((output) => values.has(output))));
}
function withoutKubernetes({ command = 'up' }, { distribution }) {
    return (0,fields/* issue */.sn)(['distribution'], distribution === 'none' && settings_schema/* NEED_KUBERNETES */.Oh.includes(command), `is none, so there is no cluster for ${command}`);
}
function withoutBackend({ command = 'up', given }, { distribution }) {
    const message = "is required on Talos: the state holds the only way into the nodes, so choose a place that outlives the runner's disk";
    return (0,fields/* issue */.sn)(['state-backend'], distribution === 'talos' && !(0,settings_schema/* isOffline */.aK)(command) && !given.has('state-backend'), message);
}
function related(one, other) {
    return one.slice(0, other.length).every((part, index) => part === other[index]);
}
/** A key cannot be judged without a passphrase that was given but is not at hand. */
function withoutUnreadKey(parsed, given) {
    const pending = given.has('ssh-key-passphrase') && parsed['ssh-key-passphrase'] === undefined;
    return pending ? { ...parsed, 'ssh-private-key': undefined } : parsed;
}
function missingPassphrase({ command, given }) {
    if (command === undefined || (0,settings_schema/* isOffline */.aK)(command) || given.has('state-passphrase'))
        return [];
    const message = `is required by ${command}: it encrypts the cluster's secrets in state. Choose one and keep it. ` +
        `Give it as an input, in ${(0,settings_schema/* variableOf */.Qn)('state-passphrase')} or with --state-passphrase-file.`;
    return [{ subject: 'state-passphrase', message }];
}
function concealSecrets(value, path, redactor) {
    if ((0,collections/* isRecord */.u4)(value) || Array.isArray(value)) {
        for (const [key, item] of Object.entries(value))
            concealSecrets(item, [...path, key], redactor);
    }
    else if ((0,settings_schema/* isSecretPath */._p)(path) && (typeof value === 'string' || typeof value === 'number')) {
        redactor.add(String(value));
        if (/^proxmox.*token$/.test(path.join()))
            redactor.add((0,proxmox_token/* splitToken */.M)(String(value)).secret);
    }
}
function withAbsolutePaths(settings, given, redactor) {
    const { mirror, backups, 'state-backend': backend } = settings;
    const folderOf = (key) => given.get(key)?.folder ?? '';
    for (const url of [mirror, backend])
        redactor.add(/^\w+:\/\/[^:/@]*:([^/]*)@/.exec(url ?? '')?.[1] ?? '');
    return {
        ...settings,
        mirror: mirror === undefined || (0,source/* isUrl */.gU)(mirror)
            ? mirror
            : (0,file/* resolvePath */.o1)(folderOf('mirror'), mirror.replace(/^file:\/\//, '')),
        backups: backups?.to === undefined || (0,backups_settings/* isS3 */.Fh)(backups.to)
            ? backups
            : { ...backups, to: folderPath(backups.to, folderOf('backups')) },
        'state-backend': backend === undefined ? undefined : backendUrl(backend, folderOf('state-backend')),
    };
}
function folderPath(place, folder) {
    return place.startsWith('file://') ? (0,external_node_url_.fileURLToPath)(backendUrl(place, folder)) : (0,file/* resolvePath */.o1)(folder, place);
}
/** Pulumi runs in a folder of its own, so a relative path must be made absolute first. */
function backendUrl(backend, folder) {
    const [, scheme = 'file', place = '', query = ''] = /^(?:(\w+):\/\/)?([^?]*)(\?.*)?$/.exec(backend) ?? [];
    if (scheme !== 'file')
        return backend;
    return ((0,external_node_url_.pathToFileURL)((0,file/* resolvePath */.o1)(folder, backend.startsWith('file:') ? decodeURIComponent(place) : place)).href + query);
}


/***/ }),

/***/ 78873:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Td: () => (/* binding */ LITERAL_SECRET),
/* harmony export */   YY: () => (/* binding */ fillStackOutputs),
/* harmony export */   d: () => (/* binding */ resolveReferences)
/* harmony export */ });
/* unused harmony exports stackReference, StackOutput */
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(49110);
/* harmony import */ var _system_errors_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(72804);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(2150);
/* harmony import */ var _file_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(3181);
/* harmony import */ var _issues_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(30579);
/* harmony import */ var _schema_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(72657);
// {env: NAME}, {file: PATH} and {stack: …, output: …}, which may stand for any value in the file.






const LITERAL_SECRET = 'a secret must not be written in the file; use {env: NAME} or {file: PATH}';
const stackReference = (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .section */ .uW)({
    stack: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .parsed */ .Yz)((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .matching */ .wC)(/^\w[\w.-]*\/\w[\w.-]*\/\w[\w.-]*$/, 'ORGANIZATION/PROJECT/STACK')),
    output: (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .parsed */ .Yz)((0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .matching */ .wC)(/./, "an output's name")),
    backend: _system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .verbatim */ .Bj.optional(),
    passphrase: _system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .secret */ .rJ.optional(),
});
/** A value that only another Pulumi stack can tell. */
class StackOutput {
    path;
    reference;
    constructor(path, reference) {
        this.path = path;
        this.reference = reference;
    }
}
/** Replaces what can be read offline, and leaves a StackOutput for the rest. */
function resolveReferences(root, at, { environment, folder, redactor }) {
    const issues = [];
    const stackOutputs = [];
    const brokenStacks = [];
    const read = (kind, target) => {
        if (typeof target !== 'string' || target === '')
            throw new Error(`expected a name after "${kind}:"`);
        if (kind === 'env')
            return readVariable(environment, target);
        try {
            // The line end that an editor adds is no part of the value.
            return (0,_file_js__WEBPACK_IMPORTED_MODULE_2__/* .readText */ .yR)((0,_file_js__WEBPACK_IMPORTED_MODULE_2__/* .resolvePath */ .o1)(folder, target)).replace(/(?<!\n)\n+$/, '');
        }
        catch (error) {
            throw new Error(`cannot read ${target}: ${(0,_system_errors_js__WEBPACK_IMPORTED_MODULE_0__/* .messageOf */ .bD)(error)}`, { cause: error });
        }
    };
    const walk = (value, path, isSecret = (0,_schema_js__WEBPACK_IMPORTED_MODULE_4__/* .isSecretPath */ ._p)(path) && !(0,_schema_js__WEBPACK_IMPORTED_MODULE_4__/* .isSwitchedOff */ .r5)(path, value)) => {
        const kind = referenceKind(value, path);
        if ((0,_system_collections_js__WEBPACK_IMPORTED_MODULE_5__/* .isRecord */ .u4)(value) && kind === 'stack') {
            const fields = Object.entries(value).map(([key, field]) => [
                key,
                walk(field, [...path, key], key === 'passphrase'),
            ]);
            const { value: reference, issues: found } = (0,_issues_js__WEBPACK_IMPORTED_MODULE_3__/* .check */ .z6)(stackReference, Object.fromEntries(fields), path);
            issues.push(...found);
            if (reference)
                stackOutputs.push(new StackOutput(path, reference));
            else
                brokenStacks.push(path);
            return reference && stackOutputs.at(-1);
        }
        try {
            if ((0,_system_collections_js__WEBPACK_IMPORTED_MODULE_5__/* .isRecord */ .u4)(value) && kind) {
                const text = read(kind, value[kind]);
                if (isSecret || looksSecret(path))
                    redactor.add(text);
                if (!isSecret)
                    return text;
                return _system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .secret */ .rJ.parse(text);
            }
            if (isSecret && value !== null)
                throw new Error(LITERAL_SECRET);
        }
        catch (error) {
            issues.push({ path, message: (0,_system_errors_js__WEBPACK_IMPORTED_MODULE_0__/* .messageOf */ .bD)(error) });
            return undefined;
        }
        // k3s's parts may be written as YAML within a text, which must not hide a secret.
        const embedded = typeof value === 'string' && path.includes('k3s') ? (0,_system_fields_js__WEBPACK_IMPORTED_MODULE_1__/* .structured */ .uv)(value) : undefined;
        if ((0,_system_collections_js__WEBPACK_IMPORTED_MODULE_5__/* .isRecord */ .u4)(embedded))
            issues.push(...literalSecretsIn(embedded, path));
        if (Array.isArray(value))
            return value.map((item, index) => walk(item, [...path, index]));
        if (!(0,_system_collections_js__WEBPACK_IMPORTED_MODULE_5__/* .isRecord */ .u4)(value))
            return value;
        return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, walk(item, [...path, key])]));
    };
    const value = walk(root, at);
    return { value, issues, stackOutputs, brokenAt: [...issues.map(({ path }) => path), ...brokenStacks] };
}
const isPassedOn = (path) => path.includes('values') || path.includes('patches');
/** No chart or patch says which of its values are secrets, but their names mostly do. */
function looksSecret(path) {
    return isPassedOn(path) && /pass|secret|token|key/i.test(String(path.at(-1)));
}
function literalSecretsIn(value, path) {
    if ((0,_schema_js__WEBPACK_IMPORTED_MODULE_4__/* .isSecretPath */ ._p)(path))
        return [{ path, message: LITERAL_SECRET }];
    return (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_5__/* .isRecord */ .u4)(value) ? Object.entries(value).flatMap(([key, item]) => literalSecretsIn(item, [...path, key])) : [];
}
function referenceKind(value, path) {
    if (!(0,_system_collections_js__WEBPACK_IMPORTED_MODULE_5__/* .isRecord */ .u4)(value))
        return undefined;
    const keys = Object.keys(value);
    // `labels: {env: prod}` is a label, and so is `labels: {stack: web}`.
    const amongLabels = /labels$/i.test(String(path.at(-1)));
    if (keys.includes('stack') && (!amongLabels || keys.includes('output')))
        return 'stack';
    // So is `machine: {env: {TZ: UTC}}` a patch.
    const isData = amongLabels || (isPassedOn(path) && Object.values(value).every((item) => (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_5__/* .isRecord */ .u4)(item) || Array.isArray(item)));
    return keys.length === 1 && !isData ? ['env', 'file'].find((kind) => kind === keys[0]) : undefined;
}
function readVariable(environment, name) {
    const value = Object.hasOwn(environment, name) ? environment[name] : undefined;
    if (value === undefined || value.trim() === '') {
        throw new Error(`the variable ${name} is ${value === undefined ? 'not set' : 'empty'}`);
    }
    return value;
}
/** A copy of `value` with each StackOutput replaced. Where `replace` gives nothing, the key or item is left out. */
function fillStackOutputs(value, replace) {
    if (value instanceof StackOutput)
        return replace(value);
    if (Array.isArray(value)) {
        return value.map((item) => fillStackOutputs(item, replace)).filter((item) => item !== undefined);
    }
    if (!(0,_system_collections_js__WEBPACK_IMPORTED_MODULE_5__/* .isRecord */ .u4)(value))
        return value;
    const entries = Object.entries(value).map(([key, item]) => [key, fillStackOutputs(item, replace)]);
    return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
}


/***/ }),

/***/ 29492:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   ak: () => (/* binding */ groupIssues),
/* harmony export */   pg: () => (/* binding */ proxmoxOf),
/* harmony export */   ru: () => (/* binding */ rosterOf)
/* harmony export */ });
/* harmony import */ var _machines_proxmox_wishes_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(94581);
/* harmony import */ var _system_address_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(92583);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(2150);
/* harmony import */ var _schema_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(72657);




const LISTS = { 'control-planes': 'control-plane', workers: 'worker' };
const LONGEST_NAME = 63;
function entriesOf(settings) {
    return ['control-planes', 'workers'].flatMap((key) => (settings[key] ?? []).map((entry, index) => ({ entry, role: LISTS[key], path: [key, index] })));
}
/** It stops one past the limit, which is enough to refuse. */
function rosterOf(settings) {
    const roster = [];
    for (const { entry, role, path } of entriesOf(settings)) {
        const { count, address: addresses, proxmox, ...shared } = entry;
        const vm = proxmox === undefined && count !== undefined && settings.proxmox ? {} : (proxmox ?? undefined);
        for (let index = 0; index < (count ?? 1) && roster.length <= _schema_js__WEBPACK_IMPORTED_MODULE_3__/* .LIMITS */ .b1.nodes; index++) {
            const member = count === undefined ? undefined : index;
            const name = member === undefined ? entry.name : `${entry.name ?? role}-${index + 1}`;
            const [first = ''] = addresses;
            const given = addresses.length === 1 && (0,_system_address_js__WEBPACK_IMPORTED_MODULE_1__/* .familyOf */ .Ap)(first) ? (0,_system_address_js__WEBPACK_IMPORTED_MODULE_1__/* .countUp */ .zR)(first, index) : (addresses[index] ?? first);
            const leased = vm !== undefined && given === 'dhcp';
            const nodeIp = entry['node-ip'] && (0,_system_address_js__WEBPACK_IMPORTED_MODULE_1__/* .countUp */ .zR)(entry['node-ip'], index);
            // No name under .invalid is ever resolved.
            const address = leased ? `${name ?? roster.length}.invalid` : given;
            roster.push({ ...shared, name, address, 'node-ip': nodeIp, role, leased, vm, member, path });
        }
    }
    return roster;
}
function groupIssues(settings) {
    const issues = entriesOf(settings).flatMap(({ entry: { name = '', count, address }, path }) => {
        const at = [...path, 'address'];
        const [first = ''] = address;
        const countsUp = address.length === 1 && ((0,_system_address_js__WEBPACK_IMPORTED_MODULE_1__/* .familyOf */ .Ap)(first) !== undefined || first === 'dhcp');
        return [
            ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)(at, count === undefined && address.length > 1, 'expected one address; a list needs count'),
            ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)(at, !countsUp && address.length < (count ?? 0), `expected an IP address to count up from, or a list of ${count ?? 0}`),
            ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)([...path, 'name'], count && `${name}-${count}`.length > LONGEST_NAME, 'is too long to take a number'),
        ];
    });
    const controlPlanes = settings['control-planes']?.reduce((sum, { count = 1 }) => sum + count, 0);
    return [
        ...issues,
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)(['control-planes'], controlPlanes === 0, 'expected at least one control plane'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_2__/* .issue */ .sn)(['control-planes'], (controlPlanes ?? 0) > _schema_js__WEBPACK_IMPORTED_MODULE_3__/* .LIMITS */ .b1.controlPlanes, `expected at most ${_schema_js__WEBPACK_IMPORTED_MODULE_3__/* .LIMITS */ .b1.controlPlanes} in all`),
    ];
}
function proxmoxOf(settings, roster) {
    const tenants = roster.flatMap(({ vm, member, path, user = settings['ssh-user'] ?? '', ...node }) => vm ? [{ node: { ...node, user }, vm, member, path }] : []);
    return (settings.proxmox &&
        (0,_machines_proxmox_wishes_js__WEBPACK_IMPORTED_MODULE_0__/* .proxmoxOptions */ .qF)(settings.proxmox, settings['proxmox-api-token'], tenants, settings.distribution === 'talos'));
}


/***/ }),

/***/ 72657:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  Lo: () => (/* binding */ COMMANDS),
  b1: () => (/* binding */ LIMITS),
  Oh: () => (/* binding */ NEED_KUBERNETES),
  nA: () => (/* binding */ inputKeys),
  QL: () => (/* binding */ inputs),
  aK: () => (/* binding */ isOffline),
  pX: () => (/* binding */ isSecretInput),
  _p: () => (/* binding */ isSecretPath),
  r5: () => (/* binding */ isSwitchedOff),
  HM: () => (/* binding */ runInputs),
  Rf: () => (/* binding */ settingKeys),
  Qn: () => (/* binding */ variableOf)
});

// UNUSED EXPORTS: fileKeys

// EXTERNAL MODULE: ./node_modules/zod/v4/classic/schemas.js + 15 modules
var schemas = __webpack_require__(9691);
// EXTERNAL MODULE: ./.compiled/addons/index.js + 17 modules
var addons = __webpack_require__(55166);
// EXTERNAL MODULE: ./.compiled/addons/proxmox.js
var proxmox = __webpack_require__(46974);
// EXTERNAL MODULE: ./.compiled/backups/settings.js
var settings = __webpack_require__(23268);
// EXTERNAL MODULE: ./.compiled/distributions/k3s/settings.js
var k3s_settings = __webpack_require__(79960);
// EXTERNAL MODULE: ./.compiled/distributions/talos/settings.js
var talos_settings = __webpack_require__(83968);
// EXTERNAL MODULE: ./.compiled/machines/proxmox/settings.js
var proxmox_settings = __webpack_require__(243);
// EXTERNAL MODULE: ./.compiled/system/fields.js
var fields = __webpack_require__(2150);
// EXTERNAL MODULE: ./.compiled/system/proxmox-token.js
var proxmox_token = __webpack_require__(92204);
// EXTERNAL MODULE: ./.compiled/system/ssh/known-hosts.js
var known_hosts = __webpack_require__(57799);
// EXTERNAL MODULE: ./.compiled/system/errors.js
var errors = __webpack_require__(72804);
// EXTERNAL MODULE: ./.compiled/cluster/values.js
var values = __webpack_require__(77976);
;// CONCATENATED MODULE: ./.compiled/settings/nodes.js







const MOST_TAINTS = 100;
const MOST_IN_GROUP = 500;
const login = {
    address: (0,fields/* parsed */.Yz)(values/* parseAddress */.or).describe('An IP address or a DNS name, for SSH.'),
    user: (0,fields/* parsed */.Yz)(values/* parseUser */.tN).optional().describe('Default: ssh-user.'),
    port: (0,fields/* parsed */.Yz)(values/* parsePort */.pz).prefault(22).describe('The SSH port.'),
};
const labels = schemas/* record */.g1P(schemas/* string */.YjP(), (0,fields/* parsed */.Yz)(values/* parseLabelValue */.J5)).superRefine((given, context) => {
    for (const key of Object.keys(given)) {
        try {
            if (values/* parseLabelKey */.VM(key).startsWith('homelab-k8s/')) {
                throw new Error('this tool owns the labels under homelab-k8s/');
            }
        }
        catch (error) {
            context.addIssue({ code: 'custom', path: [key], message: (0,errors/* messageOf */.bD)(error) });
        }
    }
});
const networkInterface = (0,fields/* shorthand */.UR)((0,fields/* section */.uW)({
    name: (0,fields/* parsed */.Yz)(values/* parseInterfaceName */.OY).optional().describe('Its name.'),
    mac: (0,fields/* parsed */.Yz)(values/* parseMac */.dF).optional().describe('Its MAC address.'),
}), (name) => ({ name }));
const addresses = schemas/* preprocess */.vkY((value) => (value === undefined || Array.isArray(value) ? value : [value]), schemas/* array */.YOg(fields/* verbatim */.Bj).min(1, 'expected an address').max(MOST_IN_GROUP))
    .transform((texts, context) => texts.map((text, index) => {
    const { data = '', error } = login.address.safeParse(text);
    for (const { message } of error?.issues ?? []) {
        context.addIssue({ code: 'custom', message, path: texts.length > 1 ? [index] : [] });
    }
    return data;
}));
const nodeKeys = {
    name: (0,fields/* parsed */.Yz)(values/* parseName */.$q)
        .optional()
        .describe('Default: the name that it has in the cluster or in state, else its short host name.'),
    count: (0,fields/* integer */.nd)(0, MOST_IN_GROUP)
        .optional()
        .describe('Makes it a group of NAME-1, NAME-2 and so on. Shrinking removes the highest.'),
    ...login,
    address: addresses.meta({
        shortForms: ['string'],
        description: 'An IP address or a DNS name, for SSH; for a VM also dhcp. In a group it counts up, or is a list.',
    }),
    'node-ip': (0,fields/* parsed */.Yz)(values/* parseIp */.r5)
        .optional()
        .describe("Its address in the cluster. Default: the one on the VIP's subnet, else the one that SSH reaches."),
    interface: networkInterface
        .optional()
        .meta({ opaque: true, description: 'A name, or `{mac: …}`. Default: the one that holds node-ip.' }),
    away: fields/* flag */.Jt.prefault(false).describe('True while it is off for repair: it is then not asked, and not missed.'),
    labels: labels.prefault({}).describe('Kept in step through the API. Labels that others set stay.'),
    taints: (0,fields/* listOf */.c3)((0,fields/* parsed */.Yz)(values/* parseTaint */.kR), MOST_TAINTS)
        .prefault([])
        .describe('Each as `key[=value]:effect`; kept like labels.'),
    proxmox: proxmox_settings/* vmSettings */.Z,
    talos: talos_settings/* talosNodeSection */.r.optional().meta({
        opaque: true,
        description: 'Its own `install-disk`, `extensions`, `schematic`, `secure-boot`, `network` and `patches`; and `first-address`, where it waits in maintenance mode, if not at its address.',
    }),
};
function node(scope) {
    const k3s = (0,k3s_settings/* k3sConfig */.Wd)(scope).prefault({}).describe("This node's own keys of k3s's config.yaml.");
    return (0,fields/* shorthand */.UR)((0,fields/* section */.uW)({ ...nodeKeys, k3s }), values/* splitNode */.be);
}
const jumpHost = (0,fields/* shorthand */.UR)((0,fields/* section */.uW)(login), (text) => {
    const { name, ...rest } = values/* splitNode */.be(text);
    if (name !== undefined)
        throw new Error('expected [user@]address[:port], without a name');
    return rest;
});

;// CONCATENATED MODULE: ./.compiled/settings/schema.js
// Every setting. action.yml, the flags, the JSON Schema and the settings reference all come from here.












const LIMITS = { fileBytes: 1024 * 1024, depth: 20, aliases: 100, controlPlanes: 9, nodes: 500, problems: 100 };
const COMMANDS = {
    validate: 'check the settings, offline',
    render: "print each node's files and each add-on, offline, with secrets redacted",
    preview: 'say what up would do, and what each step disturbs',
    drift: 'report what differs from the settings, and what is unhealthy or about to expire',
    up: 'make the cluster match the settings',
    backup: 'write an encrypted snapshot of the cluster, with all that restoring it takes',
    restore: "bring the cluster back from a backup, or from a control plane's own data",
    rebuild: 'wipe some nodes and join them again one by one, or make the whole cluster afresh',
    destroy: 'remove what up made',
    kubeconfig: 'publish fresh credentials for a cluster that exists',
    shell: 'open a shell that is set up for the cluster; command line only',
    unlock: 'clear the locks of a run that was killed',
};
const NEED_KUBERNETES = ['backup', 'restore', 'kubeconfig', 'shell'];
const isOffline = (command) => command === 'validate' || command === 'render';
const schema_location = (0,fields/* parsed */.Yz)((text) => {
    if (text === '' || /[\n\0]/.test(text))
        throw new Error('expected a URL or a folder');
    return text;
});
/** Inputs that belong to one run, and have no place in the file. */
const runInputs = {
    command: (0,fields/* oneOf */.yL)(Object.keys(COMMANDS))
        .prefault('up')
        .describe(`What to do: ${Object.keys(COMMANDS).join(', ').replace('shell', 'shell (command line only)')}.`),
    config: schema_location.optional().describe('The settings file. Default: cluster.yaml, when there is one.'),
    confirm: (0,fields/* listOf */.c3)((0,fields/* parsed */.Yz)(values/* parseName */.$q), LIMITS.nodes)
        .prefault([])
        .describe('The names of what may be lost: nodes, add-ons or the cluster. A run that needs it says what to give.'),
    nodes: (0,fields/* listOf */.c3)((0,fields/* parsed */.Yz)(values/* parseAddress */.or), LIMITS.nodes)
        .prefault([])
        .describe('For rebuild: the nodes, by name or address, or all.'),
    snapshot: schema_location
        .optional()
        .describe("For restore: a backup's name or path, latest, or the name of a control plane whose data survives."),
};
const vip = (0,fields/* shorthand */.UR)((0,fields/* section */.uW)({
    address: (0,fields/* parsed */.Yz)(values/* parseIp */.r5).describe('The address.'),
    managed: fields/* flag */.Jt.prefault(true).describe('False when something else serves it, such as a load balancer.'),
}), (address) => ({ address }));
/** Keys that are also inputs of the action, flags and variables. */
const inputKeys = {
    'cluster-name': (0,fields/* parsed */.Yz)(values/* parseName */.$q)
        .prefault('homelab')
        .describe('Names the cluster, its state and its kubeconfig context.'),
    'control-planes': (0,fields/* listOf */.c3)(node('one control plane'), LIMITS.controlPlanes)
        .refine((nodes) => nodes.length > 0, 'expected at least one control plane')
        .meta({
        shortForms: ['string'],
        description: 'The control planes, each as [name=][user@]address[:port]. Three survive the loss of one.',
    }),
    workers: (0,fields/* listOf */.c3)(node('workers'), LIMITS.nodes).optional().describe('The workers, written like control-planes.'),
    'api-vip': (0,fields/* orOff */.R4)(vip, "A free address on the control planes' subnet, which always leads to a live API server. false removes it."),
    distribution: (0,fields/* oneOf */.yL)(['k3s', 'talos', 'none'])
        .prefault('k3s')
        .describe('The Kubernetes distribution: k3s, talos, or none to make only the machines.'),
    'k3s-version': k3s_settings/* k3sVersion */.G6.optional(),
    'talos-version': talos_settings/* talosVersion */.qE.optional(),
    ...addons/* addOnInputs */.iK,
    'ssh-user': (0,fields/* parsed */.Yz)(values/* parseUser */.tN)
        .prefault('ubuntu')
        .describe('The user on every node: root, or one who may use sudo.'),
    'ssh-jump': jumpHost
        .optional()
        .meta({ opaque: true, description: 'A host to reach the nodes and the API through, as [user@]address[:port].' }),
    'ssh-private-key': fields/* secret */.rJ
        .optional()
        .meta({ secret: true, description: 'The text of the SSH key. Default: the SSH agent.' }),
    'ssh-key-passphrase': fields/* secret */.rJ
        .optional()
        .meta({ secret: true, description: 'Opens ssh-private-key, if that is encrypted.' }),
    'ssh-known-hosts': (0,fields/* parsed */.Yz)(known_hosts/* parseKnownHosts */.uJ)
        .optional()
        .describe('Host keys to trust, as lines of a known_hosts file. Other hosts are pinned at first contact.'),
    'sudo-password': fields/* secret */.rJ.optional().meta({ secret: true, description: 'For nodes on which sudo asks for one.' }),
    'k3s-token': k3s_settings/* k3sToken */.zf.optional().meta(k3s_settings/* k3sToken */.zf.meta() ?? {}),
    'proxmox-api-token': proxmox_token/* proxmoxToken */.n.optional().meta({
        secret: true,
        description: 'As USER@REALM!NAME=SECRET, for each Proxmox host that has no token of its own.',
    }),
    'state-backend': schema_location
        .optional()
        .describe("A Pulumi backend's URL, or a folder. Default: .homelab-k8s/state in the runner's home; Talos needs it given."),
    'state-passphrase': fields/* secret */.rJ.optional().meta({
        secret: true,
        description: 'Encrypts the secrets in state, and backups. Every command but validate and render needs it.',
    }),
    mirror: schema_location.optional().describe('A base URL or a folder that replaces the source of every download.'),
    timeout: (0,fields/* parsed */.Yz)(values/* parseDuration */.E9)
        .prefault('10m')
        .describe('The longest that any one wait, download or hook may take.'),
    'github-token': fields/* secret */.rJ.optional().meta({
        secret: true,
        description: "Lets preview keep a comment on the pull request, and drift an issue, in the workflow's repository.",
    }),
    'fail-on-drift': fields/* flag */.Jt.prefault(true).describe('false lets drift succeed when it finds some.'),
};
const cidrs = (0,fields/* listOf */.c3)((0,fields/* parsed */.Yz)(values/* parseCidr */.GN), 2).optional();
const script = fields/* verbatim */.Bj.refine((text) => text.trim() !== '', 'expected a command');
const hook = (0,fields/* shorthand */.UR)((0,fields/* section */.uW)({
    run: script.describe('A bash script, run as root.'),
    on: (0,fields/* oneOf */.yL)(['all', 'control-planes', 'workers']).prefault('all').describe('Where: all, control-planes or workers.'),
}), (run) => ({ run }));
/** Keys that only the file has. */
const fileKeys = {
    'api-names': (0,fields/* listOf */.c3)((0,fields/* parsed */.Yz)(values/* parseAddress */.or), 100)
        .prefault([])
        .describe("More names for the API's certificate. The kubeconfig uses the first."),
    'pod-cidr': cidrs.describe("The pods' range, or one of each family. Default: 10.42.0.0/16; fd00:42::/56 when the VIP, or else every control plane, has an IPv6 address."),
    'service-cidr': cidrs.describe("The Services' range, in the same families. Default: 10.43.0.0/16 and fd00:43::/112."),
    'schedule-on-control-planes': fields/* flag */.Jt
        .optional()
        .describe('Whether ordinary pods may run on control planes. Always true without workers. Default: true on k3s, false on Talos.'),
    k3s: k3s_settings/* k3sSection */.dp.prefault({}).describe("k3s's own configuration."),
    proxmox: (0,fields/* section */.uW)({ ...proxmox_settings/* proxmoxKeys */.Mj, ...proxmox/* proxmoxAddOnKeys */["in"] })
        .optional()
        .describe('The Proxmox VE hosts that nodes are VMs on.'),
    talos: talos_settings/* talosSection */.nm.optional().describe("Talos's own configuration."),
    backups: settings/* backupsSection */.ln.optional().describe('Where backups go, and how many are kept.'),
    ...addons/* addOnKeys */.Nm,
    hooks: (0,fields/* section */.uW)({
        'before-join': schemas/* preprocess */.vkY((value) => [value].flat(), schemas/* array */.YOg(hook).max(100))
            .prefault([])
            .describe('Each runs on a node once before it joins, and again when its text changes or the node is new.'),
        'after-up': schemas/* preprocess */.vkY((value) => [value].flat(), schemas/* array */.YOg((0,fields/* shorthand */.UR)((0,fields/* section */.uW)({ run: script.describe('A bash script, run beside the settings file.') }), (run) => ({
            run,
        })))
            .max(100))
            .prefault([])
            .describe('Each runs on the runner, with KUBECONFIG, once the add-ons are in place; again when its text changes.'),
    })
        .prefault({})
        .describe('Your own commands.'),
};
const settingKeys = { ...inputKeys, ...fileKeys };
const inputs = { ...runInputs, ...inputKeys };
function isSecretInput(name) {
    return Object.entries(inputs).some(([key, schema]) => key === name && schema.meta()?.secret === true);
}
/** An add-on's token is turned off by false, which is then no secret. */
function isSwitchedOff(path, value) {
    return ['cloudflare-api-token', 'flux.token'].includes(path.join('.')) && (0,fields/* isOff */.gK)(value);
}
function isSecretPath(path) {
    return path.length === 1
        ? isSecretInput(String(path[0]))
        : [k3s_settings/* holdsK3sSecret */.WG, addons/* holdsAddOnSecret */.HD, settings/* holdsBackupSecret */.vM, proxmox_settings/* holdsProxmoxSecret */.IL, talos_settings/* holdsTalosSecret */.QX].some((holds) => holds(path));
}
function variableOf(input) {
    return `HOMELAB_K8S_${input.toUpperCase().replaceAll('-', '_')}`;
}


/***/ }),

/***/ 46572:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   X: () => (/* binding */ talosOf),
/* harmony export */   d: () => (/* binding */ distributionIssues)
/* harmony export */ });
/* harmony import */ var _cluster_spec_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(6857);
/* harmony import */ var _distributions_talos_settings_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(83968);
/* harmony import */ var _distributions_talos_versions_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(4608);
/* harmony import */ var _system_address_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(92583);
/* harmony import */ var _system_fields_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(2150);
// Settings that belong to one distribution, and Talos's options.





function talosOf(settings, roster) {
    if (settings.distribution !== 'talos')
        return undefined;
    const nodes = new Map(roster.flatMap((node) => (node.talos ? [[(0,_cluster_spec_js__WEBPACK_IMPORTED_MODULE_0__/* .keyOf */ .TN)(node), node.talos]] : [])));
    const guests = new Set(roster.filter(({ vm }) => vm && vm.existing === undefined).map(_cluster_spec_js__WEBPACK_IMPORTED_MODULE_0__/* .keyOf */ .TN));
    return {
        settings: settings.talos ?? _distributions_talos_settings_js__WEBPACK_IMPORTED_MODULE_1__/* .talosSection */ .nm.parse({}),
        version: settings['talos-version'],
        nodes,
        guests,
        mirror: settings.mirror,
    };
}
function distributionIssues(settings, roster) {
    if (settings.distribution === 'talos') {
        return [...clusterIssues(settings, roster), ...roster.flatMap((node) => nodeIssues(settings, node))];
    }
    const [own] = roster.filter(({ talos }) => talos);
    const needsTalos = 'needs distribution: talos';
    return settings.distribution === undefined
        ? []
        : [...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_4__/* .issue */ .sn)(['talos'], settings.talos, needsTalos), ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_4__/* .issue */ .sn)([...(own?.path ?? []), 'talos'], own, needsTalos)];
}
function clusterIssues(settings, roster) {
    const { talos, k3s, hooks, backups, 'talos-version': version } = settings;
    const kubernetes = talos?.['kubernetes-version'];
    const mismatch = version && kubernetes && (0,_distributions_talos_versions_js__WEBPACK_IMPORTED_MODULE_2__/* .kubernetesProblem */ .KC)(version, kubernetes);
    const hasK3sKeys = k3s &&
        (k3s.registries ?? [k3s.config, k3s['control-planes'], k3s.workers].some((keys) => Object.keys(keys).length > 0));
    const hasEndpoint = Boolean(settings['api-vip'] ?? settings['api-names']?.length);
    return [
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_4__/* .issue */ .sn)(['talos', 'kubernetes-version'], mismatch, mismatch ?? ''),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_4__/* .issue */ .sn)(['talos', 'schematic'], talos?.schematic && talos.extensions, 'expected either schematic or extensions'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_4__/* .issue */ .sn)(['api-vip'], !hasEndpoint && roster.filter(({ role }) => role === 'control-plane').length > 1, 'or api-names is required: Talos needs one address for all its control planes'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_4__/* .issue */ .sn)(['k3s'], hasK3sKeys, 'has no effect on Talos; use talos.patches'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_4__/* .issue */ .sn)(['hooks', 'before-join'], hooks?.['before-join'].length, 'cannot run on Talos, which has no shell; use talos.patches or extensions'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_4__/* .issue */ .sn)(['backups', 'schedule'], backups?.schedule, 'is for k3s, since Talos takes no snapshots by itself; run `backup` on a schedule'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_4__/* .issue */ .sn)(['ssh-jump'], settings['ssh-jump'], 'is not for Talos; the runner must reach ports 50000 and 6443 of the nodes'),
    ];
}
function nodeIssues(settings, { talos, k3s, path, leased, address, member, 'node-ip': nodeIp }) {
    const network = leased ? undefined : (talos?.network ?? settings.talos?.network);
    const ip = nodeIp ?? address;
    return [
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_4__/* .issue */ .sn)([...path, 'k3s'], Object.keys(k3s).length > 0, 'has no effect on Talos; use talos.patches'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_4__/* .issue */ .sn)([...path, 'talos', 'schematic'], talos?.schematic && talos.extensions, 'expected either schematic or extensions'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_4__/* .issue */ .sn)([...path, 'talos', 'first-address'], talos?.['first-address'] && member === 1, 'is where one node waits, so a group cannot have it'),
        ...(0,_system_fields_js__WEBPACK_IMPORTED_MODULE_4__/* .issue */ .sn)([...path, 'address'], network && !((0,_system_address_js__WEBPACK_IMPORTED_MODULE_3__/* .familyOf */ .Ap)(ip) && (0,_system_address_js__WEBPACK_IMPORTED_MODULE_3__/* .contains */ .gR)(network.subnet, ip)), `expected an IP address in ${network?.subnet ?? ''}, since talos.network makes it static`),
    ];
}


/***/ }),

/***/ 35081:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   J2: () => (/* binding */ SIGNATURE),
/* harmony export */   _c: () => (/* binding */ reveal),
/* harmony export */   lD: () => (/* binding */ SECRET_MARK),
/* harmony export */   r1: () => (/* binding */ isMarkedSecret),
/* harmony export */   t6: () => (/* binding */ exportStack),
/* harmony export */   yS: () => (/* binding */ folderOf)
/* harmony export */ });
/* harmony import */ var node_fs__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(73024);
/* harmony import */ var node_url__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(73136);
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(9691);
/* harmony import */ var _system_collections_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(49110);
/* harmony import */ var _system_errors_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(72804);
// Reads a stack's whole state with one call of the CLI, which takes no lock.





/** The key by which Pulumi marks a special value, and its mark for a secret. */
const SIGNATURE = '4dabf18193072939515e22adb298388d';
const SECRET_MARK = '1b47061264138c4ac30d75fd1eb44270';
const resource = zod__WEBPACK_IMPORTED_MODULE_3__/* .object */ .Ikc({ type: zod__WEBPACK_IMPORTED_MODULE_3__/* .string */ .YjP(), outputs: zod__WEBPACK_IMPORTED_MODULE_3__/* .record */ .g1P(zod__WEBPACK_IMPORTED_MODULE_3__/* .string */ .YjP(), zod__WEBPACK_IMPORTED_MODULE_3__/* .unknown */ .L5J()).default({}) });
const exported = zod__WEBPACK_IMPORTED_MODULE_3__/* .object */ .Ikc({
    deployment: zod__WEBPACK_IMPORTED_MODULE_3__/* .object */ .Ikc({ resources: zod__WEBPACK_IMPORTED_MODULE_3__/* .array */ .YOg(resource).default([]), pending_operations: zod__WEBPACK_IMPORTED_MODULE_3__/* .array */ .YOg(zod__WEBPACK_IMPORTED_MODULE_3__/* .unknown */ .L5J()).default([]) })
        .prefault({}),
});
function folderOf(backend) {
    return backend.startsWith('file:') ? (0,node_url__WEBPACK_IMPORTED_MODULE_1__.fileURLToPath)(backend) : undefined;
}
/** Resolves to nothing only when the backend says that there is no such stack. */
async function exportStack(workspace, stack) {
    const folder = folderOf(workspace.environment.PULUMI_BACKEND_URL ?? '');
    if (folder !== undefined && !(0,node_fs__WEBPACK_IMPORTED_MODULE_0__.existsSync)(folder))
        return undefined;
    let json;
    try {
        json = await workspace.ask('stack', 'export', '--show-secrets', '--stack', stack);
    }
    catch (error) {
        if (/^no stack named .* found/.test((0,_system_errors_js__WEBPACK_IMPORTED_MODULE_2__/* .messageOf */ .bD)(error)))
            return undefined;
        throw error;
    }
    const { resources, pending_operations: pending } = exported.parse(JSON.parse(json)).deployment;
    return {
        hasPendingOperations: pending.length > 0,
        outputsOf: (type) => resources.find((candidate) => candidate.type === type)?.outputs,
    };
}
function isMarkedSecret(value) {
    return (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_4__/* .isRecord */ .u4)(value) && value[SIGNATURE] === SECRET_MARK;
}
/** The value without Pulumi's marks, as state and the provider protocol write them. */
function reveal(value) {
    if (isMarkedSecret(value)) {
        return reveal(typeof value.plaintext === 'string' ? JSON.parse(value.plaintext) : value.value);
    }
    if (Array.isArray(value))
        return value.map(reveal);
    return (0,_system_collections_js__WEBPACK_IMPORTED_MODULE_4__/* .isRecord */ .u4)(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, reveal(item)])) : value;
}


/***/ }),

/***/ 20804:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   A: () => (/* binding */ whenUnlocked),
/* harmony export */   N: () => (/* binding */ breakLock)
/* harmony export */ });
/* harmony import */ var _system_errors_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(72804);
/* harmony import */ var _system_process_identity_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(66589);
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(89092);
/* harmony import */ var _system_wait_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(7922);




const LOCKED = /the stack is currently locked by|Another update is currently in progress/;
const HOLDER = /created by (?<user>.*)@(?<host>[^@\s]+) \(pid (?<pid>\d+)\) at (?<since>\S+)/g;
/** Runs a Pulumi operation once the stack's lock is free. The lock of a dead process on this machine is cleared. */
async function whenUnlocked(run, workspace, stack, operation) {
    const attempt = async (mayClear) => {
        try {
            return await operation();
        }
        catch (error) {
            if (!LOCKED.test((0,_system_errors_js__WEBPACK_IMPORTED_MODULE_0__/* .messageOf */ .bD)(error)))
                throw error;
            const holders = [...(0,_system_errors_js__WEBPACK_IMPORTED_MODULE_0__/* .messageOf */ .bD)(error).matchAll(HOLDER)].map(({ groups: { user, host = '', pid, since } = {} }) => ({
                host,
                pid: Number(pid),
                text: `${user ?? ''}@${host} (pid ${pid ?? ''}) since ${since ?? ''}`,
            }));
            const named = (0,_system_text_js__WEBPACK_IMPORTED_MODULE_2__/* .andList */ .cM)([...new Set(holders.map(({ text }) => text))]) || 'another update';
            if (mayClear && holders.length > 0 && holders.every(_system_process_identity_js__WEBPACK_IMPORTED_MODULE_1__/* .hasDied */ .$)) {
                run.progress.say('lock', `clearing the lock of ${named}, which has died`);
                await breakLock(workspace, stack);
                return attempt(false);
            }
            const message = `another run holds the state's lock: ${named}. Let it finish. If it is dead, run \`unlock\`.`;
            throw new _system_wait_js__WEBPACK_IMPORTED_MODULE_3__/* .NotYet */ .QH([{ subject: 'lock', message }]);
        }
    };
    return (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_3__/* .patiently */ .d_)(run, () => attempt(true));
}
async function breakLock(workspace, stack) {
    await workspace.ask('cancel', '--yes', '--stack', stack);
}


/***/ }),

/***/ 95804:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Iy: () => (/* binding */ resourceName),
/* harmony export */   Kh: () => (/* binding */ partIdIn),
/* harmony export */   Lq: () => (/* binding */ reconcile),
/* harmony export */   s_: () => (/* binding */ PROVIDER_NAME),
/* harmony export */   wz: () => (/* binding */ PLATFORM_PROJECT)
/* harmony export */ });
/* harmony import */ var node_crypto__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(77598);
/* harmony import */ var _system_downloads_tools_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(11150);
/* harmony import */ var _export_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(35081);
// Brings the platform stack's state in line with the cluster before Pulumi runs. Pure.



const PLATFORM_PROJECT = 'homelab-k8s-platform';
const PROVIDER_NAME = 'cluster';
const PROVIDER_TYPE = 'pulumi:providers:kubernetes';
const RELEASE_TYPE = 'kubernetes:helm.sh/v3:Release';
/** A part's ID, made fit for a URN. */
const resourceName = (id) => id.replaceAll(':', '%3A');
const partIdIn = (urn) => (urn.split('::')[3] ?? '').replaceAll('%3A', ':');
/**
 * Forgets, without deleting anything, what is of another cluster or no longer wanted; removing is a step of the plan.
 * Notes each release that the cluster has and the state lacks, since Helm refuses to install a name twice. Pulumi's own
 * import would do that too, but writes the release's values to the state in clear.
 */
function reconcile(resources, { stack, clusterId, wanted, releases }) {
    const urnOf = (type, name) => `urn:pulumi:${stack}::${PLATFORM_PROJECT}::${type}::${resourceName(name)}`;
    const stored = resources.find(({ type, inputs }) => type === PROVIDER_TYPE && inputs?.clusterIdentifier === clusterId);
    const isKept = (resource) => resource === stored ||
        resource.type === 'pulumi:pulumi:Stack' ||
        (resource.type.startsWith('kubernetes:') && wanted.includes(partIdIn(resource.urn)));
    const survivors = stored ? resources.filter(isKept) : [];
    const urns = new Set(survivors.map(({ urn }) => urn));
    const kept = survivors.map((resource) => resource.dependencies?.some((urn) => !urns.has(urn))
        ? { ...resource, dependencies: resource.dependencies.filter((urn) => urns.has(urn)) }
        : resource);
    const unknown = [...releases].filter(([id]) => !urns.has(urnOf(RELEASE_TYPE, id)));
    if (unknown.length === 0)
        return kept;
    const settings = { version: _system_downloads_tools_js__WEBPACK_IMPORTED_MODULE_1__/* .KUBERNETES_PLUGIN */ .bd.version, clusterIdentifier: clusterId };
    const provider = stored ?? {
        urn: urnOf(PROVIDER_TYPE, PROVIDER_NAME),
        type: PROVIDER_TYPE,
        custom: true,
        id: (0,node_crypto__WEBPACK_IMPORTED_MODULE_0__.randomUUID)(),
        inputs: settings,
        outputs: settings,
    };
    const noted = unknown.map(([id, { namespace, name }]) => {
        const inputs = { name, namespace, values: secret({}) };
        const identity = { urn: urnOf(RELEASE_TYPE, id), type: RELEASE_TYPE, custom: true, id: `${namespace}/${name}` };
        return {
            ...identity,
            provider: `${provider.urn}::${provider.id ?? ''}`,
            retainOnDelete: true,
            inputs,
            outputs: { ...inputs, __inputs: secret(inputs) },
        };
    });
    return [...kept, ...(stored ? [] : [provider]), ...noted];
}
function secret(value) {
    return { [_export_js__WEBPACK_IMPORTED_MODULE_2__/* .SIGNATURE */ .J2]: _export_js__WEBPACK_IMPORTED_MODULE_2__/* .SECRET_MARK */ .lD, plaintext: JSON.stringify(value) };
}


/***/ }),

/***/ 97073:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   J: () => (/* binding */ complaintIn),
/* harmony export */   X: () => (/* binding */ Pulumi)
/* harmony export */ });
/* harmony import */ var node_child_process__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(31421);
/* harmony import */ var node_fs_promises__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(51455);
/* harmony import */ var node_os__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(48161);
/* harmony import */ var node_path__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(76760);
/* harmony import */ var node_util__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(57975);
/* harmony import */ var semver__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(62088);
/* harmony import */ var _system_downloads_tools_js__WEBPACK_IMPORTED_MODULE_6__ = __webpack_require__(11150);
/* harmony import */ var _system_errors_js__WEBPACK_IMPORTED_MODULE_7__ = __webpack_require__(72804);
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_8__ = __webpack_require__(89092);
/* harmony import */ var _system_wait_js__WEBPACK_IMPORTED_MODULE_9__ = __webpack_require__(7922);
// The Pulumi CLI, set up to run apart from whatever else the user does with Pulumi.










const execute = (0,node_util__WEBPACK_IMPORTED_MODULE_4__.promisify)(node_child_process__WEBPACK_IMPORTED_MODULE_0__.execFile);
const QUIET = { PULUMI_SKIP_UPDATE_CHECK: 'true', PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: 'true' };
class Pulumi {
    run;
    downloads;
    folders = [];
    bin;
    constructor(run, downloads) {
        this.run = run;
        this.downloads = downloads;
    }
    async workspace({ project, backend, passphrase }) {
        const bin = await (this.bin ??= this.findOrInstall());
        const folder = await (0,node_fs_promises__WEBPACK_IMPORTED_MODULE_1__.mkdtemp)((0,node_path__WEBPACK_IMPORTED_MODULE_3__.join)((0,node_os__WEBPACK_IMPORTED_MODULE_2__.tmpdir)(), 'homelab-k8s-'));
        this.folders.push(folder);
        await (0,node_fs_promises__WEBPACK_IMPORTED_MODULE_1__.writeFile)((0,node_path__WEBPACK_IMPORTED_MODULE_3__.join)(folder, 'Pulumi.yaml'), JSON.stringify({ name: project, runtime: 'nodejs' }));
        const environment = {
            ...QUIET,
            PULUMI_HOME: (0,node_path__WEBPACK_IMPORTED_MODULE_3__.join)(folder, 'home'),
            PULUMI_BACKEND_URL: backend,
            PULUMI_CONFIG_PASSPHRASE: passphrase,
            // The folder is new on each run, so only the state knows how its secrets are encrypted.
            PULUMI_FALLBACK_TO_STATE_SECRETS_MANAGER: 'true',
        };
        return { folder, environment, bin, ask: (...words) => this.ask({ folder, environment, bin }, words) };
    }
    async close() {
        await Promise.all(this.folders.splice(0).map((folder) => (0,node_fs_promises__WEBPACK_IMPORTED_MODULE_1__.rm)(folder, { recursive: true, force: true })));
    }
    async findOrInstall() {
        const found = await execute('pulumi', ['version'], { env: { ...process.env, ...QUIET }, timeout: 10_000 }).catch(() => undefined);
        if (found && semver__WEBPACK_IMPORTED_MODULE_5__.satisfies(found.stdout.trim(), `^${_system_downloads_tools_js__WEBPACK_IMPORTED_MODULE_6__/* .PULUMI_VERSION */ .Os}`))
            return undefined;
        return (0,_system_downloads_tools_js__WEBPACK_IMPORTED_MODULE_6__/* .install */ .ai)(this.downloads, (0,_system_downloads_tools_js__WEBPACK_IMPORTED_MODULE_6__/* .pulumiCli */ .Fx)(process));
    }
    async ask({ folder, environment, bin }, words) {
        const { signal, timeoutMs: timeout } = (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_9__/* .briefly */ .m_)(this.run);
        const options = { cwd: folder, env: { ...process.env, ...environment }, maxBuffer: 2 ** 28, signal, timeout };
        try {
            return (await execute((0,node_path__WEBPACK_IMPORTED_MODULE_3__.join)(bin ?? '', 'pulumi'), [...words, '--non-interactive'], options)).stdout;
        }
        catch (error) {
            signal.throwIfAborted();
            const timedOut = error instanceof Object && 'killed' in error && error.killed === true;
            throw new Error(timedOut ? `no answer within ${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_8__/* .formatSeconds */ .Xo)(timeout / 1000)}` : complaintIn(error), {
                cause: error,
            });
        }
    }
}
/** What the CLI said was wrong, without the transcript around it, but with the holders of a lock. */
function complaintIn(error) {
    const complaints = [...(0,_system_errors_js__WEBPACK_IMPORTED_MODULE_7__/* .messageOf */ .bD)(error).matchAll(/^\s*(?:stderr: )?error: (.+(?:\n +\S+: created by .+)*)$/gm)].map(([, text]) => text);
    return [...new Set(complaints)].join('; ') || (0,_system_errors_js__WEBPACK_IMPORTED_MODULE_7__/* .messageOf */ .bD)(error).trim();
}


/***/ }),

/***/ 87574:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Al: () => (/* binding */ STATE_FORMAT),
/* harmony export */   QE: () => (/* binding */ TYPES),
/* harmony export */   db: () => (/* binding */ BOOTSTRAP_PROJECT),
/* harmony export */   gk: () => (/* binding */ refuseState),
/* harmony export */   un: () => (/* binding */ readState),
/* harmony export */   zX: () => (/* binding */ StateMoved)
/* harmony export */ });
/* unused harmony export stateFrom */
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(9691);
/* harmony import */ var _cluster_machines_fleet_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(91059);
/* harmony import */ var _cluster_record_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(31491);
/* harmony import */ var _system_errors_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(72804);
/* harmony import */ var _system_wait_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(7922);
/* harmony import */ var _export_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(35081);
// What the bootstrap stack stores, and in which format.






const BOOTSTRAP_PROJECT = 'homelab-k8s-bootstrap';
const STATE_FORMAT = 1;
/** Each has the outputs `format` and `content`, the latter an encrypted JSON text. */
const TYPES = {
    secrets: 'homelab:index:Secrets',
    hostKeys: 'homelab:index:HostKeys',
    keepsakes: 'homelab:index:Keepsakes',
    cluster: 'homelab:index:Cluster',
    machines: 'homelab:index:Machines',
};
/** Another run wrote the state after this one had read it. Nothing was changed. */
class StateMoved extends _system_wait_js__WEBPACK_IMPORTED_MODULE_3__/* .NotYet */ .QH {
    constructor() {
        super([{ subject: 'state', message: 'another run keeps changing it. Run again once that one has finished.' }]);
    }
}
const stored = zod__WEBPACK_IMPORTED_MODULE_5__/* .object */ .Ikc({ format: zod__WEBPACK_IMPORTED_MODULE_5__/* .number */ .aig(), content: zod__WEBPACK_IMPORTED_MODULE_5__/* .string */ .YjP() });
const texts = zod__WEBPACK_IMPORTED_MODULE_5__/* .record */ .g1P(zod__WEBPACK_IMPORTED_MODULE_5__/* .string */ .YjP(), zod__WEBPACK_IMPORTED_MODULE_5__/* .string */ .YjP());
/** A backend that cannot be read is never taken for an empty one. */
async function readState(workspace, clusterName) {
    try {
        return stateFrom(await (0,_export_js__WEBPACK_IMPORTED_MODULE_4__/* .exportStack */ .t6)(workspace, clusterName));
    }
    catch (error) {
        return refuseState(workspace, (0,_system_errors_js__WEBPACK_IMPORTED_MODULE_2__/* .messageOf */ .bD)(error));
    }
}
function refuseState({ environment }, cause) {
    const backend = environment.PULUMI_BACKEND_URL ?? '';
    if (cause.includes('incorrect passphrase')) {
        (0,_system_errors_js__WEBPACK_IMPORTED_MODULE_2__/* .refuse */ .TR)('state-passphrase', `does not open the state in ${backend}. Give the passphrase that the cluster was made with.`);
    }
    (0,_system_errors_js__WEBPACK_IMPORTED_MODULE_2__/* .refuse */ .TR)('state-backend', `cannot use the state in ${backend}: ${cause}. Check the URL, its server and its credentials.`);
}
function stateFrom(snapshot) {
    const contentOf = (type) => {
        const outputs = snapshot?.outputsOf(type);
        if (!outputs)
            return undefined;
        const { format, content } = stored.parse((0,_export_js__WEBPACK_IMPORTED_MODULE_4__/* .reveal */ ._c)(outputs));
        if (format > STATE_FORMAT)
            throw new Error(`a newer release of homelab-k8s wrote it, in format ${format}`);
        return content;
    };
    const contents = Object.fromEntries(Object.values(TYPES).map((type) => [type, contentOf(type)]));
    const parse = (schema, type) => schema.nullable().parse(JSON.parse(contents[type] ?? 'null')) ?? undefined;
    return {
        exists: snapshot !== undefined,
        hasPendingOperations: snapshot?.hasPendingOperations ?? false,
        secrets: parse(texts, TYPES.secrets),
        pins: parse(texts, TYPES.hostKeys) ?? {},
        keepsakes: parse(zod__WEBPACK_IMPORTED_MODULE_5__/* .array */ .YOg(zod__WEBPACK_IMPORTED_MODULE_5__/* .custom */ .IeY()), TYPES.keepsakes) ?? [],
        record: parse(_cluster_record_js__WEBPACK_IMPORTED_MODULE_1__/* .clusterRecord */ .Y, TYPES.cluster),
        machines: parse(_cluster_machines_fleet_js__WEBPACK_IMPORTED_MODULE_0__/* .machineRecords */ .o, TYPES.machines) ?? {},
        contents,
        outputs: (0,_export_js__WEBPACK_IMPORTED_MODULE_4__/* .reveal */ ._c)(snapshot?.outputsOf('pulumi:pulumi:Stack') ?? {}),
    };
}


/***/ }),

/***/ 69052:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   W2: () => (/* binding */ NotThere),
/* harmony export */   gU: () => (/* binding */ isUrl),
/* harmony export */   hR: () => (/* binding */ Unauthorized),
/* harmony export */   ho: () => (/* binding */ open),
/* harmony export */   x5: () => (/* binding */ locate)
/* harmony export */ });
/* harmony import */ var node_fs__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(73024);
/* harmony import */ var node_path__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(76760);
/* harmony import */ var node_querystring__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(41792);
/* harmony import */ var _actions_http_client__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(44942);




const IDLE_TIMEOUT_MS = 30_000;
const MOST_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
/** The source has answered that it does not have the file. */
class NotThere extends Error {
}
class Unauthorized extends NotThere {
    /** How the server wants to be logged in to. */
    challenge;
    constructor(challenge) {
        super('the server answered 401 Unauthorized');
        this.challenge = challenge;
    }
}
/** Where to get what upstream publishes at `url`. A mirror, a URL or a folder, holds it under HOST/PATH. */
function locate(url, mirror) {
    if (mirror === undefined)
        return url;
    const { host, pathname } = new URL(url);
    return isUrl(mirror)
        ? `${mirror.replace(/\/+$/, '')}/${host}${pathname}`
        : (0,node_path__WEBPACK_IMPORTED_MODULE_1__.join)(mirror, host, decodeURIComponent(pathname));
}
function isUrl(location) {
    return /^https?:\/\//i.test(location);
}
/** Follows redirects, and honours https_proxy, http_proxy and no_proxy. */
async function open(location, headers = {}) {
    if (!isUrl(location))
        return (0,node_fs__WEBPACK_IMPORTED_MODULE_0__.createReadStream)(location);
    const message = await request(new URL(location), headers, MOST_REDIRECTS);
    const status = message.statusCode ?? 0;
    if (status === 200)
        return message;
    message.destroy();
    if (status === 401)
        throw new Unauthorized(message.headers['www-authenticate'] ?? '');
    const passing = status >= 500 || status === 408 || status === 429;
    throw new (passing ? Error : NotThere)(`the server answered ${status} ${message.statusMessage ?? ''}`.trim());
}
/** The library cannot follow a relative redirect. A login goes to its own server only. */
async function request(url, headers, redirectsLeft) {
    const login = Buffer.from((0,node_querystring__WEBPACK_IMPORTED_MODULE_2__.unescape)(`${url.username}:${url.password}`)).toString('base64');
    const client = new _actions_http_client__WEBPACK_IMPORTED_MODULE_3__/* .HttpClient */ .Qq('homelab-k8s', [], { socketTimeout: IDLE_TIMEOUT_MS, allowRedirects: false });
    const { message } = await client.get(url.href, {
        ...(url.username && { authorization: `Basic ${login}` }),
        ...headers,
    });
    const { location } = message.headers;
    if (!REDIRECTS.includes(message.statusCode ?? 0) || location === undefined || redirectsLeft === 0)
        return message;
    message.destroy();
    const next = new URL(location, url);
    if (url.protocol === 'https:' && next.protocol !== 'https:')
        throw new NotThere('it redirects away from HTTPS');
    if (next.origin === url.origin)
        Object.assign(next, { username: url.username, password: url.password });
    return request(next, next.origin === url.origin ? headers : {}, redirectsLeft - 1);
}


/***/ }),

/***/ 11150:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Fs: () => (/* binding */ helm),
/* harmony export */   Fx: () => (/* binding */ pulumiCli),
/* harmony export */   L1: () => (/* binding */ talosctl),
/* harmony export */   Lr: () => (/* binding */ kubectl),
/* harmony export */   Os: () => (/* binding */ PULUMI_VERSION),
/* harmony export */   Ql: () => (/* binding */ pulumiPlugin),
/* harmony export */   ai: () => (/* binding */ install),
/* harmony export */   bd: () => (/* binding */ KUBERNETES_PLUGIN),
/* harmony export */   kp: () => (/* binding */ COMMAND_PLUGIN)
/* harmony export */ });
/* harmony import */ var node_fs__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(73024);
/* harmony import */ var node_fs_promises__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(51455);
/* harmony import */ var node_path__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(76760);
/* harmony import */ var _actions_exec__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(41955);
/* harmony import */ var _files_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(2340);





const PULUMI_VERSION = '3.277.0';
const HELM_VERSION = '3.19.0';
const TALOSCTL_VERSION = '1.12.6';
// Each must be the version of its package in package.json.
const KUBERNETES_PLUGIN = { name: 'kubernetes', version: '4.25.0' };
const COMMAND_PLUGIN = { name: 'command', version: '1.2.1' };
function goPlatform({ platform, arch }) {
    if (!['linux', 'darwin'].includes(platform) || !['x64', 'arm64'].includes(arch)) {
        throw new Error(`the runner must be Linux or macOS on x64 or arm64, not ${platform} on ${arch}`);
    }
    return { os: platform, arch: arch === 'x64' ? 'amd64' : arch };
}
function pulumiCli(runner) {
    const platform = `${goPlatform(runner).os}-${runner.arch}`;
    const release = `https://github.com/pulumi/pulumi/releases/download/v${PULUMI_VERSION}`;
    return {
        name: 'pulumi',
        version: PULUMI_VERSION,
        platform,
        url: `${release}/pulumi-v${PULUMI_VERSION}-${platform}.tar.gz`,
        checksumsUrl: `${release}/pulumi-${PULUMI_VERSION}-checksums.txt`,
        depth: 1,
    };
}
function pulumiPlugin(runner, { name, version }) {
    const { os, arch } = goPlatform(runner);
    const release = `https://github.com/pulumi/pulumi-${name}/releases/download/v${version}`;
    return {
        name: `pulumi-resource-${name}`,
        version,
        platform: `${os}-${arch}`,
        url: `${release}/pulumi-resource-${name}-v${version}-${os}-${arch}.tar.gz`,
        checksumsUrl: `${release}/pulumi-${name}_${version}_checksums.txt`,
        depth: 0,
    };
}
/** kubectl supports one minor version either way, so its pin is the cluster's own version. */
function kubectl(runner, kubernetesVersion) {
    const { os, arch } = goPlatform(runner);
    const url = `https://dl.k8s.io/release/v${kubernetesVersion}/bin/${os}/${arch}/kubectl`;
    return { name: 'kubectl', version: kubernetesVersion, platform: `${os}-${arch}`, url, checksumsUrl: `${url}.sha256` };
}
function talosctl(runner) {
    const { os, arch } = goPlatform(runner);
    const release = `https://github.com/siderolabs/talos/releases/download/v${TALOSCTL_VERSION}`;
    const platform = `${os}-${arch}`;
    return {
        name: 'talosctl',
        version: TALOSCTL_VERSION,
        platform,
        url: `${release}/talosctl-${platform}`,
        checksumsUrl: `${release}/sha256sum.txt`,
    };
}
function helm(runner) {
    const { os, arch } = goPlatform(runner);
    const platform = `${os}-${arch}`;
    const url = `https://get.helm.sh/helm-v${HELM_VERSION}-${platform}.tar.gz`;
    return { name: 'helm', version: HELM_VERSION, platform, url, checksumsUrl: `${url}.sha256sum`, depth: 1 };
}
/** Resolves to the folder that holds the program. */
async function install(downloads, tool) {
    const bin = (0,node_path__WEBPACK_IMPORTED_MODULE_2__.join)(downloads.folderOf(tool), 'bin');
    const installed = () => (0,node_fs__WEBPACK_IMPORTED_MODULE_0__.existsSync)((0,node_path__WEBPACK_IMPORTED_MODULE_2__.join)(bin, tool.name));
    if (installed())
        return bin;
    const { path } = await downloads.get(tool);
    await (0,_files_js__WEBPACK_IMPORTED_MODULE_4__/* .makeAtomically */ .gJ)(bin, async (draft) => {
        await (0,node_fs_promises__WEBPACK_IMPORTED_MODULE_1__.mkdir)(draft);
        if (tool.depth === undefined)
            await (0,node_fs_promises__WEBPACK_IMPORTED_MODULE_1__.copyFile)(path, (0,node_path__WEBPACK_IMPORTED_MODULE_2__.join)(draft, tool.name));
        else
            await unpack(path, draft, tool.depth);
        await (0,node_fs_promises__WEBPACK_IMPORTED_MODULE_1__.chmod)((0,node_path__WEBPACK_IMPORTED_MODULE_2__.join)(draft, tool.name), 0o755);
    }).catch((error) => {
        // Another job on this runner may have finished the same work first.
        if (!installed())
            throw error;
    });
    return bin;
}
async function unpack(archive, folder, depth) {
    const flags = ['-xzf', archive, '-C', folder, '--no-same-owner', `--strip-components=${depth}`];
    const { exitCode, stderr } = await (0,_actions_exec__WEBPACK_IMPORTED_MODULE_3__/* .getExecOutput */ .H)('tar', flags, { silent: true, ignoreReturnCode: true });
    if (exitCode !== 0)
        throw new Error(`cannot unpack ${archive}: ${stderr.trim()}`);
}


/***/ }),

/***/ 2150:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Bj: () => (/* binding */ verbatim),
/* harmony export */   Jt: () => (/* binding */ flag),
/* harmony export */   R4: () => (/* binding */ orOff),
/* harmony export */   U9: () => (/* binding */ count),
/* harmony export */   UR: () => (/* binding */ shorthand),
/* harmony export */   Yz: () => (/* binding */ parsed),
/* harmony export */   _n: () => (/* binding */ unquote),
/* harmony export */   c3: () => (/* binding */ listOf),
/* harmony export */   fF: () => (/* binding */ options),
/* harmony export */   gK: () => (/* binding */ isOff),
/* harmony export */   nd: () => (/* binding */ integer),
/* harmony export */   os: () => (/* binding */ unexpected),
/* harmony export */   rJ: () => (/* binding */ secret),
/* harmony export */   sn: () => (/* binding */ issue),
/* harmony export */   uE: () => (/* binding */ switched),
/* harmony export */   uW: () => (/* binding */ section),
/* harmony export */   ug: () => (/* binding */ cronSchedule),
/* harmony export */   uv: () => (/* binding */ structured),
/* harmony export */   w9: () => (/* binding */ keepNumberAsWritten),
/* harmony export */   wC: () => (/* binding */ matching),
/* harmony export */   yL: () => (/* binding */ oneOf)
/* harmony export */ });
/* harmony import */ var yaml__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(38815);
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(9691);
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(88532);
/* harmony import */ var _collections_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(49110);
/* harmony import */ var _errors_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(72804);
// The building blocks of the settings schema. Each takes a value as YAML gives it, and as the text of an input.




function issue(path, wrong, message) {
    return wrong ? [{ path, message }] : [];
}
const TRUE = /^(true|yes|on)$/i;
const FALSE = /^(false|no|off)$/i;
function scalarText(value) {
    return typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
}
function unquote(text) {
    return text.trim().replace(/^(["'])(.*)\1$/s, '$2');
}
/** Text exactly as given. */
const verbatim = zod__WEBPACK_IMPORTED_MODULE_2__/* .preprocess */ .vkY(scalarText, zod__WEBPACK_IMPORTED_MODULE_2__/* .string */ .YjP());
/** Text that `parse` turns into a value. What `parse` throws is the message that the user reads. */
function parsed(parse) {
    return verbatim.transform((text, context) => {
        try {
            return parse(unquote(text));
        }
        catch (error) {
            context.addIssue({ code: 'custom', message: (0,_errors_js__WEBPACK_IMPORTED_MODULE_1__/* .messageOf */ .bD)(error) });
            return zod__WEBPACK_IMPORTED_MODULE_3__/* .NEVER */ .tm;
        }
    });
}
function unexpected(expected, text) {
    return new Error(`expected ${expected}, not ${JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text)}`);
}
function matching(pattern, expected) {
    return (text) => {
        if (!pattern.test(text))
            throw unexpected(expected, text);
        return text;
    };
}
function integer(least, most) {
    return parsed((text) => {
        const isInRange = /^(0|[1-9]\d*)$/.test(text) && Number(text) >= least && Number(text) <= most;
        if (!isInRange)
            throw unexpected(`a number from ${least} to ${most}`, text);
        return Number(text);
    });
}
const count = integer(1, 99);
const cronSchedule = parsed(matching(/^(\S+ +){4}\S+$/, 'a cron schedule of five fields'));
function isOff(value) {
    return value === false || (typeof value === 'string' && FALSE.test(unquote(value)));
}
/** True for yes and on, false for no and off. Other values pass as they are. */
function switched(value) {
    return isOff(value) ? false : typeof value === 'string' && TRUE.test(unquote(value)) ? true : value;
}
const flag = zod__WEBPACK_IMPORTED_MODULE_2__/* .preprocess */ .vkY(switched, zod__WEBPACK_IMPORTED_MODULE_2__/* .boolean */ .zMY());
function oneOf(choices) {
    return zod__WEBPACK_IMPORTED_MODULE_2__/* .preprocess */ .vkY((value) => (typeof value === 'string' ? unquote(value).toLowerCase() : value), zod__WEBPACK_IMPORTED_MODULE_2__/* ["enum"] */ .k5n(choices));
}
/** A secret loses the line ends that a file or a paste adds, and nothing else. */
const secret = verbatim
    .transform((text) => text.replace(/\r\n?/g, '\n').replace(/\n+$/, ''))
    .meta({ secret: true });
/** Keeps 1.30 and 007 from turning into 1.3 and 7. */
function keepNumberAsWritten(scalar) {
    if (typeof scalar.value === 'number' && String(scalar.value) !== scalar.source)
        scalar.value = scalar.source;
}
/** YAML or JSON that arrives as text, from an input or a referenced file. Other values pass as they are. */
function structured(value) {
    if (typeof value !== 'string')
        return value;
    try {
        const document = (0,yaml__WEBPACK_IMPORTED_MODULE_0__/* .parseDocument */ .Tp)(value, { logLevel: 'error', merge: true });
        if (document.errors.length > 0)
            return value;
        (0,yaml__WEBPACK_IMPORTED_MODULE_0__/* .visit */ .YR)(document, { Scalar: (_key, scalar) => keepNumberAsWritten(scalar) });
        const content = document.toJS();
        return typeof content === 'object' && content !== null ? content : value;
    }
    catch {
        return value;
    }
}
/** A list, or one text that separates its items by commas, spaces or lines, or holds a YAML or JSON list. */
function listOf(item, limit) {
    const tooLong = `expected at most ${limit} entries`;
    return zod__WEBPACK_IMPORTED_MODULE_2__/* .preprocess */ .vkY((value, context) => {
        if (value === undefined)
            return value;
        if (isOff(value))
            return [];
        const items = itemsOf(value);
        // Checked here, so that a huge list is refused before its items are looked at.
        if (items.length > limit)
            context.addIssue({ code: 'custom', message: tooLong });
        if (items.length === 0 && typeof value === 'string' && !value.includes('[')) {
            context.addIssue({ code: 'custom', message: 'expected at least one entry, or [] for none' });
        }
        return items;
    }, zod__WEBPACK_IMPORTED_MODULE_2__/* .array */ .YOg(item).max(limit))
        .meta({ shortForms: ['string'] });
}
function itemsOf(value) {
    const content = typeof value === 'string' && /^\s*(#.*\r?\n\s*)*(\[|- )/.test(value) ? structured(value) : value;
    if (Array.isArray(content))
        return content;
    if (typeof value !== 'string')
        return [value];
    const words = value.replace(/(^|\s)#.*/g, '').match(/[^\s,]+/g) ?? [];
    return words.map((word) => word.replace(/^["']|["']$/g, ''));
}
/** Keys and values, or a short text that `expand` turns into them. */
function shorthand(long, expand) {
    return zod__WEBPACK_IMPORTED_MODULE_2__/* .preprocess */ .vkY((given, context) => {
        const value = typeof given === 'string' && given.trim().startsWith('{') ? structured(given) : scalarText(given);
        try {
            return typeof value === 'string' ? expand(unquote(value)) : value;
        }
        catch (error) {
            context.addIssue({ code: 'custom', message: (0,_errors_js__WEBPACK_IMPORTED_MODULE_1__/* .messageOf */ .bD)(error) });
            return zod__WEBPACK_IMPORTED_MODULE_3__/* .NEVER */ .tm;
        }
    }, long)
        .meta({ shortForms: ['string'] });
}
/** Known keys only. One with nothing after its colon counts as not given. */
function section(shape) {
    return zod__WEBPACK_IMPORTED_MODULE_2__/* .preprocess */ .vkY((given) => {
        const value = structured(given);
        if (!(0,_collections_js__WEBPACK_IMPORTED_MODULE_4__/* .isRecord */ .u4)(value))
            return value;
        return Object.fromEntries(Object.entries(value).filter(([key, entry]) => entry !== null || !(key in shape)));
    }, zod__WEBPACK_IMPORTED_MODULE_2__/* .strictObject */ .rej(shape));
}
/** A setting that may also be false, which gives null. Absent stays undefined. */
function orOff(schema, description) {
    const { secret, shortForms = [] } = (schema.meta() ?? {});
    return zod__WEBPACK_IMPORTED_MODULE_2__/* .preprocess */ .vkY((value) => (isOff(value) ? null : value), schema.nullable())
        .optional()
        .meta({ description, secret, shortForms: [...shortForms, 'boolean'] });
}
/** Keys and values, or just true for the defaults. */
function options(shape) {
    return zod__WEBPACK_IMPORTED_MODULE_2__/* .preprocess */ .vkY((value) => (switched(value) === true ? {} : value), section(shape));
}


/***/ }),

/***/ 2340:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Pl: () => (/* binding */ writePrivateFile),
/* harmony export */   Ue: () => (/* binding */ isOnLocalDisk),
/* harmony export */   gJ: () => (/* binding */ makeAtomically)
/* harmony export */ });
/* harmony import */ var node_crypto__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(77598);
/* harmony import */ var node_fs_promises__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(51455);
/* harmony import */ var node_path__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(76760);



/** Lets `make` build a file or folder under another name, so that `path` is never seen half-made. */
async function makeAtomically(path, make) {
    const draft = `${path}.${(0,node_crypto__WEBPACK_IMPORTED_MODULE_0__.randomUUID)()}.draft`;
    await (0,node_fs_promises__WEBPACK_IMPORTED_MODULE_1__.mkdir)((0,node_path__WEBPACK_IMPORTED_MODULE_2__.dirname)(path), { recursive: true });
    try {
        await make(draft);
        await (0,node_fs_promises__WEBPACK_IMPORTED_MODULE_1__.rename)(draft, path);
    }
    finally {
        await (0,node_fs_promises__WEBPACK_IMPORTED_MODULE_1__.rm)(draft, { recursive: true, force: true });
    }
}
/** Writes a file that only its owner can read, whatever the mode of the file it replaces. */
async function writePrivateFile(path, text) {
    await makeAtomically(path, (draft) => (0,node_fs_promises__WEBPACK_IMPORTED_MODULE_1__.writeFile)(draft, text, { mode: 0o600 }));
}
/** Linux's numbers for NFS, CIFS, SMB2, Ceph and FUSE. */
const NETWORK_FILE_SYSTEMS = [0x6969, 0xff534d42, 0xfe534d42, 0x00c36400, 0x65735546];
/** False also for a folder that is not there. */
function isOnLocalDisk(folder) {
    return (0,node_fs_promises__WEBPACK_IMPORTED_MODULE_1__.statfs)(folder).then(({ type }) => !NETWORK_FILE_SYSTEMS.includes(type), () => false);
}


/***/ }),

/***/ 85876:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   C: () => (/* binding */ parseKubeYaml)
/* harmony export */ });
/* harmony import */ var yaml__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(38815);

/** As kubectl and Helm read it: 0644 is octal, yes is true, and a date stays text. */
function parseKubeYaml(text, lineCounter) {
    const options = { version: '1.1', prettyErrors: false, customTags: withoutTimestamps };
    return (0,yaml__WEBPACK_IMPORTED_MODULE_0__/* .parseAllDocuments */ .hR)(text, { ...options, lineCounter });
}
function withoutTimestamps(tags) {
    return tags.filter((tag) => typeof tag === 'string' || (!tag.tag.endsWith('timestamp') && tag.format !== 'TIME'));
}


/***/ }),

/***/ 66589:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   $: () => (/* binding */ hasDied),
/* harmony export */   W: () => (/* binding */ thisProcess)
/* harmony export */ });
/* harmony import */ var node_fs__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(73024);
/* harmony import */ var node_os__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(48161);
/* harmony import */ var _errors_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(72804);



function thisProcess() {
    return { host: (0,node_os__WEBPACK_IMPORTED_MODULE_1__.hostname)(), pid: process.pid };
}
/** True only when it is certain: of a process on another machine, nothing is known. */
function hasDied({ host, pid }) {
    if (host !== (0,node_os__WEBPACK_IMPORTED_MODULE_1__.hostname)())
        return false;
    try {
        process.kill(pid, 0);
    }
    catch (error) {
        return (0,_errors_js__WEBPACK_IMPORTED_MODULE_2__/* .hasCode */ .up)(error, 'ESRCH');
    }
    return isZombie(pid);
}
// In a container without an init process, nobody reaps a killed run.
function isZombie(pid) {
    try {
        return /^State:\s+Z/m.test((0,node_fs__WEBPACK_IMPORTED_MODULE_0__.readFileSync)(`/proc/${pid}/status`, 'utf8'));
    }
    catch {
        return false;
    }
}


/***/ }),

/***/ 52136:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   g$: () => (/* binding */ printable),
/* harmony export */   ke: () => (/* binding */ Progress),
/* harmony export */   sX: () => (/* binding */ stopwatch)
/* harmony export */ });
/* harmony import */ var node_util__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(57975);
/* harmony import */ var _text_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(89092);


const TICK_MS = 250;
const LONGEST_SILENCE_SECONDS = 10;
/** Starts a stopwatch, which tells seconds. */
function stopwatch() {
    const start = performance.now();
    return () => Math.round(performance.now() - start) / 1000;
}
/** One line, without the control characters that could repaint a terminal. */
function printable(text) {
    return (0,node_util__WEBPACK_IMPORTED_MODULE_0__.stripVTControlCharacters)(text).replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, ' ');
}
/** The log of a run: phases, lines led by their node, and a sign of life while nothing else is said. */
class Progress {
    phases = [];
    activities = new Set();
    display;
    redactor;
    current;
    silence = stopwatch();
    constructor(display, redactor) {
        this.display = display;
        this.redactor = redactor;
    }
    /** Ends the phase under way, and begins the next. */
    enter(name) {
        this.finish();
        const elapsed = stopwatch();
        const ticker = setInterval(() => this.tick({ subject: name, doing: 'working', elapsed }), TICK_MS);
        this.current = { name, elapsed, ticker };
        this.display.beginPhase(name);
        this.silence = stopwatch();
    }
    finish() {
        if (!this.current)
            return;
        const phase = { name: this.current.name, seconds: this.current.elapsed() };
        clearInterval(this.current.ticker);
        this.current = undefined;
        this.phases.push(phase);
        this.display.status?.([]);
        this.display.endPhase(phase);
    }
    say(subject, text) {
        for (const line of this.linesOf(subject, text))
            this.display.line(line);
        this.silence = stopwatch();
    }
    /** Shows what `subject` is doing, for as long as `work` takes. */
    async during(subject, doing, work) {
        const activity = { subject, doing, elapsed: stopwatch() };
        this.activities.add(activity);
        try {
            return await work();
        }
        finally {
            this.activities.delete(activity);
        }
    }
    tick(fallback) {
        const innermost = new Map([...this.activities].map((activity) => [activity.subject, activity]));
        const current = innermost.size > 0 ? [...innermost.values()] : [fallback];
        const describe = ({ doing, elapsed }) => `${doing} (${(0,_text_js__WEBPACK_IMPORTED_MODULE_1__/* .formatSeconds */ .Xo)(elapsed())})`;
        if (this.display.status) {
            this.display.status(current.flatMap((activity) => this.linesOf(activity.subject, describe(activity))));
        }
        else if (this.silence() >= LONGEST_SILENCE_SECONDS) {
            for (const activity of current)
                this.say(activity.subject, `still ${describe(activity)}`);
        }
    }
    linesOf(subject, text) {
        const lines = this.redactor.redact(text).split(/\r\n?|\n/);
        return lines.map((line) => printable(`${this.redactor.redact(subject)}: ${line}`));
    }
}


/***/ }),

/***/ 92204:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   M: () => (/* binding */ splitToken),
/* harmony export */   n: () => (/* binding */ proxmoxToken)
/* harmony export */ });
/* harmony import */ var _fields_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(2150);

const proxmoxToken = _fields_js__WEBPACK_IMPORTED_MODULE_0__/* .secret */ .rJ
    .transform((text) => text.trim().replace(/^PVEAPIToken=/, ''))
    .refine((text) => /^[^\s@]\S*@[\w.-]+![\w.-]+=[\w-]+$/.test(text), 'expected USER@REALM!NAME=SECRET')
    .meta({ secret: true });
/** The ID is no secret, and messages name it. */
function splitToken(token = '') {
    const [, id = '', value = ''] = /^(.*)=(.*)$/.exec(token) ?? [];
    return { id, secret: value };
}


/***/ }),

/***/ 68406:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   X: () => (/* binding */ REDACTED),
/* harmony export */   p: () => (/* binding */ Redactor)
/* harmony export */ });
/* harmony import */ var yaml__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(38815);

const REDACTED = '[secret]';
// A shorter line of a longer secret, such as the "---" of a YAML file, would mask innocent text.
const SHORTEST_SECRET_LINE = 12;
const literally = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
/** Knows every secret of a run, in each spelling that could reach an output. */
class Redactor {
    spellings = [];
    add(secret) {
        const whole = secret.trim();
        if (whole === '' || this.spellings.includes(whole))
            return;
        const lines = whole
            .split('\n')
            .map((line) => line.trim())
            .filter((line) => line.length >= SHORTEST_SECRET_LINE && !line.startsWith('-----'));
        const encoded = [
            JSON.stringify(whole).slice(1, -1),
            (0,yaml__WEBPACK_IMPORTED_MODULE_0__/* .stringify */ .As)(whole, { defaultStringType: 'QUOTE_DOUBLE', lineWidth: 0 }).trimEnd().slice(1, -1),
            encodeURIComponent(Buffer.from(whole).toString()),
            ...[secret, whole].map((text) => Buffer.from(text).toString('base64')),
        ];
        this.spellings = [...new Set([...this.spellings, whole, ...lines, ...encoded])].sort((a, b) => b.length - a.length);
    }
    foundIn(text) {
        return this.spellings.filter((spelling) => text.includes(spelling));
    }
    redact(text) {
        const found = this.spellings.flatMap((spelling) => {
            // A secret of several lines may have been indented since.
            const lines = spelling
                .split('\n')
                .map((line) => line.trim())
                .filter((line) => line !== '');
            return lines.every((line) => text.includes(line)) ? [lines.map(literally).join('\\s+')] : [];
        });
        return found.length === 0 ? text : text.replace(new RegExp(found.join('|'), 'g'), REDACTED);
    }
    /** A copy of JSON data with every string redacted. */
    redactData(data) {
        const json = JSON.stringify(data, (_key, value) => typeof value === 'string' ? this.redact(value) : value);
        return JSON.parse(json);
    }
}


/***/ }),

/***/ 2833:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Pb: () => (/* binding */ endpointUrl),
/* harmony export */   fW: () => (/* binding */ Bucket),
/* harmony export */   wS: () => (/* binding */ s3Place)
/* harmony export */ });
/* harmony import */ var node_stream__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(57075);
/* harmony import */ var node_stream_consumers__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(38321);
/* harmony import */ var _actions_http_client__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(44942);
/* harmony import */ var aws4__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(88832);
/* harmony import */ var _wait_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(7922);
// The four S3 requests that keeping backups takes.





const IDLE_TIMEOUT_MS = 60_000;
const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
function endpointUrl(endpoint) {
    return endpoint.includes('://') ? endpoint : `https://${endpoint}`;
}
/** `url` is s3://bucket/path. */
function s3Place(url, server) {
    const [bucket = '', ...folders] = url
        .replace(/^s3:\/\//i, '')
        .split('/')
        .filter(Boolean);
    return {
        endpoint: server.endpoint === undefined ? undefined : new URL(endpointUrl(server.endpoint)),
        region: server.region,
        bucket,
        prefix: folders.map((folder) => `${folder}/`).join(''),
        accessKey: server['access-key'],
        secretKey: server['secret-key'],
    };
}
/** Keys are relative to the place's prefix. */
class Bucket {
    run;
    place;
    constructor(run, place) {
        this.run = run;
        this.place = place;
    }
    /** The names of the objects right inside `folder`, which is empty or ends in a slash. */
    async list(folder, page = '') {
        const query = {
            'list-type': '2',
            delimiter: '/',
            prefix: this.place.prefix + folder,
            ...(page && { 'continuation-token': page }),
        };
        const pairs = Object.entries(query).map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
        const xml = (await this.request('GET', `?${pairs.join('&')}`)).toString();
        // A web console answers any path with its page, which must not pass for an empty bucket.
        if (!xml.includes('<ListBucketResult'))
            throw new Error(`${this.server.host} does not answer as an S3 server does`);
        const [next] = textsOf(xml, 'NextContinuationToken');
        const names = textsOf(xml, 'Key').map((key) => key.slice(key.lastIndexOf('/') + 1));
        return next ? [...names, ...(await this.list(folder, next))] : names;
    }
    get(key) {
        return this.request('GET', this.pathOf(key));
    }
    async put(key, content) {
        await this.request('PUT', this.pathOf(key), content);
    }
    async delete(key) {
        await this.request('DELETE', this.pathOf(key));
    }
    get server() {
        return this.place.endpoint ?? new URL(`https://s3.${this.place.region}.amazonaws.com`);
    }
    pathOf(key) {
        return (this.place.prefix + key).split('/').map(encodeURIComponent).join('/');
    }
    async request(method, resource, body) {
        const { region, bucket, accessKey: accessKeyId, secretKey: secretAccessKey, sessionToken } = this.place;
        const { origin, host } = this.server;
        // Without a type, the signer would call the content a web form.
        const content = body && { body, headers: { 'Content-Type': 'application/octet-stream' } };
        const unsigned = { service: 's3', region, host, method, path: `/${bucket}/${resource}`, ...content };
        const { path = '', headers } = aws4__WEBPACK_IMPORTED_MODULE_3__.sign(unsigned, { accessKeyId, secretAccessKey, sessionToken });
        const client = new _actions_http_client__WEBPACK_IMPORTED_MODULE_2__/* .HttpClient */ .Qq('homelab-k8s', [], { socketTimeout: IDLE_TIMEOUT_MS, allowRedirects: false });
        const exchange = async () => {
            const { message } = await client.request(method, origin + path, body ? node_stream__WEBPACK_IMPORTED_MODULE_0__.Readable.from(body) : null, headers);
            const answer = await (0,node_stream_consumers__WEBPACK_IMPORTED_MODULE_1__.buffer)(message);
            if ((message.statusCode ?? 0) < 300)
                return answer;
            const [said = message.statusMessage] = textsOf(answer.toString(), 'Message');
            throw new Error(`${host} answered ${message.statusCode ?? 0}: ${said ?? ''}`);
        };
        // A request that was given up would otherwise keep its connection, and the process, alive.
        return (0,_wait_js__WEBPACK_IMPORTED_MODULE_4__/* .within */ .ux)(this.run.timeoutMs, this.run.signal, exchange()).finally(() => client.dispose());
    }
}
function textsOf(xml, tag) {
    return [...xml.matchAll(new RegExp(`<${tag}>([^<]*)</${tag}>`, 'g'))].map(([, text = '']) => text.replace(/&(?:#(x[\da-f]{1,4}|\d{1,5})|(\w+));/gi, (whole, code, name) => code ? String.fromCharCode(Number(`0${code}`)) : (ENTITIES[name] ?? whole)));
}


/***/ }),

/***/ 21181:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   h: () => (/* binding */ quote),
/* harmony export */   sh: () => (/* binding */ sh)
/* harmony export */ });
/** One word of a POSIX shell command that means exactly `text`. */
function quote(text) {
    return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
/** A shell command whose interpolated values stay text: each becomes one word, and each item of a list does. */
function sh(parts, ...values) {
    return String.raw(parts, ...values.map((value) => [value].flat().map(quote).join(' ')));
}


/***/ }),

/***/ 81986:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Y: () => (/* binding */ certificatesIn),
/* harmony export */   o: () => (/* binding */ connectTls)
/* harmony export */ });
/* harmony import */ var node_crypto__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(77598);
/* harmony import */ var node_events__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(78474);
/* harmony import */ var node_tls__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(41692);



async function connectTls({ host, credentials, dial }, protocol) {
    const transport = await dial();
    const socket = (0,node_tls__WEBPACK_IMPORTED_MODULE_2__.connect)({ socket: transport, host, ...credentials, ALPNProtocols: [protocol] });
    transport.on('error', (error) => socket.destroy(error));
    socket.on('close', () => transport.destroy());
    await (0,node_events__WEBPACK_IMPORTED_MODULE_1__.once)(socket, 'secureConnect');
    return socket;
}
function certificatesIn(pem) {
    return (pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []).flatMap((block) => {
        try {
            return [new node_crypto__WEBPACK_IMPORTED_MODULE_0__.X509Certificate(block)];
        }
        catch {
            return [];
        }
    });
}


/***/ })

};
;