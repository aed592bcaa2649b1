// Usage: node validate_gltf.js FILE.glb...  Fails if the Khronos validator finds an error or a warning.
"use strict";
const fs = require("fs");
const validator = require("gltf-validator");

const WARNING = 1;

/** @param {string} path */
async function validate(path) {
  const { issues } = await validator.validateBytes(new Uint8Array(fs.readFileSync(path)), { maxIssues: 0 });
  for (const { severity, pointer, message } of issues.messages) {
    if (severity <= WARNING) console.error(`${path}: ${pointer}: ${message}`);
  }
  console.log(`${path}: ${issues.numErrors} errors, ${issues.numWarnings} warnings`);
  if (issues.numErrors + issues.numWarnings > 0) process.exitCode = 1;
}

process.argv.slice(2).forEach(validate);
