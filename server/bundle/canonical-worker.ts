import { parentPort, workerData } from "node:worker_threads";
import { canonicalJson } from "./canonical.js";

parentPort!.postMessage(canonicalJson(workerData as string));
