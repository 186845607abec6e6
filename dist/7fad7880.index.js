"use strict";
exports.id = "7fad7880";
exports.ids = ["7fad7880"];
exports.modules = {

/***/ 92583:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   $N: () => (/* binding */ canonical),
/* harmony export */   Af: () => (/* binding */ networkOf),
/* harmony export */   Ap: () => (/* binding */ familyOf),
/* harmony export */   EF: () => (/* binding */ overlap),
/* harmony export */   N3: () => (/* binding */ httpsUrl),
/* harmony export */   QL: () => (/* binding */ hostPort),
/* harmony export */   Um: () => (/* binding */ countMacUp),
/* harmony export */   Z7: () => (/* binding */ withoutPrefix),
/* harmony export */   _Q: () => (/* binding */ addressIn),
/* harmony export */   gR: () => (/* binding */ contains),
/* harmony export */   zR: () => (/* binding */ countUp)
/* harmony export */ });
/* harmony import */ var node_net__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(77030);
/* harmony import */ var ipaddr_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(48280);


function familyOf(addressOrCidr) {
    const version = (0,node_net__WEBPACK_IMPORTED_MODULE_0__.isIP)(addressOrCidr.replace(/\/\d+$/, ''));
    return version === 0 ? undefined : version === 4 ? 'IPv4' : 'IPv6';
}
/** One spelling for each address, so that addresses compare as text. */
function canonical(address) {
    return (0,node_net__WEBPACK_IMPORTED_MODULE_0__.isIP)(address) === 6 ? ipaddr_js__WEBPACK_IMPORTED_MODULE_1__.parse(address).toString() : address.toLowerCase();
}
/** The one formatter of an address with its port, for SSH, URLs and messages alike. */
function hostPort({ address, port }) {
    return (0,node_net__WEBPACK_IMPORTED_MODULE_0__.isIP)(address) === 6 ? `[${address}]:${port}` : `${address}:${port}`;
}
function httpsUrl(endpoint) {
    return `https://${hostPort(endpoint)}`;
}
function addressIn(url) {
    return URL.canParse(url) ? canonical(new URL(url).hostname.replace(/^\[|\]$/g, '')) : undefined;
}
function withoutPrefix(cidr) {
    return cidr.replace(/\/\d+$/, '');
}
function contains(cidr, address) {
    return familyOf(cidr) === familyOf(address) && ipaddr_js__WEBPACK_IMPORTED_MODULE_1__.parse(address).match(ipaddr_js__WEBPACK_IMPORTED_MODULE_1__.parseCIDR(cidr));
}
function overlap(one, other) {
    return contains(one, withoutPrefix(other)) || contains(other, withoutPrefix(one));
}
/** 192.0.2.11/24 is in the network 192.0.2.0/24. */
function networkOf(cidr) {
    const kind = familyOf(cidr) === 'IPv4' ? ipaddr_js__WEBPACK_IMPORTED_MODULE_1__.IPv4 : ipaddr_js__WEBPACK_IMPORTED_MODULE_1__.IPv6;
    return `${kind.networkAddressFromCIDR(cidr).toString()}/${ipaddr_js__WEBPACK_IMPORTED_MODULE_1__.parseCIDR(cidr)[1]}`;
}
/** The address that comes `steps` after this one. */
function countUp(address, steps) {
    return ipaddr_js__WEBPACK_IMPORTED_MODULE_1__.fromByteArray([...addTo(Buffer.from(ipaddr_js__WEBPACK_IMPORTED_MODULE_1__.parse(address).toByteArray()), steps)]).toString();
}
function countMacUp(mac, steps) {
    return addTo(Buffer.from(mac.replaceAll(':', ''), 'hex'), steps)
        .toString('hex')
        .replace(/..(?!$)/g, '$&:');
}
function addTo(bytes, steps) {
    const sum = BigInt.asUintN(bytes.length * 8, BigInt(`0x${bytes.toString('hex')}`) + BigInt(steps));
    return Buffer.from(sum.toString(16).padStart(bytes.length * 2, '0'), 'hex');
}


/***/ }),

/***/ 49110:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   $z: () => (/* binding */ groupBy),
/* harmony export */   Am: () => (/* binding */ unique),
/* harmony export */   O9: () => (/* binding */ isDefined),
/* harmony export */   g0: () => (/* binding */ clashes),
/* harmony export */   u4: () => (/* binding */ isRecord)
/* harmony export */ });
function unique(items) {
    return [...new Set(items)];
}
function isDefined(value) {
    return value !== undefined;
}
function isRecord(value) {
    return typeof value === 'object' && value !== null && !Array.isArray(value);
}
/** Groups items by key, leaving out those that have none. */
function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        if (key === undefined)
            continue;
        const group = groups.get(key);
        if (group)
            group.push(item);
        else
            groups.set(key, [item]);
    }
    return groups;
}
/** The groups of items that share a key with another item. */
function clashes(items, keyOf) {
    return [...groupBy(items, keyOf)].filter(([, group]) => group.length > 1);
}


/***/ }),

