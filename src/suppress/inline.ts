import { finderBy, getOrAdd } from "../base/collections.js";
import { settle } from "../base/pending.js";
import type { Side } from "../base/side.js";
import type { PlacedFinding } from "../check/findings.js";
import { describe, keyOf, type KubeObject } from "../kube/object.js";
import { isManifestPath } from "../manifest/file-names.js";
import type { Comment } from "./comments.js";
import {
  annotatedObjectsIn,
  annotatedWith,
  annotationLines,
  MARKER,
  parseDirective,
  type Directive,
} from "./directive.js";
import type { SuppressionInput } from "./input.js";
import { isInForce, type Match } from "./suppressor.js";

const BLOCK_LINES = 64;
const byBlock = finderBy(({ from, to }: Comment) => {
  const [first, last] = [Math.floor(from / BLOCK_LINES), Math.floor(to / BLOCK_LINES)];
  return to === Infinity ? "file" : Array.from({ length: last - first + 1 }, (_, step) => String(first + step));
});
const commentsNear = (comments: readonly Comment[], line: number): readonly Comment[] => [
  ...byBlock(comments, "file"),
  ...byBlock(comments, String(Math.floor(line / BLOCK_LINES))),
];

/** The annotations and comments of one run, and which of them a finding has used. */
export class InlineSuppressions {
  private readonly comments = new Map<string, Promise<readonly Comment[]>>();
  private readonly usedComments = new Set<Directive>();
  private readonly usedAnnotations = new Map<string, Set<string>>();
  private readonly atBase = new Map<string, Promise<Set<string>>>();
  private inDeletedFiles: Promise<Set<string>> | undefined;

  constructor(private readonly input: SuppressionInput) {}

  commentsOf(side: Side, file: string): Promise<readonly Comment[]> {
    return getOrAdd(this.comments, `${side} ${file}`, async () => {
      const text = await settle(() => this.input.text(side, file));
      return text.includes(MARKER) ? (await import("./comments.js")).commentsIn(text) : [];
    });
  }

  /** What the comments and annotations of these files have in force at base, each as `<rule> <subject>`. */
  private async inForceAtBase(files: string[]): Promise<Set<string>> {
    const { base } = this.input.revisions;
    await base.load(files);
    const found = new Set<string>();
    const note = (subject: string, directives: Directive[] = []): void =>
      directives.filter(isInForce).forEach(({ rule }) => found.add(`${rule} ${subject}`));
    for (const file of files) {
      for (const { subject, directives } of await this.commentsOf("base", file)) note(subject, directives);
      for (const object of annotatedObjectsIn(base.text(file))) {
        for (const line of annotationLines(object)) note(keyOf(object), parseDirective(line));
      }
    }
    return found;
  }

  /** Whether base lacks a directive on this subject, in the same file and in any that it may have moved from. */
  async isNew(file: string, subject: string, { rule }: Directive): Promise<boolean> {
    const { base, head } = this.input.revisions;
    const inSameFile = getOrAdd(this.atBase, file, () => this.inForceAtBase(base.files.has(file) ? [file] : []));
    if ((await inSameFile).has(`${rule} ${subject}`)) return false;
    this.inDeletedFiles ??= this.inForceAtBase(
      [...base.files.keys()].filter((path) => !head.files.has(path) && isManifestPath(path)),
    );
    return !(await this.inDeletedFiles).has(`${rule} ${subject}`);
  }

  private annotationsFor({ finding: { rule }, base, head }: PlacedFinding): Match[] {
    const object = head ?? base;
    if (!object) return [];
    return annotatedWith(object, rule).map((directive) => {
      getOrAdd(this.usedAnnotations, `${rule} ${object.kind}`, () => new Set()).add(object.metadata.name);
      const suppressor = { ...directive, by: "annotation" as const, place: () => describe(object) };
      return { suppressor, isNew: !annotatedWith(base, rule).some(isInForce) };
    });
  }

  async matchesFor(placed: PlacedFinding): Promise<Match[]> {
    const { rule, location } = placed.finding;
    const { file, line, revision } = location;
    const matches = this.annotationsFor(placed);
    for (const comment of commentsNear(await this.commentsOf(revision, file), line)) {
      const directive = comment.directives?.find((candidate) => candidate.rule === rule);
      if (!directive || line < comment.from || line > comment.to) continue;
      this.usedComments.add(directive);
      matches.push({
        suppressor: { ...directive, by: "comment", place: () => `${file}:${comment.line}` },
        isNew: revision === "head" && (await this.isNew(file, comment.subject, directive)),
      });
    }
    return matches;
  }

  hasUsedComment(directive: Directive): boolean {
    return this.usedComments.has(directive);
  }

  /** `object` is as its file has it, and Kustomize may add to its name. */
  hasUsedAnnotation(object: KubeObject, { rule }: Directive): boolean {
    const names = this.usedAnnotations.get(`${rule} ${object.kind}`) ?? new Set();
    return names.has(object.metadata.name) || [...names].some((name) => name.includes(object.metadata.name));
  }
}
