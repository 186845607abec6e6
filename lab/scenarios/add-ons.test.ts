// One node with every add-on, from the first `up` to `destroy`. Each file's tests build on those before them.
// These show that real Pulumi and Helm do the work. __tests__/add-ons tests what the engine decides.
import './add-ons/install.ts';
import './add-ons/take-over.ts';
import './add-ons/repair.ts';
import './add-ons/failures.ts';
import './add-ons/reboot.ts';
import './add-ons/removal.ts';
import './add-ons/rebuild.ts';
