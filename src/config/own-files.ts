export const CONFIG_FILE = ".lint-manifests.yaml";
export const CONFIG_FILES = [CONFIG_FILE, ".lint-manifests.yml"];
export const BASELINE_FILE = ".lint-manifests-baseline.json";
