const require = process.getBuiltinModule("module").createRequire(import.meta.url);const __filename = import.meta.filename, __dirname = import.meta.dirname;
import{b as r,c as n}from"./chunk-UMJIXBJR.js";import{a as o}from"./chunk-OG4R6JQP.js";async function i({ssh:e,target:t}){let s=n(e);return(await r(()=>s.dial(t))).port}o(i,"forward");export{i as a};
