// Dropped files and folders.

/** @type {(entry: FileSystemEntry) => Promise<[string, File][]>} */
async function walk(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject))]];
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {[string, File][]} */
  const found = [];
  // A folder is listed a part at a time.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (some.length === 0) return found;
    found.push(...(await Promise.all(some.map(walk))).flat());
  }
}

/**
 * Every file in what was dropped, with its path.
 * @type {(items: (FileSystemEntry | File)[]) => Promise<[string, File][]>}
 */
export async function dropped(items) {
  /** @type {(item: FileSystemEntry | File) => Promise<[string, File][]>} */
  const open = async (item) => (item instanceof File ? [[item.webkitRelativePath || item.name, item]] : walk(item));
  return (await Promise.all(items.map(open))).flat();
}