/***/ 72804:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   $e: () => (/* binding */ warning),
/* harmony export */   FB: () => (/* binding */ isAmong),
/* harmony export */   P_: () => (/* binding */ Refusal),
/* harmony export */   TR: () => (/* binding */ refuse),
/* harmony export */   bD: () => (/* binding */ messageOf),
/* harmony export */   lm: () => (/* binding */ notice),
/* harmony export */   up: () => (/* binding */ hasCode),
/* harmony export */   v8: () => (/* binding */ mergedByMessage)
/* harmony export */ });
/* harmony import */ var _collections_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(49110);
/* harmony import */ var _text_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(89092);


const warning = (subject, message) => ({ severity: 'warning', subject, message });
const notice = (subject, message) => ({ severity: 'notice', subject, message });
function isAmong(problems, { subject, message }) {
    return problems.some((other) => other.subject === subject && other.message === message);
}
/** One problem for each message, which names all the subjects that have it. */
function mergedByMessage(problems) {
    return [...(0,_collections_js__WEBPACK_IMPORTED_MODULE_1__/* .groupBy */ .$z)(problems, ({ message }) => message)].map(([message, group]) => ({
        subject: (0,_text_js__WEBPACK_IMPORTED_MODULE_0__/* .andList */ .cM)(group.map(({ subject }) => subject)),
        message,
    }));
}
/** The run stops before its first change. */
class Refusal extends Error {
    problems;
    constructor(problems) {
        super(problems.map(({ subject, message }) => `${subject}: ${message}`).join('\n'));
        this.problems = problems;
    }
}
function refuse(subject, message) {
    throw new Refusal([{ subject, message }]);
}
function messageOf(error) {
    // Node reports a name whose every address failed as an AggregateError without a message.
    if (error instanceof AggregateError && error.message === '')
        return error.errors.map(messageOf).join('; ');
    return (0,_collections_js__WEBPACK_IMPORTED_MODULE_1__/* .isRecord */ .u4)(error) && 'message' in error ? String(error.message) : String(error);
}
function hasCode(error, code) {
    return (0,_collections_js__WEBPACK_IMPORTED_MODULE_1__/* .isRecord */ .u4)(error) && error.code === code;
}


/***/ }),

/***/ 79521:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  x: () => (/* binding */ openPool)
});

// EXTERNAL MODULE: ./.compiled/system/ssh/host-keys.js
var host_keys = __webpack_require__(4503);
// EXTERNAL MODULE: ./.compiled/system/address.js
var system_address = __webpack_require__(92583);
// EXTERNAL MODULE: ./.compiled/system/collections.js
var collections = __webpack_require__(49110);
// EXTERNAL MODULE: ./.compiled/system/errors.js
var errors = __webpack_require__(72804);
// EXTERNAL MODULE: ./.compiled/system/wait.js
var wait = __webpack_require__(7922);
// EXTERNAL MODULE: ./.compiled/system/ssh/connect.js
var connect = __webpack_require__(44288);
// EXTERNAL MODULE: ./.compiled/system/ssh/errors.js
var ssh_errors = __webpack_require__(19587);
// EXTERNAL MODULE: external "node:stream"
var external_node_stream_ = __webpack_require__(57075);
// EXTERNAL MODULE: ./.compiled/system/text.js
var system_text = __webpack_require__(89092);
;// CONCATENATED MODULE: ./.compiled/system/ssh/root-script.js



const READY = 'homelab-k8s-ready';
const PROMPT = 'homelab-k8s-password:';
const KEPT_ERROR_TEXT = 64 * 1024;
// The script travels on standard input, so that no secret is in an argument or in sudo's log, and it starts only once
// its whole line has arrived. Any login shell reads this command alike, fish and csh included.
const RECEIVER = `sh -c 'echo ${READY}; read -r script && eval "$(printf %s "$script" | base64 -d)"' sh "$SSH_CONNECTION"`;
const PROLOGUE = `set -eu
umask 022
export LC_ALL=C PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin SSH_CONNECTION="$1"
`;
function commandFor({ user }) {
    return user === 'root' ? RECEIVER : `sudo -S -p ${PROMPT} ${RECEIVER}`;
}
/** Speaks to a started `commandFor`: answers sudo if it asks, sends the script, and resolves to what that prints. */
function converse(channel, account, { script, input }) {
    return new Promise((resolve, reject) => {
        let output = '';
        let errors = '';
        let started = false;
        let prompts = 0;
        channel.setEncoding('utf8').on('data', (text) => {
            output += text;
            if (started || !output.includes(`${READY}\n`))
                return;
            started = true;
            // Whatever came before is the noise of a login script.
            output = output.slice(output.indexOf(`${READY}\n`) + READY.length + 1);
            errors = '';
            channel.write(`${Buffer.from(PROLOGUE + script).toString('base64')}\n`);
            (input?.() ?? external_node_stream_.Readable.from([])).on('error', reject).pipe(channel);
        });
        channel.stderr.setEncoding('utf8').on('data', (text) => {
            errors = (errors + text).slice(-KEPT_ERROR_TEXT);
            if (started || !errors.includes(PROMPT))
                return;
            errors = '';
            prompts += 1;
            // One try only: a few wrong ones lock the account.
            if (prompts === 1 && account.sudoPassword !== undefined)
                channel.write(`${account.sudoPassword}\n`);
            else
                reject(passwordProblem(account));
        });
        channel.on('error', reject).on('close', (status) => {
            if (typeof status !== 'number')
                reject(new Error('the connection was lost, or the command was killed'));
            else if (!started)
                reject(rootProblem(account, (0,system_text/* lastLines */.w$)(errors || output, 3)));
            else if (status !== 0)
                reject(new Error(`${(0,system_text/* lastLines */.w$)(errors, 15)}\n(exit status ${status})`.trim()));
            else
                resolve(output);
        });
    });
}
function passwordProblem({ user, sudoPassword }) {
    return new ssh_errors/* LockedOut */.L(sudoPassword === undefined
        ? `sudo asks ${user} for a password. Give sudo-password, or let ${user} use sudo without one.`
        : `sudo did not accept sudo-password for ${user}. Correct it, and check that ${user} may use sudo.`);
}
function rootProblem({ user }, said) {
    return new ssh_errors/* LockedOut */.L(`${user} cannot run commands as root: ${said}\nLog in as root, or as a user who may use sudo.`);
}

