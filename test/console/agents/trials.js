export function trialCases(_stage) {}
