// What became of mentions after they were fetched: corrected, handled, or gone. Lists pass through `withRevisions`.

const MAX_KEPT = 1_000;

/**
 * By key. null stands for one that is gone.
 * @type {Map<string, Api.Mention | null>}
 */
const revisions = new Map();
/** @type {Set<string>} */
const inUse = new Set();

/** @param {string} key @param {Api.Mention | null} mention */
export const revise = (key, mention) => revisions.set(key, mention);
export const clearRevisions = () => revisions.clear();

/** @param {Api.Mention} mention */
export function withRevision(mention) {
  inUse.add(mention.key);
  return revisions.has(mention.key) ? revisions.get(mention.key) : mention;
}

/** @param {Api.Mention[]} mentions */
export const withRevisions = (mentions) => mentions.flatMap((mention) => withRevision(mention) ?? []);

/**
 * Call it after each drawing. What a list still holds is never dropped, or a deleted post would come back.
 * @param {Api.Mention[]} alsoInUse
 */
export function trimRevisions(alsoInUse) {
  if (revisions.size > MAX_KEPT) {
    alsoInUse.forEach(withRevision);
    for (const key of revisions.keys()) if (!inUse.has(key)) revisions.delete(key);
  }
  inUse.clear();
}
