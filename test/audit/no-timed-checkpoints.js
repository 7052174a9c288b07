// Loaded into a service before it starts, so that its chains have the same rows however slowly it runs.
const CHECKPOINT_MS = 1000;
const { setInterval } = globalThis;
globalThis.setInterval = (run, ms) => setInterval(ms === CHECKPOINT_MS ? () => {} : run, ms);
