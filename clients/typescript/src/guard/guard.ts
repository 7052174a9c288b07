import { Gate, type SendOptions } from "./gate.js";
import type { GuardOptions, RequestContext } from "./options.js";

/** The part of the SDKs' transports that the guard uses. Both majors have it. */
interface McpTransport {
  start(): Promise<void>;
  send(message: unknown, options?: SendOptions): Promise<void>;
  onmessage?: (message: unknown, extra?: RequestContext) => void;
  onclose?: () => void;
  sessionId?: string;
}

interface Connectable {
  connect(transport: never): Promise<void>;
  /** A high-level server connects through the low-level one that it holds. */
  server?: Connectable;
  transport?: unknown;
}

/** Puts every connection that `mcpServer` makes from now on under policy, whenever its tools are registered. */
export function guard<Server extends Connectable>(mcpServer: Server, options: GuardOptions): Server {
  const server: Connectable = mcpServer.server ?? mcpServer;
  if (!options.client || !options.server) throw new TypeError("guard() needs `client` and `server`");
  if (server.transport) throw new Error("guard() must be called before the server connects");
  const connect = server.connect.bind(server);
  server.connect = (transport) => {
    // The SDK refuses a second connection, and the first must stay as it is.
    if (server.transport !== transport) intercept(transport, options);
    return connect(transport);
  };
  return mcpServer;
}

/** Changes the transport in place, because the SDK recognizes its own transports by their class. */
function intercept(transport: McpTransport, options: GuardOptions): void {
  const start = transport.start.bind(transport);
  // The SDK sets its callbacks and then starts the transport, so no message arrives in between.
  transport.start = () => {
    const { onmessage, onclose } = transport;
    const gate = new Gate(options, {
      toServer: (message, context) => onmessage?.(message, context),
      toClient: transport.send.bind(transport),
    });
    transport.send = (message, sendOptions) => gate.fromServer(message, sendOptions);
    transport.onmessage = (message, extra) =>
      void gate.fromClient(message, { ...extra, sessionId: transport.sessionId });
    transport.onclose = () => {
      gate.close();
      onclose?.();
    };
    return start();
  };
}
