// The distant view: both witnesses from start to end, with the middle view's viewport outlined.

const SNAP_DISTANCE = 5; // In pixels, as are the next three.
const DISTANT_PADDING = 10;
const DISTANT_MAX_LINE_HEIGHT = 12;
const DISTANT_MAX_COMPACT_WIDTH = 60;
const DISTANT_MAX_ECHOES = 150;

const BAND_COLORS = { link: "--accent", moved: "--moved", echo: "--echo", positional: "--muted" };

const distantCanvas = $("#distant");
// The links are drawn off screen, so that scrolling has to redraw only the viewport outlines.
const distantBuffer = document.createElement("canvas");
const distantDrag = { side: 0, startY: undefined, isScrolling: false };

function getDistantLayout() {
  const { clientWidth: width, clientHeight: height } = distantCanvas;
  const [margin, barWidth] = width > DISTANT_MAX_COMPACT_WIDTH ? [10, 12] : [3, 5];
  const maxLineCount = Math.max(1, ...witnesses.map(({ lines }) => lines.length));
  const lineHeight = Math.min((height - 2 * DISTANT_PADDING) / maxLineCount, DISTANT_MAX_LINE_HEIGHT);
  const barXs = [margin, width - margin - barWidth];
  const getY = (position) => DISTANT_PADDING + position * lineHeight;
  return { width, height, barWidth, barXs, lineHeight, getY };
}

/** Group `links` into bands of one style that advance by at most `maxGap` lines on both sides. */
function groupIntoBands(links, maxGap) {
  const bands = [];
  const lastBandByStyle = new Map();
  for (const link of links) {
    const style = isEcho(link) ? "echo" : isUnconfirmed(link) ? "positional" : link.kind === "moved" ? "moved" : "link";
    const band = lastBandByStyle.get(style);
    const steps = band && SIDES.map((side) => link.indices[side] - band.last[side]);
    if (steps?.every((step) => step >= 0 && step <= maxGap)) {
      band.last = link.indices;
    } else {
      bands.push({ style, first: link.indices, last: link.indices });
      lastBandByStyle.set(style, bands.at(-1));
    }
  }
  return bands;
}

function drawDistantLinks() {
  const layout = getDistantLayout();
  const { barWidth, barXs, lineHeight, getY } = layout;
  const context = resetCanvas(distantBuffer, layout);
  const [leftX, rightX] = [barXs[0] + barWidth, barXs[1]];
  const centerX = (leftX + rightX) / 2;
  const links = visibleLinks.links.filter((link) => !isInactive(link));
  const colors = Object.fromEntries(Object.entries(BAND_COLORS).map(([style, name]) => [style, getCssVariable(name)]));

  context.fillStyle = getCssVariable("--border");
  for (const side of SIDES) {
    context.fillRect(barXs[side], getY(0), barWidth, witnesses[side].lines.length * lineHeight);
  }

  // Each echo has a tick on the outer edge of both bars.
  context.fillStyle = colors.echo;
  context.globalAlpha = clamp(lineHeight * 2, 0.03, 0.8);
  for (const { indices } of links.filter(isEcho)) {
    context.fillRect(barXs[0] - 6, getY(indices[0]), 4, Math.max(lineHeight, 1));
    context.fillRect(barXs[1] + barWidth + 2, getY(indices[1]), 4, Math.max(lineHeight, 1));
  }

  const bands = groupIntoBands(limitEchoes(links, DISTANT_MAX_ECHOES), Math.max(1, 1 / lineHeight));
  const drawnPixelKeys = new Set(); // Bands that cover the same pixels are drawn only once.
  for (const { style, first, last } of bands) {
    const corners = [first[0], first[1], last[1] + 1, last[0] + 1].map(getY);
    const pixelKey = `${style} ${corners.map(Math.round)}`;
    if (drawnPixelKeys.has(pixelKey)) continue;
    drawnPixelKeys.add(pixelKey);
    const [leftTop, rightTop, rightBottom, leftBottom] = corners;
    context.beginPath();
    context.moveTo(leftX, leftTop);
    context.bezierCurveTo(centerX, leftTop, centerX, rightTop, rightX, rightTop);
    context.lineTo(rightX, rightBottom);
    context.bezierCurveTo(centerX, rightBottom, centerX, leftBottom, leftX, leftBottom);
    context.fillStyle = context.strokeStyle = colors[style];
    context.globalAlpha = style === "moved" ? 0.5 : 0.3;
    if (style !== "positional") context.fill();
    context.setLineDash(style === "positional" ? [3, 3] : []);
    context.lineWidth = 0.5;
    context.globalAlpha = { moved: clamp(leftBottom - leftTop, 0.12, 0.8), link: 0.12, echo: 0.9, positional: 0.9 }[style];
    context.stroke();
    if (style === "echo" || style === "positional") continue;
    context.globalAlpha = 0.85;
    context.fillRect(barXs[0], leftTop, barWidth, Math.max(leftBottom - leftTop, 0.3));
    context.fillRect(barXs[1], rightTop, barWidth, Math.max(rightBottom - rightTop, 0.3));
  }
}

