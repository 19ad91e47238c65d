// Maps a position in one witness to the corresponding position in the other, for synchronized
// scrolling. A position is a fractional line index: 2.5 is the middle of the third line.

const MAX_SCROLL_PASSAGE_GAP = 6; // In lines, between two links of one passage.
const MIN_SCROLL_PASSAGE_LINKS = 12; // Scrolling does not follow a shorter moved passage.
const MAX_INTERPOLATED_INSERTION = 40; // In lines. The other witness jumps over a longer insertion.

/** Return, for each side, sorted points [position on that side, position on the other side]. */
function buildScrollPoints() {
  const passages = [];
  for (const link of linksByMethod.get("default")) {
    const previousLink = passages.at(-1)?.at(-1);
    if (previousLink && areNear(link.indices, previousLink.indices, MAX_SCROLL_PASSAGE_GAP)) passages.at(-1).push(link);
    else passages.push([link]);
  }
  const followedLinks = passages.flatMap((links) =>
    links.length >= MIN_SCROLL_PASSAGE_LINKS ? links : links.filter((link) => link.kind !== "moved"),
  );
  return SIDES.map((side) =>
    followedLinks.map(({ indices }) => [indices[side] + 0.5, indices[1 - side] + 0.5]).sort((x, y) => x[0] - y[0]),
  );
}
const scrollPoints = buildScrollPoints();

/** Return the position in the other witness that corresponds to `position` on `side`. */
function mapPosition(side, position) {
  const points = scrollPoints[side];
  if (!points.length) {
    return (position * witnesses[1 - side].lines.length) / Math.max(witnesses[side].lines.length, 1);
  }
  let [low, high] = [0, points.length];
  while (low < high) {
    const midpoint = (low + high) >> 1;
    if (points[midpoint][0] <= position) low = midpoint + 1;
    else high = midpoint;
  }
  const previous = points[low - 1] ?? points[0];
  const next = points[low] ?? points.at(-1);
  const [sourceStep, targetStep] = [next[0] - previous[0], next[1] - previous[1]];
  if (sourceStep > 0 && targetStep >= -MAX_SCROLL_PASSAGE_GAP && targetStep <= sourceStep + MAX_INTERPOLATED_INSERTION) {
    return previous[1] + (targetStep * (position - previous[0])) / sourceStep;
  }
  const nearest = position - previous[0] < next[0] - position ? previous : next;
  return nearest[1] + position - nearest[0];
}
