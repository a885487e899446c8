import type { Change, Context, View } from "../../api/rule.js";
import type { Json } from "../../base/json.js";
import {
  CelError,
  type CelFunction,
  type CelResult,
  CelUnknown,
  type CelValue,
  type Expression,
  toCel,
} from "../../kube/cel/environment.js";
import { UNRESOLVED } from "../../kube/cel/values.js";
import { type Lookup, type Unknown, valueOf } from "../../kube/lookup.js";
import { podTemplateOf } from "../../kube/workloads/workload.js";
import { type Variable, VARIABLES } from "./expressions.js";

function text(value: Json | undefined): string {
  if (typeof value !== "string") throw new CelError("a lookup takes a kind, a namespace and a name as strings");
  return value;
}

/** What a policy gives its expressions, besides the change. */
export interface Scope {
  variables: readonly (readonly [string, Expression])[];
  item: Json | undefined;
}

/** Evaluates expressions for one change. An unknown answer makes the result unknown, unless the rest decides it. */
export class Evaluation {
  /** The first thing that was asked for and is not known. */
  doubt: { subject: string; unknown: Unknown } | undefined;

  /** `presumes`: take what is likely absent as absent. That supports a warning at most. */
  constructor(
    private readonly change: Change,
    private readonly context: Context,
    private readonly presumes: boolean,
    private readonly scope: Scope,
  ) {}

  private variables: Map<string, CelValue> | undefined;

  /** One that cannot be worked out is unknown to those that read it. */
  private namedValues(): CelValue {
    if (this.variables) return this.variables;
    const values = (this.variables = new Map<string, CelValue>());
    for (const [name, expression] of this.scope.variables) {
      const result = this.evaluate(expression);
      values.set(name, result.status === "value" ? toCel(result.value) : UNRESOLVED);
    }
    return values;
  }

  readonly evaluate = (expression: Expression): CelResult => {
    // Only those that it names, since `live` and `after` cost a request.
    const named = VARIABLES.filter((name) => expression.mentions(name));
    return expression.evaluate(Object.fromEntries(named.map((name) => [name, this.variable(name)])), this.functions);
  };

  private isOpen(subject: string, unknown: Unknown | undefined): boolean {
    if (!unknown) return false;
    this.doubt ??= { subject, unknown };
    return !(this.presumes && unknown.likelyAbsent);
  }

  private isUnknown(subject: string, lookup: Lookup): boolean {
    return lookup.status === "unknown" && this.isOpen(subject, lookup);
  }

  private variable(name: Variable): CelValue {
    const { change } = this;
    switch (name) {
      case "object":
        return toCel(change.head);
      case "oldObject":
        return toCel(change.base);
      case "after":
        return toCel(change.after);
      case "pod":
        return toCel(podTemplateOf(change.object));
      case "item":
        return toCel(this.scope.item);
      case "variables":
        return this.namedValues();
      case "target":
        return this.context.target;
      case "live":
        return this.isUnknown("the live object", change.live) ? UNRESOLVED : toCel(valueOf(change.live));
    }
  }

  private list(view: View, kind: Json | undefined, namespace: Json | undefined): Json {
    const { items, incomplete } = view.list(text(kind), namespace === undefined ? undefined : text(namespace));
    if (this.isOpen(`the list of ${text(kind)}`, incomplete)) throw new CelUnknown(incomplete?.reason);
    return items as unknown as Json;
  }

  private readonly functions: Record<string, CelFunction> = {
    lookup: (kind, ...rest) => {
      const namespace = rest.length === 2 ? text(rest[0]) : this.change.ref.namespace;
      const lookup = this.context.after.get({ kind: text(kind), namespace, name: text(rest.at(-1)) });
      if (this.isUnknown(`the ${text(kind)} that it looks up`, lookup)) throw new CelUnknown();
      return valueOf(lookup);
    },
    lookupAll: (...[kind, namespace]) => this.list(this.context.after, kind, namespace),
    declared: (...[kind, namespace]) => this.list(this.context.head, kind, namespace),
  };
}
