import { groupBy } from "../base/collections.js";
import { qualifiedName, type KubeObject } from "../kube/object.js";

/** Objects of one kind. Of two with one name, the later wins. One with no namespace is found in every namespace. */
export class ObjectIndex {
  private readonly all: readonly KubeObject[];
  private readonly byName: Map<string, KubeObject>;
  private readonly byNamespace: Map<string | undefined, KubeObject[]>;

  constructor(objects: readonly KubeObject[]) {
    this.byName = new Map(objects.map((object) => [qualifiedName(object.metadata), object]));
    this.all = [...this.byName.values()];
    this.byNamespace = groupBy(this.all, ({ metadata }) => metadata.namespace || undefined);
  }

  get(namespace: string | undefined, name: string): KubeObject | undefined {
    return this.byName.get(qualifiedName({ namespace, name })) ?? this.byName.get(name);
  }

  list(namespace: string | undefined): readonly KubeObject[] {
    if (namespace === undefined) return this.all;
    const [own = [], everywhere] = [this.byNamespace.get(namespace), this.byNamespace.get(undefined)];
    return everywhere ? (own.length === 0 ? everywhere : [...own, ...everywhere]) : own;
  }
}
