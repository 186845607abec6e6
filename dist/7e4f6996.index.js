"use strict";
exports.id = "7e4f6996";
exports.ids = ["7e4f6996"];
exports.modules = {

/***/ 43134:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

// ESM COMPAT FLAG
__webpack_require__.r(__webpack_exports__);

// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  Bucket: () => (/* binding */ Bucket)
});

// EXTERNAL MODULE: external "node:http"
var external_node_http_ = __webpack_require__(37067);
// EXTERNAL MODULE: external "node:https"
var external_node_https_ = __webpack_require__(44708);
// EXTERNAL MODULE: external "node:stream"
var external_node_stream_ = __webpack_require__(57075);
// EXTERNAL MODULE: external "node:stream/consumers"
var consumers_ = __webpack_require__(38321);
// EXTERNAL MODULE: ./node_modules/@actions/http-client/lib/index.js + 1 modules
var lib = __webpack_require__(44942);
// EXTERNAL MODULE: ./node_modules/@aws-sdk/client-s3/dist-cjs/index.js
var dist_cjs = __webpack_require__(53711);
// EXTERNAL MODULE: ./node_modules/@smithy/node-http-handler/dist-cjs/index.js
var node_http_handler_dist_cjs = __webpack_require__(61279);
// EXTERNAL MODULE: ./node_modules/https-proxy-agent/dist/index.js
var dist = __webpack_require__(3669);
// EXTERNAL MODULE: ./.compiled/system/collections.js
var collections = __webpack_require__(49110);
// EXTERNAL MODULE: ./.compiled/system/errors.js
var errors = __webpack_require__(72804);
// EXTERNAL MODULE: external "node:fs/promises"
var promises_ = __webpack_require__(51455);
// EXTERNAL MODULE: ./node_modules/@smithy/core/dist-cjs/submodules/config/index.js
var config = __webpack_require__(47291);
;// CONCATENATED MODULE: ./.compiled/system/s3-connection.js
// The endpoint, region and credentials for a bucket.


const isTrue = (value) => /^(1|t|true)$/i.test(value ?? '');
const firstSet = (...variables) => variables.map((name) => process.env[name]).find(Boolean);
async function connectionTo(place) {
    if ('parameters' in place)
        return likePulumi(place.parameters);
    const { endpoint, region, accessKey, secretKey, ca } = place;
    const credentials = { accessKeyId: accessKey, secretAccessKey: secretKey };
    return { ca, config: { endpoint: endpoint?.origin, region, credentials } };
}
/**
 * Pulumi uses AWS's SDK for Go. The one for JavaScript would go elsewhere: it reads fewer variables, takes no endpoint
 * from a profile that it is handed, and prefers AWS_PROFILE to keys in the environment.
 */
async function likePulumi(parameters) {
    const profile = parameters.get('profile') ?? firstSet('AWS_PROFILE', 'AWS_DEFAULT_PROFILE');
    const setting = (variables, inProfile) => (0,config.loadConfig)({ environmentVariableSelector: () => firstSet(...variables), configFileSelector: inProfile, default: undefined }, { profile })();
    const [endpoint, region, caFile] = await Promise.all([
        endpointIn(parameters) ?? setting(['AWS_ENDPOINT_URL_S3', 'AWS_ENDPOINT_URL'], endpointInProfile),
        parameters.get('region') ?? setting(['AWS_REGION', 'AWS_DEFAULT_REGION'], (section) => section.region),
        setting(['AWS_CA_BUNDLE'], (section) => section.ca_bundle),
    ]);
    const credentials = parameters.has('profile') ? undefined : keysInEnvironment();
    return {
        config: { profile, endpoint, region: region ?? 'us-east-1', credentials },
        ca: caFile && (await (0,promises_.readFile)(caFile, 'utf8')),
        encryption: {
            ServerSideEncryption: parameters.get('ssetype')?.replace(/^aes/i, 'AES'),
            SSEKMSKeyId: parameters.get('kmskeyid') ?? undefined,
        },
    };
}
function endpointIn(parameters) {
    const endpoint = parameters.get('endpoint');
    if (!endpoint)
        return undefined;
    // The older disableSSL only chooses the scheme of an endpoint that has none.
    if (isTrue(parameters.get('disable_https')))
        return `http://${endpoint.replace(/^https?:\/\//, '')}`;
    if (endpoint.includes('://'))
        return endpoint;
    return `${isTrue(parameters.get('disableSSL')) ? 'http' : 'https'}://${endpoint}`;
}
function endpointInProfile(section, file) {
    return file?.[`services.${section.services ?? ''}`]?.['s3.endpoint_url'] ?? section.endpoint_url;
}
function keysInEnvironment() {
    const accessKeyId = firstSet('AWS_ACCESS_KEY_ID', 'AWS_ACCESS_KEY');
    const secretAccessKey = firstSet('AWS_SECRET_ACCESS_KEY', 'AWS_SECRET_KEY');
    if (!accessKeyId || !secretAccessKey)
        return undefined;
    return { accessKeyId, secretAccessKey, sessionToken: firstSet('AWS_SESSION_TOKEN') };
}

// EXTERNAL MODULE: ./.compiled/system/wait.js
var wait = __webpack_require__(7922);
;// CONCATENATED MODULE: ./.compiled/system/s3-bucket.js
// The four S3 requests that keeping backups takes.












