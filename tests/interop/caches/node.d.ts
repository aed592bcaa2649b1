// As much of Node as validate_gltf.js uses.
declare function require(name: string): any;
declare const process: { argv: string[]; exitCode: number };
declare module "fs";
declare module "gltf-validator";
