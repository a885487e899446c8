import type { FetchOptions } from "../fetch/options.js";

export interface RenderOptions extends FetchOptions {
  /** Seconds that one run of a renderer may take. */
  renderTimeout?: number;
  /** False reads every file and builds everything that a rule could ask about. The findings are the same. */
  shortcuts?: boolean;
}