;// CONCATENATED MODULE: ./.compiled/system/ssh/pool.js







const KNOCK_TIMEOUT_MS = 1500;
// RFC 4254's reason for a channel that sshd's configuration forbids.
const ADMINISTRATIVELY_PROHIBITED = 1;
function isProhibited(error) {
    return (0,collections/* isRecord */.u4)(error) && error.reason === ADMINISTRATIVELY_PROHIBITED;
}
/** One connection to each host, opened at first use and again after it is lost. */
class SshPool {
    options;
    detour;
    clients = new Map();
    constructor(options) {
        this.options = options;
    }
    /** Runs a POSIX shell script as root, and resolves to its standard output. */
    async run(login, script, timeoutMs) {
        const { sudoPassword, signal } = this.options;
        signal?.throwIfAborted();
        const account = { user: login.user, sudoPassword };
        const client = await this.clientFor(login);
        const opened = new Promise((resolve, reject) => {
            client.exec(commandFor(account), (error, channel) => (error ? reject(error) : resolve(channel)));
        });
        const finished = opened.then((channel) => converse(channel, account, script));
        try {
            return await (0,wait/* within */.ux)(timeoutMs, signal, finished);
        }
        finally {
            opened.then((channel) => channel.close()).catch(() => undefined);
        }
    }
    /** Connects as the runner's other programs would have to: directly, or through a jump host. */
    async dial({ address, port }) {
        const { detour, options } = this;
        const { jump, signal } = options;
        const target = { address: detour?.fronts[address] ?? address, port };
        if (detour && (0,system_address/* contains */.gR)(detour.subnet, target.address)) {
            const { gateway } = detour;
            // On the runner's own network, that address is somebody else's.
            if (!gateway)
                throw new Error(`there is no way to ${address} at present`);
            return this.dialVia(gateway, () => this.dial(gateway), target);
        }
        return jump ? this.dialVia(jump, () => (0,connect/* dialDirectly */.FI)(jump, signal), target) : (0,connect/* dialDirectly */.FI)(target, signal);
    }
    /** Whether any machine is at the address, be it only to refuse the connection. */
    async knock(target) {
        const opened = this.dial(target).then((socket) => socket.destroy());
        return (0,wait/* within */.ux)(KNOCK_TIMEOUT_MS, this.options.signal, opened).then(() => true, (error) => !(error instanceof ssh_errors/* LockedOut */.L) && /ECONNREFUSED|connection refused/i.test((0,errors/* messageOf */.bD)(error)));
    }
    /** Connects from the host itself, which no firewall hinders, unless its sshd forbids forwarding. */
    async dialFrom(login, target) {
        try {
            // Not tied to the run's signal: a cancelled run still has its Lease to release.
            return await (0,connect/* dialThrough */.Ou)(await this.clientFor(login), target);
        }
        catch (error) {
            if (isProhibited(error))
                return this.dial(target);
            throw error;
        }
    }
    close() {
        for (const opening of this.clients.values()) {
            opening.then((client) => client.end().destroy()).catch(() => undefined);
        }
        this.clients.clear();
    }
    async dialVia(jump, reachJump, target) {
        // The nodes behind it are not the ones to blame, nor to count as off.
        const unusable = (why, cause) => new ssh_errors/* LockedOut */.L(`the jump host ${(0,system_address/* hostPort */.QL)(jump)} cannot be used: ${why}`, { cause });
        const client = await this.connected(jump, reachJump).catch((error) => {
            throw unusable((0,errors/* messageOf */.bD)(error), error);
        });
        return (0,connect/* dialThrough */.Ou)(client, target, this.options.signal).catch((error) => {
            if (!isProhibited(error))
                throw error;
            throw unusable(`it forbids forwarding to ${(0,system_address/* hostPort */.QL)(target)}. Check its AllowTcpForwarding and PermitOpen.`, error);
        });
    }
    clientFor(login) {
        return this.connected(login, () => this.dial(login));
    }
    connected(login, dial) {
        const name = `${login.user}@${(0,system_address/* hostPort */.QL)(login)}`;
        const existing = this.clients.get(name);
        if (existing)
            return existing;
        const opening = dial().then((socket) => (0,connect/* logIn */.E8)(socket, login, this.options));
        const forget = () => {
            if (this.clients.get(name) === opening)
                this.clients.delete(name);
        };
        opening.then((client) => client.on('end', forget).on('close', forget).on('error', forget), forget);
        this.clients.set(name, opening);
        return opening;
    }
}

