import { packBundle } from "../../support/bundles.js";
import { drive } from "../load.js";
import { residentMegabytes, startOctroi, withServers } from "../octroi.js";
import { figure, median, targets } from "../report.js";
import { packWorkload } from "../workloads.js";

const SAMPLE_SECONDS = 5;

/** The pack at full load, by turns over bare HTTP, the client over HTTP and the client over gRPC. */
export default function soak({ minutes }) {
  return withServers(async (own) => {
    const { settings, cases } = packWorkload(200);
    const octroi = await own(startOctroi(packBundle(settings), cases));
    const contenders = [octroi.bare(), octroi.client(), octroi.client("", octroi.service.grpcUrl)];
    const samples = [];
    while (samples.length < (minutes * 60) / SAMPLE_SECONDS) {
      await drive(contenders[samples.length % contenders.length], 64, SAMPLE_SECONDS);
      samples.push(residentMegabytes(octroi.service.pid));
    }
    await octroi.checkRows();
    const fifth = Math.floor(samples.length / 5);
    const fifths = [0, 1, 2, 3, 4].map((index) => median(samples.slice(index * fifth, (index + 1) * fifth)));
    console.log(`Median MB in each fifth of ${minutes} minutes: ${fifths.map(figure).join(", ")}\n`);
    targets([
      ["Most memory under load", Math.max(...samples), "≤", 247, " MB"],
      ["Memory in the last fifth, against the second", fifths[4] / fifths[1], "≤", 1.05],
    ]);
  });
}
