// The search box, with its list of matches.

const MOST_LISTED = 100;

/**
 * The indices of the names that match, in any case: as a whole for a glob, and in any part for plain text.
 * A name that is the text itself comes first.
 * @param {string[]} names
 * @param {string} text
 */
function findMatches(names, text) {
  const literal = text.replace(/[\\^$.+()[\]{}|]/g, "\\$&");
  const glob = `^${literal.replace(/\*+/g, ".*").replace(/\?/g, ".")}$`;
  const [whole, part] = [glob, /[*?]/.test(text) ? glob : literal].map((source) => new RegExp(source, "isu"));
  /** @param {number} index */
  const rank = (index) => (names[index] === text ? 0 : whole.test(names[index]) ? 1 : 2);
  return [...names.keys()].filter((index) => part.test(names[index])).sort((a, b) => rank(a) - rank(b));
}

/** @param {number} count */
function describeMatches(count) {
  if (count === 0) return "No body or cloth matches.";
  if (count === 1) return "1 match";
  return count > MOST_LISTED ? `${count} matches; the first ${MOST_LISTED}:` : `${count} matches`;
}

/**
 * Typing picks the first match. Enter, or a press on a match, is sure of it; Escape leaves the box.
 * @param {string[]} names
 * @param {(index: number, sure: boolean) => void} picked The index is -1 for none.
 */
function offerFinder(names, picked) {
  const [box, list] = [input("find"), element("matches")];
  /** @type {number[]} */
  let matches = [];
  box.oninput = () => {
    const text = box.value.trim();
    matches = text ? findMatches(names, text) : [];
    showText("found", text && describeMatches(matches.length));
    list.replaceChildren();
    list.hidden = !matches.length;
    for (const index of matches.slice(0, MOST_LISTED))
      addElement(list, "button", names[index]).onclick = () => picked(index, true);
    picked(matches[0] ?? -1, false);
  };
  box.onkeydown = ({ key }) => {
    if (key === "Enter" && matches.length) picked(matches[0], true);
    if (key === "Escape") element("view").focus();
  };
}
