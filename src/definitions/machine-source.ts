import type { Distribution } from '../cluster/distribution.ts';
import type { MachineSource } from '../cluster/machines/source.ts';
import type { HostNeed } from '../cluster/spec.ts';
import type { Issues } from '../system/fields.ts';
import type { Capabilities } from './distribution.ts';
import type { Entry, Keys, NodeKeysOf, NodeOf, OpenContext } from './entry.ts';

export interface MachineContext extends OpenContext {
  readonly distribution: Distribution;
  /** The public halves of the runner's SSH keys. There are none for a distribution without SSH. */
  readonly runnerKeys: readonly string[];
  readonly mirror: string | undefined;
  readonly environment: NodeJS.ProcessEnv;
  /** The current folder, and that of the settings file. */
  readonly folders: readonly string[];
  readonly warn: (message: string) => void;
}

/** `Settings` are all the settings that the source reads. `optionsOf` turns them into the `Options` of `open`. */
export interface MachineSourceDefinition<Name, K extends Keys, Settings, Options> extends Entry<K> {
  /** The key of its section, which turns it on, and the key of a node that makes the node one of its machines. */
  readonly name: Name;
  /** Its name as messages spell it. */
  readonly title: string;
  /** The setting that the error asks for when a node uses this source without its section. Default: the section. */
  readonly requiredKey?: string;
  /** It makes a network for its machines, and reports where each is reached. A listed address is the one in that network. */
  readonly hasOwnNetwork?: boolean;
  /** It makes the machines of every node group, unless the group sets this source's key to false. */
  readonly claimsGroups?: boolean;
  /** How its hosts are prepared under `distribution: none`. */
  readonly bareHostNeeds?: readonly HostNeed[];
  hasGuestAgent?(node: NodeKeysOf<K>): boolean;

  /** Undefined if its section is not given. */
  optionsOf(settings: Settings, nodes: readonly NodeOf<K>[], distribution: Capabilities): Options | undefined;
  /** Called once all the settings of the nodes and machines are valid. `clusterRanges` are those of pods and Services. */
  issues?(options: Options, nodes: readonly NodeOf<K>[], clusterRanges: readonly string[]): Issues;
  open(options: Options, context: MachineContext): Promise<MachineSource>;
}
