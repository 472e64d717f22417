const SVG = "http://www.w3.org/2000/svg";

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const SHAPES = {
  bolt: "M13 3 5 13.5h6L10.5 21 19 10.5h-6z",
  book: "M12 6.5C10 5 7 4.5 3.5 5v13c3.5-.5 6.5 0 8.5 1.5 2-1.5 5-2 8.5-1.5V5C17 4.5 14 5 12 6.5v13",
  calendar:
    "M6 5h12a2 2 0 0 1 2 2v11a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2M4 10h16M8 3v4m8-4v4",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "m6 6 12 12M18 6 6 18",
  dots: circle(5, 12, 1) + circle(12, 12, 1) + circle(19, 12, 1),
  gauge: "M5 19a9 9 0 1 1 14 0M12 14l4-5",
  heart: "M12 20 4.9 12.6a4.7 4.7 0 0 1 7.1-6.1 4.7 4.7 0 0 1 7.1 6.1z",
  muted: "M9 4.8A6 6 0 0 1 18 10v3M6 9v4l-2 4h13m-7 3.5h4M3.5 3.5l17 17",
  next: "m9 6 6 6-6 6",
  person: `${circle(12, 8, 4)}M4.5 20.5a7.5 6 0 0 1 15 0`,
  phone:
    "M9 3h6a2.5 2.5 0 0 1 2.5 2.5v13A2.5 2.5 0 0 1 15 21H9a2.5 2.5 0 0 1-2.5-2.5v-13A2.5 2.5 0 0 1 9 3m2 14.5h2",
  pulse: "M3 12h4l2.5-7 5 14 2.5-7h4",
  repeat: "M4 11V10a4 4 0 0 1 4-4h11m-3-3 3 3-3 3m4 4v1a4 4 0 0 1-4 4H5m3 3-3-3 3-3",
  question: `${circle(12, 12, 9)}M9.3 9.6a2.8 2.8 0 1 1 4.2 2.4c-.9.5-1.5 1-1.5 2m0 2.9v.1`,
  sliders: `M4 7h8m5 0h3M4 17h3m5 0h8${circle(14.5, 7, 2.5)}${circle(9.5, 17, 2.5)}`,
  star: "m12 3.5 2.6 5.5 6 .8-4.4 4.2 1.1 6-5.3-2.9L6.7 20l1.1-6-4.4-4.2 6-.8z",
  sun: `${circle(12, 12, 4)}M12 2.5v2m0 15v2M2.5 12h2m15 0h2M5.3 5.3l1.4 1.4m10.6 10.6 1.4 1.4m0-13.4-1.4 1.4M6.7 17.3l-1.4 1.4`,
  target: circle(12, 12, 8.5) + circle(12, 12, 4.5) + circle(12, 12, 0.5),
  trend: "m3.5 17 5.5-6 4 3.5L20.5 7M15.5 7h5v5",
  tray: "M3.5 13 6 5h12l2.5 8v4a2 2 0 0 1-2 2h-13a2 2 0 0 1-2-2zm0 0h5l1 2.5h5l1-2.5h5",
};

/** Decoration alone: the control that holds it must have a name of its own. */
export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", SHAPES[name]);
  return svg;
}
