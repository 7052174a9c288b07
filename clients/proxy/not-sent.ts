/** Thrown for a request that cannot have reached the server. Its message is fit for the model. */
export class NotSent extends Error {}
