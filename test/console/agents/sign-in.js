export function signInCases(_stage) {}
