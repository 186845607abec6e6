// Usage, in the program's project: node run-pulumi-program.ts preview|up FILE CONFIG-JSON
// The lab's Pulumi has no language host, so the Automation API runs the program in this process. Prints the result as JSON.
import { resolve } from 'node:path';
import { LocalWorkspace } from '@pulumi/pulumi/automation/index.js';

const [operation, file, config] = process.argv.slice(2);
const program = async () => ({ ...(await import(resolve(file))) });
const stack = await LocalWorkspace.createOrSelectStack(
  { projectName: 'homelab', stackName: 'dev', program },
  { workDir: process.cwd() },
);
if (config) await stack.setAllConfig(JSON.parse(config));
console.log(JSON.stringify(operation === 'up' ? await stack.up() : await stack.preview()));
