import { opaBundle } from "../../support/bundles.js";
import { drive } from "../load.js";
import { firstPolicy, firstPolicyBundle, residentMegabytes, startOctroi, withServers } from "../octroi.js";
import { figure, table, targets } from "../report.js";
import { firstPolicyCases } from "../workloads.js";

const SWAPS = 200;
const EVALUATIONS = 1_000_000;
const LARGE_CALLS = 10_000;

/** The service's memory after the first fifth of `steps`, and after the last. */
async function memoryOver(service, steps, step) {
  const megabytes = [];
  for (let index = 1; index <= steps; index++) {
    await step(index);
    if (index % (steps / 5) === 0) megabytes.push(residentMegabytes(service.pid));
  }
  return [megabytes[0], megabytes[4]];
}

function bundleWithData(revision) {
  const user = (index) => [
    `user-${index}`,
    { roles: ["analyst", `team-${index % 100}`], region: `region-${index % 7}`, limit: index },
  ];
  const data = JSON.stringify({
    users: Object.fromEntries(Array.from({ length: 128_000 }, (_, index) => user(index))),
  });
  const archive = opaBundle(
    { "authz.rego": firstPolicy, "data.json": data },
    { entrypoints: ["mcp/authz/allow"], revision },
  );
  return { archive, megabytes: data.length / 1e6 };
}

export default function measureEngine() {
  return withServers(async (own) => {
    const octroi = await own(startOctroi(firstPolicyBundle({ revision: "0" }), firstPolicyCases()));
    const { service } = octroi;
    const client = octroi.client();
    await service.push(firstPolicyBundle({ revision: "1" }));
    const swapping = await memoryOver(service, SWAPS, async (swap) => {
      await service.ok("POST", `/v1/bundles/${(swap + 1) % 2}/activate`);
      while (octroi.answers() < (swap * EVALUATIONS) / SWAPS) await drive(client, 256, 0.05);
    });

    const push = { times: [], slowest: [] };
    for (const revision of ["a", "b", "c"]) {
      const { archive, megabytes } = bundleWithData(revision);
      const deciding = drive(client, 1, 3);
      const started = performance.now();
      await service.push(archive);
      push.times.push((performance.now() - started) / 1000);
      push.slowest.push((await deciding).p99);
      push.megabytes = megabytes;
    }
    await octroi.checkRows();

    const [{ request }] = firstPolicyCases();
    const text = "0123456789abcdef".repeat(8192);
    const large = await own(
      startOctroi(firstPolicyBundle(), [
        { request: { ...request, action: { ...request.action, arguments: { text } } }, allow: true },
      ]),
    );
    const caller = large.client().caller();
    const carrying = await memoryOver(large.service, LARGE_CALLS / 4, () =>
      Promise.all([0, 0, 0, 0].map(caller.ask)),
    );

    table(
      ["Service's MB", "After a fifth", "At the end"],
      [
        [`${figure(EVALUATIONS)} evaluations and ${SWAPS} swaps`, ...swapping.map(figure)],
        [`${figure(LARGE_CALLS)} arguments of 128 KiB`, ...carrying.map(figure)],
      ],
    );
    console.log(
      `While the data loaded, decisions had a p99 of at most ${figure(Math.max(...push.slowest))} ms.\n`,
    );
    targets([
      [`Push of ${figure(push.megabytes)} MB of data, while deciding`, push.times, "≤", 2, " s"],
      ["Memory at the end of the swaps, against a fifth in", swapping[1] / swapping[0], "≤", 1.15],
      ["Memory at the end of the large arguments, against a fifth in", carrying[1] / carrying[0], "≤", 1.15],
    ]);
  });
}
