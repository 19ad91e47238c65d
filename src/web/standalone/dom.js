// Helpers for creating elements, drawing, and measuring text.

const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const clamp = (value, min, max) => Math.max(min, Math.min(max, value));
const formatCount = (count, noun, plural = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

function populateElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children); // Strings become text nodes, never markup.
  return element;
}
const createElement = (tag, attributes = {}, ...children) =>
  populateElement(document.createElement(tag), attributes, children);
const createSvgElement = (tag, attributes = {}, ...children) =>
  populateElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const createButton = (onclick, attributes, ...children) =>
  Object.assign(createElement("button", { type: "button", ...attributes }, ...children), { onclick });
const createMutedText = (...children) => createElement("span", { class: "muted" }, ...children);
const createHeading = (title, note = "") => createElement("h3", {}, title, createMutedText(note));
const getCssVariable = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);

/** Return the SVG path of an S-shaped curve from (x0, y0) to (x1, y1). */
function buildCurvePath(x0, y0, x1, y1) {
  const middleX = (x0 + x1) / 2;
  return `M${x0} ${y0}C${middleX} ${y0} ${middleX} ${y1} ${x1} ${y1}`;
}

/** Clear `canvas`, size it for the display's resolution, and return a context in CSS pixels. */
function resetCanvas(canvas, { width, height }) {
  canvas.width = Math.max(1, width * devicePixelRatio);
  canvas.height = Math.max(1, height * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

const REFERENCE_FONT_SIZE = 100;
const measurementContext = document.createElement("canvas").getContext("2d");
await Promise.all([...document.fonts].map((font) => font.load()));
measurementContext.font = `${REFERENCE_FONT_SIZE}px ${getCssVariable("--serif")}`;

/** Return the width of `text` in the serif font at `fontSize`, in pixels. */
const measureTextWidth = (text, fontSize) =>
  (measurementContext.measureText(text).width * fontSize) / REFERENCE_FONT_SIZE;

/** Return whether a keyboard event is for the page, rather than for an input field or the browser. */
const isShortcut = ({ target, ctrlKey, metaKey, altKey }) =>
  !(ctrlKey || metaKey || altKey || target.matches("select, [type=text], [type=search]"));

addEventListener("keydown", ({ key }) => {
  if (key === "Escape") $("#help-menu").open = false;
});
