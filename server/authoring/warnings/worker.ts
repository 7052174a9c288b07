import { parentPort, workerData } from "node:worker_threads";
import { type BundleParts, reviewParts } from "./bundle.js";

parentPort!.postMessage(await reviewParts(workerData as BundleParts));
