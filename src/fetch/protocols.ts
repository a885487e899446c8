// What only a run that fetches needs, and that is therefore loaded on demand.
export { ChartRepository } from "./chart-repository.js";
export { commitInClone, pullCommit } from "./git-remote.js";
export { download } from "./http.js";
export { CHART_LAYER, Registry } from "./registry.js";
export { treeOfArchive, treeOfCommit } from "./trees.js";