// EXTERNAL MODULE: ./.compiled/system/ssh/private-key.js
var private_key = __webpack_require__(65323);
;// CONCATENATED MODULE: ./.compiled/system/ssh/access.js



function openPool(access, options = {}) {
    const { privateKey, passphrase, agent = '', knownHosts, pins, jump } = access;
    const identity = privateKey === undefined
        ? { type: 'agent', agent }
        : { type: 'publickey', key: (0,private_key/* readPrivateKey */.$)(privateKey, passphrase) };
    const pool = new SshPool({ ...options, identity, jump, hostKeys: new host_keys/* HostKeys */.PE(knownHosts, pins) });
    pool.detour = access.detour;
    return pool;
}


/***/ }),

/***/ 44288:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   E8: () => (/* binding */ logIn),
/* harmony export */   FI: () => (/* binding */ dialDirectly),
/* harmony export */   Ou: () => (/* binding */ dialThrough)
/* harmony export */ });
/* harmony import */ var node_events__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(78474);
/* harmony import */ var node_net__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(77030);
/* harmony import */ var ssh2__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(85472);
/* harmony import */ var _address_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(92583);
/* harmony import */ var _wait_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(7922);
/* harmony import */ var _errors_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(19587);
/* harmony import */ var _host_keys_js__WEBPACK_IMPORTED_MODULE_6__ = __webpack_require__(4503);







const CONNECT_TIMEOUT_MS = 10_000;
// sshd may spend ten seconds on a reverse look-up or on the message of the day.
const LOGIN_TIMEOUT_MS = 20_000;
async function dialDirectly({ address, port }, signal) {
    const socket = new node_net__WEBPACK_IMPORTED_MODULE_1__.Socket().setNoDelay().connect(port, address);
    try {
        await (0,_wait_js__WEBPACK_IMPORTED_MODULE_4__/* .within */ .ux)(CONNECT_TIMEOUT_MS, signal, (0,node_events__WEBPACK_IMPORTED_MODULE_0__.once)(socket, 'connect'));
        return socket;
    }
    catch (error) {
        socket.destroy();
        throw error;
    }
}
function dialThrough(client, { address, port }, signal) {
    const opened = new Promise((resolve, reject) => {
        client.forwardOut('127.0.0.1', 0, address, port, (error, channel) => (error ? reject(error) : resolve(channel)));
    });
    return (0,_wait_js__WEBPACK_IMPORTED_MODULE_4__/* .within */ .ux)(CONNECT_TIMEOUT_MS, signal, opened);
}
async function logIn(sock, login, { identity, hostKeys, signal }) {
    const client = new ssh2__WEBPACK_IMPORTED_MODULE_2__.Client();
    // Unlike a socket, a jump host's channel stays half open when the far end hangs up, as it does to reboot.
    sock.on('end', () => sock.destroy());
    const ready = new Promise((resolve, reject) => {
        client.on('ready', () => resolve(client));
        client.on('close', () => reject(new Error('the host closed the connection')));
        let agentError;
        client.on('error', (error) => {
            // An agent's trouble with one key is not the end: the next is tried.
            if (error.level === 'agent')
                agentError = error;
            else if (error.level !== 'client-authentication')
                reject(error);
            else
                reject(agentError ? agentFailed(agentError) : keyRefused(login, identity));
        });
        client.connect({
            sock,
            username: login.user,
            authHandler: [{ ...identity, username: login.user }],
            algorithms: { serverHostKey: hostKeys.algorithmsFor(login) },
            hostVerifier: (blob) => {
                const key = (0,_host_keys_js__WEBPACK_IMPORTED_MODULE_6__/* .formatHostKey */ .jK)(blob);
                const trusted = hostKeys.accept(login, key);
                if (!trusted)
                    reject(new _errors_js__WEBPACK_IMPORTED_MODULE_5__/* .UntrustedHostKey */ .W(login, key));
                return trusted;
            },
            readyTimeout: 0,
            keepaliveInterval: 5000,
            keepaliveCountMax: 5,
        });
    });
    try {
        return await (0,_wait_js__WEBPACK_IMPORTED_MODULE_4__/* .within */ .ux)(LOGIN_TIMEOUT_MS, signal, ready);
    }
    catch (error) {
        sock.destroy();
        throw error;
    }
}
function agentFailed({ message }) {
    return new _errors_js__WEBPACK_IMPORTED_MODULE_5__/* .LockedOut */ .L(`the SSH agent cannot be used: ${message}. Check SSH_AUTH_SOCK, or give ssh-private-key.`);
}
function keyRefused(login, identity) {
    const offered = identity.type === 'agent' ? 'any key of the SSH agent' : 'ssh-private-key';
    return new _errors_js__WEBPACK_IMPORTED_MODULE_5__/* .LockedOut */ .L(`${(0,_address_js__WEBPACK_IMPORTED_MODULE_3__/* .hostPort */ .QL)(login)} does not accept ${offered} for the user ${login.user}. ` +
        "Check ssh-user, and that the public key is in that user's authorized_keys.");
}


