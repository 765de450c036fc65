// What became of mentions after they were fetched: corrected, handled, or gone. Lists pass through `current`.

const MOST_KEPT = 1_000;

// By key. null stands for one that is gone.
const revisions = new Map();
const inUse = new Set();

export const revise = (key, mention) => revisions.set(key, mention);
export const forgetRevisions = () => revisions.clear();

export function latest(mention) {
  inUse.add(mention.key);
  return revisions.has(mention.key) ? revisions.get(mention.key) : mention;
}

export const current = (mentions) => mentions.map(latest).filter(Boolean);

// Call it after each drawing. What a list still holds is never dropped, or a deleted post would come back.
export function trimRevisions(alsoHeld) {
  if (revisions.size > MOST_KEPT) {
    alsoHeld.forEach(latest);
    for (const key of revisions.keys()) if (!inUse.has(key)) revisions.delete(key);
  }
  inUse.clear();
}
