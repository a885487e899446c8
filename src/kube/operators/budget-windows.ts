import { Cron } from "croner";
import { getString, type JsonObject } from "../../base/json.js";

const MINUTE = 60_000;
/** A fixed Monday, so that a verdict does not depend on the day of the run. */
const START = Date.UTC(2024, 0, 1);
const END = Date.UTC(2025, 0, 1);
const MAX_WINDOWS = 2000;

/** The first time at which no budget's window is open. Undefined where they leave no gap, or one cannot be read. */
export function firstGap(budgets: readonly JsonObject[]): string | undefined {
  const windows: { cron: Cron; length: number }[] = [];
  for (const budget of budgets) {
    const [, hours = 0, minutes = 0] = /^(?:(\d+)h)?(?:(\d+)m)?/.exec(getString(budget, "duration") ?? "") ?? [];
    try {
      windows.push({
        cron: new Cron(getString(budget, "schedule") ?? "", { utcOffset: 0 }),
        length: (Number(hours) * 60 + Number(minutes)) * MINUTE,
      });
    } catch {
      return undefined;
    }
  }
  for (let [time, step] = [START, 0]; time < END && step < MAX_WINDOWS; step++) {
    const ends = windows.map(({ cron, length }) => {
      const opened = cron.nextRun(new Date(time - length))?.getTime() ?? Infinity;
      return opened <= time ? opened + length : 0;
    });
    if (Math.max(...ends) <= time) return `${new Date(time).toUTCString().replace(/,.* (\d\d:\d\d):.*/, " $1")} UTC`;
    time = Math.max(...ends);
  }
  return undefined;
}