function drawDistantViewports() {
  const layout = getDistantLayout();
  const context = resetCanvas(distantCanvas, layout);
  context.drawImage(distantBuffer, 0, 0, layout.width, layout.height);
  context.strokeStyle = getCssVariable("--foreground");
  context.lineWidth = 1.5;
  for (const side of SIDES) {
    const [start, end] = getVisibleRange(side);
    const height = Math.max((end - start) * layout.lineHeight, 4);
    context.strokeRect(layout.barXs[side] - 2, layout.getY(start), layout.barWidth + 4, height);
  }
}

/** Return a function that maps a link's line indices to the y of its curve at the pointer's x. */
function createCurveProbe({ offsetX }) {
  const { barWidth, barXs, getY } = getDistantLayout();
  const relativeX = clamp((offsetX - barXs[0] - barWidth) / (barXs[1] - barXs[0] - barWidth), 0, 1);
  // A band is a cubic Bézier curve. Bisection finds its parameter t at the pointer's x.
  let t = 0.5;
  for (let step = 0.25; step > 1e-4; step /= 2) t += 1.5 * t * (1 - t) + t ** 3 < relativeX ? step : -step;
  return ([a, b]) => getY(a + 0.5) + (getY(b) - getY(a)) * t * t * (3 - 2 * t);
}

/** Return the first line indices of a moved passage near the pointer that is too thin to click. */
function findThinPassage(event) {
  const getCurveY = createCurveProbe(event);
  let nearest = { distance: SNAP_DISTANCE };
  for (const { first, last } of findMovedPassages()) {
    const [firstY, lastY] = [getCurveY(first), getCurveY(last)];
    const distance = Math.abs((firstY + lastY) / 2 - event.offsetY);
    const isThin = Math.abs(lastY - firstY) < 2 * SNAP_DISTANCE;
    if (isThin && distance < nearest.distance) nearest = { distance, indices: first };
  }
  return nearest.indices;
}

/** Return the line indices of the link under the pointer. Where bands cross, the moved one wins. */
function findLinkAtPointer(event) {
  const getCurveY = createCurveProbe(event);
  const getDistance = ({ indices }) => Math.abs(getCurveY(indices) - event.offsetY);
  const maxDistance = Math.max(getDistantLayout().lineHeight / 2, 1);
  const links = visibleLinks.links.filter((link) => isActive(link) && getDistance(link) <= maxDistance);
  return links.sort((x, y) => (y.kind === "moved") - (x.kind === "moved") || getDistance(x) - getDistance(y))[0]?.indices;
}

/** A click selects the link or line under the pointer, and a drag scrolls. */
function handleDistantPointer(event) {
  const { width, lineHeight, getY } = getDistantLayout();
  const position = (event.offsetY - getY(0)) / lineHeight;
  if (event.type === "pointerdown") {
    const side = event.offsetX < width / 2 ? 0 : 1;
    Object.assign(distantDrag, { side, startY: event.offsetY, isScrolling: false });
    distantCanvas.setPointerCapture(event.pointerId);
    const indices = findThinPassage(event) ?? findLinkAtPointer(event);
    if (indices) selectPair(indices, side);
    else selectLine(side, clamp(Math.floor(position), 0, witnesses[side].lines.length - 1));
  } else if (distantCanvas.hasPointerCapture(event.pointerId)) {
    distantDrag.isScrolling ||= Math.abs(event.offsetY - distantDrag.startY) > SNAP_DISTANCE;
    if (distantDrag.isScrolling) centerPane(distantDrag.side, position);
  }
}
distantCanvas.addEventListener("pointerdown", handleDistantPointer);
distantCanvas.addEventListener("pointermove", handleDistantPointer);
