import type { Finding, Location, Report, SuppressedFinding } from "../api/report.js";
import { count } from "../base/prose.js";
import { fitSections, type Section } from "./markdown-fit.js";
import { doesSomething, PLAN_HEADER, planDetails, planRow } from "./markdown-plan.js";
import { asCodeBlock, asCodeSpan, asMarkdownText } from "./markdown-text.js";
import { shortened } from "./plain.js";
import {
  detailsOf,
  extentOf,
  hasSeveralTargets,
  nameOf,
  newlySuppressed,
  placeOf,
  skippedTexts,
  suppressionText,
  tallyOf,
  unseenIn,
  valueText,
} from "./wording.js";

export interface MarkdownOptions {
  /** Markdown only: the most UTF-8 bytes to write. The least important parts are cut, and counted. */
  limit?: number;
  /** Markdown only: the address of a line, where it has one. */
  linkTo?: (location: Location) => string | undefined;
}

const MAX_SENTENCE = 2000;

const sentence = (text: string): string => asMarkdownText(shortened(text, MAX_SENTENCE));

function headline({ severity, rule, message }: Finding): string {
  return `**${severity}** ${asCodeSpan(rule)}: ${sentence(message)}`;
}

function whereabouts({ location, object }: Finding, { linkTo }: MarkdownOptions): string {
  const address = linkTo?.(location)?.replace(
    /[\s<>()\\`]/g,
    (c) => `%${Buffer.from(c).toString("hex").toUpperCase()}`,
  );
  const place = asCodeSpan(placeOf(location));
  return (address ? `[${place}](${address})` : place) + (object ? ` in ${asCodeSpan(nameOf(object))}` : "");
}

function findingBlock(finding: Finding, withTargets: boolean, options: MarkdownOptions): string {
  const { location, was, remedy } = finding;
  const [advice = "", ...snippet] = remedy.trimEnd().split("\n");
  const details = [...detailsOf(finding, withTargets), { label: "fix", text: advice }];
  const excerpt = location.excerpt?.trim();
  return [
    headline(finding),
    whereabouts(finding, options) + (was === undefined ? "" : `, was ${asCodeSpan(valueText(was))}`),
    ...(excerpt ? [asCodeBlock(excerpt, "yaml")] : []),
    details.map(({ label, text }) => `- **${label}:** ${sentence(text)}`).join("\n"),
    ...(snippet.length > 0 ? [asCodeBlock(snippet.join("\n"), "yaml")] : []),
  ].join("\n\n");
}

function suppressedItem(finding: SuppressedFinding, options: MarkdownOptions): string {
  const lines = [
    headline(finding),
    whereabouts(finding, options),
    `suppressed by ${sentence(suppressionText(finding))}`,
  ];
  return `- ${lines.join("\n  - ")}`;
}

const folded = (title: string): Pick<Section, "opening" | "closing"> => ({
  opening: `<details><summary>${title}</summary>\n\n`,
  closing: "\n\n</details>",
});

/** In the order of the page. `rank` is the order in which they get room. */
function sectionsOf(report: Report, options: MarkdownOptions): Section[] {
  const plans = report.plan.filter(doesSomething);
  const withTargets = hasSeveralTargets(report);
  const added = newlySuppressed(report);
  const earlier = report.suppressed.filter(({ suppression }) => !suppression.addedByChange);
  return [
    {
      rank: 0,
      share: 0.1,
      noun: "cause",
      opening: "### Not seen\n\n",
      items: unseenIn(report).map(({ text, remedy }) => `- ${sentence(text)}\n  - **fix:** ${sentence(remedy)}`),
    },
    { rank: 1, share: 0.2, noun: "target", opening: `### Plan\n\n${PLAN_HEADER}\n`, items: plans.map(planRow) },
    {
      rank: 5,
      noun: "list of objects",
      plural: "lists of objects",
      ...folded("Objects"),
      items: plans.map(planDetails),
    },
    {
      rank: 2,
      share: 0.3,
      noun: "new suppression",
      opening: `### This change suppresses ${count(added.length, "finding")} by itself\n\nReview the reasons.\n\n`,
      items: added.map((finding) => suppressedItem(finding, options)),
    },
    {
      rank: 4,
      noun: "finding",
      opening: "### Findings\n\n",
      separator: "\n\n---\n\n",
      items: report.findings.map((finding) => findingBlock(finding, withTargets, options)),
    },
    {
      rank: 3,
      share: 0.1,
      noun: "note",
      opening: "### Notes\n\n",
      items: report.notices.map((notice) => `- ${sentence(notice)}`),
    },
    {
      rank: 6,
      noun: "reason for skipping",
      plural: "reasons for skipping",
      ...folded(`${report.summary.skipped} skipped`),
      items: skippedTexts(report.skipped).map((reason) => `- ${sentence(reason)}`),
    },
    {
      rank: 7,
      noun: "suppressed finding",
      ...folded(`${earlier.length} suppressed`),
      items: earlier.map((finding) => suppressedItem(finding, options)),
    },
  ];
}

export function toMarkdown(report: Report, options: MarkdownOptions = {}): string {
  const title = `## lint-manifests\n\n**${tallyOf(report)}** ${asMarkdownText(shortened(extentOf(report), 300))}`;
  return fitSections(title, sectionsOf(report, options), options.limit ?? Infinity);
}
