import { expect } from '@jest/globals';
import { contentsOf, loseState, STATE } from '../support/lab.ts';
import { confirming, helm, kubectl, up } from '../support/product.ts';
import { chapter, chartNamed, env, expectNoSecretIn, settings } from './cluster.ts';

const runningPods = () =>
  kubectl('get pods --all-namespaces --field-selector status.phase=Running --output jsonpath={.items[*].metadata.uid}');

chapter(
  'with the state lost, up takes over its own releases and one installed by hand, and no pod restarts',
  async () => {
    await helm(`install theirs ${process.env.LAB_MIRROR_FOLDER}/charts.example.org/hello-1.0.0.tgz --wait`);
    settings.charts.push(chartNamed('theirs'));
    const before = await runningPods();
    loseState();

    expect((await up(settings, confirming('theirs', env))).steps).toContain('take-over theirs');
    expect(await runningPods()).toBe(before);
    expectNoSecretIn(contentsOf(STATE));
  },
);
