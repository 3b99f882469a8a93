// scripts/pack writes this file anew too. Importing it adds the data's files to those of release.js.

export {};
