import type { Tree } from "../../git/tree.js";
import type { Applier } from "../../kube/apply/applier.js";
import type { Header, ScannedChunk } from "../../manifest/scan.js";
import type { Sources } from "../sources.js";
import type { Output, Placement, Unit } from "../unit.js";
import { plainOutput } from "./output.js";

/** A file that is applied as it stands. There is one for every manifest in the repository, so it stays light. */
export class FileUnit implements Unit {
  readonly type = "file";
  readonly id: string;
  readonly key: string;
  readonly headers: readonly Header[] | undefined;
  readonly applier: Applier;
  readonly namespace: string | undefined;
  readonly parent: Unit | undefined;
  readonly outsideRelease: boolean | undefined;
  private read: Output | undefined;

  constructor(
    readonly sources: Sources,
    private readonly tree: Tree,
    readonly root: string,
    placement: Placement,
  ) {
    this.id = placement.id + root;
    this.key = (tree.files.get(root) ?? "") + (placement.namespace ?? "");
    this.headers = sources.headers(tree, root);
    this.applier = placement.applier;
    this.namespace = placement.namespace;
    this.parent = placement.parent;
    this.outsideRelease = placement.outsideRelease;
  }

  get inputs(): string[] {
    return [this.root];
  }

  private get text(): string | undefined {
    return this.tree.text(this.root);
  }

  /** Undefined where some document cannot be scanned. */
  get documents(): readonly ScannedChunk[] | undefined {
    return this.sources.scannedDocuments(this.tree, this.root);
  }

  mayMention(text: RegExp): boolean {
    return !this.sources.shortcuts || text.test(this.text ?? "");
  }

  output(): Output {
    return (this.read ??= plainOutput(this.sources.parse(this.tree, this.root), this.root, this.key, () => this.text));
  }
}
