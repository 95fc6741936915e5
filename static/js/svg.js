// Drawing in SVG: shapes, and a box that is dragged over a picture.

export function shape(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [attribute, value] of Object.entries(attributes)) element.setAttribute(attribute, value);
  element.append(...children);
  return element;
}

export const within = (value, most) => Math.round(Math.min(Math.max(value, 0), most));

/** The pixel under the pointer, of a picture that `svg` lies over. */
export function pixelAt({ clientX, clientY }, svg, { width, height }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
  return [within(x, width), within(y, height)];
}

/** Lays `outline` between two corners. Returns x1, y1, x2, y2, or null where that has no area. */
export function stretch(outline, [xa, ya], [xb, yb]) {
  const [x, y, width, height] = [Math.min(xa, xb), Math.min(ya, yb), Math.abs(xa - xb), Math.abs(ya - yb)];
  for (const [name, value] of Object.entries({ x, y, width, height })) outline.setAttribute(name, value);
  return width && height ? [x, y, x + width, y + height] : null;
}
