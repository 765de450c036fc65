// A brand's cognitive labels: what people praise, and what they criticise.

import { ranking } from "../charts/shares.js";
import { useQuery } from "../core/queries.js";
import { postsUrl } from "../core/router.js";

// As many as the server keeps ready, so that the rarer sentiment has some too.
const LABELS_LIMIT = 100;

/** @param {Query} posts */
export const useLabels = (posts) => useQuery("labels", { ...posts, limit: LABELS_LIMIT });

/**
 * Both sentiments share one scale, so that they can be compared.
 * @param {Api.CognitiveLabel[]} labels
 * @param {string} sentiment
 * @param {Query} posts
 * @param {number} max
 */
export function labelRanking(labels, sentiment, posts, max) {
  const rows = labels
    .filter((label) => label.sentiment === sentiment)
    .slice(0, max)
    .sort((a, b) => b.posts - a.posts)
    .map(({ label, wordings, posts: value }) => ({
      text: label,
      value,
      tone: sentiment,
      title: wordings.join(", "),
      href: postsUrl({ ...posts, says: label, polarity: sentiment }),
    }));
  return rows.length > 0 && ranking(rows, Math.max(...labels.map((label) => label.posts)));
}
