export function approvalCases(_stage) {}
