/**
 * One class for the whole process. The command's bundles, and the rule kit that a rule module imports, each hold a copy
 * of this room, and `instanceof` must hold across them.
 */
export function sharedClass<T>(name: string, own: T): T {
  const registry = globalThis as Record<symbol, unknown>;
  return (registry[Symbol.for(`lint-manifests.${name}`)] ??= own) as T;
}
