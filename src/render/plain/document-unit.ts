import type { Path } from "../../base/json.js";
import type { Applier } from "../../kube/apply/applier.js";
import { parseObjects } from "../../manifest/objects.js";
import type { Header, ScannedChunk } from "../../manifest/scan.js";
import type { Failure, Output, Unit } from "../unit.js";
import type { FileUnit } from "./file-unit.js";
import { plainOutput } from "./output.js";

/** One document of a large plain file. */
export class DocumentUnit implements Unit {
  readonly type = "file";
  private read: Output | undefined;

  /** `place`: where the document stands at head, if both sides have this very text. */
  constructor(
    private readonly file: FileUnit,
    private readonly chunk: ScannedChunk,
    readonly place?: number,
  ) {}

  get id(): string {
    const [first] = this.headers;
    const name = first ? `${first.kind} ${first.namespace ?? ""} ${first.name}` : `${this.key} ${this.chunk.index}`;
    return `${this.file.id} ${this.place ?? name}`;
  }

  get key(): string {
    return this.place === undefined ? this.file.key : "unchanged";
  }

  get headers(): readonly Header[] {
    return this.chunk.headers;
  }

  get root(): string {
    return this.file.root;
  }

  get inputs(): string[] {
    return this.file.inputs;
  }

  get applier(): Applier {
    return this.file.applier;
  }

  get namespace(): string | undefined {
    return this.file.namespace;
  }

  get parent(): Unit | undefined {
    return this.file.parent;
  }

  get outsideRelease(): boolean | undefined {
    return this.file.outsideRelease;
  }

  mayMention(pattern: RegExp): boolean {
    return pattern.test(this.chunk.text);
  }

  output(): Output {
    return (this.read ??= this.parse());
  }

  private parse(): Output {
    const { text, index, firstLine } = this.chunk;
    const parsed = parseObjects(text);
    this.file.sources.secrets.note(parsed.secrets);
    const inFile = (at: Path): Path => [index, ...at.slice(1)];
    const moved = ({ at, line, ...failure }: Failure): Failure => ({
      ...failure,
      ...(at && { at: inFile(at) }),
      ...(line && { line: line + firstLine }),
    });
    const output = plainOutput(parsed, this.root, this.key, () => text);
    const broken = output.failure ?? output.unparsed;
    return {
      objects: output.objects.map(({ object, origin }) => ({
        object,
        origin: { file: this.root, at: inFile(origin?.at ?? []) },
      })),
      malformed: output.malformed?.map(moved) ?? [],
      failure: broken && moved(broken),
      gaps: output.gaps ?? [],
    };
  }
}
