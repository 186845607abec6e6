// k3s serves the Kubernetes API from the supervisor's own process. The stand-in forwards it instead, and passes on
// a client certificate's identity as an authenticating proxy.
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { Agent, request as httpsRequest } from 'node:https';
import { pipeline, type Duplex } from 'node:stream';
import { connect, TLSSocket, type ConnectionOptions } from 'node:tls';
import { read } from '../../shared/files.ts';
import { apiServerAddress, port, type Server } from './server.ts';

const ignoreDisconnect = (): void => undefined;

export function sendStatus(response: ServerResponse, code: number, message: string): void {
  response.writeHead(code, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', message, code }));
}

export class ApiProxy {
  readonly #anonymous: ConnectionOptions;
  readonly #asProxy: ConnectionOptions;
  readonly #agent = new Agent({ keepAlive: true, timeout: 30_000 });

  constructor({ folder }: Server) {
    const proxy = `${folder}/tls/client-auth-proxy`;
    this.#anonymous = {
      host: apiServerAddress,
      port,
      servername: 'localhost',
      ca: read(`${folder}/tls/server-ca.crt`),
    };
    this.#asProxy = { ...this.#anonymous, cert: read(`${proxy}.crt`), key: read(`${proxy}.key`) };
  }

  #upstreamOf(request: IncomingMessage): { tls: ConnectionOptions; headers: OutgoingHttpHeaders } {
    const headers = Object.fromEntries(
      Object.entries(request.headersDistinct)
        .filter(([name]) => !name.startsWith('x-remote-'))
        .map(([name, values = []]) => [name, values.length === 1 ? values[0] : values]),
    );
    const { socket } = request;
    const subject =
      socket instanceof TLSSocket &&
      socket.authorized &&
      (socket.getPeerCertificate().subject as { CN: string; O?: string | string[] } | undefined);
    if (!subject) return { tls: this.#anonymous, headers };
    return {
      tls: this.#asProxy,
      headers: { ...headers, 'x-remote-user': subject.CN, 'x-remote-group': subject.O ?? [] },
    };
  }

  forward(request: IncomingMessage, response: ServerResponse): void {
    const { tls, headers } = this.#upstreamOf(request);
    const options = { ...tls, agent: this.#agent, method: request.method, path: request.url, headers };
    const upstream = httpsRequest(options, (answer) => {
      // A watch sends its headers long before its first event.
      response.writeHead(answer.statusCode ?? 502, answer.rawHeaders).flushHeaders();
      pipeline(answer, response, ignoreDisconnect);
    });
    upstream.on('error', () => {
      if (response.headersSent) response.destroy();
      else sendStatus(response, 503, 'apiserver not ready');
    });
    response.on('close', () => upstream.destroy());
    request.pipe(upstream);
  }

  /** For exec, attach and port-forward. */
  forwardUpgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const { tls, headers } = this.#upstreamOf(request);
    const lines = Object.entries(headers).flatMap(([name, value = []]) =>
      [value].flat().map((one) => `${name}: ${one}`),
    );
    const upstream = connect(tls);
    upstream.write([`${request.method ?? ''} ${request.url ?? ''} HTTP/1.1`, ...lines, '', ''].join('\r\n'));
    upstream.write(head);
    pipeline(socket, upstream, socket, ignoreDisconnect);
  }
}
