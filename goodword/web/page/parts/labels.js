// A brand's cognitive labels: what people praise, and what they criticise.

import { ranking } from "../charts/shares.js";
import { ask } from "../core/answers.js";
import { postsAddress } from "../core/router.js";

// As many as the server keeps ready, so that the rarer mood has some too.
const LABELS_ASKED = 100;

export const askLabels = (posts) => ask("labels", { ...posts, limit: LABELS_ASKED });

// Both moods share one scale, so that they can be compared.
export function labelRanking(labels, sentiment, posts, most) {
  const rows = labels
    .filter((label) => label.sentiment === sentiment)
    .slice(0, most)
    .sort((a, b) => b.posts - a.posts)
    .map(({ label, wordings, posts: value }) => ({
      words: label,
      value,
      tone: sentiment,
      title: wordings.join(", "),
      href: postsAddress({ ...posts, says: label }),
    }));
  return rows.length > 0 && ranking(rows, Math.max(...labels.map((label) => label.posts)));
}
