import { parentPort, workerData } from "node:worker_threads";
import { diffBundles } from "./diff.js";

parentPort!.postMessage(await diffBundles(...(workerData as Parameters<typeof diffBundles>)));
