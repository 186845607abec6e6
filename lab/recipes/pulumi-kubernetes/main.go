// Pulumi's Kubernetes provider. Upstream's own main embeds generated files that its Go module does not hold.
package main

import (
	_ "embed"

	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"
)

// The recipe lays the module's own schema over this empty one. An import takes a resource's inputs from it.
//
//go:embed schema.json
var schema []byte

// Set by the linker.
var version string

func main() {
	provider.Serve("kubernetes", version, schema, nil)
}
