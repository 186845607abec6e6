const require = process.getBuiltinModule("module").createRequire(import.meta.url);const __filename = import.meta.filename, __dirname = import.meta.dirname;
import{a,b}from"./chunk-2QFVNEND.js";import"./chunk-FFVAVEAQ.js";import"./chunk-PNROWOZQ.js";import"./chunk-C45GVVPQ.js";import"./chunk-YS2AEG2L.js";import"./chunk-Q6VKI7IE.js";import"./chunk-OG4R6JQP.js";export{a as SAVED,b as post};