/***/ }),

/***/ 19587:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   L: () => (/* binding */ LockedOut),
/* harmony export */   W: () => (/* binding */ UntrustedHostKey)
/* harmony export */ });
/* harmony import */ var _address_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(92583);
/* harmony import */ var _host_keys_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(4503);


/** The host answers, but does not let the run in or make it root. Trying again would not help. */
class LockedOut extends Error {
}
class UntrustedHostKey extends LockedOut {
    key;
    constructor(host, key) {
        super(`${(0,_address_js__WEBPACK_IMPORTED_MODULE_0__/* .hostPort */ .QL)(host)} shows the host key ${(0,_host_keys_js__WEBPACK_IMPORTED_MODULE_1__/* .fingerprint */ .Rj)(key)}, which is not the one trusted for it. ` +
            'If the machine was reinstalled, check that fingerprint on its console and put the key in ssh-known-hosts, ' +
            'or `rebuild` the node.');
        this.key = key;
    }
}


/***/ }),

/***/ 2843:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   s: () => (/* binding */ forward)
/* harmony export */ });
/* harmony import */ var _tunnel_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(50197);
/* harmony import */ var _access_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(79521);


/** Resolves to a port on loopback that leads through the jump host to the target, until this process ends. */
async function forward({ ssh, target }) {
    const pool = (0,_access_js__WEBPACK_IMPORTED_MODULE_1__/* .openPool */ .x)(ssh);
    return (await (0,_tunnel_js__WEBPACK_IMPORTED_MODULE_0__/* .openTunnel */ .X)(() => pool.dial(target))).port;
}


/***/ }),

/***/ 4503:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   PE: () => (/* binding */ HostKeys),
/* harmony export */   Rj: () => (/* binding */ fingerprint),
/* harmony export */   jK: () => (/* binding */ formatHostKey)
/* harmony export */ });
/* harmony import */ var node_crypto__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(77598);
/* harmony import */ var _known_hosts_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(57799);


const ALGORITHMS = [
    'ssh-ed25519',
    'ecdsa-sha2-nistp256',
    'ecdsa-sha2-nistp384',
    'ecdsa-sha2-nistp521',
    'rsa-sha2-512',
    'rsa-sha2-256',
];
/** Decides which host keys to trust: those that the user lists, else the one seen at first contact. */
class HostKeys {
    listed;
    pinned;
    renewable = new Set();
    /** The pins that new keys have replaced in this run. Their machines may yet turn up at other addresses. */
    replaced = new Map();
    constructor(listed, pins) {
        this.listed = listed;
        this.pinned = new Map(Object.entries(pins));
    }
    get pins() {
        return Object.fromEntries(this.pinned);
    }
    /** A host has a key of each type. Asking for the trusted type first keeps another from looking like a change. */
    algorithmsFor(host) {
        const types = this.trustedKeys(host).map((key) => key.split(' ')[0]);
        const trusted = ALGORITHMS.filter((name) => types.includes(name.startsWith('rsa-') ? 'ssh-rsa' : name));
        return [...new Set([...trusted, ...ALGORITHMS])];
    }
    /** Pins the key if it is to be trusted, and says whether it is. */
    accept(host, key) {
        const name = (0,_known_hosts_js__WEBPACK_IMPORTED_MODULE_1__/* .knownHostName */ .nF)(host);
        const isRenewal = this.renewable.has(name) && ![...this.pinned.values(), ...this.replaced.values()].includes(key);
        const trusted = isRenewal ? this.listedKeys(host) : this.trustedKeys(host);
        const revoked = this.listed.some((entry) => entry.revoked && entry.key === key);
        if (revoked || (trusted.length > 0 && !trusted.includes(key)))
            return false;
        const pin = this.pinned.get(name);
        if (isRenewal && pin !== undefined)
            this.replaced.set(name, pin);
        this.renewable.delete(name);
        this.pinned.set(name, key);
        return true;
    }
    /** Lets the next key count as a first contact. One that is pinned for another host still does not. */
    expectNewKey(host) {
        this.renewable.add((0,_known_hosts_js__WEBPACK_IMPORTED_MODULE_1__/* .knownHostName */ .nF)(host));
    }
    pinOf(host) {
        return this.pinned.get((0,_known_hosts_js__WEBPACK_IMPORTED_MODULE_1__/* .knownHostName */ .nF)(host));
    }
    setPin(host, key) {
        if (key === undefined)
            this.pinned.delete((0,_known_hosts_js__WEBPACK_IMPORTED_MODULE_1__/* .knownHostName */ .nF)(host));
        else
            this.pinned.set((0,_known_hosts_js__WEBPACK_IMPORTED_MODULE_1__/* .knownHostName */ .nF)(host), key);
    }
    isPinnedFor(host, key) {
        return [this.pinned, this.replaced].some((pins) => pins.get((0,_known_hosts_js__WEBPACK_IMPORTED_MODULE_1__/* .knownHostName */ .nF)(host)) === key);
    }
    listedKeys(host) {
        return this.listed.filter((entry) => !entry.revoked && (0,_known_hosts_js__WEBPACK_IMPORTED_MODULE_1__/* .appliesTo */ .Gl)(entry, host)).map(({ key }) => key);
    }
    trustedKeys(host) {
        const listed = this.listedKeys(host);
        const pin = this.pinned.get((0,_known_hosts_js__WEBPACK_IMPORTED_MODULE_1__/* .knownHostName */ .nF)(host));
        return listed.length > 0 || pin === undefined ? listed : [pin];
    }
}
/** A key as it comes over the wire, written as known_hosts writes it. */
function formatHostKey(blob) {
    return `${blob.toString('latin1', 4, 4 + blob.readUInt32BE(0))} ${blob.toString('base64')}`;
}
/** As `ssh-keygen -l` prints it. */
function fingerprint(key) {
    const [type = '', data = ''] = key.split(' ');
    return `${type} SHA256:${(0,node_crypto__WEBPACK_IMPORTED_MODULE_0__.createHash)('sha256').update(data, 'base64').digest('base64').replace(/=+$/, '')}`;
}


