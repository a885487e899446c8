/** Ends the process although a rule has left a timer or a socket open. Exiting at once would cut short what a pipe has yet to take. */
export async function exitOnceFlushed(): Promise<void> {
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write("", resolve))),
  );
  // A process with nothing left open ends by itself, and sooner.
  setTimeout(() => process.exit(), 100).unref();
}
