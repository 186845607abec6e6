import { eventually, lab } from '../support/lab.ts';
import { expectNoDrift, kubectl } from '../support/product.ts';
import { chapter, env, settings } from './cluster.ts';

chapter('after a reboot, the add-ons come back and there is no drift', async () => {
  await lab(['power-off', 'h1']);
  await lab(['power-on', 'h1']);
  await eventually(() => kubectl('get --raw /readyz'));
  await eventually(() => expectNoDrift(settings, env));
});
