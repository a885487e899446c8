export interface RenderOptions {
  cwd?: string;
  /** Default: true. */
  cache?: boolean;
  /** Fetch remote Kustomize bases and Helm charts. */
  allowRemote?: boolean;
  /** Seconds that one run of kustomize or helm may take. */
  renderTimeout?: number;
  /** False reads every file and builds everything that a rule could ask about. The findings are the same. */
  shortcuts?: boolean;
  onProgress?: (activity: string) => void;
}
