// scripts/pack writes this file anew for each site that it makes.

/**
 * @typedef {object} Release
 * @property {string} id
 * @property {Record<string, [string, number]>} files For each packed file's path, its address and its size.
 * @property {string[]} scripts The addresses of the scripts, styles and texts.
 * @property {boolean} live Whether `data/` is served as it stands, and may still be arriving.
 * @property {string} lan The address at which other computers reach this site, if it is served from this one.
 */

/** @type {Release} */
export default { id: "", files: {}, scripts: [], live: true, lan: "" };