/***/ }),

/***/ 57799:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Gl: () => (/* binding */ appliesTo),
/* harmony export */   nF: () => (/* binding */ knownHostName),
/* harmony export */   uJ: () => (/* binding */ parseKnownHosts)
/* harmony export */ });
/* harmony import */ var node_crypto__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(77598);

const LINE = /^(?:@(?<marker>revoked|cert-authority)\s+)?(?<hosts>\S+)\s+(?<type>(?:ssh|ecdsa|sk)-\S+)\s+(?<data>AAAA\S+)/;
function parseKnownHosts(text) {
    return text.split('\n').flatMap((rawLine, index) => {
        const line = rawLine.trim();
        if (line === '' || line.startsWith('#'))
            return [];
        const { marker, hosts, type, data } = LINE.exec(line)?.groups ?? {};
        if (!hosts || !type || !data) {
            throw new Error(`its line ${index + 1} is not "HOST TYPE KEY", the form that ssh-keyscan prints`);
        }
        if (marker === 'cert-authority') {
            throw new Error(`its line ${index + 1} names a certificate authority; list the hosts' own keys instead`);
        }
        return [{ patterns: hosts.split(','), key: `${type} ${data}`, revoked: marker === 'revoked' }];
    });
}
/** The name under which OpenSSH files a host. */
function knownHostName({ address, port }) {
    return port === 22 ? address : `[${address}]:${port}`;
}
function appliesTo({ patterns }, endpoint) {
    const name = knownHostName(endpoint);
    const excluded = patterns.some((pattern) => pattern.startsWith('!') && matches(pattern.slice(1), name));
    return !excluded && patterns.some((pattern) => matches(pattern, name));
}
function matches(pattern, name) {
    const [, salt, hash] = /^\|1\|(.+)\|(.+)$/.exec(pattern) ?? [];
    if (salt)
        return (0,node_crypto__WEBPACK_IMPORTED_MODULE_0__.createHmac)('sha1', Buffer.from(salt, 'base64')).update(name).digest('base64') === hash;
    const expression = pattern
        .replace(/[^\w*?]/g, '\\$&')
        .replace(/\*+/g, '.*')
        .replaceAll('?', '.');
    return new RegExp(`^${expression}$`, 'i').test(name);
}


/***/ }),

/***/ 65323:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   $: () => (/* binding */ readPrivateKey)
/* harmony export */ });
/* harmony import */ var node_crypto__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(77598);
/* harmony import */ var ssh2__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(85472);
/* harmony import */ var sshpk__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(70663);



/** Reads OpenSSH, PEM, PKCS#8 and PuTTY keys, also after a paste has changed their line ends or indentation. */
function readPrivateKey(pasted, passphrase) {
    const text = tidy(pasted);
    if (/^(ssh-|ecdsa-|sk-|-+ ?BEGIN (SSH2 |RSA )?PUBLIC)/.test(text)) {
        throw new Error('this is a public key; give the private one, from the file without ".pub"');
    }
    if (!/^(-----BEGIN |PuTTY-User-Key-File)/.test(text)) {
        throw new Error('expected the text of a private key, from its "-----BEGIN" line on, and not its path');
    }
    const parsed = ssh2__WEBPACK_IMPORTED_MODULE_1__.utils.parseKey(text, passphrase);
    if (!(parsed instanceof Error))
        return parsed;
    const encrypted = /passphrase/i.test(parsed.message) || /ENCRYPTED|^Encryption: (?!none)/m.test(text);
    if (encrypted && passphrase === undefined)
        throw new Error('the key is encrypted; give ssh-key-passphrase');
    try {
        const converted = ssh2__WEBPACK_IMPORTED_MODULE_1__.utils.parseKey(toOpenSsh(text, passphrase));
        if (converted instanceof Error)
            throw converted;
        return converted;
    }
    catch {
        throw new Error(encrypted
            ? 'ssh-key-passphrase does not open this key'
            : 'the key is damaged, or of a type other than Ed25519, ECDSA or RSA');
    }
}
function tidy(pasted) {
    const lines = pasted.trim().split(/\r\n?|\n|\\n/);
    const text = lines.map((line) => line.trim()).join('\n');
    // A one-line form field turns line breaks into spaces.
    const [, begin, body, end] = /^(-----BEGIN [^-]+-----) ([^-\n]+) (-----END [^-]+-----)$/.exec(text) ?? [];
    return `${begin && body && end ? [begin, ...body.split(/ +/), end].join('\n') : text.trim()}\n`;
}
function toOpenSsh(text, passphrase) {
    const readable = text.startsWith('PuTTY')
        ? text
        : (0,node_crypto__WEBPACK_IMPORTED_MODULE_0__.createPrivateKey)({ key: text, passphrase }).export({ type: 'pkcs8', format: 'pem' });
    return sshpk__WEBPACK_IMPORTED_MODULE_2__.parsePrivateKey(readable, 'auto', { passphrase }).toString('openssh');
}


