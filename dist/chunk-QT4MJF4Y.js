const require = process.getBuiltinModule("module").createRequire(import.meta.url);const __filename = import.meta.filename, __dirname = import.meta.dirname;
import{a as r}from"./chunk-OG4R6JQP.js";import{dirname as i,join as o}from"node:path";import{fileURLToPath as n}from"node:url";function a(t){return o(i(n(import.meta.url)),`${t}.js`)}r(a,"launcherPath");export{a};
