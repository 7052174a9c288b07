import { buildRelease } from "../../scripts/toolchain/release.js";
import { tempFolder } from "../support/files.js";

test("a clone that lacks the released commit is told how to get it", async () => {
  await expect(buildRelease({ commit: "0".repeat(40), tools: tempFolder() })).rejects.toThrow(
    /is not in this checkout.*git fetch --unshallow/,
  );
});