/***/ }),

/***/ 89092:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   A3: () => (/* binding */ orList),
/* harmony export */   AQ: () => (/* binding */ daysUntil),
/* harmony export */   LS: () => (/* binding */ plural),
/* harmony export */   Xo: () => (/* binding */ formatSeconds),
/* harmony export */   cM: () => (/* binding */ andList),
/* harmony export */   g7: () => (/* binding */ decodeText),
/* harmony export */   pA: () => (/* binding */ nearest),
/* harmony export */   po: () => (/* binding */ expiryIn),
/* harmony export */   sO: () => (/* binding */ DAY_MS),
/* harmony export */   sc: () => (/* binding */ sha256),
/* harmony export */   w$: () => (/* binding */ lastLines),
/* harmony export */   zN: () => (/* binding */ some)
/* harmony export */ });
/* harmony import */ var node_buffer__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(4573);
/* harmony import */ var node_crypto__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(77598);
/* harmony import */ var fastest_levenshtein__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(21916);



const MOST_NAMED = 4;
const conjunction = new Intl.ListFormat('en-GB', { type: 'conjunction' });
const disjunction = new Intl.ListFormat('en-GB', { type: 'disjunction' });
const andList = (items) => conjunction.format(items);
const orList = (items) => disjunction.format(items);
const sha256 = (data) => (0,node_crypto__WEBPACK_IMPORTED_MODULE_1__.createHash)('sha256').update(data).digest('hex');
function plural(count, noun) {
    return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
/** The first few, and how many more there are. */
function some(items, separator = '; ') {
    const rest = items.length - MOST_NAMED;
    return [...items.slice(0, MOST_NAMED), ...(rest > 0 ? [`and ${rest} more`] : [])].join(separator);
}
function formatSeconds(seconds) {
    if (seconds < 10)
        return `${seconds.toFixed(1)} s`;
    const whole = Math.round(seconds);
    return whole < 120 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}
const DAY_MS = 24 * 60 * 60 * 1000;
function daysUntil(time) {
    return Math.floor((Date.parse(time) - Date.now()) / DAY_MS);
}
function expiryIn(days) {
    return days < 0 ? 'has expired' : `expires in ${plural(days, 'day')}`;
}
function lastLines(text, count) {
    return text.trim().split('\n').slice(-count).join('\n');
}
/** The candidate that `word` is probably a misspelling of. */
function nearest(word, candidates) {
    const typed = word.slice(0, 80).toLowerCase().replaceAll('_', '-');
    const best = candidates.length > 0 ? (0,fastest_levenshtein__WEBPACK_IMPORTED_MODULE_2__/* .closest */ .kp)(typed, candidates) : undefined;
    return best !== undefined && (0,fastest_levenshtein__WEBPACK_IMPORTED_MODULE_2__/* .distance */ .Io)(typed, best) <= Math.max(2, best.length / 3) ? best : undefined;
}
/** UTF-8, with or without a byte order mark, with any line ending. */
function decodeText(bytes) {
    // NUL is valid UTF-8, but only UTF-16 and binary files have it.
    if (!(0,node_buffer__WEBPACK_IMPORTED_MODULE_0__.isUtf8)(bytes) || bytes.includes(0))
        throw new Error('it is not UTF-8 text; save it as UTF-8');
    return new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
}


/***/ }),

/***/ 50197:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   X: () => (/* binding */ openTunnel)
/* harmony export */ });
/* harmony import */ var node_events__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(78474);
/* harmony import */ var node_net__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(77030);
/* harmony import */ var node_stream_promises__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(46466);



/** A port on loopback whose connections go wherever `dial` leads, for programs that cannot go there themselves. */
async function openTunnel(dial) {
    const sockets = new Set();
    const server = (0,node_net__WEBPACK_IMPORTED_MODULE_1__.createServer)({ noDelay: true }, (socket) => {
        sockets.add(socket);
        socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket));
        dial()
            .then((channel) => (0,node_stream_promises__WEBPACK_IMPORTED_MODULE_2__.pipeline)(socket, channel, socket))
            .catch(() => socket.destroy());
    });
    await (0,node_events__WEBPACK_IMPORTED_MODULE_0__.once)(server.listen(0, '127.0.0.1'), 'listening');
    return {
        port: server.address().port,
        close() {
            server.close();
            for (const socket of sockets)
                socket.destroy();
        },
    };
}


