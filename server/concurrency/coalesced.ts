/** Runs `task` when asked, never twice at once. Any number of requests during a run lead to one more. */
export function coalesced(task: () => Promise<void>, onError: (error: unknown) => void): () => void {
  let running = false;
  let wanted = false;

  async function drain(): Promise<void> {
    running = true;
    while (wanted) {
      wanted = false;
      await task().catch(onError);
    }
    running = false;
  }

  return () => {
    wanted = true;
    if (!running) void drain();
  };
}
