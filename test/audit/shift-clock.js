// Loaded into a service before it starts, to give it a clock that is wrong.
const now = Date.now;
const shift = Number(new URL(import.meta.url).searchParams.get("ms"));
Date.now = () => now() + shift;
