// gRPC's standard services: health and reflection.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { BinaryReader } from "@bufbuild/protobuf/wire";
import type { handleBidiStreamingCall, MethodDefinition, Server } from "@grpc/grpc-js";
import type * as Reflection from "@grpc/reflection";
import { HealthImplementation } from "grpc-health-check";
import { shippedPath } from "../../paths.js";

const SERVICES = ["", "octroi.v1.DecisionService"];
const HEALTH_INTERVAL_MS = 250;

/** Returns a function that stops the health reports. */
export function addHealth(server: Server, isReady: () => boolean): () => void {
  const health = new HealthImplementation();
  let reported: boolean | undefined;
  function report(ready: boolean): void {
    if (ready !== reported)
      for (const name of SERVICES) health.setStatus(name, ready ? "SERVING" : "NOT_SERVING");
    reported = ready;
  }
  report(isReady());
  health.addToServer(server);
  const timer = setInterval(() => report(isReady()), HEALTH_INTERVAL_MS).unref();
  return () => {
    clearInterval(timer);
    report(false);
  };
}

type Info<Part> = { ServerReflectionInfo: Part };
type Stream = handleBidiStreamingCall<unknown, unknown>;
type Methods = Map<string, MethodDefinition<unknown, unknown> & { handle: Stream }>;

/** Loading it would be a tenth of the service's start, and few callers ask for it. So it loads at its first call. */
export function addReflection(server: Server): void {
  let methods: Methods | undefined;
  for (const version of ["v1", "v1alpha"]) {
    const path = `/grpc.reflection.${version}.ServerReflection/ServerReflectionInfo`;
    const method = () => (methods ??= loadReflection()).get(path)!;
    const handle: Stream = (stream) => method().handle(stream);
    server.register(
      path,
      handle,
      (answer) => method().responseSerialize(answer),
      (bytes) => method().requestDeserialize(bytes),
      "bidi",
    );
  }
}

/** The descriptors come from `buf build`: with those of proto-loader, grpcurl can't resolve `Struct`. */
function loadReflection(): Methods {
  const { ReflectionService } = createRequire(import.meta.url)("@grpc/reflection") as typeof Reflection;
  const set = new BinaryReader(readFileSync(shippedPath("proto/descriptors.binpb")));
  const fileDescriptorProtos: Buffer[] = [];
  while (set.pos < set.len) {
    set.tag();
    fileDescriptorProtos.push(Buffer.from(set.bytes()));
  }
  const definition = { format: "Protocol Buffer 3 DescriptorProto", type: {}, fileDescriptorProtos };
  const methods: Methods = new Map();
  const addService = (
    { ServerReflectionInfo: method }: Info<MethodDefinition<unknown, unknown>>,
    handlers: Info<Stream>,
  ) => methods.set(method.path, { ...method, handle: handlers.ServerReflectionInfo });
  new ReflectionService({ octroi: definition } as never).addToServer({ addService });
  return methods;
}
