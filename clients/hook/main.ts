// The hook as a process, with the words of `octroi hook AGENT`. The build bundles it into main.cjs.
const failClosed = (error: unknown) =>
  process.stderr.write(`Denied (unavailable): Octroi's hook failed: ${String(error)}\n`, () =>
    process.exit(2),
  );

// An agent runs the call after any other exit code, and after a 2 with no reason.
process.on("uncaughtException", failClosed);

import("./hook.js")
  .then(({ runHook }) => runHook(process.argv.slice(3), process.stdin))
  .then(({ code, stdout, stderr }) => {
    if (stderr) process.stderr.write(`${stderr}\n`, () => process.exit(code));
    else if (stdout) process.stdout.write(`${JSON.stringify(stdout)}\n`, () => process.exit(code));
    else process.exit(code);
  }, failClosed);
