export function toolCases(_stage) {}
