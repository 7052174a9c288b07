// gRPC's standard services: health and reflection.
import { readFileSync } from "node:fs";
import { BinaryReader } from "@bufbuild/protobuf/wire";
import type { Server } from "@grpc/grpc-js";
import { ReflectionService } from "@grpc/reflection";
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

/** The descriptors come from `buf build`: with those of proto-loader, grpcurl can't resolve `Struct`. */
export function addReflection(server: Server): void {
  const set = new BinaryReader(readFileSync(shippedPath("proto/descriptors.binpb")));
  const fileDescriptorProtos: Buffer[] = [];
  while (set.pos < set.len) {
    set.tag();
    fileDescriptorProtos.push(Buffer.from(set.bytes()));
  }
  const definition = { format: "Protocol Buffer 3 DescriptorProto", type: {}, fileDescriptorProtos };
  new ReflectionService({ octroi: definition } as never).addToServer(server);
}
