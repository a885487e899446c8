import { getOrAdd } from "./collections.js";
import { sharedClass } from "./shared-class.js";

class OwnPending extends Error {
  /** Lets a caller notice one that a check, or a library under it, caught. */
  static latest: Pending | undefined;

  /** `isShared`: the checks that follow need the same, so there is no point in running them first. */
  constructor(
    readonly load: () => Promise<unknown>,
    readonly isShared = false,
  ) {
    // Thousands are thrown in a large run, and none needs a stack.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super("the answer is not loaded yet");
    Error.stackTraceLimit = stackTraceLimit;
    Pending.latest = this;
  }
}

/** Ends a step that asked for something not loaded yet. Its caller awaits `load`, then runs the step again. */
export const Pending = sharedClass("Pending", OwnPending);
export type Pending = OwnPending;

export interface Lazy<T> {
  /** Throws Pending until it is loaded. */
  get(): T;
}

/** Loads at most once, and only on demand: `const cel = lazy(() => import("./cel.js"))`. */
export function lazy<T>(load: () => Promise<T>, isShared = true): Lazy<T> {
  let loaded: { value: T } | undefined;
  let loading: Promise<unknown> | undefined;
  const start = (): Promise<unknown> => (loading ??= load().then((value) => (loaded = { value })));
  return {
    get() {
      if (!loaded) throw new Pending(start, isShared);
      return loaded.value;
    },
  };
}

/** Runs a synchronous step until it has everything that it asks for. */
export async function settle<T>(step: () => T): Promise<T> {
  for (;;) {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof Pending)) throw error;
      await error.load();
    }
  }
}

/** Runs a step for every item, and throws one Pending for all that any of them lacks. */
export function demandAll<T>(items: Iterable<T>, step: (item: T) => unknown): void {
  const loads = new Set<Pending["load"]>();
  for (const item of items) {
    const earlier = Pending.latest;
    try {
      step(item);
    } catch (error) {
      if (!(error instanceof Pending)) throw error;
      loads.add(error.load);
      // It is thrown again below, so what the next items find still rests on true answers.
      Pending.latest = earlier;
    }
  }
  if (loads.size > 0) throw new Pending(() => Promise.all([...loads].map((load) => load())));
}

/** Computes once per key. While the answer waits for a load, everyone who asks waits too, at no further cost. */
export class Memo<T> {
  private readonly values = new Map<string, T>();
  private readonly waits = new Map<string, Pending>();

  get(key: string, compute: () => T): T {
    const waiting = this.waits.get(key);
    if (waiting) throw (Pending.latest = waiting);
    try {
      return getOrAdd(this.values, key, compute);
    } catch (error) {
      if (!(error instanceof Pending)) throw error;
      let loading: Promise<unknown> | undefined;
      const wait = new Pending(() => (loading ??= error.load().finally(() => this.waits.delete(key))));
      this.waits.set(key, wait);
      throw wait;
    }
  }
}