const IDLE_TIMEOUT_MS = 60_000;
const MOST_ATTEMPTS = 5;
/** Keys are relative to the place's prefix. */
class Bucket {
    client;
    run;
    place;
    connection;
    /** Where the last request went. */
    host = 'S3';
    static async open(run, place) {
        return new Bucket(run, place, await connectionTo(place));
    }
    constructor(run, place, connection) {
        this.run = run;
        this.place = place;
        this.connection = connection;
        this.client = new dist_cjs/* S3Client */.YxF({
            ...connection.config,
            // The connection has the endpoint already. A variable that is meant for the state must not redirect backups.s3.
            ignoreConfiguredEndpointUrls: true,
            // Many servers other than Amazon's lack buckets as host names, and the checksums that the SDK adds by default.
            forcePathStyle: true,
            requestChecksumCalculation: 'WHEN_REQUIRED',
            responseChecksumValidation: 'WHEN_REQUIRED',
            expectContinueHeader: false,
            maxAttempts: MOST_ATTEMPTS,
            requestHandler: { handle: (...request) => this.exchange(...request) },
        });
    }
    /** The names of the objects right inside `folder`, which is empty or ends in a slash. */
    async list(folder, token) {
        const { bucket, prefix } = this.place;
        const input = { Bucket: bucket, Prefix: prefix + folder, Delimiter: '/', ContinuationToken: token };
        const page = await this.request((options) => this.client.send(new dist_cjs/* ListObjectsV2Command */.u6x(input), options));
        // A web console answers any path with its page, which must not pass for an empty bucket.
        if (page.IsTruncated === undefined)
            throw new Error(`${this.host} does not answer as an S3 server does`);
        const names = (page.Contents ?? []).map(({ Key = '' }) => Key.slice(Key.lastIndexOf('/') + 1));
        return page.NextContinuationToken ? [...names, ...(await this.list(folder, page.NextContinuationToken))] : names;
    }
    async get(key) {
        const { Body } = await this.request((options) => this.client.send(new dist_cjs/* GetObjectCommand */.jLs(this.object(key)), options));
        return (0,consumers_.buffer)(Body);
    }
    async put(key, content) {
        const input = { ...this.object(key), ...this.connection.encryption, Body: content };
        await this.request((options) => this.client.send(new dist_cjs/* PutObjectCommand */.wKZ(input), options));
    }
    async delete(key) {
        await this.request((options) => this.client.send(new dist_cjs/* DeleteObjectCommand */.k4j(this.object(key)), options));
    }
    object(key) {
        return { Bucket: this.place.bucket, Key: this.place.prefix + key };
    }
    async request(send) {
        const abort = new AbortController();
        const answer = send({ abortSignal: abort.signal }).catch((error) => {
            throw new Error(this.explain(error), { cause: error });
        });
        // A request that was given up would otherwise keep its connection, and the process, alive.
        return (0,wait/* within */.ux)(this.run.timeoutMs, this.run.signal, answer).finally(() => abort.abort());
    }
    /** One attempt, directly or through the proxy that the environment names for its host. */
    async exchange(...[request, options]) {
        const { protocol, hostname, port } = request;
        this.host = port ? `${hostname}:${port}` : hostname;
        const agent = agentFor(`${protocol}//${this.host}`, this.connection.ca);
        const handler = new node_http_handler_dist_cjs.NodeHttpHandler({ httpAgent: agent, httpsAgent: agent, socketTimeout: IDLE_TIMEOUT_MS });
        const { response } = await handler.handle(request, options);
        // Read here, so that the SDK also repeats a download that breaks off.
        response.body = external_node_stream_.Readable.from([await (0,consumers_.buffer)(response.body)]);
        return { response };
    }
    explain(error) {
        const { $metadata } = (0,collections/* isRecord */.u4)(error) ? error : {};
        const status = (0,collections/* isRecord */.u4)($metadata) ? Number($metadata.httpStatusCode) : NaN;
        if (status === 200)
            return `${this.host} does not answer as an S3 server does`;
        if (status) {
            const isFromS3 = error instanceof dist_cjs/* S3ServiceException */.Hcp && !error.name.startsWith('Unknown');
            return `${this.host} answered ${status}: ${isFromS3 ? error.message : (external_node_http_.STATUS_CODES[status] ?? '')}`;
        }
        if (!(0,errors/* messageOf */.bD)(error).includes('certificate'))
            return `${this.host}: ${(0,errors/* messageOf */.bD)(error)}`;
        const where = 'parameters' in this.place ? 'in a file named by AWS_CA_BUNDLE' : 'as backups.s3.ca';
        return `${this.host} shows a certificate that is not trusted (${(0,errors/* messageOf */.bD)(error)}). Give its authority ${where}.`;
    }
}
function agentFor(origin, ca) {
    const proxy = (0,lib/* getProxyUrl */.s_)(origin);
    if (!proxy)
        return origin.startsWith('https:') ? new external_node_https_.Agent({ ca }) : new external_node_http_.Agent();
    const agent = new dist.HttpsProxyAgent(proxy);
    // The constructor's options are for the connection to the proxy, and these for the one to the server.
    agent.options.ca = ca;
    return agent;
}


/***/ })

};
;