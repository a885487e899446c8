export interface TargetSummary {
  name: string;
  /** Whether the change alters anything that it renders from. */
  reached: boolean;
  paths: string[];
  /** How many plain files, Kustomize builds and Helm releases it has. */
  files: number;
  kustomizations: number;
  releases: number;
  /** Its Flux and Argo CD objects. */
  appliers: string[];
  /** From the configuration. */
  context?: string | undefined;
}
