import {
  describe,
  equal,
  formatSelector,
  get,
  holds,
  indexMembers,
  isUnresolved,
  listOf,
  newOperands,
  refOf,
  unique,
  type Context,
  type Fact,
  type KubeObject,
  type Member,
  type MemberIndex,
  type Path,
  type Selector,
  type Violation,
} from "../../src/rule-kit/index.js";
import { isInReach, type Selecting } from "./selecting.js";

const MAX_EVIDENCE = 3;

export const sourcesOf = (members: readonly Member[]): KubeObject[] => unique(members.map(({ source }) => source));
export const namesOf = (members: readonly Member[]): string => listOf(sourcesOf(members).map(describe), MAX_EVIDENCE);

/** What one selecting object picks, before and after the change. */
export class Selection {
  readonly members: MemberIndex;
  readonly namespace: string | undefined;

  constructor(
    readonly row: Selecting,
    readonly before: KubeObject | undefined,
    readonly after: KubeObject,
    readonly context: Context,
  ) {
    this.namespace = after.metadata.namespace;
    this.members = indexMembers(context, row.family, this.namespace);
  }

  /** No template shows a generated label, so a requirement on one is taken to hold. */
  pick(when: keyof MemberIndex, selector: Selector | undefined): Member[] {
    const placed = selector?.filter(({ key }) => !this.row.family.generatedLabels.has(key));
    return placed ? this.members[when].select(placed).filter(({ labels }) => isInReach(this.after, labels)) : [];
  }

  /** Whether filling in a variable could make the selector match something. */
  dependsOnUnresolved(selector: Selector): boolean {
    const open = (text: unknown): boolean => typeof text === "string" && isUnresolved(text);
    if (selector.some(({ key, values }) => open(key) || values.some(open))) return true;
    const vague = this.context.memo(`vague ${this.row.family.kind} ${this.namespace ?? ""}`, () =>
      this.members.later.items.filter(({ labels }) => Object.entries(labels).flat().some(open)),
    );
    return vague.some(
      ({ labels }) =>
        Object.keys(labels).some(open) || selector.every((wanted) => holds(wanted, labels) || open(labels[wanted.key])),
    );
  }

  /** The members whose maker outlives the change. */
  surviving(members: readonly Member[]): Member[] {
    return members.filter(({ source }) => !this.context.changeOf(refOf(source))?.deletes);
  }

  /** What could still give the selector its pods, unseen. Completes "unless …". */
  doubt(selector: Selector, lost: readonly Member[]): string | undefined {
    const { context, namespace } = this;
    const [operand] = newOperands(context, namespace);
    if (operand) return `the new ${describe(operand)} brings matching pods`;
    const view = context.live.list("Pod", namespace).incomplete ? context.head : context.after;
    const unread = view.list("Deployment.apps", namespace).incomplete;
    if (unread) return `matching pods come from something unknown (${unread.reason})`;
    // Leader election often labels one pod of a StatefulSet at run time.
    const elects = lost.some(
      ({ source, labels, isTemplate }) =>
        isTemplate &&
        source.kind === "StatefulSet" &&
        this.isEdited(this.row.path) &&
        selector.every((wanted) => holds(wanted, labels) || !Object.hasOwn(labels, wanted.key)),
    );
    return elects ? "something adds the missing label to running pods" : undefined;
  }

  isEdited(path: Path): boolean {
    const touched = this.context.changeOf(refOf(this.after))?.touches(path) ?? false;
    return touched && !equal(get(this.before, path), get(this.after, path));
  }

  /** The changed side: the selector if it is edited, else a maker whose labels are. Undefined if the change did neither. */
  cause(path: Path, members: readonly Member[]): Pick<Violation, "object" | "path"> | undefined {
    if (this.isEdited(path)) return { object: this.after, path };
    for (const source of sourcesOf(members)) {
      const change = this.context.changeOf(refOf(source));
      const labels = this.row.family.labelsPath(source);
      if (change?.deletes) return { object: change.object };
      if (change?.touches(labels)) return { object: change.object, path: labels };
    }
    return undefined;
  }

  evidence(path: Path, selector: Selector, members: readonly Member[]): Fact[] {
    const { family } = this.row;
    const shown = sourcesOf(members).slice(0, MAX_EVIDENCE);
    return [
      { object: this.after, path, note: `${describe(this.after)} will select ${formatSelector(selector)}` },
      ...shown.map((object) => ({ object, path: family.labelsPath(object) })),
    ];
  }
}
