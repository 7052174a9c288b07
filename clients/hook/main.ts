// The hook as a process, with the words of `octroi hook AGENT`. The build bundles it for start.cjs.
const failClosed = (error: unknown) =>
  process.stderr.write(`Denied (unavailable): Octroi's hook failed: ${String(error)}\n`, () =>
    process.exit(2),
  );

// An agent runs the call after any other exit code, and after a 2 with no reason.
process.on("uncaughtException", failClosed);

import("./hook.js")
  .then(({ runHook }) => runHook(process.argv.slice(3), process.stdin))
  .then(({ code, stdout, stderr }) => {
    process.stdout.write(stdout ? `${JSON.stringify(stdout)}\n` : "", () =>
      process.stderr.write(stderr ? `${stderr}\n` : "", () => process.exit(code)),
    );
  }, failClosed);