/***/ }),

/***/ 7922:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   QH: () => (/* binding */ NotYet),
/* harmony export */   d_: () => (/* binding */ patiently),
/* harmony export */   fm: () => (/* binding */ waitFor),
/* harmony export */   m_: () => (/* binding */ briefly),
/* harmony export */   ml: () => (/* binding */ Hopeless),
/* harmony export */   ux: () => (/* binding */ within),
/* harmony export */   v7: () => (/* binding */ pause)
/* harmony export */ });
/* harmony import */ var node_timers_promises__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(58500);
/* harmony import */ var _collections_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(49110);
/* harmony import */ var _errors_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(72804);
/* harmony import */ var _text_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(89092);




const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 1000;
const PATIENCE_MS = 60_000;
/** Thrown by a check to end its wait at once, because waiting longer cannot help. */
class Hopeless extends Error {
}
/** A refusal that time may lift: a host that is still booting, or another run at work. */
class NotYet extends _errors_js__WEBPACK_IMPORTED_MODULE_1__/* .Refusal */ .P_ {
}
/** The run, with the shorter waits that suit what it has no hand in. */
function briefly(run) {
    return { ...run, timeoutMs: Math.min(run.timeoutMs, PATIENCE_MS) };
}
/** Repeats `attempt` for a while, as long as it throws NotYet. */
async function patiently(run, attempt) {
    const { timeoutMs } = briefly(run);
    const deadline = Date.now() + timeoutMs;
    for (let first = true;; first = false) {
        try {
            return await attempt();
        }
        catch (error) {
            if (!(error instanceof NotYet) || Date.now() >= deadline)
                throw error;
            for (const { subject, message } of first ? error.problems : []) {
                run.progress.say(subject, `${message.split('. ')[0] ?? ''}; waiting up to ${(0,_text_js__WEBPACK_IMPORTED_MODULE_2__/* .formatSeconds */ .Xo)(timeoutMs / 1000)}`);
            }
        }
        await pause(run, LONGEST_PAUSE_MS);
    }
}
async function pause(run, ms) {
    await (0,node_timers_promises__WEBPACK_IMPORTED_MODULE_0__.setTimeout)(ms, undefined, { signal: run.signal }).catch(() => run.signal.throwIfAborted());
}
/**
 * Repeats `check` until it stops throwing. The time-out's message ends with what it threw last. An error can set a
 * shorter limit, as its `retryForMs`.
 */
async function waitFor(run, subject, awaited, check) {
    const deadline = Date.now() + run.timeoutMs;
    return run.progress.during(subject, `waiting for ${awaited}`, async () => {
        let giveUpAt = Infinity;
        for (let pauseMs = FIRST_PAUSE_MS;; pauseMs = Math.min(pauseMs * 1.3, LONGEST_PAUSE_MS)) {
            try {
                return await check();
            }
            catch (error) {
                run.signal.throwIfAborted();
                if (error instanceof Hopeless)
                    throw error;
                const limitMs = retryLimitOf(error);
                giveUpAt = limitMs === Infinity ? Infinity : Math.min(giveUpAt, Date.now() + limitMs);
                if (Date.now() >= giveUpAt) {
                    throw new Error(`gave up waiting for ${awaited}: ${(0,_errors_js__WEBPACK_IMPORTED_MODULE_1__/* .messageOf */ .bD)(error)}`, { cause: error });
                }
                if (Date.now() >= deadline) {
                    const limit = (0,_text_js__WEBPACK_IMPORTED_MODULE_2__/* .formatSeconds */ .Xo)(run.timeoutMs / 1000);
                    throw new Error(`waited ${limit} for ${awaited}: ${(0,_errors_js__WEBPACK_IMPORTED_MODULE_1__/* .messageOf */ .bD)(error)}`, { cause: error });
                }
            }
            await pause(run, pauseMs);
        }
    });
}
function retryLimitOf(error) {
    if (!(0,_collections_js__WEBPACK_IMPORTED_MODULE_3__/* .isRecord */ .u4)(error))
        return Infinity;
    // `fetch` reports a network failure as a TypeError too, but with a cause.
    const isBug = error.name === 'ReferenceError' || (error.name === 'TypeError' && error.cause === undefined);
    if (isBug)
        return 0;
    return typeof error.retryForMs === 'number' ? error.retryForMs : Infinity;
}
/** Settles as `work` does, unless the time is up or the run is cancelled first. The caller then ends the work. */
async function within(ms, signal, work) {
    let giveUp = () => undefined;
    const abandoned = new Promise((_resolve, reject) => (giveUp = reject));
    const timer = setTimeout(() => giveUp(new Error(`no answer within ${(0,_text_js__WEBPACK_IMPORTED_MODULE_2__/* .formatSeconds */ .Xo)(ms / 1000)}`)), ms);
    const cancel = () => giveUp(signal?.reason);
    if (signal?.aborted)
        cancel();
    signal?.addEventListener('abort', cancel);
    try {
        return await Promise.race([work, abandoned]);
    }
    finally {
        clearTimeout(timer);
        signal?.removeEventListener('abort', cancel);
    }
}


/***/ })

};
;